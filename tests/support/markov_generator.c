#include "tests/support/markov_generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    GString *text;
    unsigned stations;
    bool has_kinds;
} Maker;

#define ANY(...) ONE_OF(&maker->dice, __VA_ARGS__)
#define TEXT(...) arena_printf(maker->arena, __VA_ARGS__)
#define DECLARE(...) (g_string_append_printf(maker->text, __VA_ARGS__), g_string_append_c(maker->text, '\n'))

static const char *kind(const Maker *maker) { return maker->has_kinds ? "k" : "r"; }

static const char *delay(Maker *maker) {
    if (chance(&maker->dice, 50))
        return ANY("exponential(1)", "exponential(0.5)", "0.7 * exponential(2)", "time(exponential(1) / 2)");

    const char *varying = TEXT("exponential(0.5 + %s)", kind(maker));
    const char *picked = TEXT("[exponential(0.3), erlang(2, 1), 0][%s]", kind(maker));
    return ANY("erlang(2, 1)", "gamma(3, 0.25)", "exponential(0.3) + exponential(0.6)", "weibull(1, 0.8)", varying,
               picked, "if bernoulli(0.3) then exponential(2) else exponential(0.4)",
               "if uniform(0, 2) < 0.5 then 0 else exponential(1)", "erlang(uniform_int(1, 2), 1)",
               "exponential(1 / (1 + count(q0)))");
}

static const char *statement(Maker *maker) {
    const char *change =
        maker->has_kinds ? ANY("k = uniform_int(0, 2)", "k = discrete(1, 0, 2)", "k = (k + r) % 2") : "r = 2 - r";
    return ANY("", "", change, change, "r = (r + 1) % 3", "if bernoulli(0.4) { r = min(poisson(0.7), 2) }",
               "observe seen = r", TEXT("observe kinds[%s] = count(q0)", kind(maker)),
               TEXT("if %s == 1 { observe odd = r + 0.5 }", kind(maker)));
}

static void add_activity(Maker *maker, const char *name, const char *from, const char *to) {
    const char *servers = ANY("servers 1", "servers 1", "servers 2", "", "servers 1 + r % 2");
    const char *more = ANY("", "", "", "", "pause when off", "until not off", "when not off", "priority 1");
    const char *length = delay(maker), *start = statement(maker), *finish = statement(maker);
    DECLARE("activity %s { from %s; to %s; %s; %s; delay %s\n  start { %s }; finish { %s } }", name, from, to, servers,
            more, length, start, finish);
}

static void add_transition(Maker *maker, const char *name, const char *from, const char *to, const char *clauses) {
    DECLARE("transition %s { from %s; to %s; %s; do { %s } }", name, from, to, clauses, statement(maker));
}

static const char *timing(Maker *maker, const char *from) {
    const char *length = delay(maker);
    return ANY("rate 1.5", TEXT("rate 0.8 * count(%s)", from), TEXT("rate 1 + %s", kind(maker)), "rate 2; when not off",
               TEXT("after %s", length), TEXT("after %s; when not off", length));
}

/* A choice among immediate transitions, of which one may lead back. */
static void add_branch(Maker *maker, unsigned number, const char *from, const char *to) {
    const char *side = TEXT("side%u", number);
    DECLARE("queue %s", side);
    add_transition(maker, TEXT("left%u", number), from, side,
                   ANY("weight 1", "weight 1 + r", "weight 2 among all", "when r == 1"));
    add_transition(maker, TEXT("right%u", number), from, to, ANY("weight 2", "weight 0.5", "weight 1 among all"));
    if (chance(&maker->dice, 30))
        DECLARE("transition back%u { from %s; to %s; weight 1; do { r = uniform_int(0, 2) } }", number, side, from);
    else add_activity(maker, TEXT("slow%u", number), side, to);
}

static void add_fork(Maker *maker, unsigned number, const char *from, const char *to) {
    DECLARE("queue a%u; queue b%u; queue c%u; queue d%u", number, number, number, number);
    DECLARE("transition fork%u { from %s; to a%u, b%u; when count(a%u) + count(c%u) < 2 }", number, from, number,
            number, number, number);
    DECLARE("transition one%u { from a%u; to c%u; rate 2 }; transition two%u { from b%u; to d%u; rate 3 }", number,
            number, number, number, number, number);
    DECLARE("transition join%u { from c%u, d%u; to %s; %s }", number, number, number, to,
            maker->has_kinds ? ANY("match k", "") : "");
}

static void add_station(Maker *maker, unsigned number, const char *from, const char *to) {
    const char *name = TEXT("s%u", number);
    unsigned shape = below(&maker->dice, 10);
    if (shape < 4) add_activity(maker, name, from, to);
    else if (shape < 6) add_transition(maker, name, from, to, timing(maker, from));
    else if (shape < 8) add_branch(maker, number, from, to);
    else if (shape < 9) add_fork(maker, number, from, to);
    else {
        add_activity(maker, name,
                     maker->has_kinds ? TEXT("%s %s", from, ANY("where k != r", "by -k", "where k > 0 by k")) : from,
                     to);
        add_transition(maker, TEXT("rival%u", number), from, to, timing(maker, from));
    }
}

static void add_queue(Maker *maker, unsigned number) {
    const char *order = maker->has_kinds ? ANY("", "", "lifo", "by k", "by k * r") : "";
    DECLARE("queue q%u %s %s", number, order,
            number && number < maker->stations ? ANY("", "", "capacity 1", "capacity 2") : "");
}

static void add_ends(Maker *maker) {
    unsigned last = maker->stations, tokens = 1 + below(&maker->dice, 3);
    const char *age = ANY("observe stay = now - born", "observe stay = now - born",
                          TEXT("if %s == 0 { observe stay = now - born }", kind(maker)));
    if (chance(&maker->dice, 50)) {
        DECLARE("queue idle initial %u", tokens);
        DECLARE("activity think { from idle; to q0; delay %s; finish { born = now } }",
                ANY("exponential(2)", "erlang(2, 1)"));
        DECLARE("transition leave { from q%u; to idle; do { %s } }", last, age);
        return;
    }

    DECLARE("register inside = 0; output out");
    DECLARE("transition come { to q0; when inside < %u; rate 1; do { inside += 1; born = now; %s } }", tokens,
            statement(maker));
    DECLARE("transition leave { from q%u; to %s; do { inside -= 1; %s } }", last, ANY("out", "(1 + r) out"), age);
}

const char *generate_markov_net(Arena *arena, uint64_t seed) {
    g_autoptr(GString) text = g_string_new("net generated {\ntoken { k: int, born: time }\n");
    Maker *maker = &(Maker){arena, {scramble(seed + GOLDEN_STEP, 20)}, text};
    maker->stations = 1 + below(&maker->dice, 3);
    maker->has_kinds = chance(&maker->dice, 50);

    DECLARE("register r = 0; register off = false; for i in 0..2 { channel kinds[i]: int }");
    DECLARE("transition drift { rate 0.5; do { r = uniform_int(0, 2) } }");
    DECLARE("transition flip { %s; do { off = not off } }", ANY("rate if off then 2 else 0.4", "after erlang(2, 1)"));
    for (unsigned number = 0; number <= maker->stations; number++) add_queue(maker, number);
    for (unsigned number = 0; number < maker->stations; number++)
        add_station(maker, number, TEXT("q%u", number), TEXT("q%u", number + 1));
    add_ends(maker);

    DECLARE("watch w = %s",
            ANY("count(q0)", "count(q0) * r", "count(q0) > 0 and off", "head(q0).k + r", "count(q1) - r / 2"));
    DECLARE("}");
    return arena_join(arena, "", text->str);
}
