/* Applying rules one at a time. */
#include "transforms/rules/rules.h"

struct LanRewriter {
    Rewrite *rewrite;
    GHashTable *names;
    uint32_t named; /* how many elements are in `names` */
};

LanRewriter *lan_rewriter_new(const LanNet *net) {
    if (!net) return NULL;

    Rewrite *rewrite = rewrite_begin(net);
    LanRewriter *rewriter = NEW(rewrite->arena, LanRewriter);
    *rewriter = (LanRewriter){rewrite, arena_name_table(rewrite->arena), 0};
    rewrite->explains = true;
    return rewriter;
}

LanNet *lan_rewriter_finish(LanRewriter *rewriter) { return rewriter ? rewrite_end(rewriter->rewrite) : NULL; }

static const Rule *find_rule(const char *name, LanError **error) {
    Suggestion suggestion = {.wanted = name};
    for (const Rule *rule = rules; rule->apply; rule++) {
        if (g_str_equal(rule->facts.name, name)) return rule;
        suggestion_offer(&suggestion, rule->facts.name);
    }
    fail_unknown(error, NOWHERE, "rule", &suggestion, "`rules` lists them");
    return NULL;
}

static Element *find_subject(LanRewriter *rewriter, const char *name, LanError **error) {
    Elements elements = rewriter->rewrite->net->elements;
    for (; rewriter->named < elements.count; rewriter->named++)
        g_hash_table_insert(rewriter->names, (void *)elements.items[rewriter->named]->name,
                            elements.items[rewriter->named]);
    Element *subject = g_hash_table_lookup(rewriter->names, name);
    if (subject && !subject->removed) return subject;
    Suggestion suggestion = {.wanted = name};
    EACH (element, elements)
        if (!element->removed) suggestion_offer(&suggestion, element->name);
    fail_unknown(error, NOWHERE, "element", &suggestion, "an earlier step may have removed it");
    return NULL;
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
    for (Element *subject; (subject = rewrite_next(rewrite));)
        applied |= rule_is_for(rule, subject) && rule_apply(rule, rewrite, subject);
    return applied || decline(rewrite, "there is no element at which it applies; name one to see why");
}

bool lan_rewriter_apply(LanRewriter *rewriter, const char *name, const char *subject_name, LanError **error) {
    if (!is_given(rewriter, "the rewriter", error) || !is_given(name, "the rule's name", error)) return false;

    Rewrite *rewrite = rewriter->rewrite;
    const Rule *rule = find_rule(name, error);
    Element *subject = rule && subject_name ? find_subject(rewriter, subject_name, error) : NULL;
    if (!rule || *error) return false;
    if (subject && !rule_is_for(rule, subject))
        return fail(error, subject->location, "%s is not a rule for %s `%s`\n%s", name, element_keyword(subject),
                    subject->name, rule->facts.summary);
    if (rule->facts.level == LAN_TRACES || rewrite->net->untimed) rewrite->level = LAN_TRACES;
    bool forgot = rewrite->level == LAN_TRACES && rule_apply(&rules[0], rewrite, NULL);
    if (rewrite->error || (forgot && rule == rules)) return !(*error = g_steal_pointer(&rewrite->error));
    if (why_not_suited(rule, rewrite)) rewrite_refresh(rewrite);
    if (why_not_suited(rule, rewrite))
        return fail(error, NOWHERE, "%s declined: %s", name, why_not_suited(rule, rewrite));
    bool applied = rule_is_for(rule, subject) ? apply_at(rewrite, rule, subject) : apply_everywhere(rewrite, rule);
    *error = g_steal_pointer(&rewrite->error);
    if (!applied && subject)
        return fail(error, subject->location, "%s declined at `%s`: %s", name, subject->name, rewrite->reason);
    return applied ? !*error : fail(error, NOWHERE, "%s declined: %s", name, rewrite->reason);
}
