#include "model/formats/lan/mistakes.h"

#include "model/formats/lan/lexer.h"
#include "support/budget.h"

#include <assert.h>

/* Only its address counts. */
static const LanError silence;

Mistakes mistakes_new(Arena *arena) { return (Mistakes){.arena = arena, .doubted = arena_name_table(arena)}; }

bool fail_silently(Mistakes *mistakes) {
    assert(mistakes->count || mistakes->pending);
    if (!mistakes->pending) mistakes->pending = (LanError *)&silence;
    return false;
}

bool is_failing_silently(const Mistakes *mistakes) { return mistakes->pending == &silence; }

void mistakes_drop(Mistakes *mistakes) {
    assert(mistakes->count || !mistakes->pending); /* or a text with a mistake would be accepted */
    if (mistakes->pending && !is_failing_silently(mistakes)) {
        lan_error_free(mistakes->pending);
        mistakes->dropped++;
    }

    mistakes->pending = nullptr;
    if (mistakes->halted) fail_silently(mistakes);
}

static bool are_at_one_place(const LanError *a, const LanError *b) {
    return a->line && a->line == b->line && a->column == b->column && !g_strcmp0(a->file, b->file);
}

void mistakes_report(Mistakes *mistakes) {
    if (!mistakes->pending || is_failing_silently(mistakes) || mistakes->count == MOST_ERRORS) {
        mistakes_drop(mistakes);
        return;
    }

    LanError **end = &mistakes->reported;
    while (*end && !are_at_one_place(*end, mistakes->pending)) end = &(*end)->next;
    if (!*end) {
        *end = g_steal_pointer(&mistakes->pending);
        mistakes->count++;
    }
    mistakes_drop(mistakes);
}

bool mistakes_hand_over(Mistakes *mistakes, LanError **error) {
    mistakes_report(mistakes);
    if (*error) lan_error_free(mistakes->reported);
    else *error = mistakes->reported;
    return !*error;
}

/* While an error is pending, sizes are those of stand-ins, so only a limit that is passed first counts. */
bool fail_over_limit(Mistakes *mistakes, Location location, const char *format, ...) {
    if (mistakes->pending) return false;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_vprintf(format, arguments);
    va_end(arguments);
    mistakes->halted = true;
    return fail(&mistakes->pending, location, "%s", text);
}

bool is_within_budget(Mistakes *mistakes, size_t used, size_t budget, Location location) {
    if (used <= budget) return true;
    mistakes->halted = true;
    return fail_over_budget(&mistakes->pending, location);
}

void doubt_word(Mistakes *mistakes, const char *word) {
    if (!g_hash_table_contains(mistakes->doubted, word))
        g_hash_table_add(mistakes->doubted, arena_join(mistakes->arena, "", word));
}

void doubt_text(Mistakes *mistakes, const Source *source, uint32_t start, uint32_t end) {
    if (mistakes->halted) return;

    Arena *passing = arena_new();
    for (Location place = {source, 1, start}; place.offset < end; arena_clear(passing)) {
        Lexeme lexeme = lexeme_take(&place);
        if (lexeme.kind == LEXEME_WORD || lexeme.kind == LEXEME_QUOTED_NAME)
            doubt_word(mistakes, lexeme_text(passing, lexeme));
    }
    arena_release(passing);
}

bool is_in_doubt(const Mistakes *mistakes, const char *name) {
    if (!mistakes->count) return false;

    g_auto(GStrv) words = g_strsplit_set(name, ".[]", -1);
    for (char **word = words; *word; word++)
        if (g_hash_table_contains(mistakes->doubted, *word)) return true;
    return g_hash_table_contains(mistakes->doubted, name);
}
