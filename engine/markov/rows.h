/* States as rows of bits. A cell gets the bits that its values have needed so far. */
#pragma once

#include "engine/states/store.h"
#include "model/arithmetic.h"
#include "support/arena.h"

typedef struct {
    uint32_t word, shift;
    uint64_t mask;
    Value first; /* where the cell can fall below this, its code is twice the distance, plus one if it is below */
    bool is_signed;
} CellCode;

/* The lowest bit of a row is set for the start alone. */
typedef struct {
    CellCode *codes;
    uint32_t cells;
    RowSet set;
} StateTable;

/* After the masks are set. */
void lay_out_cells(StateTable *table);
void unpack_cells(const StateTable *table, const uint64_t *row, Value *cells);
/* Returns false if a cell does not fit. */
bool pack_cells(const StateTable *table, const Value *cells, uint64_t *row);
/* Makes room for those cells. The states keep their numbers. */
void widen_cells(StateTable *table, const Value *cells);

static inline uint64_t mask_holding(uint64_t code) { return UINT64_MAX >> __builtin_clzll(code | 1); }
