/* Divides the weights of a place's arcs by their greatest common divisor, and its tokens too, rounding down.
 *
 * Tokens come and go in multiples of the divisor, so the remainder is never used.
 *
 * The firing sequences stay, and so does divergence. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

static int64_t divisor_of(Arcs arcs, const Element *place, int64_t divisor) {
    EACH (arc, arcs)
        if (arc.position == place) divisor = greatest_divisor(divisor, arc.count->value.integer);
    return divisor;
}

static void divide(Rewrite *rewrite, Element *user, Arcs arcs, const Element *place, int64_t divisor) {
    EACH_AT (arc, arcs)
        if (arc->position == place) arc->count = make_int(&rewrite->builder, arc->count->value.integer / divisor);
    rewrite_amended(rewrite, user);
}

bool divide_weights(Rewrite *rewrite, Element *subject) {
    if (!is_free_place(rewrite, subject)) return decline(rewrite, "it is read or limited, or an arc of it varies");

    int64_t divisor = 0;
    EACH_USE (use, rewrite->uses, subject, USE_TAKES) divisor = divisor_of(use->user->from, subject, divisor);
    EACH_USE (use, rewrite->uses, subject, USE_PUTS) divisor = divisor_of(use->user->to, subject, divisor);
    if (divisor < 2) return decline(rewrite, "its weights have no common divisor");

    EACH_USE (use, rewrite->uses, subject, USE_TAKES) divide(rewrite, use->user, use->user->from, subject, divisor);
    EACH_USE (use, rewrite->uses, subject, USE_PUTS) divide(rewrite, use->user, use->user->to, subject, divisor);
    set_marking(rewrite, subject, marking_size(&subject->initial) / divisor);
    return true;
}
