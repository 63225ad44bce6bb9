/* The instructions on ordered and searched stores. */
#pragma once

#include "engine/runtime/index.h"

/* A is the first word of a header, and N the width of a row. */
#define INDEX_INSTRUCTIONS(X) \
    X(INDEX_INSERT, D.row = index_insert(machine, (Index *)&A, B.integer, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(INDEX_REMOVE, index_remove((Index *)&A, (size_t)N)) \
    X(INDEX_FIRST, D.row = index_first((Index *)&A, (size_t)N)) \
    X(INDEX_FIRST_OF_GROUP, D.row = index_first_of_group((Index *)&A, B.integer, (size_t)N)) \
    X(INDEX_SEEK, D.row = index_seek((Index *)&A, B.integer, (size_t)N))
