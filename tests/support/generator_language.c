/* Writes nets from the grammar of the whole language. */
#include "tests/support/dice.h"
#include "tests/support/generator.h"
#include "tests/support/grammar.h"

#include <assert.h>

enum { DEEPEST_NESTING = 3, MOST_STAGES = 4 };

typedef struct {
    Dice dice;
    GString *text;
    unsigned stage, stages, names;
    bool *used; /* by production */
} Writer;

typedef struct {
    unsigned flags, depth;
} Scope;

static unsigned weight_in(const Production *production, const char *symbol, Scope scope) {
    bool fits = (scope.flags & production->needs) == production->needs && !(scope.flags & production->shuns);
    return fits && g_str_equal(production->symbol, symbol) ? production->weight : 0;
}

static const Production *choose(Writer *writer, const char *symbol, Scope scope) {
    unsigned total = 0;
    for (size_t i = 0; i < grammar_size; i++) total += weight_in(&grammar[i], symbol, scope);
    if (!total) g_error("no production of $%s fits the scope %#x", symbol, scope.flags);

    const Production *chosen = grammar;
    for (unsigned point = below(&writer->dice, total); point >= weight_in(chosen, symbol, scope); chosen++)
        point -= weight_in(chosen, symbol, scope);
    return chosen;
}

static void write_symbol(Writer *writer, const char *symbol, Scope scope);

static void write_text(Writer *writer, const char *text, Scope scope) {
    while (*text) {
        char first = *text++;
        if (first == '#') {
            g_string_append_printf(writer->text, "%u", writer->stage);
        } else if (first == '$') {
            g_autofree char *symbol = g_strndup(text, strspn(text, G_CSET_a_2_z "_"));
            text += strlen(symbol);
            write_symbol(writer, symbol, scope);
        } else {
            g_string_append_c(writer->text, first);
        }
    }
}

static void write_production(Writer *writer, const Production *production, Scope scope) {
    writer->used[production - grammar] = true;
    scope.flags = (scope.flags | production->grants) & ~production->denies;
    if (production->needs & MAY_NEST && ++scope.depth == DEEPEST_NESTING) scope.flags &= ~(unsigned)MAY_NEST;

    g_auto(GStrv) texts = g_strsplit(production->texts, "|", -1);
    if (*texts) write_text(writer, texts[below(&writer->dice, g_strv_length(texts))], scope);
}

static void write_queue(Writer *writer, unsigned first, unsigned last) {
    assert(first <= last);
    g_string_append_printf(writer->text, "q%u", first + below(&writer->dice, last - first + 1));
}

static void write_symbol(Writer *writer, const char *symbol, Scope scope) {
    if (g_str_equal(symbol, "next")) write_queue(writer, writer->stage + 1, writer->stage + 1);
    else if (g_str_equal(symbol, "later")) write_queue(writer, writer->stage + 1, writer->stages);
    else if (g_str_equal(symbol, "any")) write_queue(writer, 0, writer->stages);
    else if (g_str_equal(symbol, "new")) g_string_append_printf(writer->text, "e%u", ++writer->names);
    else if (g_str_equal(symbol, "stages"))
        for (; writer->stage < writer->stages; writer->stage++) write_text(writer, "$stage\n", scope);
    else write_production(writer, choose(writer, symbol, scope), scope);
}

static Scope scope_of_net(Dice *dice) {
    static const unsigned percents[][2] = {
        {MAY_FAIL, 30},      {MAY_CLUTTER, 50},       {MAY_CROWD, 15},
        {MAY_CALL, 8},       {HAS_GRID | HAS_NOW, 8}, {HAS_GRID | HAS_NOW | HAS_FLOWS, 12},
        {HAS_INPUTS, 25},    {HAS_PARTS, 15},         {HAS_TABLES, 50},
        {HAS_SCHEDULES, 30}, {MAY_PICK, 50},          {MAY_WAIT_FOREVER, 20}};
    Scope scope = {.flags = MAY_NEST | HAS_GATES};
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        if (chance(dice, percents[i][1])) scope.flags |= percents[i][0];
    return scope;
}

static const char *arrivals(Arena *arena, Dice *dice) {
    g_autoptr(GString) csv = g_string_new("time,input,k,x,b\n");
    for (unsigned halves = 0; halves < 60; halves += below(dice, 5)) {
        g_string_append_printf(csv, "%u.%u,%s", halves / 2, halves % 2 * 5, ONE_OF(dice, "in", "in", "aside"));
        g_string_append_printf(csv, ",%u", below(dice, 10));
        g_string_append_printf(csv, ",%s\n", ONE_OF(dice, "0,0", "0.25,1", "-1.5,0", "2,1"));
    }
    return arena_text(arena, csv->str, csv->len);
}

static GeneratedNet write_net(Arena *arena, uint64_t seed, bool *used) {
    g_autoptr(GString) text = g_string_new(nullptr);
    Writer writer = {.dice.state = scramble(seed, 19), .text = text, .used = used};
    writer.stages = 1 + below(&writer.dice, MOST_STAGES);
    Scope scope = scope_of_net(&writer.dice);

    write_symbol(&writer, "file", scope);
    return (GeneratedNet){arena_text(arena, text->str, text->len),
                          scope.flags & HAS_INPUTS ? arrivals(arena, &writer.dice) : nullptr};
}

GeneratedNet generate_any_net(Arena *arena, uint64_t seed) {
    return write_net(arena, seed, NEW_ARRAY(arena, bool, grammar_size));
}

const char *unused_production(Arena *arena, uint64_t seeds) {
    bool *used = NEW_ARRAY(arena, bool, grammar_size);
    for (uint64_t seed = 0; seed < seeds; seed++) write_net(arena, seed, used);
    for (size_t i = 0; i < grammar_size; i++)
        if (!used[i]) return arena_printf(arena, "$%s: %s", grammar[i].symbol, grammar[i].texts);
    return nullptr;
}
