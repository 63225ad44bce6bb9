/* The level `exact`: which runs to make, and what they covered. */
#include "verify/exact/inputs.h"
#include "verify/verifier.h"

enum { DEFAULT_EFFORT = 16000000, SHORT_RUNS = 16, FIRST_BUDGET = 2000, SIZES = 6, MOST_RUNS = 400000 };
enum { ELEMENTS_IN_CACHE = 10000, LARGEST_SLOWDOWN = 8 };
enum { ARRIVAL_COST = 2, BUDGET_PER_ARRIVAL = 60, FEWEST_ARRIVALS = 40, MOST_ARRIVALS = 2000 };

typedef struct {
    Verifier *verifier;
    int64_t budget, spent;
    bool draws, exhausted;
} Campaign;

static uint32_t uncovered_count(const Pairing *pairing) {
    uint32_t count = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < simulator_program(pairing->simulators[side])->marks.count; i++)
            count += !pairing->covered[side][i];
    return count;
}

/* Every other set of arrivals aims at the constants of the events that have something left uncovered. */
static GString *arrivals_for(const Pairing *pairing, uint64_t seed, unsigned number, int64_t budget, Arena *arena) {
    Elements aims = {};
    for (int side = 0; side < 2 && number / 2 % 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        for (uint32_t i = 0; i < program->marks.count; i++)
            if (!pairing->covered[side][i]) PUSH(arena, aims, (Element *)program->marks.items[i].event);
    }
    return generate_inputs(pairing->nets, aims, seed, number,
                           (unsigned)CLAMP(budget / BUDGET_PER_ARRIVAL, FEWEST_ARRIVALS, MOST_ARRIVALS));
}

/* An error that made-up arrivals or coarse draws brought about is not the user's. */
static bool is_excused(const Verifier *verifier, Probe probe) { return verifier->generates_input || probe.ties; }

static void count_costs(LanVerdict *verdict, const TrialResult *result) {
    for (int side = 0; side < 2; side++) {
        verdict->nets[side].seconds += result->seconds[side];
        verdict->nets[side].bytes = MAX(verdict->nets[side].bytes, result->bytes[side]);
    }
}

/* Returns whether to go on. */
static bool make_run(Campaign *campaign, bool ties, int64_t budget) {
    Verifier *verifier = campaign->verifier;
    LanVerdict *verdict = verifier->verdict;
    Arena *arena = arena_new();
    Probe probe = {verifier->options->seed + verdict->runs, ties && campaign->draws, verifier->input};
    g_autoptr(GString) generated = verifier->generates_input
                                       ? arrivals_for(&verifier->pairing, probe.seed, verdict->runs, budget, arena)
                                       : nullptr;
    if (generated) probe.input = generated, campaign->spent += ARRIVAL_COST * (int64_t)generated->len;
    Trial trial = probe_trial(verifier, probe, arena);
    trial.budget = budget;
    trial.second_may_fail = verifier->options->second_may_fail;
    TrialResult result = *verifier->error ? (TrialResult){} : run_trial(&verifier->pairing, &trial, verifier->arena);
    arena_release(arena);
    verdict->runs++;
    verdict->compared += result.compared;
    campaign->spent += result.effort;
    campaign->exhausted = result.exhausted && result.end == TRIAL_SAME;
    count_costs(verdict, &result);
    if (result.end == TRIAL_DIFFERENT) report_difference(verifier, probe, result);
    if (result.end == TRIAL_FAILED && !is_excused(verifier, probe)) *verifier->error = g_steal_pointer(&result.error);
    lan_error_free(result.error);
    return result.end != TRIAL_DIFFERENT && !*verifier->error;
}

/* Many runs meet many distortions and patterns of arrivals, and long ones reach rare states. So there are several sizes
 * of run, each four times the last and with an equal share of the budget. Short runs come first, as they give short
 * witnesses. The budget grows by half while something is left uncovered. */
static void explore_runs(Campaign *campaign) {
    const Verifier *verifier = campaign->verifier;
    for (unsigned run = 0; run < MOST_RUNS; run++) {
        int64_t budget = campaign->budget + (uncovered_count(&verifier->pairing) ? campaign->budget / 2 : 0);
        if (campaign->spent >= budget && run >= 2) return;
        int64_t size = campaign->spent * SIZES / MAX(campaign->budget, 1) % SIZES;
        int64_t share = campaign->budget / SIZES / 2 >> 2 * (SIZES - 1 - size);
        bool ties = verifier->options->ties || (size == SIZES - 1 ? run % 2 : run % 4);
        if (!make_run(campaign, ties, MAX(share, FIRST_BUDGET))) return;
    }
}

static void make_runs(Campaign *campaign) {
    Verifier *verifier = campaign->verifier;
    const LanVerifyOptions *options = verifier->options;
    bool varies = campaign->draws || verifier->generates_input, going = true;
    unsigned full_runs = !varies ? 1 : options->seeds ? options->seeds : options->has_until;
    for (int side = 0; side < 2 && options->has_until; side++)
        simulator_expect(verifier->pairing.simulators[side], (double)verifier->until * full_runs *
                                                                 (double)verifier->pairing.scales[0] /
                                                                 (double)verifier->pairing.scales[side]);
    for (unsigned run = 0; run < full_runs && going; run++)
        going = make_run(campaign, options->ties,
                         options->has_until ? INT64_MAX : campaign->budget / MIN(full_runs, SHORT_RUNS));
    if (options->has_until) campaign->spent = 0, campaign->budget /= SHORT_RUNS;
    if (going && varies && !options->seeds) explore_runs(campaign);
}

static void report_coverage(Verifier *verifier, int side) {
    const Program *program = simulator_program(verifier->pairing.simulators[side]);
    LanNetReport *report = &verifier->verdict->nets[side];
    Names missed = {};
    for (uint32_t i = 0; i < program->marks.count; i++) {
        CoverageMark mark = program->marks.items[i];
        if (verifier->pairing.covered[side][i]) continue;
        PUSH(verifier->arena, missed,
             mark.line ? arena_printf(verifier->arena, "%s%s on line %u", mark.event->name, mark.suffix, mark.line)
                       : arena_join(verifier->arena, mark.event->name, mark.suffix));
    }
    report->points = program->marks.count;
    report->uncovered = (LanNames){missed.items, missed.count};
    report->engine = simulator_engine(verifier->pairing.simulators[side]);
}

void compare_exactly(Verifier *verifier) {
    Pairing *pairing = &verifier->pairing;
    LanVerdict *verdict = verifier->verdict;
    if (!prepare_simulators(verifier, pairing, (LoweringOptions){.checking = true})) return;
    verifier->ties = plan_ties(pairing->nets, verifier->scratch);
    Campaign campaign = {
        .verifier = verifier,
        .budget = (int64_t)(DEFAULT_EFFORT * (verifier->options->effort > 0 ? verifier->options->effort : 1))};
    for (int side = 0; side < 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        pairing->covered[side] = NEW_ARRAY(verifier->scratch, bool, program->marks.count);
        campaign.draws |= program->streams.count > 0;
    }
    /* A large net misses the cache, so that each firing costs more. */
    campaign.budget /= MIN(1 + pairing->nets[0]->elements.count / ELEMENTS_IN_CACHE, LARGEST_SLOWDOWN);
    bool determined = !campaign.draws && !net_has_inputs(pairing->nets[0]);
    bool recurs = determined && joint_state_recurs(pairing, campaign.budget / SHORT_RUNS);
    if (recurs) campaign.budget /= SHORT_RUNS;
    make_runs(&campaign);
    for (int side = 0; side < 2; side++) report_coverage(verifier, side);
    if (verdict->verdict == LAN_DIFFERENT) return;
    verdict->proved = determined && (recurs || campaign.exhausted) && verdict->compared;
    if (!verdict->compared)
        give_up(verifier, pairing->pairs.count ? "no channel had an entry" : "the nets have no channel to compare");
}
