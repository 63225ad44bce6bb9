/* The operations by name. */
#pragma once

#include "workflows/workflow.h"

typedef struct {
    const char *name;
    LanNet *(*on_one)(const LanNet *net, const LanOperands *operands, LanError **error);
    LanNet *(*on_two)(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
    const char *options[4]; /* its own, as a script spells them */
    bool lists_elements;    /* as the words of its line */
} NetOperation;

/* Null if there is none of that name. */
const NetOperation *find_operation(const char *name);
