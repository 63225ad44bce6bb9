/* `by`, `where`, `match` and `until` on queues that grow long and drain again. */
#include "engine/simulator.h"
#include "tests/support/support.h"

#define PICK(random, choices) (choices)[spawn_bits(random) % G_N_ELEMENTS(choices)]

static const char *const orders[] = {"",
                                     "",
                                     "lifo",
                                     "by class",
                                     "by -class",
                                     "by id",
                                     "by -id",
                                     "by due",
                                     "by x",
                                     "by round(20 * x)",
                                     "by if class == 0 then sqrt(-x) else (class - 2) * 0.0"};

static const char *const ids[] = {"made", "made * 4096", "-made", "div(made, 3)", "made % 40", "uniform_int(0, 300)"};

static const char *const patiences[] = {"25", "exponential(30)", "10 * class", "uniform_int(0, 40)",
                                        "(if made % 200 == 0 then 1 else 30)"};

static const char *const conditions[] = {"now >= due",
                                         "now > due",
                                         "now == due",
                                         "now - due >= wanted",
                                         "now < due",
                                         "now >= due and class < 2",
                                         "now >= due and class >= 2",
                                         "now >= due and class == wanted",
                                         "now >= due and (id + wanted) % 3 == 0",
                                         "x <= 0.1 * wanted",
                                         "x > 0.9",
                                         "class > wanted",
                                         "class == wanted",
                                         "class == 1",
                                         "id == made - 30",
                                         "class != wanted",
                                         "(class + wanted) % 3 == 0",
                                         "(id + wanted) % 7 == 0",
                                         "(id + class + wanted) % 5 == 0",
                                         "class == wanted and x < 0.5",
                                         "class != wanted and now - turned >= 0.5"};

/* Tokens come in bursts, and reach the queues after stays that mix them up. */
static void append_sources(GString *net, unsigned queues, uint64_t *random) {
    const char *id = PICK(random, ids), *patience = PICK(random, patiences);
    g_string_append_printf(
        net,
        "token { id: int, class: int, x: real, due: time }; output out\n"
        "register made = 0; register wanted = 0; register turned: time = 0; register busy = true\n"
        "transition swing { after 40; do { busy = not busy } }\n"
        "transition turn { after 1.5; do { wanted = uniform_int(0, 3); turned = now } }\n"
        "queue fresh; transition fork { from fresh; to sent[0], sent[1], sent[2], sent[3] }\n"
        "activity arrive { to fresh; servers 1; delay if busy then 0.125 else 4\n"
        "  finish { made += 1; id = %s; class = uniform_int(0, 3); x = uniform(0, 1); due = now + %s } }\n",
        id, patience);
    for (unsigned i = 0; i < 4; i++) {
        g_string_append_printf(net, "queue sent[%u]; queue q[%u] %s\n", i, i, PICK(random, orders));
        if (i < queues)
            g_string_append_printf(net, "activity carry[%u] { from sent[%u]; to q[%u]; delay uniform_int(0, %u) }\n", i,
                                   i, i, spawn_bits(random) % 2 ? 0 : 20);
    }
}

static void append_taker(GString *net, unsigned number, unsigned queues, uint64_t *random) {
    static const char *const paces[] = {"", "; servers 1", "; servers 2; when not busy", "; servers 1; when x < 0.9"};
    static const char *const matched[] = {"id", "id", "class", "x", "due"};
    const char *condition = PICK(random, conditions), *pace = PICK(random, paces);
    g_string_append_printf(net, "activity take[%u] { to out; delay 0.25%s; from q[0]", number, pace);

    uint64_t kind = spawn_bits(random) % 4;
    if (!number && queues > 1) {
        for (unsigned i = 1; i < queues; i++) g_string_append_printf(net, ", q[%u]", i);
        g_string_append_printf(net, "; match %s", PICK(random, matched));
    } else if (kind) g_string_append_printf(net, " where %s", condition);
    else g_string_append_printf(net, "; until %s", condition);
    g_string_append(net, " }\n");
}

static const char *swelling_net(uint64_t seed) {
    uint64_t random = seed;
    g_autoptr(GString) net = g_string_new(nullptr);
    unsigned queues = seed % 2 ? 1 : 2 + (unsigned)(spawn_bits(&random) % 3);
    append_sources(net, queues, &random);
    for (unsigned i = 0; i <= seed % 3; i++) append_taker(net, i, queues, &random);
    for (unsigned i = 0; i < queues; i++)
        g_string_append_printf(net,
                               "activity drain[%u] { from q[%u]; to out; servers 1; delay 0.0625; when not busy }\n"
                               "watch first[%u] = head(q[%u]).id\n",
                               i, i, i, i);
    return text("%s", net->str);
}

static void assert_engines_agree(const char *source, LanEngine first, LanEngine second, double until) {
    const Net *net = parse(source);
    const char *expected = reaction(net, first, until);
    assert_true(strlen(expected) > 1000);
    if (!g_str_equal(reaction(net, second, until), expected)) FAIL("%s", source);
}

TEST(views_agree_with_scanning) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(120); seed++)
        assert_engines_agree(swelling_net(seed), LAN_ENGINE_SCAN, LAN_ENGINE_INTERPRET, 130);
}

/* Compiling is the cost, so only a few nets get the flags that users do. */
TEST(native_views_agree_with_the_interpreter) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(120); seed += 23) {
        compile_quickly(seed % 6 != 5);
        assert_engines_agree(swelling_net(seed), LAN_ENGINE_INTERPRET, LAN_ENGINE_NATIVE, 400);
    }
}

/* `job` is what the tokens of a branch b are matched on. */
static const char *wide_join(unsigned branches, const char *job) {
    g_autoptr(GString) done = g_string_new("done[1]");
    for (unsigned b = 2; b <= branches; b++) g_string_append_printf(done, ", done[%u]", b);
    return text(
        "token { job: int, x: real }; output out\n"
        "for b in 1..%u { register made[b] = 0; queue started[b]; queue done[b] by x\n"
        "  activity make[b] { to started[b]; servers 1; delay 1; finish { made[b] += 1; job = %s } }\n"
        "  activity work[b] { from started[b]; to done[b]; delay uniform(0, 9); finish { x = uniform(0, 1) } } }\n"
        "transition join { from %s; to out; match job }",
        branches, job, done->str);
}

TEST(a_wide_match_agrees_with_scanning) {
    assert_engines_agree(wide_join(12, "div(made[b], 2)"), LAN_ENGINE_SCAN, LAN_ENGINE_INTERPRET, 150);
    assert_engines_agree(wide_join(12, "div(made[b], 2)"), LAN_ENGINE_SCAN, LAN_ENGINE_NATIVE, 150);
}

typedef struct {
    uint64_t firings, steps, bytes, instructions;
} Costs;

static Simulator *interpreter_for(const Net *net) {
    return simulator_new(net, &(LanEngineOptions){.engine = LAN_ENGINE_INTERPRET}, (LoweringOptions){},
                         &(LanError *){nullptr});
}

static RunState run_until(Simulator *simulator, Machine *machine, int64_t until) {
    RunState state = RUN_PAUSED;
    while (state == RUN_PAUSED) state = run_advance(simulator, machine, until * 1000000000);
    return state;
}

static Costs costs_of(const char *source, int64_t until) {
    Simulator *simulator = interpreter_for(parse(source));
    Machine *machine = run_start(simulator, (RunSetup){});
    size_t memory = machine->memory_left;
    assert_int_equal(run_until(simulator, machine, until), RUN_AT_HORIZON);

    Costs costs = {(uint64_t)machine_firings(machine), machine->walked + (uint64_t)machine->searched,
                   memory - machine->memory_left, simulator_program(simulator)->code.count};
    machine_free(machine);
    simulator_free(simulator);
    return costs;
}

TEST(a_wide_match_takes_linear_code_and_memory) {
    Costs narrow = costs_of(wide_join(50, "made[b] * 1000 + b"), 20),
          wide = costs_of(wide_join(500, "made[b] * 1000 + b"), 20);
    assert_true(wide.bytes < 15 * narrow.bytes);
    assert_true(wide.instructions < 11 * narrow.instructions);
}

/* Each queue holds thousands of tokens. */
TEST(long_queues_are_not_walked) {
    skip_if_brief();
    static const char *const waits[] = {"3000", "exponential(3000)"};
    static const char *const takers[] = {"from q; when count(q) > 3000", "from q where now >= due",
                                         "from q where now >= due and class == made % 4",
                                         "from q where id == made - 3000", "from q, late; match id"};
    for (size_t i = 1; i < G_N_ELEMENTS(orders); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(waits) * G_N_ELEMENTS(takers); j++) {
            const char *source = text(
                "token { id: int, class: int, x: real, due: time }; register made = 0; output out\n"
                "queue q %s; queue sent; queue late\n"
                "activity arrive { to q, sent; servers 1; delay 1\n"
                "  finish { made += 1; id = made; class = uniform_int(0, 3); x = uniform(0, 1); due = now + %s } }\n"
                "activity carry { from sent; to late; delay due - now }; transition take { %s; to out }",
                orders[i], waits[j % 2], takers[j / 2]);
            Costs costs = costs_of(source, 15000);
            if (costs.steps > 15 * costs.firings) FAIL("%" G_GUINT64_FORMAT " steps:\n%s", costs.steps, source);
        }
}

/* Whichever of rows, groups and buckets meets the limit first. */
TEST(unmatched_tokens_stop_at_the_memory_limit) {
    const Net *net = parse("token { id: int }; register made = 0; queue q by -id; queue r; output out\n"
                           "activity arrive { to q; servers 1; delay 1; finish { made += 1; id = made } }\n"
                           "transition take { from q, r; to out; match id }");
    for (size_t limit = 0; limit < 60000; limit += 200) {
        Simulator *simulator = interpreter_for(net);
        Machine *machine = run_start(simulator, (RunSetup){});
        machine->memory_left = limit;
        assert_int_equal(run_until(simulator, machine, 1000), RUN_FAILED);
        assert_int_equal(machine->fault, FAULT_MEMORY);
        machine_free(machine);
        simulator_free(simulator);
    }
}

RUN_TESTS(T(views_agree_with_scanning), T(native_views_agree_with_the_interpreter),
          T(a_wide_match_agrees_with_scanning), T(a_wide_match_takes_linear_code_and_memory),
          T(long_queues_are_not_walked), T(unmatched_tokens_stop_at_the_memory_limit))
