/* Makes a place of a queue that never holds two tokens.
 *
 * A place is a queue with the capacity 1. Either the queue has that capacity, or it would never bind. */
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/rules.h"

static bool can_be_place(Rewrite *rewrite, const Element *queue) {
    if (final_kind(rewrite, queue) != ELEMENT_QUEUE || queue->port || queue->lifo || queue->key) return false;
    if (queue->required[REQUIRE_UNBLOCKED] || queue->required[REQUIRE_PRIVATE]) return false;
    if (element_capacity(queue) != UNLIMITED) return element_capacity(queue) == 1;

    /* An arc that reads variables may not lead to a place. Its count varies, so its queue has no bound. */
    return most_tokens(rewrite, queue) <= 1;
}

bool queue_to_place(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    EACH_PRESENT (queue, rewrite->net) {
        if (!can_be_place(rewrite, queue)) continue;
        if (!spend_allowance(rewrite)) return false;

        if (element_capacity(queue) == 1) queue->kind = ELEMENT_PLACE;
        else set_roomy(rewrite, queue, true);
        queue->capacity = nullptr;
        rewrite_changed(rewrite, queue);
    }
    return rewrite->touched.count || decline(rewrite, "no plain queue is known to hold at most one token");
}
