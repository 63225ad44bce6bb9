#pragma once

#include "support/diagnostic.h"

#include <stdio.h>

enum { LARGEST_FILE = 256 << 20 };

/* `-` is standard input. Returns null after an error. */
GString *read_whole_file(const char *path, LanError **error);

bool has_byte_order_mark(const char *bytes, size_t length);
/* From UTF-8, or UTF-16 with a byte order mark, to UTF-8 without one and with `\n` for every line end. The caller frees
 * it. Returns null after an error. */
char *text_decode(const char *name, const char *bytes, size_t length, LanError **error);
/* The same, and every kind of space outside quotes becomes a plain one. */
char *lines_decode(const char *name, const char *bytes, size_t length, LanError **error);

/* Replaces the file atomically: it holds either the old text or all of the new. */
bool write_whole_file(const char *path, const char *text, size_t length, LanError **error);
/* Whether the path ends in this extension, in any letter case. */
bool has_extension(const char *path, const char *extension);
/* Where a path leads that is written in that file. The caller frees it. */
char *path_beside(const char *file, const char *path);
