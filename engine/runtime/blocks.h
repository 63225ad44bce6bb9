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

/* The values for the positions just before `end` lie just before `tail`. */
typedef struct {
    Value end, tail;
} DrawWindow;

/* What some steps make of a stream's values. Several blocks may follow one stream, each with steps of its own. */
typedef struct {
    DrawWindow window;
    Value ahead;     /* see block_next */
    uint32_t stream; /* the number of its first word */
    uint16_t capacity, step_count;
    DrawStep steps[];
} DrawBlock;

/* What a costly step makes of a block's values, for one pair of parameters. */
typedef struct {
    Value a, b;
    DrawWindow window;
    Value uses, since; /* how often it has been asked for since that position */
} Variant;

enum { VARIANT_SLOT_BITS = 5, VARIANT_SLOTS = 1 << VARIANT_SLOT_BITS };

/* For a step whose parameters vary, as they often do among a few classes. A hash of them gives the variant's slot. */
typedef struct {
    Value slots, multiplier;
    Value block, kind;
    Value clashes, since; /* how often a slot has been found taken since that position */
} Variants;

/* Each returns the value for the position, and keeps those for the next ones if that pays. */
typedef struct Fills {
    Value (*block)(Machine *machine, DrawBlock *block, uint64_t position);
    Value (*variant)(Machine *machine, Variants *variants, uint64_t position, Value a, Value b);
} Fills;

static ALWAYS_INLINE bool window_holds(const DrawWindow *window, uint64_t position) {
    return (int64_t)(position - window->end.bits) < 0;
}

static ALWAYS_INLINE Value window_value(const DrawWindow *window, uint64_t position) {
    return window->tail.row[(int64_t)(position - window->end.bits)];
}

static ALWAYS_INLINE Value block_value(Machine *machine, DrawBlock *block, uint64_t position) {
    if (UNLIKELY(!window_holds(&block->window, position))) return machine->fills->block(machine, block, position);
    return window_value(&block->window, position);
}

static ALWAYS_INLINE Variant *variant_slot(const Variants *variants, Value a, Value b) {
    uint64_t key = a.bits ^ (b.bits << 32 | b.bits >> 32);
    return (Variant *)variants->slots.row + (key * variants->multiplier.bits >> (64 - VARIANT_SLOT_BITS));
}

static ALWAYS_INLINE bool variant_is_for(const Variant *variant, Value a, Value b) {
    return variant->a.bits == a.bits && variant->b.bits == b.bits;
}

static ALWAYS_INLINE Value variant_value(Machine *machine, Variants *variants, uint64_t position, Value a, Value b) {
    Variant *variant = variants->slots.row ? variant_slot(variants, a, b) : NULL;
    if (UNLIKELY(!variant || !variant_is_for(variant, a, b) || !window_holds(&variant->window, position)))
        return machine->fills->variant(machine, variants, position, a, b);

    variant->uses.bits++;
    return window_value(&variant->window, position);
}

static OUT_OF_LINE Value block_value_at_end(Machine *machine, DrawBlock *block, uint64_t position) {
    Value value = block_value(machine, block, position);
    if (window_holds(&block->window, position + 1)) block->ahead = window_value(&block->window, position + 1);
    return value;
}

/* For a block that gets every position of its stream. Each value is fetched a draw ahead, as what follows a branch miss
 * waits for every load. */
static ALWAYS_INLINE Value block_next(Machine *machine, DrawBlock *block, uint64_t position) {
    if (UNLIKELY(!window_holds(&block->window, position + 1))) return block_value_at_end(machine, block, position);

    Value value = block->ahead;
    block->ahead = window_value(&block->window, position + 1);
    return value;
}
