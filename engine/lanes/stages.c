/* Most instructions of a step wait for the one before, and a processor looks only so far ahead. So native code takes a
 * step in stages, each for all vectors of the pack before the next, and those overlap. */
#include "engine/lanes/kernel.h"

/* About how long the instructions of a stage may wait for one another. */
enum { MOST_CYCLES = 20 };

static uint32_t cycles_of(const LaneStep *step, LaneInstruction instruction) {
    enum { OF_DIVISION = 11, OF_CONVERSION = 7, OF_REAL_ARITHMETIC = 3 };
    if (instruction.op == IN_LANES_DIVIDE) return OF_DIVISION;
    if (instruction.op >= IN_LANES_WIDEN_MASK) return OF_CONVERSION;

    LaneKind kind = step->code.items[instruction.a].kind;
    bool is_arithmetic = instruction.op >= IN_LANES_ADD && instruction.op <= IN_LANES_MULTIPLY;
    return is_arithmetic && kind != KIND_INTEGER ? OF_REAL_ARITHMETIC : 1;
}

Staging *plan_stages(const LaneStep *step, Arena *arena) {
    Staging *stagings = NEW_ARRAY(arena, Staging, step->code.count);
    uint32_t *ready = NEW_ARRAY(arena, uint32_t, step->code.count); /* cycles after the start of its stage */
    uint32_t stage = 1, cycles = 0, rows = 0;
    for (Term term = 0; term < step->code.count; term++) {
        LaneInstruction instruction = step->code.items[term];
        if (only_reads(instruction.op)) continue;

        if (cycles >= MOST_CYCLES && instruction.op != IN_LANES_STORE) stage++, cycles = 0;
        stagings[term].stage = stage;
        EACH_OPERAND(operand, instruction) {
            Staging *source = &stagings[operand];
            if (source->stage == stage) ready[term] = MAX(ready[term], ready[operand]);
            if (!source->stage || source->stage == stage || source->is_kept) continue;

            *source = (Staging){source->stage, true, rows};
            rows += (uint32_t)part_count(step->code.items[operand].kind);
        }
        ready[term] += cycles_of(step, instruction);
        cycles = MAX(cycles, ready[term]);
    }
    return stagings;
}
