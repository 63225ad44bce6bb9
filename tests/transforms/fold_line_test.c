#include "tests/support/rules.h"

/* NULL stands for the plain form of a piece. */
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

#define FOLDED(...) assert_fires("fold-line", NULL, parse(net_with((Pieces){__VA_ARGS__})))
#define STOPS(reason, ...) assert_declines("fold-line", NULL, net_with((Pieces){__VA_ARGS__}), reason)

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

TEST(the_fixed_step_clock_keeps_the_line) {
    LanError *error = NULL;
    LanOptimized *result =
        lan_optimize(read_net("tests/bench/mm1.lan", ""), &(LanOptimizeOptions){.fixed_step = true}, &error);
    assert_no_error(error);
    assert_true(complexity_of(result->net) == 24);
    lan_optimized_free(result);
}

TEST(the_line_must_be_straight) {
    STOPS("no source", .source = "to q; servers 2; delay 1");
    STOPS("alone feed", .source = "to q, side; servers 1; delay 1");
    STOPS("alone feed", .source = "to 2 q; servers 1; delay 1");
    STOPS("alone feed", .source = "to side; servers 1; delay 1", .rest = "transition t { from side; to q }");
    STOPS("alone feed", .server = "from q, side; servers 1; delay 1");
    STOPS("alone feed", .server = "from 2 q; servers 1; delay 1");
    STOPS("alone feed", .rest = "transition more { to q; after 1 }");
    STOPS("reorders", .link = "queue q lifo");
    STOPS("`q` starts with tokens", .link = "queue q initial 1");
    STOPS("overtake", .server = "from q; delay exponential(1)");
    STOPS("overtake", .server = "from q; servers 2; delay 1");
}

TEST(nothing_may_see_it_or_hold_it_up) {
    STOPS("reads `q`", .rest = "watch w = count(q)");
    STOPS("reads `serve`", .rest = "watch w = count(serve)");
    STOPS("hold `src` up", .source = SOURCE "when r == 0");
    STOPS("hold `serve` up", .server = SERVER "weight 1");
    STOPS("hold `serve` up", .server = SERVER "pause when r == 1");
    STOPS("hold `serve` up", .server = SERVER "until r == 0");
    STOPS("`serve` starts with tokens", .server = SERVER "initial 1");
    STOPS("can be zero", .server = "from q; servers 1; delay uniform_int(0, 2)");
    STOPS("can be zero", .server = "from q; delay 0");
}

TEST(only_safe_code_runs_ahead) {
    static const char *const delays[] = {"k",
                                         "now",
                                         "r",
                                         "normal(9, 1)",
                                         "uniform(-1, 9)",
                                         "uniform_int(3, 2)",
                                         "exponential(1e-8)",
                                         "gamma(0, 1)",
                                         "erlang(1.5, 1)",
                                         "-1"};
    for (size_t i = 0; i < G_N_ELEMENTS(delays); i++)
        STOPS("worked out ahead", .server = text("from q; servers 1; delay %s", delays[i]));
    STOPS("worked out ahead", .rest = "transition t { after exponential(1) @ \"serve#1\" }");
    STOPS("worked out ahead", .rest = "transition t { rate 1 @ \"serve#1\" }");
    STOPS("worked out ahead", .rest = "transition t { from side; weight 1 among g }",
          .server = "from q; servers 1; delay exponential(1) @ \"g\"");
    STOPS("start of `serve`", .server = SERVER "start { observe z = 1 }");
    STOPS("finish of `src`", .source = SOURCE "finish { r = 1 }");
    STOPS("finish of `src`", .source = SOURCE "finish { k = r }");
    STOPS("finish of `src`", .source = SOURCE "finish { k += 1 }");
}

RUN_TESTS(T(lines_become_one_activity), T(statements_see_the_time_of_their_stage),
          T(the_fixed_step_clock_keeps_the_line), T(the_line_must_be_straight), T(nothing_may_see_it_or_hold_it_up),
          T(only_safe_code_runs_ahead))
