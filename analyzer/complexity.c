/* The complexity S, and its weights. */
#include "analyzer/graph.h"
#include "model/support/files.h"

#include <jansson.h>
#include <string.h>

LanWeights lan_default_weights(void) { return (LanWeights){{2, 4, 2, 3, 8, 1}, {2, 1, 1, 1}}; }

bool lan_complexity(const LanNet *net, const LanWeights *weights, LanComplexity *result, LanError **error) {
    LanWeights given = weights ? *weights : lan_default_weights();
    Arena *arena = arena_new();
    const Graph *graph = graph_new(net, arena, error);
    *result = (LanComplexity){0};
    if (graph) {
        EACH (vertex, graph->vertices) result->elements[vertex.kind]++;
        EACH (link, graph->links) result->links[link.kind]++;
    }
    for (size_t i = 0; i < LAN_ELEMENT_KINDS; i++)
        result->complexity += given.elements[i] * (double)result->elements[i];
    for (size_t i = 0; i < LAN_LINK_KINDS; i++) result->complexity += given.links[i] * (double)result->links[i];
    arena_release(arena);
    return graph;
}

static void set_weight(LanWeights *weights, const char *name, double value, Location location, LanError **error) {
    Suggestion suggestion = {.wanted = name};
    for (unsigned i = 0; i < LAN_ELEMENT_KINDS + LAN_LINK_KINDS; i++) {
        bool link = i >= LAN_ELEMENT_KINDS;
        const char *known = link ? lan_link_kind_name(i - LAN_ELEMENT_KINDS) : lan_element_kind_name(i);
        suggestion_offer(&suggestion, known);
        if (g_ascii_strcasecmp(known, name)) continue;
        if (!(value >= 0))
            fail(error, location, "the weight of `%s` must be a number that is not negative\nwrite `%s = 2`", name,
                 name);
        *(link ? &weights->links[i - LAN_ELEMENT_KINDS] : &weights->elements[i]) = value;
        return;
    }
    fail_unknown(error, location, "weight", &suggestion,
                 "the weights are place, queue, gate, transition, activity, register, net, write, read and data");
}

/* The weights stand side by side, or under "elements" and "links". */
static void read_object(LanWeights *weights, json_t *object, Location location, LanError **error) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (json_is_object(value)) read_object(weights, value, location, error);
        else set_weight(weights, name, json_is_number(value) ? json_number_value(value) : NAN, location, error);
    }
}

static void read_line(LanWeights *weights, char *line, Location location, LanError **error) {
    static const char separators[] = " \t=:,;";
    line[strcspn(line, "#")] = '\0';
    char *rest = g_strstrip(line) + strcspn(line, separators);
    if (!line[strspn(line, separators)]) return;
    char *number = g_strdelimit(rest + strspn(rest, separators), ",", '.');
    *rest = '\0';
    Value value = {0};
    set_weight(weights, line, value_parse(number, TYPE_REAL, DEFAULT_RESOLUTION, &value) ? value.real : NAN, location,
               error);
}

bool lan_weights_read(const char *path, LanWeights *weights, LanError **error) {
    g_autoptr(GString) file = read_whole_file(path, error);
    if (!file) return false;
    const Source source = {path, NULL};
    const char *text = without_byte_order_mark(file->str);
    if (text[strspn(text, " \t\r\n")] == '{') {
        json_error_t problem;
        json_t *object = json_loads(text, 0, &problem);
        if (object) read_object(weights, object, (Location){.source = &source}, error);
        else fail(error, (Location){&source, (uint32_t)problem.line, 0}, "bad JSON: %s", problem.text);
        json_decref(object);
        return !*error;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (uint32_t i = 0; lines[i]; i++) read_line(weights, lines[i], (Location){&source, i + 1, 0}, error);
    return !*error;
}
