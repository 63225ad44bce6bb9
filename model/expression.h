/* Typed, immutable expression trees. The constructors check types, insert conversions and fold constants, so every
 * reader and every rule gets the same language. */
#pragma once

#include "model/operators.h"
#include "model/table.h"
#include "support/diagnostic.h"

typedef struct LanNet Net;
typedef struct Element Element;
typedef struct Expression Expression;

typedef struct {
    const char *name;
    Type type;
    uint32_t index;
    Location location;
    bool is_hidden; /* it is no part of the reaction, and arrivals need not have it */
} Attribute;

/* A `let` or loop variable. Its address is its identity. */
typedef struct {
    const char *name;
    Type type;
} Local;

/* A parameter of the outermost net. */
typedef struct {
    const char *name;
    const Expression *value; /* a constant; or, and then it is frozen, a table or a formula */
    bool frozen;             /* the net's structure depends on it, so the flat net cannot offer it any more */
} Parameter;

typedef struct {
    const char *name;
    Location location;
    VECTOR(Type) parameters;
    Type result;
    uint32_t index;
} External;

/* What an expression, or any gate in it, depends on. */
enum {
    READS_STATE = 1,
    READS_NOW = 2,
    READS_TOKEN = 4,
    READS_LOCAL = 8,
    DRAWS = 16,
    CALLS = 32,
    READS_BLOCKED = 64,
    READS_TAKEN = 128, /* comes with READS_TOKEN */
};

enum { DEEPEST_EXPRESSION = 2500, LARGEST_EXPRESSION = 1000000 };

struct Expression {
    Operator op;
    Type type;
    uint16_t traits, depth;
    uint32_t size; /* nodes, with gates written out */
    Location location;
    union {
        Value value;
        Element *element;
        const Local *local;
        Parameter *parameter;
        const External *external;
        const Table *table;
    };
    union {
        const Attribute *attribute;
        const char *stream;
        const Expression *formula; /* how a constant follows from parameters, if it does; only writers look */
    };
    uint32_t count;
    bool is_written; /* an `if`, `min` or `max` of the model's text, and none that a reader has added */
    const Expression *operands[];
};

typedef VECTOR(const Expression *) Expressions;

/* After an error the constructors still return a usable expression. */
typedef struct {
    Net *net;
    LanError **error;
    Location at;
} Builder;

const Expression *make_constant(Builder *builder, Type type, Value value);
const Expression *make_int(Builder *builder, int64_t integer);
const Expression *make_real(Builder *builder, double real);
const Expression *make_bool(Builder *builder, bool truth);
const Expression *make_parameter(Builder *builder, Parameter *parameter);
/* OP_NOW or OP_GRID_TIME. */
const Expression *make_clock(Builder *builder, Operator op);
/* The value of a gate or of a register that is not an array. */
const Expression *make_read(Builder *builder, Element *element);
const Expression *make_cell(Builder *builder, Element *array, const Expression *index);
const Expression *make_count(Builder *builder, Element *holder);
const Expression *make_blocked(Builder *builder, Element *activity);
const Expression *make_head(Builder *builder, Element *position, const Attribute *attribute);
const Expression *make_taken(Builder *builder, Element *position, const Attribute *attribute);
/* With fewer indices than the table has levels it is a row, which only a reader may hold. */
const Expression *make_lookup(Builder *builder, const Table *table, Expressions indices);
const Expression *make_select(Builder *builder, const Expression *index, Expressions options);
const Expression *make_let(Builder *builder, const Local *local, const Expression *value, const Expression *body);
/* The condition may be null. A key that does not read the token picks nothing, and is left out. */
const Expression *make_ranked(Builder *builder, const Expression *condition, const Expression *key);
/* Of finite reals, in any order. */
const Expression *make_empirical(Builder *builder, const Table *values, const char *stream);
/* The type that both can become. */
Type wider_type(Type a, Type b);
const Expression *make_attribute(Builder *builder, const Attribute *attribute);
const Expression *make_local(Builder *builder, const Local *local);
const Expression *make_external(Builder *builder, const External *external, Expressions arguments);
/* `stream` is null except for draws. */
const Expression *make_operation(Builder *builder, Operator op, Expressions operands, const char *stream);
const Expression *make_unary(Builder *builder, Operator op, const Expression *operand);
const Expression *make_binary(Builder *builder, Operator op, const Expression *left, const Expression *right);
const Expression *make_if(Builder *builder, const Expression *condition, const Expression *then,
                          const Expression *otherwise);
/* Converts as an assignment would, or fails. */
const Expression *make_converted(Builder *builder, const Expression *expression, Type type);
/* A node like `original` with other operands of the same types, folded if they allow. */
const Expression *make_like(Builder *builder, const Expression *original, const Expression *const *operands);

#define OPERANDS(...) \
    ((Expressions){(const Expression *[]){__VA_ARGS__}, G_N_ELEMENTS(((const Expression *[]){__VA_ARGS__})), 0})

typedef struct {
    Resolution resolution;
    Value (*leaf)(const void *context, const Expression *leaf); /* gives what is not constant */
    const void *context;
} Evaluation;

/* For an expression without draws. Cells and calls of C functions are leaves. */
Fault expression_evaluate(const Expression *node, const Evaluation *evaluation, Value *result);
/* Returns the constant, or fails with a message about `what`. */
const Expression *require_constant(Builder *builder, const Expression *expression, const char *what);
/* Marks the parameters that a constant follows from as frozen. */
void freeze_parameters(const Expression *constant);
/* The same expression, with `is_written` set if it is an `if`, a `min` or a `max`. */
const Expression *noted_as_written(Builder *builder, const Expression *expression);
/* Copies a node alone, for a caller that changes what it refers to. */
Expression *expression_clone(Arena *arena, const Expression *expression);

static inline bool is_constant(const Expression *expression) { return expression->op == OP_CONSTANT; }

static inline bool has_two_outcomes(const Expression *node) {
    return node->op == OP_IF || node->op == OP_MIN || node->op == OP_MAX;
}

static inline bool reads_element(const Expression *node) {
    return (node->op >= OP_REGISTER && node->op <= OP_GATE) || (node->op >= OP_COUNT && node->op <= OP_TAKEN);
}

static inline bool reads_attribute(const Expression *node) {
    return node->op == OP_ATTRIBUTE || node->op == OP_HEAD || node->op == OP_TAKEN;
}

static inline bool names_variable(const Expression *node) { return node->op == OP_LOCAL || node->op == OP_LET; }

static inline bool has_table(const Expression *node) { return node->op == OP_LOOKUP || node->op == OP_EMPIRICAL; }

static inline bool is_row(const Expression *node) { return node->op == OP_LOOKUP && node->count < node->table->depth; }

/* The traits that a node has whatever its operands are, and without those of a gate's condition. */
unsigned own_traits(Operator op);

/* The register that the node reads or assigns, unless it is an array; else null. */
static inline Element *scalar_of(const Expression *node) {
    return node && node->op == OP_REGISTER ? node->element : nullptr;
}

/* The position or activity whose tokens the node counts; else null. */
static inline Element *counted_holder(const Expression *node) { return node->op == OP_COUNT ? node->element : nullptr; }

static inline bool is_integer(const Expression *expression, int64_t integer) {
    return is_constant(expression) && expression->type != TYPE_REAL && expression->value.integer == integer;
}
