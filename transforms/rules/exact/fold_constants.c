/* Replaces registers that nothing assigns, and gates that are constant, by their values; then drops the operands,
 * branches, options, clauses and `to` arcs that the constants decide.
 *
 * Every expression keeps its value and its draws. Flows advance before each event that could change what they read, so
 * in a net with flows no read of a flow, no assignment and no arc is dropped. */
#include "model/inspect.h"
#include "transforms/rules/conditions.h"
#include "transforms/rules/rules.h"

typedef struct {
    Rewrite *rewrite;
    bool may_drop_reads;
    bool changed;
} Folding;

static const Expression *fixed_value(const Folding *folding, const Expression *access) {
    Element *element = access->element;
    if (access->op == OP_GATE) return is_constant(element->condition) ? element->condition : access;
    if (use_count(folding->rewrite->uses, element, USE_WRITES)) return access;

    /* In a subnet the register stays, and must go on being left alone. */
    if (folding->rewrite->region) element->required[REQUIRE_SEALED] = true;
    if (access->op == OP_REGISTER) return element->values.items[0];

    const Expression *index = access->operands[0];
    bool is_known_cell = is_constant(index) && index->value.bits < element->length;
    return is_known_cell ? element->values.items[index->value.bits % element->values.count] : access;
}

static const Expression *simplify_logic(const Folding *folding, const Expression *node) {
    const Expression *left = node->operands[0], *right = node->operands[1];
    bool neutral = node->op == OP_AND;
    if (is_integer(left, neutral)) return right;
    if (is_integer(right, neutral)) return left;

    if (!folding->may_drop_reads) return node;
    if (is_constant(left)) return left;
    return is_constant(right) && !(left->traits & DRAWS) ? right : node;
}

static const Expression *decided_branch(const Folding *folding, const Expression *choice) {
    const Expression *test = choice->operands[0];
    if (!is_constant(test) || !folding->may_drop_reads) return choice;
    return choice->operands[test->value.integer ? 1 : 2];
}

static const Expression *decided_option(const Folding *folding, const Expression *select) {
    const Expression *index = select->operands[0];
    bool is_decided = is_constant(index) && index->value.bits < select->count - 1;
    return is_decided && folding->may_drop_reads ? select->operands[1 + index->value.bits] : select;
}

static bool is_needless_let(const Expression *node) {
    return node->op == OP_LET && !(node->operands[0]->traits & DRAWS);
}

typedef struct {
    const Expression *let;
    unsigned reads;
} Inlining;

static const Expression *inline_value(void *context, const Expression *node) {
    Inlining *inlining = context;
    if (node->op != OP_LOCAL || node->local != inlining->let->local) return node;

    inlining->reads++;
    return inlining->let->operands[0];
}

/* A value that no longer draws takes the place of its variable, unless that makes more terms. */
static const Expression *without_let(const Folding *folding, const Expression *let) {
    if (!is_needless_let(let)) return let;

    Inlining inlining = {let, 0};
    const Expression *body = map_expression(&folding->rewrite->builder, let->operands[1], inline_value, &inlining);
    return inlining.reads <= 1 || !let->operands[0]->count ? body : let;
}

/* Not for reals, where adding zero changes the sign of a zero. */
static const Expression *without_neutral(const Expression *node, int64_t neutral) {
    if (is_integer(node->operands[1], neutral)) return node->operands[0];
    return node->op != OP_SUBTRACT && is_integer(node->operands[0], neutral) ? node->operands[1] : node;
}

static const Expression *fold_node(void *context, const Expression *node) {
    const Folding *folding = context;
    switch (node->op) {
    case OP_REGISTER:
    case OP_CELL:
    case OP_GATE: return fixed_value(folding, node);
    case OP_AND:
    case OP_OR: return simplify_logic(folding, node);
    case OP_IF: return decided_branch(folding, node);
    case OP_SELECT: return decided_option(folding, node);
    case OP_LET: return without_let(folding, node);
    case OP_ADD:
    case OP_SUBTRACT: return without_neutral(node, 0);
    case OP_MULTIPLY: return without_neutral(node, 1);
    default: return node;
    }
}

static void note_needless_let(void *context, const Expression *node) { *(bool *)context |= is_needless_let(node); }

/* Reading would write its value out, and so give another net than the one that was written. */
static bool has_needless_let(const Expression *expression) {
    bool found = false;
    if (expression->traits & READS_LOCAL) visit_nodes(expression, note_needless_let, &found);
    return found;
}

static void fold_slot(void *context, Role role, const Expression **slot) {
    Folding *folding = context;
    const Expression *folded = map_expression(&folding->rewrite->builder, *slot, fold_node, folding);
    if (folded == *slot || !can_stand_as(folding->rewrite, role, folded) || has_needless_let(folded)) return;

    folding->changed = true;
    *slot = folded;
}

/* A `when`, `until` or `pause` that is not the read of a gate counts as a gate of its own in S. So a constant gate
 * stays in such a clause, unless the clause then goes. */
static void fold_event_clause(void *context, Role role, const Expression **slot) {
    bool idle_value = role != ROLE_PAUSE;
    if (is_guard(role) && (*slot)->op == OP_GATE && !is_integer((*slot)->element->condition, idle_value)) return;

    fold_slot(context, role, slot);
}

static bool is_decided(const Statement *statement) {
    if (statement->kind == STATEMENT_WHILE) return is_integer(statement->value, false);
    return statement->kind == STATEMENT_IF && is_constant(statement->value);
}

static Block fold_block(Folding *folding, Block block);

static Block fold_statements(Folding *folding, Block block) {
    Block folded = {};
    EACH (statement, block) {
        fold_slot(folding, ROLE_CONSTANT, &statement.target);
        fold_slot(folding, ROLE_CONSTANT, &statement.value);
        fold_slot(folding, ROLE_CONSTANT, &statement.last);
        statement.body = fold_block(folding, statement.body);
        statement.otherwise = fold_block(folding, statement.otherwise);

        if (!is_decided(&statement) || folding->rewrite->has_continuous_registers) {
            PUSH(folding->rewrite->scratch, folded, statement);
            continue;
        }

        Block taken = statement.value->value.integer ? statement.body : statement.otherwise;
        EACH (inner, taken) PUSH(folding->rewrite->scratch, folded, inner);
        folding->changed = true;
    }
    return folded;
}

/* An event is tried again after each fusion into it, so only a block that changed may take lasting memory. */
static Block fold_block(Folding *folding, Block block) {
    Folding own = *folding;
    own.changed = false;
    Block folded = fold_statements(&own, block);
    if (!own.changed) return block;
    folding->changed = true;
    UNSHARE(folding->rewrite->net->arena, folded);
    return folded;
}

static void drop_clause_if(Folding *folding, const Expression **clause, bool value) {
    if (!*clause || !is_integer(*clause, value)) return;
    *clause = nullptr;
    folding->changed = true;
}

static void drop_idle_arcs(Folding *folding, Element *event) {
    uint32_t kept = 0;
    EACH (arc, event->to)
        if (!is_integer(arc.count, 0)) event->to.items[kept++] = arc;

    folding->changed |= kept < event->to.count;
    event->to.count = kept;
}

static bool is_limit_on_servers(const Element *activity, const Expression *test) {
    if (test->op != OP_LESS) return false;

    const Expression *busy = test->operands[0], *servers = test->operands[1];
    return busy->op == OP_COUNT && busy->element == activity && is_constant(servers) &&
           servers->value.integer >= marking_size(&activity->initial);
}

/* A number of servers that may change stands in the condition. Once it is a constant it becomes a plain `servers`,
 * which other rules know. */
static void settle_servers(Folding *folding, Element *activity) {
    Expressions tests = {};
    collect_conjuncts(folding->rewrite->scratch, activity->condition, &tests);

    EACH (test, tests) {
        if (!is_limit_on_servers(activity, test)) continue;

        if (test->operands[1]->value.integer <= element_capacity(activity)) activity->capacity = test->operands[1];
        activity->condition = without_conjunct(folding->rewrite, activity->condition, test);
        folding->changed = true;
    }
}

static void fold_event(Folding *folding, Element *event) {
    visit_clauses(event, fold_event_clause, folding);
    event->start = fold_block(folding, event->start);
    event->finish = fold_block(folding, event->finish);

    if (!folding->rewrite->has_continuous_registers) drop_idle_arcs(folding, event);
    if (event->kind == ELEMENT_ACTIVITY) settle_servers(folding, event);

    bool needs_condition = event->kind == ELEMENT_ACTIVITY && !event->from.count && !event->capacity;
    if (!needs_condition) drop_clause_if(folding, &event->condition, true);
    drop_clause_if(folding, &event->until, true);
    drop_clause_if(folding, &event->pause, false);
    EACH_AT (arc, event->from) drop_clause_if(folding, &arc->where, true);
}

static bool fold_watches_and_stops(Rewrite *rewrite) {
    Net *net = rewrite->net;
    Folding folding = {rewrite, true, false};
    EACH (channel, net->channels) fold_slot(&folding, ROLE_CONDITION, &channel->watched);

    uint32_t kept = 0;
    EACH (stop, net->stops) {
        fold_slot(&folding, ROLE_CONDITION, &stop);
        drop_clause_if(&folding, &stop, false);
        if (stop) net->stops.items[kept++] = stop;
    }
    net->stops.count = kept;

    if (folding.changed) rewrite_changed_watches_or_stops(rewrite);
    return folding.changed || decline(rewrite, "no watch or `stop` has anything constant in it");
}

bool fold_constants(Rewrite *rewrite, Element *subject) {
    if (!subject) return fold_watches_and_stops(rewrite);

    Folding folding = {rewrite, may_drop_reads(rewrite, subject), false};
    if (is_event(subject)) fold_event(&folding, subject);
    else visit_clauses(subject, fold_slot, &folding);
    if (folding.changed) rewrite_changed(rewrite, subject);
    return folding.changed || decline(rewrite, "it has nothing constant left to fold");
}
