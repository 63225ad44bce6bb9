#include "analyzer/effects/graph.h"
#include "tests/support/support.h"

static int compare_texts(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void assert_links(const char *source, const char *expected) {
    const Graph *graph = graph_new(parse(source), test_arena(), &(LanError *){nullptr});
    const char **links = NEW_ARRAY(test_arena(), const char *, graph->links.count + 1);
    for (uint32_t i = 0; i < graph->links.count; i++) {
        Link link = graph->links.items[i];
        links[i] = text("%s %s %s", vertex_name(test_arena(), &graph->vertices.items[link.from]),
                        lan_link_kind_name(link.kind), vertex_name(test_arena(), &graph->vertices.items[link.to]));
    }
    qsort(links, graph->links.count, sizeof *links, compare_texts);
    g_autofree char *joined = g_strjoinv(", ", (char **)links);
    assert_string_equal(joined, expected);
}

TEST(the_benchmark_models_have_their_complexities) {
    static const char *const names[] = {"mm1", "tandem", "central", "hold"};
    static const double expected[] = {24, 179, 89, 16};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_near(complexity_of(read_net(text("tests/bench/%s.lan", names[i]), "")), expected[i], 0);
    assert_near(complexity_of(read_net("examples/mm1.lan", "")), 30, 0);
}

TEST(a_pair_counts_once) {
    assert_links("queue q; transition t { from q, q; to q; do { observe x = count(q) } }; watch w = count(q)",
                 "q net t, t net q");
}

TEST(conditions_are_gates) {
    assert_links("token { k: int }; queue q; register r = 0; transition t { from q; when k > r }",
                 "q net t, q net t (when), r read t (when), t (when) net t");
    assert_links(
        "token { k: int }; queue q; gate g = k > 0; gate h = g and count(a) < 1; activity a { from q; when h }",
        "a net h, g net h, h net a, q net a, q net g");
}

TEST(registers_have_three_kinds_of_link) {
    assert_links(
        "register a = 0; register b = 0; register c = 0; transition t { do { let v = a + 1; if c > 0 { b += v } } }",
        "a data b, b data b, c read t, t write b");
    assert_links("register a = 0; queue q by a; transition t { do { let v = a; observe x = v } }",
                 "a read q, a read t");
    assert_links("step 1; queue q; register r = 1; register x = 0.0 flow r * count(q) - x",
                 "q net x, r data x, x data x");
}

TEST(an_array_counts_each_cell) {
    assert_links("register i = 0; register a: int[2] = 0; transition t { do { a[i] += 1; i = a[1] } }",
                 "a[0] data a[0], a[1] data a[1], a[1] data i, i data a[0], i data a[1], i read t, t write a[0], t "
                 "write a[1], t write i");
}

TEST(weights_are_read_in_any_plain_form) {
    static const char *const files[] = {"queue = 10\nnet = 0.5\n", "\xEF\xBB\xBF# mine\r\nQueue;10\r\n\r\nnet\t0,5",
                                        "{\"elements\": {\"queue\": 10}, \"net\": 0.5}"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        scratch_file("weights", files[i]);
        assert_near(json_number_value(json_at(
                        shell_json("lanfold analyze $ROOT/examples/mm1.lan --weights weights --json"), "complexity")),
                    37.5, 0);
    }
    assert_contains(shell("echo 'quue 1' > weights; lanfold analyze $ROOT/examples/mm1.lan --weights weights").err,
                    "did you mean `queue`?");
}

TEST(names_stay_text_in_graph_files) {
    scratch_file("odd.lan", "net a { queue `<b>\"я\"</b> & \\`; transition t { from `<b>\"я\"</b> & \\` } }");
    assert_contains(shell("lanfold analyze odd.lan --graph g.dot && dot -Tsvg g.dot").out,
                    ">&lt;b&gt;&quot;я&quot;&lt;/b&gt; &amp; \\</text>");
    const char *graphml = shell("lanfold analyze odd.lan --graph g.graphml && cat g.graphml").out;
    assert_contains(graphml, ">&lt;b&gt;&quot;я&quot;&lt;/b&gt; &amp; \\</data>");
    assert_contains(graphml, "<edge source=\"n0\" target=\"n1\">");
}

RUN_TESTS(T(the_benchmark_models_have_their_complexities), T(a_pair_counts_once), T(conditions_are_gates),
          T(registers_have_three_kinds_of_link), T(an_array_counts_each_cell), T(weights_are_read_in_any_plain_form),
          T(names_stay_text_in_graph_files))
