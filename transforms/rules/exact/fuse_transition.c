/* Fuses a transition into the events that feed it: they run its statements and put their token where it would.
 *
 * The transition is the only taker of a plain queue that nothing reads, and nothing can hold it back, so it fires once
 * for each token in the order of their coming, within the same cascade. Fusing only makes it fire earlier, ahead of
 * the events that would have come between; the analyzer shows that none of them can tell. One with a weight must be
 * the only enabled event, and so never be drawn. A late arc reads only the variables of the statements, and moves
 * along with them. */
#include "model/walk.h"
#include "transforms/rules/conditions.h"
#include "transforms/rules/rules.h"

#include <assert.h>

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

    EACH (arc, transition->to) {
        if (element_capacity(arc.position) != UNLIMITED)
            return decline(rewrite, "`%s` can be full", arc.position->name);
        if (!is_constant(arc.count) && !is_late(&arc))
            return decline(rewrite, "the number of tokens that it puts varies");
        if (arc.position == transition->from.items[0].position) return decline(rewrite, "it feeds itself");
    }

    if (phase_advances_flows(rewrite->cascades, putting_phase((Element *)transition)))
        return decline(rewrite, "it advances the flows");
    return true;
}

static bool keys_read_state(Arcs arcs) {
    EACH (arc, arcs)
        if (arc.position->key && arc.position->key->traits & READS_STATE) return true;
    return false;
}

static void note_attribute_write(void *context, Statement *statement) {
    *(bool *)context |= statement->target && statement->target->op == OP_ATTRIBUTE;
}

/* The fused statements run before the feeder has moved its tokens, and on the token that all its arcs copy. */
static bool can_take_over(Rewrite *rewrite, Element *feeder, Element *transition, Element *link) {
    if (!is_in_subnet(rewrite, feeder)) return false;
    if (!moves_one(feeder->to, link)) return decline(rewrite, "`%s` does not put exactly one token", feeder->name);
    if (transition->finish.count && feeder->finish.count + transition->finish.count > MOST_STATEMENTS)
        return decline(rewrite, "`%s` would have over %d statements", feeder->name, MOST_STATEMENTS);

    bool writes_attributes = false;
    visit_statements(transition, note_attribute_write, &writes_attributes);
    if (writes_attributes && feeder->to.count > 1)
        return decline(rewrite, "`%s` puts the unchanged token elsewhere too", feeder->name);
    if (transition->finish.count && keys_read_state(feeder->to))
        return decline(rewrite, "a key that `%s` computes reads the state", feeder->name);

    Footprint fed = footprint_of(rewrite->scratch, putting_phase(feeder));
    Footprint own = footprint_of(rewrite->scratch, putting_phase(transition));
    const Element *stale = read_after_move(fed, own);
    if (stale) return decline(rewrite, "it reads `%s`, which `%s` changes", stale->name, feeder->name);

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

static void take_over(Rewrite *rewrite, Element *feeder, const Element *transition, const Element *link) {
    Arena *arena = rewrite->net->arena;
    feeder->to = arcs_without(arena, feeder->to, link);
    EACH (arc, transition->to) PUSH(arena, feeder->to, arc);
    EACH (statement, transition->finish) PUSH(arena, feeder->finish, statement);
    rewrite_changed(rewrite, feeder);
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

    rewrite_remove(rewrite, subject);
    rewrite_remove(rewrite, link);
    for (uint32_t i = 0; i < feeders; i++)
        take_over(rewrite, uses_of(rewrite->uses, link)->first[USE_PUTS]->user, subject, link);
    assert(!use_count(rewrite->uses, link, USE_PUTS));
    return true;
}
