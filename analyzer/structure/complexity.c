/* The complexity S, and its weights. */
#include "analyzer/effects/graph.h"
#include "support/files.h"

#include <jansson.h>
#include <string.h>

LanWeights lan_default_weights(void) { return (LanWeights){{2, 4, 2, 3, 8, 1}, {2, 1, 1, 1}}; }

bool lan_complexity(const LanNet *net, const LanWeights *weights, LanComplexity *result, LanError **error) {
    if (!is_given(net, "net", error) || !is_given(result, "place for the result", error)) return false;

    LanWeights given = weights ? *weights : lan_default_weights();
    Arena *arena = arena_new();
    const Graph *graph = graph_new(net, arena, error);
    *result = (LanComplexity){};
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
    for (unsigned i = 0; i < (unsigned)LAN_ELEMENT_KINDS + LAN_LINK_KINDS; i++) {
        bool link = i >= LAN_ELEMENT_KINDS;
        const char *known = link ? lan_link_kind_name(i - LAN_ELEMENT_KINDS) : lan_element_kind_name(i);
        suggestion_offer(&suggestion, known);
        if (g_ascii_strcasecmp(known, name)) continue;
        if (!(value >= 0))
            fail(error, location, "the weight of `%s` must be a number that is not negative\nwrite `%s = 2`", name,
                 name);
        double *weight = link ? &weights->links[i - LAN_ELEMENT_KINDS] : &weights->elements[i];
        if (*weight >= 0) fail(error, location, "the weight of `%s` is given twice", name);
        *weight = value;
        return;
    }
    fail_unknown(error, location, "weight", &suggestion,
                 "the weights are place, queue, gate, transition, activity, register, net, write, read and data");
}

/* The weights stand side by side, or under "elements" and "links". */
static void read_object(LanWeights *weights, json_t *object, Location location, LanError **error) {
    const char *name = nullptr;
    json_t *value = nullptr;
    json_object_foreach(object, name, value) {
        if (json_is_object(value)) read_object(weights, value, location, error);
        else set_weight(weights, name, json_is_number(value) ? json_number_value(value) : NAN, location, error);
    }
}

/* A spreadsheet adds quotes, empty cells and a line `sep=;`. */
static void read_line(LanWeights *weights, char *line, Location location, LanError **error) {
    static const char separators[] = " \t=:,;\"";
    line[strcspn(line, "#")] = '\0';
    line += strspn(line, separators);
    for (size_t end = strlen(line); end && strchr(separators, line[end - 1]);) line[--end] = '\0';
    if (!*line || (location.line == 1 && !g_ascii_strcasecmp(line, "sep"))) return;
    char *rest = line + strcspn(line, separators);
    char *number = g_strdelimit(rest + strspn(rest, separators), ",", '.');
    *rest = '\0';
    Value value = {};
    set_weight(weights, line, value_parse(number, TYPE_REAL, DEFAULT_RESOLUTION, &value) ? value.real : NAN, location,
               error);
}

static void read_weights(LanWeights *weights, const Source *source, const char *text, LanError **error) {
    if (text[strspn(text, " \t\n")] == '{') {
        json_error_t problem;
        json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
        if (object) read_object(weights, object, (Location){.source = source}, error);
        else fail(error, (Location){source, (uint32_t)problem.line, 0}, "bad JSON: %s", problem.text);
        json_decref(object);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (uint32_t i = 0; lines[i]; i++) read_line(weights, lines[i], (Location){source, i + 1, 0}, error);
}

bool lan_weights_read(const char *path, LanWeights *weights, LanError **error) {
    if (!is_given(weights, "place for the weights", error)) return false;

    g_autofree char *text = lan_lines_read(path, error);
    if (!text) return false;
    LanWeights given; /* negative until the file gives one */
    for (size_t i = 0; i < LAN_ELEMENT_KINDS; i++) given.elements[i] = -1;
    for (size_t i = 0; i < LAN_LINK_KINDS; i++) given.links[i] = -1;
    read_weights(&given, &(Source){path, nullptr}, text, error);
    for (size_t i = 0; i < LAN_ELEMENT_KINDS; i++)
        if (given.elements[i] >= 0) weights->elements[i] = given.elements[i];
    for (size_t i = 0; i < LAN_LINK_KINDS; i++)
        if (given.links[i] >= 0) weights->links[i] = given.links[i];
    return !*error;
}
