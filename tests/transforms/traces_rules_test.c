/* Each rule of the level `traces`: that it fires, and each condition that stops it. Nets are written briefly: `p*2` is
 * a place with two tokens, and `t: p, q > r` a transition, after which clauses may follow a slash. */
#include "tests/support/support.h"

static void declare_places(GString *source, GHashTable *known, const char *names) {
    g_auto(GStrv) words = g_strsplit_set(names, " ,>", -1);
    for (char **word = words; *word; word++)
        if (g_ascii_isalpha(**word) && g_hash_table_add(known, (void *)text("%s", *word)))
            g_string_append_printf(source, "queue %s\n", *word);
}

static Net *brief(const char *items) {
    g_auto(GStrv) list = g_strsplit(items, " | ", -1);
    g_autoptr(GString) source = g_string_new(nullptr);
    GHashTable *known = arena_name_table(test_arena());
    for (char **item = list; *item; item++) {
        g_auto(GStrv) parts =
            g_regex_split_simple("^(\\w+)(?:\\*(\\d+)(.*)|: *([^>]*?) *> *([^/]*?) *(?:/(.*))?)$", *item, 0, 0);
        guint count = g_strv_length(parts);
        if (count == 1) g_string_append_printf(source, "%s\n", *item);
        else if (*parts[2]) {
            g_hash_table_add(known, (void *)text("%s", parts[1]));
            g_string_append_printf(source, "queue %s%s initial %s\n", parts[1], parts[3], parts[2]);
        } else {
            declare_places(source, known, text("%s %s", parts[4], parts[5]));
            g_string_append_printf(source, "transition %s { %s%s; %s%s; %s }\n", parts[1], *parts[4] ? "from " : "",
                                   parts[4], *parts[5] ? "to " : "", parts[5], parts[6]);
        }
    }
    return parse(source->str);
}

static Net *apply(const char *rule, const char *subject, const Net *net, LanError **error) {
    LanRewriter *rewriter = lan_rewriter_new(net);
    lan_rewriter_apply(rewriter, "forget-timing", nullptr, error);
    if (!*error && !g_str_equal(rule, "forget-timing")) lan_rewriter_apply(rewriter, rule, subject, error);
    return arena_own(test_arena(), lan_rewriter_finish(rewriter), (GDestroyNotify)lan_net_free);
}

/* So many elements are left, with the same traces and deadlocks. */
static const char *fires(const char *rule, const char *subject, unsigned left, const char *items) {
    LanError *error = nullptr;
    const Net *net = brief(items), *result = apply(rule, subject, net, &error);
    if (error || result->elements.count != left)
        FAIL("%s on %s: %s", rule, items, error ? error->message : written(result));
    if (!verdict_with(net, parse(written(result)), (LanVerifyOptions){.preserve = LAN_TRACES})->proved)
        FAIL("%s changed %s", rule, items);
    return written(result);
}

static void stops(const char *rule, const char *subject, const char *items) {
    LanError *error = nullptr;
    apply(rule, subject, brief(items), &error);
    if (!error) FAIL("%s fired on %s", rule, items);
    assert_contains(error->message, "declined");
    lan_error_free(error);
}

#define SEEN " / do { observe x = 1 }"
#define URGENT " | z: z0 > / priority 1"

TEST(timing_is_forgotten) {
    const char *result = fires("forget-timing", nullptr, 6,
                               "token { k: int } | register r = 0 | gate g = r > 0 | p*2 lifo | a: p > q / after 3; "
                               "priority -2; do { r += 1; observe x = 1 } | "
                               "b: q > p / weight count(p); priority 5 | c: 2 p > / rate max(0.5 * min(count(p), "
                               "div(count(p), 2)) + 1, 0); priority -2 | "
                               "transition d { from q where count(p) > 0; rate div(count(q), 2); priority -2 }");
    assert_contains(result, "untimed");
    assert_contains(result, "transition a { from p; to q; rate 1; do { observe x = 1 } }");
    assert_contains(result, "when count(p) > 0; priority 1; weight 1");
    assert_contains(result, "transition c { from 2 p; rate 1 }");
}

TEST(a_rate_that_can_be_zero_becomes_a_condition) {
    static const char *const rates[] = {"count(q)",
                                        "count(p) * count(q)",
                                        "min(count(q), 1)",
                                        "div(count(p), 2)",
                                        "div(count(p), count(p) + 1)",
                                        "max(count(q), 0)",
                                        "div(count(p), -1) + 1",
                                        "div(count(q) + 0, 1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        assert_contains(fires("forget-timing", nullptr, 3, text("p*1 | q*0 | t: p > p / rate %s", rates[i])), "when ");
    assert_contains(fires("forget-timing", nullptr, 3, "p*0 | q*0 | transition t { from (count(q)) p; rate count(p) }"),
                    "when ");
    assert_lacks(fires("forget-timing", nullptr, 2, "p*1 | t: p > p / rate max(0, count(p))"), "when ");
    assert_lacks(fires("forget-timing", nullptr, 5,
                       "p*1 | gate g = count(p) > 0 | watch w = g | activity a { from p; weight 2; priority 1 } | "
                       "activity b { from p } | q*0"),
                 "1 }\n  activity b { from p; ");
}

TEST(a_net_that_is_more_than_counts_is_refused) {
    static const char *const cases[][2] = {{"input in", "not a place/transition net"},
                                           {"register r = 0 | watch w = r", "only counts"},
                                           {"t: p > / do { observe x = now }", "only counts"},
                                           {"t: p > / do { if count(p) > 1 { observe x = 1 } }", "branch"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        LanError *error = nullptr;
        assert_null(lan_optimize(brief(cases[i][0]), &(LanOptimizeOptions){.preserve = LAN_TRACES}, &error));
        assert_contains(error->message, cases[i][1]);
        lan_error_free(error);
    }
}

TEST(needless_places) {
    const char *rule = "drop-needless-place";
    fires(rule, "q", 2, "p*1 | t: p > q");
    fires(rule, "q", 2, "p*1 | q*2 | t: p, 2 q > 2 q");
    fires(rule, "q", 4, "p*1 | q*3 | t: p, 2 q > r | u: r > p, 2 q");
    stops(rule, "q", "p*1 | q*1 | t: p, 2 q > r | u: r > p, 2 q");
    stops(rule, "q", "p*1 | q*1 | t: p, q > r | u: r > p");
    stops(rule, "q", "p*1 | q*1 | t: p, q > | u: q >");
    stops(rule, "q", "p*1 | q*1 | t: p, q > | transition u { to (count(p)) p }");
    stops(rule, "q", "p*1 | q*1 | t: p, 2 q > 2 q");
    stops(rule, "q", "p*1 | t: p > q | watch w = count(q)");
    stops(rule, "q", "p*2 | q*0 capacity 1 | t: p > q");
    stops(rule, "q", "p*2 | output q | transition t { from p; to q }");
    stops(rule, "q", "p*2 | q*1 | transition t { from (count(p)) q }");
    stops(rule, "q", "p*2000000000000 | q*1 | t: p, 1000000 q >");
    stops(rule, "q", "q*2000000000000 | t: q > q");
    stops(rule, "q", "p*1 | q*1 | t: p, q > | transition u { to (count(s)) p } | s*1");
    stops(rule, "q", "p*1 | q*1 | t: 0 p, q >");
    stops(rule, "q", "q*1 | transition t { from q; to q, (count(s)) s } | s*1");
    stops(rule, "q", "q*2 | t: 2000000 q > 2000000 q");
}

TEST(weights_are_divided) {
    assert_contains(fires("divide-weights", "p", 5, "p*5 | q*1 | t: 2 p, q > | u: r > 4 p" SEEN), "p initial 2");
    stops("divide-weights", "p", "p*5 | t: 2 p > | u: r > 3 p");
    stops("divide-weights", "p", "p*5 | t: 2 p > | watch w = count(p)");
}

TEST(redundant_transitions) {
    const char *rule = "drop-redundant-transitions";
    fires(rule, nullptr, 3, "p*2 | t: p > q" SEEN " | u: p > q" SEEN);
    fires(rule, nullptr, 4, "p*2 | r*1 | t: p > q | u: p, r > q, r / when count(q) < 1");
    fires(rule, nullptr, 5, "p*2 | t: p > q | u: p > q" URGENT);
    fires(rule, nullptr, 3, "p*2 | t: p > q | u: 2 p > 2 q");
    fires(rule, nullptr, 3, "p*3 | t: p > q | u: 3 p > 3 q");
    fires(rule, nullptr, 5, "p*1 | t: p > q | u: q > r | both: p > r");
    fires(rule, nullptr, 3, "p*1 | t: p > q" SEEN " | loop: p > p");
    stops(rule, nullptr, "p*2 | t: p > q" SEEN " | u: p > q");
    stops(rule, nullptr, "p*2 | t: p > q" SEEN " | u: p > q / do { observe x = 2 }");
    stops(rule, nullptr, "p*2 | t: p > q" SEEN " | u: p > q / do { observe y = 1 }");
    stops(rule, nullptr, "p*2 | t: p > q / priority 1 | u: p > q");
    stops(rule, nullptr, "p*2 | t: p > q / when count(q) < 1 | u: p > q / when count(p) < 2");
    stops(rule, nullptr, "p*2 | t: p, r > q, r | u: p, s > q, s");
    stops(rule, nullptr, "p*2 | t: p > q | u: 2 p > 2 q" URGENT);
    stops(rule, nullptr, "p*2 | t: p > q | u: 2 p > 2 q | watch w = count(q)");
    stops(rule, nullptr, "p*3 | t: 2 p > p, q | u: 3 p > 3 q");
    stops(rule, nullptr, "p*2 | t: p > q / when count(q) < 1 | u: 2 p > 2 q");
    stops(rule, nullptr, "p*1 | t: p > q" SEEN " | u: q > r | both: p > r");
    stops(rule, nullptr, "p*1 | t: p > q | u: q > r" SEEN " | both: p > r");
    stops(rule, nullptr, "p*1 | t: p > q | u: q > r | both: p > r" SEEN);
    stops(rule, nullptr, "p*1 | t: p > q | u: q, s > r, s | both: p > r");
    stops(rule, nullptr, "p*1 | q*0 capacity 0 | t: p > q | u: q > r | both: p > r");
    stops(rule, nullptr, "p*1 | loop: p > p | t: p, s > q");
}

TEST(a_multiple_must_have_the_outputs_too) {
    stops("drop-redundant-transitions", nullptr, "p*2 | t: p > q | u: 2 p > q");
}

TEST(post_agglomeration) {
    const char *rule = "post-agglomerate";
    fires(rule, "q", 3, "p*1 | t: p > q" SEEN " | u: q > r");
    fires(rule, "q", 5, "p*1 | t: p > q | u: q > r | v: q > s");
    assert_contains(fires(rule, "q", 3, "p*1 | q*5 | t: p > 4 q | u: 2 q > r"), "r initial 2");
    stops(rule, "q", "p*1 | t: p > q");
    stops(rule, "q", "p*1 | t: p > q | u: q > r | watch w = count(q)");
    stops(rule, "q", "p*1 | t: p > q | u: q, s > r");
    stops(rule, "q", "p*1 | activity t { from p; to q } | u: q > r");
    stops(rule, "q", "p*1 | t: p > 2 q | u: 2 q > r | v: q > s");
    stops(rule, "q", "p*1 | t: p > q | u: q > r" SEEN);
    stops(rule, "q", "p*1 | t: p > q | u: q > r / when count(p) < 1");
    stops(rule, "q", "p*1 | t: p > q | u: q > r | v: p > / when count(r) < 1");
    stops(rule, "q", "p*1 | t: p > 2 q | u: 2 q > q, r");
    stops(rule, "q", "p*1 | t: p > q | u: 0 q > r");
    stops(rule, "q", "p*1 | q*1 | t: p > q | u: q > r | v: q > s");
    stops(rule, "q", "p*1 | q*2000000 | t: p > q | u: q > r");
    stops(rule, "q", "p*1 | q*1 | r*2000000000000 | t: p > q | u: q > r");
    stops(rule, "q", "p*1 | t: p > 3 q | u: 2 q > r");
    stops(rule, "q", "p*1 | t: p > 2 q | u: q > r | v: q > s");
    stops(rule, "q", "p*1 | t: p > q | u: q > r | v: 2 q > s");
    stops(rule, "q", "p*1 | t: p > q" SEEN " | u: q > r | v: q > s");
    stops(rule, "q", "p*1 | for i in 1..3 { transition t[i] { from p; to q }; transition u[i] { from q } } | v: q >");
    stops(rule, "q", "p*1 | t: p > q | u: q > r" URGENT);
}

TEST(pre_agglomeration) {
    const char *rule = "pre-agglomerate";
    fires(rule, "q", 3, "p*2 | s*1 | t: p > q | u: 2 q, s >" SEEN);
    fires(rule, "q", 5, "p*1 | t: p > q | v: p > | u: q >" SEEN " | w: q > | idle: >");
    stops(rule, "q", "p*1 | t: p > q | v: p > | u: q >" SEEN);
    stops(rule, "q", "q*0 | u: q >");
    stops(rule, "q", "p*1 | t: p > q | u: q > | watch w = count(q)");
    stops(rule, "q", "p*1 | q*1 | t: p > q | u: q >");
    stops(rule, "q", "p*1 | t: p > q, r | u: q >");
    stops(rule, "q", "p*1 | t: p > q | activity u { from q }");
    stops(rule, "q", "p*1 | t: p > q | v: p > | u: q >" SEEN " | idle: > / when count(z) < 1 | z*1");
    stops(rule, "q", "p*1 | t: p > q" SEEN " | u: q >");
    stops(rule, "q", "t: > q | u: q >");
    stops(rule, "q", "p*1 | t: p, q > 2 q | idle: >");
    stops(rule, "q", "p*1 | t: p > 0 q | u: q >");
    stops(rule, "q", "p*1 | t: p > q | u: q > q, r");
    stops(rule, "q", "p*1 | t: p > q | u: q >" URGENT);
}

TEST(forced_moves) {
    const char *rule = "fire-forced-move";
    assert_contains(fires(rule, "t", 4, "p*2 | s*5 | t: p, s > q | u: q >" SEEN), "q initial 2");
    stops(rule, "t", "p*1 | t: p > q" SEEN);
    stops(rule, "t", "p*1 | t: p > q | u: p >");
    stops(rule, "t", "p*1 | t: p > q | u: q > p");
    stops(rule, "t", "p*2 | s*1 | t: p, s > q | u: q > s");
    stops(rule, "t", "p*1 | s*1 | t: p, 2 s > 2 s");
    stops(rule, "t", "p*3 | s*2 | t: p, s > s");
    stops(rule, "t", "p*2000000 | t: p > q");
    stops(rule, "t", "p*1 | q*1 | transition t { from p; to (count(q)) q }");
    stops(rule, "t", "t: > q");
    stops(rule, "t", "p*0 | t: p > q");
    stops(rule, "t", "p*1 | s*2 | t: p, 2 s > s");
    stops(rule, "t", "p*1 | q*0 | s*1 | transition t { from p; to (count(s)) q }");
}

TEST(free_cycles) {
    const char *rule = "fuse-free-cycles";
    fires(rule, nullptr, 4, "p*1 | t: p > q | u: q > p | v: p, q >" SEEN);
    stops(rule, nullptr, "p*1 | t: p > q | u: q > p" SEEN);
    stops(rule, nullptr, "p*2 | t: 2 p > q | u: q > p");
    stops(rule, nullptr, "p*1 | t: p > q, r | u: q > p");
    stops(rule, nullptr, "p*1 | t: p > q | u: q > p | activity a { from q }");
    stops(rule, nullptr, "p*1 | t: p > q | u: q > p" URGENT);
}

TEST(cycles_that_overlap_are_one) {
    assert_contains(fires("fuse-free-cycles", nullptr, 10,
                          "a*1 | d*1 | ab: a > b | bc: b > c | ca: c > a | bd: b > d | dc: d > c | da: d > a | out: d "
                          "> e | x: a, b, e >" SEEN),
                    "from 2 a, e");
}

TEST(equivalent_futures) {
    const char *rule = "merge-equivalent-places";
    fires(rule, nullptr, 5, "p*1 | q*1 | s*1 | t: p, s > r" SEEN " | u: q, s > r" SEEN);
    fires(rule, nullptr, 5, "p*1 | q*1 | s*2 | t: p, s > p | u: q, s > q | v: s >");
    stops(rule, nullptr, "p*1 | q*1 | t: p > r" SEEN " | u: q > r");
    stops(rule, nullptr, "p*1 | q*1 | t: 2 p > r | u: 2 q > r");
    stops(rule, nullptr, "p*1 | q*1 | t: p, q > r");
    stops(rule, nullptr, "p*1 | q*1 | t: p > r | u: q > r | watch w = count(q)");
    stops(rule, nullptr, "p*1 | q*1 | t: p > r | t2: p > r | u: q > r | u2: q > r" SEEN);
    stops(rule, nullptr, "p*1 | q*1 | t: p > r | t2: p > r" SEEN " | u: q > r | u2: q > r");
}

TEST(irrelevant_parts) {
    const char *rule = "drop-irrelevant-parts";
    fires(rule, nullptr, 2, "p*2 | t: p > q" SEEN " | u: q > r | v: q > s | w: r, s >");
    fires(rule, nullptr, 3, "p*1 | s*1 | t: p >" SEEN " | u: s > r | v: r > s | idle: >");
    fires(rule, nullptr, 2, "p*2 | t: p >" SEEN " | s*1 | reads: p, s > p");
    stops(rule, nullptr, "p*1 | t: p >" SEEN " | rival: p >");
    stops(rule, nullptr, "p*1 | t: p >" SEEN " | activity a { from p; to p }");
    stops(rule, nullptr, "p*1 | output out | transition t { from p; to out }");
    stops(rule, nullptr, "p*1 | s*0 | transition t { from (count(s)) p }");
    stops(rule, nullptr, "idle: >");
    stops(rule, nullptr, "p*2 | q*0 capacity 1 | t: p > q" SEEN " | u: q >");
    stops(rule, nullptr, "p*1 | s*1 | t: p > / when count(s) < 1; do { observe x = 1 } | u: s >");
    stops(rule, nullptr, "p*1 | s*1 | t: p >" SEEN " | u: s >" URGENT);
}

TEST(slicing_keeps_what_decides_a_deadlock) {
    stops("drop-irrelevant-parts", nullptr, "p*1 | s*1 | t: p >" SEEN " | u: s > r | v: r > s");
    stops("drop-irrelevant-parts", nullptr, "p*1 | s*1 | t: p >" SEEN " | u: s > s | v: s >");
}

TEST(an_inhibitor_goes_only_if_its_place_is_never_marked) {
    assert_contains(
        fires("decide-by-ranges", nullptr, 3, "p*1 | s*0 | t: p > / when count(s) < 1; do { observe x = 1 }"),
        "when true");
    stops("decide-by-ranges", nullptr, "p*1 | s*1 | t: p > / when count(s) < 1; do { observe x = 1 }");
}

#define MUTEX "a*1 | b*1 | key*1 | ta: a, key > ca | ua: ca > a, key | tb: b, key > cb | ub: cb > b, key"

TEST(deadlock_is_settled) {
    for (const char *const *rule = (const char *[]){"settle-deadlock", "rule-out-deadlock", nullptr}; *rule; rule++) {
        fires(*rule, nullptr, 1, MUTEX);
        fires(*rule, nullptr, 3, MUTEX " | p*2 | t: p >" SEEN);
        fires(*rule, nullptr, 1, MUTEX URGENT);
        stops(*rule, nullptr, MUTEX " | p*2 | t: p >" SEEN URGENT);
        stops(*rule, nullptr, MUTEX " | thief: key > | p*2 | t: p >" SEEN);
        stops(*rule, nullptr, MUTEX " | watch w = count(key)");
    }
    fires("settle-deadlock", nullptr, 0, MUTEX " | thief: key >");
    stops("settle-deadlock", nullptr, "p*1 | t: p > p, q | u: q > r");
    stops("settle-deadlock", nullptr, "p*1 | q*0 | transition t { from p; to (div(1, count(q))) p }");
    stops("rule-out-deadlock", nullptr, MUTEX " | thief: key >");
    stops("rule-out-deadlock", nullptr, "p*1 | t: p > q / when count(q) > 0 | u: q > p");
    stops("rule-out-deadlock", nullptr, "p*1 | q*0 capacity 0 | t: p > q | u: q > p");
}

/* The state equation lets `p` and `q` be empty together, as if `t` could borrow a token. */
TEST(a_trap_closes_what_the_equation_leaves_open) {
    fires("rule-out-deadlock", nullptr, 1, "p*1 | t: 2 p > p | u: p > q | v: q > p");
}

#define TWICE_ROUND "a*1 | s*3 | ab: a, s > b | bc: b > c, r | cd: c, s > d | da: d > a, r"

TEST(a_part_is_minimized) {
    const char *rule = "minimize-part";
    fires(rule, nullptr, 6, TWICE_ROUND " | watch w = count(s) + count(r)");
    fires(rule, nullptr, 4,
          "a*1 | s*3 | ab: a > b | ba: b > a | bc: b > c | ca: c > a | t: c, s > a | watch w = count(s)");
    stops(rule, nullptr, TWICE_ROUND " | watch w = count(s) + count(r)" URGENT);
    stops(rule, nullptr, TWICE_ROUND " | watch w = count(s) + count(r) + count(c)");
    stops(rule, nullptr, "a*1 | t: a > 2 a");
    static const char *const turns[] = {
        "ab: a, s > b | ba: b, r > a", "ab: a, s > b | ba: b, s > a, r", ("ab: a, s > b" SEEN " | ba: b, s > a"),
        "ab: a, s > b | ba: b > a, r / when count(s) < 9", "ab: a > b / when count(s) < 1 | ba: b, s > a"};
    for (size_t i = 0; i < G_N_ELEMENTS(turns); i++)
        stops(rule, nullptr, text("a*1 | s*3 | r*1 | watch w = count(s) + 9 * count(r) | %s", turns[i]));
    stops(rule, nullptr, "a*2 | t: a > b" SEEN " | u: b > c | v: c > d");
}

RUN_TESTS(T(timing_is_forgotten), T(a_rate_that_can_be_zero_becomes_a_condition),
          T(a_net_that_is_more_than_counts_is_refused), T(needless_places), T(weights_are_divided),
          T(redundant_transitions), T(a_multiple_must_have_the_outputs_too), T(post_agglomeration),
          T(pre_agglomeration), T(forced_moves), T(free_cycles), T(cycles_that_overlap_are_one), T(equivalent_futures),
          T(irrelevant_parts), T(slicing_keeps_what_decides_a_deadlock),
          T(an_inhibitor_goes_only_if_its_place_is_never_marked), T(deadlock_is_settled),
          T(a_trap_closes_what_the_equation_leaves_open), T(a_part_is_minimized))
