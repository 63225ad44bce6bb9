#include "analyzer/effects/effects.h"

static bool has_effect(const Expression *node) {
    return is_draw(node->op) || (node->op > OP_PARAMETER && node->op < OP_EXTERNAL);
}

/* Inline, as a walk spends most of its time on copying these otherwise. */
static inline __attribute__((always_inline)) Effect described(const Expression *node) {
    switch (node->op) {
    case OP_NOW: return (Effect){ACCESS_READ, OF_CLOCK, .node = node};
    case OP_GRID_TIME: return (Effect){ACCESS_READ, OF_GRID, .node = node};
    case OP_REGISTER:
    case OP_CELL: return (Effect){ACCESS_READ, OF_REGISTER, node->element, .node = node};
    case OP_GATE: return (Effect){ACCESS_READ, OF_GATE, node->element, .node = node};
    case OP_ATTRIBUTE: return (Effect){ACCESS_READ, OF_ATTRIBUTE, .attribute = node->attribute, .node = node};
    case OP_LOCAL: return (Effect){ACCESS_READ, OF_LOCAL, .local = node->local, .node = node};
    case OP_COUNT: return (Effect){ACCESS_READ, OF_TOKENS, node->element, .node = node};
    case OP_TAKEN:
    case OP_HEAD: return (Effect){ACCESS_READ, OF_TOKENS, node->element, .attribute = node->attribute, .node = node};
    case OP_BLOCKED: return (Effect){ACCESS_READ, OF_RIPE_TOKENS, node->element, .node = node};
    default:
        return is_draw(node->op) ? (Effect){ACCESS_WRITE, OF_STREAM, .stream = node->stream, .node = node} : (Effect){};
    }
}

Effect effect_of_node(const Expression *node) { return described(node); }

typedef struct {
    EffectVisitor visitor;
    const Element *element;
    Origin origin;
} Walk;

static inline void report(const Walk *walk, Effect effect) {
    effect.origin = walk->origin;
    walk->visitor.visit(walk->visitor.context, &effect);
}

static void walk_expression(Walk *walk, const Expression *node) {
    if (!node || is_constant(node)) return;

    if (has_effect(node)) report(walk, described(node));
    if (node->op == OP_GATE && walk->visitor.enters_gates) {
        Walk inside = *walk;
        inside.origin.in_gate = true;
        walk_expression(&inside, node->element->condition);
    }
    for (uint32_t i = 0; i < node->count; i++) walk_expression(walk, node->operands[i]);
}

static void walk_statement(void *context, Statement *statement) {
    Walk *walk = context;
    const Expression *target = statement->target;
    walk->origin.statement = statement;
    if (target && target->op == OP_CELL) walk_expression(walk, target->operands[0]);
    walk_expression(walk, statement->value);
    walk_expression(walk, statement->last);

    if (statement->channel) report(walk, (Effect){ACCESS_WRITE, OF_CHANNEL, .channel = statement->channel});
    if (!target) return;
    Effect assignment = described(target);
    assignment.access = ACCESS_WRITE;
    report(walk, assignment);
}

static Walk *at_clause(Walk *walk, Role role) {
    bool at_finish = role == ROLE_UNTIL || role == ROLE_PUT_COUNT;
    walk->origin = (Origin){role, .at_start = walk->element->kind == ELEMENT_ACTIVITY && !at_finish};
    return walk;
}

static void walk_clause(void *context, Role role, const Expression **slot) {
    if (!is_constant(*slot)) walk_expression(at_clause(context, role), *slot);
}

static void walk_block(Walk *walk, Block block, bool at_start) {
    walk->origin = (Origin){.at_start = at_start};
    visit_block(block, walk_statement, walk);
}

static void walk_arcs(Walk *walk, Element *event) {
    if (event->kind == ELEMENT_ACTIVITY) {
        report(at_clause(walk, ROLE_TAKE_COUNT), (Effect){ACCESS_PUT, OF_TOKENS, event});
        report(at_clause(walk, ROLE_PUT_COUNT), (Effect){ACCESS_TAKE, OF_TOKENS, event});
    }

    EACH (arc, event->from) report(at_clause(walk, ROLE_TAKE_COUNT), (Effect){ACCESS_TAKE, OF_TOKENS, arc.position});
    if (event->match)
        report(at_clause(walk, ROLE_WHERE), (Effect){ACCESS_READ, OF_ATTRIBUTE, .attribute = event->match});
    if (event->weight) report(at_clause(walk, ROLE_WEIGHT), (Effect){ACCESS_WRITE, OF_STREAM, .stream = event->group});
    if (event->rate)
        report(at_clause(walk, ROLE_RATE), (Effect){ACCESS_WRITE, OF_STREAM, .stream = event->rate_stream});
    EACH (arc, event->to) report(at_clause(walk, ROLE_PUT_COUNT), (Effect){ACCESS_PUT, OF_TOKENS, arc.position});
}

void visit_effects(const Element *element, EffectVisitor visitor) {
    Element *subject = (Element *)element;
    Walk walk = {visitor, element};
    visit_clauses(subject, walk_clause, &walk);

    if (is_event(element)) {
        walk_block(&walk, element->start, true);
        walk_block(&walk, element->finish, false);
        walk_arcs(&walk, subject);
    }
    if (element->kind == ELEMENT_REGISTER && element->flow)
        report(at_clause(&walk, ROLE_FLOW), (Effect){ACCESS_WRITE, OF_REGISTER, subject});
}

void visit_arc_effects(const Element *event, EffectVisitor visitor) {
    walk_arcs(&(Walk){visitor, event}, (Element *)event);
}

void visit_expression_effects(const Expression *expression, EffectVisitor visitor) {
    walk_expression(&(Walk){visitor}, expression);
}

void visit_statement_effects(const Statement *statement, EffectVisitor visitor) {
    walk_statement(&(Walk){visitor}, (Statement *)statement);
}

void visit_net_effects(const Net *net, EffectVisitor visitor) {
    EACH (channel, net->channels)
        if (!channel->dropped) visit_expression_effects(channel->watched, visitor);
    EACH (stop, net->stops) visit_expression_effects(stop, visitor);
}

bool is_in_test(const Element *element, const Effect *effect) {
    Role role = effect->origin.role;
    bool is_of_stay = role == ROLE_DELAY && element->kind == ELEMENT_ACTIVITY;
    return effect->access == ACCESS_READ && !effect->origin.statement && role != ROLE_KEY && role != ROLE_FLOW &&
           !is_of_stay;
}

typedef struct {
    Phase phase;
    bool reads_token;
} TokenQuery;

/* An `after` is read only when its timer starts, so it does not decide whether that may run. */
static void note_token(void *context, const Effect *effect) {
    TokenQuery *query = context;
    bool enables = is_in_test(query->phase.event, effect) && effect->origin.role != ROLE_DELAY;
    bool is_of_token = effect->subject == OF_ATTRIBUTE || (effect->node && effect->node->op == OP_TAKEN);
    query->reads_token |= is_of_token && enables && effect->origin.at_start == query->phase.start;
}

bool test_reads_token(Phase phase) {
    TokenQuery query = {phase, false};
    visit_effects(phase.event, (EffectVisitor){note_token, &query, .enters_gates = true});
    return query.reads_token;
}
