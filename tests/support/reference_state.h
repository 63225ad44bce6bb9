/* What the files of the reference interpreter share. */
#pragma once

#include "tests/support/reference.h"

#include <setjmp.h>

/* Its attributes by index. A token that stands in a list is never changed. */
typedef Value *Token;

typedef struct {
    Token token;
    Value key;   /* in a queue with `by` */
    int64_t due; /* in an activity */
} Held;

typedef VECTOR(Held) Line;

/* Each kind of element uses its own few fields. */
typedef struct {
    Line tokens;  /* of a position, the first to be taken first; of an activity, the ripe ones as they ripened */
    Line staying; /* the other tokens of an activity, as they started */
    bool paused;
    bool has_timer;
    int64_t due;
    double rate; /* at which the timer was drawn */
    Value *cells;
} ElementState;

typedef struct {
    bool reported;
    Value value;
} LastEntry;

typedef struct {
    int64_t time;
    const Element *input;
    Token token;
} Arrival;

typedef struct {
    Arena *arena;
    const Net *net;
    ReferenceOptions options;
    Elements events; /* in order */
    VECTOR(Arrival) arrivals;
    uint32_t arrived;

    ElementState *states; /* by element id */
    LastEntry *watches;   /* by channel id */
    GHashTable *streams, *locals, *means;
    int64_t now, grid_time, flowed_until;
    int64_t lag;         /* how far `now` lies back, for a flow that is evaluated on its way here */
    int64_t next_change; /* the first tick at which a comparison with `now` that was just made may come out otherwise */
    bool keeps_times;    /* the value at hand is to be stored or waited for, and not just compared or observed */
    const struct Move *move; /* that is being tested or made: `taken` reads its picks */

    int64_t work_in_instant;
    GString *entries;
    ReferenceRun result;
    jmp_buf ending;
} Reference;

static inline ElementState *state_of(const Reference *run, const Element *element) { return &run->states[element->id]; }

/* Ends the run unless the condition holds. */
static inline void require(Reference *run, bool condition, Fault fault) {
    if (condition) return;
    run->result.fault = fault;
    longjmp(run->ending, 1);
}

static inline Token blank_token(Reference *run) { return NEW_ARRAY(run->arena, Value, run->net->attributes.count + 1); }

static inline int64_t tokens_in(const Reference *run, const Element *holder) {
    return (int64_t)state_of(run, holder)->tokens.count + state_of(run, holder)->staying.count;
}

static inline Held take_out(Line *line, uint32_t index) {
    Held taken = line->items[index];
    line->count--;
    for (uint32_t i = index; i < line->count; i++) line->items[i] = line->items[i + 1];
    return taken;
}

/* reference_expressions.c */
Value reference_value(Reference *run, const Expression *node, Token token);
/* The same, for a value that is stored or waited for. */
Value reference_kept_value(Reference *run, const Expression *node, Token token);
/* The register, cell, attribute or variable that the node names. The index is that of a cell. */
Value *reference_variable(Reference *run, const Expression *node, int64_t index, Token token);
/* When a `delay` or an `after` that begins now ends. */
int64_t reference_due(Reference *run, const Expression *delay, Token token);

/* A condition that was not given holds. */
static inline bool holds(Reference *run, const Expression *condition, Token token) {
    return !condition || reference_value(run, condition, token).integer;
}

static inline double as_real(const Reference *run, Value value, Type type) {
    return type == TYPE_TIME && value.integer == NEVER ? INFINITY : value_as_real(value, type, run->net->resolution);
}

static inline double real_value(Reference *run, const Expression *node, Token token) {
    return as_real(run, reference_value(run, node, token), node->type);
}

/* reference_draws.c */
Value reference_draw(Reference *run, const Expression *node, const Value *parameters);
/* An index, each as likely as its weight. */
uint32_t reference_choice(Reference *run, const char *stream, const Value *weights, uint32_t count);
/* In ticks. */
int64_t reference_wait(const Reference *run, double exponential, double rate);
int64_t reference_due_at_rate(Reference *run, const char *stream, double rate);

/* reference_firing.c */
typedef enum { PHASE_FIRE, PHASE_START, PHASE_FINISH } Phase;

typedef struct {
    const Element *holder;
    uint32_t index;
} Pick;

/* An enabled event, and what it would do. */
typedef struct Move {
    const Element *event;
    Phase phase;
    Token token; /* the working token */
    VECTOR(Pick) picks;
    int64_t *copies; /* for each `to` arc; a late one has none until the statements have run */
    double weight, rate;
} Move;

bool reference_enabled(Reference *run, const Element *event, Phase phase, Move *move);
void reference_fire(Reference *run, const Move *move);
void reference_put(Reference *run, const Element *position, Token token);
void reference_stay(Reference *run, const Element *activity, Token token);
/* `values` is a token for an output, and else one value. */
void reference_report(Reference *run, const Channel *channel, const Value *values);

/* reference_flows.c */
void reference_flow(Reference *run);
bool reference_flows_read(const Reference *run, const Element *element);
bool reference_disturbs_flows(const Reference *run, const Move *move);
