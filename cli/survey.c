/* Optimizing many models at once, with a row of sizes, rule counts and times for each. A model that fails gets its
 * error in its row, and the others go on. */
#include "cli/commands.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Under its own name, and as `.lan` unless it came as PNML. */
static char *result_path(const Call *call, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    bool keeps_format = g_str_has_suffix(lower, ".lan") || g_str_has_suffix(lower, ".pnml");
    return g_strconcat(output_path(call), "/", name, keeps_format ? "" : ".lan", nullptr);
}

static bool is_one_file(const char *first, const char *second) {
    GStatBuf a, b;
    return !g_stat(first, &a) && !g_stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Nothing is written if a result would replace a model or another result. */
static bool prepare_folder(Call *call) {
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < call->operands->len; i++) {
        char *path = result_path(call, operand(call, i));
        if (is_one_file(path, operand(call, i)) || g_hash_table_contains(paths, path))
            refuse(call, "the result of %s would replace %s\ngive -o another folder", operand(call, i), path);
        g_hash_table_add(paths, path);
    }
    if (!call->error && g_mkdir_with_parents(output_path(call), 0777))
        refuse(call, "cannot make the folder %s: %s", output_path(call), g_strerror(errno));
    return !call->error;
}

static void add_row(Table *table, const char *path, const LanChange *change) {
    size_t before = lan_element_total(&change->before), after = lan_element_total(&change->after);
    table_heading(table, path, nullptr);
    table_cell(table, "%zu", before);
    table_cell(table, "%zu", after);
    table_cell(table, "%.1f%%", before ? 100 * ((double)after / (double)before) : 100);
    table_number(table, change->before.complexity, 9);
    table_number(table, change->after.complexity, 9);
    table_cell(table, "%.3f", change->seconds);
    table_cell(table, "%s", change->verdict ? lan_verdict_name(change->verdict->verdict) : "-");
}

static ExitCode survey_model(Call *call, const LanOptimizeOptions *options, const char *path, LanSurvey *survey,
                             Table *table) {
    g_autoptr(LanNet) net = read_model(call, path);
    g_autoptr(LanChange) change = net ? lan_change_optimize(net, options, &call->error) : nullptr;
    if (change && !has_option(call, OPTION_NO_VERIFY)) check_change(call, change, nullptr);
    if (change) add_row(table, path, change);
    if (change && !call->error && !differs(change) && writes_to_file(call)) {
        g_autofree char *target = result_path(call, path);
        lan_net_write(change->net, target, &call->error);
    }

    g_autoptr(LanError) error = g_steal_pointer(&call->error);
    lan_survey_add(survey, path, change, error, &as_flags);
    print_error(error, "");
    if (error || !change) return EXIT_ERROR;
    return differs(change) ? EXIT_DIFFERENT : EXIT_DONE;
}

ExitCode survey_models(Call *call, const LanOptimizeOptions *options) {
    if (has_option(call, OPTION_SCRIPT) || has_option(call, OPTION_EXPLAIN))
        refuse(call, "--script and --explain are for one model");
    if (call->error || (writes_to_file(call) && !prepare_folder(call))) return EXIT_ERROR;

    LanSurvey *survey = lan_survey_new();
    Table table = table_new("lrrrrrrl");
    table_heading(&table, "model", "elements", "after", "left", "S", "after", "seconds", "check", nullptr);
    ExitCode code = EXIT_DONE;
    for (guint i = 0; i < call->operands->len; i++) {
        ExitCode own = survey_model(call, options, operand(call, i), survey, &table);
        code = MAX(code, own);
    }

    table_print(&table, has_option(call, OPTION_JSON) ? nullptr : stdout);
    if (has_option(call, OPTION_JSON)) print_json(lan_survey_json(survey));
    lan_survey_free(survey);
    return code;
}
