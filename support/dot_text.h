#pragma once

#include <glib.h>

/* Graphviz reads backslash escapes and HTML entities even in a quoted label. This appends no quotes. */
static inline void append_dot_text(GString *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
        if (*text == '&') g_string_append(out, "amp;");
    }
}
