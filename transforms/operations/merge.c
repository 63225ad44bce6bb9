/* merge: several positions, registers or transitions become one. */
#include "model/inspect.h"
#include "transforms/operations/editing.h"

#include <assert.h>

static void refuse_pair(Editing *editing, const Element *kept, const Element *gone, const char *reason) {
    fail(editing->error, gone->location, "cannot merge %s `%s` and %s `%s`: %s", element_keyword(kept), kept->name,
         element_keyword(gone), gone->name, reason);
}

static void list_tokens(Editing *editing, Marking *marking) {
    int64_t count = marking->count ? marking_size(marking) : 0;
    if (count > MOST_ELEMENTS)
        fail(editing->error, marking->count->location, "these are too many tokens to join with a list");
    for (int64_t i = 0; i < count && !*editing->error; i++)
        PUSH(editing->net->arena, marking->tokens, (InitialToken){});
    marking->count = nullptr;
}

static void join_markings(Editing *editing, Marking *kept, Marking *gone) {
    if (!kept->count && !kept->tokens.count) *kept = *gone;
    else if (kept->count && gone->count)
        kept->count = require_constant(&editing->builder,
                                       make_binary(&editing->builder, OP_ADD, kept->count, gone->count), "the marking");
    else if (marking_size(gone)) {
        list_tokens(editing, kept);
        list_tokens(editing, gone);
        EACH (token, gone->tokens) PUSH(editing->net->arena, kept->tokens, token);
    }
}

static bool is_ordered(const Element *position) { return position->lifo || position->key; }

/* The larger capacity holds, and is raised to hold the tokens. A port has none to offer. */
static void join_capacities(Editing *editing, Element *kept, const Element *gone) {
    if (!gone->port && (kept->port || element_capacity(gone) > element_capacity(kept)))
        kept->kind = gone->kind, kept->capacity = gone->capacity;
    if (marking_size(&kept->initial) <= element_capacity(kept)) return;

    kept->kind = ELEMENT_QUEUE;
    kept->capacity = make_int(&editing->builder, marking_size(&kept->initial));
}

void merge_positions(Editing *editing, Element *kept, Element *gone) {
    if (is_ordered(kept) && is_ordered(gone) && (kept->lifo != gone->lifo || !expression_equal(kept->key, gone->key)))
        refuse_pair(editing, kept, gone, "they order their tokens differently");

    if (is_ordered(gone)) kept->lifo = gone->lifo, kept->key = gone->key;
    join_markings(editing, &kept->initial, &gone->initial);
    join_capacities(editing, kept, gone);
    if (kept->kind == ELEMENT_PLACE) kept->lifo = false, kept->key = nullptr;

    set_port(editing, kept, kept->port == gone->port ? kept->port : PORT_NONE);
    set_port(editing, gone, PORT_NONE);
    replace_element(editing, gone, kept);
}

/* A port that is merged with inner positions alone stays a port, if the result can be one. */
static Port port_of_merger(Elements positions, const Uses *uses) {
    unsigned ports = 0;
    bool plain = true, taken = false;
    EACH (position, positions) {
        ports |= position->port;
        plain &= element_capacity(position) == UNLIMITED && !is_ordered(position) && !marking_size(&position->initial);
        taken |= use_count(uses, position, USE_TAKES) > 0;
    }

    if (plain && ports == PORT_INPUT) return PORT_INPUT;
    return plain && ports == PORT_OUTPUT && !taken ? PORT_OUTPUT : PORT_NONE;
}

static void merge_registers(Editing *editing, Element *kept, Element *gone) {
    if (kept->type != gone->type || kept->length != gone->length)
        refuse_pair(editing, kept, gone, "their types or lengths differ");
    if (kept->flow && gone->flow) refuse_pair(editing, kept, gone, "both flow");
    if (gone->flow) kept->flow = gone->flow;
    replace_element(editing, gone, kept);
}

static void join_timing(Editing *editing, Element *kept, const Element *gone) {
    if (is_timed_transition(kept) && is_timed_transition(gone) &&
        (!expression_equal(kept->delay, gone->delay) || !expression_equal(kept->rate, gone->rate)))
        refuse_pair(editing, kept, gone, "they are timed differently");
    if (!is_timed_transition(kept))
        kept->delay = gone->delay, kept->rate = gone->rate, kept->rate_stream = gone->rate_stream;

    if (kept->weight && gone->weight)
        kept->weight = make_binary(&editing->builder, OP_MULTIPLY, kept->weight, gone->weight);
    if (!kept->weight) kept->weight = gone->weight, kept->group = gone->group;
    if (kept->weight && is_timed_transition(kept))
        refuse_pair(editing, kept, gone, "one is timed and the other has a weight");

    if (event_priority(gone) > event_priority(kept)) kept->priority = gone->priority;
}

static void merge_transitions(Editing *editing, Element *kept, Element *gone) {
    Arena *arena = editing->net->arena;
    if (kept->match != gone->match) refuse_pair(editing, kept, gone, "they do not `match` alike");
    join_timing(editing, kept, gone);
    check_taken_tokens(editing, gone, kept->from);

    EACH (arc, gone->from) PUSH(arena, kept->from, arc);
    EACH (arc, gone->to) PUSH(arena, kept->to, arc);
    EACH (statement, gone->finish) PUSH(arena, kept->finish, statement);
    if (gone->condition)
        kept->condition = kept->condition ? make_binary(&editing->builder, OP_AND, kept->condition, gone->condition)
                                          : gone->condition;
    replace_element(editing, gone, kept);
}

/* Weighted events that chose among the takers of an old position now choose among those of the new one. */
static void join_groups(const Uses *uses, Elements positions, Names old_names, const char *name) {
    for (uint32_t i = 0; i < old_names.count; i++)
        EACH_USE (use, uses, positions.items[i], USE_TAKES)
            if (use->user->weight && g_str_equal(use->user->group, old_names.items[i])) use->user->group = name;
}

static bool can_merge(const Element *kept, const Element *gone) {
    if (is_position(kept)) return is_position(gone);
    return gone->kind == kept->kind && (kept->kind == ELEMENT_TRANSITION || kept->kind == ELEMENT_REGISTER);
}

static void merge_pair(Editing *editing, Element *kept, Element *gone) {
    if (is_position(kept)) merge_positions(editing, kept, gone);
    else if (is_event(kept)) merge_transitions(editing, kept, gone);
    else merge_registers(editing, kept, gone);
}

static void merge_all(Editing *editing, Elements elements, const char *name) {
    assert(elements.count > 1);

    Element *kept = elements.items[0];
    const Uses *uses = uses_new(editing->net, editing->arena);
    Names old_names = {};
    EACH (element, elements) {
        check_unsealed(editing, element);
        PUSH(editing->arena, old_names, element->name);
        if (!can_merge(kept, element))
            refuse_pair(editing, kept, element == kept ? elements.items[1] : element,
                        "only positions, registers or transitions merge, each with its own kind");
    }
    if (*editing->error) return;

    Port port = is_position(kept) ? port_of_merger(elements, uses) : PORT_NONE;
    for (uint32_t i = 1; i < elements.count; i++) merge_pair(editing, kept, elements.items[i]);

    if (name) claim_name(editing, name, kept);
    if (!is_position(kept)) return;

    set_port(editing, kept, PORT_NONE);
    if (port == PORT_OUTPUT && lan_net_has_channel(editing->net, kept->name))
        fail(editing->error, kept->location, "there is a channel `%s` already\nname the output with the option `name`",
             kept->name);
    set_port(editing, kept, port);
    join_groups(uses, elements, old_names, kept->name);
}

LanNet *lan_merge(const LanNet *net, const LanOperands *operands, LanError **error) {
    if (!is_given(operands, "list of elements", error)) return nullptr;

    Editing editing = editing_begin("merge", net, error);
    Elements elements = find_elements(&editing, operands->elements, operands->element_count);
    if (elements.count < 2) fail(error, NOWHERE, "merge needs at least two different elements");
    else merge_all(&editing, elements, operands->name);
    return editing_end(&editing);
}
