#include "cli/models.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "model/formats/petri/timeless.h"

#include <string.h>

bool read_model_text(Call *call, const char *path, ModelText *model) {
    *model = (ModelText){.name = g_str_equal(path, "-") ? "<stdin>" : path};
    if (!call->error) model->text = lan_text_read(path, &model->length, &call->error);
    return model->text;
}

void show_notes(const Call *call, const LanNet *net) {
    for (size_t i = 0; lan_net_note(net, i); i++) note(call, "%s", lan_net_note(net, i));
}

static bool ignores_timing(Call *call) {
    const Command *command = call->command;
    if (command == &optimize_command || command == &verify_command) return option_level(call) == LAN_TRACES;
    return command == &explore_command || command == &analyze_command;
}

/* With no timed transition and no deadlock, a run would never leave its first instant. */
static void check_time_passes(Call *call, const LanNet *net, const char *name) {
    enum { MOST_STATES = 100000 };
    if (!is_timeless_import(net)) return;
    g_autoptr(LanError) unexplored = NULL;
    LanExploration *found = lan_explore(net, MOST_STATES, &unexplored);
    if (found && found->complete && !found->deadlock)
        refuse(call,
               "all transitions of %s are immediate, so it would fire without end at time 0\n"
               "make some of them timed, or use `explore`, which needs no timing",
               name);
    lan_exploration_free(found);
}

static LanNet *parse(Call *call, ModelText *model, const GArray *settings, bool lenient) {
    LanReadOptions options = {.net = option_text(call, OPTION_NET),
                              .settings = (const LanSetting *)settings->data,
                              .setting_count = settings->len,
                              .lenient = lenient,
                              .dialect = option_text(call, OPTION_DIALECT),
                              .ignores_timing = ignores_timing(call)};
    LanNet *net = call->error ? NULL : lan_net_parse(model->text, model->length, model->name, &options, &call->error);
    if (net && call->command == &run_command) check_time_passes(call, net, model->name);
    if (net && !call->error && !model->noted) show_notes(call, net);
    model->noted = true;
    return net;
}

GPtrArray *listed_names(const Call *call, Option option, const LanNet *net,
                        bool is_name(const LanNet *net, const char *text)) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < call->values[option]->len; i++) {
        const char *list = call->values[option]->pdata[i];
        g_auto(GStrv) parts = g_strsplit(list, ",", is_name(net, list) ? 1 : -1);
        for (char **part = parts; *part; part++)
            if (*g_strstrip(*part)) g_ptr_array_add(names, g_strdup(*part));
    }
    return names;
}

/* Passes over the names that only `other`, which may be NULL, has. */
static void keep_channels(Call *call, LanNet *net, const LanNet *other) {
    if (!has_option(call, OPTION_KEEP) || call->error) return;
    g_autoptr(GPtrArray) names = listed_names(call, OPTION_KEEP, net, lan_net_has_channel);
    g_autoptr(GArray) renamed = option_pairs(call, OPTION_MAP);
    for (guint i = 0; i < renamed->len; i++) {
        const LanSetting *pair = &g_array_index(renamed, LanSetting, i);
        if (!g_ptr_array_find_with_equal_func(names, pair->name, g_str_equal, NULL) &&
            !g_ptr_array_find_with_equal_func(names, pair->value, g_str_equal, NULL))
            continue;
        g_ptr_array_add(names, g_strdup(pair->name));
        g_ptr_array_add(names, g_strdup(pair->value));
    }
    for (guint i = names->len; other && i-- > 0;)
        if (!lan_net_has_channel(net, names->pdata[i]) && lan_net_has_channel(other, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    lan_net_keep(net, (const char *const *)names->pdata, names->len, &call->error);
}

LanNet *parse_model(Call *call, ModelText *model, const LanSetting *extra, size_t extra_count) {
    g_autoptr(GArray) settings = option_pairs(call, OPTION_SET);
    for (size_t i = 0; i < extra_count; i++)
        g_array_append_vals(settings, &(LanSetting){g_strdup(extra[i].name), extra[i].value}, 1);
    g_autoptr(LanNet) net = parse(call, model, settings, false);
    if (net) keep_channels(call, net, NULL);
    return call->error ? NULL : g_steal_pointer(&net);
}

LanNet *read_model(Call *call, const char *path) {
    ModelText model;
    LanNet *net = read_model_text(call, path, &model) ? parse_model(call, &model, NULL, 0) : NULL;
    lan_text_free(model.text);
    return net;
}

/* Reading a net again strictly, with one setting, words the error. */
static void check_known(Call *call, ModelText *model, LanNet *const *nets, const GArray *settings) {
    g_autoptr(GArray) unknown = g_array_new(false, false, sizeof(LanSetting));
    for (guint i = 0; i < settings->len; i++) {
        const LanSetting *setting = &g_array_index(settings, LanSetting, i);
        if (!lan_net_has_parameter(nets[0], setting->name) && !lan_net_has_parameter(nets[1], setting->name))
            g_array_append_vals(unknown, setting, 1);
    }
    const char *name = option_text(call, OPTION_NET);
    if (unknown->len ||
        (name && !g_str_equal(name, lan_net_name(nets[0])) && !g_str_equal(name, lan_net_name(nets[1]))))
        lan_net_free(parse(call, model, unknown->len ? unknown : settings, false));
}

bool read_two_models(Call *call, LanNet **first, LanNet **second) {
    g_autoptr(GArray) settings = option_pairs(call, OPTION_SET);
    ModelText models[2];
    LanNet *nets[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        if (read_model_text(call, operand(call, i), &models[i])) nets[i] = parse(call, &models[i], settings, true);
    if (!call->error) check_known(call, &models[0], nets, settings);
    for (unsigned i = 0; i < 2; i++) {
        keep_channels(call, nets[i], nets[!i]);
        lan_text_free(models[i].text);
    }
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
    g_autoptr(LanError) unknown = NULL;
    return lan_format_of(output_path(call), &format, &unknown) && format == LAN_FORMAT_LAN;
}

char *model_text(Call *call, const LanNet *net) {
    LanFormat format = LAN_FORMAT_LAN;
    if (wants_c(call)) return lan_net_c_program(net, &call->error);
    return lan_format_of(output_path(call), &format, &call->error) ? lan_net_text(net, format, &call->error) : NULL;
}

bool write_text(Call *call, const char *path, const char *text) {
    LanOutput *output = text ? lan_output_open(path, &call->error) : NULL;
    if (output) fputs(text, lan_output_stream(output));
    return output && lan_output_close(output, true, &call->error);
}
