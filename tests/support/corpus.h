/* Models that other people wrote, from the folder that LANFOLD_CORPUS names. Without it, a test program is skipped. */
#pragma once

#include "tests/support/support.h"

#define RUN_CORPUS_TESTS(...) \
    int main(void) { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        if (g_getenv("LANFOLD_CORPUS")) return cmocka_run_group_tests(tests, nullptr, nullptr); \
        puts("skipped: LANFOLD_CORPUS is not set"); \
        return 77; \
    }

const char *corpus_path(const char *name);

/* The rows of a tab-separated file, each a table from column names to texts. */
typedef VECTOR(GHashTable *) Rows;
Rows corpus_rows(const char *name);

static inline const char *cell(GHashTable *row, const char *column) { return g_hash_table_lookup(row, column); }
static inline int64_t cell_number(GHashTable *row, const char *column) {
    return g_ascii_strtoll(cell(row, column), nullptr, 10);
}
