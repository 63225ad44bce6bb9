/* The debugger. */
#include "tests/support/generator.h"
#include "tests/support/support.h"

#include <math.h>

static Execution debug(const char *body, const char *commands) {
    scratch_file("debugged.lan", text("net n { token { k: int }\n%s\n}", body));
    scratch_file("commands", commands);
    return shell("lanfold debug debugged.lan < commands");
}

static const char *const counter =
    "queue q\n register n: int = 0\n activity tick { to q; servers 1; delay 2; finish { n = n + 1; k = n } }\n"
    "transition pair { from 3 q; do { observe first = k } }";

TEST(steps_show_each_firing) {
    assert_string_equal(debug(counter, "step 2\r\n\r\nprint q\nprint n\n").out,
                        "0  tick start\n2  tick finish\nq: 1 token\n  {k = 1}\nn: 1\n");
}

TEST(a_run_stops_at_its_time_or_at_a_break) {
    assert_contains(debug(counter, "run 9\nprint n\n").out, "n: 4");
    assert_contains(debug(counter, "break pair\nrun\n").out, "6  pair fire  first = 1\nbreak: pair");
    assert_contains(debug(counter, "break n > 4 and count(q) == 2\nrun 100\n").out, "10  tick finish\nbreak: n > 4");
    assert_contains(debug(counter, "break pair\nclear\nrun 20\nprint n\n").out, "n: 10");
}

TEST(a_bad_command_is_named_and_the_rest_go_on) {
    Execution done = debug(counter, "why nothing\nbreak n >\nstep x\njump\nstep\n");
    assert_contains(done.err, "unknown element `nothing`");
    assert_contains(done.err, "<condition>:1:");
    assert_contains(done.err, "unknown command `jump`");
    assert_string_equal(done.out, "0  tick start\n");
    assert_int_equal(done.code, 2);
}

TEST(why_names_what_is_in_the_way) {
    static const char *const cases[][2] = {
        {"queue q\n transition e { from q }", "`q` is empty"},
        {"queue q initial 2\n transition e { from 3 q }", "`q` has 2 of the 3 tokens"},
        {"queue q initial 1\n transition e { from q where k > 0 }", "no token of `q` passes `where k > 0`"},
        {"queue q initial 1\n register r: int = 4\n gate g = r < 2\n transition e { from q; when k == 0 and g }",
         "`when g` does not hold; r is 4"},
        {"queue q initial 1\n place p initial 1\n transition e { from q; to p }", "`p` has no room: it holds 1 of 1"},
        {"queue q initial 1\n register r: real = 0\n transition e { from q; rate r }", "`rate r` is zero"},
        {"queue q initial 2\n activity e { from q; servers 1; delay 5 }",
         "start: no server is free, of 1\nfinish: no token is ripe before 5"},
        {"queue q initial 1\n place p initial 1\n activity e { from q; to p; delay 0.5 }", "finish: `p` has no room"},
        {"queue q initial 1\n transition e { from q; rate 1e-6 }", "it is enabled, and its timer runs until"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Execution done = debug(cases[i][0], "run 1\nwhy e\n");
        assert_string_equal(done.err, "");
        assert_contains(done.out, cases[i][1]);
    }
}

static void look_at_everything(const Net *net, const LanStepper *stepper) {
    EACH (element, net->elements) {
        lan_text_free(lan_stepper_why(stepper, element->id));
        lan_text_free(lan_stepper_contents(stepper, element->id, 3));
    }
}

TEST(looking_does_not_change_the_run) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(150); seed++) {
        const Net *net = parse(generate_net(test_arena(), seed).source);
        g_autoptr(LanError) error = nullptr, other_error = nullptr;
        g_autoptr(LanStepper) plain = lan_stepper_new(net, nullptr, seed, &error),
                              watched = lan_stepper_new(net, nullptr, seed, &other_error);
        assert_no_error(error);
        LanFiring expected, found;
        for (int i = 0; i < 40 && lan_stepper_next(plain, INFINITY, &expected, &error); i++) {
            look_at_everything(net, watched);
            assert_true(lan_stepper_next(watched, INFINITY, &found, &other_error));
            assert_int_equal(found.element, expected.element);
            assert_string_equal(found.time, expected.time);
        }
    }
}

RUN_TESTS(T(steps_show_each_firing), T(a_run_stops_at_its_time_or_at_a_break),
          T(a_bad_command_is_named_and_the_rest_go_on), T(why_names_what_is_in_the_way),
          T(looking_does_not_change_the_run))
