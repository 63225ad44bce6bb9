/* Experiments: replications of several nets, spread over threads and processes in waves. */
#include "engine/experiment/options.h"
#include "engine/experiment/summary.h"
#include "engine/experiment/threads.h"
#include "engine/experiment/warmup.h"
#include "engine/input/arrivals.h"

#include <assert.h>

enum {
    LARGEST_WAVE = 512,
    MOST_REPLICATIONS = 1 << 20,
    MOST_DOUBLINGS = 20,
    FEWEST_TO_JUDGE = 10,
    FIRST_HORIZON = 1000
};

/* One net of the experiment. */
typedef struct {
    ReplicationSetup setup;
    Summary *summary;
    uint32_t begun, wanted; /* replications */
    bool lengthens;         /* precision comes from a longer run, not from more of them */
    bool uncut;             /* by an automatic warm-up */
    LanError *error;
    _Atomic uint32_t first_failed; /* the replications after it need not run */
} Point;

typedef struct {
    Point *point;
    uint32_t replication;
    GByteArray *packed; /* Null until it has run, and if it never began */
} Job;

typedef struct {
    const LanRunOptions *options;
    LanCluster cluster;
    Arena *arena;
    VECTOR(Point) points;
    GMutex lock;
    double ticks_done, ticks_expected;
    _Atomic bool interrupted;
} Experiment;

static bool note_progress(void *context, double ticks) {
    Experiment *experiment = context;
    const LanRunOptions *options = experiment->options;
    if (!options->progress) return true;
    g_mutex_lock(&experiment->lock);
    experiment->ticks_done += ticks;
    if (!options->progress(options->context, fmin(experiment->ticks_done / experiment->ticks_expected, 1)))
        experiment->interrupted = true;
    g_mutex_unlock(&experiment->lock);
    return !experiment->interrupted;
}

static void expect(Experiment *experiment, const Point *point, double ticks) {
    g_mutex_lock(&experiment->lock);
    experiment->ticks_expected += ticks;
    simulator_expect(point->setup.simulator, ticks);
    g_mutex_unlock(&experiment->lock);
}

static bool seeks_steady_state(const Experiment *experiment) { return experiment->options->warmup == LAN_WARMUP_AUTO; }

static bool has_run_enough(const Experiment *experiment, const LanResults *results) {
    double share = experiment->options->precision;
    return results_precision(results) <= share || precision_is_out_of_reach(results, share);
}

/* Doubles the measured time until the intervals are tight enough, or a longer run cannot help. */
static void lengthen(Experiment *experiment, const Point *point, Replication *replication) {
    for (int doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
        if (replication->last != RUN_AT_HORIZON || replication_is_dead(replication) || experiment->interrupted) return;

        g_autoptr(GByteArray) packed = g_byte_array_new();
        Summary *summary = summary_new(&replication->setup, seeks_steady_state(experiment));
        pack_replication(replication, true, packed);
        summary_add(summary, packed->data);
        LanResults *results = summary_results(summary);
        bool enough = has_run_enough(experiment, results);
        lan_results_free(results);
        if (enough || replication->end > NEVER / 4) return;

        int64_t more = replication->end - point->setup.warmup;
        expect(experiment, point, (double)more);
        replication_run(replication, replication->end + more);
    }
}

static Replication *replicate(Experiment *experiment, const Point *point, uint32_t number, bool with_files) {
    ReplicationSetup setup = point->setup;
    setup.run.replication = number;
    setup.takes_censuses = !number;
    if (!number) setup.batches = BATCHES;
    else if (!simulator_program(setup.simulator)->net->stops.count) setup.batches = QUARTERS;
    if (number || !with_files) setup.events = setup.trace = nullptr;
    Replication *replication = replication_start(setup);
    replication_run(replication, setup.until);
    if (point->lengthens) lengthen(experiment, point, replication);
    return replication;
}

static void run_pilot(void *context, size_t index) {
    Experiment *experiment = context;
    Point *point = &experiment->points.items[index];
    point->uncut = simulator_program(point->setup.simulator)->net->stops.count;
    if (point->uncut) return;

    expect(experiment, point, (double)point->setup.until);
    point->uncut = !find_warmup(point->setup, &point->setup.warmup);
}

static size_t thread_count(const Experiment *experiment) {
    if (experiment->options->jobs) return experiment->options->jobs;
    return experiment->cluster.size > 1 ? 1 : g_get_num_processors();
}

typedef struct {
    Experiment *experiment;
    Job jobs[LARGEST_WAVE];
    size_t count;
    _Atomic size_t first_failed; /* the jobs after it need not run, unless the experiment keeps going */
} Wave;

static void run_own_job(void *context, size_t own_index) {
    Wave *wave = context;
    Experiment *experiment = wave->experiment;
    size_t index = (size_t)experiment->cluster.rank + own_index * (size_t)experiment->cluster.size;
    Job *job = &wave->jobs[index];
    bool is_moot =
        experiment->options->keep_going ? job->replication > job->point->first_failed : index > wave->first_failed;
    if (experiment->interrupted || is_moot) return;

    Replication *replication = replicate(experiment, job->point, job->replication, true);
    job->packed = g_byte_array_new();
    pack_replication(replication, !job->replication, job->packed);
    if (replication->last == RUN_FAILED) {
        wave->first_failed = MIN(wave->first_failed, index);
        job->point->first_failed = MIN(job->point->first_failed, job->replication);
    }
    replication_free(replication);
}

/* A process that cannot start its threads must not leave the others waiting for it. */
static bool all_go_on(const LanCluster *cluster, LanError **error) {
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
    if (*error || point->error) return;
    if (!packed_has_failed(job->packed->data)) summary_add(point->summary, job->packed->data);
    else explain_failure(experiment, job, experiment->options->keep_going ? &point->error : error);
}

/* Returns whether to go on. */
static bool run_wave(Experiment *experiment, LanError **error) {
    const LanCluster *cluster = &experiment->cluster;
    Wave wave = {.experiment = experiment, .first_failed = SIZE_MAX};
    EACH_AT (point, experiment->points)
        while (wave.count < LARGEST_WAVE && point->begun < point->wanted && !point->error)
            wave.jobs[wave.count++] = (Job){point, point->begun++, nullptr};

    size_t own_jobs = (wave.count + (size_t)(cluster->size - 1 - cluster->rank)) / (size_t)cluster->size;
    share_among_threads(thread_count(experiment), own_jobs, run_own_job, &wave, error);
    if (all_go_on(cluster, error)) share_jobs(cluster, wave.jobs, wave.count);

    bool whole = wave.count;
    for (Job *job = wave.jobs; job < wave.jobs + wave.count; job++) {
        whole &= job->packed || job->point->error;
        if (!job->packed) continue;
        take_job(experiment, job, error);
        g_byte_array_unref(job->packed);
    }
    return whole && !*error;
}

/* The next count follows from the results alone, so it is the same however they were computed. */
static bool want_more(Experiment *experiment, Point *point, uint32_t least) {
    if (point->error) return false;
    uint32_t wanted = least;
    if (point->begun) {
        const LanResults *results = summary_results(point->summary);
        if (point->lengthens || results->interrupted || has_run_enough(experiment, results)) return false;
        double factor = pow(results_precision(results) / experiment->options->precision, 2);
        wanted = (uint32_t)fmin(ceil(point->begun * fmin(fmax(factor, 1.1), 4)), MOST_REPLICATIONS);
    }
    if (wanted <= point->wanted) return false;
    expect(experiment, point, (double)point->setup.until * (wanted - point->wanted) / experiment->cluster.size);
    point->wanted = wanted;
    return true;
}

/* Null unless that element is an input. */
static const char *input_name(const Net *net, uint32_t id) {
    return id < net->elements.count && is_input(net->elements.items[id]) ? net->elements.items[id]->name : nullptr;
}

static bool reads_input_alike(const Net *net, const Net *other) {
    if (memcmp(&net->resolution, &other->resolution, sizeof net->resolution) != 0) return false;
    if (net->attributes.count != other->attributes.count) return false;
    for (uint32_t i = 0; i < net->attributes.count; i++) {
        const Attribute *own = net->attributes.items[i], *others = other->attributes.items[i];
        if (own->type != others->type || !g_str_equal(own->name, others->name)) return false;
    }

    for (uint32_t id = 0; id < MAX(net->elements.count, other->elements.count); id++)
        if (g_strcmp0(input_name(net, id), input_name(other, id))) return false;
    return true;
}

/* The points of a sweep share one copy, unless a parameter changes how the file is read. */
static const Value *arrivals_for(Experiment *experiment, const Net *net, const GString *input, LanError **error) {
    EACH_AT (earlier, experiment->points)
        if (reads_input_alike(net, simulator_program(earlier->setup.simulator)->net))
            return earlier->setup.run.arrivals;

    const LanEngineOptions *engine = &experiment->options->engine;
    return arrivals_parse(experiment->arena, net, nullptr, arrivals_name(engine), input, engine, error);
}

static bool add_point(Experiment *experiment, const Net *net, const GString *input, LanError **error) {
    const LanRunOptions *options = experiment->options;
    Point point = {.setup = {.run.seed = options->seed,
                             .until = NEVER - 1,
                             .distributions = options->distributions,
                             .time_shares = options->distributions,
                             .events = options->events,
                             .trace = options->trace,
                             .progress = note_progress,
                             .context = experiment},
                   .first_failed = UINT32_MAX,
                   .lengthens = options->precision > 0 && options->replications <= 1 && !net->stops.count && !input};
    if (options->until != LAN_UNTIL_STOP)
        ticks_from_option(net, options->until, "the option `until`", &point.setup.until, error);
    else if (point.lengthens)
        ticks_from_option(net, FIRST_HORIZON + 2 * fmax(options->warmup, 0), "the option `until`", &point.setup.until,
                          error);
    else if (!net->stops.count)
        fail(error, NOWHERE, "say how long to run\nadd the option `until = TIME`, or give the net a `stop` condition");
    if (options->warmup != LAN_WARMUP_AUTO)
        ticks_from_option(net, options->warmup, "the option `warmup`", &point.setup.warmup, error);
    if (point.setup.warmup && point.setup.warmup >= point.setup.until)
        fail(error, NOWHERE,
             "the warm-up leaves nothing to measure\nthe option `until` counts from time 0, so it must be greater than "
             "the option `warmup`");
    if (input && !*error) point.setup.run.arrivals = arrivals_for(experiment, net, input, error);
    if (!*error)
        point.setup.simulator = simulator_new(net, &options->engine, (LoweringOptions){.trace = options->trace}, error);
    if (*error) return false;
    arena_own(experiment->arena, point.setup.simulator, (GDestroyNotify)simulator_free);
    point.summary = summary_new(&point.setup, seeks_steady_state(experiment));
    PUSH(experiment->arena, experiment->points, point);
    return true;
}

static void conduct(Experiment *experiment, LanError **error) {
    const LanRunOptions *options = experiment->options;
    if (seeks_steady_state(experiment)) {
        share_among_threads(thread_count(experiment), experiment->points.count, run_pilot, experiment, error);
        all_go_on(&experiment->cluster, error);
    }

    for (bool more = true; more && !*error; more &= options->precision > 0) {
        more = false;
        EACH_AT (point, experiment->points)
            more |= want_more(
                experiment, point,
                MAX(options->replications, options->precision > 0 && !point->lengthens ? FEWEST_TO_JUDGE : 1));
        while (run_wave(experiment, error)) continue;
        more &= !experiment->interrupted;
    }
}

static LanResults *point_results(const Experiment *experiment, const Point *point) {
    LanResults *results = summary_results(point->summary);
    if (point->error) {
        lan_results_free(results);
        return failed_results(point->error);
    }

    double precision = experiment->options->precision;
    results->interrupted |= experiment->interrupted;
    results->imprecise = precision > 0 && !(results_precision(results) <= precision);
    results->uncut = point->uncut;
    results->engine = simulator_engine(point->setup.simulator);
    return results;
}

/* By field, since the padding may hold anything. */
static bool is_zeroed(const LanRunOptions *options) {
    const LanEngineOptions *engine = &options->engine;
    bool sets_engine = engine->engine || engine->input || engine->arrivals || engine->step != 0 ||
                       engine->plugin_count || engine->max_firings || engine->max_memory || engine->time_unit ||
                       engine->note;
    bool sets_length = options->until != 0 || options->warmup != 0 || options->replications || options->precision != 0;
    bool sets_output = options->distributions || options->events || options->trace || options->progress;
    bool sets_other = options->seed || options->jobs || options->cluster || options->keep_going;
    return !sets_engine && !sets_length && !sets_output && !sets_other;
}

LanRunOptions run_options_or_defaults(const LanRunOptions *options) {
    return !options || is_zeroed(options) ? (LanRunOptions){.until = LAN_UNTIL_STOP} : *options;
}

bool lan_run_all(const LanNet *const *nets, size_t count, const LanRunOptions *options, LanResults **results,
                 LanError **error) {
    const LanRunOptions given = run_options_or_defaults(options);
    options = &given;
    for (size_t i = 0; i < count; i++)
        if (!nets || !nets[i] || !results) return fail(error, NOWHERE, "a run needs a net, and room for its results");

    Experiment experiment = {.options = options,
                             .cluster = options->cluster ? *options->cluster : (LanCluster){0, 1, nullptr},
                             .arena = arena_new()};
    g_mutex_init(&experiment.lock);
    g_autoptr(GString) input = arrivals_text(&options->engine, error);
    if (count > 1 && (options->events || options->trace))
        fail(error, NOWHERE, "events and traces are of one net\nleave out the sweep");
    for (size_t i = 0; i < count && !*error; i++) add_point(&experiment, nets[i], input, error);
    if (!*error) conduct(&experiment, error);
    /* A failed write cuts the run short, so its figures are not those that were asked for. */
    if ((options->events && ferror(options->events)) || (options->trace && ferror(options->trace)))
        fail(error, NOWHERE, "cannot write the events or the trace");

    assert(experiment.points.count <= count);
    EACH_AT (point, experiment.points) {
        LanResults *result = point_results(&experiment, point);
        if (*error) lan_results_free(result);
        else *results++ = result;
    }
    g_mutex_clear(&experiment.lock);
    arena_release(experiment.arena);
    return !*error;
}

LanResults *lan_run(const LanNet *net, const LanRunOptions *options, LanError **error) {
    LanResults *results = nullptr;
    lan_run_all(&net, 1, options, &results, error);
    return results;
}
