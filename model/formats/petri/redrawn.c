/* An expression cannot look at a value and draw again, so a normal that is cut off below is built from its two sides.
 *
 * Above the mean it is half a normal. Below, at a share s of the way to a cut c deviations off, the density is in
 * proportion to exp(x (1 - s^2)) with x = c^2 / 2. Its series makes that a mixture: with a weight in proportion to
 * x^k / Gamma(k + 3/2), s^2 has the beta distribution of 1/2 and k + 1, which is a ratio of gamma draws. */
#include "model/formats/petri/redrawn.h"

/* A chance that no run could see. A normal lies that seldom this many deviations below its mean. */
static constexpr double NEGLIGIBLE = 1e-9;
static constexpr double FAR_DEVIATIONS = 6.0;

static const Expression *draw(Builder *builder, Operator op, double first, double second, const char *stream) {
    return make_operation(builder, op, OPERANDS(make_real(builder, first), make_real(builder, second)), stream);
}

/* The k of the mixture. */
static const Expression *draw_term(Builder *builder, double deviations, const char *stream) {
    double x = deviations * deviations / 2, weight = 1, total = 0;
    Expressions weights = {};
    for (unsigned k = 0; weight > NEGLIGIBLE * total; k++) {
        PUSH(builder->net->arena, weights, make_real(builder, weight));
        total += weight;
        weight *= x / (k + 1.5);
    }
    return make_operation(builder, OP_DISCRETE, weights, stream);
}

static const Expression *draw_share(Builder *builder, double deviations, const char *stream) {
    const Expression *one = make_real(builder, 1);
    const Expression *shape = make_binary(builder, OP_ADD, draw_term(builder, deviations, stream), one);
    const Expression *rest = make_operation(builder, OP_GAMMA, OPERANDS(shape, one), stream);
    const Expression *odds = make_binary(builder, OP_DIVIDE, rest, draw(builder, OP_GAMMA, 0.5, 1, stream));
    return make_binary(builder, OP_DIVIDE, one, make_unary(builder, OP_SQRT, make_binary(builder, OP_ADD, one, odds)));
}

/* A normal, given that it is at least `cut`, which is at most its mean. */
static const Expression *normal_above(Builder *builder, double mean, double deviation, double cut, const char *stream) {
    double deviations = (mean - cut) / deviation;
    const Expression *centre = make_real(builder, mean);
    const Expression *rise = make_unary(builder, OP_ABS, draw(builder, OP_NORMAL, 0, deviation, stream));
    const Expression *above = make_binary(builder, OP_ADD, centre, rise);
    if (deviations == 0) return above;

    const Expression *fall =
        make_binary(builder, OP_MULTIPLY, make_real(builder, mean - cut), draw_share(builder, deviations, stream));
    const Expression *chance_above = make_real(builder, 1 / erfc(-deviations / G_SQRT2));
    return make_if(builder, make_operation(builder, OP_BERNOULLI, OPERANDS(chance_above), stream), above,
                   make_binary(builder, OP_SUBTRACT, centre, fall));
}

/* By Chernoff's bound. */
static bool gamma_is_seldom_negative(Redrawn law) {
    double shape = law.first, cut = -law.shift / law.second;
    return cut < shape && shape * log(cut / shape) + shape - cut < log(NEGLIGIBLE);
}

static const Expression *shifted(Builder *builder, const Expression *value, double shift) {
    return shift == 0 ? value : make_binary(builder, OP_ADD, value, make_real(builder, shift));
}

static const Expression *at_least_zero(Builder *builder, const Expression *value) {
    return make_binary(builder, OP_MAX, value, make_int(builder, 0));
}

const Expression *make_redrawn(Builder *builder, Redrawn law, const char *stream) {
    const Expression *plain = shifted(builder, draw(builder, law.op, law.first, law.second, stream), law.shift);
    if (law.op != OP_NORMAL && law.shift >= 0) return plain;
    if (law.op == OP_GAMMA) return gamma_is_seldom_negative(law) ? at_least_zero(builder, plain) : nullptr;

    double mean = law.first, deviation = law.second, cut = law.op == OP_NORMAL ? 0 : log(-law.shift);
    if (!(mean >= cut && deviation >= 0)) return nullptr;
    if (mean - cut >= FAR_DEVIATIONS * deviation) return at_least_zero(builder, plain);

    const Expression *normal = normal_above(builder, mean, deviation, cut, stream);
    if (law.op == OP_NORMAL) return normal;
    return at_least_zero(builder, shifted(builder, make_unary(builder, OP_EXP, normal), law.shift));
}
