/* Parameter values given from outside the model, as by `--set`. */
#pragma once

#include "model/expression.h"

/* The last setting of that name, or null. */
const LanSetting *setting_for(const LanReadOptions *options, const char *name);
/* Fails at a setting that names none of the parameters, unless the options are lenient. */
bool settings_are_known(const LanReadOptions *options, Names parameters, Location net, LanError **error);
/* The value for a parameter whose default has this type. An int parameter takes a real too. */
const Expression *setting_value(Builder *builder, const LanSetting *setting, Type type);
/* Whether the name of a setting is that of the parameter, or of some of its cells, as `servers[1]` is. */
bool is_setting_of(const char *setting, const char *parameter);
