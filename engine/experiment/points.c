#include "engine/experiment/points.h"

void expect_ticks(Experiment *experiment, const Point *point, double ticks) {
    g_mutex_lock(&experiment->lock);
    experiment->ticks_expected += ticks;
    simulator_expect(point->setup.simulator, ticks);
    if (point->lanes) lanes_expect(point->lanes, ticks);
    g_mutex_unlock(&experiment->lock);
}

ReplicationSetup current_setup(const Point *point) {
    ReplicationSetup setup = point->setup;
    if (point->lanes) setup.simulator = lanes_simulator(point->lanes);
    return setup;
}

void begin_again(Experiment *experiment, Point *point) {
    if (point->summary) lan_results_free(summary_results(point->summary));

    ReplicationSetup setup = current_setup(point);
    point->summary = summary_new(&setup, seeks_steady_state(experiment));
    point->begun = point->wanted = 0;
    point->first_failed = UINT32_MAX;
}
