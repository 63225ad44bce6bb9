/* Applies rules until none helps. Each round tries the rules for the whole net, then works off a list of elements, to
 * which every change adds its neighbours. The last round changes nothing, so the result is a fixed point. */
#include "transforms/optimizer.h"

#include "transforms/rules.h"

typedef struct {
    Rewrite *rewrite;
    Steps steps;
    bool settled; /* the latest round changed nothing */
} Optimizer;

static bool try_rule(Optimizer *optimizer, const Rule *rule, Element *subject) {
    Rewrite *rewrite = optimizer->rewrite;
    if ((rule->waits && !optimizer->settled) || !rule_is_for(rule, subject) || !may_change(rewrite, subject) ||
        !rewrite_apply(rewrite, rule->apply, subject))
        return false;
    PUSH(rewrite->net->arena, optimizer->steps,
         (LanStep){rule->facts.name, subject ? subject->name : NULL, {rewrite->touched.items, rewrite->touched.count}});
    return true;
}

static bool run_round(Optimizer *optimizer) {
    uint32_t steps = optimizer->steps.count;
    for (const Rule *rule = rules; rule->apply; rule++) try_rule(optimizer, rule, NULL);
    rewrite_refresh(optimizer->rewrite);
    for (Element *subject; !optimizer->rewrite->error && (subject = rewrite_next(optimizer->rewrite));)
        for (const Rule *rule = rules; rule->apply && !try_rule(optimizer, rule, subject);) rule++;
    return optimizer->steps.count > steps && !optimizer->rewrite->error;
}

void optimize_rewrite(Rewrite *rewrite, Steps *steps) {
    Optimizer optimizer = {.rewrite = rewrite};
    for (bool changed; ((changed = run_round(&optimizer)) || !optimizer.settled) && !rewrite->error;)
        optimizer.settled = !changed;
    if (steps) *steps = optimizer.steps;
}

LanOptimized *lan_optimize(const LanNet *net, const LanOptimizeOptions *options, LanError **error) {
    if (options && options->preserve == LAN_TRACES) {
        fail(error, NOWHERE, "there are no rules for the level `traces`\nuse --preserve exact");
        return NULL;
    }
    Rewrite *rewrite = rewrite_begin(net);
    rewrite->fixed_step = options && options->fixed_step;
    Steps steps = {0};
    optimize_rewrite(rewrite, &steps);
    *error = g_steal_pointer(&rewrite->error);
    Net *result = rewrite_end(rewrite);
    if (*error) {
        lan_net_free(result);
        return NULL;
    }
    LanOptimized *optimized = NEW(result->arena, LanOptimized);
    *optimized = (LanOptimized){result, steps.items, steps.count};
    return optimized;
}

void lan_optimized_free(LanOptimized *optimized) {
    if (optimized) lan_net_free(optimized->net);
}
