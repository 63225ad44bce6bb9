/* The analyzer shows that the start may fire right after the transition, so the link between them is always empty. The
 * activity keeps its place in the order, so its tokens ripen as before; the transition's part then fires in the turn of
 * the start, and the analyzer shows that nothing can tell that either. */
#include "transforms/rules/exact/starts.h"

#include "model/walk.h"
#include "transforms/rules/conditions.h"

#include <assert.h>

static bool starts_and_ends_freely(Rewrite *rewrite, const Element *activity, int64_t most_inside) {
    if (activity->condition || activity->weight || element_capacity(activity) < most_inside)
        return decline(rewrite, "`%s` may not start at once", activity->name);
    if (activity_can_block(activity)) return decline(rewrite, "`%s` can block", activity->name);
    return starts_empty(rewrite, activity) && is_in_subnet(rewrite, activity);
}

/* The statements and the delay of the start will run before the tokens of the transition have moved. */
static bool can_fire_as_one(Rewrite *rewrite, Phase first, Phase start, Element *link) {
    if (!can_take_turn_of(rewrite->cascades, rewrite->scratch, first, start.event))
        return decline(rewrite, "another event has its turn between it and `%s`", start.event->name);
    if (phase_advances_flows(rewrite->cascades, first) || phase_advances_flows(rewrite->cascades, start))
        return decline(rewrite, "it advances the flows");

    const Element *stale =
        read_after_move(footprint_of(rewrite->scratch, first), footprint_of(rewrite->scratch, start));
    if (stale) return decline(rewrite, "`%s` reads `%s`, which it changes", start.event->name, stale->name);

    const char *obstacle = why_not_hoisted(rewrite->cascades, rewrite->scratch, first, start, link);
    return !obstacle || decline(rewrite, "%s", obstacle);
}

bool can_be_its_start(Rewrite *rewrite, Element *transition, Element *activity, int64_t most_inside) {
    Element *link = transition->to.items[0].position;
    if (is_timed_transition(transition)) return decline(rewrite, "it is timed");
    if (transition->weight) return decline(rewrite, "it has a weight");
    return is_plain_link(rewrite, link) && starts_and_ends_freely(rewrite, activity, most_inside) &&
           can_fire_as_one(rewrite, taking_phase(transition), taking_phase(activity), link);
}

void make_it_the_start(Rewrite *rewrite, Element *transition, Element *activity) {
    assert(transition->to.count == 1 && activity->from.count == 1);
    assert(transition->to.items[0].position == activity->from.items[0].position);

    Block start = copy_block(rewrite->net->arena, transition->finish);
    EACH (statement, activity->start) PUSH(rewrite->net->arena, start, statement);

    rewrite_remove(rewrite, transition);
    rewrite_remove(rewrite, transition->to.items[0].position);
    activity->start = start;
    activity->from = transition->from;
    activity->match = transition->match;
    activity->condition = transition->condition;
}

void limit_servers(Rewrite *rewrite, Element *activity, int64_t servers) {
    activity->capacity = make_int(&rewrite->builder, MIN(servers, element_capacity(activity)));
    rewrite_changed(rewrite, activity);
}
