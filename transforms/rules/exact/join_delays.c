/* Joins two activities in series with unlimited servers, of which at least one has a constant delay.
 *
 * A constant delay keeps the order of its tokens, so the other delay's stream serves them as before. The second delay
 * is above zero, so its tokens were due before their instant began, and ripen in the same turn with the sum of both.
 * The statements in between only set attributes. They run at whichever end is a constant away, with the time that they
 * would have seen. The first start moves to the second's turn, and the analyzer shows that nothing can tell. */
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/foresight.h"
#include "transforms/rules/rules.h"

static bool can_move(const Rewrite *rewrite, Block block) {
    EACH (statement, block)
        if (statement.value->traits & DRAWS) return false;
    return only_sets_attributes(nullptr, block, rewrite->net->resolution);
}

static bool is_free_delay(Rewrite *rewrite, const Element *activity, GHashTable *barred) {
    if (activity->weight || activity->pause || activity_can_block(activity))
        return decline(rewrite, "something can hold `%s` up", activity->name);
    if (!has_foreseeable_delay(barred, activity, rewrite->net->resolution))
        return decline(rewrite, "the delay of `%s` cannot be worked out ahead", activity->name);
    return starts_empty(rewrite, activity) && is_unread(rewrite, activity);
}

static bool can_join(Rewrite *rewrite, Element *first, Element *second) {
    if (first->capacity || second->capacity) return decline(rewrite, "one of them has limited servers");

    sight_fold(rewrite, first, 3);
    if (!is_free_delay(rewrite, first, nullptr) || !is_free_delay(rewrite, second, rewrite->sharing.streams) ||
        !is_plain_link(rewrite, first->to.items[0].position))
        return false;

    if (second->condition) return decline(rewrite, "something can hold `%s` up", second->name);
    if (!is_constant(first->delay) && !is_constant(second->delay)) return decline(rewrite, "both delays are random");
    if (!is_above_zero(second->delay)) return decline(rewrite, "the delay of `%s` can be zero", second->name);
    if (!can_move(rewrite, first->finish) || !can_move(rewrite, second->start))
        return decline(rewrite, "the statements between them cannot move");

    return can_take_turn_of(rewrite->cascades, rewrite->scratch, taking_phase(first), second) ||
           decline(rewrite, "another event has its turn between it and `%s`", second->name);
}

static bool join(Rewrite *rewrite, Element *first, Element *second) {
    Builder *builder = &rewrite->builder;
    const Expression *lead = make_converted(builder, first->delay, TYPE_TIME), *now = make_clock(builder, OP_NOW);
    const Expression *lag = make_converted(builder, second->delay, TYPE_TIME);
    bool late = is_constant(lag);
    const Expression *handover =
        late ? make_binary(builder, OP_SUBTRACT, now, lag) : make_binary(builder, OP_ADD, now, lead);

    Block between = {};
    append_as_of(builder, &between, first->finish, handover);
    append_as_of(builder, &between, second->start, handover);

    const Expression *delay = make_binary(builder, OP_ADD, lead, lag);
    if (!is_within_limits(rewrite, between, delay)) return false;

    Block start = copy_block(rewrite->net->arena, first->start), finish = {};
    Block *constant_end = late ? &finish : &start;
    EACH (statement, between) PUSH(rewrite->net->arena, *constant_end, statement);
    EACH (statement, second->finish) PUSH(rewrite->net->arena, finish, statement);

    rewrite_remove(rewrite, first);
    rewrite_remove(rewrite, first->to.items[0].position);
    second->from = first->from;
    second->match = first->match;
    second->condition = first->condition;
    second->start = start;
    second->delay = delay;
    second->finish = finish;
    rewrite_changed(rewrite, second);
    return true;
}

bool join_delays(Rewrite *rewrite, Element *subject) {
    Element *second = sole_successor(rewrite, subject);
    return second && can_join(rewrite, subject, second) && join(rewrite, subject, second);
}
