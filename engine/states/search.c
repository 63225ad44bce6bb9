/* The search for all reachable markings. */
#include "engine/states/store.h"
#include "engine/states/successors.h"

/* No state keeps its parent. Instead each level, from the last to the first, is searched for one. */
static Numbers path_to(Space *space, const RowSet *set, Numbers levels, uint32_t target) {
    uint32_t depth = 0;
    while (depth + 1 < levels.count && levels.items[depth + 1] <= target) depth++;
    Numbers path = {NEW_ARRAY(space->arena, uint32_t, depth), depth, depth};
    for (uint32_t state = depth ? levels.items[depth - 1] : 0; depth;) {
        const uint64_t *successors = expand(space, row_set_row(set, state));
        uint32_t i = 0;
        while (i < space->enabled.count &&
               !rows_equal(successors + i * set->words, row_set_row(set, target), set->words))
            i++;
        if (i == space->enabled.count) {
            state++;
            continue;
        }
        path.items[--depth] = space->enabled.items[i];
        target = state;
        state = depth ? levels.items[depth - 1] : 0;
    }
    return path;
}

typedef struct {
    RowSet set;
    Numbers levels; /* the first state at each distance */
    uint32_t deadlock;
    uint64_t *hashes; /* by successor */
    bool *fired;
} Frontier;

/* All slots are asked for before the first is read, so that the memory works on them at once. */
static void add_successors(Space *space, Frontier *frontier, const uint64_t *successors, const SpaceVisitor *visitor) {
    RowSet *set = &frontier->set;
    for (uint32_t i = 0; i < space->enabled.count; i++) {
        frontier->hashes[i] = row_set_hash(set, successors + i * set->words);
        __builtin_prefetch(&set->slots[frontier->hashes[i] >> set->shift]);
    }

    for (uint32_t i = 0; i < space->enabled.count; i++) {
        uint32_t move = space->enabled.items[i],
                 target = row_set_add(set, successors + i * set->words, frontier->hashes[i]);
        frontier->fired[move] = true;
        if (visitor) visitor->successor(visitor->context, (Successor){move, target, space->steps[move].move.intensity});
    }
}

static void search(Space *space, Frontier *frontier, const SpaceVisitor *visitor, Exploration *result) {
    RowSet *set = &frontier->set;
    uint32_t state = 0;
    for (uint32_t level_end = 0; state < set->count && set->count <= space->most_states; state++) {
        if (state == level_end) {
            PUSH(space->arena, frontier->levels, state);
            level_end = set->count;
        }
        const uint64_t *successors = expand(space, row_set_row(set, state));
        if (space->widened || *space->runner.error || !row_set_reserve(set, space->enabled.count)) break;
        if (visitor) visitor->state(visitor->context, state, space->marking);
        if (!space->enabled.count && !result->deadlock) result->deadlock = true, frontier->deadlock = state;
        result->edges += space->enabled.count;
        add_successors(space, frontier, successors, visitor);
    }
    result->states = set->count;
    result->complete = state == set->count;
    result->max_in_place = space->max_in_place;
}

bool space_explore(Space *space, const SpaceVisitor *visitor, Exploration *result, LanError **error) {
    uint32_t moves = space->incidence->moves.count;
    space->runner.error = error;
    do {
        Frontier frontier = {.set = row_set_new(space->packing.words),
                             .hashes = NEW_ARRAY(space->arena, uint64_t, moves),
                             .fired = NEW_ARRAY(space->arena, bool, moves)};
        uint64_t *first = NEW_ARRAY(space->arena, uint64_t, space->packing.words);
        *result = (Exploration){.fired = frontier.fired};

        space->widened = false;
        plan_addends(space);
        take_initial_marking(space);
        pack(space, first);
        if (row_set_reserve(&frontier.set, 1)) row_set_add(&frontier.set, first, row_set_hash(&frontier.set, first));

        search(space, &frontier, visitor, result);
        if (result->deadlock && !space->widened && !*error)
            result->path = path_to(space, &frontier.set, frontier.levels, frontier.deadlock);
        row_set_free(&frontier.set);
    } while (space->widened && !*error);
    return !*error;
}
