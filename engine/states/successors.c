#include "engine/states/successors.h"

#include <stdckdint.h>
#include <string.h>

void take_initial_marking(Space *space) {
    for (uint32_t place = 0; place < space->incidence->places.count; place++) {
        space->marking[place].integer = space->incidence->initial[place];
        space->marked.items[place] = place;
    }
    space->marked.count = space->incidence->places.count;
}

static void unpack(Space *space, const uint64_t *row) {
    Value *marking = space->marking;
    int64_t most = space->max_in_place;
    uint32_t *marked = space->marked.items, count = 0;
    for (uint32_t i = 0; i < space->marked.count; i++) marking[marked[i]].integer = 0;

    EACH_AT (field, space->packing.fields) {
        int64_t code = (int64_t)(row[field->word] >> field->shift & field->mask);
        bool shared = field->places.count > 1;
        int64_t tokens = shared ? code != 0 : code;
        marked[count] = field->places.items[shared && code ? code - 1 : 0];
        marking[marked[count]].integer = tokens;
        most = MAX(most, tokens);
        count += code != 0;
    }
    space->marked.count = count;
    space->max_in_place = most;
}

void pack(const Space *space, uint64_t *row) {
    memset(row, 0, space->packing.words * sizeof *row);
    for (uint32_t place = 0; place < space->incidence->places.count; place++)
        row[space->packing.places[place].word] += space->marking[place].bits * space->packing.places[place].unit;
}

void plan_addends(Space *space) {
    for (Step *step = space->steps; step < space->steps + space->incidence->moves.count; step++) {
        step->addends.count = 0;
        step->may_overflow = false;
        EACH (change, step->move.effect) {
            const PackedPlace *place = &space->packing.places[change.index];
            if (!step->addends.count || LAST(step->addends).word != place->word)
                PUSH(space->arena, step->addends, (Addend){place->word, 0});
            LAST(step->addends).amount += (uint64_t)change.value * place->unit;
            step->may_overflow |= change.value > 0 && place->room != UNLIMITED;
        }
    }
}

static void drop_held_back(Space *space) {
    Numbers *enabled = &space->enabled;
    int64_t highest = INT64_MIN;
    EACH (move, *enabled)
        if (space->steps[move].holds_back) highest = MAX(highest, space->steps[move].priority);

    uint32_t kept = 0;
    EACH (move, *enabled)
        if (space->steps[move].priority >= highest) enabled->items[kept++] = move;
    enabled->count = kept;
}

static void find_enabled(Space *space) {
    uint32_t *enabled = space->enabled.items, count = 0;
    space->marked.items[space->marked.count] = space->incidence->places.count;
    for (uint32_t i = 0; i <= space->marked.count; i++)
        EACH (move, space->triggers[space->marked.items[i]])
            if (is_move_enabled(&space->runner, &space->steps[move].move)) enabled[count++] = move;

    space->enabled.count = count;
    if (space->has_priorities) drop_held_back(space);
}

void find_enabled_afresh(Space *space) {
    space->marked.count = 0;
    for (uint32_t place = 0; place < space->incidence->places.count; place++) {
        space->marked.items[space->marked.count] = place;
        space->marked.count += space->marking[place].integer != 0;
    }
    find_enabled(space);
}

static void check_room(Space *space, uint32_t place, int64_t tokens) {
    if (tokens <= space->packing.places[place].room || space->widened) return;
    packing_widen(&space->packing, place, tokens);
    space->widened = true;
}

static void make_varying_successor(Space *space, uint32_t move, uint64_t *successor) {
    uint32_t places = space->incidence->places.count;
    memcpy(space->saved, space->marking, places * sizeof(Value));
    fire_move(&space->runner, &space->steps[move].move);

    pack(space, successor);
    for (uint32_t place = 0; place < places; place++) check_room(space, place, space->marking[place].integer);
    memcpy(space->marking, space->saved, places * sizeof(Value));
}

static void make_successor(Space *space, uint32_t move, const uint64_t *row, uint64_t *successor) {
    const Step *step = &space->steps[move];
    for (size_t i = 0; i < space->packing.words; i++) successor[i] = row[i];
    EACH (addend, step->addends) successor[addend.word] += addend.amount;
    if (step->move.varies) make_varying_successor(space, move, successor);
    if (!step->may_overflow) return;

    EACH (change, step->move.effect) {
        int64_t tokens = 0;
        if (ckd_add(&tokens, space->marking[change.index].integer, change.value))
            fail(space->runner.error, space->incidence->moves.items[move].phase.event->location, "%s",
                 fault_text(FAULT_OVERFLOW));
        check_room(space, change.index, tokens);
    }
}

const uint64_t *expand(Space *space, const uint64_t *row) {
    size_t words = space->packing.words;
    unpack(space, row);
    find_enabled(space);

    if (space->successors->len < space->enabled.count * words)
        g_array_set_size(space->successors, (guint)(space->enabled.count * words));
    uint64_t *successors = (uint64_t *)space->successors->data;
    for (uint32_t i = 0; i < space->enabled.count && !space->widened; i++)
        make_successor(space, space->enabled.items[i], row, successors + i * words);
    return successors;
}
