#pragma once

#include "model/support/diagnostic.h"

#include <stdio.h>

enum { LARGEST_FILE = 256 << 20 };

/* `-` is standard input. Returns NULL after an error. */
GString *read_whole_file(const char *path, LanError **error);

const char *without_byte_order_mark(const char *text);

/* Replaces the file atomically: it holds either the old text or all of the new. */
bool write_whole_file(const char *path, const char *text, size_t length, LanError **error);
/* Whether the path ends in this extension, in any letter case. */
bool has_extension(const char *path, const char *extension);
