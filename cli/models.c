#include "cli/models.h"

#include "cli/commands.h"

void show_notes(const Call *call, const LanNet *net) {
    for (size_t i = 0; lan_net_note(net, i); i++) note(call, "%s", lan_net_note(net, i));
}

static bool ignores_timing(Call *call) {
    const Command *command = call->command;
    if (command == &optimize_command || command == &verify_command) return lan_level_ignores_time(option_level(call));
    return command == &explore_command || command == &analyze_command;
}

LanModel model_of(Call *call, const char *path) {
    LanModel model = {.name = path, .keep = option_values(call, OPTION_KEEP), .listener = listener_of(call)};
    model.options.settings = option_pairs(call, OPTION_SET, &model.options.setting_count);
    model.options.net = option_text(call, OPTION_NET);
    model.options.dialect = option_text(call, OPTION_DIALECT);
    model.options.ignores_timing = ignores_timing(call);
    return model;
}

LanNet *read_model(Call *call, const char *path) {
    LanModel model = model_of(call, path);
    return call->error ? nullptr : lan_model_read(&model, &call->error);
}

bool read_two_models(Call *call, LanNet **first, LanNet **second) {
    size_t map_count = 0;
    const LanSetting *map = option_pairs(call, OPTION_MAP, &map_count);
    const LanModel models[2] = {model_of(call, operand(call, 0)), model_of(call, operand(call, 1))};
    LanNet *nets[2] = {};
    if (!call->error) lan_model_read_pair(models, map, map_count, nets, &call->error);

    *first = nets[0];
    *second = nets[1];
    return !call->error;
}

const char *output_path(const Call *call) {
    return has_option(call, OPTION_OUTPUT) ? option_text(call, OPTION_OUTPUT) : "-";
}

bool writes_to_file(const Call *call) { return !g_str_equal(output_path(call), "-"); }

bool output_ends_in(const Call *call, const char *ending) {
    g_autofree char *path = g_ascii_strdown(output_path(call), -1);
    return g_str_has_suffix(path, ending);
}

static bool wants_c(const Call *call) { return output_ends_in(call, ".c"); }

bool check_output(Call *call) {
    LanFormat format;
    if (has_option(call, OPTION_JSON) && !writes_to_file(call))
        refuse(call, "--json and the net cannot share standard output\nadd -o FILE");
    return !call->error && (wants_c(call) || lan_format_of(output_path(call), &format, &call->error));
}

bool writes_lan(const Call *call) {
    LanFormat format = LAN_FORMAT_PNML;
    g_autoptr(LanError) unknown = nullptr;
    return lan_format_of(output_path(call), &format, &unknown) && format == LAN_FORMAT_LAN;
}

char *model_text(Call *call, const LanNet *net) {
    LanFormat format = LAN_FORMAT_LAN;
    if (wants_c(call)) return lan_net_c_program(net, &call->error);
    return lan_format_of(output_path(call), &format, &call->error) ? lan_net_text(net, format, &call->error) : nullptr;
}

bool write_text(Call *call, const char *path, const char *text) {
    LanOutput *output = text ? lan_output_open(path, &call->error) : nullptr;
    if (output) fputs(text, lan_output_stream(output));
    return output && lan_output_close(output, true, &call->error);
}
