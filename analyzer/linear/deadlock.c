/* In a deadlock, each move lacks tokens in one of its places. The search picks a move that a solution of the state
 * equation still enables, and tries each of its places as the one that holds it back. A branch is closed if the
 * equation has no solution there, or if the places that are to be empty hold a trap that starts with a token. A move
 * that something else can hold back is not asked about, which can only leave more deadlocks possible. */
#include "analyzer/linear/deadlock.h"

#include "analyzer/linear/equation.h"

enum { DEEPEST_SEARCH = 2000 };

typedef struct {
    const Incidence *incidence;
    Equation *equation;
    Numbers moves;         /* that only tokens can hold back */
    int64_t *least, *most; /* by place */
    Sparse limits[2];
    bool *in_trap;
    uint32_t *refills; /* by move: how many places of the trap it puts into */
    Sparse *puts;      /* by move */
    Sparse *feeders;   /* by place */
    Numbers leaving;
} Search;

static bool needs_only_tokens(const Incidence *incidence, const Move *move) {
    const Element *event = move->phase.event;
    if (!event || move->varies || event->condition || event->until) return false;
    EACH (change, move->effect)
        if (change.value > 0 && incidence->capacities[change.index] != UNLIMITED) return false;
    return true;
}

static void drain_trap(Search *search, uint32_t move) {
    EACH (need, search->incidence->moves.items[move].needs) {
        if (search->in_trap[need.index]) search->leaving.items[search->leaving.count++] = need.index;
        search->in_trap[need.index] = false;
    }
}

/* The largest set of empty places into which every move that takes from it also puts. */
static bool empties_a_marked_trap(Search *search) {
    const Incidence *incidence = search->incidence;
    for (uint32_t place = 0; place < incidence->places.count; place++) search->in_trap[place] = !search->most[place];
    for (uint32_t move = 0; move < incidence->moves.count; move++) {
        search->refills[move] = 0;
        EACH (put, search->puts[move]) search->refills[move] += search->in_trap[put.index];
    }
    for (uint32_t move = 0; move < incidence->moves.count; move++)
        if (!search->refills[move]) drain_trap(search, move);
    while (search->leaving.count) {
        Sparse feeders = search->feeders[search->leaving.items[--search->leaving.count]];
        EACH (feeder, feeders)
            if (!--search->refills[feeder.index]) drain_trap(search, feeder.index);
    }
    for (uint32_t place = 0; place < incidence->places.count; place++)
        if (search->in_trap[place] && incidence->initial[place]) return true;
    return false;
}

static bool has_no_solution(Search *search) {
    search->limits[0].count = search->limits[1].count = 0;
    for (uint32_t place = 0; place < search->incidence->places.count; place++) {
        if (search->least[place])
            search->limits[0].items[search->limits[0].count++] = (Entry){place, search->least[place]};
        if (search->most[place] != UNLIMITED)
            search->limits[1].items[search->limits[1].count++] = (Entry){place, search->most[place]};
    }
    return equation_rules_out(search->equation, search->limits[0], search->limits[1]);
}

/* How many of its places can still hold the move back; UINT32_MAX if one does already. */
static uint32_t ways_to_disable(const Search *search, Sparse needs) {
    uint32_t ways = 0;
    EACH (need, needs) {
        if (search->most[need.index] < need.value) return UINT32_MAX;
        ways += search->least[need.index] < need.value;
    }
    return ways;
}

static bool is_enabled_in(const double *marking, Sparse needs) {
    EACH (need, needs)
        if (marking[need.index] < (double)need.value - 1 + 1e-6) return false;
    return true;
}

/* The move with the fewest ways left, among those that the marking, if there is one, enables. */
static const Move *tightest_move(const Search *search, const double *marking, uint32_t *fewest) {
    const Move *tightest = nullptr;
    *fewest = UINT32_MAX;
    EACH (index, search->moves) {
        const Move *move = &search->incidence->moves.items[index];
        uint32_t ways = ways_to_disable(search, move->needs);
        if (ways < *fewest && (!marking || is_enabled_in(marking, move->needs))) *fewest = ways, tightest = move;
    }
    return tightest;
}

static bool is_closed(Search *search, unsigned depth);

/* Either this place holds the move back, or it has its tokens and a later one does. */
static bool each_way_is_closed(Search *search, Sparse needs, unsigned depth) {
    if (!needs.count) return true;
    Entry need = needs.items[0];
    int64_t least = search->least[need.index], most = search->most[need.index];
    search->most[need.index] = need.value - 1;
    bool closed = least >= need.value || is_closed(search, depth + 1);
    search->most[need.index] = most;
    search->least[need.index] = MAX(least, need.value);
    closed = closed && each_way_is_closed(search, (Sparse){needs.items + 1, needs.count - 1, 0}, depth + 1);
    search->least[need.index] = least;
    return closed;
}

static bool is_closed(Search *search, unsigned depth) {
    uint32_t ways = 0;
    const Move *move = tightest_move(search, nullptr, &ways);
    if (depth > DEEPEST_SEARCH) return false;
    if (ways > 1) {
        if (empties_a_marked_trap(search) || has_no_solution(search)) return true;
        const Move *enabled = tightest_move(search, equation_witness(search->equation), &ways);
        if (enabled) move = enabled;
    }
    return move && !equation_is_spent(search->equation) && each_way_is_closed(search, move->needs, depth);
}

bool equation_rules_out_deadlock(const Incidence *incidence, double budget, Arena *arena) {
    uint32_t places = incidence->places.count, moves = incidence->moves.count;
    Search search = {.incidence = incidence,
                     .equation = equation_new(incidence, budget, arena),
                     .least = NEW_ARRAY(arena, int64_t, places),
                     .most = NEW_ARRAY(arena, int64_t, places),
                     .limits = {{NEW_ARRAY(arena, Entry, places)}, {NEW_ARRAY(arena, Entry, places)}},
                     .in_trap = NEW_ARRAY(arena, bool, places),
                     .refills = NEW_ARRAY(arena, uint32_t, moves),
                     .puts = NEW_ARRAY(arena, Sparse, moves),
                     .feeders = NEW_ARRAY(arena, Sparse, places),
                     .leaving = {NEW_ARRAY(arena, uint32_t, places)}};
    for (uint32_t place = 0; place < places; place++) search.most[place] = UNLIMITED;
    for (uint32_t index = 0; index < moves; index++) {
        const Move *move = &incidence->moves.items[index];
        if (needs_only_tokens(incidence, move)) PUSH(arena, search.moves, index);
        search.puts[index] = sparse_sum(arena, move->effect, 1, move->needs);
        EACH (put, search.puts[index]) PUSH(arena, search.feeders[put.index], (Entry){index, put.value});
    }
    return is_closed(&search, 0);
}
