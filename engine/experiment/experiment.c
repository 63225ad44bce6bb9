/* Experiments: setting up the nets, running them until they have given enough, and handing out the results. */
#include "engine/experiment/options.h"
#include "engine/experiment/precision.h"
#include "engine/experiment/threads.h"
#include "engine/experiment/warmup.h"
#include "engine/experiment/waves.h"
#include "engine/input/arrivals.h"

#include <assert.h>

enum { FIRST_HORIZON = 1000 };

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

static void run_pilot(void *context, size_t index) {
    Experiment *experiment = context;
    Point *point = &experiment->points.items[index];
    point->uncut = simulator_program(point->setup.simulator)->net->stops.count;
    if (point->uncut) return;

    expect_ticks(experiment, point, (double)point->setup.until);
    point->uncut = !find_warmup(point->setup, &point->setup.warmup);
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

static void enter_lanes(Experiment *experiment, Point *point, LaneNumbers numbers) {
    Admission admission = {experiment->admission.most_cost, numbers};
    point->lanes = admit_to_lanes(simulator_program(point->setup.simulator)->net, experiment->options, admission,
                                  experiment->arena, &point->why_no_lanes);
}

static void try_lanes(Experiment *experiment, Point *point) {
    enter_lanes(experiment, point, experiment->admission.numbers);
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
        point.setup.simulator = simulator_new(
            net, &options->engine,
            (LoweringOptions){.trace = options->trace, .trails = !options->trace && !options->events}, error);
    if (*error) return false;
    arena_own(experiment->arena, point.setup.simulator, (GDestroyNotify)simulator_free);
    if (options->lanes) try_lanes(experiment, &point);
    begin_again(experiment, &point);
    PUSH(experiment->arena, experiment->points, point);
    return true;
}

/* Wide numbers are tried after narrow ones. After those the ordinary engine says what is wrong, if anything is. */
static void retreat_from_lanes(Experiment *experiment, Point *point) {
    bool was_narrow = lanes_numbers(point->lanes) == NUMBERS_NARROW;
    point->lanes = nullptr;
    point->lanes_failed = false;
    point->why_no_lanes = "a replication met an error there, or a number too large for them";
    if (was_narrow) enter_lanes(experiment, point, NUMBERS_WIDE);

    begin_again(experiment, point);
    want_more(experiment, point);
}

static void run_waves(Experiment *experiment, LanError **error) {
    for (bool goes_on = true; goes_on;) {
        goes_on = run_wave(experiment, error);
        EACH_AT (point, experiment->points)
            if (point->lanes_failed) retreat_from_lanes(experiment, point);
    }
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
        run_waves(experiment, error);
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

bool run_all(const Net *const *nets, size_t count, const LanRunOptions *options, Admission admission,
             LanResults **results, LanError **error) {
    const LanRunOptions given = run_options_or_defaults(options);
    options = &given;
    for (size_t i = 0; i < count; i++)
        if (!nets || !nets[i] || !results) return fail(error, NOWHERE, "a run needs a net, and room for its results");

    Experiment experiment = {.options = options,
                             .admission = admission,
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

bool lan_run_all(const LanNet *const *nets, size_t count, const LanRunOptions *options, LanResults **results,
                 LanError **error) {
    return run_all(nets, count, options, USUAL_ADMISSION, results, error);
}

LanResults *lan_run(const LanNet *net, const LanRunOptions *options, LanError **error) {
    LanResults *results = nullptr;
    lan_run_all(&net, 1, options, &results, error);
    return results;
}
