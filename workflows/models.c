/* Reading a model with its settings and its choice of channels, alone or as one of a pair. */
#include "workflows/workflow.h"

#include <string.h>

bool load_model(LanModel *model, Arena *arena, LanError **error) {
    if (!are_given(model->keep, "name of a kept channel", error)) return false;

    if (!model->text) model->text = arena_own(arena, lan_text_read(model->name, &model->length, error), g_free);
    else if (!model->length) model->length = strlen(model->text);
    return model->text;
}

const char *model_name(const LanModel *model) {
    if (!model->name) return "<text>";
    return g_str_equal(model->name, "-") ? "<stdin>" : model->name;
}

static Net *parse(const LanModel *model, const LanReadOptions *options, LanError **error) {
    return lan_net_parse(model->text, model->length, model_name(model), options, error);
}

static Net *load_and_parse(LanModel *model, bool lenient, Arena *arena, LanError **error) {
    LanReadOptions options = model->options;
    options.lenient |= lenient;
    Net *net = load_model(model, arena, error) ? parse(model, &options, error) : nullptr;
    if (net) tell_notes(&model->listener, net);
    return net;
}

static bool has_name(const GPtrArray *names, const char *name) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)names, name, g_str_equal, nullptr);
}

/* Passes over the names that only `other`, which may be null, has. */
static bool keep_channels(const LanModel *model, Net *net, const Net *other, const LanSetting *map, size_t map_count,
                          LanError **error) {
    if (!model->keeps && !model->keep.count) return true;

    g_autoptr(LanNames) listed = lan_names_split(model->keep, net, lan_net_has_channel);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < listed->count; i++) g_ptr_array_add(names, (void *)listed->items[i]);
    for (size_t i = 0; i < map_count; i++) {
        if (!has_name(names, map[i].name) && !has_name(names, map[i].value)) continue;
        g_ptr_array_add(names, (void *)map[i].name);
        g_ptr_array_add(names, (void *)map[i].value);
    }

    for (guint i = names->len; other && i-- > 0;)
        if (!lan_net_has_channel(net, names->pdata[i]) && lan_net_has_channel(other, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    return lan_net_keep(net, (const char *const *)names->pdata, names->len, error);
}

LanNet *lan_model_read(const LanModel *model, LanError **error) {
    if (!is_given(model, "model", error)) return nullptr;

    LanModel loaded = *model;
    Arena *arena = arena_new();
    g_autoptr(LanNet) net = load_and_parse(&loaded, false, arena, error);
    arena_release(arena);
    return net && keep_channels(model, net, nullptr, nullptr, 0, error) ? g_steal_pointer(&net) : nullptr;
}

/* Reading the model again strictly, with what neither net knows, words the error. */
static void check_known(const LanModel *model, Net *const *nets, bool checks_net, LanError **error) {
    LanReadOptions options = model->options;
    g_autoptr(GArray) unknown = g_array_new(false, false, sizeof(LanSetting));
    for (size_t i = 0; i < options.setting_count; i++) {
        const LanSetting *setting = &options.settings[i];
        if (!lan_net_has_parameter(nets[0], setting->name) && !lan_net_has_parameter(nets[1], setting->name))
            g_array_append_vals(unknown, setting, 1);
    }
    if (unknown->len) {
        options.settings = (const LanSetting *)unknown->data;
        options.setting_count = unknown->len;
    }

    bool lacks_net = checks_net && options.net && !g_str_equal(options.net, lan_net_name(nets[0])) &&
                     !g_str_equal(options.net, lan_net_name(nets[1]));
    if (unknown->len || lacks_net) lan_net_free(parse(model, &options, error));
}

bool lan_model_read_pair(const LanModel models[2], const LanSetting *map, size_t map_count, LanNet *nets[2],
                         LanError **error) {
    if (!is_given(nets, "room for the nets", error)) return false;
    nets[0] = nets[1] = nullptr;
    if (!is_given(models, "pair of models", error)) return false;
    for (size_t i = 0; i < map_count; i++)
        if (!map || !map[i].name || !map[i].value) return is_given(nullptr, "name in the map of channels", error);

    LanModel loaded[2] = {models[0], models[1]};
    Arena *arena = arena_new();
    for (int side = 0; side < 2 && !*error; side++) nets[side] = load_and_parse(&loaded[side], true, arena, error);
    if (!*error) check_known(&loaded[0], nets, true, error);
    if (!*error) check_known(&loaded[1], nets, g_strcmp0(models[0].options.net, models[1].options.net) != 0, error);
    arena_release(arena);

    for (int side = 0; side < 2 && !*error; side++)
        keep_channels(&models[side], nets[side], nets[!side], map, map_count, error);
    for (int side = 0; side < 2 && *error; side++) g_clear_pointer(&nets[side], lan_net_free);
    return !*error;
}
