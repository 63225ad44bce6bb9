/* Models that run without an error and do not mean what they seem to, and loads that only a run can tell. */
#include "tests/support/support.h"

static const char *warnings_in(const Net *net) {
    LanFindings *findings = lan_check(net);
    const char *all = "";
    for (size_t i = 0; i < findings->count; i++)
        all = text("%s%s: %s\n", all, findings->items[i].what->file, findings->items[i].what->message);
    lan_findings_free(findings);
    return all;
}

#define JOBS "token { k: int, born: time }; queue q; activity s { to q; servers 1; delay 1; finish { born = now } }\n"
#define AGENTS JOBS "queue agent initial [{k = 1}, {k = 3}]; watch w = head(agent).k\n"
#define RIDERS JOBS "queue off; transition note { from off; do { observe wait = now - born } }\n"

TEST(a_copy_that_overwrites_what_is_read_is_found) {
    assert_contains(warnings_in(parse(AGENTS "activity a { from q, agent; to agent; delay 1 }")),
                    "into `agent`, so the `k`");
    assert_contains(
        warnings_in(
            parse(AGENTS "queue d; activity a { from q, agent; to d; delay 1 }; transition r { from d; to agent }")),
        "`r` puts copies of the first token from `d` into `agent`");
    assert_contains(warnings_in(parse(RIDERS "transition bus { from (count(q)) q; to (count(q)) off; after 9 }")),
                    "the `born`");
    assert_contains(warnings_in(parse(RIDERS "transition lift { from 4 q; to 4 off }")), "the `born`");
}

TEST(a_copy_that_loses_nothing_is_not) {
    static const char *const nets[] = {
        AGENTS "activity a { from q, agent; to agent; delay 1; start { k = head(agent).k } }",
        AGENTS "activity a { from agent, q; to agent; delay 1 }",
        JOBS
        "queue agent initial 2; activity a { from q, agent; to agent; delay 1; finish { observe x = now - born } }",
        RIDERS "transition batch { from 4 q; to off }",
        RIDERS "transition split { from q; to 4 off }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++) assert_lacks(warnings_in(parse(nets[i])), "copies");
}

static const char *warnings_for_key(const char *key) {
    return warnings_in(parse(text(JOBS "register r = 0; register fixed = 2; queue w by %s\n"
                                       "transition t { from q; to w; do { r += 1 } }; activity a { from w; delay 1 }",
                                  key)));
}

TEST(a_key_that_reads_what_changes_is_found) {
    assert_contains(warnings_for_key("-(k * (now - born))"), "the key of `w` reads `now`");
    assert_contains(warnings_for_key("born - now"), "the key of `w` reads `now`");
    assert_contains(warnings_for_key("abs(k - r)"), "the key of `w` reads `r`");
    assert_contains(warnings_for_key("now + count(q)"), "the key of `w` reads `q`");
    assert_lacks(warnings_for_key("now + 3 * k"), "the key");
    assert_lacks(warnings_for_key("-now"), "the key");
    assert_lacks(warnings_for_key("k * fixed"), "the key");
}

TEST(nothing_is_found_inside_the_library) {
    assert_string_equal(warnings_in(read_net("tests/bench/studies/time_shared.lan", "")), "");
    const char *overloaded = warnings_in(read_net("tests/bench/studies/kanban.lan", "gap=1.02"));
    assert_contains(overloaded, "`buffer[1]` is unstable");
    assert_lacks(overloaded, "<library>");
}

static double load_of(const Net *net, const char *station, size_t *rank) {
    LanError *error = nullptr;
    LanStructure *structure = lan_structure(net, nullptr, &error);
    assert_no_error(error);
    double load = NAN;
    for (size_t i = 0; i < structure->loads.count; i++)
        if (g_str_equal(structure->loads.items[i].name, station)) load = structure->loads.items[ *rank = i].value;
    lan_structure_free(structure);
    return load;
}

TEST(a_short_run_tells_the_loads_that_algebra_cannot) {
    size_t rank = 9;
    const Net *shop = read_net("tests/bench/studies/job_shop.lan", "m1=1");
    assert_near(load_of(shop, "work[1]", &rank), 2.88, 0.1);
    assert_int_equal(rank, 0);
    assert_contains(warnings_in(shop), "`line[1]` is unstable");

    /* A job every 1.7 needs 1, of a machine that is up 200 of 210. */
    assert_near(load_of(read_net("tests/bench/studies/kanban.lan", ""), "machine[3].work", &rank), 1.05 / 1.7, 0.02);
    const Net *crew = parse(JOBS "queue crew initial 4; activity a { from q, crew; to crew; delay exponential(3) }");
    assert_near(load_of(crew, "crew", &rank), 0.75, 0.02);
}

TEST(every_study_with_a_queue_has_a_bottleneck_and_is_stable) {
    skip_if_brief();
    static const char *const bottlenecks[][2] = {{"assembly", "machine[1]"}, {"call_centre", "specialist[2]"},
                                                 {"cellular", "free[0]"},    {"emergency", "examine"},
                                                 {"fleet", "mend"},          {"job_shop", "work[2]"},
                                                 {"port", "work_bay"},       {"time_shared", "cpu.run"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bottlenecks); i++) {
        const Net *net = read_net(text("tests/bench/studies/%s.lan", bottlenecks[i][0]), "");
        size_t rank = 9;
        assert_true(load_of(net, bottlenecks[i][1], &rank) > 0.5 && rank <= 1);
        assert_lacks(warnings_in(net), "unstable");
    }
}

#define LINK \
    "token { size: time }; queue q; activity send { from q; servers 1; delay size; finish { observe x = 1 } }\n"

TEST(times_that_are_made_too_fine_are_refused) {
    assert_run_fails(LINK "activity a { to q; servers 1; delay 0.01; finish { size = exponential(1e-9) } }", 2,
                     "average under 1000 ticks");
    assert_run_fails("resolution 1; " LINK
                     "activity a { to q; servers 99; delay 1; finish { let x = uniform(0, 3); size = now + x - now } }",
                     2, "average under 1000 ticks");
    assert_contains(reaction(parse("resolution 1; " LINK
                                   "activity a { to q; servers 99; delay 1; finish { size = round(uniform(0, 3)) } }"),
                             LAN_ENGINE_INTERPRET, 9),
                    "x: ");
    assert_contains(
        reaction(parse(LINK "activity a { to q; servers 1; delay 0.01; finish { size = 1 + time(normal(0, 0.1)) } }"),
                 LAN_ENGINE_INTERPRET, 9),
        "x: ");
}

RUN_TESTS(T(a_copy_that_overwrites_what_is_read_is_found), T(a_copy_that_loses_nothing_is_not),
          T(a_key_that_reads_what_changes_is_found), T(nothing_is_found_inside_the_library),
          T(a_short_run_tells_the_loads_that_algebra_cannot),
          T(every_study_with_a_queue_has_a_bottleneck_and_is_stable), T(times_that_are_made_too_fine_are_refused))
