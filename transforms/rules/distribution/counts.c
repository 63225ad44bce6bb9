#include "transforms/rules/distribution/counts.h"

#include "analyzer/effects/liveness.h"

#include <assert.h>

/* Tokens from outside may carry attributes to an output that the net does not declare. */
static bool may_pass_on_attributes(const Rewrite *rewrite) {
    bool has_output = false;
    EACH (channel, rewrite->net->channels) has_output |= channel->kind == LAN_CHANNEL_OUTPUT;
    return has_output && rewrite->open;
}

const bool *anonymous_holders(Rewrite *rewrite) {
    const Net *net = rewrite->net;
    bool *is_anonymous = NEW_ARRAY(rewrite->scratch, bool, net->elements.count);
    if (may_pass_on_attributes(rewrite)) return is_anonymous;

    const AttributeSet *live = live_attributes(net, rewrite->uses, rewrite->scratch);
    EACH (element, net->elements)
        is_anonymous[element->id] = !memcmp(&live[element->id], &(AttributeSet){}, sizeof *live);
    return is_anonymous;
}

int64_t tokens_moved(Arcs arcs, const Element *position) {
    int64_t total = 0;
    EACH (arc, arcs) {
        if (arc.position != position) continue;
        if (!is_constant(arc.count) || arc.count->value.integer > INT32_MAX || arc.where) return NOT_FIXED;
        total += arc.count->value.integer;
    }
    return total;
}

int64_t most_tokens(Rewrite *rewrite, const Element *position) {
    if (final_kind(rewrite, position) == ELEMENT_PLACE) return 1; /* only saves time */

    const LinearFacts *facts = rewrite_linear_facts(rewrite);
    int32_t place = facts->incidence->place_of[position->id];
    assert(place != NO_PLACE);
    int64_t bound = facts->bounds ? place_bounds(facts->bounds)[place] : UNLIMITED;
    return MIN(bound, element_capacity(position));
}

void set_initial_tokens(Rewrite *rewrite, Element *holder, int64_t count) {
    holder->initial = (Marking){.count = count ? make_int(&rewrite->builder, count) : nullptr};
}

Elements users_of(Rewrite *rewrite, Elements targets, UseKind first, UseKind last) {
    g_autoptr(GHashTable) seen = g_hash_table_new(nullptr, nullptr);
    Elements users = {};
    EACH (target, targets)
        for (UseKind kind = first; kind <= last; kind++)
            EACH_USE (use, rewrite->uses, target, kind)
                if (g_hash_table_add(seen, use->user)) PUSH(rewrite->scratch, users, use->user);
    return users;
}

void map_readers(Rewrite *rewrite, Elements holders, NodeMapper *map, void *context) {
    Elements readers = readers_of(rewrite, holders);
    EACH (reader, readers) {
        if (reader) {
            map_element(&rewrite->builder, reader, map, context);
            rewrite_changed(rewrite, reader);
        } else {
            map_watches_and_stops(&rewrite->builder, map, context);
            rewrite_changed_watches_or_stops(rewrite);
        }
    }
}

static double highest_value(const Expression *node, Resolution resolution) {
    enum { UNKNOWN = 1000 };
    if (is_constant(node)) return fabs(value_as_real(node->value, node->type, resolution));
    if (!node->count) return UNKNOWN;

    const Expression *last = node->operands[node->count - 1];
    double right = highest_value(last, resolution);
    double left = node->count > 1 ? highest_value(node->operands[node->count - 2], resolution) : right;
    switch (node->op) {
    case OP_TO_REAL: return right;
    case OP_MIN: return fmin(left, right);
    case OP_ADD: return left + right;
    case OP_SUBTRACT: return left;
    case OP_MULTIPLY: return left * right;
    case OP_DIVIDE: return is_constant(last) ? left / right : left;
    case OP_IF: return fmax(left, right);
    default: return fmax(UNKNOWN, fmax(left, right));
    }
}

bool suits_clock(Rewrite *rewrite, const Expression *rate, double factor) {
    Resolution resolution = rewrite->net->resolution;
    return exact_ticks(1 / (factor * highest_value(rate, resolution)), resolution) >= FINEST_DELAY ||
           decline(rewrite, "the rate could be too high for the net's `resolution`");
}
