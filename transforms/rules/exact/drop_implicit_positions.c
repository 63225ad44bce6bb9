/* Drops the positions that never hold an event back, such as the second of two that always hold the same.
 *
 * The state equation shows that the position has enough tokens whenever the event's other positions have. Nothing reads
 * it, it is never full, and no event looks at its tokens, so every event is enabled just when it was. */
#include "transforms/rules/conditions.h"
#include "transforms/rules/rules.h"

static bool picks_from(const Element *event, const Element *position) {
    EACH (arc, event->from)
        if (arc.position == position && arc.where) return true;
    return event->match;
}

static bool is_only_counted(Rewrite *rewrite, const Element *position) {
    if (position->port || element_capacity(position) != UNLIMITED || is_read(rewrite->uses, position)) return false;

    EACH_USE (use, rewrite->uses, position, USE_TAKES) {
        const Element *event = use->user;
        if (picks_from(event, position) || may_give_working_token(rewrite, event, position)) return false;

        bool needs_an_arc = event->kind == ELEMENT_ACTIVITY && !event->capacity;
        if (needs_an_arc && !arcs_without(rewrite->scratch, event->from, position).count) return false;
    }
    return true;
}

bool drop_implicit_positions(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    for (uint32_t id = rewrite->net->elements.count; id-- > 0;) {
        Element *position = rewrite->net->elements.items[id];
        if (!is_present(rewrite->net, position) || !is_position(position) || !is_only_counted(rewrite, position))
            continue;

        const LinearFacts *facts = rewrite_linear_facts(rewrite);
        uint32_t place = (uint32_t)facts->incidence->place_of[id];
        if (!facts->bounds || !place_is_implicit(facts->bounds, place)) continue;

        bounds_ignore(facts->bounds, place);
        rewrite_remove_with_arcs(rewrite, position);
    }
    return rewrite->touched.count || decline(rewrite, "every position may hold an event back, or is looked at");
}
