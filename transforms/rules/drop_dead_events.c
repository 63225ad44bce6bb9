/* Drops the transitions and activities that can never fire.
 *
 * Such an event changes nothing, draws nothing and is in no choice. An activity must also be empty from the start, and
 * stays until nothing reads its count. */
#include "transforms/rules.h"

static bool is_zero(const Expression *clause) { return clause && is_constant(clause) && !clause->value.bits; }

static bool is_forbidden(const Element *event) {
    return is_zero(event->condition) || is_zero(event->weight) || is_zero(event->rate);
}

static bool lacks_tokens(const LinearFacts *facts, const bool *markable, uint32_t move) {
    EACH (need, facts->incidence->moves.items[move].needs)
        if (!markable[need.index]) return true;
    return facts->bounds && move_is_dead(facts->bounds, move);
}

bool drop_dead_events(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    const LinearFacts *facts = rewrite_linear_facts(rewrite);
    const bool *markable = markable_places(facts->incidence, rewrite->scratch);
    for (uint32_t move = 0; move < facts->incidence->moves.count; move++) {
        Phase phase = facts->incidence->moves.items[move].phase;
        if (!phase.event || !takes_tokens(phase) || marking_size(&phase.event->initial) ||
            is_read(rewrite->uses, phase.event))
            continue;
        if (is_forbidden(phase.event) || lacks_tokens(facts, markable, move)) rewrite_remove(rewrite, phase.event);
    }
    return rewrite->touched.count || decline(rewrite, "every event may fire");
}
