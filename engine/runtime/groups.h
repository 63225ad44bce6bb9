/* A hash table from a value to the group of tokens that have it, for `where k == x` and `match`.
 *
 * A value is its own hash, under which rising ids never collide, until a chain grows long; then values are scrambled. A
 * group that empties stays where it is: the next token of its class finds it there, or a later id takes it over. */
#pragma once

#include "engine/runtime/index.h"
#include "engine/runtime/pool.h"

enum { FIRST_BUCKETS = 16, LONGEST_PLAIN_CHAIN = 4, LONGEST_SCRAMBLED_CHAIN = 16 };

/* The start of a row. Where a group is just one index, that starts at `filled`, which is then its count. */
typedef struct TokenGroup {
    struct TokenGroup *next;
    uint64_t value;
    uint64_t filled; /* 0 if it has no tokens */
} TokenGroup;

typedef struct {
    TokenGroup **buckets;
    uint64_t mask, salt;
    uint64_t collisions; /* since its size was last reviewed */
    RowPool pool;
} GroupTable;

static ALWAYS_INLINE TokenGroup **groups_bucket(const GroupTable *table, uint64_t value) {
    uint64_t hash = UNLIKELY(table->salt) ? scramble(value + table->salt, 0) : value;
    return table->buckets + (hash & table->mask);
}

/* NULL, or a group that may be empty. */
static ALWAYS_INLINE TokenGroup *groups_find(const GroupTable *table, uint64_t value) {
    TokenGroup *group = UNLIKELY(!table->buckets) ? NULL : *groups_bucket(table, value);
    while (group && group->value != value) group = group->next;
    return group;
}

static inline void groups_chain(GroupTable *table, TokenGroup *group) {
    TokenGroup **bucket = groups_bucket(table, group->value);
    group->next = *bucket;
    *bucket = group;
}

/* Makes it large enough for the groups that have tokens, and takes the salt. */
static OUT_OF_LINE __attribute__((cold)) bool groups_review(Machine *machine, GroupTable *table, uint64_t salt) {
    size_t old_size = table->buckets ? table->mask + 1 : 0, size = old_size ? old_size : FIRST_BUCKETS, filled = 0;
    for (size_t i = 0; i < old_size; i++)
        for (const TokenGroup *group = table->buckets[i]; group; group = group->next) filled += group->filled != 0;
    while (size < 2 * filled) size *= 2;
    table->collisions = 0;
    if (size == old_size && salt == table->salt) return true;

    TokenGroup **buckets = (TokenGroup **)machine_grow(machine, (Value *)table->buckets, size);
    if (!buckets) return false;
    memset((void *)(buckets + old_size), 0, (size - old_size) * sizeof *buckets);
    table->buckets = buckets;
    table->mask = size - 1;
    table->salt = salt;

    /* A group that moves to a later bucket is met again there, and stays. */
    for (size_t i = 0; i < old_size; i++) {
        TokenGroup *rest = buckets[i];
        buckets[i] = NULL;
        while (rest) {
            TokenGroup *group = rest;
            rest = group->next;
            groups_chain(table, group);
        }
    }
    return true;
}

/* Frees the empty groups that it passes. */
static OUT_OF_LINE TokenGroup *groups_find_or_add(Machine *machine, GroupTable *table, uint64_t value, size_t width) {
    if (!table->buckets && !groups_review(machine, table, 0)) return NULL;

    uint64_t length = 0;
    for (TokenGroup **link = groups_bucket(table, value), *group; (group = *link); machine->walked++) {
        if (group->value == value) return group;
        if (group->filled) {
            link = &group->next;
            length++;
        } else {
            *link = group->next;
            pool_give(&table->pool, (Value *)group);
        }
    }

    table->collisions += length;
    bool too_long = length >= (table->salt ? LONGEST_SCRAMBLED_CHAIN : LONGEST_PLAIN_CHAIN);
    if (too_long || table->collisions > table->mask / 2) {
        machine->walked += table->mask;
        if (!groups_review(machine, table, too_long ? table->salt + GOLDEN_STEP : table->salt)) return NULL;
    }

    TokenGroup *group = (TokenGroup *)pool_take(machine, &table->pool, width);
    if (!group) return NULL;
    group->value = value;
    groups_chain(table, group);
    return group;
}

/* The group to put a token into, or NULL for lack of memory. */
static ALWAYS_INLINE TokenGroup *groups_open(Machine *machine, GroupTable *table, uint64_t value, size_t width) {
    TokenGroup *group = UNLIKELY(!table->buckets) ? NULL : *groups_bucket(table, value);
    if (UNLIKELY(!group)) return groups_find_or_add(machine, table, value, width);

    bool is_spare = !(group->filled | (uintptr_t)group->next);
    if (UNLIKELY(!((group->value == value) | is_spare))) return groups_find_or_add(machine, table, value, width);
    group->value = value;
    return group;
}

/* The tokens of several positions that have one value. `filled` counts the positions that have any. */
typedef struct {
    TokenGroup group;
    IndexEntry offer; /* in `ready` while all have, with the key and serial of the first position's first token */
    Index first;      /* as much of it as is used; the indexes of other positions follow */
} MatchGroup;

typedef struct {
    Index ready;
    GroupTable table;
} MatchTable;

static ALWAYS_INLINE void match_offer(Machine *machine, MatchTable *table, MatchGroup *match) {
    const IndexEntry *first = index_first(&match->first);
    match->offer.key = first->key;
    match->offer.serial = first->serial;
    index_insert(machine, &table->ready, &match->offer, INDEX_BY_SERIAL);
}

static OUT_OF_LINE void match_renew_offer(Machine *machine, MatchTable *table, MatchGroup *match) {
    if (match->offer.serial == index_first(&match->first)->serial) return;
    index_remove(&table->ready, &match->offer, INDEX_BY_SERIAL);
    match_offer(machine, table, match);
}

/* After a token has come to a position, which now has `count` with this value. */
static ALWAYS_INLINE void match_gain(Machine *machine, MatchTable *table, MatchGroup *match, uint64_t count,
                                     uint64_t positions) {
    match->group.filled += count == 1;
    if (match->group.filled != positions) return;

    if (count == 1) match_offer(machine, table, match);
    else match_renew_offer(machine, table, match);
}

/* The same after one has left. */
static ALWAYS_INLINE void match_lose(Machine *machine, MatchTable *table, MatchGroup *match, uint64_t count) {
    match->group.filled -= count == 0;
    if (!match->offer.index) return;

    if (count == 0) index_remove(&table->ready, &match->offer, INDEX_BY_SERIAL);
    else match_renew_offer(machine, table, match);
}
