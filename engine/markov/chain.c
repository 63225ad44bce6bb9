#include "engine/markov/chain.h"

static void chain_clear(void *pointer) {
    Chain *chain = pointer;
    codes_clear(&chain->flags);
    links_clear(&chain->jumps);
    links_clear(&chain->yields);
    if (!chain->owns_columns) return;

    EACH_AT (column, chain->columns) codes_clear(&column->codes);
    g_free(chain->columns.items);
}

RowSet *dictionary_new(Arena *arena, size_t words) {
    RowSet *set = NEW(arena, RowSet);
    *set = row_set_new(words);
    return arena_own(arena, set, (GDestroyNotify)row_set_free);
}

Chain *chain_new(Arena *arena, const RowSet *kinds) {
    Chain *chain = NEW(arena, Chain);
    *chain = (Chain){arena, .jumps = links_new(), .yields = links_new(), .kinds = kinds,
                     .rate_codes = dictionary_new(arena, 1)};
    return arena_own(arena, chain, chain_clear);
}

void chain_add_column(Chain *chain, RowSet *values) {
    chain->owns_columns = true;
    chain->columns.items = g_renew(Column, chain->columns.items, ++chain->columns.count);
    LAST(chain->columns) = (Column){.values = values};
}

void chain_add_state(Chain *chain, unsigned flags, RowSum *row, uint32_t first_yield) {
    for (uint32_t i = 0; i < row->count; i++) {
        uint32_t column = row->columns[i];
        if (column == chain->states) continue;

        uint32_t code = row_set_intern_word(chain->rate_codes, (Value){.real = row->sums[column]}.bits);
        if (column < first_yield) push_link(&chain->jumps, column, code);
        else push_link(&chain->yields, column - first_yield, code);
    }

    end_row(&chain->jumps);
    end_row(&chain->yields);
    push_code(&chain->flags, flags | (row->sums[first_yield + YIELD_CUT] > 0 ? STATE_IS_AT_CUT : 0));
    chain->states++;
    row_sum_reset(row);
}

void chain_finish(Chain *chain) {
    chain->rate_count = chain->rate_codes->count;
    chain->rates = NEW_ARRAY(chain->arena, double, chain->rate_count);
    for (uint32_t code = 0; code < chain->rate_count; code++) chain->rates[code] = real_in(chain->rate_codes, code, 0);
    row_set_free(chain->rate_codes);
}

bool goes_on(Effort *effort, double progress) {
    const LanSolveOptions *options = &effort->options;
    if (!isnan(progress)) effort->shown = fmax(effort->shown, effort->done + effort->share * CLAMP(progress, 0, 1));
    if (options->progress && !options->progress(options->context, effort->shown)) effort->status = LAN_INTERRUPTED;
    return effort->status < LAN_OVER_BUDGET;
}
