#include "engine/markov/exploration.h"

#include "analyzer/linear/bounds.h"
#include "engine/markov/rows.h"

enum { LABEL_EVENT, LABEL_IS_TIMED, LABEL_WEIGHT, LABEL_WORDS };

/* An extent is taken to grow if it reaches the first of these, or if at a checkpoint it has passed the second and has
 * not stopped rising. A net that is bounded but larger is solved like one that is not. */
enum { SURELY_GROWING = 4096, PERHAPS_GROWING = 6, FIRST_CHECKPOINT = 1 << 16, FIRST_LIMIT = 16 };
enum { BOUNDS_BUDGET = 2000000, STATES_BETWEEN_LOOKS = 1 << 12 };
/* What solving needs, besides a second copy of the links. */
enum { BYTES_FOR_A_STATE = 130 };

typedef struct {
    uint64_t most;
    uint32_t depth; /* at which it was reached */
} Record;

/* The latest weight of an event, which is mostly its next one too. */
typedef struct {
    double weight;
    uint32_t code;
} KnownLabel;

typedef struct {
    Dynamics *dynamics;
    Effort *effort;
    Extents extents;
    Record *records; /* by extent */
    bool has_limits;
    StateTable table;
    Reached reached;
    KnownLabel *known; /* by event id, and one for the start */

    /* Of the state in hand. Its successors wait, so that the table can be asked for all of them at once. */
    uint32_t state, depth;
    Value *cells;
    Arena *scratch;
    VECTOR(uint64_t) rows, hashes;
    Numbers codes, yields, yield_codes;
    const Value *misfit;
} Explorer;

/* ---- Bounds ---- */

/* By cell; UNLIMITED where none is known. */
static int64_t *count_bounds(const Dynamics *dynamics, Arena *arena) {
    const Incidence *incidence = incidence_new(dynamics->net, arena);
    const int64_t *of_places = place_bounds(bounds_new(incidence, BOUNDS_BUDGET, arena));
    int64_t *bounds = NEW_ARRAY(arena, int64_t, dynamics->lowered.counts);
    for (uint32_t cell = 0; cell < dynamics->lowered.counts; cell++) {
        const Element *owner = dynamics->lowered.owners[cell];
        int32_t place = incidence->place_of[owner->id];
        bounds[cell] = MIN(place == NO_PLACE ? 0 : of_places[place], element_capacity(owner));
    }
    return bounds;
}

Extents unbounded_cells(Dynamics *dynamics, Arena *arena) {
    const LoweredJumps *lowered = &dynamics->lowered;
    Extents extents = {};
    dynamics->bounds = count_bounds(dynamics, arena);
    for (uint32_t cell = 0; cell < lowered->cells; cell++) {
        const Element *owner = lowered->owners[cell];
        bool is_open = cell < lowered->counts
                           ? dynamics->bounds[cell] == UNLIMITED &&
                                 lowered->words.marking + cell == lowered->words.program->counts[owner->id]
                           : owner->kind == ELEMENT_REGISTER && owner->type == TYPE_INT;
        if (is_open) PUSH(arena, extents, (Extent){cell, owner});
    }
    return extents;
}

static uint64_t excess_of(const Explorer *explorer, const Extent *extent, const Value *cells) {
    bool is_register = extent->owner->kind == ELEMENT_REGISTER;
    int64_t first =
        is_register ? explorer->dynamics->start[extent->cell].integer : marking_size(&extent->owner->initial);
    Value value = cells[extent->cell];
    if (value.integer >= first) return value.bits - (uint64_t)first;
    return is_register ? (uint64_t)first - value.bits : 0;
}

static double remoteness(const Explorer *explorer, const Value *cells) {
    double sum = 0;
    EACH_AT (extent, explorer->extents)
        if (extent->limit > 0) sum += (double)excess_of(explorer, extent, cells) / extent->limit;
    return sum;
}

/* Returns whether an extent has got a limit. */
static bool notes_growth(Explorer *explorer) {
    uint32_t state = explorer->state;
    bool is_checkpoint = state >= FIRST_CHECKPOINT && !(state & (state - 1)), has_grown = false;
    for (uint32_t i = 0; i < explorer->extents.count; i++) {
        Extent *extent = &explorer->extents.items[i];
        Record *record = &explorer->records[i];
        uint64_t excess = excess_of(explorer, extent, explorer->cells);
        if (excess > record->most) *record = (Record){excess, explorer->depth};

        bool is_rising =
            record->most >= PERHAPS_GROWING && 4 * (uint64_t)record->depth >= 3 * (uint64_t)explorer->depth;
        bool is_far = record->most >= SURELY_GROWING && explorer->depth >= SURELY_GROWING / 2;
        if (extent->limit > 0 || !is_rising || !(is_checkpoint || is_far)) continue;

        extent->limit = FIRST_LIMIT * fmax(1, (double)record->most / explorer->depth);
        has_grown = true;
    }
    return has_grown;
}

/* ---- Successors ---- */

static uint32_t code_of(Explorer *explorer, const Outcome *outcome) {
    const Element *event = outcome->event;
    uint32_t id = event ? event->id : explorer->dynamics->net->elements.count;
    KnownLabel *known = &explorer->known[2 * id + outcome->is_timed];
    if (known->weight != outcome->weight) {
        const uint64_t label[LABEL_WORDS] = {id, outcome->is_timed, (Value){.real = outcome->weight}.bits};
        *known = (KnownLabel){outcome->weight, row_set_intern(explorer->reached.labels, label)};
    }
    return known->code;
}

static void add_yield(Explorer *explorer, uint32_t yield, uint32_t code) {
    PUSH(explorer->scratch, explorer->yields, yield);
    PUSH(explorer->scratch, explorer->yield_codes, code);
}

/* Returns false if a cell does not fit. Counts are not signed, so a change of one is a constant to add to its row. */
static bool pack_by_shortcut(const Explorer *explorer, const LoweredMove *move, uint64_t *row) {
    const StateTable *table = &explorer->table;
    const uint64_t *own = row_set_row(&table->set, explorer->state);
    for (size_t i = 0; i < table->set.words; i++) row[i] = own[i];

    uint64_t lost = 0;
    for (const Entry *change = move->effect.items; change < move->effect.items + move->effect.count; change++) {
        const CellCode *code = &table->codes[change->index];
        lost |= (explorer->cells[change->index].bits + (uint64_t)change->value) & ~code->mask;
        row[code->word] += (uint64_t)change->value << code->shift;
    }
    return !lost;
}

static void note_misfit(Explorer *explorer, const LoweredMove *shortcut) {
    Value *cells =
        arena_duplicate(explorer->scratch, explorer->dynamics->runner.marking, explorer->table.cells * sizeof(Value));
    if (shortcut)
        EACH (change, shortcut->effect) cells[change.index].bits += (uint64_t)change.value;
    explorer->misfit = cells;
}

static void arrive(void *context, const Outcome *outcome) {
    Explorer *explorer = context;
    const Value *cells = explorer->dynamics->runner.marking;
    if (outcome->weight == 0) return;

    uint32_t code = code_of(explorer, outcome);
    if (explorer->has_limits && remoteness(explorer, cells) > 1) return add_yield(explorer, YIELD_CUT, code);
    EACH (yield, outcome->yields) add_yield(explorer, yield, code);

    size_t words = explorer->table.set.words;
    for (size_t i = 0; i < words; i++) PUSH(explorer->scratch, explorer->rows, 0);
    uint64_t *row = explorer->rows.items + explorer->rows.count - words;
    bool fits = outcome->shortcut ? pack_by_shortcut(explorer, outcome->shortcut, row)
                                  : pack_cells(&explorer->table, cells, row);
    if (!fits) note_misfit(explorer, outcome->shortcut);
    PUSH(explorer->scratch, explorer->codes, code);
}

static unsigned gather_successors(Explorer *explorer) {
    Traveller traveller = {arrive, explorer, .takes_shortcuts = !explorer->has_limits};
    for (;;) {
        explorer->rows.count = explorer->codes.count = explorer->yields.count = explorer->yield_codes.count = 0;
        explorer->misfit = nullptr;
        unsigned flags =
            follow_outcomes(explorer->dynamics, explorer->state == START ? nullptr : explorer->cells, &traveller);
        if (!explorer->misfit) return flags;
        widen_cells(&explorer->table, explorer->misfit);
    }
}

/* A jump back to the same state changes nothing, unless no time passes there. */
static void add_jumps(Explorer *explorer, unsigned flags) {
    RowSet *set = &explorer->table.set;
    Links *jumps = &explorer->reached.chain->jumps;
    explorer->hashes.count = 0;
    for (uint32_t i = 0; i < explorer->codes.count; i++) {
        PUSH(explorer->scratch, explorer->hashes, row_set_hash(set, explorer->rows.items + i * set->words));
        __builtin_prefetch(&set->slots[LAST(explorer->hashes) >> set->shift]);
    }

    for (uint32_t i = 0; i < explorer->codes.count; i++) {
        uint32_t target = row_set_add(set, explorer->rows.items + i * set->words, explorer->hashes.items[i]);
        if (target != explorer->state || flags & STATE_VANISHES) push_link(jumps, target, explorer->codes.items[i]);
    }
    end_row(jumps);
}

/* Returns whether one of them is a jump that was cut off. */
static bool add_yields(Explorer *explorer) {
    Links *yields = &explorer->reached.chain->yields;
    bool is_cut = false;
    for (uint32_t i = 0; i < explorer->yields.count; i++) {
        push_link(yields, explorer->yields.items[i], explorer->yield_codes.items[i]);
        is_cut |= explorer->yields.items[i] == YIELD_CUT;
    }
    end_row(yields);
    return is_cut;
}

/* ---- Columns ---- */

static void add_columns(Explorer *explorer) {
    Chain *chain = explorer->reached.chain;
    EACH (channel, explorer->dynamics->net->channels)
        chain_add_column(chain, channel->watched ? dictionary_new(chain->arena, 1) : nullptr);
    EACH (extent, explorer->extents)
        if (extent.limit > 0) chain_add_column(chain, dictionary_new(chain->arena, 1));

    /* No watch gives this NaN. */
    EACH_AT (column, chain->columns)
        if (column->values) push_code(&column->codes, row_set_intern_word(column->values, UINT64_MAX));
}

static void add_value(Column *column, double value) {
    uint64_t bits = (Value){.real = isnan(value) ? NAN : value + 0.0}.bits;
    uint32_t last = code_at(&column->codes, column->codes.count - 1);
    push_code(&column->codes,
              *row_set_row(column->values, last) == bits ? last : row_set_intern_word(column->values, bits));
}

static void add_values(Explorer *explorer) {
    Column *column = explorer->reached.chain->columns.items;
    const Value *watched = nullptr;
    for (uint32_t id = 0; id < explorer->dynamics->net->channels.count; id++, column++) {
        if (column->values && !watched) watched = watched_values(explorer->dynamics);
        if (column->values) add_value(column, watched[id].real);
    }

    EACH_AT (extent, explorer->extents)
        if (extent->limit > 0) add_value(column++, (double)excess_of(explorer, extent, explorer->cells));
}

/* ---- The search ---- */

static bool is_within_budget(Explorer *explorer) {
    const Chain *chain = explorer->reached.chain;
    const RowSet *set = &explorer->table.set;
    size_t for_a_state = BYTES_FOR_A_STATE + set->words * sizeof(uint64_t) + chain->columns.count;
    size_t bytes = 2 * links_size(&chain->jumps) + links_size(&chain->yields) + set->count * for_a_state +
                   2 * arena_size(explorer->dynamics->arena);
    if (bytes > explorer->effort->options.max_memory || chain->jumps.targets.count > INT32_MAX ||
        chain->yields.targets.count > INT32_MAX)
        explorer->effort->status = LAN_OVER_BUDGET;
    return goes_on(explorer->effort, pow((double)explorer->state / set->count, 4));
}

static bool add_state(Explorer *explorer) {
    Chain *chain = explorer->reached.chain;
    unsigned flags = gather_successors(explorer);
    RowSet *set = &explorer->table.set;
    if (set->count > explorer->effort->options.max_states + 1 || !row_set_reserve(set, explorer->codes.count))
        explorer->effort->status = LAN_OVER_BUDGET;
    if (*explorer->dynamics->runner.error || explorer->effort->status) return false;

    add_jumps(explorer, flags);
    if (add_yields(explorer)) flags |= STATE_IS_AT_CUT;
    if (explorer->has_limits && remoteness(explorer, explorer->cells) > 0.5) flags |= STATE_IS_REMOTE;
    if (explorer->state != START && !(flags & STATE_VANISHES)) add_values(explorer);

    explorer->reached.is_cut |= (flags & STATE_IS_AT_CUT) != 0;
    push_code(&chain->flags, flags);
    chain->states++;
    return !*explorer->dynamics->runner.error;
}

static void start_table(Explorer *explorer) {
    const Dynamics *dynamics = explorer->dynamics;
    StateTable *table = &explorer->table;
    *table = (StateTable){NEW_ARRAY(explorer->scratch, CellCode, dynamics->lowered.cells), dynamics->lowered.cells};
    for (uint32_t cell = 0; cell < table->cells; cell++) {
        bool is_bounded = cell < dynamics->lowered.counts && dynamics->bounds[cell] != UNLIMITED;
        table->codes[cell] = (CellCode){.mask = mask_holding(is_bounded ? (uint64_t)dynamics->bounds[cell] : 7),
                                        .first = dynamics->start[cell],
                                        .is_signed = dynamics->lowered.owners[cell]->kind == ELEMENT_REGISTER};
    }
    lay_out_cells(table);

    uint64_t *start = NEW_ARRAY(explorer->scratch, uint64_t, table->set.words);
    start[0] = 1;
    row_set_intern(&table->set, start);
}

typedef enum { SEARCH_DONE, SEARCH_FAILED, SEARCH_OUTGROWN } SearchEnd;

static SearchEnd search(Explorer *explorer) {
    const RowSet *set = &explorer->table.set;
    for (uint32_t level_end = 0; explorer->state < set->count; explorer->state++) {
        if (explorer->state == level_end) {
            explorer->depth++;
            level_end = set->count;
        }

        unpack_cells(&explorer->table, row_set_row(set, explorer->state), explorer->cells);
        if (notes_growth(explorer)) return SEARCH_OUTGROWN;
        if (!add_state(explorer)) return SEARCH_FAILED;
        if (explorer->state % STATES_BETWEEN_LOOKS == 0 && !is_within_budget(explorer)) return SEARCH_FAILED;
    }
    return SEARCH_DONE;
}

Reached explore_chain(Dynamics *dynamics, Extents extents, Effort *effort, Arena *arena) {
    for (;;) {
        Arena *scratch = arena_new(), *kept = arena_new();
        Explorer explorer = {dynamics,
                             effort,
                             extents,
                             NEW_ARRAY(scratch, Record, extents.count),
                             .reached = {chain_new(kept, dynamics->kinds), dictionary_new(kept, LABEL_WORDS)},
                             .known = NEW_ARRAY(scratch, KnownLabel, 2 * dynamics->net->elements.count + 1),
                             .cells = NEW_ARRAY(scratch, Value, dynamics->lowered.cells),
                             .scratch = scratch};
        EACH (extent, extents) explorer.has_limits |= extent.limit > 0;
        start_table(&explorer);
        add_columns(&explorer);

        SearchEnd end = search(&explorer);
        row_set_free(&explorer.table.set);
        if (end == SEARCH_DONE) arena_retain(arena, kept);
        arena_release(kept);
        arena_release(scratch);
        if (end != SEARCH_OUTGROWN) return end == SEARCH_DONE ? explorer.reached : (Reached){};
    }
}

void set_rates(const Reached *reached, const double *scales) {
    Chain *chain = reached->chain;
    chain->rate_count = reached->labels->count;
    if (!chain->rates) chain->rates = NEW_ARRAY(chain->arena, double, chain->rate_count);
    for (uint32_t code = 0; code < chain->rate_count; code++) {
        const uint64_t *label = row_set_row(reached->labels, code);
        chain->rates[code] =
            real_in(reached->labels, code, LABEL_WEIGHT) * (label[LABEL_IS_TIMED] ? scales[label[LABEL_EVENT]] : 1);
    }
}

uint32_t leaving_event(const Reached *reached, uint32_t state) {
    const Links *jumps = &reached->chain->jumps;
    return (uint32_t)row_set_row(reached->labels, code_at(&jumps->codes, first_link(jumps, state)))[LABEL_EVENT];
}
