/* The rules, and the optimizer that applies them. Part of <lanfold.h>. */
#ifndef LANFOLD_OPTIMIZE_H
#define LANFOLD_OPTIMIZE_H

#include "net.h"

LAN_BEGIN_DECLARATIONS

/* The equivalences that a rule can keep. LAN_DIVERGENCE is LAN_TRACES, and also keeps after which sequences the net can
 * deadlock, and after which it can fire silently without end. */
typedef enum { LAN_EXACT, LAN_DISTRIBUTION, LAN_TRACES, LAN_DIVERGENCE, LAN_LEVELS } LanLevel;
const char *lan_level_name(LanLevel level);
/* Whether it is one of the two levels for place/transition nets. */
bool lan_level_ignores_time(LanLevel level);

typedef struct {
    const char *name;
    LanLevel level; /* the one that it belongs to; lan_rule_keeps tells of the others */
    const char *summary, *condition;
} LanRule;

/* NULL past the last. */
const LanRule *lan_rule(size_t index);
/* Whether that rule may be used at the level. */
bool lan_rule_keeps(size_t index, LanLevel level);

/* What the optimizer goes by. For size it never raises S; for speed it does where that makes a run faster. */
typedef enum { LAN_FOR_SIZE, LAN_FOR_SPEED } LanGoal;

typedef struct {
    const char *rule;
    const char *subject; /* the element that it was applied at; NULL for the whole net */
    LanNames elements;   /* those that it changed or removed */
    double change;       /* in S; NaN unless explained, and late in a long optimization of a large net */
    const char *emptied; /* a queue that is gone because its takers were fused into its feeders; or NULL */
} LanStep;

typedef struct {
    LanLevel preserve;
    /* Leaves out the rules that join delays, so that the result suits the fixed-step clock, which rounds up each stay
     * on its own. What the rules of LAN_DISTRIBUTION make refuses that clock all the same. */
    bool fixed_step;
    bool explain;      /* works out each step's change in S, and the obstacle */
    bool rewrite_only; /* without time: leaves out the rules that explore the net or settle its deadlocks */
    LanGoal goal;
    bool may_add_errors; /* for speed: code that might fail runs ahead too. The caller runs the original if the result
                            fails */
    /* Is shown the net before the first step, with NULL, and after each. To keep or use it, make a copy. May be NULL.
     */
    void (*show_step)(void *context, const LanNet *net, const LanStep *step);
    void *context;
} LanOptimizeOptions;

/* Owns its net. */
typedef struct {
    LanNet *net;
    const LanStep *steps;
    size_t step_count;
    const char *obstacle;       /* what stopped each large fold that a rule had in sight, a line for each; or NULL */
    LanOptimizeOptions options; /* that it was made with */
} LanOptimized;

/* Applies rules until none helps. On the channels that the net keeps, the result is equivalent at the level
 * `preserve`; lan_optimize_checked also tests that. */
LanOptimized *lan_optimize(const LanNet *net, const LanOptimizeOptions *options, LanError **error);
void lan_optimized_free(LanOptimized *optimized);

/* Applies rules one at a time, to a copy of the net with its parameters bound and its dropped channels gone. */
typedef struct LanRewriter LanRewriter;
LanRewriter *lan_rewriter_new(const LanNet *net);
/* From now on, the rules of LAN_TRACES apply only where they keep LAN_DIVERGENCE. */
void lan_rewriter_keep_divergence(LanRewriter *rewriter);
/* If the rule declines, the error says why. Without an element, it is applied to the whole net or wherever it can be.
 */
bool lan_rewriter_apply(LanRewriter *rewriter, const char *name, const char *subject_name, LanError **error);
/* Frees the rewriter and returns the net as it stands. */
LanNet *lan_rewriter_finish(LanRewriter *rewriter);

LAN_END_DECLARATIONS

#endif
