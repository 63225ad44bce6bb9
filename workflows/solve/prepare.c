#include "transforms/optimizer/optimizer.h"
#include "workflows/solve/solve.h"

static Net *ended(Rewrite *rewrite, LanError **error) {
    if (!rewrite->error) return rewrite_end(rewrite);

    if (!*error) *error = g_steal_pointer(&rewrite->error);
    rewrite_abandon(rewrite);
    return nullptr;
}

/* The other rules would change what the user knows as a state, or bring in the clock. */
Net *sliced(const Net *net, LanError **error) {
    Rule table[3] = {};
    size_t count = 0;
    for (const Rule *rule = rules; rule->apply; rule++)
        if (g_str_equal(rule->facts.name, "drop-unobserved") || g_str_equal(rule->facts.name, "fold-constants"))
            table[count++] = *rule;

    Rewrite *rewrite = rewrite_begin(net);
    optimize_rewrite(rewrite, table, nullptr);
    return ended(rewrite, error);
}

const char *probe_name(const Net *net) {
    for (uint32_t number = net->channels.count;; number++) {
        const char *name = arena_printf(net->arena, PROBE_PREFIX "%u", number);
        if (!net_find_channel(net, name) && !net_find_element(net, name)) return name;
    }
}

Channel *add_probe(Net *net, const Expression *watched) {
    Channel *probe =
        net_add_channel(net, watched ? LAN_CHANNEL_WATCH : LAN_CHANNEL_OBSERVE, probe_name(net), net->location);
    probe->watched = watched;
    probe->type = TYPE_INT;
    return probe;
}

Net *in_markov_form(const Net *original, LanError **error) {
    Net *net = ended(rewrite_begin(original), error);
    if (net) put_in_markov_form(net, error);
    return net;
}
