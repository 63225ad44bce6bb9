/* A verdict in words. */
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
    else if (verdict->proved)
        g_string_append(text, "equivalent, proved: their joint state recurs or comes to an end\n");
    else
        g_string_append_printf(text, "equivalent on what was compared: %" PRId64 " entries in %u run%s\n",
                               verdict->compared, verdict->runs, verdict->runs == 1 ? "" : "s");
    if (verdict->verdict == LAN_EQUIVALENT && verdict->reason)
        g_string_append_printf(text, "Note: %s.\n", verdict->reason);
    for (int side = 0; side < 2 && verdict->verdict != LAN_DIFFERENT; side++)
        append_coverage(text, &verdict->nets[side], names[side]);
    return g_string_free(text, false);
}
