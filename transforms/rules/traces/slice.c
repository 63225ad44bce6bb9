/* An event needs the places that can hold it back and whatever it reads, and a place needs all that change it. The rest
 * changes nothing that this part depends on, so the part has the same traces without it.
 *
 * For the deadlocks, the part also takes in each transition that may be in a cycle. The rest then cannot fire without
 * end once the part is dead, so the whole net can deadlock just if the part can.
 *
 * That keeps divergence too, since each endless run has endlessly many firings of the part. Keeping only the traces
 * does so if the net can always fire silently, as the result then can. */
#include "transforms/rules/traces/slice.h"

#include "transforms/rules/traces/token_vectors.h"

#include <assert.h>

typedef struct {
    Rewrite *rewrite;
    bool *needed; /* by element id */
    Elements waiting;
} Slice;

static void need(Slice *slice, Element *element) {
    if (!slice->needed[element->id]) PUSH(slice->rewrite->scratch, slice->waiting, element);
    slice->needed[element->id] = true;
}

static bool may_change_it(Rewrite *rewrite, Element *event, const Element *place) {
    return !is_countable(event) || sparse_at(transfer_of(rewrite, event).effect, place->id);
}

static void spread(Slice *slice) {
    const Uses *uses = slice->rewrite->uses;
    while (slice->waiting.count) {
        const Element *element = slice->waiting.items[--slice->waiting.count];
        EACH_OWN_USE (use, uses, element)
            if (use->kind != USE_PUTS || element_capacity(use->target) != UNLIMITED) need(slice, use->target);
        for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++)
            EACH_USE (use, uses, element, kind)
                if (!slice->needed[use->user->id] && may_change_it(slice->rewrite, use->user, element))
                    need(slice, use->user);
    }
}

/* A transition is peeled off if it uses up a place that no remaining one fills, or if it uses up something and fills no
 * place that a remaining one uses up. Each would stop in any endless sequence of those peeled off. */
typedef struct {
    const Incidence *incidence;
    uint32_t *fillers, *emptiers; /* by place: how many remain */
    bool *peeled;                 /* by move */
    Numbers doubtful;
    Arena *arena;
} Peeling;

static bool can_be_peeled(const Peeling *peeling, const Move *move) {
    bool uses_up = false, feeds = false;
    EACH (change, move->effect) {
        if (change.value < 0 && !peeling->fillers[change.index]) return true;
        uses_up |= change.value < 0;
        feeds |= change.value > 0 && peeling->emptiers[change.index];
    }
    return uses_up && !feeds;
}

/* How many remain that change the place in the same direction. */
static uint32_t *changers_like(const Peeling *peeling, Entry change) {
    return change.value > 0 ? &peeling->fillers[change.index] : &peeling->emptiers[change.index];
}

static void peel(Peeling *peeling, uint32_t index) {
    peeling->peeled[index] = true;
    EACH (change, peeling->incidence->moves.items[index].effect) {
        uint32_t *remaining = changers_like(peeling, change);
        assert(*remaining);
        --*remaining;
        if (*remaining) continue;

        EACH (other, peeling->incidence->rows[change.index]) PUSH(peeling->arena, peeling->doubtful, other.index);
    }
}

static void need_cycles(Slice *slice) {
    Arena *arena = slice->rewrite->scratch;
    const Incidence *incidence = incidence_new(slice->rewrite->net, arena);
    Peeling peeling = {incidence,
                       NEW_ARRAY(arena, uint32_t, incidence->places.count),
                       NEW_ARRAY(arena, uint32_t, incidence->places.count),
                       NEW_ARRAY(arena, bool, incidence->moves.count),
                       {0},
                       arena};

    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        EACH (change, incidence->moves.items[index].effect) ++*changers_like(&peeling, change);
        PUSH(arena, peeling.doubtful, index);
    }

    while (peeling.doubtful.count) {
        uint32_t index = peeling.doubtful.items[--peeling.doubtful.count];
        if (!peeling.peeled[index] && can_be_peeled(&peeling, &incidence->moves.items[index])) peel(&peeling, index);
    }

    EACH_AT (move, incidence->moves)
        if (move->phase.event && (move->varies || !peeling.peeled[move - incidence->moves.items]))
            need(slice, move->phase.event);
}

Elements irrelevant_elements(Rewrite *rewrite, bool keeps_deadlocks) {
    Slice slice = {rewrite, NEW_ARRAY(rewrite->scratch, bool, rewrite->net->elements.count), {0}};
    for (const Use *use = rewrite->uses->net.own; use; use = use->sibling) need(&slice, use->target);
    EACH_PRESENT (element, rewrite->net)
        if (is_port(element) || (is_event(element) && element->start.count + element->finish.count))
            need(&slice, element);
    if (keeps_deadlocks) need_cycles(&slice);
    spread(&slice);

    Elements irrelevant = {};
    EACH_PRESENT (element, rewrite->net)
        if (!slice.needed[element->id]) PUSH(rewrite->scratch, irrelevant, element);
    return irrelevant;
}

void remove_elements(Rewrite *rewrite, Elements elements) {
    EACH (element, elements)
        if (!is_position(element)) rewrite_remove(rewrite, element);
    EACH (element, elements)
        if (is_position(element)) rewrite_remove_with_arcs(rewrite, element);
}

/* Under priorities any event can hold another back, so nothing can go unless no channel needs an event. */
bool traces_alone_need_less(Rewrite *rewrite) {
    Elements irrelevant = irrelevant_elements(rewrite, false);
    uint32_t events = 0;
    EACH_PRESENT (element, rewrite->net) events += is_event(element);
    EACH (element, irrelevant) events -= is_event(element);

    if (events && rewrite->level == LAN_DIVERGENCE && !rewrite->never_deadlocks)
        return decline(rewrite, "the rest may decide whether the net can fire silently without end");
    return (irrelevant.count > 1 && (!events || !rewrite->has_priorities)) ||
           decline(rewrite, "the kept channels need all of it");
}

void keep_only_traces(Rewrite *rewrite) {
    remove_elements(rewrite, irrelevant_elements(rewrite, false));
    if (find_perpetual_transition(rewrite)) return;

    Element idle = {.kind = ELEMENT_TRANSITION, .name = "idle", .location = rewrite->net->location};
    idle.rate = make_real(&rewrite->builder, 1);
    rewrite_changed(rewrite, clone_transition(rewrite, &idle, ""));
}
