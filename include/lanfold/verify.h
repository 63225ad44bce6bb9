/* Comparing two nets. Part of <lanfold.h>. */
#ifndef LANFOLD_VERIFY_H
#define LANFOLD_VERIFY_H

#include "optimize.h"
#include "run.h"

LAN_BEGIN_DECLARATIONS

typedef struct {
    LanEngineOptions engine;
    bool has_until; /* else each run goes as far as a budget of firings allows */
    double until;
    uint64_t seed;  /* the first */
    unsigned seeds; /* if not 0, just so many plain runs */
    LanLevel preserve;
    double effort;         /* a factor on the budget; 0 for 1 */
    bool ties;             /* every run has its draws coarsened */
    const LanSetting *map; /* a channel, element, attribute or stream of the first net, and its name in the second */
    size_t map_count;
    double tolerance;     /* for LAN_DISTRIBUTION; 0 for 0.05 */
    uint64_t max_states;  /* 0 for 2 million at LAN_TRACES, and for 100,000 at LAN_DISTRIBUTION */
    bool second_may_fail; /* an error of the second net ends that run, and is no difference */
    bool same_chain;      /* for LAN_DISTRIBUTION: it is a difference if the lumped Markov chains are not the same */
    bool sampled;         /* for LAN_EXACT: tries no proof by induction, and accepts on runs alone */
    bool by_name_only;    /* pairs nothing by structure, so a stream that is renamed is another */
    bool hasty;           /* for LAN_DISTRIBUTION: rare figures that show no difference get no further runs */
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

/* Something of the first net, and what stands for it in the second. */
typedef struct {
    const char *kind; /* "queue", "activity" and so on; or "attribute", "stream", "watch" */
    const char *names[2];
    const char *texts[2]; /* NULL unless they differ in more than names */
} LanPair;

/* What a verdict is about. */
typedef struct {
    const LanSetting *parameters; /* of either net, with their values */
    size_t parameter_count;
    double step;            /* of the fixed-step clock; 0 for the next-event clock */
    double longest_time;    /* that a run reached */
    int64_t longest_tokens; /* the most entries that one channel had in a run */
    unsigned failed_runs;   /* that ended in an error of the first net, with generated arrivals or forced ties */
    const char *failure;    /* the first of those errors; or NULL */
    /* These are filled by lan_verify_models. Each value is written NAME=VALUE. */
    LanNames settings;            /* the values that this verdict is for, where they are not those of the models */
    LanNames agreeing, differing; /* other values that were tried */
} LanScope;

typedef struct {
    LanVerdictKind verdict;
    LanLevel level;
    bool proved;      /* for all time, not only for what was compared */
    int64_t compared; /* entries; for LAN_TRACES, markings; where Markov chains decide, their states */
    unsigned runs;
    const char *reason; /* why it is inconclusive, or a remark on the verdict; or NULL */
    LanWitness witness; /* if different */
    LanNetReport nets[2];
    double seconds;       /* that the check took */
    const char *proof;    /* at LAN_EXACT, how it was proved: "text", "induction", "recurrence" or "steps"; or NULL */
    const LanPair *pairs; /* at LAN_EXACT: those that have other names or another text */
    size_t pair_count;
    LanScope scope;
} LanVerdict;

/* Runs both nets side by side. An error in a run of the first is an error; in the second alone, a difference. */
LanVerdict *lan_verify(const LanNet *first, const LanNet *second, const LanVerifyOptions *options, LanError **error);

typedef struct {
    bool any;       /* a difference at another value of a shared parameter counts */
    LanNames sweep; /* as for lan_sweep_parse; a difference at any point counts */
} LanParameterOptions;

/* Reads and verifies two models, and then tries other values of the parameters that they share. `parameters` may be
 * NULL. `nets` gets those that the verdict is about, for lan_net_free. */
LanVerdict *lan_verify_models(const LanModel models[2], const LanVerifyOptions *options,
                              const LanParameterOptions *parameters, LanNet *nets[2], LanError **error);
/* In words, for lan_text_free. */
char *lan_verdict_text(const LanVerdict *verdict, const char *first_name, const char *second_name);
void lan_verdict_free(LanVerdict *verdict);

/* What two nets cost, by the verdict on them. */
typedef struct {
    double complexity[2];
    bool measured; /* the verdict's seconds and bytes can be compared */
    bool improves; /* the second takes less time or memory, and no more of the other */
} LanCosts;

bool lan_costs(const LanNet *first, const LanNet *second, const LanVerdict *verdict, LanCosts *costs, LanError **error);

LAN_END_DECLARATIONS

#endif
