/* The one-net form of exclude: removes elements, bridges the gaps that it can, and removes what can no longer work. */
#include "model/walk.h"
#include "transforms/operations/editing.h"

typedef struct {
    Editing *editing;
    Uses *uses;
    Elements lost;    /* removed, and their users not yet seen to */
    GHashTable *dead; /* variables whose `let` is gone */
    uint32_t lost_statements;
    bool found;
} Exclusion;

/* The two positions become one, unless the net would lose a port by that; then a bare transition joins them. */
static void bridge(Editing *editing, const Uses *uses, Element *event) {
    Element *from = replacement_of(editing, event->from.items[0].position),
            *to = replacement_of(editing, event->to.items[0].position);
    if (from == to) return;

    Element *port = to->port ? to : from, *inner = to->port ? from : to;
    bool plain = !inner->port && element_capacity(inner) == UNLIMITED && !inner->key && !inner->lifo &&
                 !marking_size(&inner->initial);
    bool has_other_takers = use_count(uses, from, USE_TAKES) > 1 || from != event->from.items[0].position;
    if ((from->key || from->lifo) && (to->key || to->lifo)) {
        from->key = nullptr;
        from->lifo = false;
    }

    if (!port->port) merge_positions(editing, to, from);
    else if (!plain || (port->port == PORT_OUTPUT && has_other_takers)) add_passage(editing, "bridge", from, to);
    else replace_element(editing, inner, port);
}

static bool is_lost(const Exclusion *exclusion, const Element *element) {
    return !is_present(exclusion->editing->net, element);
}

static void lose(Exclusion *exclusion, Element *element) {
    if (is_lost(exclusion, element)) return;

    net_remove_element(exclusion->editing->net, element);
    if (is_position(element) && element->channel) element->channel->dropped = true;
    PUSH(exclusion->editing->arena, exclusion->lost, element);
}

static void note_lost(void *context, const Expression *node) {
    Exclusion *exclusion = context;
    if (reads_element(node)) exclusion->found |= is_lost(exclusion, node->element);
    if (node->op == OP_LOCAL) exclusion->found |= g_hash_table_contains(exclusion->dead, node->local);
}

static bool reads_lost(Exclusion *exclusion, const Expression *expression) {
    exclusion->found = false;
    visit_nodes_and_gates(expression, note_lost, exclusion);
    return exclusion->found;
}

static void note_lost_clause(void *context, [[maybe_unused]] Role role, const Expression **slot) {
    visit_nodes_and_gates(*slot, note_lost, context);
}

static Block without_lost(Exclusion *exclusion, Block block) {
    uint32_t kept = 0;
    EACH (statement, block) {
        bool works = !reads_lost(exclusion, statement.target) && !reads_lost(exclusion, statement.value) &&
                     !reads_lost(exclusion, statement.last);
        if (!works && statement.kind == STATEMENT_LET)
            g_hash_table_add(exclusion->dead, (void *)statement.target->local);

        uint32_t lost_before = exclusion->lost_statements;
        statement.body = without_lost(exclusion, statement.body);
        statement.otherwise = without_lost(exclusion, statement.otherwise);

        /* Without a part of its body it might never end. */
        if (statement.kind == STATEMENT_WHILE) works &= exclusion->lost_statements == lost_before;
        if (works) block.items[kept++] = statement;
        else exclusion->lost_statements++;
    }
    block.count = kept;
    return block;
}

/* A position goes when no token can be in it any more, or when nothing uses it. */
static void check_position(Exclusion *exclusion, Element *position) {
    const Uses *uses = exclusion->uses;
    if (!is_position(position) || position->port || use_count(uses, position, USE_PUTS)) return;
    if (!marking_size(&position->initial) || (!use_count(uses, position, USE_TAKES) && !is_read(uses, position)))
        lose(exclusion, position);
}

/* The clauses come last: the count of an arc may go with its arc, or lose its variable with a statement. */
static void see_to_user(Exclusion *exclusion, Element *user) {
    bool works = true;
    if (is_event(user)) {
        EACH (arc, user->from) works &= !is_lost(exclusion, arc.position);
        uint32_t kept = 0;
        EACH (arc, user->to)
            if (!is_lost(exclusion, arc.position)) user->to.items[kept++] = arc;
        user->to.count = kept;
        user->start = without_lost(exclusion, user->start);
        user->finish = without_lost(exclusion, user->finish);
    }

    exclusion->found = false;
    visit_clauses(user, note_lost_clause, exclusion);
    if (!works || exclusion->found) lose(exclusion, user);
}

static void spread_loss(Exclusion *exclusion, Element *lost) {
    Elements touched = {};
    EACH_OWN_USE (use, exclusion->uses, lost)
        if (use->kind <= USE_PUTS) PUSH(exclusion->editing->arena, touched, use->target);
    uses_update(exclusion->uses, lost);
    EACH (position, touched) check_position(exclusion, position);

    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        EACH_USE (use, exclusion->uses, lost, kind)
            if (use->user && !is_lost(exclusion, use->user)) see_to_user(exclusion, use->user);
}

static Net *remove_elements(const Net *net, Names names, LanError **error) {
    Editing editing = editing_begin("exclude", net, error);
    Exclusion exclusion = {
        .editing = &editing, .uses = uses_new(editing.net, editing.arena), .dead = arena_pointer_table(editing.arena)};
    Elements elements = find_elements(&editing, names.items, names.count);

    EACH (element, elements) lose(&exclusion, element);
    while (exclusion.lost.count) spread_loss(&exclusion, exclusion.lost.items[--exclusion.lost.count]);

    EACH (channel, editing.net->channels) channel->dropped |= reads_lost(&exclusion, channel->watched);
    uint32_t kept = 0;
    EACH (stop, editing.net->stops)
        if (!reads_lost(&exclusion, stop)) editing.net->stops.items[kept++] = stop;
    editing.net->stops.count = kept;
    return editing_end(&editing);
}

LanNet *lan_exclude_elements(const LanNet *net, const LanOperands *operands, LanError **error) {
    if (!is_given(operands, "list of elements", error)) return nullptr;

    Editing editing = editing_begin("exclude", net, error);
    Elements elements = find_elements(&editing, operands->elements, operands->element_count);
    if (!elements.count) fail(error, NOWHERE, "name the elements to exclude");
    EACH (element, elements) check_unsealed(&editing, element);

    const Uses *uses = uses_new(editing.net, editing.arena);
    Arena *arena = arena_new();
    /* A bridged activity is kept, empty and idle, until what counts it has been seen to. */
    Names rest = {};
    EACH (element, elements) {
        if (!is_event(element) || element->from.count != 1 || element->to.count != 1) continue;
        bridge(&editing, uses, element);
        *element =
            (Element){.kind = element->kind, .id = element->id, .name = element->name, .location = element->location};
        if (element->kind == ELEMENT_ACTIVITY) element->capacity = make_int(&editing.builder, 0);
    }

    /* A named position that a bridge merged with another has made way already. */
    GHashTable *merged = arena_pointer_table(editing.arena);
    EACH (element, editing.net->elements)
        if (!is_present(editing.net, element)) g_hash_table_add(merged, replacement_of(&editing, element));
    EACH (element, elements)
        if (is_present(editing.net, element) && !g_hash_table_contains(merged, element))
            PUSH(arena, rest, element->name);

    Net *bridged = editing_end(&editing), *result = bridged ? remove_elements(bridged, rest, error) : nullptr;
    lan_net_free(bridged);
    arena_release(arena);
    return result;
}
