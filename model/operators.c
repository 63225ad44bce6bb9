#include "model/operators.h"

#define BOTH(name) PRIMITIVE_##name, PRIMITIVE_##name##_REAL
#define ON_REALS(name) PRIMITIVE_MOVE, PRIMITIVE_##name
#define NO_PRIMITIVE PRIMITIVE_MOVE, PRIMITIVE_MOVE
#define IN(domain) PRIMITIVE_CHECK_##domain
#define DRAW(spelling, arity, takes, gives, lies, ...) \
    { \
        spelling, BINDS_ATOM, arity, TAKES_##takes, GIVES_##gives, NO_PRIMITIVE, LIES_##lies, FAILS_OUTSIDE_DOMAIN, \
            .law = { \
                __VA_ARGS__ \
            } \
    }

static double first(const double *given) { return given[0]; }
static double second(const double *given) { return given[1]; }
static double product(const double *given) { return given[0] * given[1]; }
static double midpoint(const double *given) { return (given[0] + given[1]) / 2; }
static double centroid(const double *given) { return (given[0] + given[1] + given[2]) / 3; }
static double beta_mean(const double *given) { return given[0] / (given[0] + given[1]); }
static double lognormal_mean(const double *given) { return exp(given[0] + given[1] * given[1] / 2); }
static double weibull_mean(const double *given) { return given[1] * tgamma(1 + 1 / given[0]); }
static double pareto_mean(const double *given) {
    return given[0] <= 1 ? INFINITY : given[0] * given[1] / (given[0] - 1);
}

/* Up to a shape of 3, the wait behind a Pareto time has no finite variance. The others come near that in any real run.
 */
static bool pareto_is_heavy(const double *given) { return !(given[0] > 3); }
static bool lognormal_is_heavy(const double *given) { return given[1] >= 1.5; }
static bool weibull_is_heavy(const double *given) { return given[0] <= 0.3; }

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
    [OP_ADD] = {"+", BINDS_SUM, 2, TAKES_TIMES, GIVES_SAME, BOTH(ADD), LIES_FROM_ZERO_IF_ALL},
    [OP_SUBTRACT] = {"-", BINDS_SUM, 2, TAKES_TIMES, GIVES_SAME, BOTH(SUBTRACT)},
    [OP_MULTIPLY] = {"*", BINDS_PRODUCT, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(MULTIPLY), LIES_FROM_ZERO_IF_ALL},
    [OP_DIVIDE] = {"/", BINDS_PRODUCT, 2, TAKES_REALS, GIVES_REAL, ON_REALS(DIVIDE_REAL), LIES_FROM_ZERO_IF_ALL,
                   FAILS_ON_ZERO_DIVISOR, .is_costly = true},
    [OP_REMAINDER] = {"%", BINDS_PRODUCT, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(REMAINDER),
                      .failure = FAILS_ON_ZERO_DIVISOR},
    [OP_NEGATE] = {"-", BINDS_NEGATION, 1, TAKES_TIMES, GIVES_SAME, BOTH(NEGATE)},
    [OP_POWER] = {"^", BINDS_POWER, 2, TAKES_NUMBERS, GIVES_SAME, BOTH(POWER), .failure = FAILS_ON_REALS,
                  .is_costly = true},
    [OP_LOOKUP] = {"[]", BINDS_ATOM, ANY_ARITY, TAKES_OWN, GIVES_SAME, NO_PRIMITIVE, .failure = FAILS_ON_INDEX},
    [OP_SELECT] = {"[]", BINDS_ATOM, ANY_ARITY, TAKES_OWN, GIVES_SAME, NO_PRIMITIVE, .failure = FAILS_ON_INDEX},
    [OP_LET] = {"let", BINDS_IF, 2, TAKES_OWN, GIVES_SAME, NO_PRIMITIVE},
    [OP_RANKED] = {"by", BINDS_IF, 2, TAKES_OWN, GIVES_BOOL, NO_PRIMITIVE},
    [OP_QUOTIENT] = {"div", BINDS_ATOM, 2, TAKES_NUMBERS, GIVES_INT, BOTH(QUOTIENT), LIES_FROM_ZERO_IF_ALL,
                     FAILS_ON_ZERO_DIVISOR},
    [OP_MIN] = {"min", BINDS_ATOM, 2, TAKES_TIMES, GIVES_SAME, BOTH(MIN), LIES_FROM_ZERO_IF_ALL},
    [OP_MAX] = {"max", BINDS_ATOM, 2, TAKES_TIMES, GIVES_SAME, BOTH(MAX), LIES_FROM_ZERO_IF_ANY},
    [OP_ABS] = {"abs", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_SAME, BOTH(ABS), LIES_FROM_ZERO},
    [OP_FLOOR] = {"floor", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(FLOOR)},
    [OP_CEIL] = {"ceil", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(CEIL)},
    [OP_ROUND] = {"round", BINDS_ATOM, 1, TAKES_NUMBERS, GIVES_INT, ON_REALS(ROUND)},
    [OP_SQRT] = {"sqrt", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(SQRT), .is_costly = true},
    [OP_EXP] = {"exp", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(EXP), LIES_FROM_ZERO, .is_costly = true},
    [OP_LOG] = {"log", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(LOG), .is_costly = true},
    [OP_SIN] = {"sin", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(SIN), .is_costly = true},
    [OP_COS] = {"cos", BINDS_ATOM, 1, TAKES_REALS, GIVES_REAL, ON_REALS(COS), .is_costly = true},
    [OP_TO_TIME] = {"time", BINDS_ATOM, 1, TAKES_OWN, GIVES_TIME, PRIMITIVE_INT_TO_TIME, PRIMITIVE_REAL_TO_TIME,
                    LIES_FROM_ZERO_IF_ALL},
    [OP_TO_REAL] = {"real", BINDS_ATOM, 1, TAKES_OWN, GIVES_REAL, PRIMITIVE_INT_TO_REAL, PRIMITIVE_MOVE,
                    LIES_FROM_ZERO_IF_ALL},
    [OP_DURATION] = {"duration", BINDS_ATOM, 1, TAKES_TIMES, GIVES_SAME, PRIMITIVE_DURATION, PRIMITIVE_DURATION_REAL,
                     LIES_FROM_ZERO, FAILS_OUTSIDE_DOMAIN},
    [OP_WAIT_AT] = {"wait_at", BINDS_ATOM, 2, TAKES_REALS, GIVES_TIME, ON_REALS(WAIT_AT), LIES_FROM_ZERO,
                    FAILS_OUTSIDE_DOMAIN},
    [OP_ARGMIN] = {"argmin", BINDS_ATOM, ANY_ARITY, TAKES_TIMES, GIVES_INT, BOTH(LESS), LIES_AMONG_INDICES},
    [OP_ARGMAX] = {"argmax", BINDS_ATOM, ANY_ARITY, TAKES_TIMES, GIVES_INT, BOTH(GREATER), LIES_AMONG_INDICES},
    [OP_UNIFORM] = DRAW("uniform", 2, REALS, REAL, BETWEEN_OPERANDS, .order = IN(BOUNDS), .mean = midpoint),
    [OP_UNIFORM_INT] = DRAW("uniform_int", 2, INTS, INT, BETWEEN_OPERANDS, .order = IN(INT_BOUNDS), .mean = midpoint),
    [OP_BERNOULLI] = DRAW("bernoulli", 1, REALS, BOOL, FROM_ZERO, {IN(CHANCE)}, .mean = first),
    [OP_EXPONENTIAL] = DRAW("exponential", 1, REALS, REAL, ABOVE_ZERO, {IN(NOT_NEGATIVE)}, .mean = first),
    [OP_ERLANG] = DRAW("erlang", 2, REALS, REAL, ABOVE_ZERO, {IN(STAGES), IN(POSITIVE)}, .mean = second),
    [OP_NORMAL] = DRAW("normal", 2, REALS, REAL, ANYWHERE, {[1] = IN(NOT_NEGATIVE)}, .mean = first),
    [OP_LOGNORMAL] = DRAW("lognormal", 2, REALS, REAL, ABOVE_ZERO, {IN(NUMBER), IN(NOT_NEGATIVE)},
                          .mean = lognormal_mean, lognormal_is_heavy),
    [OP_GAMMA] = DRAW("gamma", 2, REALS, REAL, ABOVE_ZERO, {IN(SHAPE), IN(POSITIVE)}, .mean = product),
    [OP_WEIBULL] = DRAW("weibull", 2, REALS, REAL, ABOVE_ZERO, {IN(POSITIVE), IN(POSITIVE)}, .mean = weibull_mean,
                        weibull_is_heavy),
    [OP_TRIANGULAR] = DRAW("triangular", 3, REALS, REAL, BETWEEN_OPERANDS, .order = IN(BOUNDS), .mean = centroid),
    [OP_PARETO] =
        DRAW("pareto", 2, REALS, REAL, ABOVE_ZERO, {IN(POSITIVE), IN(POSITIVE)}, .mean = pareto_mean, pareto_is_heavy),
    [OP_POISSON] = DRAW("poisson", 1, REALS, INT, FROM_ZERO, {IN(POISSON_MEAN)}, .mean = first),
    [OP_DISCRETE] = DRAW("discrete", ANY_ARITY, REALS, INT, AMONG_INDICES, {IN(WEIGHT)}),
    [OP_BETA] = DRAW("beta", 2, REALS, REAL, ABOVE_ZERO, {IN(SHAPE), IN(SHAPE)}, .mean = beta_mean),
    [OP_EMPIRICAL] = DRAW("empirical", 3, REALS, REAL, BETWEEN_OPERANDS, .mean = second),
};

const OperatorFacts *operator_facts(Operator op) { return &facts[op]; }

Operator operator_named(const char *name) {
    for (Operator op = FIRST_FUNCTION; op < OPERATOR_COUNT; op++)
        if (name[0] == facts[op].spelling[0] && g_str_equal(name, facts[op].spelling)) return op;
    return OP_CONSTANT;
}

Primitive operator_primitive(Operator op, Type operand_type) {
    if (op == OP_TO_REAL && operand_type == TYPE_TIME) return PRIMITIVE_TIME_TO_REAL;
    /* These saturate at `never`. */
    if (op == OP_ADD && operand_type == TYPE_TIME) return PRIMITIVE_ADD_TIME;
    if (op == OP_SUBTRACT && operand_type == TYPE_TIME) return PRIMITIVE_SUBTRACT_TIME;
    return operand_type == TYPE_REAL ? facts[op].on_reals : facts[op].on_integers;
}

Primitive parameter_domain(Operator draw, uint32_t parameter) {
    const DrawLaw *law = &facts[draw].law;
    if (facts[draw].arity == ANY_ARITY) return law->domains[0];
    return parameter < G_N_ELEMENTS(law->domains) ? law->domains[parameter] : PRIMITIVE_MOVE;
}

bool is_in_domain(Primitive check, Value a, Value b) {
    return !primitive_apply(check, a, b, DEFAULT_RESOLUTION, &(Value){});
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
