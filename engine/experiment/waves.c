#include "engine/experiment/waves.h"

#include "engine/experiment/abreast.h"
#include "engine/experiment/precision.h"
#include "engine/experiment/threads.h"

#include <assert.h>

enum { LARGEST_WAVE = 512, LONGEST_ROSTER = 4 * PACK_LANES };

typedef struct {
    Point *point;
    uint32_t replication;
    GByteArray *packed; /* Null until it has run, and if it never began */
} Job;

typedef struct Wave Wave;

/* Jobs of this process that follow one another, and that one thread runs. Without lanes there is just one. */
typedef struct {
    Wave *wave;
    size_t first, count;
} Shift;

struct Wave {
    Experiment *experiment;
    Job jobs[LARGEST_WAVE];
    size_t count;
    Shift shifts[LARGEST_WAVE];
    size_t shift_count;
    _Atomic size_t first_failed; /* the jobs after it need not run, unless the experiment keeps going */
};

size_t thread_count(const Experiment *experiment) {
    if (experiment->options->jobs) return experiment->options->jobs;
    return experiment->cluster.size > 1 ? 1 : g_get_num_processors();
}

static Replication *start_replication(const Point *point, uint32_t number, bool with_files) {
    ReplicationSetup setup = current_setup(point);
    setup.run.replication = number;
    setup.takes_censuses = !number;
    if (!number) setup.batches = BATCHES;
    else if (!simulator_program(setup.simulator)->net->stops.count) setup.batches = QUARTERS;
    if (number || !with_files) setup.events = setup.trace = nullptr;
    return replication_start(setup);
}

static Replication *replicate(Experiment *experiment, const Point *point, uint32_t number, bool with_files) {
    Replication *replication = start_replication(point, number, with_files);
    replication_run(replication, point->setup.until);
    if (point->lengthens) lengthen(experiment, point, replication);
    return replication;
}

static Job *job_in(const Shift *shift, size_t index) {
    const LanCluster *cluster = &shift->wave->experiment->cluster;
    return &shift->wave->jobs[(size_t)cluster->rank + (shift->first + index) * (size_t)cluster->size];
}

static bool is_moot(const Wave *wave, const Job *job) {
    const Experiment *experiment = wave->experiment;
    bool follows_failure = !experiment->options->keep_going && (size_t)(job - wave->jobs) > wave->first_failed;
    return experiment->interrupted || follows_failure || job->replication > job->point->first_failed;
}

static Replication *start_job(void *context, size_t index) {
    const Shift *shift = context;
    const Job *job = job_in(shift, index);
    return is_moot(shift->wave, job) ? nullptr : start_replication(job->point, job->replication, false);
}

static void finish_job(void *context, size_t index, Replication *replication) {
    const Shift *shift = context;
    Wave *wave = shift->wave;
    Job *job = job_in(shift, index);
    job->packed = g_byte_array_new();
    pack_replication(replication, !job->replication, job->packed);
    if (replication->last == RUN_FAILED) {
        if (!job->point->lanes) wave->first_failed = MIN(wave->first_failed, (size_t)(job - wave->jobs));
        job->point->first_failed = MIN(job->point->first_failed, job->replication);
    }
    replication_free(replication);
}

/* A failure in lanes has all replications begin again. */
static bool is_in_vain(void *context) { return job_in(context, 0)->point->first_failed != UINT32_MAX; }

static void run_shift(void *context, size_t index) {
    Wave *wave = context;
    Shift *shift = &wave->shifts[index];
    const Job *job = job_in(shift, 0);
    if (job->point->lanes)
        run_abreast(job->point->lanes, (Roster){shift->count, start_job, finish_job, is_in_vain, shift});
    else if (!is_moot(wave, job)) finish_job(shift, 0, replicate(wave->experiment, job->point, job->replication, true));
}

static void plan_shifts(Wave *wave) {
    const LanCluster *cluster = &wave->experiment->cluster;
    size_t own_jobs = (wave->count + (size_t)(cluster->size - 1 - cluster->rank)) / (size_t)cluster->size;
    size_t for_all_threads = GROUP_LANES * thread_count(wave->experiment);
    size_t longest = MIN((own_jobs + for_all_threads - 1) / for_all_threads * GROUP_LANES, LONGEST_ROSTER);

    for (size_t first = 0; first < own_jobs;) {
        Shift shift = {wave, first, 1};
        const Point *point = job_in(&shift, 0)->point;
        assert(point);
        while (point->lanes && first + shift.count < own_jobs && shift.count < longest &&
               job_in(&shift, shift.count)->point == point)
            shift.count++;

        /* The odd ones would keep a full pack busy. */
        if (shift.count > PACK_LANES) shift.count -= shift.count % PACK_LANES;
        first += shift.count;
        wave->shifts[wave->shift_count++] = shift;
    }
}

/* A process that cannot start its threads must not leave the others waiting for it. */
bool all_go_on(const LanCluster *cluster, LanError **error) {
    for (int rank = 0; rank < cluster->size && cluster->size > 1; rank++) {
        bool failed = *error;
        cluster->broadcast(&failed, sizeof failed, rank);
        if (failed)
            return fail(error, NOWHERE, "a process cannot start its threads\nask for fewer with the option `jobs`");
    }
    return !*error;
}

static void share_jobs(const LanCluster *cluster, Job *jobs, size_t count) {
    for (size_t i = 0; i < count && cluster->size > 1; i++) {
        int owner = (int)(i % (size_t)cluster->size);
        guint length = jobs[i].packed ? jobs[i].packed->len : 0;
        cluster->broadcast(&length, sizeof length, owner);
        if (!length) continue;
        if (!jobs[i].packed) jobs[i].packed = g_byte_array_set_size(g_byte_array_new(), length);
        cluster->broadcast(jobs[i].packed->data, length, owner);
    }
}

/* Runs are repeatable, so any process can find out what went wrong in one. */
static void explain_failure(Experiment *experiment, const Job *job, LanError **error) {
    Replication *again = replicate(experiment, job->point, job->replication, false);
    if (again->last == RUN_FAILED) replication_fail(again, error);
    else fail(error, NOWHERE, "a replication failed");
    replication_free(again);
}

static void take_job(Experiment *experiment, const Job *job, LanError **error) {
    Point *point = job->point;
    if (*error || point->error || point->lanes_failed) return;
    if (!packed_has_failed(job->packed->data)) summary_add(point->summary, job->packed->data);
    else if (point->lanes) point->lanes_failed = true;
    else explain_failure(experiment, job, experiment->options->keep_going ? &point->error : error);
}

bool run_wave(Experiment *experiment, LanError **error) {
    const LanCluster *cluster = &experiment->cluster;
    Wave wave = {.experiment = experiment, .first_failed = SIZE_MAX};
    EACH_AT (point, experiment->points)
        while (wave.count < LARGEST_WAVE && point->begun < point->wanted && !point->error)
            wave.jobs[wave.count++] = (Job){point, point->begun++, nullptr};

    plan_shifts(&wave);
    share_among_threads(thread_count(experiment), wave.shift_count, run_shift, &wave, error);
    if (all_go_on(cluster, error)) share_jobs(cluster, wave.jobs, wave.count);

    bool whole = wave.count;
    for (Job *job = wave.jobs; job < wave.jobs + wave.count; job++) {
        whole &= job->packed || job->point->error || job->point->lanes_failed;
        if (!job->packed) continue;
        take_job(experiment, job, error);
        g_byte_array_unref(job->packed);
    }
    return whole && !*error;
}
