/* Makes equal gates one, and lets a gate stand for a `when`, `until` or `pause` that repeats its condition.
 *
 * A gate has no state: it means its condition, wherever it is read. */
#include "model/inspect.h"
#include "transforms/rules/conditions.h"
#include "transforms/rules/rules.h"

#include <assert.h>

typedef struct {
    Rewrite *rewrite;
    GHashTable *gates; /* by condition: the first that has it */
    bool changed;
} Merging;

static guint hash_condition(const void *condition) { return expression_hash(condition); }

static gboolean same_condition(const void *a, const void *b) { return expression_equal(a, b); }

static const Expression *read_first_gate(void *context, const Expression *node) {
    Merging *merging = context;
    if (node->op != OP_GATE || is_present(merging->rewrite->net, node->element)) return node;

    Element *first = g_hash_table_lookup(merging->gates, node->element->condition);
    assert(first);
    merging->changed = true;
    return make_read(&merging->rewrite->builder, first);
}

static void name_condition(void *context, Role role, const Expression **slot) {
    Merging *merging = context;
    if (!is_guard(role) || (*slot)->op == OP_GATE || is_constant(*slot)) return;

    Element *gate = g_hash_table_lookup(merging->gates, *slot);
    if (!gate) return;

    *slot = make_read(&merging->rewrite->builder, gate);
    merging->changed = true;
}

bool merge_gates(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    g_autoptr(GHashTable) gates = g_hash_table_new(hash_condition, same_condition);
    EACH_PRESENT (gate, rewrite->net) {
        if (gate->kind != ELEMENT_GATE) continue;
        if (g_hash_table_contains(gates, gate->condition)) rewrite_remove(rewrite, gate);
        else g_hash_table_insert(gates, (void *)gate->condition, gate);
    }

    Merging merging = {rewrite, gates, false};
    EACH_PRESENT (element, rewrite->net) {
        if (!g_hash_table_size(gates)) break; /* only saves time */
        merging.changed = false;
        if (is_event(element)) visit_clauses(element, name_condition, &merging);
        map_element(&rewrite->builder, element, read_first_gate, &merging);
        if (merging.changed) rewrite_changed(rewrite, element);
    }
    if (!rewrite->touched.count) return decline(rewrite, "no gate is repeated");

    map_watches_and_stops(&rewrite->builder, read_first_gate, &merging);
    rewrite_changed_watches_or_stops(rewrite);
    return true;
}
