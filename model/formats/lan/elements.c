/* The meaning of each kind of element, and the rules that its clauses must obey. */
#include "model/formats/lan/elaborate.h"

enum { CLAUSE_RIGHTS = MAY_READ_TOKEN | IS_CONDITION };

typedef struct {
    Elaborator *elaborator;
    const Scope *scope;
    Element *element;
} Definition;

static const Expression *amount(Definition it, const Node *node, const char *what) {
    const Expression *constant = elaborate_constant_as(it.elaborator, it.scope, node, what, TYPE_INT);
    if (constant->value.integer < 0) fail(it.elaborator->error, node->location, "%s cannot be negative", what);
    return constant;
}

static InitialToken define_token(Definition it, const Node *node) {
    InitialToken token = {0};
    EACH_CHILD (setting, node) {
        const Attribute *attribute = resolve_attribute(it.elaborator, setting);
        if (!attribute) break;
        EACH (field, token)
            if (field.attribute == attribute)
                fail(it.elaborator->error, setting->location, "`%s` is given twice", attribute->name);
        PUSH(it.elaborator->net->arena, token,
             (Field){attribute, elaborate_constant_as(it.elaborator, it.scope, setting->child, "an initial attribute",
                                                      attribute->type)});
    }
    return token;
}

static void define_marking(Definition it, const Node *node) {
    Marking *marking = &it.element->initial;
    if (node->kind != NODE_LIST) marking->count = amount(it, node, "an initial marking");
    else
        EACH_CHILD (token, node)
            if (count_step(it.elaborator, 1, token->location))
                PUSH(it.elaborator->net->arena, marking->tokens, define_token(it, token));
}

static void define_arc(Definition it, const Node *node, Arcs *arcs) {
    LanError **error = it.elaborator->error;
    const Node *name = node->child->next;
    Arc arc = {.count = elaborate_as(it.elaborator, it.scope, node->child, CLAUSE_RIGHTS, TYPE_INT),
               .position = resolve_element(it.elaborator, it.scope, name)};
    if (!arc.position) return;
    if (name->next) arc.where = elaborate_as(it.elaborator, it.scope, name->next, CLAUSE_RIGHTS, TYPE_BOOL);
    if (*error) return; /* the name would be spelt with stand-ins for its indices */

    const Symbol *symbol = find_symbol(it.elaborator, it.scope, spell_name(it.elaborator, it.scope, name, NULL));
    bool own_output = symbol->kind == SYMBOL_BINDING
                          ? symbol->inner && symbol->inner->kind == NODE_OUTPUT && symbol->owner
                          : symbol->node->kind == NODE_OUTPUT && symbol->scope->part == it.scope->part;
    if (!is_position(arc.position))
        fail(error, name->location, "%s `%s` is not a position\nput a `queue` or a `place` between two events",
             element_keyword(arc.position), arc.position->name);
    else if (arcs == &it.element->from && (arc.position->port == PORT_OUTPUT || own_output))
        fail(error, name->location, "nothing may take from output `%s`\ndeclare it as a `queue`", arc.position->name);
    else if (is_constant(arc.count) && arc.count->value.integer < 0)
        fail(error, node->location, "an arc's count cannot be negative");
    PUSH(it.elaborator->net->arena, *arcs, arc);
}

static const Expression *number(Definition it, const Node *node, unsigned rights) {
    const Expression *value = elaborate_expression(it.elaborator, it.scope, node, rights);
    return value->type == TYPE_BOOL ? make_converted(&it.elaborator->builder, value, TYPE_REAL) : value;
}

static void define_clause(Definition it, const Node *clause) {
    Elaborator *elaborator = it.elaborator;
    Element *element = it.element;
    const Node *node = clause->child;
    switch (clause->kind) {
    case NODE_FROM:
    case NODE_TO:
        EACH_CHILD (arc, clause) define_arc(it, arc, clause->kind == NODE_FROM ? &element->from : &element->to);
        break;
    case NODE_MATCH: element->match = resolve_attribute(elaborator, clause); break;
    case NODE_LIFO: element->lifo = true; break;
    case NODE_BY: element->key = elaborate_expression(elaborator, it.scope, node, MAY_READ_TOKEN); break;
    case NODE_INITIAL: define_marking(it, node); break;
    case NODE_CAPACITY: element->capacity = amount(it, node, is_event(element) ? "`servers`" : "`capacity`"); break;
    case NODE_PRIORITY:
        element->priority = elaborate_constant_as(elaborator, it.scope, node, "`priority`", TYPE_INT);
        break;
    case NODE_WHEN: element->condition = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_BOOL); break;
    case NODE_UNTIL: element->until = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_BOOL); break;
    case NODE_PAUSE: element->pause = elaborate_as(elaborator, it.scope, node, IS_CONDITION, TYPE_BOOL); break;
    case NODE_DELAY: element->delay = number(it, node, MAY_DRAW | MAY_READ_TOKEN); break;
    case NODE_START: element->start = elaborate_block(elaborator, it.scope, node); break;
    case NODE_FINISH: element->finish = elaborate_block(elaborator, it.scope, node); break;
    case NODE_WEIGHT:
        element->weight = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_REAL);
        if (node->next) element->group = full_name(elaborator, it.scope, node->next);
        break;
    default:
        element->rate = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_REAL);
        element->rate_stream = next_stream(elaborator, it.scope, clause);
    }
}

/* Returns whether all are sound, so that they can be held against each other. */
static bool define_clauses(Definition it, const Node *declaration) {
    Elaborator *elaborator = it.elaborator;
    bool seen[NODE_KINDS] = {0}, are_sound = true;
    for (const Node *clause = declaration->child->next; clause && !elaborator->mistakes->halted;
         clause = clause->next) {
        bool repeats = seen[clause->kind] && clause->kind != NODE_FROM && clause->kind != NODE_TO;
        seen[clause->kind] = true;
        if (begin_piece(elaborator, clause) && !repeats) define_clause(it, clause);
        else fail(elaborator->error, clause->location, "`%s` has this clause already\njoin the two", it.element->name);
        are_sound &= end_piece(elaborator, clause);
    }

    if (are_sound && marking_size(&it.element->initial) > element_capacity(it.element))
        fail(elaborator->error, node_find(declaration, NODE_INITIAL)->location,
             "`%s` starts with more tokens than it can hold\nit holds %" G_GINT64_FORMAT, it.element->name,
             element_capacity(it.element));
    return are_sound && !*elaborator->error;
}

static void define_position(Definition it, const Node *declaration) {
    if (define_clauses(it, declaration) && it.element->lifo && it.element->key)
        fail(it.elaborator->error, it.element->location, "`%s` is both `lifo` and ordered `by` a key\nkeep one",
             it.element->name);
}

static void define_event(Definition it, const Node *declaration) {
    Element *event = it.elaborator->drawing = it.element;
    LanError **error = it.elaborator->error;
    it.elaborator->draws = 0;
    bool is_sound = define_clauses(it, declaration);
    it.elaborator->drawing = NULL;
    if (!is_sound) return;

    if (event->weight && !event->group) event->group = event_default_group(event);
    if (event->kind == ELEMENT_ACTIVITY && !event->from.count && !event->capacity)
        fail(error, event->location, "activity `%s` has no `from`, so it would start without end\nadd `servers 1`",
             event->name);
    if (event->delay && event->rate)
        fail(error, event->location, "`%s` has both `after` and `rate`\nkeep one", event->name);
    if (event->weight && is_timed_transition(event))
        fail(error, event->weight->location,
             "a timed transition races and takes no `weight`\nchoose with untimed transitions before or after it");
    check_picking(event, error);
}

static void define_array(Definition it, const Node *length_node) {
    int64_t length = elaborate_structural(it.elaborator, it.scope, length_node, "an array's length", TYPE_INT).integer;
    if (*it.elaborator->error) return;

    static const char refusal[] = "an array needs at least 1 cell, and all together at most %d";
    if (length < 1) fail(it.elaborator->error, length_node->location, refusal, MOST_CELLS);
    else if ((uint64_t)length > MOST_CELLS - it.elaborator->cells)
        fail_over_limit(it.elaborator->mistakes, length_node->location, refusal, MOST_CELLS);
    if (*it.elaborator->error) return;

    it.elaborator->cells += (uint64_t)length;
    it.element->length = (uint32_t)length;
}

static void define_register(Definition it, const Node *declaration) {
    Elaborator *elaborator = it.elaborator;
    Element *variable = it.element;
    const Node *type = node_find(declaration, NODE_TYPE), *value = type ? type->next : declaration->child->next;
    bool flows = node_find(declaration, NODE_FLOW), listed = value->kind == NODE_LIST;
    if (type && type->child) define_array(it, type->child);
    if (listed && !variable->length) {
        fail(elaborator->error, value->location, "only an array takes a list\nwrite `register NAME: TYPE[LENGTH]`");
        return;
    }

    if (type || flows) variable->type = type ? type->type : TYPE_REAL;
    else variable->type = elaborate_constant(elaborator, it.scope, value, "an initial value")->type;
    for (const Node *node = listed ? value->child : value; node; node = listed ? node->next : NULL)
        PUSH(elaborator->net->arena, variable->values,
             elaborate_constant_as(elaborator, it.scope, node, "an initial value", variable->type));

    if (listed && variable->values.count != variable->length)
        fail(elaborator->error, value->location, "the list has %u values for %u cells", variable->values.count,
             variable->length);
    if (flows && (variable->type != TYPE_REAL || variable->length))
        fail(elaborator->error, variable->location, "only a single real can flow\nwrite `register NAME: real`");
}

void define_element(Elaborator *elaborator, Symbol *symbol) {
    if (!enter_definition(elaborator, symbol)) return;

    Definition it = {elaborator, symbol->scope, symbol->element};
    Element *element = symbol->element;
    if (is_event(element)) define_event(it, symbol->node);
    else if (is_position(element)) define_position(it, symbol->node);
    else if (element->kind == ELEMENT_REGISTER) define_register(it, symbol->node);
    else element->condition = elaborate_as(elaborator, it.scope, symbol->node->child->next, CLAUSE_RIGHTS, TYPE_BOOL);
    leave_definition(elaborator, symbol);
}

void check_binding(Elaborator *elaborator, Symbol *binding, const Scope *inner_scope) {
    const Element *outer = symbol_element(elaborator, binding);
    if (!outer) return;

    bool wants_register = binding->inner->kind == NODE_REGISTER;
    if (wants_register ? outer->kind != ELEMENT_REGISTER : !is_position(outer)) {
        fail(elaborator->error, binding->location, "`%s` is a %s, so it cannot be bound to %s `%s`", binding->name,
             wants_register ? "register" : "position", element_keyword(outer), outer->name);
        return;
    }
    if (!wants_register) return;

    Element inner = {.kind = ELEMENT_REGISTER, .location = binding->inner->location};
    define_register((Definition){elaborator, inner_scope, &inner}, binding->inner);
    if (inner.type != outer->type || !inner.length != !outer->length)
        fail(elaborator->error, binding->location, "`%s` is of type %s%s, but `%s` is of type %s%s\ndeclare them alike",
             binding->name, type_name(inner.type), inner.length ? "[]" : "", outer->name, type_name(outer->type),
             outer->length ? "[]" : "");
}
