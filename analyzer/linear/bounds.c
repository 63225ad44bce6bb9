#include "analyzer/linear/bounds.h"

#include "analyzer/linear/circuits.h"

struct Bounds {
    const Incidence *incidence;
    Arena *arena;
    Equation *equation;
    Circuits *circuits;
    const bool *markable;
    int64_t *seen, *limits; /* by place: the most tokens in the walk, and the bound */
    bool *fired, *blocks;   /* by move, and by place: it alone kept a move from firing */
    bool *fills, *ignored;  /* by place: its capacity kept a move from firing; a caller has removed it */
    Ceilings ceilings;
};

typedef struct {
    Bounds *bounds;
    int64_t *marking;
    uint32_t *missing, *positions; /* by move: how many needs are not met, and where it stands in `enabled` */
    Numbers enabled;
    int64_t budget;
} Walk;

static void note_missing(Walk *walk, uint32_t move, uint32_t missing) {
    if (!walk->missing[move] && missing) {
        uint32_t last = walk->enabled.items[--walk->enabled.count];
        walk->enabled.items[walk->positions[last] = walk->positions[move]] = last;
    } else if (walk->missing[move] && !missing)
        walk->enabled.items[walk->positions[move] = walk->enabled.count++] = move;
    walk->missing[move] = missing;
}

static void set_tokens(Walk *walk, uint32_t place, int64_t tokens) {
    const Sparse *takers = &walk->bounds->incidence->takers[place];
    EACH (taker, *takers)
        note_missing(walk, taker.index,
                     walk->missing[taker.index] + (tokens < taker.value) - (walk->marking[place] < taker.value));
    walk->marking[place] = tokens;
    walk->bounds->seen[place] = MAX(walk->bounds->seen[place], tokens);
    walk->budget -= 1 + takers->count;
}

static void note_blockers(Walk *walk, uint32_t place) {
    const Incidence *incidence = walk->bounds->incidence;
    EACH (taker, incidence->takers[place]) {
        if (walk->missing[taker.index] != 1) continue;
        EACH (need, incidence->moves.items[taker.index].needs)
            walk->bounds->blocks[need.index] |= walk->marking[need.index] < need.value;
    }
}

static void try_move(Walk *walk, uint32_t index) {
    const Incidence *incidence = walk->bounds->incidence;
    const Move *move = &incidence->moves.items[index];
    walk->bounds->fired[index] = true;
    walk->budget--;
    EACH (change, move->effect) {
        if (change.value <= 0 || change.value <= incidence->capacities[change.index] - walk->marking[change.index])
            continue;
        walk->bounds->fills[change.index] = true;
        return;
    }
    EACH (change, move->effect) set_tokens(walk, change.index, walk->marking[change.index] + change.value);
    EACH (change, move->effect) note_blockers(walk, change.index);
}

/* Of a few moves drawn, one that has not fired yet is preferred. */
static void walk_at_random(Bounds *bounds, double budget, Arena *arena) {
    const Incidence *incidence = bounds->incidence;
    uint32_t moves = incidence->moves.count, places = incidence->places.count;
    Walk walk = {bounds,
                 NEW_ARRAY(arena, int64_t, places),
                 NEW_ARRAY(arena, uint32_t, moves),
                 NEW_ARRAY(arena, uint32_t, moves),
                 {NEW_ARRAY(arena, uint32_t, moves), 0, moves},
                 MIN(400 * ((int64_t)moves + places), MIN(3000000, (int64_t)(budget / 10)) + 20 * (int64_t)moves)};
    for (uint32_t move = 0; move < moves; move++)
        walk.missing[move] = 1, note_missing(&walk, move, incidence->moves.items[move].needs.count);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int64_t length = 50; walk.budget-- > 0; length += length / 4) {
        for (uint32_t place = 0; place < places; place++) set_tokens(&walk, place, incidence->initial[place]);
        for (uint32_t place = 0; place < places; place++) note_blockers(&walk, place);
        length = MIN(length, 100 * (int64_t)moves);
        for (int64_t step = 0; step < length && walk.enabled.count && walk.budget > 0; step++) {
            uint32_t move = walk.enabled.items[g_rand_int(random) % walk.enabled.count];
            for (int tries = 0; tries < 3 && bounds->fired[move]; tries++)
                move = walk.enabled.items[g_rand_int(random) % walk.enabled.count];
            try_move(&walk, move);
        }
    }
}

Bounds *bounds_new(const Incidence *incidence, double budget, Arena *arena) {
    Bounds *bounds = NEW(arena, Bounds);
    *bounds = (Bounds){.incidence = incidence,
                       .arena = arena,
                       .equation = equation_new(incidence, budget, arena),
                       .circuits = circuits_new(incidence, arena),
                       .markable = markable_places(incidence, arena),
                       .seen = NEW_ARRAY(arena, int64_t, incidence->places.count),
                       .fired = NEW_ARRAY(arena, bool, incidence->moves.count),
                       .blocks = NEW_ARRAY(arena, bool, incidence->places.count),
                       .fills = NEW_ARRAY(arena, bool, incidence->places.count),
                       .ignored = NEW_ARRAY(arena, bool, incidence->places.count)};
    walk_at_random(bounds, budget, arena);
    return bounds;
}

bool bounds_are_complete(const Bounds *bounds) { return !equation_is_spent(bounds->equation); }

const int64_t *place_bounds(Bounds *bounds) {
    const Incidence *incidence = bounds->incidence;
    if (bounds->limits) return bounds->limits;
    int64_t *limits = bounds->limits =
        arena_duplicate(bounds->arena, incidence->capacities, incidence->places.count * sizeof *limits);
    for (uint32_t place = 0; place < incidence->places.count; place++)
        if (!bounds->markable[place]) limits[place] = 0;
    /* Each answer bounds other places too, so those that have no bound at all go first. */
    for (int tightening = 0; tightening < 2; tightening++) {
        for (uint32_t place = 0; place < incidence->places.count; place++) {
            Ceiling ceiling;
            bool wanted = tightening ? limits[place] > bounds->seen[place] && limits[place] != UNLIMITED
                                     : limits[place] == UNLIMITED;
            if (!wanted || !equation_ceiling(bounds->equation, place, &ceiling)) continue;
            PUSH(bounds->arena, bounds->ceilings, ceiling);
            EACH (weight, ceiling.weights)
                limits[weight.index] = MIN(limits[weight.index], ceiling.limit / weight.value);
            if (limits[place] != UNLIMITED) bounds->seen[place] = limits[place];
        }
    }
    return limits;
}

Ceilings bound_ceilings(const Bounds *bounds) { return bounds->ceilings; }

bool move_is_dead(Bounds *bounds, uint32_t move) {
    const Move *facts = &bounds->incidence->moves.items[move];
    EACH (change, facts->effect)
        if (change.value > bounds->incidence->capacities[change.index] && !facts->varies) return true;
    EACH (need, facts->needs)
        if (!bounds->markable[need.index] || (bounds->limits && bounds->limits[need.index] < need.value)) return true;
    return !bounds->fired[move] && equation_rules_out(bounds->equation, facts->needs, (Sparse){});
}

bool place_is_implicit(Bounds *bounds, uint32_t place) {
    const Incidence *incidence = bounds->incidence;
    if (bounds->blocks[place] || !incidence->takers[place].count) return false;
    EACH (taker, incidence->takers[place]) {
        Sparse others = {};
        EACH (need, incidence->moves.items[taker.index].needs)
            if (need.index != place && !bounds->ignored[need.index]) PUSH(bounds->arena, others, need);
        if (!equation_rules_out(bounds->equation, others, (Sparse){&(Entry){place, taker.value - 1}, 1, 0}))
            return false;
    }
    return true;
}

void bounds_ignore(Bounds *bounds, uint32_t place) { bounds->ignored[place] = true; }

/* The move's needs, with at least so many tokens in the place. */
static Sparse needs_with(Arena *arena, const Move *move, uint32_t place, int64_t tokens) {
    Sparse needs = {};
    EACH (need, move->needs)
        if (need.index != place) PUSH(arena, needs, need);
    PUSH(arena, needs, (Entry){place, MAX(tokens, sparse_at(move->needs, place))});
    return needs;
}

bool capacity_never_binds(Bounds *bounds, uint32_t place) {
    const Incidence *incidence = bounds->incidence;
    if (bounds->fills[place]) return false;
    if (circuit_bounds(bounds->circuits, place, incidence->capacities[place])) return true;

    EACH (change, incidence->rows[place]) {
        const Move *move = &incidence->moves.items[change.index];
        if (change.value > 0 &&
            !equation_rules_out(bounds->equation,
                                needs_with(bounds->arena, move, place, incidence->capacities[place] - change.value + 1),
                                (Sparse){}))
            return false;
    }
    return true;
}
