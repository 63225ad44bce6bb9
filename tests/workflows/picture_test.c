/* Drawings of nets. */
#include "tests/support/support.h"

#include <libxml/parser.h>

#define ODD "<b>\"x\"</b> & \\"

static const LanDrawing *drawn(const Net *net, LanDrawOptions options) {
    LanError *error = nullptr;
    LanDrawing *drawing = lan_draw(net, &options, &error);
    assert_no_error(error);
    return arena_own(test_arena(), drawing, (GDestroyNotify)lan_drawing_free);
}

/* What a reader of the XML finds between its tags. */
static const char *text_in(const char *xml) {
    xmlDoc *document = xmlReadDoc((const xmlChar *)xml, nullptr, nullptr, XML_PARSE_NONET);
    assert_non_null(document);
    xmlChar *content = xmlNodeGetContent(xmlDocGetRootElement(document));
    xmlFreeDoc(document);
    return arena_own(test_arena(), content, xmlFree);
}

static const char *const every_kind =
    "input in\n output out\n queue q initial 7\n place p\n register r: int = 0\n register s: int = 0\n gate g = r < 3\n"
    "transition t { from in; to q, p; when g; do { r = r + 1 } }\n activity a { from q; to out; delay 1; finish { s = "
    "r } }";

TEST(each_kind_has_a_look_of_its_own) {
    const char *svg = drawn(parse(every_kind), (LanDrawOptions){})->text;
    static const char *const kinds[] = {"input",    "output", "queue",      "place",
                                        "register", "gate",   "transition", "activity"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) assert_contains(svg, text("class=\"node %s\"", kinds[i]));
    assert_contains(text_in(svg), "7");
}

TEST(the_dependency_graph_has_four_kinds_of_link) {
    const char *svg = drawn(parse(every_kind), (LanDrawOptions){.dependencies = true})->text;
    for (LanLinkKind kind = 0; kind < LAN_LINK_KINDS; kind++)
        assert_contains(svg, text("class=\"edge %s\"", lan_link_kind_name(kind)));
}

TEST(parts_fold_also_once_the_net_is_flat) {
    Net *net = keeping(read_net(SOURCE_DIR "/examples/centre.lan", ""), "response");
    const Net *nets[] = {net, optimized(net)->net};
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++) {
        assert_contains(drawn(nets[i], (LanDrawOptions){.as_dot = true})->text, "cpu");
        const char *folded =
            drawn(nets[i], (LanDrawOptions){.as_dot = true, .folded = {(const char *[]){"computer"}, 1}})->text;
        assert_contains(folded, "computer");
        assert_lacks(folded, "cpu");
    }
}

TEST(a_large_net_is_drawn_by_parts_or_around_one_element) {
    Net *net = read_net(SOURCE_DIR "/tests/bench/centre.lan", "sites=50");
    const LanDrawing *whole = drawn(net, (LanDrawOptions){}),
                     *near = drawn(net, (LanDrawOptions){.focus = "think[17]"});
    assert_contains(whole->remark, "the net is large");
    assert_contains(text_in(whole->text), "think[*] ×50");
    assert_contains(text_in(near->text), "think[17]");
    assert_lacks(text_in(near->text), "think[18]");
    g_autoptr(LanError) error = nullptr;
    assert_null(lan_draw(net, &(LanDrawOptions){.focus = "entyr"}, &error));
    assert_contains(error->hint, "entry");
}

TEST(a_large_tangle_without_parts_is_cut_down) {
    GString *source = g_string_new(nullptr);
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(source, "place p%d\ntransition t%d { from p%d; to p%d, p%d }\n", i, i, i,
                               (i * 37 + 1) % 1000, (i * 91 + 2) % 1000);
    assert_contains(drawn(parse(source->str), (LanDrawOptions){})->remark, "what lies around `p0`");
    g_string_free(source, true);
}

TEST(names_stay_text) {
    static const char *const names[] = {ODD, "Очередь", "&amp; \\N \\n"};
    scratch_file("odd.lan", text("net n { place `%s`\n place `%s`\n transition `%s` { from `%s`; to `%s` } }", names[0],
                                 names[1], names[2], names[0], names[1]));
    static const char *const commands[] = {"draw odd.lan", "draw odd.lan --dependencies",
                                           "draw odd.lan -o n.dot && dot -Tsvg n.dot",
                                           "analyze odd.lan --graph g.dot >/dev/null && dot -Tsvg g.dot",
                                           "analyze odd.lan --graph g.graphml >/dev/null && cat g.graphml"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
            assert_contains(text_in(shell("lanfold %s", commands[i]).out), names[j]);
}

TEST(a_missing_graphviz_is_named) {
    Execution done = shell("PATH=/nowhere " LANFOLD_COMMAND " draw $ROOT/examples/mm1.lan");
    assert_int_equal(done.code, 2);
    assert_contains(done.err, "install the package graphviz");
}

RUN_TESTS(T(each_kind_has_a_look_of_its_own), T(the_dependency_graph_has_four_kinds_of_link),
          T(parts_fold_also_once_the_net_is_flat), T(a_large_net_is_drawn_by_parts_or_around_one_element),
          T(a_large_tangle_without_parts_is_cut_down), T(names_stay_text), T(a_missing_graphviz_is_named))
