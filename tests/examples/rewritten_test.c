/* The studies in examples/studies, and those of them that the benchmark has in a plainer language. */
#include "tests/support/support.h"

static size_t line_count(const char *content) {
    size_t lines = 0;
    for (; *content; content++) lines += *content == '\n';
    return lines;
}

static void assert_same_and_no_longer(const char *name, const char *options) {
    const char *plain = text(SOURCE_DIR "/tests/bench/studies/%s.lan", name);
    const char *example = text(SOURCE_DIR "/examples/studies/%s.lan", name);
    json_t *check = shell_json("lanfold verify '%s' '%s' %s --effort 0.2 --json", plain, example, options);
    assert_string_equal(json_string_value(json_at(check, "verdict")), "equivalent");

    assert_true(strlen(file_text(example)) <= strlen(file_text(plain)));
    assert_true(line_count(file_text(example)) <= line_count(file_text(plain)));
}

TEST(each_study_is_exactly_its_plain_form) {
    skip_if_brief();
    static const char *const names[] = {"call_centre",  "inventory",   "kanban",
                                        "microservice", "time_shared", "two_servers"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) assert_same_and_no_longer(names[i], "");
    assert_same_and_no_longer(
        "job_shop",
        "--map 'total_delay_1=by_kind[0]' --map 'total_delay_2=by_kind[1]' --map 'total_delay_3=by_kind[2]'");
}

TEST(the_commands_at_the_top_of_each_study_work) {
    skip_if_brief();
    Execution done = shell("ln -s $ROOT/examples .; grep -ohP '^#   \\Klanfold .*' examples/studies/*.lan | "
                           "sed -E 's/--until [^ ]+/--until 50/; s/--warmup [^ ]+/--warmup 1/' | sh -e");
    if (done.code) FAIL("%s", done.err);
    assert_contains(done.out, "turnaround");
}

TEST(nothing_is_found_in_the_studies) {
    assert_string_equal(shell("for f in $ROOT/examples/studies/*.lan; do lanfold check $f 2>&1; done | sort -u").out,
                        "nothing found\n");
}

static const LanResults *simulate(const char *name, const char *settings, double until) {
    return results_with(read_net(text("examples/studies/%s.lan", name), settings),
                        (LanRunOptions){.until = until, .seed = 1});
}

TEST(the_emergency_department_loses_nobody_and_preemption_helps) {
    const LanResults *results = simulate("emergency", "", 3e5), *without = simulate("emergency", "preempts=false", 3e5);
    const LanChannelResult *unseen = channel_result(results, "unseen");
    const double arrivals_a_day = 154;
    assert_near(1440 * (channel_result(results, "stay")->rate + unseen->rate * unseen->mean), arrivals_a_day, 3);
    assert_near(channel_result(results, "rota.staffed")->mean, (4 * 8 + 5 * 9 + 2 * 10) / 24.0, 0.01);

    assert_true(channel_result(results, "interrupted")->rate > 0);
    assert_true(channel_result(results, "to_doctor[0]")->mean < channel_result(without, "to_doctor[0]")->mean - 1);
}

TEST(the_port_loses_no_ship_and_storms_delay_it) {
    const LanResults *results = simulate("port", "", 2e5), *calm = simulate("port", "calm=never", 2e5);
    const LanChannelResult *diverted = channel_result(results, "diverted"),
                           *stay = channel_result(results, "turnaround");
    assert_near(stay->rate + diverted->rate * diverted->mean, 1 / 6.0, 0.003);
    assert_near(channel_result(results, "tugs_busy")->min, 0, 0);

    assert_true(channel_result(results, "turned_back")->rate > 0);
    assert_near(channel_result(calm, "turned_back")->rate, 0, 0);
    assert_true(channel_result(calm, "turnaround")->mean < stay->mean);
}

RUN_TESTS(T(each_study_is_exactly_its_plain_form), T(the_commands_at_the_top_of_each_study_work),
          T(nothing_is_found_in_the_studies), T(the_emergency_department_loses_nobody_and_preemption_helps),
          T(the_port_loses_no_ship_and_storms_delay_it))
