/* A lowered net: routines of instructions over words, and for each way that a routine can end, the routines that must
 * look again. Back ends run this and know nothing of nets. */
#pragma once

#include "engine/instructions.h"
#include "model/net.h"

/* An index into the machine's words. */
typedef uint32_t Word;

/* Real and time constants count as state, so that one compiled program serves every value of such a parameter. */
typedef enum { WORD_IS_STATE, WORD_IS_TEMPORARY, WORD_IS_CONSTANT } WordUse;

typedef struct {
    Opcode op;
    int32_t n;
    Word d, a, b, c;
} Instruction;

typedef struct {
    uint32_t first, count;
} Span;

typedef struct {
    Span code, outcomes;
} Routine;

/* Outcome 0, which every routine has, wakes nothing. A long list of wakes is shared by the outcomes that need it. */
typedef VECTOR(Span) Outcome;

/* A log entry's tag is a channel's id, or for a firing minus one minus (twice the element's id, plus one for a start).
 */
static inline int64_t firing_tag(const Element *event, bool start) { return -1 - (2 * (int64_t)event->id + start); }

static inline const Element *firing_event(const Net *net, int64_t tag) { return net->elements.items[(-1 - tag) / 2]; }

static inline const char *firing_word(const Net *net, int64_t tag) {
    return firing_event(net, tag)->kind == ELEMENT_TRANSITION ? "fire" : (-1 - tag) % 2 ? "start" : "finish";
}

typedef struct {
    const char *name;
    Word header, grain; /* the second, if not 0, coarsens the draws of a program that is being checked */
} StreamWords;

/* A word that is set once an event has fired, or a branch has been taken. */
typedef struct {
    Word word;
    const Element *event;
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

typedef struct {
    Arena *arena;
    const Net *net;
    VECTOR(Value) words; /* as a run starts, but for the seed */
    VECTOR(uint8_t) uses;
    VECTOR(Instruction) code;
    VECTOR(const Location *) sites; /* by instruction */
    VECTOR(Routine) routines[ROUTINE_KINDS];
    VECTOR(Outcome) outcomes;
    VECTOR(Wake) wakes;
    Layout layout;
    VECTOR(StreamWords) streams;
    VECTOR(CoverageMark) marks;
    VECTOR(Holding) holdings; /* these two only if it is being checked */
    Word *tallies;            /* by channel id */
    Word *counts; /* by element id: the number of tokens in a position or an activity, or a register's first cell */
    int32_t arrival_slot; /* -1 if the net has no inputs */
} Program;

typedef struct {
    /* For activity scanning: every change wakes every routine, and every shortcut in storing tokens is left out. */
    bool plain;
    bool trace;    /* logs each firing with its token */
    bool checking; /* keeps digests and coverage, and can coarsen its draws */
} LoweringOptions;

/* The net must outlive the program. */
Program *program_lower(const Net *net, LoweringOptions options);
void program_free(Program *program);
