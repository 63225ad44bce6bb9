#include "transforms/operations/editing.h"

#include "model/requirements.h"
#include "model/validate.h"
#include "model/walk.h"

#include <assert.h>
#include <string.h>

Editing editing_begin(const char *operation, const Net *net, LanError **error) {
    Arena *arena = arena_new();
    Net *copy = is_given(net, "net", error) ? lan_net_copy(net) : net_new();
    copy->notes.count = 0;
    return (Editing){.operation = operation,
                     .net = copy,
                     .builder = {copy, error, copy->location},
                     .error = error,
                     .arena = arena,
                     .replacements = arena_pointer_table(arena),
                     .common = arena_pointer_table(arena)};
}

Element *replacement_of(const Editing *editing, Element *element) {
    while (!is_present(editing->net, element)) {
        Element *next = g_hash_table_lookup(editing->replacements, element);
        if (!next) break;
        element = next;
    }
    return element;
}

void replace_element(Editing *editing, Element *gone, Element *replacement) {
    assert(gone != replacement);

    net_remove_element(editing->net, gone);
    g_hash_table_insert(editing->replacements, gone, replacement);
}

static const Expression *read_replacement(void *context, const Expression *node) {
    Editing *editing = context;
    if (!reads_element(node) || is_present(editing->net, node->element)) return node;

    Expression *moved = expression_clone(editing->net->arena, node);
    moved->element = replacement_of(editing, node->element);
    return moved;
}

typedef struct {
    Editing *editing;
    const Element *reader;
    Arcs before; /* arcs that come to stand before all of the reader's */
} TakenCheck;

static void check_taken_node(void *context, const Expression *node) {
    const TakenCheck *check = context;
    if (node->op != OP_TAKEN) return;

    Editing *editing = check->editing;
    const Element *position = replacement_of(editing, node->element);
    bool is_second = false;
    EACH (arc, check->before) is_second |= replacement_of(editing, arc.position) == position;
    EACH (arc, check->reader->from) {
        if (arc.position == node->element) break;
        is_second |= replacement_of(editing, arc.position) == position;
    }

    if (is_second)
        fail(editing->error, node->location,
             "`%s` reads the token that it takes from `%s`, which would no longer be the first that it takes from "
             "there\ntake them in separate events",
             check->reader->name, node->element->name);
}

void check_taken_tokens(Editing *editing, const Element *event, Arcs before) {
    visit_element_nodes(event, check_taken_node, &(TakenCheck){editing, event, before});
}

static void redirect(Editing *editing) {
    unite_requirements(editing);
    EACH_PRESENT (event, editing->net)
        if (is_event(event) && event->from.count > 1) check_taken_tokens(editing, event, (Arcs){});
    map_net(&editing->builder, read_replacement, editing);

    EACH_PRESENT (event, editing->net) {
        if (!is_event(event)) continue;
        EACH_AT (arc, event->from) arc->position = replacement_of(editing, arc->position);
        EACH_AT (arc, event->to) arc->position = replacement_of(editing, arc->position);
        check_picking(event, editing->error);
    }
    check_required_shapes(editing->net, editing->error);
}

Net *editing_end(Editing *editing) {
    if (!*editing->error && g_hash_table_size(editing->replacements)) redirect(editing);
    if (!*editing->error) net_strip_dropped_channels(editing->net);
    if (!*editing->error && is_validating()) validate_net(editing->net, editing->operation, editing->error);

    Net *result = *editing->error ? nullptr : lan_net_copy(editing->net);
    lan_net_free(editing->net);
    arena_release(editing->arena);
    return result;
}

static GHashTable *names_of(Editing *editing) {
    if (editing->names) return editing->names;

    editing->names = arena_name_table(editing->arena);
    EACH_PRESENT (element, editing->net) g_hash_table_insert(editing->names, (void *)element->name, element);
    return editing->names;
}

static bool is_in_part(const Element *element, const char *name) {
    for (const Part *part = element->part; part; part = part->parent)
        if (g_str_equal(part->name, name)) return true;
    return g_str_has_prefix(element->name, name) && element->name[strlen(name)] == '.';
}

static void find_part(Editing *editing, const char *name, GHashTable *listed, Elements *found) {
    Suggestion suggestion = {.wanted = name};
    bool known = false;
    EACH (element, editing->net->elements) {
        if (!is_in_part(element, name)) continue;
        if (g_hash_table_add(listed, element)) PUSH(editing->arena, *found, element);
        known = true;
    }
    if (known) return;

    EACH (element, editing->net->elements) suggestion_offer(&suggestion, element->name);
    fail_unknown(editing->error, (Location){.source = editing->net->location.source}, "element", &suggestion,
                 "`flatten` shows the full names");
}

Elements find_elements(Editing *editing, const char *const *names, size_t count) {
    g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);
    Elements found = {};
    for (size_t i = 0; i < count && !*editing->error; i++) {
        if (!is_given(names ? names[i] : nullptr, "an element's name", editing->error)) break;
        Element *element = g_hash_table_lookup(names_of(editing), names[i]);
        if (!element) find_part(editing, names[i], listed, &found);
        else if (g_hash_table_add(listed, element)) PUSH(editing->arena, found, element);
    }
    return *editing->error ? (Elements){} : found;
}

bool is_written_parameter(const Net *net, const char *name) {
    EACH (parameter, net->parameters)
        if (!parameter->frozen && g_str_equal(parameter->name, name)) return true;
    return false;
}

static bool is_taken(Editing *editing, const char *name, const Element *claimant) {
    const Element *holder = g_hash_table_lookup(names_of(editing), name);
    return (holder && holder != claimant && is_present(editing->net, holder) && g_str_equal(holder->name, name)) ||
           is_written_parameter(editing->net, name);
}

bool claim_name(Editing *editing, const char *name, Element *element) {
    if (!is_usable_name(name))
        return fail(editing->error, NOWHERE, "a name cannot be empty or hold control characters");
    if (is_taken(editing, name, element))
        return fail(editing->error, element->location, "the name `%s` is taken\nchoose another", name);

    element->name = arena_join(editing->net->arena, "", name);
    g_hash_table_insert(editing->names, (void *)element->name, element);
    return true;
}

const char *fresh_name(Editing *editing, const char *stem) {
    const char *name = stem;
    for (unsigned number = 2; is_taken(editing, name, nullptr); number++)
        name = arena_printf(editing->arena, "%s%u", stem, number);
    return name;
}

Element *add_element(Editing *editing, ElementKind kind, const char *stem, Location location) {
    const char *name = fresh_name(editing, stem);
    Element *element = net_add_element(editing->net, kind, name, location);
    claim_name(editing, name, element);
    return element;
}

void set_port(Editing *editing, Element *position, Port port) {
    assert(is_position(position));

    if (position->channel && port != PORT_OUTPUT) {
        position->channel->dropped = true;
        position->channel = nullptr;
    }
    if (!position->channel && port == PORT_OUTPUT)
        position->channel = net_add_channel(editing->net, LAN_CHANNEL_OUTPUT, position->name, position->location);

    position->port = port;
    if (!port) return;

    position->kind = ELEMENT_QUEUE;
    position->capacity = position->key = nullptr;
    position->lifo = false;
    position->initial = (Marking){};
}

Element *add_passage(Editing *editing, const char *stem, Element *from, Element *to) {
    Element *transition = add_element(editing, ELEMENT_TRANSITION, stem, from->location);
    PUSH(editing->net->arena, transition->from, (Arc){from, make_int(&editing->builder, 1), nullptr});
    PUSH(editing->net->arena, transition->to, (Arc){to, make_int(&editing->builder, 1), nullptr});
    return transition;
}

const char *list_names(Arena *arena, Elements elements) {
    enum { NAMED = 10 };
    const char *text = elements.count ? "" : "none";
    for (uint32_t i = 0; i < MIN(elements.count, NAMED); i++)
        text = arena_printf(arena, "%s%s`%s`", text, i ? ", " : "", elements.items[i]->name);
    return elements.count > NAMED ? arena_printf(arena, "%s and %u more", text, elements.count - NAMED) : text;
}
