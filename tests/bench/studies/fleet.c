/* fleet.lan by hand. The workshop's queue is one ring for each level of stock. */
typedef struct {
    double failed;
    int module;
} Item;

#include "study.h"

typedef enum { SHIFT, FAILURE, TOWED, SWAPPED, MENDED, DELIVERED } EventKind;
enum { MODULES = 4, BUSES = 120, SPARES = 6 };

static const double module_chance[MODULES] = {0.12, 0.18, 0.3, 0.4};
static const double shape[MODULES] = {1.8, 1.5, 2.2, 1.1}, life[MODULES] = {2400, 2000, 900, 800};
static const double swap_hours[MODULES] = {8, 6, 3, 1.5}, mend_hours[MODULES] = {30, 22, 8, 6};
static int trucks = 2, mechanics = 3, shelf[MODULES] = {SPARES, SPARES, SPARES, SPARES};
static Queue stranded, grounded[MODULES], workshop[SPARES], at_gate;
static Station benches = {.kind = MENDED, .idle = 6}; /* paused at night */

static void tow(Item bus) { schedule(triangular(0.5, 1, 3), TOWED, bus); }
static void mend(Item part) { start_work(&benches, lognormal(mend_hours[part.module], 0.6), part); }

static void operate(void) {
    int module = discrete(module_chance, MODULES);
    schedule(weibull(shape[module], life[module] / 2), FAILURE, (Item){.module = module});
}

static bool try_swap(int module) {
    if (!mechanics || !shelf[module] || !length(&grounded[module])) return false;

    mechanics--;
    shelf[module]--;
    schedule(lognormal(swap_hours[module], 0.4), SWAPPED, pop(&grounded[module]));
    return true;
}

static void restock(Item part) {
    shelf[part.module]++;
    try_swap(part.module);
}

static void change_shift(void) {
    set_paused(&benches, !benches.paused);
    schedule(benches.paused ? 8 : 16, SHIFT, (Item){});
    while (length(&at_gate)) restock(pop(&at_gate));
}

static void end_swap(Item bus) {
    observe(now - bus.failed);
    operate();

    if (bernoulli(0.08)) schedule(triangular(72, 120, 336), DELIVERED, bus);
    else if (benches.idle) mend(bus);
    else push(&workshop[shelf[bus.module]], bus);

    mechanics++;
    for (int module = MODULES - 1; module >= 0; module--)
        if (try_swap(module)) break;
}

static void end_mending(Item part) {
    restock(part);

    int stock = 0;
    while (stock < SPARES && !length(&workshop[stock])) stock++;
    if (stock < SPARES) mend(pop(&workshop[stock]));
}

static void simulate(double until) {
    schedule(16, SHIFT, (Item){});
    for (int bus = 0; bus < BUSES; bus++) operate();

    while (now < until) {
        Event event = next_event();
        Item item = event.item;
        switch ((EventKind)event.kind) {
        case SHIFT: change_shift(); break;
        case FAILURE:
            item.failed = now;
            if (trucks) trucks--, tow(item);
            else push(&stranded, item);
            break;
        case TOWED:
            if (length(&stranded)) tow(pop(&stranded));
            else trucks++;
            push(&grounded[item.module], item);
            try_swap(item.module);
            break;
        case SWAPPED: end_swap(item); break;
        case MENDED:
            if (finish_work(&benches, event)) end_mending(item);
            break;
        case DELIVERED:
            if (benches.paused) push(&at_gate, item);
            else restock(item);
            break;
        }
    }
}
