/* Fires a transition in the initial marking until a place that nothing else feeds has too few tokens for it, and drops
 * it.
 *
 * The transition is silent and nothing else takes its tokens, so it stays enabled until it fires, and must before a
 * deadlock. Firing it first only gives the other transitions more tokens.
 *
 * It moves only finitely many silent firings, and so keeps divergence. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

/* How often it can fire in a row; zero if its tokens are not its own, or if it gives any back. */
static int64_t forced_times(const Rewrite *rewrite, Transfer transfer) {
    int64_t times = transfer.takes.count ? UNLIMITED : 0;
    EACH (taken, transfer.takes) {
        const Element *place = element_at(rewrite, taken.index);
        if (use_count(rewrite->uses, place, USE_TAKES) > 1 || sparse_at(transfer.puts, taken.index)) return 0;
        times = MIN(times, marking_size(&place->initial) / taken.value);
    }
    return times;
}

static bool is_spent_after(const Rewrite *rewrite, Transfer transfer, int64_t times) {
    EACH (taken, transfer.takes) {
        const Element *place = element_at(rewrite, taken.index);
        if (!use_count(rewrite->uses, place, USE_PUTS) && marking_size(&place->initial) < (times + 1) * taken.value)
            return true;
    }
    return false;
}

bool fire_forced_move(Rewrite *rewrite, Element *subject) {
    if (!is_countable(subject)) return decline(rewrite, "an arc of it varies");

    Transfer transfer = transfer_of(rewrite, subject);
    int64_t times = is_silent(rewrite, transfer) ? forced_times(rewrite, transfer) : 0;
    if (!times || !can_fire_first(rewrite, transfer, times)) return decline(rewrite, "it is not bound to fire first");
    if (!is_spent_after(rewrite, transfer, times)) return decline(rewrite, "it can fire again later");

    fire_first(rewrite, transfer, times);
    rewrite_remove(rewrite, subject);
    return true;
}
