/* The instructions on ordered and searched stores. */
#pragma once

#include "engine/runtime/groups.h"

/* A is the first word of a header, and N the width of a row. */
#define ROW_INSTRUCTIONS(X) \
    X(ADDRESS, D.row = &A) \
    X(POOL_TAKE, D.row = pool_take(machine, &A, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(POOL_GIVE, pool_give(&A, B.row)) \
    X(GROUP_FIND, D.row = groups_find(&A, B.bits)) \
    X(GROUP_OPEN, D.row = groups_open(machine, &A, B.bits, (size_t)N); REQUIRE(D.row, FAULT_MEMORY))

/* A points at an index, B at an entry, and N is the mode. */
#define ENTRY_INSTRUCTIONS(X) \
    X(INDEX_INSERT, index_insert(machine, A.row, B.row, (IndexMode)N)) \
    X(INDEX_REMOVE, index_remove(A.row, B.row, (IndexMode)N)) \
    X(INDEX_FIRST, D.row = index_first(A.row)) \
    X(INDEX_NEXT, D.row = index_next(A.row, B.row)) \
    X(INDEX_SEEK, D.row = index_seek(machine, A.row, B.row, C.integer))

/* A is the first word of the table, B points at a group and C at the index that has changed. N counts the positions. */
#define MATCH_INSTRUCTIONS(X) \
    X(MATCH_GAIN, match_gain(machine, &A, B.row, C.row->bits, (uint64_t)N)) \
    X(MATCH_LOSE, match_lose(machine, &A, B.row, C.row->bits))

#define INDEX_INSTRUCTIONS(X) ROW_INSTRUCTIONS(X) ENTRY_INSTRUCTIONS(X) MATCH_INSTRUCTIONS(X)
