#include "analyzer/linear/circuits.h"

enum { WORK_PER_PLACE_OR_MOVE = 200 };

struct Circuits {
    const Incidence *incidence;
    Arena *arena;
    int64_t *limits;  /* by place: the best bound so far */
    uint32_t *visits; /* by place: the latest search that took it in */
    uint32_t search;
    Numbers members;
    int64_t work_left;
};

Circuits *circuits_new(const Incidence *incidence, Arena *arena) {
    uint32_t places = incidence->places.count;
    Circuits *circuits = NEW(arena, Circuits);
    *circuits = (Circuits){incidence, arena, NEW_ARRAY(arena, int64_t, places), NEW_ARRAY(arena, uint32_t, places),
                           .work_left = WORK_PER_PLACE_OR_MOVE * ((int64_t)places + incidence->moves.count)};
    for (uint32_t place = 0; place < places; place++) circuits->limits[place] = UNLIMITED;
    return circuits;
}

static void take_in(Circuits *circuits, uint32_t place) {
    circuits->visits[place] = circuits->search;
    PUSH(circuits->arena, circuits->members, place);
}

/* Takes in a place that the move empties, until it adds nothing to the set. The one with the fewest takers is the least
 * likely to be a resource that others share. */
static bool balance(Circuits *circuits, const Move *move) {
    const Sparse *takers = circuits->incidence->takers;
    for (;;) {
        int64_t gain = 0;
        const Entry *source = nullptr;
        circuits->work_left -= move->effect.count;
        EACH_AT (change, move->effect) {
            if (change->value > INT32_MAX || change->value < INT32_MIN) return false;

            if (circuits->visits[change->index] == circuits->search) gain += change->value;
            else if (change->value < 0 && (!source || takers[change->index].count < takers[source->index].count))
                source = change;
        }

        if (gain <= 0) return true;
        if (!source || circuits->work_left < 0) return false;
        take_in(circuits, source->index);
    }
}

bool circuit_bounds(Circuits *circuits, uint32_t place, int64_t limit) {
    const Incidence *incidence = circuits->incidence;
    if (circuits->limits[place] <= limit) return true;

    circuits->search++;
    circuits->members.count = 0;
    take_in(circuits, place);

    /* A move is looked at again for each member that it adds to, so it is balanced in the end. */
    int64_t tokens = 0;
    for (uint32_t i = 0; i < circuits->members.count; i++) {
        uint32_t member = circuits->members.items[i];
        if (incidence->initial[member] > limit - tokens || circuits->work_left < 0) return false;

        tokens += incidence->initial[member];
        EACH (change, incidence->rows[member])
            if (change.value > 0 && !balance(circuits, &incidence->moves.items[change.index])) return false;
    }

    EACH (member, circuits->members) circuits->limits[member] = MIN(circuits->limits[member], tokens);
    return true;
}
