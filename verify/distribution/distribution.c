/* The level `distribution`, where chains.c has no answer: which runs to make. Pilot runs find the horizon, and the
 * values at which to compare. Both nets then run the same replications, twice as many at each look at the figures. */
#include "verify/distribution/figures.h"
#include "verify/exact/inputs.h"

enum { ARRIVALS = 300, FIRINGS_PER_RUN = 10000, LOOKS = 12, MOST_PILOTS = 200 };
/* Work is counted in firings. The first budget is for figures that are near, and the second for open ones. */
enum { PATIENCE = 8000000, BUDGET = 40000000, RUN_COST = 100, ARRIVAL_COST = 20 };

typedef struct {
    Verifier *verifier;
    Samples *samples;
    double until, tolerance;
    int64_t work;
} Test;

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

/* Returns the number of entries. */
static int64_t sample_run(Test *test, int side, RunSetup setup) {
    Verifier *verifier = test->verifier;
    Simulator *simulator = verifier->pairing.simulators[side];
    int64_t until = (int64_t)fmin(exact_ticks(test->until, verifier->pairing.nets[side]->resolution) + 0.5, 0x1p62);
    unsigned batch = (unsigned)(setup.replication % BATCHES);
    setup.recording = true;

    Machine *machine = run_start(simulator, setup);
    RunState state = RUN_PAUSED;
    int64_t entries = 0;
    while (state == RUN_PAUSED) {
        state = run_advance(simulator, machine, until);
        entries += take_log(test->samples, side, batch, machine);
    }
    close_sample(test->samples, side, batch, state == RUN_AT_HORIZON ? until : run_now(machine));
    if (state == RUN_FAILED) run_fail(simulator, machine, verifier->error);

    int64_t series = entries * test->samples->series.count / MAX(verifier->pairing.pairs.count, 1);
    test->work += RUN_COST + effort_of(machine) + series + verifier->pairing.nets[side]->elements.count;
    machine_free(machine);
    return entries;
}

/* Returns the number of the first net's entries. */
static int64_t replicate(Test *test, uint64_t number) {
    Verifier *verifier = test->verifier;
    Arena *arena = arena_new();
    Trial trial = trial_for(verifier, number, arena);
    if (verifier->generates_input) test->work += (int64_t)ARRIVALS * ARRIVAL_COST;
    if (verifier->input) test->work += (int64_t)verifier->input->len;

    int64_t entries[2] = {};
    for (int side = 0; side < 2 && !*verifier->error; side++) entries[side] = sample_run(test, side, trial.runs[side]);

    arena_release(arena);
    return entries[0];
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

    /* This run may have ended early by chance, and waiting longer for a `stop` costs nothing. */
    if (state == RUN_STOPPED) return 16 * until;
    return state == RUN_PAUSED ? until : 2 * until;
}

/* Short runs make more pilots, though never more than are asked for in all. */
static void run_pilots(Test *test) {
    unsigned seeds = test->verifier->options->seeds, most = seeds ? MIN(1 + seeds / 4, MOST_PILOTS) : MOST_PILOTS;
    for (unsigned run = 0; run < most && test->work < 4 * (int64_t)FIRINGS_PER_RUN && !*test->verifier->error; run++)
        replicate(test, UINT32_MAX - run);
    plan_sums(test->samples, test->tolerance);
}

/* How many runs the next look is to have: twice as many, as far as the budget goes. 0 if it is not worth taking. */
static unsigned runs_wanted(const Test *test, Standing standing) {
    const LanVerifyOptions *options = test->verifier->options;
    unsigned runs = test->verifier->verdict->runs;
    if (standing == FIGURE_WITHIN || standing == FIGURE_OUTSIDE || (standing == FIGURE_NEAR && options->hasty))
        return 0;
    if (options->seeds) return runs < options->seeds ? MIN(2 * runs, options->seeds) : 0;

    double budget = (standing == FIGURE_NEAR ? PATIENCE : BUDGET) * (options->effort > 0 ? options->effort : 1);
    unsigned wanted = BATCHES * (unsigned)(fmin(budget / (double)test->work, 2) * runs / BATCHES);
    return wanted > runs + runs / 4 ? wanted : 0;
}

static Judgement sample(Test *test) {
    Verifier *verifier = test->verifier;
    LanVerdict *verdict = verifier->verdict;
    unsigned seeds = verifier->options->seeds, wanted = seeds ? MIN(seeds, BATCHES) : BATCHES;
    Judgement judgement = {FIGURE_OPEN};
    for (unsigned look = 0; look < LOOKS && wanted; look++) {
        while (verdict->runs < wanted && !*verifier->error) verdict->compared += replicate(test, verdict->runs++);
        if (*verifier->error) break;

        judgement = judge_samples(test->samples, test->tolerance, LOOKS, verifier->arena);
        wanted = runs_wanted(test, judgement.standing);
    }
    return judgement;
}

void compare_distributions(Verifier *verifier) {
    const LanVerifyOptions *options = verifier->options;
    if (compare_chains(verifier) || !prepare_simulators(verifier, &verifier->pairing, (LoweringOptions){})) return;

    Test test = {verifier, samples_new(&verifier->pairing, verifier->scratch),
                 options->has_until ? options->until : choose_horizon(verifier),
                 options->tolerance > 0 ? options->tolerance : 0.05};
    run_pilots(&test);
    Judgement judgement = sample(&test);

    LanVerdict *verdict = verifier->verdict;
    verdict->reason = judgement.reason;
    verdict->witness = judgement.witness;
    if (judgement.standing == FIGURE_OUTSIDE) verdict->witness.seed = options->seed;
    else if (!verdict->compared) give_up(verifier, "no channel had an entry");
    else if (judgement.standing == FIGURE_OPEN) give_up(verifier, judgement.reason);
}
