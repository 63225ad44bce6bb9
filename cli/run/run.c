#include "cli/commands.h"
#include "cli/run/cluster.h"
#include "cli/run/progress.h"
#include "cli/run/results.h"

enum { FILE_EVENTS, FILE_TRACE, FILE_CSV, FILE_COUNT };

static const Option file_options[FILE_COUNT] = {OPTION_EVENTS, OPTION_TRACE, OPTION_CSV};

static GArray *quantile_shares(Call *call) {
    GArray *shares = g_array_new(false, false, sizeof(double));
    g_auto(GStrv) items =
        g_strsplit(has_option(call, OPTION_QUANTILES) ? option_text(call, OPTION_QUANTILES) : "", ",", -1);
    for (char **item = items; *item; item++) {
        double share = 0;
        if (!read_share(*item, &share))
            refuse(call, "`%s` is not a quantile\nwrite shares such as 0.5,0.95 or 50%%,95%%", *item);
        g_array_append_val(shares, share);
    }
    return shares;
}

LanRunOptions run_options(Call *call) {
    const char *warmup = option_text(call, OPTION_WARMUP);
    LanRunOptions options = {.engine = engine_options(call),
                             .warmup = warmup && !g_ascii_strcasecmp(warmup, "auto")
                                           ? LAN_WARMUP_AUTO
                                           : option_number(call, OPTION_WARMUP, 0),
                             .until = option_number(call, OPTION_UNTIL, LAN_UNTIL_STOP),
                             .seed = option_count(call, OPTION_SEED, 1, 0, UINT64_MAX),
                             .replications = (uint32_t)option_count(call, OPTION_REPLICATIONS, 1, 1, INT32_MAX),
                             .jobs = (unsigned)option_count(call, OPTION_JOBS, 0, 1, 4096),
                             .distributions = has_option(call, OPTION_QUANTILES) || has_option(call, OPTION_HISTOGRAM)};
    options.precision = option_share(call, OPTION_PRECISION);
    return options;
}

static bool name_one_file(const char *first, const char *second) {
    if (!first || !second || g_str_equal(first, "-") || g_str_has_prefix(first, "/dev/")) return false;
    g_autofree char *one = g_canonicalize_filename(first, nullptr), *other = g_canonicalize_filename(second, nullptr);
    return g_str_equal(one, other);
}

/* Returns whether one of them takes the place of the summary. */
static bool open_files(Call *call, LanOutput **files) {
    unsigned on_standard_output = 0;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = option_text(call, file_options[i]);
        on_standard_output += !g_strcmp0(path, "-");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (name_one_file(path, option_text(call, file_options[earlier])))
                refuse(call, "%s is named twice\ngive --events, --trace and --csv a file each", path);
        if (path && !call->quiet && !call->error) files[i] = lan_output_open(path, &call->error);
    }
    if (on_standard_output > 1) refuse(call, "only one of --events, --trace and --csv can go to standard output");
    return on_standard_output;
}

/* The error of a file takes the place of the run's, which cannot name the file or the cause. */
static void flush_files(Call *call, LanOutput *const *files) {
    LanError *error = nullptr;
    for (size_t i = 0; i < FILE_COUNT; i++) lan_output_flush(files[i], &error);
    if (error) lan_error_free(call->error), call->error = error;
}

/* No file is replaced unless all results have arrived, and part of a run never takes the place of an older file. */
static void close_files(Call *call, LanOutput *const *files, bool interrupted) {
    flush_files(call, files);
    lan_output_close(lan_output_open("-", &call->error), true, &call->error);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = option_text(call, file_options[i]);
        bool spared = files[i] && interrupted && lan_output_stream(files[i]) != stdout &&
                      g_file_test(path, G_FILE_TEST_IS_REGULAR);
        if (spared) note(call, "%s was left as it was", path);
        lan_output_close(files[i], !call->error && !spared, &call->error);
    }
}

static void report(const Call *call, const LanExperiment *experiment, LanOutput *const *files, bool has_summary) {
    g_autofree char *csv = files[FILE_CSV] ? lan_experiment_csv(experiment) : nullptr;
    if (csv) fputs(csv, lan_output_stream(files[FILE_CSV]));
    if (has_summary && has_option(call, OPTION_JSON)) print_json(lan_experiment_json(experiment, &as_flags));
    else if (has_summary) print_results_table(experiment, has_option(call, OPTION_HISTOGRAM));

    if ((files[FILE_EVENTS] || files[FILE_TRACE]) && experiment->results[0]->replications > 1)
        note(call, "the events and the trace are those of the first replication");
    print_remarks(call, experiment);
}

static void report_failed_points(Call *call, const LanExperiment *experiment) {
    if (!experiment->failed) return;
    if (!call->quiet) print_error(experiment->failures, "");
    refuse(call, "the run failed at %zu of %zu points", experiment->failed, experiment->sweep->point_count);
}

static ExitCode exit_code(const LanExperiment *experiment) {
    ExitCode code = EXIT_DONE;
    for (size_t point = 0; point < experiment->sweep->point_count; point++) {
        if (experiment->results[point]->interrupted) return EXIT_INTERRUPTED;
        if (experiment->results[point]->imprecise) code = EXIT_INCONCLUSIVE;
    }
    return code;
}

/* The files are opened first, since the experiment needs their streams. But every process of a cluster must make the
 * experiment, also one that could not open them; and a fault of the model is told before one of a file. */
static LanExperiment *prepare(Call *call, LanExperimentOptions *options, LanOutput **files, bool *has_summary) {
    LanModel model = model_of(call, operand(call, 0));
    if (call->error) return nullptr;

    *has_summary = !open_files(call, files);
    g_autoptr(LanError) file_error = g_steal_pointer(&call->error);
    options->run.events = lan_output_stream(files[FILE_EVENTS]);
    options->run.trace = lan_output_stream(files[FILE_TRACE]);
    LanExperiment *experiment = lan_experiment_new(&model, options, &call->error);
    if (!experiment) return nullptr;

    call->error = g_steal_pointer(&file_error);
    if (experiment->sweep->point_count > 1 && (files[FILE_EVENTS] || files[FILE_TRACE]))
        refuse(call, "events and traces are of one run\nleave out the sweep");
    return experiment;
}

static ExitCode conduct(Call *call, LanExperimentOptions *options) {
    LanOutput *files[FILE_COUNT] = {};
    bool has_summary = false;
    options->run.progress = follow_progress;
    g_autoptr(LanExperiment) experiment = prepare(call, options, files, &has_summary);

    progress_begin(call->quiet || !has_summary);
    bool ran = cluster_agrees(call, options->run.cluster) && lan_experiment_run(experiment, &call->error);
    progress_erase();
    flush_files(call, files);

    /* An older file is worth more than a sweep without any figure. */
    if (ran && experiment->failed == experiment->sweep->point_count) report_failed_points(call, experiment);
    if (ran && !call->error && !call->quiet) report(call, experiment, files, has_summary);
    ExitCode code = ran ? exit_code(experiment) : EXIT_ERROR;
    close_files(call, files, code == EXIT_INTERRUPTED);
    if (ran && !call->error) report_failed_points(call, experiment);
    return code;
}

static ExitCode run(Call *call) {
    const LanCluster *cluster = cluster_join(call);
    LanExperimentOptions options = {.run = run_options(call),
                                    .sweep = option_values(call, OPTION_SWEEP),
                                    .watch_all = has_option(call, OPTION_WATCH_ALL),
                                    .optimize = has_option(call, OPTION_OPTIMIZE),
                                    .verbose = has_option(call, OPTION_VERBOSE),
                                    .tries_solving = !call->quiet,
                                    .preserve = option_level(call)};
    g_autoptr(GArray) quantiles = quantile_shares(call);
    options.quantiles = (const double *)quantiles->data;
    options.quantile_count = quantiles->len;
    options.run.cluster = cluster;

    ExitCode code = conduct(call, &options);
    cluster_leave(call, cluster);
    return code;
}

const Command run_command = {"run",
                             "MODEL",
                             "Simulates a model and gives statistics of its channels",
                             "lanfold run examples/mm1.lan --until 1e6 --set load=0.8",
                             1,
                             1,
                             run,
                             {OPTION_UNTIL, OPTION_WARMUP, OPTION_SEED, OPTION_REPLICATIONS, OPTION_JOBS,
                              OPTION_PRECISION, OPTION_SWEEP, OPTION_WATCH_ALL, OPTION_QUANTILES, OPTION_HISTOGRAM,
                              OPTION_OPTIMIZE, OPTION_PRESERVE, OPTION_EVENTS, OPTION_TRACE, OPTION_CSV,
                              READING_OPTIONS, ENGINE_OPTIONS}};
