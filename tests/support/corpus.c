#include "tests/support/corpus.h"

const char *corpus_path(const char *name) {
    g_autofree char *folder = g_canonicalize_filename(g_getenv("LANFOLD_CORPUS"), SOURCE_DIR);
    return text("%s/%s", folder, name);
}

Rows corpus_rows(const char *name) {
    Arena *arena = test_arena();
    g_auto(GStrv) lines = g_strsplit(file_text(corpus_path(name)), "\n", -1);
    g_auto(GStrv) columns = g_strsplit(lines[0], "\t", -1);
    Rows rows = {};
    for (char **line = lines + 1; *line && **line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        PUSH(arena, rows, arena_name_table(arena));
        for (size_t i = 0; columns[i] && cells[i]; i++)
            g_hash_table_insert(LAST(rows), arena_join(arena, "", columns[i]), arena_join(arena, "", cells[i]));
    }
    assert_true(rows.count > 0);
    return rows;
}
