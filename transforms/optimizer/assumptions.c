#include "transforms/optimizer/assumptions.h"

/* Moving an event is right only if what it puts into has room, and if nothing outside sees when it takes. */
static void require_of_neighbours(const Rewrite *rewrite, const Element *event) {
    EACH (arc, event->to)
        if (arc.position->kind == ELEMENT_QUEUE && !arc.position->capacity)
            arc.position->required[REQUIRE_UNBLOCKED] = true;
    EACH (arc, event->from)
        if (is_input(arc.position) && !rewrite->region) arc.position->required[REQUIRE_PRIVATE] = true;
}

/* The seal says all that the other requirements would. */
static void seal(Element *element) {
    for (Requirement requirement = 0; requirement < REQUIREMENTS; requirement++)
        element->required[requirement] = requirement == REQUIRE_SEALED;
}

void record_assumptions(Rewrite *rewrite) {
    Net *net = rewrite->net;
    net->resamplings += rewrite->resampled;
    net->is_rewritten = true;
    net->keeps_divergence = rewrite->level == LAN_DIVERGENCE;
    if ((rewrite->added_delays || rewrite->resampled) && !net->requires_next_event_clock) {
        net->requires_next_event_clock = true;
        net->clock_required_at = net->location;
    }

    EACH_PRESENT (event, net)
        if (rewrite->moved_events && is_event(event) && may_change(rewrite, event))
            require_of_neighbours(rewrite, event);

    /* The rules that reason about the whole net do not work on a region. */
    if (!rewrite->applied_rules || rewrite->region) return;
    bool reordered = rewrite->moved_events && rewrite->shows_ties;
    EACH_PRESENT (element, net)
        if (!is_port(element) || reordered) seal(element);
}
