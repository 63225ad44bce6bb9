/* Bringing a second net into the first, and keeping their names apart. */
#include "model/walk.h"
#include "transforms/operations/editing.h"

#include <string.h>

typedef struct {
    Editing *editing;
    const Attribute **attributes; /* by the second net's indices */
    const External **externals;
    GHashTable *parameters;
} Absorption;

static const Attribute *unite_attribute(Editing *editing, const Attribute *attribute) {
    Net *net = editing->net;
    const Attribute *known = net_find_attribute(net, attribute->name);
    if (known && known->type != attribute->type)
        fail(editing->error, NOWHERE,
             "attribute `%s` is of type %s in one net and %s in the other\nattributes unite by name, so declare them "
             "alike",
             known->name, type_name(known->type), type_name(attribute->type));
    if (known) return known;

    if (net->attributes.count == MOST_ATTRIBUTES)
        fail(editing->error, NOWHERE, "tokens are over the limit of %d attributes", MOST_ATTRIBUTES);
    Attribute *added = arena_duplicate(net->arena, attribute, sizeof *attribute);
    added->index = net->attributes.count;
    PUSH(net->arena, net->attributes, added);
    return added;
}

static const External *unite_external(Editing *editing, const External *external) {
    Net *net = editing->net;
    EACH (known, net->externals) {
        if (!g_str_equal(known->name, external->name)) continue;
        if (!same_signature(known, external))
            fail(editing->error, external->location, "`%s` has other types in the first net", known->name);
        return known;
    }

    External *added = arena_duplicate(net->arena, external, sizeof *external);
    added->index = net->externals.count;
    PUSH(net->arena, net->externals, added);
    return added;
}

static const Expression *adopt_node(void *context, const Expression *node);

/* A formula is not folded again, so it is copied by hand. */
static const Expression *adopt_formula(Absorption *absorption, const Expression *node) {
    Expression *copy = expression_clone(absorption->editing->net->arena, node);
    if (node->op == OP_PARAMETER) copy->parameter = g_hash_table_lookup(absorption->parameters, node->parameter);
    if (is_constant(node) && node->formula) copy->formula = adopt_formula(absorption, node->formula);
    for (uint32_t i = 0; i < node->count; i++) copy->operands[i] = adopt_formula(absorption, node->operands[i]);
    return copy;
}

static const Expression *adopt_node(void *context, const Expression *node) {
    Absorption *absorption = context;
    if (is_constant(node)) return node->formula ? adopt_formula(absorption, node) : node;
    if (!reads_attribute(node) && node->op != OP_EXTERNAL) return node;
    Expression *copy = expression_clone(absorption->editing->net->arena, node);
    if (node->op == OP_EXTERNAL) copy->external = absorption->externals[node->external->index];
    else copy->attribute = absorption->attributes[node->attribute->index];
    return copy;
}

static void adopt_declarations(Absorption *absorption, Net *second) {
    Editing *editing = absorption->editing;
    Net *net = editing->net;
    EACH (attribute, second->attributes) absorption->attributes[attribute->index] = unite_attribute(editing, attribute);
    EACH (external, second->externals) absorption->externals[external->index] = unite_external(editing, external);

    EACH_AT (parameter, second->parameters) {
        Parameter *copy = arena_duplicate(net->arena, *parameter, sizeof **parameter);
        g_hash_table_insert(absorption->parameters, *parameter, copy);
        *parameter = copy;
    }
    EACH (parameter, second->parameters) parameter->value = adopt_formula(absorption, parameter->value);

    map_net(&(Builder){second, editing->error, NOWHERE}, adopt_node, absorption);

    EACH (element, second->elements) {
        if (is_event(element) && element->match) element->match = absorption->attributes[element->match->index];
        EACH (token, element->initial.tokens)
            EACH_AT (field, token) field->attribute = absorption->attributes[field->attribute->index];
    }
}

/* Names of three kinds, each with a namespace of its own. */
typedef enum { SPACE_ELEMENTS, SPACE_CHANNELS, SPACE_STREAMS, SPACES } Space;

typedef const char *Renamer(void *context, Space space, const char *name);

typedef struct {
    Net *net;
    Renamer *rename;
    void *context;
} Renaming;

static const Expression *rename_stream(void *context, const Expression *node) {
    Renaming *renaming = context;
    const char *name = is_draw(node->op) ? renaming->rename(renaming->context, SPACE_STREAMS, node->stream) : nullptr;
    if (!name || name == node->stream) return node;

    Expression *copy = expression_clone(renaming->net->arena, node);
    copy->stream = name;
    return copy;
}

/* Goes through the names of what stands from `from` up to `to`. An output's channel follows its element. */
static void rename_range(Editing *editing, Absorbed from, Absorbed to, Renamer *rename, void *context) {
    Net *net = editing->net;
    for (uint32_t id = from.first_channel; id < to.first_channel; id++)
        if (!net->channels.items[id]->dropped && net->channels.items[id]->kind != LAN_CHANNEL_OUTPUT)
            net->channels.items[id]->name = rename(context, SPACE_CHANNELS, net->channels.items[id]->name);

    for (uint32_t i = from.first_parameter; i < to.first_parameter; i++) {
        const char *name = rename(context, SPACE_ELEMENTS, net->parameters.items[i]->name);
        if (name != net->parameters.items[i]->name) net->parameters.items[i]->name = name;
    }

    for (uint32_t id = from.first_element; id < to.first_element; id++) {
        Element *element = net->elements.items[id];
        if (!is_present(net, element)) continue;
        element->name = rename(context, SPACE_ELEMENTS, element->name);
        if (is_position(element) && element->channel) element->channel->name = element->name;
        if (!is_event(element)) continue;

        if (element->weight) element->group = rename(context, SPACE_STREAMS, element->group);
        if (element->rate) element->rate_stream = rename(context, SPACE_STREAMS, element->rate_stream);
        map_element(&editing->builder, element, rename_stream, &(Renaming){net, rename, context});
    }

    editing->names = nullptr;
}

static Absorbed end_of(const Net *net) {
    return (Absorbed){net->elements.count, net->channels.count, net->stops.count, net->parameters.count};
}

typedef struct {
    Arena *arena;
    const char *prefix;
} Prefixing;

static const char *add_prefix(void *context, [[maybe_unused]] Space space, const char *name) {
    const Prefixing *prefixing = context;
    return arena_printf(prefixing->arena, "%s.%s", prefixing->prefix, name);
}

Absorbed absorb(Editing *editing, const Net *original, const char *prefix) {
    Net *net = editing->net;
    if (!is_given(original, "second net", editing->error)) return end_of(net);

    Net *second = arena_own(net->arena, lan_net_copy(original), (GDestroyNotify)lan_net_free);
    net->untimed |= second->untimed;
    if (!net->resamplings) net->resamplings = second->resamplings;
    if (second->requires_next_event_clock) net->clock_required_at = second->clock_required_at;
    net->requires_next_event_clock |= second->requires_next_event_clock;

    if (!resolution_equal(net->resolution, second->resolution))
        fail(editing->error, second->location, "the nets have different resolutions\ndeclare the same in both");
    if (net->step && second->step && net->step != second->step)
        fail(editing->error, second->location, "the nets have different steps\ndeclare the same in both");
    if (prefix && !is_usable_name(prefix))
        fail(editing->error, NOWHERE, "a name cannot be empty or hold control characters");
    net->step = MAX(net->step, second->step);

    Absorbed absorbed = end_of(net);
    Absorption absorption = {editing, NEW_ARRAY(editing->arena, const Attribute *, second->attributes.count),
                             NEW_ARRAY(editing->arena, const External *, second->externals.count),
                             arena_pointer_table(editing->arena)};
    adopt_declarations(&absorption, second);

    /* A prefixed net is a part of the first, and a part's parameters are bound. */
    EACH (parameter, second->parameters) parameter->frozen |= prefix != nullptr;
    EACH (parameter, second->parameters)
        if (!parameter->frozen) PUSH(net->arena, net->parameters, parameter);

    EACH (element, second->elements) {
        element->id = net->elements.count;
        PUSH(net->arena, net->elements, element);
    }
    EACH (channel, second->channels) {
        channel->id = net->channels.count;
        PUSH(net->arena, net->channels, channel);
    }
    EACH (stop, second->stops) PUSH(net->arena, net->stops, stop);

    editing->names = nullptr;
    if (prefix) rename_range(editing, absorbed, end_of(net), add_prefix, &(Prefixing){net->arena, prefix});
    return absorbed;
}

/* Each component that needs a prefix gets one of its own, `netK`, counting on from the first net's. Streams are
 * numbered name by name instead: the k-th use of a name is `netK.name` whichever way three nets are bracketed, so that
 * they draw the same values. The draws of one element count as one name, and so do a stream and its copies. */
typedef struct {
    Arena *scratch, *lasting;
    GHashTable *uses[SPACES];
    uint64_t components; /* the highest K in the first net, or 1 */
    bool clashes;        /* a name without a prefix is in both nets */
} Numbering;

/* Returns K, and moves `name` past the prefix. */
static uint64_t split_number(const char **name) {
    char *end = nullptr;
    bool is_numbered = g_str_has_prefix(*name, "net") && g_ascii_isdigit((*name)[3]) && (*name)[3] != '0';
    uint64_t number = is_numbered ? g_ascii_strtoull(*name + 3, &end, 10) : 0;
    if (number < 2 || number > UINT32_MAX || *end != '.') return 1;

    *name = end + 1;
    return number;
}

static const char *stem_of(Numbering *numbering, Space space, const char *name) {
    return space == SPACE_STREAMS ? arena_text(numbering->scratch, name, strcspn(name, "#\n")) : name;
}

static const char *count_use(void *context, Space space, const char *name) {
    Numbering *numbering = context;
    const char *rest = name;
    uint64_t number = split_number(&rest);
    const char *stem = stem_of(numbering, space, rest);

    uint64_t *uses = g_hash_table_lookup(numbering->uses[space], stem);
    if (!uses) g_hash_table_insert(numbering->uses[space], (void *)stem, uses = NEW(numbering->scratch, uint64_t));
    *uses = MAX(*uses, number);
    if (space != SPACE_STREAMS) numbering->components = MAX(numbering->components, number);
    return name;
}

static const char *note_clash(void *context, Space space, const char *name) {
    Numbering *numbering = context;
    numbering->clashes |= space != SPACE_STREAMS && g_hash_table_contains(numbering->uses[space], name);
    return name;
}

static const char *number_use(void *context, Space space, const char *name) {
    Numbering *numbering = context;
    const char *rest = name;
    uint64_t number = split_number(&rest);
    const uint64_t *uses = g_hash_table_lookup(numbering->uses[space], stem_of(numbering, space, rest));
    if (!uses && (space == SPACE_STREAMS || number == 1)) return name;

    /* The second net's first component takes up a number only if it needs one. */
    uint64_t before = space == SPACE_STREAMS ? *uses : numbering->components - !numbering->clashes;
    return arena_printf(numbering->lasting, "net%" G_GUINT64_FORMAT ".%s", before + number, rest);
}

/* The first net's inner elements give way to the second's ports, which keep their names. */
static void free_port_names(Editing *editing, Absorbed absorbed) {
    Element **elements = editing->net->elements.items;
    GHashTable *ports = arena_name_table(editing->arena);
    for (uint32_t id = absorbed.first_element; id < editing->net->elements.count; id++)
        if (is_port(elements[id]) && is_present(editing->net, elements[id]))
            g_hash_table_add(ports, (void *)elements[id]->name);

    for (uint32_t id = 0; id < absorbed.first_element; id++) {
        Element *element = elements[id];
        if (is_present(editing->net, element) && !is_port(element) && g_hash_table_contains(ports, element->name))
            claim_name(editing, fresh_name(editing, arena_join(editing->arena, "inner.", element->name)), element);
    }
}

void prefix_clashes(Editing *editing, Absorbed absorbed) {
    Net *net = editing->net;
    Numbering numbering = {editing->arena, net->arena, .components = 1};
    for (Space space = 0; space < SPACES; space++) numbering.uses[space] = arena_name_table(editing->arena);

    free_port_names(editing, absorbed);
    rename_range(editing, (Absorbed){}, absorbed, count_use, &numbering);
    for (uint32_t id = 0; id < absorbed.first_channel; id++)
        if (net->channels.items[id]->kind == LAN_CHANNEL_OUTPUT && !net->channels.items[id]->dropped)
            count_use(&numbering, SPACE_CHANNELS, net->channels.items[id]->name);

    /* An output must also keep clear of the first net's other channels. */
    for (uint32_t id = absorbed.first_channel; id < net->channels.count; id++) {
        const Channel *channel = net->channels.items[id];
        if (channel->kind == LAN_CHANNEL_OUTPUT && !channel->dropped &&
            g_hash_table_contains(numbering.uses[SPACE_CHANNELS], channel->name))
            count_use(&numbering, SPACE_ELEMENTS, channel->name);
    }

    rename_range(editing, absorbed, end_of(net), note_clash, &numbering);
    rename_range(editing, absorbed, end_of(net), number_use, &numbering);
}
