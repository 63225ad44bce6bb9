#include "model/walk.h"

typedef struct {
    SlotVisitor *visit;
    void *context;
} SlotWalk;

static void visit_slot(SlotWalk walk, Role role, const Expression **slot) {
    if (*slot) walk.visit(walk.context, role, slot);
}

static void visit_event_clauses(SlotWalk walk, Element *event) {
    EACH_AT (arc, event->from) {
        visit_slot(walk, ROLE_TAKE_COUNT, &arc->count);
        visit_slot(walk, ROLE_WHERE, &arc->where);
    }
    EACH_AT (arc, event->to) visit_slot(walk, ROLE_PUT_COUNT, &arc->count);
    visit_slot(walk, ROLE_CONSTANT, &event->priority);
    visit_slot(walk, ROLE_WEIGHT, &event->weight);
    visit_slot(walk, ROLE_RATE, &event->rate);
    visit_slot(walk, ROLE_DELAY, &event->delay);
    visit_slot(walk, ROLE_UNTIL, &event->until);
    visit_slot(walk, ROLE_PAUSE, &event->pause);
}

void visit_clauses(Element *element, SlotVisitor *visit, void *context) {
    SlotWalk walk = {visit, context};
    visit_slot(walk, ROLE_CONSTANT, &element->capacity);
    visit_slot(walk, ROLE_CONSTANT, &element->initial.count);
    EACH (token, element->initial.tokens)
        EACH_AT (field, token) visit_slot(walk, ROLE_CONSTANT, &field->value);
    visit_slot(walk, ROLE_CONDITION, &element->condition);
    if (is_event(element)) visit_event_clauses(walk, element);
    if (is_position(element)) visit_slot(walk, ROLE_KEY, &element->key);
    if (element->kind != ELEMENT_REGISTER) return;
    EACH_AT (value, element->values) visit_slot(walk, ROLE_CONSTANT, value);
    visit_slot(walk, ROLE_FLOW, &element->flow);
}

void visit_block(Block block, StatementVisitor *visit, void *context) {
    EACH_AT (statement, block) {
        visit(context, statement);
        visit_block(statement->body, visit, context);
        visit_block(statement->otherwise, visit, context);
    }
}

void visit_statements(const Element *element, StatementVisitor *visit, void *context) {
    if (!is_event(element)) return;
    visit_block(element->start, visit, context);
    visit_block(element->finish, visit, context);
}

void visit_nodes(const Expression *expression, NodeVisitor *visit, void *context) {
    if (!expression) return;
    visit(context, expression);
    for (uint32_t i = 0; i < expression->count; i++) visit_nodes(expression->operands[i], visit, context);
}

void visit_nodes_and_gates(const Expression *expression, NodeVisitor *visit, void *context) {
    if (!expression) return;
    visit(context, expression);
    if (expression->op == OP_GATE) visit_nodes_and_gates(expression->element->condition, visit, context);
    for (uint32_t i = 0; i < expression->count; i++) visit_nodes_and_gates(expression->operands[i], visit, context);
}

void visit_reads(const Statement *statement, NodeVisitor *visit, void *context) {
    if (statement->target && statement->target->op == OP_CELL)
        visit_nodes(statement->target->operands[0], visit, context);
    visit_nodes(statement->value, visit, context);
    visit_nodes(statement->last, visit, context);
}

typedef struct {
    NodeVisitor *visit;
    void *context;
} NodeWalk;

static void visit_slot_nodes(void *context, [[maybe_unused]] Role role, const Expression **slot) {
    NodeWalk *walk = context;
    visit_nodes(*slot, walk->visit, walk->context);
}

static void visit_statement_nodes(void *context, Statement *statement) {
    NodeWalk *walk = context;
    if (statement->target) walk->visit(walk->context, statement->target);
    visit_reads(statement, walk->visit, walk->context);
}

void visit_element_nodes(const Element *element, NodeVisitor *visit, void *context) {
    NodeWalk walk = {visit, context};
    visit_clauses((Element *)element, visit_slot_nodes, &walk);
    visit_statements(element, visit_statement_nodes, &walk);
}

const Expression *map_expression(Builder *builder, const Expression *expression, NodeMapper *map, void *context) {
    if (!expression) return nullptr;
    const Expression **operands = nullptr;
    for (uint32_t i = 0; i < expression->count; i++) {
        const Expression *mapped = map_expression(builder, expression->operands[i], map, context);
        if (mapped == expression->operands[i]) continue;
        if (!operands)
            operands = arena_duplicate(builder->net->arena, expression->operands, expression->count * sizeof *operands);
        operands[i] = mapped;
    }
    builder->at = expression->location;
    return map(context, operands ? make_like(builder, expression, operands) : expression);
}

typedef struct {
    Builder *builder;
    NodeMapper *map;
    void *context;
} Mapping;

static void map_slot(void *context, [[maybe_unused]] Role role, const Expression **slot) {
    Mapping *mapping = context;
    *slot = map_expression(mapping->builder, *slot, mapping->map, mapping->context);
}

static void map_statement(void *context, Statement *statement) {
    map_slot(context, ROLE_CONSTANT, &statement->target);
    map_slot(context, ROLE_CONSTANT, &statement->value);
    map_slot(context, ROLE_CONSTANT, &statement->last);
}

void map_element(Builder *builder, Element *element, NodeMapper *map, void *context) {
    Mapping mapping = {builder, map, context};
    visit_clauses(element, map_slot, &mapping);
    visit_statements(element, map_statement, &mapping);
}

void map_net(Builder *builder, NodeMapper *map, void *context) {
    EACH_PRESENT (element, builder->net) map_element(builder, element, map, context);
    map_watches_and_stops(builder, map, context);
    EACH_AT (assumed, builder->net->assumptions) *assumed = map_expression(builder, *assumed, map, context);
}

void map_watches_and_stops(Builder *builder, NodeMapper *map, void *context) {
    Net *net = builder->net;
    EACH (channel, net->channels) channel->watched = map_expression(builder, channel->watched, map, context);
    EACH_AT (stop, net->stops) *stop = map_expression(builder, *stop, map, context);
}

void filter_block(Block *block, bool (*keep)(void *context, Statement *statement), void *context) {
    uint32_t kept = 0;
    EACH_AT (statement, *block) {
        filter_block(&statement->body, keep, context);
        filter_block(&statement->otherwise, keep, context);
        if (keep(context, statement)) block->items[kept++] = *statement;
    }
    block->count = kept;
}

Block copy_block(Arena *arena, Block block) {
    UNSHARE(arena, block);
    EACH_AT (statement, block) {
        statement->body = copy_block(arena, statement->body);
        statement->otherwise = copy_block(arena, statement->otherwise);
    }
    return block;
}

void keep_only_draws(Builder *builder, Statement *statement) {
    Local *unused = NEW(builder->net->arena, Local);
    *unused = (Local){"unused", statement->value->type};
    *statement = (Statement){.kind = STATEMENT_LET,
                             .location = statement->location,
                             .target = make_local(builder, unused),
                             .value = statement->value};
}
