/* Applying rules one at a time. */
#include "transforms/optimizer/audit.h"
#include "transforms/rules/rules.h"

#include <assert.h>

struct LanRewriter {
    Rewrite *rewrite;
    GHashTable *names;
    uint32_t named; /* how many elements are in `names` */
    LanLevel untimed_level;
};

LanRewriter *lan_rewriter_new(const LanNet *net) {
    if (!net) return nullptr;

    Rewrite *rewrite = rewrite_begin(net);
    LanRewriter *rewriter = NEW(rewrite->arena, LanRewriter);
    *rewriter = (LanRewriter){rewrite, arena_name_table(rewrite->arena), 0, LAN_TRACES};
    rewrite->explains = true;
    return rewriter;
}

void lan_rewriter_keep_divergence(LanRewriter *rewriter) {
    if (rewriter) rewriter->untimed_level = LAN_DIVERGENCE;
}

/* There is no way to return an internal error from here. */
LanNet *lan_rewriter_finish(LanRewriter *rewriter) {
    if (!rewriter) return nullptr;

    Rewrite *rewrite = rewriter->rewrite;
    if (!rewrite->has_fault) {
        audit_whole_net(rewrite);
        assert(!rewrite->has_fault);
    }
    return rewrite_end(rewrite);
}

static const Rule *find_rule(const char *name, LanError **error) {
    Suggestion suggestion = {.wanted = name};
    for (const Rule *rule = rules; rule->apply; rule++) {
        if (g_str_equal(rule->facts.name, name)) return rule;
        suggestion_offer(&suggestion, rule->facts.name);
    }

    fail_unknown(error, NOWHERE, "rule", &suggestion, "`rules` lists them");
    return nullptr;
}

static Element *find_subject(LanRewriter *rewriter, const char *name, LanError **error) {
    const Net *net = rewriter->rewrite->net;
    Elements elements = net->elements;
    for (; rewriter->named < elements.count; rewriter->named++)
        g_hash_table_insert(rewriter->names, (void *)elements.items[rewriter->named]->name,
                            elements.items[rewriter->named]);

    Element *subject = g_hash_table_lookup(rewriter->names, name);
    if (subject && is_present(net, subject)) return subject;

    Suggestion suggestion = {.wanted = name};
    EACH_PRESENT (element, net) suggestion_offer(&suggestion, element->name);
    fail_unknown(error, NOWHERE, "element", &suggestion, "an earlier step may have removed it");
    return nullptr;
}

/* The facts are kept on the safe side between refreshes, so only a refusal needs fresh ones. */
static bool apply_at(Rewrite *rewrite, const Rule *rule, Element *subject) {
    if (rule_apply(rule, rewrite, subject)) return true;
    rewrite_refresh(rewrite);
    return rule_apply(rule, rewrite, subject);
}

static bool apply_everywhere(Rewrite *rewrite, const Rule *rule) {
    bool applied = false;
    rewrite_refresh(rewrite);
    for (Element *subject = rewrite_next(rewrite); subject; subject = rewrite_next(rewrite))
        applied |= rule_is_for(rule, subject) && rule_apply(rule, rewrite, subject);
    return applied || decline(rewrite, "there is no element at which it applies; name one to see why");
}

static bool refuse_subject(const Rewrite *rewrite, const Rule *rule, const Element *subject, LanError **error) {
    const char *keyword = is_port(subject) ? element_keyword(subject)
                                           : lan_element_kind_name((LanElementKind)final_kind(rewrite, subject));
    return fail(error, subject->location, "%s is not a rule for %s `%s`\n%s", rule->facts.name, keyword, subject->name,
                rule->facts.summary);
}

/* Returns whether that was a step. */
static bool prepare_for_traces(Rewrite *rewrite, LanLevel level) {
    const Rule *rule = rules;
    while (rule->lowers != MEASURE_TIMING) rule++;

    bool has_old_facts = rewrite->untimed && rewrite->level != level;
    rewrite->level = level;
    if (has_old_facts) rewrite_refresh(rewrite);
    return rule_apply(rule, rewrite, nullptr);
}

static bool apply_rule(Rewrite *rewrite, const Rule *rule, Element *subject, LanError **error) {
    const char *name = rule->facts.name;
    if (why_not_suited(rule, rewrite)) rewrite_refresh(rewrite);
    if (why_not_suited(rule, rewrite))
        return fail(error, NOWHERE, "%s declined: %s", name, why_not_suited(rule, rewrite));

    bool applied = rule_is_for(rule, subject) ? apply_at(rewrite, rule, subject) : apply_everywhere(rewrite, rule);
    *error = g_steal_pointer(&rewrite->error);
    if (applied || *error) return !*error;

    if (subject) return fail(error, subject->location, "%s declined at `%s`: %s", name, subject->name, rewrite->reason);
    return fail(error, NOWHERE, "%s declined: %s", name, rewrite->reason);
}

bool lan_rewriter_apply(LanRewriter *rewriter, const char *name, const char *subject_name, LanError **error) {
    if (!is_given(rewriter, "rewriter", error) || !is_given(name, "rule's name", error)) return false;

    Rewrite *rewrite = rewriter->rewrite;
    const Rule *rule = find_rule(name, error);
    Element *subject = rule && subject_name ? find_subject(rewriter, subject_name, error) : nullptr;
    if (!rule || *error) return false;
    if (subject && !rule_is_for(rule, subject)) return refuse_subject(rewrite, rule, subject, error);

    bool for_traces =
        rule->facts.level == LAN_TRACES || lan_level_ignores_time(rewrite->level) || rewrite->net->untimed;
    bool forgot_timing = for_traces && prepare_for_traces(rewrite, rewriter->untimed_level);
    *error = g_steal_pointer(&rewrite->error);
    if (*error) return false;
    if (forgot_timing && rule->lowers == MEASURE_TIMING) return true;

    if (rule->facts.level == LAN_DISTRIBUTION && !for_traces) {
        rewrite->level = LAN_DISTRIBUTION;
        rewrite_refresh(rewrite);
    }

    if (subject && !is_present(rewrite->net, subject))
        return fail(error, subject->location, "%s declined at `%s`: it went with the timing", name, subject->name);
    return apply_rule(rewrite, rule, subject, error);
}
