/* Experiments: replications of several nets, spread over threads and processes in waves. */
#include "engine/arrivals.h"
#include "engine/experiment/summary.h"
#include "model/support/files.h"

enum {
    BATCHES = 32,
    PILOT_BATCHES = 100,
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
    bool short_warmup;
} Point;

typedef struct {
    Point *point;
    uint32_t replication;
    GByteArray *packed; /* NULL until it has run, and if it never began */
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

static bool is_settled(const Experiment *experiment, const LanResults *results) {
    for (size_t i = 0; i < results->channel_count; i++)
        if (results->channels[i].growing) return true;
    return results_precision(results) <= experiment->options->precision;
}

/* Doubles the measured time until the intervals are tight enough, or a longer run cannot help. */
static void lengthen(Experiment *experiment, const Point *point, Replication *replication) {
    for (int doublings = 0;
         doublings < MOST_DOUBLINGS && replication->last == RUN_AT_HORIZON && !experiment->interrupted; doublings++) {
        g_autoptr(GByteArray) packed = g_byte_array_new();
        Summary *summary = summary_new(replication->net, replication->setup.distributions);
        pack_replication(replication, true, packed);
        summary_add(summary, packed->data);
        LanResults *results = summary_results(summary);
        bool settled = is_settled(experiment, results) || !isnan(results->dead_since);
        lan_results_free(results);
        int64_t more = replication->end - point->setup.warmup;
        if (settled || replication->end > NEVER / 4) return;
        expect(experiment, point, (double)more);
        replication_run(replication, replication->end + more);
    }
}

static Replication *replicate(Experiment *experiment, const Point *point, uint32_t number, bool with_files) {
    ReplicationSetup setup = point->setup;
    setup.run.replication = number;
    setup.batches = number ? 0 : BATCHES;
    if (number || !with_files) setup.events = setup.trace = NULL;
    Replication *replication = replication_start(setup);
    replication_run(replication, setup.until);
    if (point->lengthens) lengthen(experiment, point, replication);
    return replication;
}

/* A pilot of the first replication shows how long the slowest channel takes to settle. */
static void find_warmup(Experiment *experiment, Point *point) {
    ReplicationSetup setup = point->setup;
    setup.batches = PILOT_BATCHES;
    setup.events = setup.trace = NULL;
    setup.distributions = false;
    expect(experiment, point, (double)setup.until);
    Replication *pilot = replication_start(setup);
    replication_run(pilot, setup.until);
    size_t longest = 0;
    EACH (channel, pilot->net->channels) {
        if (channel->dropped) continue;
        Series series;
        const Tally *tally = replication_tally(pilot, channel);
        replication_series(pilot, channel, channel->kind == LAN_CHANNEL_WATCH || tally->least.real < tally->most.real,
                           &series);
        longest = MAX(longest, series_transient(&series));
    }
    size_t half = (pilot->marks.count - 1) / 2;
    point->short_warmup = longest && longest >= half;
    point->setup.warmup = pilot->batch_ticks * (int64_t)MIN(longest + longest / 4 + 1, half);
    replication_free(pilot);
}

static int thread_count(const Experiment *experiment, size_t jobs) {
    unsigned asked = experiment->options->jobs;
    return (int)MAX(MIN(asked ? asked : experiment->cluster.size > 1 ? 1 : g_get_num_processors(), jobs), 1);
}

static void run_own_jobs(Experiment *experiment, Job *jobs, size_t count) {
    size_t rank = (size_t)experiment->cluster.rank, size = (size_t)experiment->cluster.size;
    _Atomic size_t first_failed = count;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(experiment, count))
    for (size_t i = rank; i < count; i += size) {
        if (experiment->interrupted || i > first_failed) continue;
        Replication *replication = replicate(experiment, jobs[i].point, jobs[i].replication, true);
        pack_replication(replication, !jobs[i].replication, jobs[i].packed = g_byte_array_new());
        if (replication->last == RUN_FAILED && i < first_failed) first_failed = i;
        replication_free(replication);
    }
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
    if (again->last == RUN_FAILED) run_fail(job->point->setup.simulator, again->machine, error);
    else fail(error, NOWHERE, "a replication failed");
    replication_free(again);
}

/* Returns whether to go on. */
static bool run_wave(Experiment *experiment, LanError **error) {
    Job jobs[LARGEST_WAVE];
    size_t count = 0;
    EACH_AT (point, experiment->points)
        while (count < LARGEST_WAVE && point->begun < point->wanted) jobs[count++] = (Job){point, point->begun++, NULL};
    run_own_jobs(experiment, jobs, count);
    share_jobs(&experiment->cluster, jobs, count);
    bool whole = count;
    for (Job *job = jobs; job < jobs + count; job++) {
        whole &= job->packed != NULL;
        if (!job->packed) continue;
        if (!*error && packed_has_failed(job->packed->data)) explain_failure(experiment, job, error);
        if (!*error) summary_add(job->point->summary, job->packed->data);
        g_byte_array_unref(job->packed);
    }
    return whole && !*error;
}

/* The next count follows from the results alone, so it is the same however they were computed. */
static bool want_more(Experiment *experiment, Point *point, uint32_t least) {
    uint32_t wanted = least;
    if (point->begun) {
        const LanResults *results = summary_results(point->summary);
        if (point->lengthens || results->interrupted || is_settled(experiment, results)) return false;
        double factor = pow(results_precision(results) / experiment->options->precision, 2);
        wanted = (uint32_t)fmin(ceil(point->begun * fmin(fmax(factor, 1.1), 4)), MOST_REPLICATIONS);
    }
    if (wanted <= point->wanted) return false;
    expect(experiment, point, (double)point->setup.until * (wanted - point->wanted) / experiment->cluster.size);
    point->wanted = wanted;
    return true;
}

static bool add_point(Experiment *experiment, const Net *net, const GString *input, LanError **error) {
    const LanRunOptions *options = experiment->options;
    Point point = {.setup = {.run.seed = options->seed,
                             .until = NEVER - 1,
                             .distributions = options->distributions,
                             .events = options->events,
                             .trace = options->trace,
                             .progress = note_progress,
                             .context = experiment},
                   .lengthens = options->precision > 0 && options->replications <= 1 && !net->stops.count && !input};
    if (options->until != LAN_UNTIL_STOP) ticks_from_option(net, options->until, "--until", &point.setup.until, error);
    else if (point.lengthens)
        ticks_from_option(net, FIRST_HORIZON + 2 * fmax(options->warmup, 0), "--until", &point.setup.until, error);
    else if (!net->stops.count)
        fail(error, NOWHERE, "say how long to run\nadd --until TIME, or give the net a `stop` condition");
    if (options->warmup != LAN_WARMUP_AUTO)
        ticks_from_option(net, options->warmup, "--warmup", &point.setup.warmup, error);
    if (point.setup.warmup && point.setup.warmup >= point.setup.until)
        fail(error, NOWHERE,
             "the warm-up leaves nothing to measure\n--until counts from time 0, so it must be greater than --warmup");
    if (input && !*error)
        point.setup.run.arrivals =
            arrivals_parse(experiment->arena, net, NULL, options->engine.input, input, &options->engine, error);
    if (!*error)
        point.setup.simulator = simulator_new(net, &options->engine, (LoweringOptions){.trace = options->trace}, error);
    if (*error) return false;
    arena_own(experiment->arena, point.setup.simulator, (GDestroyNotify)simulator_free);
    point.summary = summary_new(net, options->distributions);
    PUSH(experiment->arena, experiment->points, point);
    return true;
}

static void conduct(Experiment *experiment, LanError **error) {
    const LanRunOptions *options = experiment->options;
    size_t pilots = options->warmup == LAN_WARMUP_AUTO ? experiment->points.count : 0;
#pragma omp parallel for schedule(dynamic) num_threads(thread_count(experiment, pilots))
    for (size_t i = 0; i < pilots; i++) find_warmup(experiment, &experiment->points.items[i]);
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

bool lan_run_all(const LanNet *const *nets, size_t count, const LanRunOptions *options, LanResults **results,
                 LanError **error) {
    static const LanRunOptions defaults = {.until = LAN_UNTIL_STOP};
    if (!options) options = &defaults;
    Experiment experiment = {.options = options,
                             .cluster = options->cluster ? *options->cluster : (LanCluster){0, 1, NULL},
                             .arena = arena_new()};
    g_mutex_init(&experiment.lock);
    g_autoptr(GString) input = options->engine.input ? read_whole_file(options->engine.input, error) : NULL;
    if (count > 1 && (options->events || options->trace))
        fail(error, NOWHERE, "events and traces are of one net\nleave out the sweep");
    for (size_t i = 0; i < count && !*error; i++) add_point(&experiment, nets[i], input, error);
    if (!*error) conduct(&experiment, error);
    /* A failed write cuts the run short, so its figures are not those that were asked for. */
    if ((options->events && ferror(options->events)) || (options->trace && ferror(options->trace)))
        fail(error, NOWHERE, "cannot write the events or the trace");
    EACH (point, experiment.points) {
        LanResults *result = summary_results(point.summary);
        result->interrupted |= experiment.interrupted;
        result->imprecise = options->precision > 0 && !(results_precision(result) <= options->precision);
        result->short_warmup = point.short_warmup;
        result->engine = simulator_engine(point.setup.simulator);
        if (*error) lan_results_free(result);
        else *results++ = result;
    }
    g_mutex_clear(&experiment.lock);
    arena_release(experiment.arena);
    return !*error;
}

LanResults *lan_run(const LanNet *net, const LanRunOptions *options, LanError **error) {
    LanResults *results = NULL;
    lan_run_all(&net, 1, options, &results, error);
    return results;
}
