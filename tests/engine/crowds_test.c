/* Many events that listen to one queue or register, or stand in one choice: the same reaction as by scanning, for a
 * number of routines run that does not grow with the crowd. */
#include "engine/runtime/random.h"
#include "engine/simulator.h"
#include "tests/support/support.h"

static const char *one_of(uint64_t *random, const char *const *texts, size_t count) {
    return texts[spawn_bits(random) % count];
}

#define ONE_OF(random, ...) \
    one_of(random, (const char *const[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

static const char *conjunct(uint64_t *random) {
    return ONE_OF(random, "level == i", "level != i", "level >= i", "i > level", "level <= i % 5", "level > 3",
                  "k == i", "k == i % 2", "i == k + level", "k < i", "k % 2 == 0", "open", "not shut", "own[i] < 2",
                  "cells[i] > 0", "cells[level] == i % 3", "cells[k] == i % 4", "count(hub) > i % 4",
                  "count(pool) == i % 3", "x < i / 4", "x == i / 2", "head(hub).k == i", "now >= i", "now >= 9",
                  "now - born >= 2", "(level == i or own[i] == 1)", "level + own[i] > 9", "div(40, level + rare) > 3",
                  "cells[level + 30 * (1 - rare)] >= 0");
}

static const char *condition(uint64_t *random) {
    switch (spawn_bits(random) % 4) {
    case 0: return "";
    case 1: return text("; when %s and %s", conjunct(random), conjunct(random));
    default: return text("; when %s", conjunct(random));
    }
}

static const char *member(uint64_t *random, unsigned family) {
    const char *from = ONE_OF(random, "hub", "hub", "hub", "hub, pool", "mine[i], pool", "pool, mine[i]",
                              "mine[i], hub", "hub, mine[i]", "mine[i]", "2 hub", "(1 + i % 3) hub", "hub, hub",
                              "hub where k == i", "hub where k == i % 2", "hub where k == i and now >= born + 1",
                              "hub where k < level, pool", "pool, hub where k == i", "hub, mine[i]; match k");
    const char *to = ONE_OF(random, "out", "out", "narrow", "narrow, out", "2 narrow", "back");
    const char *effect = ONE_OF(random, "", "", "; own[i] = (own[i] + 1) % 3", "; level = (level + i) % 21",
                                "; cells[i] = (cells[i] + 1) % 4", "; cells[k] = level % 4", "; shut = not shut");
    const char *weight =
        ONE_OF(random, "", "", "", "", "; weight i", "; weight 1 / i", "; weight 0.1 among all", "; weight cells[i]",
               "; weight (k + i) % 3", "; weight count(mine[i]) / (level + rare)");
    const char *clauses =
        text("from %s; to %s%s%s", from, to, condition(random), ONE_OF(random, "", "", "", "; priority i % 2"));
    const char *statements = text("observe seen = 100 * %u + i; observe kind = k%s", family, effect);

    switch (spawn_bits(random) % 5) {
    case 0:
        return text(
            "transition t%u[i] { %s; %s; do { %s } }", family, clauses,
            ONE_OF(random, "rate 0.2", "rate 0.1 * k", "rate count(hub) / 9", "after 1", "after uniform_int(1, 3)"),
            statements);
    case 1:
    case 2: return text("transition t%u[i] { %s%s; do { %s } }", family, clauses, weight, statements);
    default:
        return text("activity t%u[i] { %s%s; servers %s; delay %s; start { %s } }", family, clauses, weight,
                    ONE_OF(random, "1", "1", "2"),
                    ONE_OF(random, "uniform_int(0, 9)", "exponential(5)", "3; pause when level == i"), statements);
    }
}

static const char *crowded_net(uint64_t seed) {
    uint64_t random = scramble(seed, 17);
    const char *members = "";
    for (unsigned family = 0, count = 1 + (unsigned)(spawn_bits(&random) % 3); family < count; family++) {
        const char *joint = ONE_OF(&random, "\n", " }\nfor i in 1..size { ");
        members = text("%s%s%s", members, joint, member(&random, family));
    }

    const char *size = ONE_OF(&random, "4", "7", "18", "20"), *order = ONE_OF(&random, "", "", " lifo", " by k % 3");
    const char *watch =
        ONE_OF(&random, "", "", "watch w[i] = level == i", "watch w[i] = cells[i]", "watch w[i] = count(hub) > i");
    const char *gap = ONE_OF(&random, "exponential(0.3)", "uniform_int(0, 1)", "1");
    return text(
        "const size = %s; token { k: int, born: time }; output out\n"
        "queue hub%s; queue pool initial 2; queue narrow capacity 3; queue back\n"
        "register level = 1; register x = 0.0; register shut = false; register rare = 1\n"
        "register cells: int[21] = 1; gate open = not shut and level < 15\n"
        "activity source { to hub; servers 1; delay %s; finish { born = now; k = uniform_int(0, size) } }\n"
        "activity stir { servers 1; delay uniform_int(0, 2); finish { level = uniform_int(0, 20); shut = "
        "bernoulli(0.3)\n"
        "  x = if bernoulli(0.1) then sqrt(-1.0 - level) else uniform_int(0, 9) / 2; cells[uniform_int(0, 20)] = "
        "uniform_int(0, 3)\n"
        "  rare = if now > 45 and bernoulli(0.2) then 0 else 1 } }\n"
        "activity refill { to pool; servers 1; delay uniform_int(0, 3) }; activity drain { from narrow; servers 1; "
        "delay 1 }\n"
        "activity again { from back; to hub; delay 2 }; transition expire { from hub; after 4 }\n"
        "for i in 1..size { queue mine[i] capacity 2; register own[i] = 0; %s\n"
        "  transition feed[i] { to mine[i]; after uniform_int(1, 20); do { k = i; own[i] = uniform_int(0, 2) } }%s }",
        size, order, gap, watch, members);
}

/* A run that fails must do so at the same time, for the same reason. */
static bool assert_agrees_with_scanning(uint64_t seed, LanEngine engine) {
    const char *source = crowded_net(seed);
    const Net *net = parse(source);
    LanRunOptions options = {
        .engine = {.engine = LAN_ENGINE_SCAN, .step = seed % 9 ? 0 : 0.75}, .until = seed % 4 ? 45 : 70, .seed = seed};
    const char *expected = reaction_with(net, options);
    options.engine.engine = engine;
    if (!g_str_equal(reaction_with(net, options), expected)) FAIL("seed %" G_GUINT64_FORMAT ":\n%s", seed, source);
    return strstr(expected, "seen: ");
}

TEST(crowds_are_interpreted_as_they_are_scanned) {
    unsigned lively = 0, count = sample_count(600);
    for (uint64_t seed = first_sample(); seed < first_sample() + count; seed++)
        lively += assert_agrees_with_scanning(seed, LAN_ENGINE_INTERPRET);
    assert_true(lively > count / 2);
}

TEST(crowds_run_natively_as_they_are_scanned) {
    for (uint64_t seed = first_sample(); seed < first_sample() + sample_count(600); seed += 101)
        assert_agrees_with_scanning(seed, LAN_ENGINE_NATIVE);
}

RUN_TESTS(T(crowds_are_interpreted_as_they_are_scanned), T(crowds_run_natively_as_they_are_scanned))
