/* A net with queues that have no bound is solved with a cut-off, which is widened until the figures stand. Their error
 * then takes in the probability at the cut-off, and what the last widening changed. */
#include "engine/markov/markov.h"

#include "engine/markov/exploration.h"

#include <assert.h>

/* A figure of 0 may be a rare event beyond the cut-off, so while the chain is small that is pushed this far. */
static constexpr double RAREST_SOUGHT = 1e-16;
enum { SMALL_CHAIN = 30000, HOPELESS_LIMIT = 20000 };
static constexpr double EXPLORING_SHARE = 0.25;

typedef struct {
    const Net *net;
    const double *scales;
    Effort *effort;
    Arena *arena;
    Extents extents;
    LanError **error;
} Solving;

/* ---- One chain ---- */

static const Chain *lasting_part(const Solving *solving, const Reached *reached, Arena *arena) {
    uint32_t trap = 0;
    set_rates(reached, solving->scales);
    const Chain *chain = without_vanishing(reached->chain, solving->effort, arena, &trap);
    if (chain || solving->effort->status) return chain;

    const Element *event = solving->net->elements.items[leaving_event(reached, trap)];
    fail(solving->error, event->location,
         "%s `%s` can fire without end at one instant\ngive an event of its loop a delay, or a way out",
         element_keyword(event), event->name);
    return nullptr;
}

/* Without columns if the effort has ended, or after an error. */
static Figures solve_reached(const Solving *solving, const Reached *reached) {
    Effort *effort = solving->effort;
    const LanSolveOptions *options = &effort->options;
    Arena *scratch = arena_new();
    const Chain *whole = lasting_part(solving, reached, scratch), *chain = whole ? lumped(whole, scratch) : nullptr;
    Figures figures = {};
    if (chain) {
        double wanted = options->precision / (reached->is_cut ? 16 : 4);
        g_auto(Occupancy) occupancy =
            options->has_time ? at_time(chain, options->at, effort) : long_run(chain, wanted, effort);
        if (effort->status < LAN_OVER_BUDGET) figures = figures_of(chain, &occupancy, solving->arena);
        figures.states = whole->states - 1;
        figures.lumped_states = chain->states - 1;
    }

    arena_release(scratch);
    return figures;
}

/* ---- The cut-off ---- */

typedef struct {
    double precision, cut_mass;
    double trust; /* what a change since the round before is worth; infinite without one */
    double worst; /* of the errors, as a multiple of what the precision allows */
    bool has_zero;
} Judge;

/* `reach` is the most that the figure could be beyond the cut-off. */
static void judge_figure(Judge *judge, Estimate *figure, const Estimate *before, double reach) {
    if (isnan(figure->value)) return;

    bool is_exact_zero = figure->size == 0 && (!before || before->size == 0);
    if (judge->cut_mass > 0) {
        double change = before ? fabs(figure->value - before->value) : 0;
        figure->error +=
            judge->cut_mass * (is_exact_zero ? 1 : reach) + (isnan(change) ? INFINITY : judge->trust * change);
    }

    if (isnan(figure->error)) figure->error = INFINITY;
    judge->has_zero |= is_exact_zero;
    if (!is_exact_zero) judge->worst = fmax(judge->worst, figure->error / (judge->precision * figure->size));
}

static Judge judge_figures(const Solving *solving, Figures *figures, const Figures *before) {
    Judge judge = {solving->effort->options.precision, figures->cut_mass};
    if (before && figures->cut_mass > 0) judge.trust = fmin(30 * figures->cut_mass / before->cut_mass, 1);

    for (uint32_t id = 0; id < solving->net->channels.count; id++) {
        ColumnFigures *column = &figures->columns[id];
        const ColumnFigures *earlier = before ? &before->columns[id] : nullptr;
        double largest = fmax(fabs(column->least), fabs(column->most));
        judge_figure(&judge, &column->figures[FIGURE_MEAN], earlier ? &earlier->figures[FIGURE_MEAN] : nullptr,
                     column->shares.count == 1 && largest > 0 ? 0 : largest);
        judge_figure(&judge, &column->figures[FIGURE_RATE], earlier ? &earlier->figures[FIGURE_RATE] : nullptr,
                     column->figures[FIGURE_RATE].value);

        Judge aside = judge;
        for (int i = FIGURE_PASSING_COUNT; i < FIGURES; i++)
            judge_figure(&aside, &column->figures[i], earlier ? &earlier->figures[i] : nullptr,
                         column->figures[i].size);
    }

    for (int i = 0; i < END_FIGURES && (figures->endings || solving->net->stops.count); i++)
        judge_figure(&judge, &figures->end[i], before ? &before->end[i] : nullptr, figures->end[i].value);
    return judge;
}

/* For a geometric tail, about the number of tokens over which it falls by a factor of e. */
static double tail_length(const ColumnFigures *excess) {
    double mean = 0, square = 0;
    EACH (share, excess->shares) {
        mean += share.share * share.value;
        square += share.share * share.value * share.value;
    }
    return mean > 0 ? square / mean / 2 : 0.5;
}

/* Returns false if an extent has shown that it has no steady state. In a net with a `stop` it may yet come to that. */
static bool widen_limits(Solving *solving, const Figures *figures, double factor) {
    const ColumnFigures *excesses = figures->columns + solving->net->channels.count, *excess = excesses;
    double depth = INFINITY;
    EACH (extent, solving->extents)
        if (extent.limit > 0) depth = fmin(depth, extent.limit / tail_length(excess++));

    excess = excesses;
    EACH_AT (extent, solving->extents) {
        if (extent->limit == 0) continue;

        bool is_piling_up =
            !solving->effort->options.has_time && excess->figures[FIGURE_MEAN].value > extent->limit / 4;
        if (is_piling_up && extent->limit >= HOPELESS_LIMIT && !solving->net->stops.count) return false;
        extent->limit = fmax(extent->limit * 1.1 + 1, tail_length(excess++) * depth * factor);
    }
    return true;
}

/* An extreme that is still moving lies beyond the cut-off. */
static void drop_moving_extremes(const Net *net, Figures *figures, const Figures *before) {
    for (uint32_t id = 0; id < net->channels.count; id++) {
        ColumnFigures *column = &figures->columns[id];
        if (column->least != before->columns[id].least) column->least = NAN;
        if (column->most != before->columns[id].most) column->most = NAN;
    }
}

typedef struct {
    Figures latest;
    double widening; /* of the limits, since the round before that */
    double worst;    /* as its judge found */
    bool is_precise;
} Rounds;

/* The mass at the cut-off falls about exponentially with the limits. */
static double widening_for(const Rounds *rounds, double mass_before, double wanted_mass) {
    double mass = rounds->latest.cut_mass, fall = fmax(log(1 / mass), 0.1);
    if (mass_before > mass) fall = fmax(fall, log(mass_before / mass) / (1 - 1 / rounds->widening));
    return CLAMP(1 + log(mass / wanted_mass) / fall, 1.15, 3);
}

static double states_after(const Solving *solving, const Figures *figures, double widening) {
    return (double)figures->states * pow(widening, figures->column_count - solving->net->channels.count);
}

/* Returns whether another round is to follow. */
static bool weigh_round(Solving *solving, Rounds *rounds, Figures figures, Answer *answer) {
    assert(figures.columns);
    Figures before = rounds->latest;
    Judge judge = judge_figures(solving, &figures, before.columns && before.cut_mass < 1 ? &before : nullptr);
    bool has_fallen = before.columns && before.cut_mass < 1 && figures.cut_mass <= before.cut_mass / 4;
    bool is_settled = figures.cut_mass == 0 || (has_fallen && figures.cut_mass <= judge.precision);
    bool is_futile =
        is_settled && before.cut_mass < RAREST_SOUGHT && rounds->worst > 1 && judge.worst > rounds->worst / 2;
    rounds->latest = figures;
    rounds->worst = judge.worst;
    rounds->is_precise = is_settled && judge.worst <= 1;
    if (is_settled || has_fallen) {
        answer->figures = figures;
        answer->figures.columns =
            arena_duplicate(solving->arena, figures.columns, figures.column_count * sizeof *figures.columns);
        if (has_fallen) drop_moving_extremes(solving->net, &answer->figures, &before);
    }

    double for_rare = widening_for(rounds, before.cut_mass, RAREST_SOUGHT / 4);
    bool seeks_rare =
        judge.has_zero && figures.cut_mass > RAREST_SOUGHT && states_after(solving, &figures, for_rare) < SMALL_CHAIN;
    if (figures.cut_mass == 0 || is_futile || (rounds->is_precise && !seeks_rare)) return false;

    double wanted_mass = fmin(figures.cut_mass / fmax(judge.worst, 2), judge.precision) / 4;
    rounds->widening = fmax(widening_for(rounds, before.cut_mass, wanted_mass), seeks_rare ? for_rare : 0);
    answer->is_unstable = !widen_limits(solving, &figures, rounds->widening);
    return !answer->is_unstable;
}

/* ---- The whole ---- */

struct KnownStates {
    Arena *arena;
    const char *text; /* of the net without its scales */
    Reached reached;  /* without a chain if there is none to use again */
};

KnownStates *known_states_new(void) { return g_memdup2(&(KnownStates){arena_new()}, sizeof(KnownStates)); }

void known_states_free(KnownStates *known) {
    arena_release(known->arena);
    g_free(known);
}

static void enter_step(Effort *effort, Effort whole, double from, double to) {
    effort->done = whole.done + whole.share * from;
    effort->share = whole.share * (to - from);
}

static void solve_uncut(Solving *solving, const Reached *reached, Answer *answer) {
    answer->figures = solve_reached(solving, reached);
    if (answer->figures.columns && judge_figures(solving, &answer->figures, nullptr).worst > 1)
        solving->effort->status = LAN_SOLVED_ROUGHLY;
}

/* If the budget ends first, the last figures that have a credible error stand. */
static void solve_in_rounds(Solving *solving, Dynamics *dynamics, KnownStates *known, Answer *answer) {
    Effort *effort = solving->effort, whole = *effort;
    Rounds rounds = {};
    bool is_cut = true;
    for (bool goes_round = true; goes_round && is_cut;) {
        Arena *arena = arena_new();
        enter_step(effort, whole, 0, EXPLORING_SHARE);
        Reached reached = explore_chain(dynamics, solving->extents, effort, arena);
        enter_step(effort, whole, EXPLORING_SHARE, 1);

        is_cut = !reached.chain || reached.is_cut;
        Figures figures = reached.chain && is_cut ? solve_reached(solving, &reached) : (Figures){};
        if (!is_cut) solve_uncut(solving, &reached, answer);
        if (!is_cut && known) arena_retain(known->arena, arena), known->reached = reached;

        arena_release(arena);
        goes_round = is_cut && !*solving->error && !effort->status && weigh_round(solving, &rounds, figures, answer);
    }
    if (!is_cut) return;

    EACH (extent, solving->extents)
        if (extent.limit > 0 && !(answer->cut_off.count && LAST(answer->cut_off) == extent.owner->name))
            PUSH(solving->arena, answer->cut_off, extent.owner->name);

    if (effort->status == LAN_INTERRUPTED) return;
    if (answer->is_unstable || !answer->figures.columns) effort->status = LAN_OVER_BUDGET;
    else effort->status = rounds.is_precise ? LAN_SOLVED : LAN_SOLVED_ROUGHLY;
}

bool solve_chain(Net *net, KnownStates *known, Effort *effort, Arena *arena, Answer *answer, LanError **error) {
    Solving solving = {net, take_out_scales(net, arena), effort, arena, .error = error};
    g_autofree char *text = known ? lan_net_text(net, LAN_FORMAT_LAN, error) : nullptr;
    *answer = (Answer){.has_reused_states = text && known->reached.chain && g_str_equal(text, known->text)};
    if (answer->has_reused_states) solve_uncut(&solving, &known->reached, answer);
    if (answer->has_reused_states || *error) return !*error;

    Arena *own = arena_new();
    if (known) {
        arena_release(known->arena);
        *known = (KnownStates){arena_new()};
        known->text = arena_join(known->arena, "", text);
        arena_retain(known->arena, own);
    }

    Dynamics *dynamics = dynamics_new(net, &effort->options, own, error);
    if (dynamics) {
        solving.extents = unbounded_cells(dynamics, own);
        solve_in_rounds(&solving, dynamics, known, answer);
    }
    arena_release(own);
    return !*error;
}
