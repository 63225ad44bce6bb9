#include "cli/commands.h"

static ExitCode convert(Call *call) {
    g_autoptr(LanNet) net = check_output(call) ? read_model(call, operand(call, 0)) : nullptr;
    g_autofree char *text = net ? model_text(call, net) : nullptr;
    if (!write_text(call, output_path(call), text)) return EXIT_ERROR;
    if (has_option(call, OPTION_JSON)) print_json(lan_conversion_json(output_path(call)));
    return EXIT_DONE;
}

const Command convert_command = {"convert",
                                 "MODEL",
                                 "Writes the model as .lan, .pnml, .PNPRO, or a .c program that builds on its own",
                                 "lanfold convert examples/mm1.lan -o mm1.c",
                                 1,
                                 1,
                                 convert,
                                 {OPTION_OUTPUT, READING_OPTIONS}};
