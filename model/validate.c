#include "model/validate.h"

#include "model/inspect.h"
#include "model/requirements.h"
#include "model/walk.h"

typedef struct {
    const Net *net;
    const char *culprit;
    LanError **error;
    const char *kind, *name; /* of what is being looked at */
    Location location;
    GHashTable *locals;      /* those in scope */
    Arcs taken;              /* the arcs whose tokens can be read */
    const Expression *where; /* the one that is being looked at */
} Validator;

/* What an expression may be and do where it stands. */
typedef struct {
    unsigned types, traits;
    bool is_condition; /* the engine must foresee when time changes it */
} Rights;

enum {
    AN_INT = 1 << TYPE_INT,
    A_REAL = 1 << TYPE_REAL,
    A_BOOL = 1 << TYPE_BOOL,
    A_TIME = 1 << TYPE_TIME,
    A_NUMBER = AN_INT | A_REAL | A_TIME,
    ANY_TYPE = A_NUMBER | A_BOOL,
};

enum {
    WITHOUT_TOKEN = READS_STATE | READS_NOW | CALLS,
    WITH_TOKEN = WITHOUT_TOKEN | READS_TOKEN,
    IN_EVENT = WITH_TOKEN | READS_TAKEN,
    IN_STATEMENT = IN_EVENT | READS_LOCAL | DRAWS,
};

static const Rights clause_rights[] = {
    [ROLE_CONSTANT] = {ANY_TYPE, 0, false},
    [ROLE_CONDITION] = {A_BOOL, IN_EVENT, true},
    [ROLE_WHERE] = {A_BOOL, IN_EVENT, true},
    [ROLE_TAKE_COUNT] = {AN_INT, IN_EVENT, true},
    [ROLE_PUT_COUNT] = {AN_INT, IN_EVENT | READS_LOCAL, true},
    [ROLE_WEIGHT] = {A_REAL, IN_EVENT, true},
    [ROLE_RATE] = {A_REAL, IN_EVENT, true},
    [ROLE_DELAY] = {A_NUMBER, IN_STATEMENT, false},
    [ROLE_UNTIL] = {A_BOOL, WITH_TOKEN, true},
    [ROLE_PAUSE] = {A_BOOL, WITHOUT_TOKEN, true},
    [ROLE_KEY] = {ANY_TYPE, WITH_TOKEN, false},
    [ROLE_FLOW] = {A_REAL, WITHOUT_TOKEN, false},
};

bool is_validating(void) {
#ifdef LANFOLD_CHECKING
    return true;
#else
    return !g_strcmp0(g_getenv("LANFOLD_VALIDATE"), "1");
#endif
}

static void look_at(Validator *validator, const char *kind, const char *name, Location location) {
    validator->kind = kind;
    validator->name = name ? name : "";
    validator->location = location;
}

static void look_at_net(Validator *validator) {
    look_at(validator, "net", validator->net->name, validator->net->location);
}

static void look_at_element(Validator *validator, const Element *element) {
    const char *keyword = element_keyword(element);
    look_at(validator, keyword ? keyword : "element", element->name, element->location);
}

static void look_at_channel(Validator *validator, const Channel *channel) {
    look_at(validator, "channel", channel->name, channel->location);
}

static bool require(const Validator *validator, bool holds, const char *invariant) {
    if (!holds)
        fail(validator->error, validator->location,
             "internal error after %s: %s `%s` breaks the invariant that %s\n"
             "this is a fault in Lanfold, not in the model",
             validator->culprit, validator->kind, validator->name, invariant);
    return holds;
}

bool fail_invariant(const Net *net, const Element *element, const char *invariant, const char *culprit,
                    LanError **error) {
    Validator validator = {net, culprit, error};
    if (element) look_at_element(&validator, element);
    else look_at_net(&validator);
    return require(&validator, false, invariant);
}

/* ---- References ---- */

#define STANDS_AT(vector, index, item) ((index) < (vector).count && (vector).items[index] == (item))

static bool check_element_reference(const Validator *validator, const Element *element) {
    const Net *net = validator->net;
    return require(validator, element && STANDS_AT(net->elements, element->id, element),
                   "an element that is referred to belongs to this net") &&
           require(validator, is_present(net, element), "an element that is referred to is present");
}

static bool check_attribute_reference(const Validator *validator, const Attribute *attribute) {
    return require(validator, attribute && STANDS_AT(validator->net->attributes, attribute->index, attribute),
                   "an attribute that is referred to belongs to this net");
}

static bool check_channel_reference(const Validator *validator, const Channel *channel, LanChannelKind kind) {
    return require(validator, channel && STANDS_AT(validator->net->channels, channel->id, channel),
                   "a channel that is referred to belongs to this net") &&
           require(validator, channel->kind == kind, "a channel is fed as its kind says");
}

static bool is_taken(Arcs arcs, const Element *position) {
    EACH (arc, arcs)
        if (arc.position == position) return always_takes(&arc);
    return false;
}

static bool check_references(const Validator *validator, const Expression *node) {
    if (reads_element(node) && !check_element_reference(validator, node->element)) return false;

    switch (node->op) {
    case OP_TAKEN:
        return check_attribute_reference(validator, node->attribute) &&
               require(validator, is_taken(validator->taken, node->element),
                       "`taken` reads a token that is sure to be chosen by then");
    case OP_RANKED: return require(validator, node == validator->where, "a key stands only at the top of a `where`");
    case OP_LOOKUP: return require(validator, node->table && !is_row(node), "a table is read down to a cell");
    case OP_HEAD:
    case OP_ATTRIBUTE: return check_attribute_reference(validator, node->attribute);
    case OP_LOCAL:
        return require(validator, g_hash_table_contains(validator->locals, node->local),
                       "a variable is used only in its scope");
    case OP_EXTERNAL:
        return require(validator,
                       node->external && STANDS_AT(validator->net->externals, node->external->index, node->external),
                       "a C function that is called belongs to this net");
    case OP_PARAMETER: return require(validator, false, "a parameter stands only in the formula of a constant");
    case OP_GRID_TIME: return require(validator, validator->net->step, "only a net with a step uses the grid");
    default: return !is_draw(node->op) || require(validator, node->stream, "a draw names its stream");
    }
}

/* ---- Expressions ---- */

static bool has_type_among(const Expression *node, unsigned types) { return types >> node->type & 1; }

static bool is_rightly_read(const Expression *node) {
    const Element *element = node->element;
    switch (node->op) {
    case OP_REGISTER: return element->kind == ELEMENT_REGISTER && !element->length;
    case OP_CELL: return element->kind == ELEMENT_REGISTER && element->length;
    case OP_GATE: return element->kind == ELEMENT_GATE && element->condition;
    case OP_COUNT: return is_position(element) || element->kind == ELEMENT_ACTIVITY;
    case OP_BLOCKED: return element->kind == ELEMENT_ACTIVITY;
    default: return is_position(element);
    }
}

static bool has_its_operands(const Expression *node) {
    if (node->op == OP_EXTERNAL) return node->count == node->external->parameters.count;
    if (node->op < OP_IF) return node->count == (node->op == OP_CELL);

    int arity = operator_facts(node->op)->arity;
    return arity == ANY_ARITY ? node->count > 0 : node->count == (uint32_t)arity;
}

static bool is_well_typed_operation(const Expression *node) {
    static const unsigned operand_types[] = {[TAKES_OWN] = A_NUMBER,
                                             [TAKES_BOOLS] = A_BOOL,
                                             [TAKES_INTS] = AN_INT,
                                             [TAKES_REALS] = A_REAL,
                                             [TAKES_NUMBERS] = AN_INT | A_REAL,
                                             [TAKES_TIMES] = A_NUMBER};
    const OperatorFacts *facts = operator_facts(node->op);
    Type common = node->operands[0]->type;
    for (uint32_t i = 1; i < node->count; i++)
        if (node->operands[i]->type != common) return false;

    bool takes_any = node->op == OP_EQUAL || node->op == OP_UNEQUAL;
    const Type results[] = {[GIVES_SAME] = common,
                            [GIVES_BOOL] = TYPE_BOOL,
                            [GIVES_INT] = TYPE_INT,
                            [GIVES_REAL] = TYPE_REAL,
                            [GIVES_TIME] = TYPE_TIME};
    return (takes_any || has_type_among(node->operands[0], operand_types[facts->signature])) &&
           node->type == results[facts->result] && !(is_conversion(node->op) && node->type == common);
}

static bool is_well_typed_call(const Expression *node) {
    for (uint32_t i = 0; i < node->count; i++)
        if (node->operands[i]->type != node->external->parameters.items[i]) return false;
    return node->type == node->external->result;
}

static bool are_of_type(const Expression *node, uint32_t first, uint32_t end, Type type) {
    for (uint32_t i = first; i < end; i++)
        if (node->operands[i]->type != type) return false;
    return true;
}

static bool is_well_typed(const Expression *node) {
    const Expression *const *operands = node->operands;
    switch (node->op) {
    case OP_CONSTANT: return node->type != TYPE_BOOL || node->value.bits <= 1;
    case OP_NOW:
    case OP_GRID_TIME: return node->type == TYPE_TIME;
    case OP_REGISTER: return node->type == node->element->type;
    case OP_CELL: return node->type == node->element->type && operands[0]->type == TYPE_INT;
    case OP_GATE: return node->type == TYPE_BOOL;
    case OP_ATTRIBUTE:
    case OP_TAKEN:
    case OP_HEAD: return node->type == node->attribute->type;
    case OP_LOOKUP: return node->type == node->table->type && are_of_type(node, 0, node->count, TYPE_INT);
    case OP_SELECT:
        return node->count > 1 && operands[0]->type == TYPE_INT && are_of_type(node, 1, node->count, node->type);
    case OP_LET: return operands[0]->type == node->local->type && operands[1]->type == node->type;
    case OP_RANKED: return node->type == TYPE_BOOL && operands[0]->type == TYPE_BOOL;
    case OP_LOCAL: return node->type == node->local->type;
    case OP_COUNT:
    case OP_BLOCKED: return node->type == TYPE_INT;
    case OP_EXTERNAL: return is_well_typed_call(node);
    case OP_IF:
        return operands[0]->type == TYPE_BOOL && operands[1]->type == node->type && operands[2]->type == node->type;
    default: return is_well_typed_operation(node);
    }
}

static void check_summary(const Validator *validator, const Expression *node) {
    unsigned traits = own_traits(node->op) | (node->op == OP_GATE ? node->element->condition->traits : 0), depth = 1;
    uint64_t size = 1;
    for (uint32_t i = 0; i < node->count; i++) {
        traits |= node->operands[i]->traits;
        depth = MAX(depth, node->operands[i]->depth + 1U);
        size += node->operands[i]->size;
    }

    /* The read of a gate keeps the traits that the gate had before it was simplified, which errs on the safe side. */
    unsigned claimed = node->op == OP_GATE ? node->traits & traits : node->traits;
    require(validator, claimed == traits, "the traits of an expression are those of its parts");
    require(validator, !node->count || (node->depth == depth && node->size == size),
            "the depth and size of an expression follow from its operands");
}

static void check_node(const Validator *validator, const Expression *node) {
    bool is_whole =
        require(validator, node && (unsigned)node->op < OPERATOR_COUNT && (unsigned)node->type < TYPE_COUNT,
                "an expression that is needed is there") &&
        check_references(validator, node) &&
        require(validator, has_its_operands(node), "an operator has as many operands as it takes") &&
        require(validator, !reads_element(node) || is_rightly_read(node), "an element is read as its kind allows");
    if (!is_whole) return;

    for (uint32_t i = 0; i < node->count; i++) {
        bool binds = node->op == OP_LET && i == 1 && g_hash_table_add(validator->locals, (void *)node->local);
        check_node(validator, node->operands[i]);
        if (binds) g_hash_table_remove(validator->locals, node->local);
    }
    if (*validator->error) return;

    require(validator, is_well_typed(node), "the type of an expression fits its operator and operands");
    check_summary(validator, node);
}

static bool is_linear_in_now(const Expression *node) {
    if (node->op == OP_RANKED) return is_linear_in_now(node->operands[0]);
    if (!(node->traits & READS_NOW) || node->op == OP_GATE || comparison_slope(node)) return true;

    for (uint32_t i = 0; i < node->count; i++)
        if (!is_linear_in_now(node->operands[i])) return false;
    return node->op != OP_NOW;
}

static bool check_expression(const Validator *validator, const Expression *expression, Rights rights) {
    check_node(validator, expression);
    if (*validator->error) return false;

    unsigned excess = expression->traits & ~rights.traits;
    return require(validator, rights.traits || is_constant(expression),
                   "capacities, priorities and initial values are constants") &&
           require(validator, has_type_among(expression, rights.types),
                   "an expression has the type that its place needs") &&
           require(validator, !(excess & DRAWS), "only statements and delays draw") &&
           require(validator, !(excess & READS_TOKEN), "attributes are read only where there is a token") &&
           require(validator, !(excess & READS_BLOCKED), "only a watch reads `blocked`") &&
           require(validator, !rights.is_condition || is_linear_in_now(expression),
                   "a condition reads `now` only in comparisons that are linear in it");
}

static bool check_constant(const Validator *validator, const Expression *constant, Type type) {
    return check_expression(validator, constant, (Rights){1U << type, 0, false});
}

/* ---- Statements ---- */

static bool check_value(const Validator *validator, const Expression *value, unsigned types) {
    return check_expression(validator, value, (Rights){types, IN_STATEMENT, false});
}

static bool has_its_parts(const Statement *statement) {
    StatementKind kind = statement->kind;
    bool has_target = kind == STATEMENT_ASSIGN || kind == STATEMENT_LET || kind == STATEMENT_FOR;
    return (unsigned)kind <= STATEMENT_WHILE && statement->value && !statement->target == !has_target &&
           !statement->last == (kind != STATEMENT_FOR) && !statement->channel == (kind != STATEMENT_OBSERVE) &&
           (!statement->body.count || kind == STATEMENT_IF || is_loop(statement)) &&
           (!statement->otherwise.count || kind == STATEMENT_IF);
}

static bool is_assignable(const Expression *target) {
    return target->op == OP_REGISTER || target->op == OP_CELL || target->op == OP_ATTRIBUTE || target->op == OP_LOCAL;
}

static void declare_local(Validator *validator, const Expression *target, Type type) {
    if (!require(validator, target->op == OP_LOCAL && target->local, "`let` and `for` declare a variable")) return;

    require(validator, g_hash_table_add(validator->locals, (void *)target->local),
            "a variable is declared once in its scope");
    check_value(validator, target, 1U << type);
}

static void check_block(Validator *validator, Block block);

static void check_loop(Validator *validator, const Statement *loop) {
    check_value(validator, loop->value, AN_INT);
    check_value(validator, loop->last, AN_INT);

    declare_local(validator, loop->target, TYPE_INT);
    check_block(validator, loop->body);
    if (!*validator->error) g_hash_table_remove(validator->locals, loop->target->local);
}

static void check_statement(Validator *validator, const Statement *statement) {
    if (!require(validator, has_its_parts(statement), "a statement has the parts of its kind")) return;

    const Expression *target = statement->target, *value = statement->value;
    switch (statement->kind) {
    case STATEMENT_ASSIGN:
        if (check_value(validator, target, ANY_TYPE)) check_value(validator, value, 1U << target->type);
        require(validator, is_assignable(target), "only registers, attributes and variables are assigned");
        break;
    case STATEMENT_LET:
        if (check_value(validator, value, ANY_TYPE)) declare_local(validator, target, value->type);
        break;
    case STATEMENT_OBSERVE:
        if (check_channel_reference(validator, statement->channel, LAN_CHANNEL_OBSERVE))
            check_value(validator, value, 1U << statement->channel->type);
        break;
    case STATEMENT_WHILE:
    case STATEMENT_IF:
        check_value(validator, value, A_BOOL);
        check_block(validator, statement->body);
        check_block(validator, statement->otherwise);
        break;
    case STATEMENT_FOR: check_loop(validator, statement);
    }
}

static void end_scope(Validator *validator, Block block) {
    if (*validator->error) return;

    EACH_AT (statement, block)
        if (statement->kind == STATEMENT_LET) g_hash_table_remove(validator->locals, statement->target->local);
}

static void check_block(Validator *validator, Block block) {
    EACH_AT (statement, block) check_statement(validator, statement);
    end_scope(validator, block);
}

/* ---- Elements ---- */

static bool has_only_its_clauses(const Element *element) {
    bool holds_tokens = element->capacity || element->initial.count || element->initial.tokens.count;
    switch (element->kind) {
    case ELEMENT_PLACE: return !element->condition && !element->capacity && !element->lifo && !element->key;
    case ELEMENT_QUEUE: return !element->condition;
    case ELEMENT_GATE: return element->condition && !holds_tokens;
    case ELEMENT_TRANSITION: return !holds_tokens && !element->until && !element->pause && !element->start.count;
    case ELEMENT_ACTIVITY: return !element->rate;
    case ELEMENT_REGISTER: return !element->condition && !holds_tokens;
    default: return false;
    }
}

static void check_clause(void *context, Role role, const Expression **slot) {
    Validator *validator = context;
    if (role == ROLE_WHERE || role == ROLE_TAKE_COUNT || role == ROLE_PUT_COUNT)
        return; /* they are checked with their arcs */

    Arcs taken = validator->taken;
    if (role == ROLE_UNTIL) validator->taken = (Arcs){};
    check_expression(validator, *slot, clause_rights[role]);
    validator->taken = taken;
}

static bool check_amount(const Validator *validator, const Expression *amount) {
    return !amount || (check_constant(validator, amount, TYPE_INT) &&
                       require(validator, amount->value.integer >= 0, "capacities and markings are not negative"));
}

static void check_initial_token(const Validator *validator, InitialToken token) {
    EACH_AT (field, token) {
        if (!check_attribute_reference(validator, field->attribute)) return;

        check_constant(validator, field->value, field->attribute->type);
        for (const Field *earlier = token.items; earlier < field; earlier++)
            require(validator, earlier->attribute != field->attribute, "an initial token sets each attribute once");
    }
}

static void check_tokens(const Validator *validator, const Element *holder) {
    const Marking *marking = &holder->initial;
    if (!check_amount(validator, holder->capacity) || !check_amount(validator, marking->count)) return;

    require(validator, !marking->count || !marking->tokens.count, "a marking is a count or a list");
    require(validator, marking_size(marking) <= element_capacity(holder), "a marking is within the capacity");
    EACH (token, marking->tokens) check_initial_token(validator, token);
}

static void check_position(const Validator *validator, const Element *position) {
    bool is_plain = position->kind == ELEMENT_QUEUE && !position->capacity && !position->lifo && !position->key &&
                    !marking_size(&position->initial);
    require(validator, !position->lifo || !position->key, "a queue has one order");
    require(validator, !position->port || is_plain, "a port is a plain queue that starts empty");

    require(validator, !position->channel == (position->port != PORT_OUTPUT), "just the outputs have a channel");
    if (position->channel && check_channel_reference(validator, position->channel, LAN_CHANNEL_OUTPUT))
        require(validator, !g_strcmp0(position->channel->name, position->name), "an output's channel has its name");
}

static void check_register(const Validator *validator, const Element *variable) {
    uint32_t values = variable->values.count;
    require(validator, values == 1 || (values && values == variable->length),
            "a register has one initial value, or one for each cell");
    EACH (value, variable->values) check_constant(validator, value, variable->type);
    if (!variable->flow) return;

    require(validator, variable->type == TYPE_REAL && !variable->length, "only a single real flows");
    require(validator, validator->net->step, "only a net with a step uses the grid");
}

static void check_arcs(const Validator *validator, Arcs arcs, bool takes) {
    EACH (arc, arcs) {
        if (!check_element_reference(validator, arc.position) ||
            !require(validator, is_position(arc.position) && arc.count, "an arc has a position and a count"))
            return;

        require(validator, !is_constant(arc.count) || arc.count->value.integer >= 0, "an arc's count is not negative");
        require(validator, !takes || arc.position->port != PORT_OUTPUT, "nothing takes from an output");
        require(validator, takes || !arc.where, "only an arc that takes has a `where`");
    }
}

static bool picks_single_tokens(const Element *event) {
    EACH_AT (arc, event->from) {
        if (!arc->where && !event->match) continue;

        if ((arc->where && event->match) || !is_integer(arc->count, 1)) return false;
        EACH_AT (other, event->from)
            if (other != arc && other->position == arc->position) return false;
    }
    return !event->match || event->from.count > 1;
}

static void check_taking(Validator *validator, const Element *event) {
    for (uint32_t i = 0; i < event->from.count; i++) {
        validator->where = event->from.items[i].where;
        validator->taken.count = i;
        check_expression(validator, event->from.items[i].count, clause_rights[ROLE_TAKE_COUNT]);
        if (validator->where) check_expression(validator, validator->where, clause_rights[ROLE_WHERE]);
    }
    validator->where = nullptr;
    validator->taken = event->from;
}

static void check_putting(Validator *validator, const Element *event) {
    if (event->kind == ELEMENT_ACTIVITY) validator->taken = (Arcs){};
    EACH_AT (statement, event->finish) check_statement(validator, statement);

    EACH (arc, event->to) {
        if (*validator->error || !check_expression(validator, arc.count, clause_rights[ROLE_PUT_COUNT]) ||
            !is_late(&arc))
            continue;
        require(validator, arc.count->traits == READS_LOCAL, "a count that reads variables reads nothing else");
        require(validator, element_capacity(arc.position) == UNLIMITED,
                "a count that reads variables is for a position that always has room");
    }
    end_scope(validator, event->finish);
}

static void check_event(Validator *validator, const Element *event) {
    check_arcs(validator, event->from, true);
    check_arcs(validator, event->to, false);
    if (*validator->error) return;

    if (event->match) check_attribute_reference(validator, event->match);
    require(validator, picks_single_tokens(event),
            "`where` and `match` each pick one token from a position of its own");
    if (event->priority) check_constant(validator, event->priority, TYPE_INT);

    require(validator, event->kind != ELEMENT_ACTIVITY || event->from.count || event->capacity || event->condition,
            "an activity that takes nothing has servers or a condition");
    require(validator, !(event->delay && event->rate) && !(event->weight && is_timed_transition(event)),
            "a transition has at most one of `after`, `rate` and `weight`");
    require(validator, (!event->rate || event->rate_stream) && (!event->weight || event->group),
            "a rate names its stream, and a weight its group");

    check_taking(validator, event);
    check_block(validator, event->start);
    check_putting(validator, event);
}

static void check_element(Validator *validator, const Element *element) {
    look_at_element(validator, element);
    require(validator, STANDS_AT(validator->net->elements, element->id, element), "an id is the index in the net");
    require(validator, element->name && is_usable_name(element->name), "a name can be written");
    require(validator, has_only_its_clauses(element), "an element has the clauses of its kind");
    require(validator,
            is_position(element) || (!element->required[REQUIRE_UNBLOCKED] && !element->required[REQUIRE_PRIVATE]),
            "only a position is `unblocked` or `private`");
    if (*validator->error) return;

    validator->taken = is_event(element) ? element->from : (Arcs){};
    visit_clauses((Element *)element, check_clause, validator);
    check_tokens(validator, element);
    if (*validator->error) return;

    if (is_position(element)) check_position(validator, element);
    if (is_event(element)) check_event(validator, element);
    if (element->kind == ELEMENT_REGISTER) check_register(validator, element);
}

/* ---- The net as a whole ---- */

static void check_watches_and_stops(Validator *validator) {
    validator->taken = (Arcs){};
    EACH (channel, validator->net->channels) {
        look_at_channel(validator, channel);
        require(validator, !channel->watched == (channel->kind != LAN_CHANNEL_WATCH),
                "a channel is fed as its kind says");
        if (channel->watched)
            check_expression(validator, channel->watched,
                             (Rights){1U << channel->type, WITHOUT_TOKEN | READS_BLOCKED, true});
    }

    look_at(validator, "a `stop` of net", validator->net->name, validator->net->location);
    EACH (stop, validator->net->stops) check_expression(validator, stop, (Rights){A_BOOL, WITHOUT_TOKEN, true});
}

static void check_name(const Validator *validator, GHashTable *taken, const char *name) {
    if (require(validator, name && is_usable_name(name), "a name can be written"))
        require(validator, g_hash_table_add(taken, (void *)name), "names are unique");
}

static void check_attributes_and_externals(Validator *validator, Arena *arena) {
    const Net *net = validator->net;
    GHashTable *attributes = arena_name_table(arena), *externals = arena_name_table(arena);
    for (uint32_t i = 0; i < net->attributes.count; i++) {
        const Attribute *attribute = net->attributes.items[i];
        look_at(validator, "attribute", attribute->name, attribute->location);
        require(validator, attribute->index == i, "an id is the index in the net");
        check_name(validator, attributes, attribute->name);
    }

    for (uint32_t i = 0; i < net->externals.count; i++) {
        const External *external = net->externals.items[i];
        look_at(validator, "extern", external->name, external->location);
        require(validator, external->index == i, "an id is the index in the net");
        check_name(validator, externals, external->name);
    }
}

/* A frozen parameter is not written, so its name is free. */
static void check_elements_and_parameters(Validator *validator, Arena *arena) {
    const Net *net = validator->net;
    GHashTable *names = arena_name_table(arena);
    EACH (parameter, net->parameters) {
        look_at(validator, "parameter", parameter->name, net->location);
        if (parameter->frozen) continue;

        check_expression(validator, parameter->value, clause_rights[ROLE_CONSTANT]);
        check_name(validator, names, parameter->name);
    }

    for (uint32_t id = 0; id < net->elements.count; id++) {
        const Element *element = net->elements.items[id];
        look_at_element(validator, element);
        if (!require(validator, element->id == id, "an id is the index in the net")) return;
    }

    EACH_PRESENT (element, net) {
        check_element(validator, element);
        if (*validator->error) return;
        require(validator, g_hash_table_add(names, (void *)element->name), "names are unique");
    }
}

/* A dropped channel is not written, so its name is free. */
static void check_channels(Validator *validator, Arena *arena) {
    const Net *net = validator->net;
    bool *has_output = NEW_ARRAY(arena, bool, net->channels.count);
    EACH_PRESENT (element, net)
        if (is_position(element) && element->channel) has_output[element->channel->id] = true;

    GHashTable *names = arena_name_table(arena);
    for (uint32_t id = 0; id < net->channels.count; id++) {
        const Channel *channel = net->channels.items[id];
        look_at_channel(validator, channel);
        require(validator, channel->id == id, "an id is the index in the net");
        if (channel->dropped) continue;

        check_name(validator, names, channel->name);
        require(validator, channel->kind != LAN_CHANNEL_OUTPUT || has_output[id], "a channel is fed as its kind says");
    }
}

typedef enum { GATE_UNSEEN, GATE_ENTERED, GATE_LEFT } GateState;

typedef struct {
    Validator *validator;
    GateState *states; /* by element id */
} GateSearch;

static void enter_gate(GateSearch *search, const Element *gate);

static void enter_if_gate(void *context, const Expression *node) {
    if (node->op == OP_GATE) enter_gate(context, node->element);
}

static void enter_gate(GateSearch *search, const Element *gate) {
    look_at_element(search->validator, gate);
    require(search->validator, search->states[gate->id] != GATE_ENTERED, "no gate depends on itself");
    if (search->states[gate->id] != GATE_UNSEEN) return;

    search->states[gate->id] = GATE_ENTERED;
    visit_nodes(gate->condition, enter_if_gate, search);
    search->states[gate->id] = GATE_LEFT;
}

static void check_gates(Validator *validator, Arena *arena) {
    GateSearch search = {validator, NEW_ARRAY(arena, GateState, validator->net->elements.count)};
    EACH_PRESENT (element, validator->net)
        if (element->kind == ELEMENT_GATE) enter_gate(&search, element);
}

static void check_requirements(Validator *validator) {
    EACH_PRESENT (element, validator->net) {
        look_at_element(validator, element);
        require(validator, has_required_shape(element), "a position has the shape that is required of it");
    }
}

static Validator start(const Net *net, const char *culprit, LanError **error) {
    return (Validator){net, culprit, error, .locals = g_hash_table_new(nullptr, nullptr)};
}

static bool finish(Validator *validator) {
    g_hash_table_unref(validator->locals);
    return !*validator->error;
}

bool validate_net(const Net *net, const char *culprit, LanError **error) {
    Validator validator = start(net, culprit, error);
    look_at_net(&validator);
    require(&validator, net->resolution.numerator > 0 && net->resolution.denominator > 0 && net->step >= 0,
            "the resolution is above zero, and the step is not below");

    /* Each check relies on those before it. */
    Arena *arena = arena_new();
    if (!*error) check_attributes_and_externals(&validator, arena);
    if (!*error) check_elements_and_parameters(&validator, arena);
    if (!*error) check_channels(&validator, arena);
    if (!*error) check_watches_and_stops(&validator);
    if (!*error) check_gates(&validator, arena);
    if (!*error) check_requirements(&validator);
    arena_release(arena);
    return finish(&validator);
}

bool validate_element(const Net *net, const Element *element, const char *culprit, LanError **error) {
    Validator validator = start(net, culprit, error);
    check_element(&validator, element);
    return finish(&validator);
}

bool validate_watches_and_stops(const Net *net, const char *culprit, LanError **error) {
    Validator validator = start(net, culprit, error);
    check_watches_and_stops(&validator);
    return finish(&validator);
}
