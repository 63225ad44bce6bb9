/* Pure functions and `let ... in`. Both are written out where they are used. */
#include "model/formats/lan/elaborate.h"
#include "model/walk.h"

const char *function_symbol_name(Elaborator *elaborator, const char *name) {
    return arena_join(fleeting_arena(elaborator), name, "()");
}

Symbol *own_function(Elaborator *elaborator, const Scope *scope, const Node *call) {
    return elaborator->has_functions ? find_symbol(elaborator, scope, function_symbol_name(elaborator, call->text))
                                     : nullptr;
}

const Expression *new_variable(Elaborator *elaborator, const char *name, Type type) {
    Local *local = NEW(elaborator->net->arena, Local);
    *local = (Local){arena_join(elaborator->net->arena, "", name), type};
    return make_local(&elaborator->builder, local);
}

static void refuse_impure(void *context, const Expression *node) {
    if (own_traits(node->op) & ~(unsigned)(READS_LOCAL | CALLS))
        fail(context, node->location,
             "a function may read only its arguments and constants, and may not draw\npass this to it as an argument");
}

void define_function(Elaborator *elaborator, Symbol *function) {
    if (!use_symbol(elaborator, function) || !enter_definition(elaborator, function)) return;

    const Scope *inside = scope_inside(elaborator, function->scope);
    Expressions *variables = NEW(elaborator->scratch, Expressions);
    EACH_CHILD (argument, function->node->child) {
        const Expression *variable = new_variable(elaborator, argument->text, argument->child->type);
        declare_symbol(elaborator, inside, argument->text, SYMBOL_VALUE, argument->location)->value = variable;
        PUSH(elaborator->scratch, *variables, variable);
    }

    const Node *type = node_find(function->node, NODE_TYPE), *text = type ? type->next : function->node->child->next;
    const Expression *body = meaning(elaborator, inside, text);
    visit_nodes(body, refuse_impure, elaborator->error);
    function->value = type ? make_converted(builder_at(elaborator, text), body, type->type) : body;
    function->variables = variables;
    leave_definition(elaborator, function);
}

typedef struct {
    Expressions variables, values;
} Substitution;

static const Expression *substitute(void *context, const Expression *node) {
    const Substitution *substitution = context;
    for (uint32_t i = 0; node->op == OP_LOCAL && i < substitution->variables.count; i++)
        if (substitution->variables.items[i]->local == node->local) return substitution->values.items[i];
    return node;
}

/* A value that draws does so once, however often it is read. */
static const Expression *stand_in_for(Elaborator *elaborator, const char *name, const Expression *value) {
    return value->traits & DRAWS ? new_variable(elaborator, name, value->type) : value;
}

static const Expression *bound(Builder *builder, const Expression *stand_in, const Expression *value,
                               const Expression *body) {
    return stand_in == value ? body : make_let(builder, stand_in->local, value, body);
}

const Expression *call_function(Elaborator *elaborator, Symbol *function, const Node *call, Expressions arguments) {
    define_function(elaborator, function);
    if (*elaborator->error) return placeholder(elaborator);

    Expressions variables = *function->variables, stand_ins = {};
    if (arguments.count != variables.count) {
        fail(elaborator->error, call->location, "`%s` takes %u argument%s, not %u", call->text, variables.count,
             variables.count == 1 ? "" : "s", arguments.count);
        return placeholder(elaborator);
    }

    Builder *builder = builder_at(elaborator, call);
    for (uint32_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = make_converted(builder, arguments.items[i], variables.items[i]->type);
        PUSH(fleeting_arena(elaborator), stand_ins,
             stand_in_for(elaborator, variables.items[i]->local->name, arguments.items[i]));
    }
    if (!count_step(elaborator, function->value->size, call->location)) return placeholder(elaborator);

    const Expression *result =
        map_expression(builder, function->value, substitute, &(Substitution){variables, stand_ins});
    for (uint32_t i = stand_ins.count; i-- > 0;)
        result = bound(builder_at(elaborator, call), stand_ins.items[i], arguments.items[i], result);
    return result;
}

const Expression *let_meaning(Elaborator *elaborator, const Scope *scope, const Node *let) {
    const Expression *value = meaning(elaborator, scope, let->child),
                     *stand_in = stand_in_for(elaborator, let->text, value);
    const Scope *inside = scope_inside(elaborator, scope);
    declare_symbol(elaborator, inside, let->text, SYMBOL_VALUE, let->location)->value = stand_in;

    const Expression *body = meaning(elaborator, inside, let->child->next);
    return bound(builder_at(elaborator, let), stand_in, value, body);
}
