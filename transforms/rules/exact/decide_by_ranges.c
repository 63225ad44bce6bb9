/* Replaces each int or bool that can have only one value by that value.
 *
 * Draws stay, since they move their streams on. A gate is decided where it is declared. A condition, weight or
 * rate counts only while its event has its tokens, so the count of a position that holds at most one is then 1. */
#include "analyzer/values/ranges.h"
#include "model/walk.h"
#include "transforms/rules/conditions.h"
#include "transforms/rules/rules.h"

typedef struct {
    Rewrite *rewrite;
    Arcs taken; /* the expression counts only while these tokens are there */
    const Ranges *ranges;
    bool changed;
} Deciding;

/* An output is empty only while the net runs alone, so nothing is assumed of it. */
static Interval tokens_in(void *context, const Element *holder) {
    const Deciding *deciding = context;
    const LinearFacts *facts = rewrite_linear_facts(deciding->rewrite);
    int32_t place = facts->incidence->place_of[holder->id];
    bool is_bounded = place != NO_PLACE && facts->bounds;

    Interval tokens = {0, is_bounded ? place_bounds(facts->bounds)[place] : element_capacity(holder)};
    EACH (arc, deciding->taken)
        if (arc.position == holder && is_constant(arc.count)) tokens.least = MIN(arc.count->value.integer, tokens.most);
    return tokens;
}

static const Expression *decide(void *context, const Expression *node) {
    Deciding *deciding = context;
    if (is_constant(node) || node->op == OP_GATE || node->traits & DRAWS) return node;

    Interval range = range_of(deciding->ranges, node);
    if (range.least != range.most) return node;

    deciding->changed = true;
    return make_constant(&deciding->rewrite->builder, node->type, (Value){.integer = range.least});
}

static void decide_slot(void *context, Role role, const Expression **slot) {
    Deciding *deciding = context, before = *deciding;
    if (role != ROLE_RATE && role != ROLE_WEIGHT && role != ROLE_CONDITION) deciding->taken = (Arcs){};
    const Expression *decided = map_expression(&deciding->rewrite->builder, *slot, decide, deciding);
    deciding->taken = before.taken;

    if (can_stand_as(deciding->rewrite, role, decided)) *slot = decided;
    else *deciding = before;
}

/* In `a[i] += 1` both indices must stay alike, or S would count a link from each cell to each. */
static void decide_index(Deciding *deciding, const Expression **target) {
    const Expression *index = (*target)->operands[0];
    decide_slot(deciding, ROLE_CONSTANT, &index);
    if (index != (*target)->operands[0]) *target = make_like(&deciding->rewrite->builder, *target, &index);
}

static void decide_statement(void *context, Statement *statement) {
    if (statement->target && statement->target->op == OP_CELL) decide_index(context, &statement->target);
    decide_slot(context, ROLE_CONSTANT, &statement->value);
    decide_slot(context, ROLE_CONSTANT, &statement->last);
}

bool decide_by_ranges(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Deciding deciding = {rewrite};
    deciding.ranges = ranges_new(rewrite->net, tokens_in, &deciding, rewrite->scratch);

    EACH_PRESENT (element, rewrite->net) {
        if (!may_drop_reads(rewrite, element)) continue;
        deciding.changed = false;
        deciding.taken = is_event(element) ? element->from : (Arcs){};
        visit_clauses(element, decide_slot, &deciding);
        visit_statements(element, decide_statement, &deciding);
        if (deciding.changed) rewrite_changed(rewrite, element);
    }

    deciding.changed = false;
    deciding.taken = (Arcs){};
    map_watches_and_stops(&rewrite->builder, decide, &deciding);
    if (deciding.changed) rewrite_changed_watches_or_stops(rewrite);
    return rewrite->touched.count || deciding.changed || decline(rewrite, "the ranges decide nothing");
}
