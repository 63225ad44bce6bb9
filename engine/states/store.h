/* A set of rows of words, numbered in the order of their coming. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    size_t words;
    uint64_t *rows;
    uint32_t count, capacity;
    uint32_t *slots; /* by hash: a row's number plus one, and in the bits above that some more of its hash */
    unsigned shift;  /* 64 less the bits of a slot's index */
} RowSet;

RowSet row_set_new(size_t words);
void row_set_free(RowSet *set);
/* Makes room for that many more rows. Returns false if memory runs out. */
bool row_set_reserve(RowSet *set, uint32_t more);

static inline const uint64_t *row_set_row(const RowSet *set, uint32_t number) {
    return set->rows + number * set->words;
}

static inline bool rows_equal(const uint64_t *a, const uint64_t *b, size_t words) {
    uint64_t difference = 0;
    for (size_t i = 0; i < words; i++) difference |= a[i] ^ b[i];
    return !difference;
}

static inline uint64_t hash_step(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static inline uint64_t row_set_hash(const RowSet *set, const uint64_t *row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < set->words; i++) hash = hash_step(hash, row[i]);
    return hash;
}

/* Returns the row's number, adding it if it is new. There must be room for it. */
static inline uint32_t row_set_add(RowSet *set, const uint64_t *row, uint64_t hash) {
    uint32_t mask = (uint32_t)(UINT64_MAX >> set->shift), tag = (uint32_t)hash & ~mask;
    size_t slot = hash >> set->shift;
    for (uint32_t held; (held = set->slots[slot]); slot = (slot + 1) & mask)
        if ((held & ~mask) == tag && rows_equal(row_set_row(set, (held & mask) - 1), row, set->words))
            return (held & mask) - 1;
    for (size_t i = 0; i < set->words; i++) set->rows[set->count * set->words + i] = row[i];
    set->slots[slot] = tag | ++set->count;
    return set->count - 1;
}

/* The same for a set that stays small enough. */
static inline uint32_t row_set_intern(RowSet *set, const uint64_t *row) {
    if (set->count == set->capacity && !row_set_reserve(set, 1)) g_error("failed to allocate a table");
    return row_set_add(set, row, row_set_hash(set, row));
}

/* The same for a set whose rows are one word each. */
static inline uint32_t row_set_intern_word(RowSet *set, uint64_t word) {
    if (set->count == set->capacity && !row_set_reserve(set, 1)) g_error("failed to allocate a table");
    if (set->words != 1) unreachable();
    return row_set_add(set, &word, hash_step(0, word));
}
