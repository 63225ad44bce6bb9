/* Nets pieced together from the shapes that modellers write. */
#include "tests/support/generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    bool draws, flows;
    bool is_rich; /* in tables, computed arcs, schedules and the like */
    unsigned names;
    Names lines, open, queues, activities;
} Generator;

static const char *pick(Generator *g, Names names) { return names.items[below(&g->dice, names.count)]; }

static const char *fresh(Generator *g, const char *stem) { return arena_printf(g->arena, "%s%u", stem, ++g->names); }

static const char *expand(Generator *g, const char *pattern, const char *const *given);

static bool enriches(Generator *g, unsigned percent) { return g->is_rich && chance(&g->dice, percent); }

static const char *rich_duration(Generator *g) {
    if (g->draws && chance(&g->dice, 60))
        return ONE_OF(&g->dice, "service", "service", "wait_at(exponential(1) @ \"shared\"[1], $N)",
                      "empirical([0.5, 1, 1, 3])", "beta(2, 3)", "discrete(shares)", "exponential(means[k % 3])",
                      "[1, service, 2][k % 3]", "[service, 2, uniform(1, 2)][fixed]",
                      "let d = uniform_int(0, 2) in d * d", "let d = [service, 1.0, fixed][fixed] in d + d",
                      "if bernoulli(0.02) then inf else 1");
    return ONE_OF(&g->dice, "service", "means[k % 3]", "means[fixed]", "[1, 2, 0.5][$R % 3]", "wrapped(k, 3)",
                  "duration(2)", "staff", "max(means)", "if k == 9 then never else 1",
                  chance(&g->dice, 30) ? "$E" : "1");
}

static const char *duration(Generator *g) {
    if (enriches(g, 25)) return rich_duration(g);
    if (g->draws && chance(&g->dice, 70))
        return ONE_OF(&g->dice, "exponential(1)", "exponential(0.5)", "uniform_int(0, 2)", "uniform(0.5, 1.5)",
                      "erlang(2, 1)", "discrete(1, 2, 1)");
    if (g->draws && noisy(&g->dice))
        return ONE_OF(&g->dice, "uniform_int(0, 2) @ \"shared\"", "exponential(1) @ \"shared\"");
    return noisy(&g->dice) ? ONE_OF(&g->dice, "0", "k % 3", "$R % 3", "count($Q) % 2 + 1", "max(born + 2, now) - now")
                           : ONE_OF(&g->dice, "1", "1", "2", "0.5", "3");
}

static const char *condition(Generator *g) {
    if (enriches(g, 30))
        return ONE_OF(&g->dice, "route[k % 2][$R % 2] == 0", "route[0][k % 3] < 3", "staff > 1", "sum(cells) < 7",
                      "any(cells[i] > 3 for i in 0..2)", "argmin(r0, r1, r2) != k % 3", "wrapped(k + $R, 2) == 0",
                      "[k < 5, open, true][fixed]", "now - born < never", "now >= born + means[k % 3]");
    return ONE_OF(&g->dice, "k % 2 == 0", "k < 5", "$R % 3 != 0", "count($Q) < 2", "($R + k) % 2 == 0",
                  "head($Q).k < 7", "open", "fixed > 1", "now - born >= 2", "now < born + 3 or k > 6", "k == $R % 4",
                  "count($A) == 0", "k >= 0", "cells[k % 3] < 3", "fixed < 0 or $R < 9", "$R < 13", "k % 4 <= 2");
}

static const char *rich_statement(Generator *g) {
    if (g->draws && chance(&g->dice, 30))
        return ONE_OF(&g->dice, "k = discrete(shares)", "while bernoulli(0.4) @ \"shared\" { spare += 1 }",
                      "$R = poisson(2) @ \"shared\"[$N]", "k = wrapped(uniform_int(0, 9), 4)", "mark = now + service",
                      "k = [uniform_int(0, 9) @ \"shared\", 3, k][$R % 3]", "tally[discrete(shares)] += 1",
                      "k = let d = [poisson(1), 1, $R % 4][fixed] in min(d * d, 9)");
    return ONE_OF(&g->dice, "k = route[k % 2][$R % 2]", "tally[k % 3] += 1",
                  "while k > 4 { k -= $N; $R = ($R + 1) % 7 }", "while fixed < 0 { spare += 1 }",
                  "observe by_kind[k % 3] = now - born", "observe by_kind[fixed] = time(tally[$R % 3])",
                  "$R = argmax(cells)", "k = (k + staff) % 10", "mark = now + $E",
                  "observe o$N = sum(tally[i] for i in 0..2 if i != k)");
}

static const char *statement(Generator *g) {
    if (enriches(g, 30)) return rich_statement(g);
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
    PUSH(g->arena, g->lines, arena_printf(g->arena, "queue %s%s", name, expand(g, queue_options(g), nullptr)));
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
    case 'E': return ONE_OF(&g->dice, "never", "inf", "5e9", "patience");
    case 'I':
        if (g->draws && chance(&g->dice, 25)) return ONE_OF(&g->dice, "uniform_int(0, 1)", "discrete(1, 2)");
        return "$J";
    case 'J': return ONE_OF(&g->dice, "k % 2", "route[1][k % 2]", "$R % 2", "fixed - 1", "count($Q) % 2");
    case 'K': return ONE_OF(&g->dice, "k", "-k", "born", "(k + $R) % 3", "means[k % 3]", "k * fixed", "k * 0");
    case 'V': return ONE_OF(&g->dice, "staff", "staff", "$R % 2 + 1", "fixed", "schedule([0, 4], [1, 0], 6)");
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
    case 'm': return fresh(g, "m"); /* a family of activities, which `$A` cannot count */
    case 't': return fresh(g, "t");
    default: PUSH(g->arena, g->activities, fresh(g, "a")); return LAST(g->activities);
    }
}

/* `$` and a letter is something picked at random; `$` and a digit is one of the given names. */
static const char *expand(Generator *g, const char *pattern, const char *const *given) {
    g_autoptr(GString) out = g_string_new(nullptr);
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

/* The same for rich nets. Sugar stands next to the shapes that rules fold, so that it meets them. */
static const char *const rich_shapes[] = {
    /* Routing. */
    "for i in 0..1 { queue $5[i]; activity $m[i] { from $5[i]; to $1; servers 1; delay $D$Y } }\n"
    "transition $t { from $0; to $5[$I]$W$P$X }",
    "for i in 0..1 { queue $5[i] capacity $N; transition $t[i] { from $5[i]; to $1; after $D } }\n"
    "transition $t { from $0; to $5[$J]$P; do { k = (k + 1) % 10 } }",
    "for i in 0..1 { queue $5[i]; activity $m[i] { from $5[i]; to $1; servers 1; delay $D } }\n"
    "activity $a { from $0; to $2; delay $D$Y }\n"
    "transition $t { from $2; to $5[argmin(count($5[i]) for i in 0..1)]$P$X }",
    "for i in 0..1 { queue $5[i] }\nactivity $a { from $0; to $5[$I]; delay $D$P$Y$Z }\n"
    "transition $t { from $5[argmax(count($5[i]) for i in 0..1)]; to $1$W$P$X }",
    "for i in 0..1 { queue $5[i]; transition $t[i] { from $5[i]; to $1$P$X } }\n"
    "activity $a { from $0; to $2; servers 1; delay $D$Y }\n"
    "activity $a { from $2; to $5[$I] if k != 7; servers 1; delay $D$P$Y }",
    "queue $5\nqueue $5_side\ntransition $t { from $0; to $5 if $C, $5_side if $C$P$X }\n"
    "transition $t { from $5; to $1$P }\nactivity $a { from $5_side; to $1; delay $D$Y }",
    "transition $t { from $0; to $1 if $C, $2 if k > 4$P; do { k = (k + $R) % 11 } }\n"
    "activity $a { from $2; to $1; delay $D$Y }",
    "activity $a { from $0; to $2; delay 1$Y }\n"
    "activity $a { from $2; to $0 if again, $1 if not again; delay $N; finish { k += 1; let again = k % 3 == 0 } }",
    "activity $a { from $0; to $2; delay $D$Y }\n"
    "transition $t { from $2; to (copies) $1$P; do { let copies = ($J) + 1; $S } }",
    "queue $5 initial $N\nactivity $a { from $0, $5 if $R % 2 == 0; to $1, $5 if k < 7; delay $D$P$Y }",
    /* Keys, and the tokens that are taken. */
    "activity $a { from $0 by $K; to $1; servers 1; delay $D$P$Y$Z }",
    "transition $t { from $0 where $C by $K; to $2$P$X }\nactivity $a { from $2; to $1; delay $D$Y }\n"
    "transition $t { from $0; to $1; after 3 }",
    "queue $5 initial $N\ntransition $t { from $0 by k - (now - born), $5; to $2$P$X }\n"
    "activity $a { from $2; to $1, $5; delay $D$Y }",
    "queue $5 initial [{k = i} for i in 1..$N]\n"
    "transition $t { from $0, $5; to $2$W$P; do { k = (k + $5.k) % 10 } }\nactivity $a { from $2; to $1, $5; delay "
    "$D$Y }",
    "transition $t { from $0; to $2, $3$X }\nactivity $a { from $2; to $4; delay $D$Y }\n"
    "transition $t { from $4, $3 where born == taken($4).born; to $1$P; do { k = taken($3).k } }",
    "activity $a { from $0; to $2; delay $D$Y }\ntransition $t { from $2; to $1$P; do { k = 3; $R = taken($2).k % 5 } "
    "}",
    /* Schedules. */
    "activity $a { from $0; to $1; servers $V; delay $D$P$Y }",
    "activity $a { from $0; to $2; servers 1; delay $D$Y }\nactivity $a { from $2; to $1; servers $V; delay $D$P$Y }",
    "register $5 = schedule([0, 3, 5], [2, 0, 0.5], 7)\ntransition $t { from $0; to $1; rate $5$W$X }",
    /* Borrowing. */
    "queue $5 initial $N\nactivity $a { from $0; borrow $5; to $1; delay $D$P$Y }",
    "queue $5 initial [{k = 9}, {k = 4}]\n"
    "activity $a { from $0; borrow $5 where $5.k >= k % 10 by $5.k; to $2; delay $D$P; finish { observe o$N = $5.k } "
    "}\n"
    "transition $t { from $2; to $1$P$X }",
    /* Groups. */
    "place $5 initial 1\nqueue $5_hold\nqueue $5_out\n"
    "activity $a { from $5; to $5; when count($0) > 0; load (min(count($0), 3)) $0 into $5_hold; delay $D$P; "
    "unload $5_hold to $5_out }\ntransition $t { from $5_out; to $1$P$X }",
    "queue $5\nqueue $5_hold\nqueue $5_out\ntransition $t { to $5; load $N $0 into $5_hold$P }\n"
    "activity $a { from $5; to $2; delay $D$Y; unload $5_hold where k % 2 == 0 to $5_out }\n"
    "activity $a { from $2; delay 1; unload $5_hold to $5_out }\ntransition $t { from $5_out; to $1$X }",
    /* Preemption and timeouts. */
    "activity $5 { from $0 by k; to $1; servers $N; delay $D$P$Y$Z }\n"
    "transition $t { from $5 where k > head($0).k by -k; to $2; when count($0) > 0; do { mark = remaining($5) } }\n"
    "activity $a { from $2; to $1; delay mark }",
    "transition $t { from $0; to $2; do { mark = now } }\nactivity $5 { from $2; to $1; delay $D$P }\n"
    "transition $t { from $5 where now >= mark + patience; to $1$P$X }",
    "activity $a { from $0; to $1; servers 1; delay $D$Y }\ntransition $t { from $0; to $1; after $E$X }",
    /* Lines that reach the end of the clock. */
    "transition $t { from $0; to $1, $2 }\nactivity $a { from $2; to $3; servers 1; delay $E }\n"
    "activity $a { from $3; to $4; delay $E$Y }\nactivity $a { from $4; to $1; delay $D$Y }",
};

static void add_lines(Generator *g, const char *pattern, const char *const *given) {
    g_auto(GStrv) lines = g_strsplit(expand(g, pattern, given), "\n", -1);
    for (char **line = lines; *line; line++) PUSH(g->arena, g->lines, arena_join(g->arena, "", *line));
}

static const char *pick_shape(Generator *g) {
    if (enriches(g, 45)) return rich_shapes[below(&g->dice, G_N_ELEMENTS(rich_shapes))];
    return shapes[below(&g->dice, chance(&g->dice, 50) ? 10 : G_N_ELEMENTS(shapes))];
}

static void add_shape(Generator *g) {
    const char *shape = pick_shape(g);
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
    else if (enriches(g, 15))
        add_lines(g, "activity $a { to $0; servers $V; delay 2$P; finish { born = now; k = wrapped(k + $R, 10) } }",
                  given);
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
        add_lines(g, ONE_OF(&g->dice, "stop when now >= 30", "stop when count($Q) > 6", "stop when spare > 25"),
                  nullptr);
    if (g->flows)
        add_lines(g,
                  "step 0.5\nregister level = 1.0 flow count($Q) - level / 2\ntransition $t { when level > 3; do { "
                  "level = 0; observe spills = 1 } }",
                  nullptr);
    add_lines(
        g,
        "token { k: int, born: time, mark: time }\nregister r0 = 1; register r1 = 2; register r2 = 0; register seed = "
        "17\n"
        "register fixed = 2; register spare = 0; register cells: int[3] = [0, 1, 2]\ngate open = $R != 4 and fixed > 0",
        nullptr);
}

/* Returns the parameters that they need. */
static const char *add_rich_declarations(Generator *g) {
    add_lines(g,
              "const route = [[2, 0, 1], [1, 0]]\nconst shares = [1, 2, 1]\n"
              "function wrapped(n: int, size: int): int = let rest = n % size in if rest == 1 then size - 1 else rest\n"
              "for i in 0..2 { register tally[i] = 0; channel by_kind[i]: time }",
              nullptr);

    const char *service = g->draws ? ONE_OF(&g->dice, "exponential(1)", "lognormal(0, 0.5)") : "1 + k % 2";
    const char *staff = ONE_OF(&g->dice, "schedule([0, 5, 8], [1, 2, 0], 10)", "schedule([0, 20], [2, 1])", "1");
    return arena_printf(g->arena, "(means = [1, 0.5, 2], service = %s, staff = %s, patience = %s)", service, staff,
                        ONE_OF(&g->dice, "never", "2", "1.5"));
}

static const char *arrivals(Generator *g) {
    const char *csv = "time,input,k\n";
    for (unsigned time = 0; time < 40; time += below(&g->dice, 4))
        csv = arena_printf(g->arena, "%s%u,in,%u\n", csv, time, below(&g->dice, 10));
    return csv;
}

static GeneratedNet write_net(Arena *arena, uint64_t seed, bool is_rich) {
    Generator generator = {.arena = arena, .dice.state = scramble(seed, 7), .draws = seed % 2, .is_rich = is_rich},
              *g = &generator;
    g->dice.noise = (const unsigned[]){0, 8, 20, 40}[below(&g->dice, 4)];
    g->flows = chance(&g->dice, 6);
    bool is_open = chance(&g->dice, 20);
    add_source(g, false);
    if (is_open || chance(&g->dice, 30)) add_source(g, is_open);
    for (unsigned count = 1 + below(&g->dice, 7); count > 0; count--) add_shape(g);
    add_ends(g);
    const char *parameters = g->is_rich ? add_rich_declarations(g) : "";
    for (unsigned swaps = chance(&g->dice, 50) ? 0 : below(&g->dice, 2 * (size_t)g->lines.count); swaps > 0; swaps--) {
        const char **a = &g->lines.items[below(&g->dice, g->lines.count)],
                   **b = &g->lines.items[below(&g->dice, g->lines.count)], *held = *a;
        *a = *b, *b = held;
    }
    g_autoptr(GString) source = g_string_new(nullptr);
    g_string_printf(source, "net generated%s {\n", parameters);
    EACH (line, g->lines) g_string_append_printf(source, "  %s\n", line);
    return (GeneratedNet){arena_join(arena, source->str, "}\n"), is_open ? arrivals(g) : nullptr};
}

GeneratedNet generate_net(Arena *arena, uint64_t seed) { return write_net(arena, seed, seed / 2 % 3); }

GeneratedNet generate_plain_net(Arena *arena, uint64_t seed) { return write_net(arena, seed, false); }
