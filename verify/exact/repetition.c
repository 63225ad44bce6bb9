/* A proof for closed nets without draws: if both come back to a state that they were both in, apart from the time, and
 * have not differed on the way, they never will. Brent's method finds such a return in constant memory. */
#include "analyzer/values/time_shift.h"
#include "engine/debug/holdings.h"
#include "verify/verifier.h"

typedef VECTOR(Value) State;

typedef struct {
    const Program *program;
    const Machine *machine;
    TimeShift shift;
    int64_t now;
    Arena *arena;
    State words;
    bool readable;
} Snapshot;

static void add(Snapshot *snapshot, Value value, bool is_instant) {
    if (is_instant) value.bits -= (uint64_t)snapshot->now;
    PUSH(snapshot->arena, snapshot->words, value);
}

static bool add_token(void *context, const Holding *holding, const Value *values, const Value *order) {
    Snapshot *snapshot = context;
    if (order) add(snapshot, *order, holding->kind == HOLDING_SCHEDULE || snapshot->shift.keys[holding->owner->id]);
    EACH (attribute, holding->stored) add(snapshot, *values++, snapshot->shift.attributes[attribute->index]);
    return true;
}

static void add_holding(Snapshot *snapshot, const Holding *holding) {
    add(snapshot, snapshot->machine->words[holding->count], false);
    snapshot->readable &= visit_tokens(snapshot->machine, holding, add_token, snapshot);
}

/* Alarms are left out: they only make routines look again, and follow from the rest. */
static void add_machine(Snapshot *snapshot) {
    const Program *program = snapshot->program;
    const Value *words = snapshot->machine->words;
    EACH_AT (holding, program->holdings) add_holding(snapshot, holding);
    for (uint32_t slot = 0; slot < program->layout.first_alarm; slot++) {
        Value due = {calendar_due(calendar_in((Machine *)snapshot->machine, program->layout.timers), slot)};
        add(snapshot, due, due.integer != NEVER);
    }
    EACH (element, program->net->elements) {
        snapshot->readable &= !is_event(element) || !element->pause;
        for (uint32_t cell = 0; element->kind == ELEMENT_REGISTER && cell < MAX(element->length, 1); cell++)
            add(snapshot, words[program->counts[element->id] + cell], snapshot->shift.registers[element->id]);
    }
}

/* What holds instants in one net's reaction must do so in the other's. */
static bool shift_alike(const Pairing *pairing, const Snapshot *snapshots) {
    bool alike = snapshots[0].shift.invariant && snapshots[1].shift.invariant;
    EACH (pair, pairing->pairs) {
        alike &= snapshots[0].shift.channels[pair.channels[0]->id] == snapshots[1].shift.channels[pair.channels[1]->id];
        for (uint32_t i = 0; pair.channels[0]->kind == LAN_CHANNEL_OUTPUT &&
                             i < MIN(pairing->nets[0]->attributes.count, pairing->nets[1]->attributes.count);
             i++)
            alike &= snapshots[0].shift.attributes[i] == snapshots[1].shift.attributes[i];
    }
    return alike;
}

static bool is_same_state(State a, State b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof(Value)));
}

static bool find_return(const Pairing *pairing, Machine *const *machines, Snapshot *snapshots, int64_t budget) {
    State saved = {}, current = {};
    int64_t now = 0, entries = 0;
    for (uint64_t steps = 1; budget > 0 && now < NEVER / 2;
         steps++, now = MIN(machines[0]->next_instant, machines[1]->next_instant)) {
        current.count = 0;
        for (int side = 0; side < 2; side++) {
            budget += effort_of(machines[side]);
            if (run_advance(pairing->simulators[side], machines[side], now) != RUN_AT_HORIZON) return false;
            budget -= effort_of(machines[side]);
            snapshots[side].now = now;
            snapshots[side].words = current;
            add_machine(&snapshots[side]);
            current = snapshots[side].words;
            if (!snapshots[side].readable) return false;
        }
        if (steps > 1 && is_same_state(saved, current)) return digests_agree(pairing, machines, &entries);

        budget -= 4 + current.count / 4;
        if (steps & (steps - 1)) continue;
        State spare = saved;
        saved = current;
        current = spare;
    }
    return false;
}

bool joint_state_recurs(const Pairing *pairing, int64_t budget) {
    Arena *arena = arena_new();
    Machine *machines[2];
    Snapshot snapshots[2];
    for (int side = 0; side < 2; side++) {
        machines[side] = run_start(pairing->simulators[side], (RunSetup){});
        snapshots[side] = (Snapshot){.program = simulator_program(pairing->simulators[side]),
                                     .machine = machines[side],
                                     .shift = time_shift_of(pairing->nets[side], arena),
                                     .arena = arena,
                                     .readable = !machines[side]->clock_step};
    }
    bool recurs = shift_alike(pairing, snapshots) && find_return(pairing, machines, snapshots, budget);
    for (int side = 0; side < 2; side++) machine_free(machines[side]);
    arena_release(arena);
    return recurs;
}
