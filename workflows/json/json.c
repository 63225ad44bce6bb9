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
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

const char *reworded(const char *message, const LanWording *wording) {
    const char *own = message && wording && wording->reword ? wording->reword(wording->context, message) : NULL;
    return own ? own : message;
}

json_t *json_message(const char *message, const LanWording *wording) {
    return json_any_text(reworded(message, wording));
}

char *error_lines(const LanError *error, const LanWording *wording) {
    GString *lines = g_string_new(NULL);
    for (; error; error = error->next)
        g_string_append_printf(lines, "%s%s", reworded(error->message, wording), error->next ? "\n" : "");
    return g_string_free(lines, false);
}

json_t *error_json(const LanError *error, const LanWording *wording) {
    g_autofree char *lines = error_lines(error, wording);
    return json_any_text(lines);
}

/* Not by json_dumps, since a client may have given Jansson an allocator of its own. */
static int append_piece(const char *piece, size_t length, void *text) {
    g_string_append_len(text, piece, (gssize)length);
    return 0;
}

char *json_dumped(const json_t *value, size_t flags) {
    GString *text = g_string_new(NULL);
    json_dump_callback(value, append_piece, text, flags);
    return g_string_free(text, false);
}

char *json_text(json_t *value) {
    char *text = json_dumped(value, JSON_INDENT(2));
    json_decref(value);
    return text;
}

char *lan_drawing_json(const LanDrawing *drawing, const LanWording *wording) {
    return drawing ? json_text(json_pack("{s:o}", "remark", json_message(drawing->remark, wording))) : NULL;
}

char *lan_conversion_json(const char *output) {
    return output ? json_text(json_pack("{s:o}", "output", json_any_text(output))) : NULL;
}
