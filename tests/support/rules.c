#include "tests/support/rules.h"

#include "transforms/rules/rules.h"

static const Rule *rule_named(const char *name) {
    const Rule *rule = rules;
    while (!g_str_equal(rule->facts.name, name)) rule++;
    return rule;
}

/* Returns the result, or null and the reason. */
static Net *apply(const char *name, const char *subject, const Net *net, const char *outsider, const char **reason) {
    const Rule *rule = rule_named(name);
    Rewrite *rewrite = rewrite_begin(net);
    rewrite->explains = true;
    bool *region = NEW_ARRAY(test_arena(), bool, net->elements.count);
    EACH (element, rewrite->net->elements) region[element->id] = g_strcmp0(element->name, outsider);
    rewrite_confine(rewrite, outsider ? region : nullptr);
    rewrite->attempt.may_raise_complexity = rule->may_raise_complexity;
    bool applied = rewrite_apply(rewrite, rule->apply, subject ? net_find_element(rewrite->net, subject) : nullptr);
    assert_no_error(rewrite->error);
    *reason = text("%s", applied ? "" : rewrite->reason);
    Net *result = arena_own(test_arena(), rewrite_end(rewrite), (GDestroyNotify)lan_net_free);
    return applied ? result : nullptr;
}

const char *assert_fires(const char *rule, const char *subject, const Net *net) {
    const char *reason = nullptr;
    const Net *result = apply(rule, subject, net, nullptr, &reason);
    if (!result) FAIL("%s declined: %s\n%s", rule, reason, written(net));
    const char *expected = reaction(net, LAN_ENGINE_SCAN, 200);
    assert_true(*expected && !g_str_has_prefix(expected, "error"));
    assert_string_equal(reaction(parse(written(result)), LAN_ENGINE_SCAN, 200), expected);
    return written(result);
}

void assert_declines(const char *rule, const char *subject, const char *source, const char *reason) {
    const char *given = nullptr;
    if (apply(rule, subject, parse(source), nullptr, &given)) FAIL("%s fired on:\n%s", rule, source);
    assert_contains(given, reason);
}

void assert_keeps_out(const char *rule, const char *subject, const char *source, const char *outsider) {
    const char *given = nullptr;
    if (apply(rule, subject, parse(source), outsider, &given)) FAIL("%s changed `%s` in:\n%s", rule, outsider, source);
    assert_contains(given, "outside the subnet");
}

void assert_spends_allowance(const char *rule, const char *source) {
    for (uint32_t allowance = 0; allowance <= 1; allowance++) {
        Rewrite *rewrite = rewrite_begin(parse(source));
        rewrite->allowance = allowance;
        assert_int_equal(rule_apply(rule_named(rule), rewrite, nullptr), allowance);
        assert_no_error(rewrite->error);
        rewrite_abandon(rewrite);
    }
}
