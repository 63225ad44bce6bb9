/* Times at and past the end of the clock. */
#include "tests/support/reference.h"
#include "tests/support/support.h"

static const char *const delays[] = {"never", "inf", "if id % 2 == 0 then 1e30 else exponential(9)",
                                     "if id % 3 == 0 then never else uniform_int(0, 12)"};
/* One for each store: a single server's words, seats, seats with a crowd, and a schedule with its buckets. */
static const char *const servers[] = {"; servers 1", "; servers 5", "; servers 100", ""};
static const char *const extras[] = {"", "; pause when halted"};

enum { LAST_EVENT = 500 };

/* The sources dry up, so in the end only stays that never end are left. */
static void assert_ends_dead(const char *delay, const char *limit, const char *extra, double step, LanEngine engine) {
    const char *source =
        text("token { id: int }; register ids = 0; register halted = false; queue made\n"
             "queue bursts initial 6; activity burst { from bursts; to 60 made; servers 1; delay 2 }\n"
             "queue halts initial 8; activity halt { from halts; servers 1; delay 3; finish { halted = not halted } }\n"
             "activity stay { from made%s%s; delay %s; start { ids += 1; id = ids }; finish { observe left = id } }\n"
             "watch inside = count(stay)",
             limit, extra, delay);
    const Net *net = parse(source);
    ReferenceRun expected = reference_run(test_arena(), net, (ReferenceOptions){.until = LAST_EVENT, .step = step});

    LanRunOptions options = {.engine = {.engine = engine, .step = step}, .until = 9e9};
    assert_string_equal(reaction_with(net, options), reaction_from_csv(expected.events));
    if (!(results_with(net, options)->dead_since < LAST_EVENT)) FAIL("this does not end as dead:\n%s", source);
}

TEST(a_stay_may_last_forever_in_every_store) {
    compile_quickly(true);
    unsigned variant = 0;
    for (size_t delay = 0; delay < G_N_ELEMENTS(delays); delay++)
        for (size_t limit = 0; limit < G_N_ELEMENTS(servers); limit++)
            for (size_t extra = 0; extra < G_N_ELEMENTS(extras); extra++) {
                assert_ends_dead(delays[delay], servers[limit], extras[extra], 0, LAN_ENGINE_SCAN);
                assert_ends_dead(delays[delay], servers[limit], extras[extra], 0, LAN_ENGINE_INTERPRET);
                assert_ends_dead(delays[delay], servers[limit], extras[extra], 0.75, LAN_ENGINE_INTERPRET);
                if (++variant % 8 == 0)
                    assert_ends_dead(delays[delay], servers[limit], extras[extra], 0, LAN_ENGINE_NATIVE);
            }
}

static void assert_dead_since(const char *source, double time) {
    for (LanEngine engine = LAN_ENGINE_INTERPRET; engine < LAN_ENGINES; engine++)
        assert_near(results_with(parse(source), (LanRunOptions){.engine.engine = engine, .until = 9e9})->dead_since,
                    time, 0);
}

TEST(what_waits_for_never_leaves_the_net_dead) {
    assert_dead_since("transition t { after never }", 0);
    assert_dead_since("transition t { after 5e9; do { observe x = 1 } }", 5e9);
    assert_dead_since("register due: time = never; transition t { when now >= due }", 0);
    assert_dead_since("queue q initial 2; activity a { from q; delay never }; transition t { from a; when false }", 0);
    assert_dead_since("register staff = schedule([0, 7], [1, 2]); watch w = staff", 7);
}

/* Both sides are equal, so a clock that still moved one would change the outcome at the next tick. */
TEST(a_sum_that_has_reached_never_does_not_tick) {
    static const char *const conditions[] = {"now + patience > due", "due < patience + now", "now + patience != due",
                                             "now + patience - due > 0", "due - (now + patience) < 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        assert_dead_since(text("register patience: time = never; register due: time = never; transition t { when %s }",
                               conditions[i]),
                          0);
}

TEST(a_search_finds_a_token_whose_sum_stops_at_never) {
    assert_reaction("token { born: time }; queue q initial [{born = 1}, {born = 2}]\n"
                    "register patience: time = never; register due: time = never\n"
                    "transition t { from q where born + patience <= due; do { observe x = born } }",
                    1, "x: 0=1 0=2");
    assert_reaction("token { due: time }; queue q initial [{due = 9}, {due = never}]\n"
                    "register patience: time = never; register lead: time = 3\n"
                    "transition t { from q where lead + patience - due <= 0; do { observe x = due == never } }",
                    1, "x: 0=1");
}

RUN_TESTS(T(a_stay_may_last_forever_in_every_store), T(what_waits_for_never_leaves_the_net_dead),
          T(a_sum_that_has_reached_never_does_not_tick), T(a_search_finds_a_token_whose_sum_stops_at_never))
