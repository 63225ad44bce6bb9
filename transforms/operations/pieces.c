/* The inline parts of a net as nets of their own, which run alone and can be attached again. */
#include "model/formats/lan/outline.h"
#include "model/walk.h"
#include "transforms/operations/editing.h"

typedef struct {
    Editing *editing;
    const Outline *outline;
    const Section *section;
    bool *needed; /* by element id */
    bool outside;
} Extraction;

/* `attach` puts each piece's events before the next one's. Where the net's order goes back to an earlier piece, the
 * priority steps down, so that the order comes out as it was. */
static void put_order_in_priorities(Editing *editing, const Outline *outline) {
    Elements events = net_events_in_order(editing->net, editing->arena);
    GHashTable *numbers = arena_pointer_table(editing->arena), *groups = arena_name_table(editing->arena);
    EACH_AT (section, outline->sections) g_hash_table_insert(numbers, *section, section);

    int64_t *levels = NEW_ARRAY(editing->arena, int64_t, events.count + 1);
    bool goes_back = false;
    for (uint32_t i = 1; i < events.count; i++) {
        const Element *before = events.items[i - 1], *event = events.items[i];
        bool back = (uintptr_t)g_hash_table_lookup(numbers, outline->homes[event->id]) <
                    (uintptr_t)g_hash_table_lookup(numbers, outline->homes[before->id]);
        goes_back |= back && event_priority(before) == event_priority(event);
        levels[i] = levels[i - 1] - (back || event_priority(before) != event_priority(event));
    }

    /* A group draws among members of one priority, so it must not be split. */
    for (uint32_t i = 0; i < events.count && goes_back; i++) {
        const char *group = events.items[i]->weight ? events.items[i]->group : nullptr;
        Element **first = group ? g_hash_table_lookup(groups, group) : nullptr;
        if (first && event_priority(*first) == event_priority(events.items[i]))
            goes_back = levels[first - events.items] == levels[i];
        else if (group) g_hash_table_insert(groups, (void *)group, &events.items[i]);
        if (!goes_back)
            PUSH(editing->net->arena, editing->net->notes,
                 "a group of weights spans the pieces' order, so ties may fall otherwise once they are attached");
    }

    for (uint32_t i = 0; i < events.count && goes_back; i++)
        events.items[i]->priority = levels[i] ? make_int(&editing->builder, levels[i]) : nullptr;
}

static void need_element(Extraction *extraction, Element *element);

static void need_read(void *context, const Expression *node) {
    if (reads_element(node)) need_element(context, node->element);
}

static void need_element(Extraction *extraction, Element *element) {
    if (extraction->needed[element->id]) return;
    extraction->needed[element->id] = true;

    bool own = extraction->outline->homes[element->id] == extraction->section;
    if (is_event(element) && !own)
        fail(extraction->editing->error, element->location, "`%s` cannot run alone, because it counts activity `%s`",
             extraction->section->name, element->name);
    if (own || !is_position(element)) visit_element_nodes(element, need_read, extraction);
}

static bool is_own_or_taken(const Extraction *extraction, const Element *element) {
    return extraction->outline->homes[element->id] == extraction->section ||
           g_hash_table_contains(extraction->section->taken, element);
}

static void note_outside(void *context, const Expression *node) {
    Extraction *extraction = context;
    if (reads_element(node))
        extraction->outside |= !extraction->needed[node->element->id] ||
                               (is_position(node->element) && !is_own_or_taken(extraction, node->element));
}

static bool is_inside(Extraction *extraction, const Expression *expression) {
    extraction->outside = false;
    visit_nodes_and_gates(expression, note_outside, extraction);
    return !extraction->outside;
}

static void keep_fed(void *context, Statement *statement) {
    if (statement->channel) ((bool *)context)[statement->channel->id] = true;
}

static void keep_own_channels(Extraction *extraction) {
    Net *net = extraction->editing->net;
    bool *fed = NEW_ARRAY(extraction->editing->arena, bool, net->channels.count);
    EACH (member, extraction->section->members) visit_statements(member, keep_fed, fed);
    EACH (channel, net->channels)
        if (channel->kind != LAN_CHANNEL_OUTPUT)
            channel->dropped |= channel->watched ? !is_inside(extraction, channel->watched) : !fed[channel->id];

    uint32_t kept = 0;
    EACH (stop, net->stops)
        if (is_inside(extraction, stop)) net->stops.items[kept++] = stop;
    net->stops.count = kept;
}

static void open_port(Extraction *extraction, Element *position) {
    Editing *editing = extraction->editing;
    if (position->port == PORT_OUTPUT) return;
    if (!position->port) check_unsealed(editing, position);

    if (element_capacity(position) != UNLIMITED || position->lifo || position->key || marking_size(&position->initial))
        PUSH(editing->net->arena, editing->net->notes,
             arena_printf(editing->net->arena, "as a port, `%s` loses its capacity, order and initial tokens",
                          position->name));

    bool is_input = position->port || g_hash_table_contains(extraction->section->taken, position);
    if (!is_input && lan_net_has_channel(editing->net, position->name))
        net_find_channel(editing->net, position->name)->dropped = true;
    position->required[REQUIRE_PRIVATE] &= is_input;
    set_port(editing, position, is_input ? PORT_INPUT : PORT_OUTPUT);
}

static void extract(Editing *editing, const Outline *outline, const Section *section) {
    Extraction extraction = {editing, outline, section, NEW_ARRAY(editing->arena, bool, editing->net->elements.count),
                             false};
    editing->net->name = arena_join(editing->net->arena, "", section->net_name);
    put_order_in_priorities(editing, outline);

    EACH (member, section->members) need_element(&extraction, member);
    EACH (port, section->ports) need_element(&extraction, port);
    keep_own_channels(&extraction);

    EACH (element, editing->net->elements) {
        bool is_needed = extraction.needed[element->id];
        if (!is_needed) net_remove_element(editing->net, element);
        element->part = nullptr;
        if (is_position(element) && !is_needed) set_port(editing, element, PORT_NONE);
        else if (is_position(element) && outline->homes[element->id] != section) open_port(&extraction, element);
    }
}

size_t lan_piece_count(const LanNet *net) {
    if (!net) return 0;

    Arena *arena = arena_new();
    size_t count = outline_of(net, arena).sections.count;
    arena_release(arena);
    return count;
}

LanNet *lan_piece(const LanNet *net, size_t index, LanError **error) {
    Editing editing = editing_begin("section", net, error);
    Outline outline = outline_of(editing.net, editing.arena);
    if (index < outline.sections.count) extract(&editing, &outline, outline.sections.items[index]);
    else fail(error, NOWHERE, "the net has only %u pieces", outline.sections.count);
    return editing_end(&editing);
}
