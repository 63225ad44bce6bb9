#include "workflows/script/line.h"

#include <assert.h>
#include <popt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 24 };

static const char *const model_options[] = {"set", "net", "keep", nullptr};
static const char *const second_net_options[] = {"dialect", nullptr};
/* A line may be pasted from a command, with what steers only that command's check. */
static const char *const idle_options[] = {"until",  "seeds",  "input",       "time-unit",  "step",
                                           "plugin", "engine", "max-firings", "max-memory", nullptr};

typedef struct {
    struct poptOption rows[MOST_OPTIONS];
    int count;
} Grammar;

static void allow(Grammar *grammar, const char *const *names) {
    for (; *names; names++) {
        int row = grammar->count++;
        assert(grammar->count < MOST_OPTIONS - 1);
        grammar->rows[row] = (struct poptOption){.longName = *names, .argInfo = POPT_ARG_STRING, .val = row + 1};
    }
}

static Grammar grammar_of(const NetOperation *operation) {
    Grammar grammar = {};
    allow(&grammar, model_options);
    if (!operation) return grammar;

    allow(&grammar, operation->options);
    allow(&grammar, second_net_options);
    allow(&grammar, idle_options);
    grammar.rows[grammar.count] = (struct poptOption){.longName = "verbose", .shortName = 'v'};
    return grammar;
}

static void add_pair(Settings *pairs, const char *text, const char *form, Arena *arena, LanError **error) {
    const char *equals = strchr(text, '=');
    if (!equals) {
        fail(error, NOWHERE, "%s, not `%s`", form, text);
        return;
    }

    char *name = g_strstrip(arena_text(arena, text, (size_t)(equals - text)));
    PUSH(arena, *pairs, (LanSetting){name, equals + 1 + strspn(equals + 1, " ")});
}

static void take_option(ScriptLine *line, const char *option, const char *value, Arena *arena, LanError **error) {
    if (g_str_equal(option, "set"))
        add_pair(&line->settings, value, "the option `settings` takes NAME=VALUE", arena, error);
    else if (g_str_equal(option, "pair")) add_pair(&line->pairs, value, "the option `pairs` takes X=Y", arena, error);
    else if (g_str_equal(option, "keep")) PUSH(arena, line->keep, value);
    else if (g_str_equal(option, "elements") || g_str_equal(option, "at")) PUSH(arena, line->elements, value);
    else if (g_str_equal(option, "net")) line->net = value;
    else if (g_str_equal(option, "dialect")) line->dialect = value;
    else if (g_str_equal(option, "as")) line->name = value;
    else if (g_str_equal(option, "while")) line->condition = value;
}

static bool check_operands(const NetOperation *operation, const char *name, const ScriptLine *line, LanError **error) {
    uint32_t count = line->operands.count;
    if (operation && operation->lists_elements)
        return count >= 2 || fail(error, NOWHERE, "%s takes two elements or more", name);
    if (!operation || !operation->on_two) return !count || fail(error, NOWHERE, "%s takes no second net", name);
    if (!operation->on_one) return count == 1 || fail(error, NOWHERE, "%s takes one second net", name);
    return count + !!line->elements.count == 1 ||
           fail(error, NOWHERE, "%s takes either a second net or elements", name);
}

bool parse_line(const NetOperation *operation, const char **words, Arena *arena, ScriptLine *line, LanError **error) {
    *line = (ScriptLine){};
    Grammar grammar = grammar_of(operation);
    int count = (int)g_strv_length((char **)words);
    poptContext context = poptGetContext(nullptr, count, words, grammar.rows, POPT_CONTEXT_NO_EXEC);

    int found = poptGetNextOpt(context);
    for (; found > 0; found = poptGetNextOpt(context))
        take_option(line, grammar.rows[found - 1].longName, arena_own(arena, poptGetOptArg(context), free), arena,
                    error);
    if (found < -1) fail(error, NOWHERE, "%s: %s", poptBadOption(context, 0), poptStrerror(found));

    for (const char **word = poptGetArgs(context); word && *word; word++)
        PUSH(arena, line->operands, arena_join(arena, "", *word));
    poptFreeContext(context);
    return !*error && check_operands(operation, words[0], line, error);
}
