/* Pre-agglomeration: those that feed a place wait until a taker needs their tokens.
 *
 * The feeders are silent and fill nothing else, so putting them off hides nothing. Nothing else takes their tokens, so
 * they can still fire later; and they use tokens up, so they cannot keep a net from deadlocking. If the net can never
 * deadlock, others may take those tokens too: a feeder that is put off only leaves them more.
 *
 * An endless run has endlessly many firings besides the feeders', so divergence stays. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/agglomeration.h"

static bool can_wait(Rewrite *rewrite, Transfer feeder, const Element *place) {
    const char *name = feeder.transition->name;
    if (!is_silent(rewrite, feeder)) return decline(rewrite, "`%s` can be seen or held back", name);
    if (!feeder.takes.count || sparse_at(feeder.takes, place->id))
        return decline(rewrite, "`%s` can fire without end", name);

    EACH (taken, feeder.takes)
        if (use_count(rewrite->uses, element_at(rewrite, taken.index), USE_TAKES) > 1 && !rewrite->never_deadlocks)
            return decline(rewrite, "others can take the tokens of `%s`", name);
    return true;
}

bool pre_agglomerate(Rewrite *rewrite, Element *subject) {
    if (!use_count(rewrite->uses, subject, USE_PUTS) || !is_free_place(rewrite, subject))
        return decline(rewrite, "it is read or limited, or nothing feeds it");
    if (marking_size(&subject->initial)) return decline(rewrite, "it starts with tokens");
    EACH_USE (use, rewrite->uses, subject, USE_PUTS)
        if (use->user->to.count > 1) return decline(rewrite, "`%s` feeds other places too", use->user->name);

    Transfers feeders = transfers_at(rewrite, subject, USE_PUTS);
    EACH (feeder, feeders)
        if (!can_wait(rewrite, feeder, subject)) return false;

    return agglomerate(rewrite, subject, transfers_at(rewrite, subject, USE_TAKES), feeders);
}
