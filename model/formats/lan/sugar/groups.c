/* `load` and `unload`. The members of a group wait in a queue, the *hold*, under a number that their carrier has too.
 * Helpers move them in and out one at a time, so each keeps its own attributes. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

static void require_room(Elaborator *elaborator, const Element *position, const Node *name) {
    if (position && may_be_full(elaborator, position))
        fail(elaborator->error, name->location,
             "`%s` can be full, but a group moves all at once\nuse a queue without a capacity, and move them on from "
             "there",
             position->name);
}

static const Expression *group_number(Elaborator *elaborator, const Element *hold) {
    return make_attribute(&elaborator->builder, helper_attribute(elaborator, hold->name, "group", TYPE_INT));
}

static const Expression *compared_with_zero(Elaborator *elaborator, Operator op, const Expression *number) {
    return make_binary(&elaborator->builder, op, number, zero_of(elaborator, TYPE_INT));
}

/* A carrier that has a group already adds to it. */
static void number_group(Elaborator *elaborator, Block *block, Element *hold) {
    Builder *builder = &elaborator->builder;
    GHashTable *serials = sugar_of(elaborator)->serials;
    if (!g_hash_table_contains(serials, hold))
        g_hash_table_insert(serials, hold, (void *)add_helper_register(elaborator, hold, ".groups", TYPE_INT));

    const Expression *serial = g_hash_table_lookup(serials, hold), *number = group_number(elaborator, hold);
    Statement if_new = {STATEMENT_IF, builder->at, .value = compared_with_zero(elaborator, OP_EQUAL, number),
                        .is_hidden = true};
    append_assignment(elaborator, &if_new.body, serial, make_binary(builder, OP_ADD, serial, make_int(builder, 1)));
    append_assignment(elaborator, &if_new.body, number, serial);
    PUSH(elaborator->lasting, *block, if_new);
}

static void wait_for_members(Elaborator *elaborator, Element *event, Arc members) {
    Builder *builder = &elaborator->builder;
    const Expression *needed = members.count;
    EACH (arc, event->from)
        if (arc.position == members.position) needed = make_binary(builder, OP_ADD, needed, arc.count);

    const Expression *enough = make_binary(builder, OP_AT_LEAST, make_count(builder, members.position), needed);
    event->condition = event->condition ? make_binary(builder, OP_AND, event->condition, enough) : enough;
}

void define_loading(Definition it, const Node *clause) {
    Elaborator *elaborator = it.elaborator;
    Arc members = plain_arc(it, clause->child, ARC_TAKES);
    Element *event = it.element, *hold = plain_position(it, clause->child->next, ARC_PUTS);
    require_room(elaborator, hold, clause->child->next);
    if (hold && (hold == members.position || is_port(hold)))
        fail(elaborator->error, clause->child->next->location,
             "a group needs a queue of its own to travel in\ndeclare one, as in `queue aboard`");
    if (!members.position || !hold || *elaborator->error) return;

    Builder *builder = builder_at(elaborator, clause);
    wait_for_members(elaborator, event, members);

    Block *block = event->kind == ELEMENT_ACTIVITY ? &event->start : &event->finish;
    const Expression *left = add_helper_register(elaborator, event, ".to_load", TYPE_INT);
    const Expression *group = add_helper_register(elaborator, event, ".group", TYPE_INT);
    append_assignment(elaborator, block, left, hoist_to_front(elaborator, block, "members", members.count));
    number_group(elaborator, block, hold);
    append_assignment(elaborator, block, group, group_number(elaborator, hold));

    Element *load = add_urgent_helper(elaborator, event, ".load", compared_with_zero(elaborator, OP_GREATER, left));
    append_arc(elaborator, &load->from, members.position, nullptr);
    append_arc(elaborator, &load->to, hold, nullptr);
    append_assignment(elaborator, &load->finish, group_number(elaborator, hold), group);
    append_assignment(elaborator, &load->finish, left, make_binary(builder, OP_SUBTRACT, left, make_int(builder, 1)));
}

/* What only the event itself can read reaches its helper in a register. */
static const Expression *hand_over(void *context, const Expression *node) {
    const Definition *it = context;
    if (node->op != OP_LOCAL && node->op != OP_TAKEN) return node;

    const Expression *copy = add_helper_register(it->elaborator, it->element, ".given", node->type);
    append_assignment(it->elaborator, &it->element->finish, copy, node);
    return copy;
}

void define_unloading(Definition it, const Node *clause) {
    Elaborator *elaborator = it.elaborator;
    Arc members = plain_arc(it, clause->child, ARC_TAKES);
    Element *event = it.element, *hold = members.position, *target = plain_position(it, clause->child->next, ARC_PUTS);
    require_room(elaborator, target, clause->child->next);
    if (!clause->child->child->implied)
        fail(elaborator->error, clause->child->location,
             "`unload` takes no count\npick the members that leave with `where`");
    if (!hold || !target || *elaborator->error) return;

    const Expression *chosen = picking_of(it, clause->child, hold, nullptr);
    Builder *builder = builder_at(elaborator, clause);
    const Expression *group = add_helper_register(elaborator, event, ".unloading", TYPE_INT),
                     *number = group_number(elaborator, hold);
    append_assignment(elaborator, &event->finish, group, number);
    if (!chosen) append_assignment(elaborator, &event->finish, number, zero_of(elaborator, TYPE_INT));

    const Expression *leaves = make_binary(builder, OP_EQUAL, number, group);
    if (chosen) leaves = make_binary(builder, OP_AND, leaves, map_expression(builder, chosen, hand_over, &it));
    const Expression *is_unloading = compared_with_zero(elaborator, OP_UNEQUAL, group);
    Element *unload = add_urgent_helper(elaborator, event, ".unload", is_unloading);
    append_arc(elaborator, &unload->from, hold, leaves);
    append_arc(elaborator, &unload->to, target, nullptr);
    append_assignment(elaborator, &unload->finish, number, zero_of(elaborator, TYPE_INT));

    Element *end = add_urgent_helper(elaborator, event, ".unloaded", is_unloading);
    append_assignment(elaborator, &end->finish, group, zero_of(elaborator, TYPE_INT));
}
