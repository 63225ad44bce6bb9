/* Nets pieced together from the shapes that modellers write. */
#include "tests/support/generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    bool draws, flows;
    unsigned names;
    Names lines, open, queues, activities;
} Generator;

static const char *pick(Generator *g, Names names) { return names.items[below(&g->dice, names.count)]; }

static const char *fresh(Generator *g, const char *stem) { return arena_printf(g->arena, "%s%u", stem, ++g->names); }

static const char *expand(Generator *g, const char *pattern, const char *const *given);

static const char *duration(Generator *g) {
    if (g->draws && chance(&g->dice, 70))
        return ONE_OF(&g->dice, "exponential(1)", "exponential(0.5)", "uniform_int(0, 2)", "uniform(0.5, 1.5)",
                      "erlang(2, 1)", "discrete(1, 2, 1)");
    if (g->draws && noisy(&g->dice))
        return ONE_OF(&g->dice, "uniform_int(0, 2) @ \"shared\"", "exponential(1) @ \"shared\"");
    return noisy(&g->dice) ? ONE_OF(&g->dice, "0", "k % 3", "$R % 3", "count($Q) % 2 + 1", "max(born + 2, now) - now")
                           : ONE_OF(&g->dice, "1", "1", "2", "0.5", "3");
}

static const char *condition(Generator *g) {
    return ONE_OF(&g->dice, "k % 2 == 0", "k < 5", "$R % 3 != 0", "count($Q) < 2", "($R + k) % 2 == 0",
                  "head($Q).k < 7", "open", "fixed > 1", "now - born >= 2", "now < born + 3 or k > 6", "k == $R % 4",
                  "count($A) == 0", "k >= 0", "cells[k % 3] < 3", "fixed < 0 or $R < 9", "$R < 13", "k % 4 <= 2");
}

static const char *statement(Generator *g) {
    if (g->draws && chance(&g->dice, 15))
        return ONE_OF(&g->dice, "k = uniform_int(0, 9)", "$R = poisson(2) @ \"shared\"", "observe o$N = normal(0, 1)",
                      "cells[uniform_int(0, 2)] += 1");
    if (g->flows && chance(&g->dice, 15)) return ONE_OF(&g->dice, "level += 1", "observe o$N = level");
    return ONE_OF(&g->dice, "k = (k * 2 + 1) % 13", "$R = ($R + k + 1) % 7", "observe o$N = k + $R",
                  "k = (k + $R) % 11", "$R = count($Q) % 5", "if $C { $R = ($R + 2) % 9 } else { spare += 1 }",
                  "spare += 1", "mark = now", "observe o$N = now - mark",
                  "for i in 0..k % 3 { cells[i] = (cells[i] + i + 1) % 5 }",
                  "if fixed == 2 { let v = $R * fixed; k = v % 10 }");
}

static const char *queue_options(Generator *g) {
    return noisy(&g->dice) ? ONE_OF(&g->dice, " capacity 1", " capacity 2", " lifo", " by k % 3", " by $R",
                                    " initial 1", " initial [{k = 3}, {k = 1}]", " capacity 50")
                           : "";
}

static const char *new_queue(Generator *g) {
    const char *name = fresh(g, "q");
    PUSH(g->arena, g->queues, name);
    PUSH(g->arena, g->lines, arena_printf(g->arena, "queue %s%s", name, expand(g, queue_options(g), NULL)));
    return name;
}

static const char *placeholder(Generator *g, char letter) {
    switch (letter) {
    case 'R': return ONE_OF(&g->dice, "r0", "r1", "r2");
    case 'N': return ONE_OF(&g->dice, "1", "2", "3");
    case 'Q': return pick(g, g->queues);
    case 'A': return pick(g, g->activities);
    case 'C': return condition(g);
    case 'D': return duration(g);
    case 'S': return statement(g);
    case 'P': return noisy(&g->dice) ? ONE_OF(&g->dice, "; priority 1", "; priority -1", "; priority 2") : "";
    case 'W': return chance(&g->dice, g->dice.noise / 2) ? "; when $C" : "";
    case 'X': return chance(&g->dice, 10 + g->dice.noise) ? "; do { $S }" : "";
    case 'Y':
        return chance(&g->dice, 10 + g->dice.noise)
                   ? ONE_OF(&g->dice, "; start { $S }", "; finish { $S }", "; start { $S }; finish { $S; $S }")
                   : "";
    case 'Z':
        return chance(&g->dice, g->dice.noise / 2)
                   ? ONE_OF(&g->dice, "; until $C", "; pause when $R == 3", "; initial 1", "; when $C")
                   : "";
    case 't': return fresh(g, "t");
    default: PUSH(g->arena, g->activities, fresh(g, "a")); return LAST(g->activities);
    }
}

/* `$` and a letter is something picked at random; `$` and a digit is one of the given names. */
static const char *expand(Generator *g, const char *pattern, const char *const *given) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *pattern; pattern++) {
        if (*pattern != '$') g_string_append_c(out, *pattern);
        else if (g_ascii_isdigit(*++pattern)) g_string_append(out, given ? given[*pattern - '0'] : "");
        else g_string_append(out, expand(g, placeholder(g, *pattern), given));
    }
    return arena_text(g->arena, out->str, out->len);
}

/* Each leads from queue $0 to queue $1. $2 to $4 are inner queues, and $5 is a free name. */
static const char *const shapes[] = {
    "transition $t { from $0; to $1$W$P$X }",
    "transition $t { from $0; to $2$P$X }\ntransition $t { from $2; to $1$W$P$X }",
    "activity $a { from $0; to $1; delay $D$P$Y$Z }",
    "activity $a { from $0; to $2; delay 1$P$Y }\nactivity $a { from $2; to $1; delay $D$P$Y$Z }",
    "activity $a { from $0; to $1; servers 1; delay $D$P$Y$Z }",
    "activity $a { from $0; to $2; servers 1; delay $D$P$Y }\nactivity $a { from $2; to $1; servers 1; delay $D$P$Y }",
    "activity $a { from $0; to $1; servers $N; delay $D$P$Y$Z }",
    "queue $5 initial $N\ntransition $t { from $0, $5; to $2$W$P$X }\nactivity $a { from $2; to $3; delay $D$P$Y$Z "
    "}\ntransition $t { from $3; to $1, $5$P$X }",
    "register $5 = false\ntransition $t { from $0; to $2; when not $5$P; do { $5 = true } }\nactivity $a { from $2; to "
    "$3; delay $D$P$Y }\n"
    "transition $t { from $3; to $1$P; do { $5 = false } }",
    "transition $t { from $0; to $2, $3$P$X }\nactivity $a { from $2; to $4; servers 1; delay $D$Y }\nqueue $5\n"
    "activity $a { from $3; to $5; servers 1; delay $D$Y }\ntransition $t { from $4, $5; to $1$P$X }",
    "transition $t { from $0; to $2, $3 }\nactivity $a { from $2; to $4; delay $D }\ntransition $t { from $4, $3; to "
    "$1; match k$W$X }",
    "transition $t { from $0; to $1; when $C$P$X }\ntransition $t { from $0; to $2$P$X }\nactivity $a { from $2; to "
    "$1; delay $D$Y }",
    "transition $t { from $0; to $1; weight $N$P$X }\nactivity $a { from $0; to $1; weight 1 + k % 2; servers 2; delay "
    "$D$Y$Z }",
    "transition $t { from $0; to $1; weight $N among any$X }",
    "activity $a { from $0; to $1; servers 1; delay $D$P$Y }\ntransition $t { from $0; after $D$W$P$X }",
    "activity $a { from $0; to $1; servers 1; delay $D$Y }\ntransition $t { from $0 where $C; to $1$P$X }",
    "transition $t { from $0 where now >= born + $N and k != $N; to $1$W$X }\ntransition $t { from $0; to $1; after 4 "
    "}",
    "transition $t { from $0; to $1; after $D$W$P$X }",
    "transition $t { from $0; to $1; rate $N + count($0) % 2$W$X }",
    "transition $t { from 2 $0; to $2$P$X }\ntransition $t { from $2; to 2 $1$P }",
    "transition $t { from (min(count($0), 2)) $0; to (k % 2 + 1) $1; when count($0) > 0$P$X }",
    "activity $a { from $0; to $2; delay 1$Y }\ntransition $t { from $2; to $0; when k % 3 == 0; do { k += 1 } "
    "}\ntransition $t { from $2; to $1$P }",
    "activity $a { from $0; to $5; servers 1; delay $D$Y }\nqueue $5 capacity $N\nactivity $a { from $5; to $1; "
    "servers 1; delay $D$P$Y }",
    "queue $5 initial 2\ntransition $t { from $0, $5; to $1, $5$P$X }",
    "transition $t { from $0, $2; to $1$X }\ntransition $t { from $0; to $1$P }",
    "queue $5\ntransition $t { from $0; to $2, $5$P }\nactivity $a { from $2; to $3; delay $D$Y }\ntransition $t { "
    "from $3, $5; to $1$P$X }",
    "register $5 = 0\ntransition $t { from $0; to $2; when $5 < $N$P; do { $5 += 1 } }\n"
    "activity $a { from $2; to $1; delay $D$P$Z; finish { $5 -= 1 } }",
    "place $5 initial 1\nplace $5_in\nqueue $5_out capacity $N\ntransition $t { from $0, $5; to $5_in$W$P$X }\n"
    "activity $a { from $5_in; to $5_out; delay $D$P$Y$Z }\ntransition $t { from $5_out; to $1, $5$P$X }",
    "queue $5 initial $N\nqueue $5_twin initial $N\nactivity $a { from $0, $5, $5_twin; to $1, $5, $5_twin; delay "
    "$D$P$Y$Z }",
    "gate $5 = $R % 3 != 0\ngate $5_twin = $R % 3 != 0\ntransition $t { from $0; to $1; when $5$P$X }\n"
    "transition $t { from $0; to $1; when $5_twin or $C$X }\ntransition $t { from $0; to $1; after 2 }",
    "queue $5 capacity $N\nqueue $5_side capacity $N\nactivity $a { from $0; to $5, $2; servers 1; delay $D$P }\n"
    "activity $a { from $5; to $3; servers 1; delay $D$P }\nactivity $a { from $2; to $5_side; delay $N$P }\n"
    "transition $t { from $3, $5_side; to $4$P }\nactivity $a { from $4; to $1; servers 1; delay $D$P$Y }",
};

static void add_lines(Generator *g, const char *pattern, const char *const *given) {
    g_auto(GStrv) lines = g_strsplit(expand(g, pattern, given), "\n", -1);
    for (char **line = lines; *line; line++) PUSH(g->arena, g->lines, arena_join(g->arena, "", *line));
}

static void add_shape(Generator *g) {
    const char *shape = shapes[below(&g->dice, chance(&g->dice, 50) ? 10 : G_N_ELEMENTS(shapes))];
    unsigned from = below(&g->dice, g->open.count);
    const char *given[6] = {g->open.items[from], [5] = fresh(g, "x")};
    for (int inner = 2; inner <= 4; inner++)
        if (strstr(shape, (char[]){'$', (char)('0' + inner), '\0'})) given[inner] = new_queue(g);
    bool joins = g->open.count > 1 && chance(&g->dice, 25);
    if (joins) g->open.items[from] = g->open.items[--g->open.count];
    given[1] = joins ? pick(g, g->open) : (g->open.items[from] = new_queue(g));
    add_lines(g, shape, given);
}

static void add_source(Generator *g, bool is_input) {
    const char *given[] = {new_queue(g)};
    PUSH(g->arena, g->open, given[0]);
    if (is_input) add_lines(g, "input in\ntransition $t { from in; to $0$P; do { born = now } }", given);
    else if (g->draws && chance(&g->dice, 60))
        add_lines(
            g,
            "activity $a { to $0; servers 1; delay exponential($N)$P; finish { born = now; k = uniform_int(0, 9) } }",
            given);
    else if (chance(&g->dice, 50))
        add_lines(g, "activity $a { to $0; servers 1; delay $N$P; finish { born = now } }", given);
    else
        add_lines(g,
                  "activity $a { to $0; servers 1; delay $N$P; start { seed = (seed * 37 + 11) % 101 }; finish { born "
                  "= now; k = seed % 10 } }",
                  given);
}

static void add_ends(Generator *g) {
    EACH (open, g->open)
        add_lines(g,
                  chance(&g->dice, 20) ? "output $1\ntransition $t { from $0; to $1$P }"
                                       : "transition $t { from $0$P; do { observe sojourn = now - born } }",
                  (const char *[]){open, fresh(g, "out")});
    while (noisy(&g->dice))
        add_lines(
            g,
            ONE_OF(&g->dice, "watch $0 = count($Q)", "watch $0 = $R", "watch $0 = count($A)", "watch $0 = head($Q).k"),
            (const char *[]){fresh(g, "w")});
    if (chance(&g->dice, 8))
        add_lines(g, ONE_OF(&g->dice, "stop when now >= 30", "stop when count($Q) > 6", "stop when spare > 25"), NULL);
    if (g->flows)
        add_lines(g,
                  "step 0.5\nregister level = 1.0 flow count($Q) - level / 2\ntransition $t { when level > 3; do { "
                  "level = 0; observe spills = 1 } }",
                  NULL);
    add_lines(
        g,
        "token { k: int, born: time, mark: time }\nregister r0 = 1; register r1 = 2; register r2 = 0; register seed = "
        "17\n"
        "register fixed = 2; register spare = 0; register cells: int[3] = [0, 1, 2]\ngate open = $R != 4 and fixed > 0",
        NULL);
}

static const char *arrivals(Generator *g) {
    const char *csv = "time,input,k\n";
    for (unsigned time = 0; time < 40; time += below(&g->dice, 4))
        csv = arena_printf(g->arena, "%s%u,in,%u\n", csv, time, below(&g->dice, 10));
    return csv;
}

GeneratedNet generate_net(Arena *arena, uint64_t seed) {
    Generator generator = {.arena = arena, .dice.state = scramble(seed, 7), .draws = seed % 2}, *g = &generator;
    g->dice.noise = (const unsigned[]){0, 8, 20, 40}[below(&g->dice, 4)];
    g->flows = chance(&g->dice, 6);
    bool is_open = chance(&g->dice, 20);
    add_source(g, false);
    if (is_open || chance(&g->dice, 30)) add_source(g, is_open);
    for (unsigned count = 1 + below(&g->dice, 7); count > 0; count--) add_shape(g);
    add_ends(g);
    for (unsigned swaps = chance(&g->dice, 50) ? 0 : below(&g->dice, 2 * (size_t)g->lines.count); swaps > 0; swaps--) {
        const char **a = &g->lines.items[below(&g->dice, g->lines.count)],
                   **b = &g->lines.items[below(&g->dice, g->lines.count)], *held = *a;
        *a = *b, *b = held;
    }
    g_autoptr(GString) source = g_string_new("net generated {\n");
    EACH (line, g->lines) g_string_append_printf(source, "  %s\n", line);
    return (GeneratedNet){arena_join(arena, source->str, "}\n"), is_open ? arrivals(g) : NULL};
}
