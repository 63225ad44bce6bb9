/* A transformed net states what its rules assumed, and a use that breaks that is refused. */
#include "tests/support/rules.h"

static const char cell[] = "net cell { input in; output out; queue mid capacity 1\n"
                           "activity a { from in; to mid; servers 1; delay 1 }\n"
                           "activity b { from mid; to out; servers 1; delay 1 } }";

static const char *small(const char *source) { return written(optimized(parse(source))->net); }

/* A net around the optimized cell. */
static const char *plant(const char *around) {
    return text("%s\nnet plant { activity source { to raw; servers 1; delay exponential(2) }\n"
                "part c = cell { in = raw, out = buffer }\n%s }",
                small(cell), around);
}

static void assert_breaks(const char *source, const char *cause) {
    LanError *error = nullptr;
    assert_null(try_parse(source, nullptr, &error));
    assert_contains(error->message, cause);
    assert_contains(error->hint, "original");
    assert_true(error->line);
    lan_error_free(error);
}

static void assert_command_breaks(const char *commands, const char *cause) {
    scratch_file("cell.lan", small(cell));
    Execution done = shell("%s", commands);
    assert_int_equal(done.code, 2);
    assert_contains(done.err, cause);
    assert_contains(done.err, ".lan:");
}

TEST(the_text_states_it_and_reads_back) {
    const char *result = small(cell);
    assert_contains(result, "\n  requires next_event_clock\n  requires unblocked out\n  requires private in\n"
                            "  requires sealed\n}");
    assert_string_equal(written(parse(result)), result);
    assert_string_equal(small(result), result);

    const char *flat = written(parse(plant("queue raw; output buffer")));
    assert_contains(flat, "requires private raw\n  requires sealed c.");
    assert_string_equal(written(parse(flat)), flat);
}

TEST(what_no_rule_assumed_is_not_required) {
    assert_lacks(small("input in; output out; activity a { from in; to out; delay 1 }"), "requires");

    const char *constant = small("input in; output out; register r = 2; activity a { from in; to out; delay r }");
    assert_lacks(constant, "unblocked");
    assert_lacks(constant, "private");
    assert_lacks(constant, "clock");

    assert_contains(small("input in; output out; transition t { from in; to out; when count(out) < 3 }"), "count(out)");
    assert_declines("pool-to-servers", "a",
                    "input in; output out; queue pool initial 1\n"
                    "activity a { from pool, in; to pool, out; delay 1 }",
                    "no pool");
}

TEST(requires_is_contextual_and_checked) {
    parse("queue requires; queue sealed; queue private; requires private private, requires; requires sealed sealed");
    assert_refused("requires luck", 1, "`next_event_clock`");
    assert_refused("requires private nothing", 1, "unknown");
    assert_refused("register r = 0; requires unblocked r", 1, "only a position");
    assert_refused("place p; requires unblocked p", 1, "can be full");
}

TEST(joined_delays_need_their_clock) {
    scratch_file("line.lan", "net line { token { born: time }; queue a; queue b\n"
                             "activity arrive { to a; servers 1; delay exponential(4); finish { born = now } }\n"
                             "activity one { from a; to b; servers 1; delay 0.25 }\n"
                             "activity two { from b; servers 1; delay 0.25; finish { observe stay = now - born } } }");
    const char *clock = "requires the next-event clock";
    assert_command_breaks("lanfold optimize line.lan --no-verify -o o.lan; lanfold run o.lan --until 9 --step 1",
                          clock);
    assert_command_breaks("lanfold optimize o.lan --no-verify --step 1", clock);
    assert_command_breaks("lanfold overlay line.lan cell.lan --as c -o p.lan; lanfold run p.lan --until 9 --step 1",
                          clock);
    assert_lacks(shell("lanfold optimize line.lan --no-verify --step 1").out, "clock");

    scratch_file("plant.lan", plant("queue raw; output buffer"));
    assert_command_breaks("lanfold run plant.lan --until 9 --step 1", clock);
    assert_breaks(plant("queue raw; output buffer; resolution 1e-3"), "another resolution");
}

TEST(a_part_is_held_to_its_ports) {
    const char *drain = "output done; activity z { from buffer; to done; servers 1; delay exponential(1.9) }";
    const char *fitting = plant(text("queue raw; queue buffer lifo; %s; watch w = count(buffer)", drain));
    const char *original = text("%s\n%s", cell, strstr(fitting, "net plant"));
    assert_string_equal(reaction(parse(fitting), LAN_ENGINE_INTERPRET, 200),
                        reaction(parse(original), LAN_ENGINE_INTERPRET, 200));

    assert_breaks(plant(text("queue raw; queue buffer capacity 1; %s", drain)), "`buffer` can be full");
    assert_breaks(plant("queue raw; place buffer"), "`buffer` can be full");
    assert_breaks(plant("queue raw capacity 9; output buffer"), "`raw` has a capacity or an order");
    assert_breaks(plant("queue raw lifo; output buffer"), "`raw` has a capacity or an order");
    assert_breaks(plant("queue raw; output buffer; watch w = count(raw)"), "nothing else reads");
    assert_breaks(plant("queue raw; output buffer; stop when count(c.in) > 2"), "nothing else reads");
    assert_breaks(plant("queue raw; output buffer; transition t { from raw; after 1 }"), "nothing else takes");
    assert_breaks(plant("queue raw; output buffer; part d = cell { in = raw }"), "nothing else takes");
}

TEST(the_inside_of_a_part_is_sealed) {
    assert_breaks(plant("queue raw; output buffer; gate g = count(c.b) > 0"), "`c.b` is `sealed`");
    assert_breaks(plant("queue raw; output buffer; order c.b"), "`c.b` is `sealed`");
    assert_breaks(plant("queue raw; output buffer; transition t { after 1; do { c.a.done = now } }"), "is `sealed`");

    for (int listed = 0; listed < 2; listed++)
        assert_breaks(text("net inner { register r = 0; requires sealed %s }\n"
                           "net outer { register s = 1; part p = inner { r = s } }",
                           listed ? "r" : ""),
                      "`r` is `sealed`");
}

TEST(ports_are_sealed_where_the_order_of_ties_would_show) {
    const char *const nets[] = {"output more; transition pass { from q; to out }",
                                "input more; transition pass { from q; to out }",
                                "transition pass { from q; to out; priority -1 }"};
    for (size_t i = 0; i < G_N_ELEMENTS(nets); i++) {
        const char *result = small(
            text("net tied { input in; output out; queue q; activity a { from in; to q; delay 1 }; %s }", nets[i]));
        assert_contains(result, "requires sealed\n  requires sealed in, out");
        assert_string_equal(written(parse(result)), result);
        assert_breaks(text("%s net around { queue q; part t = tied { out = q } }", result), "`out` is `sealed`");

        scratch_file("tied.lan", result);
        assert_command_breaks("lanfold attach tied.lan cell.lan --pair out=in", "is `sealed`");
        assert_command_breaks("lanfold iterate tied.lan --pair out=in --while true", "is `sealed`");
    }
}

TEST(an_input_whose_taker_is_dropped_is_private) {
    assert_contains(small("input in; transition sink { from in }; watch w = 1"), "requires private in");
}

TEST(operations_carry_it) {
    scratch_file("cell.lan", small(cell));
    const char *const commands[] = {"attach cell.lan cell.lan", "overlay cell.lan cell.lan",
                                    "flatten cell.lan",         "iterate cell.lan --while 'bernoulli(0.5)'",
                                    "section cell.lan",         "convolve cell.lan --elements b"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *result = written(parse(shell("lanfold %s", commands[i]).out));
        assert_contains(result, "requires next_event_clock\n  requires unblocked ");
        assert_contains(result, "requires private ");
        assert_contains(result, "requires sealed");
    }
}

TEST(operations_are_held_to_it) {
    scratch_file("other.lan", "net other { input in; output out; queue tight capacity 1; queue plain\n"
                              "transition t { from tight; to plain } }");
    scratch_file("taker.lan", "net taker { input in; output out; transition t { from in; to out } }");
    scratch_file("reader.lan", "net reader { output out; transition t { to out; after 1 + count(out) } }");

    assert_command_breaks("lanfold overlay cell.lan other.lan -o both.lan && lanfold merge both.lan out tight",
                          "can be full");
    assert_command_breaks("lanfold merge both.lan plain tight in", "`private`");
    assert_command_breaks("lanfold overlay taker.lan cell.lan", "nothing else takes");
    assert_command_breaks("lanfold exclude cell.lan taker.lan", "nothing else takes");
    assert_command_breaks("lanfold attach reader.lan cell.lan", "nothing else reads");
    assert_command_breaks("lanfold exclude cell.lan --elements b", "`b` is `sealed`");
    assert_command_breaks("lanfold merge cell.lan a.done b.done", "is `sealed`");
    assert_contains(shell("lanfold iterate cell.lan --while 'count(b) > 1'").err, "`b` is `sealed`");
}

TEST(convolve_requires_only_what_it_used) {
    scratch_file("host.lan", "net host { input in; output out; queue q; register r = 2\n"
                             "activity work { from in; to q; delay r }; transition pass { from q; to out }\n"
                             "transition other { after r } }");
    assert_contains(shell("lanfold convolve host.lan --elements work,pass").out,
                    "\n\n  requires unblocked out\n  requires sealed r\n}");
}

RUN_TESTS(T(the_text_states_it_and_reads_back), T(what_no_rule_assumed_is_not_required),
          T(requires_is_contextual_and_checked), T(joined_delays_need_their_clock), T(a_part_is_held_to_its_ports),
          T(the_inside_of_a_part_is_sealed), T(an_input_whose_taker_is_dropped_is_private), T(operations_carry_it),
          T(ports_are_sealed_where_the_order_of_ties_would_show), T(operations_are_held_to_it),
          T(convolve_requires_only_what_it_used))
