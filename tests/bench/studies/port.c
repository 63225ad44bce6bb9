/* port.lan by hand. */
typedef unsigned Item; /* the number of a ship */

#include "study.h"

typedef enum { TIDE, WEATHER, ARRIVAL, DIVERT, APPROACHED, TOWED_IN, BAY_DONE, LASHED, TOWED_OUT } EventKind;
enum { SIZES = 3, ULTRA_LARGE = 2 };

typedef struct {
    double arrived;
    int size, bays_to_start, bays_to_finish;
} Ship;

static const double size_chance[SIZES] = {0.5, 0.35, 0.15}, bay_hours[SIZES] = {2.0, 2.8, 3.6}, gap = 5;
static const int least_bays[SIZES] = {4, 8, 14}, most_bays[SIZES] = {8, 14, 22};
static int berths = 4, tugs = 2;
static bool high_water;
static Ship ships[CAPACITY];
static Line anchorage[SIZES];
static Queue tide_in, tide_out, inbound, outbound;
static Heap to_work; /* by number */
static Station cranes = {.kind = BAY_DONE, .idle = 9};

static Ship *ship_of(Item number) { return &ships[number % CAPACITY]; }
static void approach(Item number) { schedule(triangular(0.5, 0.75, 1.5), APPROACHED, number); }

static void send_tugs(void) {
    for (; tugs && length(&outbound); tugs--) schedule(triangular(0.4, 0.7, 1.2), TOWED_OUT, pop(&outbound));
    for (; tugs && length(&inbound); tugs--) schedule(triangular(0.6, 1, 1.8), TOWED_IN, pop(&inbound));
}

static void call_tug(Item number, Queue *for_tug, Queue *for_tide) {
    push(ship_of(number)->size == ULTRA_LARGE && !high_water ? for_tide : for_tug, number);
    send_tugs();
}

static void send_cranes(void) {
    while (cranes.idle && to_work.count) {
        Item number = to_work.events[0].item;
        Ship *ship = ship_of(number);
        start_work(&cranes, lognormal(bay_hours[ship->size], 0.35), number);
        if (!--ship->bays_to_start) heap_pop(&to_work);
    }
}

static void turn_tide(void) {
    high_water = !high_water;
    schedule(high_water ? 5 : 7.42, TIDE, 0);

    while (length(&tide_in)) call_tug(pop(&tide_in), &inbound, &tide_in);
    while (length(&tide_out)) call_tug(pop(&tide_out), &outbound, &tide_out);
}

static void arrive(Item number) {
    schedule(exponential(gap), ARRIVAL, number + 1);

    int size = discrete(size_chance, SIZES), bays = uniform_int(least_bays[size], most_bays[size]);
    *ship_of(number) = (Ship){now, size, bays, bays};
    if (berths) berths--, approach(number);
    else schedule_ticket(triangular(24, 48, 96), DIVERT, join(&anchorage[size], number), number);
}

static void depart(const Ship *ship) {
    observe(now - ship->arrived);
    tugs++;
    send_tugs();

    int size = SIZES - 1;
    while (size >= 0 && !front(&anchorage[size])) size--;
    if (size >= 0) approach(pop(&anchorage[size].queue));
    else berths++;
}

static void simulate(double until) {
    schedule(7.42, TIDE, 0);
    schedule(weibull(0.9, 250), WEATHER, 0);
    schedule(exponential(gap), ARRIVAL, 0);

    while (now < until) {
        Event event = next_event();
        Item number = event.item;
        switch ((EventKind)event.kind) {
        case TIDE: turn_tide(); break;
        case WEATHER:
            set_paused(&cranes, !cranes.paused);
            schedule(cranes.paused ? lognormal(exp(1.6), 0.6) : weibull(0.9, 250), WEATHER, 0);
            break;
        case ARRIVAL: arrive(number); break;
        case DIVERT: renege(&anchorage[ship_of(number)->size], event.ticket); break;
        case APPROACHED: call_tug(number, &inbound, &tide_in); break;
        case TOWED_IN:
            tugs++;
            send_tugs();
            heap_push(&to_work, (Event){.due = number, .item = number});
            send_cranes();
            break;
        case BAY_DONE:
            if (!finish_work(&cranes, event)) break;
            if (!--ship_of(number)->bays_to_finish) schedule(triangular(0.5, 1, 2), LASHED, number);
            send_cranes();
            break;
        case LASHED: call_tug(number, &outbound, &tide_out); break;
        case TOWED_OUT: depart(ship_of(number)); break;
        }
    }
}
