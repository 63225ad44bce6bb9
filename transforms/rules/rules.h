/* The rules. Each is one file under rules/ and one row of the table in rules.c. */
#pragma once

#include "transforms/optimizer/rewrite.h"

/* What a rule is tried at: a bit for each kind of element, and one for the net as a whole, when the subject is null. */
enum {
    AT_POSITIONS = 1 << ELEMENT_PLACE | 1 << ELEMENT_QUEUE,
    AT_TRANSITIONS = 1 << ELEMENT_TRANSITION,
    AT_ACTIVITIES = 1 << ELEMENT_ACTIVITY,
    AT_EVENTS = AT_TRANSITIONS | AT_ACTIVITIES,
    AT_ELEMENTS = (1 << LAN_ELEMENT_KINDS) - 1,
    AT_NET = 1 << LAN_ELEMENT_KINDS,
};

typedef struct {
    LanRule facts;
    RuleFunction *apply;
    unsigned subjects;
    Measure lowers; /* each step lowers this, or a measure before it */
    bool may_raise_complexity;
    bool is_for_size, is_for_speed; /* the optimizer tries it only for that goal */
    bool waits;                     /* for the other rules to finish, since they may give it more to work on */
    bool adds_delays;               /* so it is not exact on the fixed-step clock, which rounds each stay on its own */
    bool moves_events;              /* which is right only while the ports behave as they do when the net runs alone */
    bool keeps_traces;              /* a rule of the level `exact` that serves the level `traces` too */
    bool keeps_divergence;          /* it serves that level too. Its file says why, or on what further condition */
    bool reorders;                  /* it moves firings past others, which priorities would show */
    bool solves;                    /* it goes beyond rewriting */
} Rule;

/* Ends with a row without a name. */
extern const Rule rules[];

static inline bool rule_is_for(const Rule *rule, const Element *subject) {
    return rule->subjects & (subject ? 1U << subject->kind : AT_NET);
}

/* A rule for the whole net that waits may still settle the plain cases at single elements at once. */
static inline bool rule_waits_at(const Rule *rule, unsigned subjects) {
    return rule->waits && (subjects == AT_NET || !(rule->subjects & AT_NET));
}

/* Applies the rule, if it can be, and notes what it assumed. */
bool rule_apply(const Rule *rule, Rewrite *rewrite, Element *subject);

/* Why the rule is not for this rewrite; or null. */
const char *why_not_suited(const Rule *rule, const Rewrite *rewrite);
