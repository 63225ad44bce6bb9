#include "cli/commands.h"
#include "cli/flags.h"

json_t *steps_json(const LanOptimized *optimized) {
    json_t *steps = json_array();
    for (size_t i = 0; i < optimized->step_count; i++)
        json_array_append_new(steps, json_pack("{s:s, s:o, s:o}", "rule", optimized->steps[i].rule, "elements",
                                               json_names(optimized->steps[i].elements), "change",
                                               json_figure(optimized->steps[i].change)));
    return steps;
}

static void print_steps(const LanOptimized *optimized, FILE *file) {
    enum { NAMED = 6 };
    Table table = table_new("rlrl");
    if (optimized->step_count) table_heading(&table, "", "rule", "S", "elements", NULL);
    for (size_t i = 0; i < optimized->step_count; i++) {
        const LanStep *step = &optimized->steps[i];
        g_autofree char *names = names_text(step->elements, NAMED);
        table_row(&table);
        table_cell(&table, "%zu", i + 1);
        table_cell(&table, "%s", step->rule);
        table_number(&table, step->change, 9);
        table_cell(&table, "%s", names);
    }
    table_print(&table, file);
    fputs(optimized->step_count ? "\n" : "No rule applies.\n\n", file);
    g_autofree char *obstacle = with_flags(optimized->obstacle);
    if (obstacle) fprintf(file, "%s.\n\n", obstacle);
}

LanOptimizeOptions optimize_options(Call *call) {
    return (LanOptimizeOptions){.preserve = option_level(call),
                                .fixed_step = has_option(call, OPTION_STEP),
                                .explain = has_option(call, OPTION_EXPLAIN),
                                .rewrite_only = has_option(call, OPTION_REWRITE_ONLY)};
}

static ExitCode optimize(Call *call) {
    LanOptimizeOptions options = optimize_options(call);
    if (call->operands->len > 1) return survey_models(call, &options);
    g_autoptr(LanNet) net = check_output(call) ? read_model(call, operand(call, 0)) : NULL;
    g_autoptr(LanOptimized) optimized = net ? lan_optimize(net, &options, &call->error) : NULL;
    if (!optimized) return EXIT_ERROR;
    if (has_option(call, OPTION_EXPLAIN)) print_steps(optimized, report_stream(call));
    json_t *steps = has_option(call, OPTION_JSON) ? steps_json(optimized) : NULL;
    ExitCode code = deliver(call, net, optimized->net, !has_option(call, OPTION_NO_VERIFY), steps);
    json_decref(steps);
    g_autofree char *script =
        code == EXIT_DONE && has_option(call, OPTION_SCRIPT) ? script_text(call, optimized) : NULL;
    write_text(call, option_text(call, OPTION_SCRIPT), script);
    if (code == EXIT_DIFFERENT) note(call, "this is a fault in Lanfold, so please report it with the model");
    return code;
}

const Command optimize_command = {"optimize",
                                  "MODEL...",
                                  "Shrinks a model, and checks that its reaction is the same",
                                  "lanfold optimize examples/centre.lan --keep response -o small.lan",
                                  1,
                                  UINT_MAX,
                                  optimize,
                                  {OPTION_OUTPUT, OPTION_PRESERVE, OPTION_EXPLAIN, OPTION_REWRITE_ONLY,
                                   OPTION_MAX_STATES, OPTION_SCRIPT, OPTION_NO_VERIFY, OPTION_UNTIL, OPTION_SEEDS,
                                   READING_OPTIONS, ENGINE_OPTIONS}};
