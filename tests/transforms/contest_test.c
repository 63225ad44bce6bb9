/* Reducing the Model Checking Contest's nets, against its verdicts and the sizes that other tools leave. */
#include "tests/support/corpus.h"

static void reduce_all(bool rewrite_only) {
    Rows rows = corpus_rows("mcc/answers.tsv");
    double left[2] = {}, nets[2] = {}; /* all, and those that ITS-Tools did not decide */
    EACH (row, rows) {
        LanError *error = nullptr;
        const Net *net = keeping(read_net(corpus_path(text("mcc/%s.pnml", cell(row, "instance"))), ""), "");
        LanOptimized *result =
            lan_optimize(net, &(LanOptimizeOptions){.preserve = LAN_TRACES, .rewrite_only = rewrite_only}, &error);
        assert_no_error(error);
        LanExploration *found = lan_explore(result->net, sample_count(100000), &error);
        if (found->complete || found->deadlock)
            assert_string_equal(found->deadlock ? "TRUE" : "FALSE", cell(row, "deadlock"));
        for (int set = 0; set <= g_ascii_isdigit(*cell(row, "its_left")); set++)
            left[set] += (double)result->net->elements.count / net->elements.count, nets[set]++;
        lan_exploration_free(found), lan_optimized_free(result);
    }
    print_message("%.1f%% left of all, and %.1f%% of the undecided\n", 100 * left[0] / nets[0],
                  100 * left[1] / nets[1]);
    assert_true(left[0] / nets[0] < 0.612 && left[1] / nets[1] <= 0.6);
}

TEST(rewriting_keeps_the_verdicts) { reduce_all(true); }

TEST(settling_finds_the_verdicts) { reduce_all(false); }

RUN_CORPUS_TESTS(T(rewriting_keeps_the_verdicts), T(settling_finds_the_verdicts))
