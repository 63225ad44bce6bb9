#include "transforms/rules/traces/token_vectors.h"

#include "model/inspect.h"
#include "model/walk.h"

#include <assert.h>

static bool has_constant_weights(Arcs arcs) {
    EACH (arc, arcs)
        if (!is_constant(arc.count) || arc.count->value.bits > LARGEST_WEIGHT) return false;
    return true;
}

bool is_countable(const Element *event) {
    return event->kind == ELEMENT_TRANSITION && has_constant_weights(event->from) && has_constant_weights(event->to);
}

static Sparse weights_of(Arena *arena, Arcs arcs) {
    Sparse weights = {NEW_ARRAY(arena, Entry, arcs.count), 0, arcs.count};
    bool sorted = true;
    EACH (arc, arcs) {
        sorted &= !weights.count || LAST(weights).index < arc.position->id;
        if (arc.count->value.integer)
            weights.items[weights.count++] = (Entry){arc.position->id, arc.count->value.integer};
    }

    if (!sorted) sparse_tidy(&weights);
    return weights;
}

Transfer transfer_of(Rewrite *rewrite, Element *transition) {
    Transfer transfer = {transition, weights_of(rewrite->scratch, transition->from),
                         weights_of(rewrite->scratch, transition->to)};
    transfer.effect = sparse_sum(rewrite->scratch, transfer.puts, -1, transfer.takes);
    return transfer;
}

Transfers countable_transfers(Rewrite *rewrite) {
    Transfers transfers = {};
    EACH_PRESENT (element, rewrite->net)
        if (is_countable(element)) PUSH(rewrite->scratch, transfers, transfer_of(rewrite, element));
    return transfers;
}

Transfers transfers_at(Rewrite *rewrite, const Element *place, UseKind kind) {
    Transfers transfers = {};
    EACH_USE (use, rewrite->uses, place, kind) PUSH(rewrite->scratch, transfers, transfer_of(rewrite, use->user));
    return transfers;
}

static bool is_unseen(const Rewrite *rewrite, const Element *place) {
    return !place->port && element_capacity(place) == UNLIMITED && !is_read(rewrite->uses, place);
}

bool is_free_place(const Rewrite *rewrite, const Element *place) {
    if (!is_position(place) || !is_unseen(rewrite, place) || marking_size(&place->initial) > LARGEST_MARKING)
        return false;
    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++)
        EACH_USE (use, rewrite->uses, place, kind)
            if (!is_countable(use->user)) return false;
    return true;
}

bool needs_only_tokens(const Rewrite *rewrite, Transfer transfer) {
    EACH (change, transfer.effect)
        if (change.value > 0 && element_capacity(element_at(rewrite, change.index)) != UNLIMITED) return false;
    return !transfer.transition->condition;
}

bool is_quiet(const Rewrite *rewrite, Transfer transfer) {
    EACH (change, transfer.effect) {
        const Element *place = element_at(rewrite, change.index);
        if (place->port || use_count(rewrite->uses, place, USE_READS)) return false;
    }
    return !transfer.transition->finish.count;
}

bool is_silent(const Rewrite *rewrite, Transfer transfer) {
    EACH (change, transfer.effect)
        if (!is_unseen(rewrite, element_at(rewrite, change.index))) return false;
    return !transfer.transition->finish.count && !transfer.transition->condition;
}

bool look_alike(const Element *a, const Element *b) {
    bool alike = a->finish.count == b->finish.count && event_priority(a) == event_priority(b) &&
                 expression_equal(a->condition, b->condition);
    for (uint32_t i = 0; alike && i < a->finish.count; i++)
        alike = a->finish.items[i].channel == b->finish.items[i].channel &&
                expression_equal(a->finish.items[i].value, b->finish.items[i].value);
    return alike;
}

static Arcs arcs_of(Rewrite *rewrite, Sparse weights) {
    Arcs arcs = {NEW_ARRAY(rewrite->net->arena, Arc, weights.count), 0, weights.count};
    EACH (weight, weights)
        arcs.items[arcs.count++] =
            (Arc){element_at(rewrite, weight.index), make_int(&rewrite->builder, weight.value), nullptr};
    return arcs;
}

void set_arcs(Rewrite *rewrite, Element *transition, Sparse takes, Sparse puts) {
    assert(transition->kind == ELEMENT_TRANSITION);

    transition->from = arcs_of(rewrite, takes);
    transition->to = arcs_of(rewrite, puts);
    rewrite_changed(rewrite, transition);
}

void set_marking(Rewrite *rewrite, Element *place, int64_t tokens) {
    assert(is_position(place) && tokens >= 0);

    place->initial = (Marking){tokens ? make_int(&rewrite->builder, tokens) : nullptr};
    rewrite_changed(rewrite, place);
}

bool can_fire_first(const Rewrite *rewrite, Transfer transfer, int64_t times) {
    EACH (put, transfer.puts)
        if (marking_size(&element_at(rewrite, put.index)->initial) > LARGEST_MARKING) return false;
    return times <= LARGEST_WEIGHT;
}

void fire_first(Rewrite *rewrite, Transfer transfer, int64_t times) {
    EACH (change, transfer.effect) {
        Element *place = element_at(rewrite, change.index);
        set_marking(rewrite, place, marking_size(&place->initial) + times * change.value);
    }
}

Element *clone_transition(Rewrite *rewrite, const Element *original, const char *suffix) {
    Element *clone = net_add_element(rewrite->net, ELEMENT_TRANSITION,
                                     rewrite_fresh_name(rewrite, original->name, suffix), original->location);
    Element fresh = *clone;
    *clone = *original;
    clone->id = fresh.id;
    clone->name = fresh.name;

    clone->finish = copy_block(rewrite->net->arena, original->finish);
    if (clone->rate) clone->rate_stream = default_stream(rewrite->net->arena, clone, 1);
    return clone;
}

static Sparse moved(Sparse weights, const Element *from, const Element *to) {
    EACH_AT (weight, weights)
        if (weight->index == from->id) weight->index = to->id;
    sparse_tidy(&weights);
    return weights;
}

void merge_places(Rewrite *rewrite, Element *kept, Element *merged) {
    assert(kept != merged && is_position(kept) && is_position(merged));

    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++) {
        Transfers users = transfers_at(rewrite, merged, kind);
        EACH (user, users)
            set_arcs(rewrite, user.transition, moved(user.takes, merged, kept), moved(user.puts, merged, kept));
    }

    set_marking(rewrite, kept, marking_size(&kept->initial) + marking_size(&merged->initial));
    rewrite_remove(rewrite, merged);
}

Element *find_perpetual_transition(Rewrite *rewrite) {
    EACH_PRESENT (element, rewrite->net) {
        if (!is_countable(element) || element->from.count) continue;

        Transfer transfer = transfer_of(rewrite, element);
        if (needs_only_tokens(rewrite, transfer) && (rewrite->level != LAN_DIVERGENCE || is_quiet(rewrite, transfer)))
            return element;
    }
    return nullptr;
}
