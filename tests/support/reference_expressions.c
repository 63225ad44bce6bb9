/* The section "Expressions". The reader has checked the types and made every conversion a node of its own. */
#include "model/inspect.h"
#include "tests/support/reference_state.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdckdint.h>

static Value of_int(int64_t integer) { return (Value){.integer = integer}; }

static Value of_real(double real) { return (Value){.real = real}; }

static Value whole(Reference *run, double real) {
    require(run, fits_integer(real), FAULT_NOT_AN_INT);
    return of_int((int64_t)real);
}

static int64_t ticks_of(Reference *run, Value value, Type type) {
    int64_t ticks = value.integer;
    if (type == TYPE_TIME) return ticks;

    bool fits = type == TYPE_INT ? integer_to_ticks(value.integer, run->net->resolution, &ticks)
                                 : real_to_ticks(value.real, run->net->resolution, &ticks);
    if (fits) return ticks;
    require(run, type == TYPE_INT ? value.integer > 0 : value.real > 0, FAULT_CLOCK);
    return NEVER;
}

/* A time past the end of the clock is `never`; one before its start is an error. */
static Value time_sum(Reference *run, __int128 ticks) {
    require(run, ticks >= INT64_MIN, FAULT_CLOCK);
    return of_int((int64_t)MIN(ticks, NEVER));
}

/* Also for bools and times. */
static Value on_integers(Reference *run, const Expression *node, int64_t a, int64_t b) {
    if (node->type == TYPE_TIME && node->op == OP_ADD) return time_sum(run, (__int128)a + b);
    if (node->type == TYPE_TIME && node->op == OP_SUBTRACT) return time_sum(run, (__int128)a - b);

    int64_t result = 0;
    switch (node->op) {
    case OP_NOT: return of_int(!a);
    case OP_EQUAL: return of_int(a == b);
    case OP_UNEQUAL: return of_int(a != b);
    case OP_LESS: return of_int(a < b);
    case OP_AT_MOST: return of_int(a <= b);
    case OP_GREATER: return of_int(a > b);
    case OP_AT_LEAST: return of_int(a >= b);
    case OP_ADD: require(run, !ckd_add(&result, a, b), FAULT_OVERFLOW); return of_int(result);
    case OP_SUBTRACT: require(run, !ckd_sub(&result, a, b), FAULT_OVERFLOW); return of_int(result);
    case OP_MULTIPLY: require(run, !ckd_mul(&result, a, b), FAULT_OVERFLOW); return of_int(result);
    case OP_POWER: require(run, integer_power(a, b, &result), FAULT_OVERFLOW); return of_int(result);
    case OP_NEGATE: require(run, a != INT64_MIN, FAULT_OVERFLOW); return of_int(-a);
    case OP_ABS: require(run, a != INT64_MIN, FAULT_OVERFLOW); return of_int(ABS(a));
    case OP_REMAINDER: require(run, b != 0, FAULT_DIVISION); return of_int(floor_remainder(a, b));
    case OP_QUOTIENT:
        require(run, b != 0, FAULT_DIVISION);
        require(run, a != INT64_MIN || b != -1, FAULT_OVERFLOW);
        return of_int(floor_quotient(a, b));
    case OP_MIN: return of_int(MIN(a, b));
    case OP_MAX: return of_int(MAX(a, b));
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND: return of_int(a);
    case OP_DURATION: require(run, a >= 0, FAULT_DELAY); return of_int(a);
    default: g_assert_not_reached();
    }
}

static Value on_reals(Reference *run, Operator op, double a, double b) {
    bool divides = op == OP_DIVIDE || op == OP_REMAINDER || op == OP_QUOTIENT;
    require(run, !(divides && b == 0) && !(op == OP_POWER && a == 0 && b < 0), FAULT_DIVISION);

    switch (op) {
    case OP_EQUAL: return of_int(a == b);
    case OP_UNEQUAL: return of_int(a != b);
    case OP_LESS: return of_int(a < b);
    case OP_AT_MOST: return of_int(a <= b);
    case OP_GREATER: return of_int(a > b);
    case OP_AT_LEAST: return of_int(a >= b);
    case OP_ADD: return of_real(a + b);
    case OP_SUBTRACT: return of_real(a - b);
    case OP_MULTIPLY: return of_real(a * b);
    case OP_DIVIDE: return of_real(a / b);
    case OP_POWER: return of_real(pow(a, b));
    case OP_NEGATE: return of_real(-a);
    case OP_ABS: return of_real(fabs(a));
    case OP_REMAINDER: return of_real(real_remainder(a, b));
    case OP_QUOTIENT: return whole(run, round((a - real_remainder(a, b)) / b));
    case OP_MIN: return of_real(b < a ? b : a);
    case OP_MAX: return of_real(b > a ? b : a);
    case OP_FLOOR: return whole(run, floor(a));
    case OP_CEIL: return whole(run, ceil(a));
    case OP_ROUND: return whole(run, round(a));
    case OP_SQRT: return of_real(sqrt(a));
    case OP_EXP: return of_real(exp(a));
    case OP_LOG: return of_real(log(a));
    case OP_SIN: return of_real(sin(a));
    case OP_COS: return of_real(cos(a));
    case OP_WAIT_AT:
        require(run, a >= 0, FAULT_DELAY);
        require(run, b >= 0, FAULT_RATE);
        return of_int(reference_wait(run, a, b));
    case OP_DURATION: require(run, a >= 0, FAULT_DELAY); return of_real(a);
    default: g_assert_not_reached();
    }
}

/* How many ticks the value gains with each tick of the clock. */
static int slope_of(const Expression *node) {
    switch (node->op) {
    case OP_NOW: return 1;
    case OP_ADD: return slope_of(node->operands[0]) + slope_of(node->operands[1]);
    case OP_SUBTRACT: return slope_of(node->operands[0]) - slope_of(node->operands[1]);
    case OP_NEGATE: return -slope_of(node->operands[0]);
    default: return 0;
    }
}

static bool has_reached_never(Reference *run, const Expression *node, Token token) {
    if (!slope_of(node) || node->op == OP_NOW) return false;
    if (slope_of(node) > 0 && reference_value(run, node, token).integer == NEVER) return true;
    return has_reached_never(run, node->operands[slope_of(node->operands[0]) ? 0 : 1], token);
}

/* A comparison can change only at the tick at which its sides meet, and at the next. */
static void note_next_change(Reference *run, const Expression *comparison, int64_t left, int64_t right) {
    int slope = slope_of(comparison->operands[0]) - slope_of(comparison->operands[1]);
    int64_t until_equal = slope > 0 ? clamped_difference(right, left) : clamped_difference(left, right);
    if (slope && until_equal >= 0) run->next_change = MIN(run->next_change, clamped_sum(run->now, MAX(until_equal, 1)));
}

typedef struct {
    int64_t count;
    double sum;
} Mean;

/* Fails if rounding the reals that `site` makes into times would bias the results. An engine that works out their mean
 * beforehand may fail sooner, and the manual leaves open which means it can work out. */
static void require_coarse(Reference *run, const Expression *site, double units, Fault fault) {
    enum { ENOUGH_FOR_A_MEAN = 32 };
    Resolution resolution = run->net->resolution;
    Mean *so_far = g_hash_table_lookup(run->means, site);
    if (!so_far) g_hash_table_insert(run->means, (void *)site, so_far = NEW(run->arena, Mean));
    so_far->count++;
    so_far->sum += units;
    if (!is_too_fine(units, resolution)) return;

    bool seems_low = exact_ticks(so_far->sum, resolution) < FINEST_DELAY * (double)so_far->count;
    double true_mean = fault == FAULT_FINE_DELAY ? exact_ticks(expression_mean(site, resolution), resolution) : NAN;
    bool may_be_known = !(site->traits & DRAWS) || true_mean < FINEST_DELAY;
    if (seems_low || may_be_known) run->result.too_fine_since = MIN(run->result.too_fine_since, run->now);
    require(run, !seems_low || so_far->count < ENOUGH_FOR_A_MEAN || true_mean >= FINEST_DELAY, fault);
}

Value reference_kept_value(Reference *run, const Expression *node, Token token) {
    run->keeps_times = true;
    Value value = reference_value(run, node, token);
    run->keeps_times = false;
    return value;
}

int64_t reference_due(Reference *run, const Expression *delay, Token token) {
    if (!delay) return run->now;
    Value value = reference_kept_value(run, delay, token);
    double units = value_as_real(value, delay->type, run->net->resolution);
    if (delay->type != TYPE_TIME) require_coarse(run, delay, units, FAULT_FINE_DELAY);

    require(run, units >= 0, FAULT_DELAY);
    return time_sum(run, (__int128)run->now + ticks_of(run, value, delay->type)).integer;
}

static Value call_plugin(Reference *run, const External *external, const Value *given) {
    static void *plugin;
    if (!plugin) plugin = dlopen(TEST_PLUGIN, RTLD_NOW);
    void *function = dlsym(plugin, external->name);
    assert(plugin && function);

    if (g_str_equal(external->name, "distance"))
        return of_real(((double (*)(double, double))function)(given[0].real, given[1].real));
    if (g_str_equal(external->name, "is_odd")) return of_int(((bool (*)(int64_t))function)(given[0].integer));

    assert(g_str_equal(external->name, "half_of"));
    double units = ((double (*)(double))function)(as_real(run, given[0], TYPE_TIME));
    return of_int(ticks_of(run, of_real(units), TYPE_REAL));
}

static Value *variable_of(Reference *run, const Local *local) {
    Value *variable = g_hash_table_lookup(run->locals, local);
    if (!variable) g_hash_table_insert(run->locals, (void *)local, variable = NEW(run->arena, Value));
    return variable;
}

Value *reference_variable(Reference *run, const Expression *node, int64_t index, Token token) {
    if (node->op == OP_ATTRIBUTE) return &token[node->attribute->index];
    if (node->op == OP_REGISTER) return state_of(run, node->element)->cells;
    if (node->op == OP_CELL) {
        require(run, index >= 0 && index < node->element->length, FAULT_INDEX);
        return &state_of(run, node->element)->cells[index];
    }
    return variable_of(run, node->local);
}

static Value cell_of_table(Reference *run, const Expression *node, Token token) {
    const Table *table = node->table;
    for (uint32_t level = 0;; level++) {
        int64_t index = reference_value(run, node->operands[level], token).integer;
        require(run, index >= 0 && index < table->count, FAULT_INDEX);
        if (table->depth == 1) return table->values[index];
        table = table->rows[index];
    }
}

static Value selected_value(Reference *run, const Expression *node, Token token) {
    int64_t index = reference_value(run, node->operands[0], token).integer;
    require(run, index >= 0 && index < node->count - 1, FAULT_INDEX);
    return reference_value(run, node->operands[1 + index], token);
}

/* The first of the least, or of the greatest. */
static Value extreme_index(const Expression *node, const Value *given) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < node->count; i++) {
        Value low = given[node->op == OP_ARGMIN ? i : best], high = given[node->op == OP_ARGMIN ? best : i];
        if (node->operands[0]->type == TYPE_REAL ? low.real < high.real : low.integer < high.integer) best = i;
    }
    return of_int(best);
}

static Value taken_value(const Reference *run, const Expression *node) {
    EACH (pick, run->move->picks)
        if (pick.holder == node->element)
            return state_of(run, pick.holder)->tokens.items[pick.index].token[node->attribute->index];
    g_assert_not_reached();
}

/* An operation that needs all of its operands, from left to right. */
static Value operation_value(Reference *run, const Expression *node, Token token) {
    Value *given = g_newa0(Value, node->count + 2);
    bool keeps_times = run->keeps_times;
    run->keeps_times &= !is_comparison(node->op);
    for (uint32_t i = 0; i < node->count; i++) given[i] = reference_value(run, node->operands[i], token);
    run->keeps_times = keeps_times;

    if (node->op == OP_EXTERNAL) return call_plugin(run, node->external, given);
    if (is_draw(node->op)) return reference_draw(run, node, given);
    if (is_extreme_index(node->op)) return extreme_index(node, given);

    Type type = node->operands[0]->type;
    if (node->op == OP_TO_REAL) return of_real(as_real(run, given[0], type));
    if (node->op == OP_TO_TIME) {
        if (keeps_times && type == TYPE_REAL) require_coarse(run, node, fabs(given[0].real), FAULT_FINE_TIME);
        return of_int(ticks_of(run, given[0], type));
    }
    if (type == TYPE_REAL) return on_reals(run, node->op, given[0].real, given[1].real);

    bool may_change = is_comparison(node->op) && !(node->traits & DRAWS) &&
                      !has_reached_never(run, node->operands[0], token) &&
                      !has_reached_never(run, node->operands[1], token);
    if (may_change) note_next_change(run, node, given[0].integer, given[1].integer);
    return on_integers(run, node, given[0].integer, given[1].integer);
}

Value reference_value(Reference *run, const Expression *node, Token token) {
    const Expression *const *operands = node->operands;
    run->result.evaluated[node->op] = true;
    switch (node->op) {
    case OP_CONSTANT: return node->value;
    case OP_NOW: return of_int(run->now - run->lag);
    case OP_GRID_TIME: return of_int(run->grid_time);
    case OP_REGISTER:
    case OP_ATTRIBUTE:
    case OP_LOCAL: return *reference_variable(run, node, 0, token);
    case OP_CELL: return *reference_variable(run, node, reference_value(run, operands[0], token).integer, token);
    case OP_GATE: return reference_value(run, node->element->condition, token);
    case OP_COUNT: return of_int(tokens_in(run, node->element));
    case OP_BLOCKED: return of_int(state_of(run, node->element)->tokens.count);
    case OP_HEAD: {
        Line line = state_of(run, node->element)->tokens;
        return line.count ? line.items[0].token[node->attribute->index] : of_int(0);
    }
    case OP_TAKEN: return taken_value(run, node);
    case OP_LOOKUP: return cell_of_table(run, node, token);
    case OP_SELECT: return selected_value(run, node, token);
    case OP_LET: {
        Value value = reference_value(run, operands[0], token);
        *variable_of(run, node->local) = value;
        return reference_value(run, operands[1], token);
    }
    case OP_RANKED: /* the key is for whoever picks */ return reference_value(run, operands[0], token);
    case OP_IF: return reference_value(run, operands[holds(run, operands[0], token) ? 1 : 2], token);
    case OP_OR: return of_int(holds(run, operands[0], token) || holds(run, operands[1], token));
    case OP_AND: return of_int(holds(run, operands[0], token) && holds(run, operands[1], token));
    default: return operation_value(run, node, token);
    }
}
