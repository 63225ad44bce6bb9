/* Place/transition nets. */
#include "tests/support/dice.h"
#include "tests/support/generator.h"

static void append_arcs(Dice *dice, GString *source, const char *keyword, unsigned count, unsigned places) {
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(source, "%s%s p%u", i ? "," : keyword, chance(dice, 8) ? " 2" : "", below(dice, places));
}

const char *generate_petri_net(Arena *arena, uint64_t seed) {
    Dice *dice = &(Dice){.state = scramble(seed, 11)};
    unsigned places = 3 + below(dice, 7), transitions = 2 + below(dice, 8);
    dice->noise = chance(dice, 30) ? 15 : 0;
    g_autoptr(GString) source = g_string_new("net generated {\n");
    for (unsigned i = 0; i < places; i++)
        g_string_append_printf(source, "  queue p%u%s initial %s\n", i, noisy(dice) ? " capacity 2" : "",
                               ONE_OF(dice, "0", "0", "1", "1", "2"));
    for (unsigned i = 0; i < transitions; i++) {
        unsigned taken = chance(dice, 65) ? 1 : 2;
        bool is_urgent = noisy(dice);
        g_string_append_printf(source, "  transition t%u { %s", i,
                               is_urgent ? ONE_OF(dice, "priority 1", "priority 1", "priority 1; rate 1") : "rate 1");
        append_arcs(dice, source, "; from", taken, places);
        append_arcs(dice, source, "; to", chance(dice, 80) ? taken : below(dice, 3), places);
        if (noisy(dice))
            g_string_append_printf(source, "; when count(p%u) < %s", below(dice, places), ONE_OF(dice, "1", "2"));
        g_string_append_printf(source, "; do { observe t%u = 1 } }\n", i);
    }
    return arena_join(arena, source->str, "}\n");
}

/* Processes that each pass a token among their own places, and sometimes meet on those of others. */
const char *generate_process_net(Arena *arena, uint64_t seed) {
    Dice *dice = &(Dice){.state = scramble(seed, 13)};
    unsigned processes = 1 + below(dice, 3), size = 2 + below(dice, 5), transitions = 0;
    dice->noise = (const unsigned[]){0, 0, 5, 15}[below(dice, 4)];
    g_autoptr(GString) source = g_string_new("net generated {\n");
    for (unsigned i = 0; i < processes * size; i++)
        g_string_append_printf(source, "  queue p%u%s initial %s\n", i, noisy(dice) ? " capacity 2" : "",
                               i % size ? "0" : ONE_OF(dice, "1", "1", "1", "2"));
    for (unsigned i = 0; i < processes * size; i++) {
        for (unsigned ways = chance(dice, 35) ? 2 : chance(dice, 92); ways--; transitions++) {
            unsigned next = i - i % size + (chance(dice, 65) ? (i + 1) % size : below(dice, size));
            unsigned other = below(dice, (size_t)processes * size), onward = other - other % size + below(dice, size);
            g_string_append_printf(source, "  %s t%u { from p%u; to p%u",
                                   noisy(dice) && chance(dice, 30) ? "activity" : "transition", transitions, i, next);
            if (chance(dice, 30)) g_string_append_printf(source, "; from p%u; to p%u", other, onward);
            if (noisy(dice))
                g_string_append_printf(source, "; when count(p%u) < 1", below(dice, (size_t)processes * size));
            if (noisy(dice) && chance(dice, 30))
                g_string_append_printf(source, "; from (count(p%u)) p%u", other, other);
            g_string_append(source, noisy(dice) && chance(dice, 30) ? "; priority 1 }\n" : " }\n");
            if (chance(dice, 25))
                g_string_append_printf(source, "  transition u%u { from p%u; to p%u; do { observe o%u = 1 } }\n",
                                       transitions, i, next, below(dice, 3));
        }
        g_string_append_printf(source, "  watch w%u = count(p%u)\n", i, i);
    }
    return arena_join(arena, source->str, "}\n");
}
