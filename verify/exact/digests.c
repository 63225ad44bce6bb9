/* The quick way to compare: each channel keeps a 64-bit digest of its entries, and nothing is logged. Every step of the
 * digest is one-to-one, so a single entry that differs always shows. Whatever is not plainly the same is left to the
 * comparison entry by entry. */
#include "verify/exact/lockstep.h"

enum { SLICES_BETWEEN_LOOKS = 16 };

static bool are_laid_out_alike(const Pairing *pairing) {
    bool alike = pairing->scales[0] == pairing->scales[1], has_outputs = false;
    EACH (pair, pairing->pairs)
        alike &= pair.channels[0]->type == pair.channels[1]->type,
            has_outputs |= pair.channels[0]->kind == LAN_CHANNEL_OUTPUT;
    for (uint32_t i = 0; has_outputs && i < pairing->attributes[0].count; i++) {
        const Attribute *first = pairing->attributes[0].items[i], *second = pairing->attributes[1].items[i];
        alike &= first && second && first->index == second->index && first->type == second->type;
    }
    return alike;
}

bool digests_agree(const Pairing *pairing, Machine *const *machines, int64_t *entries) {
    *entries = 0;
    EACH (pair, pairing->pairs) {
        const Value *tallies[2];
        for (int side = 0; side < 2; side++)
            tallies[side] =
                machines[side]->words + simulator_program(pairing->simulators[side])->tallies[pair.channels[side]->id];
        if (tallies[0][TALLY_COUNT].integer != tallies[1][TALLY_COUNT].integer ||
            tallies[0][TALLY_DIGEST].bits != tallies[1][TALLY_DIGEST].bits)
            return false;
        *entries += tallies[0][TALLY_COUNT].integer;
    }
    return are_laid_out_alike(pairing);
}

static RunState timed_advance(const Pairing *pairing, int side, Machine *machine, int64_t horizon, double *seconds,
                              TrialResult *result) {
    int64_t began = g_get_monotonic_time();
    RunState state = run_advance(pairing->simulators[side], machine, horizon);
    *seconds += 1e-6 * (double)(g_get_monotonic_time() - began);
    result->effort += SLICE_COST;
    return state;
}

/* Times compare only while both nets run on one engine, and neither is being compiled. LAN_ENGINES if there is none. */
static LanEngine common_engine(const Pairing *pairing) {
    LanEngine engine = simulator_engine(pairing->simulators[0]);
    return engine == simulator_engine(pairing->simulators[1]) ? engine : LAN_ENGINES;
}

/* The second net follows the first to where that has come. */
static bool keep_in_step(const Pairing *pairing, const Trial *trial, Machine *const *machines, TrialResult *result) {
    RunState first = RUN_PAUSED, second = RUN_AT_HORIZON;
    for (unsigned slice = 1;
         first == RUN_PAUSED && result->effort + effort_of(machines[0]) + effort_of(machines[1]) <= trial->budget;
         slice++) {
        double seconds[2] = {};
        LanEngine engine = common_engine(pairing);
        first = timed_advance(pairing, 0, machines[0], trial->until, &seconds[0], result);
        int64_t reached = first == RUN_AT_HORIZON ? trial->until : run_now(machines[0]);
        do second = timed_advance(pairing, 1, machines[1], reached, &seconds[1], result);
        while (second == RUN_PAUSED && (result->effort + effort_of(machines[1])) / 4 <= trial->budget);
        for (int side = 0; side < 2 && engine != LAN_ENGINES && engine == common_engine(pairing); side++)
            result->seconds[side] += seconds[side];
        bool stopped = first == RUN_STOPPED && second == RUN_STOPPED && run_now(machines[1]) == reached;
        if (!stopped && (first > RUN_AT_HORIZON || second != RUN_AT_HORIZON)) return false;
        if (slice % SLICES_BETWEEN_LOOKS == 0 && !digests_agree(pairing, machines, &result->compared)) return false;
    }
    result->exhausted =
        first == RUN_STOPPED || (machines[0]->next_instant == NEVER && machines[1]->next_instant == NEVER);
    return digests_agree(pairing, machines, &result->compared);
}

TrialResult run_trial(const Pairing *pairing, const Trial *trial, Arena *arena) {
    TrialResult result = {};
    Machine *machines[] = {run_start(pairing->simulators[0], trial->runs[0]),
                           run_start(pairing->simulators[1], trial->runs[1])};
    bool same = are_laid_out_alike(pairing) && keep_in_step(pairing, trial, machines, &result);
    for (int side = 0; side < 2; side++) close_run(pairing, side, machines[side], &result);
    return same ? result : compare_entries(pairing, trial, arena);
}

void close_run(const Pairing *pairing, int side, Machine *machine, TrialResult *result) {
    const Program *program = simulator_program(pairing->simulators[side]);
    for (uint32_t i = 0; pairing->covered[side] && i < program->marks.count; i++)
        pairing->covered[side][i] |= machine->words[program->marks.items[i].word].integer;
    EACH (pair, pairing->pairs)
        if (!side)
            result->most_entries =
                MAX(result->most_entries, machine->words[program->tallies[pair.channels[0]->id] + TALLY_COUNT].integer);
    if (!side) result->reached = run_now(machine);

    result->bytes[side] = program->words.count * sizeof(Value);
    for (const Allocation *block = machine->allocations; block; block = block->next)
        result->bytes[side] += block->data == machine->log ? 0 : block->words * sizeof(Value);
    result->effort += effort_of(machine) + program->words.count / 8 + program->routine_counts[ROUTINE_CHECK];
    machine_free(machine);
}
