#include "tests/support/rules.h"

/* Null stands for the plain form of a piece. */
typedef struct {
    const char *source, *link, *server, *rest;
} Pieces;

#define SOURCE "to q; servers 1; delay exponential(2); "
#define SERVER "from q; servers 1; delay uniform_int(1, 2); "

static const char *net_with(Pieces pieces) {
    return text("token { k: int, born: time }; register r = 0; queue side; %s\nactivity src { %s }\n"
                "activity serve { %s; finish { observe x = now - born; observe y = k } }\n%s",
                pieces.link ? pieces.link : "queue q", pieces.source ? pieces.source : SOURCE "finish { born = now }",
                pieces.server ? pieces.server : SERVER, pieces.rest ? pieces.rest : "");
}

#define FOLDED(...) assert_fires("fold-line", nullptr, parse(net_with((Pieces){__VA_ARGS__})))
#define STOPS(reason, ...) assert_declines("fold-line", nullptr, net_with((Pieces){__VA_ARGS__}), reason)

TEST(lines_become_one_activity) {
    assert_true(complexity_of(optimized(read_net("tests/bench/mm1.lan", ""))->net) == 12);
    assert_true(complexity_of(optimized(read_net("tests/bench/tandem.lan", ""))->net) == 49);
    const Net *line = keeping(read_net("examples/line.lan", ""), "lead_time"), *folded = optimized(line)->net;
    assert_true(complexity_of(folded) < 0.1 * complexity_of(line));
    assert_int_equal(verdict_with(line, folded, (LanVerifyOptions){.effort = 0.05})->verdict, LAN_EQUIVALENT);
}

TEST(statements_see_the_time_of_their_stage) {
    FOLDED(.server = SERVER "start { born = now; k = uniform_int(0, 9) }");
    FOLDED(.source = SOURCE "start { born = now + erlang(2, 1) }", .server = "from q; delay 0.1");
    assert_contains(FOLDED(.rest = "register src.done = 0"), "src.done_");
}

TEST(a_line_ends_at_a_watched_queue) {
    const char *net = "queue q; queue shown; watch w = count(shown)\n"
                      "activity src { " SOURCE "}; activity serve { " SERVER "to shown }\n"
                      "activity last { from shown; servers 1; delay exponential(1) }";
    const char *folded = assert_fires("fold-line", nullptr, parse(net));
    assert_contains(folded, "count(shown)");
    assert_null(strstr(folded, "queue q"));
}

TEST(the_fixed_step_clock_keeps_the_line) {
    LanError *error = nullptr;
    LanOptimized *result =
        lan_optimize(read_net("tests/bench/mm1.lan", ""), &(LanOptimizeOptions){.fixed_step = true}, &error);
    assert_no_error(error);
    assert_true(complexity_of(result->net) == 24);
    lan_optimized_free(result);
}

TEST(no_events_may_compete) {
    STOPS("several servers", .source = "to q; servers 2; delay 1");
    STOPS("from one event to one other", .source = "from side; to q; servers 1; delay 1");
    STOPS("from one event to one other", .link = "input q");
    STOPS("no room", .link = "queue q capacity 0");
    STOPS("too large", .link = "queue q capacity 5");
    STOPS("long buffer", .link = "queue q capacity 1000000");
    STOPS("elsewhere too", .source = "to q, side; servers 1; delay 1");
    STOPS("one at a time", .source = "to 2 q; servers 1; delay 1");
    STOPS("one at a time", .server = "from q, q; servers 1; delay 1");
    STOPS("`side`", .server = "from q, side; servers 1; delay 1");
    STOPS("simply take one", .server = "from 2 q; servers 1; delay 1");
    STOPS("simply take one", .server = "from q where k == 0; servers 1; delay 1");
    STOPS("from one event to one other", .rest = "transition more { to q; after 1 }");
    STOPS("from one event to one other", .rest = "transition rival { from q; after 1 }");
    STOPS("reorders", .link = "queue q lifo");
    STOPS("reorders", .link = "queue q by -born");
    STOPS("`q` starts with tokens", .link = "queue q initial 1");
    STOPS("overtake", .server = "from q; delay exponential(1)");
    STOPS("several servers", .server = "from q; servers 2; delay 1");
}

TEST(nothing_may_see_it_or_hold_it_up) {
    STOPS("watches `q`", .rest = "watch w = count(q)");
    STOPS("watches `serve`", .rest = "watch w = count(serve)");
    STOPS("hold `src` up", .source = SOURCE "when r == 0");
    STOPS("by weight", .server = SERVER "weight 1");
    STOPS("can be paused", .server = SERVER "pause when r == 1");
    STOPS("hold `serve` up", .server = SERVER "until r == 0");
    STOPS("hold `serve` up", .server = "from q; servers 0; delay 1");
    STOPS("`serve` starts with tokens", .server = SERVER "initial 1");
}

#define BRIEF "from q; servers 1; delay uniform_int(0, 2); "

TEST(the_tail_keeps_its_turn_or_concerns_nothing_else) {
    FOLDED(.server = BRIEF "to out", .rest = "output out");
    FOLDED(.server = "from q; delay 0");
    FOLDED(.server = "from q; to side; servers 1; delay time(uniform(0, 1)) + 1");
    FOLDED(.server = "from q; to side; servers 1; delay 1 + uniform(0, 1)");
    STOPS("lose its turn", .server = "from q; to side; servers 1; delay uniform(0, 1)");
    STOPS("lose its turn", .server = "from q; to side; servers 1; delay triangular(0, 1, 2)");
    assert_declines("fold-line", nullptr, net_with((Pieces){.server = "from q; to side; delay 0"}), "");
    assert_declines(
        "fold-line", nullptr,
        net_with((Pieces){.server = SERVER "to one", .rest = "place one; transition t { from one; after 3 }"}), "");
    static const char *const rests[] = {"output out; stop when r > 0", "output out; transition t { to out; after 1 }",
                                        "output out; transition t { after 1; do { observe y = 1 } }"};
    for (size_t i = 0; i < G_N_ELEMENTS(rests); i++) STOPS("", .server = BRIEF "to out", .rest = rests[i]);
    const char *net = "register r = 0; queue q; activity src { to q; servers 1; delay uniform_int(0, 1) }; transition "
                      "other { rate 1 @ \"s\" }\n"
                      "transition end { from q; do { observe x = %s } }";
    assert_fires("fold-line", nullptr, parse(text(net, "exponential(1)")));
    assert_declines("fold-line", nullptr, text(net, "exponential(1) @ \"s\""), "");
    assert_fires("fold-line", nullptr, parse(text(net, "r")));
    assert_declines("fold-line", nullptr, text("%s; transition set { after 2; do { r += 1 } }", text(net, "r")),
                    "lose its turn");
    assert_declines("fold-line", nullptr, text("%s; queue p; transition set { to p; after 2 }", text(net, "count(p)")),
                    "lose its turn");
}

static const char *fork_and_join(const char *buffer, const char *branch, const char *join) {
    return text("token { born: time }; queue a %s; queue b; queue c; queue d %s; queue e\n"
                "activity src { to a, b; servers 1; delay uniform_int(0, 3); finish { born = now } }\n"
                "activity left { from a; to c; servers 1; delay uniform_int(0, 2); %s }\n"
                "activity right { from b; to d; delay 2 }\ntransition join { from c, d; to e; %s }\n"
                "activity last { from e; servers 1; delay uniform_int(1, 2); finish { observe x = now - born } }",
                buffer, buffer, branch, join);
}

TEST(forks_joins_and_buffers_follow_a_max_plus_recurrence) {
    assert_lacks(assert_fires("fold-line", nullptr, parse(fork_and_join("", "", ""))), "queue");
    assert_contains(assert_fires("fold-line", nullptr, parse(fork_and_join("capacity 2", "", "do { born = now }"))),
                    "left.started[1] = left.started[0]");
    FOLDED(.link = "place q");
    FOLDED(.source = "to side; servers 1; delay 1", .rest = "transition t { from side; to q }");
    assert_fires("fold-line", nullptr, parse(fork_and_join("", "start { born = now }", "")));
    assert_fires("fold-line", nullptr, parse(fork_and_join("", "", "after 1")));
    assert_declines("fold-line", nullptr, fork_and_join("", "", "match born"), "hold `join` up");
}

TEST(only_safe_code_runs_ahead) {
    static const char *const delays[] = {"k - 1",
                                         "now - 1",
                                         "count(side)",
                                         "1 / k",
                                         "[1, 2][k + 2]",
                                         "sqrt(k - 1)",
                                         "duration(k - 1)",
                                         "1e-8 * (k + 1)",
                                         "normal(9, 1)",
                                         "uniform(-1, 9)",
                                         "uniform_int(3, 2)",
                                         "exponential(1e-8)",
                                         "gamma(0, 1)",
                                         "erlang(1.5, 1)",
                                         "erlang(0, 1)",
                                         "erlang(2, 0) + 1",
                                         "gamma(1, 0) + 1",
                                         "gamma(0, 1) + 1",
                                         "exponential(-1) + 2",
                                         "lognormal(0, -1)",
                                         "lognormal(0, k - 1)",
                                         "triangular(-1, 2, 3)",
                                         "triangular(2, 1, 3)",
                                         "triangular(1, 3, 2)",
                                         "uniform_int(1, 2) * 4611686018427387904",
                                         "time(normal(9, 1)) + 1",
                                         "1 + normal(9, 1)",
                                         "-1"};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++)
        STOPS("worked out ahead", .server = text("from q; servers 1; delay %s", delays[i]));
    STOPS("worked out ahead", .rest = "transition t { after exponential(1) @ \"serve#1\" }");
    STOPS("worked out ahead", .rest = "transition t { rate 1 @ \"serve#1\" }");
    STOPS("worked out ahead", .rest = "transition t { from side; weight 1 among g }",
          .server = "from q; servers 1; delay exponential(1) @ \"g\"");
    FOLDED(.server = "from q; servers 1");
    static const char *const laws[] = {
        "k + 1",           "[1, 2][k]",     "uniform_int(1, 2) + r", "empirical([1, 2, 5])",
        "lognormal(0, 1)", "weibull(2, 1)", "triangular(1, 2, 3)",   "gamma(2, 1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++)
        FOLDED(.server = text("from q; to side; servers 1; delay %s", laws[i]));
    STOPS("start of `serve`", .server = SERVER "start { observe z = 1 }");
    STOPS("finish of `src`", .source = SOURCE "finish { r = 1 }");
    STOPS("finish of `src`", .source = SOURCE "finish { k = r }", .rest = "transition t { after 1; do { r += 1 } }");
    STOPS("finish of `src`", .source = SOURCE "finish { k = div(1, k) }");
    STOPS("finish of `src`", .source = SOURCE "finish { while k < 3 { k += 1 } }");
    FOLDED(.source = SOURCE "finish { k += r + 1 }");
}

RUN_TESTS(T(lines_become_one_activity), T(statements_see_the_time_of_their_stage), T(a_line_ends_at_a_watched_queue),
          T(the_fixed_step_clock_keeps_the_line), T(no_events_may_compete), T(nothing_may_see_it_or_hold_it_up),
          T(only_safe_code_runs_ahead), T(the_tail_keeps_its_turn_or_concerns_nothing_else),
          T(forks_joins_and_buffers_follow_a_max_plus_recurrence))
