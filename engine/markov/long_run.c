/* In the long run a chain is in one of its closed classes. How it gets there is a steady state too: that of the other
 * states, if each jump into a class leads back to the start. So a time to failure of 1e20 is as easy as one of 1. */
#include "engine/markov/occupancy.h"

#include <float.h>

/* A closed class at the cut-off may be one only because of that. It is doomed, and so are the remote states that lead
 * nowhere else. */
typedef enum { CLASS_PASSING, CLASS_CLOSED, CLASS_DOOMED } ClassKind;

typedef struct {
    const Chain *chain;
    Effort *effort;
    double wanted;
    Components classes;
    ClassKind *kinds;
    uint32_t *places; /* for a Subchain */
    Numbers passing;  /* states */
    uint32_t closed, ends;
    bool has_doomed;
} Run;

static ClassKind kind_at(const Run *run, uint32_t state) { return run->kinds[run->classes.of_state[state]]; }

/* A jump into a class that is doomed counts as cut off. */
static bool is_at_cut(const Run *run, uint32_t state) {
    const Links *jumps = &run->chain->jumps;
    bool is_so = state_flags(run->chain, state) & STATE_IS_AT_CUT;
    if (run->has_doomed) EACH_LINK(link, jumps, state) is_so |= kind_at(run, link_target(jumps, link)) == CLASS_DOOMED;
    return is_so;
}

/* Those that it leads to have their kinds. */
static ClassKind kind_of(const Run *run, uint32_t class) {
    const Links *jumps = &run->chain->jumps;
    bool is_cut = false, is_remote = true;
    EACH_MEMBER(state, &run->classes, class) {
        bool is_own_cut = is_at_cut(run, *state);
        is_cut |= is_own_cut;
        is_remote &= is_own_cut || state_flags(run->chain, *state) & STATE_IS_REMOTE;
        if (!class) continue; /* the first leads to no other */

        EACH_LINK(link, jumps, *state) {
            uint32_t target = run->classes.of_state[link_target(jumps, link)];
            if (target != class && run->kinds[target] != CLASS_DOOMED) return CLASS_PASSING;
        }
    }
    return is_cut && is_remote ? CLASS_DOOMED : CLASS_CLOSED;
}

static bool is_end(const Run *run, uint32_t class) {
    return state_flags(run->chain, run->classes.members[run->classes.firsts[class]]) & STATE_ENDS;
}

static Shares solve_part(const Run *run, Subchain part) {
    part.places = run->places;
    g_auto(Balance) balance = balance_of(run->chain, part);
    return steady_state(&balance, run->wanted, run->effort);
}

/* The times expected in the passing states, by their place among those, for each start. `restart` adds up to 1. */
static Shares passing_times(const Run *run, const double *restart) {
    Shares times = solve_part(run, (Subchain){run->passing.items, run->passing.count, .restart = restart});
    if (!times.shares) return times;

    double starts = times.shares[0], error = times.errors[0];
    for (uint32_t place = 0; place < run->passing.count; place++) {
        times.shares[place] /= starts;
        times.errors[place] =
            error < starts ? (times.errors[place] + times.shares[place] * error) / (starts - error) : INFINITY;
    }
    return times;
}

/* By class: the chance to come into it. The start's own jumps count only if it has not been replaced. */
static Shares entries_after(const Run *run, Shares times, bool is_from_start) {
    const Chain *chain = run->chain;
    Shares entries = {LARGE_ARRAY(double, run->classes.count), LARGE_ARRAY(double, run->classes.count)};
    for (uint32_t place = is_from_start ? 0 : 1; place < run->passing.count; place++) {
        EACH_LINK(link, &chain->jumps, run->passing.items[place]) {
            uint32_t class = run->classes.of_state[link_target(&chain->jumps, link)];
            entries.shares[class] += times.shares[place] * link_rate(chain, &chain->jumps, link);
            entries.errors[class] += times.errors[place] * link_rate(chain, &chain->jumps, link);
        }
    }
    return entries;
}

static Estimate chance_to_end(const Run *run, Shares entries) {
    Estimate chance = {};
    for (uint32_t class = 0; class < run->classes.count; class++) {
        if (run->kinds[class] != CLASS_CLOSED || !is_end(run, class)) continue;
        chance.value += entries.shares[class];
        chance.error += entries.errors[class];
    }
    return chance;
}

/* Each moment in a passing state counts with the chance to end from there. The sum of those is the whole time, times
 * the chance to end from a state that is picked by its time. */
static LanFigure mean_time_to_end(const Run *run, Shares times, Shares entries) {
    Estimate whole = {};
    for (uint32_t place = 1; place < run->passing.count; place++) {
        whole.value += times.shares[place];
        whole.error += times.errors[place];
    }
    if (run->ends == run->closed || whole.value == 0) return (LanFigure){whole.value, whole.error};

    g_autofree double *restart = LARGE_ARRAY(double, run->passing.count);
    double spread = 0;
    for (uint32_t place = 1; place < run->passing.count; place++) {
        restart[place] = fmax(times.shares[place] / whole.value, DBL_MIN);
        if (times.shares[place] > 1e-100 * whole.value)
            spread = fmax(spread, times.errors[place] / times.shares[place]);
    }

    g_auto(Shares) later_times = passing_times(run, restart);
    if (!later_times.shares) return (LanFigure){NAN, NAN};

    g_auto(Shares) later_entries = entries_after(run, later_times, false);
    Estimate share = ratio_of(chance_to_end(run, later_entries), chance_to_end(run, entries));
    return (LanFigure){whole.value * share.value, whole.value * (share.error + (share.value + share.error) * spread)};
}

static void add_closed_class(Run *run, uint32_t class, LanFigure chance, Shares lasting) {
    const uint32_t *members = run->classes.members + run->classes.firsts[class];
    uint32_t count = run->classes.firsts[class + 1] - run->classes.firsts[class];
    if (count == 1) {
        lasting.shares[*members] = chance.value;
        lasting.errors[*members] = chance.error;
        return;
    }

    for (uint32_t place = 0; place < count; place++) run->places[members[place]] = place;
    g_auto(Shares) within = solve_part(run, (Subchain){members, count});
    for (uint32_t place = 0; within.shares && place < count; place++) {
        lasting.shares[members[place]] = chance.value * within.shares[place];
        lasting.errors[members[place]] =
            chance.error * within.shares[place] + (chance.value + chance.error) * within.errors[place];
    }
}

/* The rates out of a state at the cut-off. */
typedef struct {
    double cut_off, along, away;
} Exits;

static Exits exits_of(const Run *run, uint32_t state) {
    const Chain *chain = run->chain;
    Exits exits = {};
    EACH_LINK(link, &chain->yields, state)
    if (link_target(&chain->yields, link) == YIELD_CUT) exits.cut_off += link_rate(chain, &chain->yields, link);
    EACH_LINK(link, &chain->jumps, state) {
        uint32_t target = link_target(&chain->jumps, link);
        double *rate = is_at_cut(run, target) ? &exits.along : &exits.away;
        *(kind_at(run, target) == CLASS_DOOMED ? &exits.cut_off : rate) += link_rate(chain, &chain->jumps, link);
    }
    return exits;
}

/* The time at the cut-off, as a share of all. A stay there in which many jumps are cut off, as during a long outage,
 * would have gone that much further, and so counts that much more. That goes for stays in one state, and for those at
 * the cut-off as a whole. */
static double cut_mass_of(const Run *run, const double *times) {
    double all = 0, at_cut = 0, by_state = 0, cut_off = 0, away = 0;
    for (uint32_t state = 0; state < run->chain->states; state++) {
        all += times[state];
        if (times[state] == 0 || !is_at_cut(run, state)) continue;

        Exits exits = exits_of(run, state);
        at_cut += times[state];
        by_state += times[state] * exits.cut_off / (exits.along + exits.away);
        cut_off += times[state] * exits.cut_off;
        away += times[state] * exits.away;
    }
    return at_cut > 0 ? fmin((at_cut + fmax(by_state, at_cut * cut_off / away)) / all, 1) : 0;
}

static void sort_states(Run *run) {
    for (uint32_t class = 0; class < run->classes.count; class++) {
        run->kinds[class] = kind_of(run, class);
        run->has_doomed |= run->kinds[class] == CLASS_DOOMED;
        run->closed += run->kinds[class] == CLASS_CLOSED;
        run->ends += run->kinds[class] == CLASS_CLOSED && is_end(run, class);
    }

    for (uint32_t state = 0; state < run->chain->states; state++) {
        ClassKind kind = kind_at(run, state);
        run->places[state] = kind == CLASS_PASSING ? run->passing.count : kind == CLASS_CLOSED ? START : NO_STATE;
        if (kind == CLASS_PASSING) run->passing.items[run->passing.count++] = state;
    }
}

static Shares shares_for(uint32_t states) { return (Shares){LARGE_ARRAY(double, states), LARGE_ARRAY(double, states)}; }

/* Where the time goes until the cut-off is met shows which limits to widen. */
static Occupancy way_to_cut(Run *run) {
    for (uint32_t state = 0; state < run->chain->states; state++) run->places[state] = state;
    run->wanted = 0.01;
    components_clear(&run->classes);
    return (Occupancy){solve_part(run, (Subchain){run->places, run->chain->states, .cut = CUT_RESTARTS}),
                       .end_time = {NAN, NAN}, .cut_mass = 1};
}

Occupancy long_run(const Chain *chain, double wanted, Effort *effort) {
    Occupancy occupancy = {.end_time = {NAN, NAN}, .classes = find_components(chain, 0)};
    g_autofree ClassKind *kinds = LARGE_ARRAY(ClassKind, occupancy.classes.count);
    g_autofree uint32_t *places = LARGE_ARRAY(uint32_t, chain->states), *passing = LARGE_ARRAY(uint32_t, chain->states);
    Run run = {chain, effort, wanted, occupancy.classes, kinds, places, {passing}};
    sort_states(&run);
    if (kind_at(&run, START) == CLASS_DOOMED) return way_to_cut(&run);

    occupancy.is_closed = LARGE_ARRAY(bool, run.classes.count);
    for (uint32_t class = 0; class < run.classes.count; class++)
        occupancy.is_closed[class] = kinds[class] == CLASS_CLOSED;

    if (run.passing.count > 1) run.wanted /= 8;
    g_auto(Shares) times = passing_times(&run, nullptr);
    if (!times.shares) return occupancy;

    g_auto(Shares) entries = entries_after(&run, times, true);
    if (run.ends) occupancy.end_time = mean_time_to_end(&run, times, entries);

    occupancy.lasting = shares_for(chain->states);
    occupancy.passing = shares_for(chain->states);
    for (uint32_t place = 0; place < run.passing.count; place++) {
        occupancy.passing.shares[passing[place]] = times.shares[place];
        occupancy.passing.errors[passing[place]] = times.errors[place];
    }

    for (uint32_t class = 0; class < run.classes.count && effort->status < LAN_OVER_BUDGET; class++) {
        LanFigure chance =
            run.closed == 1 ? (LanFigure){1, 0} : (LanFigure){entries.shares[class], entries.errors[class]};
        if (kinds[class] == CLASS_CLOSED) add_closed_class(&run, class, chance, occupancy.lasting);
    }
    occupancy.cut_mass = cut_mass_of(&run, occupancy.lasting.shares) + cut_mass_of(&run, occupancy.passing.shares);
    return occupancy;
}

void occupancy_clear(Occupancy *occupancy) {
    shares_clear(&occupancy->lasting);
    shares_clear(&occupancy->passing);
    components_clear(&occupancy->classes);
    g_free(occupancy->is_closed);
}
