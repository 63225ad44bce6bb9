#include "cli/options.h"

#include "cli/output.h"

#include <math.h>
#include <popt.h>
#include <stdlib.h>
#include <string.h>

/* A help text that starts like "a or b" or "a, b or c" gives the shell those words to complete. */
static const struct {
    const char *name, *value, *help;
    char letter;
} options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "FILE", "where to write; the extension picks the format", 'o'},
    [OPTION_SET] = {"set", "NAME=VALUE", "give a parameter a value (repeatable)"},
    [OPTION_NET] = {"net", "NAME", "the net or page of the file to use"},
    [OPTION_DIALECT] = {"dialect", "TOOL", "prom or pm4py: which saved a PNML file that does not show it"},
    [OPTION_KEEP] = {"keep", "A,B", "drop every other channel; \"\" drops all"},
    [OPTION_JSON] = {"json", nullptr, "print JSON for scripts"},
    [OPTION_WEIGHTS] = {"weights", "FILE", "weights for S, in lines such as `queue = 4`"},
    [OPTION_GRAPH] = {"graph", "FILE", "write the dependency graph as .dot or .graphml"},
    [OPTION_DEPENDENCIES] = {"dependencies", nullptr, "draw the dependency graph"},
    [OPTION_FOLD] = {"fold", "A,B", "draw these parts as one box each; `all` folds every part"},
    [OPTION_FOCUS] = {"focus", "NAME", "draw only what lies around this element or part"},
    [OPTION_STRUCTURE] = {"structure", nullptr, "add components, loops, dependencies, shares of S and loads"},
    [OPTION_INVARIANTS] = {"invariants", nullptr, "add flows, bounds and what follows from them"},
    [OPTION_SEMIFLOWS] = {"semiflows", nullptr, "add the minimal semiflows too"},
    [OPTION_MAX_STATES] = {"max-states", "N", "the budget of states"},
    [OPTION_PRESERVE] = {"preserve", "LEVEL",
                         "exact, distribution, traces or divergence: the equivalence (default exact)"},
    [OPTION_FOR] = {"for", "GOAL", "size or speed, which may raise S (default size)"},
    [OPTION_EXPLAIN] = {"explain", nullptr, "list each step"},
    [OPTION_REWRITE_ONLY] = {"rewrite-only", nullptr, "at the untimed levels, neither explore nor settle deadlock"},
    [OPTION_NO_VERIFY] = {"no-verify", nullptr, "do not run the result beside the original"},
    [OPTION_VERIFY] = {"verify", nullptr, "write only if the result has the same reaction"},
    [OPTION_SCRIPT] = {"script", "FILE", "write the steps as a script for `apply`"},
    [OPTION_RULE] = {"rule", "NAME", "the rule to apply"},
    [OPTION_ELEMENTS] = {"elements", "X,Y", "the elements, or parts, to work on"},
    [OPTION_AT] = {"at", "X", "where: the positions of a cut, or the element for a rule"},
    [OPTION_AS] = {"as", "NAME", "the name of the result, or a prefix for the second net"},
    [OPTION_PAIR] = {"pair", "X=Y", "join these two ports (repeatable)"},
    [OPTION_WHILE] = {"while", "EXPR", "keep the ports, and go round again while this holds"},
    [OPTION_PIECES] = {"pieces", "FOLDER", "also write each piece as a net of its own"},
    [OPTION_UNTIL] = {"until", "TIME", "the model time to run to"},
    [OPTION_WARMUP] = {"warmup", "TIME", "leave this much out of the statistics, or `auto`"},
    [OPTION_SEED] = {"seed", "N", "the seed of all streams (default 1)"},
    [OPTION_SEEDS] = {"seeds", "N", "how many seeds to try"},
    [OPTION_EFFORT] = {"effort", "FACTOR", "search this many times as long as by default"},
    [OPTION_TIES] = {"ties", nullptr, "coarsen the draws in every run, so that events meet"},
    [OPTION_MAP] = {"map", "A=B", "channel, element or stream A of the first net is B in the second (repeatable)"},
    [OPTION_SAMPLED] = {"sampled", nullptr, "try no proof, and accept on runs alone"},
    [OPTION_ANY_PARAMETERS] = {"any-parameters", nullptr,
                               "count a difference at other values of the shared parameters"},
    [OPTION_TOLERANCE] = {"tolerance", "5%", "how far figures may differ at the level distribution"},
    [OPTION_JUNIT] = {"junit", "FILE", "write the verdict as a JUnit report"},
    [OPTION_REPLICATIONS] = {"replications", "N", "independent runs (default 1)"},
    [OPTION_JOBS] = {"jobs", "N", "threads (default: one on each core)", 'j'},
    [OPTION_PRECISION] = {"precision", "1%", "run on until every interval is this tight"},
    [OPTION_SWEEP] = {"sweep", "NAME=FROM:TO:STEP", "run at each value, or at those of NAME=A,B,C (repeatable)"},
    [OPTION_WATCH_ALL] = {"watch-all", nullptr, "measure every queue and activity"},
    [OPTION_QUANTILES] = {"quantiles", "0.5,0.95", "add these quantiles of each observation and watch"},
    [OPTION_HISTOGRAM] = {"histogram", nullptr, "add a histogram of each observation and watch"},
    [OPTION_OPTIMIZE] = {"optimize", nullptr, "optimize the net before running it"},
    [OPTION_EVENTS] = {"events", "FILE", "write the reaction as CSV; - for standard output"},
    [OPTION_TRACE] = {"trace", "FILE", "write every firing as CSV"},
    [OPTION_CSV] = {"csv", "FILE", "write the table of results as CSV"},
    [OPTION_INPUT] = {"input", "FILE", "arrivals as CSV: time, input and any attributes"},
    [OPTION_TIME_UNIT] = {"time-unit", "UNIT", "ms, s, min, h or d: one unit of model time, for date-times in --input"},
    [OPTION_STEP] = {"step", "H", "use the fixed-step clock"},
    [OPTION_PLUGIN] = {"plugin", "LIB.so", "a library with the net's extern functions (repeatable)"},
    [OPTION_ENGINE] = {"engine", "ENGINE", "auto, native, interpret or scan"},
    [OPTION_MAX_FIRINGS] = {"max-firings", "N", "the most firings in one instant (default 5e7)"},
    [OPTION_MAX_MEMORY] = {"max-memory", "MIB", "the most memory for a run's tokens (default 1024)"},
    [OPTION_VERBOSE] = {"verbose", nullptr, "say which engine ran", 'v'},
    [OPTION_AT_TIME] = {"at", "TIME", "give the figures at this time, and not in the long run"},
    [OPTION_FINE_PRECISION] = {"precision", "1e-6", "the error allowed, as a share of each figure"},
    [OPTION_CHAIN_MEMORY] = {"max-memory", "MIB", "the budget of memory (default 4096)"},
    [OPTION_REUSE] = {"verbose", nullptr, "say where a sweep used its states again", 'v'},
    [OPTION_HELP] = {"help", nullptr, "show this help", 'h'},
};

ExitCode refuse(Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!call->error) call->error = lan_error_new(text);
    return EXIT_ERROR;
}

/* The man page and the completion in packaging/ read this layout. */
static void print_help(const Command *command, const struct poptOption *table) {
    printf("Usage: lanfold %s %s [OPTION...]\n\n%s.\n\nOptions:\n", command->name, command->operands, command->summary);
    for (; table->longName; table++) {
        g_autofree char *spelling =
            g_strdup_printf("--%s %s", table->longName, table->argDescrip ? table->argDescrip : "");
        if (table->shortName) printf("  -%c, %-26s  %s\n", table->shortName, spelling, table->descrip);
        else printf("      %-26s  %s\n", spelling, table->descrip);
    }
    printf("\nExample:\n  %s\n", command->example);
}

static struct poptOption popt_row(Option option) {
    return (struct poptOption){options[option].name,
                               options[option].letter,
                               options[option].value ? POPT_ARG_STRING : POPT_ARG_NONE,
                               nullptr,
                               (int)option,
                               options[option].help,
                               options[option].value};
}

static void collect(Call *call, const Command *command, poptContext context) {
    int found = 0;
    while ((found = poptGetNextOpt(context)) > 0) g_ptr_array_add(call->values[found], poptGetOptArg(context));
    if (found < -1)
        refuse(call, "%s: %s\n`lanfold %s --help` lists the options", poptBadOption(context, 0), poptStrerror(found),
               command->name);
    for (const char *word; (word = poptGetArg(context));) g_ptr_array_add(call->operands, strdup(word));
}

bool parse_call(Call *call, const Command *command, int count, const char **words) {
    struct poptOption table[OPTION_COUNT + 1] = {}, *row = table;
    for (const Option *option = command->options; *option; option++) *row++ = popt_row(*option);
    *row = popt_row(OPTION_HELP);
    for (size_t i = 0; i < OPTION_COUNT; i++) call->values[i] = g_ptr_array_new_with_free_func(free);
    call->command = command;
    call->operands = g_ptr_array_new_with_free_func(free);
    poptContext context = poptGetContext("lanfold", count, words, table, POPT_CONTEXT_NO_EXEC);
    collect(call, command, context);
    poptFreeContext(context);
    if (has_option(call, OPTION_HELP) && !call->error) print_help(command, table);
    else if (call->operands->len < command->least_operands || call->operands->len > command->most_operands)
        refuse(call, "usage: lanfold %s %s [OPTION...]\nfor example: %s", command->name, command->operands,
               command->example);
    return !call->error && !has_option(call, OPTION_HELP);
}

void call_clear(Call *call) {
    g_clear_pointer(&call->said, g_hash_table_unref);
    for (size_t i = 0; i < OPTION_COUNT; i++) g_clear_pointer(&call->values[i], g_ptr_array_unref);
    for (size_t i = 0; i < OPTION_COUNT; i++) g_clear_pointer(&call->pairs[i], g_array_unref);
    g_clear_pointer(&call->operands, g_ptr_array_unref);
    g_clear_pointer(&call->error, lan_error_free);
}

const char *operand(const Call *call, unsigned index) { return call->operands->pdata[index]; }

bool has_option(const Call *call, Option option) { return call->values[option]->len; }

const char *option_text(const Call *call, Option option) {
    return has_option(call, option) ? call->values[option]->pdata[call->values[option]->len - 1] : nullptr;
}

LanNames option_values(const Call *call, Option option) {
    return (LanNames){(const char *const *)call->values[option]->pdata, call->values[option]->len};
}

bool read_number(const char *text, double *number) {
    char *end = nullptr;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

double option_number(Call *call, Option option, double absent) {
    const char *text = option_text(call, option);
    double number = absent;
    if (text && (!read_number(text, &number) || number < 0))
        refuse(call, "--%s takes a number that is not negative, not `%s`\nwrite it like 1000, 0.5 or 1e6",
               options[option].name, text);
    return number;
}

uint64_t option_count(Call *call, Option option, uint64_t absent, uint64_t least, uint64_t most) {
    const char *text = option_text(call, option);
    guint64 count = 0;
    double number = 0;
    if (!text) return absent;
    if (g_ascii_string_to_unsigned(text, 10, least, most, &count, nullptr)) return count;
    if (read_number(text, &number) && number == floor(number) && number >= (double)least &&
        number <= fmin((double)most, 0x1p53))
        return (uint64_t)number;
    refuse(call, "--%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not `%s`",
           options[option].name, least, most, text);
    return absent;
}

static void free_pair(void *pair) { g_free((char *)((LanSetting *)pair)->name); }

static GArray *read_pairs(Call *call, Option option) {
    GArray *pairs = g_array_new(false, false, sizeof(LanSetting));
    g_array_set_clear_func(pairs, free_pair);
    for (guint i = 0; i < call->values[option]->len; i++) {
        const char *text = call->values[option]->pdata[i], *equals = strchr(text, '=');
        if (!equals) refuse(call, "--%s takes %s, not `%s`", options[option].name, options[option].value, text);
        else
            g_array_append_vals(pairs,
                                &(LanSetting){g_strstrip(g_strndup(text, (size_t)(equals - text))),
                                              equals + 1 + strspn(equals + 1, " ")},
                                1);
    }
    return pairs;
}

const LanSetting *option_pairs(Call *call, Option option, size_t *count) {
    /* A value that was refused is refused again, for a caller that goes on after errors. */
    if (call->pairs[option] && call->pairs[option]->len < call->values[option]->len)
        g_array_unref(read_pairs(call, option));
    if (!call->pairs[option]) call->pairs[option] = read_pairs(call, option);
    *count = call->pairs[option]->len;
    return (const LanSetting *)call->pairs[option]->data;
}

LanLevel option_level(Call *call) {
    const char *text = option_text(call, OPTION_PRESERVE);
    for (LanLevel level = 0; level < LAN_LEVELS; level++)
        if (!text || !g_ascii_strcasecmp(text, lan_level_name(level))) return level;
    refuse(call, "unknown level `%s`\nthe levels are exact, distribution, traces and divergence", text);
    return LAN_EXACT;
}

LanGoal option_goal(Call *call) {
    const char *text = option_text(call, OPTION_FOR);
    if (text && !g_ascii_strcasecmp(text, "speed")) return LAN_FOR_SPEED;
    if (text && g_ascii_strcasecmp(text, "size")) refuse(call, "unknown goal `%s`\nthe goals are size and speed", text);
    return LAN_FOR_SIZE;
}

static LanEngine option_engine(Call *call) {
    const char *text = option_text(call, OPTION_ENGINE);
    for (LanEngine engine = 0; engine < LAN_ENGINES; engine++)
        if (!text || !g_ascii_strcasecmp(text, lan_engine_name(engine))) return engine;
    refuse(call, "unknown engine `%s`\nthe engines are auto, native, interpret and scan", text);
    return LAN_ENGINE_AUTO;
}

static void show_note(void *call, const char *text) { note(call, "%s", text); }

static void show_warning([[maybe_unused]] void *call, const LanError *error) { print_error(error, "warning: "); }

LanListener listener_of(Call *call) { return (LanListener){show_note, show_warning, call}; }

static void show_note_once(void *context, const char *text) {
    Call *call = context;
    if (!call->said) call->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    if (g_hash_table_add(call->said, g_strdup(text))) note(call, "%s", text);
}

LanEngineOptions engine_options(Call *call) {
    double step = option_number(call, OPTION_STEP, 0);
    if (has_option(call, OPTION_STEP) && step == 0) refuse(call, "--step must be positive");
    return (LanEngineOptions){.engine = option_engine(call),
                              .input = option_text(call, OPTION_INPUT),
                              .step = step,
                              .plugins = (const char *const *)call->values[OPTION_PLUGIN]->pdata,
                              .plugin_count = call->values[OPTION_PLUGIN]->len,
                              .max_firings = (int64_t)option_count(call, OPTION_MAX_FIRINGS, 0, 1, INT64_MAX),
                              .max_memory = option_count(call, OPTION_MAX_MEMORY, 0, 1, 1U << 30) << 20,
                              .time_unit = option_text(call, OPTION_TIME_UNIT),
                              .note = show_note_once,
                              .note_context = call};
}

bool read_share(const char *text, double *share) {
    bool percent = g_str_has_suffix(text, "%");
    g_autofree char *number = g_strstrip(g_strndup(text, strlen(text) - percent));
    if (!read_number(number, share)) return false;
    if (percent) *share /= 100;
    return *share >= 0 && *share <= 1;
}

double option_share(Call *call, Option option) {
    const char *text = option_text(call, option);
    double share = 0;
    if (text && (!read_share(text, &share) || share == 0 || share == 1))
        refuse(call, "`%s` is not a %s\nwrite 1%% or 0.01", text, options[option].name);
    return share;
}

void append_word(GString *line, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(
        line, " %s", *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,=/:")] ? word : quoted);
}

void append_options(GString *line, const Call *call, const Option *listed) {
    for (; *listed; listed++) {
        for (guint i = 0; i < call->values[*listed]->len; i++) {
            g_string_append_printf(line, " --%s", options[*listed].name);
            append_word(line, call->values[*listed]->pdata[i]);
        }
    }
}
