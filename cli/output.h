/* Talking to people and to scripts: aligned tables, JSON, notes and errors. */
#pragma once

#include "cli/flags.h"
#include "cli/options.h"

typedef struct {
    const char *alignment; /* `l` or `r` for each column; the last stands for all further ones */
    GPtrArray *rows;
} Table;

Table table_new(const char *alignment);
void table_row(Table *table);
void table_cell(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Starts a row with these cells; the list ends with null. */
void table_heading(Table *table, ...) G_GNUC_NULL_TERMINATED;
/* To this many significant digits; "-" for NaN. */
void table_number(Table *table, double number, int digits);
/* Prints it, unless the file is null, and frees it. */
void table_print(Table *table, FILE *file);

/* Prints and frees it. */
void print_json(char *json);

void note(const Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
void print_error(const LanError *error, const char *severity);
void print_diagnostic(const LanError *error, const char *severity, FILE *file);

/* "a, b and 7 more" */
char *names_text(LanNames names, size_t most);
void print_names(const char *label, LanNames names, size_t most);
