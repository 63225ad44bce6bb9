/* The meaning of expressions: names resolved, types checked, streams named. */
#include "model/formats/lan/elaborate.h"
#include "model/formats/lan/sugar/sugar.h"
#include "model/inspect.h"
#include "model/walk.h"

#include <assert.h>
#include <string.h>

enum { DEEPEST_MEANING = 3000, DEFINITION_DEPTH = 3, MOST_GATE_TERMS = 50000000 };

/* Analyses and engines write a gate out wherever it is read. */
static void count_gate_terms(Elaborator *elaborator, const Element *gate, Location location) {
    elaborator->gate_terms += gate->condition->size;
    if (elaborator->gate_terms > MOST_GATE_TERMS)
        fail_over_limit(elaborator->mistakes, location,
                        "the gates, written out wherever they are read, are over the limit of %d terms\n"
                        "keep the value of a large condition in a register",
                        MOST_GATE_TERMS);
}

static const Expression *element_meaning(Elaborator *elaborator, Element *element, const Node *name) {
    if (element->kind == ELEMENT_GATE) count_gate_terms(elaborator, element, name->location);
    if (element->kind == ELEMENT_GATE || (element->kind == ELEMENT_REGISTER && !element->length))
        return make_read(builder_at(elaborator, name), element);
    if (element->kind == ELEMENT_REGISTER)
        fail(elaborator->error, name->location, "`%s` is an array\ngive an index, as in `%s[0]`", name->text,
             name->text);
    else
        fail(elaborator->error, name->location, "%s `%s` has no value\nfor its number of tokens, write `count(...)`",
             element_keyword(element), element->name);
    return placeholder(elaborator);
}

static const Expression *cell_meaning(Elaborator *elaborator, const Scope *scope, Element *array, const Node *name,
                                      const Node *suffix) {
    if (suffix->next) fail(elaborator->error, suffix->next->location, "an array takes one index, and nothing after");
    const Expression *index = meaning(elaborator, scope, suffix->child);
    return make_cell(builder_at(elaborator, name), array, index);
}

/* `token.k` always means the attribute, even where `k` means something else. */
static const Attribute *attribute_named(Elaborator *elaborator, const Node *name) {
    if (!name->child) return g_hash_table_lookup(elaborator->attributes, name->text);
    bool spelt_out = g_str_equal(name->text, "token") && name->child->kind == NODE_MEMBER && !name->child->next;
    return spelt_out ? resolve_attribute(elaborator, name->child) : nullptr;
}

/* `agent.skill`, if that names a position and an attribute; else null. */
static const Expression *taken_meaning(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text) {
    const char *dot = name->child ? strrchr(text, '.') : nullptr;
    const Attribute *attribute = dot ? g_hash_table_lookup(elaborator->attributes, dot + 1) : nullptr;
    Symbol *symbol = attribute
                         ? find_symbol(elaborator, scope, arena_text(elaborator->scratch, text, (size_t)(dot - text)))
                         : nullptr;
    Element *holder = symbol && symbol->kind != SYMBOL_VALUE ? symbol_element(elaborator, symbol) : nullptr;
    if (!holder || (!is_position(holder) && holder->kind != ELEMENT_ACTIVITY)) return nullptr;
    return make_taken(builder_at(elaborator, name), holder, attribute);
}

/* What a name means where the net has nothing of that name; or null. */
static const Expression *spare_meaning(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text) {
    Symbol *variable = elaborator->variables ? find_symbol_in(elaborator, elaborator->variables, text) : nullptr;
    if (variable) return use_value(elaborator, variable, name);

    if (g_str_equal(text, "never")) return make_constant(builder_at(elaborator, name), TYPE_TIME, (Value){NEVER});
    if (g_str_equal(text, "inf")) return make_real(builder_at(elaborator, name), INFINITY);
    return taken_meaning(elaborator, scope, name, text);
}

static const Expression *member_meaning(Elaborator *elaborator, const Scope *scope, const Node *name, const char *text,
                                        const Node *rest) {
    Symbol *symbol = find_symbol(elaborator, scope, text);
    if (symbol && symbol->kind == SYMBOL_VALUE) {
        const Expression *value = use_value(elaborator, symbol, name);
        if (rest && !is_row(value)) fail(elaborator->error, rest->location, "`%s` is no table", text);
        return index_into(elaborator, scope, value, rest);
    }

    Element *element = symbol ? symbol_element(elaborator, symbol) : nullptr;
    bool has_value = element && (element->kind == ELEMENT_GATE || element->kind == ELEMENT_REGISTER);
    if (rest && has_value && element->kind == ELEMENT_REGISTER && element->length)
        return cell_meaning(elaborator, scope, element, name, rest);
    if (rest && symbol) fail(elaborator->error, rest->location, "`%s` is no array", text);

    const Attribute *attribute = has_value ? nullptr : attribute_named(elaborator, name);
    note_use(elaborator, attribute);
    if (attribute) return make_attribute(builder_at(elaborator, name), attribute);
    const Expression *spare = has_value ? nullptr : spare_meaning(elaborator, scope, name, text);
    if (spare) return spare;

    /* A plain name may be an attribute of a part that was lost. */
    if (!has_value && !name->child && !is_news(elaborator, text, symbol ? nullptr : "part"))
        return placeholder(elaborator);
    if (!element) element = resolve_spelt(elaborator, scope, name, text);
    return element ? element_meaning(elaborator, element, name) : placeholder(elaborator);
}

static const Expression *one_of(Elaborator *elaborator, const Node *node, Reference reference, Expressions values) {
    if (*elaborator->error) return placeholder(elaborator);

    assert(values.items);
    return reference.index ? make_select(builder_at(elaborator, node), reference.index, values) : values.items[0];
}

static const Expression *name_meaning(Elaborator *elaborator, const Scope *scope, const Node *name) {
    Reference reference = read_reference(elaborator, scope, name, AMONG_VALUES);
    if (*elaborator->error) return placeholder(elaborator);
    if (!reference.index) return member_meaning(elaborator, scope, name, reference.members.items[0], reference.rest);

    Expressions values = {};
    EACH (member, reference.members) {
        const Expression *value =
            require_single(elaborator, member_meaning(elaborator, scope, name, member, reference.rest));
        PUSH(fleeting_arena(elaborator), values, value);
    }
    return one_of(elaborator, name, reference, values);
}

/* A function whose argument is a position or an activity. */
typedef struct {
    const char *name;
    Operator op; /* OP_NOW for `remaining` */
    bool of_position, of_activity, has_attribute;
    const char *refusal;
} TokenReading;

static const TokenReading token_readings[] = {
    {"count", OP_COUNT, true, true, false,
     "`count` counts the tokens of a position or an activity\nwrite `count(NAME)`"},
    {"head", OP_HEAD, true, false, true,
     "`head` reads an attribute of a position's first token\nwrite `head(POSITION).ATTRIBUTE`"},
    {"taken", OP_TAKEN, true, true, true,
     "`taken` reads an attribute of a token that the event takes\nwrite `taken(POSITION).ATTRIBUTE`"},
    {"blocked", OP_BLOCKED, false, true, false,
     "`blocked` counts the tokens that wait to leave an activity\nwrite `blocked(ACTIVITY)`"},
    {"remaining", OP_NOW, false, true, false,
     "`remaining` is the rest of the stay of a token that is taken from an activity\nwrite `remaining(ACTIVITY)`"}};

static const Expression *read_tokens_of(Elaborator *elaborator, Operator op, Element *holder,
                                        const Attribute *attribute) {
    Builder *builder = &elaborator->builder;
    switch (op) {
    case OP_COUNT: return make_count(builder, holder);
    case OP_HEAD: return make_head(builder, holder, attribute);
    case OP_TAKEN: return make_taken(builder, holder, attribute);
    case OP_BLOCKED: return make_blocked(builder, holder);
    default: return remaining_stay(elaborator, holder);
    }
}

static const Expression *token_meaning(Elaborator *elaborator, const Scope *scope, const Node *call,
                                       const TokenReading *reading) {
    const Node *argument = call->child->child, *member = node_find(call, NODE_MEMBER);
    if (!argument || argument->kind != NODE_NAME || argument->next) {
        fail(elaborator->error, call->location, "%s", reading->refusal);
        return placeholder(elaborator);
    }

    Reference reference = read_reference(elaborator, scope, argument, AMONG_ELEMENTS);
    Expressions values = {};
    EACH (name, reference.members) {
        Element *holder = *elaborator->error ? nullptr : resolve_spelt(elaborator, scope, argument, name);
        const Attribute *attribute = holder && member ? resolve_attribute(elaborator, member) : nullptr;
        bool fits = holder && (is_position(holder) ? reading->of_position
                                                   : reading->of_activity && holder->kind == ELEMENT_ACTIVITY);
        if (!fits || reading->has_attribute != (attribute != nullptr)) {
            fail(elaborator->error, call->location, "%s", reading->refusal);
            return placeholder(elaborator);
        }

        builder_at(elaborator, call);
        const Expression *value = read_tokens_of(elaborator, reading->op, holder, attribute);
        if (!reference.index) return value;
        PUSH(fleeting_arena(elaborator), values, value);
    }
    return one_of(elaborator, call, reference, values);
}

const char *next_stream(Elaborator *elaborator, const Scope *scope, const Node *drawing) {
    const Node *named = node_find(drawing, NODE_STREAM);
    elaborator->draws++;
    const char *name = named ? arena_join(elaborator->net->arena, scope->prefix, named->text) : nullptr;
    if (named)
        return named->child ? stream_copy(elaborator->net->arena, name, (unsigned)named->child->value.integer) : name;
    return elaborator->drawing ? default_stream(elaborator->net->arena, elaborator->drawing, elaborator->draws) : "";
}

static Expressions operand_meanings(Elaborator *elaborator, const Scope *scope, const Node *parent) {
    Expressions operands = {};
    EACH_CHILD (child, parent) PUSH(fleeting_arena(elaborator), operands, meaning(elaborator, scope, child));
    return operands;
}

static void refuse_function(Elaborator *elaborator, const Node *call) {
    if (!is_news(elaborator, call->text, nullptr)) return;

    Suggestion suggestion = {.wanted = call->text};
    for (Operator op = FIRST_FUNCTION; op < OPERATOR_COUNT; op++)
        suggestion_offer(&suggestion, operator_facts(op)->spelling);
    EACH (external, elaborator->net->externals) suggestion_offer(&suggestion, external->name);
    for (size_t i = 0; i < G_N_ELEMENTS(token_readings); i++) suggestion_offer(&suggestion, token_readings[i].name);
    offer_aggregates(&suggestion);
    suggestion_offer(&suggestion, "column");
    suggestion_offer(&suggestion, "schedule");
    suggestion_offer(&suggestion, "given");

    /* A part that was lost may have declared it. */
    if (suggestion.nearest || is_news(elaborator, call->text, "part"))
        refuse_unknown(elaborator, call->location, "function", &suggestion,
                       "declare it with `function`, or a C function with `extern`");
}

static const Expression *grid_time(Elaborator *elaborator, Location location) {
    require_grid(elaborator, location,
                 "this use of the clock changes all the time, so it needs a grid\n"
                 "declare one, as in `step 0.1`, or compare `now` once within sums and differences: `now - born >= 5`");
    elaborator->builder.at = location;
    return make_clock(&elaborator->builder, OP_GRID_TIME);
}

/* Null unless the call is of a built-in function that has a syntax of its own. */
static const Expression *special_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    for (size_t i = 0; i < G_N_ELEMENTS(token_readings); i++)
        if (g_str_equal(call->text, token_readings[i].name))
            return token_meaning(elaborator, scope, call, &token_readings[i]);
    if (node_find(call, NODE_MEMBER)) return nullptr;

    if (g_str_equal(call->text, "column")) return column_meaning(elaborator, call);
    if (g_str_equal(call->text, "given")) return given_meaning(elaborator, scope, call);
    if (is_schedule(elaborator, scope, call)) return schedule_meaning(elaborator, scope, call);
    return aggregate_meaning(elaborator, scope, call);
}

/* The net's own functions go before those that are built in. */
static const Expression *call_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    if (g_str_equal(call->text, "grid_time") && !call->child->child) return grid_time(elaborator, call->location);
    Symbol *function = own_function(elaborator, scope, call);
    const External *external = g_hash_table_lookup(elaborator->externals, call->text);
    const Expression *special = function || external ? nullptr : special_meaning(elaborator, scope, call);
    if (special) return special;

    Operator op = function || external ? OP_CONSTANT : operator_named(call->text);
    if (!op && !external && !function) refuse_function(elaborator, call);
    if (node_find(call, NODE_MEMBER))
        fail(elaborator->error, call->location, "only `head(...)` and `taken(...)` have attributes");
    if (*elaborator->error) return placeholder(elaborator);

    const char *stream = is_draw(op) ? next_stream(elaborator, scope, call) : nullptr;
    Expressions arguments = operand_meanings(elaborator, scope, call->child);
    if (function) return call_function(elaborator, function, call, arguments);
    note_use(elaborator, external);
    if (external) return make_external(builder_at(elaborator, call), external, arguments);
    return make_operation(builder_at(elaborator, call), op, arguments, stream);
}

/* All turns of a loop share it. */
static const Expression *literal_meaning(Elaborator *elaborator, const Node *node) {
    const Expression *known = g_hash_table_lookup(elaborator->literals, node);
    builder_at(elaborator, node);
    if (known) return known;
    Arena *outer = use_arena(elaborator, elaborator->lasting);
    known = make_constant(&elaborator->builder, node->type, node->value);
    use_arena(elaborator, outer);
    g_hash_table_insert(elaborator->literals, (void *)node, (void *)known);
    return known;
}

static const Expression *node_meaning(Elaborator *elaborator, const Scope *scope, const Node *node) {
    switch (node->kind) {
    case NODE_LITERAL: return literal_meaning(elaborator, node);
    case NODE_NAME: return name_meaning(elaborator, scope, node);
    case NODE_CALL: return call_meaning(elaborator, scope, node);
    case NODE_LIST: return list_meaning(elaborator, scope, node);
    case NODE_PICK: return pick_meaning(elaborator, scope, node);
    case NODE_LET_IN: return let_meaning(elaborator, scope, node);
    case NODE_STRING:
        fail(elaborator->error, node->location, "only `column` takes a text");
        return placeholder(elaborator);
    case NODE_EACH:
        fail(elaborator->error, node->location,
             "this function takes no `for`\n`sum`, `min`, `max`, `argmin`, `argmax`, `any`, `all` and `discrete` do");
        return placeholder(elaborator);
    default: break;
    }

    if (node->op == OP_NOW) return make_clock(builder_at(elaborator, node), OP_NOW);
    Expressions operands = operand_meanings(elaborator, scope, node);
    const Expression *result = make_operation(builder_at(elaborator, node), node->op, operands, nullptr);
    return node->op == OP_IF ? noted_as_written(&elaborator->builder, result) : result;
}

const Expression *any_meaning(Elaborator *elaborator, const Scope *scope, const Node *node) {
    unsigned depth = node->kind == NODE_NAME ? DEFINITION_DEPTH : 1;
    if (elaborator->depth > DEEPEST_MEANING)
        fail_over_limit(elaborator->mistakes, node->location,
                        "this is nested over the limit of %d levels, with the definitions that it needs\n"
                        "split it up, or declare each before its use",
                        DEEPEST_MEANING);
    if (!count_step(elaborator, 1, node->location)) return placeholder(elaborator);
    elaborator->depth += depth;
    const Expression *expression = node_meaning(elaborator, scope, node);
    elaborator->depth -= depth;
    return expression;
}

const Expression *require_single(Elaborator *elaborator, const Expression *expression) {
    if (!is_row(expression)) return expression;

    fail(elaborator->error, expression->location,
         "this is a table, where a single value is needed\ngive it one more index, as in `[0]`");
    return placeholder(elaborator);
}

const Expression *meaning(Elaborator *elaborator, const Scope *scope, const Node *node) {
    return require_single(elaborator, any_meaning(elaborator, scope, node));
}

/* In a condition, `now` is exact only in a comparison that is linear in it. Elsewhere it is the latest grid time. */
const Expression *settle_clock(Elaborator *elaborator, const Expression *node) {
    if (!(node->traits & READS_NOW) || node->op == OP_GATE || comparison_slope(node)) return node;
    if (node->op == OP_NOW) return grid_time(elaborator, node->location);
    const Expression **operands = NEW_ARRAY(elaborator->scratch, const Expression *, node->count);
    for (uint32_t i = 0; i < node->count; i++) operands[i] = settle_clock(elaborator, node->operands[i]);
    return make_like(&elaborator->builder, node, operands);
}

static void refuse_draw(void *context, const Expression *node) {
    if (is_draw(node->op))
        fail(context, node->location,
             "a draw is allowed only in statements, `delay` and `after`\n"
             "draw in a statement and keep the value in an attribute or a register; for a random choice, use `weight`");
}

static void refuse_attribute(void *context, const Expression *node) {
    if (node->op == OP_ATTRIBUTE || (node->op == OP_GATE && node->traits & READS_TOKEN))
        fail(context, node->location,
             "there is no token here to read an attribute of\nwrite `head(POSITION).ATTRIBUTE`");
}

static void refuse_taken(void *context, const Expression *node) {
    if (node->op == OP_TAKEN)
        fail(context, node->location, "no token is taken from `%s` here\nfor its first token, write `head(%s).%s`",
             node->element->name, node->element->name, node->attribute->name);
}

static void refuse_blocked(void *context, const Expression *node) {
    if (node->op == OP_BLOCKED)
        fail(context, node->location, "only a `watch` can read `blocked`\ntest the position that has no room instead");
}

const Expression *within_rights(Elaborator *elaborator, const Expression *expression, unsigned rights) {
    if (expression->traits & READS_TAKEN && !(rights & MAY_READ_TAKEN))
        visit_nodes(expression, refuse_taken, elaborator->error);
    if (expression->traits & DRAWS && !(rights & MAY_DRAW)) visit_nodes(expression, refuse_draw, elaborator->error);
    if (expression->traits & READS_TOKEN && !(rights & MAY_READ_TOKEN))
        visit_nodes(expression, refuse_attribute, elaborator->error);
    if (expression->traits & READS_BLOCKED && !(rights & MAY_READ_BLOCKED))
        visit_nodes(expression, refuse_blocked, elaborator->error);
    return rights & IS_CONDITION ? settle_clock(elaborator, split_on_pauses(elaborator, expression)) : expression;
}

const Expression *elaborate_expression(Elaborator *elaborator, const Scope *scope, const Node *node, unsigned rights) {
    unsigned outer_rights = elaborator->rights;
    elaborator->rights = rights;
    const Expression *expression = meaning(elaborator, scope, node);
    elaborator->rights = outer_rights;
    return within_rights(elaborator, expression, rights);
}

const Expression *elaborate_as(Elaborator *elaborator, const Scope *scope, const Node *node, unsigned rights,
                               Type type) {
    const Expression *expression = elaborate_expression(elaborator, scope, node, rights);
    return make_converted(builder_at(elaborator, node), expression, type);
}

const Expression *elaborate_constant(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what) {
    return require_constant(&elaborator->builder, meaning(elaborator, scope, node), what);
}

const Expression *elaborate_constant_as(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what,
                                        Type type) {
    const Expression *expression = meaning(elaborator, scope, node);
    return require_constant(&elaborator->builder, make_converted(builder_at(elaborator, node), expression, type), what);
}

static bool read_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type,
                            Value *value, bool may_vary) {
    /* A flat net is full of indices that are plain numbers, and they need no expression. */
    if (node->kind == NODE_LITERAL && node->type == type) {
        *value = count_step(elaborator, 1, node->location) ? node->value : (Value){};
        return true;
    }

    Arena *outer = use_arena(elaborator, elaborator->passing);
    unsigned draws = elaborator->draws;
    elaborator->structural_depth++;
    const Expression *expression = meaning(elaborator, scope, node);
    expression = make_converted(builder_at(elaborator, node), expression, type);
    bool varies = may_vary && expression->traits;
    if (!varies) {
        expression = require_constant(&elaborator->builder, expression, what);
        freeze_parameters(expression);
        *value = expression->value;
    }

    elaborator->draws = draws;
    use_arena(elaborator, outer);
    if (!--elaborator->structural_depth) arena_clear(elaborator->passing);
    return !varies;
}

bool is_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type,
                   Value *value) {
    return read_structural(elaborator, scope, node, what, type, value, true);
}

Value elaborate_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type) {
    Value value = {};
    read_structural(elaborator, scope, node, what, type, &value, false);
    return value;
}
