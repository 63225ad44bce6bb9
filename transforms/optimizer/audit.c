#include "transforms/optimizer/audit.h"

#include "model/validate.h"

enum { LARGEST_SMALL_NET = 200 };

struct Audit {
    uint64_t steps, audited_steps; /* so far, and when the whole net was last checked */
    const char *latest_rule;
    double complexity; /* S at that time; NAN if it is unknown, or a rule since then may have raised it */
};

/* It uses the same as `fresh` says, and is used as often. */
static bool has_fresh_uses(const ElementUses *kept, const ElementUses *fresh) {
    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        if (kept->count[kind] != fresh->count[kind]) return false;

    const Use *a = kept->own, *b = fresh->own;
    for (; a && b; a = a->sibling, b = b->sibling)
        if (a->target != b->target || a->kind != b->kind) return false;
    return !a && !b;
}

/* The readers of a changed gate are behind until the next refresh. */
static bool are_uses_exact(const Rewrite *rewrite) { return !rewrite->changed_gates.count; }

static void check_uses(Rewrite *rewrite, const char *culprit) {
    static const char invariant[] = "the uses that are kept up to date equal fresh ones";
    const Uses *kept = rewrite->uses, *fresh = uses_new(rewrite->net, rewrite->scratch);
    EACH (element, rewrite->net->elements)
        if (element->id >= kept->elements.count || !has_fresh_uses(uses_of(kept, element), uses_of(fresh, element)))
            fail_invariant(rewrite->net, element, invariant, culprit, &rewrite->error);
    if (!has_fresh_uses(&kept->net, &fresh->net))
        fail_invariant(rewrite->net, nullptr, invariant, culprit, &rewrite->error);
}

static void check_complexity(Rewrite *rewrite, Audit *audit, const char *culprit) {
    LanError *too_large = nullptr;
    double before = audit->complexity;
    audit->complexity = rewrite_complexity(rewrite, &too_large);
    lan_error_free(too_large);

    if (audit->complexity > before)
        fail_invariant(rewrite->net, nullptr, "S rises only by a rule whose row allows it", culprit, &rewrite->error);
}

static void check_whole_net(Rewrite *rewrite, Audit *audit) {
    uint64_t steps = audit->steps - audit->audited_steps;
    const char *culprit = audit->latest_rule;
    if (steps > 1)
        culprit = arena_printf(rewrite->scratch, "%s or one of the %" G_GUINT64_FORMAT " steps before it", culprit,
                               steps - 1);
    audit->audited_steps = audit->steps;

    if (!validate_net(rewrite->net, culprit, &rewrite->error)) return;
    if (are_uses_exact(rewrite)) check_uses(rewrite, culprit);
    check_complexity(rewrite, audit, culprit);
}

static bool is_used(const Uses *uses, const Element *element) {
    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        if (use_count(uses, element, kind)) return true;
    return false;
}

static void check_changes(Rewrite *rewrite, const char *culprit) {
    const Net *net = rewrite->net;
    EACH (element, rewrite->changes.elements) {
        if (is_present(net, element)) validate_element(net, element, culprit, &rewrite->error);
        else if (are_uses_exact(rewrite) && is_used(rewrite->uses, element))
            fail_invariant(net, element, "nothing uses a removed element", culprit, &rewrite->error);
    }
    if (rewrite->changes.watches_and_stops) validate_watches_and_stops(net, culprit, &rewrite->error);
}

void audit_begin(Rewrite *rewrite) {
    if (!is_validating()) return;

    rewrite->audit = NEW(rewrite->arena, Audit);
    *rewrite->audit = (Audit){.latest_rule = "the start of a rewrite", .complexity = NAN};
    audit_whole_net(rewrite);
}

void audit_step(Rewrite *rewrite) {
    Audit *audit = rewrite->audit;
    if (!audit || rewrite->error) return;

    audit->steps++;
    audit->latest_rule = rewrite->attempt.rule;
    if (rewrite->attempt.may_raise_complexity || rewrite->changes.timing) audit->complexity = NAN;
    check_changes(rewrite, audit->latest_rule);
    rewrite->has_fault = rewrite->error;

    bool is_due = rewrite->net->elements.count <= LARGEST_SMALL_NET || rewrite->changes.timing ||
                  audit->steps >= 2 * audit->audited_steps;
    if (is_due) audit_whole_net(rewrite);
}

void audit_whole_net(Rewrite *rewrite) {
    if (!rewrite->audit || rewrite->error) return;

    check_whole_net(rewrite, rewrite->audit);
    rewrite->has_fault = rewrite->error;
}
