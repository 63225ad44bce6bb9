/* The loads that the traffic equations cannot tell, from a short run; and the two analyses that rest on loads. */
#include "analyzer/findings/findings.h"
#include "analyzer/structure/structure.h"
#include "engine/simulator.h"
#include "model/inspect.h"
#include "model/service.h"

enum {
    MOST_ELEMENTS_TRIED = 20000,
    FIRINGS_TRIED = 250000,
    FIRINGS_FOR_AN_ELEMENT = 100,
    WARM_UP_PARTS = 5,
    MOST_SLICES = 500
};

/* By element id, null where there is none. */
typedef struct {
    const Channel *work;   /* an entry for each firing or start, with the delay of a station */
    const Channel *level;  /* the tokens in a pool, or those being worked on in a station that can be interrupted */
    const Channel *supply; /* the servers of a station that are at work or ready for it */
} Gauges;

typedef struct {
    double tokens, firings, work, area, supply;
} Reading;

typedef struct {
    const Net *net;
    const Uses *uses;
    const Service *services;
    Reading *readings; /* by element id: what the measured part of the run added */
    double duration;
} Trial;

static bool is_station(const Service *service) {
    if (!service->servers || !service->start->from.count) return false;
    return service->holder->kind == ELEMENT_ACTIVITY ? service->holder->delay != nullptr : !service->can_block;
}

static bool is_shared_pool(const Uses *uses, const Element *position) {
    if (!is_position(position) || !use_count(uses, position, USE_PUTS)) return false;
    EACH_USE (use, uses, position, USE_TAKES)
        if (!is_pool(use->user, position)) return false;
    return use_count(uses, position, USE_TAKES);
}

static const Channel *add_watch(Net *net, const Expression *watched) {
    Channel *channel = net_add_channel(net, LAN_CHANNEL_WATCH, "", watched->location);
    channel->watched = watched;
    channel->type = watched->type;
    return channel;
}

/* The delay goes through a register, so that it is worked out once. */
static const Channel *add_work(Builder *builder, Element *event, bool is_of_station) {
    Net *net = builder->net;
    Block *block = event->kind == ELEMENT_ACTIVITY ? &event->start : &event->finish;
    const Expression *work = make_real(builder, 0);
    if (is_of_station) {
        Element *held = net_add_element(net, ELEMENT_REGISTER, "", event->location);
        held->type = event->delay->type;
        PUSH(net->arena, held->values, make_constant(builder, held->type, (Value){}));
        PUSH(net->arena, *block,
             (Statement){STATEMENT_ASSIGN, event->location, make_read(builder, held), event->delay});
        event->delay = make_read(builder, held);
        work = make_converted(builder, event->delay, TYPE_REAL);
    }

    Channel *channel = net_add_channel(net, LAN_CHANNEL_OBSERVE, "", event->location);
    channel->type = TYPE_REAL;
    PUSH(net->arena, *block, (Statement){STATEMENT_OBSERVE, event->location, .value = work, .channel = channel});
    return channel;
}

static const Channel *watch_unless_paused(Builder *builder, const Service *service, const Expression *number) {
    return add_watch(builder->net,
                     service->pause ? make_if(builder, service->pause, make_int(builder, 0), number) : number);
}

static const Gauges *add_gauges(Net *gauged, const Trial *trial, Arena *arena) {
    Gauges *gauges = NEW_ARRAY(arena, Gauges, trial->net->elements.count);
    LanError *error = nullptr;
    EACH (channel, gauged->channels) channel->dropped = true;
    const Service *services = services_of(gauged, arena);

    EACH (original, trial->net->elements) {
        Element *element = gauged->elements.items[original->id];
        Builder builder = {gauged, &error, element->location};
        const Service *service = &services[original->id];
        if (is_event(element)) gauges[element->id].work = add_work(&builder, element, is_station(service));
        if (is_station(service)) gauges[element->id].supply = watch_unless_paused(&builder, service, service->servers);
        if (is_station(service) && !is_event(element))
            gauges[element->id].level = watch_unless_paused(&builder, service, make_count(&builder, element));
        if (is_shared_pool(trial->uses, original))
            gauges[element->id].level = add_watch(gauged, make_count(&builder, element));
    }
    lan_error_free(error);
    return gauges;
}

static double area_of(const Channel *watch, const Program *program, const Machine *machine) {
    return watch ? units_of(tally_area(machine->words + program->tallies[watch->id], run_now(machine)),
                            program->net->resolution)
                 : 0;
}

static void add_readings(Trial *trial, const Gauges *gauges, const Program *program, const Machine *machine,
                         double sign) {
    Resolution resolution = trial->net->resolution;
    trial->duration += sign * units_of((double)run_now(machine), resolution);
    EACH (element, trial->net->elements) {
        Reading *reading = &trial->readings[element->id];
        const Channel *work = gauges[element->id].work;
        if (is_position(element))
            reading->tokens += sign * (double)machine->words[program->counts[element->id]].integer;
        reading->area += sign * area_of(gauges[element->id].level, program, machine);
        reading->supply += sign * area_of(gauges[element->id].supply, program, machine);
        if (work) {
            const Value *tally = machine->words + program->tallies[work->id];
            reading->firings += sign * (double)tally[TALLY_COUNT].integer;
            reading->work += sign * tally[TALLY_SUM].real;
        }
    }
}

static bool run_to(Simulator *simulator, Machine *machine, int64_t firings) {
    for (int slice = 0; slice < MOST_SLICES && machine_firings(machine) < firings; slice++)
        if (run_advance(simulator, machine, NEVER) != RUN_PAUSED) return false;
    return true;
}

/* A net that fails, or ends by itself, has no loads. */
static bool run_trial(Trial *trial, Arena *arena) {
    Net *gauged = arena_own(arena, lan_net_copy(trial->net), (GDestroyNotify)lan_net_free);
    const Gauges *gauges = add_gauges(gauged, trial, arena);
    int64_t firings = FIRINGS_TRIED + FIRINGS_FOR_AN_ELEMENT * (int64_t)trial->net->elements.count;
    LanEngineOptions options = {.engine = LAN_ENGINE_INTERPRET, .max_firings = firings};
    LanError *error = nullptr;
    Simulator *simulator = simulator_new(gauged, &options, (LoweringOptions){}, &error);
    lan_error_free(error);
    if (!simulator) return false;

    Machine *machine = run_start(simulator, (RunSetup){.seed = 1});
    bool goes_on = run_to(simulator, machine, firings / WARM_UP_PARTS);
    add_readings(trial, gauges, simulator_program(simulator), machine, -1);
    goes_on = goes_on && run_to(simulator, machine, firings);
    add_readings(trial, gauges, simulator_program(simulator), machine, 1);

    machine_free(machine);
    simulator_free(simulator);
    return goes_on && trial->duration > 0;
}

static double tokens_taken(const Trial *trial, const Element *position) {
    double tokens = 0;
    EACH_USE (use, trial->uses, position, USE_TAKES)
        EACH (arc, use->user->from)
            if (arc.position == position)
                tokens += trial->readings[use->user->id].firings *
                          (is_constant(arc.count) ? (double)arc.count->value.integer : 1);
    return tokens;
}

/* What comes to the queue for each token that leaves it: 1 unless it has grown by more than chance explains. */
static double excess_in(const Trial *trial, const Element *queue) {
    double growth = trial->readings[queue->id].tokens, taken = tokens_taken(trial, queue);
    return taken > 0 && growth > 4 * sqrt(taken) + 100 ? 1 + growth / taken : 1;
}

/* A station that cannot keep up is offered more than it does, by as much as the worst of its queues is. */
static void add_backlog(const Trial *trial, Station *station, const Element *taker, double busy) {
    EACH (arc, taker->from) {
        double excess = is_pool(taker, arc.position) ? 1 : excess_in(trial, arc.position);
        if (station->queue && busy * excess <= station->load) continue;
        *station = (Station){station->event, arc.position, busy * excess, .is_measured = true, .grows = excess > 1};
    }
}

static Station measured_station(const Trial *trial, const Element *element) {
    const Reading *reading = &trial->readings[element->id];
    Station station = {element};
    const Service *service = &trial->services[element->id];
    if (is_station(service)) {
        double work = is_event(element) ? reading->work : reading->area;
        add_backlog(trial, &station, service->start, work / reading->supply);
    } else if (is_timed_transition(element) && element->from.count)
        add_backlog(trial, &station, element, reading->firings * mean_time(trial->net, element) / trial->duration);
    else if (is_shared_pool(trial->uses, element)) {
        double free = reading->area / trial->duration / (double)marking_size(&element->initial);
        EACH_USE (use, trial->uses, element, USE_TAKES) add_backlog(trial, &station, use->user, 1 - free);
    }
    return station;
}

/* By element id: the stations that have a load, and the pools that those are seized from. */
static const bool *covered_by(Loads loads, const Net *net, Arena *arena) {
    bool *covered = NEW_ARRAY(arena, bool, net->elements.count);
    EACH (station, loads.stations)
        covered[station.event->id] = covered[station.pool ? station.pool->id : station.event->id] = true;
    return covered;
}

static bool lacks_loads(const Trial *trial, const bool *covered) {
    EACH (element, trial->net->elements) {
        bool has_load = is_station(&trial->services[element->id]) ||
                        (is_timed_transition(element) && element->from.count) || is_shared_pool(trial->uses, element);
        if (has_load && !covered[element->id]) return true;
    }
    return false;
}

static Loads all_loads(const Net *net, Arena *arena) {
    const Uses *uses = uses_new(net, arena);
    Loads loads = offered_loads(net, uses, arena);
    const bool *covered = covered_by(loads, net, arena);
    Trial trial = {net, uses, services_of(net, arena), NEW_ARRAY(arena, Reading, net->elements.count)};
    bool can_try = net->elements.count <= MOST_ELEMENTS_TRIED && !net_has_inputs(net);
    if (!can_try || !lacks_loads(&trial, covered) || !run_trial(&trial, arena)) return loads;

    /* The loads of a closed net are relative, so they must all come from one source. */
    if (loads.closed) loads.stations.count = 0;
    EACH (element, net->elements) {
        Station station = covered[element->id] && !loads.closed ? (Station){} : measured_station(&trial, element);
        if (station.load > 0 && isfinite(station.load)) PUSH(arena, loads.stations, station);
    }
    scale_closed_loads(&loads);
    return loads;
}

LanFindings *lan_check(const LanNet *net) {
    if (!net) return nullptr;

    Arena *arena = arena_new();
    return findings_of(net, all_loads(net, arena), arena);
}

LanStructure *lan_structure(const LanNet *net, const LanWeights *weights, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;

    Arena *arena = arena_new();
    return structure_of(net, weights, all_loads(net, arena), arena, error);
}
