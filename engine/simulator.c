#include "engine/simulator.h"

#include "engine/backends/c_source.h"
#include "engine/backends/interpreter.h"
#include "engine/backends/payoff.h"
#include "engine/runtime/fills.h"
#include "model/requirements.h"

enum { FIRST_SLICE = 1 << 10, LONGEST_SLICE = 1 << 18 };

struct Simulator {
    Arena *arena;
    Program *program;
    const Plugins *plugins;
    Interpreter interpreter;
    LanEngineOptions options;
    int64_t clock_step;
    NativeRun *_Atomic native;
    Numbers chains;
    /* The automatic engine interprets, and watches whether compiling would pay. */
    GMutex lock;
    _Atomic bool undecided;
    Payoff payoff;
    double ticks_done, ticks_expected;
    double firings_done, firings_expected;
};

const char *lan_engine_name(LanEngine engine) {
    static const char *const names[] = {"auto", "native", "interpret", "scan"};
    return (size_t)engine < G_N_ELEMENTS(names) ? names[engine] : nullptr;
}

bool ticks_from_option(const Net *net, double units, const char *option, int64_t *ticks, LanError **error) {
    Value value = {};
    if (!(units >= 0)) return fail(error, NOWHERE, "%s cannot be negative", option);
    if (!value_parse(real_numeral(units).text, TYPE_TIME, net->resolution, &value))
        return fail(error, net->location,
                    "clock overflow: %s %g lies past the clock's end at %.3g\n"
                    "declare a coarser `resolution`, such as `resolution %.0e`",
                    option, units, units_of(0x1p63, net->resolution), pow(10, ceil(log10(fmin(units, 1e30))) - 18));
    *ticks = value.integer;
    return true;
}

static void find_in_cache(Simulator *simulator) {
    GString *text = g_string_new(nullptr);
    NativeFacts facts = print_program(simulator->program, false, text, simulator->arena);
    simulator->chains = facts.chains;
    simulator->native = payoff_look_up(&simulator->payoff, (NativeSource){text, facts.size}, simulator->arena);
}

Simulator *simulator_around(Program *program) {
    Arena *arena = arena_new();
    Simulator *simulator = NEW(arena, Simulator);
    simulator->arena = arena;
    simulator->program = program;
    simulator->interpreter = (Interpreter){program};
    g_mutex_init(&simulator->lock);
    return simulator;
}

Simulator *simulator_new(const Net *net, const LanEngineOptions *options, LoweringOptions lowering, LanError **error) {
    Simulator *simulator = simulator_around(nullptr);
    Arena *arena = simulator->arena;
    simulator->options = *options;
    simulator->undecided = options->engine == LAN_ENGINE_AUTO;
    has_timing(net, error);
    if (options->step > 0) allows_fixed_step(net, error);
    simulator->plugins = plugins_load(arena, net, options, error);
    ticks_from_option(net, options->step, "the option `step`", &simulator->clock_step, error);
    lowering.plain = options->engine == LAN_ENGINE_SCAN;
    if (!*error) simulator->program = program_lower(net, lowering);
    simulator->interpreter = (Interpreter){simulator->program, simulator->plugins};
    if (!*error && options->engine == LAN_ENGINE_NATIVE) {
        find_in_cache(simulator);
        if (!simulator->native) simulator->native = native_compile(arena, simulator->payoff.source, error);
    }
    if (!*error) return simulator;
    simulator_free(simulator);
    return nullptr;
}

/* Of the time that compiling would take. */
static constexpr double NOTICEABLE_SHARE = 0.1;

void simulator_free(Simulator *simulator) {
    if (!simulator) return;
    if (simulator->undecided) payoff_remember(&simulator->payoff, NOTICEABLE_SHARE);

    payoff_clear(&simulator->payoff);
    g_mutex_clear(&simulator->lock);
    program_free(simulator->program);
    arena_release(simulator->arena);
}

const Program *simulator_program(const Simulator *simulator) { return simulator->program; }

LanEngine simulator_engine(const Simulator *simulator) {
    if (simulator->native) return LAN_ENGINE_NATIVE;
    return simulator->options.engine == LAN_ENGINE_SCAN ? LAN_ENGINE_SCAN : LAN_ENGINE_INTERPRET;
}

void simulator_expect(Simulator *simulator, double ticks) { simulator->ticks_expected += ticks; }

void simulator_expect_firings(Simulator *simulator, double firings) { simulator->firings_expected = firings; }

static double forecast_seconds(const Simulator *simulator) {
    if (simulator->ticks_expected > 0)
        return payoff_seconds_left(&simulator->payoff, simulator->ticks_done, simulator->ticks_expected);
    if (simulator->firings_expected > 0)
        return payoff_seconds_left(&simulator->payoff, simulator->firings_done, simulator->firings_expected);
    return INFINITY;
}

/* Where a run may end at any moment the forecast is worth little, so the interpreter is more patient. */
static void weigh_compiling(Simulator *simulator) {
    const double printing_cost = 1e-3 + 1e-6 * simulator->program->code.count +
                                 3e-6 * simulator->program->routine_counts[ROUTINE_ITEM],
                 share_saved = 0.75;
    if (simulator->payoff.seconds < printing_cost) return;

    double seconds_left = forecast_seconds(simulator);
    if (!simulator->payoff.source.text && seconds_left > 3 * printing_cost) find_in_cache(simulator);
    if (!simulator->payoff.source.text) return;

    bool may_end =
        simulator->program->net->stops.count || simulator->program->arrival_slot >= 0 || simulator->ticks_expected == 0;
    bool pays = compiling_pays(&simulator->payoff, seconds_left, share_saved, may_end ? 0.5 : 0.05);
    if (!simulator->native && !pays) return;

    LanError *ignored = nullptr;
    if (!simulator->native) simulator->native = native_compile(simulator->arena, simulator->payoff.source, &ignored);
    lan_error_free(ignored);
    simulator->undecided = false;
}

static RunState interpret_and_weigh(Simulator *simulator, Machine *machine) {
    int64_t began = g_get_monotonic_time(), from = run_now(machine), firings = machine_firings(machine);
    RunState state = interpret(machine);
    double seconds = 1e-6 * (double)(g_get_monotonic_time() - began);
    if (!g_mutex_trylock(&simulator->lock)) return state; /* another thread is compiling */
    simulator->payoff.seconds += seconds;
    simulator->firings_done += (double)(machine_firings(machine) - firings);
    simulator->ticks_done +=
        (double)((state == RUN_AT_HORIZON && machine->next_instant == NEVER ? machine->horizon : run_now(machine)) -
                 from);
    if (simulator->undecided) weigh_compiling(simulator);
    g_mutex_unlock(&simulator->lock);
    return state;
}

/* Brings what trails up to where the run has stopped. An error there is earlier than one that ended the run. */
static RunState catch_up(const Program *program, Machine *machine, RunState state) {
    Value *sweeping = machine->words + program->sweeping;
    sweeping[SWEEP_NEXT].integer = machine->next_instant;
    EACH (sweep, program->sweeps) {
        int64_t last = state == RUN_AT_HORIZON ? machine->horizon : run_now(machine) - (state == RUN_FAILED);
        sweeping[SWEEP_BEFORE].integer = last + 1;
        if (interpret_routine(machine, ROUTINE_SHARED, sweep) < 0) state = RUN_FAILED;
    }
    if (state == RUN_FAILED) return state;

    machine->words[WORD_NOW].integer = MAX(run_now(machine), sweeping[SWEEP_LATEST].integer);
    machine->next_instant = sweeping[SWEEP_NEXT].integer;
    return state;
}

RunState run_advance(Simulator *simulator, Machine *machine, int64_t horizon) {
    NativeRun *native = simulator->native;
    machine->horizon = MIN(horizon, NEVER - 1);
    machine->log_length = 0;
    machine->instants_left =
        CLAMP(machine_firings(machine) / 8, FIRST_SLICE, native ? LONGEST_SLICE : LONGEST_SLICE / 8);
    if (native) machine->chains = simulator->chains.items;

    RunState state = native                 ? native(machine)
                     : simulator->undecided ? interpret_and_weigh(simulator, machine)
                                            : interpret(machine);
    return simulator->program->sweeps.count ? catch_up(simulator->program, machine, state) : state;
}

RunState run_one_change(Machine *machine, int64_t horizon) {
    machine->horizon = MIN(horizon, NEVER - 1);
    machine->log_length = 0;
    machine->instants_left = LONGEST_SLICE;
    return interpret_one_change(machine);
}

/* A loop that waits for a rare draw may never get it once the draws are coarse. */
enum { MOST_DISTORTED_TURNS = 20000 };

Machine *run_start(const Simulator *simulator, RunSetup setup) {
    static const Value no_arrivals[] = {{NEVER}};
    const Program *program = simulator->program;
    Machine *machine = machine_new(program->words.items, program->words.count, &FILLS);
    if (!machine) g_error("out of memory");
    if (simulator->options.max_firings) limit_firings(machine, MIN(simulator->options.max_firings, INT64_MAX / 2));
    if (simulator->options.max_memory) machine->memory_left = simulator->options.max_memory;
    machine->most_turns = setup.grains ? MOST_DISTORTED_TURNS : INT64_MAX;
    machine->interpret = interpret_routine;
    machine->interpreter = &simulator->interpreter;
    machine->records = program->records.items;
    machine->clock_step = simulator->clock_step;
    machine->externals = simulator->plugins ? plugins_functions(simulator->plugins) : nullptr;
    machine->words[WORD_RECORDING].integer = setup.recording;
    machine->words[WORD_ARRIVAL].row = (Value *)(setup.arrivals ? setup.arrivals : no_arrivals);
    for (uint32_t i = 0; i < program->streams.count; i++) {
        Value *stream = machine->words + program->streams.items[i].header;
        if (setup.grains) machine->words[program->streams.items[i].grain].real = setup.grains[i];
        stream_seed(stream, setup.seed, setup.replication);
    }
    return machine;
}

bool run_fail(const Simulator *simulator, const Machine *machine, LanError **error) {
    const Program *program = simulator->program;
    fail(error, *program->sites.items[machine->fault_site], "at time %s: %s",
         time_numeral(run_now(machine), program->net->resolution).text, fault_text(machine->fault));
    (*error)->in_run = true;
    return false;
}
