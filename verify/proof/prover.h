/* A proof by induction that two nets react alike, for all seeds, arrivals and lengths of run.
 *
 * The state is made of *slots*, and the claim is that those with partners are equal in both nets. Each pair of elements
 * gives *goals*: from equal states they are enabled together and do the same. A slot whose goal fails is no longer
 * taken to be equal, and the proof goes on without it. It fails once that reaches the reaction, or when and what fires.
 *
 *   slots.c       the state, and its variables
 *   arithmetic.c  the operators, and draws.c the draws
 *   evaluation.c  expressions and statements
 *   firing.c      tests and firings
 *   goals.c       what must hold for a pair of elements
 *   invariants.c  what is true of all states that one net reaches; linear.c has that for counts
 *   passage.c     a queue that only one net has, and that tokens leave at once
 *   order.c       events that stand in another order
 *   doubts.c      from a goal that fails to a condition
 *   proof.c       the induction */
#pragma once

#include "analyzer/effects/uses.h"
#include "analyzer/values/ranges.h"
#include "verify/proof/proof.h"
#include "verify/proof/solver.h"

typedef enum {
    CLAIM_AT_LEAST,
    CLAIM_AT_MOST,
    CLAIM_PAST,     /* a time that is not after `now` */
    CLAIM_MODERATE, /* it grows no faster than a count of the firings */
    CLAIM_ASSUMED,  /* of all tokens in a holder: one of the net's assumptions */
} ClaimKind;

/* An invariant, or one that may yet turn out not to be. */
typedef struct {
    ClaimKind kind;
    Value bound;
    const Expression *assumed;
    bool is_refuted;
} Claim;

typedef struct Goal Goal;

/* A register; a stream's position; the count of a holder; or one attribute of all its tokens, in their order. */
typedef struct Slot {
    const Element *elements[2]; /* each null where that net lacks it */
    const Attribute *attributes[2];
    const char *stream;
    struct Slot *holder; /* of an attribute: the count */
    uint32_t number;

    bool differs, is_shuffled; /* the second says so of all attributes of a holder */
    const Goal *cause;         /* the failure that this goes back to, if it differs by one */
    bool is_wanted[2];         /* its claims have been made */
    VECTOR(Claim) claims[2];
} Slot;

/* A term that a counterexample can name. */
typedef struct {
    const char *label;
    Type type;
    Slot *slot;                 /* null for the clock and for draws */
    const Attribute *attribute; /* of the first net */
    double chance;              /* of a `bernoulli` draw, if that is known */
    Operator law;               /* of a draw */
} Variable;

typedef struct LinearTruths LinearTruths;

typedef struct {
    const Counterparts *counterparts;
    Arena *arena;
    const Uses *uses[2];
    double seconds;
    Solver *solver; /* null until it is needed */

    GHashTable *slots, *stream_slots;
    GHashTable *variables; /* by term */
    GHashTable *tainted;   /* the first net's elements that have a slot which differs */
    const bool *flow_inputs[2];
    const Ranges *ranges[2];
    const LinearTruths *linear[2];

    const Element *passage;
    int passage_side;
    Elements passage_takers; /* in order */
} Prover;

typedef enum { GOAL_OF_STATE, GOAL_OF_ORDER, GOAL_OF_DELAY, GOAL_OF_SAFETY, GOAL_OF_BEHAVIOUR } GoalKind;

struct Goal {
    GoalKind kind;
    Slot *slot; /* for the first two kinds: which stays equal, or whose tokens stay in the same order */
    const char *subject, *what;
    Term premise, conclusion;
    const struct Encoding *encoding;
    const Slot *needed; /* if it says no more than that this is equal */
};

/* Terms that belong together, and what is known of their variables. */
typedef struct Encoding {
    Prover *prover;
    Solver *solver;
    bool is_solo;         /* of one net alone, so that nothing is taken to be equal */
    bool has_exact_reals; /* or else only a little is known of their arithmetic, which is far quicker */
    bool uses_reals;
    Terms facts;
    GHashTable *stated; /* the facts, and the variables that they have been stated for */
    VECTOR(Goal) goals;
} Encoding;

/* By attribute index. */
typedef Term *SymbolicToken;

typedef struct {
    const Element *position;
    Term count;
    SymbolicToken token;
} Transfer;

typedef VECTOR(Transfer) Transfers;

/* A register, a stream's position or a channel's entries, as code has changed it. */
typedef struct {
    const Element *variable;
    const char *stream;
    const Channel *channel;
    Term term;
} Change;

/* One value that a cell is given; null if it is not known. */
typedef struct {
    const Element *variable;
    Term path, value;
} Assignment;

/* A way through the code of one net. All branches are taken, each under its condition. */
typedef struct {
    Encoding *encoding;
    Solver *solver;
    int side;
    const Net *net;
    Term path;        /* on which what is being looked at is run */
    Term fails;       /* the run has met an error. Where that is not known exactly, it is an unknown term */
    Term is_stranded; /* a token is left in the passage */
    bool is_acting;   /* the flows have been advanced */
    bool is_midway;   /* some of a firing's tokens have moved, so the counts are no marking */

    SymbolicToken token;
    Transfers taken, put;
    GHashTable *locals;
    VECTOR(Change) changes;
    VECTOR(Assignment) assignments;
    int64_t turns; /* of the loops that have been unrolled */
} Trace;

static inline const Legend *legend_of(const Trace *trace) {
    return &trace->encoding->prover->counterparts->legends[trace->side];
}

/* How much further from zero a moderate value may get with each firing. */
enum { MODERATE_GROWTH = 64 };
#define FIRST_MODERATION (INT64_C(1) << 40)

/* slots.c */
/* `attribute` may be null. */
Slot *slot_of(Prover *prover, int side, const Element *element, const Attribute *attribute);
Slot *stream_slot(Prover *prover, const char *stream);
bool is_equal(const Slot *slot);
/* Or, for a holder that `is_shuffled`, only the attributes of its tokens. */
void let_differ(Prover *prover, Slot *slot, bool is_shuffled, const Goal *cause);
const Goal *cause_of(const Slot *slot);
/* One that the term reads, with a cause if any has one; or null. */
const Slot *unequal_slot_in(const Prover *prover, Term term);
bool is_unchanging(const Prover *prover, int side, const Element *variable);

/* Null if there is no solver. */
Encoding *encoding_new(Prover *prover);
void state_fact(Encoding *encoding, Term fact);
Trace trace_new(Encoding *encoding, int side);
/* Gives it a name, and the range of its type. */
Term name_variable(Encoding *encoding, Term term, Variable variable);
/* These give the state before the firing. */
Term clock_term(Trace *trace, Operator op);
Term moderation_term(Trace *trace);
Term register_term(Trace *trace, const Element *variable);
Term cell_term(Trace *trace, const Element *array, Term cells, Term index);
Term count_term(Trace *trace, const Element *holder, const char *role);
Term stream_term(Trace *trace, const char *stream);
/* One of the holder's tokens, if `exists`. Those with the same role are the same. */
SymbolicToken token_term(Trace *trace, const Element *holder, const char *role, Term exists);
SymbolicToken zero_token(Trace *trace);

/* arithmetic.c */
void fail_if(Trace *trace, Term condition);
void state_if(Trace *trace, Term premise, Term conclusion);
/* Whether the function of that name fails on these arguments. */
Term unknown_failure(Trace *trace, const char *name, const Term *arguments, uint32_t count);
Term is_finite(Solver *solver, Term real_term);
Term apply_primitive(Trace *trace, Primitive primitive, Type result, Term first, Term second);
/* The result of a function that is not looked into, which may fail if `may_fail`. */
Term apply_unknown(Trace *trace, const char *name, Type result, const Term *arguments, uint32_t count, bool may_fail);
/* As a real, if the partner of the channel has another kind of number. */
Term as_reported(Trace *trace, const Channel *channel, Term value);
Term look_up(Trace *trace, const Table *table, const Term *indices, uint32_t count);

/* draws.c: with its stream's position and then its parameters. `table` may be null. */
Term apply_draw(Trace *trace, Operator op, const Table *table, const char *stream, const Term *arguments,
                uint32_t count);

/* evaluation.c */
Term evaluate(Trace *trace, const Expression *node);
/* Null stands for true. */
Term evaluate_condition(Trace *trace, const Expression *node);
/* Moves the stream on. */
Term evaluate_draw(Trace *trace, Operator op, const Table *table, const char *stream, const Expression *const *operands,
                   uint32_t count);
void execute(Trace *trace, Block block);
/* Of a register, a stream or a channel, after what has been run so far. */
Term present_value(Trace *trace, Change subject);
SymbolicToken head_of(Trace *trace, const Element *position);

/* firing.c */
/* What a `where` or an `until` makes of any one token. */
typedef struct {
    const Element *holder;
    Term path, passes, fails;
    Term key; /* null unless it picks by one */
} Trying;

typedef struct {
    const Element *partner; /* given: the other net's event, which is taken to pick the same tokens; or null */
    Term share;             /* its weight or its rate, if it has one */
    VECTOR(Trying) tryings;
} Enabling;

/* Both tests leave the path at where they pass. */
void test_taking(Trace *trace, const Element *event, Enabling *enabling);
void test_finish(Trace *trace, const Element *activity, Enabling *enabling);
/* After the test. A start puts its token into the activity. */
void fire(Trace *trace, const Element *event, bool start);
/* In ticks. */
Term delay_term(Trace *trace, const Element *event);
Term total_moved(Trace *trace, Transfers transfers, const Element *position);
/* The attribute of the first token that is put there, if any is. */
Term attribute_put(Trace *trace, const Element *position, const Attribute *attribute);

/* goals.c: each adds to the encoding. */
void add_element_goals(Encoding *encoding, const Element *element);
void add_watch_goals(Encoding *encoding, const Channel *watch);
void add_stop_goals(Encoding *encoding);
/* The states in which it does not hold. */
Term failure_of(const Goal *goal);

/* invariants.c */
/* Of the initial token with that number, if they are listed; else zero. */
Value initial_attribute(const Element *holder, uint32_t token, const Attribute *attribute);
/* Finds what is true of the slots that the term reads. Returns whether any was looked at for the first time. */
bool find_invariants(Prover *prover, Term term);
bool find_own_invariants(Prover *prover, int side, Term term);
/* States those for a value of the slot, where it `exists`. `token` is given for a count. */
void state_invariants(Trace *trace, const Slot *slot, Term value, SymbolicToken token, Term exists);

/* linear.c */
const LinearTruths *linear_truths(const Net *net, Arena *arena);
/* Those that the holder's count is part of. */
void state_linear_truths(Trace *trace, const LinearTruths *truths, const Element *holder);
int64_t token_bound(const LinearTruths *truths, const Element *holder);

/* passage.c */
/* Tries the one queue that the claim names, or else the only one that could be a passage. */
void choose_passage(Prover *prover, const char *claimed);
bool is_passage_taker(const Prover *prover, int side, const Element *event);
/* Lets its takers act on what has been put into it. */
void empty_passage(Trace *trace);

/* order.c */
/* Null if the order of the events makes no difference, and else why it may. */
const char *why_order_matters(Prover *prover);

/* doubts.c */
Doubt describe_doubt(const Goal *goal, Arena *arena);
/* Whether it fails only where some number is large or some draw is rare. */
bool fails_only_rarely(const Goal *goal);
/* Whether it fails so plainly that runs can judge it: by constant delays that differ, or by one stream that is drawn
 * from under two laws, which the solver cannot relate. */
bool is_left_to_runs(const Goal *goal);

/* proof.c: of two events of one net, which may be the same. */
bool are_never_enabled_together(Prover *prover, int side, const Element *first, const Element *second);
