#include "model/table.h"

#include <stdlib.h>
#include <string.h>

static void widen(Table *table, Value least, Value most) {
    if (table->type == TYPE_REAL) {
        table->least.real = fmin(table->least.real, least.real);
        table->most.real = fmax(table->most.real, most.real);
    } else {
        table->least.integer = MIN(table->least.integer, least.integer);
        table->most.integer = MAX(table->most.integer, most.integer);
    }
}

const Table *table_of_values(Arena *arena, const char *name, Type type, const Value *values, uint32_t count) {
    Table *table = NEW(arena, Table);
    *table = (Table){name, type, 1, count, values, nullptr, values[0], values[0]};
    for (uint32_t i = 1; i < count; i++) widen(table, values[i], values[i]);
    return table;
}

const Table *table_of_rows(Arena *arena, const char *name, const Table *const *rows, uint32_t count) {
    Table *table = NEW(arena, Table);
    *table = (Table){name, rows[0]->type, rows[0]->depth + 1, count, nullptr, rows, rows[0]->least, rows[0]->most};
    for (uint32_t i = 1; i < count; i++) widen(table, rows[i]->least, rows[i]->most);
    return table;
}

static int compare_reals(const void *first, const void *second) {
    double a = ((const Value *)first)->real, b = ((const Value *)second)->real;
    return (a > b) - (a < b);
}

const Table *table_sorted(Arena *arena, const Table *table) {
    Value *values = arena_duplicate(arena, table->values, table->count * sizeof *values);
    qsort(values, table->count, sizeof *values, compare_reals);
    if (!memcmp(values, table->values, table->count * sizeof *values)) return table;
    return table_of_values(arena, table->name, TYPE_REAL, values, table->count);
}

bool tables_equal(const Table *a, const Table *b) {
    if (a == b) return true;
    if (a->type != b->type || a->depth != b->depth || a->count != b->count) return false;
    if (a->values) return !memcmp(a->values, b->values, a->count * sizeof(Value));

    for (uint32_t i = 0; i < a->count; i++)
        if (!tables_equal(a->rows[i], b->rows[i])) return false;
    return true;
}
