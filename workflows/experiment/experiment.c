/* Runs a model at each point of a sweep, optimized if asked, and plain if that fails. */
#include "workflows/experiment/experiment.h"

#include "engine/experiment/options.h"
#include "model/formats/petri/timeless.h"
#include "workflows/solve/solve.h"

#include <unistd.h>

typedef struct {
    LanExperiment shown; /* first, so that the two share an address */
    LanModel model;
    LanExperimentOptions options;
    bool repeatable; /* the nets are optimized, and a run that fails can be made again with plain ones */
    bool has_run;
    GPtrArray *nets; /* by point */
} Experiment;

/* With no timed transition and no deadlock, a run would never leave its first instant. */
static bool check_time_passes(const LanModel *model, const Net *net, LanError **error) {
    enum { MOST_STATES = 100000 };
    if (!is_timeless_import(net)) return true;

    g_autoptr(LanError) unexplored = nullptr;
    LanExploration *found = lan_explore(net, MOST_STATES, &unexplored);
    bool is_endless = found && found->complete && !found->deadlock;
    lan_exploration_free(found);
    return !is_endless || fail(error, NOWHERE,
                               "all transitions of %s are immediate, so it would fire without end at time 0\n"
                               "make some of them timed, or use `explore`, which needs no timing",
                               model_name(model));
}

static Net *net_at_point(const Experiment *experiment, size_t point, LanError **error) {
    const LanExperimentOptions *options = &experiment->options;
    const LanListener *listener = &experiment->model.listener;
    LanModel silent = experiment->model;
    silent.listener = (LanListener){};
    g_autoptr(LanNet) net = lan_sweep_net(experiment->shown.sweep, point, &silent, error);
    if (!net || !check_time_passes(&silent, net, error)) return nullptr;

    if (!point) tell_notes(listener, net);
    if (options->watch_all) lan_net_watch_all(net);
    if (!options->optimize) return g_steal_pointer(&net);
    return optimized_for_run(
        &(Optimizing){&options->run, listener, experiment->repeatable, options->verbose, options->preserve},
        g_steal_pointer(&net));
}

void label_errors(LanError *error, const char *label) {
    for (; error; error = error->next) {
        g_autofree char *plain = error->message;
        error->message = g_strconcat(label, plain, nullptr);
    }
}

static bool prepare_nets(Experiment *experiment, LanError **error) {
    const LanSweep *sweep = experiment->shown.sweep;
    g_ptr_array_set_size(experiment->nets, 0);
    for (size_t point = 0; point < sweep->point_count && !*error; point++) {
        g_ptr_array_add(experiment->nets, net_at_point(experiment, point, error));
        /* What fails at the first point may have nothing to do with it. */
        if (point) label_errors(*error, sweep->points[point].label);
    }
    return !*error;
}

static bool take_quantiles(Experiment *experiment, LanError **error) {
    const double *shares = experiment->options.quantiles;
    size_t count = experiment->options.quantile_count;
    if (!count) return true;
    if (!is_given(shares, "list of quantiles", error)) return false;
    for (size_t i = 0; i < count; i++)
        if (!(shares[i] >= 0 && shares[i] <= 1))
            return fail(error, NOWHERE, "%g is not a quantile\nwrite shares from 0 to 1", shares[i]);

    experiment->options.run.distributions = true;
    experiment->shown.quantiles = arena_duplicate(result_arena(experiment), shares, count * sizeof *shares);
    experiment->shown.quantile_count = count;
    return true;
}

LanExperiment *lan_experiment_new(const LanModel *model, const LanExperimentOptions *options, LanError **error) {
    if (!is_given(model, "model", error)) return nullptr;

    Experiment *experiment = NEW_RESULT(Experiment);
    g_autoptr(LanExperiment) shown = &experiment->shown;
    Arena *arena = result_arena(experiment);
    LanExperimentOptions *own = &experiment->options;
    if (options) *own = *options;
    own->run = run_options_or_defaults(&own->run);
    if (own->preserve != LAN_EXACT && own->preserve != LAN_DISTRIBUTION) {
        fail(error, NOWHERE,
             "a run needs the net's timing, which the level `traces` does not keep\nuse `exact` or `distribution`");
        return nullptr;
    }

    own->optimize |= own->preserve == LAN_DISTRIBUTION;
    own->run.lanes |= own->preserve == LAN_DISTRIBUTION;
    experiment->model = *model;
    experiment->repeatable = own->optimize && can_run_again(model, &own->run);
    experiment->nets = arena_own(arena, g_ptr_array_new_with_free_func((GDestroyNotify)lan_net_free),
                                 (GDestroyNotify)g_ptr_array_unref);

    shown->sweep = arena_own(arena, lan_sweep_parse(own->sweep, error), (GDestroyNotify)lan_sweep_free);
    bool ready = shown->sweep && take_quantiles(experiment, error) && load_model(&experiment->model, arena, error) &&
                 prepare_nets(experiment, error);
    return ready ? g_steal_pointer(&shown) : nullptr;
}

static void gather_failures(LanExperiment *experiment) {
    Arena *arena = result_arena(experiment);
    LanError *later = nullptr;
    for (size_t point = experiment->sweep->point_count; point-- > 0;) {
        const LanError *error = experiment->results[point]->error;
        if (!error) continue;

        LanError *labelled = arena_duplicate(arena, error, sizeof *error);
        labelled->message = arena_join(arena, experiment->sweep->points[point].label, error->message);
        labelled->next = later;
        later = labelled;
        experiment->failed++;
    }
    experiment->failures = later;
}

/* The budget keeps it to a small share of all but the shortest runs. */
static bool is_solvable(const Experiment *experiment) {
    enum { FEWEST_STATES = 5000, FIRINGS_FOR_A_STATE = 10000, MOST_STATES = 100000 };
    const LanResults *results = experiment->shown.results[0];
    const LanRunOptions *run = &experiment->options.run;
    if (results->error || results->interrupted || !results->channel_count || run->events || run->trace) return false;

    g_autoptr(LanError) error = nullptr;
    Experiment plain = *experiment;
    plain.options.optimize = false;
    plain.model.listener = (LanListener){};
    g_autoptr(LanNet) original = experiment->options.optimize ? net_at_point(&plain, 0, &error) : nullptr;
    uint64_t states = (uint64_t)CLAMP(results->firings / FIRINGS_FOR_A_STATE, FEWEST_STATES, MOST_STATES);
    LanSolution *solution = solve_if_small(original ? original : experiment->nets->pdata[0], &run->engine, states);

    bool is_so = solution && solution->channel_count == results->channel_count;
    for (size_t i = 0; is_so && i < solution->channel_count; i++)
        is_so = !isnan(solution->channels[i].rate.value) &&
                (isnan(results->channels[i].mean) || !isnan(solution->channels[i].mean.value));
    lan_solution_free(solution);
    return is_so;
}

static bool run_nets(Experiment *experiment, LanError **error) {
    Arena *arena = result_arena(experiment);
    size_t count = experiment->nets->len;
    LanResults **results = NEW_ARRAY(arena, LanResults *, count);
    LanRunOptions options = experiment->options.run;
    options.keep_going = count > 1 && !experiment->repeatable;
    if (!lan_run_all((const LanNet *const *)experiment->nets->pdata, count, &options, results, error)) return false;

    for (size_t i = 0; i < count; i++) arena_own(arena, results[i], (GDestroyNotify)lan_results_free);
    experiment->shown.results = (const LanResults *const *)results;
    gather_failures(&experiment->shown);
    experiment->shown.is_solvable = experiment->options.tries_solving && is_solvable(experiment);
    return true;
}

static bool take_back(FILE *file, off_t start) {
    if (!file) return true;
    return !fseeko(file, start, SEEK_SET) && (fileno(file) < 0 || !ftruncate(fileno(file), start));
}

static bool run_experiment(Experiment *experiment, LanError **error) {
    if (experiment->has_run) return fail(error, NOWHERE, "the experiment has run already");
    experiment->has_run = true;

    const LanRunOptions *run = &experiment->options.run;
    off_t events_start = run->events ? ftello(run->events) : 0, trace_start = run->trace ? ftello(run->trace) : 0;
    if (run_nets(experiment, error)) return true;
    if (!experiment->repeatable || !(*error)->in_run) return false;

    /* A fold works times out ahead, so it can meet an error, or the end of the memory, that the original would not have
     * met yet. */
    bool taken_back = take_back(run->events, events_start) && take_back(run->trace, trace_start);
    if (run->cluster && run->cluster->size > 1) run->cluster->broadcast(&taken_back, sizeof taken_back, 0);
    if (!taken_back) return false;

    g_clear_pointer(error, lan_error_free);
    tell(&experiment->model.listener, "the optimized net failed, so the original is run in its place");
    experiment->options.optimize = experiment->repeatable = false;
    return prepare_nets(experiment, error) && run_nets(experiment, error);
}

bool lan_experiment_run(LanExperiment *experiment, LanError **error) {
    return is_given(experiment, "experiment", error) && run_experiment((Experiment *)experiment, error);
}

void lan_experiment_free(LanExperiment *experiment) { result_free(experiment); }
