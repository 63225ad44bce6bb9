/* A verdict in words. */
#include "model/value.h"
#include "support/diagnostic.h"

#include <inttypes.h>

static int widest(LanNames names, const char *heading) {
    glong width = g_utf8_strlen(heading, -1);
    for (size_t i = 0; i < names.count; i++) width = MAX(width, g_utf8_strlen(names.items[i], -1));
    return (int)width;
}

static void append_columns(GString *text, int width, const char *left, const char *right) {
    g_string_append_printf(text, "  %s%*s%s\n", left, *right ? width + 2 - (int)g_utf8_strlen(left, -1) : 0, "", right);
}

static void append_firings(GString *text, const LanNames *firings, const char *const *names) {
    size_t rows = MAX(firings[0].count, firings[1].count);
    if (!rows) return;
    int width = widest(firings[0], names[0]);
    g_string_append(text, "The last firings:\n");
    append_columns(text, width, names[0], names[1]);
    for (size_t row = rows; row > 0; row--)
        append_columns(text, width, row <= firings[0].count ? firings[0].items[firings[0].count - row] : "",
                       row <= firings[1].count ? firings[1].items[firings[1].count - row] : "");
}

static void append_witness(GString *text, const LanVerdict *verdict, const char *const *names) {
    const LanWitness *witness = &verdict->witness;
    g_string_append(text, "different");
    if (witness->channel) g_string_append_printf(text, " on channel `%s`", witness->channel);
    if (witness->time)
        g_string_append_printf(text, " at time %s with seed %" PRIu64 "%s", witness->time, witness->seed,
                               witness->ties ? " and forced ties" : "");
    g_string_append_c(text, '\n');
    int width = widest((LanNames){names, 2}, "");
    append_columns(text, width, names[0], witness->first);
    append_columns(text, width, names[1], witness->second);
    if (verdict->reason) g_string_append_printf(text, "Note: %s.\n", verdict->reason);
    append_firings(text, witness->firings, names);
}

static void append_coverage(GString *text, const LanNetReport *net, const char *name) {
    enum { NAMED = 8 };
    if (!net->points) return;
    g_string_append_printf(text, "%s: %zu of %zu events and branches covered", name, net->points - net->uncovered.count,
                           net->points);
    for (size_t i = 0; i < MIN(net->uncovered.count, NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "; never: ", net->uncovered.items[i]);
    g_string_append(text, net->uncovered.count > NAMED ? ", ...\n" : "\n");
}

static const char *proof_in_words(const char *proof) {
    if (!g_strcmp0(proof, "text")) return " for all seeds, arrivals and lengths of run: their events are the same";
    if (!g_strcmp0(proof, "induction")) return " by induction, for all seeds, arrivals and lengths of run";
    if (!g_strcmp0(proof, "steps")) return " step by step, for all seeds, arrivals and lengths of run";
    return ": their joint state recurs or comes to an end";
}

static void append_indented(GString *text, const char *name, const char *lines) {
    g_auto(GStrv) rows = g_strsplit(lines, "\n", -1);
    g_string_append_printf(text, "  %s:\n", name);
    for (char **row = rows; *row; row++) g_string_append_printf(text, "    %s\n", *row);
}

static void append_pairs(GString *text, const LanVerdict *verdict, const char *const *names) {
    enum { MOST_RENAMED = 12, MOST_CHANGED = 4 };
    size_t renamed = 0, changed = 0;
    for (const LanPair *pair = verdict->pairs; pair < verdict->pairs + verdict->pair_count; pair++)
        if (!g_str_equal(pair->names[0], pair->names[1]) && renamed++ < MOST_RENAMED)
            g_string_append_printf(text, "%s%s %s = %s", renamed > 1 ? ", " : "Paired: ", pair->kind, pair->names[0],
                                   pair->names[1]);
    if (renamed > MOST_RENAMED) g_string_append_printf(text, " and %zu more", renamed - MOST_RENAMED);
    if (renamed) g_string_append_c(text, '\n');

    for (const LanPair *pair = verdict->pairs; pair < verdict->pairs + verdict->pair_count; pair++) {
        if (!pair->texts[0] || changed++ >= MOST_CHANGED) continue;
        g_string_append_printf(text, "The text of %s `%s` differs:\n", pair->kind, pair->names[0]);
        for (int side = 0; side < 2; side++) append_indented(text, names[side], pair->texts[side]);
    }
    if (changed > MOST_CHANGED) g_string_append_printf(text, "So does that of %zu more.\n", changed - MOST_CHANGED);
}

static void append_values(GString *text, const char *heading, LanNames values) {
    for (size_t i = 0; i < values.count; i++) g_string_append_printf(text, "%s%s", i ? "; " : heading, values.items[i]);
}

static void append_scope(GString *text, const LanVerdict *verdict) {
    const LanScope *scope = &verdict->scope;
    g_string_append(text, "Scope: ");
    for (size_t i = 0; i < scope->parameter_count; i++)
        g_string_append_printf(text, "%s = %s%s", scope->parameters[i].name, scope->parameters[i].value,
                               i + 1 < scope->parameter_count ? ", " : "; ");

    if (lan_level_ignores_time(verdict->level)) g_string_append(text, "time is ignored");
    else if (scope->step > 0)
        g_string_append_printf(text, "the fixed-step clock of %s", real_numeral(scope->step).text);
    else g_string_append(text, "the next-event clock");
    if (scope->longest_tokens)
        g_string_append_printf(
            text, "; runs of up to time %s and %" PRId64 " tokens on a channel",
            real_numeral(scope->longest_time < 100 ? scope->longest_time : floor(scope->longest_time)).text,
            scope->longest_tokens);
    g_string_append_c(text, '\n');

    if (scope->failed_runs)
        g_string_append_printf(text, "%u of %u runs ended in an error, the first %s\n", scope->failed_runs,
                               verdict->runs, scope->failure);
    append_values(text, "No difference was found with ", scope->agreeing);
    if (scope->agreeing.count) g_string_append(text, ".\n");
    append_values(text, "But they DIFFER with ", scope->differing);
    if (scope->differing.count) g_string_append(text, ".\n");
}

static void append_agreement_in_law(GString *text, const LanVerdict *verdict) {
    if (verdict->proved)
        g_string_append_printf(text,
                               "equivalent in distribution, proved: their Markov chains, with %" PRId64
                               " states in all, give one law if rates within a share of 1e-9 are the same\n",
                               verdict->compared);
    else
        g_string_append_printf(text, "equivalent %s, on %" PRId64 " entries in %u replications\n",
                               verdict->reason ? "as far as sampling shows"
                                               : "within the tolerance, with 95% confidence",
                               verdict->compared, verdict->runs);
}

char *lan_verdict_text(const LanVerdict *verdict, const char *first_name, const char *second_name) {
    if (!verdict) return nullptr;

    const char *const names[] = {first_name ? first_name : "first", second_name ? second_name : "second"};
    GString *text = g_string_new(nullptr);
    if (verdict->verdict == LAN_DIFFERENT) append_witness(text, verdict, names);
    else if (verdict->verdict == LAN_INCONCLUSIVE) g_string_append_printf(text, "inconclusive: %s\n", verdict->reason);
    else if (lan_level_ignores_time(verdict->level))
        g_string_append_printf(text, "equivalent, proved over all %" PRId64 " markings of the two nets\n",
                               verdict->compared);
    else if (verdict->level == LAN_DISTRIBUTION) append_agreement_in_law(text, verdict);
    else if (verdict->proved) g_string_append_printf(text, "equivalent, proved%s\n", proof_in_words(verdict->proof));
    else
        g_string_append_printf(text, "equivalent on what was compared: %" PRId64 " entries in %u run%s\n",
                               verdict->compared, verdict->runs, verdict->runs == 1 ? "" : "s");
    if (verdict->verdict == LAN_EQUIVALENT && verdict->reason)
        g_string_append_printf(text, "Note: %s.\n", verdict->reason);

    append_pairs(text, verdict, names);
    append_scope(text, verdict);
    for (int side = 0; side < 2 && verdict->verdict != LAN_DIFFERENT && !verdict->proved; side++)
        append_coverage(text, &verdict->nets[side], names[side]);
    return g_string_free(text, false);
}
