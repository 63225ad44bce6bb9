#include "engine/states/packing.h"

#include "analyzer/linear/bounds.h"

#include <stdlib.h>

/* A tight packing is worth no more work than the search itself. */
enum { PACKING_BUDGET = 50000000, BUDGET_PER_STATE = 25 };

static uint64_t mask_for(uint64_t most) { return UINT64_MAX >> __builtin_clzll(most | 1); }

static void lay_out(Packing *packing) {
    uint32_t shift = 0;
    packing->words = 1;
    EACH_AT (field, packing->fields) {
        uint32_t bits = (uint32_t)__builtin_popcountll(field->mask);
        if (shift + bits > 64) packing->words++, shift = 0;
        field->word = packing->words - 1;
        field->shift = shift;
        shift += bits;
        for (uint32_t i = 0; i < field->places.count; i++) {
            PackedPlace *place = &packing->places[field->places.items[i]];
            *place = (PackedPlace){field->word, (uint64_t)(i + 1) << field->shift,
                                   place->room == UNLIMITED ? UNLIMITED : (int64_t)field->mask, field->places.count};
        }
    }
}

static int largest_first(const void *a, const void *b) {
    uint32_t first = ((const Ceiling *)a)->weights.count, second = ((const Ceiling *)b)->weights.count;
    return (first < second) - (first > second);
}

/* Two tokens that each weigh over half of a ceiling cannot both be there. */
static void add_shared_field(Packing *packing, Ceiling ceiling, bool *placed) {
    Numbers places = {};
    EACH (weight, ceiling.weights)
        if (!placed[weight.index] && weight.value > ceiling.limit / 2) PUSH(packing->arena, places, weight.index);
    if (places.count < 3) return;
    EACH (place, places) placed[place] = true, packing->places[place].room = UNLIMITED;
    PUSH(packing->arena, packing->fields, (PackedField){.mask = mask_for(places.count), .places = places});
}

Packing packing_new(const Incidence *incidence, uint64_t most_states, Arena *arena) {
    Packing packing = {.arena = arena, .places = NEW_ARRAY(arena, PackedPlace, incidence->places.count)};
    Arena *scratch = arena_new();
    Bounds *bounds = bounds_new(incidence, fmin(PACKING_BUDGET, BUDGET_PER_STATE * (double)most_states), scratch);
    const int64_t *limits = place_bounds(bounds);
    Ceilings ceilings = bound_ceilings(bounds);
    bool *placed = NEW_ARRAY(scratch, bool, incidence->places.count);
    if (ceilings.count) qsort(ceilings.items, ceilings.count, sizeof(Ceiling), largest_first);
    EACH (ceiling, ceilings) add_shared_field(&packing, ceiling, placed);
    for (uint32_t place = 0; place < incidence->places.count; place++) {
        if (placed[place]) continue;
        bool known = limits[place] != UNLIMITED;
        PackedField field = {.mask = mask_for((uint64_t)(known ? limits[place] : incidence->initial[place]))};
        PUSH(arena, field.places, place);
        PUSH(arena, packing.fields, field);
        packing.places[place].room = known ? UNLIMITED : 0;
    }
    arena_release(scratch);
    lay_out(&packing);
    return packing;
}

/* All such places grow together, which keeps the number of fresh starts small. */
void packing_widen(Packing *packing, uint32_t place, int64_t tokens) {
    uint64_t old = (uint64_t)packing->places[place].room,
             wide = tokens > INT32_MAX ? INT64_MAX : mask_for((uint64_t)tokens * (uint64_t)tokens - 1);
    EACH_AT (field, packing->fields)
        if (packing->places[field->places.items[0]].room != UNLIMITED && field->mask <= old)
            field->mask = MAX(field->mask, wide);
    lay_out(packing);
}
