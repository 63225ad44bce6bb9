/* Activities that only report run without timers. Activity scanning takes no such shortcut, so it is the yardstick. */
#include "engine/program/program.h"
#include "tests/support/figures.h"

typedef struct {
    const char *up, *down, *more;
} Variant;

/* Many tokens are due at once, and `down` gets its times out of order. */
static const Net *net_of(Variant variant) {
    return parse(text("token { k: int }; register level = 0; register other = 0; register limit = 4; output out\n"
                      "register at: time = 0; queue a; queue b; queue side\n"
                      "transition ahead { to a, b; after uniform_int(0, 2)\n"
                      "  do { k = uniform_int(0, 3); at = now + k } }\n"
                      "activity up { from a; delay at - now; %s }\n"
                      "activity down { from b; delay at + uniform_int(0, 5) - now; %s }\n"
                      "watch inside = level * limit; requires next_event_clock\n%s",
                      variant.up ? variant.up : "finish { level += 1; if k > 0 { observe size = k / 3 + real(now) } }",
                      variant.down ? variant.down : "to out; finish { level -= 1; observe last = k }",
                      variant.more ? variant.more : ""));
}

static uint32_t trails_of(const Net *net) {
    Program *program = program_lower(net, (LoweringOptions){.trails = true});
    uint32_t trails = program->sweeps.count;
    program_free(program);
    return trails;
}

static void assert_as_scanned(const Net *net, LanRunOptions options) {
    g_autofree char *found = run_figures(net, options);
    options.engine.engine = LAN_ENGINE_SCAN;
    g_autofree char *expected = run_figures(net, options);
    assert_string_equal(found, expected);
}

static void assert_trails(Variant variant, uint32_t trails) {
    const Net *net = net_of(variant);
    assert_int_equal(trails_of(net), trails);
    assert_as_scanned(net, (LanRunOptions){{LAN_ENGINE_INTERPRET}, .until = 20000, .warmup = 7});
}

TEST(trailers_give_the_same_figures) {
    const Net *net = net_of((Variant){});
    assert_trails((Variant){}, 1);
    assert_trails((Variant){"finish { observe x = k }", "finish { observe y = now }"}, 2);
    for (int until = 0; until < 6; until++) assert_as_scanned(net, (LanRunOptions){.until = until, .seed = 3});

    compile_quickly(true);
    LanRunOptions long_run = {{LAN_ENGINE_NATIVE}, .until = 30000, .replications = 2};
    assert_as_scanned(net, long_run);
    int64_t firings = results_with(net, long_run)->firings;
    long_run.engine.engine = LAN_ENGINE_SCAN;
    assert_int_equal(firings, results_with(net, long_run)->firings);
}

TEST(what_anything_could_tell_does_not_trail) {
    static const Variant told[] = {
        {.more = "stop when now > 50"},
        {.up = "servers 2; finish { level += 1 }"},
        {.up = "until other == 0; finish { level += 1 }"},
        {.up = "pause when other > 0; finish { level += 1 }"},
        {.up = "initial 1; finish { level += 1 }"},
        {.up = "to side; finish { level += 1 }"},
        {.up = "to out; finish { level += 1 }"},
        {.down = "to (k) out; finish { level -= 1 }"},
        {.up = "finish { level += 2 }"},
        {.up = "finish { level = other + 1 }"},
        {.up = "finish { level += 1; observe last = 1 }"},
        {.up = "finish { level += 1; observe x = level }"},
        {.up = "finish { level += 1; observe x = at }"},
        {.up = "finish { level += 1; observe x = count(side) }"},
        {.up = "finish { level += 1; observe x = uniform(0, 1) }"},
        {.up = "finish { level += 1; for i in 1..k { observe x = i } }"},
        {.up = "start { level += 1 }; finish { level += 1 }"},
        {.more = "watch busy = count(up)"},
        {.more = "watch gone = count(out)"},
        {.more = "watch mixed = level + count(side)"},
        {.more = "watch late = level > 0 and now > 9"},
        {.more = "watch mixed = level + other; transition t { after 3; do { other += 1 } }"},
        {.more = "transition t { after 3; when level > 2; do { observe full = 1 } }"},
        {.more = "transition t { after 3; do { observe sampled = level } }"},
        {.more = "activity t { from side; delay 2; finish { level += 1 } }"},
        {.more = "for i in 1..3 { activity t[i] { from side; delay at - now; finish { level += 1 } } }"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(told); i++)
        if (trails_of(net_of(told[i]))) FAIL("this trails:\n%s", written(net_of(told[i])));
}

TEST(a_net_lives_until_its_last_trailer_has_finished) {
    const Net *net = parse("queue q initial 3; register at: time = 40\n"
                           "activity last { from q; delay at - now; finish { observe x = now } }\n"
                           "requires next_event_clock");
    assert_int_equal(trails_of(net), 1);
    assert_near(results_with(net, (LanRunOptions){.until = 100})->dead_since, 40, 0);
    assert_true(isnan(results_with(net, (LanRunOptions){.until = 39})->dead_since));
}

TEST(the_earliest_error_ends_the_run) {
    static const char *const failing[] = {"3", "30"};
    for (size_t i = 0; i < G_N_ELEMENTS(failing); i++) {
        Variant variant = {"finish { observe x = 1 / (if now > 10 then 0 else 1) }",
                           "finish { observe y = 1 / (if now > 20 then 0 else 1) }",
                           text("transition t { after %s; do { observe z = div(1, other) } }", failing[i])};
        assert_trails(variant, 2);
    }
}

RUN_TESTS(T(trailers_give_the_same_figures), T(what_anything_could_tell_does_not_trail),
          T(a_net_lives_until_its_last_trailer_has_finished), T(the_earliest_error_ends_the_run))
