/* What docs/limits.md promises: input past a limit is refused at its place, and input within it is read. */
#include "analyzer/linear/equation.h"
#include "analyzer/structure/igraph_bridge.h"
#include "tests/support/rules.h"

#include <glpk.h>

static const char *repeated(const char *piece, unsigned times) {
    g_autoptr(GString) all = g_string_new(nullptr);
    while (times--) g_string_append(all, piece);
    return text("%s", all->str);
}

/* Each `$` in the piece stands for its number, and each `&` for the next. */
static const char *numbered(const char *piece, unsigned times) {
    g_autoptr(GString) all = g_string_new(nullptr);
    for (unsigned i = 0; i < times; i++)
        for (const char *at = piece; *at; at++)
            if (*at == '$' || *at == '&') g_string_append_printf(all, "%u", i + (*at == '&'));
            else g_string_append_c(all, *at);
    return text("%s", all->str);
}

static const char *pnml(const char *body) { return text("<pnml><net id='n'>\n%s</net></pnml>", body); }

static const char *with_rate(const char *rate, const char *nodes) {
    return text("<project><gspn><nodes>\n<place name='p'/><transition name='t' type='EXP' delay='%s'/>%s"
                "</nodes></gspn></project>",
                rate, nodes);
}

static const char *with_statements(const char *statements) {
    return text("register r = 1\ntransition t { after 1; do { %s; observe seen = r } }", statements);
}

static const char *nested_blocks(unsigned depth) {
    return with_statements(text("%s r = 2 %s", repeated("if r > 0 { ", depth), repeated("}", depth)));
}

static const char *alternatives(unsigned count) {
    return with_statements(text("if r == 0 { r = 1 }%s else { r = 2 }", repeated(" else if r == 5 { r = 3 }", count)));
}

TEST(nesting_within_the_limits_runs) {
    assert_reaction(with_statements(text("r = r%s", repeated(" + r", 2490))), 1, "seen: 1=2491");
    assert_reaction(nested_blocks(197), 1, "seen: 1=2");
    assert_reaction(alternatives(2000), 1, "seen: 1=2");
}

TEST(deep_nesting_is_refused) {
    static const char *const pieces[] = {"r + ", "(", "- ", "not ", "r[", "abs(", "2 ^ ", "if true then 1 else "};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        assert_refused(with_statements(text("r = %s 1", repeated(pieces[i], 100000))), 2, "limit of 2500 levels");
    assert_refused(nested_blocks(198), 2, "blocks are nested over the limit of 200");
    assert_refused(alternatives(10000), 2, "`else if` is over the limit of 2000");
    assert_refused(text("\n%s const c5000 = 1", numbered("const c$ = c&; ", 5000)), 2, "declare each before its use");
}

TEST(blocks_lower_the_depth_of_an_expression) {
    const char *open = repeated("if true { ", 99), *close = repeated("}", 99);
    parse(text("%s watch w = %s1 %s", open, repeated("- ", 1399), close));
    assert_refused(text("%s watch w = %s1 %s", open, repeated("- ", 1400), close), 1, "so do the blocks around it");
}

TEST(expansion_is_bounded) {
    assert_refused("\nfor i in 1..9223372036854775807 { }", 2, "limit of 12000000 terms");
    assert_refused("net a { part p = b; part q = b }\nnet b { part p = a }\nnet c { part p = a }", 2, "include itself");
    assert_refused("\nregister cells: int[9000000000000] = 0", 2, "at most 16777216");
    assert_refused(text("\nqueue %s", repeated("q", 5000)), 2, "limit of 4096 bytes");
    assert_refused(text("\ntoken { %s }", numbered("a$: int, ", 300)), 2, "limit of 256 attributes");
}

TEST(gates_count_wherever_they_are_read) {
    const char *doubling = "register r = 1; gate g[0] = r > 0\nfor i in 1..size { gate g[i] = g[i - 1] and g[i - 1] }";
    assert_refused(text("const size = 60; %s", doubling), 2, "1000000 terms");
    assert_refused(text("const size = 16; %s\nfor i in 1..10000 { watch w[i] = g[size] }", doubling), 3,
                   "limit of 50000000 terms");
}

TEST(files_that_import_each_other_are_read_once) {
    scratch_file("second.lan", "import \"first.lan\"\nnet second { queue q }");
    const char *first =
        scratch_file("first.lan", "import \"first.lan\"\nimport \"second.lan\"\nnet first { part p = second }");
    assert_true(lan_net_has_element(read_net(first, ""), "p.q"));
}

TEST(large_xml_is_refused) {
    assert_refused(pnml(repeated("<page>", 10000)), 2, "limit of 250 levels");
    assert_refused(pnml(text("<place %s/>", numbered("a$='' ", 2000))), 2, "limit of 1000 attributes");
    assert_refused(pnml(text("<place %s/>", numbered("a$='' ", 100000))), 2, "limit of 512 KiB");
    assert_refused(pnml(text("<name>%s</name>", repeated("0123456789", 900000))), 2, "limit of 8 MiB");
    assert_refused(pnml(text("<place id='%s'/>", repeated("p", 5000))), 2, "limit of 4096 bytes");
    assert_refused(pnml(text("<place id='r300'/>%s", numbered("<referencePlace id='r$' ref='r&'/>", 300))), 2,
                   "limit of 250 steps");
}

TEST(large_formulas_are_refused) {
    assert_refused(with_rate(text("%s1", repeated("#p+", 10000)), ""), 2, "limit of 2500 levels");
    assert_refused(with_rate(repeated("(", 10000), ""), 2, "limit of 200 levels");
    assert_refused(with_rate("c0", numbered("<constant name='c$' value='c&'/>", 1000)), 2, "limit of 200 levels");
    assert_refused(with_rate("c", "<constant name='c' value='c'/>"), 2, "in terms of itself");
}

TEST(xml_loads_nothing_from_outside) {
    const char *outside = scratch_file("outside.dtd", "<!ENTITY tokens '7'><!ATTLIST place id CDATA 'given'>");
    const char *marked = pnml("<place id='p'><initialMarking><text>&tokens;</text></initialMarking></place>");
    assert_refused(text("<!DOCTYPE pnml SYSTEM '%s'>%s", outside, marked), 2, "'tokens' not defined");
    assert_refused(text("<!DOCTYPE pnml SYSTEM '%s'>%s", outside, pnml("<place/>")), 2, "has no id");
    assert_refused(text("<!DOCTYPE pnml [<!ENTITY %% all SYSTEM '%s'> %%all;]>%s", outside, marked), 1,
                   "entity declarations");
    assert_refused(text("<!DOCTYPE pnml [<!ENTITY a 'x'><!ENTITY tokens '&a;&a;&a;'>]>%s", marked), 1,
                   "entity declarations");
    assert_refused(pnml(text("<include xmlns='http://www.w3.org/2001/XInclude' href='%s'/>", outside)), 2, "<include>");
}

static void assert_command_refuses(const char *limits, const char *model, const char *options, const char *fragment) {
    scratch_file("model", model);
    Execution done = shell("%s lanfold run model --until 10 --engine interpret %s", limits, options);
    assert_contains(done.err, fragment);
    assert_contains(done.err, "model:2:");
    assert_int_equal(done.code, 2);
}

TEST(reading_stops_before_memory_runs_out) {
    const char *limits = "ulimit -d 200000;", *name = repeated("q", 4000), *refusal = "MiB of memory";
    if (shell("%s lanfold --version", limits).code) skip(); /* a sanitizer needs far more */
    assert_command_refuses(limits, text("net n {\nfor i in 1..900000 { queue %s[i] } }", name), "", refusal);
    assert_command_refuses(limits, text("net n {\nwatch w = max(%s 1) }", repeated("1,", 4000000)), "", refusal);
    assert_command_refuses(limits, pnml(repeated("<a/>", 4000000)), "", refusal);
    assert_command_refuses(limits,
                           text("<!DOCTYPE pnml [<!ATTLIST a b CDATA '%s'>]>%s", name, pnml(repeated("<a/>", 100000))),
                           "", refusal);
}

TEST(memory_that_runs_out_after_reading_is_an_error) {
    if (shell("ulimit -d 200000; lanfold --version").code) skip();
    Execution done = {};
    for (int stations = 40000; !done.code; stations += 5000)
        done =
            shell("ulimit -d 200000; lanfold run $ROOT/tests/bench/tandem.lan --set stations=%d --until 1", stations);
    assert_contains(done.err, "out of memory");
    assert_int_equal(done.code, 2);
}

static void assert_run_stops(const char *body, const char *fragment) {
    assert_command_refuses("", text("net n { token { k: int }\n%s }", body), "--max-memory 1 --max-firings 100000",
                           fragment);
}

TEST(runs_stop_at_their_limits) {
    assert_run_stops("queue q initial 9000000000000000000; watch w = head(q).k", "memory limit");
    assert_run_stops("activity a { initial 9000000000000; delay 1; servers 9000000000000 }", "memory limit");
    assert_run_stops("queue q; watch w = head(q).k; activity a { to 100 q; servers 1; delay 0.001 }", "memory limit");
    assert_run_stops("queue q; activity a { to 9000000000000000000 q; servers 1; delay 1 }", "overflow");
    assert_run_stops("queue q initial 1; transition t { from q; to q }", "endless firing");
    assert_run_stops("transition t { after 1; do { for i in 1..9000000000000 { observe o = i } } }", "too long");
}

TEST(fusion_stops_at_a_thousand_statements) {
    const char *statements = repeated("k += 1; ", 600);
    assert_declines("fuse-transition", "t",
                    text("token { k: int }; queue link; activity a { to link; servers 1; delay 1; finish { %s } }\n"
                         "transition t { from link; do { %s observe x = k } }",
                         statements, statements),
                    "over 1000 statements");
}

static Equation *ring_equation(unsigned places, Arena *arena) {
    const Net *ring = parse(text("const n = %u; queue q[0] initial 1; for i in 1..n - 1 { queue q[i] }\n"
                                 "for i in 0..n - 1 { transition t[i] { from q[i]; to q[(i + 1) %% n] } }",
                                 places));
    return equation_new(incidence_new(ring, arena), 1e9, arena);
}

TEST(a_failure_of_glpk_spoils_only_its_own_question) {
    Arena *arena = arena_new();
    Equation *small = ring_equation(3, arena), *large = ring_equation(10000, arena);
    Ceiling ceiling;
    assert_true(equation_ceiling(small, 0, &ceiling));
    glp_mem_limit(1);
    assert_false(equation_ceiling(large, 0, &ceiling));
    assert_true(equation_is_spent(large));
    assert_true(equation_ceiling(small, 1, &ceiling));
    assert_int_equal(ceiling.limit, 1);
    arena_release(arena);
}

TEST(a_failure_of_igraph_is_an_error) {
    Links links = {&(Link){0, 1, LAN_LINK_NET}, 1, 1};
    LanError *error = nullptr;
    assert_null(connected_components(2, links, (igraph_connectedness_t)0, test_arena(), &error));
    assert_contains(error->message, "the graph library failed");
    lan_error_free(error);
}

RUN_TESTS(T(nesting_within_the_limits_runs), T(deep_nesting_is_refused), T(blocks_lower_the_depth_of_an_expression),
          T(expansion_is_bounded), T(gates_count_wherever_they_are_read), T(files_that_import_each_other_are_read_once),
          T(large_xml_is_refused), T(large_formulas_are_refused), T(xml_loads_nothing_from_outside),
          T(reading_stops_before_memory_runs_out), T(memory_that_runs_out_after_reading_is_an_error),
          T(runs_stop_at_their_limits), T(fusion_stops_at_a_thousand_statements),
          T(a_failure_of_glpk_spoils_only_its_own_question), T(a_failure_of_igraph_is_an_error))
