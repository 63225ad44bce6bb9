/* The level `exact`: a proof if there is one, which runs to make, and what they covered. */
#include "verify/verifier.h"

enum { DEFAULT_EFFORT = 16000000, SHORT_RUNS = 16, FIRST_BUDGET = 2000, SIZES = 6, MOST_RUNS = 400000 };
enum { ELEMENTS_IN_CACHE = 10000, LARGEST_SLOWDOWN = 8 };
enum { ARRIVAL_COST = 2, BUDGET_PER_ARRIVAL = 60, FEWEST_ARRIVALS = 40, MOST_ARRIVALS = 2000 };

enum { AIMED_RUNS = 32, LONG_RUN_FACTOR = 2, RUNS_PER_RECKLESS_ONE = 8 };
static constexpr double SOLVER_SECONDS = 4;

typedef struct {
    Verifier *verifier;
    int64_t budget, spent;
    bool draws, exhausted;
    const Doubt *doubt; /* while runs aim at one */

    unsigned plain_runs, plain_failures; /* of those without forced ties */
    bool has_sought_safety;
    const Values *safe;
} Campaign;

static uint32_t uncovered_count(const Pairing *pairing) {
    uint32_t count = 0;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < simulator_program(pairing->simulators[side])->marks.count; i++)
            count += !pairing->covered[side][i];
    return count;
}

/* Every other set of arrivals aims at the constants of the events that have something left uncovered. A few do not keep
 * to the values that are safe, as those are only a guess. */
static GString *arrivals_for(const Campaign *campaign, uint64_t seed, int64_t budget, Arena *arena) {
    const Pairing *pairing = &campaign->verifier->pairing;
    unsigned number = campaign->verifier->verdict->runs;
    InputPlan plan = {seed, number, (unsigned)CLAMP(budget / BUDGET_PER_ARRIVAL, FEWEST_ARRIVALS, MOST_ARRIVALS),
                      .doubt = campaign->doubt,
                      .safe = scramble(number, 1) % RUNS_PER_RECKLESS_ONE ? campaign->safe : nullptr};
    for (int side = 0; side < 2 && number / 2 % 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        for (uint32_t i = 0; i < program->marks.count; i++)
            if (!pairing->covered[side][i]) PUSH(arena, plan.aims, (Element *)program->marks.items[i].event);
    }
    return generate_inputs(pairing->nets, &plan);
}

/* An error that made-up arrivals or coarse draws brought about is not the user's. */
static bool is_excused(const Verifier *verifier, Probe probe) { return verifier->generates_input || probe.ties; }

static void note_failure(Campaign *campaign, Probe probe, const LanError *error) {
    Verifier *verifier = campaign->verifier;
    LanScope *scope = &verifier->verdict->scope;
    scope->failed_runs++;
    campaign->plain_failures += !probe.ties;
    if (!scope->failure) scope->failure = arena_printf(verifier->arena, "on line %u %s", error->line, error->message);
    if (!verifier->generates_input || campaign->has_sought_safety) return;

    campaign->has_sought_safety = true;
    campaign->safe = find_safe_values(verifier, campaign->budget / 4, &campaign->spent);
}

static void count_costs(const Verifier *verifier, const TrialResult *result) {
    LanVerdict *verdict = verifier->verdict;
    LanScope *scope = &verdict->scope;
    scope->longest_time =
        fmax(scope->longest_time, units_of((double)result->reached, verifier->pairing.nets[0]->resolution));
    scope->longest_tokens = MAX(scope->longest_tokens, result->most_entries);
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
    g_autoptr(GString) generated =
        verifier->generates_input ? arrivals_for(campaign, probe.seed, budget, arena) : nullptr;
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
    campaign->plain_runs += !probe.ties;
    count_costs(verifier, &result);

    if (result.end == TRIAL_DIFFERENT) report_difference(verifier, probe, result);
    if (result.end == TRIAL_FAILED && is_excused(verifier, probe)) note_failure(campaign, probe, result.error);
    else if (result.end == TRIAL_FAILED) *verifier->error = g_steal_pointer(&result.error);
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

/* Arrivals can bring the attributes and the time that a doubt names. Anything else takes a long run. */
static void aim_runs(Campaign *campaign, const Doubt *doubt) {
    const Verifier *verifier = campaign->verifier;
    bool going = verifier->verdict->verdict != LAN_DIFFERENT && !*verifier->error;
    campaign->doubt = doubt;
    for (unsigned run = 0; run < AIMED_RUNS && going && verifier->generates_input; run++)
        going = make_run(campaign, run % 4 == 3, MAX(campaign->budget / AIMED_RUNS / 4, FIRST_BUDGET));
    if (going && campaign->draws) make_run(campaign, false, LONG_RUN_FACTOR * campaign->budget);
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

static double effort_of_check(const LanVerifyOptions *options) { return options->effort > 0 ? options->effort : 1; }

/* With the user's own arrivals, what other arrivals could do is no doubt. */
static Proof try_proof(const Verifier *verifier) {
    const LanVerifyOptions *options = verifier->options;
    if (options->sampled || options->seeds) return (Proof){PROOF_UNRELATED};

    ProofOptions proving = {SOLVER_SECONDS * fmax(effort_of_check(options), 1), .seeks_doubts = !verifier->input};
    Proof proof = prove(verifier->counterparts, proving, verifier->arena);
    return proof.end == PROOF_HOLDS || !verifier->input ? proof : (Proof){PROOF_UNRELATED};
}

static void name_cause(Verifier *verifier, const Proof *proof) {
    LanVerdict *verdict = verifier->verdict;
    if (proof->end == PROOF_OF_ORDER)
        verdict->reason =
            arena_printf(verifier->arena, "their events do the same, so the cause is %s", proof->doubt.text);
    else if (proof->end == PROOF_HOLDS)
        verdict->reason =
            "the nets were proved to do the same, so one has met a limit on memory, firings or the fineness of delays";
    else if (!verdict->reason && proof->end != PROOF_LEFT_TO_RUNS) verdict->reason = proof->doubt.text;
}

/* A `min` or a `max` that only guards a range is never covered. */
static bool has_covered_enough(const Pairing *pairing) {
    bool has_covered = true;
    for (int side = 0; side < 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        EACH_AT (mark, program->marks)
            has_covered &= pairing->covered[side][mark - program->marks.items] || strstr(mark->suffix, "`min`") ||
                           strstr(mark->suffix, "`max`");
    }
    return has_covered;
}

static void judge_unproved(const Campaign *campaign, const Proof *proof) {
    Verifier *verifier = campaign->verifier;
    const LanScope *scope = &verifier->verdict->scope;
    if (2 * campaign->plain_failures > campaign->plain_runs)
        give_up(verifier,
                arena_printf(verifier->arena,
                             "most runs ended in an error, the first %s; say with `assume` what arrivals satisfy",
                             scope->failure));
    else if (proof->doubt.text && (proof->end != PROOF_LEFT_TO_RUNS || !has_covered_enough(&verifier->pairing)))
        give_up(verifier, arena_printf(verifier->arena,
                                       "%s%s. The runs neither showed a difference nor could rule it out; the option "
                                       "`sampled` accepts on runs alone",
                                       proof->end == PROOF_OF_ORDER ? "they may differ by " : "", proof->doubt.text));
}

static Campaign campaign_new(Verifier *verifier) {
    Pairing *pairing = &verifier->pairing;
    Campaign campaign = {verifier, (int64_t)(DEFAULT_EFFORT * effort_of_check(verifier->options))};
    for (int side = 0; side < 2; side++) {
        const Program *program = simulator_program(pairing->simulators[side]);
        pairing->covered[side] = NEW_ARRAY(verifier->scratch, bool, program->marks.count);
        campaign.draws |= program->streams.count > 0;
    }

    /* A large net misses the cache, so that each firing costs more. */
    campaign.budget /= MIN(1 + pairing->nets[0]->elements.count / ELEMENTS_IN_CACHE, LARGEST_SLOWDOWN);
    return campaign;
}

/* What is proved is still run for a short while, for its costs and for what no proof covers. */
void compare_exactly(Verifier *verifier) {
    Pairing *pairing = &verifier->pairing;
    LanVerdict *verdict = verifier->verdict;
    if (!prepare_simulators(verifier, pairing, (LoweringOptions){.checking = true})) return;

    verifier->ties = plan_ties(pairing->nets, verifier->scratch);
    Campaign campaign = campaign_new(verifier);
    Proof proof = try_proof(verifier);
    bool determined = !campaign.draws && !net_has_inputs(pairing->nets[0]);
    bool recurs = determined && proof.end != PROOF_HOLDS && joint_state_recurs(pairing, campaign.budget / SHORT_RUNS);
    if (recurs || proof.end == PROOF_HOLDS) campaign.budget /= SHORT_RUNS;
    bool has_aim = proof.doubt.text && (proof.end == PROOF_FAILS || proof.end == PROOF_UNRELATED);
    if (has_aim && campaign.draws) campaign.budget /= 2;

    for (int side = 0; side < 2; side++)
        simulator_expect_firings(pairing->simulators[side],
                                 (double)campaign.budget / 2 * (has_aim ? 1 + LONG_RUN_FACTOR : 1));
    make_runs(&campaign);
    if (has_aim) aim_runs(&campaign, &proof.doubt);
    for (int side = 0; side < 2; side++) report_coverage(verifier, side);
    if (verdict->verdict == LAN_DIFFERENT) name_cause(verifier, &proof);
    if (verdict->verdict == LAN_DIFFERENT) return;

    if (!verdict->compared) {
        give_up(verifier, pairing->pairs.count ? "no channel had an entry" : "the nets have no channel to compare");
        return;
    }
    if (proof.end == PROOF_HOLDS)
        verdict->proof = proof.needed_solver || !have_same_skeleton(verifier->counterparts) ? "induction" : "text";
    else if (determined && (recurs || campaign.exhausted)) verdict->proof = "recurrence";
    else judge_unproved(&campaign, &proof);
    verdict->proved = verdict->proof;
}
