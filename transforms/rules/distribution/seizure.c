#include "transforms/rules/distribution/seizure.h"

enum { MOST_INPUTS = 8 };

static Elements holders_of(Rewrite *rewrite, Seizure seizure) {
    Elements holders = {};
    PUSH(rewrite->scratch, holders, seizure.holder);
    EACH (arc, seizure.taker->from) PUSH(rewrite->scratch, holders, arc.position);
    return holders;
}

static bool takes_at_once(Rewrite *rewrite, const Element *taker) {
    if (taker->condition || taker->weight || taker->match)
        return decline(rewrite, "`%s` has a condition, a weight or a `match`", taker->name);
    if (taker->from.count > MOST_INPUTS) return decline(rewrite, "`%s` has too many inputs", taker->name);

    EACH (arc, taker->from) {
        if (!moves_one(taker->from, arc.position))
            return decline(rewrite, "`%s` does not simply take one token of `%s`", taker->name, arc.position->name);
        if (!only_user(rewrite->uses, arc.position, USE_TAKES))
            return decline(rewrite, "others take from `%s` too", arc.position->name);
    }
    return true;
}

static bool is_plain(Rewrite *rewrite, const Element *position) {
    return (!position->port && !position->lifo && !position->key && element_capacity(position) == UNLIMITED) ||
           decline(rewrite, "`%s` is a port, or has a capacity or an order", position->name);
}

typedef struct {
    const Element *reader; /* Null for the watches and `stop` conditions */
    Seizure seizure;
    bool sees_more;
} Reading;

static bool is_involved(Seizure seizure, const Element *element) {
    return element == seizure.holder || tokens_moved(seizure.taker->from, element);
}

static bool is_at_rest(const Element *reader, Origin origin) {
    if (!reader || has_rate(reader)) return true;
    if (!is_event(reader)) return reader->kind == ELEMENT_GATE; /* whose readers are asked too */
    if (!origin.statement) return origin.role == ROLE_PAUSE;
    return !origin.at_start && fires_from_rest(putting_phase((Element *)reader));
}

static void note_read(void *context, const Effect *effect) {
    Reading *reading = context;
    if (effect->access == ACCESS_READ && is_involved(reading->seizure, effect->element))
        reading->sees_more |= effect->node->op != OP_COUNT || !is_at_rest(reading->reader, effect->origin);
}

static bool only_counts_at_rest(Rewrite *rewrite, Seizure seizure, const Element *reader) {
    Reading reading = {reader, seizure, false};
    EffectVisitor visitor = {note_read, &reading, .enters_gates = true};
    if (reader) visit_effects(reader, visitor);
    else visit_net_effects(rewrite->net, visitor);

    return !reading.sees_more || decline(rewrite, "`%s` sees more of `%s` than its counts at rest",
                                         reader ? reader->name : "watch", seizure.taker->name);
}

/* Those of the reader in the dependency graph, but for an event that will take from the inputs anyway. */
static int vertices_without_links(Seizure seizure, const Element *reader) {
    if (!is_event(reader)) return 1;

    bool takes_inputs = reader == seizure.taker || tokens_moved(reader->from, seizure.holder);
    return !takes_inputs + !!reader->condition + !!reader->pause;
}

/* Each vertex that reads one count may read those of all the inputs instead, and a place becomes a queue. */
static double added_complexity(const Rewrite *rewrite, Seizure seizure, Elements readers) {
    LanWeights weights = lan_default_weights();
    double more_links = MAX(seizure.taker->from.count, 1) - 1, added = 0;
    EACH (reader, readers)
        if (reader) added += vertices_without_links(seizure, reader) * more_links * weights.links[LAN_LINK_NET];

    EACH (arc, seizure.taker->from) added += weights.elements[ELEMENT_QUEUE] - position_weight(rewrite, arc.position);
    return added;
}

bool can_leave_in_inputs(Rewrite *rewrite, Seizure seizure, const bool *is_anonymous, double saving) {
    if (!takes_at_once(rewrite, seizure.taker)) return false;

    Elements holders = holders_of(rewrite, seizure), readers = readers_of(rewrite, holders);
    EACH (holder, holders) {
        if (is_position(holder) && !is_plain(rewrite, holder)) return false;
        if (!is_anonymous[holder->id] && !starts_empty(rewrite, seizure.holder)) return false;
    }
    EACH (reader, readers)
        if (!only_counts_at_rest(rewrite, seizure, reader)) return false;
    return added_complexity(rewrite, seizure, readers) <= saving || decline(rewrite, "S would rise");
}

const Expression *count_in_service(Rewrite *rewrite, Seizure seizure) {
    Builder *builder = &rewrite->builder;
    const Expression *least = seizure.limit == UNLIMITED ? nullptr : make_int(builder, seizure.limit);
    EACH (arc, seizure.taker->from) {
        const Expression *count = make_count(builder, arc.position);
        least = least ? make_binary(builder, OP_MIN, count, least) : count;
    }
    return least;
}

typedef struct {
    Builder *builder;
    Seizure seizure;
    const Expression *in_service;
} Recounting;

static const Expression *recount(void *context, const Expression *node) {
    const Recounting *recounting = context;
    if (!is_involved(recounting->seizure, counted_holder(node))) return node;
    if (node->element == recounting->seizure.holder) return recounting->in_service;
    return make_binary(recounting->builder, OP_SUBTRACT, node, recounting->in_service);
}

void leave_in_inputs(Rewrite *rewrite, Seizure seizure) {
    Recounting recounting = {&rewrite->builder, seizure, count_in_service(rewrite, seizure)};
    map_readers(rewrite, holders_of(rewrite, seizure), recount, &recounting);

    int64_t inside = marking_size(&seizure.holder->initial);
    EACH (arc, seizure.taker->from) {
        if (inside) set_initial_tokens(rewrite, arc.position, marking_size(&arc.position->initial) + inside);
        set_roomy(rewrite, arc.position, false);
        rewrite_changed(rewrite, arc.position);
    }
}
