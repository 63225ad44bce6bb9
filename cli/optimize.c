#include "cli/commands.h"

#include <string.h>

static json_t *steps_json(const LanOptimized *optimized) {
    json_t *steps = json_array();
    for (const LanStep *step = optimized->steps; step && step < optimized->steps + optimized->step_count; step++) {
        json_t *elements = json_array();
        for (size_t i = 0; i < step->element_count; i++)
            json_array_append_new(elements, json_string(step->elements[i]));
        json_array_append_new(steps, json_pack("{s:s, s:o}", "rule", step->rule, "elements", elements));
    }
    return steps;
}

static void print_steps(const LanOptimized *optimized, FILE *file) {
    enum { NAMED = 6 };
    Table table = table_new("rl");
    for (size_t i = 0; i < optimized->step_count; i++) {
        const LanStep *step = &optimized->steps[i];
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t j = 0; j < MIN(step->element_count, NAMED); j++)
            g_string_append_printf(names, "%s%s", j ? ", " : "", step->elements[j]);
        if (step->element_count > NAMED) g_string_append_printf(names, " and %zu more", step->element_count - NAMED);
        table_row(&table);
        table_cell(&table, "%zu", i + 1);
        table_cell(&table, "%s", step->rule);
        table_cell(&table, "%s", names->str);
    }
    table_print(&table, file);
    fputs(optimized->step_count ? "\n" : "No rule applies.\n\n", file);
}

/* What is checked is the text that will be written, where that is `.lan`. A run that fails proves nothing either way.
 */
static LanVerdict *check(Call *call, const LanNet *net, const LanNet *result, const char *text) {
    LanVerifyOptions options = verify_options(call);
    LanFormat format = LAN_FORMAT_PNML;
    g_autoptr(LanError) problem = NULL;
    lan_format_of(output_path(call), &format, &problem);
    g_clear_pointer(&problem, lan_error_free);
    g_autoptr(LanNet) reread = format == LAN_FORMAT_LAN && !call->error
                                   ? lan_net_parse(text, strlen(text), "<optimized>", NULL, &call->error)
                                   : NULL;
    LanVerdict *verdict = call->error ? NULL : lan_verify(net, reread ? reread : result, &options, &problem);
    if (problem && !problem->in_run) call->error = g_steal_pointer(&problem);
    if (!problem) return verdict;
    print_error(problem, "warning: ");
    note(call, "the check is inconclusive, because the original cannot be run to its end");
    return NULL;
}

static void report(Call *call, const LanNet *net, const LanOptimized *optimized, const LanVerdict *verdict) {
    LanComplexity before, after;
    if (!lan_complexity(net, NULL, &before, &call->error) ||
        !lan_complexity(optimized->net, NULL, &after, &call->error))
        return;
    FILE *file = writes_to_file(call) && !has_option(call, OPTION_JSON) ? stdout : stderr;
    if (has_option(call, OPTION_JSON))
        json_print(json_pack("{s:o, s:o, s:o, s:o}", "before", complexity_json(&before), "after",
                             complexity_json(&after), "steps", steps_json(optimized), "check",
                             verdict ? verdict_json(verdict) : json_null()));
    else {
        if (has_option(call, OPTION_EXPLAIN)) print_steps(optimized, file);
        print_comparison(&before, &after, "before", "after", file);
    }
    if (verdict && (!has_option(call, OPTION_JSON) || verdict->verdict != LAN_EQUIVALENT))
        print_verdict(call, verdict, "original", "optimized", file);
}

static ExitCode optimize(Call *call) {
    LanOptimizeOptions options = {.preserve = option_level(call), .fixed_step = has_option(call, OPTION_STEP)};
    g_autoptr(LanNet) net = check_output(call) ? read_model(call, operand(call, 0)) : NULL;
    g_autoptr(LanOptimized) optimized = net ? lan_optimize(net, &options, &call->error) : NULL;
    g_autofree char *text = optimized ? model_text(call, optimized->net) : NULL;
    g_autoptr(LanVerdict) verdict =
        text && !has_option(call, OPTION_NO_VERIFY) ? check(call, net, optimized->net, text) : NULL;
    if (!optimized || call->error) return EXIT_ERROR;
    bool differs = verdict && verdict->verdict == LAN_DIFFERENT;
    if (!differs && !write_text(call, output_path(call), text)) return EXIT_ERROR;
    report(call, net, optimized, verdict);
    if (differs) note(call, "nothing was written; this is a fault in Lanfold, so please report it with the model");
    return differs ? EXIT_DIFFERENT : EXIT_DONE;
}

const Command optimize_command = {"optimize",
                                  "MODEL",
                                  "Shrinks a model, and checks that its reaction is the same",
                                  "lanfold optimize examples/centre.lan --keep response -o small.lan",
                                  1,
                                  1,
                                  optimize,
                                  {OPTION_OUTPUT, OPTION_PRESERVE, OPTION_EXPLAIN, OPTION_NO_VERIFY, OPTION_UNTIL,
                                   OPTION_SEEDS, READING_OPTIONS, ENGINE_OPTIONS}};
