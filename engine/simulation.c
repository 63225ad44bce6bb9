/* Stepping through a run from a program, one instant at a time. */
#include "engine/input/arrivals.h"
#include "engine/simulator.h"

struct LanSimulation {
    Arena *arena;
    const Net *net;
    Simulator *simulator;
    Machine *machine;
    RunState state;
    GArray *entries;
};

void lan_simulation_free(LanSimulation *simulation) {
    if (simulation) arena_release(simulation->arena);
}

LanSimulation *lan_simulation_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    LanEngineOptions given = options ? *options : (LanEngineOptions){};
    Arena *arena = arena_new();
    g_autoptr(GString) input = arrivals_text(options, error);
    RunSetup setup = {.seed = seed,
                      .recording = true,
                      .arrivals =
                          input ? arrivals_parse(arena, net, nullptr, arrivals_name(options), input, &given, error)
                                : nullptr};
    Simulator *simulator = *error ? nullptr
                                  : arena_own(arena, simulator_new(net, &given, (LoweringOptions){}, error),
                                              (GDestroyNotify)simulator_free);
    if (!simulator) {
        arena_release(arena);
        return nullptr;
    }
    LanSimulation *simulation = NEW(arena, LanSimulation);
    *simulation = (LanSimulation){
        arena,          net,
        simulator,      arena_own(arena, run_start(simulator, setup), (GDestroyNotify)machine_free),
        RUN_AT_HORIZON, arena_own(arena, g_array_new(false, false, sizeof(LanEntry)), (GDestroyNotify)g_array_unref)};
    return simulation;
}

static void take_entries(LanSimulation *simulation) {
    const Net *net = simulation->net;
    EACH_ENTRY (entry, net, simulation->machine) {
        const Channel *channel = net->channels.items[entry[ENTRY_TAG].integer];
        double value = channel->kind == LAN_CHANNEL_OUTPUT
                           ? NAN
                           : value_as_real(entry[ENTRY_VALUES], channel->type, net->resolution);
        g_array_append_vals(simulation->entries, &(LanEntry){channel->name, channel->kind, value}, 1);
    }
}

bool lan_simulation_step(LanSimulation *simulation, LanInstant *instant, LanError **error) {
    if (!is_given(simulation, "simulation", error) || !is_given(instant, "room for the instant", error)) return false;

    Machine *machine = simulation->machine;
    if (simulation->state >= RUN_STOPPED || machine->next_instant == NEVER) return false;
    simulation->entries->len = 0;
    simulation->state = run_advance(simulation->simulator, machine, machine->next_instant);
    if (simulation->state == RUN_FAILED) return run_fail(simulation->simulator, machine, error);
    take_entries(simulation);
    *instant = (LanInstant){units_of((double)run_now(machine), simulation->net->resolution),
                            (const LanEntry *)simulation->entries->data, simulation->entries->len};
    return true;
}

double lan_simulation_read(const LanSimulation *simulation, const char *name) {
    if (!simulation || !name) return NAN;

    const Element *element = net_find_element(simulation->net, name);
    if (!element || element->kind == ELEMENT_GATE || element->kind == ELEMENT_TRANSITION) return NAN;
    Value value = simulation->machine->words[simulator_program(simulation->simulator)->counts[element->id]];
    return value_as_real(value, element->kind == ELEMENT_REGISTER ? element->type : TYPE_INT,
                         simulation->net->resolution);
}
