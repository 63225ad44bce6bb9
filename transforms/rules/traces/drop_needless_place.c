/* Drops a place that never holds a transition back: one that nothing takes from, a constant one, or one that always
 * holds at least a fixed multiple of another place, such as its duplicate.
 *
 * With k >= 0, no transition lowers place - k * other, so it is never below its initial value c. Each taker takes at
 * most k times what it takes from the other, plus c. The net then has the same firing sequences without the place.
 *
 * So it keeps divergence too. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

enum { MOST_RIVALS = 8 };

/* k is `scale / divisor`. */
typedef struct {
    const Element *place, *other;
    int64_t scale, divisor;
} Dominance;

static int64_t weight_at(Arcs arcs, const Element *place) {
    int64_t weight = 0;
    EACH (arc, arcs) weight += arc.position == place ? arc.count->value.integer : 0;
    return weight;
}

static int64_t excess(Dominance dominance, Arcs arcs) {
    return dominance.divisor * weight_at(arcs, dominance.place) - dominance.scale * weight_at(arcs, dominance.other);
}

static bool holds_for_users(const Rewrite *rewrite, Dominance dominance, const Element *place, UseKind kind,
                            int64_t margin) {
    EACH_USE (use, rewrite->uses, place, kind) {
        if (!is_countable(use->user)) return false;
        int64_t taken = excess(dominance, use->user->from);
        if (excess(dominance, use->user->to) < taken || (kind == USE_TAKES && taken > margin)) return false;
    }
    return true;
}

static bool holds(const Rewrite *rewrite, Dominance dominance) {
    int64_t others = marking_size(&dominance.other->initial);
    if (others > LARGEST_MARKING) return false;

    int64_t margin = dominance.divisor * marking_size(&dominance.place->initial) - dominance.scale * others;
    return holds_for_users(rewrite, dominance, dominance.place, USE_TAKES, margin) &&
           (!dominance.scale || holds_for_users(rewrite, dominance, dominance.other, USE_PUTS, margin));
}

static bool is_needless(const Rewrite *rewrite, const Element *place) {
    if (holds(rewrite, (Dominance){place, place, 0, 1})) return true;

    Arcs arcs = uses_of(rewrite->uses, place)->first[USE_TAKES]->user->from;
    arcs.count = MIN(arcs.count, MOST_RIVALS);
    EACH (arc, arcs)
        if (arc.position != place && arc.count->value.integer &&
            holds(rewrite, (Dominance){place, arc.position, weight_at(arcs, place), arc.count->value.integer}))
            return true;
    return false;
}

bool drop_needless_place(Rewrite *rewrite, Element *subject) {
    if (!is_free_place(rewrite, subject)) return decline(rewrite, "it is read or limited, or an arc of it varies");
    if (!is_needless(rewrite, subject)) return decline(rewrite, "it may hold a transition back");

    rewrite_remove_with_arcs(rewrite, subject);
    return true;
}
