/* Functions of many values, which may come from a `for`, a table or an array. */
#include "model/formats/lan/elaborate.h"

/* A longer chain of operators would be too deep. */
enum { LONGEST_CHAIN = 1000 };

typedef struct {
    const char *name;
    Operator op; /* OP_LOOKUP for `len` */
} Aggregate;

static const Aggregate aggregates[] = {{"sum", OP_ADD},           {"min", OP_MIN},
                                       {"max", OP_MAX},           {"any", OP_OR},
                                       {"all", OP_AND},           {"argmin", OP_ARGMIN},
                                       {"argmax", OP_ARGMAX},     {"len", OP_LOOKUP},
                                       {"discrete", OP_DISCRETE}, {"empirical", OP_EMPIRICAL}};

typedef struct {
    Elaborator *elaborator;
    const Node *call;
    Operator op;
    const char *stream;
    Expressions values;
    VECTOR(int64_t) indices; /* of the values: a `for` has its own */
} Gathering;

void offer_aggregates(Suggestion *suggestion) {
    for (size_t i = 0; i < G_N_ELEMENTS(aggregates); i++) suggestion_offer(suggestion, aggregates[i].name);
}

/* The value that changes nothing. */
static const Expression *neutral(Builder *builder, Operator op, Type type) {
    if (op == OP_OR || op == OP_AND) return make_bool(builder, op == OP_AND);
    if (op == OP_ADD || op == OP_DISCRETE) return make_int(builder, 0);

    int sign = op == OP_MIN || op == OP_ARGMIN ? 1 : -1;
    return type == TYPE_REAL ? make_real(builder, sign * (double)INFINITY)
                             : make_constant(builder, type, (Value){sign * INT64_MAX});
}

static const Expression *chain(Builder *builder, Operator op, const Expression **values, uint32_t count) {
    uint32_t stride = count > LONGEST_CHAIN ? LONGEST_CHAIN : 1;
    const Expression *result = nullptr;
    for (uint32_t first = 0; first < count; first += stride) {
        const Expression *link =
            stride == 1 ? values[first] : chain(builder, op, values + first, MIN(stride, count - first));
        result = result ? make_binary(builder, op, result, link) : link;
    }
    return result ? result : neutral(builder, op, TYPE_INT);
}

/* From the place of a value among the others to its index. */
static const Expression *index_at(Gathering *gathering, const Expression *place) {
    Builder *builder = &gathering->elaborator->builder;
    int64_t first = gathering->indices.items[0];
    bool is_consecutive = true;
    Expressions indices = {};
    EACH (index, gathering->indices) {
        is_consecutive &= (uint64_t)index - (uint64_t)first == indices.count;
        PUSH(fleeting_arena(gathering->elaborator), indices, make_int(builder, index));
    }

    if (!is_consecutive) return make_select(builder, place, indices);
    return first ? make_binary(builder, OP_ADD, place, make_int(builder, first)) : place;
}

static const Expression *draw_from(Gathering *gathering, const Table *table) {
    Elaborator *elaborator = gathering->elaborator;
    table = table ? converted_table(elaborator, table, TYPE_REAL) : nullptr;
    bool is_finite = table && table->values && isfinite(table->most.real - table->least.real);
    for (uint32_t i = 0; is_finite && i < table->count; i++) is_finite = !isnan(table->values[i].real);
    if (is_finite && count_step(elaborator, table->count / 16, gathering->call->location))
        return make_empirical(&elaborator->builder, table, gathering->stream);

    fail(elaborator->error, gathering->call->location, "`empirical` takes one row of finite numbers");
    return placeholder(elaborator);
}

static const Expression *combine(Gathering *gathering) {
    Elaborator *elaborator = gathering->elaborator;
    Builder *builder = builder_at(elaborator, gathering->call);
    Expressions values = gathering->values;
    Operator op = gathering->op;
    if (op == OP_LOOKUP) return make_int(builder, values.count);
    if (op == OP_EMPIRICAL) return draw_from(gathering, table_of_items(elaborator, values, builder->at));

    if (!values.count && op != OP_ADD && op != OP_OR && op != OP_AND)
        fail(elaborator->error, builder->at, "`%s` needs at least one value", gathering->call->text);
    EACH_AT (value, values) {
        *value = require_single(elaborator, *value);
        if (op == OP_OR || op == OP_AND) *value = make_converted(builder, *value, TYPE_BOOL);
    }
    if (*elaborator->error) return placeholder(elaborator);

    if (op == OP_DISCRETE || is_extreme_index(op))
        return index_at(gathering, make_operation(builder, op, values, gathering->stream));

    /* Only of two arguments can a reader tell which is left and which is right. */
    const Expression *result = chain(builder, op, values.items, values.count);
    return values.count == 2 && gathering->call->child->child->next ? noted_as_written(builder, result) : result;
}

/* A sum of truths counts them. */
static void add_value(Gathering *gathering, const Expression *value, const Expression *filter, int64_t index) {
    Elaborator *elaborator = gathering->elaborator;
    Builder *builder = &elaborator->builder;
    if (gathering->op == OP_ADD && value->type == TYPE_BOOL && !is_row(value))
        value = make_if(builder, value, make_int(builder, 1), make_int(builder, 0));
    if (filter && (gathering->op == OP_LOOKUP || gathering->op == OP_EMPIRICAL))
        require_constant(builder, filter, "this condition");
    else if (filter)
        value =
            make_if(builder, filter, require_single(elaborator, value), neutral(builder, gathering->op, value->type));

    PUSH(fleeting_arena(elaborator), gathering->indices, index);
    PUSH(fleeting_arena(elaborator), gathering->values, value);
}

static void add_turn(void *context, const Scope *turn, const Node *item, const Expression *filter, int64_t index) {
    Gathering *gathering = context;
    bool is_of_loop = gathering->call->child->child->kind == NODE_EACH && !gathering->call->child->child->next;
    add_value(gathering, any_meaning(gathering->elaborator, turn, item), filter,
              is_of_loop ? index : gathering->values.count);
}

static const Expression *over_table(Gathering gathering, const Table *table) {
    if (gathering.op == OP_LOOKUP) return make_int(builder_at(gathering.elaborator, gathering.call), table->count);
    if (gathering.op == OP_EMPIRICAL) return draw_from(&gathering, table);

    Expressions cells = cells_of_table(gathering.elaborator, table);
    EACH (cell, cells) add_value(&gathering, cell, nullptr, gathering.values.count);
    return combine(&gathering);
}

/* A computed index picks among the results for all rows, which share their stream. */
static const Expression *over_rows(const Gathering *gathering, const Expression *row, const Table *table,
                                   uint32_t level) {
    if (level == row->count) return over_table(*gathering, table);

    Elaborator *elaborator = gathering->elaborator;
    const Expression *index = row->operands[level];
    if (is_constant(index) && index->value.bits < table->count) {
        freeze_parameters(index);
        return over_rows(gathering, row, table->rows[index->value.bits], level + 1);
    }

    Expressions results = {};
    for (uint32_t i = 0; i < table->count; i++) {
        const Expression *result = over_rows(gathering, row, table->rows[i], level + 1);
        PUSH(fleeting_arena(elaborator), results, result);
    }
    return make_select(builder_at(elaborator, gathering->call), index, results);
}

static Element *array_named(Elaborator *elaborator, const Scope *scope, const Node *node) {
    Symbol *symbol = node->kind == NODE_NAME && !node->child ? find_symbol(elaborator, scope, node->text) : nullptr;
    Element *array = symbol && symbol->kind != SYMBOL_VALUE ? symbol_element(elaborator, symbol) : nullptr;
    return array && array->kind == ELEMENT_REGISTER && array->length ? array : nullptr;
}

static const Expression *over_array(Gathering *gathering, Element *array) {
    Builder *builder = builder_at(gathering->elaborator, gathering->call);
    if (gathering->op == OP_LOOKUP) return make_int(builder, array->length);
    if (!count_step(gathering->elaborator, 2 * (uint64_t)array->length, builder->at))
        return placeholder(gathering->elaborator);

    for (uint32_t cell = 0; cell < array->length; cell++)
        add_value(gathering, make_cell(builder, array, make_int(builder, cell)), nullptr, cell);
    return combine(gathering);
}

const Expression *aggregate_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    Gathering gathering = {elaborator, call};
    for (size_t i = 0; i < G_N_ELEMENTS(aggregates); i++)
        if (g_str_equal(call->text, aggregates[i].name)) gathering.op = aggregates[i].op;
    if (!gathering.op) return nullptr;

    if (is_draw(gathering.op)) gathering.stream = next_stream(elaborator, scope, call);
    const Node *first = call->child->child;
    bool is_alone = first && !first->next && first->kind != NODE_EACH;
    Element *array = is_alone ? array_named(elaborator, scope, first) : nullptr;
    if (array) return over_array(&gathering, array);

    if (is_alone && first->kind == NODE_LIST) {
        Expressions items = list_items(elaborator, scope, first);
        EACH (item, items) add_value(&gathering, item, nullptr, gathering.values.count);
        return combine(&gathering);
    }

    EACH_CHILD (argument, call->child) visit_turns(elaborator, scope, argument, add_turn, &gathering);
    if (*elaborator->error) return placeholder(elaborator);

    const Expression *only = is_alone ? gathering.values.items[0] : nullptr;
    if (only && is_row(only))
        return over_rows(&(Gathering){elaborator, call, gathering.op, gathering.stream}, only, only->table, 0);
    if (only && gathering.op != OP_DISCRETE && !is_extreme_index(gathering.op))
        fail(elaborator->error, call->location,
             "`%s` takes several values, a table, an array or a `for`\nwrite `%s(x[i] for i in 0..2)`", call->text,
             call->text);
    return combine(&gathering);
}
