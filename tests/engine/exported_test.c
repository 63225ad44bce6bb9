/* Exported programs against the interpreter, under compilers that make the most of C's rules on aliasing and that could
 * fuse multiplications with additions. */
#include "engine/simulator.h"
#include "tests/support/support.h"

enum { UNTIL = 3000, SEED = 7 };

/* Indexes with their treaps, fingers and shortlists, groups and matches. Bursts make the queues long. */
static const char searches[] =
    "token { id: int, rank: real, deadline: time }; register ids = 0\n"
    "queue made; queue sorted by rank; queue left; queue right; queue mixed\n"
    "activity burst { to (if ids % 2000 < 900 then 60 else 1) made; servers 1; delay exponential(1) }\n"
    "transition stamp { from made; to sorted, left, mixed\n"
    "  do { ids += 1; id = ids; rank = uniform(0, 1); deadline = now + exponential(40) } }\n"
    "activity serve { from sorted; to right; servers 1; delay exponential(0.4); start { observe served = rank } }\n"
    "transition expire { from sorted where now >= deadline; to right; do { observe expired = id * rank } }\n"
    "transition pair { from left, right; match id; do { observe paired = id * (now - deadline) } }\n"
    "activity pick { from mixed where id == ids - 5; servers 1; delay 0.5; start { observe picked = id } }\n"
    "watch waiting = count(sorted)";

/* Rings, schedules with their buckets, seats and their crowds, and blocks of draws with their variants. A mean hides a
 * change in the last bit of what is observed, so `low` brings those bits to the top. */
static const char delays[] =
    "token { kind: int, born: time }; register halted = false; register bursts = 0; queue made; queue done; queue "
    "last\n"
    "activity burst { to (if bursts % 50 == 0 then 900 else 2) made; servers 1; delay uniform_int(0, 3)\n"
    "  start { bursts += 1 } }\n"
    "activity halt { servers 1; delay weibull(2, 9); finish { halted = not halted } }\n"
    "activity stay { from made; to done; delay gamma(1.5 + kind, 7 + 2 * kind); pause when halted\n"
    "  start { kind = uniform_int(0, 2); born = now } }\n"
    "activity rest { from done; to last; delay 3; finish { observe stay = now - born } }\n"
    "transition leave { from last; rate 9\n"
    "  do { let size = 0.3 * normal(kind, 2) + lognormal(0, 1) * poisson(20)\n"
    "       observe low = (size * 1e16) % 1000 } }";

/* Ballots, tables of keys, sleepers, subscriptions, shared lists of wakes and the counts of a wide join. */
static const char crowds[] =
    "token { k: int }; register level = 0; queue hub; queue pool; queue jobs\n"
    "activity feed { to hub, pool, jobs; servers 1; delay exponential(0.2); finish { level = uniform_int(0, 69) } }\n"
    "for i in 0..69 {\n"
    "  queue mine[i]\n"
    "  transition choose[i] { from hub; to mine[i]; weight 1 + i / 7; do { observe chosen = i } }\n"
    "  transition keyed[i] { from pool; when level == i; do { observe keyed = i * now } }\n"
    "  activity work[i] { from jobs; servers 1; delay exponential(9); start { observe worker = i } }\n"
    "  queue kept[i]\n"
    "  transition pass[i] { from mine[i]; to kept[i]; when (level + i) % 7 == 0 }\n"
    "  watch high[i] = level * level > i\n"
    "}\n";

/* Tables, computed arcs with their deliveries, and all that the reader makes of schedules, borrowing and interruption.
 */
static const char tables[] =
    "token { kind: int, skill: int, born: time }; const means = [[0.5, 2], [1], [3, 0.25, 1]]\n"
    "queue agent initial [{skill = i} for i in 0..2]; queue waiting\n"
    "transition arrive { to waiting; rate schedule([0, 40], [0.5, 2], 100); do { kind = discrete(3, 2, 1); born = now "
    "} }\n"
    "activity talk { from waiting by born - kind; borrow agent where agent.skill >= kind by agent.skill\n"
    "  to line[uniform_int(0, 11)]; delay if bernoulli(0.01) then never else means[kind][0] * beta(2, 0.7) }\n"
    "transition cut { from talk by born; rate 0.2; do { observe cut = min(remaining(talk), 9) } }\n"
    "for i in 0..11 { queue line[i] }\n"
    "activity file { from line[argmax(count(line[i]) for i in 0..11)]; servers 2; delay empirical([0.1, 3, 1])\n"
    "  finish { observe stay = now - born } }";

static const Net *net_to_export(size_t number) {
    const char *const whole[] = {searches, delays, tables};
    if (number < G_N_ELEMENTS(whole)) return parse(whole[number]);

    g_autoptr(GString) joined = g_string_new("kept[0]");
    for (int i = 1; i < 70; i++) g_string_append_printf(joined, ", kept[%d]", i);
    return parse(text("%s transition join { from %s; do { observe joined = now } }", crowds, joined->str));
}

enum { NETS = 4 };

TEST(the_nets_use_every_structure_of_the_runtime) {
    static const Opcode wanted[] = {DO_RING_PUSH,        DO_SCHEDULE_PUSH,      DO_STAYS_PUSH,    DO_STAYS_RETIME,
                                    DO_POOL_TAKE,        DO_INDEX_SEEK,         DO_GROUP_FIND,    DO_MATCH_GAIN,
                                    DO_SET_ALARM,        DO_TALLY_OBSERVE,      DO_TALLY_WATCH,   DO_DRAW_VARIANT,
                                    DO_CHECK_MEAN_DELAY, DO_DRAW_NEXT_OF_BLOCK, DO_BALLOT_WINNER, DO_WAKE_KEYS,
                                    DO_WAKE_SLEEPER,     DO_JUMP_IF_ANY_SHORT,  DO_SUBSCRIBE,     DO_DELIVER};
    g_autoptr(GHashTable) used = g_hash_table_new(nullptr, nullptr);
    for (size_t number = 0; number < NETS; number++) {
        Program *program = program_lower(net_to_export(number), (LoweringOptions){});
        EACH (operation, program->code) g_hash_table_add(used, GUINT_TO_POINTER(operation.op));
        program_free(program);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        if (!g_hash_table_contains(used, GUINT_TO_POINTER(wanted[i])))
            FAIL("no net uses instruction %zu of the list", i);
}

/* As an exported program prints it, with every bit of each mean. */
static const char *interpreted_report(const Net *net) {
    const LanResults *results =
        results_with(net, (LanRunOptions){.engine.engine = LAN_ENGINE_INTERPRET, .until = UNTIL, .seed = SEED});
    const char *report = "channel\tcount\tmean\n";
    EACH (channel, net->channels) {
        const LanChannelResult *result = channel_result(results, channel->name);
        assert_true(result->count > 0);
        report = text("%s%s\t%.0f\t%.17g\n", report, channel->name, (double)result->count, result->mean);
    }
    return report;
}

static void export_net(const Net *net) {
    LanError *error = nullptr;
    g_autofree char *program = lan_net_c_program(net, &error);
    assert_no_error(error);
    scratch_file("model.c", program);
}

/* Compiling is slow, so each net takes one set of flags unless LANFOLD_SAMPLES asks for more. */
static void assert_same_bits(const char *compiler) {
    static const char *const flags[] = {"-O2", "-O3 -march=native", "-O2 -march=native", "-O3"};
    if (shell("%s -march=native -fsyntax-only -x c /dev/null", compiler).code) skip();

    for (size_t number = 0; number < NETS; number++) {
        const Net *net = net_to_export(number);
        const char *expected = interpreted_report(net);
        export_net(net);
        if (is_brief()) continue; /* the sanitizers would see nothing of the rest */

        for (size_t turn = 0; turn < MIN(sample_count(1), G_N_ELEMENTS(flags)); turn++) {
            const char *command =
                text("%s %s -fstrict-aliasing", compiler, flags[(number + turn) % G_N_ELEMENTS(flags)]);
            Execution done = shell("%s model.c -lm -o model && ./model %d %d", command, UNTIL, SEED);
            if (!g_str_equal(done.out, expected))
                FAIL("net %zu under %s:\n%s%sinstead of\n%s", number, command, done.err, done.out, expected);
        }
    }
}

TEST(gcc_gives_the_bits_of_the_interpreter) { assert_same_bits("gcc"); }

TEST(so_does_clang) { assert_same_bits("clang"); }

TEST(a_program_refuses_arithmetic_that_would_change_its_results) {
    export_net(net_to_export(0));
    Execution done = shell("cc -ffast-math -fsyntax-only model.c");
    assert_int_not_equal(done.code, 0);
    assert_contains(done.err, "would change the results");
}

RUN_TESTS(T(the_nets_use_every_structure_of_the_runtime), T(gcc_gives_the_bits_of_the_interpreter), T(so_does_clang),
          T(a_program_refuses_arithmetic_that_would_change_its_results))
