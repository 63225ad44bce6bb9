/* The points of a sweep. */
#include "workflows/workflow.h"

#include <math.h>
#include <string.h>

enum { MOST_POINTS = 10000 };

typedef struct {
    Arena *arena;
    Names names;
    VECTOR(Names) values; /* for each name */
    size_t points;
} Axes;

/* Rounded so that 0.1 + 2 * 0.1 is the 0.3 that a setting would give. */
static const char *range_value(Arena *arena, double from, double step, double index) {
    double value = from + index * step, noise = 1e-13 * fmax(fabs(from), fabs(index * step));
    if (fabs(value) < noise) return "0";
    if (value == floor(value)) return arena_printf(arena, "%.0f", value);
    return arena_printf(arena, "%.*g", (int)fmax(floor(log10(fabs(value) / noise)), 1), value);
}

static bool add_range(Arena *arena, Names *values, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    double from = 0, to = 0, step = 1;
    if (g_strv_length(parts) > 3 || !read_finite(parts[0], &from) || !read_finite(parts[1], &to) ||
        (parts[2] && !read_finite(parts[2], &step)))
        return false;

    double last = step == 0 ? -1 : floor((to - from) / step + 1e-9);
    for (int index = 0; index <= fmin(last, MOST_POINTS); index++)
        PUSH(arena, *values, range_value(arena, from, step, index));
    return last >= 0;
}

/* At the commas that are outside brackets, so that a value may be a table or a draw. */
static char **split_values(const char *text) {
    g_autofree char *marked = g_strdup(text);
    int depth = 0;
    for (char *at = marked; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (*at == ',' && !depth) *at = '\n';
    }
    return g_strsplit(marked, "\n", -1);
}

static bool add_parameter(Axes *axes, const char *text, LanError **error) {
    Arena *arena = axes->arena;
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    g_auto(GStrv) items = split_values(sides[0] && sides[1] ? sides[1] : "");
    Names values = {};
    bool good = items[0];
    for (char **item = items; *item; item++)
        if (strchr(*item, ':')) good &= add_range(arena, &values, *item);
        else PUSH(arena, values, arena_join(arena, "", g_strstrip(*item)));
    if (!good)
        return fail(error, NOWHERE,
                    "the option `sweep` cannot go through `%s`\n"
                    "write NAME=FROM:TO:STEP, with a step that leads from FROM to TO, or NAME=A,B,C",
                    text);

    const char *name = arena_join(arena, "", g_strstrip(sides[0]));
    EACH (earlier, axes->names)
        if (g_str_equal(earlier, name)) return fail(error, NOWHERE, "`%s` is swept twice", name);
    axes->points *= values.count;
    if (axes->points > MOST_POINTS)
        return fail(error, NOWHERE, "the sweep is over the limit of %d points", MOST_POINTS);

    PUSH(arena, axes->names, name);
    PUSH(arena, axes->values, values);
    return true;
}

static LanPoint point_at(const Axes *axes, size_t index) {
    LanSetting *settings = NEW_ARRAY(axes->arena, LanSetting, axes->names.count);
    for (uint32_t i = axes->names.count; i-- > 0;) {
        Names values = axes->values.items[i];
        settings[i] = (LanSetting){axes->names.items[i], values.items[index % values.count]};
        index /= values.count;
    }

    g_autoptr(GString) label = g_string_new(nullptr);
    for (uint32_t i = 0; i < axes->names.count; i++)
        g_string_append_printf(label, "%s%s=%s", i ? ", " : "at ", settings[i].name, settings[i].value);
    return (LanPoint){settings, arena_join(axes->arena, label->str, label->len ? ": " : "")};
}

LanSweep *lan_sweep_parse(LanNames ranges, LanError **error) {
    if (!are_given(ranges, "range of a sweep", error)) return nullptr;

    g_autoptr(LanSweep) sweep = NEW_RESULT(LanSweep);
    Axes axes = {.arena = result_arena(sweep), .points = 1};
    for (size_t i = 0; i < ranges.count; i++)
        if (!add_parameter(&axes, ranges.items[i], error)) return nullptr;

    LanPoint *points = NEW_ARRAY(axes.arena, LanPoint, axes.points);
    for (size_t i = 0; i < axes.points; i++) points[i] = point_at(&axes, i);
    *sweep = (LanSweep){public_names(axes.names), points, axes.points};
    return g_steal_pointer(&sweep);
}

LanNet *lan_sweep_net(const LanSweep *sweep, size_t point, const LanModel *model, LanError **error) {
    if (!is_given(sweep, "sweep", error) || !is_given(model, "model", error)) return nullptr;
    if (model->options.setting_count && !is_given(model->options.settings, "list of settings", error)) return nullptr;
    if (point >= sweep->point_count) {
        fail(error, NOWHERE, "the sweep has no point %zu", point);
        return nullptr;
    }

    g_autoptr(GArray) settings = g_array_new(false, false, sizeof(LanSetting));
    g_array_append_vals(settings, model->options.settings, (guint)model->options.setting_count);
    g_array_append_vals(settings, sweep->points[point].settings, (guint)sweep->parameters.count);
    LanModel at_point = *model;
    at_point.options.settings = (const LanSetting *)settings->data;
    at_point.options.setting_count = settings->len;
    if (point) at_point.listener = (LanListener){};
    return lan_model_read(&at_point, error);
}

void lan_sweep_free(LanSweep *sweep) { result_free(sweep); }
