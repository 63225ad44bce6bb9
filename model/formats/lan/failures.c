/* How elaboration goes on after an error, and which errors only follow from an earlier one. */
#include "model/formats/lan/elaborate.h"
#include "support/embedded.h"

#include <string.h>

bool begin_piece(Elaborator *elaborator, const Node *piece) {
    if (!elaborator->mistakes->count) return !*elaborator->error;

    if (piece->kind == NODE_ERROR || g_hash_table_contains(elaborator->failures.failed, piece))
        fail_silently(elaborator->mistakes);
    return !*elaborator->error;
}

/* A declaration of the wrong type or kind makes each of its uses wrong. So what a piece used just before its error is
 * suspect, and a later error that involves a suspect is taken for the same mistake. */
static bool involves_suspect(Failures *failures) {
    unsigned count = MIN(failures->uses, RECENT_USES);
    bool involves = false;
    for (unsigned i = 0; i < count; i++) involves |= g_hash_table_contains(failures->suspects, failures->recent[i]);
    for (unsigned i = 0; i < count && !involves; i++) g_hash_table_add(failures->suspects, (void *)failures->recent[i]);
    return involves;
}

/* Whether the pending error is about a thing that is there, but is used wrongly. */
static bool is_misuse(const Elaborator *elaborator) {
    const Mistakes *mistakes = elaborator->mistakes;
    return !is_failing_silently(mistakes) && !elaborator->failures.is_name_unknown && !mistakes->halted;
}

static bool is_in_library(const char *file) { return file && g_str_has_prefix(file, LIBRARY_PREFIX); }

/* A mistake that shows in the library's text was made where the part is used. */
static void point_at_part(Elaborator *elaborator) {
    LanError *error = *elaborator->error;
    const Expansion *use = elaborator->expansion;
    while (use && is_in_library(use->location.source->name)) use = use->outer;
    if (!use || !is_in_library(error->file)) return;

    *elaborator->error = nullptr;
    fail(elaborator->error, use->location, "with these arguments, %s:%u fails: %s\n%s", error->file, error->line,
         error->message, error->hint ? error->hint : "check them against the manual");
    lan_error_free(error);
}

static void settle_error(Elaborator *elaborator) {
    Mistakes *mistakes = elaborator->mistakes;
    if (is_misuse(elaborator)) point_at_part(elaborator);
    if (is_misuse(elaborator) && involves_suspect(&elaborator->failures)) mistakes_drop(mistakes);
    else mistakes_report(mistakes);

    elaborator->failures.is_name_unknown = false;
    if (mistakes->count < MOST_ERRORS && mistakes->dropped < MOST_DROPPED) return;
    mistakes->halted = true;
    fail_silently(mistakes);
}

bool end_piece(Elaborator *elaborator, const Node *piece) {
    bool has_failed = *elaborator->error;
    if (has_failed && !elaborator->mistakes->halted) g_hash_table_add(elaborator->failures.failed, (void *)piece);
    if (has_failed) settle_error(elaborator);

    elaborator->failures.uses = 0;
    return !has_failed;
}

bool end_declaring_piece(Elaborator *elaborator, const Node *piece) {
    if (end_piece(elaborator, piece)) return true;

    if (g_hash_table_add(elaborator->failures.passed_over, (void *)piece))
        doubt_text(elaborator->mistakes, piece->location.source, piece->start, piece->end);
    return false;
}

bool use_symbol(Elaborator *elaborator, const Symbol *symbol) {
    note_use(elaborator, symbol->node);
    return !symbol->broken || fail_silently(elaborator->mistakes);
}

bool is_news(Elaborator *elaborator, const char *name, const char *bringer) {
    Mistakes *mistakes = elaborator->mistakes;
    if (is_in_doubt(mistakes, name) || (bringer && is_in_doubt(mistakes, bringer))) fail_silently(mistakes);
    return !*elaborator->error;
}

/* That of `cpu[1].out[2]` is `out`. */
static void doubt_last_word(Mistakes *mistakes, const char *name) {
    const char *dot = strrchr(name, '.'), *start = dot ? dot + 1 : name;
    g_autofree char *word = g_strndup(start, strcspn(start, "["));
    doubt_word(mistakes, *word ? word : name);
}

void refuse_unknown(Elaborator *elaborator, Location location, const char *what, const Suggestion *suggestion,
                    const char *advice) {
    if (*elaborator->error) return;

    fail_unknown(elaborator->error, location, what, suggestion, advice);
    elaborator->failures.is_name_unknown = true;
    doubt_last_word(elaborator->mistakes, suggestion->wanted);
}

void blame_word(Elaborator *elaborator, const char *word) {
    Mistakes *mistakes = elaborator->mistakes;
    if (!is_misuse(elaborator)) return;

    if (is_in_doubt(mistakes, word)) {
        mistakes_drop(mistakes);
        fail_silently(mistakes);
    }
    doubt_word(mistakes, word);
}

void require_grid(Elaborator *elaborator, Location location, const char *refusal) {
    if (elaborator->net->step || !is_news(elaborator, "step", "part")) return;

    fail(elaborator->error, location, "%s", refusal);
    doubt_word(elaborator->mistakes, "step");
}
