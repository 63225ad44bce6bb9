/* cellular.lan by hand. The calls that wait to cross into a cell are one ring for each kind. */
typedef struct {
    double left;
    int cell, kind, driving;
} Item;

#include "study.h"

typedef enum { DIAL, REDIAL, LEG_DONE, DROP } EventKind;
enum { CELLS = 7, CHANNELS = 24, GUARD = 2, KINDS = 3, EMERGENCY = 0 };

static const double kind_chance[KINDS] = {0.02, 0.78, 0.2}, gap = 10;
static const double median_length[KINDS] = {120, 80, 200}, spread[KINDS] = {0.5, 1.0, 0.8};
static int free_channels[CELLS];
static Line crossing[CELLS][KINDS];

static void await_call(int cell) { schedule(exponential(cell ? gap : 0.7 * gap), DIAL, (Item){.cell = cell}); }

static void talk(Item call) {
    double stay = weibull(1.6, call.driving ? 60 : 500), leg = stay < call.left ? stay : call.left;
    call.left -= leg;
    free_channels[call.cell]--;
    schedule(leg, LEG_DONE, call);
}

static void attempt(Item call) {
    if (free_channels[call.cell] > (call.kind == EMERGENCY ? 0 : GUARD)) talk(call);
    else if (bernoulli(0.6)) schedule(triangular(5, 10, 40), REDIAL, call);
}

static void dial(int cell) {
    await_call(cell);

    int kind = discrete(kind_chance, KINDS);
    double duration = lognormal(median_length[kind], spread[kind]);
    attempt((Item){duration, cell, kind, bernoulli(0.4)});
}

static void release(int cell) {
    free_channels[cell]++;

    int kind = 0;
    while (kind < KINDS && !front(&crossing[cell][kind])) kind++;
    if (kind < KINDS) talk(pop(&crossing[cell][kind].queue));
}

static void end_leg(Item call) {
    release(call.cell);
    if (call.left == 0) {
        observe(0);
        return;
    }

    call.cell = (call.cell + (bernoulli(0.6) ? 1 : CELLS - 1)) % CELLS;
    if (free_channels[call.cell]) talk(call);
    else schedule_ticket(triangular(2, 4, 8), DROP, join(&crossing[call.cell][call.kind], call), call);
}

static void simulate(double until) {
    for (int cell = 0; cell < CELLS; cell++) {
        free_channels[cell] = CHANNELS;
        await_call(cell);
    }

    while (now < until) {
        Event event = next_event();
        Item call = event.item;
        switch ((EventKind)event.kind) {
        case DIAL: dial(call.cell); break;
        case REDIAL: attempt(call); break;
        case LEG_DONE: end_leg(call); break;
        case DROP:
            if (renege(&crossing[call.cell][call.kind], event.ticket)) observe(1);
            break;
        }
    }
}
