/* Tables are printed by name, and the writer declares those that a net has used. */
#include "model/formats/lan/printer.h"

#include <string.h>

enum { ROW_WIDTH = 100 };

typedef struct PrintedTables {
    GHashTable *names;  /* by table */
    GHashTable *tables; /* by name */
    GHashTable *words;  /* that a table must not be named by: `line[1]` would read as its cell */
    Names used;
    GHashTable *is_used;
} PrintedTables;

static PrintedTables *tables_of(Printer *printer) {
    if (printer->tables) return printer->tables;

    Arena *arena = printer->arena;
    printer->tables = NEW(arena, PrintedTables);
    *printer->tables = (PrintedTables){arena_pointer_table(arena), arena_name_table(arena), arena_name_table(arena),
                                       .is_used = arena_pointer_table(arena)};
    EACH (element, printer->net->elements)
        g_hash_table_add(printer->tables->words, arena_text(arena, element->name, strcspn(element->name, ".[")));
    EACH (attribute, printer->net->attributes) g_hash_table_add(printer->tables->words, (void *)attribute->name);
    g_hash_table_add(printer->tables->words, "never");
    g_hash_table_add(printer->tables->words, "inf");
    g_hash_table_add(printer->tables->words, "token");
    return printer->tables;
}

static bool is_free(Printer *printer, const char *name) {
    return !g_hash_table_contains(printer->tables->words, name) && !g_hash_table_contains(printer->taken, name) &&
           !g_hash_table_contains(printer->all_local_names, name);
}

/* Equal tables that want one name share it. */
static const char *new_name(Printer *printer, const Table *table) {
    PrintedTables *tables = tables_of(printer);
    const char *stem = table->name ? word_from_name(printer->arena, table->name) : "table";
    for (unsigned number = 1;; number++) {
        const char *name = number == 1 ? stem : arena_printf(printer->arena, "%s_%u", stem, number);
        const Table *namesake = g_hash_table_lookup(tables->tables, name);
        if (namesake && tables_equal(namesake, table)) return g_hash_table_lookup(tables->names, namesake);
        if (!is_free(printer, name)) continue;

        g_hash_table_insert(tables->tables, (void *)name, (void *)table);
        g_hash_table_insert(printer->taken, (void *)name, nullptr);
        return name;
    }
}

void print_table_name(Printer *printer, const Table *table) {
    PrintedTables *tables = tables_of(printer);
    const char *name = g_hash_table_lookup(tables->names, table);
    if (!name) {
        name = new_name(printer, table);
        g_hash_table_insert(tables->names, (void *)table, (void *)name);
    }

    if (g_hash_table_add(tables->is_used, (void *)name)) PUSH(printer->arena, tables->used, name);
    print_identifier(printer, name);
}

static void print_cells(Printer *printer, const Table *table, unsigned indent, size_t *line_start) {
    print_text(printer, "[");
    for (uint32_t i = 0; i < table->count; i++) {
        bool breaks = indent && i && printer->out->len - *line_start > ROW_WIDTH;
        if (i) print_text(printer, breaks ? "," : ", ");
        if (breaks) {
            *line_start = printer->out->len;
            print_line_break(printer, indent);
        }

        if (table->rows) print_cells(printer, table->rows[i], indent, line_start);
        else print_expression(printer, &(Expression){.type = table->type, .value = table->values[i]});
    }
    print_text(printer, "]");
}

void print_table(Printer *printer, const Table *table) { print_cells(printer, table, 0, &(size_t){}); }

void declare_used_tables(Printer *printer, size_t at) {
    PrintedTables *tables = printer->tables;
    if (!tables) return;

    GString *out = printer->out;
    g_autoptr(GString) lines = printer->out = g_string_new(nullptr);
    EACH (name, tables->used) {
        size_t line_start = lines->len;
        print_line_break(printer, 1);
        print_text(printer, "const ");
        print_identifier(printer, name);
        print_text(printer, " = ");
        print_cells(printer, g_hash_table_lookup(tables->tables, name), 2, &line_start);
    }

    printer->out = g_string_insert(out, (gssize)at, lines->str);
    tables->used.count = 0;
    g_hash_table_remove_all(tables->is_used);
}
