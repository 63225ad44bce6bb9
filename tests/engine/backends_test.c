/* The back ends on nets that the generated ones of reference_test.c do not reach, and what the native one needs around
 * it. */
#include "engine/backends/chains.h"
#include "tests/support/support.h"

TEST(the_list_of_no_wakes_has_room_for_its_length) {
    const uint32_t *list = wakes_at(nullptr, 0);
    assert_true(__builtin_dynamic_object_size(list, 0) >= sizeof *list);
    assert_int_equal(list[0], 0);
}

/* An index tells the routine around it when to wake, through words that the two see under different types. */
TEST(compiled_code_sees_what_the_runtime_wrote) {
    skip_if_brief();
    const Net *net = read_net("examples/call_centre.lan", "");
    assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, 2000), reaction(net, LAN_ENGINE_SCAN, 2000));
    assert_contains(
        shell(
            "lanfold convert $ROOT/examples/call_centre.lan -o calls.c && cc -O2 calls.c -lm -o calls && ./calls 4 462")
            .out,
        "abandoned\t17\t0.0588235");
}

TEST(large_nets_agree_too) {
    skip_if_brief();
    assert_string_equal(reaction(read_net("tests/bench/tandem.lan", "stations=40"), LAN_ENGINE_NATIVE, 400),
                        reaction(read_net("tests/bench/tandem.lan", "stations=40"), LAN_ENGINE_SCAN, 400));
    /* More routines than two levels of an agenda hold. */
    assert_string_equal(
        reaction(parse("token { k: int }; for i in 0..9000 { queue q[i] initial if i == 9000 then 2 else 0 }\n"
                       "for i in 1..9000 { activity a[i] { from q[i]; to q[i - 1]; servers 1; delay 1 } }; watch w = "
                       "count(q[0])"),
                 LAN_ENGINE_INTERPRET, 1e4),
        "w: 0=0 9000=1 9001=2");
}

static void assert_all_engines_agree(const Net *net, double until) {
    const char *expected = reaction(net, LAN_ENGINE_SCAN, until);
    assert_true(strlen(expected) > 200);
    assert_string_equal(reaction(net, LAN_ENGINE_INTERPRET, until), expected);

    compile_quickly(true);
    assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, until), expected);
    compile_quickly(false);
}

TEST(routines_that_share_code_keep_their_own_state) {
    assert_all_engines_agree(read_net("tests/bench/centre.lan", ""), 60);
    assert_all_engines_agree(read_net("tests/bench/job_shop.lan", ""), 100);
    assert_all_engines_agree(read_net("tests/bench/rates.lan", ""), 200);
    assert_run_fails(
        "for i in 1..30 { activity a[i] { servers 1; delay 1; finish { observe x = div(1, 30 - i + 1) } } }\n"
        "activity b { servers 1; delay 1; finish { observe x = div(1, 0) } }",
        2, "division");
}

TEST(a_ballot_draws_as_a_contest_does) {
    assert_all_engines_agree(
        parse(
            "token { k: int }; register r = 0; for i in 0..39 { queue q[i] capacity 3 initial i % 2 }; queue resting\n"
            "for i in 0..39 { transition t[i] { from q[i]; to resting, (i % 3 + 0) gone; when now >= i; weight (i + r) "
            "% 4 among g; do { r += 1; observe x = i } } }\n"
            "for i in 0..39 { activity a[i] { from q[i]; servers 1; weight 1 among g; delay 1; finish { observe y = i "
            "} } }; queue gone\n"
            "for i in 0..39 { transition feed[i] { to q[i], q[(i + 7) % 40]; after uniform_int(1, 9); do { r += 1 } } "
            "}"),
        100);
}

TEST(timers_keep_their_order_late_on_the_clock) {
    assert_all_engines_agree(
        parse(
            "resolution 1e-15; for i in 1..5 { activity a[i] { servers 1; delay 20 * i; finish { observe x = i } } }"),
        9000);
}

TEST(fetching_ahead_changes_nothing) {
    skip_if_brief();
    const Net *net = read_net("tests/bench/ring.lan", "stations=20000");
    assert_string_equal(reaction(net, LAN_ENGINE_NATIVE, 30), reaction(net, LAN_ENGINE_INTERPRET, 30));
}

static const char *const run_mm1 = "lanfold run $ROOT/examples/mm1.lan --json --until";

TEST(the_automatic_engine_compiles_only_when_that_pays) {
    skip_if_brief();
    assert_contains(shell("XDG_CACHE_HOME=$PWD/auto %s 100 -v", run_mm1).err, "engine: interpret");
    Execution automatic = shell("XDG_CACHE_HOME=$PWD/auto %s 3e7 -v", run_mm1);
    assert_contains(automatic.err, "engine: native");
    assert_string_equal(automatic.out, shell("%s 3e7 --engine native", run_mm1).out);
}

TEST(a_missing_or_failing_compiler_is_survived) {
    const char *expected = shell("%s 1e6 --engine interpret", run_mm1).out;
    assert_string_equal(shell("CC=no-such-compiler %s 1e6", run_mm1).out, expected);
    assert_contains(shell("CC=no-such-compiler %s 1e6 --engine native", run_mm1).err, "needs a C compiler");
    assert_contains(shell("CC=false %s 1e6 --engine native", run_mm1).err, "compiler failed");
}

TEST(a_damaged_cache_entry_is_not_loaded) {
    const char *run = text("XDG_CACHE_HOME=$PWD/damaged %s 1000 --engine native", run_mm1),
               *expected = shell("%s", run).out;
    assert_string_equal(shell("stat -c %%a damaged/lanfold").out, "700\n");
    assert_string_equal(
        shell(
            "for f in damaged/lanfold/*.so; do dd if=/dev/zero of=$f bs=1 seek=4200 count=4000 conv=notrunc; done; %s",
            run)
            .out,
        expected);
    assert_string_equal(shell("truncate -s 100 damaged/lanfold/*.so; %s >other & %s; wait; cat other", run, run).out,
                        text("%s%s", expected, expected));
    assert_string_equal(shell("XDG_CACHE_HOME=/dev/null/nowhere %s 1000 --engine native", run_mm1).out, expected);
}

TEST(an_exported_program_builds_alone_and_gives_the_same_mean) {
    skip_if_brief();
    scratch_file("odd.lan", "net `*/ odd` { activity `a\"` { servers 1; delay exponential(1); finish { observe `x\" */ "
                            "%s\\` = now * uniform(0, 1) + 1 } } }");
    Execution done = shell("lanfold convert odd.lan -o odd.c && ! grep -w odd odd.c && cc -march=native odd.c -lm "
                           "-o odd && ./odd 1000 5");
    assert_int_equal(done.code, 0);
    json_t *channel = json_object_get(
        json_at(shell_json("lanfold run odd.lan --until 1000 --seed 5 --json"), "channels"), "x\" */ %s\\");
    assert_contains(done.out, text("x\" */ %%s\\\t%lld\t%.17g\n", json_integer_value(json_at(channel, "count")),
                                   json_number_value(json_at(channel, "mean"))));
}

RUN_TESTS(T(the_list_of_no_wakes_has_room_for_its_length), T(routines_that_share_code_keep_their_own_state),
          T(a_ballot_draws_as_a_contest_does), T(timers_keep_their_order_late_on_the_clock),
          T(fetching_ahead_changes_nothing), T(large_nets_agree_too), T(compiled_code_sees_what_the_runtime_wrote),
          T(the_automatic_engine_compiles_only_when_that_pays), T(a_missing_or_failing_compiler_is_survived),
          T(a_damaged_cache_entry_is_not_loaded), T(an_exported_program_builds_alone_and_gives_the_same_mean))
