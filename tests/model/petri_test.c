/* Reading and writing PNML, PIPE and PNPRO. */
#include "tests/support/support.h"

static const char *pnpro(const char *nodes, const char *edges) {
    return text("<project name='p' version='121'><gspn name='g'><nodes>%s</nodes><edges>%s</edges></gspn></project>",
                nodes, edges);
}

static const char *pnml(const char *content) { return text("<pnml><net id='n'>%s</net></pnml>", content); }

/* One transition `T` with these attributes, which takes from `P`. */
static const char *with_transition(const char *attributes) {
    return pnpro(
        text("<place name='P' marking='6'/><constant name='r' consttype='REAL' value='2.5'/><transition name='T' %s/>",
             attributes),
        "<arc tail='P' head='T' kind='INPUT' mult='2'/>");
}

static void assert_imports(const char *source, const char *fragment) {
    assert_contains(written(parse(source)), fragment);
}

TEST(greatspn_rates_count_their_servers) {
    assert_imports(with_transition("type='EXP' delay='r' nservers-x='0.5'"), "rate r * div(count(P), 2);");
    assert_imports(with_transition("type='EXP' delay='r' nservers='2'"), "rate r * min(div(count(P), 2), 2);");
    assert_imports(with_transition("type='EXP' delay='r' nservers='1'"), "rate r;");
    assert_imports(with_transition("type='EXP' delay='2*#P'"), "rate 2 * count(P);");
    assert_imports(with_transition("type='EXP' delay='3 - #P'"), "rate max(3 - count(P), 0.0)");
}

TEST(greatspn_formulas_are_translated) {
    assert_imports(with_transition("type='IMM' priority='3' weight='1/4' guard='#P/4 == 1 &amp;&amp; !(#P &gt; 7)'"),
                   "when div(count(P), 4) == 1 and not count(P) > 7\n    priority 3\n    weight 0.25 among immediate");
    assert_imports(with_transition("type='EXP' delay='when #P==1 : 2; ever Min[3, #P];'"),
                   "if count(P) == 1 then 2 else min(3, count(P))");
    assert_imports(pnpro("<place name='P' marking='N/2 + Mod[-7, 4] + Binomial[4, 2]'/><template name='N' "
                         "type='INTEGER' last-binding='5'/>",
                         ""),
                   "(N = 5)");
    const Net *net = parse_with(
        pnpro("<place name='P' marking='N/2 + Mod[-7, 4] + Binomial[4, 2]'/><template name='N' type='INTEGER'/>", ""),
        "N=9");
    assert_int_equal(marking_size(&net_find_element(net, "P")->initial), 4 - 3 + 6);
}

TEST(densities_have_their_means) {
    static const struct {
        const char *density;
        double mean;
    } cases[] = {
        {"I[r]", 2.5},
        {"0.3 * I[3] + 0.7 * I[5]", 4.4},
        {"Uniform[3, 6]", 4.5},
        {"Fract[1,4] * R[1, 5]", 3},
        {"Triangular[1, 2*r]", 3},
        {"Erlang[2, 3]", 1.5},
        {"TruncatedExp[1, 1]", 0.6321205588},
        {"Pareto[2, 5]", 2.5},
        {"2 * Exp[-2 * x]", 0.5},
        {"Fract[27,10]*Exp[-3*x]*x + Fract[2,5]*Exp[-2*x]*Pow[x,2] + Fract[1,10] * Exp[-1 * x] * Pow[x,3]", 2.75}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Net *net = parse(
            pnpro(text("<constant name='r' consttype='REAL' value='2.5'/><transition name='T' type='GEN' delay='%s'/>",
                       cases[i].density),
                  ""));
        assert_near(1 / channel_result(results_with(net, (LanRunOptions){.until = 2e5}), "T")->rate, cases[i].mean,
                    0.01 * cases[i].mean);
    }
}

TEST(old_greatspn_arcs_and_inhibitors_are_read) {
    assert_imports(pnpro("<place name='P'/><transition name='T' type='EXP'/>",
                         "<arc tail='P' head='T' type='INHIBITOR' multiplicity='3'/>"
                         "<arc tail='T' head='P' type='OUTPUT'/>"),
                   "to P; when count(P) < 3; rate 1;");
}

TEST(what_cannot_be_represented_is_refused_by_name) {
    assert_refused(pnpro("<place name='Fluid' type='CONTINUOUS'/>", ""), 1, "`Fluid` is a fluid place");
    assert_refused(pnpro("<place name='C' domain='Colours'/>", ""), 1, "this is a coloured net");
    assert_refused(with_transition("type='GEN' delay='1.0'"), 1, "write I[d]");
    assert_refused(with_transition("type='GEN' delay='R[0, 2]'"), 1, "integrates to 2");
    assert_refused(with_transition("type='GEN' delay='Sin[x]'"), 1, "`T`");
    assert_refused(with_transition("type='EXP' delay='FromList[1]'"), 1, "`FromList`");
    assert_refused(pnpro("<place name='P' marking='n'/><template name='n' type='INTEGER'/>", ""), 1,
                   "`settings = n=VALUE`");
    assert_refused("<project name='p'><dta name='d'/></project>", 1, "holds no net");
    assert_refused(pnml("<place id='p'><hlinitialMarking/></place>"), 1, "place `p` has <hlinitialMarking>");
    assert_refused(pnml("<transition id='t' guard='x &gt; 1'/>"), 1, "`guard`");
    assert_refused(pnml("<place id='p'><initialMarking><value>Red,1,Blue,1</value></initialMarking></place>"), 1,
                   "second colour");
    assert_refused(pnml("<place id='p1'/>\n<transition id='t'/>\n<arc id='a' source='p2' target='t'/>"), 3,
                   "did you mean `p1`?");
    assert_refused(pnml("<referencePlace id='a' ref='b'/><referencePlace id='b' ref='a'/>"), 1, "leads to no node");
    assert_refused("<pnml>\n<net></pnml>", 2, "bad XML");
    assert_refused("<html/>", 1, "starts with <html>");
}

TEST(no_entity_is_loaded) {
    const char *secret = scratch_file("secret.txt", "7");
    assert_refused(text("<!DOCTYPE pnml [<!ENTITY e SYSTEM 'file://%s'>]>%s", secret,
                        pnml("<place id='p'><initialMarking><text>&e;</text></initialMarking></place>")),
                   1, "entity");
}

TEST(pnml_dialects_are_read) {
    assert_imports(
        pnml("<page id='a'><arc id='x' source='r2' target='t'><inscription><text> 1&#50; </text></inscription></arc>"
             "<page id='b'><referencePlace id='r2' ref='r1'/><referencePlace id='r1' ref='p'/><transition "
             "id='t'/></page>"
             "<place "
             "id='p'><initialMarking><toolspecific><text>9</text></toolspecific><text>1<![CDATA[3]]></text></"
             "initialMarking></place></page>"
             "<finalmarkings><marking><place idref='p'><text>1</text></place></marking></finalmarkings>"),
        "queue p initial 13\n\n  transition t { from 12 p; rate 1;");
    const char *nodes = "<place id='p'/><transition id='t'/>";
    assert_imports(pnml(text("%s<arc source='p' target='t' type='inhibitor'/>", nodes)), "when count(p) < 1");
    assert_imports(
        pnml(text(
            "%s<arc source='p' target='t'><type value='inhibitor'/><inscription><text>2</text></inscription></arc>",
            nodes)),
        "when count(p) < 2");
    assert_imports(pnml(text("%s<arc source='p' target='t'><arctype><text>reset</text></arctype></arc>", nodes)),
                   "from (count(p)) p");
    assert_imports(pnml("<transition id='t'><toolspecific tool='StochasticPetriNet'><property "
                        "key='distributionType'>UNIFORM</property>"
                        "<property key='distributionParameters'>0.0;200.0</property></toolspecific></transition>"),
                   "after uniform(0, 200)");
}

TEST(names_are_used_if_all_are_there_and_distinct) {
    const char *named = "<place id='p'><name><text>a &amp; b</text></name></place>";
    assert_true(lan_net_has_channel(parse(pnml(named)), "a & b"));
    assert_true(lan_net_has_channel(parse(pnml(text("%s<transition id='t'/>", named))), "p"));
    assert_true(lan_net_has_channel(
        parse(text("<?xml version='1.0' encoding='windows-1251'?>%s", pnml("<place id='\xEC\xE8\xF0'/>"))), "мир"));
}

TEST(pipe_has_its_own_defaults) {
    const char *flat = written(parse(pnml(
        "<definition id='speed' expression='2 * #(P0)'/>"
        "<place "
        "id='P0'><initialMarking><value>Default,3</value></initialMarking><capacity><value>4</value></capacity></place>"
        "<transition id='T0'><rate><value>5</value></rate></transition>"
        "<transition "
        "id='T1'><timed><value>true</value></timed><infiniteServer><value>true</value></infiniteServer><toolspecific "
        "rateDefinition='speed'/></transition>"
        "<arc source='P0' target='T0'><type "
        "value='inhibitor'/><inscription><value>Default,2</value></inscription></arc>"
        "<arc source='P0' target='T1'><inscription><value>Default,1</value></inscription></arc>")));
    assert_contains(flat, "queue P0 capacity 4 initial 3");
    assert_contains(flat, "when count(P0) < 1; priority 1; weight 5 among immediate");
    assert_contains(flat, "rate real(2 * count(P0)) * count(P0)");
}

TEST(a_page_is_picked_by_name) {
    const char *source = "<project><gspn name='one'/><gspn name='two'/></project>";
    assert_string_equal(try_parse(source, &(LanReadOptions){.net = "two"}, &(LanError *){nullptr})->name, "two");
    assert_contains(lan_net_note(parse(source), 0), "`net` picks another");
}

TEST(the_resolution_suits_the_rates) {
    assert_imports(with_transition("type='EXP' delay='1e9' nservers='1'"), "resolution 1e-14");
    assert_imports(with_transition("type='EXP' delay='1e-8' nservers='1'"), "resolution 0.0001");
    assert_null(strstr(written(parse(with_transition("type='EXP'"))), "resolution"));
}

static const Net *through(const Net *net, LanFormat format) {
    LanError *error = nullptr;
    g_autofree char *saved = lan_net_text(net, format, &error);
    assert_no_error(error);
    return parse(saved);
}

TEST(written_petri_nets_behave_the_same) {
    const Net *net = parse("queue a initial 4; queue b capacity 2; queue c; queue d\n"
                           "transition go { from a; to b; rate 0.7; do { observe go = 1 } }\n"
                           "transition pair { from 2 b; to c; after uniform(1, 2) }\n"
                           "transition first { from c; to d; when count(a) == 0; priority 1 }\n"
                           "transition left { from c; to 2 a; weight 1 among immediate }\n"
                           "transition right { from c; to d; weight 1.5 among immediate }\n"
                           "transition back { from d; to 2 a; after 1.5 }; watch a = count(a)");
    const char *expected = reaction(net, LAN_ENGINE_INTERPRET, 300);
    for (LanFormat format = LAN_FORMAT_PNML; format <= LAN_FORMAT_PNPRO; format++)
        assert_string_equal(reaction(keeping((Net *)through(net, format), "a,go"), LAN_ENGINE_INTERPRET, 300),
                            expected);
    assert_non_null(net_find_element(through(parse("queue `<b>\"я\" & \\`"), LAN_FORMAT_PNML), "<b>\"я\" & \\"));
}

TEST(a_constant_watch_is_written_as_a_lone_place) {
    const Net *nets[] = {optimized(parse(pnml("<place id='p'/>")))->net, parse("watch p = 3")};
    for (LanFormat format = LAN_FORMAT_PNML; format <= LAN_FORMAT_PNPRO; format++) {
        assert_string_equal(reaction(through(nets[0], format), LAN_ENGINE_INTERPRET, 1), "p: 0=0");
        assert_string_equal(reaction(through(nets[1], format), LAN_ENGINE_INTERPRET, 1), "p: 0=3");
    }
}

TEST(a_format_refuses_what_does_not_fit) {
    static const char *const cases[][2] = {{"activity work { servers 1 }", "activity `work`"},
                                           {"register r = 0", "register `r`"},
                                           {"queue q; watch twice = 2 * count(q)", "watch `twice`"},
                                           {"queue q; watch q = 2", "watch `q`"},
                                           {"watch w = -1", "watch `w`"},
                                           {"transition t { rate 1 }; channel t: int", "channel `t`"},
                                           {"output done", "output `done`"},
                                           {"transition t { after triangular(0, 1, 5) }", "transition `t`"}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        LanError *error = nullptr;
        assert_null(lan_net_text(parse(cases[i / 2][0]), i % 2 ? LAN_FORMAT_PNML : LAN_FORMAT_PNPRO, &error));
        assert_contains(error->message, cases[i / 2][1]);
        lan_error_free(error);
    }
}

RUN_TESTS(T(greatspn_rates_count_their_servers), T(greatspn_formulas_are_translated), T(densities_have_their_means),
          T(old_greatspn_arcs_and_inhibitors_are_read), T(what_cannot_be_represented_is_refused_by_name),
          T(no_entity_is_loaded), T(pnml_dialects_are_read), T(names_are_used_if_all_are_there_and_distinct),
          T(pipe_has_its_own_defaults), T(a_page_is_picked_by_name), T(the_resolution_suits_the_rates),
          T(written_petri_nets_behave_the_same), T(a_constant_watch_is_written_as_a_lone_place),
          T(a_format_refuses_what_does_not_fit))
