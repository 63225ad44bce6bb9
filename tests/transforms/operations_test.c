/* Each operation on worked cases, and the laws of the algebra on generated nets. */
#include "engine/runtime/random.h"
#include "tests/support/generator.h"
#include "tests/support/support.h"

typedef LanNet *Unary(const LanNet *, const LanOperands *, LanError **);
typedef LanNet *Binary(const LanNet *, const LanNet *, const LanOperands *, LanError **);

static LanError *failure;

/* The result as it reads back from its text; null, with `failure` set, if the operation refused. */
static const Net *settle(Net *result, LanError *error) {
    failure = error ? arena_own(test_arena(), error, (GDestroyNotify)lan_error_free) : nullptr;
    return result ? parse(written(arena_own(test_arena(), result, (GDestroyNotify)lan_net_free))) : nullptr;
}

static LanOperands naming(const char *elements) {
    GStrv names = arena_own(test_arena(), g_strsplit(elements, " ", -1), (GDestroyNotify)g_strfreev);
    return (LanOperands){.elements = (const char *const *)names, .element_count = g_strv_length(names)};
}

static const Net *on_one(Unary *operation, const Net *net, LanOperands operands) {
    const char *before = written(net);
    LanError *error = nullptr;
    Net *result = operation(net, &operands, &error);
    assert_string_equal(written(net), before);
    return settle(result, error);
}

static const Net *on_two(Binary *operation, const Net *first, const Net *second, LanOperands operands) {
    if (!first || !second) assert_no_error(failure);

    const char *before = text("%s%s", written(first), written(second));
    LanError *error = nullptr;
    Net *result = operation(first, second, &operands, &error);
    assert_string_equal(text("%s%s", written(first), written(second)), before);
    return settle(result, error);
}

static void assert_gives(const Net *result, const char *fragment) {
    assert_no_error(failure);
    assert_contains(written(result), fragment);
}

static void assert_fails(const Net *result, const char *fragment) {
    assert_null(result);
    assert_contains(failure ? text("%s\n%s", failure->message, failure->hint ? failure->hint : "") : "", fragment);
}

static const char *fed(const Net *net, const char *csv) {
    assert_no_error(failure);
    return reaction_with(net, (LanRunOptions){.engine.input = scratch_file("in.csv", csv), .until = 100});
}

static const LanOperands none = {};

TEST(merge_joins_positions_registers_and_transitions) {
    const Net *net = parse("token { k: int }; place a initial 1; queue b capacity 1 lifo initial [{k = 4}]; queue c by "
                           "k; register r = 1; register s = 2; register f = 0.5\n"
                           "transition t { from a; when r > 0; weight 1; do { r += 1 } }; transition u { from b; to c; "
                           "when s > 0; priority 2; do { s += 1 } }\n"
                           "transition v { after 1 }; transition w { after 2 }; watch n = count(b) + s");
    LanOperands positions = naming("a b");
    positions.name = "both";
    assert_gives(on_one(lan_merge, net, positions), "queue both capacity 2 lifo initial [{}, {k = 4}]");
    assert_gives(on_one(lan_merge, net, positions), "transition t { from both; when r > 0; weight 1; do");
    assert_gives(on_one(lan_merge, net, naming("r s")), "watch n = count(b) + r");
    assert_gives(on_one(lan_merge, net, naming("t u")),
                 "transition t { from a, b; to c; when r > 0 and s > 0; priority 2; weight 1; do { r += 1; s += 1 } }");
    assert_fails(on_one(lan_merge, net, naming("b c")), "queue `b` and queue `c`: they order");
    assert_fails(on_one(lan_merge, net, naming("r f")), "types");
    assert_fails(on_one(lan_merge, net, naming("a t")), "place `a` and transition `t`");
    assert_fails(on_one(lan_merge, net, naming("v w")), "timed differently");
    assert_fails(on_one(lan_merge, net, naming("a a")), "two different");
    assert_fails(on_one(lan_merge, net, naming("a bb")), "did you mean `b`?");
    positions.name = "c";
    assert_fails(on_one(lan_merge, net, positions), "`c` is taken");
}

TEST(merged_ports_stay_ports_where_they_can) {
    const Net *net = parse("input i; input j; output o; output p; queue q");
    assert_gives(on_one(lan_merge, net, naming("i j")), "  input i\n  output o");
    assert_gives(on_one(lan_merge, net, naming("q o p")), "  input j\n  output q\n}");
    assert_gives(on_one(lan_merge, net, naming("o i")), "queue o");
}

static const Net *stage(const char *name, const char *ports, const char *clauses) {
    return parse(text("net %s { token { k: int }; %s; activity work { %s } }", name, ports, clauses));
}

TEST(overlay_unites_what_agrees) {
    const Net *first =
        parse("token { k: int }; queue q; transition put { to q; after 1; do { k = 2; observe x = k } }");
    assert_reaction(
        written(on_two(
            lan_overlay, first,
            parse("token { z: real, k: int }; queue q; transition take { from q; do { observe x = k + 1 } }"), none)),
        1, "x: 1=2 1=3");
    assert_fails(on_two(lan_overlay, first, parse("place q; transition put { after 2 }"), none),
                 "declare `q`, `put` differently");
    assert_fails(on_two(lan_overlay, first, parse("token { k: real }"), none), "attribute `k`");
    assert_fails(on_two(lan_overlay, first, parse("watch x = 1"), none), "channels `x`");
    assert_fails(on_two(lan_overlay, first, parse("resolution 1"), none), "resolutions");
    assert_gives(on_two(lan_overlay, first, first, (LanOperands){.name = "b"}),
                 "transition b.put { to b.q; after 1; do { k = 2; observe b.x = k } }");
}

TEST(attach_pairs_by_name_then_order_and_prefixes_clashes) {
    const Net *step =
        stage("step", "input in; output out", "from in; to out; delay 1; finish { k += 1; observe seen = k }");
    assert_string_equal(fed(on_two(lan_attach, step, step, none), "time\n0"), "net2.seen: 2=2; out: 2(2); seen: 1=1");
    const Net *fork = stage("fork", "input in; output a; output b", "from in; to a, 2 b"),
              *named = stage("named", "input c; input b; output out", "from b; to out");
    assert_string_equal(fed(on_two(lan_attach, fork, named, none), "time,input\n0,in"), "a: 0(0); out: 0(0) 0(0)");
    assert_string_equal(
        fed(on_two(lan_attach, fork, step, (LanOperands){.pairs = &(LanSetting){"a", "in"}, .pair_count = 1}),
            "time\n0"),
        "b: 0(0) 0(0); out: 1(1); seen: 1=1");
    assert_fails(on_two(lan_attach, fork, step, none), "`a`, `b` on one side and `in` on the other");
    assert_fails(on_two(lan_attach, fork, step, (LanOperands){.pairs = &(LanSetting){"z", "in"}, .pair_count = 1}),
                 "cannot pair `z`");
}

TEST(iterate_closes_the_loop_or_repeats_while_it_is_told) {
    const Net *step = stage("step", "input in; output out", "from in; to out; delay 1; finish { k += 1 }");
    assert_gives(on_one(lan_iterate, step, none), "  queue in\n\n  activity work { from in; to in;");
    assert_string_equal(fed(on_one(lan_iterate, step, (LanOperands){.condition = "k < 3"}), "time,k\n0,0\n0,5"),
                        "out: 1(6) 3(3)");
    assert_contains(fed(on_one(lan_iterate, step, (LanOperands){.condition = "bernoulli(0.9)"}), "time\n0"), "out: ");
    assert_fails(on_one(lan_iterate, step, (LanOperands){.condition = "kk < 3"}), "did you mean `k`?");
    assert_fails(on_one(lan_iterate, parse("queue q"), none), "cannot tell which ports");
}

TEST(exclude_makes_alternatives) {
    const Net *even = stage("even", "input in; output out", "from in; to out; when k % 2 == 0; delay 1"),
              *other = stage("other", "input a; output b", "from a; to b; delay 5");
    assert_string_equal(fed(on_two(lan_exclude, even, other, none), "time,k\n0,1\n0,2"), "out: 1(2) 5(1)");
}

TEST(exclude_bridges_and_removes_what_cannot_work) {
    const Net *net = parse(
        "token { k: int }; input in; queue a; queue b; queue log; queue free initial 1; output out; register n = 0\n"
        "activity first { from in; to a; delay 1 }; activity second { from a; to b; delay 2; finish { n += 1; let v = "
        "n; observe x = v } }\n"
        "transition third { from b, free; to out, log, free }; transition tidy { from log; when n > 0 }; watch busy = "
        "count(second); watch logged = count(log)");
    assert_string_equal(fed(on_one(lan_exclude_elements, net, naming("second")), "time\n0"),
                        "logged: 0=0 1=1; out: 1(0)");
    assert_string_equal(fed(on_one(lan_exclude_elements, net, naming("first second log")), "time\n0"), "out: 0(0)");
    const Net *result = on_one(lan_exclude_elements, net, naming("n"));
    assert_true(!net_find_element(result, "tidy") && !net_find_element(result, "second")->finish.count);
    result = on_one(lan_exclude_elements, net, naming("a"));
    assert_string_equal(written(result), "net test {\n  token { k: int }\n  input in\n  output out\n  register n = "
                                         "0\n\n  activity first { from in; delay 1 }\n\n  channel x: int\n}\n");
    assert_string_equal(fed(on_one(lan_exclude_elements,
                                   stage("only", "input in; output out", "from in; to out; delay 9"), naming("work")),
                            "time\n1"),
                        "out: 1(0)");
}

TEST(section_finds_a_cheap_balanced_cut) {
    const Net *result = on_one(lan_section, read_net("tests/bench/tandem.lan", ""), none);
    assert_gives(result, "inline part piece2 = piece2(load = load) { q[6] = q[6] }");
    assert_fails(on_one(lan_section, read_net("tests/bench/central.lan", ""), naming("disk1_queue")),
                 "`disk1_queue` leaves the net in one piece");
    assert_fails(on_one(lan_section, read_net("tests/bench/central.lan", ""), naming("cpu")), "activity `cpu`");
    assert_contains(shell("lanfold section $ROOT/tests/bench/hold.lan").err, "no cut");
    assert_gives(on_one(lan_section,
                        parse("queue q; register n = 0; transition a { to q; after 1; do { n += 1 } }; transition b { "
                              "from q; do { observe x = n } }"),
                        naming("q")),
                 "{ q = q, n = n }");
}

TEST(a_piece_runs_alone_on_what_was_recorded_at_the_cut) {
    Execution done = shell("lanfold section $ROOT/examples/line.lan --at 'buffer[4]' --pieces pieces -o top.lan >&2\n"
                           "lanfold run pieces/piece1.lan --until 200 --events cut.csv >&2\n"
                           "lanfold run pieces/piece2.lan --until 200 --input cut.csv --keep lead_time --events -");
    assert_true(strlen(done.out) > 1000);
    assert_string_equal(done.out,
                        shell("lanfold run $ROOT/examples/line.lan --until 200 --keep lead_time --events -").out);
}

TEST(convolve_makes_an_activity_where_it_can) {
    const Net *net = parse("queue a; queue b; queue c; activity src { to a; servers 1; delay 1 }; activity work { from "
                           "a; to b; delay 2 }\n"
                           "transition done { from b; to c; do { observe x = 1 } }; transition slow { from c; after 1 "
                           "}; transition far { after 7 }");
    LanOperands operands = naming("work done");
    operands.name = "whole";
    assert_gives(on_one(lan_convolve, net, operands),
                 "activity whole { from a; to c; delay 2; finish { observe x = 1 } }");
    assert_gives(on_one(lan_convolve, net, naming("done slow")), "inline part folded = folded { b = b }");
    assert_fails(on_one(lan_convolve, net, naming("work far")), "`far` stand apart");
}

static const Net *generated(uint64_t seed) { return parse(generate_net(test_arena(), seed).source); }

static void assert_equivalent(const Net *first, const Net *second) {
    assert_no_error(failure);
    const LanVerdict *verdict = verdict_with(
        first, second,
        (LanVerifyOptions){
            .engine.max_firings = 10000, .has_until = true, .until = 40, .seeds = 1, .by_name_only = true});
    if (verdict->verdict == LAN_DIFFERENT)
        FAIL("%s differs:\n%s\n%s", verdict->witness.channel, written(first), written(second));
}

static LanNet *flatten(const LanNet *net, [[maybe_unused]] const LanOperands *operands, LanError **error) {
    return lan_flatten(net, error);
}

/* Some of the events around one position, which therefore hang together. */
static LanOperands neighbours(const Net *net, uint64_t random) {
    const char *names = "";
    const Element *centre = nullptr;
    while (!centre || !is_position(centre)) centre = net->elements.items[spawn_bits(&random) % net->elements.count];
    EACH (event, net->elements)
        for (uint32_t i = 0; is_event(event) && i < event->from.count + event->to.count; i++)
            if ((i < event->from.count ? event->from.items[i] : event->to.items[i - event->from.count]).position ==
                centre)
                names = text("%s %s", event->name, names);
    return naming(text("%s%s", names, centre->name));
}

TEST(section_convolve_and_flatten_keep_the_reaction) {
    for (uint64_t seed = 0; seed < sample_count(300); seed++) {
        const Net *net = generated(seed), *cut = on_one(lan_section, net, none);
        assert_equivalent(net, cut);
        const Net *folded = on_one(lan_convolve, cut, neighbours(cut, seed));
        if (!folded) continue;
        assert_equivalent(net, folded);
        const Net *flat = on_one(flatten, folded, none);
        assert_equivalent(net, flat);
        assert_null(strstr(written(flat), "inline part"));
    }
}

/* A refusal is sound too, unless Lanfold blames itself. */
static void assert_sound(const Net *result) {
    if (!result) assert_lacks(failure ? failure->message : "internal error: no reason", "internal error");
}

/* Those of some event's arcs, which therefore meet when they are merged. */
static LanOperands positions_at_an_event(const Net *net, uint64_t random) {
    Elements events = net_events_in_order(net, test_arena());
    const Element *event = events.items[spawn_bits(&random) % events.count];
    Arcs arcs = event->from.count > 1 ? event->from : event->to;

    Names names = {};
    EACH (arc, arcs) PUSH(test_arena(), names, arc.position->name);
    return (LanOperands){.elements = names.items, .element_count = names.count};
}

/* Every other one is from the whole language. Those may fail in a run, so they are only read back. */
static const Net *generated_either_way(uint64_t seed) {
    return seed % 2 ? parse(generate_any_net(test_arena(), seed / 2).source) : generated(seed / 2);
}

TEST(every_operation_gives_a_net_that_reads_back) {
    for (uint64_t seed = 0, random = 1; seed < sample_count(400); seed++) {
        const Net *net = generated_either_way(seed);
        const char *first = net->elements.items[spawn_bits(&random) % net->elements.count]->name;
        LanOperands two =
            naming(text("%s %s", first, net->elements.items[spawn_bits(&random) % net->elements.count]->name));
        assert_sound(on_one(lan_merge, net, two));
        assert_sound(on_one(lan_merge, net, positions_at_an_event(net, seed)));
        assert_sound(on_one(lan_section, net, none));
        assert_sound(on_one(lan_convolve, net, neighbours(net, seed)));
        assert_sound(on_two(lan_overlay, net, net, none));
        const Net *smaller = on_one(lan_exclude_elements, net, two);
        assert_sound(smaller);
        const Element *left = smaller ? net_find_element(smaller, first) : nullptr;
        assert_true(!left || is_position(left));
    }
}

TEST(overlay_is_idempotent_and_associative) {
    for (uint64_t seed = 0; seed < sample_count(100); seed++) {
        const Net *net = generated(seed), *parts[3];
        assert_string_equal(written(on_two(lan_overlay, net, net, none)), written(net));
        /* Three nets that overlap: each has two of three prefixed copies. */
        for (size_t i = 0; i < 3; i++) {
            parts[i] = parse("");
            for (size_t copy = i; copy < i + 2; copy++)
                parts[i] = on_two(lan_overlay, parts[i], generated(seed + copy % 3),
                                  (LanOperands){.name = text("c%zu", copy % 3)});
        }
        assert_string_equal(
            written(on_two(lan_overlay, on_two(lan_overlay, parts[0], parts[1], none), parts[2], none)),
            written(on_two(lan_overlay, parts[0], on_two(lan_overlay, parts[1], parts[2], none), none)));
    }
}

static unsigned port_count(const Net *net, Port port) {
    unsigned count = 0;
    EACH (element, net->elements) count += is_position(element) && element->port == port;
    return count;
}

static const Net *next_stage(uint64_t *seed) {
    for (;;) {
        const Net *net = generated((*seed)++);
        if (port_count(net, PORT_INPUT) == 1 && port_count(net, PORT_OUTPUT) == 1) return net;
    }
}

TEST(attach_is_associative) {
    uint64_t seed = 0;
    for (unsigned round = 0; round < sample_count(300) / 10; round++) {
        const Net *a = next_stage(&seed), *b = next_stage(&seed), *c = next_stage(&seed);
        const Net *left = on_two(lan_attach, on_two(lan_attach, a, b, none), c, none);
        Net *right = (Net *)on_two(lan_attach, a, on_two(lan_attach, b, c, none), none);

        /* The numbers in the prefixes may differ. */
        assert_int_equal(left->channels.count, right->channels.count);
        EACH (channel, right->channels) channel->name = left->channels.items[channel->id]->name;
        assert_equivalent(left, right);
    }
}

static const Net *in_sequence(const Net *first, const Net *second, const Net *third) {
    const Net *two = on_two(lan_attach, first, second, (LanOperands){.name = "b"});
    return two ? on_two(lan_attach, two, third, (LanOperands){.name = "c"}) : nullptr;
}

TEST(an_optimized_stage_serves_as_the_original_or_is_refused) {
    uint64_t seed = 0;
    for (unsigned round = 0; round < sample_count(100) / 10; round++) {
        const Net *a = next_stage(&seed), *b = next_stage(&seed), *c = next_stage(&seed);
        const Net *lean = in_sequence(a, optimized(b)->net, c);
        if (lean) assert_equivalent(in_sequence(a, b, c), lean);
        else assert_contains(failure ? failure->message : "no error", "assumption");
    }
}

TEST(a_component_gets_one_prefix) {
    const Net *wait =
        parse("net wait(mean = 1) { input in; output out; activity travel { from in; to out; delay mean } }");
    const Net *serve = parse("net serve(mean = 2) { input in; output out\n"
                             "activity serve { from in; to out; delay mean; finish { observe seen = mean } } }");
    const Net *left = on_two(lan_attach, on_two(lan_attach, wait, serve, none), serve, none);
    const Net *right = on_two(lan_attach, wait, on_two(lan_attach, serve, serve, none), none);

    for (int side = 0; side < 2; side++) {
        const char *result = written(side ? right : left);
        assert_contains(result, "observe net3.seen = `net3.mean`");
        assert_contains(result, "activity net3.serve");
        assert_lacks(result, "net2.serve");
    }
}

/* Whether the pieces share only plain queues that lead from the first to the second. */
static bool only_feed_forward(const Net *const *pieces, const Net *whole) {
    if (pieces[0]->notes.count || pieces[1]->notes.count || whole->stops.count || whole->step) return false;
    bool joined = false;
    EACH (element, pieces[0]->elements) {
        joined |= lan_net_has_element(pieces[1], element->name);
        const Element *twin = net_find_element(pieces[1], element->name);
        if (twin && !(is_input(twin) && element->port == PORT_OUTPUT)) return false;
    }
    EACH (channel, pieces[0]->channels)
        if (net_find_channel(pieces[1], channel->name)) return false;
    EACH (channel, whole->channels)
        if (!net_find_channel(pieces[0], channel->name) && !net_find_channel(pieces[1], channel->name)) return false;
    return joined && !strstr(written(whole), "shared") && !strstr(written(whole), "among") &&
           !strstr(written(pieces[0]), "count(q");
}

TEST(the_attached_pieces_of_a_feed_forward_net_are_that_net) {
    unsigned tried = 0;
    for (uint64_t seed = 0; seed < sample_count(1500); seed++) {
        const Net *net = generated(seed), *cut = on_one(lan_section, net, none), *pieces[2];
        if (lan_piece_count(cut) < 2) continue;
        for (size_t i = 0; i < 2; i++) {
            LanError *error = nullptr;
            pieces[i] = arena_own(test_arena(), lan_piece(cut, i, &error), (GDestroyNotify)lan_net_free);
            assert_no_error(error);
        }

        if (!only_feed_forward(pieces, net)) continue;
        assert_equivalent(net, on_two(lan_attach, pieces[0], pieces[1], none));
        tried++;
    }
    assert_true(tried > sample_count(1500) / 20);
}

TEST(a_late_arc_never_leads_to_a_capacity) {
    const Net *net = parse("output o; queue free; queue small capacity 1; transition t { to o if bernoulli(0.5), free "
                           "if bernoulli(0.5); after 1 }");
    assert_fails(on_one(lan_merge, net, naming("small o")), "`small` can be full, but whether `t` puts");
    assert_fails(on_one(lan_merge, net, naming("o small")), "`o` can be full, but whether `t` puts");
    assert_gives(on_one(lan_merge, net, naming("small free")), "  queue small\n");
}

TEST(merge_leaves_taken_its_token) {
    const Net *net = parse("token { k: int }; queue a; queue b; queue c; transition u { from b }\n"
                           "transition t { from a, b, c; do { observe x = taken(b).k } }");
    assert_fails(on_one(lan_merge, net, naming("a b")), "`t` reads the token that it takes from `b`");
    assert_fails(on_one(lan_merge, net, naming("u t")), "`t` reads the token that it takes from `b`");
    assert_gives(on_one(lan_merge, net, naming("c b")), "from a, c, c; do { observe x = taken(c).k }");
    assert_gives(on_one(lan_merge, net, naming("t u")), "from a, b, c, b;");
}

TEST(merge_refuses_a_test_of_the_token_that_a_changing_key_picks) {
    const Net *net = parse("token { k: int, born: time }; queue q; transition t { from q by k * (now - born) }; "
                           "transition u { when k > 0 }");
    assert_fails(on_one(lan_merge, net, naming("t u")), "this key changes all the time");
}

TEST(exclude_follows_variables_into_arcs) {
    const Net *net = parse(
        "register n = 0; queue a; queue b\n"
        "transition t { to a if n > 0; after 1; do { n += 1 } }; transition u { to a, b if count(b) < 3; after 1 }");
    const Net *result = on_one(lan_exclude_elements, net, naming("n"));
    assert_gives(result, "transition u");
    assert_null(net_find_element(result, "t"));
    assert_gives(on_one(lan_exclude_elements, net, naming("b")), "transition u { to a; after 1 }");
}

TEST(tables_formulas_and_schedules_as_parameters_stay_with_their_nets) {
    const char *source = "net step(means = %s, extra = k + uniform_int(1, 1), staff = schedule([0, 3], [0, 1])) {\n"
                         "token { k: int }; input in; output out\n"
                         "activity work { from in; to out; servers staff; delay means[k] + extra } }";
    const Net *first = parse(text(source, "[1, 2]")), *second = parse(text(source, "[10, 20]"));
    assert_string_equal(fed(on_two(lan_attach, first, second, none), "time,k\n0,1"), "out: 29(1)");
    assert_string_equal(fed(on_two(lan_overlay, first, first, none), "time,k\n0,1"), "out: 7(1)");
    assert_fails(on_two(lan_overlay, first, second, none), "declare `work` differently");
    assert_string_equal(
        fed(on_one(lan_iterate, first, (LanOperands){.condition = "now < 5 * means[k]"}), "time,k\n0,1"), "out: 11(1)");
}

TEST(overlay_goes_by_the_values_of_tables_and_not_their_names) {
    const char *source =
        "register i = 0; const %1$s = %2$s; transition t { after %1$s[i] }; watch w = %1$s[i]; stop when %1$s[i] > 5";
    const Net *first = parse(text(source, "means", "[1, 2]"));
    assert_string_equal(written(on_two(lan_overlay, first, parse(text(source, "stays", "[1, 2]")), none)),
                        written(first));
    assert_fails(on_two(lan_overlay, first, parse(text(source, "means", "[1, 3]")), none), "declare `t` differently");
}

TEST(a_copy_of_a_stream_is_renamed_with_it) {
    const Net *step = stage("step", "input in; output out",
                            "from in; to out; delay uniform(0, 1) @ \"s\" + uniform(0, 1) @ \"s\"[2]");
    assert_gives(on_two(lan_attach, step, step, none), "@ \"net2.s\" + uniform(0, 1) @ \"net2.s\"[2]");

    const Net *plain = stage("plain", "input in; output out", "from in; to out; delay uniform(0, 1) @ \"s\"");
    assert_gives(on_two(lan_attach, plain, step, none), "@ \"net2.s\"[2]");
}

TEST(exclude_leaves_no_while_without_its_end) {
    const Net *net =
        parse("register n = 1; transition t { after 1; do { let i = 0; while i < 3 { if true { i += n } } } }");
    assert_gives(on_one(lan_exclude_elements, net, naming("n")), "do { let i = 0 }");
}

RUN_TESTS(T(merge_joins_positions_registers_and_transitions), T(merged_ports_stay_ports_where_they_can),
          T(overlay_unites_what_agrees), T(attach_pairs_by_name_then_order_and_prefixes_clashes),
          T(iterate_closes_the_loop_or_repeats_while_it_is_told), T(exclude_makes_alternatives),
          T(exclude_bridges_and_removes_what_cannot_work), T(section_finds_a_cheap_balanced_cut),
          T(a_piece_runs_alone_on_what_was_recorded_at_the_cut), T(convolve_makes_an_activity_where_it_can),
          T(section_convolve_and_flatten_keep_the_reaction), T(every_operation_gives_a_net_that_reads_back),
          T(overlay_is_idempotent_and_associative), T(attach_is_associative),
          T(an_optimized_stage_serves_as_the_original_or_is_refused), T(a_component_gets_one_prefix),
          T(the_attached_pieces_of_a_feed_forward_net_are_that_net), T(a_late_arc_never_leads_to_a_capacity),
          T(merge_leaves_taken_its_token), T(merge_refuses_a_test_of_the_token_that_a_changing_key_picks),
          T(exclude_follows_variables_into_arcs), T(tables_formulas_and_schedules_as_parameters_stay_with_their_nets),
          T(overlay_goes_by_the_values_of_tables_and_not_their_names), T(a_copy_of_a_stream_is_renamed_with_it),
          T(exclude_leaves_no_while_without_its_end))
