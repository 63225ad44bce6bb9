/* A lowered net: routines of instructions over words, and for each way that a routine can end, the routines that must
 * look again. Routines that differ only in the words that they work on share their code, a shape, and each has a record
 * of where its own words are. Back ends run this and know nothing of nets. */
#pragma once

#include "engine/program/instructions.h"
#include "model/net.h"

/* An index into the machine's words. */
typedef uint32_t Word;

/* Real and time constants count as state, so that one compiled program serves every value of such a parameter. */
typedef enum { WORD_IS_STATE, WORD_IS_TEMPORARY, WORD_IS_CONSTANT } WordUse;

/* The word is the record's field `base`, plus `offset`. */
typedef struct {
    uint32_t base, offset;
} Operand;

/* A jump counts from the start of the shape, a site from the routine's first, and a slot is a field of the record. */
typedef struct {
    Opcode op;
    int32_t n;
    Operand d, a, b, c;
    uint32_t site;
    uint32_t rescue; /* if not 0, where a fault jumps to instead of ending the run */
} Operation;

typedef struct {
    RoutineKind kind;
    uint32_t first, count; /* of its steps */
    uint32_t outcomes;     /* besides 0, which wakes nothing */
    Opcode *exits;         /* by outcome */
    uint32_t fields;
    uint32_t example;     /* the record of one of its routines */
    bool *varies;         /* by field: whether that differs among them */
    bool is_wide;         /* it moves tokens along so many arcs that compiling it would not pay */
    bool wakes_by_number; /* its outcomes do not say all that it wakes */
} Shape;

/* A log entry's tag is a channel's id, or for a firing minus one minus (twice the element's id, plus one for a start).
 */
static inline int64_t firing_tag(const Element *event, bool start) { return -1 - (2 * (int64_t)event->id + start); }

static inline const Element *firing_event(const Net *net, int64_t tag) { return net->elements.items[(-1 - tag) / 2]; }

static inline const char *firing_word(const Net *net, int64_t tag) {
    return firing_event(net, tag)->kind == ELEMENT_TRANSITION ? "fire" : (-1 - tag) % 2 ? "start" : "finish";
}

/* The index of the event's first arc from a position that it takes from. */
static inline uint32_t arc_from(const Element *event, const Element *position) {
    uint32_t arc = 0;
    while (event->from.items[arc].position != position) arc++;
    return arc;
}

typedef struct {
    const char *name;
    Word header, grain; /* the second, if not 0, coarsens the draws of a program that is being checked */
} StreamWords;

/* A word that is set once an event has fired, or a branch has been taken. */
typedef struct {
    Word word;
    const Element *event; /* or what else holds the expression: a watch or a `stop` is a gate outside the net */
    const char *suffix;
    uint32_t line; /* of a branch */
} CoverageMark;

typedef VECTOR(const Attribute *) Attributes;

/* Where some tokens are kept. */
typedef struct {
    enum { HOLDING_WORDS, HOLDING_RING, HOLDING_INDEX, HOLDING_SCHEDULE } kind;
    const Element *owner;
    Word count, header;
    Attributes stored;
} Holding;

typedef enum {
    NO_SERVER,
    TOO_FEW_TOKENS,
    NO_TOKEN_PASSES, /* a `where` or an `until` */
    NO_PARTNERS,
    CLAUSE_IS_ZERO, /* or false */
    NO_ROOM,
    NO_RIPE_TOKEN,
} HindranceKind;

/* One way in which a test can fail. */
typedef struct {
    HindranceKind kind;
    const Element *holder;
    const char *keyword;
    const Expression *clause;
    Word found;  /* set if it has */
    Word needed; /* for TOO_FEW_TOKENS: how many */
} Hindrance;

/* A shared routine that makes the test of one phase, changes nothing, and leaves word of what failed. */
typedef struct {
    uint32_t routine;
    VECTOR(Hindrance) hindrances;
    Word faulted;              /* set if a clause could not be worked out */
    Word token;                /* the attributes of the working token, if there was one */
    Word *taken;               /* by `from` arc: those of its token, if the test reads them; else 0 */
    Word is_paused, has_timer; /* 0 where the event cannot pause, or is no timed transition */
} Inquiry;

/* A sweep makes the finishes that are due before the first of these times. It raises the second to the last that it has
 * made, and lowers the third to the first that it leaves. */
enum { SWEEP_BEFORE, SWEEP_LATEST, SWEEP_NEXT, SWEEP_WORDS };

typedef struct {
    Arena *arena;
    const Net *net;
    VECTOR(Value) words; /* as a run starts, but for the seed */
    VECTOR(uint8_t) uses;
    VECTOR(Operation) code;
    VECTOR(Shape) shapes;
    Numbers records;
    VECTOR(const Location *) sites;
    uint32_t routine_counts[ROUTINE_KINDS];
    Numbers needs; /* by check: one more than the id of a position without whose tokens it does nothing, or 0 */
    Layout layout;
    VECTOR(StreamWords) streams;
    VECTOR(CoverageMark) marks; /* only if it is being checked */
    VECTOR(Holding) holdings;   /* the same, and only if it is traced too or draws nothing */
    Inquiry *inquiries;         /* if it is checked and traced: at twice an element's id, plus one for a start */
    Word *tallies;              /* by channel id */
    Word *counts;   /* by element id: the number of tokens in a position or an activity, or a register's first cell */
    int32_t *slots; /* by element id: the timer of an activity or a timed transition */
    uint32_t last_setup;  /* the checks up to this one put the initial tokens in place */
    bool races;           /* vector lanes draw for it, beside its streams */
    Numbers sweeps;       /* the shared routines that catch up with the activities that trail */
    Word sweeping;        /* the words that those have in common */
    int32_t arrival_slot; /* -1 if the net has no inputs */
} Program;

typedef struct {
    /* For activity scanning: every change wakes every routine, and every shortcut in storing tokens is left out. */
    bool plain;
    bool trace;       /* logs each firing with its token */
    bool checking;    /* keeps digests and coverage, and can coarsen its draws */
    bool counts_only; /* for moves.h: firings move tokens and do nothing else */
    bool asks;        /* for jumps.h: what questions.h lists is left to the one who runs it */
    bool trails;      /* for trailers.h: the entries of different channels need not be logged in order of time */
} LoweringOptions;

static inline const uint32_t *program_record(const Program *program, RoutineKind kind, uint32_t routine) {
    return find_record(program->records.items, &program->layout, kind, routine);
}

/* The net must outlive the program. */
Program *program_lower(const Net *net, LoweringOptions options);
void program_free(Program *program);
