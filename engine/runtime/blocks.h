/* Draws that are made ahead of their use. A draw depends only on its stream, its position there and its parameters, so
 * the steps whose parameters are constant can be taken for many positions at once, in vector code. This is the side of
 * the place of use; fills.h makes the values. */
#pragma once

#include "engine/runtime/machine.h"
#include "engine/runtime/samplers.h"

/* A block's length is a multiple of the lanes of the widest vector. */
enum { VECTOR_LANES = 8, LONGEST_BLOCK = 256 };

/* The parameters are numbers of words. */
typedef struct {
    uint32_t kind, a, b, c;
} DrawStep;

enum { DRAW_STEP_WORDS = 2 };

static inline void write_step(Value *words, DrawStep step) {
    words[0].bits = step.kind | (uint64_t)step.a << 32;
    words[1].bits = step.b | (uint64_t)step.c << 32;
}

static ALWAYS_INLINE DrawStep read_step(const Value *words) {
    uint64_t first = words[0].bits, second = words[1].bits;
    return (DrawStep){(uint32_t)first, (uint32_t)(first >> 32), (uint32_t)second, (uint32_t)(second >> 32)};
}

/* A window: the values for the positions just before its end lie just before its tail, in an array of uint64_t. */
enum { WINDOW_END, WINDOW_TAIL, WINDOW_WORDS };

/* A block: what some steps make of a stream's values. Several may follow one stream, each with steps of its own. */
enum {
    BLOCK_WINDOW,
    BLOCK_AHEAD = BLOCK_WINDOW + WINDOW_WORDS, /* see block_next */
    BLOCK_PLAN,
    BLOCK_STEPS,
};

/* It is packed into one word, as the blocks of a large net compete for the cache. */
typedef struct {
    uint32_t stream; /* the number of its first word */
    uint16_t capacity, step_count;
} BlockPlan;

static inline void write_block_plan(Value *block, BlockPlan plan) {
    block[BLOCK_PLAN].bits = plan.stream | (uint64_t)plan.capacity << 32 | (uint64_t)plan.step_count << 48;
}

static ALWAYS_INLINE BlockPlan read_block_plan(const Value *block) {
    uint64_t bits = block[BLOCK_PLAN].bits;
    return (BlockPlan){(uint32_t)bits, (uint16_t)(bits >> 32), (uint16_t)(bits >> 48)};
}

/* A variant: what a costly step makes of a block's values, for one pair of parameters. */
enum {
    VARIANT_A,
    VARIANT_B,
    VARIANT_WINDOW,
    VARIANT_USES = VARIANT_WINDOW + WINDOW_WORDS, /* how often it has been asked for */
    VARIANT_SINCE,                                /* since this position */
    VARIANT_WORDS,
};

enum { VARIANT_SLOT_BITS = 5, VARIANT_SLOTS = 1 << VARIANT_SLOT_BITS };

/* The variants of a step whose parameters vary, as they often do among a few classes. A hash of them gives the slot. */
enum {
    VARIANTS_SLOTS,
    VARIANTS_MULTIPLIER,
    VARIANTS_BLOCK,
    VARIANTS_KIND,
    VARIANTS_CLASHES, /* how often a slot has been found taken */
    VARIANTS_SINCE,   /* since this position */
    VARIANTS_WORDS,
};

/* Each returns the value for the position, and keeps those for the next ones if that pays. */
typedef struct Fills {
    Value (*block)(Machine *machine, Value *block, uint64_t position);
    Value (*variant)(Machine *machine, Value *variants, uint64_t position, Value a, Value b);
} Fills;

static ALWAYS_INLINE bool window_holds(const Value *window, uint64_t position) {
    return (int64_t)(position - window[WINDOW_END].bits) < 0;
}

static ALWAYS_INLINE Value window_value(const Value *window, uint64_t position) {
    const uint64_t *tail = window[WINDOW_TAIL].memory;
    return (Value){.bits = tail[(int64_t)(position - window[WINDOW_END].bits)]};
}

static ALWAYS_INLINE Value block_value(Machine *machine, Value *block, uint64_t position) {
    if (UNLIKELY(!window_holds(block + BLOCK_WINDOW, position))) return machine->fills->block(machine, block, position);
    return window_value(block + BLOCK_WINDOW, position);
}

static ALWAYS_INLINE Value *variant_slot(const Value *variants, Value a, Value b) {
    uint64_t key = a.bits ^ (b.bits << 32 | b.bits >> 32);
    size_t slot = key * variants[VARIANTS_MULTIPLIER].bits >> (64 - VARIANT_SLOT_BITS);
    return variants[VARIANTS_SLOTS].row + slot * VARIANT_WORDS;
}

static ALWAYS_INLINE bool variant_is_for(const Value *variant, Value a, Value b) {
    return variant[VARIANT_A].bits == a.bits && variant[VARIANT_B].bits == b.bits;
}

static ALWAYS_INLINE Value variant_value(Machine *machine, Value *variants, uint64_t position, Value a, Value b) {
    Value *variant = variants[VARIANTS_SLOTS].row ? variant_slot(variants, a, b) : NULL;
    if (UNLIKELY(!variant || !variant_is_for(variant, a, b) || !window_holds(variant + VARIANT_WINDOW, position)))
        return machine->fills->variant(machine, variants, position, a, b);

    variant[VARIANT_USES].bits++;
    return window_value(variant + VARIANT_WINDOW, position);
}

static OUT_OF_LINE Value block_value_at_end(Machine *machine, Value *block, uint64_t position) {
    Value value = block_value(machine, block, position);
    if (window_holds(block + BLOCK_WINDOW, position + 1))
        block[BLOCK_AHEAD] = window_value(block + BLOCK_WINDOW, position + 1);
    return value;
}

/* For a block that gets every position of its stream. Each value is fetched a draw ahead, as what follows a branch miss
 * waits for every load. */
static ALWAYS_INLINE Value block_next(Machine *machine, Value *block, uint64_t position) {
    if (UNLIKELY(!window_holds(block + BLOCK_WINDOW, position + 1)))
        return block_value_at_end(machine, block, position);

    Value value = block[BLOCK_AHEAD];
    block[BLOCK_AHEAD] = window_value(block + BLOCK_WINDOW, position + 1);
    return value;
}
