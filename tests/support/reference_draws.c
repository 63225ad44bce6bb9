/* Streams and distributions, one value at a time. The runtime lends its standard variates, whose bits
 * tests/engine/draws_test.c pins; which stream is used, when, and with what parameters is decided here. */
#include "engine/runtime/samplers.h"
#include "tests/support/reference_state.h"

static uint64_t next_bits(Reference *run, const char *name) {
    Value *stream = g_hash_table_lookup(run->streams, name);
    if (!stream) {
        g_hash_table_insert(run->streams, (void *)name, stream = NEW_ARRAY(run->arena, Value, STREAM_WORDS));
        stream_name(stream, stream_original(run->arena, name));
        stream_seed(stream, run->options.seed, 0);
    }
    return stream_next(stream);
}

uint32_t reference_choice(Reference *run, const char *stream, const Value *weights, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++) total += weights[i].real;
    require(run, total > 0, FAULT_DRAW);

    double point = point_below(unit_of(next_bits(run, stream)), total), sum = weights[0].real;
    uint32_t chosen = 0;
    while (sum <= point) sum += weights[++chosen].real;
    return chosen;
}

int64_t reference_wait(const Reference *run, double exponential, double rate) {
    double ticks = rate > 0 ? exact_ticks(exponential, run->net->resolution) / rate : INFINITY;
    return fits_integer(ticks) ? round_ticks(ticks) : NEVER;
}

int64_t reference_due_at_rate(Reference *run, const char *stream, double rate) {
    return clamped_sum(run->now, reference_wait(run, exponential_of(next_bits(run, stream)), rate));
}

static bool is_in_range(Operator op, const Value *parameters) {
    double a = parameters[0].real, b = parameters[1].real, c = parameters[2].real;
    switch (op) {
    case OP_UNIFORM: return a <= b;
    case OP_UNIFORM_INT: return parameters[0].integer <= parameters[1].integer;
    case OP_BERNOULLI: return a >= 0 && a <= 1;
    case OP_EXPONENTIAL: return a >= 0;
    case OP_ERLANG: return a >= 1 && a == floor(a) && isfinite(a) && b > 0;
    case OP_NORMAL: return b >= 0;
    case OP_LOGNORMAL: return !isnan(a) && b >= 0;
    case OP_GAMMA: return a > 0 && isfinite(a) && b > 0;
    case OP_WEIBULL:
    case OP_PARETO: return a > 0 && b > 0;
    case OP_TRIANGULAR: return a <= b && b <= c;
    case OP_BETA: return a > 0 && isfinite(a) && b > 0 && isfinite(b);
    case OP_EMPIRICAL: return true;
    case OP_POISSON: return a >= 0 && a < 1e12;
    default: g_assert_not_reached();
    }
}

static double real_variate(Operator op, uint64_t bits, double a, double b, double c) {
    switch (op) {
    case OP_UNIFORM: return a + unit_of(bits) * (b - a);
    case OP_EXPONENTIAL: return a > 0 ? positive(exponential_of(bits) * a) : 0;
    case OP_ERLANG: return positive(standard_gamma(bits, a) * (b / a));
    case OP_NORMAL: return a + b * standard_normal(bits);
    case OP_LOGNORMAL: return positive(portable_exp(a + b * standard_normal(bits)));
    case OP_GAMMA: return positive(standard_gamma(bits, a) * b);
    case OP_WEIBULL: return positive(portable_exp(portable_log(exponential_of(bits)) / a) * b);
    case OP_TRIANGULAR: return triangular_of(unit_of(bits), a, b, c);
    case OP_BETA: return beta_of(bits, a, b);
    case OP_PARETO: return portable_exp(exponential_of(bits) / a) * b;
    default: g_assert_not_reached();
    }
}

/* The sorted values lie evenly from 0 to 1, with straight lines between them. */
static double quantile(const Table *sorted, double share) {
    double place = share * (sorted->count - 1);
    uint32_t below = (uint32_t)place, above = MIN(below + 1, sorted->count - 1);
    double low = sorted->values[below].real, high = sorted->values[above].real;
    return low + (place - below) * (high - low);
}

Value reference_draw(Reference *run, const Expression *node, const Value *parameters) {
    if (node->op == OP_DISCRETE) {
        for (uint32_t i = 0; i < node->count; i++)
            require(run, parameters[i].real >= 0 && parameters[i].real < 1e300, FAULT_WEIGHT);
        return (Value){.integer = reference_choice(run, node->stream, parameters, node->count)};
    }

    require(run, is_in_range(node->op, parameters), FAULT_DRAW);
    uint64_t bits = next_bits(run, node->stream);
    Value a = parameters[0], b = parameters[1], c = parameters[2];
    switch (node->op) {
    case OP_UNIFORM_INT: return (Value){.integer = integer_between(bits, a.integer, b.integer)};
    case OP_BERNOULLI: return (Value){.integer = unit_of(bits) < a.real};
    case OP_POISSON: return (Value){.integer = poisson_of(bits, a.real)};
    case OP_EMPIRICAL: return (Value){.real = quantile(node->table, unit_of(bits))};
    default: return (Value){.real = real_variate(node->op, bits, a.real, b.real, c.real)};
    }
}
