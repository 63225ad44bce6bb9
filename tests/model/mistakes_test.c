/* One reading reports each mistake, and each only once. */
#include "tests/support/support.h"

static const LanError *errors_of(const char *source) {
    LanError *error = nullptr;
    assert_null(try_parse(source, nullptr, &error));
    return error;
}

static unsigned count_errors(const LanError *error) { return error ? 1 + count_errors(error->next) : 0; }

static const char *listed(const LanError *error) {
    return error ? text("%u: %s\n%s", error->line, error->message, listed(error->next)) : "";
}

typedef struct {
    const char *right, *wrong;
} Slip;

static const char *with_slip(const char *model, Slip slip) {
    g_autoptr(GString) changed = g_string_new(model);
    assert_int_equal(g_string_replace(changed, slip.right, slip.wrong, 1), 1);
    return text("%s", changed->str);
}

/* Each slip alone gives one error, and all together give just those. */
static void assert_each_is_reported(const char *model, const Slip *slips) {
    const char *worst = model;
    parse(model);
    for (const Slip *slip = slips; slip->right; slip++) worst = with_slip(worst, *slip);

    const LanError *all = errors_of(worst);
    unsigned count = 0;
    for (const Slip *slip = slips; slip->right; slip++, count++) {
        const LanError *alone = errors_of(with_slip(model, *slip));
        if (alone->next) FAIL("`%s` gives\n%s", slip->wrong, listed(alone));
        assert_contains(listed(all), listed(alone));
    }
    if (count_errors(all) != count) FAIL("%u slips give\n%s", count, listed(all));
}

#define SLIPS(...) ((const Slip[]){__VA_ARGS__, {0}})

static const char call_centre[] =
    "net centre(agents = 8, patience = 180.0) {\n"
    "  token { called: time, deadline: time, talk: real }\n"
    "  register quantile: real[4] = [\n"
    "    3.1, 62.5,\n"
    "    146.6, 692.0]\n"
    "  register total = 0.0\n"
    "  for k in 1..2 {\n"
    "    queue holding[k]\n"
    "    activity ring[k] {\n"
    "      to holding[k]\n"
    "      servers 1\n"
    "      delay exponential(if k == 1 then 24 else 19)\n"
    "      finish {\n"
    "        called = now\n"
    "        deadline = now + exponential(patience)\n"
    "        let u = uniform(0, 3)\n"
    "        let i = min(floor(u), 2)\n"
    "        talk = quantile[i] + (u - i) * (quantile[i + 1] - quantile[i])\n"
    "      }\n"
    "    }\n"
    "    activity answer[k] {\n"
    "      from holding[k]\n"
    "      servers agents\n"
    "      when count(holding[k]) > 0 and agents > 0\n"
    "      start { observe wait = now - called; total += 0.5 }\n"
    "      delay talk\n"
    "      finish { total += 0.25 }\n"
    "    }\n"
    "    transition hang_up[k] { from holding[k] where now >= deadline; do { observe lost = true } }\n"
    "    watch on_hold[k] = count(holding[k])\n"
    "  }\n"
    "}\n";

static const char flow_line[] =
    "import \"components.lan\"\n"
    "net line(cards = 4, gap = 1.7) {\n"
    "  queue buffer[1]\n"
    "  for m in 2..5 { queue buffer[m] capacity cards }\n"
    "  queue buffer[6]\n"
    "  output shipped\n"
    "  part orders = Source(mean = gap) { out = buffer[1] }\n"
    "  for m in 1..5 {\n"
    "    part machine[m] = Machine(mean = 1, up = 200, down = 10) { in = buffer[m], out = buffer[m + 1] }\n"
    "  }\n"
    "  activity pack {\n"
    "    from buffer[6]; to shipped\n"
    "    servers 2\n"
    "    delay uniform(1, 2)\n"
    "    finish { observe lead_time = now - born }\n"
    "  }\n"
    "  watch backlog = count(buffer[1])\n"
    "  watch packing = count(pack)\n"
    "  stop when count(machine[1].in) > 1000\n"
    "}\n";

TEST(a_call_centre_with_typical_mistakes) {
    assert_each_is_reported(call_centre, SLIPS({"queue holding", "queue holdng"}, {"servers 1", "server 1"},
                                               {"exponential(patience)", "exponentail(patience)"},
                                               {"total = 0.0", "total = 0"}, {"lost = true", "lost = ture"}));
    assert_each_is_reported(call_centre,
                            SLIPS({"else 19)", "else 19"}, {"0 and agents", "0 && agents"}, {"62.5,", "62.5"},
                                  {"now - called", "now - caled"}, {"= count(holding[k])\n", "= holding[k]\n"}));
    assert_each_is_reported(call_centre, SLIPS({"8, patience", "8 patience"}, {"talk: real", "talk: float"},
                                               {"floor(u), 2)", "floor(u))"}, {"total += 0.5 }", "total += 0.5"},
                                               {"do { observe lost = true }", "delay 1"}));
    assert_each_is_reported(call_centre,
                            SLIPS({"register quantile", "register quantiles"}, {"delay talk", "delay talks"},
                                  {"agents = 8", "agents = 8.5"}, {"called = now", "called == now"}));
}

TEST(a_line_of_parts_with_typical_mistakes) {
    assert_each_is_reported(flow_line, SLIPS({"import \"components.lan\"", "import \"component.lan\""},
                                             {"to shipped", "to shiped"}, {"uniform(1, 2)", "uniform(1)"}));
    assert_each_is_reported(flow_line, SLIPS({"up = 200", "upp = 200"}, {"{ out = buffer[1]", "{ output = buffer[1]"},
                                             {"capacity cards", "capacity card"}, {"activity pack", "transition pack"},
                                             {"> 1000", "= 1000"}));
    assert_each_is_reported(flow_line, SLIPS({"= Source", "= Sourse"}, {"in 2..5", "in 2...5"},
                                             {"finish { observe", "finish observe"}, {"count(pack)", "count(pak)"}));
}

TEST(one_mistake_is_one_error) {
    static const char *const sources[] = {
        /* What it keeps from being declared. */
        "quue q; transition t { from q }; watch w = count(q)",
        "queue\ntransition t { from q }",
        "const n = 1 / 0; for i in 1..n { queue q[i] }; watch w = count(q[1]) + n",
        "if sise > 1 { queue q } else { place q }; transition t { from q }",
        "register r = nothing; gate g = r > 0; transition t { when g; do { r = 0.5 } }",
        "token { k int }; transition t { when k > 0; do { k = 1 } }; queue q initial [{k = 1}]",
        "extern f(real): reel; watch a = f(1); watch b = f(2)",
        "transition t { do { let x = nothing; x = true; observe o = x; observe o = false } }",
        "transition t { do { observe o = 1 == true; observe o = true } }",
        "stpe 0.1; register x = 1.0 flow 1; watch w = now",
        "register x = 1.0 flow 1; watch w = now",
        "net A { queue q }\nnet b { inline part p = B; watch w = count(q) }",
        "net A { queue q; queue r }\nnet b { part pp = A; watch v = count(p.q); watch w = count(p.r) }",
        "net A(n = 1) { for i in 1..n { queue q[i] } }\nnet b { part p = A(m = 2); watch w = count(p.q[2]) }",
        "net b { part p = Source; part q = Sink; watch w = head(p.out).born }",
        "net a { queue q }\nnett b { watch w = nothing }",
        "queue x; activity x { from x; delay 1 }; watch w = blocked(x)",
        /* In a loop, or in a part that is used many times. */
        "for i in 1..100000 { transition t[i] { from q[i] } }",
        "for i in 1..100000 { queue q }",
        "for i in 1..100000 { const c = 1 / 0; register r[i] = c }",
        "net A { watch w = 1 + true }\nnet b { part p = A; part q = A; for i in 1..50 { part r[i] = A } }",
        "net A { input in; transition t { from in } }\nnet b { register r = 0; part p = A { in = r } }",
        /* A wrong type or kind. */
        "const n = 2.5; queue a capacity n; queue b initial n; for i in 1..n { }",
        "output o; transition a { from o }; transition b { from o }",
        /* Braces and line ends. */
        "for i in 1..2 { queue q[i]\nqueue r\nwatch w = count(r)",
        "activity a { servers 1 }\ndelay 1\nfinish { } }\nqueue q",
        "activity a { servers 1; finish { observe o = 1 ]\n}\nqueue q",
        "token { k: int\nqueue q\nwatch w = head(q).k",
        "register r = 0; transition t { when r\n == 1 }",
        "activity a { servers 1; delay\nexponential(1) }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const LanError *error = errors_of(sources[i]);
        if (error->next) FAIL("%s\ngives\n%s", sources[i], listed(error));
    }
}

TEST(an_imported_file_has_its_errors_reported_too) {
    const char *inner = scratch_file("faulty.lan", "net Inner { queue q capacity }");
    const LanError *error = errors_of("import \"faulty.lan\"\nnet outer { part p = Inner; watch w = 1 + true }");
    assert_int_equal(count_errors(error), 2);
    assert_string_equal(error->file, inner);
    assert_string_equal(error->next->file, scratch_path("test.lan"));
}

TEST(a_reading_gives_at_most_twenty_errors) {
    const char *syntax = "", *names = "";
    for (int i = 0; i < 300; i++) {
        syntax = text("%squeue q%d capacity *\n", syntax, i);
        names = text("%swatch w%d = missing%d\n", names, i, i);
    }
    assert_int_equal(count_errors(errors_of(syntax)), 20);
    assert_int_equal(count_errors(errors_of(names)), 20);
}

TEST(a_limit_ends_the_reading) {
    g_autofree char *deep = g_strnfill(5000, '(');
    const char *excesses[] = {"for i in 1..1000000000 { }", text("watch w = %s", deep)};
    for (size_t i = 0; i < G_N_ELEMENTS(excesses); i++) {
        const LanError *error = errors_of(text("queue q capacity\n%s\nwatch later = nothing", excesses[i]));
        assert_int_equal(count_errors(error), 2);
        assert_contains(error->next->message, "limit");
    }
}

TEST(a_byte_order_mark_takes_no_column) {
    const char *source = "\xEF\xBB\xBFnet 1 {}\r\n";
    g_autoptr(LanError) error = nullptr;
    assert_null(lan_net_parse(source, strlen(source), nullptr, nullptr, &error));
    assert_int_equal(error->column, 5);
    assert_string_equal(error->excerpt, "net 1 {}");
}

RUN_TESTS(T(a_call_centre_with_typical_mistakes), T(a_line_of_parts_with_typical_mistakes), T(one_mistake_is_one_error),
          T(an_imported_file_has_its_errors_reported_too), T(a_reading_gives_at_most_twenty_errors),
          T(a_limit_ends_the_reading), T(a_byte_order_mark_takes_no_column))
