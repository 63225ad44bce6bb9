/* kanban.lan by hand. Its eleven timers are scanned: each machine's work, each machine's failure or repair, an arrival.
 */
typedef double Item; /* the time of the order */

#include "study.h"

enum { MACHINES = 5, CARDS = 4, ARRIVAL = 2 * MACHINES };

static enum { IDLE, WORKING, BLOCKED } phase[MACHINES];
static Queue buffers[MACHINES];
static double held[MACHINES], left[MACHINES], due[ARRIVAL + 1];
static bool broken[MACHINES];

static void pass_on(int machine);

static void take(int machine) {
    if (phase[machine] != IDLE || !length(&buffers[machine])) return;

    held[machine] = pop(&buffers[machine]);
    phase[machine] = WORKING;
    if (broken[machine]) left[machine] = erlang2(1);
    else due[machine] = now + erlang2(1);
    if (machine && phase[machine - 1] == BLOCKED) pass_on(machine - 1);
}

static void pass_on(int machine) {
    if (machine == MACHINES - 1) observe(now - held[machine]);
    else if (length(&buffers[machine + 1]) == CARDS) return;
    else push(&buffers[machine + 1], held[machine]);

    phase[machine] = IDLE;
    if (machine < MACHINES - 1) take(machine + 1);
    take(machine);
}

static void fail_or_repair(int machine) {
    broken[machine] = !broken[machine];
    due[MACHINES + machine] = now + exponential(broken[machine] ? 10 : 200);

    if (phase[machine] != WORKING) return;
    if (broken[machine]) left[machine] = due[machine] - now, due[machine] = INFINITY;
    else due[machine] = now + left[machine];
}

static void simulate(double until) {
    for (int machine = 0; machine < MACHINES; machine++) {
        due[machine] = INFINITY;
        due[MACHINES + machine] = exponential(200);
    }

    while (now < until) {
        int first = 0;
        for (int timer = 1; timer <= ARRIVAL; timer++)
            if (due[timer] < due[first]) first = timer;
        now = due[first];

        if (first == ARRIVAL) {
            due[first] = now + exponential(1.7);
            push(&buffers[0], now);
            take(0);
        } else if (first < MACHINES) {
            due[first] = INFINITY;
            phase[first] = BLOCKED;
            pass_on(first);
        } else {
            fail_or_repair(first - MACHINES);
        }
    }
}
