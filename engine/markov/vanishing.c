/* Eliminates the states in which no time passes. Each gets a row of where it leads in the end, and of the entries that
 * are expected on the way. Loops are solved by Gaussian elimination in which a pivot is the sum of the chances to go
 * elsewhere, so nothing is subtracted and a loop that is left once in 1e15 turns loses no digit. */
#include "engine/markov/chain.h"

typedef struct {
    uint32_t column;
    double weight;
} Term;

typedef struct {
    Term *terms;
    uint32_t count;
} Row;

typedef struct {
    const Chain *chain;
    Effort *effort;
    size_t reported; /* bytes */
    Arena *scratch;
    Row *rows;  /* by state; empty unless it is eliminated */
    RowSum sum; /* its columns are the states, and then the yields */
} Eliminator;

/* The rows can grow far beyond the links that they stand for. */
static bool can_grow_to(Eliminator *eliminator, size_t bytes) {
    enum { BYTES_BETWEEN_LOOKS = 1 << 20 };
    if (bytes < eliminator->reported + BYTES_BETWEEN_LOOKS) return true;

    eliminator->reported = bytes;
    if (bytes > eliminator->effort->options.max_memory / 2) eliminator->effort->status = LAN_OVER_BUDGET;
    return goes_on(eliminator->effort, NAN);
}

static void add_row(RowSum *sum, Row row, double weight) {
    for (uint32_t i = 0; i < row.count; i++) add_to_row(sum, row.terms[i].column, weight * row.terms[i].weight);
}

/* With the rows of the targets that are eliminated in their place, but for those in the same one of the `open` loops.
 */
static void add_links(Eliminator *eliminator, uint32_t state, const Components *open) {
    const Chain *chain = eliminator->chain;
    EACH_LINK(link, &chain->jumps, state) {
        uint32_t target = link_target(&chain->jumps, link);
        double weight = link_rate(chain, &chain->jumps, link);
        bool is_final = eliminator->rows[target].count && !(open && open->of_state[target] == open->of_state[state]);
        if (is_final) add_row(&eliminator->sum, eliminator->rows[target], weight);
        else add_to_row(&eliminator->sum, target, weight);
    }

    EACH_LINK(link, &chain->yields, state)
    add_to_row(&eliminator->sum, chain->states + link_target(&chain->yields, link),
               link_rate(chain, &chain->yields, link));
}

/* Takes the sum as the state's row, given that it leaves. Returns false if it never does, or the effort ends. */
static bool take_row(Eliminator *eliminator, uint32_t state) {
    RowSum *sum = &eliminator->sum;
    Row row = {NEW_ARRAY(eliminator->scratch, Term, sum->count)};
    double leaving = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        uint32_t column = sum->columns[i];
        bool is_state = column < eliminator->chain->states;
        if (column == state || (is_state && eliminator->rows[column].count)) continue;

        row.terms[row.count++] = (Term){column, sum->sums[column]};
        if (column <= eliminator->chain->states + YIELD_CUT) leaving += sum->sums[column];
    }

    for (uint32_t i = 0; i < row.count; i++) row.terms[i].weight /= leaving;
    eliminator->rows[state] = row;
    row_sum_reset(sum);
    return leaving > 0 && can_grow_to(eliminator, arena_size(eliminator->scratch));
}

/* Its row leads to later members of its loop, whose rows are final. */
static void substitute_back(Eliminator *eliminator, uint32_t state) {
    Row row = eliminator->rows[state];
    for (const Term *term = row.terms; term < row.terms + row.count; term++) {
        bool is_member = term->column < eliminator->chain->states && eliminator->rows[term->column].count;
        if (is_member) add_row(&eliminator->sum, eliminator->rows[term->column], term->weight);
        else add_to_row(&eliminator->sum, term->column, term->weight);
    }
    take_row(eliminator, state);
}

static bool eliminate_loop(Eliminator *eliminator, const Components *loops, uint32_t loop) {
    const uint32_t *first = loops->members + loops->firsts[loop];
    EACH_MEMBER(state, loops, loop) {
        add_links(eliminator, *state, loops);
        for (const uint32_t *earlier = first; earlier < state; earlier++)
            if (eliminator->sum.sums[*earlier] > 0)
                add_row(&eliminator->sum, eliminator->rows[*earlier], eliminator->sum.sums[*earlier]);
        if (!take_row(eliminator, *state)) return false;
    }

    for (uint32_t later = loops->firsts[loop + 1] - loops->firsts[loop] - 1; later > 0; later--)
        substitute_back(eliminator, first[later - 1]);
    return !eliminator->effort->status;
}

static Chain *lasting_chain(Eliminator *eliminator, Arena *arena) {
    const Chain *chain = eliminator->chain;
    g_autofree uint32_t *numbers = LARGE_ARRAY(uint32_t, chain->states + chain->kinds->count);
    uint32_t count = 0;
    for (uint32_t column = 0; column < chain->states + chain->kinds->count; column++)
        if (column >= chain->states || !eliminator->rows[column].count) numbers[column] = count++;

    Chain *lasting = chain_new(arena, chain->kinds);
    lasting->columns = chain->columns;
    g_auto(RowSum) row = row_sum_new(count);
    for (uint32_t state = 0; state < chain->states; state++) {
        if (eliminator->rows[state].count) continue;

        RowSum *sum = &eliminator->sum;
        add_links(eliminator, state, nullptr);
        for (uint32_t i = 0; i < sum->count; i++)
            add_to_row(&row, numbers[sum->columns[i]], sum->sums[sum->columns[i]]);
        row_sum_reset(sum);
        chain_add_state(lasting, state_flags(chain, state), &row, numbers[chain->states]);
        if (!can_grow_to(eliminator, arena_size(eliminator->scratch) + links_size(&lasting->jumps))) return nullptr;
    }

    chain_finish(lasting);
    return lasting;
}

const Chain *without_vanishing(const Chain *chain, Effort *effort, Arena *arena, uint32_t *trap) {
    unsigned all_flags = 0;
    for (uint32_t state = 0; state < chain->states; state++) all_flags |= state_flags(chain, state);
    if (!(all_flags & STATE_VANISHES)) return chain;

    g_auto(Components) loops = find_components(chain, STATE_VANISHES);
    g_autofree Row *rows = LARGE_ARRAY(Row, chain->states);
    Eliminator eliminator = {chain, effort, 0, arena_new(), rows, row_sum_new(chain->states + chain->kinds->count)};
    bool is_left = true;
    for (uint32_t loop = 0; loop < loops.count && is_left; loop++) {
        *trap = loops.members[loops.firsts[loop]];
        if (state_flags(chain, *trap) & STATE_VANISHES) is_left = eliminate_loop(&eliminator, &loops, loop);
    }

    const Chain *lasting = is_left ? lasting_chain(&eliminator, arena) : nullptr;
    row_sum_clear(&eliminator.sum);
    arena_release(eliminator.scratch);
    return lasting;
}
