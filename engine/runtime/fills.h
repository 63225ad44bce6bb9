/* When blocks and their variants are filled, and how far. None of this changes the value of a draw. */
#pragma once

#include "engine/runtime/fill_steps.h"

enum {
    USES_TO_EARN = 8,                   /* a variant is filled once it has been asked for this often, */
    RAREST_VARIANT = 16,                /* and by at least one draw in so many */
    VARIANT_MEMORY = 2 * LONGEST_BLOCK, /* positions after which its uses are forgotten */
    CLASH_PERIOD = 4096,                /* positions over which clashes are counted */
};

/* Apart from the memory limit, which is for tokens. NULL if there is none: the draws then go on without it. */
static inline void *room_for_draws(Machine *machine, size_t words) {
    size_t left = machine->memory_left;
    machine->memory_left = SIZE_MAX;
    void *room = machine_grow(machine, NULL, words);
    machine->memory_left = left;
    return room;
}

/* Makes the window end there, and returns where its last `count` values are to be written. NULL without memory. */
static inline uint64_t *move_window(Machine *machine, Value *window, size_t capacity, uint64_t end, size_t count) {
    uint64_t *tail = window[WINDOW_TAIL].memory;
    if (!tail) {
        uint64_t *room = room_for_draws(machine, capacity + VECTOR_LANES - 1);
        if (!room) return NULL;
        size_t to_alignment = -((uintptr_t)room / sizeof *room) % VECTOR_LANES;
        tail = room + to_alignment + capacity;
        window[WINDOW_TAIL].memory = tail;
    }

    window[WINDOW_END].bits = end;
    return tail - count;
}

/* A fill makes no more than the stream has given so far, so a short run wastes little. */
static inline Value fill_block(Machine *machine, Value *block, uint64_t position) {
    BlockPlan plan = read_block_plan(block);
    uint64_t given = position ? position : 1;
    size_t count = position < plan.capacity ? whole_vectors(given) : plan.capacity;

    uint64_t unkept[VECTOR_LANES];
    uint64_t *values = move_window(machine, block + BLOCK_WINDOW, plan.capacity, position + count, count);
    if (!values) {
        values = unkept;
        count = VECTOR_LANES;
    }

    Batch batch = {count, machine->words + plan.stream, position, block + BLOCK_STEPS, plan.step_count, machine->words};
    batch_maker(VECTORS_AVX512)(&batch, values);
    return (Value){.bits = values[0]};
}

/* From the rest of the block, which holds the position. False without memory. */
static inline bool fill_variant(Machine *machine, Value *variant, StepKind kind, const Value *block,
                                uint64_t position) {
    uint64_t end = block[BLOCK_WINDOW + WINDOW_END].bits;
    size_t count = whole_vectors(end - position);
    uint64_t *values = move_window(machine, variant + VARIANT_WINDOW, read_block_plan(block).capacity, end, count);
    if (!values) return false;

    const uint64_t *block_tail = block[BLOCK_WINDOW + WINDOW_TAIL].memory;
    memcpy(values, block_tail - count, count * sizeof *values);

    const Value parameters[] = {variant[VARIANT_A], variant[VARIANT_B]};
    Value step[DRAW_STEP_WORDS];
    write_step(step, (DrawStep){kind, .a = 0, .b = 1});
    batch_maker(VECTORS_AVX512)(&(Batch){count, .steps = step, .step_count = 1, .words = parameters}, values);
    return true;
}

static inline void give_slot(Value *variant, Value a, Value b, uint64_t position) {
    variant[VARIANT_A] = a;
    variant[VARIANT_B] = b;
    variant[VARIANT_WINDOW + WINDOW_END].bits = 0;
    variant[VARIANT_USES].bits = 0;
    variant[VARIANT_SINCE].bits = position;
}

/* Where parameters in common use share a slot, another hash is tried, until one parts them. */
static inline void note_clash(Value *variants, uint64_t position) {
    uint64_t span = position - variants[VARIANTS_SINCE].bits;
    variants[VARIANTS_CLASHES].bits++;
    if (span < CLASH_PERIOD) return;

    if (variants[VARIANTS_CLASHES].bits * 2 * RAREST_VARIANT >= span) {
        variants[VARIANTS_MULTIPLIER].bits = scramble(position, 0) | 1;
        for (size_t slot = 0; slot < VARIANT_SLOTS; slot++)
            give_slot(variants[VARIANTS_SLOTS].row + slot * VARIANT_WORDS, (Value){0}, (Value){0}, 0);
    }
    variants[VARIANTS_CLASHES].bits = 0;
    variants[VARIANTS_SINCE].bits = position;
}

/* NULL if the slot is in use for other parameters. */
static inline Value *claim_variant(Machine *machine, Value *variants, uint64_t position, Value a, Value b) {
    if (!variants[VARIANTS_SLOTS].row) {
        size_t words = (size_t)VARIANT_SLOTS * VARIANT_WORDS;
        variants[VARIANTS_SLOTS].row = room_for_draws(machine, words);
        if (!variants[VARIANTS_SLOTS].row) return NULL;
        memset(variants[VARIANTS_SLOTS].row, 0, words * sizeof(Value));
        variants[VARIANTS_MULTIPLIER].bits = GOLDEN_STEP;
    }

    Value *variant = variant_slot(variants, a, b);
    if (variant_is_for(variant, a, b)) return variant;
    if (variant[VARIANT_SINCE].bits && position - variant[VARIANT_SINCE].bits < (uint64_t)2 * VARIANT_MEMORY) {
        note_clash(variants, position);
        return NULL;
    }
    give_slot(variant, a, b, position);
    return variant;
}

/* Counts a use. Parameters that take any of a continuum of values never earn a fill. */
static inline bool earns_fill(Value *variant, uint64_t position) {
    uint64_t uses = ++variant[VARIANT_USES].bits, span = position - variant[VARIANT_SINCE].bits;
    bool earns = uses >= USES_TO_EARN && uses * RAREST_VARIANT >= span;
    if (earns || span > VARIANT_MEMORY) {
        variant[VARIANT_USES].bits = 0;
        variant[VARIANT_SINCE].bits = position;
    }
    return earns;
}

static inline Value draw_variant(Machine *machine, Value *variants, uint64_t position, Value a, Value b) {
    Value *block = machine->words + variants[VARIANTS_BLOCK].bits;
    StepKind kind = (StepKind)variants[VARIANTS_KIND].bits;
    Value standard = block_value(machine, block, position);

    bool under_way = position >= LONGEST_BLOCK && window_holds(block + BLOCK_WINDOW, position);
    Value *variant = under_way ? claim_variant(machine, variants, position, a, b) : NULL;
    bool filled = variant && earns_fill(variant, position) && fill_variant(machine, variant, kind, block, position);
    return filled ? window_value(variant + VARIANT_WINDOW, position) : step_one(kind, standard, a, b);
}

static const Fills FILLS __attribute__((unused)) = {fill_block, draw_variant};
