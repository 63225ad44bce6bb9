/* Replaces a count in a `rate`, a watch or a `stop` by its value, where it has only one.
 *
 * A position that no event changes has its initial tokens. All three are read with the net at rest, so a position whose
 * takers need nothing else is empty. A rate is read only while its transition is enabled, so a position that cannot
 * hold more than that takes has just those. The position is then often implicit, or can be eliminated. */
#include "analyzer/effects/races.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/rules.h"

typedef struct {
    Rewrite *rewrite;
    const Element *transition; /* Null for a watch or a `stop` */
    bool changed;
} Settling;

static bool never_changes(Rewrite *rewrite, const Element *position) {
    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
        EACH_USE (use, rewrite->uses, position, kind) {
            int64_t taken = tokens_moved(use->user->from, position);
            if (use->user->kind != ELEMENT_TRANSITION) return false;
            if (taken == NOT_FIXED || taken != tokens_moved(use->user->to, position)) return false;
        }
    }
    return !is_port(position);
}

/* For a count: 0 unless the transition takes from that position. */
static int64_t least_count(const Settling *settling, const Expression *node) {
    return settling->transition ? MAX(tokens_moved(settling->transition->from, node->element), 0) : 0;
}

static bool is_never_below(const Settling *settling, const Expression *node, const Expression *limit) {
    return is_constant(limit) && node->op == OP_COUNT && least_count(settling, node) >= limit->value.integer;
}

static const Expression *settled(const Settling *settling, const Expression *node) {
    Rewrite *rewrite = settling->rewrite;
    if (node->op == OP_MIN) {
        for (int side = 0; side < 2; side++)
            if (is_never_below(settling, node->operands[side], node->operands[!side])) return node->operands[!side];
    }
    if (node->op != OP_COUNT || !is_position(node->element)) return node;

    const Element *position = node->element;
    if (never_changes(rewrite, position)) return make_int(&rewrite->builder, marking_size(&position->initial));
    if (has_plain_choice(rewrite->uses, position)) return make_int(&rewrite->builder, 0);

    int64_t least = least_count(settling, node);
    return least && most_tokens(rewrite, position) == least ? make_int(&rewrite->builder, least) : node;
}

static const Expression *settle(void *context, const Expression *node) {
    Settling *settling = context;
    const Expression *result = settled(settling, node);
    settling->changed |= result != node;
    return result;
}

bool settle_counts(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Settling watches = {rewrite};
    map_watches_and_stops(&rewrite->builder, settle, &watches);
    if (watches.changed) rewrite_changed_watches_or_stops(rewrite);

    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    EACH (transition, events) {
        const Expression *rate =
            map_expression(&rewrite->builder, transition->rate, settle, &(Settling){rewrite, transition});
        if (rate == transition->rate) continue; /* as it is where there is none */
        if (is_constant(rate) && !(rate->value.real >= 0 && suits_clock(rewrite, rate, 1))) continue;

        transition->rate = rate;
        rewrite_changed(rewrite, transition);
    }
    return watches.changed || rewrite->touched.count ||
           decline(rewrite, "each count in a rate or a watch can have several values");
}
