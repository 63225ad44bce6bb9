#include "cli/flags.h"

#include <glib.h>
#include <string.h>

static const char *const renamed[][2] = {{"plugins", "plugin"}, {"settings", "set"}, {"pairs", "pair"},
                                         {"name", "as"},        {"elements", "at"},  {"fixed_step", "step"}};

/* What stands before an option, and before its flag. */
static const char *const joints[][2] = {{"along with ", ""}, {"more of ", "more "}};

static const char OPENING[] = "the option `";

static const char *const *protected_words;

void protect_words(const char *const *words) { protected_words = words; }

/* Whether the backtick is part of a word of the command line. If so, moves `*at` past that word. */
static bool skip_protected(const char *message, const char **at) {
    for (const char *const *word = protected_words; word && *word; word++) {
        const char *tick = strchr(*word, '`');
        if (!tick || !(*word)[1] || tick - *word > *at - message) continue;
        const char *start = *at - (tick - *word);
        if (!g_str_has_prefix(start, *word)) continue;

        *at = start + strlen(*word);
        return true;
    }
    return false;
}

/* A quotation may hold others, each of which opens after a space. A backtick that is never closed opens none. */
static const char *after_quotation(const char *opening) {
    unsigned depth = 1;
    for (const char *at = opening + 1; *at && *at != '\n'; at++) {
        if (*at != '`') continue;
        if (at[-1] == ' ' && g_ascii_isalpha(at[1])) depth++;
        else if (!--depth) return at + 1;
    }
    return opening + 1;
}

static void drop_joint(GString *text) {
    for (size_t i = 0; i < G_N_ELEMENTS(joints); i++)
        if (g_str_has_suffix(text->str, joints[i][0]))
            g_string_append(g_string_truncate(text, text->len - strlen(joints[i][0])), joints[i][1]);
}

/* `option` is "name" or "name = value". */
static void append_flag(GString *text, char *option) {
    char *equals = strstr(option, " = ");
    if (equals) *equals = '\0';
    const char *flag = option;
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (g_str_equal(option, renamed[i][0])) flag = renamed[i][1];
    g_strdelimit(option, "_", '-');

    drop_joint(text);
    g_string_append(g_string_append(text, "--"), flag);
    if (equals) g_string_append(text, equals + strlen(" ="));
}

const char *with_flags(const char *message) {
    if (!message || !strstr(message, OPENING)) return message;

    const ptrdiff_t lead = sizeof OPENING - sizeof "`";
    g_autoptr(GString) text = g_string_new(nullptr);
    const char *copied = message;
    for (const char *at = strchr(message, '`'); at; at = strchr(at, '`')) {
        if (skip_protected(message, &at)) continue;
        const char *tick = at, *end = strchr(tick + 1, '`');
        if (!end || tick - copied < lead || !g_str_has_prefix(tick - lead, OPENING)) {
            at = after_quotation(tick);
            continue;
        }

        g_autofree char *option = g_strndup(tick + 1, (size_t)(end - tick - 1));
        g_string_append_len(text, copied, tick - lead - copied);
        append_flag(text, option);
        copied = at = end + 1;
    }
    return g_intern_string(g_string_append(text, copied)->str);
}

static const char *reword([[maybe_unused]] void *context, const char *message) { return with_flags(message); }

const LanWording as_flags = {reword, nullptr};
