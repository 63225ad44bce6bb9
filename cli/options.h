/* The command line: each option is declared once, and each command lists those that it takes. */
#pragma once

#include "cli/cleanup.h"

typedef enum {
    OPTION_NONE,
    OPTION_OUTPUT,
    OPTION_SET,
    OPTION_NET,
    OPTION_DIALECT,
    OPTION_KEEP,
    OPTION_JSON,
    OPTION_WEIGHTS,
    OPTION_GRAPH,
    OPTION_DEPENDENCIES,
    OPTION_FOLD,
    OPTION_FOCUS,
    OPTION_STRUCTURE,
    OPTION_INVARIANTS,
    OPTION_SEMIFLOWS,
    OPTION_MAX_STATES,
    OPTION_PRESERVE,
    OPTION_FOR,
    OPTION_EXPLAIN,
    OPTION_REWRITE_ONLY,
    OPTION_NO_VERIFY,
    OPTION_VERIFY,
    OPTION_SCRIPT,
    OPTION_RULE,
    OPTION_ELEMENTS,
    OPTION_AT,
    OPTION_AS,
    OPTION_PAIR,
    OPTION_WHILE,
    OPTION_PIECES,
    OPTION_UNTIL,
    OPTION_WARMUP,
    OPTION_SEED,
    OPTION_SEEDS,
    OPTION_EFFORT,
    OPTION_TIES,
    OPTION_MAP,
    OPTION_SAMPLED,
    OPTION_ANY_PARAMETERS,
    OPTION_TOLERANCE,
    OPTION_JUNIT,
    OPTION_REPLICATIONS,
    OPTION_JOBS,
    OPTION_PRECISION,
    OPTION_SWEEP,
    OPTION_WATCH_ALL,
    OPTION_QUANTILES,
    OPTION_HISTOGRAM,
    OPTION_OPTIMIZE,
    OPTION_EVENTS,
    OPTION_TRACE,
    OPTION_CSV,
    OPTION_INPUT,
    OPTION_TIME_UNIT,
    OPTION_STEP,
    OPTION_PLUGIN,
    OPTION_ENGINE,
    OPTION_MAX_FIRINGS,
    OPTION_MAX_MEMORY,
    OPTION_VERBOSE,
    OPTION_AT_TIME,
    OPTION_FINE_PRECISION,
    OPTION_CHAIN_MEMORY,
    OPTION_REUSE,
    OPTION_HELP,
    OPTION_COUNT,
} Option;

#define READING_OPTIONS OPTION_SET, OPTION_NET, OPTION_DIALECT, OPTION_KEEP, OPTION_JSON
#define ENGINE_OPTIONS \
    OPTION_INPUT, OPTION_TIME_UNIT, OPTION_STEP, OPTION_PLUGIN, OPTION_ENGINE, OPTION_MAX_FIRINGS, OPTION_MAX_MEMORY, \
        OPTION_VERBOSE

typedef enum { EXIT_DONE, EXIT_DIFFERENT, EXIT_ERROR, EXIT_INCONCLUSIVE, EXIT_INTERRUPTED = 130 } ExitCode;

/* One call of a command. The first error is kept, and main reports it. */
typedef struct {
    const struct Command *command;
    GPtrArray *values[OPTION_COUNT];
    GPtrArray *operands;
    LanError *error;
    GArray *pairs[OPTION_COUNT]; /* of LanSettings, once option_pairs has read them */
    GHashTable *said;            /* the notes of the library, which runs of one input repeat */
    bool quiet;                  /* another process of the same cluster does the talking */
} Call;

typedef struct Command {
    const char *name, *operands, *summary, *example;
    unsigned least_operands, most_operands;
    ExitCode (*run)(Call *call);
    Option options[OPTION_COUNT];
    bool is_operation;
} Command;

/* Returns whether the command should run: not after an error, nor after printing its help. */
bool parse_call(Call *call, const Command *command, int count, const char **words);
void call_clear(Call *call);
/* Keeps the first error; what follows the first line is the fix. Returns EXIT_ERROR. */
ExitCode refuse(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

const char *operand(const Call *call, unsigned index);
bool has_option(const Call *call, Option option);
/* The last value given, or null. */
const char *option_text(const Call *call, Option option);
/* Reads all of `text` as a finite number. */
bool read_number(const char *text, double *number);
/* Not negative. */
double option_number(Call *call, Option option, double absent);
uint64_t option_count(Call *call, Option option, uint64_t absent, uint64_t least, uint64_t most);
LanNames option_values(const Call *call, Option option);
/* The values, each NAME=VALUE. They last as long as the call. */
const LanSetting *option_pairs(Call *call, Option option, size_t *count);
/* Written as 0.01 or as 1%. */
bool read_share(const char *text, double *share);
/* Strictly between 0 and 1; 0 if absent. */
double option_share(Call *call, Option option);
/* These append a space and the word, or the call's values of the listed options, quoted for a shell. */
void append_word(GString *line, const char *word);
void append_options(GString *line, const Call *call, const Option *listed);
LanLevel option_level(Call *call);
LanGoal option_goal(Call *call);
LanEngineOptions engine_options(Call *call);
/* Prints the notes and warnings of a workflow. */
LanListener listener_of(Call *call);
