/* Text files built into the library by cmake/embed.cmake. A table ends with a null name. */
#pragma once

#include <string.h>

typedef struct {
    const char *name, *text;
} EmbeddedFile;

extern const EmbeddedFile component_library[];

/* What the name of such a file starts with in messages. */
#define LIBRARY_PREFIX "<library>/"

static inline const char *embedded_file(const EmbeddedFile *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0) table++;
    return table->text;
}
