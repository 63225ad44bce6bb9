/* call_centre.lan by hand. */
typedef struct {
    double called;
    int team;
} Item;

#include "study.h"

typedef enum { RING, HANG_UP, OVERFLOW, SPECIALIST_DONE, GENERALIST_DONE } EventKind;

static const double quantile[41] = {3.1,   6.7,   11.4,  15.6,  29.8,  46.9,  54.3,  62.5,  70.4,  78.6,  84.5,
                                    88.8,  95.6,  101.2, 105.9, 113.8, 120.8, 127.0, 133.8, 139.0, 146.6, 153.8,
                                    162.9, 172.7, 183.4, 192.1, 207.0, 219.3, 231.7, 246.5, 260.1, 272.5, 288.1,
                                    310.0, 342.6, 373.5, 416.2, 470.1, 546.0, 692.0, 1998.0};
static const double gap[2] = {24, 19}, overflow = 10, patience = 180;
static int specialists[2] = {8, 10}, generalists = 4;
static Line holding[2];

static void answer(Item call, int kind, double slowness) {
    double place = 40 * uniform();
    int cell = place < 39 ? (int)place : 39;
    double talk = quantile[cell] + (place - cell) * (quantile[cell + 1] - quantile[cell]);

    observe(now - call.called <= 20);
    schedule(slowness * talk, kind, call);
}

static void offer_to_generalist(void) {
    if (!generalists) return;

    const Item *sales = front(&holding[0]), *support = front(&holding[1]);
    const Item *oldest = !support || (sales && sales->called <= support->called) ? sales : support;
    if (!oldest || now < oldest->called + overflow) return;

    generalists--;
    answer(pop(&holding[oldest->team].queue), GENERALIST_DONE, 1.15);
}

static void ring(int team) {
    Item call = {now, team};
    schedule(exponential(gap[team]), RING, call);

    if (specialists[team]) {
        specialists[team]--;
        answer(call, SPECIALIST_DONE, 1);
    } else {
        schedule_ticket(exponential(patience), HANG_UP, join(&holding[team], call), call);
        schedule(overflow, OVERFLOW, call);
    }
}

static void simulate(double until) {
    for (int team = 0; team < 2; team++) schedule(exponential(gap[team]), RING, (Item){.team = team});

    while (now < until) {
        Event event = next_event();
        int team = event.item.team;
        switch ((EventKind)event.kind) {
        case RING: ring(team); break;
        case HANG_UP:
            if (renege(&holding[team], event.ticket)) observe(0);
            break;
        case OVERFLOW: offer_to_generalist(); break;
        case SPECIALIST_DONE:
            if (front(&holding[team])) answer(pop(&holding[team].queue), SPECIALIST_DONE, 1);
            else specialists[team]++;
            break;
        case GENERALIST_DONE:
            generalists++;
            offer_to_generalist();
            break;
        }
    }
}
