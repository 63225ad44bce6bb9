/* The command, as scripts and people use it. */
#include "tests/support/support.h"

#define MM1 "$ROOT/examples/mm1.lan"
#define CENTRE "$ROOT/tests/bench/centre.lan"

static double number_at(json_t *value, const char *path) { return json_number_value(json_at(value, path)); }

TEST(every_command_has_help_with_an_example) {
    g_auto(GStrv) names = g_strsplit(
        shell("lanfold --help | sed -n '/^Commands/,/^$/p' | awk 'NR > 1 && NF { printf \"%%s \", $1 }'").out, " ", -1);
    assert_true(g_strv_length(names) > 5);
    for (char **name = names; **name; name++)
        assert_contains(shell("lanfold %s --help", *name).out, text("Example:\n  lanfold %s", *name));
}

TEST(bad_usage_exits_with_2_and_a_reason) {
    static const char *const cases[][2] = {{"frobnicate", "unknown command"},
                                           {"run", "usage: lanfold run MODEL"},
                                           {"run " MM1 " --untl 5", "--untl: unknown option"},
                                           {"run " MM1, "add --until"},
                                           {"run " MM1 " --until soon", "not `soon`"},
                                           {"run " MM1 " --until 1e12", "coarser `resolution`"},
                                           {"run " MM1 " --until 5 --warmup 5", "nothing to measure"},
                                           {"run " MM1 " --until 5 --keep sojurn", "did you mean `sojourn`?"},
                                           {"run " MM1 " --until 5 --set load", "NAME=VALUE"},
                                           {"run " MM1 " --until 5 --engine fast", "unknown engine"},
                                           {"run " MM1 " --until 5 --sweep load=1:0:1", "--sweep"},
                                           {"run " MM1 " --until 5 --replications 0", "whole number from 1"},
                                           {"analyze missing.lan", "cannot read missing.lan"},
                                           {"analyze /dev/null", "no net here"},
                                           {"optimize " MM1 " --json", "add -o"},
                                           {"convert " MM1 " -o x.doc", "cannot tell the format"},
                                           {"convert " MM1 " -o x.pnml", "cannot hold"},
                                           {"convert " MM1 " -o no/such/x.lan", "cannot write"},
                                           {"verify " MM1 " " MM1 " --set laod=1", "did you mean `load`?"},
                                           {"run " MM1 " --until 1000 --events /dev/full", "cannot write"},
                                           {"analyze " MM1 " > /dev/full", "cannot write"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Execution done = shell("lanfold %s", cases[i][0]);
        assert_contains(done.err, cases[i][1]);
        assert_int_equal(done.code, 2);
    }
}

TEST(an_error_shows_the_line_a_caret_and_the_fix) {
    Execution done = shell("printf 'net a {\\n  queue waiting\\n  watch w = count(wating)\\n}' | lanfold analyze -");
    assert_string_equal(done.err, "<stdin>:3:19: unknown name `wating`\n    watch w = count(wating)\n                  "
                                  "  ^\n  fix: did you mean `waiting`?\n");
}

#define PHILOSOPHERS "$ROOT/examples/philosophers.lan"

TEST(a_reduced_net_keeps_its_mark_and_cannot_be_run) {
    assert_int_equal(
        shell("lanfold convert " PHILOSOPHERS
              " --keep '' -o table.pnml && lanfold optimize table.pnml --keep '' --preserve traces --rewrite-only "
              "-o small.pnml --script steps && lanfold convert small.pnml -o small.lan && lanfold verify table.pnml "
              "small.lan --keep '' --preserve traces"
              " && lanfold apply table.pnml steps --verify -o again.pnml && cmp small.pnml again.pnml")
            .code,
        0);
    static const char *const commands[] = {"run small.pnml --until 5",     "run small.lan --until 5",
                                           "verify small.lan small.lan",   "optimize small.lan",
                                           "convert small.lan -o small.c", "convert small.lan -o small.PNPRO"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Execution done = shell("lanfold %s", commands[i]);
        assert_contains(done.err, "`untimed`");
        assert_int_equal(done.code, 2);
    }
}

TEST(several_models_give_a_table) {
    json_t *table = shell_json("lanfold optimize " MM1 " $ROOT/examples/line.lan --json --no-verify -o results");
    assert_near(number_at(table, "models/1/after/complexity"),
                number_at(shell_json("lanfold analyze results/line.lan --json"), "complexity"), 0);
    assert_true(number_at(table, "models/1/rules/fuse-transition") > 1 &&
                json_is_real(json_at(table, "models/0/seconds")));
    Execution done = shell("lanfold optimize " MM1 " " PHILOSOPHERS " --preserve traces");
    assert_int_equal(done.code, 2);
    assert_contains(done.err, "mm1.lan");
    assert_contains(done.out, "equivalent");
    assert_contains(shell("lanfold optimize results/*.lan -o results").err, "would replace");
}

TEST(the_main_job_works) {
    json_t *report =
        shell_json("lanfold optimize " CENTRE " --keep response -o small.lan --json --engine native --until 1000");
    assert_true(number_at(report, "after/complexity") < number_at(report, "before/complexity"));
    assert_near(number_at(report, "after/complexity"),
                number_at(shell_json("lanfold analyze small.lan --json"), "complexity"), 0);
    assert_true(json_is_string(json_at(report, "steps/0/rule")) &&
                json_is_string(json_at(report, "steps/0/elements/0")));
    assert_string_equal(
        json_string_value(json_at(shell_json("lanfold verify " CENTRE " small.lan --keep response --json"), "verdict")),
        "equivalent");
    const char *events = shell("lanfold run " CENTRE " --keep response --until 300 --events -").out;
    assert_string_equal(shell("lanfold run small.lan --until 300 --events -").out, events);
    assert_string_equal(shell("lanfold run " CENTRE " --keep response --until 300 --events - --optimize").out, events);
}

TEST(verify_exits_by_its_verdict) {
    Execution done =
        shell("lanfold optimize " MM1 " --set load=0.5 --no-verify 2>/dev/null | lanfold verify " MM1 " -");
    assert_int_equal(done.code, 1);
    assert_contains(done.out, " with seed ");
    assert_int_equal(shell("lanfold optimize " MM1 " --set load=0.5 --no-verify | lanfold verify " MM1
                           " - --set load=0.5 --until 100")
                         .code,
                     0);
    assert_int_equal(shell("lanfold verify " MM1 " " MM1 " --keep '' --until 100").code, 3);
}

TEST(an_inconclusive_check_still_writes) {
    assert_contains(shell("lanfold optimize " MM1 " --keep '' -o empty.lan && cat empty.lan").out, "inconclusive");
    Execution done = shell("echo 'net a { transition t { after 1; do { observe x = 1 / (now - 3) } } }' | lanfold "
                           "optimize - -o failing.lan && cat failing.lan");
    assert_contains(done.err, "inconclusive");
    assert_contains(done.out, "transition t");
}

TEST(a_failure_leaves_the_old_file) {
    scratch_file("fails.lan", "net a { transition t { after 1; do { observe x = 1 / (now - 3) } } }");
    assert_string_equal(
        shell("mkdir kept; echo old > kept/f.csv; lanfold run fails.lan --until 9 --events kept/f.csv; cat kept/*").out,
        "old\n");
    assert_string_equal(
        shell("echo old > kept/f.lan; (ulimit -f 1; lanfold convert " CENTRE " -o kept/f.lan); echo $?; cat kept/*")
            .out,
        "2\nold\nold\n");
}

TEST(events_and_traces_are_csv) {
    scratch_file("odd.lan", "net a { token { k: int }; output `=out`; activity `a,b` { to `=out`; servers 1; delay "
                            "0.1; finish { k = -1; observe x = 1 / 3 } } }");
    assert_string_equal(shell("lanfold run odd.lan --until 0.1 --events - --trace t.csv; cat t.csv").out,
                        "time,channel,value,k\n0.1,x,0.3333333333333333,\n0.1,\"'=out\",,-1\n"
                        "time,element,event,k\n0,\"a,b\",start,0\n0.1,\"a,b\",finish,-1\n0.1,\"a,b\",start,0\n");
}

#define EXPERIMENT \
    "lanfold run " MM1 \
    " --until 2000 --replications 5 --sweep load=0.5:0.7:0.1 --quantiles 0.9 --precision 10%% --warmup auto --json"

TEST(results_depend_on_neither_engine_nor_jobs) {
    skip_if_brief();
    const char *expected = shell(EXPERIMENT).out;
    assert_contains(expected, "\"load\": 0.");
    for (LanEngine engine = LAN_ENGINE_NATIVE; engine < LAN_ENGINES; engine++)
        for (int jobs = 1; jobs <= 2; jobs++)
            assert_string_equal(shell(EXPERIMENT " --engine %s --jobs %d", lan_engine_name(engine), jobs).out,
                                expected);
}

TEST(two_ranks_give_the_same_results) {
#if defined MPI_LAUNCHER && !defined __SANITIZE_ADDRESS__
    const char *launch = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " MPI_LAUNCHER
                         " --oversubscribe --mca btl self,vader -n 2";
    assert_string_equal(shell("%s " EXPERIMENT, launch).out, shell(EXPERIMENT).out);
    scratch_file("rare.lan", "net a { transition t { after 1; do { observe x = 1 / uniform_int(0, 40) } } }");
    assert_contains(shell("%s lanfold run rare.lan --until 10 --replications 50", launch).err,
                    shell("lanfold run rare.lan --until 10 --replications 50").err);

    /* The second point outgrows narrow lanes, so both ranks must begin it again. */
    scratch_file("heap.lan",
                 "net a(n = 1) { queue q; transition t { to (n) q; rate 1 }; transition u { from q; rate 2 }\n"
                 "watch w = count(q) }");
    const char *in_lanes =
        "lanfold run heap.lan --until 50 --replications 43 --preserve distribution --sweep n=1,150000 --csv -";
    assert_string_equal(shell("%s %s", launch, in_lanes).out, shell("%s", in_lanes).out);
#else
    skip();
#endif
}

TEST(a_sweep_uses_common_random_numbers) {
    const char *single = shell("lanfold run " MM1 " --until 500 --keep sojourn --set load=0.3 --csv - | tail -n 1").out;
    assert_contains(shell("lanfold run " MM1 " --until 500 --keep sojourn --sweep load=0.1:0.4:0.1 --csv -").out,
                    text("\n0.3,%s0.4,", single));
    assert_string_equal(
        shell("lanfold run " CENTRE
              " --until 1 --keep response --sweep sites=1,2 --sweep terminals=3:4 --csv - | cut -d, -f1,2 | xargs")
            .out,
        "sites,terminals 1,3 1,4 2,3 2,4\n");
}

TEST(a_run_tells_what_the_user_should_know) {
    assert_contains(shell("lanfold run " MM1 " --until 1e4 --set load=1.5").err, "`length` keeps growing");
    assert_contains(
        shell("echo 'net a { queue jobs initial 1; transition t { from 2 jobs } }' | lanfold run - --until 9").err,
        "tokens stuck: 1 in `jobs`");
}

TEST(ctrl_c_prints_the_results_so_far) {
    Execution done = shell("timeout --preserve-status -s INT 1.5 lanfold run " MM1 " --until 9e9 --engine interpret");
    assert_int_equal(done.code, 130);
    assert_contains(done.out, "sojourn");
    assert_contains(done.err, "results so far");
}

RUN_TESTS(T(every_command_has_help_with_an_example), T(bad_usage_exits_with_2_and_a_reason),
          T(an_error_shows_the_line_a_caret_and_the_fix), T(the_main_job_works),
          T(a_reduced_net_keeps_its_mark_and_cannot_be_run), T(several_models_give_a_table),
          T(verify_exits_by_its_verdict), T(an_inconclusive_check_still_writes), T(a_failure_leaves_the_old_file),
          T(events_and_traces_are_csv), T(results_depend_on_neither_engine_nor_jobs),
          T(two_ranks_give_the_same_results), T(a_sweep_uses_common_random_numbers),
          T(a_run_tells_what_the_user_should_know), T(ctrl_c_prints_the_results_so_far))
