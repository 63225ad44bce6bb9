/* Making a net from others. Part of <lanfold.h>. */
#ifndef LANFOLD_OPERATIONS_H
#define LANFOLD_OPERATIONS_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    const char *const *elements; /* a part's name stands for all of its elements */
    size_t element_count;
    const char *name;        /* of the result; with two nets, a prefix for all of the second's names */
    const LanSetting *pairs; /* ports to join: one of the first net or a tail, and its partner */
    size_t pair_count;
    const char *condition; /* for lan_iterate */
} LanOperands;

/* Each returns a new net, and leaves its operands as they are. Those that need no `elements` take NULL. */
LanNet *lan_merge(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_overlay(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_attach(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_iterate(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_exclude(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_exclude_elements(const LanNet *net, const LanOperands *operands, LanError **error);
/* Cuts at the `elements`, or finds a cut. A net that has none comes back whole, with a note. */
LanNet *lan_section(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_convolve(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_flatten(const LanNet *net, LanError **error);
/* The operation of that name: "merge", "overlay" and so on. `second` is NULL for one that takes a single net. */
LanNet *lan_operate(const char *name, const LanNet *first, const LanNet *second, const LanOperands *operands,
                    LanError **error);
/* The inline parts of a net, such as the pieces of a section, as nets that run alone. */
size_t lan_piece_count(const LanNet *net);
LanNet *lan_piece(const LanNet *net, size_t index, LanError **error);

LAN_END_DECLARATIONS

#endif
