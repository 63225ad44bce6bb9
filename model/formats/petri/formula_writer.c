/* Expressions in the part of GreatSPN's notation that its editor and its solvers both read, and read alike. */
#include "model/formats/petri/export.h"
#include "model/formats/petri/formula.h"
#include "model/inspect.h"

#include <string.h>

enum { LARGEST_DENOMINATOR = 10000 };

typedef enum { IN_INTS, IN_REALS } Context;

static void print_formula(Exporter *exporter, const Expression *node, Context context);

/* A real needs a point, even before an exponent. */
static void print_real(Exporter *exporter, double real) {
    if (!isfinite(real)) export_refuse(exporter, "a number in it is not finite");
    Numeral numeral = real_numeral(real);
    int digits = (int)strcspn(numeral.text, "e");
    g_string_append_printf(exporter->text, signbit(real) ? "(%.*s%s%s)" : "%.*s%s%s", digits, numeral.text,
                           strchr(numeral.text, '.') ? "" : ".0", numeral.text + digits);
}

double real_value(const Exporter *exporter, const Expression *constant) {
    if (constant->type == TYPE_TIME && constant->value.integer == NEVER) return INFINITY;
    return value_as_real(constant->value, constant->type, exporter->net->resolution);
}

static void print_constant(Exporter *exporter, const Expression *node, Context context) {
    if (node->type == TYPE_BOOL) g_string_append(exporter->text, node->value.integer ? "True" : "False");
    else if (context == IN_REALS) print_real(exporter, real_value(exporter, node));
    else {
        int64_t integer = node->value.integer;
        if (exporter->petri.dialect == DIALECT_GREATSPN && (integer > INT32_MAX || integer < -INT32_MAX))
            export_refuse(exporter, "a number in it is too large for GreatSPN's 32 bits");
        g_string_append_printf(exporter->text, integer < 0 ? "(%" G_GINT64_FORMAT ")" : "%" G_GINT64_FORMAT, integer);
    }
}

/* In the pattern, `$n` stands for the n-th operand, and `~n` for the same in a form that cannot be taken for an int. */
static void print_pattern(Exporter *exporter, const char *pattern, const Expression *node, Context context) {
    for (; *pattern; pattern++) {
        char mark = *pattern;
        if (mark != '$' && mark != '~') {
            g_string_append_c(exporter->text, mark);
            continue;
        }
        const Expression *operand = node->operands[*++pattern - '0'];
        if (mark == '~' && !is_constant(operand)) g_string_append(exporter->text, "1.0 * ");
        print_formula(exporter, operand, operand->type == TYPE_BOOL ? IN_INTS : context);
    }
}

/* A real as a quotient of ints; without a numerator if it is none. */
typedef struct {
    const Expression *numerator, *denominator;
} Ratio;

static const Expression *times(Builder *builder, const Expression *a, const Expression *b) {
    if (is_integer(a, 1)) return b;
    return is_integer(b, 1) ? a : make_binary(builder, OP_MULTIPLY, a, b);
}

static Ratio constant_ratio(Builder *builder, double real) {
    for (int denominator = 1; denominator <= LARGEST_DENOMINATOR; denominator++) {
        double numerator = round(real * denominator);
        if (fabs(numerator) <= INT32_MAX && numerator / denominator == real)
            return (Ratio){make_int(builder, (int64_t)numerator), make_int(builder, denominator)};
    }
    return (Ratio){};
}

/* Whether a double holds it without rounding. */
static bool is_exact(Ratio ratio) {
    if (!ratio.numerator || !is_constant(ratio.denominator)) return false;
    int64_t denominator = ratio.denominator->value.integer;
    return denominator > 0 && denominator <= LARGEST_DENOMINATOR && !(denominator & (denominator - 1));
}

/* Only the last operation may round: then the double compares as the quotient does. */
static Ratio as_ratio(Builder *builder, const Expression *node) {
    if (node->type == TYPE_INT) return (Ratio){node, make_int(builder, 1)};
    if (node->type != TYPE_REAL) return (Ratio){};
    if (is_constant(node)) return constant_ratio(builder, node->value.real);
    if (node->op == OP_TO_REAL) return as_ratio(builder, node->operands[0]);
    if (node->op < OP_ADD || node->op > OP_DIVIDE) return (Ratio){};

    Ratio a = as_ratio(builder, node->operands[0]), b = as_ratio(builder, node->operands[1]);
    if (!is_exact(a) || !is_exact(b)) return (Ratio){};
    const Expression *common = times(builder, a.denominator, b.denominator);
    if (node->op == OP_MULTIPLY) return (Ratio){times(builder, a.numerator, b.numerator), common};

    const Expression *left = times(builder, a.numerator, b.denominator);
    const Expression *right = times(builder, b.numerator, a.denominator);
    return node->op == OP_DIVIDE ? (Ratio){left, right} : (Ratio){make_binary(builder, node->op, left, right), common};
}

static Ratio with_positive_denominator(Builder *builder, Ratio ratio) {
    if (is_never_negative(ratio.denominator)) return ratio;
    return (Ratio){times(builder, ratio.numerator, ratio.denominator),
                   times(builder, ratio.denominator, ratio.denominator)};
}

/* A comparison or a rounding of reals as one of ints; null if it has no such form. */
static const Expression *without_reals(Builder *builder, const Expression *node) {
    Ratio a = as_ratio(builder, node->operands[0]);
    if (!a.numerator) return nullptr;
    if (node->op == OP_FLOOR) return make_binary(builder, OP_QUOTIENT, a.numerator, a.denominator);
    if (node->op == OP_CEIL) {
        const Expression *negated = make_unary(builder, OP_NEGATE, a.numerator);
        return make_unary(builder, OP_NEGATE, make_binary(builder, OP_QUOTIENT, negated, a.denominator));
    }

    Ratio b = is_comparison(node->op) ? as_ratio(builder, node->operands[1]) : (Ratio){};
    if (!b.numerator) return nullptr;
    a = with_positive_denominator(builder, a);
    b = with_positive_denominator(builder, b);
    return make_binary(builder, node->op, times(builder, a.numerator, b.denominator),
                       times(builder, b.numerator, a.denominator));
}

static const char *logic_pattern(Operator op) {
    switch (op) {
    case OP_IF: return "(($0 && $1) || (!($0) && $2))";
    case OP_OR: return "($0 || $1)";
    case OP_AND: return "($0 && $1)";
    case OP_NOT: return "!($0)";
    case OP_EQUAL: return "(($0 && $1) || (!($0) && !($1)))";
    case OP_UNEQUAL: return "(($0 && !($1)) || (!($0) && $1))";
    default: return nullptr;
    }
}

/* GreatSPN's quotient rounds toward zero, and ours toward minus infinity. */
static const char *int_pattern(const Expression *node) {
    if (node->op != OP_QUOTIENT && node->op != OP_REMAINDER) return nullptr;
    bool alike = is_never_negative(node->operands[0]) && is_never_negative(node->operands[1]);
    if (node->op == OP_QUOTIENT) return alike ? "($0 / $1)" : "(($0 - Mod[Mod[$0, $1] + $1, $1]) / $1)";
    return alike ? "Mod[$0, $1]" : "Mod[Mod[$0, $1] + $1, $1]";
}

static const char *real_pattern(const Expression *node) {
    static const char *const patterns[OPERATOR_COUNT] = {[OP_DIVIDE] = "Fract[~0, $1]",
                                                         [OP_POWER] = "Pow[~0, $1]",
                                                         [OP_FLOOR] = "Floor[$0]",
                                                         [OP_CEIL] = "Ceil[$0]",
                                                         [OP_SQRT] = "Sqrt[$0]",
                                                         [OP_EXP] = "Exp[$0]",
                                                         [OP_SIN] = "Sin[$0]",
                                                         [OP_COS] = "Cos[$0]",
                                                         [OP_TO_REAL] = "$0",
                                                         [OP_QUOTIENT] = "Floor[Fract[~0, $1]]",
                                                         [OP_REMAINDER] = "($0 - $1 * Floor[Fract[~0, $1]])"};
    if (node->op == OP_ROUND && is_never_negative(node->operands[0])) return "Floor[$0 + 0.5]";
    return patterns[node->op];
}

static const char *pattern_of(const Expression *node, Context context) {
    static const char *const patterns[OPERATOR_COUNT] = {
        [OP_IF] = "If[$0, $1, $2]",   [OP_EQUAL] = "($0 == $1)",   [OP_UNEQUAL] = "($0 != $1)",
        [OP_LESS] = "($0 < $1)",      [OP_AT_MOST] = "($0 <= $1)", [OP_GREATER] = "($0 > $1)",
        [OP_AT_LEAST] = "($0 >= $1)", [OP_ADD] = "($0 + $1)",      [OP_SUBTRACT] = "($0 - $1)",
        [OP_MULTIPLY] = "($0 * $1)",  [OP_NEGATE] = "(-$0)",       [OP_MIN] = "Min[$0, $1]",
        [OP_MAX] = "Max[$0, $1]",     [OP_ABS] = "Abs[$0]"};
    if (node->type == TYPE_BOOL && node->operands[0]->type == TYPE_BOOL) return logic_pattern(node->op);
    if (patterns[node->op]) return patterns[node->op];
    return context == IN_INTS ? int_pattern(node) : real_pattern(node);
}

/* What no place of a formula can hold; null for the rest. */
static const char *foreign_operation(Operator op) {
    switch (op) {
    case OP_LOOKUP: return "a formula reads a table, or has a computed index";
    case OP_SELECT: return "a formula picks from a list or a family by a computed index";
    case OP_ARGMIN:
    case OP_ARGMAX: return "a formula has `argmin` or `argmax`";
    default: return nullptr;
    }
}

static void print_operation(Exporter *exporter, const Expression *node, Context context) {
    Type taken = node->operands[0]->type;
    if (context == IN_INTS && taken != TYPE_INT && taken != TYPE_BOOL) {
        const Expression *whole = without_reals(&exporter->petri.builder, node);
        if (whole) print_formula(exporter, whole, context);
        else export_refuse(exporter, "a condition or a count needs reals, and GreatSPN's solvers have only ints there");
        return;
    }

    const char *pattern = pattern_of(node, context);
    if (pattern) print_pattern(exporter, pattern, node, context);
    else export_refuse(exporter, "a formula has an operation that GreatSPN lacks in that place");
}

static void print_formula(Exporter *exporter, const Expression *node, Context context) {
    if (*exporter->petri.error) return;
    if (exporter->text->len > LONGEST_FORMULA) export_refuse(exporter, "a formula is too long");
    else if (is_constant(node)) print_constant(exporter, node, context);
    else if (node->op == OP_GATE) print_formula(exporter, node->element->condition, context);
    else if (node->op == OP_COUNT)
        g_string_append_printf(exporter->text, "#%s", exporter->nodes[node->element->id]->id);
    else if (node->op < OP_IF || node->traits & (READS_NOW | READS_TOKEN))
        export_refuse(exporter, "a formula reads more than the numbers of tokens");
    else if (foreign_operation(node->op)) export_refuse(exporter, foreign_operation(node->op));
    else print_operation(exporter, node, context);
}

static const char *take_text(Exporter *exporter) {
    const char *text = arena_text(exporter->petri.arena, exporter->text->str, exporter->text->len);
    g_string_truncate(exporter->text, 0);
    return text;
}

const char *whole_formula(Exporter *exporter, const Expression *expression) {
    print_formula(exporter, expression, IN_INTS);
    return take_text(exporter);
}

const char *real_formula(Exporter *exporter, const Expression *expression) {
    print_formula(exporter, expression, IN_REALS);
    return take_text(exporter);
}

static const char *draw_pattern(Exporter *exporter, const Expression *node) {
    bool own = exporter->petri.dialect == DIALECT_PNML; /* our block in PNML knows more densities than GreatSPN */
    for (uint32_t i = 0; i < node->count; i++)
        if (!is_constant(node->operands[i])) return nullptr;
    switch (node->op) {
    case OP_UNIFORM: return "Uniform[$0, $1]";
    case OP_EXPONENTIAL: return node->operands[0]->value.real == 0 ? "I[0.0]" : "Erlang[Fract[1.0, $0], 1]";
    case OP_ERLANG: {
        double phases = real_value(exporter, node->operands[0]);
        if (phases != floor(phases) || fabs(phases) > INT32_MAX) return nullptr;
        return arena_printf(exporter->petri.arena, "Erlang[Fract[$0, $1], %d]", (int)phases);
    }
    case OP_PARETO: return "Pareto[$1, $0]";
    case OP_TRIANGULAR:
        return node->operands[1]->value.real == (node->operands[0]->value.real + node->operands[2]->value.real) / 2
                   ? "Triangular[$0, $2]"
                   : nullptr;
    case OP_LOGNORMAL: return own ? "LogNormal[$0, $1]" : nullptr;
    case OP_GAMMA: return own ? "Gamma[$0, $1]" : nullptr;
    default: return nullptr;
    }
}

static void print_density(Exporter *exporter, const Expression *node, double mass) {
    const Expression *first = node->count ? node->operands[0] : nullptr;
    if (first && node->op == OP_IF && first->op == OP_BERNOULLI && is_constant(first->operands[0])) {
        double chance = first->operands[0]->value.real;
        print_density(exporter, node->operands[1], mass * chance);
        g_string_append(exporter->text, " + ");
        print_density(exporter, node->operands[2], mass * (1 - chance));
        return;
    }
    if (mass != 1) {
        print_real(exporter, mass);
        g_string_append(exporter->text, " * ");
    }

    bool limited = first && node->count == 2 && is_constant(node->operands[1]);
    const char *pattern = draw_pattern(exporter, node);
    if (is_constant(node)) {
        g_string_append(exporter->text, "I[");
        print_formula(exporter, node, IN_REALS);
        g_string_append(exporter->text, "]");
    } else if (limited && node->op == OP_MIN && first->op == OP_EXPONENTIAL && is_constant(first->operands[0])) {
        print_pattern(exporter, "TruncatedExp[Fract[1.0, $0], ", first, IN_REALS);
        print_pattern(exporter, "$1]", node, IN_REALS);
    } else if (pattern) print_pattern(exporter, pattern, node, IN_REALS);
    else export_refuse(exporter, "it has no density for this delay");
}

/* Parameters that are out of range, which a run would only meet when it draws, give no density. */
static void check_density(Exporter *exporter, const char *density) {
    LanError *problem = nullptr;
    PetriNet reader = exporter->petri;
    reader.error = reader.builder.error = &problem;
    read_density(&reader, density, exporter->owner, 0);
    if (problem) export_refuse(exporter, "it has no density for a delay with these parameters");
    lan_error_free(problem);
}

const char *density_formula(Exporter *exporter, const Expression *delay) {
    print_density(exporter, delay, 1);
    const char *density = take_text(exporter);
    if (!*exporter->petri.error) check_density(exporter, density);
    return density;
}
