/* A draw is an unknown function of its stream, its position there and its parameters. */
#include "verify/proof/prover.h"

/* Whether they are constants in their domains, and not so large that a draw could be NaN. */
static bool are_sure(Solver *solver, Operator op, const Term *parameters, uint32_t count) {
    const OperatorFacts *facts = operator_facts(op);
    bool has_weight = op != OP_DISCRETE;
    for (uint32_t i = 0; i < count; i++) {
        const Value *value = value_of(solver, parameters[i]), *before = value_of(solver, parameters[i ? i - 1 : 0]);
        if (!value || !is_in_domain(parameter_domain(op, i), *value, *value) ||
            !is_in_domain(facts->law.order, *before, *value))
            return false;
        if (facts->signature == TAKES_REALS && !(fabs(value->real) < 1e100)) return false;
        has_weight |= value->real > 0;
    }
    return has_weight;
}

/* Rounding may take a real a little past the ends. */
static void state_support(Trace *trace, Operator op, Term drawn, const Term *parameters, uint32_t count, bool is_sure) {
    Solver *solver = trace->solver;
    Term first = parameters[0], last = parameters[count - 1], zero = integer(solver, 0);
    Support support = operator_facts(op)->support;
    Term is_drawn = conjunction(solver, trace->path, denial(solver, trace->fails));
    if (op == OP_UNIFORM_INT)
        state_if(trace, conjunction(solver, is_drawn, at_most(solver, first, last)),
                 between(solver, first, drawn, last));
    else if (op == OP_DISCRETE) state_fact(trace->encoding, between(solver, zero, drawn, integer(solver, count - 1)));
    else if (support == LIES_FROM_ZERO) state_fact(trace->encoding, at_most(solver, zero, drawn));
    else if (op == OP_EXPONENTIAL) {
        state_fact(trace->encoding, at_most(solver, real(solver, 0), drawn));
        state_if(trace, less(solver, real(solver, 0), first), less(solver, real(solver, 0), drawn));
    } else if (is_sure && support == LIES_ABOVE_ZERO) state_fact(trace->encoding, less(solver, real(solver, 0), drawn));
    else if (is_sure && support == LIES_ANYWHERE) state_fact(trace->encoding, is_finite(solver, drawn));
    else if (is_sure) {
        double least = value_of(solver, first)->real, most = value_of(solver, last)->real;
        double margin = 1e-12 * (fabs(least) + fabs(most));
        state_fact(trace->encoding, between(solver, real(solver, op == OP_UNIFORM ? least : least - margin), drawn,
                                            real(solver, most + margin)));
    }
}

/* Three laws are a standard draw, scaled and shifted as engine/runtime/samplers.h does it. The parameters are sure.
 * Null for another law, and for a mean so small that the draw could be raised to the least one. */
static Term scaled_draw(Trace *trace, Operator op, const char *name, const Term *arguments) {
    Solver *solver = trace->solver;
    double first = value_of(solver, arguments[1])->real;
    if (op != OP_UNIFORM && op != OP_NORMAL && !(op == OP_EXPONENTIAL && first > 1e-100)) return nullptr;

    Term standard = unknown(solver, name, solver->reals, arguments, 1);
    if (op == OP_EXPONENTIAL) return apply_primitive(trace, PRIMITIVE_MULTIPLY_REAL, TYPE_REAL, standard, arguments[1]);

    double second = value_of(solver, arguments[2])->real, scale = op == OP_UNIFORM ? second - first : second;
    Term scaled = apply_primitive(trace, PRIMITIVE_MULTIPLY_REAL, TYPE_REAL, standard, real(solver, scale));
    return op == OP_UNIFORM && first == 0 && scale > 0
               ? scaled
               : apply_primitive(trace, PRIMITIVE_ADD_REAL, TYPE_REAL, arguments[1], scaled);
}

Term apply_draw(Trace *trace, Operator op, const Table *table, const char *stream, const Term *arguments,
                uint32_t count) {
    static const Type types[] = {[GIVES_BOOL] = TYPE_BOOL, [GIVES_INT] = TYPE_INT, [GIVES_REAL] = TYPE_REAL};
    Solver *solver = trace->solver;
    const OperatorFacts *facts = operator_facts(op);
    const Legend *legend = legend_of(trace);
    const Term *parameters = arguments + 1;
    bool is_sure = are_sure(solver, op, parameters, count - 1);
    if (!is_sure) fail_if(trace, unknown_failure(trace, facts->spelling, parameters, count - 1));

    g_autofree char *name =
        g_strdup_printf("%s %s %s", facts->spelling, table ? table_digest(legend, table) : "", stream);
    Term drawn = is_sure ? scaled_draw(trace, op, name, arguments) : nullptr;
    if (!drawn) drawn = unknown(solver, name, sort_of(solver, types[facts->result]), arguments, count);
    state_support(trace, op, drawn, parameters, count - 1, is_sure);

    double chance = op == OP_BERNOULLI && is_sure ? value_of(solver, parameters[0])->real : NAN;
    const char *label = arena_printf(solver->arena, "the draw from \"%s\"", stream_original(solver->arena, stream));
    return name_variable(trace->encoding, drawn, (Variable){label, types[facts->result], .chance = chance, .law = op});
}
