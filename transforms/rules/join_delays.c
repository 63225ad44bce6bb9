/* Joins an activity with the constant delay behind it. Both have unlimited servers.
 *
 * A constant delay keeps the order of its tokens, and as it is above zero they were due before their instant began; so
 * they ripen in the same turn with the sum of both delays. The statements in between only set attributes, and run at
 * the finish with the time that they would have seen. The first start moves to the second's turn, which is the same
 * if no other event lies between them. */
#include "model/walk.h"
#include "transforms/conditions.h"
#include "transforms/foresight.h"
#include "transforms/rules.h"

typedef struct {
    Builder *builder;
    const Expression *lag;
} Postponing;

static bool can_wait(Block block) {
    EACH (statement, block)
        if (statement.value->traits & DRAWS) return false;
    return only_sets_attributes(NULL, block);
}

static bool is_free_delay(Rewrite *rewrite, const Element *activity) {
    if (!may_change(rewrite, activity)) return decline(rewrite, "`%s` is outside the subnet", activity->name);
    if (element_capacity(activity) != UNLIMITED) return decline(rewrite, "`%s` has limited servers", activity->name);
    return is_plain_stay(rewrite, activity) &&
           (has_foreseeable_delay(NULL, activity, rewrite->net->resolution) ||
            decline(rewrite, "the delay of `%s` cannot be worked out ahead", activity->name));
}

static bool can_join(Rewrite *rewrite, const Element *first, const Element *second) {
    if (!is_free_delay(rewrite, first) || !is_free_delay(rewrite, second)) return false;
    if (!may_change(rewrite, first->to.items[0].position)) return decline(rewrite, "their link is outside the subnet");
    if (second->condition) return decline(rewrite, "something can hold `%s` up", second->name);
    if (!is_constant(second->delay) || !is_above_zero(second->delay))
        return decline(rewrite, "the delay of `%s` is not a constant above zero", second->name);
    if (!can_wait(first->finish) || !can_wait(second->start))
        return decline(rewrite, "the statements between them cannot wait");
    return are_next_in_order(rewrite->cascades, first, second) ||
           decline(rewrite, "another event has its turn between it and `%s`", second->name);
}

static const Expression *as_of_before(void *context, const Expression *node) {
    const Postponing *postponing = context;
    return node->op == OP_NOW ? make_binary(postponing->builder, OP_SUBTRACT, node, postponing->lag) : node;
}

static void postpone(Postponing postponing, Block block, Block *finish) {
    EACH (statement, block) {
        statement.value = map_expression(postponing.builder, statement.value, as_of_before, &postponing);
        PUSH(postponing.builder->net->arena, *finish, statement);
    }
}

static void join(Rewrite *rewrite, Element *first, Element *second) {
    Builder *builder = &rewrite->builder;
    Postponing postponing = {builder, make_converted(builder, second->delay, TYPE_TIME)};
    Block finish = {0};
    postpone(postponing, first->finish, &finish);
    postpone(postponing, second->start, &finish);
    EACH (statement, second->finish) PUSH(rewrite->net->arena, finish, statement);
    rewrite_remove(rewrite, first);
    rewrite_remove(rewrite, first->to.items[0].position);
    second->from = first->from;
    second->match = first->match;
    second->condition = first->condition;
    second->start = first->start;
    second->delay = make_binary(builder, OP_ADD, make_converted(builder, first->delay, TYPE_TIME), postponing.lag);
    second->finish = finish;
    rewrite_changed(rewrite, second);
}

bool join_delays(Rewrite *rewrite, Element *subject) {
    if (rewrite->fixed_step) return decline(rewrite, "the fixed-step clock rounds each stay on its own");
    Element *second = sole_successor(rewrite, subject);
    if (!second || !can_join(rewrite, subject, second)) return false;
    join(rewrite, subject, second);
    return true;
}
