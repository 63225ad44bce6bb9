#include "tests/support/route_generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    unsigned queues;
    VECTOR(const char *) declarations;
} Maker;

#define ANY(...) ONE_OF(&maker->dice, __VA_ARGS__)
#define TEXT(...) arena_printf(maker->arena, __VA_ARGS__)

static void declare(Maker *maker, const char *declaration) { PUSH(maker->arena, maker->declarations, declaration); }

/* What takes no time leads only forwards, so that no instant is endless. */
static const char *target(Maker *maker, unsigned first) {
    unsigned queue = first + below(&maker->dice, maker->queues + 1 - first);
    return queue == maker->queues ? "done" : TEXT("q%u", queue);
}

/* A copy leads nowhere, so that tokens do not multiply. */
static const char *targets(Maker *maker, unsigned first) {
    const char *one = target(maker, first);
    return noisy(&maker->dice) ? TEXT("%s, %s", one, ANY("done", "side")) : one;
}

static const char *statements(Maker *maker, const char *owner) {
    if (noisy(&maker->dice))
        return ANY("r = (r + 1) % 3", "observe shared = k", "k = uniform_int(0, 2) @ \"common\"", "k = r",
                   "k = min(count(q1), 2)");
    return ANY("", "", "k = (k + 1) % 3", "k = uniform_int(0, 2)", "hops += 1", TEXT("observe at_%s = hops", owner));
}

static void add_station(Maker *maker, unsigned queue) {
    const char *name = TEXT("work%u", queue), *servers = ANY("1", "2", "inf"), *to = targets(maker, 0);
    const char *delay = ANY("1", "2", "uniform_int(1, 2)", "uniform_int(0, 2)", "1 + k");
    const char *start = statements(maker, TEXT("%s_start", name)), *finish = statements(maker, name);
    declare(maker, TEXT("activity %s { from q%u; to %s; servers %s; delay %s; start { %s }; finish { %s } }", name,
                        queue, to, servers, delay, start, finish));
}

static void add_router(Maker *maker, unsigned queue) {
    static const char *const kinds[][3] = {{"when k == 0", "when k == 1", "when k == 2"},
                                           {"when r == 0", "when r == 1", "when r == 2"},
                                           {"when k < r", "when k >= r"},
                                           {"when count(q0) < 2", "when k == 1", "priority -1"},
                                           {"when hops % 2 == 0", "when not (hops % 2 == 0)"},
                                           {"when now > 100 or k == 0", "priority -1"},
                                           {"weight 1", "weight 2", "weight 0.5"},
                                           {"weight 1", "weight 1"},
                                           {"weight 1 among all", "weight 3 among all"},
                                           {"when k == 0", "when r == 1"},
                                           {""}};
    const char *const *clauses = kinds[below(&maker->dice, G_N_ELEMENTS(kinds))];
    for (unsigned way = 0; way < 3 && clauses[way]; way++) {
        const char *name = TEXT("route%u_%u", queue, way), *to = targets(maker, queue + 1);
        const char *code = statements(maker, name);
        if (noisy(&maker->dice)) {
            to = TEXT("%s if goes, done if not goes", target(maker, queue + 1));
            code = TEXT("%s\nlet goes = bernoulli(0.6)", code);
        }
        declare(maker, TEXT("transition %s { from q%u; to %s; %s\ndo { %s } }", name, queue, to, clauses[way], code));
    }
}

const char *generate_routes(Arena *arena, uint64_t seed) {
    Maker *maker = &(Maker){arena, {seed, seed % 2 ? 5 : 25}};
    maker->queues = 3 + below(&maker->dice, 5);
    for (unsigned source = 0; source <= below(&maker->dice, 2); source++) {
        const char *to = source ? targets(maker, 0) : "q0", *gap = ANY("3", "4", "uniform_int(2, 5)");
        declare(maker, TEXT("activity source%u { to %s; servers 1; delay %s; finish { k = uniform_int(0, 2) } }",
                            source, to, gap));
    }

    for (unsigned queue = 0; queue < maker->queues; queue++) {
        declare(maker, TEXT("queue q%u %s", queue, noisy(&maker->dice) ? ANY("lifo", "by k", "initial 1", "") : ""));
        if (chance(&maker->dice, 55)) add_router(maker, queue);
        else add_station(maker, queue);
    }
    declare(maker, "queue side; transition aside { from side; do { r = (r + k) % 3; observe beside = r } }");
    if (noisy(&maker->dice))
        declare(maker, "transition idle { when r == 0 and count(q1) == 0; after 2; do { observe lull = 1 } }");

    const char *net = "";
    for (uint32_t left = maker->declarations.count; left; left--) {
        const char **pick = &maker->declarations.items[below(&maker->dice, left)];
        net = TEXT("%s%s\n", net, *pick);
        *pick = maker->declarations.items[left - 1];
    }
    return TEXT("net routes {\ntoken { k: int, hops: int }; register r = 0; output done\n%s}\n", net);
}
