#include "workflows/workflow.h"

#include <math.h>

/* The arena's address stands just before the result. */
void *result_new(size_t size) {
    Arena *arena = arena_new(), **block = arena_allocate(arena, sizeof(int64_t) + size);
    *block = arena;
    return (int64_t *)block + 1;
}

Arena *result_arena(const void *result) { return *(Arena *const *)((const int64_t *)result - 1); }

void result_free(void *result) {
    if (result) arena_release(result_arena(result));
}

void lan_names_free(LanNames *names) { result_free(names); }

bool are_given(LanNames names, const char *what, LanError **error) {
    for (size_t i = 0; i < names.count; i++)
        if (!is_given(names.items ? names.items[i] : nullptr, what, error)) return false;
    return true;
}

LanNames *lan_names_split(LanNames lists, const LanNet *net, bool (*is_name)(const LanNet *net, const char *text)) {
    LanNames *result = NEW_RESULT(LanNames);
    Arena *arena = result_arena(result);
    Names names = {};
    for (size_t i = 0; lists.items && i < lists.count; i++) {
        const char *list = lists.items[i] ? lists.items[i] : "";
        g_auto(GStrv) parts = g_strsplit(list, ",", is_name && is_name(net, list) ? 1 : -1);
        for (char **part = parts; *part; part++)
            if (*g_strstrip(*part)) PUSH(arena, names, arena_join(arena, "", *part));
    }

    *result = public_names(names);
    return result;
}

void tell(const LanListener *listener, const char *text) {
    if (listener->note) listener->note(listener->context, text);
}

void tell_notes(const LanListener *listener, const Net *net) {
    EACH (note, net->notes) tell(listener, note);
}

bool read_finite(const char *text, double *number) {
    char *end = nullptr;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}
