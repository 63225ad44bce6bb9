/* What the C versions of the studies share. Each is its .lan file as a C programmer would write that one model, event
 * by event and with no tuning. It defines `Item`, which is what its queues and events hold, before it includes this.
 * Build: cc -O3 -march=native MODEL.c -lm -o MODEL
 * Use:   MODEL UNTIL WARMUP      Prints the count and mean of the model's kept channel. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* No queue or heap of these stable models comes near CAPACITY. */
enum { CAPACITY = 4096, MOST_SERVERS = 16 };

static uint64_t random_state = 1;
static double now, warmup, total;
static long observed;

static inline double uniform(void) {
    uint64_t bits = random_state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53 + 0x1p-54;
}

static inline bool bernoulli(double chance) { return uniform() < chance; }
static inline int uniform_int(int least, int most) { return least + (int)(uniform() * (most - least + 1)); }
static inline double exponential(double mean) { return -mean * log(uniform()); }
static inline double erlang2(double mean) { return -mean / 2 * log(uniform() * uniform()); }
static inline double weibull(double shape, double scale) { return scale * pow(-log(uniform()), 1 / shape); }

static inline int discrete(const double *chances, int count) {
    double rest = uniform();
    int index = 0;
    while (index < count - 1 && (rest -= chances[index]) >= 0) index++;
    return index;
}

static inline double triangular(double low, double mode, double high) {
    double share = uniform(), width = high - low;
    if (share * width < mode - low) return low + sqrt(share * width * (mode - low));
    return high - sqrt((1 - share) * width * (high - mode));
}

/* The polar method, which gives two values at a time. */
static inline double normal(void) {
    static double spare;
    static bool has_spare;
    has_spare = !has_spare;
    if (!has_spare) return spare;

    double x, y, square;
    do {
        x = 2 * uniform() - 1;
        y = 2 * uniform() - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);

    double factor = sqrt(-2 * log(square) / square);
    spare = y * factor;
    return x * factor;
}

static inline double lognormal(double median, double sigma) { return median * exp(sigma * normal()); }

typedef struct {
    double due;
    int kind;
    unsigned ticket; /* the place in a Line or a Station */
    Item item;
} Event;

typedef struct {
    int count;
    Event events[CAPACITY];
} Heap;

static inline void heap_push(Heap *heap, Event event) {
    Event *events = heap->events;
    int hole = heap->count++;
    for (; hole && events[(hole - 1) / 2].due > event.due; hole = (hole - 1) / 2) events[hole] = events[(hole - 1) / 2];
    events[hole] = event;
}

static inline Event heap_pop(Heap *heap) {
    Event *events = heap->events;
    int count = --heap->count, hole = 0;
    Event first = events[0], last = events[count];

    for (int child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && events[child + 1].due < events[child].due;
        if (events[child].due >= last.due) break;
        events[hole] = events[child];
    }
    events[hole] = last;
    return first;
}

static Heap calendar;

static inline void schedule_ticket(double delay, int kind, unsigned ticket, Item item) {
    heap_push(&calendar, (Event){now + delay, kind, ticket, item});
}

static inline void schedule(double delay, int kind, Item item) { schedule_ticket(delay, kind, 0, item); }

static inline Event next_event(void) {
    Event event = heap_pop(&calendar);
    now = event.due;
    return event;
}

typedef struct {
    unsigned in, out;
    Item items[CAPACITY];
} Queue;

static inline unsigned length(const Queue *queue) { return queue->in - queue->out; }
static inline void push(Queue *queue, Item item) { queue->items[queue->in++ % CAPACITY] = item; }
static inline Item pop(Queue *queue) { return queue->items[queue->out++ % CAPACITY]; }

/* A queue that items may leave early. They are only marked, and their events are left in the calendar. */
typedef struct {
    Queue queue;
    bool gone[CAPACITY];
} Line;

/* Returns the ticket for `renege`. */
static inline unsigned join(Line *line, Item item) {
    unsigned ticket = line->queue.in;
    line->gone[ticket % CAPACITY] = false;
    push(&line->queue, item);
    return ticket;
}

/* False if the item has been served in the meantime. */
static inline bool renege(Line *line, unsigned ticket) {
    if (ticket - line->queue.out >= length(&line->queue)) return false;
    line->gone[ticket % CAPACITY] = true;
    return true;
}

/* Null if nobody waits. Otherwise `pop` takes this item next. */
static inline const Item *front(Line *line) {
    Queue *queue = &line->queue;
    while (length(queue) && line->gone[queue->out % CAPACITY]) queue->out++;
    return length(queue) ? &queue->items[queue->out % CAPACITY] : nullptr;
}

/* Servers whose work can stand still. A pause leaves their events in the calendar, where they go stale. */
typedef struct {
    int kind, idle;
    bool paused;
    struct {
        bool busy;
        double due, left;
        Item item;
    } servers[MOST_SERVERS];
} Station;

static inline void run_server(Station *station, unsigned server) {
    station->servers[server].due = now + station->servers[server].left;
    heap_push(&calendar, (Event){station->servers[server].due, station->kind, server, station->servers[server].item});
}

static inline void start_work(Station *station, double delay, Item item) {
    unsigned server = 0;
    while (station->servers[server].busy) server++;

    station->idle--;
    station->servers[server].busy = true;
    station->servers[server].left = delay;
    station->servers[server].item = item;
    if (!station->paused) run_server(station, server);
}

/* False if the event is stale. */
static inline bool finish_work(Station *station, Event event) {
    if (station->paused || station->servers[event.ticket].due != event.due) return false;
    station->servers[event.ticket].busy = false;
    station->idle++;
    return true;
}

static inline void set_paused(Station *station, bool paused) {
    station->paused = paused;
    for (unsigned server = 0; server < MOST_SERVERS; server++) {
        if (!station->servers[server].busy) continue;
        if (paused) station->servers[server].left = station->servers[server].due - now;
        else run_server(station, server);
    }
}

static inline void observe(double value) {
    if (now < warmup) return;
    total += value;
    observed++;
}

static void simulate(double until);

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s UNTIL WARMUP\n", argv[0]);
        return 2;
    }

    warmup = strtod(argv[2], nullptr);
    simulate(strtod(argv[1], nullptr));
    printf("%ld %g\n", observed, total / (double)observed);
}
