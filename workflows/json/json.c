#include "workflows/json/json.h"

#include <math.h>

json_t *json_figure(double number) {
    if (!isfinite(number)) return json_null();
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number) : json_real(number);
}

json_t *json_names(LanNames names) {
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++) json_array_append_new(list, json_string(names.items[i]));
    return list;
}

json_t *json_any_text(const char *text) {
    json_t *string = text ? json_string(text) : json_null();
    if (string) return string;

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

const char *reworded(const char *message, const LanWording *wording) {
    const char *own = message && wording && wording->reword ? wording->reword(wording->context, message) : nullptr;
    return own ? own : message;
}

json_t *json_message(const char *message, const LanWording *wording) {
    return json_any_text(reworded(message, wording));
}

char *error_lines(const LanError *error, const LanWording *wording) {
    GString *lines = g_string_new(nullptr);
    for (; error; error = error->next)
        g_string_append_printf(lines, "%s%s", reworded(error->message, wording), error->next ? "\n" : "");
    return g_string_free(lines, false);
}

json_t *error_json(const LanError *error, const LanWording *wording) {
    g_autofree char *lines = error_lines(error, wording);
    return json_any_text(lines);
}

/* A copy, since a client may have given Jansson an allocator of its own. */
char *json_dumped(const json_t *value, size_t flags) {
    char *dumped = json_dumps(value, flags), *text = g_strdup(dumped);
    json_free_t release = nullptr;
    json_get_alloc_funcs(nullptr, &release);
    release(dumped);
    return text;
}

char *json_text(json_t *value) {
    char *text = json_dumped(value, JSON_INDENT(2));
    json_decref(value);
    return text;
}

char *lan_drawing_json(const LanDrawing *drawing, const LanWording *wording) {
    return drawing ? json_text(json_pack("{s:o}", "remark", json_message(drawing->remark, wording))) : nullptr;
}

char *lan_conversion_json(const char *output) {
    return output ? json_text(json_pack("{s:o}", "output", json_any_text(output))) : nullptr;
}
