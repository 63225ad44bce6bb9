#include "cli/commands.h"

LanDrawOptions draw_options(Call *call, const LanNet *net, LanNames **names) {
    *names = lan_names_split(option_values(call, OPTION_FOLD), net, lan_net_has_element);
    bool all = (*names)->count == 1 && g_str_equal((*names)->items[0], "all");
    return (LanDrawOptions){.dependencies = has_option(call, OPTION_DEPENDENCIES),
                            .folded = all ? (LanNames){} : **names,
                            .fold_parts = all,
                            .focus = option_text(call, OPTION_FOCUS)};
}

static ExitCode draw(Call *call) {
    bool as_dot = output_ends_in(call, ".dot") || output_ends_in(call, ".gv");
    if (writes_to_file(call) && !as_dot && !output_ends_in(call, ".svg"))
        return refuse(call, "cannot tell the format of %s\nend its name in .svg or .dot", output_path(call));
    if (has_option(call, OPTION_JSON) && !writes_to_file(call))
        return refuse(call, "--json and the drawing cannot share standard output\nadd -o FILE");
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    if (!net) return EXIT_ERROR;
    g_autoptr(LanNames) folded = nullptr;
    LanDrawOptions options = draw_options(call, net, &folded);
    options.as_dot = as_dot;
    g_autoptr(LanDrawing) drawing = lan_draw(net, &options, &call->error);
    if (!drawing || !write_text(call, output_path(call), drawing->text)) return EXIT_ERROR;
    if (has_option(call, OPTION_JSON)) print_json(lan_drawing_json(drawing, &as_flags));
    else if (drawing->remark)
        note(call, "%s%s", drawing->remark, options.focus ? "" : "; --focus NAME shows one place in full");
    return EXIT_DONE;
}

const Command draw_command = {"draw",
                              "MODEL",
                              "Draws a net, or its dependency graph, as SVG",
                              "lanfold draw examples/centre.lan --fold all -o centre.svg",
                              1,
                              1,
                              draw,
                              {OPTION_OUTPUT, OPTION_DEPENDENCIES, OPTION_FOLD, OPTION_FOCUS, READING_OPTIONS}};
