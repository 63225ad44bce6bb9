/* The rows of a CSV file as people and programs save it. */
#pragma once

#include "support/diagnostic.h"

typedef struct Sheet {
    Location at; /* where the present row starts */
    LanError **error;
    GPtrArray *cells;
    char separator;
    unsigned title_lines; /* that stand above the header, and are not blank */
    char decimal_mark;    /* as the first number with a point or a comma has it */
    bool mark_is_certain; /* some number has it where it cannot be grouping thousands */
    char *doubtful;       /* that first number, and its place */
    Location doubtful_at;
    void (*read_row)(struct Sheet *sheet);
    void *context;
} Sheet;

/* Calls `read_row` for the header and each row after it that is not blank, until there is an error. The header is the
 * first line that has the `key` for a cell, or else the first of all. */
void read_sheet(Sheet *sheet, const char *text, const char *key);

/* For each number that a row has, as it is written. Fails unless all can have one decimal mark. */
void note_decimal_mark(Sheet *sheet, const char *number);

/* In place, and of every kind of space. */
char *trimmed(char *text);
