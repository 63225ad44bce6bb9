#include "model/formats/petri/formula.h"

#include "model/formats/lan/lexer.h"
#include "model/inspect.h"
#include "model/settings.h"

#include <string.h>

enum { DEEPEST_FORMULA = 200 };

void formula_refuse(Formula *formula, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strdelimit(g_strndup(formula->text, 200), "\r\n", ' ');
    fail(formula->petri->error, petri_line(formula->petri, formula->line), "in `%s` of `%s`: %s", text, formula->owner,
         reason);
}

bool formula_ended(Formula *formula) {
    while (g_ascii_isspace(*formula->at)) formula->at++;
    return !*formula->at || *formula->petri->error;
}

bool formula_accept(Formula *formula, const char *symbol) {
    if (formula_ended(formula) || !g_str_has_prefix(formula->at, symbol)) return false;
    if (g_ascii_isalpha(*symbol) && name_length(formula->at) != strlen(symbol)) return false;
    formula->at += strlen(symbol);
    return true;
}

void formula_expect(Formula *formula, const char *symbol) {
    if (!formula_accept(formula, symbol)) formula_refuse(formula, "expected `%s` before `%.20s`", symbol, formula->at);
}

static const char *take(Formula *formula, size_t length) {
    formula->at += length;
    return arena_text(formula->petri->arena, formula->at - length, length);
}

const char *formula_name(Formula *formula) {
    if (!formula_accept(formula, "`")) return formula_ended(formula) ? "" : take(formula, name_length(formula->at));
    const char *name = take(formula, strcspn(formula->at, "`"));
    formula_expect(formula, "`");
    return name;
}

static Builder *builder_of(Formula *formula) { return &formula->petri->builder; }

static const Expression *read_condition(Formula *formula) {
    bool outer = formula->whole;
    formula->whole = formula->petri->dialect == DIALECT_GREATSPN;
    const Expression *expression = formula_expression(formula);
    formula->whole = outer;
    return expression;
}

/* `#P` in GreatSPN; `#(P)`, `#(P, colour)` and `cap(P)` in PIPE. */
static Element *read_place(Formula *formula) {
    PetriNet *petri = formula->petri;
    bool bracketed = formula_accept(formula, "(");
    const char *name =
        bracketed ? g_strstrip((char *)take(formula, strcspn(formula->at, ",)"))) : formula_name(formula);
    if (bracketed) formula->at += strcspn(formula->at, ")"), formula_expect(formula, ")");
    const PetriNode *place = g_hash_table_lookup(petri->ids, name);
    for (uint32_t i = 0; !place && i < petri->nodes.count; i++)
        if (!g_strcmp0(petri->nodes.items[i]->name, name)) place = petri->nodes.items[i];
    if (place && place->is_place) return place->element;
    formula_refuse(formula, "there is no place `%s`", name);
    return nullptr;
}

Expressions formula_arguments(Formula *formula, const char *close) {
    Expressions arguments = {};
    do PUSH(formula->petri->arena, arguments, formula_expression(formula));
    while (formula_accept(formula, ","));
    formula_expect(formula, close);
    return arguments;
}

/* A quotient or remainder that rounds toward zero, as C's and Java's do. */
static const Expression *truncating(Builder *builder, Operator op, const Expression *a, const Expression *b) {
    const Expression *floored = make_binary(builder, op, a, b), *zero = make_int(builder, 0);
    if (is_never_negative(a) && is_never_negative(b)) return floored;
    const Expression *same_sign =
        make_binary(builder, OP_EQUAL, make_binary(builder, OP_LESS, a, zero), make_binary(builder, OP_LESS, b, zero));
    return make_if(builder, same_sign, floored,
                   make_unary(builder, OP_NEGATE, make_binary(builder, op, make_unary(builder, OP_NEGATE, a), b)));
}

static const Expression *divided(Formula *formula, const Expression *a, const Expression *b) {
    bool truncates = formula->whole && a->type == TYPE_INT && b->type == TYPE_INT;
    return truncates ? truncating(builder_of(formula), OP_QUOTIENT, a, b)
                     : make_binary(builder_of(formula), OP_DIVIDE, a, b);
}

/* Of ints in an integer context it is an int, whatever the exponent. */
static const Expression *raised(Formula *formula, const Expression *base, const Expression *exponent) {
    const Expression *power = make_binary(builder_of(formula), OP_POWER, base, exponent);
    bool of_ints = formula->whole && base->type == TYPE_INT && exponent->type == TYPE_INT;
    return of_ints && power->type == TYPE_REAL ? make_unary(builder_of(formula), OP_FLOOR, power) : power;
}

/* The language lacks these, so they are read where their arguments are constants. */
static const Expression *constant_function(Formula *formula, const char *name, Expressions arguments) {
    static const struct {
        const char *name;
        double (*apply)(double);
    } functions[] = {{"Tan", tan}, {"Asin", asin}, {"Acos", acos}, {"Atan", atan}};
    double given[2] = {};
    bool constant = arguments.count == (g_str_equal(name, "Binomial") ? 2 : 1);
    for (uint32_t i = 0; constant && i < arguments.count; i++) {
        constant = is_constant(arguments.items[i]);
        given[i] = value_as_real(arguments.items[i]->value, arguments.items[i]->type, DEFAULT_RESOLUTION);
        freeze_parameters(arguments.items[i]);
    }
    for (size_t i = 0; constant && i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(name, functions[i].name)) return make_real(builder_of(formula), functions[i].apply(given[0]));
    double ways =
        tgamma(given[0] + 1) / (arguments.count == 2 ? tgamma(given[1] + 1) * tgamma(given[0] - given[1] + 1) : 1);
    if (constant && (arguments.count == 2 || g_str_equal(name, "Factorial")) && fits_integer(ways))
        return make_int(builder_of(formula), llround(ways));
    formula_refuse(formula, "Lanfold cannot represent this use of `%s`", name);
    return make_int(builder_of(formula), 0);
}

static const Expression *read_call(Formula *formula, const char *name, const char *close) {
    static const struct {
        const char *name;
        Operator op;
    } functions[] = {{"Min", OP_MIN}, {"Max", OP_MAX},       {"Pow", OP_POWER},   {"Fract", OP_DIVIDE},
                     {"Abs", OP_ABS}, {"Ceil", OP_CEIL},     {"Floor", OP_FLOOR}, {"Round", OP_ROUND},
                     {"Exp", OP_EXP}, {"Sqrt", OP_SQRT},     {"Sin", OP_SIN},     {"Cos", OP_COS},
                     {"Log", OP_LOG}, {"Mod", OP_REMAINDER}, {"If", OP_IF}};
    Operator op = OP_CONSTANT;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (!g_ascii_strcasecmp(name, functions[i].name)) op = functions[i].op;
    const Expression *condition = op == OP_IF ? read_condition(formula) : nullptr;
    if (condition) formula_expect(formula, ",");

    bool whole = formula->whole;
    bool takes_ints = op ? op < OP_FLOOR : g_str_equal(name, "Factorial") || g_str_equal(name, "Binomial");
    formula->whole &= takes_ints;
    Expressions arguments = formula_arguments(formula, close);
    formula->whole = whole;

    Builder *builder = builder_of(formula);
    if (!op) return constant_function(formula, name, arguments);
    if (op == OP_DIVIDE && arguments.count == 2) return divided(formula, arguments.items[0], arguments.items[1]);
    if (op == OP_POWER && arguments.count == 2) return raised(formula, arguments.items[0], arguments.items[1]);
    if (condition && arguments.count == 2)
        return noted_as_written(builder, make_if(builder, condition, arguments.items[0], arguments.items[1]));
    if (op == OP_REMAINDER && arguments.count == 2)
        return truncating(builder, op, arguments.items[0], arguments.items[1]);
    if ((op == OP_MIN || op == OP_MAX) && arguments.count == 1) return arguments.items[0];
    return noted_as_written(builder, make_operation(builder, op, arguments, nullptr));
}

/* "when" condition ":" value ";" { "when" ... } "ever" value ";" */
static const Expression *read_cases(Formula *formula) {
    const Expression *condition = read_condition(formula);
    formula_expect(formula, ":");
    const Expression *value = formula_expression(formula);
    formula_expect(formula, ";");
    bool last = formula_accept(formula, "ever");
    const Expression *rest = formula_expression(formula);
    if (last) formula_accept(formula, ";");
    return make_if(builder_of(formula), condition, value, rest);
}

static const Expression *read_number(Formula *formula) {
    char *end = nullptr;
    g_ascii_strtod(formula->at, &end);
    Type type = TYPE_INT;
    Value value = {};
    if (!value_parse_any(take(formula, (size_t)(end - formula->at)), &type, &value))
        formula_refuse(formula, "this is not a number");
    return make_constant(builder_of(formula), type, value);
}

static const Expression *read_named(Formula *formula) {
    Builder *builder = builder_of(formula);
    const char *name = formula_name(formula);
    if (g_str_equal(name, "cap")) {
        const Element *place = read_place(formula);
        return place && place->capacity ? place->capacity : make_int(builder, 0);
    }
    if (formula_accept(formula, "[")) return read_call(formula, name, "]");
    if (*name && formula_accept(formula, "(")) return read_call(formula, name, ")");
    if (formula->x && g_str_equal(name, "x")) return formula->x;
    PetriConstant *constant = g_hash_table_lookup(formula->petri->constant_names, name);
    const Expression *value = constant ? constant_value(formula->petri, constant) : nullptr;
    if (value) return value;
    if (!g_ascii_strcasecmp(name, "true") || !g_ascii_strcasecmp(name, "false"))
        return make_bool(builder, g_ascii_tolower(*name) == 't');
    if (constant)
        formula_refuse(formula, "`%s` has no value\ngive it one with the option `settings = %s=VALUE`", name, name);
    else if (*name) formula_refuse(formula, "unknown name `%s`", name);
    else formula_refuse(formula, "expected a value before `%.20s`", formula->at);
    return make_int(builder, 0);
}

static const Expression *read_binding_at_least(Formula *formula, Precedence least);

/* GreatSPN's editor negates all that follows the sign, and its solvers only the next operand. */
static const Expression *read_negation(Formula *formula) {
    const char *before = formula->at - 1;
    while (before > formula->text && g_ascii_isspace(before[-1])) before--;
    bool in_product = before > formula->text && (before[-1] == '/' || (before[-1] == '*' && formula->whole));

    const Expression *operand = formula_operand(formula);
    if (formula->petri->dialect == DIALECT_GREATSPN)
        formula->disputed = MAX(formula->disputed, (unsigned)(in_product ? BINDS_PRODUCT : BINDS_SUM));
    return make_unary(builder_of(formula), OP_NEGATE, operand);
}

static const Expression *read_operand(Formula *formula) {
    Builder *builder = builder_of(formula);
    if (formula_accept(formula, "-")) return read_negation(formula);
    if (formula_accept(formula, "+")) return formula_operand(formula);
    if (formula_accept(formula, "!"))
        return make_unary(builder, OP_NOT, read_binding_at_least(formula, BINDS_COMPARISON));
    if (formula_accept(formula, "when")) return read_cases(formula);
    if (formula_accept(formula, "#")) {
        Element *place = read_place(formula);
        return place ? make_count(builder, place) : make_int(builder, 0);
    }
    if (formula_accept(formula, "(")) {
        const Expression *inner = formula_expression(formula);
        formula_expect(formula, ")");
        return inner;
    }
    return g_ascii_isdigit(*formula->at) || *formula->at == '.' ? read_number(formula) : read_named(formula);
}

const Expression *formula_operand(Formula *formula) {
    if (formula->petri->depth > DEEPEST_FORMULA)
        formula_refuse(formula, "it is nested over the limit of %d levels", DEEPEST_FORMULA);
    if (!petri_may_go_on(formula->petri, formula->line)) return make_int(builder_of(formula), 0);
    formula->petri->depth++;
    const Expression *operand = read_operand(formula);
    formula->petri->depth--;
    return operand;
}

typedef struct {
    const char *symbol;
    Operator op;
    Precedence precedence;
} Infix;

static const Infix *accept_infix(Formula *formula, Precedence least) {
    /* A symbol stands before those that begin it. OP_IF is implication. */
    static const Infix infixes[] = {{"<->", OP_EQUAL, BINDS_IF},
                                    {"->", OP_IF, BINDS_IF},
                                    {"||", OP_OR, BINDS_OR},
                                    {"&&", OP_AND, BINDS_AND},
                                    {"==", OP_EQUAL, BINDS_COMPARISON},
                                    {"!=", OP_UNEQUAL, BINDS_COMPARISON},
                                    {"<=", OP_AT_MOST, BINDS_COMPARISON},
                                    {">=", OP_AT_LEAST, BINDS_COMPARISON},
                                    {"<", OP_LESS, BINDS_COMPARISON},
                                    {">", OP_GREATER, BINDS_COMPARISON},
                                    {"=", OP_EQUAL, BINDS_COMPARISON},
                                    {"+", OP_ADD, BINDS_SUM},
                                    {"-", OP_SUBTRACT, BINDS_SUM},
                                    {"*", OP_MULTIPLY, BINDS_PRODUCT},
                                    {"/", OP_DIVIDE, BINDS_PRODUCT}};
    for (size_t i = 0; i < G_N_ELEMENTS(infixes) && !formula_ended(formula); i++)
        if (g_str_has_prefix(formula->at, infixes[i].symbol))
            return infixes[i].precedence >= least && formula_accept(formula, infixes[i].symbol) ? &infixes[i] : nullptr;
    return nullptr;
}

static void check_undisputed(Formula *formula, const Infix *infix) {
    if (infix->precedence < BINDS_SUM) formula->disputed = 0;
    else if (infix->precedence <= formula->disputed)
        formula_refuse(formula,
                       "the sign `-` is ambiguous: GreatSPN's editor negates all that follows it, and its solvers only "
                       "the next value\nadd parentheses, as in (-a) %s b or -(a %s b)",
                       infix->symbol, infix->symbol);
}

/* A real on either side makes both sides divide as reals, so the comparison is read again from its `start`. */
static const Expression *reread_as_reals(Formula *formula, const char *start, const Infix *comparison) {
    formula->at = start;
    formula->whole = false;
    formula->disputed = 0;
    const Expression *left = read_binding_at_least(formula, BINDS_SUM);
    formula_expect(formula, comparison->symbol);
    formula->disputed = 0;
    const Expression *right = read_binding_at_least(formula, BINDS_SUM);
    formula->whole = true;
    return make_binary(builder_of(formula), comparison->op, left, right);
}

static const Expression *read_binding_at_least(Formula *formula, Precedence least) {
    Builder *builder = builder_of(formula);
    const char *start = formula->at;
    const Expression *left = formula_operand(formula);
    for (const Infix *infix; (infix = accept_infix(formula, least));) {
        check_undisputed(formula, infix);
        const Expression *right = read_binding_at_least(formula, infix->precedence + 1);
        bool compares_reals =
            infix->precedence == BINDS_COMPARISON && (left->type == TYPE_REAL || right->type == TYPE_REAL);

        if (compares_reals && formula->whole) left = reread_as_reals(formula, start, infix);
        else if (infix->op == OP_DIVIDE) left = divided(formula, left, right);
        else if (infix->op == OP_IF) left = make_binary(builder, OP_OR, make_unary(builder, OP_NOT, left), right);
        else left = make_binary(builder, infix->op, left, right);
    }
    return left;
}

const Expression *formula_expression(Formula *formula) {
    unsigned outer = formula->disputed;
    formula->disputed = 0;
    const Expression *expression = read_binding_at_least(formula, BINDS_IF);
    formula->disputed = outer;
    return expression;
}

const Expression *read_formula(PetriNet *petri, const char *text, Type type, const char *owner, uint32_t line) {
    Builder *builder = &petri->builder;
    Location outer = builder->at;
    builder->at = petri_line(petri, line);
    Formula formula = {petri, text, text,
                       owner, line, .whole = type != TYPE_REAL && petri->dialect == DIALECT_GREATSPN};
    const Expression *value = formula_expression(&formula);
    if (!formula_ended(&formula)) formula_refuse(&formula, "unexpected `%.20s`", formula.at);
    if (type == TYPE_INT && value->type == TYPE_REAL) {
        if (is_constant(value) && value->value.real != floor(value->value.real))
            formula_refuse(&formula, "this must be a whole number");
        value = make_unary(builder, OP_FLOOR, value);
    }
    value = make_converted(builder, value, type);
    builder->at = outer;
    return value;
}

const Expression *read_intensity(PetriNet *petri, const char *text, const PetriNode *node) {
    PetriConstant *bare = text ? g_hash_table_lookup(petri->constant_names, text) : nullptr;
    if (bare && !constant_value(petri, bare)) {
        petri_lose_timing(petri, node->line, "`%s` has no value\ngive it one with the option `settings = %s=VALUE`",
                          text, text);
        text = nullptr;
    }

    const Expression *value = read_formula(petri, text ? text : "1", TYPE_REAL, node->element->name, node->line);
    return is_never_negative(value) ? value : make_binary(&petri->builder, OP_MAX, value, make_int(&petri->builder, 0));
}

const Expression *constant_value(PetriNet *petri, PetriConstant *constant) {
    const LanSetting *setting = setting_for(petri->options, constant->name);
    if (constant->value || (!setting && !constant->formula)) return constant->value;
    Builder builder = {petri->builder.net, petri->error, petri_line(petri, constant->line)};
    if (constant->busy) {
        fail(petri->error, builder.at, "`%s` is defined in terms of itself", constant->name);
        return nullptr;
    }
    constant->busy = true;
    const Expression *value =
        setting ? make_converted(&builder, setting_value(&builder, setting, constant->type), constant->type)
                : read_formula(petri, constant->formula, constant->type, constant->name, constant->line);
    if (!is_constant(value)) return constant->value = value; /* PIPE's rate parameters may read the marking */
    Parameter *parameter = NEW(builder.net->arena, Parameter);
    *parameter = (Parameter){arena_join(builder.net->arena, "", constant->name), value, false};
    PUSH(builder.net->arena, builder.net->parameters, parameter);
    return constant->value = make_parameter(&builder, parameter);
}
