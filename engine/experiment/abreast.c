#include "engine/experiment/abreast.h"

enum { TURNS_FOR_A_REPORT = 256 };

typedef struct {
    Replication *replication; /* null if the lane is free */
    size_t index;
    int64_t horizon, reported;
} Seat;

typedef struct {
    Roster roster;
    Convoy *convoy;
    Seat seats[PACK_LANES];
    size_t started, running;
} Outing;

static void head_on(Outing *outing, size_t lane) {
    Seat *seat = &outing->seats[lane];
    seat->horizon = replication_next_horizon(seat->replication, seat->replication->setup.until);
    convoy_resume(outing->convoy, lane, seat->horizon);
}

static void fill_lane(Outing *outing, size_t lane) {
    Seat *seat = &outing->seats[lane];
    *seat = (Seat){};
    while (!seat->replication && outing->started < outing->roster.count) {
        seat->index = outing->started++;
        seat->replication = outing->roster.start(outing->roster.context, seat->index);
    }
    if (!seat->replication) return;

    outing->running++;
    convoy_start(outing->convoy, lane, seat->replication->machine, seat->replication->setup.run);
    head_on(outing, lane);
}

/* Returns false to interrupt. */
static bool report_progress(Seat *seat, int64_t now) {
    const ReplicationSetup *setup = &seat->replication->setup;
    int64_t ticks = now - seat->reported;
    seat->reported = now;
    return setup->progress(setup->context, (double)ticks);
}

static bool may_go_on(const Outing *outing, Seat *seat) {
    return report_progress(seat, run_now(seat->replication->machine)) &&
           !outing->roster.is_in_vain(outing->roster.context);
}

/* Returns whether the replication has further to go. One that is dead passes its horizons without a lane. */
static bool pass_horizon(Seat *seat) {
    Replication *replication = seat->replication;
    int64_t until = replication->setup.until;
    while (true) {
        replication->end = seat->horizon;
        replication_reach_horizon(replication);
        if (seat->horizon == until || !replication_is_dead(replication)) return seat->horizon < until;

        seat->horizon = replication_next_horizon(replication, until);
    }
}

static void attend_to(Outing *outing, size_t lane, bool reports) {
    Seat *seat = &outing->seats[lane];
    Replication *replication = seat->replication;
    RunState state = convoy_state(outing->convoy, lane);
    if (state == RUN_PAUSED && (!reports || may_go_on(outing, seat))) return;

    if (state == RUN_PAUSED) convoy_interrupt(outing->convoy, lane);
    replication->last = state;
    replication->end = run_now(replication->machine);
    if (state == RUN_AT_HORIZON && pass_horizon(seat)) return head_on(outing, lane);

    report_progress(seat, replication->end);
    convoy_skip(outing->convoy, replication->setup.until - run_now(replication->machine));
    outing->running--;
    outing->roster.finish(outing->roster.context, seat->index, replication);
    fill_lane(outing, lane);
}

void run_abreast(Lanes *lanes, Roster roster) {
    Arena *arena = arena_new();
    Outing outing = {roster, convoy_new(lanes, roster.count, arena)};
    size_t count = convoy_lanes(outing.convoy);
    for (size_t lane = 0; lane < count; lane++) fill_lane(&outing, lane);

    for (uint64_t turn = 1; outing.running; turn++) {
        convoy_take_turn(outing.convoy);
        for (size_t lane = 0; lane < count; lane++)
            if (outing.seats[lane].replication) attend_to(&outing, lane, turn % TURNS_FOR_A_REPORT == 0);
    }
    arena_release(arena);
}
