/* The meaning of statements, and the channels that they feed. */
#include "model/formats/lan/elaborate.h"
#include "model/walk.h"

enum { STATEMENT_RIGHTS = MAY_DRAW | MAY_READ_TOKEN };

Channel *declare_channel(Elaborator *elaborator, const Scope *scope, LanChannelKind kind, const char *name,
                         Location location) {
    Channel *channel = g_hash_table_lookup(elaborator->channels, name);
    if (!channel) {
        channel = net_add_channel(elaborator->net, kind, name, location);
        g_hash_table_insert(elaborator->channels, (void *)name, channel);
        source_record(elaborator->lasting, location.source, name, scope->expansion);
    } else if (kind != LAN_CHANNEL_OBSERVE || channel->kind != kind)
        fail(elaborator->error, location, "there is already a channel `%s`, on line %u\ngive one of them another name",
             name, channel->location.line);
    return channel;
}

static const Expression *new_local(Elaborator *elaborator, const char *name, Type type) {
    Local *local = NEW(elaborator->net->arena, Local);
    *local = (Local){arena_join(elaborator->net->arena, "", name), type};
    return make_local(&elaborator->builder, local);
}

static const Expression *declare_local(Elaborator *elaborator, const Scope *scope, const Node *node, Type type) {
    Symbol *symbol = declare_symbol(elaborator, scope, node->text, SYMBOL_VALUE, node->location);
    symbol->node = node;
    return symbol->value = new_local(elaborator, node->text, type);
}

/* `cells[draw] += 1` names its target twice but must draw once. */
static const Expression *hoist_index(Elaborator *elaborator, Block *block, const Expression *cell) {
    const Expression *index = new_local(elaborator, "index", TYPE_INT);
    PUSH(elaborator->net->arena, *block,
         (Statement){.kind = STATEMENT_LET, .location = cell->location, .target = index, .value = cell->operands[0]});
    return make_like(&elaborator->builder, cell, &index);
}

static void elaborate_assignment(Elaborator *elaborator, const Scope *scope, const Node *node, Block *block,
                                 Statement *statement) {
    const Expression *target = elaborate_expression(elaborator, scope, node->child, STATEMENT_RIGHTS);
    if (target->op != OP_REGISTER && target->op != OP_CELL && target->op != OP_ATTRIBUTE && target->op != OP_LOCAL)
        fail(elaborator->error, node->location,
             "`%s` cannot be assigned\nonly registers, attributes and `let` variables can", node->child->text);
    if (node->op && target->traits & DRAWS) target = hoist_index(elaborator, block, target);
    const Expression *value = elaborate_expression(elaborator, scope, node->child->next, STATEMENT_RIGHTS);
    elaborator->builder.at = node->location;
    if (node->op) value = make_binary(&elaborator->builder, node->op, target, value);
    statement->target = target;
    statement->value = make_converted(&elaborator->builder, value, target->type);
}

static void elaborate_observation(Elaborator *elaborator, const Scope *scope, const Node *node, Statement *statement) {
    const char *name = full_name(elaborator, scope, node->child);
    if (*elaborator->error) return;

    uint32_t known = elaborator->net->channels.count;
    Channel *channel = declare_channel(elaborator, scope, LAN_CHANNEL_OBSERVE, name, node->location);
    statement->channel = channel;
    statement->value = elaborate_expression(elaborator, scope, node->child->next, STATEMENT_RIGHTS);

    /* A channel whose first value has failed has no type to hold the others against. */
    GHashTable *passed_over = elaborator->failures.passed_over;
    if (*elaborator->error && channel->id == known) g_hash_table_add(passed_over, channel);
    if (elaborator->mistakes->count && g_hash_table_contains(passed_over, channel)) return;

    Type type = statement->value->type;
    note_use(elaborator, channel);
    if (channel->id != known && (channel->type == TYPE_BOOL) != (type == TYPE_BOOL))
        fail(elaborator->error, node->location,
             "`%s` gets both bools and numbers\nwrite the bools as `if ... then 1 else 0`", channel->name);
    else if (channel->type == TYPE_INT || type == TYPE_REAL) channel->type = type;
}

/* A condition or a bound is a piece of its own, so that the block after it is read whatever is wrong with it. */
static const Expression *elaborate_head(Elaborator *elaborator, const Scope *scope, const Node *node, Type type) {
    begin_piece(elaborator, node);
    const Expression *expression = elaborate_as(elaborator, scope, node, STATEMENT_RIGHTS, type);
    end_piece(elaborator, node);
    return expression;
}

static void elaborate_loop(Elaborator *elaborator, const Scope *scope, const Node *node, Statement *statement) {
    statement->value = elaborate_head(elaborator, scope, node->child, TYPE_INT);
    statement->last = elaborate_head(elaborator, scope, node->child->next, TYPE_INT);

    const Scope *turn = scope_inside(elaborator, scope);
    statement->target = declare_local(elaborator, turn, node, TYPE_INT);
    statement->body = elaborate_block(elaborator, turn, node->child->next->next);
}

static Statement elaborate_statement(Elaborator *elaborator, const Scope *scope, const Node *node, Block *block) {
    Statement statement = {.location = node->location};
    switch (node->kind) {
    case NODE_LET:
        statement.kind = STATEMENT_LET;
        statement.value = elaborate_expression(elaborator, scope, node->child, STATEMENT_RIGHTS);
        statement.target = declare_local(elaborator, scope, node, statement.value->type);
        break;
    case NODE_OBSERVE:
        statement.kind = STATEMENT_OBSERVE;
        elaborate_observation(elaborator, scope, node, &statement);
        break;
    case NODE_IF:
        statement.kind = STATEMENT_IF;
        statement.value = elaborate_head(elaborator, scope, node->child, TYPE_BOOL);
        statement.body = elaborate_block(elaborator, scope, node->child->next);
        statement.otherwise = elaborate_block(elaborator, scope, node->child->next->next);
        break;
    case NODE_FOR:
        statement.kind = STATEMENT_FOR;
        elaborate_loop(elaborator, scope, node, &statement);
        break;
    default: elaborate_assignment(elaborator, scope, node, block, &statement);
    }
    return statement;
}

/* A `let` that has failed still hides what has its name further out. */
static void declare_broken_local(Elaborator *elaborator, const Scope *scope, const Node *let) {
    if (!find_symbol_in(elaborator, scope, let->text))
        declare_symbol(elaborator, scope, let->text, SYMBOL_VALUE, let->location)->broken = true;
}

Block elaborate_block(Elaborator *elaborator, const Scope *scope, const Node *block) {
    Block statements = {0};
    if (node_find(block, NODE_LET)) scope = scope_inside(elaborator, scope);

    EACH_CHILD (node, block) {
        if (count_step(elaborator, 2, node->location) && begin_piece(elaborator, node))
            PUSH(elaborator->net->arena, statements, elaborate_statement(elaborator, scope, node, &statements));
        if (end_piece(elaborator, node)) continue;
        if (elaborator->mistakes->halted) break;
        if (node->kind == NODE_LET) declare_broken_local(elaborator, scope, node);
    }
    return statements;
}

static void convert_observation(void *context, Statement *statement) {
    if (statement->channel) statement->value = make_converted(context, statement->value, statement->channel->type);
}

void unify_channel_types(Elaborator *elaborator) {
    EACH (element, elaborator->net->elements) visit_statements(element, convert_observation, &elaborator->builder);
}
