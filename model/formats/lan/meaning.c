/* The meaning of expressions: names resolved, types checked, streams named. */
#include "model/formats/lan/elaborate.h"
#include "model/inspect.h"
#include "model/settings.h"
#include "model/walk.h"

enum { DEEPEST_MEANING = 3000, DEFINITION_DEPTH = 3, MOST_GATE_TERMS = 50000000 };

static const Expression *meaning(Elaborator *elaborator, const Scope *scope, const Node *node);

static Builder *builder_at(Elaborator *elaborator, const Node *node) {
    elaborator->builder.at = node->location;
    return &elaborator->builder;
}

static const Expression *placeholder(Elaborator *elaborator) { return make_int(&elaborator->builder, 0); }

static bool is_real_literal(const Node *node) { return node->kind == NODE_LITERAL && node->type == TYPE_REAL; }

static void define_value(Elaborator *elaborator, Symbol *symbol) {
    Builder *builder = &elaborator->builder;
    symbol->value = elaborate_constant(elaborator, symbol->scope, symbol->node, "this value");
    builder->at = symbol->location;

    /* An argument has the type of the default that it replaces, where that is a plain real. */
    if (symbol->inner && is_real_literal(symbol->inner->child) && symbol->value->type == TYPE_INT)
        symbol->value = make_converted(builder, symbol->value, TYPE_REAL);
    if (!symbol->parameter) return;

    const LanSetting *setting = setting_for(elaborator->options, symbol->name);
    symbol->parameter->value = setting ? setting_value(builder, setting, symbol->value->type) : symbol->value;
    symbol->value = make_parameter(builder, symbol->parameter);
}

const Expression *symbol_value(Elaborator *elaborator, Symbol *symbol) {
    if (use_symbol(elaborator, symbol) && !symbol->value && enter_definition(elaborator, symbol)) {
        define_value(elaborator, symbol);
        leave_definition(elaborator, symbol);
    }
    return symbol->value ? symbol->value : placeholder(elaborator);
}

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

/* `name[index]`, if the name is that of an array; NULL otherwise. */
static const Expression *cell_meaning(Elaborator *elaborator, const Scope *scope, const Node *name) {
    const Node *last = name->child;
    while (last && last->next) last = last->next;
    if (!last || last->kind != NODE_INDEX) return NULL;
    Symbol *symbol = find_symbol(elaborator, scope, spell_name(elaborator, scope, name, last));
    Element *array = symbol ? symbol_element(elaborator, symbol) : NULL;
    if (!array || array->kind != ELEMENT_REGISTER || !array->length) return NULL;
    const Expression *index = meaning(elaborator, scope, last->child);
    return make_cell(builder_at(elaborator, name), array, index);
}

/* `token.k` always means the attribute, even where `k` means something else. */
static const Attribute *attribute_named(Elaborator *elaborator, const Node *name) {
    if (!name->child) return g_hash_table_lookup(elaborator->attributes, name->text);
    bool spelt_out = g_str_equal(name->text, "token") && name->child->kind == NODE_MEMBER && !name->child->next;
    return spelt_out ? resolve_attribute(elaborator, name->child) : NULL;
}

/* Where an array is not declared, its cell is taken for an indexed name, and it is the index that fails. */
static const char *spell_value_name(Elaborator *elaborator, const Scope *scope, const Node *name) {
    bool was_sound = !*elaborator->error;
    const char *text = spell_name(elaborator, scope, name, NULL);
    if (was_sound && *elaborator->error) blame_word(elaborator, name->text);
    return text;
}

static const Expression *name_meaning(Elaborator *elaborator, const Scope *scope, const Node *name) {
    const Expression *cell = cell_meaning(elaborator, scope, name);
    if (cell) return cell;

    const char *text = spell_value_name(elaborator, scope, name);
    Symbol *symbol = find_symbol(elaborator, scope, text);
    if (symbol && symbol->kind == SYMBOL_VALUE) {
        Expression *here = expression_clone(elaborator->net->arena, symbol_value(elaborator, symbol));
        here->location = name->location;
        return here;
    }

    Element *element = symbol ? symbol_element(elaborator, symbol) : NULL;
    bool has_value = element && (element->kind == ELEMENT_GATE || element->kind == ELEMENT_REGISTER);
    const Attribute *attribute = has_value ? NULL : attribute_named(elaborator, name);
    note_use(elaborator, attribute);
    if (attribute) return make_attribute(builder_at(elaborator, name), attribute);

    /* A plain name may be an attribute of a part that was lost. */
    if (!has_value && !name->child && !is_news(elaborator, text, symbol ? NULL : "part"))
        return placeholder(elaborator);
    if (!element) element = resolve_element(elaborator, scope, name);
    return element ? element_meaning(elaborator, element, name) : placeholder(elaborator);
}

/* `count(holder)` and `head(position).attribute` */
static const Expression *marking_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    bool head = g_str_equal(call->text, "head");
    const Node *argument = call->child->child, *member = node_find(call, NODE_MEMBER);
    Element *element = NULL;
    if (argument && argument->kind == NODE_NAME && !argument->next)
        element = resolve_element(elaborator, scope, argument);
    if (element && !head && !member && (is_position(element) || element->kind == ELEMENT_ACTIVITY))
        return make_count(builder_at(elaborator, call), element);
    const Attribute *attribute = member ? resolve_attribute(elaborator, member) : NULL;
    if (element && head && attribute && is_position(element))
        return make_head(builder_at(elaborator, call), element, attribute);
    fail(elaborator->error, call->location,
         head ? "`head` reads an attribute of a position's first token\nwrite `head(POSITION).ATTRIBUTE`"
              : "`count` counts the tokens of a position or an activity\nwrite `count(NAME)`");
    return placeholder(elaborator);
}

/* `blocked(activity)` */
static const Expression *blocked_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    const Node *argument = call->child->child;
    bool is_one_name = argument && argument->kind == NODE_NAME && !argument->next && !node_find(call, NODE_MEMBER);
    Element *element = is_one_name ? resolve_element(elaborator, scope, argument) : NULL;
    if (element && element->kind == ELEMENT_ACTIVITY) return make_blocked(builder_at(elaborator, call), element);

    fail(elaborator->error, call->location,
         "`blocked` counts the tokens that wait to leave an activity\nwrite `blocked(ACTIVITY)`");
    return placeholder(elaborator);
}

const char *next_stream(Elaborator *elaborator, const Scope *scope, const Node *drawing) {
    const Node *named = node_find(drawing, NODE_STREAM);
    elaborator->draws++;
    if (named) return arena_join(elaborator->net->arena, scope->prefix, named->text);
    return elaborator->drawing ? default_stream(elaborator->net->arena, elaborator->drawing, elaborator->draws) : "";
}

static Expressions operand_meanings(Elaborator *elaborator, const Scope *scope, const Node *parent) {
    Expressions operands = {0};
    EACH_CHILD (child, parent)
        PUSH(elaborator->structural_depth ? elaborator->passing : elaborator->scratch, operands,
             meaning(elaborator, scope, child));
    return operands;
}

static void refuse_function(Elaborator *elaborator, const Node *call) {
    if (!is_news(elaborator, call->text, NULL)) return;

    Suggestion suggestion = {.wanted = call->text};
    for (Operator op = FIRST_FUNCTION; op < OPERATOR_COUNT; op++)
        suggestion_offer(&suggestion, operator_facts(op)->spelling);
    EACH (external, elaborator->net->externals) suggestion_offer(&suggestion, external->name);
    suggestion_offer(&suggestion, "count");
    suggestion_offer(&suggestion, "head");

    /* A part that was lost may have declared it. */
    if (suggestion.nearest || is_news(elaborator, call->text, "part"))
        refuse_unknown(elaborator, call->location, "function", &suggestion, "declare a C function with `extern`");
}

static const Expression *grid_time(Elaborator *elaborator, Location location) {
    require_grid(elaborator, location,
                 "this use of the clock changes all the time, so it needs a grid\n"
                 "declare one, as in `step 0.1`, or compare `now` once within sums and differences: `now - born >= 5`");
    elaborator->builder.at = location;
    return make_clock(&elaborator->builder, OP_GRID_TIME);
}

static const Expression *call_meaning(Elaborator *elaborator, const Scope *scope, const Node *call) {
    if (g_str_equal(call->text, "count") || g_str_equal(call->text, "head"))
        return marking_meaning(elaborator, scope, call);
    if (g_str_equal(call->text, "grid_time") && !call->child->child) return grid_time(elaborator, call->location);
    Operator op = operator_named(call->text);
    const External *external = g_hash_table_lookup(elaborator->externals, call->text);
    if (!external && g_str_equal(call->text, "blocked")) return blocked_meaning(elaborator, scope, call);
    if (!op && !external) refuse_function(elaborator, call);
    if (node_find(call, NODE_MEMBER)) fail(elaborator->error, call->location, "only `head(...)` has attributes");
    if (*elaborator->error) return placeholder(elaborator);
    const char *stream = is_draw(op) ? next_stream(elaborator, scope, call) : NULL;
    Expressions arguments = operand_meanings(elaborator, scope, call->child);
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
    if (node->kind == NODE_LITERAL) return literal_meaning(elaborator, node);
    if (node->kind == NODE_NAME) return name_meaning(elaborator, scope, node);
    if (node->kind == NODE_CALL) return call_meaning(elaborator, scope, node);
    if (node->op == OP_NOW) return make_clock(builder_at(elaborator, node), OP_NOW);
    Expressions operands = operand_meanings(elaborator, scope, node);
    return make_operation(builder_at(elaborator, node), node->op, operands, NULL);
}

static const Expression *meaning(Elaborator *elaborator, const Scope *scope, const Node *node) {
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

/* In a condition, `now` is exact only in a comparison that is linear in it. Elsewhere it is the latest grid time. */
static const Expression *settle_clock(Elaborator *elaborator, const Expression *node) {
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

static void refuse_blocked(void *context, const Expression *node) {
    if (node->op == OP_BLOCKED)
        fail(context, node->location, "only a `watch` can read `blocked`\ntest the position that has no room instead");
}

const Expression *elaborate_expression(Elaborator *elaborator, const Scope *scope, const Node *node, unsigned rights) {
    const Expression *expression = meaning(elaborator, scope, node);
    if (expression->traits & DRAWS && !(rights & MAY_DRAW)) visit_nodes(expression, refuse_draw, elaborator->error);
    if (expression->traits & READS_TOKEN && !(rights & MAY_READ_TOKEN))
        visit_nodes(expression, refuse_attribute, elaborator->error);
    if (expression->traits & READS_BLOCKED && !(rights & MAY_READ_BLOCKED))
        visit_nodes(expression, refuse_blocked, elaborator->error);
    return rights & IS_CONDITION ? settle_clock(elaborator, expression) : expression;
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

Value elaborate_structural(Elaborator *elaborator, const Scope *scope, const Node *node, const char *what, Type type) {
    /* A flat net is full of indices that are plain numbers, and they need no expression. */
    if (node->kind == NODE_LITERAL && node->type == type)
        return count_step(elaborator, 1, node->location) ? node->value : (Value){0};

    Arena *outer = use_arena(elaborator, elaborator->passing);
    elaborator->structural_depth++;
    const Expression *constant = elaborate_constant_as(elaborator, scope, node, what, type);
    freeze_parameters(constant);
    Value value = constant->value;
    use_arena(elaborator, outer);
    if (!--elaborator->structural_depth) arena_clear(elaborator->passing);
    return value;
}
