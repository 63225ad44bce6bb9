#include "cli/flags.h"

#include <glib.h>
#include <string.h>

static const char *const renamed[][2] = {{"plugins", "plugin"}, {"settings", "set"}, {"pairs", "pair"},
                                         {"name", "as"},        {"elements", "at"},  {"fixed_step", "step"}};

static gboolean append_flag(const GMatchInfo *match, GString *result, void *unused) {
    (void)unused;
    g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
    const char *flag = name;
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (g_str_equal(name, renamed[i][0])) flag = renamed[i][1];
    g_strdelimit(name, "_", '-');

    g_string_append_printf(result, "--%s", flag);
    if (value && *value) g_string_append_printf(result, " %s", value);
    return FALSE;
}

char *with_flags(const char *message) {
    if (!message || !strstr(message, "the option `")) return g_strdup(message);

    g_autoptr(GRegex) option = g_regex_new("the option `([a-z_]+)(?: = ([^`]+))?`", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(option, message, -1, 0, 0, append_flag, NULL, NULL);
}
