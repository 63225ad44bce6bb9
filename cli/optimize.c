#include "cli/commands.h"

static void print_steps(const LanOptimized *optimized, FILE *file) {
    enum { NAMED = 6 };
    Table table = table_new("rlrl");
    if (optimized->step_count) table_heading(&table, "", "rule", "S", "elements", nullptr);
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
    if (optimized->obstacle) fprintf(file, "%s.\n\n", with_flags(optimized->obstacle));
}

LanOptimizeOptions optimize_options(Call *call) {
    return (LanOptimizeOptions){.preserve = option_level(call),
                                .fixed_step = has_option(call, OPTION_STEP),
                                .explain = has_option(call, OPTION_EXPLAIN),
                                .rewrite_only = has_option(call, OPTION_REWRITE_ONLY),
                                .goal = option_goal(call)};
}

static ExitCode optimize(Call *call) {
    LanOptimizeOptions options = optimize_options(call);
    if (options.preserve == LAN_DISTRIBUTION && options.fixed_step)
        return refuse(
            call,
            "--preserve distribution takes time as continuous, and does not go with --step\nleave out one of them");
    if (call->operands->len > 1) return survey_models(call, &options);

    g_autoptr(LanNet) net = !call->error && check_output(call) ? read_model(call, operand(call, 0)) : nullptr;
    g_autoptr(LanChange) change = net ? lan_change_optimize(net, &options, &call->error) : nullptr;
    if (!change) return EXIT_ERROR;

    if (has_option(call, OPTION_EXPLAIN)) print_steps(change->optimized, report_stream(call));
    ExitCode code = deliver(call, change, !has_option(call, OPTION_NO_VERIFY));
    if (code == EXIT_DONE && has_option(call, OPTION_SCRIPT)) {
        LanModel model = model_of(call, operand(call, 0));
        g_autofree char *script = lan_script_text(change->optimized, &model);
        write_text(call, option_text(call, OPTION_SCRIPT), script);
    }
    if (code == EXIT_DONE && change->speed_does_more)
        note(call, "--for speed would fold more of this net, and make it run faster, though it may raise S");
    /* A check that ends says itself whether it was lost. */
    if (code == EXIT_DONE && options.preserve == LAN_TRACES && !(change->verdict && change->verdict->proved))
        note(call, "whether the net can fire silently without end is not kept; --preserve divergence keeps it");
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
                                  {OPTION_OUTPUT, OPTION_PRESERVE, OPTION_FOR, OPTION_EXPLAIN, OPTION_REWRITE_ONLY,
                                   OPTION_MAX_STATES, OPTION_SCRIPT, OPTION_NO_VERIFY, OPTION_UNTIL, OPTION_SEEDS,
                                   OPTION_EFFORT, READING_OPTIONS, ENGINE_OPTIONS}};
