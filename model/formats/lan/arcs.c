/* The positions at the ends of arcs, and the arcs of `from`. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

static bool is_own_output(Definition it, const char *name) {
    const Symbol *symbol = find_symbol(it.elaborator, it.scope, name);
    if (symbol->kind == SYMBOL_BINDING) return symbol->inner && symbol->inner->kind == NODE_OUTPUT && symbol->owner;
    return symbol->node->kind == NODE_OUTPUT && symbol->scope->part == it.scope->part;
}

static Element *arc_end(Definition it, const Node *name, const char *text, ArcUse use) {
    LanError **error = it.elaborator->error;
    Element *end = *error ? nullptr : resolve_spelt(it.elaborator, it.scope, name, text);
    if (!end) return nullptr;

    if (end->kind == ELEMENT_ACTIVITY && use == ARC_INTERRUPTS) note_interruption(it.elaborator, it.element, end);
    else if (!is_position(end))
        fail(error, name->location, "%s `%s` is not a position\nput a `queue` or a `place` between two events",
             element_keyword(end), end->name);
    else if (use != ARC_PUTS && (end->port == PORT_OUTPUT || is_own_output(it, text)))
        fail(error, name->location, "nothing may take from output `%s`\ndeclare it as a `queue`", end->name);
    return *error ? nullptr : end;
}

Element *plain_position(Definition it, const Node *name, ArcUse use) {
    return arc_end(it, name, spell_name(it.elaborator, it.scope, name), use);
}

static const Expression *arc_count(Definition it, const Node *arc) {
    const Expression *count = elaborate_as(it.elaborator, it.scope, arc->child, CLAUSE_RIGHTS, TYPE_INT);
    if (is_constant(count) && count->value.integer < 0)
        fail(it.elaborator->error, arc->location, "an arc's count cannot be negative");
    return count;
}

Arc plain_arc(Definition it, const Node *node, ArcUse use) {
    const Expression *count = arc_count(it, node);
    return (Arc){plain_position(it, node->child->next, use), count};
}

Branching read_branching(Definition it, const Node *arc, ArcUse use) {
    Elaborator *elaborator = it.elaborator;
    const Node *name = arc->child->next, *condition = node_find(arc, NODE_WHEN);
    unsigned rights = use == ARC_PUTS ? STATEMENT_RIGHTS : CLAUSE_RIGHTS;
    Branching branching = {.count = arc_count(it, arc)};
    if (condition) branching.condition = elaborate_as(elaborator, it.scope, condition->child, rights, TYPE_BOOL);

    Reference reference = reference_within(elaborator, it.scope, name, AMONG_ELEMENTS, rights);
    branching.index = reference.index;

    if (!reference.index) branching.only = arc_end(it, name, reference.members.items[0], use);
    else
        EACH (member, reference.members) PUSH(elaborator->scratch, branching.positions, arc_end(it, name, member, use));
    builder_at(elaborator, arc);
    return branching;
}

void add_branches(Elaborator *elaborator, Arcs *arcs, Branching branching) {
    Builder *builder = &elaborator->builder;
    const Expression *count = branching.count, *condition = branching.condition;
    if (!branching.index) {
        PUSH(elaborator->lasting, *arcs,
             (Arc){branching.only, condition ? make_if(builder, condition, count, make_int(builder, 0)) : count});
        return;
    }

    const Expression *none = make_int(builder, 0);
    for (uint32_t i = 0; i < branching.positions.count && count_step(elaborator, branching.index->size, builder->at);
         i++) {
        const Expression *is_meant = make_binary(builder, OP_EQUAL, branching.index, make_int(builder, i));
        if (condition) is_meant = make_binary(builder, OP_AND, condition, is_meant);
        PUSH(elaborator->lasting, *arcs, (Arc){branching.positions.items[i], make_if(builder, is_meant, count, none)});
    }
}

static const Expression *open_gate(void *context, const Expression *node) {
    return node->op == OP_GATE ? without_gates(context, node->element->condition) : node;
}

const Expression *without_gates(Builder *builder, const Expression *expression) {
    return map_expression(builder, expression, open_gate, builder);
}

typedef struct {
    Builder *builder;
    Element *tried, *owner;
} Viewpoint;

static const Expression *from_tried_token(void *context, const Expression *node) {
    const Viewpoint *view = context;
    if (node->op == OP_TAKEN && node->element == view->tried) return make_attribute(view->builder, node->attribute);
    if (node->op == OP_ATTRIBUTE && view->owner) return make_taken(view->builder, view->owner, node->attribute);

    bool hides_attribute = node->op == OP_GATE && view->owner && node->traits & READS_TOKEN;
    return hides_attribute ? map_expression(view->builder, node->element->condition, from_tried_token, context) : node;
}

static const Node *where_of(const Node *arc) {
    const Node *third = arc->child->next->next;
    return third && third->kind != NODE_BY && third->kind != NODE_WHEN ? third : nullptr;
}

const Expression *picking_of(Definition it, const Node *arc, Element *position, Element *owner) {
    Elaborator *elaborator = it.elaborator;
    const Node *where = where_of(arc), *by = node_find(arc, NODE_BY);
    Viewpoint view = {&elaborator->builder, position, owner};
    const Expression *condition = where ? elaborate_as(elaborator, it.scope, where, CLAUSE_RIGHTS, TYPE_BOOL) : nullptr;
    condition = map_expression(view.builder, condition, from_tried_token, &view);
    if (!by) return condition;

    const Expression *key = elaborate_expression(elaborator, it.scope, by->child, MAY_READ_TOKEN | MAY_READ_TAKEN);
    key = map_expression(view.builder, key, from_tried_token, &view);
    const Expression *ranked = make_ranked(builder_at(elaborator, by), condition, key);
    return condition || ranked->op == OP_RANKED ? ranked : nullptr;
}

void define_taking(Definition it, const Node *arc) {
    Elaborator *elaborator = it.elaborator;
    Branching branching = read_branching(it, arc, it.element->kind == ELEMENT_TRANSITION ? ARC_INTERRUPTS : ARC_TAKES);
    bool picks = where_of(arc) || node_find(arc, NODE_BY);
    if (picks && (branching.index || branching.condition))
        fail(
            elaborator->error, arc->location,
            "`where` and `by` pick from one position, and take no `if`\nwrite one event for each position, in a `for`");
    if (*elaborator->error) return;

    add_branches(elaborator, &it.element->from, branching);
    if (picks) LAST(it.element->from).where = picking_of(it, arc, branching.only, nullptr);
}

/* Where the reads of taken tokens are being checked. */
typedef struct {
    Definition it;
    uint32_t arcs; /* that have their tokens by then */
    bool is_at_finish;
} Moment;

static void check_taken_node(void *context, const Expression *node) {
    const Moment *moment = context;
    const Element *event = moment->it.element;
    if (node->op != OP_TAKEN) return;

    uint32_t arc = 0;
    while (arc < event->from.count && event->from.items[arc].position != node->element) arc++;
    LanError **error = moment->it.elaborator->error;
    const char *name = node->element->name;
    if (arc == event->from.count)
        fail(error, node->location,
             "`%s` takes no token from `%s`\nput it in `from` or `borrow`; or read its first token with `head`",
             event->name, name);
    else if (!always_takes(&event->from.items[arc]))
        fail(error, node->location, "`%s` may take nothing from `%s`\ngive that arc a constant count, and no `if`",
             event->name, name);
    else if (arc >= moment->arcs)
        fail(error, node->location, "no token of `%s` is chosen yet\nput `%s` earlier in `from`", name, name);
    else if (moment->is_at_finish && !is_borrowed(moment->it.elaborator, event, node->element))
        fail(error, node->location,
             "the token of `%s` is gone after the start\n`borrow` it, or copy what is needed in `start`", name);
    else freeze_parameters(event->from.items[arc].count);
}

void check_taken(Definition it) {
    const Element *event = it.element;
    for (uint32_t i = 0; i < event->from.count; i++) {
        visit_nodes(event->from.items[i].count, check_taken_node, &(Moment){it, i});
        visit_nodes(event->from.items[i].where, check_taken_node, &(Moment){it, i});
    }

    Element start = *event,
            finish = {.kind = ELEMENT_ACTIVITY, .to = event->to, .until = event->until, .finish = event->finish};
    if (event->kind == ELEMENT_ACTIVITY) {
        visit_element_nodes(&finish, check_taken_node, &(Moment){it, event->from.count, true});
        start.to = (Arcs){};
        start.finish = (Block){};
    }
    visit_element_nodes(&start, check_taken_node, &(Moment){it, event->from.count});

    if (marking_size(&event->initial) && event->delay && event->delay->traits & READS_TAKEN)
        fail(it.elaborator->error, event->delay->location,
             "this delay reads a taken token, which the `initial` tokens have not\ncopy it to an attribute in `start`");
}
