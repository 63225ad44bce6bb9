/* What the operations share. Each works on a copy, removes what goes, and ends with editing_end. */
#pragma once

#include "analyzer/effects/uses.h"

typedef struct {
    const char *operation;
    Net *net;
    Builder builder;
    LanError **error;
    Arena *arena;
    GHashTable *names;        /* of the elements; made on first use */
    GHashTable *replacements; /* from a removed element to the one that takes its place */
    GHashTable *common;       /* the elements, channels and `stop` conditions that both of two nets declare */
} Editing;

/* Fails for null, and then edits an empty net. */
Editing editing_begin(const char *operation, const Net *net, LanError **error);
/* Points everything at the replacements, and returns the finished net; or null, if there was an error. */
Net *editing_end(Editing *editing);

/* The named elements. The name of a part stands for all of its elements. */
Elements find_elements(Editing *editing, const char *const *names, size_t count);
/* A frozen parameter is not written, so an element may have its name, as the register of a schedule does. */
bool is_written_parameter(const Net *net, const char *name);
/* Whether the name is free, or belongs to a removed element; fails if not. */
bool claim_name(Editing *editing, const char *name, Element *element);
/* A free name that starts with `stem`. */
const char *fresh_name(Editing *editing, const char *stem);
Element *add_element(Editing *editing, ElementKind kind, const char *stem, Location location);
void replace_element(Editing *editing, Element *gone, Element *replacement);
Element *replacement_of(const Editing *editing, Element *element);
/* Fails if `taken` would mean another token, once the positions are replaced and these arcs stand before the event's.
 */
void check_taken_tokens(Editing *editing, const Element *event, Arcs before);
/* An output loses its channel, and a new output gets one. */
void set_port(Editing *editing, Element *position, Port port);
/* A transition that moves one token. */
Element *add_passage(Editing *editing, const char *stem, Element *from, Element *to);
/* "`a`, `b` and 7 more" */
const char *list_names(Arena *arena, Elements elements);

/* guarding.c: these fail where the operation would break what a net `requires`. */
void check_unsealed(Editing *editing, Element *element);
void check_new_expression(Editing *editing, const Expression *expression);
/* Gives each replacement the requirements of what it replaces. For before anything points at the replacements. */
void unite_requirements(Editing *editing);

/* merge.c: `kept` gets the arcs and tokens of `gone`. */
void merge_positions(Editing *editing, Element *kept, Element *gone);

/* absorb.c */
typedef struct {
    uint32_t first_element, first_channel, first_stop, first_parameter; /* where the second net's begin */
} Absorbed;

/* Appends a copy of another net. Attributes and C functions unite by name. With a prefix, all its names get it. */
Absorbed absorb(Editing *editing, const Net *original, const char *prefix);
/* Prefixes each absorbed name that the first net uses too. */
void prefix_clashes(Editing *editing, Absorbed absorbed);

/* ports.c */
typedef struct {
    Element *first, *second;
} PortPair;

typedef VECTOR(PortPair) PortPairs;

/* The ports of one kind among the elements with ids in [first, end). */
Elements ports_between(Editing *editing, Port port, uint32_t first, uint32_t end);
/* The caller's pairs, and those of the same name; failing both, by order. With `lenient`, the caller's pairs may be
 * meant for other ports. */
PortPairs pair_ports(Editing *editing, Elements firsts, Elements seconds, const LanOperands *operands, bool lenient);
