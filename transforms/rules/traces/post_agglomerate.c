/* Post-agglomeration: those that feed a place fire its takers at once. With one feeder and one taker this is series
 * fusion.
 *
 * The takers are silent and need nothing but this place, so one of them can fire as soon as its tokens are there, and
 * must before a deadlock. Firing it early only gives the other transitions more tokens, and which one it will be can as
 * well be chosen early. A lone taker also fires on the tokens that are there from the start.
 *
 * The takers use tokens up, so an endless run has endlessly many other firings, and divergence stays. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/agglomeration.h"

bool post_agglomerate(Rewrite *rewrite, Element *subject) {
    if (!use_count(rewrite->uses, subject, USE_TAKES) || !is_free_place(rewrite, subject))
        return decline(rewrite, "it is read or limited, or nothing takes from it");
    EACH_USE (use, rewrite->uses, subject, USE_TAKES)
        if (use->user->from.count > 1) return decline(rewrite, "`%s` needs other tokens too", use->user->name);

    Transfers takers = transfers_at(rewrite, subject, USE_TAKES);
    EACH (taker, takers) {
        if (!is_silent(rewrite, taker))
            return decline(rewrite, "`%s` can be seen or held back", taker.transition->name);
        if (sparse_at(taker.puts, subject->id)) return decline(rewrite, "`%s` feeds it too", taker.transition->name);
        if (!taker.takes.count) return decline(rewrite, "`%s` can fire without end", taker.transition->name);
    }

    int64_t times = marking_size(&subject->initial) / takers.items[0].takes.items[0].value;
    if (times && (takers.count > 1 || !can_fire_first(rewrite, takers.items[0], times)))
        return decline(rewrite, "it starts with tokens");

    if (!agglomerate(rewrite, subject, transfers_at(rewrite, subject, USE_PUTS), takers)) return false;
    if (times) fire_first(rewrite, takers.items[0], times);
    return true;
}
