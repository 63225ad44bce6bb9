/* Applies rules until none helps. Each round tries the rules for the whole net, then works off a list of elements, to
 * which every change adds its neighbours. When a round changes nothing, the rules that wait get their turn, one by one,
 * until one of them applies. None does at the end, so the result is a fixed point. progress.h says why there is an end.
 */
#include "transforms/optimizer/optimizer.h"

#include "model/requirements.h"
#include "model/validate.h"
#include "transforms/optimizer/audit.h"

/* S is worked out afresh after each step, for this many elements in all. */
enum { EXPLAINING_BUDGET = 10000000 };

enum { MOST_OBSTACLES = 10, LARGE_FOLD = 5 };

typedef VECTOR(const Rule *) Rules;

typedef struct {
    Rewrite *rewrite;
    const Rule *table;
    Rules turns[LAN_ELEMENT_KINDS]; /* those that this round tries at each kind of element */
    Steps steps;
    double complexity;
    int64_t explaining_budget;
} Optimizer;

static double explained_complexity(Optimizer *optimizer) {
    Rewrite *rewrite = optimizer->rewrite;
    if (!rewrite->seeks_prospects || rewrite->error) return NAN;

    optimizer->explaining_budget -= rewrite->net->elements.count;
    return optimizer->explaining_budget < 0 ? NAN : rewrite_complexity(rewrite, &rewrite->error);
}

static bool try_rule(Optimizer *optimizer, const Rule *rule, Element *subject) {
    Rewrite *rewrite = optimizer->rewrite;
    if (why_not_suited(rule, rewrite) || !may_change(rewrite, subject)) return false;

    rewrite->prospect.rule = rule->facts.name;
    rewrite->emptied = nullptr;
    if (!rule_apply(rule, rewrite, subject)) return false;

    double before = optimizer->complexity;
    optimizer->complexity = explained_complexity(optimizer);
    PUSH(rewrite->net->arena, optimizer->steps,
         (LanStep){rule->facts.name,
                   subject ? subject->name : nullptr,
                   {rewrite->touched.items, rewrite->touched.count},
                   optimizer->complexity - before,
                   rewrite->emptied});
    if (rewrite->show_step && !rewrite->error)
        rewrite->show_step(rewrite->context, rewrite->net, &LAST(optimizer->steps));
    return true;
}

static bool has_turn(const Rule *rule, const Rule *only, unsigned subjects) {
    return rule->subjects & subjects && (only ? rule == only : !rule_waits_at(rule, subjects));
}

/* Sorts the rules out once, since most are not for any given element. */
static void work_off_list(Optimizer *optimizer, const Rule *only) {
    Rewrite *rewrite = optimizer->rewrite;
    for (ElementKind kind = 0; kind <= ELEMENT_REGISTER; kind++) {
        optimizer->turns[kind].count = 0;
        for (const Rule *rule = optimizer->table; rule->apply; rule++)
            if (has_turn(rule, only, 1U << kind)) PUSH(rewrite->arena, optimizer->turns[kind], rule);
    }

    for (Element *subject = rewrite_next(rewrite); subject; subject = rewrite_next(rewrite)) {
        Rules turns = optimizer->turns[subject->kind];
        EACH (rule, turns)
            if (try_rule(optimizer, rule, subject)) break;
    }
}

/* With the one rule, or else with all that do not wait. Returns whether any applied. */
static bool run_round(Optimizer *optimizer, const Rule *only) {
    uint32_t steps = optimizer->steps.count;
    if (!only || only->subjects != AT_NET) rewrite_refresh(optimizer->rewrite);

    for (const Rule *rule = optimizer->table; rule->apply; rule++)
        if (has_turn(rule, only, AT_NET)) try_rule(optimizer, rule, nullptr);
    work_off_list(optimizer, only);
    return optimizer->steps.count > steps;
}

/* What stops a fold counts only once the rules before it have nothing left to do. */
static void settle(Optimizer *optimizer) {
    Rewrite *rewrite = optimizer->rewrite;
    Prospect best = rewrite->best_prospect;
    bool changed = true;
    while (changed && !rewrite->error) {
        rewrite->best_prospect = best;
        changed = run_round(optimizer, nullptr);
    }
}

static bool run_waiting_rule(Optimizer *optimizer) {
    for (const Rule *rule = optimizer->table; rule->apply && !optimizer->rewrite->error; rule++) {
        bool suits_goal = optimizer->rewrite->goal == LAN_FOR_SPEED ? !rule->is_for_size : !rule->is_for_speed;
        bool is_next = rule->waits && suits_goal && !why_not_suited(rule, optimizer->rewrite);
        if (is_next && run_round(optimizer, rule)) return true;
    }
    return false;
}

void optimize_rewrite(Rewrite *rewrite, const Rule *table, Steps *steps) {
    Optimizer optimizer = {rewrite, table, .explaining_budget = EXPLAINING_BUDGET};
    optimizer.complexity = explained_complexity(&optimizer);

    bool changed = true;
    while (changed) {
        settle(&optimizer);
        changed = run_waiting_rule(&optimizer);
    }

    audit_whole_net(rewrite);
    if (steps) *steps = optimizer.steps;
}

static void describe_prospect(GString *text, Prospect prospect) {
    g_string_append_printf(text, "%s%s could fold %u elements at `%s` into one, but %s", text->len ? ".\n" : "",
                           prospect.rule, prospect.elements, prospect.subject, prospect.reason);
}

static bool is_still_blocked(const Rewrite *rewrite, const BlockedLine *line) {
    uint32_t events = 0;
    EACH (member, line->members) events += is_event(member) && is_present(rewrite->net, member);
    return events > 1;
}

/* The largest fold is named whatever its size. */
static const char *describe_obstacle(const Rewrite *rewrite) {
    VECTOR(Prospect) lines = {};
    EACH_AT (line, rewrite->blocked_lines)
        if (lines.count < MOST_OBSTACLES && is_still_blocked(rewrite, line))
            PUSH(rewrite->arena, lines, line->prospect);

    g_autoptr(GString) text = g_string_new(nullptr);
    if (rewrite->best_prospect.elements > (lines.count ? lines.items[0].elements : 0))
        describe_prospect(text, rewrite->best_prospect);
    EACH (line, lines)
        if (!text->len || line.elements >= LARGE_FOLD) describe_prospect(text, line);
    return text->len ? arena_join(rewrite->net->arena, "", text->str) : nullptr;
}

LanOptimized *lan_optimize(const LanNet *net, const LanOptimizeOptions *options, LanError **error) {
    static const LanOptimizeOptions defaults = {};
    if (!options) options = &defaults;
    if (!is_given(net, "net", error) || !is_level(options->preserve, error)) return nullptr;
    if ((unsigned)options->goal > LAN_FOR_SPEED) {
        fail(error, NOWHERE, "there is no goal %d to optimize for", (int)options->goal);
        return nullptr;
    }
    if (!lan_level_ignores_time(options->preserve) && !has_timing(net, error)) return nullptr;
    if (options->fixed_step && !allows_fixed_step(net, error)) return nullptr;

    Rewrite *rewrite = rewrite_begin(net);
    rewrite->level = options->preserve;
    rewrite->goal = options->goal;
    rewrite->may_add_errors = options->may_add_errors && options->goal == LAN_FOR_SPEED;
    rewrite->rewrites_only = options->rewrite_only;
    rewrite->fixed_step = options->fixed_step;
    rewrite->seeks_prospects = options->explain;
    rewrite->show_step = options->show_step;
    rewrite->context = options->context;
    if (rewrite->show_step) rewrite->show_step(rewrite->context, rewrite->net, nullptr);

    Steps steps = {};
    optimize_rewrite(rewrite, rules, &steps);
    if (rewrite->error) {
        *error = g_steal_pointer(&rewrite->error);
        rewrite_abandon(rewrite);
        return nullptr;
    }

    const char *obstacle = describe_obstacle(rewrite);
    Net *result = rewrite_end(rewrite);
    if (is_validating() && !validate_net(result, "optimize", error)) {
        lan_net_free(result);
        return nullptr;
    }

    LanOptimized *optimized = NEW(result->arena, LanOptimized);
    *optimized = (LanOptimized){result, steps.items, steps.count, obstacle, *options};
    return optimized;
}

void lan_optimized_free(LanOptimized *optimized) {
    if (optimized) lan_net_free(optimized->net);
}
