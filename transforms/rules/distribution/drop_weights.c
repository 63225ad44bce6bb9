/* Drops the weight of an event that has no rival.
 *
 * The only member of a group at its priority is never drawn against another, and a positive weight never disables it.
 * So it fires in its turn, as an event without a weight does. */
#include "analyzer/effects/races.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/distribution/events.h"
#include "transforms/rules/rules.h"

/* A weight is read only once the event has its tokens. count_copies.c makes multiples of their count. */
static bool has_positive_weight(const Element *event) {
    const Expression *weight = event->weight;
    if (weight->op != OP_MULTIPLY) return has_plain_weight(event);

    const Expression *factor = weight->operands[0], *count = weight->operands[1];
    if (count->op == OP_TO_REAL) count = count->operands[0];
    return is_constant(factor) && factor->value.real > 0 && count->op == OP_COUNT &&
           tokens_moved(event->from, count->element) > 0;
}

bool drop_weights(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Arena *scratch = rewrite->scratch;
    GHashTable *seen = arena_name_table(scratch), *contested = arena_name_table(scratch);
    Elements members = weighted_events(rewrite);
    EACH (event, members) {
        const char *choice = choice_name(scratch, event);
        if (!g_hash_table_add(seen, (void *)choice)) g_hash_table_add(contested, (void *)choice);
    }

    EACH (event, members) {
        if (!has_positive_weight(event)) continue;
        if (g_hash_table_contains(contested, choice_name(scratch, event))) continue;

        event->weight = nullptr;
        event->group = nullptr;
        rewrite_changed(rewrite, event);
    }
    return rewrite->touched.count || decline(rewrite, "each weight has a rival, or can disable its event");
}
