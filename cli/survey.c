/* Optimizing many models at once, with a row of sizes, rule counts and times for each. A model that fails gets its
 * error in its row, and the others go on. */
#include "cli/commands.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <time.h>

static json_t *rule_counts(const LanOptimized *optimized) {
    json_t *counts = json_object();
    for (size_t i = 0; i < optimized->step_count; i++) {
        const char *rule = optimized->steps[i].rule;
        json_object_set_new(counts, rule, json_integer(json_integer_value(json_object_get(counts, rule)) + 1));
    }
    return counts;
}

/* Under its own name, and as `.lan` unless it came as PNML. */
static char *result_path(const Call *call, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    bool keeps_format = g_str_has_suffix(lower, ".lan") || g_str_has_suffix(lower, ".pnml");
    return g_strconcat(output_path(call), "/", name, keeps_format ? "" : ".lan", NULL);
}

static bool is_one_file(const char *first, const char *second) {
    GStatBuf a, b;
    return !g_stat(first, &a) && !g_stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Nothing is written if a result would replace a model or another result. */
static bool prepare_folder(Call *call) {
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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

/* Returns whether the check found a difference. */
static bool survey_model(Call *call, const LanOptimizeOptions *options, const char *path, json_t *row, Table *table) {
    g_autoptr(LanNet) net = read_model(call, path);
    clock_t began = clock();
    g_autoptr(LanOptimized) optimized = net ? lan_optimize(net, options, &call->error) : NULL;
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    LanComplexity before, after;
    if (!optimized || !lan_complexity(net, NULL, &before, &call->error) ||
        !lan_complexity(optimized->net, NULL, &after, &call->error))
        return false;
    g_autoptr(LanVerdict) verdict =
        has_option(call, OPTION_NO_VERIFY) ? NULL : check_result(call, net, &before, optimized->net, NULL);
    const char *word = verdict ? lan_verdict_name(verdict->verdict) : NULL;
    double left = element_total(&before) ? (double)element_total(&after) / (double)element_total(&before) : 1;
    json_object_update_new(row, json_pack("{s:o, s:o, s:f, s:o, s:f, s:s?}", "before", complexity_json(&before),
                                          "after", complexity_json(&after), "left", left, "rules",
                                          rule_counts(optimized), "seconds", seconds, "check", word));
    table_heading(table, path, NULL);
    table_cell(table, "%zu", element_total(&before)), table_cell(table, "%zu", element_total(&after));
    table_cell(table, "%.1f%%", 100 * left), table_number(table, before.complexity, 9),
        table_number(table, after.complexity, 9);
    table_cell(table, "%.3f", seconds), table_cell(table, "%s", word ? word : "-");
    bool differs = verdict && verdict->verdict == LAN_DIFFERENT;
    g_autofree char *target = writes_to_file(call) && !differs && !call->error ? result_path(call, path) : NULL;
    if (target) lan_net_write(optimized->net, target, &call->error);
    return differs;
}

ExitCode survey_models(Call *call, const LanOptimizeOptions *options) {
    if (has_option(call, OPTION_SCRIPT) || has_option(call, OPTION_EXPLAIN))
        refuse(call, "--script and --explain are for one model");
    if (call->error || (writes_to_file(call) && !prepare_folder(call))) return EXIT_ERROR;
    json_t *rows = json_array();
    Table table = table_new("lrrrrrrl");
    table_heading(&table, "model", "elements", "after", "left", "S", "after", "seconds", "check", NULL);
    ExitCode code = EXIT_DONE;
    for (guint i = 0; i < call->operands->len; i++) {
        g_autofree char *name = g_utf8_make_valid(operand(call, i), -1);
        json_t *row = json_pack("{s:s}", "file", name);
        if (survey_model(call, options, operand(call, i), row, &table)) code = MAX(code, EXIT_DIFFERENT);
        g_autoptr(LanError) error = g_steal_pointer(&call->error);
        if (error)
            print_error(error, ""), json_object_set_new(row, "error", json_string(error->message)), code = EXIT_ERROR;
        json_array_append_new(rows, row);
    }
    table_print(&table, has_option(call, OPTION_JSON) ? NULL : stdout);
    if (has_option(call, OPTION_JSON)) json_print(json_pack("{s:O}", "models", rows));
    json_decref(rows);
    return code;
}
