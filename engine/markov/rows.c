#include "engine/markov/rows.h"

void lay_out_cells(StateTable *table) {
    uint32_t word = 0, shift = 1;
    for (CellCode *code = table->codes; code < table->codes + table->cells; code++) {
        uint32_t bits = (uint32_t)__builtin_popcountll(code->mask);
        if (shift + bits > 64) word++, shift = 0;
        code->word = word;
        code->shift = shift;
        shift += bits;
    }
    table->set = row_set_new(word + 1);
}

static uint64_t code_of(const CellCode *code, Value value) {
    uint64_t distance = value.bits - code->first.bits;
    return code->is_signed ? distance << 1 ^ -(distance >> 63) : value.bits;
}

void unpack_cells(const StateTable *table, const uint64_t *row, Value *cells) {
    for (uint32_t cell = 0; cell < table->cells; cell++) {
        const CellCode *code = &table->codes[cell];
        uint64_t bits = row[code->word] >> code->shift & code->mask;
        cells[cell].bits = code->is_signed ? code->first.bits + (bits >> 1 ^ -(bits & 1)) : bits;
    }
}

bool pack_cells(const StateTable *table, const Value *cells, uint64_t *row) {
    uint64_t lost = 0, word = 0;
    uint32_t filled = 0;
    for (uint32_t cell = 0; cell < table->cells; cell++) {
        const CellCode *code = &table->codes[cell];
        if (code->word != filled) row[filled++] = word, word = 0;

        uint64_t bits = code_of(code, cells[cell]);
        lost |= bits & ~code->mask;
        word |= bits << code->shift;
    }
    row[filled] = word;
    return !lost;
}

/* Each widening packs all rows anew, so a cell gets some bits to spare. */
void widen_cells(StateTable *table, const Value *cells) {
    enum { SPARE_BITS = 3 };
    g_autofree CellCode *codes = g_memdup2(table->codes, table->cells * sizeof *codes);
    StateTable old = {codes, table->cells, table->set};
    for (uint32_t cell = 0; cell < table->cells; cell++) {
        uint64_t needed = mask_holding(code_of(&codes[cell], cells[cell]));
        if (needed > codes[cell].mask) table->codes[cell].mask = needed << SPARE_BITS | ((1 << SPARE_BITS) - 1);
    }
    lay_out_cells(table);

    g_autofree Value *values = g_new(Value, table->cells);
    g_autofree uint64_t *row = g_malloc0_n(table->set.words, sizeof *row);
    for (uint32_t state = 0; state < old.set.count; state++) {
        unpack_cells(&old, row_set_row(&old.set, state), values);
        pack_cells(table, values, row);
        row[0] |= *row_set_row(&old.set, state) & 1;
        row_set_intern(&table->set, row);
    }
    row_set_free(&old.set);
}
