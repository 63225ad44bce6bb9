/* job_shop.lan by hand. An event's kind is its station, or 0 for an arrival. */
typedef struct {
    int step;
    double queued, waited;
} Item;

#include "study.h"

static const int route[18] = {3, 1, 2, 5, 0, 0, 4, 1, 3, 0, 0, 0, 2, 5, 1, 4, 3, 0};
static const double mean[18] = {.5, .6, .85, .5, 0, 0, 1.1, .8, .75, 0, 0, 0, 1.2, .25, .7, .9, 1, 0};
static int idle[6] = {0, 3, 2, 4, 3, 1};
static Queue lines[6];

static void start_job(int station, Item job) {
    job.waited += now - job.queued;
    schedule(erlang2(mean[job.step]), station, job);
}

static void move_job(Item job) {
    int station = route[job.step];
    job.queued = now;
    if (!station) observe(job.waited);
    else if (idle[station]) idle[station]--, start_job(station, job);
    else push(&lines[station], job);
}

static void simulate(double until) {
    schedule(0, 0, (Item){});
    while (now < until) {
        Event event = next_event();
        int station = event.kind;
        if (!station) {
            schedule(exponential(0.25), 0, (Item){});
            double share = uniform();
            move_job((Item){.step = share < 0.3 ? 0 : share < 0.8 ? 6 : 12});
            continue;
        }

        if (length(&lines[station])) start_job(station, pop(&lines[station]));
        else idle[station]++;
        event.item.step++;
        move_job(event.item);
    }
}
