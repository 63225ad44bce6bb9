/* Pairs two nets, and hands them to the check of the level that is asked for. */
#include "engine/input/arrivals.h"
#include "support/cleanup.h"
#include "verify/verifier.h"

typedef struct {
    LanVerdict verdict; /* first, so that the two share an address */
    Arena *arena;
} OwnedVerdict;

const char *lan_verdict_name(LanVerdictKind verdict) {
    static const char *const names[] = {"equivalent", "different", "inconclusive"};
    return (size_t)verdict < G_N_ELEMENTS(names) ? names[verdict] : nullptr;
}

void lan_verdict_free(LanVerdict *verdict) {
    if (verdict) arena_release(((OwnedVerdict *)verdict)->arena);
}

Arena *verdict_arena(LanVerdict *verdict) { return ((OwnedVerdict *)verdict)->arena; }

static bool have_same_inputs(Verifier *verifier) {
    const Net *const *nets = verifier->pairing.nets;
    for (int side = 0; side < 2; side++) {
        EACH (input, nets[side]->elements) {
            const Element *partner = is_input(input) ? net_find_element(nets[!side], input->name) : nullptr;
            if (!is_input(input) || (partner && is_input(partner))) continue;
            const char *has = arena_printf(verifier->arena, "has the input `%s`", input->name),
                       *lacks = "has no such input";
            verifier->verdict->witness = (LanWitness){.first = side ? lacks : has, .second = side ? has : lacks};
            return false;
        }
    }
    return true;
}

bool prepare_simulators(Verifier *verifier, Pairing *pairing, LoweringOptions lowering) {
    LanEngineOptions options = verifier->options->engine;
    if (lowering.trace && options.engine == LAN_ENGINE_NATIVE) options.engine = LAN_ENGINE_AUTO;
    for (int side = 0; side < 2 && !*verifier->error; side++)
        pairing->simulators[side] =
            arena_own(verifier->scratch, simulator_new(pairing->nets[side], &options, lowering, verifier->error),
                      (GDestroyNotify)simulator_free);
    return !*verifier->error;
}

Trial make_trial(Verifier *verifier, uint64_t seed, const GString *input, Arena *arena) {
    const Net *const *nets = verifier->pairing.nets;
    const char *name = verifier->input ? arrivals_name(&verifier->options->engine) : "generated arrivals";
    Trial trial = {.runs = {{.seed = seed}, {.seed = seed}}, .until = verifier->until, .budget = INT64_MAX};
    for (int side = 0; side < 2 && input; side++)
        trial.runs[side].arrivals =
            arrivals_parse(arena, nets[side], nets[!side], name, input, &verifier->options->engine, verifier->error);
    return trial;
}

void give_up(Verifier *verifier, const char *reason) {
    verifier->verdict->verdict = LAN_INCONCLUSIVE;
    verifier->verdict->reason = reason;
}

/* From here on the second net draws under the names of the first. */
static void pair_by_structure(Verifier *verifier) {
    const Net **nets = verifier->pairing.nets;
    verifier->counterparts = find_counterparts(nets, verifier->options, verifier->scratch);
    Renamings renamings = pair_streams(verifier->counterparts, verifier->options, verifier->scratch);
    EACH (renaming, renamings)
        verifier->has_swapped_streams = verifier->has_swapped_streams || has_stream(nets[0], renaming.value);
    if (renamings.count) {
        nets[1] = with_streams_renamed(nets[1], renamings, verifier->scratch);
        verifier->counterparts = find_counterparts(nets, verifier->options, verifier->scratch);
    }
    list_pairs(verifier, renamings);
}

static bool holds_assumptions(const Net *net, LanError **error) {
    EACH (assumed, net->assumptions)
        if (is_integer(assumed, false))
            return fail(error, assumed->location, "the parameters do not satisfy this `assume`");
    return true;
}

static void compare(Verifier *verifier) {
    static void (*const checks[LAN_LEVELS])(Verifier *) = {compare_exactly, compare_distributions, compare_traces,
                                                           compare_traces};
    LanVerdict *verdict = verifier->verdict;
    verdict->level = verifier->options->preserve;
    for (int side = 0; side < 2; side++)
        if (!holds_assumptions(verifier->pairing.nets[side], verifier->error)) return;

    if (!is_usable_map(verifier->pairing.nets, verifier->options, verifier->error)) return;

    state_scope(verifier);
    if (verdict->level == LAN_EXACT) pair_by_structure(verifier);
    if (!pair_nets(&verifier->pairing, verifier->options, verifier->arena, &verdict->witness, verifier->error))
        verdict->reason = "the option `keep` leaves channels out, and the option `map = A=B` pairs renamed ones";
    else if (have_same_inputs(verifier)) checks[verdict->level](verifier);
    if (verdict->witness.first) verdict->verdict = LAN_DIFFERENT;

    const Net *const *nets = verifier->pairing.nets;
    if (verdict->level == LAN_EXACT && verdict->witness.time && (nets[0]->resamplings || nets[1]->resamplings))
        verdict->reason = arena_printf(verifier->arena,
                                       "the %s net is `resampled`: it has the law of its original, but not its draws; "
                                       "compare them with the option `preserve = distribution`",
                                       nets[1]->resamplings ? "second" : "first");
}

static bool are_usable(const LanVerifyOptions *options, LanError **error) {
    for (size_t i = 0; i < options->map_count; i++) {
        LanSetting pair = options->map ? options->map[i] : (LanSetting){};
        if (!is_given(pair.name ? pair.value : nullptr, "name in the map of channels", error)) return false;
    }
    return is_level(options->preserve, error);
}

/* Pairing by structure is a guess, and must not make a difference where the names make none. */
static LanVerdict *unless_alike_by_name(LanVerdict *verdict, const Net *first, const Net *second,
                                        LanVerifyOptions options) {
    options.by_name_only = true;
    g_autoptr(LanError) error = nullptr;
    LanVerdict *by_name = lan_verify(first, second, &options, &error);
    bool is_better = by_name && by_name->verdict != LAN_DIFFERENT;
    lan_verdict_free(is_better ? verdict : by_name);
    return is_better ? by_name : verdict;
}

LanVerdict *lan_verify(const LanNet *first, const LanNet *second, const LanVerifyOptions *options, LanError **error) {
    static const LanVerifyOptions defaults = {};
    if (!options) options = &defaults;
    if (!is_given(first, "first net", error) || !is_given(second, "second net", error) || !are_usable(options, error))
        return nullptr;

    int64_t began = g_get_monotonic_time();
    Arena *arena = arena_new();
    OwnedVerdict *owned = NEW(arena, OwnedVerdict);
    owned->arena = arena;
    g_autoptr(GString) input = arrivals_text(&options->engine, error);
    Verifier verifier = {.options = options,
                         .verdict = &owned->verdict,
                         .arena = arena,
                         .scratch = arena_new(),
                         .error = error,
                         .pairing.nets = {first, second},
                         .input = input,
                         .generates_input = !input && net_has_inputs(first),
                         .until = NEVER / 2};
    if (options->has_until) ticks_from_option(first, options->until, "the option `until`", &verifier.until, error);
    if (!*error) compare(&verifier);
    arena_release(verifier.scratch);
    owned->verdict.seconds = 1e-6 * (double)(g_get_monotonic_time() - began);
    if (*error) {
        arena_release(arena);
        return nullptr;
    }

    bool may_be_misled = verifier.has_swapped_streams && owned->verdict.verdict == LAN_DIFFERENT &&
                         !options->by_name_only && !options->map_count;
    return may_be_misled ? unless_alike_by_name(&owned->verdict, first, second, *options) : &owned->verdict;
}
