/* Files that other tools saved. */
#include "model/walk.h"
#include "tests/support/corpus.h"

static void count_inhibitor(void *context, const Expression *node) { *(int64_t *)context += node->op == OP_LESS; }

static void assert_counts(const Net *net, GHashTable *row) {
    int64_t places = 0, transitions = 0, arcs = 0, tokens = 0;
    EACH (element, net->elements) {
        places += is_position(element);
        tokens += marking_size(&element->initial);
        if (!is_event(element)) continue;
        transitions++;
        arcs += element->from.count + element->to.count;
        visit_nodes(element->condition, count_inhibitor, &arcs);
    }
    assert_int_equal(places, cell_number(row, "places"));
    assert_int_equal(transitions, cell_number(row, "transitions"));
    if (cell(row, "arcs")) assert_int_equal(arcs, cell_number(row, "arcs"));
    if (cell(row, "initial_tokens")) assert_int_equal(tokens, cell_number(row, "initial_tokens"));
}

TEST(pnml_files_have_their_counts_or_are_refused) {
    Rows rows = corpus_rows("pnml/index.tsv");
    EACH (row, rows) {
        const char *path = corpus_path(text("pnml/%s", cell(row, "file")));
        if (strstr(cell(row, "quirk"), "should be refused") || strstr(cell(row, "quirk"), "guard attributes")) {
            LanError *error = nullptr;
            assert_null(lan_net_read(path, nullptr, &error));
            assert_contains(error->message, "cannot represent");
            lan_error_free(error);
        } else if (strstr(cell(row, "quirk"), "nested net")) {
            /* Each of its two pages repeats two places and stands in for one transition. */
            assert_int_equal(read_net(path, "")->elements.count,
                             cell_number(row, "places") + cell_number(row, "transitions") - 6);
        } else assert_counts(read_net(path, ""), row);
    }
}

TEST(contest_nets_have_their_counts) {
    Rows rows = corpus_rows("mcc/answers.tsv");
    EACH (row, rows) assert_counts(read_net(corpus_path(text("mcc/%s.pnml", cell(row, "instance"))), ""), row);
}

typedef struct {
    unsigned figures, covered;
} Coverage;

/* An event too rare to have been seen is allowed for. */
static void check_figures(const LanResults *results, json_t *exact, bool rates, Coverage *coverage) {
    const char *name = nullptr;
    json_t *value = nullptr;
    json_object_foreach(exact, name, value) {
        const LanChannelResult *channel = channel_result(results, name);
        double miss = fabs((rates ? channel->rate : channel->mean) - json_number_value(value)) - 3e-5;
        double width = fmax(rates ? channel->rate_half_width : channel->half_width, 0);
        if (miss > 2.5 * width)
            FAIL("%s misses %g by %g, with a half-width of %g", name, json_number_value(value), miss, width);
        coverage->figures++;
        coverage->covered += miss <= width;
    }
}

TEST(stochastic_nets_simulate_to_their_exact_values) {
    json_t *all = json_loads(file_text(corpus_path("gspn/exact.json")), 0, nullptr), *exact = nullptr, *value = nullptr;
    const char *file = nullptr, *name = nullptr;
    Coverage coverage = {};
    json_object_foreach(all, file, exact) {
        const char *settings = "";
        json_object_foreach(json_object_get(exact, "set"), name, value) settings =
            text("%s%s%s=%g", settings, *settings ? " " : "", name, json_number_value(value));
        const Net *net = read_net(corpus_path(text("gspn/%s", file)), settings);
        double until = 1e8 / (double)results_with(net, (LanRunOptions){.until = 100})->firings;
        const LanResults *results = results_with(net, (LanRunOptions){.until = until, .warmup = until / 50, .seed = 1});
        check_figures(results, json_object_get(exact, "mean_tokens"), false, &coverage);
        check_figures(results, json_object_get(exact, "throughput"), true, &coverage);
    }
    json_decref(all);
    assert_true(coverage.covered >= 0.9 * coverage.figures && coverage.figures > 300);
}

TEST(the_main_job_works_on_a_real_net) {
    const char *path = corpus_path("gspn/qcomp_flexible_manufacturing.PNPRO");
    assert_int_equal(shell("lanfold optimize %s --keep load -o fms.lan --engine native", path).code, 0);
    assert_int_equal(shell("lanfold verify %s fms.lan --keep load --engine native", path).code, 0);
    assert_near(json_number_value(json_at(shell_json("lanfold run fms.lan --until 1e7 --json --engine native"),
                                          "channels/load/rate")),
                0.28828, 0.0005);
}

RUN_CORPUS_TESTS(T(pnml_files_have_their_counts_or_are_refused), T(contest_nets_have_their_counts),
                 T(stochastic_nets_simulate_to_their_exact_values), T(the_main_job_works_on_a_real_net))
