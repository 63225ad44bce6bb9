/* Each figure is a ratio of two expected totals, such as the area under a watch and the time. They are those of the
 * states that last; where nothing is counted there, they are those of the way into them. */
#include "engine/markov/occupancy.h"
#include "engine/runtime/machine.h"

/* For the rounding of rates, as a share of each. */
static constexpr double ROUNDING = 1e-13;

typedef struct {
    double value, error;
} Sum;

typedef struct {
    Sum count, sum, size;
    double least, most;
    VECTOR(LanValueShare) weights;
} Tally;

typedef struct {
    const Chain *chain;
    Shares shares;
    bool counts_stopped; /* a state in which the net has stopped has time too */
    Arena *arena;
    Sum time;
    Tally *tallies; /* by column */
} Totals;

Estimate ratio_of(Estimate above, Estimate below) {
    if (!(below.value > 0)) return NO_ESTIMATE;

    double value = above.value / below.value, least_below = below.value - below.error;
    double error = least_below > 0 ? (above.error + fabs(value) * below.error) / least_below : INFINITY;
    return (Estimate){value, error, above.size / below.value};
}

static Estimate estimate_of(Sum sum, Sum size) { return (Estimate){sum.value, size.error, size.value}; }

/* The error takes in the rounding of a sum over all states. */
static inline void add_to(Sum *sum, const Totals *totals, uint32_t state, double factor) {
    double share = totals->shares.shares[state], rounding = ROUNDING + totals->chain->states * DBL_EPSILON;
    sum->value += share * factor;
    sum->error += (totals->shares.errors[state] + rounding * share) * factor;
}

static bool is_reached(const Totals *totals, uint32_t state) {
    return totals->shares.shares[state] > 0 || totals->shares.errors[state] > 0;
}

static bool has_time(const Totals *totals, uint32_t state) {
    return state != START && (totals->counts_stopped || !(state_flags(totals->chain, state) & STATE_IS_STOPPED));
}

static void add_value(const Totals *totals, Tally *tally, double value, Sum weight) {
    if (weight.value == 0 && weight.error == 0) return;

    tally->sum.value += weight.value * value;
    tally->size.value += weight.value * fabs(value);
    if (value != 0) tally->size.error += weight.error * fabs(value);
    tally->least = fmin(tally->least, value);
    tally->most = fmax(tally->most, value);
    PUSH(totals->arena, tally->weights, (LanValueShare){value, weight.value});
}

static void tally_yields(Totals *totals) {
    const Chain *chain = totals->chain;
    g_autofree Sum *counts = LARGE_ARRAY(Sum, chain->kinds->count);
    for (uint32_t state = 0; state < chain->states; state++) {
        if (!is_reached(totals, state)) continue;

        if (has_time(totals, state)) add_to(&totals->time, totals, state, 1);
        EACH_LINK(link, &chain->yields, state)
        add_to(&counts[link_target(&chain->yields, link)], totals, state, link_rate(chain, &chain->yields, link));
    }

    for (uint32_t kind = YIELD_CUT + 1; kind < chain->kinds->count; kind++) {
        Tally *tally = &totals->tallies[row_set_row(chain->kinds, kind)[YIELD_CHANNEL]];
        tally->count = (Sum){tally->count.value + counts[kind].value, tally->count.error + counts[kind].error};
        add_value(totals, tally, real_in(chain->kinds, kind, YIELD_VALUE), counts[kind]);
    }
}

/* A watch has an entry for each jump that changes its value. */
static double rate_of_changes(const Chain *chain, const Codes *codes, uint32_t state) {
    static const double truths[] = {0, 1}; /* a conversion would become a branch */
    uint32_t own = code_at(codes, state);
    double changes = 0;
    EACH_LINK(link, &chain->jumps, state)
    changes += link_rate(chain, &chain->jumps, link) * truths[code_at(codes, link_target(&chain->jumps, link)) != own];
    return changes;
}

static void tally_watch(const Totals *totals, const Column *column, Tally *tally) {
    const Chain *chain = totals->chain;
    g_autofree Sum *times = LARGE_ARRAY(Sum, column->values->count);
    for (uint32_t state = 0; state < chain->states; state++) {
        if (!is_reached(totals, state)) continue;

        double changes = rate_of_changes(chain, &column->codes, state);
        if (changes > 0) add_to(&tally->count, totals, state, changes);
        if (has_time(totals, state)) add_to(&times[code_at(&column->codes, state)], totals, state, 1);
    }

    for (uint32_t code = 1; code < column->values->count; code++)
        add_value(totals, tally, real_in(column->values, code, 0), times[code]);
}

static Totals totals_of(const Chain *chain, Shares shares, bool counts_stopped, Arena *arena) {
    Totals totals = {chain, shares, counts_stopped, arena, .tallies = g_new0(Tally, chain->columns.count + 1)};
    for (uint32_t i = 0; i < chain->columns.count; i++) totals.tallies[i] = (Tally){.least = NAN, .most = NAN};
    if (!shares.shares) return totals;

    tally_yields(&totals);
    for (uint32_t i = 0; i < chain->columns.count; i++)
        if (chain->columns.items[i].values) tally_watch(&totals, &chain->columns.items[i], &totals.tallies[i]);
    return totals;
}

static int compare_values(const void *first, const void *second) {
    int64_t a = order_key(((const LanValueShare *)first)->value), b = order_key(((const LanValueShare *)second)->value);
    return (a > b) - (a < b);
}

/* `whole` is what the weights of its values add up to. */
static void take_values(ColumnFigures *figures, const Tally *tally, Sum whole) {
    figures->figures[FIGURE_MEAN] = ratio_of(estimate_of(tally->sum, tally->size), estimate_of(whole, whole));
    if (tally->weights.count == 1) figures->figures[FIGURE_MEAN] = (Estimate){tally->least, 0, fabs(tally->least)};
    figures->least = tally->least;
    figures->most = tally->most;

    figures->shares.items = tally->weights.items;
    figures->shares.count = tally->weights.count;
    EACH_AT (share, figures->shares) share->share /= whole.value;
    if (figures->shares.count)
        qsort(figures->shares.items, figures->shares.count, sizeof(LanValueShare), compare_values);
}

static double highest_least(const Column *column, const Occupancy *occupancy) {
    double highest = -INFINITY;
    for (uint32_t class = 0; class < occupancy->classes.count; class++) {
        double least = INFINITY;
        if (!occupancy->is_closed[class]) continue;

        EACH_MEMBER(state, &occupancy->classes, class) {
            double value = real_in(column->values, code_at(&column->codes, *state), 0);
            if (value < least) least = value;
        }
        highest = fmax(highest, least);
    }
    return highest;
}

static ColumnFigures column_figures(const Totals *lasting, const Totals *passing, uint32_t index) {
    const Totals *timed = lasting->time.value > 0 ? lasting : passing;
    const Tally *over_time = &timed->tallies[index], *on_the_way = &passing->tallies[index];
    ColumnFigures figures = {};
    figures.figures[FIGURE_RATE] =
        ratio_of(estimate_of(over_time->count, over_time->count), estimate_of(timed->time, timed->time));
    figures.figures[FIGURE_PASSING_COUNT] = estimate_of(on_the_way->count, on_the_way->count);
    figures.figures[FIGURE_PASSING_SUM] = estimate_of(on_the_way->sum, on_the_way->size);

    const Tally *counted = lasting->tallies[index].count.value > 0 ? &lasting->tallies[index] : on_the_way;
    if (lasting->chain->columns.items[index].values) take_values(&figures, over_time, timed->time);
    else take_values(&figures, counted, counted->count);
    return figures;
}

static void add_end(Figures *figures, const Totals *lasting, const Occupancy *occupancy) {
    const Chain *chain = lasting->chain;
    Sum ended = {};
    bool can_go_on = false;
    for (uint32_t state = 0; state < chain->states; state++) {
        unsigned endings = state_flags(chain, state) & STATE_ENDS;
        figures->endings |= endings;
        if (endings) add_to(&ended, lasting, state, 1);
        else can_go_on |= is_reached(lasting, state);
    }

    LanFigure time = occupancy->end_time;
    figures->end[END_PROBABILITY] = can_go_on ? estimate_of(ended, ended) : (Estimate){1, 0, 1};
    figures->end[END_TIME] = (Estimate){time.value, time.error + ROUNDING * time.value, time.value};
}

Figures figures_of(const Chain *chain, const Occupancy *occupancy, Arena *arena) {
    bool is_at_time = !occupancy->passing.shares;
    Totals lasting = totals_of(chain, occupancy->lasting, is_at_time, arena);
    Totals passing = totals_of(chain, occupancy->passing, false, arena);
    Figures figures = {NEW_ARRAY(arena, ColumnFigures, chain->columns.count), chain->columns.count,
                       .cut_mass = occupancy->cut_mass};
    for (uint32_t i = 0; i < chain->columns.count; i++) {
        const Column *column = &chain->columns.items[i];
        figures.columns[i] = column_figures(&lasting, &passing, i);
        if (column->values) figures.columns[i].highest_least = highest_least(column, occupancy);
    }

    for (uint32_t class = 0; class < occupancy->classes.count; class++)
        figures.closed_classes += occupancy->is_closed[class];
    add_end(&figures, &lasting, occupancy);
    g_free(lasting.tallies);
    g_free(passing.tallies);
    return figures;
}
