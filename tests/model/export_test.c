/* What is exported means the same to GreatSPN, ProM and pm4py, or is refused. */
#include "tests/support/support.h"

static const char *exported(const Net *net, LanFormat format) {
    LanError *error = nullptr;
    g_autofree char *saved = lan_net_text(net, format, &error);
    assert_no_error(error);
    return text("%s", saved);
}

static void assert_not_exported(const char *source, LanFormat format, const char *fragment) {
    LanError *error = nullptr;
    assert_null(lan_net_text(parse(source), format, &error));
    assert_contains(error->message, fragment);
    lan_error_free(error);
}

/* `channels` are those of the source. */
static void assert_comes_back(const char *source, LanFormat format, const char *channels) {
    const Net *net = parse(source);
    Net *again = keeping(parse(exported(net, format)), channels);
    assert_string_equal(reaction(again, LAN_ENGINE_INTERPRET, 60), reaction(net, LAN_ENGINE_INTERPRET, 60));
}

static void assert_comes_back_from_both(const char *source, const char *channels) {
    assert_comes_back(source, LAN_FORMAT_PNML, channels);
    assert_comes_back(source, LAN_FORMAT_PNPRO, channels);
}

TEST(a_tie_goes_the_same_way_when_read_again) {
    assert_comes_back_from_both(
        "queue job initial 1; queue idle\n"
        "transition timeout { from job; to idle; after 5; do { observe timeout = 1 } }\n"
        "transition answer { from job; to idle; after 5; priority 1; do { observe answer = 1 } }\n"
        "transition again { from idle; to job; after 1 }",
        "timeout,answer");
    assert_comes_back_from_both("queue a initial 1; queue b; queue c; watch c = count(c)\n"
                                "transition late { from b; to a, c; after 1; priority -1 }\n"
                                "transition pass { from a; to b }\n"
                                "transition early { from b; to a; after 1 }",
                                "c");
}

static const char *block(const char *tool, const char *type, const char *parameters) {
    return text("<toolspecific tool=\"%s\" version=\"0.2\"><property key=\"distributionType\">%s</property>"
                "<property key=\"distributionParameters\">%s</property><property key=\"priority\">0</property>"
                "<property key=\"weight\">1.0</property>",
                tool, type, parameters);
}

TEST(prom_and_pm4py_each_get_their_parameters) {
    static const char *const cases[][5] = {{"rate 4", "EXPONENTIAL", "0.25", "EXPONENTIAL", "4"},
                                           {"after exponential(4)", "EXPONENTIAL", "4", "EXPONENTIAL", "0.25"},
                                           {"after uniform(2, 5)", "UNIFORM", "2;5", "UNIFORM", "2;3"},
                                           {"after erlang(3, 6)", "gamma", "3;2", "GAMMA", "3;0;2"},
                                           {"after lognormal(0, 0.5)", "lognormal", "0;0.5", "LOGNORMAL", "0.5;0;1"},
                                           {"after 2", "DETERMINISTIC", "2"},
                                           {"rate 1", "EXPONENTIAL", "1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *saved = exported(parse(text("transition t { %s }", cases[i][0])), LAN_FORMAT_PNML);
        assert_contains(saved, block("StochasticPetriNet", cases[i][1], cases[i][2]));
        if (cases[i][3]) assert_contains(saved, block("StochasticPetriNet-pm4py", cases[i][3], cases[i][4]));
        else assert_lacks(saved, "pm4py");
    }
    assert_comes_back("transition t { rate 0.3; do { observe t = 1 } }", LAN_FORMAT_PNML, "t");
}

TEST(pnml_refuses_what_prom_or_pm4py_would_misread) {
    assert_contains(exported(parse("queue q; transition t { to q; when count(q) == 0; rate 1 }"), LAN_FORMAT_PNML),
                    "<arctype><text>inhibitor</text></arctype>");
    assert_not_exported("queue q; transition t { to q; when count(q) < 2; rate 1 }", LAN_FORMAT_PNML,
                        "inhibitor arc with a weight");
    assert_not_exported("queue q; transition t { rate count(q) }", LAN_FORMAT_PNML, "rate or weight varies");
    assert_not_exported("queue q; transition t { from q; weight count(q) }", LAN_FORMAT_PNML, "rate or weight varies");
    assert_not_exported("transition t { after pareto(2, 1) }", LAN_FORMAT_PNML, "no such distribution");
}

TEST(a_capacity_needs_no_weighted_inhibitor_in_pnml) {
    const char *source = "queue q capacity 5 initial 1; queue none capacity 0; watch q = count(q)\n"
                         "transition fill { from q; to 3 q; rate 2 }; transition seed { to q; after 3 }\n"
                         "transition drain { from q; rate 1.5 }; transition stuck { from q; to none }";
    assert_lacks(exported(parse(source), LAN_FORMAT_PNML), "inhibitor");
    assert_comes_back_from_both(source, "q");
}

TEST(a_dead_transition_keeps_its_channel) {
    const char *source = "queue q; transition t { from q; rate 2; do { observe t = 1 } }";
    for (LanFormat format = LAN_FORMAT_PNML; format <= LAN_FORMAT_PNPRO; format++) {
        const Net *again = parse(exported(parse(exported(optimized(parse(source))->net, format)), format));
        assert_int_equal(again->channels.count, 1);
        assert_int_equal(channel_result(results_with(again, (LanRunOptions){.until = 50}), "t")->count, 0);
    }
    assert_comes_back_from_both("transition t { rate 0; do { observe t = 1 } }; transition u { weight 0 among g }",
                                "t");
}

static const char *counting(const char *clauses) {
    return text("queue p initial 1; queue k initial 3; watch p = count(p)\n"
                "transition grow { to p; after 1 }; transition t { %s; do { observe t = 1 } }",
                clauses);
}

TEST(greatspn_gets_formulas_that_its_solvers_read) {
    static const char *const cases[][2] = {
        {"when count(p) / count(k) > 0.5; rate 1", "guard=\"((#p * 2) &gt; #k)\""},
        {"when count(p) / (count(k) - 7) < -2.5 + count(k) / 2; rate 1", "(#k - 7)"},
        {"when (count(p) - 9) % 4 == 3 and div(count(p) - 9, 2) != -2; rate 1", "Mod[Mod["},
        {"when (count(p) > 4) != (count(p) % 2 == 0); rate 1", "||"},
        {"from (ceil(count(p) / 3)) p; rate 0.2", "mult=\"(-"},
        {"rate 0.00001", "delay=\"1.0e-"},
        {"rate count(p) / count(k)", "Fract[1.0 * #p, #k]"},
        {"rate round(count(p) / 4)", "+ 0.5]"},
        {"after erlang(3, 2)", "Erlang[Fract[3.0, 2.0], 3]"},
        {"when count(p) < 9 and count(p) <= 5; rate 1", "kind=\"INHIBITOR\" mult=\"6\"/>\n    </edges>"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(exported(parse(counting(cases[i][0])), LAN_FORMAT_PNPRO), cases[i][1]);
        assert_comes_back(counting(cases[i][0]), LAN_FORMAT_PNPRO, "p,t");
    }
    assert_not_exported(counting("when sqrt(count(p)) > 2; rate 1"), LAN_FORMAT_PNPRO, "only ints");

    const char *twice = "queue q capacity 3; transition t { to q; when count(q) < 2; rate 1 }";
    assert_lacks(exported(parse(twice), LAN_FORMAT_PNPRO), "mult=\"3\"");
}

TEST(a_transition_that_waits_for_ever_is_written_as_dead) {
    static const char *const waits[] = {"never", "inf"};
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        const char *source = counting(text("after %s", waits[i]));
        assert_contains(exported(parse(source), LAN_FORMAT_PNPRO), "guard=\"False\"");
        assert_comes_back_from_both(source, "p,t");
    }
}

TEST(a_conditional_arc_is_a_formula) {
    const char *source = counting("from p if count(p) > 2; to k if count(p) % 2 == 0; rate 1");
    assert_comes_back(source, LAN_FORMAT_PNPRO, "p,t");
    assert_not_exported(source, LAN_FORMAT_PNML, "an arc's count reads the marking");
}

TEST(what_neither_format_can_say_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"to q if bernoulli(0.5); rate 1", "where its tokens go depends on more than the numbers of tokens"},
        {"from q by k; rate 1", "it picks among tokens"},
        {"from q; rate 1 + taken(q).k", "reads more than the numbers of tokens"},
        {"rate speeds[count(q)]", "reads a table"},
        {"rate [1, count(q)][count(q) % 2]", "picks from a list or a family"},
        {"rate 1 + argmin(count(q), 2)", "`argmin` or `argmax`"},
        {"after empirical(speeds)", "no density for this delay"},
        {"after beta(1, 2)", "no density for this delay"},
        {"after if bernoulli(0.5) then never else time(1)", "not finite"},
        {"rate schedule([0, 5], [1, 2])", "cannot hold register `t.schedule`"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (LanFormat format = LAN_FORMAT_PNML; format <= LAN_FORMAT_PNPRO; format++)
            assert_not_exported(
                text("token { k: int }; const speeds = [1, 2]; queue q; transition t { %s }", cases[i][0]), format,
                cases[i][1]);
}

RUN_TESTS(T(a_tie_goes_the_same_way_when_read_again), T(prom_and_pm4py_each_get_their_parameters),
          T(pnml_refuses_what_prom_or_pm4py_would_misread), T(a_capacity_needs_no_weighted_inhibitor_in_pnml),
          T(a_dead_transition_keeps_its_channel), T(greatspn_gets_formulas_that_its_solvers_read),
          T(a_transition_that_waits_for_ever_is_written_as_dead), T(a_conditional_arc_is_a_formula),
          T(what_neither_format_can_say_is_refused_with_its_cause))
