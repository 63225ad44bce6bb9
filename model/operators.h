/* The operators, functions and draws of the language: one row of a table has all that is known of each. */
#pragma once

#include "model/value.h"

typedef enum {
    /* Leaves, and what reads the state. */
    OP_CONSTANT,
    OP_PARAMETER, /* only in the formula of a constant */
    OP_NOW,
    OP_GRID_TIME,
    OP_REGISTER,
    OP_CELL, /* its operand is the index */
    OP_GATE,
    OP_ATTRIBUTE,
    OP_LOCAL,
    OP_COUNT,
    OP_BLOCKED, /* the ripe tokens of an activity; only in watches */
    OP_HEAD,
    OP_TAKEN, /* an attribute of the token that the event takes from a position */
    OP_EXTERNAL,
    /* Operators. */
    OP_IF,
    OP_OR,
    OP_AND,
    OP_NOT,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_NEGATE,
    OP_POWER,
    /* Forms with a syntax of their own. */
    OP_LOOKUP, /* in a table; its operands are the indices */
    OP_SELECT, /* the first operand is the index of one of the others, which alone is worked out */
    OP_LET,    /* gives a variable the value of the first operand, for the second */
    OP_RANKED, /* only as a whole `where`: the condition, and the key whose least value picks the token */
    /* Functions. */
    OP_QUOTIENT,
    OP_MIN,
    OP_MAX,
    OP_ABS,
    OP_FLOOR,
    OP_CEIL,
    OP_ROUND,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_TO_TIME,
    OP_TO_REAL,
    OP_DURATION, /* its operand, which must not be negative */
    OP_WAIT_AT,  /* the wait of a `rate` timer, from its standard exponential and its rate */
    OP_ARGMIN,
    OP_ARGMAX,
    /* Draws. */
    OP_UNIFORM,
    OP_UNIFORM_INT,
    OP_BERNOULLI,
    OP_EXPONENTIAL,
    OP_ERLANG,
    OP_NORMAL,
    OP_LOGNORMAL,
    OP_GAMMA,
    OP_WEIBULL,
    OP_TRIANGULAR,
    OP_PARETO,
    OP_POISSON,
    OP_DISCRETE,
    OP_BETA,
    OP_EMPIRICAL, /* of a sorted table; its operands are the least value, the mean and the greatest */
    OPERATOR_COUNT,
    FIRST_FUNCTION = OP_QUOTIENT,
    FIRST_DRAW = OP_UNIFORM,
} Operator;

typedef enum {
    BINDS_NOTHING, /* of what is not written as an operator */
    BINDS_IF,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_NEGATION,
    BINDS_POWER,
    BINDS_ATOM,
} Precedence;

/* The common type that an operator brings its operands to. */
typedef enum {
    TAKES_OWN, /* operands have types of their own */
    TAKES_BOOLS,
    TAKES_INTS,
    TAKES_REALS,
    TAKES_NUMBERS, /* ints if all are, else reals */
    TAKES_TIMES,   /* times if any is one, else as numbers */
} Signature;

typedef enum { GIVES_SAME, GIVES_BOOL, GIVES_INT, GIVES_REAL, GIVES_TIME } Result;

#define PRIMITIVE_ENUMERATOR(name, ...) PRIMITIVE_##name,
typedef enum { ARITHMETIC_PRIMITIVES(PRIMITIVE_ENUMERATOR) } Primitive;

enum { ANY_ARITY = -1, MOST_LAW_PARAMETERS = 3 };

/* What can end a run, other than overflow. */
typedef enum { FAILS_NEVER, FAILS_ON_ZERO_DIVISOR, FAILS_ON_REALS, FAILS_OUTSIDE_DOMAIN, FAILS_ON_INDEX } Failure;

/* Where the result lies. */
typedef enum {
    LIES_ANYWHERE,
    LIES_FROM_ZERO,
    LIES_FROM_ZERO_IF_ALL, /* of its operands do */
    LIES_FROM_ZERO_IF_ANY,
    LIES_ABOVE_ZERO,       /* if its mean does */
    LIES_BETWEEN_OPERANDS, /* the first and the last */
    LIES_AMONG_INDICES,    /* of its operands */
} Support;

/* A distribution. The functions take its parameters, which are NAN where they vary. */
typedef struct {
    Primitive domains[2]; /* of the first two parameters; with any number of them, the first holds for all */
    Primitive order;      /* of each parameter against the one before */
    double (*mean)(const double *parameters);
    bool (*has_heavy_tail)(const double *parameters); /* so heavy that a run's spread understates the truth; or null */
} DrawLaw;

/* PRIMITIVE_MOVE stands for none. */
typedef struct {
    const char *spelling;
    Precedence precedence;
    int arity;
    Signature signature;
    Result result;
    Primitive on_integers, on_reals;
    Support support;
    Failure failure;
    bool is_costly;
    DrawLaw law;
} OperatorFacts;

const OperatorFacts *operator_facts(Operator op);
/* The function or draw of that name, or OP_CONSTANT. */
Operator operator_named(const char *name);
Primitive operator_primitive(Operator op, Type operand_type);
Fault primitive_apply(Primitive primitive, Value a, Value b, Resolution resolution, Value *result);
Primitive parameter_domain(Operator draw, uint32_t parameter);
/* For a domain or an order. */
bool is_in_domain(Primitive check, Value a, Value b);

static inline bool is_draw(Operator op) { return op >= FIRST_DRAW; }
static inline bool is_comparison(Operator op) { return op >= OP_EQUAL && op <= OP_AT_LEAST; }
static inline bool is_form(Operator op) { return op >= OP_LOOKUP && op <= OP_RANKED; }
static inline bool is_extreme_index(Operator op) { return op == OP_ARGMIN || op == OP_ARGMAX; }
static inline bool is_conversion(Operator op) { return op == OP_TO_TIME || op == OP_TO_REAL; }
