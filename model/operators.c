#include "model/operators.h"

#define BOTH(name) PRIMITIVE_##name, PRIMITIVE_##name##_REAL
#define ON_REALS(name) PRIMITIVE_MOVE, PRIMITIVE_##name
#define NO_PRIMITIVE PRIMITIVE_MOVE, PRIMITIVE_MOVE

static const OperatorFacts facts[OPERATOR_COUNT] = {
    [OP_IF] = {"if", BINDS_IF, 3, TAKES_OWN, GIVES_SAME, NO_PRIMITIVE},
    [OP_OR] = {"or", BINDS_OR, 2, TAKES_BOOLS, GIVES_BOOL, NO_PRIMITIVE},
    [OP_AND] = {"and", BINDS_AND, 2, TAKES_BOOLS, GIVES_BOOL, NO_PRIMITIVE},
    [OP_NOT] = {"not", BINDS_NOT, 1, TAKES_BOOLS, GIVES_BOOL, PRIMITIVE_NOT, PRIMITIVE_NOT},
    [OP_EQUAL] = {"==", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(EQUAL)},
    [OP_UNEQUAL] = {"!=", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(UNEQUAL)},
    [OP_LESS] = {"<", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(LESS)},
    [OP_AT_MOST] = {"<=", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(AT_MOST)},
    [OP_GREATER] = {">", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(GREATER)},
    [OP_AT_LEAST] = {">=", BINDS_COMPARISON, 2, TAKES_TIMES, GIVES_BOOL, BOTH(AT_LEAST)},
    [OP_ADD] = {"+", BINDS_SUM, 2, TAKES_TIMES, GIVES_SAME, BOTH(ADD)},
    [OP_SUBTRACT] = {"-", BINDS_SUM, 2, TAKES_TIMES, GIVES_SAME, BOTH(SUBTRACT)},
    [OP_MULTIPLY] = {"*", BINDS_PRODUCT, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(MULTIPLY)},
    [OP_DIVIDE] = {"/", BINDS_PRODUCT, 2, TAKES_REALS, GIVES_REAL, ON_REALS(DIVIDE_REAL)},
    [OP_REMAINDER] = {"%", BINDS_PRODUCT, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(REMAINDER)},
    [OP_NEGATE] = {"-", BINDS_NEGATION, 1, TAKES_TIMES, GIVES_SAME, BOTH(NEGATE)},
    [OP_POWER] = {"^", BINDS_POWER, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(POWER)},
    [OP_QUOTIENT] = {"div", BINDS_ATOM, 2, TAKES_NUMBERS, GIVES_INT, BOTH(QUOTIENT)},
    [OP_MIN] = {"min", BINDS_ATOM, 2, TAKES_TIMES, GIVES_SAME, BOTH(MIN)},
    [OP_MAX] = {"max", BINDS_ATOM, 2, TAKES_TIMES, GIVES_SAME, BOTH(MAX)},
    [OP_ABS] = {"abs", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_SAME, BOTH(ABS)},
    [OP_FLOOR] = {"floor", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(FLOOR)},
    [OP_CEIL] = {"ceil", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(CEIL)},
    [OP_ROUND] = {"round", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(ROUND)},
    [OP_SQRT] = {"sqrt", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(SQRT)},
    [OP_EXP] = {"exp", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(EXP)},
    [OP_LOG] = {"log", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(LOG)},
    [OP_SIN] = {"sin", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(SIN)},
    [OP_COS] = {"cos", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(COS)},
    [OP_TO_TIME] = {"time", BINDS_ATOM, 1, TAKES_OWN, GIVES_TIME, PRIMITIVE_INT_TO_TIME, PRIMITIVE_REAL_TO_TIME},
    [OP_TO_REAL] = {"real", BINDS_ATOM, 1, TAKES_OWN, GIVES_REAL, PRIMITIVE_INT_TO_REAL, PRIMITIVE_MOVE},
    [OP_UNIFORM] = {"uniform", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_UNIFORM_INT] = {"uniform_int", BINDS_ATOM, 2, TAKES_INTS, GIVES_INT, NO_PRIMITIVE},
    [OP_BERNOULLI] = {"bernoulli", BINDS_ATOM, 1, TAKES_REALS, GIVES_BOOL, NO_PRIMITIVE},
    [OP_EXPONENTIAL] = {"exponential", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_ERLANG] = {"erlang", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_NORMAL] = {"normal", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_LOGNORMAL] = {"lognormal", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_GAMMA] = {"gamma", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_WEIBULL] = {"weibull", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_TRIANGULAR] = {"triangular", BINDS_ATOM, 3, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_PARETO] = {"pareto", BINDS_ATOM, 2, TAKES_REALS, GIVES_REAL, NO_PRIMITIVE},
    [OP_POISSON] = {"poisson", BINDS_ATOM, 1, TAKES_REALS, GIVES_INT, NO_PRIMITIVE},
    [OP_DISCRETE] = {"discrete", BINDS_ATOM, ANY_ARITY, TAKES_REALS, GIVES_INT, NO_PRIMITIVE},
};

const OperatorFacts *operator_facts(Operator op) { return &facts[op]; }

Operator operator_named(const char *name) {
    for (Operator op = FIRST_FUNCTION; op < OPERATOR_COUNT; op++)
        if (name[0] == facts[op].spelling[0] && g_str_equal(name, facts[op].spelling)) return op;
    return OP_CONSTANT;
}

Primitive operator_primitive(Operator op, Type operand_type) {
    if (op == OP_TO_REAL && operand_type == TYPE_TIME) return PRIMITIVE_TIME_TO_REAL;
    /* These overflow as the clock does, which a rule that works a time out ahead may make happen earlier. */
    if (op == OP_ADD && operand_type == TYPE_TIME) return PRIMITIVE_ADD_TIME;
    if (op == OP_SUBTRACT && operand_type == TYPE_TIME) return PRIMITIVE_SUBTRACT_TIME;
    return operand_type == TYPE_REAL ? facts[op].on_reals : facts[op].on_integers;
}

#define D (*result)
#define A a
#define B b
#define RESOLUTION resolution
#define REQUIRE(condition, fault) \
    if (!(condition)) return fault
#define PRIMITIVE_CASE(name, ...) \
    case PRIMITIVE_##name: { \
        __VA_ARGS__; \
        break; \
    }

Fault primitive_apply(Primitive primitive, Value a, Value b, Resolution resolution, Value *result) {
    switch (primitive) { ARITHMETIC_PRIMITIVES(PRIMITIVE_CASE) }
    return FAULT_NONE;
}
