/* Applies rules until none helps. Each round tries the rules for the whole net, then works off a list of elements, to
 * which every change adds its neighbours. When a round changes nothing, the rules that wait get their turn, one by one,
 * until one of them applies. None does at the end, so the result is a fixed point. */
#include "transforms/optimizer/optimizer.h"

#include "model/requirements.h"
#include "transforms/rules/rules.h"

/* S is worked out afresh after each step, for this many elements in all. */
enum { EXPLAINING_BUDGET = 10000000 };

typedef struct {
    Rewrite *rewrite;
    Steps steps;
    double complexity;
    int64_t explaining_budget;
} Optimizer;

static double measure(Optimizer *optimizer) {
    Rewrite *rewrite = optimizer->rewrite;
    LanComplexity measured;
    if (!rewrite->seeks_prospects || (optimizer->explaining_budget -= rewrite->net->elements.count) < 0) return NAN;
    return lan_complexity(rewrite->net, NULL, &measured, &rewrite->error) ? measured.complexity : NAN;
}

static bool try_rule(Optimizer *optimizer, const Rule *rule, Element *subject) {
    Rewrite *rewrite = optimizer->rewrite;
    rewrite->prospect.rule = rule->facts.name;
    if (rewrite->error || !rule_is_for(rule, subject) || why_not_suited(rule, rewrite) ||
        !may_change(rewrite, subject) || !rule_apply(rule, rewrite, subject))
        return false;
    double before = optimizer->complexity;
    optimizer->complexity = measure(optimizer);
    PUSH(rewrite->net->arena, optimizer->steps,
         (LanStep){rule->facts.name,
                   subject ? subject->name : NULL,
                   {rewrite->touched.items, rewrite->touched.count},
                   optimizer->complexity - before});
    return true;
}

/* With the one rule, or else with all that do not wait. */
static bool run_round(Optimizer *optimizer, const Rule *only) {
    Rewrite *rewrite = optimizer->rewrite;
    uint32_t steps = optimizer->steps.count;
    const Rule *first = only ? only : rules, *end = only ? only + 1 : rules + rule_count();
    if (!only || only->subjects != AT_NET) rewrite_refresh(rewrite);
    for (const Rule *rule = first; rule < end; rule++)
        if (only || !rule->waits) try_rule(optimizer, rule, NULL);
    for (Element *subject; !rewrite->error && (subject = rewrite_next(rewrite));)
        for (const Rule *rule = first; rule < end; rule++) {
            bool has_turn = only || !rule_waits_at(rule, subject);
            if (has_turn && try_rule(optimizer, rule, subject)) break;
        }
    return optimizer->steps.count > steps;
}

/* What stops a fold counts only once the rules before it have nothing left to do. */
static void settle(Optimizer *optimizer) {
    Rewrite *rewrite = optimizer->rewrite;
    Prospect best = rewrite->best_prospect;
    while (run_round(optimizer, NULL) && !rewrite->error) rewrite->best_prospect = best;
}

static bool run_waiting_rule(Optimizer *optimizer) {
    for (const Rule *rule = rules; rule->apply && !optimizer->rewrite->error; rule++)
        if (rule->waits && !why_not_suited(rule, optimizer->rewrite) && run_round(optimizer, rule)) return true;
    return false;
}

void optimize_rewrite(Rewrite *rewrite, Steps *steps) {
    Optimizer optimizer = {.rewrite = rewrite, .explaining_budget = EXPLAINING_BUDGET};
    optimizer.complexity = measure(&optimizer);
    do settle(&optimizer);
    while (run_waiting_rule(&optimizer));
    if (steps) *steps = optimizer.steps;
}

static const char *describe_obstacle(const Rewrite *rewrite) {
    const Prospect *best = &rewrite->best_prospect;
    return best->elements ? arena_printf(rewrite->net->arena, "%s could fold %u elements at `%s` into one, but %s",
                                         best->rule, best->elements, best->subject, best->reason)
                          : NULL;
}

LanOptimized *lan_optimize(const LanNet *net, const LanOptimizeOptions *options, LanError **error) {
    static const LanOptimizeOptions defaults = {0};
    if (!options) options = &defaults;
    if (!is_given(net, "the net", error) || !is_level(options->preserve, error)) return NULL;
    if (options->preserve != LAN_TRACES && !has_timing(net, error)) return NULL;
    if (options->fixed_step && !allows_fixed_step(net, error)) return NULL;

    Rewrite *rewrite = rewrite_begin(net);
    rewrite->level = options->preserve == LAN_TRACES ? LAN_TRACES : LAN_EXACT;
    rewrite->rewrites_only = options->rewrite_only;
    rewrite->fixed_step = options->fixed_step;
    rewrite->seeks_prospects = options->explain;
    Steps steps = {0};
    optimize_rewrite(rewrite, &steps);
    const char *obstacle = describe_obstacle(rewrite);
    *error = g_steal_pointer(&rewrite->error);
    Net *result = rewrite_end(rewrite);
    if (*error) {
        lan_net_free(result);
        return NULL;
    }
    LanOptimized *optimized = NEW(result->arena, LanOptimized);
    *optimized = (LanOptimized){result, steps.items, steps.count, obstacle};
    return optimized;
}

void lan_optimized_free(LanOptimized *optimized) {
    if (optimized) lan_net_free(optimized->net);
}
