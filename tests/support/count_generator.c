#include "tests/support/count_generator.h"

#include "tests/support/dice.h"

typedef struct {
    Arena *arena;
    Dice dice;
    GString *out;
    unsigned places;
    bool draws;
} Writer;

static const char *any_count(Writer *writer) {
    return arena_printf(writer->arena, "count(p%u)", below(&writer->dice, writer->places));
}

/* Never negative. */
static const char *small_integer(Writer *writer) {
    Arena *arena = writer->arena;
    const char *count = any_count(writer), *other = any_count(writer);
    switch (below(&writer->dice, 9)) {
    case 0: return "n";
    case 1: return arena_printf(arena, "min(%s, 2)", count);
    case 2: return arena_printf(arena, "div(%s + n, 2)", count);
    case 3: return arena_printf(arena, "(%s - %s) %% 3", count, other);
    case 4: return arena_printf(arena, "abs(%s - 2 * %s)", count, other);
    case 5: return arena_printf(arena, "(if %s > 1 and not on then 2 else max(n, %s))", count, other);
    case 6: return arena_printf(arena, "ceil(x) + floor(%s / 2)", count);
    default: return count;
    }
}

static const char *condition(Writer *writer) {
    Dice *dice = &writer->dice;
    const char *number = small_integer(writer), *relation = ONE_OF(dice, "<", "<=", ">=", "!=", "==", ">");
    const char *rest = ONE_OF(dice, "", "", " or on", " and x < 2.5", " or not on and n > 0");
    return arena_printf(writer->arena, "%s %s %u%s", number, relation, below(dice, 3), rest);
}

static const char *statement(Writer *writer) {
    Arena *arena = writer->arena;
    const char *number = small_integer(writer), *test = condition(writer);
    switch (below(&writer->dice, writer->draws ? 9 : 7)) {
    case 0: return arena_printf(arena, "n = (n + %s) %% 4", number);
    case 1: return arena_printf(arena, "x = min(3, x / 2 + %s)", number);
    case 2: return "on = not on";
    case 3: return arena_printf(arena, "if %s { observe seen = %s } else { n = 1 }", test, number);
    case 4: return arena_printf(arena, "observe seen = %s", number);
    case 5: return "observe ticks = 1";
    case 6: return arena_printf(arena, "observe ticks = 2; on = %s", test);
    case 7: return "on = bernoulli(0.3)";
    default: return "n = uniform_int(0, 3)";
    }
}

static const char *delay(Writer *writer) {
    Dice *dice = &writer->dice;
    if (writer->draws && chance(dice, 75))
        return ONE_OF(dice, "exponential(0.5)", "exponential(1.5)", "erlang(2, 1)", "uniform(0.25, 2)",
                      "lognormal(1, 0.5)");
    return ONE_OF(dice, "1", "1", "2", "0.5", "0.1", "0.3");
}

static void write_timing(Writer *writer) {
    Dice *dice = &writer->dice;
    const char *number = small_integer(writer);
    if (writer->draws && chance(dice, 60))
        g_string_append_printf(writer->out, "; rate %s * (%s)", ONE_OF(dice, "0.5", "2.0"),
                               chance(dice, 50) ? "1" : number);
    else if (writer->draws && chance(dice, 20))
        g_string_append_printf(writer->out, "; after exponential(0.5 + %s)", number);
    else if (chance(dice, 25)) g_string_append_printf(writer->out, "; after 0.25 + %s", number);
    else g_string_append_printf(writer->out, "; after %s", delay(writer));
}

/* Tokens go round, and only towards higher places without a delay, so no instant is endless. */
static void write_event(Writer *writer, unsigned number) {
    Dice *dice = &writer->dice;
    GString *out = writer->out;
    unsigned from = number % writer->places;
    unsigned to = number < writer->places ? (from + 1) % writer->places : below(dice, writer->places);
    bool is_untimed = to > from && chance(dice, 45), is_activity = !is_untimed && chance(dice, 35);
    const char *copies = !is_activity && number >= writer->places && chance(dice, 25) ? "2 " : "";
    if (!is_activity && !is_untimed && chance(dice, 8)) copies = "(min(n, 2)) ";

    g_string_append_printf(out, "%s e%u { from %sp%u; to %sp%u", is_activity ? "activity" : "transition", number,
                           copies, from, copies, to);
    if (chance(dice, 15)) g_string_append(out, ", done");
    if (chance(dice, number < writer->places ? 10 : 50)) g_string_append_printf(out, "; when %s", condition(writer));
    if (chance(dice, 25)) g_string_append_printf(out, "; priority %u", below(dice, 3));
    if (is_untimed && writer->draws && chance(dice, 70)) {
        const char *weight = chance(dice, 70) ? ONE_OF(dice, "1", "3") : any_count(writer);
        g_string_append_printf(out, "; weight %s among %s", weight, ONE_OF(dice, "first", "first", "second"));
    }

    if (is_activity) {
        unsigned servers = 1 + below(dice, 3);
        g_string_append_printf(out, "; servers %u; delay %s", servers,
                               chance(dice, 5) && to > from ? "0" : delay(writer));
        if (chance(dice, 25)) g_string_append_printf(out, "; pause when %s", condition(writer));
        if (chance(dice, 15)) g_string_append_printf(out, "; until %s", condition(writer));
        if (chance(dice, 15)) g_string_append(out, "; initial 1");
        if (chance(dice, 30)) g_string_append_printf(out, "; start { %s }", statement(writer));
    } else if (!is_untimed) write_timing(writer);
    if (chance(dice, 60)) g_string_append_printf(out, "; %s { %s }", is_activity ? "finish" : "do", statement(writer));
    g_string_append(out, " }\n");
}

const char *generate_count_net(Arena *arena, uint64_t seed, bool draws) {
    g_autoptr(GString) out = g_string_new("output done\nregister n = 1\nregister x = 0.5\nregister on = true\n");
    Writer writer = {arena, {seed}, out, .draws = draws};
    Dice *dice = &writer.dice;
    writer.places = 2 + below(dice, 4);
    for (unsigned i = 0; i < writer.places; i++) {
        unsigned tokens = below(dice, 3) + !i;
        g_string_append_printf(out, "queue p%u%s initial %u\n", i, chance(dice, 25) ? " capacity 3" : "", tokens);
    }

    for (unsigned i = 0, events = writer.places + below(dice, 5); i < events; i++) write_event(&writer, i);
    g_string_append_printf(out, "watch level = %s\nwatch real_level = x\n", small_integer(&writer));
    g_string_append_printf(out, "watch holds = %s\n", condition(&writer));
    if (chance(dice, 10)) g_string_append_printf(out, "stop when n == 3 and (%s)\n", condition(&writer));
    return arena_printf(arena, "%s", out->str);
}
