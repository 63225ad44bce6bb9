/* A file gives the numbers that the tool which saved it would give, and is refused only for what changes the answer. */
#include "tests/support/support.h"

#define CORE_MODEL "http://www.pnml.org/version-2009/grammar/pnmlcoremodel"

static const char *pnml(const char *content) { return text("<pnml><net id='n'>%s</net></pnml>", content); }

static const char *pm4py(const char *content) {
    return text("<pnml><net id='n' type='" CORE_MODEL "'><page id='g'>%s</page></net></pnml>", content);
}

static const char *prom(const char *policy, const char *content) {
    return pnml(text("<toolspecific tool='StochasticPetriNet'><property key='executionPolicy'>%s</property>"
                     "</toolspecific>%s",
                     policy, content));
}

static const char *place(const char *id, int tokens) {
    return text("<place id='%s'><initialMarking><text>%d</text></initialMarking></place>", id, tokens);
}

/* A transition from one place to another. `law` is like "UNIFORM 1;2". */
static const char *step(const char *id, const char *from, const char *to, const char *law, const char *weight) {
    int length = (int)strcspn(law, " ");
    return text("<transition id='%s'><toolspecific tool='StochasticPetriNet'>"
                "<property key='distributionType'>%.*s</property><property key='distributionParameters'>%s</property>"
                "<property key='weight'>%s</property><property key='priority'>0</property></toolspecific></transition>"
                "<arc source='%s' target='%s'/><arc source='%s' target='%s'/>",
                id, length, law, law + length, weight, from, id, id, to);
}

static const char *loop(const char *law) { return text("%s%s", place("p", 1), step("t", "p", "p", law, "1")); }

static double rate_of(const Net *net, const char *channel, double until) {
    return channel_result(results_with(net, (LanRunOptions){.until = until, .engine.engine = LAN_ENGINE_INTERPRET}),
                          channel)
        ->rate;
}

static void assert_mean_delay(const Net *net, double mean) {
    assert_near(1 / rate_of(net, "t", 6e4 * mean), mean, 0.015 * mean);
}

static const Net *read_with(const char *source, LanReadOptions options) {
    LanError *error = nullptr;
    const Net *net = try_parse(source, &options, &error);
    assert_no_error(error);
    return net;
}

static uint64_t states_of(const char *source) {
    LanError *error = nullptr;
    LanExploration *found = lan_explore(read_with(source, (LanReadOptions){.ignores_timing = true}), 0, &error);
    assert_no_error(error);
    uint64_t states = found->states;
    lan_exploration_free(found);
    return states;
}

TEST(prom_and_pm4py_each_have_their_parameters) {
    const struct {
        const char *law;
        double of_prom, of_pm4py;
    } cases[] = {{"EXPONENTIAL 10", 10, 0.1}, {"UNIFORM 5;10", 7.5, 10}, {"UNIFORM -2;6", 3, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *content = loop(cases[i].law);
        assert_mean_delay(parse(prom("race (enabling memory)", content)), cases[i].of_prom);
        assert_mean_delay(parse(pm4py(content)), cases[i].of_pm4py);
        assert_refused(pnml(content), 1, "`dialect = prom` or the option `dialect = pm4py`");
        assert_mean_delay(read_with(pnml(content), (LanReadOptions){.dialect = "prom"}), cases[i].of_prom);
        assert_mean_delay(read_with(pnml(content), (LanReadOptions){.dialect = "pm4py"}), cases[i].of_pm4py);
    }
    assert_mean_delay(parse(pnml(loop("LOGNORMAL 0.5;1;2"))), 1 + 2 * exp(0.125));
    assert_mean_delay(parse(pnml(loop("LOGNORMAL 1;0.5"))), exp(1.125));
    assert_mean_delay(parse(pnml(loop("GAMMA 2;1;3"))), 7);
    assert_mean_delay(parse(pnml(loop("GAMMA 2;3"))), 6);
}

TEST(the_dialect_is_asked_for_only_where_nothing_shows_it) {
    assert_mean_delay(parse(pnml(loop("UNIFORM 0;4"))), 2);
    assert_mean_delay(parse(pnml(loop("UNIFORM 4;2"))), 5);

    const char *content = loop("EXPONENTIAL 4");
    const char *beside = text("%s%s%s", content, place("q", 0), step("u", "q", "q", "GAMMA 2;3", "1"));
    assert_mean_delay(parse(pnml(beside)), 4);
    assert_mean_delay(parse(text("<pnml><module><net id='n'>%s</net></module></pnml>", content)), 4);
    assert_mean_delay(parse(text("<pnml><net id='net-1'><page id='page-1'>%s</page></net></pnml>", content)), 0.25);

    const Net *shown = read_with(prom("race (enabling memory)", content), (LanReadOptions){.dialect = "pm4py"});
    assert_mean_delay(shown, 4);
    assert_contains(lan_net_note(shown, 0), "`dialect` has no effect");
    assert_contains(shell("lanfold convert %s --dialect yasper", scratch_file("a.pnml", pnml(""))).err,
                    "unknown dialect");
}

TEST(a_negative_delay_is_drawn_again) {
    assert_mean_delay(parse(pnml(loop("NORMAL 1;2"))), 2.01832);
    assert_mean_delay(parse(pnml(loop("NORMAL 0;1"))), 0.79788);
    assert_mean_delay(parse(pnml(loop("NORMAL 5.9;1"))), 5.9);
    assert_mean_delay(parse(pnml(loop("LOGNORMAL 0.5;-1;2"))), 1.398);
    assert_refused(pnml(loop("GAMMA 2;-1;1")), 1, "so often negative");

    /* The side below the mean has its shape too: this is the chance of being under 1. */
    const char *race = text("%s%s", loop("NORMAL 3;2"), step("limit", "p", "p", "DETERMINISTIC 1", "1"));
    const Net *net = parse(prom("race (resampling)", race));
    double wins = rate_of(net, "t", 1e5), losses = rate_of(net, "limit", 1e5);
    assert_near(wins / (wins + losses), 0.09842, 0.003);
}

TEST(age_memory_keeps_the_work_that_was_done) {
    const char *content = text(
        "%s%s%s%s%s", place("cpu", 1), place("away", 0), step("job", "cpu", "cpu", "DETERMINISTIC 3", "1"),
        step("leave", "cpu", "away", "DETERMINISTIC 2.5", "1"), step("back", "away", "cpu", "DETERMINISTIC 1", "1"));
    Net *aged = keeping(parse(prom("race (age memory)", content)), "job");
    assert_string_equal(reaction(aged, LAN_ENGINE_INTERPRET, 13), "job: 4=1 8=1 12=1");
    assert_string_equal(reaction(parse(written(aged)), LAN_ENGINE_INTERPRET, 13), "job: 4=1 8=1 12=1");
    assert_near(rate_of(parse(prom("race (enabling memory)", content)), "job", 100), 0, 0);
    assert_lacks(written(parse(prom("race (age memory)", loop("EXPONENTIAL 2")))), "clock");
}

TEST(resampling_restarts_every_clock) {
    const char *slow = text("%s%s", place("q", 1), step("slow", "q", "q", "DETERMINISTIC 2.5", "1"));
    assert_near(rate_of(parse(prom("race (resampling)", text("%s%s", loop("DETERMINISTIC 1"), slow))), "slow", 100), 0,
                0);
    const Net *random = parse(prom("race (resampling)", text("%s%s", loop("EXPONENTIAL 2.5"), slow)));
    assert_near(rate_of(random, "slow", 1e5), 0.4 / (G_E - 1), 0.004);
}

TEST(preselection_runs_one_transition_at_a_time) {
    const char *content =
        text("%s%s%s%s", loop("DETERMINISTIC 1"), place("q", 1), step("slow", "q", "q", "DETERMINISTIC 3", "3"),
             step("idle", "q", "q", "UNIFORM 0;1", "0"));
    const Net *net = parse(prom("global preselection", content));
    assert_near(rate_of(net, "t", 1e5), 0.1, 0.004);
    assert_near(rate_of(net, "slow", 1e5), 0.3, 0.004);
    assert_near(rate_of(net, "idle", 1e3), 0, 0);

    const char *never_picked = text("%s%s%s", place("p", 1), place("q", 0), step("t", "p", "q", "UNIFORM 0;1", "0"));
    assert_int_equal(states_of(prom("global preselection", never_picked)), 1);
    assert_refused(prom("lottery", content), 1, "unknown execution policy");
}

/* `p` starts with three tokens. */
static const char *greatspn(const char *transition, const char *multiplicity) {
    return text("<project><gspn name='g'><nodes><place name='p' marking='3'/><transition name='t' %s/>"
                "<template name='free' type='REAL'/><color-class name='C' definition='{a}'/><sticker/></nodes><edges>"
                "<arc tail='p' head='t' kind='INPUT' mult='%s'/></edges></gspn></project>",
                transition, multiplicity);
}

static bool holds_at_first(const char *guard) {
    return states_of(greatspn(text("type='EXP' guard='%s'", guard), "3")) == 2;
}

TEST(greatspn_divides_as_ints_unless_a_real_is_compared) {
    assert_contains(written(parse(greatspn("type='EXP'", "2 * Fract[#p, 2]"))), "2 * div(count(p), 2)");
    assert_true(holds_at_first("#p / 2 > 1.0"));
    assert_true(holds_at_first("1.25 &lt; Fract[#p, 2] &amp;&amp; #p / 2 == 1"));
    assert_true(holds_at_first("Pow[2, #p] / 3 == 2"));
    assert_true(holds_at_first("Factorial[7 / 2] == 6"));
    assert_true(holds_at_first("Ceil[#p / 2] == 2"));
    assert_false(holds_at_first("#p / 2 > 1"));
}

TEST(a_sign_that_greatspn_reads_in_two_ways_is_refused) {
    static const char *const ambiguous[] = {"-#p + 4", "2 * -#p * 3 - 1", "9 - -1 - #p", "-8 / -2 * #p"};
    for (size_t i = 0; i < G_N_ELEMENTS(ambiguous); i++)
        assert_refused(greatspn(text("type='EXP' delay='%s'", ambiguous[i]), "1"), 1, "ambiguous");
    assert_true(holds_at_first("(-#p) + 4 == 1 &amp;&amp; -2 * #p &lt; 1 + 1 &amp;&amp; Max[-1, 2] + 1 == 3"));
}

static const char *pipe_net(const char *weight, int tokens) {
    return pnml(text("<token id='Default'/><place id='a'><initialMarking><value>Default,%d</value></initialMarking>"
                     "</place><place id='b'><initialMarking><value>Default,3</value></initialMarking></place>"
                     "<transition id='t'><timed><value>true</value></timed><rate><value>1</value></rate></transition>"
                     "<arc source='a' target='t'><inscription><value>Default,%s</value></inscription></arc>",
                     tokens, weight));
}

TEST(pipe_needs_the_fraction_of_a_weight_and_does_not_take_it) {
    assert_int_equal(states_of(pipe_net("#(b)/2", 1)), 1);
    assert_int_equal(states_of(pipe_net("#(b)/2", 3)), 3);
    assert_int_equal(states_of(pipe_net("5/2", 4)), 2);
}

/* One token goes from `open` to `shut`; the arguments go into the transition and beside it. */
static const char *door(const char *inside, const char *beside) {
    return pnml(text("%s%s<transition id='t'>%s</transition><arc source='open' target='t'/>"
                     "<arc source='t' target='shut'/>%s",
                     place("open", 1), place("shut", 0), inside, beside));
}

TEST(value_labels_alone_are_not_pipe) {
    assert_contains(written(parse(door("<name><value>t</value></name>", ""))), "rate 1");
    assert_contains(written(parse(door("<name><value>t</value></name>", "<token id='Default'/>"))), "among immediate");
}

TEST(a_net_of_immediate_transitions_points_to_explore) {
    const char *back = "<token id='Default'/><transition id='u'/><arc source='shut' target='u'/>"
                       "<arc source='u' target='open'/>";
    Execution endless = shell("lanfold run %s --until 9", scratch_file("endless.xml", door("", back)));
    assert_int_equal(endless.code, 2);
    assert_contains(endless.err, "are immediate");
    assert_contains(endless.err, "`explore`");
    assert_contains(shell("lanfold explore endless.xml").out, "states: 2");
    const char *ending = scratch_file("ending.xml", door("", "<token id='Default'/>"));
    assert_int_equal(shell("lanfold run %s --until 9", ending).code, 0);
}

static const char *tapaal(const char *interval, const char *invariant) {
    return pnml(text("<place id='a' name='a' initialMarking='4' invariant='%s' markingOffsetX='0'/>"
                     "<transition id='t' name='t' urgent='false' priority='0'/>"
                     "<arc source='a' target='t' type='timed' inscription='%s' weight='2'/>",
                     invariant, interval));
}

TEST(wrappers_and_decoration_pass) {
    const char *const sources[] = {
        door("<silent>true</silent><comment><text>slow</text></comment><owner>Ann</owner><guard/>", ""),
        door("", "<legend><entry/></legend><declaration><structure/></declaration>"),
        text("<archive>%s</archive>", door("", "")),
        pnml(text("<nodes>%s<transition id='t'/></nodes><arcs><arc source='p' target='t'/></arcs>", place("p", 1))),
        pnml(text("%s<transition id='t'/><arc source='' target='t'/>", place("", 1)))};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        assert_false(parse(sources[i])->untimed);
        assert_int_equal(states_of(sources[i]), 2);
    }
    assert_contains(lan_net_note(parse(sources[0]), 0), "<owner> is passed over");
    assert_contains(written(parse(tapaal("[0,inf)", "&lt; inf"))), "from 2 a; rate 1");
}

TEST(a_refusal_names_the_cause) {
    assert_refused(pnml("<declaration><structure/></declaration><place id='p'><type><structure/></type></place>"), 1,
                   "this is a coloured net");
    assert_refused("<workspaceElements><cpnet/></workspaceElements>", 1, "a coloured net");
    assert_refused(tapaal("[1,3]", "&lt; inf"), 1, "a TAPAAL net with time intervals");
    assert_refused(tapaal("[0,inf)", "&lt;= 5"), 1, "a TAPAAL net with time intervals");
    assert_refused(door("<guard>x &gt; 1</guard>", ""), 1, "guards on data");
    assert_refused(door("<firingPriority>2</firingPriority>", ""), 1, "<firingPriority>");
    assert_refused(door("", "<inputArc source='shut' target='t'/>"), 1, "<inputArc>");
    assert_refused(door("<extras><property key='delay'>3</property></extras>", ""), 1, "<delay>");
    assert_refused(door("<immediate/>", ""), 1, "<immediate>");
    assert_refused(door("<toolspecific tool='Other'><workTime><mean>2</mean></workTime></toolspecific>", ""), 1,
                   "<workTime> of Other");
    assert_refused(pnml("<place id='p'><initialMarking><number>3</number></initialMarking></place>"), 1, "<number>");
    assert_refused(pnml("<transition id='t' delay='3'/>"), 1, "timing in an unknown notation");
}

TEST(timing_that_is_ignored_need_not_be_read) {
    const char *ends = text("%s%s", place("p", 1), place("q", 0));
    const char *const sources[] = {pnml(text("%s%s", ends, step("t", "p", "q", "GAUSSIAN_KERNEL 1;2;3;4;5", "1"))),
                                   pnml(text("%s%s", ends, step("t", "p", "q", "EXPONENTIAL 3", "1"))),
                                   door("<toolspecific tool='WoPeD'><time>5</time></toolspecific>", ""),
                                   door("<delay><interval/></delay>", ""),
                                   greatspn("type='GEN' delay='Sin[x]'", "3"),
                                   greatspn("type='EXP' delay='free'", "3")};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        assert_refused(sources[i], 1, "");
        assert_int_equal(states_of(sources[i]), 2);
        assert_true(read_with(sources[i], (LanReadOptions){.ignores_timing = true})->untimed);
    }
    assert_int_equal(states_of(tapaal("[1,3]", "&lt; inf")), 3);
    assert_true(
        read_with(prom("race (age memory)", loop("UNIFORM 1;2")), (LanReadOptions){.ignores_timing = true})->untimed);

    scratch_file("kernel.pnml", sources[0]);
    assert_int_equal(shell("lanfold explore kernel.pnml && lanfold analyze kernel.pnml && "
                           "lanfold optimize kernel.pnml --preserve traces -o less.pnml && "
                           "lanfold verify kernel.pnml less.pnml --preserve traces")
                         .code,
                     0);
    static const char *const refused[] = {"run kernel.pnml --until 1", "convert kernel.pnml", "optimize kernel.pnml",
                                          "run less.pnml --until 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) assert_int_equal(shell("lanfold %s", refused[i]).code, 2);
}

RUN_TESTS(T(prom_and_pm4py_each_have_their_parameters), T(the_dialect_is_asked_for_only_where_nothing_shows_it),
          T(a_negative_delay_is_drawn_again), T(age_memory_keeps_the_work_that_was_done),
          T(resampling_restarts_every_clock), T(preselection_runs_one_transition_at_a_time),
          T(greatspn_divides_as_ints_unless_a_real_is_compared), T(a_sign_that_greatspn_reads_in_two_ways_is_refused),
          T(pipe_needs_the_fraction_of_a_weight_and_does_not_take_it), T(value_labels_alone_are_not_pipe),
          T(a_net_of_immediate_transitions_points_to_explore), T(wrappers_and_decoration_pass),
          T(a_refusal_names_the_cause), T(timing_that_is_ignored_need_not_be_read))
