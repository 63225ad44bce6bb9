/* Makes one of the `rate` transitions that do the same, and drops those that do nothing.
 *
 * Two that differ only in their rates are enabled together, and the first of two exponential times is exponential with
 * the sum of their rates. Nothing can tell which of them it was. Poisson sources are the case without a `from`. A
 * firing that changes nothing shows on no channel, and the other timers have no memory of it. */
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/distribution/events.h"
#include "transforms/rules/rules.h"

static bool add_to(Rewrite *rewrite, Element *first, const Element *other) {
    const Expression *sum = make_binary(&rewrite->builder, OP_ADD, first->rate, other->rate);
    if (!is_within_limits(rewrite, (Block){}, sum) || !suits_clock(rewrite, sum, 1)) return false;

    first->rate = sum;
    rewrite_changed(rewrite, first);
    return true;
}

bool add_rates(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    const bool *is_anonymous = anonymous_holders(rewrite);
    GHashTable *by_behaviour = arena_name_table(rewrite->scratch);
    g_autoptr(GString) behaviour = g_string_new(nullptr);
    decline(rewrite, "no two `rate` transitions do the same, and none is idle");

    EACH_PRESENT (transition, rewrite->net) {
        if (!has_rate(transition)) continue;

        append_behaviour(g_string_truncate(behaviour, 0), transition, nullptr);
        Element *first = g_hash_table_lookup(by_behaviour, behaviour->str);
        if (is_idle(transition, is_anonymous) || (first && add_to(rewrite, first, transition)))
            rewrite_remove(rewrite, transition);
        else g_hash_table_insert(by_behaviour, arena_join(rewrite->scratch, "", behaviour->str), transition);
    }
    return rewrite->touched.count;
}
