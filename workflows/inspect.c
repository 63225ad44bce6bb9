/* A net's declarations and its dependency graph, copied out as plain data. */
#include "analyzer/effects/graph.h"
#include "model/formats/lan/writer.h"
#include "workflows/workflow.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Printer printer;
    VECTOR(LanClauseFacts) clauses; /* of the element at hand */
} Inspector;

static const char *copied(Arena *arena, const char *text) { return text ? arena_join(arena, "", text) : nullptr; }

static LanOrigin origin_of(Arena *arena, Location location) {
    const Source *source = location.source;
    if (!source) return (LanOrigin){};

    return (LanOrigin){copied(arena, source->name), location.line, location_column(location)};
}

/* What has been printed since the last call. */
static const char *take_text(Inspector *inspector) {
    GString *out = inspector->printer.out;
    const char *text = copied(inspector->arena, out->str + (*out->str == ' '));
    g_string_truncate(out, 0);
    return text;
}

static const char *expression_text(Inspector *inspector, const Expression *expression) {
    if (!expression) return nullptr;
    print_expression(&inspector->printer, expression);
    return take_text(inspector);
}

static void end_clause(Inspector *inspector, const char *keyword) {
    PUSH(inspector->arena, inspector->clauses, (LanClauseFacts){keyword, take_text(inspector)});
}

static void add_expression(Inspector *inspector, const char *keyword, const Expression *expression) {
    if (!expression) return;
    print_expression(&inspector->printer, expression);
    end_clause(inspector, keyword);
}

static void add_block(Inspector *inspector, const char *keyword, Block block) {
    if (!block.count) return;
    print_block(&inspector->printer, block, 0);
    end_clause(inspector, keyword);
}

/* The writer spells the clause, as the end of a declaration that has no other. */
static void add_written(Inspector *inspector, const char *keyword, Element bare) {
    GString *out = inspector->printer.out;
    bare.name = "x";
    write_element(&inspector->printer, &bare);
    const char *found = strstr(out->str, keyword);
    g_string_erase(out, 0, found ? found + strlen(keyword) - out->str : -1);
    if (found) end_clause(inspector, keyword);
}

static void add_marking(Inspector *inspector, const Element *element) {
    if (marking_size(&element->initial))
        add_written(inspector, "initial", (Element){.kind = ELEMENT_QUEUE, .initial = element->initial});
}

static void add_choice(Inspector *inspector, const Element *event) {
    Printer *printer = &inspector->printer;
    if (event->match) {
        print_identifier(printer, event->match->name);
        end_clause(inspector, "match");
    }
    add_expression(inspector, "when", event->condition);
    add_expression(inspector, "priority", event->priority);
    if (!event->weight) return;

    print_convertible(printer, event->weight);
    end_clause(inspector, "weight");
    if (g_str_equal(event->group, event_default_group(event))) return;
    print_name(printer, event->group);
    end_clause(inspector, "among");
}

/* In the order of the text, by which draws get their default names. */
static void add_event_clauses(Inspector *inspector, const Element *event) {
    Printer *printer = &inspector->printer;
    bool is_activity = event->kind == ELEMENT_ACTIVITY;
    add_choice(inspector, event);
    add_expression(inspector, "servers", event->capacity);
    add_marking(inspector, event);
    add_block(inspector, "start", event->start);
    add_expression(inspector, is_activity ? "delay" : "after", event->delay);
    if (event->rate) {
        print_convertible(printer, event->rate);
        print_text(printer, printer_next_stream(printer, event->rate_stream));
        end_clause(inspector, "rate");
    }
    add_expression(inspector, "pause when", event->pause);
    add_expression(inspector, "until", event->until);
    add_block(inspector, is_activity ? "finish" : "do", event->finish);
}

static void add_clauses(Inspector *inspector, const Element *element) {
    if (is_event(element)) {
        add_event_clauses(inspector, element);
    } else if (is_position(element)) {
        add_expression(inspector, "capacity", element->capacity);
        if (element->lifo) end_clause(inspector, "lifo");
        add_expression(inspector, "by", element->key);
        add_marking(inspector, element);
    } else if (element->kind == ELEMENT_REGISTER) {
        Element still = *element;
        still.flow = nullptr;
        add_written(inspector, "=", still);
        add_expression(inspector, "flow", element->flow);
    } else {
        add_expression(inspector, "=", element->condition);
    }
}

static const LanArcFacts *arc_facts(Inspector *inspector, Arcs arcs) {
    LanArcFacts *facts = NEW_ARRAY(inspector->arena, LanArcFacts, arcs.count);
    for (uint32_t i = 0; i < arcs.count; i++) {
        facts[i].position = arcs.items[i].position->id;
        facts[i].count = expression_text(inspector, arcs.items[i].count);
        facts[i].where = expression_text(inspector, arcs.items[i].where);
    }
    return facts;
}

static LanElementFacts element_facts(Inspector *inspector, const Element *element) {
    Arena *arena = inspector->arena;
    LanElementFacts facts = {.name = copied(arena, element->name),
                             .kind = (LanElementKind)element->kind,
                             .keyword = element_keyword(element),
                             .part = element->part ? copied(arena, element->part->name) : nullptr,
                             .origin = origin_of(arena, element->location)};
    printer_enter(&inspector->printer, element);
    if (element->kind == ELEMENT_REGISTER) {
        facts.type = type_name(element->type);
        facts.cells = element->length;
    } else if (is_event(element)) {
        facts.from = arc_facts(inspector, element->from);
        facts.from_count = element->from.count;
        facts.to = arc_facts(inspector, element->to);
        facts.to_count = element->to.count;
    }

    inspector->clauses.count = 0;
    add_clauses(inspector, element);
    facts.clause_count = inspector->clauses.count;
    facts.clauses = arena_duplicate(arena, inspector->clauses.items, facts.clause_count * sizeof *facts.clauses);
    return facts;
}

static LanParameterFacts parameter_facts(Inspector *inspector, const Parameter *parameter) {
    const Expression *value = parameter->value;
    Resolution resolution = inspector->printer.net->resolution;
    GString *out = inspector->printer.out;
    printer_enter(&inspector->printer, &(Element){.name = ""});
    if (is_row(value)) print_table(&inspector->printer, value->table);
    else if (is_constant(value) && value->type != TYPE_BOOL)
        g_string_append(out, value_numeral(value->value, value->type, resolution).text);
    else print_expression(&inspector->printer, value);

    return (LanParameterFacts){.name = copied(inspector->arena, parameter->name),
                               .type = type_name(value->type),
                               .text = take_text(inspector),
                               .value = is_constant(value) ? value_as_real(value->value, value->type, resolution) : NAN,
                               .shapes_net = parameter->frozen};
}

static LanChannelFacts channel_facts(Inspector *inspector, const Channel *channel) {
    return (LanChannelFacts){.name = copied(inspector->arena, channel->name),
                             .kind = channel->kind,
                             .type = channel->kind == LAN_CHANNEL_OUTPUT ? nullptr : type_name(channel->type),
                             .watched = expression_text(inspector, channel->watched),
                             .kept = !channel->dropped,
                             .origin = origin_of(inspector->arena, channel->location)};
}

LanInspection *lan_inspect(const LanNet *net, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    LanInspection *inspection = NEW_RESULT(LanInspection);
    Arena *arena = result_arena(inspection);
    g_autoptr(GString) out = g_string_new(nullptr);
    Inspector inspector = {.arena = arena, .printer = printer_start(net, out)};
    inspector.printer.binds_parameters = true;

    VECTOR(LanParameterFacts) parameters = {};
    VECTOR(LanAttributeFacts) attributes = {};
    VECTOR(LanChannelFacts) channels = {};
    VECTOR(LanElementFacts) elements = {};
    Names stops = {};
    RESERVE(arena, elements, net->elements.count);
    EACH (parameter, net->parameters) PUSH(arena, parameters, parameter_facts(&inspector, parameter));
    EACH (attribute, net->attributes)
        PUSH(arena, attributes,
             (LanAttributeFacts){copied(arena, attribute->name), type_name(attribute->type),
                                 origin_of(arena, attribute->location)});
    EACH (channel, net->channels) PUSH(arena, channels, channel_facts(&inspector, channel));
    EACH (stop, net->stops) PUSH(arena, stops, expression_text(&inspector, stop));
    EACH (element, net->elements) PUSH(arena, elements, element_facts(&inspector, element));
    printer_end(&inspector.printer);

    *inspection = (LanInspection){copied(arena, net->name), parameters.items,   parameters.count, attributes.items,
                                  attributes.count,         channels.items,     channels.count,   elements.items,
                                  elements.count,           public_names(stops)};
    return inspection;
}

void lan_inspection_free(LanInspection *inspection) { result_free(inspection); }

static LanGraph *public_graph(const Graph *graph) {
    LanGraph *result = NEW_RESULT(LanGraph);
    Arena *arena = result_arena(result);
    LanVertex *vertices = NEW_ARRAY(arena, LanVertex, graph->vertices.count);
    LanLink *links = NEW_ARRAY(arena, LanLink, graph->links.count);
    *result = (LanGraph){vertices, graph->vertices.count, links, graph->links.count};

    EACH_AT (vertex, graph->vertices)
        *vertices++ = (LanVertex){copied(arena, vertex_name(arena, vertex)), vertex->kind, vertex->element->id};
    EACH_AT (link, graph->links) *links++ = (LanLink){link->from, link->to, link->kind};
    return result;
}

LanGraph *lan_graph(const LanNet *net, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    Arena *scratch = arena_new();
    const Graph *graph = graph_new(net, scratch, error);
    LanGraph *result = graph ? public_graph(graph) : nullptr;
    arena_release(scratch);
    return result;
}

void lan_graph_free(LanGraph *graph) { result_free(graph); }
