/* Fuses a transition into the events that feed it: they run its statements and put their token where it would.
 *
 * The transition is the only taker of a plain queue that nothing reads, and nothing can hold it back, so it fires once
 * for each token in the order of their coming, within the same cascade. Fusing only makes it fire earlier, ahead of
 * the events that would have come between; the analyzer shows that none of them can tell. One with a weight must be
 * the only enabled event, and so never be drawn. A late arc reads only the variables of the statements, and moves
 * along with them. */
#include "transforms/rules/rules.h"
#include "transforms/rules/takeover.h"

/* Each fusion looks at all of the feeder's statements, which along a chain would take quadratic time. */
enum { MOST_STATEMENTS = 1000 };

static bool passes_every_token(Rewrite *rewrite, const Element *transition) {
    if (is_timed_transition(transition)) return decline(rewrite, "it is timed");
    if (transition->condition) return decline(rewrite, "it has a condition");
    if (transition->weight && (!is_constant(transition->weight) || !(transition->weight->value.real > 0)))
        return decline(rewrite, "its weight can disable it");
    if (transition->from.count != 1 || !is_integer(transition->from.items[0].count, 1) ||
        transition->from.items[0].where)
        return decline(rewrite, "it does not simply take one token");
    return puts_freely(rewrite, transition, transition->from.items[0].position);
}

static bool can_take_over(Rewrite *rewrite, Element *feeder, Element *transition, Element *link) {
    if (!is_in_subnet(rewrite, feeder)) return false;
    if (!moves_one(feeder->to, link)) return decline(rewrite, "`%s` does not put exactly one token", feeder->name);
    if (transition->finish.count && feeder->finish.count + transition->finish.count > MOST_STATEMENTS)
        return decline(rewrite, "`%s` would have over %d statements", feeder->name, MOST_STATEMENTS);
    if (!can_run_statements_of(rewrite, feeder, transition)) return false;

    const char *obstacle =
        why_not_hoisted(rewrite->cascades, rewrite->scratch, putting_phase(feeder), putting_phase(transition), link);
    return !obstacle || decline(rewrite, "%s", obstacle);
}

/* Each feeder gets a copy of the transition's arcs and statements. */
static bool lowers_complexity(Rewrite *rewrite, const Element *transition, uint64_t feeders) {
    if (feeders > 1 && transition->finish.count)
        return decline(rewrite, "its statements would stand in several events");

    uint64_t targets = transition->to.count;
    return feeders * targets <= feeders + targets + 4 || decline(rewrite, "its arcs would be copied too often");
}

bool fuse_transition(Rewrite *rewrite, Element *subject) {
    if (!passes_every_token(rewrite, subject)) return false;

    Element *link = subject->from.items[0].position;
    uint32_t feeders = use_count(rewrite->uses, link, USE_PUTS);
    if (!feeders) return decline(rewrite, "nothing feeds it");

    sight_fold(rewrite, subject, link->port ? 0 : 3);
    if (!is_plain_link(rewrite, link) || !lowers_complexity(rewrite, subject, feeders)) return false;
    EACH_USE (use, rewrite->uses, link, USE_PUTS)
        if (!can_take_over(rewrite, use->user, subject, link)) return false;

    rewrite->emptied = link->name;
    rewrite_remove(rewrite, subject);
    rewrite_remove(rewrite, link);
    Elements events = users_in_order(rewrite, link, USE_PUTS);
    EACH (feeder, events) {
        feeder->to = arcs_without(rewrite->net->arena, feeder->to, link);
        EACH (statement, subject->finish) PUSH(rewrite->net->arena, feeder->finish, statement);
        append_arcs_if(rewrite, feeder, nullptr, subject->to);
        rewrite_changed(rewrite, feeder);
    }
    return true;
}
