/* Lanfold: analyses, transforms and runs Logic Activity Networks.
 * SPDX-License-Identifier: GPL-3.0-or-later
 *
 * A function that can fail takes `LanError **error`, which must point at NULL. On failure it returns NULL or false and
 * leaves an error there for the caller to free. Nothing here prints or exits. A zeroed options struct, or NULL, gives
 * the defaults. Any other NULL, or an index out of range, is an error or gives an empty answer. Threads may share a net
 * that none of them changes. */
#ifndef LANFOLD_H
#define LANFOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define LANFOLD_VERSION "0.1.0"

/* ---- Errors ---- */

typedef struct LanError {
    char *message;
    char *hint;            /* the likely fix, or NULL */
    char *file;            /* or NULL */
    unsigned line, column; /* from 1; 0 if unknown */
    char *excerpt;         /* the text of that line, or NULL */
    unsigned excerpt_column;
    bool in_run;           /* the net was read, and failed when it was run */
    struct LanError *next; /* a further error from the same reading, which this one owns */
} LanError;

/* For a caller's own errors. What follows the first line is the hint. */
LanError *lan_error_new(const char *text);
void lan_error_free(LanError *error);

/* ---- Nets ---- */

typedef struct LanNet LanNet;

typedef struct {
    const char *name, *value;
} LanSetting;

typedef struct {
    const char *net; /* the net or page to read; by default a `.lan` file's last and an XML file's first */
    const LanSetting *settings;
    size_t setting_count;
    bool lenient;        /* a `net` or a setting that the file does not know is no error */
    const char *dialect; /* "prom" or "pm4py": which tool saved a PNML file that does not show it */
    bool ignores_timing; /* the net will not be run, so timing that cannot be read is no error */
} LanReadOptions;

/* Reads `.lan`, PNML, PNPRO or PIPE, told apart by content. The path "-" is standard input. */
LanNet *lan_net_read(const char *path, const LanReadOptions *options, LanError **error);
/* `name` stands for the file in messages, and imports are looked for beside it. */
LanNet *lan_net_parse(const char *text, size_t length, const char *name, const LanReadOptions *options,
                      LanError **error);
LanNet *lan_net_copy(const LanNet *original);
void lan_net_free(LanNet *net);

const char *lan_net_name(const LanNet *net);
/* What the reader wants the user to know; NULL past the last. */
const char *lan_net_note(const LanNet *net, size_t index);
/* Whether it was reduced at the level `traces`, and so cannot be run. */
bool lan_net_is_untimed(const LanNet *net);
bool lan_net_has_parameter(const LanNet *net, const char *name);
bool lan_net_has_element(const LanNet *net, const char *name);
bool lan_net_has_channel(const LanNet *net, const char *name);
/* Elements are numbered from 0, in the order of declaration. NULL past the last. */
const char *lan_element_name(const LanNet *net, size_t element);
/* "queue", "input", "activity" and so on. */
const char *lan_element_keyword(const LanNet *net, size_t element);
/* Its declaration in `.lan`, with the values of the parameters; for lan_text_free. */
char *lan_element_text(const LanNet *net, size_t element);
/* Drops every other channel from the net's reaction. */
bool lan_net_keep(LanNet *net, const char *const *names, size_t count, LanError **error);
/* Adds NAME.length for each position. For each activity it adds NAME.utilisation (or NAME.busy) and NAME.throughput,
 * and NAME.paused and NAME.blocked where it can be so. */
void lan_net_watch_all(LanNet *net);

typedef enum { LAN_CHANNEL_OUTPUT, LAN_CHANNEL_OBSERVE, LAN_CHANNEL_WATCH } LanChannelKind;
const char *lan_channel_kind_name(LanChannelKind kind);

/* ---- Files ---- */

typedef enum { LAN_FORMAT_LAN, LAN_FORMAT_PNML, LAN_FORMAT_PNPRO } LanFormat;

/* By the path's extension; "-" is standard output, in `.lan`. */
bool lan_format_of(const char *path, LanFormat *format, LanError **error);
/* Fails, and names what does not fit, if the format cannot hold the net. */
char *lan_net_text(const LanNet *net, LanFormat format, LanError **error);
bool lan_net_write(const LanNet *net, const char *path, LanError **error);
/* A simulation program that builds on its own. */
char *lan_net_c_program(const LanNet *net, LanError **error);
/* The whole of a file, or of standard input for "-", with a terminating zero. */
char *lan_text_read(const char *path, size_t *length, LanError **error);
/* The same for a script or the like, saved as UTF-8 or UTF-16. The result is UTF-8, every line end is "\n", and every
 * kind of space outside quotes is a plain one. */
char *lan_lines_read(const char *path, LanError **error);
void lan_text_free(char *text);
/* A file of the component library, or NULL. */
const char *lan_library_text(const char *name);

/* A file that replaces what is at its path, atomically, only when it is closed and kept. "-" is standard output. */
typedef struct LanOutput LanOutput;
LanOutput *lan_output_open(const char *path, LanError **error);
FILE *lan_output_stream(LanOutput *output);
/* Whether all that was written has arrived. Flush each of several outputs before keeping any of them. */
bool lan_output_flush(LanOutput *output, LanError **error);
bool lan_output_close(LanOutput *output, bool keep, LanError **error);
/* Writes one CSV field of text, such that a spreadsheet will not take it for a formula. */
void lan_write_csv_text(FILE *file, const char *text);
/* Writes a real so that it reads back to the same bits, and is no formula either. */
void lan_write_csv_real(FILE *file, double real);

/* ---- Analysis ---- */

typedef enum {
    LAN_PLACE,
    LAN_QUEUE,
    LAN_GATE,
    LAN_TRANSITION,
    LAN_ACTIVITY,
    LAN_REGISTER,
    LAN_ELEMENT_KINDS
} LanElementKind;
typedef enum { LAN_LINK_NET, LAN_LINK_WRITE, LAN_LINK_READ, LAN_LINK_DATA, LAN_LINK_KINDS } LanLinkKind;
const char *lan_element_kind_name(LanElementKind kind);
const char *lan_link_kind_name(LanLinkKind kind);

typedef struct {
    double elements[LAN_ELEMENT_KINDS], links[LAN_LINK_KINDS];
} LanWeights;

LanWeights lan_default_weights(void);
/* Overrides the weights that the file names, in lines such as `queue = 4` or as JSON. */
bool lan_weights_read(const char *path, LanWeights *weights, LanError **error);

typedef struct {
    double complexity; /* S */
    size_t elements[LAN_ELEMENT_KINDS], links[LAN_LINK_KINDS];
} LanComplexity;

/* `weights` may be NULL. */
bool lan_complexity(const LanNet *net, const LanWeights *weights, LanComplexity *result, LanError **error);
/* The dependency graph as DOT or GraphML, by the path's extension. */
bool lan_graph_write(const LanNet *net, const char *path, LanError **error);

typedef struct {
    const char *const *items;
    size_t count;
} LanNames;

typedef struct {
    const char *name; /* of a channel; else NULL */
    LanNames members;
} LanGroup;

typedef struct {
    const LanGroup *items;
    size_t count;
} LanGroups;

typedef struct {
    const char *name;
    double value;
} LanShare;

/* The largest first. */
typedef struct {
    const LanShare *items;
    size_t count;
} LanShares;

typedef struct {
    LanGroups components, loops;
    LanGroups channels;        /* the elements that each of the first 32 depends on */
    LanShares elements, parts; /* those with the largest shares of S */
    LanShares loads;           /* worked out, or else measured in a short run; the first is the bottleneck */
    bool closed;               /* loads are relative to the bottleneck's */
} LanStructure;

LanStructure *lan_structure(const LanNet *net, const LanWeights *weights, LanError **error);
void lan_structure_free(LanStructure *structure);

typedef struct {
    const char *name;
    int64_t value;
} LanTerm;

typedef struct {
    const LanTerm *terms;
    size_t count;
    int64_t total; /* of a place flow: its weighted sum in every reachable marking */
} LanFlow;

typedef struct {
    const LanFlow *items;
    size_t count;
    bool complete; /* false if they were not asked for, or were over the budget */
} LanFlows;

typedef struct {
    bool flows_only, semiflows;
} LanInvariantOptions;

typedef struct {
    LanFlows place_flows, transition_flows, place_semiflows, transition_semiflows;
    const LanTerm *bounds; /* of each position and activity; -1 where none was established */
    size_t bound_count;
    LanNames implicit, never_marked, never_enabled;
    bool complete; /* the budget sufficed to ask about everything */
} LanInvariants;

LanInvariants *lan_invariants(const LanNet *net, const LanInvariantOptions *options, LanError **error);
void lan_invariants_free(LanInvariants *invariants);

typedef enum { LAN_SUSPECT, LAN_FAULT } LanSeverity;
const char *lan_severity_name(LanSeverity severity);

typedef struct {
    LanSeverity severity;
    const LanError *what;
} LanFinding;

typedef struct {
    const LanFinding *items;
    size_t count;
} LanFindings;

LanFindings *lan_check(const LanNet *net);
void lan_findings_free(LanFindings *findings);

/* Unless it is complete, the figures are lower bounds and the dead transitions are only those not seen so far. */
typedef struct {
    uint64_t states, edges;
    bool complete, deadlock;
    int64_t max_in_place;
    LanNames path; /* a shortest way to a deadlock */
    LanNames dead_transitions;
} LanExploration;

/* `max_states` is 0 for 20 million. */
LanExploration *lan_explore(const LanNet *net, uint64_t max_states, LanError **error);
void lan_exploration_free(LanExploration *exploration);

/* ---- Drawing ---- */

typedef struct {
    bool dependencies; /* the dependency graph, with its four kinds of link, in place of the net */
    bool as_dot;       /* Graphviz's input, not its SVG */
    LanNames folded;   /* parts that are drawn as one box each */
    bool fold_parts;   /* all of them are */
    const char *focus; /* only what lies around this element */
} LanDrawOptions;

#define LAN_NOT_DRAWN UINT32_MAX

typedef struct {
    const char *text;
    const char *remark;    /* how a net that was too large has been cut down, or NULL */
    const uint32_t *nodes; /* by element: the number N of the node that shows it, whose id is "nN" */
    size_t node_count;
} LanDrawing;

/* SVG needs Graphviz's `dot` on the PATH. */
LanDrawing *lan_draw(const LanNet *net, const LanDrawOptions *options, LanError **error);
void lan_drawing_free(LanDrawing *drawing);

/* ---- Optimizing ---- */

/* The equivalences that a rule can keep. */
typedef enum { LAN_EXACT, LAN_DISTRIBUTION, LAN_TRACES, LAN_LEVELS } LanLevel;
const char *lan_level_name(LanLevel level);

typedef struct {
    const char *name;
    LanLevel level;
    const char *summary, *condition;
} LanRule;

/* NULL past the last. */
const LanRule *lan_rule(size_t index);

typedef struct {
    LanLevel preserve;
    bool fixed_step;   /* the result is for the fixed-step clock, which rounds up each stay on its own */
    bool explain;      /* works out each step's change in S, and the obstacle */
    bool rewrite_only; /* for LAN_TRACES: leaves out the rules that explore the net or settle its deadlocks */
} LanOptimizeOptions;

typedef struct {
    const char *rule;
    const char *subject; /* the element that it was applied at; NULL for the whole net */
    LanNames elements;   /* those that it changed or removed */
    double change;       /* in S; NaN unless explained, and late in a long optimization of a large net */
} LanStep;

/* Owns its net. */
typedef struct {
    LanNet *net;
    const LanStep *steps;
    size_t step_count;
    const char *obstacle; /* what stopped the largest fold that a rule had in sight, or NULL */
} LanOptimized;

/* Applies rules until none helps. The result has the same reaction on the channels that the net keeps. */
LanOptimized *lan_optimize(const LanNet *net, const LanOptimizeOptions *options, LanError **error);
void lan_optimized_free(LanOptimized *optimized);

/* Applies rules one at a time, to a copy of the net with its parameters bound and its dropped channels gone. */
typedef struct LanRewriter LanRewriter;
LanRewriter *lan_rewriter_new(const LanNet *net);
/* If the rule declines, the error says why. Without an element, it is applied to the whole net or wherever it can be.
 */
bool lan_rewriter_apply(LanRewriter *rewriter, const char *name, const char *subject_name, LanError **error);
/* Frees the rewriter and returns the net as it stands. */
LanNet *lan_rewriter_finish(LanRewriter *rewriter);

/* ---- Operations ---- */

typedef struct {
    const char *const *elements; /* a part's name stands for all of its elements */
    size_t element_count;
    const char *name;        /* of the result; with two nets, a prefix for all of the second's names */
    const LanSetting *pairs; /* ports to join: one of the first net or a tail, and its partner */
    size_t pair_count;
    const char *condition; /* for lan_iterate */
} LanOperands;

/* Each returns a new net, and leaves its operands as they are. Those that need no `elements` take NULL. */
LanNet *lan_merge(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_overlay(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_attach(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_iterate(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_exclude(const LanNet *first, const LanNet *second, const LanOperands *operands, LanError **error);
LanNet *lan_exclude_elements(const LanNet *net, const LanOperands *operands, LanError **error);
/* Cuts at the `elements`, or finds a cut. A net that has none comes back whole, with a note. */
LanNet *lan_section(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_convolve(const LanNet *net, const LanOperands *operands, LanError **error);
LanNet *lan_flatten(const LanNet *net, LanError **error);
/* The inline parts of a net, such as the pieces of a section, as nets that run alone. */
size_t lan_piece_count(const LanNet *net);
LanNet *lan_piece(const LanNet *net, size_t index, LanError **error);

/* ---- Running ---- */

typedef enum { LAN_ENGINE_AUTO, LAN_ENGINE_NATIVE, LAN_ENGINE_INTERPRET, LAN_ENGINE_SCAN, LAN_ENGINES } LanEngine;
const char *lan_engine_name(LanEngine engine);

typedef struct {
    LanEngine engine;
    const char *input;          /* the path of a CSV file of arrivals */
    double step;                /* of the fixed-step clock; 0 for the next-event clock */
    const char *const *plugins; /* shared libraries that hold the net's `extern` functions */
    size_t plugin_count;
    int64_t max_firings;   /* in one instant; 0 for 50 million */
    size_t max_memory;     /* bytes for the tokens of one run; 0 for 1 GiB */
    const char *time_unit; /* what one unit of model time is, for date-times in `input`: "s", "min", "h" and so on */
    void (*note)(void *context, const char *text); /* is told what was passed over in `input`; may be NULL */
    void *note_context;
} LanEngineOptions;

/* Processes that share an experiment. Each calls with the same arguments, and each gets the whole result. */
typedef struct {
    int rank, size;
    /* Copies `length` bytes from the process `root` to all others. */
    void (*broadcast)(void *data, size_t length, int root);
} LanCluster;

#define LAN_UNTIL_STOP (-1.0)
#define LAN_WARMUP_AUTO (-1.0)

typedef struct {
    LanEngineOptions engine;
    double until, warmup;
    uint64_t seed;
    uint32_t replications; /* 0 for 1 */
    unsigned jobs;         /* threads; 0 for one on each core */
    double precision;      /* if not 0, runs on until each half-width is at most this share of its estimate */
    bool distributions;    /* keeps what lan_quantile and lan_histogram need */
    FILE *events, *trace;  /* CSV of the first replication's reaction and firings */
    /* Called now and then, by one thread at a time. Returning false ends the run with the results so far. */
    bool (*progress)(void *context, double share_done);
    void *context;
    const LanCluster *cluster;
    bool keep_going; /* in lan_run_all, a net whose run fails gets results with an `error`, and the others go on */
} LanRunOptions;

typedef struct LanDistribution LanDistribution;

/* Why a figure has no interval. */
typedef enum {
    LAN_DOUBT_NONE,
    LAN_DOUBT_SHORT,      /* too few entries, or too short a run for how slowly the figure changes */
    LAN_DOUBT_UNSETTLED,  /* an automatic warm-up left replications that still depend on their start */
    LAN_DOUBT_UNSTABLE,   /* a queue keeps growing */
    LAN_DOUBT_RARE,       /* it rests on a few events */
    LAN_DOUBT_UNSEEN,     /* there was no entry, or the value never changed */
    LAN_DOUBT_NOT_FINITE, /* a value was infinite or NaN */
    LAN_DOUBTS
} LanDoubt;
const char *lan_doubt_name(LanDoubt doubt);

/* A figure for which there is too little data is NaN. Half-widths are those of 95% intervals. */
typedef struct {
    const char *name;
    LanChannelKind kind;
    int64_t count;
    double rate, rate_half_width, mean, half_width, min, max;
    bool growing;                        /* a watched queue that kept growing, so that its mean is no steady state */
    const LanDistribution *distribution; /* if asked for; that of a watch is weighted by time */
    LanDoubt doubt, rate_doubt;          /* about the mean and the rate */
    bool unsettled;           /* replications have not reached a steady state; an interval is for the time measured */
    double needed_until;      /* about the length of run that would lift a doubt or settle, or NaN */
    double unseen_rate_bound; /* what was never seen begins at most at this rate, with 95% confidence; else NaN */
} LanChannelResult;

typedef struct {
    const char *name;
    int64_t tokens;
} LanStuck;

typedef struct {
    const LanChannelResult *channels;
    size_t channel_count;
    int64_t firings;
    uint32_t replications;
    double warmup, end;    /* `end` is that of the first replication */
    bool stopped;          /* by a `stop` condition */
    bool interrupted;      /* by `progress` */
    bool imprecise;        /* gave up before the precision was reached */
    bool short_warmup;     /* the run was too short for the steady state that an automatic warm-up seeks */
    double dead_since;     /* when the first replication came to a state in which nothing more can happen, or NaN */
    const LanStuck *stuck; /* where tokens were waiting then */
    size_t stuck_count;
    LanEngine engine;        /* the one in use at the end */
    const LanStuck *growing; /* where tokens kept piling up in the first replication, and how many were there */
    size_t growing_count;
    bool uncut;            /* an automatic warm-up left the run whole, since it ends by itself */
    const LanError *error; /* only with `keep_going`; there are no figures then */
} LanResults;

LanResults *lan_run(const LanNet *net, const LanRunOptions *options, LanError **error);
/* Runs several nets with common random numbers, sharing the cores among all of them, and fills `results`. */
bool lan_run_all(const LanNet *const *nets, size_t count, const LanRunOptions *options, LanResults **results,
                 LanError **error);
void lan_results_free(LanResults *results);

/* Within 0.4% of the true sample quantile. NaN without a distribution or values, or for a share outside 0 to 1. */
double lan_quantile(const LanDistribution *distribution, double share);

typedef struct {
    double from, to; /* `from` is included */
    int64_t count;   /* of entries; 0 for a watch */
    double share;    /* of all entries, or for a watch of the time */
} LanBin;

/* Fills at most `most` (at least 2) bins of one round width, and returns how many. */
size_t lan_histogram(const LanDistribution *distribution, LanBin *bins, size_t most);

/* A run that a program steps through. It must not outlive its net. */
typedef struct LanSimulation LanSimulation;

typedef struct {
    const char *channel;
    LanChannelKind kind;
    double value; /* NaN for an output */
} LanEntry;

/* The entries are valid until the next step. */
typedef struct {
    double time;
    const LanEntry *entries;
    size_t entry_count;
} LanInstant;

LanSimulation *lan_simulation_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error);
/* Runs the next instant. Returns false when there is none, or at an error. */
bool lan_simulation_step(LanSimulation *simulation, LanInstant *instant, LanError **error);
/* The tokens in a position or an activity, or a register's value (an array's first); NaN for any other name. */
double lan_simulation_read(const LanSimulation *simulation, const char *name);
void lan_simulation_free(LanSimulation *simulation);

/* ---- Verifying ---- */

typedef struct {
    LanEngineOptions engine;
    bool has_until; /* else each run goes as far as a budget of firings allows */
    double until;
    uint64_t seed;  /* the first */
    unsigned seeds; /* if not 0, just so many plain runs */
    LanLevel preserve;
    double effort;         /* a factor on the budget; 0 for 1 */
    bool ties;             /* every run has its draws coarsened */
    const LanSetting *map; /* a channel of the first net, and its name in the second */
    size_t map_count;
    double tolerance;    /* for LAN_DISTRIBUTION; 0 for 0.05 */
    uint64_t max_states; /* for LAN_TRACES; 0 for 2 million */
} LanVerifyOptions;

typedef enum { LAN_EQUIVALENT, LAN_DIFFERENT, LAN_INCONCLUSIVE } LanVerdictKind;
const char *lan_verdict_name(LanVerdictKind verdict);

/* The first difference. Values and times are exact, and so are text. */
typedef struct {
    const char *channel; /* NULL if the nets differ in how they end */
    const char *time;    /* NULL if the difference is not that of one run */
    uint64_t seed;
    const char *first, *second; /* what each net did */
    const char *input;          /* the generated arrivals as CSV, or NULL */
    bool ties;
    LanNames firings[2]; /* the last of each net */
} LanWitness;

/* At the level `exact`. */
typedef struct {
    size_t points; /* events and branches */
    LanNames uncovered;
    double seconds; /* spent in this net, over the same stretches of model time */
    size_t bytes;   /* of its largest state */
    LanEngine engine;
} LanNetReport;

typedef struct {
    LanVerdictKind verdict;
    LanLevel level;
    bool proved;      /* for all time, not only for what was compared */
    int64_t compared; /* entries; for LAN_TRACES, markings */
    unsigned runs;
    const char *reason; /* why it is inconclusive, or a remark on a difference; or NULL */
    LanWitness witness; /* if different */
    LanNetReport nets[2];
} LanVerdict;

/* Runs both nets side by side. An error in a run of the first is an error; in the second alone, a difference. */
LanVerdict *lan_verify(const LanNet *first, const LanNet *second, const LanVerifyOptions *options, LanError **error);
/* In words, for lan_text_free. */
char *lan_verdict_text(const LanVerdict *verdict, const char *first_name, const char *second_name);
void lan_verdict_free(LanVerdict *verdict);

/* ---- Debugging ---- */

/* A run that stops after each firing, and shows all of its state. It is interpreted. */
typedef struct LanStepper LanStepper;

/* Valid until the next step. */
typedef struct {
    const char *time; /* exact */
    double at;
    size_t element;
    const char *event; /* "fire", "start", "finish" or "arrive" */
    LanNames entries;  /* what it observed or put out, in words */
} LanFiring;

LanStepper *lan_stepper_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error);
/* The run of one of the two nets in which lan_verify, with these options, found the witness. */
LanStepper *lan_stepper_of_witness(const LanNet *const nets[2], int side, const LanVerifyOptions *options,
                                   const LanWitness *witness, LanError **error);
/* Returns false if nothing more happens up to `until`, which may be infinite, or at an error. */
bool lan_stepper_next(LanStepper *stepper, double until, LanFiring *firing, LanError **error);
/* The tokens in a position or an activity; -1 for any other element. */
int64_t lan_stepper_count(const LanStepper *stepper, size_t element);
/* A line for each of the first tokens or cells, or the value of a register or a gate; for lan_text_free. */
char *lan_stepper_contents(const LanStepper *stepper, size_t index, size_t most);
/* A line for each thing that keeps the event from firing; for lan_text_free. */
char *lan_stepper_why(const LanStepper *stepper, size_t element);
/* Reads a condition on the state, and returns its number for lan_stepper_holds; or -1. */
int lan_stepper_add_condition(LanStepper *stepper, const char *text, LanError **error);
bool lan_stepper_holds(const LanStepper *stepper, int condition);
void lan_stepper_free(LanStepper *stepper);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include "lanfold/syntax.h"

#endif
