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
static inline Value *room_for_draws(Machine *machine, size_t words) {
    size_t left = machine->memory_left;
    machine->memory_left = SIZE_MAX;
    Value *room = machine_grow(machine, NULL, words);
    machine->memory_left = left;
    return room;
}

/* Makes the window end there, and returns where its last `count` values are to be written. NULL without memory. */
static inline uint64_t *move_window(Machine *machine, DrawWindow *window, size_t capacity, uint64_t end, size_t count) {
    if (!window->tail.row) {
        Value *room = room_for_draws(machine, capacity + VECTOR_LANES - 1);
        if (!room) return NULL;
        size_t to_alignment = -((uintptr_t)room / sizeof *room) % VECTOR_LANES;
        window->tail.row = room + to_alignment + capacity;
    }
    window->end.bits = end;
    return &(window->tail.row - count)->bits;
}

/* A fill makes no more than the stream has given so far, so a short run wastes little. */
static inline Value fill_block(Machine *machine, DrawBlock *block, uint64_t position) {
    size_t count = position < block->capacity ? whole_vectors(position ? position : 1) : block->capacity;
    uint64_t unkept[VECTOR_LANES];
    uint64_t *values = move_window(machine, &block->window, block->capacity, position + count, count);
    if (!values) {
        values = unkept;
        count = VECTOR_LANES;
    }

    const Stream *stream = (const Stream *)(machine->words + block->stream);
    Batch batch = {count, stream, position, block->steps, block->step_count, machine->words};
    batch_maker(VECTORS_AVX512)(&batch, values);
    return (Value){.bits = values[0]};
}

/* From the rest of the block, which holds the position. False without memory. */
static inline bool fill_variant(Machine *machine, Variant *variant, StepKind kind, const DrawBlock *block,
                                uint64_t position) {
    size_t count = whole_vectors(block->window.end.bits - position);
    uint64_t *values = move_window(machine, &variant->window, block->capacity, block->window.end.bits, count);
    if (!values) return false;

    memcpy(values, block->window.tail.row - count, count * sizeof *values);
    const Value parameters[] = {variant->a, variant->b};
    const DrawStep step = {kind, .a = 0, .b = 1};
    batch_maker(VECTORS_AVX512)(&(Batch){count, .steps = &step, .step_count = 1, .words = parameters}, values);
    return true;
}

static inline void give_slot(Variant *variant, Value a, Value b, uint64_t position) {
    *variant = (Variant){a, b, .window.tail = variant->window.tail, .since.bits = position};
}

/* Where parameters in common use share a slot, another hash is tried, until one parts them. */
static inline void note_clash(Variants *variants, uint64_t position) {
    uint64_t span = position - variants->since.bits;
    variants->clashes.bits++;
    if (span < CLASH_PERIOD) return;

    if (variants->clashes.bits * 2 * RAREST_VARIANT >= span) {
        variants->multiplier.bits = scramble(position, 0) | 1;
        for (size_t slot = 0; slot < VARIANT_SLOTS; slot++)
            give_slot((Variant *)variants->slots.row + slot, (Value){0}, (Value){0}, 0);
    }
    variants->clashes.bits = 0;
    variants->since.bits = position;
}

/* NULL if the slot is in use for other parameters. */
static inline Variant *claim_variant(Machine *machine, Variants *variants, uint64_t position, Value a, Value b) {
    if (!variants->slots.row) {
        variants->slots.row = room_for_draws(machine, VARIANT_SLOTS * sizeof(Variant) / sizeof(Value));
        if (!variants->slots.row) return NULL;
        memset(variants->slots.row, 0, VARIANT_SLOTS * sizeof(Variant));
        variants->multiplier.bits = GOLDEN_STEP;
    }

    Variant *variant = variant_slot(variants, a, b);
    if (variant_is_for(variant, a, b)) return variant;
    if (variant->since.bits && position - variant->since.bits < (uint64_t)2 * VARIANT_MEMORY) {
        note_clash(variants, position);
        return NULL;
    }
    give_slot(variant, a, b, position);
    return variant;
}

/* Counts a use. Parameters that take any of a continuum of values never earn a fill. */
static inline bool earns_fill(Variant *variant, uint64_t position) {
    uint64_t uses = ++variant->uses.bits, span = position - variant->since.bits;
    bool earns = uses >= USES_TO_EARN && uses * RAREST_VARIANT >= span;
    if (earns || span > VARIANT_MEMORY) {
        variant->uses.bits = 0;
        variant->since.bits = position;
    }
    return earns;
}

static inline Value draw_variant(Machine *machine, Variants *variants, uint64_t position, Value a, Value b) {
    DrawBlock *block = (DrawBlock *)(machine->words + variants->block.bits);
    StepKind kind = (StepKind)variants->kind.bits;
    Value standard = block_value(machine, block, position);

    bool under_way = position >= LONGEST_BLOCK && window_holds(&block->window, position);
    Variant *variant = under_way ? claim_variant(machine, variants, position, a, b) : NULL;
    bool filled = variant && earns_fill(variant, position) && fill_variant(machine, variant, kind, block, position);
    return filled ? window_value(&variant->window, position) : step_one(kind, standard, a, b);
}

static const Fills FILLS __attribute__((unused)) = {fill_block, draw_variant};
