#include "cli/commands.h"

static void check_usage(Call *call) {
    if (writes_to_file(call) && !output_ends_in(call, ".html") && !output_ends_in(call, ".htm"))
        refuse(call, "a report is a web page\nend the name of %s in .html", output_path(call));
    if (call->operands->len > 1 && (has_option(call, OPTION_OPTIMIZE) || has_option(call, OPTION_SWEEP)))
        refuse(call, "--optimize and --sweep are for a report on one model");
    if (has_option(call, OPTION_JSON) && !writes_to_file(call))
        refuse(call, "--json and the report cannot share standard output\nadd -o FILE");
    if (!g_strcmp0(option_text(call, OPTION_INPUT), "-"))
        refuse(call, "a report makes several runs\ngive --input a file");
}

/* The text is read once, so that standard input can serve a sweep too. */
static LanNet *read_only_model(Call *call, LanModel *model, char **text) {
    *model = model_of(call, operand(call, 0));
    if (!call->error) model->text = *text = lan_text_read(model->name, &model->length, &call->error);
    return call->error ? nullptr : lan_model_read(model, &call->error);
}

static void write_report(Call *call, const LanNet *first, const LanNet *second, const LanReportOptions *options) {
    LanReport *made = call->error ? nullptr : lan_report(first, second, options, &call->error);
    g_autofree char *page = lan_report_html(made);
    if (write_text(call, output_path(call), page) && has_option(call, OPTION_JSON)) print_json(lan_report_json(made));
    lan_report_free(made);
}

static ExitCode report(Call *call) {
    check_usage(call);
    LanReportOptions options = {.run = run_options(call),
                                .optimize = has_option(call, OPTION_OPTIMIZE),
                                .sweep = option_values(call, OPTION_SWEEP),
                                .verbose = has_option(call, OPTION_VERBOSE),
                                .listener = listener_of(call),
                                .wording = as_flags};

    LanModel model = {};
    g_autofree char *text = nullptr;
    g_autoptr(LanNet) first = nullptr, second = nullptr;
    if (call->operands->len > 1) read_two_models(call, &first, &second);
    else first = read_only_model(call, &model, &text);

    g_autoptr(LanNames) folded = nullptr;
    g_autofree char *first_title = g_path_get_basename(operand(call, 0));
    g_autofree char *second_title = second ? g_path_get_basename(operand(call, 1)) : nullptr;
    options.titles[0] = first_title;
    options.titles[1] = second_title;
    options.model = &model;
    options.preserve = option_level(call);
    options.effort = verify_options(call).effort;
    options.draw = draw_options(call, first, &folded);
    write_report(call, first, second, &options);
    return EXIT_DONE;
}

const Command report_command = {"report",
                                "MODEL [OTHER]",
                                "Writes one web page that shows a model, its results and a run to replay",
                                "lanfold report examples/centre.lan --keep response --optimize -o centre.html",
                                1,
                                2,
                                report,
                                {OPTION_OUTPUT, OPTION_OPTIMIZE, OPTION_PRESERVE, OPTION_EFFORT, OPTION_UNTIL,
                                 OPTION_WARMUP, OPTION_SEED, OPTION_REPLICATIONS, OPTION_JOBS, OPTION_SWEEP,
                                 OPTION_FOLD, OPTION_FOCUS, READING_OPTIONS, ENGINE_OPTIONS}};
