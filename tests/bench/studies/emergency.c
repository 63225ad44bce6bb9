/* emergency.lan by hand. A queue by level is one ring for each level. */
typedef struct {
    double arrived;
    int level, tested;
} Item;

#include "study.h"

typedef enum { ARRIVAL, TRIAGED, WALK_OUT, EXAMINED, SCANNED, RESULTS, WARD_READY, CLEANED } EventKind;
enum { LEVELS = 5 };

static const double per_hour[24] = {4,   3.5, 3, 2.5, 2.5, 2.5, 3, 4,   6, 8, 9, 9.5,
                                    9.5, 9,   9, 8.5, 8.5, 8.5, 9, 8.5, 8, 7, 6, 5};
static const double level_chance[LEVELS] = {0.02, 0.18, 0.42, 0.3, 0.08};
static const double median_exam[LEVELS] = {45, 30, 22, 14, 10};
static const double test_chance[LEVELS] = {0.95, 0.85, 0.65, 0.3, 0.05};
static const double admit_chance[LEVELS] = {0.8, 0.45, 0.2, 0.03, 0};
static int nurses = 2, beds = 20, doctors = 5, scanners = 2, cleaners = 2, dirty_beds;
static Queue door, for_doctor[LEVELS], for_tests[LEVELS];
static Line waiting_room[LEVELS];

static Queue *most_urgent(Queue *queues) {
    for (int level = 0; level < LEVELS; level++)
        if (length(&queues[level])) return &queues[level];
    return nullptr;
}

static void triage(Item patient) { schedule(triangular(3, 5, 10), TRIAGED, patient); }
static void scan(Item patient) { schedule(triangular(8, 15, 30), SCANNED, patient); }
static void clean(void) { schedule(triangular(5, 8, 15), CLEANED, (Item){}); }

static void examine(Item patient) {
    schedule(patient.tested ? triangular(4, 8, 15) : lognormal(median_exam[patient.level], 0.5), EXAMINED, patient);
}

static void call_doctor(Item patient) {
    if (doctors) doctors--, examine(patient);
    else push(&for_doctor[patient.level], patient);
}

static void leave(Item patient) {
    observe(now - patient.arrived);
    if (cleaners) cleaners--, clean();
    else dirty_beds++;
}

static void arrive(void) {
    Item patient = {.arrived = now};
    schedule(exponential(60 / per_hour[(long)(now / 60) % 24]), ARRIVAL, patient);
    if (nurses) nurses--, triage(patient);
    else push(&door, patient);
}

static void end_triage(Item patient) {
    if (length(&door)) triage(pop(&door));
    else nurses++;

    patient.level = discrete(level_chance, LEVELS);
    if (beds) {
        beds--;
        call_doctor(patient);
        return;
    }

    unsigned ticket = join(&waiting_room[patient.level], patient);
    if (patient.level >= 2) schedule_ticket(weibull(1.5, 180), WALK_OUT, ticket, patient);
}

static void end_exam(Item patient) {
    Queue *next = most_urgent(for_doctor);
    if (next) examine(pop(next));
    else doctors++;

    if (!patient.tested && bernoulli(test_chance[patient.level])) {
        if (scanners) scanners--, scan(patient);
        else push(&for_tests[patient.level], patient);
    } else if (bernoulli(admit_chance[patient.level])) {
        schedule(weibull(1.3, 120), WARD_READY, patient);
    } else {
        leave(patient);
    }
}

static void end_scan(Item patient) {
    Queue *next = most_urgent(for_tests);
    if (next) scan(pop(next));
    else scanners++;

    patient.tested = true;
    schedule(lognormal(exp(3.4), 0.4), RESULTS, patient);
}

static void end_cleaning(void) {
    if (dirty_beds) dirty_beds--, clean();
    else cleaners++;

    int level = 0;
    while (level < LEVELS && !front(&waiting_room[level])) level++;
    if (level < LEVELS) call_doctor(pop(&waiting_room[level].queue));
    else beds++;
}

static void simulate(double until) {
    schedule(exponential(60 / per_hour[0]), ARRIVAL, (Item){});
    while (now < until) {
        Event event = next_event();
        switch ((EventKind)event.kind) {
        case ARRIVAL: arrive(); break;
        case TRIAGED: end_triage(event.item); break;
        case WALK_OUT: renege(&waiting_room[event.item.level], event.ticket); break;
        case EXAMINED: end_exam(event.item); break;
        case SCANNED: end_scan(event.item); break;
        case RESULTS: call_doctor(event.item); break;
        case WARD_READY: leave(event.item); break;
        case CLEANED: end_cleaning(); break;
        }
    }
}
