/* What a program that is lowered for its Markov chain leaves to the one who runs it. All of its state is then a few
 * plain words: tokens are in lists that have numbers, and a delay is a plan of exponential phases that has one too. */
#pragma once

/* With the arguments that each takes, and after the arrow its answer. */
typedef enum {
    ASK_RUN,     /* list, number from 1 -> the row of that run of like tokens, or 0 past the end */
    ASK_PUT,     /* list, ListOrder, width, and a run -> list */
    ASK_REMOVE,  /* list, number of a run -> the list without one token of that run */
    ASK_DROP,    /* list, count -> the list without so many of its first tokens */
    ASK_DRAW,    /* Operator, count, parameters -> one of the values; each is asked for in its turn */
    ASK_PHASES,  /* count, the mean of each: adds them to the plan in the making */
    ASK_FIXED,   /* length: adds a part that is not random */
    ASK_PLAN,    /* -> that plan */
    ASK_OBSERVE, /* channel id, real */
} Question;

enum { RUN_COPIES, RUN_KEY, RUN_VALUES };

typedef enum {
    LIST_BY_KEY, /* behind those with the same key */
    LIST_LIFO,
    LIST_OF_STAYS, /* the key is a plan. Only those that are due keep the order of their coming */
} ListOrder;

enum { PLAN_NONE, PLAN_DUE, PLAN_NEVER, FIRST_PLAN };
