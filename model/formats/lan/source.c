#include "model/formats/lan/source.h"

#include "support/files.h"

bool has_readable_length(const char *name, size_t length, LanError **error) {
    return length <= LARGEST_FILE || fail(error, NOWHERE, "%s is over the limit of %d MiB", name, LARGEST_FILE >> 20);
}

const Source *source_new(Arena *arena, const char *name, const char *bytes, size_t length, LanError **error) {
    bool is_utf8 = g_utf8_validate_len(bytes, length, nullptr);
    char *text = is_utf8 ? g_strndup(bytes, length) : text_decode(name, bytes, length, error);
    if (!text) return nullptr;

    Source *source = NEW(arena, Source);
    *source = (Source){arena_join(arena, "", name), arena_own(arena, text, g_free), NEW(arena, Ledger)};
    return source;
}

void source_record(Arena *arena, const Source *source, const char *name, const Expansion *expansion) {
    Declared *declared = NEW(arena, Declared);
    *declared = (Declared){name, expansion, source->ledger->latest};
    source->ledger->latest = declared;
}
