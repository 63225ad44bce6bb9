/* The code of a recurrence while it is being written. Its registers join the net only if the fold is made. */
#pragma once

#include "transforms/rules/exact/lines/lines.h"

typedef struct {
    Element *variable;
    const char *suffix; /* to the name of its owner */
} NewRegister;

typedef struct {
    Survey *survey;
    Builder *builder;
    Block round;
    Block *block; /* the one that is being added to */
    VECTOR(NewRegister) registers;
    const Expression *counter; /* of the rounds, from 0; null until it is needed */
    const Element *owner;      /* of that */
} Draft;

/* The values of something in the latest rounds. */
typedef struct {
    uint32_t cells;
    bool is_ring; /* indexed by the round. Otherwise the latest comes first, and the others shift */
    Element *variable;
} History;

/* draft.c */
Element *new_register(Draft *draft, const Element *owner, const char *suffix, const Expression *first, uint32_t length);
const Expression *new_scalar(Draft *draft, const Element *owner, const char *suffix, const Expression *first);
const Expression *round_counter(Draft *draft);
const Expression *ticks(Draft *draft, int64_t count);
const Expression *combine(Draft *draft, Operator op, const Expression *left, const Expression *right);
void add_assignment(Draft *draft, const Expression *target, const Expression *value);
const Expression *fresh_variable(Draft *draft, const char *name, Type type);
const Expression *add_variable(Draft *draft, const char *name, const Expression *value);
/* Adds an `if` or a loop. What follows goes into its body, until the caller restores the block that is returned. */
Block *open_statement(Draft *draft, Statement statement);
/* The same for a loop from 0. Returns its variable. */
const Expression *open_for(Draft *draft, const char *name, const Expression *last);
/* With each stream replaced by the copy that has this number. */
const Expression *drawing_from_copies(Builder *builder, const Expression *expression, unsigned copy);

/* `is_written` tells whether this round's value is there by the time of the read. */
void plan_read(History *history, uint32_t rounds, bool is_written);
void make_history(Draft *draft, History *history, const Element *owner, const char *suffix, Type type);
const Expression *read_history(Draft *draft, const History *history, uint32_t rounds, bool is_written);
void write_history(Draft *draft, const History *history, const Expression *value);

/* overtaking.c: the tokens inside a stage, the latest to be due first. Those that are not there yet come out first. */
typedef struct {
    Element *dues;
    Element **carried; /* by attribute; null for those that nothing reads */
} Inside;

Inside inside_of(Draft *draft, const Stage *stage);
/* Sorts the working token in, and makes it the one that leaves next. Returns when that is due. */
const Expression *first_to_leave(Draft *draft, Inside inside, const Expression *time);

/* cursors.c: each of these follows the stage's calendars with a cursor of its own, so its times must never fall. */
/* When a token that starts then has been worked on for that long. */
const Expression *end_of_work(Draft *draft, const Stage *stage, const Expression *start, const Expression *span);
/* From the clock to the time for which the stage has not been paused, and back. */
const Expression *working_time(Draft *draft, const Stage *stage, const Expression *time);
const Expression *clock_time(Draft *draft, const Stage *stage, const Expression *working);
/* The first time from then on with a server on duty and free. `dues` are those inside, if the servers change. */
const Expression *opening_time(Draft *draft, const Stage *stage, const Expression *time, Element *dues);
const Expression *next_at_rate(Draft *draft, const Stage *stage, const Expression *time);
