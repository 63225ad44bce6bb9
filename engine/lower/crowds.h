/* What keeps the cost of a firing from growing with the number of events that listen to one queue or register. */
#pragma once

#include "engine/lower/emit.h"

typedef struct Lowering Lowering;

/* So many listeners are a crowd. Fewer are just all woken. */
enum { CROWD = 16 };

/* The clauses that decide whether an event is enabled, or some of them. */
typedef struct {
    const Element *event;
    Arcs from, to;
    Expressions conjuncts;
    const Expression *weight;
    bool needs_server, is_guard;
} Test;

/* selectors.c */
typedef struct Selector Selector;
typedef struct Selectors Selectors;

/* Reserves their checks, which must go before those of all events. */
void plan_selectors(Lowering *lowering, Elements events);
/* Once all their listeners are known. */
void lower_selectors(Lowering *lowering);
/* Each of these listens to a selector if there is one for the case, and says whether there is. The caller then need not
 * listen to what the comparison reads, or to the position. */
bool listen_to_comparison(Lowering *lowering, const Expression *comparison);
bool listen_to_count(Lowering *lowering, const Element *position, int64_t threshold);
/* These two tell only of a token that may enable. A test that must hear of more listens for that once it has passed. */
bool listen_to_puts(Lowering *lowering, const Test *test, const Arc *arc);
/* Returns the conjunct on the first token of the first position that is now listened to, or null. */
const Expression *listen_to_dispatch(Lowering *lowering, const Test *test);
/* Wakes those who wait for such a token as the working one in that position. */
void announce_token(Lowering *lowering, const Element *position);

/* guards.c */
typedef struct Guard Guard;

/* A test as the clauses that it has in common with many others, and its own. */
typedef struct {
    Guard *guard; /* Null if it is not parted */
    Test own;
} Parting;

/* A clause is common if so many of the tests have it. Returns a parting for each test. */
Parting *part_tests(Lowering *lowering, const Test *tests, uint32_t count, uint32_t least);
const Test *guard_test(const Guard *guard);
/* Lowers the check that wakes the guard's sleepers, unless that is done. It must go before those of all events. */
void lower_sentry(Lowering *lowering, Guard *guard);
/* For the check of a member. Every exit passes the turn on, but for the one that goes to sleep. */
void pass_turn(Lowering *lowering, const Guard *guard);
void lower_sleep(Lowering *lowering, Guard *guard);

/* ballots.c */
typedef struct BallotPlan BallotPlan;

/* Lowers the checks of a large choice. If other checks stand between its members, these must go before all events. */
BallotPlan *lower_ballot(Lowering *lowering, Elements members, bool scattered);
/* The check that stands in the place of the next member of a scattered choice. */
void lower_ballot_request(Lowering *lowering, BallotPlan *ballot);
