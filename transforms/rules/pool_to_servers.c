/* Turns seize / work / release around a pool of N tokens into one activity with N servers.
 *
 * Each of the N tokens is in the pool, in the queue of seized tokens or in the activity. The analyzer shows that the
 * start may fire right after the seize; then that queue is always empty, and the pool counts the free servers. The
 * joined event starts in the activity's turn, which is the same as the seize's if no other event lies between them.
 * The activity keeps its place in the order, so its tokens ripen as before. */
#include "transforms/conditions.h"
#include "transforms/rules.h"

typedef struct {
    Element *seize, *seized, *work, *pool;
} Cycle;

static bool find_cycle(Rewrite *rewrite, Cycle *cycle) {
    const Element *seize = cycle->seize;
    Element *work = cycle->work = sole_successor(rewrite, seize);
    if (!work) return false;
    cycle->seized = seize->to.items[0].position;
    /* The first arc gives the working token, so it cannot be the pool's. */
    for (uint32_t i = 1; i < seize->from.count; i++) {
        Element *pool = cycle->pool = seize->from.items[i].position;
        if (only_user(rewrite, pool, USE_PUTS) == work && only_user(rewrite, pool, USE_TAKES) &&
            moves_one(seize->from, pool) && moves_one(work->to, pool) && marking_size(&pool->initial))
            return true;
    }
    return decline(rewrite, "it takes from no pool that `%s` alone refills", work->name);
}

static bool can_be_a_start(Rewrite *rewrite, const Element *seize) {
    const Expression *first_count = seize->from.items[0].count;
    if (is_timed_transition(seize)) return decline(rewrite, "it is timed");
    if (seize->weight || seize->match) return decline(rewrite, "it has a weight or a `match`");
    return (is_constant(first_count) && first_count->value.integer > 0) ||
           decline(rewrite, "its working token may come from the pool");
}

static bool starts_and_ends_freely(Rewrite *rewrite, Cycle cycle, int64_t size) {
    const Element *work = cycle.work;
    if (!may_change(rewrite, work) || !may_change(rewrite, cycle.pool) || !may_change(rewrite, cycle.seized))
        return decline(rewrite, "the cycle leaves the subnet");
    if (work->condition || work->weight || work->pause || element_capacity(work) < size)
        return decline(rewrite, "`%s` may not start at once", work->name);
    if (marking_size(&work->initial)) return decline(rewrite, "`%s` starts with tokens", work->name);
    return !activity_can_block(work) || decline(rewrite, "`%s` can block", work->name);
}

/* The statements and the delay of the start will run before the tokens of the seize have moved. */
static bool can_fire_as_one(Rewrite *rewrite, Cycle cycle) {
    Phase seize = taking_phase(cycle.seize), start = taking_phase(cycle.work);
    if (!are_next_in_order(rewrite->cascades, cycle.seize, cycle.work))
        return decline(rewrite, "another event has its turn between it and `%s`", cycle.work->name);
    if (phase_advances_flows(rewrite->cascades, seize) || phase_advances_flows(rewrite->cascades, start))
        return decline(rewrite, "it advances the flows");
    const Element *stale =
        read_after_move(footprint_of(rewrite->scratch, seize), footprint_of(rewrite->scratch, start));
    if (stale) return decline(rewrite, "`%s` reads `%s`, which it changes", cycle.work->name, stale->name);
    const char *obstacle = why_not_hoisted(rewrite->cascades, rewrite->scratch, seize, start, cycle.seized);
    return !obstacle || decline(rewrite, "%s", obstacle);
}

static void join(Rewrite *rewrite, Cycle cycle, int64_t size) {
    Arena *arena = rewrite->net->arena;
    Element *work = cycle.work;
    Block start = {0};
    EACH (statement, cycle.seize->finish) PUSH(arena, start, statement);
    EACH (statement, work->start) PUSH(arena, start, statement);
    rewrite_remove(rewrite, cycle.seize);
    rewrite_remove(rewrite, cycle.seized);
    rewrite_remove(rewrite, cycle.pool);
    work->start = start;
    work->from = arcs_without(arena, cycle.seize->from, cycle.pool);
    work->to = arcs_without(arena, work->to, cycle.pool);
    work->condition = cycle.seize->condition;
    work->match = NULL;
    work->capacity = make_int(&rewrite->builder, size);
    rewrite_changed(rewrite, work);
}

bool pool_to_servers(Rewrite *rewrite, Element *subject) {
    Cycle cycle = {.seize = subject};
    if (!find_cycle(rewrite, &cycle) || !cycle.pool) return false;
    int64_t size = marking_size(&cycle.pool->initial);
    if (!can_be_a_start(rewrite, subject) || !is_plain_queue(rewrite, cycle.pool) ||
        !starts_and_ends_freely(rewrite, cycle, size) || !can_fire_as_one(rewrite, cycle))
        return false;
    join(rewrite, cycle, size);
    return true;
}
