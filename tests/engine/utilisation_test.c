/* What a server does with its time. */
#include "tests/support/support.h"

static double mean_of(const LanResults *results, const char *channel) { return channel_result(results, channel)->mean; }

static const LanResults *watched_run(const char *source, double until, LanEngine engine) {
    Net *net = parse(source);
    lan_net_watch_all(net);
    return results_with(parse(written(net)), (LanRunOptions){.engine.engine = engine, .until = until});
}

TEST(paused_time_is_not_working_time) {
    const LanResults *results = watched_run(
        "queue jobs initial 1; activity press { from jobs; servers 1; delay 4; pause when now >= 1 and now < 7 }", 20,
        LAN_ENGINE_INTERPRET);
    assert_near(mean_of(results, "press.utilisation"), 0.2, 1e-12);
    assert_near(mean_of(results, "press.paused"), 0.3, 1e-12);
}

/* Both jobs are done at 2. One goes on at once and the other at 10, through a pause from 4 to 6 that it does not need.
 */
TEST(nor_is_blocked_time) {
    for (LanEngine engine = LAN_ENGINE_NATIVE; engine < LAN_ENGINES; engine++) {
        const LanResults *results =
            watched_run("queue jobs initial 2; place tray; transition clear { from tray; when now >= 10 }\n"
                        "activity press { from jobs; to tray; servers 2; delay 2; pause when now >= 4 and now < 6 }",
                        20, engine);
        assert_near(mean_of(results, "press.utilisation"), 0.1, 1e-12);
        assert_near(mean_of(results, "press.blocked"), 0.2, 1e-12);
        assert_near(mean_of(results, "press.paused"), 0, 1e-12);
    }
}

TEST(the_optimizer_keeps_these_shares) {
    Net *net = read_net("tests/bench/studies/kanban.lan", "");
    lan_net_watch_all(net);
    assert_string_equal(reaction(optimized(net)->net, LAN_ENGINE_INTERPRET, 2000),
                        reaction(net, LAN_ENGINE_SCAN, 2000));
}

TEST(only_a_watch_can_count_blocked_tokens) {
    assert_refused("activity a { servers 1; delay 1 }\ntransition t { when blocked(a) > 0; after 1 }", 2,
                   "only a `watch`");
    assert_refused("queue q\nwatch w = blocked(q)", 2, "an activity");
}

RUN_TESTS(T(paused_time_is_not_working_time), T(nor_is_blocked_time), T(the_optimizer_keeps_these_shares),
          T(only_a_watch_can_count_blocked_tokens))
