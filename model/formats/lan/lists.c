/* Lists in brackets, the tables that they make, and indices into those. */
#include "model/formats/lan/elaborate.h"

void visit_turns(Elaborator *elaborator, const Scope *scope, const Node *item, TurnVisitor *visit, void *context) {
    if (item->kind != NODE_EACH) {
        visit(context, scope, item, nullptr, -1);
        return;
    }

    const Node *from = item->child->next, *condition = from->next->next;
    int64_t first = elaborate_structural(elaborator, scope, from, "the range of this `for`", TYPE_INT).integer;
    int64_t last = elaborate_structural(elaborator, scope, from->next, "the range of this `for`", TYPE_INT).integer;
    uint64_t span = MIN((uint64_t)last - (uint64_t)first, MOST_EXPANSION_STEPS);
    if (first > last || !count_step(elaborator, 4 * (span + 1), item->location)) return;

    for (uint64_t turn = 0; turn <= span && !*elaborator->error; turn++) {
        int64_t index = first + (int64_t)turn;
        const Scope *inside = scope_inside(elaborator, scope);
        declare_symbol(elaborator, inside, item->text, SYMBOL_VALUE, item->location)->value =
            make_int(builder_at(elaborator, item), index);

        Value holds = {true};
        bool is_settled =
            !condition || is_structural(elaborator, inside, condition, "this condition", TYPE_BOOL, &holds);
        if (is_settled && !holds.integer) continue;
        const Expression *filter =
            is_settled ? nullptr
                       : make_converted(&elaborator->builder, meaning(elaborator, inside, condition), TYPE_BOOL);
        visit(context, inside, item->child, filter, index);
    }
}

typedef struct {
    Elaborator *elaborator;
    Expressions items;
} Listing;

static void add_item(void *context, const Scope *turn, const Node *item, const Expression *filter,
                     [[maybe_unused]] int64_t index) {
    Listing *listing = context;
    if (filter) require_constant(&listing->elaborator->builder, filter, "a condition in a list");
    const Expression *value = any_meaning(listing->elaborator, turn, item);
    PUSH(fleeting_arena(listing->elaborator), listing->items, value);
}

Expressions list_items(Elaborator *elaborator, const Scope *scope, const Node *list) {
    Listing listing = {elaborator};
    EACH_CHILD (item, list) visit_turns(elaborator, scope, item, add_item, &listing);
    return listing.items;
}

const Table *table_of_row(Elaborator *elaborator, const Expression *row) {
    const Table *table = row->table;
    for (uint32_t i = 0; i < row->count; i++) {
        const Expression *index = require_constant(&elaborator->builder, row->operands[i], "the index of this row");
        freeze_parameters(index);
        if (index->value.bits >= table->count)
            fail(elaborator->error, row->operands[i]->location, "%s", fault_text(FAULT_INDEX));
        if (*elaborator->error) return nullptr;
        table = table->rows[index->value.bits];
    }
    return table;
}

const Expression *whole_table(Elaborator *elaborator, const Table *table) {
    return table ? make_lookup(&elaborator->builder, table, (Expressions){}) : placeholder(elaborator);
}

Expressions cells_of_table(Elaborator *elaborator, const Table *table) {
    Expressions cells = {};
    if (!count_step(elaborator, table->count, elaborator->builder.at)) return cells;

    for (uint32_t i = 0; i < table->count; i++) {
        const Expression *cell = table->rows ? whole_table(elaborator, table->rows[i])
                                             : make_constant(&elaborator->builder, table->type, table->values[i]);
        PUSH(fleeting_arena(elaborator), cells, cell);
    }
    return cells;
}

const Table *converted_table(Elaborator *elaborator, const Table *table, Type type) {
    Arena *arena = elaborator->net->arena;
    if (table->type == type || !count_step(elaborator, table->count, elaborator->builder.at)) return table;

    if (table->rows) {
        const Table **rows = NEW_ARRAY(arena, const Table *, table->count);
        for (uint32_t i = 0; i < table->count; i++) rows[i] = converted_table(elaborator, table->rows[i], type);
        return table_of_rows(arena, table->name, rows, table->count);
    }

    Value *values = NEW_ARRAY(arena, Value, table->count);
    for (uint32_t i = 0; i < table->count; i++) {
        Expression cell = {
            .type = table->type, .size = 1, .location = elaborator->builder.at, .value = table->values[i]};
        values[i] =
            require_constant(&elaborator->builder, make_converted(&elaborator->builder, &cell, type), "a cell")->value;
    }
    return table_of_values(arena, table->name, type, values, table->count);
}

static uint32_t depth_of(const Expression *item) { return is_row(item) ? item->table->depth - item->count : 0; }

static uint64_t cells_in(const Table *table) {
    uint64_t cells = table->count;
    for (uint32_t i = 0; table->rows && i < table->count && cells <= MOST_EXPANSION_STEPS; i++)
        cells += cells_in(table->rows[i]);
    return cells;
}

/* Rows can be shared, so their cells count again towards the limit. */
static const Table *table_of_row_items(Elaborator *elaborator, Expressions items, Type type) {
    const Table **rows = NEW_ARRAY(elaborator->net->arena, const Table *, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        const Table *row = table_of_row(elaborator, items.items[i]);
        if (!row || !count_step(elaborator, cells_in(row), items.items[i]->location)) return nullptr;
        rows[i] = converted_table(elaborator, row, type);
    }
    return table_of_rows(elaborator->net->arena, nullptr, rows, items.count);
}

const Table *table_of_items(Elaborator *elaborator, Expressions items, Location location) {
    if (!items.count) fail(elaborator->error, location, "a table needs at least one value");
    if (!items.count || *elaborator->error) return nullptr;

    Builder *builder = &elaborator->builder;
    Type type = items.items[0]->type;
    builder->at = location;
    EACH (item, items) {
        type = wider_type(type, item->type);
        if (depth_of(item) != depth_of(items.items[0]))
            fail(elaborator->error, item->location,
                 "this is not as deep as the first item of its table\nrows may differ in length, but not in their "
                 "number of brackets");
    }
    if (*elaborator->error) return nullptr;
    if (is_row(items.items[0])) return table_of_row_items(elaborator, items, type);

    Value *values = NEW_ARRAY(elaborator->net->arena, Value, items.count);
    for (uint32_t i = 0; i < items.count; i++) {
        const Expression *cell =
            require_constant(builder, make_converted(builder, items.items[i], type), "a cell of a table");
        freeze_parameters(cell);
        values[i] = cell->value;
    }
    return *elaborator->error ? nullptr : table_of_values(elaborator->net->arena, nullptr, type, values, items.count);
}

const Expression *list_meaning(Elaborator *elaborator, const Scope *scope, const Node *list) {
    return whole_table(elaborator, table_of_items(elaborator, list_items(elaborator, scope, list), list->location));
}

const Expression *index_into(Elaborator *elaborator, const Scope *scope, const Expression *row, const Node *suffix) {
    if (!suffix || *elaborator->error) return row;

    Expressions indices = {};
    for (uint32_t i = 0; i < row->count; i++) PUSH(fleeting_arena(elaborator), indices, row->operands[i]);
    for (; suffix; suffix = suffix->next) {
        if (suffix->kind != NODE_INDEX || indices.count == row->table->depth) {
            fail(elaborator->error, suffix->location, "this table takes %u ind%s, and nothing after", row->table->depth,
                 row->table->depth == 1 ? "ex" : "ices");
            return placeholder(elaborator);
        }
        const Expression *index = meaning(elaborator, scope, suffix->child);
        PUSH(fleeting_arena(elaborator), indices, index);
    }

    elaborator->builder.at = row->location;
    return make_lookup(&elaborator->builder, row->table, indices);
}

const Expression *pick_meaning(Elaborator *elaborator, const Scope *scope, const Node *pick) {
    const Node *list = pick->child, *first_index = list->next;
    Expressions items = list_items(elaborator, scope, list);
    if (!items.count || is_row(items.items[0]) || first_index->next)
        return index_into(elaborator, scope, whole_table(elaborator, table_of_items(elaborator, items, list->location)),
                          first_index);

    EACH_AT (item, items) *item = require_single(elaborator, *item);
    const Expression *index = meaning(elaborator, scope, first_index->child);
    return make_select(builder_at(elaborator, pick), index, items);
}
