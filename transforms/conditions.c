#include "transforms/conditions.h"

bool moves_one(Arcs arcs, const Element *position) {
    unsigned count = 0;
    EACH (arc, arcs)
        if (arc.position == position) count += is_integer(arc.count, 1) && !arc.where ? 1 : 2;
    return count == 1;
}

Element *only_user(const Rewrite *rewrite, const Element *position, UseKind kind) {
    return use_count(rewrite->uses, position, kind) == 1 ? uses_of(rewrite->uses, position)->first[kind]->user : NULL;
}

bool is_plain_queue(Rewrite *rewrite, const Element *position) {
    if (position->port)
        return decline(rewrite, "`%s` is an %s", position->name, is_input(position) ? "input" : "output");
    if (element_capacity(position) != UNLIMITED) return decline(rewrite, "`%s` has a capacity", position->name);
    if (position->lifo || position->key) return decline(rewrite, "`%s` reorders its tokens", position->name);
    if (use_count(rewrite->uses, position, USE_TAKES) > 1)
        return decline(rewrite, "others take from `%s` too", position->name);
    return !is_read(rewrite->uses, position) || decline(rewrite, "something reads `%s`", position->name);
}

bool is_plain_link(Rewrite *rewrite, const Element *position) {
    return is_plain_queue(rewrite, position) &&
           (!marking_size(&position->initial) || decline(rewrite, "`%s` starts with tokens", position->name));
}

bool is_plain_stay(Rewrite *rewrite, const Element *activity) {
    if (activity->weight || activity->pause || activity_can_block(activity))
        return decline(rewrite, "something can hold `%s` up", activity->name);
    if (marking_size(&activity->initial)) return decline(rewrite, "`%s` starts with tokens", activity->name);
    return !is_read(rewrite->uses, activity) || decline(rewrite, "something reads `%s`", activity->name);
}

Element *sole_successor(Rewrite *rewrite, const Element *event) {
    const Element *link = event->to.count == 1 ? event->to.items[0].position : NULL;
    if (link && !is_plain_link(rewrite, link)) return NULL;
    Element *next = link ? only_user(rewrite, link, USE_TAKES) : NULL;
    if (next && next->kind == ELEMENT_ACTIVITY && next->from.count == 1 && moves_one(next->from, link) &&
        moves_one(event->to, link) && only_user(rewrite, link, USE_PUTS))
        return next;
    decline(rewrite, "`%s` does not alone feed one activity", event->name);
    return NULL;
}
