/* Experiments: replications of several nets, spread over threads and processes in waves. */
#include "engine/experiment/abreast.h"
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
    FIRST_HORIZON = 1000,
    LONGEST_ROSTER = 4 * PACK_LANES,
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
    Lanes *lanes;                  /* or null */
    const char *why_no_lanes;
    bool lanes_failed;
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

static Replication *start_replication(const Point *point, uint32_t number, bool with_files) {
    ReplicationSetup setup = point->setup;
    if (point->lanes) setup.simulator = lanes_simulator(point->lanes);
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

static void run_shift(void *context, size_t index) {
    Wave *wave = context;
    Shift *shift = &wave->shifts[index];
    const Job *job = job_in(shift, 0);
    if (job->point->lanes) run_abreast(job->point->lanes, (Roster){shift->count, start_job, finish_job, shift});
    else if (!is_moot(wave, job)) finish_job(shift, 0, replicate(wave->experiment, job->point, job->replication, true));
}

static void plan_shifts(Wave *wave) {
    const LanCluster *cluster = &wave->experiment->cluster;
    size_t own_jobs = (wave->count + (size_t)(cluster->size - 1 - cluster->rank)) / (size_t)cluster->size;
    size_t for_all_threads = GROUP_LANES * thread_count(wave->experiment);
    size_t longest = MIN((own_jobs + for_all_threads - 1) / for_all_threads * GROUP_LANES, LONGEST_ROSTER);

    for (size_t first = 0; first < own_jobs;) {
        Shift shift = {wave, first++, 1};
        const Point *point = job_in(&shift, 0)->point;
        assert(point);
        while (point->lanes && first < own_jobs && shift.count < longest && job_in(&shift, shift.count)->point == point)
            first++, shift.count++;
        wave->shifts[wave->shift_count++] = shift;
    }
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
    if (*error || point->error || point->lanes_failed) return;
    if (!packed_has_failed(job->packed->data)) summary_add(point->summary, job->packed->data);
    else if (point->lanes) point->lanes_failed = true;
    else explain_failure(experiment, job, experiment->options->keep_going ? &point->error : error);
}

static void begin_again(Experiment *experiment, Point *point) {
    if (point->summary) lan_results_free(summary_results(point->summary));

    ReplicationSetup setup = point->setup;
    if (point->lanes) setup.simulator = lanes_simulator(point->lanes);
    point->summary = summary_new(&setup, seeks_steady_state(experiment));
    point->begun = point->wanted = 0;
    point->first_failed = UINT32_MAX;
}

static bool want_more(Experiment *experiment, Point *point);

/* The ordinary engine then says what is wrong, if anything is. */
static void leave_lanes(Experiment *experiment, Point *point) {
    point->lanes = nullptr;
    point->lanes_failed = false;
    point->why_no_lanes = "a replication met an error there, or a number too large for them";
    begin_again(experiment, point);
    want_more(experiment, point);
}

/* Returns whether to go on. */
static bool run_wave(Experiment *experiment, LanError **error) {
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
    EACH_AT (point, experiment->points)
        if (point->lanes_failed) leave_lanes(experiment, point);
    return whole && !*error;
}

static uint32_t first_count(const Experiment *experiment, const Point *point) {
    const LanRunOptions *options = experiment->options;
    if (options->precision > 0 && point->lanes) return MAX(options->replications, PACK_LANES);
    return MAX(options->replications, options->precision > 0 && !point->lengthens ? FEWEST_TO_JUDGE : 1);
}

/* Many starts weigh more than one, so unless the warm-up is given, a share of each run is left out. */
static void run_lanes_until(const Experiment *experiment, Point *point, int64_t until) {
    enum { RUN_TO_WARMUP = 16 };
    point->setup.until = until;
    if (experiment->options->warmup <= 0 && !point->uncut)
        point->setup.warmup = MAX(point->setup.warmup, until / RUN_TO_WARMUP);
}

/* In lanes, a search for the long run begins anew with longer replications. Returns whether it does. */
static bool lengthen_lanes(Experiment *experiment, Point *point, const LanResults *results) {
    enum { PATIENCE = 200000000 /* firings */, MOST_GROWTH = 32 };
    double share = experiment->options->precision;
    bool is_settled = true;
    for (size_t i = 0; i < results->channel_count; i++) is_settled &= !results->channels[i].unsettled;

    bool is_precise = results_precision(results) <= share, is_long = results->firings > PATIENCE;
    if (is_precise ? is_settled || is_long : is_long && precision_is_out_of_reach(results, share)) return false;

    double growth = fmin(fmax(1.3 * pow(results_precision(results) / share, 2), 2), MOST_GROWTH);
    double until = growth * (double)point->setup.until;
    if (!isnan(results->dead_since) || !(until > 0 && until < 0x1p62)) return false;

    run_lanes_until(experiment, point, (int64_t)until);
    begin_again(experiment, point);
    return true;
}

/* The next count follows from the results alone, so it is the same however they were computed. */
static bool want_more(Experiment *experiment, Point *point) {
    if (point->error) return false;

    uint32_t wanted = first_count(experiment, point);
    const LanResults *results = point->begun ? summary_results(point->summary) : nullptr;
    if (results && results->interrupted) return false;
    if (results && point->lengthens && !(point->lanes && lengthen_lanes(experiment, point, results))) return false;

    if (results && !point->lengthens) {
        if (has_run_enough(experiment, results)) return false;

        double factor = pow(results_precision(results) / experiment->options->precision, 2);
        double unit = point->lanes ? PACK_LANES : 1;
        wanted = (uint32_t)fmin(unit * ceil(point->begun * fmin(fmax(factor, 1.1), 4) / unit), MOST_REPLICATIONS);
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

static const char *option_against_lanes(const LanRunOptions *options) {
    if (options->replications < GROUP_LANES && options->precision <= 0)
        return "they need 8 replications or more, or a precision";
    if (options->events || options->trace) return "they write no events or trace";
    if (options->distributions) return "they keep no quantiles or histograms";
    if (options->engine.step != 0) return "they have no fixed-step clock";
    return options->engine.max_firings ? "they do not count the firings of an instant" : nullptr;
}

bool allows_lanes(const LanRunOptions *options) { return options->lanes && !option_against_lanes(options); }

static void try_lanes(Experiment *experiment, const Net *net, Point *point) {
    const LanRunOptions *options = experiment->options;
    point->why_no_lanes = option_against_lanes(options);
    if (point->why_no_lanes) return;

    point->lanes = lanes_new(net, &options->engine, widest_vectors(), NUMBERS_NARROW, experiment->arena, &point->why_no_lanes);
    if (point->lanes && point->lengthens) run_lanes_until(experiment, point, point->setup.until);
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
    if (options->lanes) try_lanes(experiment, net, &point);
    begin_again(experiment, &point);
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
        EACH_AT (point, experiment->points) more |= want_more(experiment, point);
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
    results->engine = point->lanes ? lanes_engine(point->lanes) : simulator_engine(point->setup.simulator);
    results->lanes = point->lanes ? (unsigned)vector_lanes(widest_vectors()) : 0;
    if (point->why_no_lanes) results->why_no_lanes = summary_text(point->summary, point->why_no_lanes);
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
    bool sets_other = options->seed || options->jobs || options->cluster || options->keep_going || options->lanes;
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
