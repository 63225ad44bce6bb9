/* The one account of what an element reads, writes and draws. Uses, footprints, relevance, liveness, the graph and the
 * engine's wake lists all follow from it, so a new operator or clause is described here and nowhere else. */
#pragma once

#include "model/walk.h"

/* A transition, or the start or the finish of an activity. */
typedef struct {
    Element *event;
    bool start;
} Phase;

typedef VECTOR(Phase) Phases;

static inline bool same_phase(Phase a, Phase b) { return a.event == b.event && a.start == b.start; }
static inline bool takes_tokens(Phase phase) { return phase.start || phase.event->kind == ELEMENT_TRANSITION; }
static inline Block *phase_block(Phase phase) { return phase.start ? &phase.event->start : &phase.event->finish; }
/* What follows the event's name in that of the phase. */
static inline const char *phase_suffix(Phase phase) {
    if (phase.event->kind == ELEMENT_TRANSITION) return "";
    return phase.start ? ".start" : ".finish";
}

/* The phase in which the event takes its tokens, and the one in which it puts them. */
static inline Phase taking_phase(Element *event) { return (Phase){event, event->kind == ELEMENT_ACTIVITY}; }
static inline Phase putting_phase(Element *event) { return (Phase){event, false}; }

/* A draw writes its stream, and an observation its channel. */
typedef enum { ACCESS_READ, ACCESS_TAKE, ACCESS_PUT, ACCESS_WRITE } Access;

typedef enum {
    OF_NOTHING,
    OF_TOKENS, /* of a position or an activity: their number, and the `attribute` of the first or the taken one if that
                  is set */
    OF_RIPE_TOKENS, /* of an activity */
    OF_REGISTER,    /* or of one of its cells */
    OF_GATE,
    OF_ATTRIBUTE, /* of the working token, or of one that a search tries */
    OF_LOCAL,
    OF_CLOCK,
    OF_GRID,
    OF_STREAM,
    OF_CHANNEL,
} Subject;

/* Where in its element an effect stands. */
typedef struct {
    Role role; /* unless it is in a statement */
    const Statement *statement;
    bool at_start; /* of an activity */
    bool in_gate;  /* in the condition of a gate that the element reads */
} Origin;

typedef struct {
    Access access;
    Subject subject;
    Element *element;
    union {
        const Attribute *attribute;
        const Local *local;
        const char *stream;
        const Channel *channel;
    };
    const Expression *node; /* that reads, draws or is assigned; null for the effects of arcs and the like */
    Origin origin;
} Effect;

typedef struct {
    void (*visit)(void *context, const Effect *effect);
    void *context;
    bool enters_gates; /* or else a gate is only read, and has effects of its own */
} EffectVisitor;

/* That of the node alone, without its operands. */
Effect effect_of_node(const Expression *node);

/* The expression may be null. */
void visit_expression_effects(const Expression *expression, EffectVisitor visitor);
/* Not those of the statements inside it. What it reads comes first. */
void visit_statement_effects(const Statement *statement, EffectVisitor visitor);
/* Clauses, then statements, then arcs. An activity's start puts into the activity, and its finish takes from it. */
void visit_effects(const Element *element, EffectVisitor visitor);
/* The last of those three alone: the moves of tokens, and what picks them or their taker. */
void visit_arc_effects(const Element *event, EffectVisitor visitor);
/* Those of the watches that are kept, and of the `stop` conditions. */
void visit_net_effects(const Net *net, EffectVisitor visitor);

/* Whether the effect of this element helps to decide whether or when it fires. */
bool is_in_test(const Element *element, const Effect *effect);
/* Whether it matters to the phase's enabling which tokens are there, and not only how many. */
bool test_reads_token(Phase phase);

static inline bool is_move(const Effect *effect) {
    return effect->access == ACCESS_TAKE || effect->access == ACCESS_PUT;
}

/* Whether it is a move of an activity into or out of itself, which stands for no arc. */
static inline bool is_stay(const Effect *effect) { return is_move(effect) && !is_position(effect->element); }
