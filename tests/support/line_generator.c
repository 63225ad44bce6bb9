#include "tests/support/line_generator.h"

#include "tests/support/dice.h"

enum { MOST_DECLARATIONS = 200 };

typedef struct {
    Arena *arena;
    Dice dice; /* its noise is how often something in the middle is seen */
    unsigned names;
    const char *declarations[MOST_DECLARATIONS];
    unsigned count;
    const char *shared_pause;
} Maker;

#define ANY(...) ONE_OF(&maker->dice, __VA_ARGS__)
#define TEXT(...) arena_printf(maker->arena, __VA_ARGS__)
#define DECLARE(...) declare(maker, TEXT(__VA_ARGS__))

static void declare(Maker *maker, const char *declaration) {
    if (maker->count < MOST_DECLARATIONS) maker->declarations[maker->count++] = declaration;
}

static const char *fresh(Maker *maker, const char *stem) { return TEXT("%s%u", stem, maker->names++); }

static const char *long_delay(Maker *maker) {
    return ANY("3", "5", "8", "uniform_int(2, 9)", "uniform_int(1, 4)", "exponential(6)");
}

static const char *delay(Maker *maker) {
    if (chance(&maker->dice, 8))
        return ANY("0", "uniform_int(0, 2)", "k", "max(0, normal(1, 0.5))", "normal(2, 0.2)", "x",
                   "if k == 2 and bernoulli(0.02) then never else time(1)");
    return ANY("1", "2", "uniform_int(1, 3)", "uniform_int(1, 5)", "uniform_int(1, 2)", "1 + k", "steps[k]",
               "exponential(1.5)", "steps[k] * triangular(0.5, 1, 2)", "empirical([1, 2, 4])");
}

static const char *schedule(Maker *maker, const char *values) {
    const char *name = fresh(maker, "s"), *times = ANY("[0, 4, 6]", "[0, 1, 2]", "[0, 5, 11]"),
               *period = ANY(", 12", ", 13", ", 20", "");
    DECLARE("register %s = schedule(%s, %s%s)", name, times, values, period);
    return name;
}

/* Returns the condition that it holds work up by. */
static const char *calendar(Maker *maker) {
    const char *name = fresh(maker, "c"), *up = long_delay(maker),
               *down = ANY("1", "2", "uniform_int(1, 3)", "exponential(2)", "uniform_int(0, 1)");
    if (noisy(&maker->dice)) DECLARE("watch %s_seen = %s_off", name, name);
    DECLARE("register %s_off = %s", name, ANY("false", "false", "true"));
    switch (below(&maker->dice, 6)) {
    case 0: return schedule(maker, ANY("[false, true, false]", "[true, true, false]", "[false, false, true]"));
    case 1:
        DECLARE("activity %s { servers 1; delay if %s_off then %s else %s; finish { %s_off = not %s_off } }", name,
                name, down, up, name, name);
        break;
    case 2:
        DECLARE("place %s_up initial 1; place %s_down; activity %s_wear { from %s_up; to %s_down; delay %s }", name,
                name, name, name, name, up);
        DECLARE("activity %s_fix { from %s_down; to %s_up; delay %s }", name, name, name, down);
        return TEXT("count(%s_fix) > 0", name);
    default:
        DECLARE("transition %s_fail { when not %s_off; %s; do { %s_off = true } }", name, name,
                chance(&maker->dice, 30) ? "rate 0.2" : TEXT("after %s", up), name);
        DECLARE("transition %s_mend { when %s_off; after %s; do { %s_off = false } }", name, name, down, name);
    }
    return TEXT("%s_off", name);
}

static const char *pause_clause(Maker *maker) {
    if (!chance(&maker->dice, 30)) return "";
    if (!maker->shared_pause || chance(&maker->dice, 70)) maker->shared_pause = calendar(maker);
    return chance(&maker->dice, 20) ? TEXT("; pause when %s or %s", maker->shared_pause, calendar(maker))
                                    : TEXT("; pause when %s", maker->shared_pause);
}

static const char *statements(Maker *maker) {
    const char *name = fresh(maker, "v");
    if (noisy(&maker->dice)) {
        DECLARE("register %s = 0; watch %s_total = %s", name, name, name);
        const char *first = ANY("", "k = uniform_int(0, 2); ", "mark = now; ");
        if (chance(&maker->dice, 20))
            return TEXT("%s%s", first, ANY("shared += k", "observe mixed = k", "k = shared % 3"));
        return chance(&maker->dice, 30) ? TEXT("%s%s += k + 1", first, name)
                                        : TEXT("%sobserve %s_wait = now - born + k; born = now", first, name);
    }
    if (!chance(&maker->dice, 35)) return "";
    if (!chance(&maker->dice, 20))
        return ANY("k = uniform_int(0, 2)", "mark = now", "k = (k + 1) % 3",
                   "if k == 1 { mark = now; k = discrete(1, 1, 2) }", "x = x / 2 + uniform(0, 1)");

    DECLARE("register %s = 0", name);
    return TEXT("%s += 1; id = %s", name, name);
}

static const char *queue(Maker *maker, bool is_marked) {
    const char *name = fresh(maker, "q");
    unsigned tokens =
        is_marked ? 1 + below(&maker->dice, 9) : (chance(&maker->dice, 6) ? 1 + below(&maker->dice, 2) : 0);
    unsigned spare = chance(&maker->dice, 85) ? below(&maker->dice, 4) : below(&maker->dice, 30);
    const char *capacity = chance(&maker->dice, 45) ? TEXT(" capacity %u", MAX(tokens + spare, 1)) : "";
    const char *marking =
        chance(&maker->dice, 50) ? TEXT("%u", tokens) : TEXT("[{k = i %% 3, id = i} for i in 1..%u]", tokens);
    DECLARE("queue %s%s%s initial %s", name, capacity, chance(&maker->dice, 2) ? " lifo" : "", marking);
    if (noisy(&maker->dice)) DECLARE("watch %s_length = count(%s)", name, name);
    return name;
}

static const char *servers_clause(Maker *maker) {
    unsigned kind = below(&maker->dice, 100);
    if (kind < 45) return "; servers 1";
    if (kind < 74) return TEXT("; servers %u", 2 + below(&maker->dice, 4));
    if (kind < 82) return TEXT("; servers %s", schedule(maker, ANY("[2, 0, 3]", "[1, 4, 2]", "[0, 1, 1]")));
    return kind < 86 ? TEXT("; servers 2; when %s", schedule(maker, "[true, false, true]")) : "";
}

/* `from` and `to` are clauses, or empty. */
static void stage(Maker *maker, const char *from, const char *to, const char *last) {
    const char *name = fresh(maker, "e"),
               *priority = chance(&maker->dice, 15) ? ANY("; priority 1", "; priority -1") : "";
    unsigned kind = below(&maker->dice, 100);
    if (kind < 22) {
        const char *timing =
            kind < 12 && *from ? "" : (chance(&maker->dice, 70) ? TEXT("; after %s", delay(maker)) : "; rate 0.6");
        if (!*from && chance(&maker->dice, 30))
            timing = TEXT("; rate %s", schedule(maker, ANY("[0.5, 0.0, 1.0]", "[0.5, 0.5, 0.2]")));
        DECLARE("transition %s { do { %s }%s%s%s%s }", name, last, from, to, timing, priority);
        return;
    }

    const char *servers = *from ? servers_clause(maker) : ANY("; servers 1", "; servers 1", "; servers 2");
    const char *stay = *from ? delay(maker) : ANY("2", "uniform_int(1, 4)", "uniform_int(0, 4)", "exponential(2)");
    const char *pause = pause_clause(maker), *start = chance(&maker->dice, 50) ? statements(maker) : "";
    DECLARE("activity %s { start { %s }; delay %s; finish { %s }%s%s%s%s%s }", name, start, stay, last, from, to,
            servers, pause, priority);
    if (chance(&maker->dice, maker->dice.noise / 2)) DECLARE("watch %s_busy = count(%s)", name, name);
}

/* Returns the queue behind it. */
static const char *section(Maker *maker, const char *in, unsigned depth) {
    const char *out = queue(maker, false);
    unsigned kind = depth < 2 ? below(&maker->dice, 100) : 100;
    if (kind < 10) {
        const char *left = queue(maker, false), *right = queue(maker, false);
        stage(maker, TEXT("; from %s", in), TEXT("; to %s, %s", left, right), statements(maker));
        left = section(maker, left, depth + 1);
        right = chance(&maker->dice, 70) ? section(maker, right, depth + 1) : right;
        stage(maker, TEXT("; from %s, %s", left, right), TEXT("; to %s", out), statements(maker));
    } else if (kind < 20) {
        const char *pool = queue(maker, true), *held = queue(maker, false);
        stage(maker, chance(&maker->dice, 85) ? TEXT("; from %s, %s", in, pool) : TEXT("; from %s, %s", pool, in),
              TEXT("; to %s", held), statements(maker));
        held = section(maker, held, depth + 1);
        stage(maker, TEXT("; from %s", held), TEXT("; to %s, %s", out, pool), statements(maker));
    } else
        stage(maker, TEXT("; from %s", in),
              TEXT("; to %s%s", out,
                   chance(&maker->dice, maker->dice.noise / 2) ? ANY(", side", ", side if k == 1") : ""),
              statements(maker));
    return out;
}

/* What the line feeds, and what else happens in the same instants. */
static void surroundings(Maker *maker) {
    DECLARE("queue side; transition sort { from side; do { shared = (3 * shared + k + 1) %% 101; observe sorted = 10 * "
            "shared + id } }");
    if (chance(&maker->dice, 50))
        DECLARE("transition tick { after %s; do { shared = (5 * shared + 2) %% 103 }%s }", ANY("1", "2", "3"),
                ANY("", "; to side"));
    if (chance(&maker->dice, 10)) DECLARE("stop when %s", ANY("shared == 7", "now >= 40"));
}

const char *generate_line(Arena *arena, uint64_t seed) {
    Maker *maker = &(Maker){arena, {scramble(seed, 19)}};
    maker->dice.noise = chance(&maker->dice, 50) ? 0 : 4 + 8 * below(&maker->dice, 3);
    unsigned form = below(&maker->dice, 100);
    bool is_loop = form < 30;
    const char *first = queue(maker, is_loop), *last = first;
    if (form >= 80) {
        DECLARE("transition feed { to %s; after uniform_int(0, 4); do { shared += 1; k = shared %% 3; born = now } }",
                first);
        if (chance(&maker->dice, 50)) DECLARE("transition more { to %s; after 7 }", first);
    } else if (!is_loop) stage(maker, "", TEXT("; to %s", first), TEXT("born = now; %s", statements(maker)));

    for (unsigned sections = 1 + below(&maker->dice, 4); sections--;) last = section(maker, last, 0);
    const char *exit = ANY("", "", "side", "done", "side if k > 0, done if bernoulli(0.5)"),
               *to = is_loop ? TEXT("%s%s%s", first, *exit ? ", " : "", exit) : exit;
    stage(maker, TEXT("; from %s", last), *to ? TEXT("; to %s", to) : "",
          "observe stay = now - born; observe what = 1000 * id + k + x + real(mark); born = now");
    surroundings(maker);

    /* The order of declaration decides ties. */
    for (unsigned i = maker->count; i > 1 && seed % 2; i--) {
        unsigned other = below(&maker->dice, i);
        const char *swapped = maker->declarations[i - 1];
        maker->declarations[i - 1] = maker->declarations[other];
        maker->declarations[other] = swapped;
    }

    const char *text = "net line {\ntoken { born: time, mark: time, k: int, id: int, x: real }\nconst steps = [1, 3, "
                       "2]; register shared = 0; output done\n";
    for (unsigned i = 0; i < maker->count; i++) text = TEXT("%s%s\n", text, maker->declarations[i]);
    return TEXT("%s}\n", text);
}
