#include "cli/flags.h"

#include <glib.h>
#include <string.h>

static const char *const renamed[][2] = {{"plugins", "plugin"}, {"settings", "set"}, {"pairs", "pair"},
                                         {"name", "as"},        {"elements", "at"},  {"fixed_step", "step"}};

/* A flag needs no words to join it to the one before it, or to "more". */
static const char OPTION_PATTERN[] = "(?:along with |(?<=more )of )?the option `([a-z_]+)(?: = ([^`]+))?`";
/* A quotation may hold others, each of which opens after a space. */
static const char QUOTED_PATTERN[] = "`(?: `[^` \\n][^`\\n]*`|[^`\\n])*`";

static const char *const *protected_words;

void protect_words(const char *const *words) { protected_words = words; }

/* Passes over the protected words and over what is quoted. */
static GRegex *compile_pattern(void) {
    g_autoptr(GString) pattern = g_string_new("(?:");
    for (const char *const *word = protected_words; word && *word; word++) {
        if (!strchr(*word, '`') || !(*word)[1]) continue;
        g_autofree char *valid = g_utf8_make_valid(*word, -1), *escaped = g_regex_escape_string(valid, -1);
        g_string_append_printf(pattern, "`%s`|%s|", escaped, escaped);
    }

    g_string_append_printf(pattern, "%s)(*SKIP)(*FAIL)|%s", QUOTED_PATTERN, OPTION_PATTERN);
    return g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

static gboolean append_flag(const GMatchInfo *match, GString *result, void *unused G_GNUC_UNUSED) {
    g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
    const char *flag = name;
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (g_str_equal(name, renamed[i][0])) flag = renamed[i][1];
    g_strdelimit(name, "_", '-');

    g_string_append_printf(result, "--%s", flag);
    if (value && *value) g_string_append_printf(result, " %s", value);
    return FALSE;
}

const char *with_flags(const char *message) {
    static GRegex *option;
    if (!message || !strstr(message, "the option `")) return message;

    if (!option) option = compile_pattern();
    g_autofree char *flagged = option ? g_regex_replace_eval(option, message, -1, 0, 0, append_flag, NULL, NULL) : NULL;
    return flagged ? g_intern_string(flagged) : message;
}

static const char *reword(void *context G_GNUC_UNUSED, const char *message) { return with_flags(message); }

const LanWording as_flags = {reword, NULL};
