/* Each register, attribute and variable has one interval, which grows until it holds whatever is assigned to it.
 * Overflow ends a run, so bounds that overflow are cut to the ints. */
#include "analyzer/values/ranges.h"

#include "model/walk.h"

enum { ROUNDS_BEFORE_WIDENING = 3, MOST_ROUNDS = 12 };

#define ALL_INTS ((Interval){INT64_MIN, INT64_MAX})
#define EITHER ((Interval){false, true})

__extension__ typedef __int128 Wide;

struct Ranges {
    Arena *arena;
    TokenBound *tokens;
    void *context;
    GHashTable *stored; /* by register, attribute or variable */
    bool widening, grew, gave_up;
};

static Interval cut(Wide least, Wide most) {
    return (Interval){(int64_t)CLAMP(least, INT64_MIN, INT64_MAX), (int64_t)CLAMP(most, INT64_MIN, INT64_MAX)};
}

static Interval hull(Interval a, Interval b) { return (Interval){MIN(a.least, b.least), MAX(a.most, b.most)}; }

static Interval product(Interval a, Interval b) {
    Wide corners[] = {(Wide)a.least * b.least, (Wide)a.least * b.most, (Wide)a.most * b.least, (Wide)a.most * b.most};
    return cut(MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
               MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

static Interval is_less(Interval a, Interval b) { return (Interval){a.most < b.least, a.least < b.most}; }

static Interval negation(Interval truth) { return (Interval){!truth.most, !truth.least}; }

static Interval is_equal(Interval a, Interval b) {
    return (Interval){a.least == b.most && a.most == b.least, a.least <= b.most && b.least <= a.most};
}

static Interval of_pair(Operator op, Interval a, Interval b) {
    switch (op) {
    case OP_EQUAL: return is_equal(a, b);
    case OP_UNEQUAL: return negation(is_equal(a, b));
    case OP_LESS: return is_less(a, b);
    case OP_GREATER: return is_less(b, a);
    case OP_AT_MOST: return negation(is_less(b, a));
    case OP_AT_LEAST: return negation(is_less(a, b));
    case OP_ADD: return cut((Wide)a.least + b.least, (Wide)a.most + b.most);
    case OP_SUBTRACT: return cut((Wide)a.least - b.most, (Wide)a.most - b.least);
    case OP_MULTIPLY: return product(a, b);
    case OP_REMAINDER: return b.least > 0 ? (Interval){0, b.most - 1} : ALL_INTS;
    case OP_QUOTIENT: return b.least > 0 && a.least >= 0 ? (Interval){a.least / b.most, a.most / b.least} : ALL_INTS;
    case OP_AND:
    case OP_MIN: return (Interval){MIN(a.least, b.least), MIN(a.most, b.most)};
    case OP_OR:
    case OP_MAX: return (Interval){MAX(a.least, b.least), MAX(a.most, b.most)};
    default: return ALL_INTS;
    }
}

static const void *storage_of(const Expression *node) {
    if (reads_attribute(node)) return node->attribute;
    if (node->op == OP_REGISTER || node->op == OP_CELL) return node->element;
    return node->op == OP_LOCAL ? node->local : nullptr;
}

/* The values of an index that do not end the run. If there are none, any will do. */
static Interval of_index(const Ranges *ranges, const Expression *index, uint32_t count) {
    Interval range = range_of(ranges, index), valid = {MAX(range.least, 0), MIN(range.most, (int64_t)count - 1)};
    return valid.least <= valid.most ? valid : (Interval){0, (int64_t)count - 1};
}

static Interval of_options(const Ranges *ranges, const Expression *select) {
    const Expression *const *options = select->operands + 1;
    Interval index = of_index(ranges, select->operands[0], select->count - 1);

    Interval all = range_of(ranges, options[index.least]);
    for (int64_t i = index.least + 1; i <= index.most; i++) all = hull(all, range_of(ranges, options[i]));
    return all;
}

/* Goes down the table as far as each index has one value. */
static Interval of_cells(const Ranges *ranges, const Expression *lookup) {
    const Table *table = lookup->table;
    for (uint32_t i = 0; i < lookup->count; i++) {
        Interval index = of_index(ranges, lookup->operands[i], table->count);
        if (index.least != index.most) break;

        if (table->values) return (Interval){table->values[index.least].integer, table->values[index.least].integer};
        table = table->rows[index.least];
    }
    return (Interval){table->least.integer, table->most.integer};
}

static Interval of_node(const Ranges *ranges, const Expression *node) {
    const Expression *const *operands = node->operands;
    const Interval *stored = storage_of(node) ? g_hash_table_lookup(ranges->stored, storage_of(node)) : nullptr;
    if (storage_of(node)) return stored && !ranges->gave_up ? *stored : ALL_INTS;
    switch (node->op) {
    case OP_CONSTANT: return (Interval){node->value.integer, node->value.integer};
    case OP_GATE: return range_of(ranges, node->element->condition);
    case OP_COUNT: return ranges->tokens(ranges->context, node->element);
    case OP_IF: return hull(range_of(ranges, operands[1]), range_of(ranges, operands[2]));
    case OP_LOOKUP: return of_cells(ranges, node);
    case OP_SELECT: return of_options(ranges, node);
    case OP_LET: return range_of(ranges, operands[1]);
    case OP_NOT: return negation(range_of(ranges, operands[0]));
    case OP_NEGATE: return product(range_of(ranges, operands[0]), (Interval){-1, -1});
    default: break;
    }

    switch (operator_facts(node->op)->support) {
    case LIES_FROM_ZERO: return (Interval){0, node->type == TYPE_BOOL ? 1 : INT64_MAX};
    case LIES_AMONG_INDICES: return (Interval){0, node->count - 1};
    case LIES_BETWEEN_OPERANDS: return hull(range_of(ranges, operands[0]), range_of(ranges, operands[node->count - 1]));
    default:
        return node->count == 2 ? of_pair(node->op, range_of(ranges, operands[0]), range_of(ranges, operands[1]))
                                : ALL_INTS;
    }
}

Interval range_of(const Ranges *ranges, const Expression *expression) {
    if (expression->type != TYPE_INT && expression->type != TYPE_BOOL) return ALL_INTS;
    Interval range = of_node(ranges, expression);
    return expression->type == TYPE_BOOL && (range.least < 0 || range.most > 1) ? EITHER : range;
}

static void store(Ranges *ranges, const void *storage, Interval values) {
    Interval *known = g_hash_table_lookup(ranges->stored, storage);
    if (!known)
        g_hash_table_insert(ranges->stored, (void *)storage, arena_duplicate(ranges->arena, &values, sizeof values));
    if (!known) return;
    if (values.least < known->least) known->least = ranges->widening ? INT64_MIN : values.least, ranges->grew = true;
    if (values.most > known->most) known->most = ranges->widening ? INT64_MAX : values.most, ranges->grew = true;
}

static void store_assigned(void *context, Statement *statement) {
    if (!statement->target) return;
    Interval values = range_of(context, statement->value);
    store(context, storage_of(statement->target),
          statement->last ? hull(values, range_of(context, statement->last)) : values);
}

static void store_initial_values(Ranges *ranges, const Net *net) {
    bool open = net_has_inputs(net);
    EACH (attribute, net->attributes) store(ranges, attribute, open ? ALL_INTS : (Interval){0, 0});
    EACH_PRESENT (element, net) {
        EACH (token, element->initial.tokens)
            EACH (field, token) store(ranges, field.attribute, range_of(ranges, field.value));
        if (element->kind == ELEMENT_REGISTER)
            EACH (value, element->values) store(ranges, element, range_of(ranges, value));
    }
}

const Ranges *ranges_new(const Net *net, TokenBound *tokens, void *context, Arena *arena) {
    Ranges *ranges = NEW(arena, Ranges);
    *ranges = (Ranges){arena, tokens, context, arena_pointer_table(arena)};
    store_initial_values(ranges, net);
    for (unsigned round = 0; round < MOST_ROUNDS && (!round || ranges->grew); round++) {
        ranges->grew = false;
        ranges->widening = round >= ROUNDS_BEFORE_WIDENING;
        EACH_PRESENT (element, net) visit_statements(element, store_assigned, ranges);
    }
    ranges->gave_up = ranges->grew;
    return ranges;
}
