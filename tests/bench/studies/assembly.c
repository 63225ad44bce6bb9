/* assembly.lan by hand. An order counts its missing parts, so nothing has to be matched. */
typedef unsigned Item; /* the number of an order, or of a cell that fails or is repaired */

#include "study.h"

enum { CELLS = 3, MODELS = 3 };
enum { ORDER = CELLS, FAILURE, REPAIRED, BUILT, TESTED }; /* a lower kind is the cell that has made a part */

typedef struct {
    double ordered, due;
    int model, missing;
} Order;

static const double model_chance[MODELS] = {0.5, 0.3, 0.2}, build_time[MODELS] = {16, 20, 28}, gap = 10;
static const double cycle[MODELS][CELLS] = {{12, 6, 18}, {15, 7, 21}, {20, 9, 27}};
static int pallets = 8, workers = 3, fitters = 1, testers = 2;
static bool awaits_fitter[CELLS];
static Order orders[CAPACITY];
static Heap todo[CELLS], kits; /* by due date */
static Queue built, rejected;
static Station cells[CELLS] = {{.kind = 0, .idle = 2}, {.kind = 1, .idle = 1}, {.kind = 2, .idle = 3}};

static Order *order_of(Item number) { return &orders[number % CAPACITY]; }
static void file(Heap *heap, Item number) { heap_push(heap, (Event){.due = order_of(number)->due, .item = number}); }
static void wear(unsigned cell) { schedule(weibull(1.4, 900 + 200 * cell), FAILURE, cell); }
static void test(Item number) { schedule(triangular(8, 11, 17), TESTED, number); }

static void load_cell(int cell) {
    if (!cells[cell].idle || !todo[cell].count) return;
    Item number = heap_pop(&todo[cell]).item;
    start_work(&cells[cell], cycle[order_of(number)->model][cell] * triangular(0.8, 0.95, 1.4), number);
}

static void send_fitter(void) {
    for (unsigned cell = CELLS; fitters && cell--;) {
        if (!awaits_fitter[cell]) continue;
        awaits_fitter[cell] = false;
        fitters--;
        schedule(lognormal(exp(3.3), 0.7), REPAIRED, cell);
    }
}

static void send_workers(void) {
    for (; workers && length(&rejected); workers--) schedule(weibull(1.5, 20), BUILT, pop(&rejected));
    for (; workers && pallets && kits.count; workers--, pallets--) {
        Item number = heap_pop(&kits).item;
        schedule(lognormal(build_time[order_of(number)->model], 0.25), BUILT, number);
    }
}

static void take_order(Item number) {
    schedule(exponential(gap), ORDER, number + 1);

    double due = now + (bernoulli(0.15) ? 120 : 480);
    *order_of(number) = (Order){now, due, discrete(model_chance, MODELS), CELLS};
    for (int cell = 0; cell < CELLS; cell++) {
        file(&todo[cell], number);
        load_cell(cell);
    }
}

static void end_part(int cell, Item number) {
    load_cell(cell);
    if (--order_of(number)->missing) return;

    file(&kits, number);
    send_workers();
}

static void end_test(Item number) {
    if (length(&built)) test(pop(&built));
    else testers++;

    if (bernoulli(0.9)) observe(now - order_of(number)->ordered), pallets++;
    else push(&rejected, number);
    send_workers();
}

static void simulate(double until) {
    schedule(exponential(gap), ORDER, 0);
    for (unsigned cell = 0; cell < CELLS; cell++) wear(cell);

    while (now < until) {
        Event event = next_event();
        switch (event.kind) {
        case ORDER: take_order(event.item); break;
        case FAILURE:
            set_paused(&cells[event.item], true);
            awaits_fitter[event.item] = true;
            send_fitter();
            break;
        case REPAIRED:
            set_paused(&cells[event.item], false);
            wear(event.item);
            fitters++;
            send_fitter();
            break;
        case BUILT:
            if (testers) testers--, test(event.item);
            else push(&built, event.item);
            workers++;
            send_workers();
            break;
        case TESTED: end_test(event.item); break;
        default:
            if (finish_work(&cells[event.kind], event)) end_part(event.kind, event.item);
        }
    }
}
