#include "verify/distribution/reaction_chain.h"

#include "engine/markov/dynamics.h"
#include "engine/markov/markov.h"
#include "support/cleanup.h"
#include "verify/distribution/chain_form.h"

enum { DEFAULT_STATES = 100000, JUMPS_PER_STATE = 40, MOST_BYTES = 1 << 28 };
enum { LONGEST_BURST = 200, MOST_ROUNDS = 4000, MOST_OPEN_WAYS = 5000 };
/* A loop in which no time passes is followed until this is the chance of still being in it. */
static constexpr double NEGLIGIBLE = 1e-30;

typedef struct {
    ChainState as_found;
    bool vanishes;
    uint32_t number; /* among those that do not */
    Jumps exits;     /* of one that does, once they are known: where it leads in the end */
} FoundState;

typedef struct {
    Arena *arena;
    Vocabulary vocabulary;
    Dynamics *dynamics;
    const double *scales; /* by element id */
    uint32_t *tracks;     /* by channel id */
    RowSet *rows;         /* a word that only the start has set, and the cells */
    uint64_t *row;
    VECTOR(FoundState) states;
    Jumps jumps; /* of the state in hand */
    uint64_t most_states;
    int64_t jumps_left;
    bool is_too_large, is_cut;
} Explorer;

/* ---- Bursts ---- */

static uint64_t burst_word(const Explorer *explorer, uint32_t burst, size_t word) {
    return row_set_row(explorer->vocabulary.bursts, burst)[word];
}

static uint32_t with_entry(Explorer *explorer, uint32_t burst, uint64_t track, uint64_t value) {
    uint64_t length = burst_word(explorer, burst, BURST_LENGTH), last_track = burst_word(explorer, burst, BURST_TRACK);
    explorer->is_too_large |= length >= LONGEST_BURST;
    if (explorer->is_too_large) return burst;

    uint64_t row[BURST_WORDS] = {burst, length + 1, track, value};
    if (last_track > track) {
        row[BURST_TRACK] = last_track;
        row[BURST_VALUE] = burst_word(explorer, burst, BURST_VALUE);
        row[BURST_BEFORE] = with_entry(explorer, (uint32_t)burst_word(explorer, burst, BURST_BEFORE), track, value);
    }
    return row_set_intern(explorer->vocabulary.bursts, row);
}

static uint32_t joined(Explorer *explorer, uint32_t first, uint32_t second) {
    if (first == NO_ENTRIES || second == NO_ENTRIES) return first == NO_ENTRIES ? second : first;

    uint32_t before = joined(explorer, first, (uint32_t)burst_word(explorer, second, BURST_BEFORE));
    return with_entry(explorer, before, burst_word(explorer, second, BURST_TRACK),
                      burst_word(explorer, second, BURST_VALUE));
}

/* ---- Jumps ---- */

static int compare_jumps(const void *a, const void *b) {
    const Jump *first = a, *second = b;
    if (first->target != second->target) return first->target < second->target ? -1 : 1;
    return (first->burst > second->burst) - (first->burst < second->burst);
}

void add_up_jumps(Jumps *jumps) {
    if (!jumps->count) return;

    qsort(jumps->items, jumps->count, sizeof(Jump), compare_jumps);
    uint32_t kept = 0;
    for (uint32_t i = 1; i < jumps->count; i++) {
        if (compare_jumps(&jumps->items[kept], &jumps->items[i])) jumps->items[++kept] = jumps->items[i];
        else jumps->items[kept].rate += jumps->items[i].rate;
    }
    jumps->count = kept + 1;
}

static void add_jump(Explorer *explorer, Jumps *jumps, Jump jump) {
    explorer->is_too_large |= --explorer->jumps_left < 0;
    if (!explorer->is_too_large) PUSH(explorer->arena, *jumps, jump);
}

static Jump in_series(Explorer *explorer, Jump first, Jump second) {
    return (Jump){second.target, joined(explorer, first.burst, second.burst), first.rate * second.rate};
}

/* ---- All states ---- */

static void arrive(void *context, const Outcome *outcome) {
    Explorer *explorer = context;
    const Dynamics *dynamics = explorer->dynamics;
    if (outcome->weight == 0 || explorer->is_too_large) return;

    uint32_t burst = NO_ENTRIES;
    EACH (yield, outcome->yields) {
        const uint64_t *entry = row_set_row(dynamics->kinds, yield);
        burst = with_entry(explorer, burst, explorer->tracks[entry[YIELD_CHANNEL]], entry[YIELD_VALUE]);
    }

    memcpy(explorer->row + 1, dynamics->runner.marking, dynamics->lowered.cells * sizeof(Value));
    double rate = outcome->weight * (outcome->is_timed ? explorer->scales[outcome->event->id] : 1);
    add_jump(explorer, &explorer->jumps, (Jump){row_set_intern(explorer->rows, explorer->row), burst, rate});

    size_t bytes = explorer->rows->count * explorer->rows->words * sizeof(uint64_t) + arena_size(explorer->arena);
    explorer->is_too_large |= explorer->rows->count > explorer->most_states || bytes > MOST_BYTES;
}

static uint32_t look_of(Explorer *explorer, bool is_start, unsigned flags) {
    RowSet *looks = explorer->vocabulary.looks;
    g_autofree uint64_t *look = g_new0(uint64_t, looks->words);
    look[0] = flags & STATE_IS_STOPPED ? LOOK_OF_STOP : 0;
    if (is_start) look[0] = LOOK_OF_START;

    const Value *watched = nullptr;
    EACH (channel, explorer->dynamics->net->channels) {
        if (is_start || !channel->watched) continue;

        if (!watched) watched = watched_values(explorer->dynamics);
        double value = watched[channel->id].real;
        look[1 + explorer->tracks[channel->id]] = (Value){.real = isnan(value) ? NAN : value + 0.0}.bits;
    }
    return row_set_intern(looks, look);
}

static bool find_states(Explorer *explorer) {
    Dynamics *dynamics = explorer->dynamics;
    size_t words = 1 + dynamics->lowered.cells;
    Value *cells = NEW_ARRAY(explorer->arena, Value, words);
    explorer->rows = dictionary_new(explorer->arena, words);
    explorer->row = NEW_ARRAY(explorer->arena, uint64_t, words);

    explorer->row[0] = 1;
    row_set_intern(explorer->rows, explorer->row);
    explorer->row[0] = 0;

    for (uint32_t state = 0, lasting = 0; state < explorer->rows->count; state++) {
        memcpy(cells, row_set_row(explorer->rows, state), words * sizeof(Value));
        explorer->jumps = (Jumps){};
        unsigned flags =
            follow_outcomes(dynamics, state == START ? nullptr : cells + 1, &(Traveller){arrive, explorer});

        FoundState found = {{.jumps = explorer->jumps}, flags & STATE_VANISHES, lasting};
        if (!found.vanishes) {
            found.as_found.look = look_of(explorer, state == START, flags);
            lasting++;
        }
        if (explorer->is_too_large || *dynamics->runner.error) return false;
        PUSH(explorer->arena, explorer->states, found);
    }
    return true;
}

/* ---- Without those in which no time passes ---- */

/* Takes each open way one step on. Those that come to rest go to `exits`. */
static Jumps step_on(Explorer *explorer, Jumps ways, Jumps *exits) {
    Jumps open = {};
    EACH (way, ways)
        EACH (step, explorer->states.items[way.target].as_found.jumps)
            add_jump(explorer, explorer->states.items[step.target].vanishes ? &open : exits,
                     in_series(explorer, way, step));

    add_up_jumps(&open);
    return open;
}

/* A loop that makes entries has no last burst, and so ends as too large. */
static Jumps exits_of(Explorer *explorer, uint32_t state) {
    enum { QUIET_ROUNDS = 64 };
    Jumps *exits = &explorer->states.items[state].exits, open = {&(Jump){state, NO_ENTRIES, 1}, 1};
    if (exits->count) return *exits;

    uint64_t longest = 0;
    for (unsigned round = 0, last_growth = 0; open.count && !explorer->is_too_large; round++) {
        open = step_on(explorer, open, exits);

        double chance = 0;
        EACH (way, open) {
            uint64_t length = burst_word(explorer, way.burst, BURST_LENGTH);
            if (length > longest) last_growth = round;
            longest = MAX(longest, length);
            chance += way.rate;
        }
        if (chance < NEGLIGIBLE && round > 2 * last_growth + QUIET_ROUNDS) break;
        explorer->is_too_large |= round > MOST_ROUNDS || open.count > MOST_OPEN_WAYS;
    }

    explorer->is_cut |= open.count > 0;
    add_up_jumps(exits);
    return *exits;
}

static Jumps lasting_jumps(Explorer *explorer, Jumps found) {
    Jumps jumps = {};
    EACH (jump, found) {
        if (explorer->states.items[jump.target].vanishes) {
            Jumps exits = exits_of(explorer, jump.target);
            EACH (exit, exits) add_jump(explorer, &jumps, in_series(explorer, jump, exit));
        } else {
            add_jump(explorer, &jumps, jump);
        }
    }

    EACH_AT (jump, jumps) jump->target = explorer->states.items[jump->target].number;
    add_up_jumps(&jumps);
    return jumps;
}

/* ---- The whole ---- */

uint64_t most_chain_states(const LanVerifyOptions *options) {
    return options->max_states ? MIN(options->max_states, INT32_MAX) : DEFAULT_STATES;
}

/* Tells whether the net has an error that a run could meet. */
static ReactionChain chain_of(ChainForm form, const LanVerifyOptions *options, Vocabulary vocabulary, Arena *arena,
                              bool *fails) {
    Explorer explorer = {arena, vocabulary, .tracks = form.tracks.items, .most_states = most_chain_states(options)};
    explorer.jumps_left = JUMPS_PER_STATE * (int64_t)explorer.most_states;

    g_autoptr(LanError) unfit = nullptr;
    LanSolveOptions plugins = {.plugins = options->engine.plugins, .plugin_count = options->engine.plugin_count};
    explorer.scales = take_out_scales(form.net, arena);
    explorer.dynamics = dynamics_new(form.net, &plugins, arena, &unfit);
    bool is_found = explorer.dynamics && find_states(&explorer);
    *fails = explorer.dynamics && unfit && !explorer.dynamics->runner.refusal;
    if (!is_found) return (ReactionChain){};

    ReactionChain chain = {};
    EACH_AT (state, explorer.states)
        if (!state->vanishes)
            PUSH(arena, chain.states,
                 (ChainState){state->as_found.look, lasting_jumps(&explorer, state->as_found.jumps)});
    chain.is_cut = explorer.is_cut;
    return explorer.is_too_large ? (ReactionChain){} : chain;
}

/* The whole net comes first: its chain rules out errors too, and does not rest on the analysis that the optimizer
 * slices by. */
ReactionChain reaction_chain(const Verifier *verifier, int side, Vocabulary vocabulary, Arena *arena) {
    ChainForm form = chain_form(&verifier->pairing, side, arena);
    if (!form.net) return (ReactionChain){};

    bool fails = false;
    ReactionChain chain = chain_of(form, verifier->options, vocabulary, arena, &fails);
    if (chain.states.count || fails) return chain;

    form = chain_form(&verifier->pairing, side, arena); /* the first has lost its scales */
    if (!slice_form(&form, arena)) return chain;

    chain = chain_of(form, verifier->options, vocabulary, arena, &fails);
    chain.is_sliced = true;
    return chain;
}
