/* A hash table from a value to the group of tokens that have it, for `where k == x` and `match`.
 *
 * A value is its own hash, under which rising ids never collide, until a chain grows long; then values are scrambled. A
 * group that empties stays where it is: the next token of its class finds it there, or a later id takes it over. */
#pragma once

#include "engine/runtime/index.h"
#include "engine/runtime/pool.h"

enum { FIRST_BUCKETS = 16, LONGEST_PLAIN_CHAIN = 4, LONGEST_SCRAMBLED_CHAIN = 16 };

/* The start of a group's row. Where a group is just one index, that starts at GROUP_FILLED, which is then its count. */
enum { GROUP_NEXT, GROUP_VALUE, GROUP_FILLED /* 0 if it has no tokens */, GROUP_WORDS };

/* The header of a table. */
enum {
    GROUPS_BUCKETS,
    GROUPS_MASK,
    GROUPS_SALT,
    GROUPS_COLLISIONS, /* since its size was last reviewed */
    GROUPS_POOL,
    GROUPS_WORDS = GROUPS_POOL + POOL_WORDS,
};

/* The word that points at the first group of a chain. */
static ALWAYS_INLINE Value *groups_bucket(const Value *table, uint64_t value) {
    uint64_t hash = UNLIKELY(table[GROUPS_SALT].bits) ? scramble(value + table[GROUPS_SALT].bits, 0) : value;
    return table[GROUPS_BUCKETS].row + (hash & table[GROUPS_MASK].bits);
}

/* NULL, or a group that may be empty. */
static ALWAYS_INLINE Value *groups_find(const Value *table, uint64_t value) {
    Value *group = UNLIKELY(!table[GROUPS_BUCKETS].row) ? NULL : groups_bucket(table, value)->row;
    while (group && group[GROUP_VALUE].bits != value) group = group[GROUP_NEXT].row;
    return group;
}

static inline void groups_chain(Value *table, Value *group) {
    Value *bucket = groups_bucket(table, group[GROUP_VALUE].bits);
    group[GROUP_NEXT].row = bucket->row;
    bucket->row = group;
}

/* Makes it large enough for the groups that have tokens, and takes the salt. */
static OUT_OF_LINE __attribute__((cold)) bool groups_review(Machine *machine, Value *table, uint64_t salt) {
    size_t old_size = table[GROUPS_BUCKETS].row ? table[GROUPS_MASK].bits + 1 : 0;
    size_t size = old_size ? old_size : FIRST_BUCKETS, filled = 0;
    for (size_t i = 0; i < old_size; i++)
        for (const Value *group = table[GROUPS_BUCKETS].row[i].row; group; group = group[GROUP_NEXT].row)
            filled += group[GROUP_FILLED].bits != 0;
    while (size < 2 * filled) size *= 2;
    table[GROUPS_COLLISIONS].bits = 0;
    if (size == old_size && salt == table[GROUPS_SALT].bits) return true;

    Value *buckets = machine_grow(machine, table[GROUPS_BUCKETS].row, size);
    if (!buckets) return false;
    memset(buckets + old_size, 0, (size - old_size) * sizeof *buckets);
    table[GROUPS_BUCKETS].row = buckets;
    table[GROUPS_MASK].bits = size - 1;
    table[GROUPS_SALT].bits = salt;

    /* A group that moves to a later bucket is met again there, and stays. */
    for (size_t i = 0; i < old_size; i++) {
        Value *rest = buckets[i].row;
        buckets[i].row = NULL;
        while (rest) {
            Value *group = rest;
            rest = group[GROUP_NEXT].row;
            groups_chain(table, group);
        }
    }
    return true;
}

/* Frees the empty groups that it passes. */
static OUT_OF_LINE Value *groups_find_or_add(Machine *machine, Value *table, uint64_t value, size_t width) {
    if (!table[GROUPS_BUCKETS].row && !groups_review(machine, table, 0)) return NULL;

    uint64_t length = 0;
    for (Value *link = groups_bucket(table, value); link->row; machine->walked++) {
        Value *group = link->row;
        if (group[GROUP_VALUE].bits == value) return group;
        if (group[GROUP_FILLED].bits) {
            link = group + GROUP_NEXT;
            length++;
        } else {
            link->row = group[GROUP_NEXT].row;
            pool_give(table + GROUPS_POOL, group);
        }
    }

    table[GROUPS_COLLISIONS].bits += length;
    bool too_long = length >= (table[GROUPS_SALT].bits ? LONGEST_SCRAMBLED_CHAIN : LONGEST_PLAIN_CHAIN);
    if (too_long || table[GROUPS_COLLISIONS].bits > table[GROUPS_MASK].bits / 2) {
        machine->walked += table[GROUPS_MASK].bits;
        uint64_t salt = table[GROUPS_SALT].bits + (too_long ? GOLDEN_STEP : 0);
        if (!groups_review(machine, table, salt)) return NULL;
    }

    Value *group = pool_take(machine, table + GROUPS_POOL, width);
    if (!group) return NULL;
    group[GROUP_VALUE].bits = value;
    groups_chain(table, group);
    return group;
}

/* The group to put a token into, or NULL for lack of memory. */
static ALWAYS_INLINE Value *groups_open(Machine *machine, Value *table, uint64_t value, size_t width) {
    Value *group = UNLIKELY(!table[GROUPS_BUCKETS].row) ? NULL : groups_bucket(table, value)->row;
    if (UNLIKELY(!group)) return groups_find_or_add(machine, table, value, width);

    bool is_spare = !(group[GROUP_FILLED].bits | (uintptr_t)group[GROUP_NEXT].row);
    if (UNLIKELY(!((group[GROUP_VALUE].bits == value) | is_spare)))
        return groups_find_or_add(machine, table, value, width);
    group[GROUP_VALUE].bits = value;
    return group;
}

/* A match is a group with the tokens of several positions. Its GROUP_FILLED counts the positions that have any. */
enum {
    /* An entry that is in MATCHES_READY while all have, with the key and serial of the first position's first token. */
    MATCH_OFFER = GROUP_WORDS,
    /* As much of an index as is used. Those of the other positions follow. */
    MATCH_FIRST_INDEX = MATCH_OFFER + INDEX_ENTRY_WORDS,
};

/* A table of matches is an index and a table of groups. */
enum { MATCHES_READY, MATCHES_GROUPS = MATCHES_READY + INDEX_WORDS, MATCHES_WORDS = MATCHES_GROUPS + GROUPS_WORDS };

static ALWAYS_INLINE void match_offer(Machine *machine, Value *table, Value *match) {
    const Value *first = index_first(match + MATCH_FIRST_INDEX);
    match[MATCH_OFFER + ENTRY_KEY].bits = first[ENTRY_KEY].bits;
    match[MATCH_OFFER + ENTRY_SERIAL].bits = first[ENTRY_SERIAL].bits;
    index_insert(machine, table + MATCHES_READY, match + MATCH_OFFER, INDEX_BY_SERIAL);
}

static OUT_OF_LINE void match_renew_offer(Machine *machine, Value *table, Value *match) {
    if (match[MATCH_OFFER + ENTRY_SERIAL].bits == index_first(match + MATCH_FIRST_INDEX)[ENTRY_SERIAL].bits) return;
    index_remove(table + MATCHES_READY, match + MATCH_OFFER, INDEX_BY_SERIAL);
    match_offer(machine, table, match);
}

/* After a token has come to a position, which now has `count` with this value. */
static ALWAYS_INLINE void match_gain(Machine *machine, Value *table, Value *match, uint64_t count, uint64_t positions) {
    match[GROUP_FILLED].bits += count == 1;
    if (match[GROUP_FILLED].bits != positions) return;

    if (count == 1) match_offer(machine, table, match);
    else match_renew_offer(machine, table, match);
}

/* The same after one has left. */
static ALWAYS_INLINE void match_lose(Machine *machine, Value *table, Value *match, uint64_t count) {
    match[GROUP_FILLED].bits -= count == 0;
    if (!match[MATCH_OFFER + ENTRY_INDEX].row) return;

    if (count == 0) index_remove(table + MATCHES_READY, match + MATCH_OFFER, INDEX_BY_SERIAL);
    else match_renew_offer(machine, table, match);
}
