/* Settles the question of deadlock by running the net, and then keeps only what its channels need.
 *
 * If all markings have been explored and none is dead, a transition that is always enabled stands for the rest. If a
 * deadlock has been reached and the channels need no event, the net needs none at all.
 *
 * Divergence stays only in the first case, and only if no channel needs an event, when every run is endless and
 * silent. */
#include "engine/states/space.h"
#include "support/cleanup.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/slice.h"

/* Markings times the size of the net, and steps of a walk times the same. */
enum { EXPLORING_BUDGET = 40000000, MOST_STATES = 400000, WALKING_BUDGET = 20000000, WALK_PER_ELEMENT = 50000 };

bool settle_deadlock(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    if (!traces_alone_need_less(rewrite)) return false;

    Elements irrelevant = irrelevant_elements(rewrite, false);
    uint32_t size = 1, needed_events = 0;
    EACH_PRESENT (element, rewrite->net) {
        size++;
        needed_events += is_event(element);
    }
    EACH (element, irrelevant) needed_events -= is_event(element);

    g_autoptr(LanError) failure = nullptr; /* a net that fails when it runs is left as it is */
    Space *space = space_new(rewrite->net, MIN(MOST_STATES, EXPLORING_BUDGET / size), rewrite->scratch, &failure);
    Exploration found = {
        .deadlock = space_walks_into_deadlock(space, MIN(WALKING_BUDGET, WALK_PER_ELEMENT * (int64_t)size), &failure)};
    if (!found.deadlock && !failure) space_explore(space, nullptr, &found, &failure);

    bool is_settled = found.deadlock ? !needed_events && rewrite->level != LAN_DIVERGENCE : found.complete;
    if (failure || !is_settled)
        return decline(rewrite, found.deadlock ? "the net can deadlock" : "the net has too many markings");

    if (found.deadlock) remove_elements(rewrite, irrelevant);
    else keep_only_traces(rewrite);
    return true;
}
