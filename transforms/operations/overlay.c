/* overlay: the union of two nets, in which elements of the same name are one element. */
#include "model/formats/lan/printer.h"
#include "model/formats/lan/writer.h"
#include "model/inspect.h"
#include "model/walk.h"
#include "transforms/operations/editing.h"

#include <string.h>

/* Two declarations agree if they would be written alike. The names of tables do not count, as writers make them up. */

typedef struct {
    Editing *editing;
    VECTOR(const Table *) tables; /* of the first declaration, in order */
    uint32_t met;                 /* in the second */
} TableMatch;

static const Expression *note_table(void *context, const Expression *node) {
    TableMatch *match = context;
    if (has_table(node)) PUSH(match->editing->arena, match->tables, node->table);
    return node;
}

static const Expression *adopt_equal_table(void *context, const Expression *node) {
    TableMatch *match = context;
    if (!has_table(node) || match->met == match->tables.count) return node;

    const Table *partner = match->tables.items[match->met++];
    if (!tables_equal(partner, node->table)) return node;

    Expression *copy = expression_clone(match->editing->net->arena, node);
    copy->table = partner;
    return copy;
}

static bool halves_are_equal(GString *text, size_t middle) {
    bool equal = text->len == 2 * middle && !memcmp(text->str, text->str + middle, middle);
    g_string_truncate(text, 0);
    return equal;
}

static bool elements_agree(Editing *editing, Printer *printer, Element *a, Element *b) {
    TableMatch match = {editing};
    map_element(&editing->builder, a, note_table, &match);
    map_element(&editing->builder, b, adopt_equal_table, &match);

    write_element(printer, a);
    size_t middle = printer->out->len;
    write_element(printer, b);
    return halves_are_equal(printer->out, middle);
}

static bool expressions_agree(Editing *editing, Printer *printer, const Expression *a, const Expression *b) {
    TableMatch match = {editing};
    map_expression(&editing->builder, a, note_table, &match);
    b = map_expression(&editing->builder, b, adopt_equal_table, &match);

    print_expression(printer, a);
    size_t middle = printer->out->len;
    print_expression(printer, b);
    return halves_are_equal(printer->out, middle);
}

static void unite_elements(Editing *editing, Printer *printer, Absorbed absorbed) {
    GHashTable *firsts = arena_name_table(editing->arena);
    Elements differing = {};
    EACH (element, editing->net->elements) {
        Element *twin = g_hash_table_lookup(firsts, element->name);
        if (element->id < absorbed.first_element) g_hash_table_insert(firsts, (void *)element->name, element);
        else if (twin && elements_agree(editing, printer, twin, element)) {
            replace_element(editing, element, twin);
            g_hash_table_add(editing->common, twin);
        } else if (twin) PUSH(editing->arena, differing, element);
    }

    if (differing.count)
        fail(editing->error, differing.items[0]->location,
             "the nets declare %s differently\nelements of one name must agree; the option `name` gives the second "
             "net's a prefix",
             list_names(editing->arena, differing));
}

static void point_at_twin(void *context, Statement *statement) {
    Channel **twins = context;
    if (statement->channel && twins[statement->channel->id]) statement->channel = twins[statement->channel->id];
}

static void unite_channels(Editing *editing, Printer *printer, Absorbed absorbed) {
    Net *net = editing->net;
    GHashTable *firsts = arena_name_table(editing->arena);
    Channel **twins = NEW_ARRAY(editing->arena, Channel *, net->channels.count);
    EACH (channel, net->channels) {
        if (channel->dropped) continue;
        Channel *twin = twins[channel->id] = g_hash_table_lookup(firsts, channel->name);
        if (channel->id < absorbed.first_channel) g_hash_table_insert(firsts, (void *)channel->name, channel);
        if (!twin) continue;

        if (twin->kind != channel->kind || twin->type != channel->type ||
            (twin->watched && !expressions_agree(editing, printer, twin->watched, channel->watched)))
            fail(editing->error, channel->location,
                 "the nets have different channels `%s`\nchannels of one name must agree", channel->name);
        channel->dropped = true;
        g_hash_table_add(editing->common, twin);
    }

    EACH (element, net->elements) visit_statements(element, point_at_twin, twins);
}

static void unite_parameters(Editing *editing, Absorbed absorbed) {
    Net *net = editing->net;
    uint32_t kept = absorbed.first_parameter;
    for (uint32_t i = kept; i < net->parameters.count; i++) {
        Parameter *parameter = net->parameters.items[i], *twin = nullptr;
        for (uint32_t j = 0; j < absorbed.first_parameter; j++)
            if (g_str_equal(net->parameters.items[j]->name, parameter->name)) twin = net->parameters.items[j];
        /* One that cannot stand beside the first net's names is bound to its value. */
        bool differs = twin && (twin->frozen || !expression_equal(twin->value, parameter->value));
        if (differs || (!twin && net_find_element(net, parameter->name))) parameter->frozen = true;
        else if (!twin) net->parameters.items[kept++] = parameter;
    }
    net->parameters.count = kept;

    for (uint32_t id = absorbed.first_element; id < net->elements.count; id++)
        if (is_written_parameter(net, net->elements.items[id]->name))
            fail(editing->error, net->elements.items[id]->location,
                 "`%s` is a parameter of the first net\nrename one of them", net->elements.items[id]->name);
}

static void unite_stops(Editing *editing, Printer *printer, Absorbed absorbed) {
    Net *net = editing->net;
    uint32_t kept = absorbed.first_stop;
    for (uint32_t i = kept; i < net->stops.count; i++) {
        bool known = false;
        for (uint32_t j = 0; j < absorbed.first_stop; j++) {
            if (!expressions_agree(editing, printer, net->stops.items[j], net->stops.items[i])) continue;
            g_hash_table_add(editing->common, (void *)net->stops.items[j]);
            known = true;
        }
        if (!known) net->stops.items[kept++] = net->stops.items[i];
    }
    net->stops.count = kept;
}

LanNet *lan_overlay(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error) {
    Editing editing = editing_begin("overlay", first, error);
    Absorbed absorbed = absorb(&editing, second, operands ? operands->name : nullptr);
    unite_parameters(&editing, absorbed);

    g_autoptr(GString) text = g_string_new(nullptr);
    Printer printer = printer_start(editing.net, text);
    printer.binds_parameters = true;
    unite_elements(&editing, &printer, absorbed);
    unite_channels(&editing, &printer, absorbed);
    unite_stops(&editing, &printer, absorbed);
    printer_end(&printer);

    return editing_end(&editing);
}
