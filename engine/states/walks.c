/* Random walks in search of a deadlock. */
#include "engine/states/successors.h"

/* Deadlocks often need some moves to be preferred for long, so each walk ranks the moves afresh and leans on that. */
static uint32_t pick_move(const Space *space, GRand *random, const guint32 *ranks, unsigned tries) {
    uint32_t best = space->enabled.items[g_rand_int(random) % space->enabled.count];
    while (tries--) {
        uint32_t other = space->enabled.items[g_rand_int(random) % space->enabled.count];
        if (ranks[other] > ranks[best]) best = other;
    }
    return best;
}

bool space_walks_into_deadlock(Space *space, int64_t budget, LanError **error) {
    const Incidence *incidence = space->incidence;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint32 *ranks = NEW_ARRAY(space->arena, guint32, incidence->moves.count);
    space->runner.error = error;

    for (unsigned walk = 0; budget > 0; walk++) {
        take_initial_marking(space);
        for (uint32_t move = 0; move < incidence->moves.count; move++) ranks[move] = g_rand_int(random);

        uint64_t length = (incidence->moves.count + UINT64_C(16)) << walk % 5;
        for (uint64_t step = 0; step < length && budget > 0; step++) {
            find_enabled_afresh(space);
            if (!space->enabled.count || *error) return !*error;

            budget -= 20 + incidence->places.count + 4 * (int64_t)space->enabled.count;
            Step *picked = &space->steps[pick_move(space, random, ranks, walk % 4 * 2)];
            if (!fire_move(&space->runner, &picked->move)) break;
        }
    }
    return false;
}
