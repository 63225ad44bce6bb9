/* The rows of a CSV file as people and programs save it. */
#pragma once

#include "support/diagnostic.h"

typedef struct Table {
    Location at; /* where the present row starts */
    LanError **error;
    GPtrArray *cells;
    char separator;
    unsigned title_lines; /* that stand above the header, and are not blank */
    void (*read_row)(struct Table *table);
    void *context;
} Table;

/* Calls `read_row` for the header and each row after it that is not blank, until there is an error. The header is the
 * first line that has the `key` for a cell, or else the first of all. */
void read_table(Table *table, const char *text, const char *key);

/* In place, and of every kind of space. */
char *trimmed(char *text);
