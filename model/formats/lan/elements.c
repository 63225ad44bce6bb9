/* The meaning of each kind of element, and the rules that its clauses must obey. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/inspect.h"

static const Expression *checked_amount(Definition it, const Expression *constant, const Node *node, const char *what) {
    if (constant->value.integer < 0) fail(it.elaborator->error, node->location, "%s cannot be negative", what);
    return constant;
}

static const Expression *amount(Definition it, const Node *node, const char *what) {
    return checked_amount(it, elaborate_constant_as(it.elaborator, it.scope, node, what, TYPE_INT), node, what);
}

/* A real will do if it is whole, since a parameter or an `if` that may be `inf` is a real. Null for `inf`. */
static const Expression *limit_of(Definition it, const Expression *limit, const Node *node, const char *what) {
    Builder *builder = builder_at(it.elaborator, node);
    limit = require_constant(builder, limit, what);
    bool is_whole_real =
        limit->type == TYPE_REAL && fits_integer(limit->value.real) && floor(limit->value.real) == limit->value.real;
    bool is_infinite = limit->type == TYPE_REAL && limit->value.real == INFINITY;
    if (is_whole_real || is_infinite) freeze_parameters(limit);
    if (is_infinite) return nullptr;

    return checked_amount(
        it, is_whole_real ? make_int(builder, (int64_t)limit->value.real) : make_converted(builder, limit, TYPE_INT),
        node, what);
}

static InitialToken define_token(Definition it, const Node *node) {
    InitialToken token = {};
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

static void add_initial_token(void *context, const Scope *turn, const Node *token, const Expression *filter,
                              [[maybe_unused]] int64_t index) {
    const Definition *it = context;
    if (filter) require_constant(&it->elaborator->builder, filter, "a condition in a list");
    if (count_step(it->elaborator, 1, token->location))
        PUSH(it->elaborator->net->arena, it->element->initial.tokens,
             define_token((Definition){it->elaborator, turn}, token));
}

static void define_marking(Definition it, const Node *node) {
    if (node->kind != NODE_LIST) it.element->initial.count = amount(it, node, "an initial marking");
    else
        EACH_CHILD (token, node) visit_turns(it.elaborator, it.scope, token, add_initial_token, &it);
}

/* An element's clauses while they are read. */
typedef struct {
    Definition it;
    const Expression *changing_servers;
    const Scope *variables; /* of the statements that come before `to` */
    bool seen[NODE_KINDS];
} Clauses;

static void define_servers(Clauses *clauses, const Node *node) {
    Definition it = clauses->it;
    const Expression *servers = elaborate_expression(it.elaborator, it.scope, node, IS_CONDITION);
    if (!servers->traits) {
        it.element->capacity = limit_of(it, servers, node, "`servers`");
        return;
    }

    servers = make_converted(builder_at(it.elaborator, node), servers, TYPE_INT);
    const Expression *peak = peak_of_schedule(it.elaborator, servers);
    it.element->capacity = peak ? checked_amount(it, peak, node, "`servers`") : nullptr;
    clauses->changing_servers = servers;
}

/* In the form that service.c knows. */
static void limit_starts(Definition it, const Expression *servers) {
    Builder *builder = &it.elaborator->builder;
    builder->at = servers->location;
    const Expression *condition = make_binary(builder, OP_LESS, make_count(builder, it.element), servers);

    Expressions conjuncts = {};
    collect_conjuncts(it.elaborator->scratch, it.element->condition, &conjuncts);
    EACH (conjunct, conjuncts) condition = make_binary(builder, OP_AND, condition, conjunct);
    it.element->condition = condition;
}

static void define_finish(Clauses *clauses, const Node *block) {
    Definition it = clauses->it;
    if (node_find(block, NODE_LET)) clauses->variables = scope_inside(it.elaborator, it.scope);
    it.element->finish = elaborate_statements(it.elaborator, clauses->variables ? clauses->variables : it.scope, block);
}

static void define_with_variables(const Clauses *clauses, void (*define)(Definition it, const Node *node),
                                  const Node *node) {
    clauses->it.elaborator->variables = clauses->variables;
    define(clauses->it, node);
    clauses->it.elaborator->variables = nullptr;
}

static const Expression *number(Definition it, const Node *node, unsigned rights) {
    const Expression *value = elaborate_expression(it.elaborator, it.scope, node, rights);
    return value->type == TYPE_BOOL ? make_converted(&it.elaborator->builder, value, TYPE_REAL) : value;
}

static void define_clause(Clauses *clauses, const Node *clause) {
    Definition it = clauses->it;
    Elaborator *elaborator = it.elaborator;
    Element *element = it.element;
    const Node *node = clause->child;
    switch (clause->kind) {
    case NODE_FROM:
        EACH_CHILD (arc, clause) define_taking(it, arc);
        break;
    case NODE_BORROW:
        EACH_CHILD (arc, clause) define_borrowing(it, arc);
        break;
    case NODE_TO:
        EACH_CHILD (arc, clause) define_with_variables(clauses, define_putting, arc);
        break;
    case NODE_LOAD: define_loading(it, clause); break;
    case NODE_UNLOAD: define_with_variables(clauses, define_unloading, clause); break;
    case NODE_MATCH: element->match = resolve_attribute(elaborator, clause); break;
    case NODE_LIFO: element->lifo = true; break;
    case NODE_BY: element->key = elaborate_expression(elaborator, it.scope, node, MAY_READ_TOKEN); break;
    case NODE_INITIAL: define_marking(it, node); break;
    case NODE_CAPACITY:
        if (is_event(element)) define_servers(clauses, node);
        else element->capacity = limit_of(it, meaning(elaborator, it.scope, node), node, "`capacity`");
        break;
    case NODE_PRIORITY:
        element->priority = elaborate_constant_as(elaborator, it.scope, node, "`priority`", TYPE_INT);
        break;
    case NODE_WHEN: element->condition = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_BOOL); break;
    case NODE_UNTIL: element->until = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_BOOL); break;
    case NODE_PAUSE: element->pause = elaborate_as(elaborator, it.scope, node, IS_CONDITION, TYPE_BOOL); break;
    case NODE_DELAY: element->delay = number(it, node, STATEMENT_RIGHTS); break;
    case NODE_START: element->start = elaborate_block(elaborator, it.scope, node); break;
    case NODE_FINISH: define_finish(clauses, node); break;
    case NODE_WEIGHT:
        element->weight = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_REAL);
        if (node->next) element->group = full_name(elaborator, it.scope, node->next);
        break;
    default:
        element->rate = elaborate_as(elaborator, it.scope, node, CLAUSE_RIGHTS, TYPE_REAL);
        element->rate_stream = next_stream(elaborator, it.scope, clause);
    }
}

/* Some clauses add to what the others have made, so they are read in later rounds. */
enum { PLAIN_ROUND, BORROW_ROUND, TO_ROUND, UNLOAD_ROUND, LOAD_ROUND };

static unsigned round_of(NodeKind clause) {
    switch (clause) {
    case NODE_BORROW: return BORROW_ROUND;
    case NODE_TO: return TO_ROUND;
    case NODE_UNLOAD: return UNLOAD_ROUND;
    case NODE_LOAD: return LOAD_ROUND;
    default: return PLAIN_ROUND;
    }
}

static bool read_clause(Clauses *clauses, const Node *clause) {
    Elaborator *elaborator = clauses->it.elaborator;
    bool has_arcs = clause->kind == NODE_FROM || clause->kind == NODE_TO || clause->kind == NODE_BORROW;
    bool repeats = clauses->seen[clause->kind] && !has_arcs;
    clauses->seen[clause->kind] = true;

    if (begin_piece(elaborator, clause) && !repeats) define_clause(clauses, clause);
    else
        fail(elaborator->error, clause->location, "`%s` has this clause already\njoin the two",
             clauses->it.element->name);
    return end_piece(elaborator, clause);
}

/* Returns whether all are sound, so that they can be held against each other. */
static bool define_clauses(Definition it, const Node *declaration) {
    Elaborator *elaborator = it.elaborator;
    Clauses clauses = {it};
    bool are_sound = true;
    for (unsigned round = PLAIN_ROUND, last_round = round; round <= last_round; round++) {
        for (const Node *clause = declaration->child->next; clause && !elaborator->mistakes->halted;
             clause = clause->next) {
            last_round = MAX(last_round, round_of(clause->kind));
            bool can_be_read = are_sound || round != BORROW_ROUND;
            if (round_of(clause->kind) == round && can_be_read) are_sound &= read_clause(&clauses, clause);
        }
    }
    if (clauses.changing_servers) limit_starts(it, clauses.changing_servers);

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
    it.elaborator->drawing = nullptr;
    if (!is_sound) return;

    if (event->weight && !event->group) event->group = event_default_group(event);
    if (event->kind == ELEMENT_ACTIVITY && !event->from.count && !event->capacity && !event->condition)
        fail(error, event->location, "activity `%s` has no `from`, so it would start without end\nadd `servers 1`",
             event->name);
    if (event->delay && event->rate)
        fail(error, event->location, "`%s` has both `after` and `rate`\nkeep one", event->name);
    if (event->weight && is_timed_transition(event))
        fail(error, event->weight->location,
             "a timed transition races and takes no `weight`\nchoose with untimed transitions before or after it");
    check_picking(event, error);
    check_taken(it);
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

static Expressions initial_values(Definition it, const Node *value, bool *is_list) {
    Elaborator *elaborator = it.elaborator;
    *is_list = value->kind == NODE_LIST;
    if (*is_list) return list_items(elaborator, it.scope, value);

    const Expression *single = any_meaning(elaborator, it.scope, value);
    const Table *table = is_row(single) ? table_of_row(elaborator, single) : nullptr;
    *is_list = table;
    if (table) return cells_of_table(elaborator, table);

    Expressions values = {};
    PUSH(elaborator->scratch, values, single);
    return values;
}

static void define_initial_values(Definition it, const Node *value, const Type *declared) {
    Elaborator *elaborator = it.elaborator;
    Element *variable = it.element;
    bool is_list = false;
    Expressions values = initial_values(it, value, &is_list);
    if (is_list && !variable->length)
        fail(elaborator->error, value->location,
             "only an array takes a list\nwrite `register NAME: TYPE[LENGTH]`, or `const NAME` for a table");
    if (is_list && values.count != variable->length)
        fail(elaborator->error, value->location, "the list has %u values for %u cells", values.count, variable->length);
    if (*elaborator->error) return;

    variable->type = declared ? *declared : values.items[0]->type;
    EACH (item, values) {
        const Expression *converted =
            make_converted(builder_at(elaborator, value), require_single(elaborator, item), variable->type);
        PUSH(elaborator->net->arena, variable->values,
             require_constant(&elaborator->builder, converted, "an initial value"));
    }
}

static const Node *initial_value_of(const Node *declaration) {
    const Node *type = node_find(declaration, NODE_TYPE);
    return type ? type->next : declaration->child->next;
}

static void define_register(Definition it, const Node *declaration) {
    Elaborator *elaborator = it.elaborator;
    Element *variable = it.element;
    const Node *type = node_find(declaration, NODE_TYPE), *value = initial_value_of(declaration);
    bool flows = node_find(declaration, NODE_FLOW), is_scheduled = is_schedule(elaborator, it.scope, value);
    if (type && type->child) define_array(it, type->child);
    if (is_scheduled && (flows || variable->length))
        fail(elaborator->error, value->location, "a schedule is for a single register without a flow");

    const Type real = TYPE_REAL, *implied = flows ? &real : nullptr, *declared = type ? &type->type : implied;
    if (is_scheduled) define_schedule(it, value, declared);
    else define_initial_values(it, value, declared);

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
    else
        element->condition =
            elaborate_as(elaborator, it.scope, symbol->node->child->next, MAY_READ_TOKEN | IS_CONDITION, TYPE_BOOL);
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

    if (is_schedule(elaborator, inner_scope, initial_value_of(binding->inner))) {
        fail(elaborator->error, binding->location,
             "`%s` follows a schedule, so it cannot be bound\nread `%s%s` instead", binding->name, inner_scope->prefix,
             binding->name);
        return;
    }

    Element inner = {.kind = ELEMENT_REGISTER, .location = binding->inner->location};
    define_register((Definition){elaborator, inner_scope, &inner}, binding->inner);
    if (inner.type != outer->type || !inner.length != !outer->length)
        fail(elaborator->error, binding->location, "`%s` is of type %s%s, but `%s` is of type %s%s\ndeclare them alike",
             binding->name, type_name(inner.type), inner.length ? "[]" : "", outer->name, type_name(outer->type),
             outer->length ? "[]" : "");
}
