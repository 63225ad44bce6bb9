/* Reading and writing `.lan`. */
#include "tests/support/generator.h"
#include "tests/support/support.h"

static void assert_value(const char *expression, const char *expected) {
    /* Once folded as a constant, and once computed in a run, where `zero` hides it from folding. */
    assert_reaction(text("const zero = 0; watch x = %s", expression), 0, text("x: 0=%s", expected));
    assert_reaction(text("register zero = 0; watch x = %s", expression), 0, text("x: 0=%s", expected));
}

TEST(expressions_follow_the_language) {
    static const char *const cases[][2] = {
        {"1 + 2 * (3 + zero)", "7"},
        {"-2 ^ (2 + zero)", "-4"},
        {"(2 + zero) ^ -1", "0.5"},
        {"(2 + zero) ^ 3 ^ 2", "512"},
        {"(zero + 7) / 2", "3.5"},
        {"div(zero - 7, 2)", "-4"},
        {"(zero - 7) % 3", "2"},
        {"(zero + 7) % -3", "-2"},
        {"(zero - 7.5) % 2", "0.5"},
        {"div(zero + 7.5, 2)", "3"},
        {"10 - zero - 3 - 2", "5"},
        {"10 - (3 - (2 + zero))", "9"},
        {"round(zero + 2.5) + floor(zero - 0.5) + ceil(zero + 0.1)", "3"},
        {"min(3, zero + 1, 2) + max(zero, 0.5)", "1.5"},
        {"abs(zero - 3) + sqrt(zero + 16)", "7"},
        {"exp(zero) + log(zero + 1) + sin(zero) + cos(zero)", "2"},
        {"not zero == 1 and (true or false)", "1"},
        {"if zero == 0 then 1 else 1 / zero", "1"},
        {"zero != 0 and 1 / zero > 1", "0"},
        {"zero + 0.1 + 0.2", "0.30000000000000004"},
        {"time(zero + 0.1) + 0.2", "0.3"},
        {"time(zero + 1e-15)", "0.000000001"},
        {"time(zero + 3) * 2 / 4", "1.5"},
        {"time(zero + 1) == 1.0000000001", "1"},
        {"time(zero + 9000000000) + 1e-9", "9000000000.000000001"},
        {"real(time(zero + 1)) + 1e-12", "1.000000000001"},
        {"zero - 9223372036854775807 - 1", "-9223372036854775808"},
        {"-(zero * 1.0)", "-0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_value(cases[i][0], cases[i][1]);
}

TEST(text_is_read_as_people_save_it) {
    const char *source =
        "\xEF\xBB\xBF# comment\r\nnet сеть\r\n{\r\n\tqueue очередь initial (1 +\r\n 1)\r\n  queue start; input in\r\n"
        "  register let = 0\r\n  transition `a ``b`\r\n  {\r\n from очередь,\r\n очередь\r\n to start\r\n"
        "do { if let > 0 { let = 5 }\r\n else { let = 1 +\r\n 2 } } }\r\n  watch\xC2\xA0`if` = let }";
    const Net *net = read_net(scratch_file("saved.lan", source), "");
    assert_non_null(net_find_element(net, "a `b"));
    assert_reaction(written(net), 1, "if: 0=3");
}

TEST(parts_loops_and_parameters_expand) {
    const char *source =
        "net Step(gain = 1) { token { k: int }; input in; output out; register total = 0\n"
        "  transition go { from in; to out; do { k += gain; total += 1; observe seen = k } } }\n"
        "net chain(n = 2, loud = true) { for i in 0..n { queue q[i] initial if i == 0 then 1 else 0 }\n"
        "  register sum = 10\n"
        "  for i in 1..n { part s[i] = Step(gain = twice) { in = q[i - 1], out = q[i], total = sum }; const twice = 2 "
        "* i }\n"
        "  if loud { watch all = sum + count(s[n].out) } else { inline part quiet = Step } }";
    assert_reaction(source, 0, "all: 0=13; s[1].seen: 0=2; s[2].seen: 0=6");
    assert_string_equal(reaction(parse_with(source, "n=3 loud=false"), LAN_ENGINE_SCAN, 0),
                        "s[1].seen: 0=2; s[2].seen: 0=6; s[3].seen: 0=12");
    assert_non_null(net_find_element(parse_with(source, "loud=false"), "go"));
    assert_string_equal(net_find_element(parse(source), "s[2].go")->part->net_name, "Step");
}

TEST(order_replaces_the_order_of_declaration) {
    assert_reaction("queue q initial 1; transition a { from q; do { observe x = 1 } }\n"
                    "transition b { from q; do { observe x = 2 } }; order b, a",
                    0, "x: 0=2");
}

TEST(imports_are_found_beside_the_file_and_in_the_library) {
    scratch_file("one.lan", "import \"two.lan\"\nnet One { part two = Two }");
    scratch_file("two.lan", "import \"one.lan\"\nnet Two { watch x = 2 }");
    const Net *net = parse(
        "import \"one.lan\"\nimport \"two.lan\"\nimport \"meter.lan\"\nnet top { part one = One; part m = Meter }");
    assert_string_equal(reaction(net, LAN_ENGINE_SCAN, 0), "m.total: 0=0; one.two.x: 0=2");
    assert_refused("import \"metre.lan\"\nnet a {}", 1, "did you mean `meter.lan`?");
}

TEST(errors_are_located_and_name_the_fix) {
    static const struct {
        const char *source, *fragment;
    } cases[] = {
        {"queue waiting\ntransition t { from wating }", "did you mean `waiting`?"},
        {"\nquue q", "did you mean `queue`?"},
        {"queue q\nactivity a { from q; dealy 1 }", "did you mean `delay`?"},
        {"queue q\nactivity a { from q; delay exponentail(1) }", "did you mean `exponential`?"},
        {"token { born: time }; queue q\nwatch w = head(q).Born", "did you mean `born`?"},
        {"register r = 0\ntransition t { do { r = 1 / 2 } }", "floor"},
        {"register r = 0\ntransition t { when r }", "compare it"},
        {"register r = 0\ntransition t { when r = 1 }", "`==`"},
        {"register r = 0\ntransition t { when r > 0 && r < 2 }", "`and`"},
        {"\nwatch w = 1 < 2 < 3", "do not chain"},
        {"queue q\nqueue q", "already declared, on line 1"},
        {"\nfor i in 1..2 { queue q }", "give it an index"},
        {"\nactivity a { delay 1 }", "servers 1"},
        {"output o\ntransition t { from o }", "nothing may take from output"},
        {"\nqueue q capacity 1 initial 2", "more tokens than it can hold"},
        {"register r = 1\nqueue q capacity r", "must be a constant"},
        {"\nconst c = 1 / 0", "division by zero"},
        {"\nconst a = b; const b = a", "in terms of itself"},
        {"\ngate g = not g", "in terms of itself"},
        {"\ntransition t { when bernoulli(0.5) }", "a draw is allowed only"},
        {"token { k: int }\nwatch w = k", "no token here"},
        {"\nwatch w = now", "needs a grid"},
        {"\nregister x = 1.0 flow 1", "needs a grid"},
        {"queue q; const n = 2\ntransition t { from n q }", "in parentheses"},
        {"queue q\ntransition t { from q; after 1; rate 1 }", "both `after` and `rate`"},
        {"queue q\ntransition t { from q; after 1; weight 1 }", "takes no `weight`"},
        {"queue q\ntransition t { from 2 q where true }", "one token from each"},
        {"token { k: int }; queue q\ntransition t { from q; match k }", "at least two"},
        {"watch x = 1\ntransition t { do { observe x = 1 } }", "already a channel"},
        {"\nregister a: int[2] = [1, 2, 3]", "3 values for 2 cells"},
        {"\nwatch w = 99999999999999999999", "too large"},
        {"\nqueue `open", "never closed"},
        {"\nfor i in 1..1000000000000 { queue q[i] }", "limit"},
        {"\nregister a: int[1000000000] = 0", "at most"},
        {"net a {\npart p = a }", "include itself"},
        {"net a { input in }\nnet b { queue q; part p = a { inn = q } }", "did you mean `in`?"},
        {"net a(mean = 1) {}\nnet b { part p = a(maen = 1) }", "did you mean `mean`?"},
        {"net a { register r = 0 }\nnet b { register r = 0.5; part p = a { r = r } }", "declare them alike"},
        {"net a { token { k: int } }\nnet b { part p = a; token { k: real } }", "types must agree"},
        {"net a {\n queue \xFF }", "not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) assert_refused(cases[i].source, 2, cases[i].fragment);
    g_autofree char *deep = g_strnfill(100000, '(');
    assert_refused(text("watch w = %s", deep), 1, "nested over the limit");
}

TEST(an_error_points_at_its_column) {
    LanError *error = nullptr;
    try_parse("net a {\n  watch длина = count(x)\n}", nullptr, &error);
    assert_int_equal(error->column, 23);
    assert_string_equal(error->excerpt, "  watch длина = count(x)");
}

TEST(settings_are_checked) {
    const char *source = "net a(load = 0.5, n = 1) { watch x = load * n }";
    assert_string_equal(reaction(parse_with(source, "load=2 n=1.5"), LAN_ENGINE_SCAN, 0), "x: 0=3");
    LanError *error = nullptr;
    try_parse(source, &(LanReadOptions){.settings = &(LanSetting){"laod", "1"}, .setting_count = 1}, &error);
    assert_string_equal(error->hint, "did you mean `load`?");
    error = nullptr;
    try_parse(source, &(LanReadOptions){.settings = &(LanSetting){"load", "0,5"}, .setting_count = 1}, &error);
    assert_contains(error->hint, "point for decimals");
}

TEST(writing_keeps_the_parameters_that_do_not_shape_the_net) {
    const char *flat =
        written(parse("net a(n = 2, mean = 0.5, twice = 2 * mean) { for i in 1..n { watch w[i] = twice * i + n } }"));
    assert_contains(flat, "net a(mean = 0.5, twice = 2 * mean)");
    assert_string_equal(reaction(parse_with(flat, "mean=2"), LAN_ENGINE_SCAN, 0), "w[1]: 0=6; w[2]: 0=10");
}

TEST(writing_keeps_names_apart) {
    assert_reaction(
        "net Inner { token { k: int }; queue q initial [{k = 5}]; transition t { from q; do { let r = 1; observe x = k "
        "+ r } } }\n"
        "net outer { register k = 100; register r = 7; part p = Inner; watch y = k + r; channel silent: int }",
        0, "p.x: 0=6; y: 0=107");
    assert_true(lan_net_has_channel(parse(written(parse("channel silent: int"))), "silent"));
}

TEST(writing_keeps_stream_names) {
    const Net *net =
        parse("activity a { servers 1; finish { observe x = uniform(0, exponential(1)) }; delay exponential(1) }");
    assert_contains(written(net), "delay exponential(1) @ \"a#3\"");
    assert_string_equal(reaction(parse(written(net)), LAN_ENGINE_SCAN, 5), reaction(net, LAN_ENGINE_SCAN, 5));
}

TEST(a_dropped_observation_still_draws) {
    Net *net = parse("activity a { servers 1; delay 1; finish { observe x = uniform(0, 1) @ \"s\"; observe y = "
                     "uniform(0, 1) @ \"s\" } }");
    const char *all = reaction(net, LAN_ENGINE_SCAN, 3);
    assert_string_equal(reaction(keeping(net, "y"), LAN_ENGINE_INTERPRET, 3), strstr(all, "y:"));
    assert_string_equal(reaction(parse(written(net)), LAN_ENGINE_INTERPRET, 3), strstr(all, "y:"));
}

TEST(generated_nets_read_back_to_the_same_text_and_reaction) {
    for (uint64_t seed = 0; seed < sample_count(300); seed++) {
        const Net *net = parse(generate_net(test_arena(), seed).source), *again = parse(written(net));
        assert_string_equal(written(again), written(net));
        assert_string_equal(reaction(again, LAN_ENGINE_INTERPRET, 30), reaction(net, LAN_ENGINE_INTERPRET, 30));
    }
}

RUN_TESTS(T(expressions_follow_the_language), T(text_is_read_as_people_save_it), T(parts_loops_and_parameters_expand),
          T(order_replaces_the_order_of_declaration), T(imports_are_found_beside_the_file_and_in_the_library),
          T(errors_are_located_and_name_the_fix), T(an_error_points_at_its_column), T(settings_are_checked),
          T(writing_keeps_the_parameters_that_do_not_shape_the_net), T(writing_keeps_names_apart),
          T(writing_keeps_stream_names), T(a_dropped_observation_still_draws),
          T(generated_nets_read_back_to_the_same_text_and_reaction))
