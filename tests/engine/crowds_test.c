/* Many events that listen to one queue or register, or stand in one choice: the same reaction as by scanning, for a
 * number of routines run that does not grow with the crowd. */
#include "engine/backends/c_source.h"
#include "engine/backends/interpreter.h"
#include "engine/simulator.h"
#include "tests/support/support.h"

static const char *one_of(uint64_t *random, const char *const *texts, size_t count) {
    return texts[spawn_bits(random) % count];
}

#define ONE_OF(random, ...) \
    one_of(random, (const char *const[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

static const char *conjunct(uint64_t *random) {
    return ONE_OF(random, "level == i", "level != i", "level >= i", "i > level", "level <= i % 5", "level > 3",
                  "k == i", "k == i % 2", "i == k + level", "k < i", "(k == i or k == i + 2)", "k % 2 == 0", "open",
                  "not shut", "own[i] < 2", "cells[i] > 0", "cells[level] == i % 3", "cells[k] == i % 4",
                  "count(hub) > i % 4", "count(pool) == i % 3", "x < i / 4", "x == i / 2", "head(hub).k == i",
                  "now >= i", "now >= 9", "now - born >= 2", "(level == i or own[i] == 1)", "level + own[i] > 9",
                  "div(40, level + rare) > 3", "cells[level + 40 * (1 - rare)] >= 0");
}

static const char *condition(uint64_t *random) {
    switch (spawn_bits(random) % 4) {
    case 0: return "";
    case 1: return text("; when %s and %s", conjunct(random), conjunct(random));
    default: return text("; when %s", conjunct(random));
    }
}

static const char *member(uint64_t *random, unsigned family) {
    const char *from =
        ONE_OF(random, "hub", "hub", "hub", "hub, pool", "mine[i], pool", "pool, mine[i]", "mine[i], hub",
               "hub, mine[i]", "mine[i]", "2 hub", "(1 + i % 3) hub", "hub, hub", "hub where k == i",
               "hub where k == i % 2", "hub where k == i or 3 == k", "hub where k == i and now >= born + 1",
               "hub where k < level, pool", "pool, hub where k == i", "hub, mine[i]; match k");
    const char *to = ONE_OF(random, "out", "out", "narrow", "narrow, out", "2 narrow", "back");
    const char *effect = ONE_OF(random, "", "", "; own[i] = (own[i] + 1) % 3", "; level = (level + i) % 21",
                                "; cells[i] = (cells[i] + 1) % 4", "; cells[k] = level % 4", "; shut = not shut");
    const char *weight =
        ONE_OF(random, "", "", "", "", "; weight i", "; weight 1 / i", "; weight 0.1 among all", "; weight cells[i]",
               "; weight (k + i) % 3", "; weight count(mine[i]) / (level + rare)");
    const char *clauses =
        text("from %s; to %s%s%s", from, to, condition(random), ONE_OF(random, "", "", "", "; priority i % 2"));
    const char *statements = text("observe seen = 100 * %u + i; observe kind = k%s", family, effect);

    switch (spawn_bits(random) % 5) {
    case 0:
        return text(
            "transition t%u[i] { %s; %s; do { %s } }", family, clauses,
            ONE_OF(random, "rate 0.2", "rate 0.1 * k", "rate count(hub) / 9", "after 1", "after uniform_int(1, 3)"),
            statements);
    case 1:
    case 2: return text("transition t%u[i] { %s%s; do { %s } }", family, clauses, weight, statements);
    default:
        return text("activity t%u[i] { %s%s; servers %s; delay %s; start { %s } }", family, clauses, weight,
                    ONE_OF(random, "1", "1", "2"),
                    ONE_OF(random, "uniform_int(0, 9)", "exponential(5)", "3; pause when level == i"), statements);
    }
}

static const char *crowded_net(uint64_t seed) {
    uint64_t random = scramble(seed, 17);
    const char *members = "";
    for (unsigned family = 0, count = 1 + (unsigned)(spawn_bits(&random) % 3); family < count; family++) {
        const char *joint = ONE_OF(&random, "\n", " }\nfor i in 1..size { ");
        members = text("%s%s%s", members, joint, member(&random, family));
    }

    const char *size = ONE_OF(&random, "4", "7", "18", "34", "34"),
               *order = ONE_OF(&random, "", "", " lifo", " by k % 3");
    const char *watch =
        ONE_OF(&random, "", "", "watch w[i] = level == i", "watch w[i] = cells[i]", "watch w[i] = count(hub) > i");
    const char *gap = ONE_OF(&random, "exponential(0.3)", "uniform_int(0, 1)", "1");
    return text(
        "const size = %s; token { k: int, born: time }; output out\n"
        "queue hub%s; queue pool initial 2; queue narrow capacity 3; queue back\n"
        "register level = 1; register x = 0.0; register shut = false; register rare = 1\n"
        "register cells: int[35] = 1; gate open = not shut and level < 15\n"
        "activity source { to hub; servers 1; delay %s; finish { born = now; k = uniform_int(0, size) } }\n"
        "activity stir { servers 1; delay uniform_int(0, 2); finish { level = uniform_int(0, 20); shut = "
        "bernoulli(0.3)\n"
        "  x = if bernoulli(0.1) then sqrt(-1.0 - level) else uniform_int(0, 9) / 2; cells[uniform_int(0, 34)] = "
        "uniform_int(0, 3)\n"
        "  rare = if now > 45 and bernoulli(0.2) then 0 else 1 } }\n"
        "activity refill { to pool; servers 1; delay uniform_int(0, 3) }; activity drain { from narrow; servers 1; "
        "delay 1 }\n"
        "activity again { from back; to hub; delay 2 }; transition expire { from hub; after 4 }\n"
        "for i in 1..size { queue mine[i] capacity 2; register own[i] = 0; %s\n"
        "  transition feed[i] { to mine[i]; after uniform_int(1, 20); do { k = i; own[i] = uniform_int(0, 2) } }%s }",
        size, order, gap, watch, members);
}

/* A run that fails must do so at the same time, for the same reason. */
static bool assert_agrees_with_scanning(uint64_t seed, LanEngine engine) {
    const char *source = crowded_net(seed);
    const Net *net = parse(source);
    LanRunOptions options = {
        .engine = {.engine = LAN_ENGINE_SCAN, .step = seed % 9 ? 0 : 0.75}, .until = seed % 4 ? 45 : 70, .seed = seed};
    const char *expected = reaction_with(net, options);
    options.engine.engine = engine;
    if (!g_str_equal(reaction_with(net, options), expected)) FAIL("seed %" G_GUINT64_FORMAT ":\n%s", seed, source);
    return strstr(expected, "seen: ");
}

TEST(crowds_are_interpreted_as_they_are_scanned) {
    unsigned lively = 0, count = sample_count(600);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++)
        lively += assert_agrees_with_scanning(seed, LAN_ENGINE_INTERPRET);
    assert_true(lively > count / 2);
}

/* Compiling is the cost, so only a few nets get the flags that users do. */
TEST(crowds_run_natively_as_they_are_scanned) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(600); seed += 101) {
        compile_quickly(seed % 6 != 0);
        assert_agrees_with_scanning(seed, LAN_ENGINE_NATIVE);
    }
}

static bool run_and_count(Machine *machine, RoutineKind kind, uint32_t routine, const void *context) {
    const Program *program = ((const Interpreter *)machine->interpreter)->program;
    ++*(int64_t *)context;

    int32_t outcome = interpret_routine(machine, kind, routine);
    const uint32_t *record = program_record(program, kind, routine);
    if (outcome > 0) wake_list(machine, &program->layout, wakes_position(machine->records, record, outcome));
    return outcome >= 0;
}

static double routines_for_a_firing(const Net *net) {
    LanError *error = nullptr;
    Simulator *simulator =
        simulator_new(net, &(LanEngineOptions){.engine = LAN_ENGINE_INTERPRET}, (LoweringOptions){}, &error);
    assert_no_error(error);
    Machine *machine = run_start(simulator, (RunSetup){.seed = 1});
    assert_int_equal(run_advance(simulator, machine, 0), RUN_AT_HORIZON);

    int64_t routines = 0, before = machine_firings(machine);
    machine->horizon = NEVER - 1;
    machine->instants_left = 20000;
    assert_int_equal(drive(machine, &simulator_program(simulator)->layout, run_and_count, &routines), RUN_PAUSED);
    int64_t firings = machine_firings(machine) - before;
    assert_true(firings > 1000);

    machine_free(machine);
    simulator_free(simulator);
    return (double)routines / (double)firings;
}

static void assert_flat(const char *name, const Net *net) {
    double routines = routines_for_a_firing(net);
    if (!(routines <= 8)) FAIL("%s: %g routines for a firing", name, routines);
}

TEST(the_benchmarks_of_listeners_run_few_routines) {
    static const char *const names[] = {"choice", "hub", "rate", "reg", "route"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_flat(names[i], read_net(text("tests/bench/listeners/%s.lan", names[i]), "listeners=500"));
}

TEST(so_do_their_relatives) {
    static const char *const members[] = {
        "transition t[i] { from hub; when k == i }",
        "transition t[i] { from hub; when turn == i; do { turn = i % 500 + 1 } }",
        "activity t[i] { from hub where k % 5 == i % 5; servers 1; delay exponential(300) }",
        "activity t[i] { from hub; when k % 5 == i % 5; servers 1; delay exponential(300) }",
        "activity t[i] { from hub, pool; to pool; servers 1; delay exponential(2) }",
        "activity t[i] { from hub; servers 1; weight 1 / i; delay exponential(300) }",
        "transition t[i] { from hub; to q[i]; weight 1 + count(q[i]) }; activity s[i] { from q[i]; delay 9 }",
        "transition t[i] { from hub where k == i; to q[i] }; activity s[i] { from q[i], pool; to pool; delay 2 }",
        "transition t[i] { from hub where k == i; to q[i] }; transition s[i] { from q[i], pool; to pool; rate 1 }",
        ("transition t[i] { from hub where k == i; to q[i] }; transition s[i] { from q[i]; when turn + own[i] > 1 }\n"
         "register own[i] = 1; transition turn_over[i] { rate 0.002; do { turn = 1 - turn } }"),
        "transition t[i] { when stock[i] > 0; do { stock[i] -= 1 } }; watch w[i] = stock[i]",
        ("place low[i] initial 1; transition t[i] { from low[i]; to q[i]; when now >= 0 and walk > i }\n"
         "transition u[i] { from q[i]; to low[i]; when walk <= i }"),
        "transition t[i] { from hub; when k == i; after 0.1 }",
        "transition t[i] { from hub where k == i; rate 0.1 }",
        "transition t[i] { from hub; when k == i; weight 1 }; transition u[i] { from hub; when k == i; weight 2 }",
        "transition t[i] { from hub; when k == i or k == i + 500 }",
        "activity t[i] { to narrow; servers 1; delay exponential(100) }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        assert_flat(members[i],
                    parse(text("token { k: int }; queue hub; queue pool initial 3; queue narrow capacity 2\n"
                               "register turn = 1; register walk = 250; register stock: int[501] = 0\n"
                               "activity source { to hub; servers 1; delay exponential(1)\n"
                               "  finish { k = uniform_int(1, 500); stock[k] += 1; walk += uniform_int(-1, 1) } }\n"
                               "activity drain { from narrow; servers 1; delay 1 }\n"
                               "for i in 1..500 { queue q[i]; %s }",
                               members[i])));
}

static void assert_fails_alike(const char *members, const char *fragment) {
    const Net *net =
        parse(text("token { k: int }; queue hub; register r = 1; register shut = true; register cells: int[2] = 0\n"
                   "activity a { to hub; servers 1; delay 2; finish { k = 5 } }; activity b { servers 1; delay 1; "
                   "finish { r = 0 } }\n"
                   "for i in 1..40 { %s }; watch w = count(hub)",
                   members));
    const char *expected = reaction(net, LAN_ENGINE_SCAN, 9);
    assert_contains(expected, fragment);
    assert_string_equal(reaction(net, LAN_ENGINE_INTERPRET, 9), expected);
    assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, 9), expected);
}

TEST(an_error_comes_when_the_firing_rule_meets_it) {
    compile_quickly(true);
    assert_fails_alike("transition t[i] { from hub; when div(i, r) > 99 and not shut }", "at time 2: division");
    assert_fails_alike("transition t[i] { from hub; when div(i, r) > 99 and k == i + 9 }", "at time 2: division");
    assert_fails_alike("transition t[i] { from hub; when cells[k] == i }", "at time 2: index");
    assert_fails_alike("transition t[i] { from hub; when div(7, r) == i }", "at time 2: division");
    assert_fails_alike("transition t[i] { from hub; weight i / r }", "at time 2: division");
    assert_fails_alike("transition t[i] { from hub; when not shut; weight i / r }", "w: 0=0 2=1 4=2");
}

TEST(a_wide_fork_and_join_is_small_on_every_engine) {
    compile_quickly(true);
    uint64_t sizes[2];
    for (unsigned side = 0; side < 2; side++) {
        unsigned branches = side ? 1000 : 100;
        g_autoptr(GString) forks = g_string_new("a[0]"), joins = g_string_new("b[0]"), source = g_string_new(nullptr);
        for (unsigned i = 1; i < branches; i++) {
            g_string_append_printf(forks, ", a[%u]", i);
            g_string_append_printf(joins, ", b[%u]", i);
        }
        const Net *net =
            parse(text("token { born: time }; activity fork { to %s; servers 1; delay 3; finish { born = now } }\n"
                       "for i in 0..%u { queue a[i]; queue b[i]; activity w[i] { from a[i]; to b[i]; delay "
                       "exponential(1); servers 1 } }\n"
                       "transition join { from %s; do { observe stay = now - born } }",
                       forks->str, branches - 1, joins->str));

        Program *program = program_lower(net, (LoweringOptions){});
        NativeFacts facts = print_program(program, false, source, test_arena());
        assert_true(facts.size < 1500);
        sizes[side] = facts.chains.count + program->records.count + program->words.count;
        program_free(program);

        const char *expected = reaction(net, side ? LAN_ENGINE_INTERPRET : LAN_ENGINE_SCAN, 40);
        assert_contains(expected, "stay: ");
        assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, 40), expected);
    }
    assert_true(sizes[1] < 12 * sizes[0]);
}

RUN_TESTS(T(crowds_are_interpreted_as_they_are_scanned), T(crowds_run_natively_as_they_are_scanned),
          T(the_benchmarks_of_listeners_run_few_routines), T(so_do_their_relatives),
          T(an_error_comes_when_the_firing_rule_meets_it), T(a_wide_fork_and_join_is_small_on_every_engine))
