/* Drops the capacities of queues, and the limits on servers, that can never bind.
 *
 * The state equation shows that there is room whenever an event that adds to them has its tokens. That holds for every
 * marking that the net reaches, so all of them can go at once. A single server stays, as it is cheaper to run. */
#include "transforms/rules/rules.h"

static bool has_limit(const Element *element) {
    return element->capacity && (is_position(element) || element_capacity(element) > 1);
}

bool drop_capacities(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    EACH_PRESENT (element, rewrite->net) {
        if (!has_limit(element) || !has_always_room(rewrite, element)) continue;

        element->capacity = nullptr;
        rewrite_changed(rewrite, element);
    }
    return rewrite->touched.count || decline(rewrite, "every capacity may bind");
}
