/* The instructions on ordered and searched stores. */
#pragma once

#include "engine/runtime/groups.h"

/* A is the first word of a header, and N the width of a row. */
#define ROW_INSTRUCTIONS(X) \
    X(ADDRESS, D.row = &A) \
    X(POOL_TAKE, D.row = pool_take(machine, (RowPool *)&A, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(POOL_GIVE, pool_give((RowPool *)&A, B.row)) \
    X(GROUP_FIND, D.row = (Value *)groups_find((GroupTable *)&A, B.bits)) \
    X(GROUP_OPEN, D.row = (Value *)groups_open(machine, (GroupTable *)&A, B.bits, (size_t)N); \
      REQUIRE(D.row, FAULT_MEMORY))

/* A points at an index, B at an entry, and N is the mode. */
#define ENTRY_INSTRUCTIONS(X) \
    X(INDEX_INSERT, index_insert(machine, (Index *)A.row, (IndexEntry *)B.row, (IndexMode)N)) \
    X(INDEX_REMOVE, index_remove((Index *)A.row, (IndexEntry *)B.row, (IndexMode)N)) \
    X(INDEX_FIRST, D.row = (Value *)index_first((Index *)A.row)) \
    X(INDEX_NEXT, D.row = (Value *)index_next((Index *)A.row, (IndexEntry *)B.row)) \
    X(INDEX_SEEK, D.row = (Value *)index_seek(machine, (Index *)A.row, (IndexEntry *)B.row, C.integer))

/* A is the first word of the table, B points at a group and C at the index that has changed. N counts the positions. */
#define MATCH_INSTRUCTIONS(X) \
    X(MATCH_GAIN, match_gain(machine, (MatchTable *)&A, (MatchGroup *)B.row, C.row->bits, (uint64_t)N)) \
    X(MATCH_LOSE, match_lose(machine, (MatchTable *)&A, (MatchGroup *)B.row, C.row->bits))

#define INDEX_INSTRUCTIONS(X) ROW_INSTRUCTIONS(X) ENTRY_INSTRUCTIONS(X) MATCH_INSTRUCTIONS(X)
