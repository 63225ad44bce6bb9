/* GreatSPN gives a general delay as a density in x. A sum of weighted known densities is a mixture, and so is a sum of
 * terms c * x^n * Exp[-a * x], each of which is an Erlang density. */
#include "model/formats/petri/formula.h"
#include "model/formats/petri/redrawn.h"

typedef enum {
    SHAPE_NONE,
    SHAPE_FIXED,
    SHAPE_UNIFORM,
    SHAPE_RECTANGLE,
    SHAPE_TRIANGULAR,
    SHAPE_ERLANG,
    SHAPE_TRUNCATED,
    SHAPE_PARETO,
    SHAPE_NORMAL,
    SHAPE_LOGNORMAL,
    SHAPE_GAMMA,
    SHAPE_WEIBULL,
    SHAPE_COUNT
} Shape;

/* The last four are not GreatSPN's; PNML's timing is read through them. `LogNormal` and `Gamma` may have a shift
 * as a third argument. */
static const char *const shape_names[SHAPE_COUNT] = {"",           "I",         "Uniform",      "R",
                                                     "Triangular", "Erlang",    "TruncatedExp", "Pareto",
                                                     "Normal",     "LogNormal", "Gamma",        "Weibull"};

typedef struct {
    double mass, power, decay;
    Shape shape;
    const Expression *a, *b;
    double shift;
} Term;

static double number(Formula *formula, const Expression *expression) {
    if (!is_constant(expression)) formula_refuse(formula, "a density cannot read the marking");
    freeze_parameters(expression);
    return is_constant(expression) ? value_as_real(expression->value, expression->type, DEFAULT_RESOLUTION) : 0;
}

/* The operand that comes next, with x set. */
static double operand_at(Formula formula, double x, const char **end) {
    formula.x = make_real(&formula.petri->builder, x);
    double value = number(&formula, formula_operand(&formula));
    *end = formula.at;
    return value;
}

static bool nearly(double a, double b) { return fabs(a - b) <= 1e-9 * fmax(fabs(a), fabs(b)); }

/* Fits c * x^n * exp(-a * x) to the operand at three points, and checks the fit at others. */
static void read_free_factor(Formula *formula, Term *term, bool divides) {
    const char *end = nullptr;
    double unit = 1, one = 0, two = 0, four = 0;
    for (int tries = 0; tries < 4 && (tries == 0 || four == 0); tries++) { /* a steep decay underflows */
        unit = pow(1e-3, tries);
        one = operand_at(*formula, unit, &end), two = operand_at(*formula, 2 * unit, &end);
        four = operand_at(*formula, 4 * unit, &end);
    }
    double power = 0, decay = 0;
    if (one != two || two != four) {
        power = round(2 * log2(two / one) - log2(four / two));
        decay = (power * log(2) - log(two / one)) / unit;
        if (fabs(decay * unit) < 1e-13) decay = 0;
    }
    double scale = one / (pow(unit, power) * exp(-decay * unit));
    for (int i = 1; i <= 8; i++) {
        double x = unit * 0.07 * i * i;
        if (!nearly(operand_at(*formula, x, &end), scale * pow(x, power) * exp(-decay * x)))
            formula_refuse(formula, "Lanfold cannot represent this free-form density");
    }
    formula->at = end;
    term->mass = divides ? term->mass / scale : term->mass * scale;
    term->power += divides ? -power : power;
    term->decay += divides ? -decay : decay;
}

static void read_factor(Formula *formula, Term *term, bool divides) {
    Formula ahead = *formula;
    const char *name = formula_name(&ahead);
    Shape shape = SHAPE_COUNT - 1;
    while (shape && !g_str_equal(name, shape_names[shape])) shape--;
    if (!shape || !formula_accept(&ahead, "[")) {
        read_free_factor(formula, term, divides);
        return;
    }
    *formula = ahead;
    Expressions arguments = formula_arguments(formula, "]");
    bool shifted = arguments.count == 3 && (shape == SHAPE_LOGNORMAL || shape == SHAPE_GAMMA);
    double shift = shifted ? number(formula, arguments.items[--arguments.count]) : 0;
    if (term->shape || divides || arguments.count != (shape == SHAPE_FIXED ? 1 : 2))
        formula_refuse(formula, "Lanfold cannot represent this use of `%s`", name);
    EACH (argument, arguments)
        if (!is_constant(argument)) number(formula, argument);
    *term = (Term){term->mass, term->power, term->decay, shape, arguments.items[0], LAST(arguments), shift};
}

static Term read_term(Formula *formula) {
    Term term = {.mass = 1};
    bool divides = false;
    do read_factor(formula, &term, divides);
    while ((divides = formula_accept(formula, "/")) || formula_accept(formula, "*"));
    if (term.shape && (term.power != 0 || term.decay != 0))
        formula_refuse(formula, "Lanfold cannot represent a formula in x that is cut to a range");
    if (term.shape == SHAPE_RECTANGLE) term.mass *= number(formula, term.b) - number(formula, term.a);
    if (term.shape) return term;
    if (!(term.decay > 0 && term.power >= 0))
        formula_refuse(formula, "this is not a density\nfor a fixed delay d, write I[d]");
    Builder *builder = &formula->petri->builder;
    return (Term){.mass = term.mass * tgamma(term.power + 1) / pow(term.decay, term.power + 1),
                  .shape = SHAPE_ERLANG,
                  .a = make_real(builder, term.decay),
                  .b = make_real(builder, term.power + 1)};
}

static const Expression *redrawn_delay(Formula *formula, Operator op, Term term, const char *stream) {
    Redrawn law = {op, number(formula, term.a), number(formula, term.b), term.shift};
    const Expression *delay = make_redrawn(&formula->petri->builder, law, stream);
    if (!delay) formula_refuse(formula, "Lanfold cannot represent a delay of this kind that is so often negative");
    return delay ? delay : term.a;
}

static const Expression *term_delay(Formula *formula, Term term, const char *stream) {
    Builder *builder = &formula->petri->builder;
    const Expression *a = term.a, *b = term.b;
    switch (term.shape) {
    case SHAPE_FIXED: return a;
    case SHAPE_TRIANGULAR: {
        const Expression *middle =
            make_binary(builder, OP_DIVIDE, make_binary(builder, OP_ADD, a, b), make_int(builder, 2));
        return make_operation(builder, OP_TRIANGULAR, OPERANDS(a, middle, b), stream);
    }
    case SHAPE_ERLANG:
        return make_operation(builder, OP_ERLANG, OPERANDS(b, make_binary(builder, OP_DIVIDE, b, a)), stream);
    case SHAPE_TRUNCATED: {
        const Expression *mean = make_binary(builder, OP_DIVIDE, make_int(builder, 1), a);
        return make_binary(builder, OP_MIN, make_operation(builder, OP_EXPONENTIAL, OPERANDS(mean), stream), b);
    }
    case SHAPE_PARETO: return make_operation(builder, OP_PARETO, OPERANDS(b, a), stream);
    case SHAPE_NORMAL: return redrawn_delay(formula, OP_NORMAL, term, stream);
    case SHAPE_LOGNORMAL: return redrawn_delay(formula, OP_LOGNORMAL, term, stream);
    case SHAPE_GAMMA: return redrawn_delay(formula, OP_GAMMA, term, stream);
    case SHAPE_WEIBULL: return make_operation(builder, OP_WEIBULL, OPERANDS(a, b), stream);
    default: return make_operation(builder, OP_UNIFORM, OPERANDS(a, b), stream);
    }
}

/* Takes the first term with its share of the mass that is left, else goes on to the rest. */
static const Expression *mix(Formula *formula, const Term *terms, uint32_t count, const Element *owner,
                             unsigned draws) {
    Builder *builder = &formula->petri->builder;
    Arena *arena = builder->net->arena;
    if (count == 1) return term_delay(formula, terms[0], default_stream(arena, owner, draws + 1));
    double left = 0;
    for (uint32_t i = 0; i < count; i++) left += terms[i].mass;
    const Expression *chosen = make_operation(builder, OP_BERNOULLI, OPERANDS(make_real(builder, terms[0].mass / left)),
                                              default_stream(arena, owner, draws + 1));
    const Expression *first = mix(formula, terms, 1, owner, draws + 1);
    return make_if(builder, chosen, first, mix(formula, terms + 1, count - 1, owner, draws + (first->traits ? 2 : 1)));
}

const Expression *read_density(PetriNet *petri, const char *text, const Element *transition, uint32_t line) {
    enum { MOST_TERMS = 1000 };
    Formula formula = {petri, text, text, transition->name, line, .whole = false};
    VECTOR(Term) terms = {};
    double mass = 0;
    do {
        Term term = read_term(&formula);
        mass += term.mass;
        if (!(term.mass >= 0)) formula_refuse(&formula, "Lanfold cannot represent a density with negative terms");
        if (term.mass > 0) PUSH(petri->arena, terms, term);
    } while (terms.count < MOST_TERMS && formula_accept(&formula, "+"));
    if (!formula_ended(&formula))
        formula_refuse(&formula, "Lanfold cannot represent this density from `%.20s` on", formula.at);
    if (fabs(mass - 1) > 1e-3) formula_refuse(&formula, "the density integrates to %g, not to 1", mass);
    if (*petri->error || !terms.count) return make_int(&petri->builder, 0);
    return mix(&formula, terms.items, terms.count, transition, 0);
}
