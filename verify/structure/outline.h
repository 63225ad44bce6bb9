/* Elements as text without their names, so that those of two nets can be compared. Gates are written out. */
#pragma once

#include "model/net.h"

/* The numbers that stand for the names of one net. */
typedef struct {
    uint64_t *elements, *attributes, *channels; /* by id or index */
    bool has_streams;                           /* or else they are left out */
    Arena *arena;
    GHashTable *digests; /* by table */
} Legend;

/* These append. Neither its priority nor its place in the order is part of an element's outline. */
void outline_element(GString *text, const Legend *legend, const Element *element);
void outline_statement(GString *text, const Legend *legend, const Statement *statement);
/* The expression may be null. */
void outline_expression(GString *text, const Legend *legend, const Expression *expression);

/* A text that only equal tables share. */
const char *table_digest(const Legend *legend, const Table *table);
