#include "transforms/rules/exact/lines/draft.h"

#include "transforms/rules/takeover.h"

/* For speed, a longer history is a ring. For size none is, since a computed index counts as a link from each cell. */
enum { LONGEST_SHIFTED = 4 };

Element *new_register(Draft *draft, const Element *owner, const char *suffix, const Expression *first,
                      uint32_t length) {
    Arena *arena = draft->builder->net->arena;
    Element *variable = NEW(arena, Element);
    *variable = (Element){.kind = ELEMENT_REGISTER, .id = UINT32_MAX, .name = owner->name, .location = owner->location};
    variable->type = first->type;
    variable->length = length;
    PUSH(arena, variable->values, first);

    PUSH(draft->survey->rewrite->scratch, draft->registers, (NewRegister){variable, suffix});
    return variable;
}

const Expression *new_scalar(Draft *draft, const Element *owner, const char *suffix, const Expression *first) {
    return make_read(draft->builder, new_register(draft, owner, suffix, first, 0));
}

const Expression *round_counter(Draft *draft) {
    if (!draft->counter) draft->counter = new_scalar(draft, draft->owner, ".round", make_int(draft->builder, -1));
    return draft->counter;
}

const Expression *ticks(Draft *draft, int64_t count) {
    return make_constant(draft->builder, TYPE_TIME, (Value){count});
}

const Expression *combine(Draft *draft, Operator op, const Expression *left, const Expression *right) {
    return left && right ? make_binary(draft->builder, op, left, right) : (left ? left : right);
}

void add_assignment(Draft *draft, const Expression *target, const Expression *value) {
    PUSH(draft->builder->net->arena, *draft->block, (Statement){STATEMENT_ASSIGN, draft->builder->at, target, value});
}

const Expression *fresh_variable(Draft *draft, const char *name, Type type) {
    Local *local = NEW(draft->builder->net->arena, Local);
    *local = (Local){name, type};
    return make_local(draft->builder, local);
}

const Expression *add_variable(Draft *draft, const char *name, const Expression *value) {
    return add_let(draft->builder, draft->block, name, value);
}

Block *open_statement(Draft *draft, Statement statement) {
    Block *outer = draft->block;
    statement.location = draft->builder->at;
    PUSH(draft->builder->net->arena, *outer, statement);
    draft->block = &LAST(*outer).body;
    return outer;
}

const Expression *open_for(Draft *draft, const char *name, const Expression *last) {
    const Expression *variable = fresh_variable(draft, name, TYPE_INT);
    open_statement(draft,
                   (Statement){STATEMENT_FOR, .target = variable, .value = make_int(draft->builder, 0), .last = last});
    return variable;
}

typedef struct {
    Arena *arena;
    unsigned copy;
} Copying;

static const Expression *from_copy(void *context, const Expression *node) {
    const Copying *copying = context;
    if (!is_draw(node->op)) return node;

    Expression *draw = expression_clone(copying->arena, node);
    draw->stream = stream_copy(copying->arena, node->stream, copying->copy);
    return draw;
}

const Expression *drawing_from_copies(Builder *builder, const Expression *expression, unsigned copy) {
    return map_expression(builder, expression, from_copy, &(Copying){builder->net->arena, copy});
}

void plan_read(History *history, uint32_t rounds, bool is_written) {
    history->cells = MAX(history->cells, rounds + is_written);
}

void make_history(Draft *draft, History *history, const Element *owner, const char *suffix, Type type) {
    history->is_ring |= draft->survey->for_speed && history->cells > LONGEST_SHIFTED;
    if (history->is_ring) history->cells = 1U << g_bit_storage(history->cells - 1);

    uint32_t length = history->cells > 1 || history->is_ring ? history->cells : 0;
    history->variable = new_register(draft, owner, suffix, make_constant(draft->builder, type, (Value){}), length);
}

const Expression *read_history(Draft *draft, const History *history, uint32_t rounds, bool is_written) {
    Builder *builder = draft->builder;
    if (!history->variable->length) return make_read(builder, history->variable);
    if (!history->is_ring) return make_cell(builder, history->variable, make_int(builder, rounds - !is_written));

    const Expression *round =
        combine(draft, OP_SUBTRACT, round_counter(draft), rounds ? make_int(builder, rounds) : nullptr);
    return make_cell(builder, history->variable,
                     make_binary(builder, OP_REMAINDER, round, make_int(builder, history->cells)));
}

void write_history(Draft *draft, const History *history, const Expression *value) {
    /* The value may read the cells that are about to shift. */
    if (!history->is_ring && history->cells > 1 && value->count) value = add_variable(draft, "latest", value);
    for (uint32_t cell = history->cells - 1; !history->is_ring && cell > 0; cell--)
        add_assignment(draft, read_history(draft, history, cell, true), read_history(draft, history, cell - 1, true));
    add_assignment(draft, read_history(draft, history, 0, true), value);
}
