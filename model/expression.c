#include "model/expression.h"

#include "model/net.h"

#include <assert.h>

enum { LARGEST_FORMULA = 200 };

unsigned own_traits(Operator op) {
    switch (op) {
    case OP_NOW: return READS_NOW;
    case OP_ATTRIBUTE: return READS_TOKEN;
    case OP_LOCAL: return READS_LOCAL;
    case OP_EXTERNAL: return CALLS;
    case OP_BLOCKED: return READS_STATE | READS_BLOCKED;
    case OP_TAKEN: return READS_STATE | READS_TOKEN | READS_TAKEN;
    default: break;
    }

    if (is_draw(op)) return DRAWS;
    return op > OP_PARAMETER && op < OP_IF ? READS_STATE : 0;
}

static Expression *new_node(Builder *builder, Operator op, Type type, uint32_t count) {
    Expression *node = arena_allocate(builder->net->arena, sizeof(Expression) + count * sizeof(Expression *));
    *node = (Expression){
        .op = op, .type = type, .traits = (uint16_t)own_traits(op), .depth = 1, .size = 1, .location = builder->at};
    node->count = count;
    return node;
}

Expression *expression_clone(Arena *arena, const Expression *expression) {
    return arena_duplicate(arena, expression, sizeof(Expression) + expression->count * sizeof(Expression *));
}

const Expression *noted_as_written(Builder *builder, const Expression *expression) {
    if (!has_two_outcomes(expression)) return expression;

    Expression *node = expression_clone(builder->net->arena, expression);
    node->is_written = true;
    return node;
}

static Expression *new_constant(Builder *builder, Type type, Value value) {
    Expression *node = new_node(builder, OP_CONSTANT, type, 0);
    node->value = value;
    return node;
}

const Expression *make_constant(Builder *builder, Type type, Value value) { return new_constant(builder, type, value); }

const Expression *make_int(Builder *builder, int64_t integer) {
    return make_constant(builder, TYPE_INT, (Value){.integer = integer});
}

const Expression *make_real(Builder *builder, double real) {
    return make_constant(builder, TYPE_REAL, (Value){.real = real});
}

const Expression *make_bool(Builder *builder, bool truth) {
    return make_constant(builder, TYPE_BOOL, (Value){.integer = truth});
}

const Expression *make_parameter(Builder *builder, Parameter *parameter) {
    Expression *name = new_node(builder, OP_PARAMETER, parameter->value->type, 0);
    Expression *constant = new_constant(builder, name->type, parameter->value->value);
    name->parameter = parameter;
    constant->formula = name;
    return constant;
}

void freeze_parameters(const Expression *constant) {
    if (is_constant(constant) && constant->formula) freeze_parameters(constant->formula);
    for (uint32_t i = 0; i < constant->count; i++) freeze_parameters(constant->operands[i]);
    if (constant->op != OP_PARAMETER || constant->parameter->frozen) return;
    constant->parameter->frozen = true;
    freeze_parameters(constant->parameter->value);
}

static Fault evaluate_lookup(const Expression *node, const Evaluation *evaluation, Value *result) {
    const Table *table = node->table;
    for (uint32_t i = 0; i < node->count; i++) {
        Value index = {};
        Fault fault = expression_evaluate(node->operands[i], evaluation, &index);
        if (fault) return fault;
        if (index.bits >= table->count) return FAULT_INDEX;

        if (table->values) *result = table->values[index.bits];
        else table = table->rows[index.bits];
    }
    return FAULT_NONE;
}

static Fault evaluate_extreme_index(const Expression *node, const Evaluation *evaluation, Value *result) {
    Primitive beats = operator_primitive(node->op, node->operands[0]->type);
    Value best = {};
    for (uint32_t i = 0; i < node->count; i++) {
        Value value = {}, is_better = {};
        Fault fault = expression_evaluate(node->operands[i], evaluation, &value);
        if (fault) return fault;

        primitive_apply(beats, value, best, evaluation->resolution, &is_better);
        if (i && !is_better.integer) continue;
        best = value;
        result->integer = i;
    }
    return FAULT_NONE;
}

Fault expression_evaluate(const Expression *node, const Evaluation *evaluation, Value *result) {
    if (node->op == OP_LOOKUP) return evaluate_lookup(node, evaluation, result);
    if (is_extreme_index(node->op)) return evaluate_extreme_index(node, evaluation, result);
    if (node->op == OP_GATE) return expression_evaluate(node->element->condition, evaluation, result);
    if (!node->count || node->op == OP_CELL || node->op == OP_EXTERNAL) {
        *result = is_constant(node) ? node->value : evaluation->leaf(evaluation->context, node);
        return FAULT_NONE;
    }

    Value a = {}, b = {};
    Fault fault = expression_evaluate(node->operands[0], evaluation, &a);
    if (fault) return fault;
    if (node->op == OP_IF) return expression_evaluate(node->operands[a.integer ? 1 : 2], evaluation, result);
    if (node->op == OP_SELECT)
        return a.bits < node->count - 1 ? expression_evaluate(node->operands[1 + a.bits], evaluation, result)
                                        : FAULT_INDEX;
    if (node->op == OP_AND || node->op == OP_OR) {
        *result = a;
        return a.integer == (node->op == OP_AND) ? expression_evaluate(node->operands[1], evaluation, result)
                                                 : FAULT_NONE;
    }

    if (node->count > 1) fault = expression_evaluate(node->operands[1], evaluation, &b);
    if (fault) return fault;
    return primitive_apply(operator_primitive(node->op, node->operands[0]->type), a, b, evaluation->resolution, result);
}

static Value no_state([[maybe_unused]] const void *context, [[maybe_unused]] const Expression *leaf) {
    return (Value){};
}

static Fault evaluate(const Expression *node, Resolution resolution, Value *result) {
    return expression_evaluate(node, &(Evaluation){resolution, no_state, nullptr}, result);
}

static bool has_formula(const Expression *node) {
    if (is_constant(node)) return node->formula;
    for (uint32_t i = 0; i < node->count; i++)
        if (has_formula(node->operands[i])) return true;
    return false;
}

/* A node that would fault stays as it is: only a run that reaches it is in error. */
static const Expression *fold(Builder *builder, const Expression *node) {
    Value value = {};
    assert(node->op != OP_RANKED || node->operands[1]);
    if (node->op == OP_RANKED && !(node->operands[1]->traits & READS_TOKEN)) return node->operands[0];
    if (node->op == OP_LET && !node->traits) return node->operands[1];
    if (node->traits || is_row(node) || evaluate(node, builder->net->resolution, &value)) return node;
    Expression *constant = new_constant(builder, node->type, value);
    constant->location = node->location;
    if (node->size > LARGEST_FORMULA) freeze_parameters(node);
    else if (has_formula(node)) {
        constant->formula = node;
        constant->size = node->size;
    }
    return constant;
}

static void absorb(Expression *node, const Expression *part) {
    node->traits |= part->traits;
    node->size = MIN(node->size + part->size, LARGEST_EXPRESSION + 1);
    node->depth = (uint16_t)MAX(node->depth, part->depth + 1);
}

static const Expression *finish(Builder *builder, Expression *node) {
    for (uint32_t i = 0; i < node->count; i++) absorb(node, node->operands[i]);
    if (node->depth <= DEEPEST_EXPRESSION && node->size <= LARGEST_EXPRESSION) return fold(builder, node);
    fail(builder->error, builder->at, "this expression is over the limit of %d levels or %d terms\nsplit it up",
         DEEPEST_EXPRESSION, LARGEST_EXPRESSION);
    return make_constant(builder, node->type, (Value){});
}

const Expression *require_constant(Builder *builder, const Expression *expression, const char *what) {
    if (is_constant(expression)) return expression;
    Value value = {};
    if (expression->traits)
        fail(builder->error, expression->location, "%s must be a constant\nuse only numbers, parameters and `const`s",
             what);
    else
        fail(builder->error, expression->location, "%s",
             fault_text(evaluate(expression, builder->net->resolution, &value)));
    return make_constant(builder, expression->type, (Value){});
}

const Expression *make_clock(Builder *builder, Operator op) { return new_node(builder, op, TYPE_TIME, 0); }

const Expression *make_read(Builder *builder, Element *element) {
    bool gate = element->kind == ELEMENT_GATE;
    Expression *node = new_node(builder, gate ? OP_GATE : OP_REGISTER, gate ? TYPE_BOOL : element->type, 0);
    node->element = element;
    if (gate) absorb(node, element->condition);
    return finish(builder, node);
}

const Expression *make_cell(Builder *builder, Element *array, const Expression *index) {
    Expression *node = new_node(builder, OP_CELL, array->type, 1);
    node->element = array;
    node->operands[0] = make_converted(builder, index, TYPE_INT);
    return finish(builder, node);
}

const Expression *make_count(Builder *builder, Element *holder) {
    Expression *node = new_node(builder, OP_COUNT, TYPE_INT, 0);
    node->element = holder;
    return node;
}

const Expression *make_blocked(Builder *builder, Element *activity) {
    Expression *node = new_node(builder, OP_BLOCKED, TYPE_INT, 0);
    node->element = activity;
    return node;
}

const Expression *make_head(Builder *builder, Element *position, const Attribute *attribute) {
    Expression *node = new_node(builder, OP_HEAD, attribute->type, 0);
    node->element = position;
    node->attribute = attribute;
    return node;
}

const Expression *make_taken(Builder *builder, Element *position, const Attribute *attribute) {
    Expression *node = new_node(builder, OP_TAKEN, attribute->type, 0);
    node->element = position;
    node->attribute = attribute;
    return node;
}

const Expression *make_lookup(Builder *builder, const Table *table, Expressions indices) {
    Expression *node = new_node(builder, OP_LOOKUP, table->type, indices.count);
    node->table = table;
    for (uint32_t i = 0; i < indices.count; i++)
        node->operands[i] = make_converted(builder, indices.items[i], TYPE_INT);
    return finish(builder, node);
}

Type wider_type(Type a, Type b) { return a == TYPE_INT || b == TYPE_REAL ? b : a; }

const Expression *make_select(Builder *builder, const Expression *index, Expressions options) {
    Type type = options.items[0]->type;
    EACH (option, options) type = wider_type(type, option->type);

    Expression *node = new_node(builder, OP_SELECT, type, 1 + options.count);
    node->operands[0] = make_converted(builder, index, TYPE_INT);
    for (uint32_t i = 0; i < options.count; i++)
        node->operands[1 + i] = make_converted(builder, options.items[i], type);
    return finish(builder, node);
}

const Expression *make_let(Builder *builder, const Local *local, const Expression *value, const Expression *body) {
    Expression *node = new_node(builder, OP_LET, body->type, 2);
    node->local = local;
    node->operands[0] = value;
    node->operands[1] = body;
    return finish(builder, node);
}

const Expression *make_ranked(Builder *builder, const Expression *condition, const Expression *key) {
    Expression *node = new_node(builder, OP_RANKED, TYPE_BOOL, 2);
    node->operands[0] = condition ? condition : make_bool(builder, true);
    node->operands[1] = key;
    return finish(builder, node);
}

const Expression *make_empirical(Builder *builder, const Table *values, const char *stream) {
    const Table *sorted = table_sorted(builder->net->arena, values);
    double mean = sorted->count > 1 ? 0 : sorted->least.real;
    for (uint32_t i = 1; i < sorted->count; i++)
        mean += (sorted->values[i - 1].real + sorted->values[i].real) / 2 / (sorted->count - 1);

    Expression *node = new_node(builder, OP_EMPIRICAL, TYPE_REAL, 3);
    node->table = sorted;
    node->stream = stream;
    node->operands[0] = make_real(builder, sorted->least.real);
    node->operands[1] = make_real(builder, mean);
    node->operands[2] = make_real(builder, sorted->most.real);
    return finish(builder, node);
}

const Expression *make_attribute(Builder *builder, const Attribute *attribute) {
    Expression *node = new_node(builder, OP_ATTRIBUTE, attribute->type, 0);
    node->attribute = attribute;
    return node;
}

const Expression *make_local(Builder *builder, const Local *local) {
    Expression *node = new_node(builder, OP_LOCAL, local->type, 0);
    node->local = local;
    return node;
}

static const Expression *wrong_arity(Builder *builder, const char *name, int wanted, uint32_t given) {
    fail(builder->error, builder->at, "`%s` takes %s%d argument%s, not %u", name, wanted < 0 ? "at least " : "",
         ABS(wanted), ABS(wanted) == 1 ? "" : "s", given);
    return make_int(builder, 0);
}

const Expression *make_external(Builder *builder, const External *external, Expressions arguments) {
    if (arguments.count != external->parameters.count)
        return wrong_arity(builder, external->name, (int)external->parameters.count, arguments.count);
    Expression *node = new_node(builder, OP_EXTERNAL, external->result, arguments.count);
    node->external = external;
    for (uint32_t i = 0; i < arguments.count; i++)
        node->operands[i] = make_converted(builder, arguments.items[i], external->parameters.items[i]);
    return finish(builder, node);
}

static const char *conversion_advice(Type from, Type to) {
    if (from == TYPE_BOOL) return "write `if ... then 1 else 0`";
    if (to == TYPE_BOOL) return "compare it with something, as in `... != 0`";
    return "write `floor(...)`, `ceil(...)` or `round(...)`; or declare the target as real, or start it at `0.0`";
}

const Expression *make_converted(Builder *builder, const Expression *expression, Type type) {
    if (expression->type == type) return expression;
    if (expression->type == TYPE_BOOL || type == TYPE_BOOL || type == TYPE_INT) {
        fail(builder->error, expression->location, "expected %s %s, but this is %s %s\n%s",
             type == TYPE_INT ? "an" : "a", type_name(type), expression->type == TYPE_INT ? "an" : "a",
             type_name(expression->type), conversion_advice(expression->type, type));
        return make_constant(builder, type, (Value){});
    }
    Expression *node = new_node(builder, type == TYPE_TIME ? OP_TO_TIME : OP_TO_REAL, type, 1);
    node->location = expression->location;
    node->operands[0] = expression;
    return finish(builder, node);
}

/* `int ^ int` is an int when the exponent is a constant that keeps it whole. */
static bool is_integer_power(const Expression *base, const Expression *exponent) {
    int64_t power = 0;
    if (!is_constant(exponent) || exponent->value.integer < 0) return false;
    return !is_constant(base) || integer_power(base->value.integer, exponent->value.integer, &power);
}

static Type common_type(Operator op, Expressions operands) {
    unsigned types = 0;
    EACH (operand, operands) types |= 1U << operand->type;
    Signature signature = operator_facts(op)->signature;
    if (signature == TAKES_BOOLS) return TYPE_BOOL;
    if (signature == TAKES_INTS) return TYPE_INT;
    if (signature == TAKES_REALS) return TYPE_REAL;
    if (types == 1U << TYPE_BOOL && (op == OP_EQUAL || op == OP_UNEQUAL)) return TYPE_BOOL;
    if (signature == TAKES_TIMES && types & 1U << TYPE_TIME) return TYPE_TIME;
    if (types & (1U << TYPE_REAL | 1U << TYPE_TIME)) return TYPE_REAL;
    return op != OP_POWER || operands.count != 2 || is_integer_power(operands.items[0], operands.items[1]) ? TYPE_INT
                                                                                                           : TYPE_REAL;
}

const Expression *make_if(Builder *builder, const Expression *condition, const Expression *then,
                          const Expression *otherwise) {
    Type type = wider_type(then->type, otherwise->type);
    Expression *node = new_node(builder, OP_IF, type, 3);
    node->operands[0] = make_converted(builder, condition, TYPE_BOOL);
    node->operands[1] = make_converted(builder, then, type);
    node->operands[2] = make_converted(builder, otherwise, type);
    return finish(builder, node);
}

const Expression *make_operation(Builder *builder, Operator op, Expressions operands, const char *stream) {
    const OperatorFacts *facts = operator_facts(op);
    if ((op == OP_MIN || op == OP_MAX) && operands.count > 2) {
        const Expression *extreme = operands.items[0];
        for (uint32_t i = 1; i < operands.count; i++) extreme = make_binary(builder, op, extreme, operands.items[i]);
        return extreme;
    }
    if (facts->arity == ANY_ARITY ? !operands.count : operands.count != (uint32_t)facts->arity)
        return wrong_arity(builder, facts->spelling, facts->arity, operands.count);
    if (op == OP_IF && operands.count == 3)
        return make_if(builder, operands.items[0], operands.items[1], operands.items[2]);
    if (is_conversion(op)) return make_converted(builder, operands.items[0], op == OP_TO_TIME ? TYPE_TIME : TYPE_REAL);
    Type common = common_type(op, operands);
    const Type results[] = {common, TYPE_BOOL, TYPE_INT, TYPE_REAL, TYPE_TIME};
    Expression *node = new_node(builder, op, results[facts->result], operands.count);
    node->stream = stream;
    for (uint32_t i = 0; i < operands.count; i++)
        node->operands[i] = make_converted(builder, operands.items[i], common);
    return finish(builder, node);
}

const Expression *make_unary(Builder *builder, Operator op, const Expression *operand) {
    return make_operation(builder, op, OPERANDS(operand), nullptr);
}

const Expression *make_binary(Builder *builder, Operator op, const Expression *left, const Expression *right) {
    return make_operation(builder, op, OPERANDS(left, right), nullptr);
}

const Expression *make_like(Builder *builder, const Expression *original, const Expression *const *operands) {
    Expression *node = expression_clone(builder->net->arena, original);
    node->traits = (uint16_t)own_traits(node->op);
    node->size = node->depth = 1;
    for (uint32_t i = 0; i < node->count; i++) node->operands[i] = operands[i];
    return finish(builder, node);
}
