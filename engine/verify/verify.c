/* Chooses the runs that two nets are compared on, and gives the verdict. */
#include "engine/arrivals.h"
#include "engine/verify/inputs.h"
#include "engine/verify/lockstep.h"
#include "model/support/files.h"

enum { DEFAULT_SEEDS = 5, DEFAULT_BUDGET = 4000000 };

typedef struct {
    LanVerdict verdict; /* first, so that the two share an address */
    Arena *arena;
} OwnedVerdict;

typedef struct {
    const LanVerifyOptions *options;
    LanVerdict *verdict;
    Arena *arena, *scratch;
    LanError **error;
    Pairing pairing;
    GString *input;
    bool generates_input;
    int64_t until;
} Verifier;

const char *lan_verdict_name(LanVerdictKind verdict) {
    static const char *const names[] = {"equivalent", "different", "inconclusive"};
    return names[verdict];
}

void lan_verdict_free(LanVerdict *verdict) {
    if (verdict) arena_release(((OwnedVerdict *)verdict)->arena);
}

static bool have_same_inputs(Verifier *verifier) {
    const Net *const *nets = verifier->pairing.nets;
    for (int side = 0; side < 2; side++) {
        EACH (input, nets[side]->elements) {
            const Element *partner = is_input(input) ? net_find_element(nets[!side], input->name) : NULL;
            if (!is_input(input) || (partner && is_input(partner))) continue;
            const char *has = arena_printf(verifier->arena, "has the input `%s`", input->name),
                       *lacks = "has no such input";
            verifier->verdict->witness = (LanWitness){.first = side ? lacks : has, .second = side ? has : lacks};
            return false;
        }
    }
    return true;
}

/* An error that made-up arrivals or a horizon of our own choosing brought about is not the user's. */
static bool is_excused(const Verifier *verifier, const TrialResult *result) {
    return verifier->generates_input || (!verifier->options->has_until && result->fault == FAULT_CLOCK);
}

static void try_seed(Verifier *verifier, unsigned number, unsigned seeds) {
    const Pairing *pairing = &verifier->pairing;
    LanVerdict *verdict = verifier->verdict;
    uint64_t seed = verifier->options->seed + number;
    g_autoptr(GString) generated = verifier->generates_input ? generate_inputs(pairing->nets, seed, number) : NULL;
    const GString *input = generated ? generated : verifier->input;
    Arena *arena = arena_new();
    Trial trial = {.until = verifier->until,
                   .budget = verifier->options->has_until ? INT64_MAX : DEFAULT_BUDGET / MIN(seeds, DEFAULT_SEEDS)};
    for (int side = 0; side < 2; side++) {
        trial.runs[side] = (RunSetup){.seed = seed, .recording = true};
        if (input)
            trial.runs[side].arrivals = arrivals_parse(
                arena, pairing->nets[side], pairing->nets[!side],
                generated ? "generated arrivals" : verifier->options->engine.input, input, verifier->error);
    }
    TrialResult result = *verifier->error ? (TrialResult){0} : run_trial(pairing, &trial, verifier->arena);
    arena_release(arena);
    verdict->runs++;
    verdict->compared += result.compared;
    verdict->proved = result.exhausted && result.end == TRIAL_SAME;
    if (result.end == TRIAL_DIFFERENT) {
        verdict->verdict = LAN_DIFFERENT;
        verdict->witness = result.witness;
        verdict->witness.input = generated ? arena_join(verifier->arena, "", generated->str) : NULL;
    }
    if (result.end == TRIAL_FAILED && !is_excused(verifier, &result)) *verifier->error = g_steal_pointer(&result.error);
    lan_error_free(result.error);
}

static bool draws(const Verifier *verifier) {
    return simulator_program(verifier->pairing.simulators[0])->streams.count ||
           simulator_program(verifier->pairing.simulators[1])->streams.count;
}

static void compare(Verifier *verifier) {
    const LanVerifyOptions *options = verifier->options;
    LanVerdict *verdict = verifier->verdict;
    Pairing *pairing = &verifier->pairing;
    for (int side = 0; side < 2; side++) {
        pairing->simulators[side] = simulator_new(pairing->nets[side], &options->engine, false, verifier->error);
        if (!pairing->simulators[side]) return;
        arena_own(verifier->scratch, pairing->simulators[side], (GDestroyNotify)simulator_free);
    }
    unsigned seeds = !draws(verifier) && !verifier->generates_input ? 1
                     : options->seeds                               ? options->seeds
                                                                    : DEFAULT_SEEDS;
    for (int side = 0; side < 2 && options->has_until; side++)
        simulator_expect(pairing->simulators[side],
                         (double)verifier->until * seeds * (double)pairing->scales[0] / (double)pairing->scales[side]);
    for (unsigned i = 0; i < seeds && verdict->verdict != LAN_DIFFERENT && !*verifier->error; i++)
        try_seed(verifier, i, seeds);
    verdict->proved &= !draws(verifier) && !net_has_inputs(pairing->nets[0]) && verdict->compared;
    for (int side = 0; side < 2; side++) verdict->engines[side] = simulator_engine(pairing->simulators[side]);
    if (verdict->verdict == LAN_DIFFERENT || verdict->compared) return;
    verdict->verdict = LAN_INCONCLUSIVE;
    verdict->reason = pairing->pairs.count ? "no channel had an entry" : "the nets have no channel to compare";
}

LanVerdict *lan_verify(const LanNet *first, const LanNet *second, const LanVerifyOptions *options, LanError **error) {
    static const LanVerifyOptions defaults = {.seed = 1};
    Arena *arena = arena_new();
    OwnedVerdict *owned = NEW(arena, OwnedVerdict);
    owned->arena = arena;
    if (!options) options = &defaults;
    g_autoptr(GString) input = options->engine.input ? read_whole_file(options->engine.input, error) : NULL;
    Verifier verifier = {.options = options,
                         .verdict = &owned->verdict,
                         .arena = arena,
                         .scratch = arena_new(),
                         .error = error,
                         .pairing.nets = {first, second},
                         .input = input,
                         .generates_input = !input && net_has_inputs(first),
                         .until = NEVER / 2};
    if (options->has_until) ticks_from_option(first, options->until, "--until", &verifier.until, error);
    if (!*error && pair_nets(&verifier.pairing, arena, &owned->verdict.witness, error) && have_same_inputs(&verifier))
        compare(&verifier);
    else owned->verdict.verdict = LAN_DIFFERENT;
    arena_release(verifier.scratch);
    if (!*error) return &owned->verdict;
    arena_release(arena);
    return NULL;
}
