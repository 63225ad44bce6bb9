#include "model/settings.h"

#include "model/net.h"

#include <string.h>

bool is_setting_of(const char *setting, const char *parameter) {
    return g_str_has_prefix(setting, parameter) && (!setting[strlen(parameter)] || setting[strlen(parameter)] == '[');
}

const LanSetting *setting_for(const LanReadOptions *options, const char *name) {
    for (size_t i = options->setting_count; i-- > 0;)
        if (g_str_equal(options->settings[i].name, name)) return &options->settings[i];
    return nullptr;
}

bool settings_are_known(const LanReadOptions *options, Names parameters, Location net, LanError **error) {
    for (size_t i = 0; i < options->setting_count && !options->lenient; i++) {
        Suggestion suggestion = {.wanted = options->settings[i].name};
        g_autoptr(GString) advice = g_string_new(parameters.count ? "the parameters are" : "the net has no parameters");
        bool known = false;
        EACH (name, parameters) {
            known |= is_setting_of(suggestion.wanted, name);
            suggestion_offer(&suggestion, name);
            g_string_append_printf(advice, " %s", name);
        }
        if (!known) return fail_unknown(error, net, "parameter", &suggestion, advice->str);
    }
    return true;
}

const Expression *setting_value(Builder *builder, const LanSetting *setting, Type type) {
    Value value = {};
    if (value_parse(setting->value, type, builder->net->resolution, &value)) return make_constant(builder, type, value);
    if (type == TYPE_INT && value_parse(setting->value, TYPE_REAL, builder->net->resolution, &value))
        return make_real(builder, value.real);
    fail(builder->error, builder->at, "`%s` cannot be set to `%s`\ngive %s", setting->name, setting->value,
         type == TYPE_BOOL ? "true or false" : "a number, with a point for decimals");
    return make_constant(builder, type, (Value){});
}
