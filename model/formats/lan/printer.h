/* Expressions, names and statements as `.lan` text that reads back to the same types and streams. */
#pragma once

#include "model/net.h"

typedef struct {
    const Net *net;
    GString *out;
    Arena *arena;
    GHashTable *taken;                         /* names that an attribute or a variable must not be confused with */
    GHashTable *locals;                        /* the printed name of each variable of the element */
    GHashTable *local_names, *all_local_names; /* of the element, and so far */
    struct PrintedTables *tables;
    const Element *element;
    unsigned draws;
    bool binds_parameters; /* prints their values */
} Printer;

Printer printer_start(const Net *net, GString *out);
/* For a few words to show to a user: it takes no time to start, and does not keep variables apart from elements. */
Printer printer_for_showing(const Net *net, GString *out);
void printer_end(Printer *printer);
/* Starts the count of draws and the names of variables anew. */
void printer_enter(Printer *printer, const Element *element);

void print_text(Printer *printer, const char *text);
/* A name that may have indices and dots, and one that may not. */
void print_name(Printer *printer, const char *name);
void print_identifier(Printer *printer, const char *name);
void print_expression(Printer *printer, const Expression *expression);
/* For places that convert by themselves, such as the right side of an assignment. */
void print_convertible(Printer *printer, const Expression *expression);
/* Counts a draw. Returns its ` @ "name"`, or "" if that is its default name or it is in no element. */
const char *printer_next_stream(Printer *printer, const char *stream);
/* On one line if `indent` is 0, else with its closing brace at that indent. */
void print_block(Printer *printer, Block block, unsigned indent);
void print_line_break(Printer *printer, unsigned indent);
/* Whether the constant follows from a parameter that the written net still has. */
bool is_symbolic(const Printer *printer, const Expression *constant);

/* printed_tables.c */
void print_table_name(Printer *printer, const Table *table);
/* Its cells, on one line. */
void print_table(Printer *printer, const Table *table);
/* Inserts a `const` for each table that has been named since the last call. */
void declare_used_tables(Printer *printer, size_t at);
