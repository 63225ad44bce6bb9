/* Every engine against the reference interpreter, on generated nets. A failure prints its net, and LANFOLD_FIRST=SEED
 * LANFOLD_SAMPLES=1 repeats it. */
#include "engine/program/program.h"
#include "tests/support/generator.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

enum { UNTIL = 40, MAX_FIRINGS = 3000, PATIENCE = 1500 };

typedef GeneratedNet Generator(Arena *arena, uint64_t seed);

/* A net, and what its run must give. */
typedef struct {
    Arena *arena;
    GeneratedNet generated;
    const Net *net;
    ReferenceOptions options;
    ReferenceRun expected;
} Trial;

static Trial trial_of(Generator *generate, uint64_t seed) {
    Arena *arena = arena_new();
    GeneratedNet generated = generate(arena, seed);
    LanError *error = nullptr;
    Net *net = lan_net_parse(generated.source, strlen(generated.source), text("seed %" G_GUINT64_FORMAT, seed), nullptr,
                             &error);
    assert_no_error(error);
    arena_own(arena, net, (GDestroyNotify)lan_net_free);

    ReferenceOptions options = {.until = UNTIL,
                                .step = seed % 7 ? 0 : 0.75,
                                .seed = seed,
                                .input = generated.input,
                                .max_firings = MAX_FIRINGS,
                                .patience = PATIENCE};
    return (Trial){arena, generated, net, options, reference_run(arena, net, options)};
}

static bool is_error(Fault fault) { return fault != FAULT_NONE && fault != FAULT_STOP; }

static bool is_over_limit(Fault fault) { return fault == FAULT_ENDLESS || fault == FAULT_LOOP; }

static Fault fault_named(const char *message) {
    for (Fault fault = FAULT_OVERFLOW; fault < FAULT_STOP; fault++)
        if (!strncmp(message, fault_text(fault), strcspn(fault_text(fault), "\n"))) return fault;
    FAIL("an unknown fault: %s", message);
}

/* The run of an engine, told as the reference tells its own. */
static ReferenceRun engine_run(const Trial *trial, LanEngine engine) {
    ReferenceRun expected = trial->expected;
    Resolution resolution = trial->net->resolution;
    char *events = nullptr;
    size_t length = 0;
    LanRunOptions options = {
        .engine = {.engine = engine,
                   .input = trial->generated.input ? scratch_file("input.csv", trial->generated.input) : nullptr,
                   .step = trial->options.step,
                   .plugins = (const char *[]){TEST_PLUGIN},
                   .plugin_count = 1,
                   /* The engines also count some of the tokens that they move. */
                   .max_firings = is_over_limit(expected.fault) ? MAX_FIRINGS : 10 * MAX_FIRINGS},
        .until = expected.fault ? UNTIL : g_ascii_strtod(time_numeral(expected.end, resolution).text, nullptr),
        .seed = trial->options.seed,
        .events = open_memstream(&events, &length)};

    LanError *error = nullptr;
    LanResults *results = lan_run(trial->net, &options, &error);
    fclose(options.events);
    ReferenceRun found = {.events = arena_own(trial->arena, events, free)};

    Value end = {};
    if (results) {
        found.fault = results->stopped ? FAULT_STOP : FAULT_NONE;
        end.integer = expected.end;
        if (results->end != units_of((double)expected.end, resolution))
            real_to_ticks(results->end, resolution, &end.integer);
    } else {
        if (!g_str_has_prefix(error->message, "at time ")) assert_no_error(error);
        g_auto(GStrv) parts = g_strsplit(error->message + strlen("at time "), ": ", 2);
        assert_true(value_parse(parts[0], TYPE_TIME, resolution, &end));
        found.fault = fault_named(parts[1]);
    }
    found.end = end.integer;
    lan_results_free(results), lan_error_free(error);
    return found;
}

static const char *ending_text(const Trial *trial, ReferenceRun run) {
    const char *how = run.fault ? fault_text(is_over_limit(run.fault) ? FAULT_ENDLESS : run.fault) : "the horizon";
    return arena_printf(trial->arena, "%.*s at %s", (int)strcspn(how, "\n"), how,
                        time_numeral(run.end, trial->net->resolution).text);
}

/* The entries of the instants before a tick. */
static const char *events_before(const Trial *trial, const char *events, int64_t tick) {
    const char *line = strchr(events, '\n') + 1;
    for (; *line; line = strchr(line, '\n') + 1) {
        g_autofree char *numeral = g_strndup(line, strcspn(line, ","));
        Value time;
        assert_true(value_parse(numeral, TYPE_TIME, trial->net->resolution, &time));
        if (time.integer >= tick) break;
    }
    return arena_text(trial->arena, events, (size_t)(line - events));
}

/* Null if the engine does as it must. */
static const char *difference(const Trial *trial, LanEngine engine) {
    ReferenceRun expected = trial->expected, found = engine_run(trial, engine);
    bool finds_too_fine = found.fault == FAULT_FINE_DELAY || found.fault == FAULT_FINE_TIME;
    bool may_fail_so = finds_too_fine && found.end >= expected.too_fine_since && found.end <= expected.end;
    if (!may_fail_so && !g_str_equal(ending_text(trial, found), ending_text(trial, expected)))
        return text("the run ends with %s, not %s", ending_text(trial, found), ending_text(trial, expected));

    if (is_error(found.fault)) {
        expected.events = events_before(trial, expected.events, found.end);
        found.events = events_before(trial, found.events, found.end);
    }
    const char *right = reaction_from_csv(expected.events), *given = reaction_from_csv(found.events);
    if (g_str_equal(right, given)) return nullptr;

    size_t same = 0;
    while (right[same] == given[same]) same++;
    same -= MIN(same, 40);
    return text("the reaction has\n  %.100s\nin place of\n  %.100s", given + same, right + same);
}

static bool agrees(const Trial *trial, LanEngine engine) {
    const char *found = difference(trial, engine);
    if (found)
        fprintf(stderr, "seed %" G_GUINT64_FORMAT ", engine %s, step %g: %s\n%s%s\n", trial->options.seed,
                lan_engine_name(engine), trial->options.step, found, trial->generated.source,
                trial->generated.input ? trial->generated.input : "");
    return !found;
}

static void assert_interpreters_agree(Generator *generate, unsigned count) {
    unsigned wrong = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++) {
        Trial trial = trial_of(generate, seed);
        wrong += !agrees(&trial, LAN_ENGINE_SCAN) || !agrees(&trial, LAN_ENGINE_INTERPRET);
        arena_release(trial.arena);
    }
    assert_int_equal(wrong, 0);
}

TEST(the_interpreters_follow_the_manual) { assert_interpreters_agree(generate_any_net, sample_count(600)); }

TEST(they_do_so_on_the_shapes_that_modellers_write) { assert_interpreters_agree(generate_net, sample_count(600)); }

/* Compiling is the cost, so only a few nets get the flags that users do. */
TEST(native_code_follows_the_manual) {
    unsigned wrong = 0;
    for (uint64_t seed = first_sample(); seed < first_sample() + (sample_count(600) + 11) / 12; seed++) {
        Trial trial = trial_of(seed % 8 == 5 ? generate_net : generate_any_net, seed);
        compile_quickly(seed % 50 != 1);
        wrong += !agrees(&trial, LAN_ENGINE_NATIVE);
        arena_release(trial.arena);
    }
    assert_int_equal(wrong, 0);
}

enum { CENSUS = 1500 };

typedef struct {
    unsigned lively;
    bool operators[OPERATOR_COUNT], faults[FAULT_STOP + 1];
    GHashTable *opcodes;
} Census;

static void count_in(Census *census, const Trial *trial) {
    ReferenceRun run = trial->expected;
    census->faults[run.fault] = true;
    for (Operator op = 0; op < OPERATOR_COUNT; op++) census->operators[op] |= run.evaluated[op];

    unsigned entries = 0;
    for (const char *at = run.events; *at; at++) entries += *at == '\n';
    if (run.firings < 50 || entries < 15) return;
    census->lively++;

    Program *program = program_lower(trial->net, (LoweringOptions){});
    EACH (operation, program->code) g_hash_table_add(census->opcodes, GUINT_TO_POINTER(operation.op));
    program_free(program);
}

TEST(the_nets_use_the_whole_language_and_most_do_something) {
    skip_if_brief();
    Census census = {.opcodes = arena_pointer_table(test_arena())};
    for (uint64_t seed = 0; seed < CENSUS; seed++) {
        Trial trial = trial_of(generate_any_net, seed);
        count_in(&census, &trial);
        arena_release(trial.arena);
    }
    assert_true(census.lively > CENSUS * 3 / 4);

    const char *unused = unused_production(test_arena(), CENSUS);
    if (unused) FAIL("no net has %s", unused);
    for (Operator op = 0; op < OPERATOR_COUNT; op++)
        if (!census.operators[op] && op != OP_PARAMETER) FAIL("no run evaluates the operator %d", op);
    for (Fault fault = FAULT_OVERFLOW; fault <= FAULT_STOP; fault++)
        if (!census.faults[fault] && fault != FAULT_MEMORY && fault != FAULT_LOG)
            FAIL("no run ends with: %s", fault_text(fault));

    /* Selectors, guards, subscriptions, ballots and deliveries. */
    static const Opcode for_crowds[] = {DO_WAKE_KEYS, DO_WAKE_SLEEPER, DO_SUBSCRIBE, DO_BALLOT_WINNER, DO_DELIVER};
    for (size_t i = 0; i < G_N_ELEMENTS(for_crowds); i++)
        assert_true(g_hash_table_contains(census.opcodes, GUINT_TO_POINTER(for_crowds[i])));
}

RUN_TESTS(T(the_interpreters_follow_the_manual), T(they_do_so_on_the_shapes_that_modellers_write),
          T(native_code_follows_the_manual), T(the_nets_use_the_whole_language_and_most_do_something))
