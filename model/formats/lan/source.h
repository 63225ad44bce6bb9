/* A `.lan` text as the parser reads it, and the record of what it declared. */
#pragma once

#include "support/diagnostic.h"

/* An instance of a part, or a turn of a `for`. */
typedef struct Expansion {
    const struct Expansion *outer;
    Location location; /* of the `part` or the `for`, whose kind tells which of the two below holds */
    union {
        const char *part;
        int64_t turn;
    };
} Expansion;

/* An element or a channel. It is known by the address of its name, which copies of a net share. */
typedef struct Declared {
    const char *name;
    const Expansion *expansion; /* the innermost, or null */
    const struct Declared *next;
} Declared;

struct Ledger {
    const Declared *latest;
};

#define UNNAMED_TEXT "<text>"

/* Fails for a text that is over the limit of a file. */
bool has_readable_length(const char *name, size_t length, LanError **error);
/* UTF-8 is kept byte for byte, so that spans are those of the file, and UTF-16 is converted. Null after an error. */
const Source *source_new(Arena *arena, const char *name, const char *bytes, size_t length, LanError **error);
/* `arena` must last as long as the source's. */
void source_record(Arena *arena, const Source *source, const char *name, const Expansion *expansion);
