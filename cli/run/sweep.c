#include "cli/run/sweep.h"

#include <math.h>
#include <string.h>

enum { MOST_POINTS = 10000 };

/* Rounded so that 0.1 + 2 * 0.1 is the 0.3 that `--set` would give. */
static char *range_value(double from, double step, double index) {
    double value = from + index * step, noise = 1e-13 * fmax(fabs(from), fabs(index * step));
    if (value == floor(value) || fabs(value) < noise) return g_strdup_printf("%.0f", fabs(value) < noise ? 0 : value);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *format = g_strdup_printf("%%.%dg", (int)fmax(floor(log10(fabs(value) / noise)), 1));
    return g_strdup(g_ascii_formatd(text, sizeof text, format, value));
}

static bool add_range(GPtrArray *values, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    double from = 0, to = 0, step = 1;
    if (g_strv_length(parts) > 3 || !read_number(parts[0], &from) || !read_number(parts[1], &to) ||
        (parts[2] && !read_number(parts[2], &step)))
        return false;
    double last = step == 0 ? -1 : floor((to - from) / step + 1e-9);
    for (int index = 0; index <= fmin(last, MOST_POINTS); index++)
        g_ptr_array_add(values, range_value(from, step, index));
    return last >= 0;
}

static void add_parameter(Call *call, Sweep *sweep, const char *text) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    g_auto(GStrv) items = g_strsplit(sides[0] && sides[1] ? sides[1] : "", ",", -1);
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sweep->values, values);
    bool good = items[0];
    for (char **item = items; *item; item++)
        if (strchr(*item, ':')) good &= add_range(values, *item);
        else g_ptr_array_add(values, g_strstrip(g_strdup(*item)));
    if (!good)
        refuse(call,
               "--sweep cannot go through `%s`\nwrite NAME=FROM:TO:STEP, with a step that leads from FROM to TO, or "
               "NAME=A,B,C",
               text);
    else if (g_ptr_array_find_with_equal_func(sweep->names, g_strstrip(sides[0]), g_str_equal, NULL))
        refuse(call, "`%s` is swept twice", sides[0]);
    else if ((sweep->points *= values->len) > MOST_POINTS)
        refuse(call, "the sweep is over the limit of %d points", MOST_POINTS);
    else g_ptr_array_add(sweep->names, g_strdup(sides[0]));
}

void sweep_parse(Call *call, Sweep *sweep) {
    *sweep = (Sweep){g_ptr_array_new_with_free_func(g_free),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), 1};
    for (guint i = 0; i < call->values[OPTION_SWEEP]->len && !call->error; i++)
        add_parameter(call, sweep, call->values[OPTION_SWEEP]->pdata[i]);
}

void sweep_clear(Sweep *sweep) {
    g_clear_pointer(&sweep->names, g_ptr_array_unref);
    g_clear_pointer(&sweep->values, g_ptr_array_unref);
}

LanSetting sweep_setting(const Sweep *sweep, size_t point, guint parameter) {
    for (guint later = parameter + 1; later < sweep->names->len; later++)
        point /= ((const GPtrArray *)sweep->values->pdata[later])->len;
    const GPtrArray *values = sweep->values->pdata[parameter];
    return (LanSetting){sweep->names->pdata[parameter], values->pdata[point % values->len]};
}

char *sweep_label(const Sweep *sweep, size_t point) {
    GString *label = g_string_new(NULL);
    for (guint i = 0; i < sweep->names->len; i++) {
        LanSetting setting = sweep_setting(sweep, point, i);
        g_string_append_printf(label, "%s%s=%s", i ? ", " : "at ", setting.name, setting.value);
    }
    if (label->len) g_string_append(label, ": ");
    return g_string_free(label, false);
}
