/* Draws keep their bits: from release to release, on every engine, and in vectors of every width. */
#include "engine/runtime/fills.h"
#include "engine/simulator.h"
#include "tests/support/support.h"

static const LanEngine ENGINES[] = {LAN_ENGINE_SCAN, LAN_ENGINE_INTERPRET, LAN_ENGINE_NATIVE};

static const Net *all_draws(void) { return read_net(SOURCE_DIR "/tests/engine/draws.lan", ""); }

/* A line for each channel: its name, how many entries it has, and the start of their SHA-256. */
static const char *digests_of(const char *reaction) {
    g_autoptr(GString) lines = g_string_new(nullptr);
    g_auto(GStrv) channels = g_strsplit(reaction, "; ", -1);
    for (char **channel = channels; *channel; channel++) {
        char *entries = *channel;
        const char *name = strsep(&entries, ":");
        size_t count = 0;
        for (const char *at = entries; *at; at++) count += *at == '=';

        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, entries, -1);
        g_string_append_printf(lines, "%s %zu %.16s\n", name, count, digest);
    }
    return text("%s", lines->str);
}

/* Stored results must stay reproducible. The expected digests are those of commit 1938436, and are never to change. */
TEST(every_distribution_keeps_its_values) {
    g_auto(GStrv) expected = g_strsplit(file_text(SOURCE_DIR "/tests/engine/draws.expected"), "\n", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        g_auto(GStrv) found = g_strsplit(digests_of(reaction(all_draws(), ENGINES[i], 3000)), "\n", -1);
        assert_int_equal(g_strv_length(found), g_strv_length(expected));
        for (size_t line = 0; expected[line]; line++) assert_string_equal(found[line], expected[line]);
    }
}

typedef struct {
    StepKind kind;
    Value a, b, c;
} StepCase;

#define STEP_ON_ONE(name, ...) \
    case STEP_##name: __VA_ARGS__; break;

static Value step_on_one(StepKind kind, Value D, Value A, Value B, Value C) {
    switch (kind) { DRAW_STEPS(STEP_ON_ONE) }
    return D;
}

/* The input is a stream's bits, or what `prepare` makes of them. */
static void assert_same_in_vectors(StepCase step, double prepare(uint64_t bits)) {
    const Value words[] = {step.a, step.b, step.c};
    Value steps[DRAW_STEP_WORDS];
    write_step(steps, (DrawStep){step.kind, 0, 1, 2});

    uint64_t random = 1;
    for (unsigned round = 0; round < sample_count(200); round++) {
        size_t count = VECTOR_LANES * (size_t)(1 + round % (LONGEST_BLOCK / VECTOR_LANES));
        uint64_t given[LONGEST_BLOCK], expected[LONGEST_BLOCK], found[LONGEST_BLOCK];
        for (size_t lane = 0; lane < count; lane++) {
            uint64_t bits = spawn_bits(&random);
            given[lane] = prepare ? bits_of(prepare(bits)) : bits;
            expected[lane] = step_on_one(step.kind, (Value){.bits = given[lane]}, step.a, step.b, step.c).bits;
        }

        Batch batch = {count, .steps = steps, .step_count = 1, .words = words};
        for (Vectors vectors = VECTORS_PORTABLE; vectors <= VECTORS_AVX512; vectors++) {
            memcpy(found, given, count * sizeof *found);
            batch_maker(vectors)(&batch, found);
            if (memcmp(found, expected, count * sizeof *found) != 0)
                FAIL("step %d by %g differs in vectors of kind %d", step.kind, step.a.real, vectors);
        }
    }
}

static StepCase by(StepKind kind, double a, double b, double c) {
    return (StepCase){kind, {.real = a}, {.real = b}, {.real = c}};
}

static double unit(uint64_t bits) { return unit_of(bits); }

/* Of either sign, and past both ends of the range of the exponential function. */
static double exponent(uint64_t bits) { return 1600 * (unit_of(bits) - 0.5); }

static double any_real(uint64_t bits) {
    static const double rare[] = {0, -0.0, NAN, INFINITY, -INFINITY, 0x1p-1074, -0x1p-1074, 0x1p63, -0x1p63, 0.5, 1.5};
    return bits % 4 ? ldexp(exponent(bits), (int)(bits % 127) - 63) : rare[bits / 4 % G_N_ELEMENTS(rare)];
}

static double any_size(uint64_t bits) { return fabs(any_real(bits)); }

/* Whole blocks of these take the short way to ticks. */
static double ordinary_size(uint64_t bits) { return ldexp(1 + unit(bits), (int)(bits % 20)); }

static double near_a_half(uint64_t bits) {
    double half = (double)(1 + (bits >> (14 + bits % 50))) + 0.5;
    return nextafter(half, half + (double)(bits / 64 % 3) - 1);
}

TEST(samplers_give_the_same_bits_in_vectors) {
    static const double shapes[] = {0.002, 0.3, 1, 2, 40.5, 1e9}, means[] = {0, 0.7, 9.99, 10, 17, 3000, 9e11};
    assert_same_in_vectors(by(STEP_UNIT, 0, 0, 0), nullptr);
    assert_same_in_vectors(by(STEP_STANDARD_EXPONENTIAL, 0, 0, 0), nullptr);
    assert_same_in_vectors(by(STEP_STANDARD_NORMAL, 0, 0, 0), nullptr);
    assert_same_in_vectors((StepCase){STEP_UNIFORM_INT, {-3}, {INT64_MAX}}, nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        assert_same_in_vectors(by(STEP_STANDARD_GAMMA, shapes[i], 0, 0), nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) assert_same_in_vectors(by(STEP_BETA, shapes[i], 0.7, 0), nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++) assert_same_in_vectors(by(STEP_POISSON, means[i], 0, 0), nullptr);
}

TEST(other_steps_give_the_same_bits_in_vectors) {
    assert_same_in_vectors(by(STEP_LOGARITHM, 0, 0, 0), unit);
    for (StepKind kind = STEP_EXPONENTIAL; kind < STEP_AS_DELAY; kind++)
        if (kind != STEP_UNIFORM_INT) assert_same_in_vectors(by(kind, 0.3, 1.7, 4.1), unit);
    assert_same_in_vectors((StepCase){STEP_RANK, {.real = 0.4}, {1}}, unit);
    assert_same_in_vectors(by(STEP_LOGNORMAL, 0.3, 1.1, 0), exponent);
    assert_same_in_vectors(by(STEP_EXP_OF_QUOTIENT, 1.1, 0, 0), exponent);
    assert_same_in_vectors(by(STEP_EXP_OF_QUOTIENT, 1, 0, 0), any_real);
    assert_same_in_vectors(by(STEP_AS_WAIT, 0, 0, 0), any_size);
    assert_same_in_vectors(by(STEP_AS_WAIT, 0, 0, 0), ordinary_size);
    assert_same_in_vectors(by(STEP_AS_WAIT, 0, 0, 0), near_a_half);
    for (int64_t ticks = 1; ticks <= 1000000000; ticks *= 1000) {
        assert_same_in_vectors((StepCase){STEP_AS_DELAY, {ticks}}, any_real);
        assert_same_in_vectors((StepCase){STEP_AS_DELAY, {ticks}}, ordinary_size);
        assert_same_in_vectors((StepCase){STEP_AS_TIME, {ticks}}, any_real);
    }
}

TEST(rounding_and_scaling_are_those_of_the_c_library) {
    uint64_t random = 1;
    for (unsigned i = 0; i < sample_count(200000); i++) {
        double x = 2 * exponent(spawn_bits(&random)), near_one = 0.7 + 0.72 * unit_of(spawn_bits(&random));
        assert_true(small_floor(x) == floor(x) && small_floor(floor(x)) == floor(x));
        assert_int_equal(bits_of(times_power_of_two(near_one, floor(x))), bits_of(ldexp(near_one, (int)floor(x))));
    }
    assert_true(portable_exp(NAN) == 0 && portable_exp(-INFINITY) == 0 && portable_exp(710) == INFINITY);
}

static const char *fault_of(const char *source, LanEngine engine) {
    const char *found = reaction(parse(source), engine, 9e9);
    assert_contains(found, "error: ");
    return found;
}

/* A block works out values long before their turn, but a fault among them must wait for it. */
TEST(a_fault_comes_at_the_draw_that_has_it) {
    static const char *const cases[][2] = {
        {"after uniform(-0.001, 1)", "at time 198.567410032: the delay is negative"},
        {"after 1; do { observe x = time(-pareto(0.3, 1)) }", "at time 142: clock overflow"},
        {"after exponential(1e-7)", "at time 0: this delay, or its mean"},
        {"after 1; do { if now > 700 { observe x = gamma(0, 1) } }", "at time 701: a parameter"},
        {"after 1; do { observe x = lognormal(0, if now < 700 then 1 else -1) }", "at time 700: a parameter"},
        {"after 1; do { if now > 700 { observe x = discrete(0, 0) } }", "at time 701: a parameter"},
        {"after 1; do { if now > 700 { observe x = discrete(1, -1) } }", "at time 701: a weight"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *source = text("transition t { %s }", cases[i][0]);
        assert_contains(fault_of(source, LAN_ENGINE_SCAN), cases[i][1]);
        assert_contains(fault_of(source, LAN_ENGINE_INTERPRET), cases[i][1]);
    }
}

TEST(a_drawn_time_past_the_end_of_the_clock_is_never) {
    static const struct {
        const char *delay;
        double last_firing;
    } cases[] = {{"pareto(0.3, 1)", 518030698.07203659}, {"exponential(3e9)", 5769007233.724754976}};
    for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(cases); j++) {
            const Net *net = parse(text("transition t { after %s; do { observe x = 1 } }", cases[j].delay));
            const LanResults *results =
                results_with(net, (LanRunOptions){.engine.engine = ENGINES[i], .until = 9e9, .seed = 1});
            assert_near(results->dead_since, cases[j].last_firing, 1e-5);
        }

        const Net *net = parse("transition t { after 1; do { if time(pareto(0.3, 1)) == never { observe x = 1 } } }");
        assert_string_equal(reaction(net, ENGINES[i], 142), "x: 142=1");
    }
}

/* The tallies of a run whose streams have that grain. The delays are spared, as some would all become 0. */
static GBytes *tallies_with_grain(const Net *net, LanEngine engine, double grain) {
    LanError *error = nullptr;
    Simulator *simulator =
        simulator_new(net, &(LanEngineOptions){.engine = engine}, (LoweringOptions){.checking = true}, &error);
    assert_no_error(error);
    const Program *program = simulator_program(simulator);
    double *grains = NEW_ARRAY(test_arena(), double, program->streams.count);
    for (uint32_t i = 0; i < program->streams.count; i++)
        grains[i] = strstr(program->streams.items[i].name, "_delay") ? 0 : grain;

    Machine *machine = run_start(simulator, (RunSetup){.seed = 1, .grains = grains});
    RunState state = RUN_PAUSED;
    while (state == RUN_PAUSED) state = run_advance(simulator, machine, INT64_C(600000000000));
    assert_int_equal(state, RUN_AT_HORIZON);

    GByteArray *tallies = g_byte_array_new();
    EACH (channel, net->channels)
        g_byte_array_append(tallies, (const guint8 *)&machine->words[program->tallies[channel->id]],
                            TALLY_WORDS * sizeof(Value));
    machine_free(machine);
    simulator_free(simulator);
    return g_byte_array_free_to_bytes(tallies);
}

TEST(blocks_distort_draws_as_single_draws_do) {
    const Net *net = all_draws();
    g_autoptr(GBytes) undistorted = tallies_with_grain(net, LAN_ENGINE_INTERPRET, 0);
    for (Distortion distortion = DISTORT_COARSE; distortion <= DISTORT_LOW; distortion++) {
        g_autoptr(GBytes) single = tallies_with_grain(net, LAN_ENGINE_SCAN, distortion);
        g_autoptr(GBytes) in_blocks = tallies_with_grain(net, LAN_ENGINE_INTERPRET, distortion);
        assert_true(g_bytes_equal(single, in_blocks));
        assert_false(g_bytes_equal(single, undistorted));
    }
}

/* The share of gamma variates that find their value ready, when the shape is one of so many. */
static double share_from_variants(uint64_t shapes) {
    enum { BLOCK = STREAM_WORDS, WORDS = BLOCK + BLOCK_STEPS, TAKEN = 200000 };
    Machine *machine = machine_new((Value[WORDS]){{0}}, WORDS, &FILLS);
    if (!machine) FAIL("no memory");
    write_block_plan(machine->words + BLOCK, (BlockPlan){.capacity = LONGEST_BLOCK});
    Value variants[VARIANTS_WORDS] = {[VARIANTS_BLOCK].bits = BLOCK, [VARIANTS_KIND].bits = STEP_STANDARD_GAMMA};

    uint64_t random = 1, ready = 0;
    for (uint64_t position = 0; position < TAKEN; position++) {
        Value shape = {.real = (double)(1 + spawn_bits(&random) % shapes)}, none = {};
        Value found = variant_value(machine, variants, position, shape, none);
        uint64_t bits = stream_next(machine->words);
        assert_int_equal(found.bits, bits_of(standard_gamma(bits, shape.real)));

        const Value *variant = variants[VARIANTS_SLOTS].row ? variant_slot(variants, shape, none) : nullptr;
        ready += variant && variant_is_for(variant, shape, none) && window_holds(variant + VARIANT_WINDOW, position);
    }
    machine_free(machine);
    return (double)ready / TAKEN;
}

TEST(a_few_classes_earn_variants_and_a_continuum_does_not) {
    for (uint64_t shapes = 1; shapes <= 8; shapes++) assert_true(share_from_variants(shapes) > 0.9);
    assert_true(share_from_variants(1000) == 0);
}

RUN_TESTS(T(every_distribution_keeps_its_values), T(samplers_give_the_same_bits_in_vectors),
          T(other_steps_give_the_same_bits_in_vectors), T(rounding_and_scaling_are_those_of_the_c_library),
          T(a_fault_comes_at_the_draw_that_has_it), T(a_drawn_time_past_the_end_of_the_clock_is_never),
          T(blocks_distort_draws_as_single_draws_do), T(a_few_classes_earn_variants_and_a_continuum_does_not))
