/* Tables of constants, of any depth. The rows of one table may differ in length. */
#pragma once

#include "model/value.h"

typedef struct Table {
    const char *name; /* a suggestion to writers */
    Type type;
    uint32_t depth, count;           /* at least 1 each */
    const Value *values;             /* if its depth is 1 */
    const struct Table *const *rows; /* otherwise */
    Value least, most;
} Table;

/* Both keep the array that they are given. The rows have one type and depth. */
const Table *table_of_values(Arena *arena, const char *name, Type type, const Value *values, uint32_t count);
const Table *table_of_rows(Arena *arena, const char *name, const Table *const *rows, uint32_t count);
/* Of a table of reals whose depth is 1. */
const Table *table_sorted(Arena *arena, const Table *table);
bool tables_equal(const Table *a, const Table *b);
