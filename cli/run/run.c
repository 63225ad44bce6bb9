#include "cli/run/run.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/cluster.h"
#include "cli/run/optimizing.h"
#include "cli/run/progress.h"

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

LanNet *net_at_point(Call *call, ModelText *model, const Sweep *sweep, size_t point) {
    g_autofree LanSetting *settings = g_new(LanSetting, sweep->names->len);
    for (guint i = 0; i < sweep->names->len; i++) settings[i] = sweep_setting(sweep, point, i);
    g_autoptr(LanNet) net = parse_model(call, model, settings, sweep->names->len);
    if (net && has_option(call, OPTION_WATCH_ALL)) lan_net_watch_all(net);
    if (!net || !has_option(call, OPTION_OPTIMIZE)) return g_steal_pointer(&net);
    return optimized_for_run(call, net);
}

static char *message_at_point(const char *message, const Sweep *sweep, size_t point) {
    g_autofree char *label = sweep_label(sweep, point);
    return g_strconcat(label, message, NULL);
}

static GPtrArray *nets_of_sweep(Call *call, const Sweep *sweep) {
    GPtrArray *nets = g_ptr_array_new_with_free_func((GDestroyNotify)lan_net_free);
    ModelText model;
    read_model_text(call, operand(call, 0), &model);
    for (size_t point = 0; point < sweep->points && !call->error; point++) {
        g_ptr_array_add(nets, net_at_point(call, &model, sweep, point));
        if (!call->error || !point) continue; /* what fails at the first point may have nothing to do with it */
        g_autofree char *plain = call->error->message;
        call->error->message = message_at_point(plain, sweep, point);
    }
    lan_text_free(model.text);
    return nets;
}

static bool name_one_file(const char *first, const char *second) {
    if (!first || !second || g_str_equal(first, "-") || g_str_has_prefix(first, "/dev/")) return false;
    g_autofree char *one = g_canonicalize_filename(first, NULL), *other = g_canonicalize_filename(second, NULL);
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
    LanError *error = NULL;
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

static void report(const Outcome *outcome, LanOutput *const *files, bool has_summary) {
    if (files[FILE_CSV]) write_results_csv(outcome, lan_output_stream(files[FILE_CSV]));
    if (has_summary) (has_option(outcome->call, OPTION_JSON) ? print_results_json : print_results_table)(outcome);
    if ((files[FILE_EVENTS] || files[FILE_TRACE]) && outcome->results[0]->replications > 1)
        note(outcome->call, "the events and the trace are those of the first replication");
    print_remarks(outcome);
}

static void report_failed_points(Call *call, const Sweep *sweep, LanResults *const *results) {
    size_t failed = 0;
    for (size_t point = 0; results[point]; point++) {
        if (!results[point]->error) continue;
        LanError labelled = *results[point]->error;
        g_autofree char *message = message_at_point(labelled.message, sweep, point);
        labelled.message = message;
        if (!call->quiet) print_error(&labelled, "");
        failed++;
    }
    if (failed) refuse(call, "the run failed at %zu of %zu points", failed, sweep->points);
}

static ExitCode exit_code(LanResults *const *results) {
    ExitCode code = EXIT_DONE;
    for (; *results; results++) {
        if ((*results)->interrupted) return EXIT_INTERRUPTED;
        if ((*results)->imprecise) code = EXIT_INCONCLUSIVE;
    }
    return code;
}

/* An older file is worth more than a sweep without any figure. */
static bool any_succeeded(LanResults *const *results) {
    while (*results && (*results)->error) results++;
    return *results;
}

static ExitCode run_once(Call *call, const LanCluster *cluster) {
    LanRunOptions options = run_options(call);
    g_autoptr(GArray) quantiles = quantile_shares(call);
    g_auto(Sweep) sweep = {0};
    sweep_parse(call, &sweep);
    g_autoptr(GPtrArray) nets = nets_of_sweep(call, &sweep);
    LanOutput *files[FILE_COUNT] = {0};
    bool has_summary = !open_files(call, files);
    if (sweep.points > 1 && (files[FILE_EVENTS] || files[FILE_TRACE]))
        refuse(call, "events and traces are of one run\nleave out the sweep");

    options.cluster = cluster;
    options.keep_going = sweep.points > 1 && !has_plain_fallback(call);
    options.events = files[FILE_EVENTS] ? lan_output_stream(files[FILE_EVENTS]) : NULL;
    options.trace = files[FILE_TRACE] ? lan_output_stream(files[FILE_TRACE]) : NULL;
    g_autofree LanResults **results = g_new0(LanResults *, nets->len + 1);
    Progress progress;
    progress_begin(&progress, &options, call->quiet || !has_summary);
    if (cluster_agrees(call, cluster))
        lan_run_all((const LanNet *const *)nets->pdata, nets->len, &options, results, &call->error);
    progress_end(&progress);
    flush_files(call, files);

    if (!any_succeeded(results)) report_failed_points(call, &sweep, results);
    if (!call->error && !call->quiet) report(&(Outcome){call, &sweep, results, quantiles}, files, has_summary);
    ExitCode code = exit_code(results);
    close_files(call, files, code == EXIT_INTERRUPTED);
    if (!call->error) report_failed_points(call, &sweep, results);

    for (LanResults **result = results; *result; result++) lan_results_free(*result);
    return code;
}

static ExitCode run(Call *call) {
    const LanCluster *cluster = cluster_join(call);
    ExitCode code = run_once(call, cluster);
    if (falls_back_to_plain_run(call)) code = run_once(call, cluster);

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
                              OPTION_OPTIMIZE, OPTION_EVENTS, OPTION_TRACE, OPTION_CSV, READING_OPTIONS,
                              ENGINE_OPTIONS}};
