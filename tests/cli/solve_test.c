/* The command `solve`, and what other commands take from it. */
#include "tests/support/corpus.h"

#include <math.h>

static const char shop[] =
    "net shop(rate = 1.0, mean = 0.5, room = 3) {\n"
    "queue q capacity room; transition come { to q; rate rate * (4 - count(q)) / 4 }\n"
    "activity serve { from q; servers 1; delay erlang(2, mean); finish { observe served = 1 } }\n"
    "watch `a, b` = count(q) }";

static double number_at(json_t *value, const char *path) { return json_number_value(json_at(value, path)); }

TEST(it_gives_the_channels_of_run_as_a_table_and_as_json) {
    Execution done = shell("lanfold solve $ROOT/examples/mm1.lan --set load=0.5 --histogram");
    assert_int_equal(done.code, 0);
    assert_contains(done.out, "sojourn  observe   0.5");
    assert_contains(done.out, "    0           0.75  ####");
    assert_contains(done.err, "cut off");

    json_t *found = shell_json("lanfold solve $ROOT/examples/mm1.lan --json");
    assert_near(number_at(found, "channels/sojourn/mean"), 10, number_at(found, "channels/sojourn/error"));
    assert_true(number_at(found, "channels/sojourn/error") < 1e-5 && number_at(found, "states") > 100);
    assert_string_equal(json_string_value(json_at(found, "channels/done/kind")), "output");
    assert_null(json_object_get(found, "end"));

    found =
        shell_json("lanfold solve $ROOT/examples/mm1.lan --watch-all --keep length --at 1e4 --precision 1e-9 --json");
    assert_near(number_at(found, "channels/serve.utilisation/mean"), 0.9, 1e-8);
}

TEST(a_sweep_uses_its_states_again_where_only_rates_change) {
    scratch_file("shop.lan", shop);
    Execution done =
        shell("lanfold solve shop.lan --sweep room=2,3 --sweep rate=1,2 --sweep mean=0.5,0.7 --verbose --csv out.csv");
    assert_int_equal(done.code, 0);
    assert_contains(done.err, "at room=2, rate=2, mean=0.5: the states of the point before were used again");
    assert_lacks(done.err, "at room=3, rate=1, mean=0.5");
    assert_contains(file_text(scratch_path("out.csv")),
                    "room,rate,mean,channel,kind,rate,rate_error,mean,error,min,max\n");
    assert_contains(file_text(scratch_path("out.csv")), "\n3,2,0.7,\"a, b\",watch,");

    json_t *points =
        json_at(shell_json("lanfold solve shop.lan --sweep rate=1,2 --sweep mean=0.5,0.7 --json"), "points");
    json_t *alone = shell_json("lanfold solve shop.lan --set rate=2 --set mean=0.7 --json");
    assert_true(json_equal(json_at(json_array_get(points, 3), "channels"), json_at(alone, "channels")));
}

TEST(the_exit_code_tells_a_refusal_from_a_budget) {
    scratch_file("old.csv", "kept");
    Execution done = shell("lanfold solve $ROOT/examples/line.lan --csv old.csv");
    assert_int_equal(done.code, 2);
    assert_contains(done.err, "this is no Markovian net");

    done = shell("lanfold solve %s --max-states 3 --csv old.csv --json", scratch_file("shop.lan", shop));
    assert_int_equal(done.code, 3);
    assert_contains(done.err, "--max-states");
    assert_contains(done.out, "\"over_budget\"");
    assert_string_equal(file_text(scratch_path("old.csv")), "kept");
    assert_int_equal(shell("lanfold solve shop.lan --at -1").code, 2);
    assert_int_equal(shell("lanfold solve shop.lan --precision 1e-20").code, 2);
}

TEST(ctrl_c_ends_it) {
    Execution done =
        shell("timeout --preserve-status -s INT 0.5 lanfold solve $ROOT/tests/bench/cells.lan --set cards=6");
    assert_int_equal(done.code, 130);
    assert_contains(done.err, "interrupted");
}

TEST(run_says_when_solve_would_have_answered_at_once) {
    assert_contains(shell("lanfold run $ROOT/examples/mm1.lan --until 1000").err, "`lanfold solve`");
    assert_contains(shell("lanfold run $ROOT/examples/mm1.lan --until 1000 --keep sojourn --optimize").err,
                    "`lanfold solve`");
    assert_lacks(shell("lanfold run $ROOT/examples/mm1.lan --until 1000 --step 1").err, "`lanfold solve`");
    assert_lacks(shell("lanfold run $ROOT/examples/mm1.lan --until 1000 --set load=1.5").err, "`lanfold solve`");
    assert_lacks(shell("lanfold run $ROOT/examples/line.lan --until 1000").err, "`lanfold solve`");
}

TEST(the_report_has_the_exact_figures) {
    json_t *report = shell_json("lanfold report $ROOT/examples/mm1.lan --until 100 -o mm1.html --json");
    assert_near(number_at(json_array_get(json_at(report, "nets"), 0), "results/exact/channels/sojourn/mean"), 10, 1e-5);
}

static void assert_all_agree(json_t *found, json_t *exact, const char *figure) {
    const char *name = nullptr;
    json_t *value = nullptr;
    json_object_foreach(exact, name, value) {
        double truth = json_number_value(value);
        assert_near(number_at(json_object_get(json_at(found, "channels"), name), figure), truth, 1e-9 * truth);
    }
}

TEST(other_peoples_nets_have_their_exact_values) {
    if (!g_getenv("LANFOLD_CORPUS")) skip();

    json_t *all = json_loads(file_text(corpus_path("gspn/exact.json")), 0, nullptr), *exact = nullptr, *value = nullptr;
    const char *file = nullptr, *name = nullptr;
    unsigned solved = 0;
    json_object_foreach(all, file, exact) {
        const char *command = text("lanfold solve %s --json", corpus_path(text("gspn/%s", file)));
        json_object_foreach(json_object_get(exact, "set"), name, value) command =
            text("%s --set %s=%g", command, name, json_number_value(value));
        if (strstr(shell("%s", command).err, "a delay with a fixed part")) continue;

        json_t *found = shell_json("%s --precision 1e-10", command);
        assert_all_agree(found, json_object_get(exact, "mean_tokens"), "mean");
        assert_all_agree(found, json_object_get(exact, "throughput"), "rate");
        solved++;
    }
    json_decref(all);

    assert_int_equal(solved, 18);
    json_t *found = shell_json("lanfold solve %s --json", corpus_path("gspn/qcomp_philosophers4.PNPRO"));
    assert_near(number_at(found, "end/mean_time"), 5.445544554455446, 1e-12);
}

RUN_TESTS(T(it_gives_the_channels_of_run_as_a_table_and_as_json),
          T(a_sweep_uses_its_states_again_where_only_rates_change), T(the_exit_code_tells_a_refusal_from_a_budget),
          T(ctrl_c_ends_it), T(run_says_when_solve_would_have_answered_at_once), T(the_report_has_the_exact_figures),
          T(other_peoples_nets_have_their_exact_values))
