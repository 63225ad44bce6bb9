/* A few tokens wander among the hubs, through links of several shapes, each of which gives back as many as it takes. */
#include "tests/support/stochastic_generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    GString *text;
    unsigned hubs, names;
    bool has_kinds;
    Names holders;
} Maker;

#define ANY(...) ONE_OF(&maker->dice, __VA_ARGS__)
#define TEXT(...) arena_printf(maker->arena, __VA_ARGS__)
#define DECLARE(...) (g_string_append_printf(maker->text, __VA_ARGS__), g_string_append_c(maker->text, '\n'))
#define RARELY(...) (noisy(&maker->dice) ? ANY(__VA_ARGS__) : "")

static const char *hub(Maker *maker) { return TEXT("h%u", below(&maker->dice, maker->hubs)); }

static const char *holder(Maker *maker) { return one_of(&maker->dice, maker->holders.items, maker->holders.count); }

static const char *new_name(Maker *maker, const char *stem) { return TEXT("%s%u", stem, maker->names++); }

static const char *add_queue(Maker *maker) {
    const char *name = new_name(maker, "q");
    DECLARE("queue %s %s", name, RARELY("capacity 1", "capacity 2", "lifo", "initial 1", "by r"));
    PUSH(maker->arena, maker->holders, name);
    return name;
}

static const char *condition(Maker *maker) {
    const char *counted = holder(maker);
    return ANY("r == 1", "open", TEXT("count(%s) < 1", counted), TEXT("count(%s) > 0", counted),
               maker->has_kinds ? "head(h0).k == 0" : "r == 0");
}

static const char *guard(Maker *maker) { return noisy(&maker->dice) ? TEXT("when %s", condition(maker)) : ""; }

static const char *statement(Maker *maker) {
    if (maker->has_kinds && chance(&maker->dice, 25))
        return ANY("k = 1 - k", "k = discrete(1, 2)", "observe seen = k", "observe other = k");
    if (!noisy(&maker->dice)) return chance(&maker->dice, 15) ? "observe other = 1" : "";

    const char *counted = holder(maker);
    return ANY("r = 1 - r", "r = 0", "observe seen = 1", "observe seen = 2", "observe seen = r",
               TEXT("observe seen = count(%s)", counted), "if bernoulli(0.25) { observe other = 2 }",
               "if uniform(0, 4) < 1 { r = 1 }");
}

static const char *exponential_timing(Maker *maker, const char *from) {
    return ANY("rate 1", "rate 1", "rate 0.7", TEXT("rate 1.3 * count(%s)", from), TEXT("rate min(count(%s), 2)", from),
               "after exponential(0.6)");
}

static const char *timing(Maker *maker, const char *from) {
    return noisy(&maker->dice) ? ANY("after erlang(2, 1)", "rate 1 + r") : exponential_timing(maker, from);
}

static const char *choice(Maker *maker) {
    if (noisy(&maker->dice))
        return ANY("", "priority 1", "weight 1", "weight 2 among all; priority 1", "weight r among all",
                   "weight 1 + count(h0) among all", "weight 1 among few", "priority 2", "priority -1");
    return ANY("weight 1 among all", "weight 2 among all", "weight 0.3 among all");
}

static void add_transition(Maker *maker, const char *from, const char *to, const char *clauses) {
    const char *when = guard(maker), *code = statement(maker);
    DECLARE("transition %s { from %s; to %s; %s; %s; do { %s } }", new_name(maker, "t"), from, to, clauses, when, code);
}

static void add_timed(Maker *maker, const char *from, const char *to) {
    add_transition(maker, from, to, timing(maker, from));
}

static void add_activity(Maker *maker, const char *from, const char *to) {
    const char *name = new_name(maker, "a"), *servers = ANY("", "servers 1", "servers 2");
    const char *more = RARELY("pause when r == 1", "pause when not open", "until r == 0", "when open", "initial 1",
                              "weight 1 among all", "start { r = 1 - r }");
    const char *delay = ANY("exponential(1)", "exponential(0.4)", "2 * exponential(0.3)", "erlang(2, 1)");
    DECLARE("activity %s { from %s; to %s; %s; %s; delay %s; finish { %s } }", name, from, to, servers, more, delay,
            statement(maker));
    PUSH(maker->arena, maker->holders, name);
}

static void add_branches(Maker *maker, const char *from, const char *to, unsigned depth) {
    for (unsigned branches = 1 + below(&maker->dice, 2); branches > 0; branches--) {
        bool goes_on = depth < 2 && chance(&maker->dice, 30);
        const char *next = branches == 1 ? to : hub(maker), *target = goes_on ? add_queue(maker) : next;
        add_transition(maker, from, target, choice(maker));
        if (goes_on) add_branches(maker, target, next, depth + 1);
    }
}

static void add_choice(Maker *maker, const char *from, const char *to) {
    const char *vanishing = add_queue(maker);
    if (chance(&maker->dice, 25)) add_activity(maker, from, vanishing);
    else add_timed(maker, from, vanishing);

    if (chance(&maker->dice, 25)) add_timed(maker, hub(maker), vanishing);
    add_branches(maker, vanishing, to, 0);
}

/* Two tokens set out at one instant, so that their ways can meet. */
static void add_fork(Maker *maker, const char *from, const char *to) {
    const char *left = add_queue(maker), *right = add_queue(maker);
    add_transition(maker, TEXT("%s, %s", from, hub(maker)), TEXT("%s, %s", left, right), "rate 2");
    if (chance(&maker->dice, 30)) add_transition(maker, left, to, "priority 1");
    else add_branches(maker, left, to, 1);
    add_branches(maker, right, hub(maker), 1);
}

static void add_seizure(Maker *maker, const char *from, const char *to) {
    const char *pool = "crew", *waiting = add_queue(maker), *busy = add_queue(maker);
    if (chance(&maker->dice, 60)) {
        pool = new_name(maker, "pool");
        DECLARE("%s", TEXT("%s %s initial 1", ANY("queue", "place"), pool));
        PUSH(maker->arena, maker->holders, pool);
    }

    if (chance(&maker->dice, 30)) add_transition(maker, from, waiting, choice(maker));
    else add_timed(maker, from, waiting);
    add_transition(maker, TEXT("%s, %s", waiting, pool), busy, choice(maker));
    add_transition(maker, busy, TEXT("%s, %s", to, pool), timing(maker, busy));
}

static void add_routing(Maker *maker, const char *from, const char *to) {
    const char *other = ANY(from, hub(maker)),
               *draw = ANY("bernoulli(0.3)", "uniform(0, 1) < 0.6", "discrete(1, 2, 3) > r");
    DECLARE("transition %s { from %s; to %s if goes, %s if not goes; rate 1.5; do { let goes = %s; %s } }",
            new_name(maker, "t"), from, to, other, draw, statement(maker));
}

static void add_link(Maker *maker, const char *from, const char *to) {
    switch (below(&maker->dice, 10)) {
    case 0: return add_timed(maker, from, to);
    case 1: add_timed(maker, from, to); return add_timed(maker, from, to);
    case 2:
    case 3: return add_activity(maker, from, to);
    case 4:
    case 5: return add_choice(maker, from, to);
    case 6: add_timed(maker, from, to); return add_fork(maker, from, to);
    case 7: return add_routing(maker, from, to);
    default: return add_seizure(maker, from, to);
    }
}

static void add_repair(Maker *maker, const char *down) {
    const char *crew = ANY("", ", crew", ", crew"), *when = guard(maker), *code = statement(maker);
    if (chance(&maker->dice, 50)) {
        const char *order = ANY("", "", "weight 1 among all", "weight 2 among crew", "priority 1");
        DECLARE("activity mend_%s[i] { from %s[i]%s; to up[i]%s; %s; %s; delay %s; finish { %s } }", down, down, crew,
                crew, order, when, ANY("exponential(0.5)", "erlang(2, 1)", "exponential(2)", "0"), code);
        return;
    }

    DECLARE("place busy_%s[i]", down);
    DECLARE("transition begin_%s[i] { from %s[i]%s; to busy_%s[i]; %s; %s; do { %s } }", down, down, crew, down,
            chance(&maker->dice, 50) ? choice(maker) : "", when, code);
    DECLARE("transition end_%s[i] { from busy_%s[i]; to up[i]%s; %s }", down, down, crew,
            noisy(&maker->dice) ? ANY("rate i", "after erlang(2, 1)") : ANY("rate 2", "rate 3"));
}

static void add_copies(Maker *maker) {
    unsigned copies = 2 + below(&maker->dice, 2);
    DECLARE("for i in 1..%u {", copies);
    DECLARE("%s; queue down[i] %s", ANY("place up[i] initial 1", "queue up[i] initial 1"), RARELY("initial i % 2"));
    DECLARE("transition fail[i] { from up[i]; to down[i]; %s; do { %s } }", exponential_timing(maker, "up[i]"),
            statement(maker));
    add_repair(maker, "down");
    if (chance(&maker->dice, 35)) {
        DECLARE("place worn[i]; transition wear[i] { from up[i]; to worn[i]; rate 0.2 }");
        add_repair(maker, "worn");
    }
    DECLARE("}");

    const char *term = noisy(&maker->dice) ? ANY("i * count(up[i])", "count(up[1])", "min(count(down[i]), i - 1)")
                                           : ANY("count(up[i])", "1 - count(up[i]) - count(down[i])",
                                                 "if count(down[i]) == 0 then 2 else 0");
    DECLARE("watch machines = sum(%s for i in 1..%u)", term, copies);
}

static void add_sources(Maker *maker) {
    for (unsigned sources = 1 + below(&maker->dice, 2); sources > 0; sources--)
        DECLARE("%s", TEXT(chance(&maker->dice, 50) ? "transition %s { rate 0.5; do { %s } }"
                                                    : "activity %s { servers 2; delay exponential(3); finish { %s } }",
                           new_name(maker, "s"), ANY("r = 1 - r", "if bernoulli(0.4) { r = 1 - r }")));
}

const char *generate_stochastic_net(Arena *arena, uint64_t seed) {
    g_autoptr(GString) text = g_string_new("net generated {\n");
    Maker *maker = &(Maker){arena, {scramble(seed + GOLDEN_STEP, 21)}, text};
    bool has_copies = chance(&maker->dice, 30);
    maker->dice.noise = 10 * below(&maker->dice, 4);
    maker->hubs = has_copies ? 1 : 2 + below(&maker->dice, 2);
    maker->has_kinds = chance(&maker->dice, 20);

    DECLARE("token { k: int }; register r = 0; channel seen: int; channel other: int");
    DECLARE("queue crew initial %u", chance(&maker->dice, 80) ? 1 : 2);
    for (unsigned i = 0; i < maker->hubs; i++) {
        DECLARE("queue h%u initial %u", i, i ? i == 1 && chance(&maker->dice, 40) : 1 + below(&maker->dice, 2));
        PUSH(arena, maker->holders, TEXT("h%u", i));
    }

    for (unsigned i = 0; i < maker->hubs; i++) add_link(maker, TEXT("h%u", i), TEXT("h%u", (i + 1) % maker->hubs));
    if (has_copies) add_copies(maker);
    if (chance(&maker->dice, 40)) add_sources(maker);

    DECLARE("gate open = count(%s) < 2", holder(maker));
    DECLARE("watch level = count(%s)%s", holder(maker), ANY("", "", " + 10 * r", " + 10 * count(crew)"));
    if (noisy(&maker->dice)) DECLARE("stop when r == 1 and count(%s) > 1", holder(maker));
    DECLARE("}");
    return arena_join(arena, "", text->str);
}
