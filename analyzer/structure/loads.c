#include "analyzer/structure/loads.h"

#include "model/inspect.h"

enum { SWEEP_BUDGET = 20000000, MOST_SWEEPS = 20000 };

/* An event's throughput is a share of what flows into each of its feeds, or the least of them; NAN if unknown. */
typedef struct {
    const Net *net;
    const Uses *uses;
    Elements events;
    double *flows;   /* by element id: an event's throughput, and what flows into a position */
    double *weights; /* by position: the sum of its takers' weights; NAN if they do not simply choose by weight */
    bool open;
} Traffic;

double mean_time(const Net *net, const Element *event) {
    if (event->pause || event->until) return NAN;
    if (event->rate) return 1 / expression_mean(event->rate, net->resolution);
    return event->delay ? expression_mean(event->delay, net->resolution) : 0;
}

static double servers_of(const Element *event) {
    if (is_timed_transition(event)) return 1;
    return element_capacity(event) == UNLIMITED ? INFINITY : (double)element_capacity(event);
}

bool is_pool(const Element *event, const Element *position) {
    bool has_work = false;
    EACH (arc, event->from) has_work |= !marking_size(&arc.position->initial);
    return has_work && marking_size(&position->initial);
}

static double sum_of_weights(const Uses *uses, const Element *position) {
    double sum = 0;
    const Element *first = nullptr;
    EACH_USE (use, uses, position, USE_TAKES) {
        const Element *taker = use->user;
        if (!first) first = taker;
        bool chooses = taker->weight && is_constant(taker->weight) && taker->from.count == 1 && !taker->capacity &&
                       first->weight && g_str_equal(taker->group, first->group) &&
                       event_priority(taker) == event_priority(first);
        sum += chooses && !taker->condition ? taker->weight->value.real : NAN;
    }
    return sum;
}

static double throughput(const Traffic *traffic, const Element *event) {
    if (event->condition || event->match) return NAN;
    double least = event->from.count ? INFINITY : servers_of(event) / mean_time(traffic->net, event);
    EACH (arc, event->from) {
        if (is_pool(event, arc.position)) continue;
        double by_weight = event->weight ? event->weight->value.real / traffic->weights[arc.position->id] : NAN;
        double share = use_count(traffic->uses, arc.position, USE_TAKES) == 1 ? 1 : by_weight;
        double offered = is_constant(arc.count) && !arc.where
                             ? share * traffic->flows[arc.position->id] / (double)arc.count->value.integer
                             : NAN;
        least = offered < least || isnan(offered) ? offered : least;
    }
    return isinf(least) ? NAN : least;
}

/* Returns how much the flows changed, as a share of their size. Half steps let a closed net's flows settle. */
static double sweep(Traffic *traffic) {
    double change = 0;
    EACH (event, traffic->events) {
        double before = traffic->flows[event->id], after = throughput(traffic, event);
        if (isnan(before)) continue;
        if (!traffic->open) after = (before + after) / 2;
        if (after != before) change = fmax(change, isnan(after) ? 1 : fabs(after - before) / fmax(after, before));
        traffic->flows[event->id] = after;
        EACH (arc, event->to)
            traffic->flows[arc.position->id] +=
                is_constant(arc.count) ? (after - before) * (double)arc.count->value.integer : NAN;
    }
    return change;
}

static bool solve(Traffic *traffic) {
    EACH (element, traffic->net->elements) {
        traffic->open |= is_event(element) ? !element->from.count : is_input(element);
        if (is_position(element)) traffic->weights[element->id] = sum_of_weights(traffic->uses, element);
        if (is_input(element)) traffic->flows[element->id] = NAN;
    }
    EACH (event, traffic->events) {
        traffic->flows[event->id] = !traffic->open;
        EACH (arc, event->to)
            traffic->flows[arc.position->id] +=
                traffic->open || !is_constant(arc.count) ? 0 : (double)arc.count->value.integer;
    }
    for (uint32_t sweeps = 0; sweeps < MIN(MOST_SWEEPS, 3 + SWEEP_BUDGET / (traffic->events.count + 1)); sweeps++)
        if (sweep(traffic) < 1e-12) return true;
    return false;
}

/* The units of a pool that is seized just before the activity, for it alone. */
static double pooled_servers(const Uses *uses, Station *station) {
    const Element *activity = station->event;
    const ElementUses *link = uses_of(uses, station->queue);
    const Element *seize = link->count[USE_PUTS] == 1 ? link->first[USE_PUTS]->user : nullptr;
    if (!seize || seize->kind != ELEMENT_TRANSITION || seize->from.count != 2 || activity->kind != ELEMENT_ACTIVITY)
        return INFINITY;
    bool first = is_pool(seize, seize->from.items[0].position);
    Arc pool = seize->from.items[!first];
    if (!is_pool(seize, pool.position) || !is_constant(pool.count) || pool.count->value.integer < 1) return INFINITY;
    int64_t servers = marking_size(&pool.position->initial) / pool.count->value.integer;
    station->queue = seize->from.items[first].position;
    station->pool = pool.position;
    return (double)servers;
}

Loads offered_loads(const Net *net, const Uses *uses, Arena *arena) {
    Traffic traffic = {
        net,  uses, {0}, NEW_ARRAY(arena, double, net->elements.count), NEW_ARRAY(arena, double, net->elements.count),
        false};
    EACH (element, net->elements)
        if (is_event(element)) PUSH(arena, traffic.events, element);
    bool solved = solve(&traffic);
    Loads loads = {.closed = !traffic.open};
    if (!solved) return loads;

    EACH (event, traffic.events) {
        if (!event->from.count) continue;
        Station station = {event, event->from.items[0].position, 0};
        double servers = isinf(servers_of(event)) ? pooled_servers(uses, &station) : servers_of(event);
        station.load = traffic.flows[event->id] * mean_time(net, event) / servers;
        if (station.load > 0) PUSH(arena, loads.stations, station);
    }
    scale_closed_loads(&loads);
    return loads;
}

void scale_closed_loads(Loads *loads) {
    if (!loads->closed) return;

    double largest = 0;
    EACH (station, loads->stations) largest = fmax(largest, station.load);
    EACH_AT (station, loads->stations) station->load /= largest;
}
