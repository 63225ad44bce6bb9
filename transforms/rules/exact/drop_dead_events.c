/* Drops the transitions and activities that can never fire.
 *
 * Such an event changes nothing, draws nothing and is in no choice. An activity must also be empty from the start, and
 * stays until nothing reads its count. The plain cases are settled at each event, so that a chain of events, each
 * dead because the one before is, goes in one round. */
#include "transforms/rules/rules.h"

static bool is_zero(const Expression *clause) {
    if (clause && clause->op == OP_GATE) return is_zero(clause->element->condition);
    return clause && is_constant(clause) && !clause->value.bits;
}

static bool picks_nothing(const Element *event) {
    EACH (arc, event->from)
        if (is_zero(arc.where && arc.where->op == OP_RANKED ? arc.where->operands[0] : arc.where)) return true;
    return false;
}

static bool waits_for_ever(const Element *event) {
    const Expression *wait = event->kind == ELEMENT_TRANSITION ? event->delay : nullptr;
    if (!wait || !is_constant(wait)) return false;
    return wait->type == TYPE_REAL ? wait->value.real == INFINITY : wait->type == TYPE_TIME && is_integer(wait, NEVER);
}

static bool is_forbidden(const Element *event) {
    return is_zero(event->condition) || is_zero(event->weight) || is_zero(event->rate) || picks_nothing(event) ||
           waits_for_ever(event);
}

static bool lacks_tokens(const LinearFacts *facts, const bool *markable, uint32_t move) {
    EACH (need, facts->incidence->moves.items[move].needs)
        if (!markable[need.index]) return true;
    return facts->bounds && move_is_dead(facts->bounds, move);
}

static bool can_go(const Rewrite *rewrite, const Element *event) {
    return !marking_size(&event->initial) && !is_read(rewrite->uses, event);
}

static bool waits_for_unfed_position(const Rewrite *rewrite, const Element *event) {
    EACH (arc, event->from) {
        bool fed = is_input(arc.position) || use_count(rewrite->uses, arc.position, USE_PUTS);
        if (!fed && is_constant(arc.count) && arc.count->value.integer > marking_size(&arc.position->initial))
            return true;
    }
    return false;
}

static bool drop_if_plainly_dead(Rewrite *rewrite, Element *event) {
    if (rewrite->region) return decline(rewrite, "that depends on what lies outside the subnet");
    if (!is_forbidden(event) && !waits_for_unfed_position(rewrite, event))
        return decline(rewrite, "it may fire, as far as its own clauses and positions show");
    if (!can_go(rewrite, event)) return decline(rewrite, "it starts with tokens, or something reads its count");

    rewrite_remove(rewrite, event);
    return true;
}

bool drop_dead_events(Rewrite *rewrite, Element *subject) {
    if (subject) return drop_if_plainly_dead(rewrite, subject);

    const LinearFacts *facts = rewrite_linear_facts(rewrite);
    const bool *markable = markable_places(facts->incidence, rewrite->scratch);

    for (uint32_t move = 0; move < facts->incidence->moves.count; move++) {
        Phase phase = facts->incidence->moves.items[move].phase;
        if (!phase.event || !takes_tokens(phase) || !can_go(rewrite, phase.event)) continue;
        if (is_forbidden(phase.event) || lacks_tokens(facts, markable, move)) rewrite_remove(rewrite, phase.event);
    }
    return rewrite->touched.count || decline(rewrite, "every event may fire");
}
