/* What happens to a lane between turns depends on that lane alone, so a run gives the same in any company. */
#include "engine/lanes/lanes.h"

#include "engine/backends/interpreter.h"
#include "engine/lanes/cost.h"
#include "engine/lanes/turns.h"

/* The ticks of one turn are reals, so they must be few enough to be exact. */
static constexpr int64_t MOST_TICKS_IN_TURN = INT64_C(1) << 52;
/* An instant that is longer may have no end, which the ordinary engine finds out sooner. */
enum { MOST_TURNS_IN_INSTANT = 20000 };
/* What a lane counts goes to its machine so often, long before it could overflow. */
enum { TURNS_FOR_A_FLUSH = 1024 };

struct Lanes {
    Simulator *simulator;
    LaneStep step;
    Word supplied;
    LaneNumbers numbers;
    double cost;
    Turner *turner;
    Vectors vectors;
};

typedef struct {
    Machine *machine;
    int64_t horizon, ticks_given;
    uint32_t turns, turns_in_instant;
    uint32_t *filled; /* by ring */
} Passenger;

struct Convoy {
    Lanes *lanes;
    Pack pack;
    Passenger passengers[PACK_LANES];
    double ticks_covered; /* in the latest turn */
};

Lanes *lanes_new(const Net *net, const LanEngineOptions *options, Vectors vectors, LaneNumbers numbers, Arena *arena,
                 const char **obstacle) {
    *obstacle = has_too_many_events(net) ? TOO_COSTLY_FOR_LANES : nullptr;
    if (*obstacle) return nullptr;

    Fragments fragments;
    *obstacle = lower_fragments(net, arena, &fragments);
    if (*obstacle) return nullptr;

    Lanes *lanes = NEW(arena, Lanes);
    *lanes = (Lanes){.supplied = fragments.supplied, .numbers = numbers, .vectors = vectors};
    lanes->simulator = arena_own(arena, simulator_around(fragments.program), (GDestroyNotify)simulator_free);
    *obstacle =
        net->externals.count ? "the net has `extern` functions" : plan_step(&fragments, numbers, arena, &lanes->step);
    if (*obstacle) return nullptr;

    EACH (instruction, lanes->step.code) fragments.program->races |= instruction.op == IN_LANES_DRAW;
    lanes->cost = step_cost(&lanes->step, &fragments);
    lanes->turner = turner_new(&lanes->step, options->engine, vectors, net->stops.count, arena);
    return lanes;
}

double lanes_cost(const Lanes *lanes) { return lanes->cost; }

Simulator *lanes_simulator(const Lanes *lanes) { return lanes->simulator; }

LanEngine lanes_engine(const Lanes *lanes) { return turner_engine(lanes->turner); }

void lanes_expect(Lanes *lanes, double ticks) { turner_expect(lanes->turner, ticks); }

LaneNumbers lanes_numbers(const Lanes *lanes) { return lanes->numbers; }

/* ---- Between a lane and its machine ---- */

static const Column *column_at(const Convoy *convoy, size_t number) {
    return &convoy->lanes->step.columns.items[number];
}

static double value_in(const Convoy *convoy, size_t number, size_t lane) {
    const Column *column = column_at(convoy, number);
    if (is_wide(column->kind)) return *wide_cell(&convoy->pack, column, lane);
    return narrow_cell(&convoy->pack, column, lane)->integer;
}

static void set_value(Convoy *convoy, size_t number, size_t lane, double value) {
    const Column *column = column_at(convoy, number);
    if (is_wide(column->kind)) *wide_cell(&convoy->pack, column, lane) = value;
    else narrow_cell(&convoy->pack, column, lane)->integer = isfinite(value) ? (int32_t)value : -1;
}

static bool is_set(const Convoy *convoy, size_t number, size_t lane) {
    return is_set_in(&convoy->pack, column_at(convoy, number), lane);
}

static void load_lane(Convoy *convoy, size_t lane) {
    const LaneStep *step = &convoy->lanes->step;
    for (uint32_t number = FIXED_COLUMNS; number < step->columns.count; number++) {
        Column column = step->columns.items[number];
        const Value *word = convoy->passengers[lane].machine->words + column.word;
        if (column.role == COLUMN_INTEGER) set_value(convoy, number, lane, (double)word->integer);
        else if (column.role == COLUMN_REAL) set_value(convoy, number, lane, word->real);
        else if (column.role == COLUMN_LEVEL)
            set_value(convoy, number, lane, word[TALLY_COUNT].integer ? word[TALLY_LEVEL].real : NAN);
        else if (column.role != COLUMN_OWN) set_value(convoy, number, lane, 0);
    }
    set_value(convoy, COLUMN_FIRINGS, lane, 0);
}

static void enter_many(Value *tally, double value, double times) {
    if (times == 0) return;

    tally_observe(tally, value);
    tally[TALLY_COUNT].integer += (int64_t)times - 1;
    tally[TALLY_SUM].real += times > 1 ? (times - 1) * value : 0;
}

/* The words of a tally come before the columns that add to them. */
static void store_lane(Convoy *convoy, size_t lane) {
    const LaneStep *step = &convoy->lanes->step;
    Machine *machine = convoy->passengers[lane].machine;
    for (uint32_t number = FIXED_COLUMNS; number < step->columns.count; number++) {
        Column column = step->columns.items[number];
        Value *word = machine->words + column.word;
        double value = value_in(convoy, number, lane);
        bool is_unset = column.kind == KIND_INTEGER && value < 0;
        if (column.role == COLUMN_INTEGER) word->integer = (int64_t)value;
        else if (column.role == COLUMN_REAL && !is_unset) word->real = value;
        else if (column.role == COLUMN_INCREASE) word->integer += (int64_t)value;
        else if (column.role == COLUMN_ENTRIES) enter_many(word, column.value, value);
        else if (column.role == COLUMN_LEVEL && !is_unset && !isnan(value)) {
            word[TALLY_LEVEL].real = value;
            word[TALLY_SINCE].integer = run_now(machine);
        }
    }
    machine->allowance += (int64_t)value_in(convoy, COLUMN_FIRINGS, lane);
}

static bool fill_rings(Convoy *convoy, size_t lane) {
    const Lanes *lanes = convoy->lanes;
    Passenger *passenger = &convoy->passengers[lane];
    const Value *supplied = passenger->machine->words + lanes->supplied;
    for (size_t number = 0; number < lanes->step.rings.count; number++) {
        Ring ring = lanes->step.rings.items[number];
        double *values = convoy->pack.supplies + (number * PACK_LANES + lane) * RING_PLACES;
        uint32_t taken = narrow_cell(&convoy->pack, column_at(convoy, ring.taken), lane)->bits;
        for (uint32_t *filled = &passenger->filled[number]; *filled - taken < TURN_STEPS; *filled += SUPPLY_BATCH) {
            if (interpret_routine(passenger->machine, ROUTINE_ITEM, ring.supply.routine) < 0) return false;

            double *batch = values + *filled % RING_PLACES;
            for (size_t i = 0; i < SUPPLY_BATCH; i++)
                batch[i] = ring.supply.type == TYPE_REAL ? supplied[i].real : lane_ticks(supplied[i].integer);
        }
    }
    return true;
}

static void prepare_turn(Convoy *convoy, size_t lane) {
    Passenger *passenger = &convoy->passengers[lane];
    passenger->ticks_given = MIN(passenger->horizon - run_now(passenger->machine), MOST_TICKS_IN_TURN);
    set_value(convoy, COLUMN_TICKS_LEFT, lane, (double)passenger->ticks_given);
    if (!fill_rings(convoy, lane)) set_value(convoy, COLUMN_HAS_FAULT, lane, -1);
}

/* ---- Convoys ---- */

Convoy *convoy_new(Lanes *lanes, size_t wanted, Arena *arena) {
    Convoy *convoy = NEW(arena, Convoy);
    size_t unit = MAX(GROUP_LANES, vector_lanes(lanes->vectors));
    size_t count = MIN((wanted + unit - 1) / unit * unit, PACK_LANES);
    *convoy = (Convoy){lanes, pack_new(&lanes->step, count, arena)};
    for (size_t lane = 0; lane < count; lane++)
        convoy->passengers[lane].filled = NEW_ARRAY(arena, uint32_t, lanes->step.rings.count);
    return convoy;
}

size_t convoy_lanes(const Convoy *convoy) { return convoy->pack.lanes; }

void convoy_start(Convoy *convoy, size_t lane, Machine *machine, RunSetup setup) {
    const LaneStep *step = &convoy->lanes->step;
    Passenger *passenger = &convoy->passengers[lane];
    *passenger = (Passenger){machine, .filled = passenger->filled};
    for (uint32_t ring = 0; ring < step->rings.count; ring++) passenger->filled[ring] = 0;
    for (uint32_t column = 0; column < step->columns.count; column++)
        set_value(convoy, column, lane, step->columns.items[column].value);
    seed_lane(&convoy->pack, lane, setup.seed, setup.replication);
}

void convoy_resume(Convoy *convoy, size_t lane, int64_t horizon) {
    convoy->passengers[lane].horizon = horizon;
    load_lane(convoy, lane);
    prepare_turn(convoy, lane);
}

void convoy_take_turn(Convoy *convoy) {
    take_turn(convoy->lanes->turner, &convoy->pack, convoy->ticks_covered);
    convoy->ticks_covered = 0;
}

RunState convoy_state(Convoy *convoy, size_t lane) {
    Passenger *passenger = &convoy->passengers[lane];
    Machine *machine = passenger->machine;
    if (is_set(convoy, COLUMN_HAS_FAULT, lane)) return RUN_FAILED;

    int64_t passed = passenger->ticks_given - (int64_t)(value_in(convoy, COLUMN_TICKS_LEFT, lane) + 0.5);
    machine->words[WORD_NOW].integer += passed;
    convoy->ticks_covered += (double)passed;
    passenger->turns_in_instant = passed ? 0 : passenger->turns_in_instant + 1;
    if (passenger->turns_in_instant > MOST_TURNS_IN_INSTANT) return RUN_FAILED;

    bool has_stopped = is_set(convoy, COLUMN_HAS_STOPPED, lane), is_dead = is_set(convoy, COLUMN_IS_DEAD, lane);
    bool is_at_horizon = is_set(convoy, COLUMN_IS_IDLE, lane) && run_now(machine) == passenger->horizon;
    if (!has_stopped && !is_dead && !is_at_horizon) {
        if (++passenger->turns % TURNS_FOR_A_FLUSH == 0) {
            store_lane(convoy, lane);
            load_lane(convoy, lane);
        }
        prepare_turn(convoy, lane);
        return RUN_PAUSED;
    }
    if (run_now(machine) == NEVER - 1) return RUN_FAILED; /* the clock has run out */

    store_lane(convoy, lane);
    machine->next_instant = is_dead ? NEVER : run_now(machine);
    return has_stopped ? RUN_STOPPED : RUN_AT_HORIZON;
}

void convoy_skip(Convoy *convoy, int64_t ticks) { convoy->ticks_covered += (double)ticks; }

void convoy_interrupt(Convoy *convoy, size_t lane) { store_lane(convoy, lane); }
