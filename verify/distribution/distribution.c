/* The level `distribution`, where chains.c has no answer: an equivalence test. Both nets run the same replications, and
 * each figure's differences give a confidence interval. The 5% is shared out over all figures and all looks. Equivalent
 * means that every interval lies within the tolerance, and different that one lies wholly outside it. */
#include "engine/experiment/replication.h"
#include "verify/exact/inputs.h"
#include "verify/verifier.h"

#include <gsl/gsl_cdf.h>

enum { ARRIVALS = 300, FIRST_LOOK = 32, LOOKS = 9, FIRINGS_PER_RUN = 20000, DEFAULT_FIRINGS = 100000000 };
enum { FIGURE_RATE, FIGURE_MEAN, FIGURE_LOW, FIGURE_MEDIAN, FIGURE_HIGH, FIGURES };

static const char *const figure_names[FIGURES] = {"rate", "mean", "10% quantile", "median", "90% quantile"};

typedef struct {
    double count, means[2], squares; /* the last of the differences */
} Figure;

typedef struct {
    Verifier *verifier;
    double until, tolerance;
    Figure (*figures)[FIGURES]; /* by pair */
    int64_t firings;
} Test;

static bool carry_on([[maybe_unused]] void *context, [[maybe_unused]] double ticks) { return true; }

static void read_figures(const Replication *run, const Channel *channel, double *figures) {
    static const double shares[FIGURES] = {[FIGURE_LOW] = 0.1, [FIGURE_MEDIAN] = 0.5, [FIGURE_HIGH] = 0.9};
    Totals totals = replication_totals(run, channel);
    const LanDistribution *distribution = run->distributions[channel->id];
    figures[FIGURE_RATE] = totals.count / units_of(fmax(totals.ticks, 1), run->net->resolution);
    figures[FIGURE_MEAN] = channel->kind == LAN_CHANNEL_OUTPUT
                               ? NAN
                               : units_of(totals.sum / mean_weight(channel, totals),
                                          channel->type == TYPE_TIME ? run->net->resolution : (Resolution){1, 1});
    for (int i = FIGURE_LOW; i < FIGURES; i++) figures[i] = distribution ? lan_quantile(distribution, shares[i]) : NAN;
}

static void add_pair(Figure *figure, double first, double second) {
    if (!isfinite(first) || !isfinite(second)) return;
    double before = figure->means[1] - figure->means[0];
    figure->count++;
    figure->means[0] += (first - figure->means[0]) / figure->count;
    figure->means[1] += (second - figure->means[1]) / figure->count;
    figure->squares += (second - first - before) * (second - first - (figure->means[1] - figure->means[0]));
}

static void add_runs(Test *test, Replication *const *runs) {
    const Pairing *pairing = &test->verifier->pairing;
    for (uint32_t pair = 0; pair < pairing->pairs.count; pair++) {
        double figures[2][FIGURES];
        for (int side = 0; side < 2; side++)
            read_figures(runs[side], pairing->pairs.items[pair].channels[side], figures[side]);
        for (int i = 0; i < FIGURES; i++) add_pair(&test->figures[pair][i], figures[0][i], figures[1][i]);
        test->verifier->verdict->compared +=
            (int64_t)replication_totals(runs[0], pairing->pairs.items[pair].channels[0]).count;
    }
}

static Trial trial_for(Verifier *verifier, uint64_t number, Arena *arena) {
    uint64_t seed = verifier->options->seed;
    g_autoptr(GString) generated =
        verifier->generates_input
            ? generate_inputs(verifier->pairing.nets, &(InputPlan){seed + number, .count = ARRIVALS})
            : nullptr;
    Trial trial = make_trial(verifier, seed, generated ? generated : verifier->input, arena);
    trial.runs[0].replication = trial.runs[1].replication = number;
    return trial;
}

static void replicate(Test *test) {
    Verifier *verifier = test->verifier;
    Arena *arena = arena_new();
    Trial trial = trial_for(verifier, verifier->verdict->runs++, arena);
    Replication *runs[2];
    for (int side = 0; side < 2; side++) {
        Simulator *simulator = verifier->pairing.simulators[side];
        int64_t until = (int64_t)fmin(exact_ticks(test->until, verifier->pairing.nets[side]->resolution) + 0.5, 0x1p62);
        runs[side] = replication_start((ReplicationSetup){.simulator = simulator,
                                                          .run = trial.runs[side],
                                                          .until = until,
                                                          .distributions = true,
                                                          .progress = carry_on});
        replication_run(runs[side], until);
        if (runs[side]->last == RUN_FAILED && !*verifier->error)
            run_fail(simulator, runs[side]->machine, verifier->error);
        test->firings += machine_firings(runs[side]->machine) + 100;
    }
    add_runs(test, runs);
    replication_free(runs[0]), replication_free(runs[1]);
    arena_release(arena);
}

/* The time that the first net needs for a fair number of firings, in a run that the test does not use. */
static double choose_horizon(Verifier *verifier) {
    Simulator *simulator = verifier->pairing.simulators[0];
    Machine *machine = run_start(simulator, trial_for(verifier, UINT32_MAX, verifier->scratch).runs[0]);
    RunState state = RUN_PAUSED;
    for (int slices = 0;
         state == RUN_PAUSED && slices < 200 &&
         machine_firings(machine) < FIRINGS_PER_RUN + 10 * (int64_t)verifier->pairing.nets[0]->elements.count;
         slices++)
        state = run_advance(simulator, machine, NEVER / 8);
    double until = units_of(fmax((double)run_now(machine), 1), verifier->pairing.nets[0]->resolution);
    machine_free(machine);
    return state == RUN_PAUSED ? until : 2 * until;
}

/* The tolerance is a share of the figure, or of the values' spread where they lie on both sides of zero. */
static double margin_of(const Test *test, const Figure *figures, int index) {
    double size = fmax(fabs(figures[index].means[0]), fabs(figures[index].means[1])),
           low = figures[FIGURE_LOW].means[0], high = figures[FIGURE_HIGH].means[0];
    if (index > FIGURE_MEAN) size = fmax(size, fabs(figures[FIGURE_MEAN].means[0]));
    return test->tolerance * (index != FIGURE_RATE && low < 0 && high > 0 ? fmax(size, high - low) : size);
}

static LanVerdictKind judge(Test *test) {
    Verifier *verifier = test->verifier;
    LanVerdictKind kind = LAN_EQUIVALENT;
    double risk = 0.05 / LOOKS / (FIGURES * (double)verifier->pairing.pairs.count);
    for (uint32_t i = 0; i < FIGURES * verifier->pairing.pairs.count; i++) {
        const Figure *figures = test->figures[i / FIGURES], *figure = &figures[i % FIGURES];
        double width = figure->count < FIRST_LOOK / 2.0
                           ? INFINITY
                           : gsl_cdf_tdist_Qinv(risk / 2, figure->count - 1) *
                                 sqrt(fmax(figure->squares, 0) / (figure->count - 1) / figure->count);
        double gap = fabs(figure->means[1] - figure->means[0]), margin = margin_of(test, figures, (int)(i % FIGURES));
        if (figure->count == 0 || gap + width <= margin) continue;
        const char *channel =
                       arena_join(verifier->arena, "", verifier->pairing.pairs.items[i / FIGURES].channels[0]->name),
                   *name = figure_names[i % FIGURES];
        verifier->verdict->reason =
            arena_printf(verifier->arena, "the %s of `%s` differs by %.3g +- %.2g, against a tolerance of %.3g", name,
                         channel, gap, width, margin);
        kind = LAN_INCONCLUSIVE;
        if (gap - width <= margin) continue;
        verifier->verdict->witness =
            (LanWitness){.channel = channel,
                         .seed = verifier->options->seed,
                         .first = arena_printf(verifier->arena, "%s %.6g", name, figure->means[0]),
                         .second = arena_printf(verifier->arena, "%s %.6g", name, figure->means[1])};
        return LAN_DIFFERENT;
    }
    if (kind == LAN_EQUIVALENT) verifier->verdict->reason = nullptr;
    return kind;
}

void compare_distributions(Verifier *verifier) {
    const LanVerifyOptions *options = verifier->options;
    LanVerdict *verdict = verifier->verdict;
    if (compare_chains(verifier) || !prepare_simulators(verifier, &verifier->pairing, (LoweringOptions){})) return;
    Test test = {verifier, options->has_until ? options->until : choose_horizon(verifier),
                 options->tolerance > 0 ? options->tolerance : 0.05,
                 arena_allocate(verifier->scratch, verifier->pairing.pairs.count * sizeof *test.figures), 0};
    double budget = DEFAULT_FIRINGS * (options->effort > 0 ? options->effort : 1);
    verdict->verdict = LAN_INCONCLUSIVE;
    for (unsigned look = 0; look < LOOKS && verdict->verdict == LAN_INCONCLUSIVE && !*verifier->error; look++) {
        unsigned wanted =
            options->seeds ? MIN(options->seeds, (unsigned)FIRST_LOOK << look) : (unsigned)FIRST_LOOK << look;
        if (look && (wanted == verdict->runs || (!options->seeds && 2 * (double)test.firings > budget))) break;
        while (verdict->runs < wanted && !*verifier->error) replicate(&test);
        verdict->verdict = judge(&test);
    }
    if (!verdict->compared && verdict->verdict != LAN_DIFFERENT) give_up(verifier, "no channel had an entry");
}
