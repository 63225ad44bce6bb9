/* The meaning of statements, and the channels that they feed. */
#include "model/formats/lan/elaborate.h"
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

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

static const Expression *declare_local(Elaborator *elaborator, const Scope *scope, const Node *node, Type type) {
    Symbol *symbol = declare_symbol(elaborator, scope, node->text, SYMBOL_VALUE, node->location);
    symbol->node = node;
    return symbol->value = new_variable(elaborator, node->text, type);
}

const Expression *hoist(Elaborator *elaborator, Block *block, const char *name, const Expression *value) {
    const Expression *variable = new_variable(elaborator, name, value->type);
    PUSH(elaborator->net->arena, *block,
         (Statement){.kind = STATEMENT_LET, .location = value->location, .target = variable, .value = value});
    return variable;
}

const Expression *hoist_to_front(Elaborator *elaborator, Block *block, const char *name, const Expression *value) {
    if (is_constant(value)) return value;

    Block longer = {};
    const Expression *variable = hoist(elaborator, &longer, name, value);
    EACH (statement, *block) PUSH(elaborator->net->arena, longer, statement);
    *block = longer;
    return variable;
}

/* Runs the statement whose number is in the variable `index`, found by halving. */
static Statement one_statement_of(Elaborator *elaborator, const Expression *index, const Statement *cases,
                                  uint32_t first, uint32_t end) {
    if (end - first == 1) return cases[first];

    Builder *builder = &elaborator->builder;
    uint32_t middle = first + (end - first) / 2;
    Statement choice = {STATEMENT_IF, cases->location,
                        .value = make_binary(builder, OP_LESS, index, make_int(builder, middle)), .is_hidden = true};
    PUSH(builder->net->arena, choice.body, one_statement_of(elaborator, index, cases, first, middle));
    PUSH(builder->net->arena, choice.otherwise, one_statement_of(elaborator, index, cases, middle, end));
    return choice;
}

static Statement assignment_to(Elaborator *elaborator, const Node *node, const Expression *target,
                               const Expression *value) {
    if (target->op != OP_REGISTER && target->op != OP_CELL && target->op != OP_ATTRIBUTE && target->op != OP_LOCAL)
        fail(elaborator->error, node->location,
             "`%s` cannot be assigned\nonly registers, attributes and `let` variables can", node->child->text);
    else if (target->op == OP_REGISTER) check_not_scheduled(elaborator, target->element, node->location);

    Builder *builder = builder_at(elaborator, node);
    if (node->op) value = make_binary(builder, node->op, target, value);
    return (Statement){STATEMENT_ASSIGN, node->location, target, make_converted(builder, value, target->type)};
}

static Statement elaborate_assignment(Elaborator *elaborator, const Scope *scope, const Node *node, Block *block) {
    const Expression *target = elaborate_expression(elaborator, scope, node->child, STATEMENT_RIGHTS);
    const Expression *value = elaborate_expression(elaborator, scope, node->child->next, STATEMENT_RIGHTS);

    /* `cells[draw] += 1` names its target twice but must draw once. */
    if (node->op && target->op == OP_CELL && target->traits & DRAWS) {
        const Expression *index = hoist(elaborator, block, "index", target->operands[0]);
        target = make_like(&elaborator->builder, target, &index);
    }
    if (target->op != OP_SELECT) return assignment_to(elaborator, node, target, value);

    uint32_t count = target->count - 1;
    const Expression *index = hoist(elaborator, block, "index", checked_index(elaborator, target->operands[0], count));
    value = hoist(elaborator, block, "value", value);
    Statement *cases = NEW_ARRAY(elaborator->scratch, Statement, count);
    for (uint32_t i = 0; i < count; i++) {
        const Expression *member = target->operands[1 + i];
        if (node->op && member->traits & DRAWS)
            fail(elaborator->error, node->location,
                 "this index draws, and would do so twice\ndraw it first, with `let`");
        cases[i] = assignment_to(elaborator, node, member, value);
    }
    return one_statement_of(elaborator, index, cases, 0, count);
}

static void note_type(Elaborator *elaborator, Channel *channel, bool is_new, const Node *node, Type type) {
    /* A channel whose first value has failed has no type to hold the others against. */
    GHashTable *passed_over = elaborator->failures.passed_over;
    if (*elaborator->error && is_new) g_hash_table_add(passed_over, channel);
    if (elaborator->mistakes->count && g_hash_table_contains(passed_over, channel)) return;

    note_use(elaborator, channel);
    if (!is_new && (channel->type == TYPE_BOOL) != (type == TYPE_BOOL))
        fail(elaborator->error, node->location,
             "`%s` gets both bools and numbers\nwrite the bools as `if ... then 1 else 0`", channel->name);
    else channel->type = wider_type(channel->type, type);
}

static Statement observe_one_of(Elaborator *elaborator, const Scope *scope, const Node *node, Reference channels,
                                Block *block) {
    const Expression *index = hoist(elaborator, block, "index", channels.index);
    const Expression *value =
        hoist(elaborator, block, "value", elaborate_expression(elaborator, scope, node->child->next, STATEMENT_RIGHTS));

    Statement *cases = NEW_ARRAY(elaborator->scratch, Statement, channels.members.count);
    for (uint32_t i = 0; i < channels.members.count; i++) {
        const char *name = arena_join(elaborator->scratch, scope->prefix, channels.members.items[i]);
        Channel *channel = g_hash_table_lookup(elaborator->channels, name);
        if (channel && channel->kind == LAN_CHANNEL_OBSERVE) note_type(elaborator, channel, false, node, value->type);
        else
            fail(elaborator->error, node->location,
                 "this may observe `%s`, which no `channel` declares\ndeclare the whole family, without gaps", name);
        cases[i] = (Statement){STATEMENT_OBSERVE, node->location, .value = value, .channel = channel};
    }
    return one_statement_of(elaborator, index, cases, 0, channels.members.count);
}

static Statement elaborate_observation(Elaborator *elaborator, const Scope *scope, const Node *node, Block *block) {
    Statement statement = {STATEMENT_OBSERVE, node->location};
    Reference channels = reference_within(elaborator, scope, node->child, AMONG_CHANNELS, STATEMENT_RIGHTS);
    if (channels.index && !*elaborator->error) return observe_one_of(elaborator, scope, node, channels, block);

    const char *name = prefixed_name(elaborator, scope, channels.members.items[0], node->child->location);
    if (*elaborator->error) return statement;

    uint32_t known = elaborator->net->channels.count;
    statement.channel = declare_channel(elaborator, scope, LAN_CHANNEL_OBSERVE, name, node->location);
    statement.value = elaborate_expression(elaborator, scope, node->child->next, STATEMENT_RIGHTS);
    note_type(elaborator, statement.channel, statement.channel->id == known, node, statement.value->type);
    return statement;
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
    case NODE_OBSERVE: return elaborate_observation(elaborator, scope, node, block);
    case NODE_IF:
        statement.kind = STATEMENT_IF;
        statement.value = elaborate_head(elaborator, scope, node->child, TYPE_BOOL);
        statement.body = elaborate_block(elaborator, scope, node->child->next);
        statement.otherwise = elaborate_block(elaborator, scope, node->child->next->next);
        break;
    case NODE_WHILE:
        statement.kind = STATEMENT_WHILE;
        statement.value = elaborate_head(elaborator, scope, node->child, TYPE_BOOL);
        statement.body = elaborate_block(elaborator, scope, node->child->next);
        break;
    case NODE_FOR:
        statement.kind = STATEMENT_FOR;
        elaborate_loop(elaborator, scope, node, &statement);
        break;
    default: return elaborate_assignment(elaborator, scope, node, block);
    }
    return statement;
}

/* A `let` that has failed still hides what has its name further out. */
static void declare_broken_local(Elaborator *elaborator, const Scope *scope, const Node *let) {
    if (!find_symbol_in(elaborator, scope, let->text))
        declare_symbol(elaborator, scope, let->text, SYMBOL_VALUE, let->location)->broken = true;
}

Block elaborate_block(Elaborator *elaborator, const Scope *scope, const Node *block) {
    return elaborate_statements(elaborator, node_find(block, NODE_LET) ? scope_inside(elaborator, scope) : scope,
                                block);
}

Block elaborate_statements(Elaborator *elaborator, const Scope *scope, const Node *block) {
    Block statements = {};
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
