/* A net's declarations and its dependency graph as JSON. */
#include "workflows/json/json.h"

static json_t *origin_json(LanOrigin origin) {
    if (!origin.file) return json_null();
    return json_pack("{s:o, s:i, s:i}", "file", json_any_text(origin.file), "line", (int)origin.line, "column",
                     (int)origin.column);
}

static json_t *parameter_json(const LanParameterFacts *parameter) {
    return json_pack("{s:s, s:s, s:s, s:o, s:b}", "name", parameter->name, "type", parameter->type, "text",
                     parameter->text, "value", json_figure(parameter->value), "shapes_net", parameter->shapes_net);
}

static json_t *attribute_json(const LanAttributeFacts *attribute) {
    return json_pack("{s:s, s:s, s:o}", "name", attribute->name, "type", attribute->type, "origin",
                     origin_json(attribute->origin));
}

static json_t *channel_json(const LanChannelFacts *channel) {
    return json_pack("{s:s, s:s, s:s?, s:s?, s:b, s:o}", "name", channel->name, "kind",
                     lan_channel_kind_name(channel->kind), "type", channel->type, "watched", channel->watched, "kept",
                     channel->kept, "origin", origin_json(channel->origin));
}

static json_t *arcs_json(const LanArcFacts *arcs, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{s:I, s:s, s:s?}", "position", (json_int_t)arcs[i].position, "count",
                                              arcs[i].count, "where", arcs[i].where));
    return list;
}

static json_t *element_json(const LanElementFacts *element) {
    json_t *clauses = json_object();
    for (size_t i = 0; i < element->clause_count; i++)
        json_object_set_new(clauses, element->clauses[i].keyword, json_string(element->clauses[i].text));

    return json_pack("{s:s, s:s, s:s, s:s?, s:s?, s:I, s:o, s:o, s:o, s:o}", "name", element->name, "kind",
                     lan_element_kind_name(element->kind), "keyword", element->keyword, "part", element->part, "type",
                     element->type, "cells", (json_int_t)element->cells, "from",
                     arcs_json(element->from, element->from_count), "to", arcs_json(element->to, element->to_count),
                     "clauses", clauses, "origin", origin_json(element->origin));
}

static json_t *graph_json(const LanGraph *graph) {
    json_t *vertices = json_array(), *links = json_array();
    for (size_t i = 0; i < graph->vertex_count; i++) {
        const LanVertex *vertex = &graph->vertices[i];
        json_array_append_new(vertices,
                              json_pack("{s:s, s:s, s:I}", "name", vertex->name, "kind",
                                        lan_element_kind_name(vertex->kind), "element", (json_int_t)vertex->element));
    }
    for (size_t i = 0; i < graph->link_count; i++) {
        const LanLink *link = &graph->links[i];
        json_array_append_new(links, json_pack("{s:I, s:I, s:s}", "from", (json_int_t)link->from, "to",
                                               (json_int_t)link->to, "kind", lan_link_kind_name(link->kind)));
    }
    return json_pack("{s:o, s:o}", "vertices", vertices, "links", links);
}

char *lan_inspection_json(const LanInspection *inspection, const LanGraph *graph) {
    if (!inspection) return nullptr;

    json_t *parameters = json_array(), *attributes = json_array(), *channels = json_array(), *elements = json_array();
    for (size_t i = 0; i < inspection->parameter_count; i++)
        json_array_append_new(parameters, parameter_json(&inspection->parameters[i]));
    for (size_t i = 0; i < inspection->attribute_count; i++)
        json_array_append_new(attributes, attribute_json(&inspection->attributes[i]));
    for (size_t i = 0; i < inspection->channel_count; i++)
        json_array_append_new(channels, channel_json(&inspection->channels[i]));
    for (size_t i = 0; i < inspection->element_count; i++)
        json_array_append_new(elements, element_json(&inspection->elements[i]));

    return json_text(json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o*}", "name", inspection->name, "parameters",
                               parameters, "attributes", attributes, "channels", channels, "elements", elements,
                               "stops", json_names(inspection->stops), "graph", graph ? graph_json(graph) : nullptr));
}
