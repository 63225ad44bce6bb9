/* Flows, bounds and what follows from them, in the model's names. */
#include "analyzer/linear/bounds.h"
#include "analyzer/linear/kernel.h"

#include <stdckdint.h>

static constexpr double BOUNDS_BUDGET = 5e8;

typedef struct {
    LanInvariants invariants; /* first, so that the two share an address */
    Arena *arena;
} Owned;

void lan_invariants_free(LanInvariants *invariants) {
    if (invariants) arena_release(((Owned *)invariants)->arena);
}

static LanFlows name_flows(const Basis *basis, const char **names, const int64_t *initial, Arena *arena,
                           LanError **error) {
    LanFlow *flows = NEW_ARRAY(arena, LanFlow, basis->vectors.count);
    for (uint32_t i = 0; i < basis->vectors.count; i++) {
        Sparse vector = basis->vectors.items[i];
        LanTerm *terms = NEW_ARRAY(arena, LanTerm, vector.count);
        flows[i] = (LanFlow){terms, vector.count, 0};
        EACH (entry, vector) {
            int64_t part = 0;
            *terms++ = (LanTerm){names[entry.index], entry.value};
            if (initial &&
                (ckd_mul(&part, entry.value, initial[entry.index]) || ckd_add(&flows[i].total, flows[i].total, part)))
                fail(error, NOWHERE, "a flow's total is over the limit of 64 bits");
        }
    }
    return (LanFlows){flows, basis->vectors.count, true};
}

/* Both kinds of flow are combinations of rows that sum to zero. */
typedef struct {
    const Sparse *rows;
    uint32_t count, columns;
    const bool *skipped;
    const char **names;
    const int64_t *initial;
} Side;

static void find_flows(Side side, LanFlows *flows, LanFlows *semiflows, Arena *arena, LanError **error) {
    Basis basis, minimal;
    if (*error || !kernel_basis(side.rows, side.count, side.columns, side.skipped, arena, &basis, error)) return;
    *flows = name_flows(&basis, side.names, side.initial, arena, error);
    if (semiflows && minimal_semiflows(&basis, side.count, arena, &minimal))
        *semiflows = name_flows(&minimal, side.names, side.initial, arena, error);
}

static Side place_side(const Incidence *incidence, Arena *arena) {
    const char **names = NEW_ARRAY(arena, const char *, incidence->places.count);
    for (uint32_t i = 0; i < incidence->places.count; i++) names[i] = incidence->places.items[i]->name;
    return (Side){incidence->rows, incidence->places.count, incidence->moves.count, nullptr, names, incidence->initial};
}

/* An event whose arcs vary has no fixed effect, so it is in no flow. */
static Side transition_side(const Incidence *incidence, Arena *arena) {
    uint32_t count = incidence->moves.count;
    const char **names = NEW_ARRAY(arena, const char *, count);
    Sparse *effects = NEW_ARRAY(arena, Sparse, count);
    bool *skipped = NEW_ARRAY(arena, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = move_name(arena, &incidence->moves.items[i]);
        effects[i] = incidence->moves.items[i].effect;
        skipped[i] = !*names[i] || incidence->moves.items[i].varies;
    }
    return (Side){effects, count, incidence->places.count, skipped, names, nullptr};
}

static LanNames as_list(Names names) { return (LanNames){names.items, names.count}; }

static void find_bounds(const Incidence *incidence, LanInvariants *invariants, Arena *arena) {
    Arena *scratch = arena_new();
    Bounds *bounds = bounds_new(incidence, BOUNDS_BUDGET, scratch);
    const int64_t *limits = place_bounds(bounds);
    const bool *markable = markable_places(incidence, scratch);
    LanTerm *terms = NEW_ARRAY(arena, LanTerm, incidence->places.count);
    Names dead = {}, implicit = {}, unmarked = {};
    for (uint32_t move = 0; move < incidence->moves.count; move++) {
        Phase phase = incidence->moves.items[move].phase;
        if (phase.event && move_is_dead(bounds, move))
            PUSH(arena, dead, move_name(arena, &incidence->moves.items[move]));
    }
    for (uint32_t place = 0; place < incidence->places.count; place++) {
        const Element *element = incidence->places.items[place];
        terms[place] = (LanTerm){element->name, limits[place] == UNLIMITED ? -1 : limits[place]};
        if (!markable[place]) PUSH(arena, unmarked, element->name);
        else if (is_position(element) && place_is_implicit(bounds, place)) PUSH(arena, implicit, element->name);
    }
    invariants->bounds = terms;
    invariants->bound_count = incidence->places.count;
    invariants->never_enabled = as_list(dead);
    invariants->implicit = as_list(implicit);
    invariants->never_marked = as_list(unmarked);
    invariants->complete = bounds_are_complete(bounds);
    arena_release(scratch);
}

LanInvariants *lan_invariants(const LanNet *net, const LanInvariantOptions *options, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    LanInvariantOptions wanted = options ? *options : (LanInvariantOptions){};
    Arena *arena = arena_new();
    arena_retain(arena, net->arena);
    Owned *owned = NEW(arena, Owned);
    owned->arena = arena;
    LanInvariants *invariants = &owned->invariants;
    const Incidence *incidence = incidence_new(net, arena);
    find_flows(place_side(incidence, arena), &invariants->place_flows,
               wanted.semiflows ? &invariants->place_semiflows : nullptr, arena, error);
    find_flows(transition_side(incidence, arena), &invariants->transition_flows,
               wanted.semiflows ? &invariants->transition_semiflows : nullptr, arena, error);
    if (!*error && !wanted.flows_only) find_bounds(incidence, invariants, arena);
    if (!*error) return invariants;
    arena_release(arena);
    return nullptr;
}
