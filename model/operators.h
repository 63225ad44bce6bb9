/* The operators, functions and draws of the language: how each is spelt, typed and computed. */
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
    OPERATOR_COUNT,
    FIRST_FUNCTION = OP_QUOTIENT,
    FIRST_DRAW = OP_UNIFORM,
} Operator;

typedef enum {
    BINDS_IF = 1,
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

enum { ANY_ARITY = -1 };

typedef struct {
    const char *spelling;
    Precedence precedence;
    int arity;
    Signature signature;
    Result result;
    Primitive on_integers, on_reals;
} OperatorFacts;

const OperatorFacts *operator_facts(Operator op);
/* The function or draw of that name, or OP_CONSTANT. */
Operator operator_named(const char *name);
Primitive operator_primitive(Operator op, Type operand_type);
Fault primitive_apply(Primitive primitive, Value a, Value b, Resolution resolution, Value *result);

static inline bool is_draw(Operator op) { return op >= FIRST_DRAW; }
static inline bool is_comparison(Operator op) { return op >= OP_EQUAL && op <= OP_AT_LEAST; }
static inline bool is_conversion(Operator op) { return op == OP_TO_TIME || op == OP_TO_REAL; }
