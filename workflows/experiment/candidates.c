#include "workflows/experiment/candidates.h"

#include "engine/experiment/admission.h"
#include "engine/lanes/cost.h"
#include "support/cleanup.h"
#include "transforms/rules/rules.h"

typedef struct {
    Net *net; /* null if no rule helps */
    bool is_folded;
} Candidate;

/* The rules that the fixed-step clock leaves out are just those that work times out ahead. */
static bool works_ahead(const char *rule_name) {
    const Rule *rule = rules;
    while (rule->facts.name && !g_str_equal(rule->facts.name, rule_name)) rule++;
    return rule->adds_delays;
}

static Candidate optimized_copy(const Net *net, LanLevel preserve, bool may_fold) {
    LanOptimizeOptions options = {
        .preserve = preserve, .fixed_step = !may_fold, .goal = LAN_FOR_SPEED, .may_add_errors = true};
    g_autoptr(LanError) ignored = nullptr;
    g_autoptr(LanOptimized) optimized = lan_optimize(net, &options, &ignored);
    if (!optimized) return (Candidate){};

    Candidate candidate = {optimized->step_count ? lan_net_copy(optimized->net) : nullptr};
    for (size_t i = 0; i < optimized->step_count && !candidate.is_folded; i++)
        candidate.is_folded = works_ahead(optimized->steps[i].rule);
    return candidate;
}

Net *fastest_copy(const Net *net, const LanRunOptions *run, LanLevel preserve, bool is_repeatable) {
    if (run->engine.step != 0) return optimized_copy(net, LAN_EXACT, false).net;

    Candidate first = optimized_copy(net, preserve, is_repeatable);
    if (!first.net || !allows_lanes(run) || has_too_many_events(net) || isfinite(cost_in_lanes(first.net, run)))
        return first.net;

    /* Rules may have kept the net out of lanes that gain more than they do. */
    double to_beat = first.is_folded ? cost_when_folded(net, first.net) : 1;
    g_autoptr(LanNet) ordinary = first.net;
    g_autoptr(LanNet) unfolded = first.is_folded ? optimized_copy(net, preserve, false).net : nullptr;
    if (unfolded && cost_in_lanes(unfolded, run) < to_beat) return g_steal_pointer(&unfolded);
    return cost_in_lanes(net, run) < to_beat ? nullptr : g_steal_pointer(&ordinary);
}
