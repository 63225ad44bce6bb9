#include "analyzer/effects/uses.h"

#include "model/walk.h"

typedef struct {
    Uses *uses;
    Element *user;
    ElementUses *own;
    UseKind kind;
} Recorder;

static ElementUses *entry(Uses *uses, const Element *element) {
    while (uses->elements.count <= element->id) PUSH(uses->arena, uses->elements, NEW(uses->arena, ElementUses));
    return uses->elements.items[element->id];
}

/* A user's uses are recorded in one go, so a repeated one is at the front of its list. */
static void record(Recorder *recorder, Element *target, UseKind kind) {
    ElementUses *of_target = entry(recorder->uses, target);
    Use **first = &of_target->first[kind];
    if (*first && (*first)->user == recorder->user) return;
    Use *use = NEW(recorder->uses->arena, Use);
    *use = (Use){recorder->user, target, kind, *first, first, recorder->own->own};
    if (*first) (*first)->link = &use->next;
    *first = recorder->own->own = use;
    of_target->count[kind]++;
}

static void record_node(void *context, const Expression *node) {
    Recorder *recorder = context;
    if (reads_element(node)) record(recorder, node->element, recorder->kind);
    if (node->op == OP_GATE) visit_nodes(node->element->condition, record_node, context);
}

static void record_clause(void *context, Role role, const Expression **slot) {
    Recorder *recorder = context;
    bool later =
        role == ROLE_KEY || role == ROLE_FLOW || (role == ROLE_DELAY && recorder->user->kind == ELEMENT_ACTIVITY);
    recorder->kind = later ? USE_READS : USE_TESTS;
    visit_nodes(*slot, record_node, context);
}

static void record_statement(void *context, Statement *statement) {
    Recorder *recorder = context;
    recorder->kind = USE_READS;
    visit_reads(statement, record_node, context);
    if (statement->target && reads_element(statement->target)) record(recorder, statement->target->element, USE_WRITES);
}

static void forget(Uses *uses, ElementUses *own) {
    for (Use *use = own->own; use; use = use->sibling) {
        *use->link = use->next;
        if (use->next) use->next->link = use->link;
        entry(uses, use->target)->count[use->kind]--;
    }
    own->own = NULL;
}

void uses_update(Uses *uses, Element *user) {
    Recorder recorder = {uses, user, entry(uses, user), USE_READS};
    forget(uses, recorder.own);
    if (user->removed) return;
    visit_clauses(user, record_clause, &recorder);
    visit_statements(user, record_statement, &recorder);
    if (user->kind == ELEMENT_REGISTER && user->flow) record(&recorder, user, USE_WRITES);
    if (!is_event(user)) return;
    EACH (arc, user->from) record(&recorder, arc.position, USE_TAKES);
    EACH (arc, user->to) record(&recorder, arc.position, USE_PUTS);
}

void uses_update_net(Uses *uses, const Net *net) {
    Recorder recorder = {uses, NULL, &uses->net, USE_READS};
    forget(uses, &uses->net);
    EACH (channel, net->channels)
        if (!channel->dropped) visit_nodes(channel->watched, record_node, &recorder);
    EACH (stop, net->stops) visit_nodes(stop, record_node, &recorder);
}

Uses *uses_new(const Net *net, Arena *arena) {
    Uses *uses = NEW(arena, Uses);
    uses->arena = arena;
    EACH (element, net->elements) uses_update(uses, element);
    uses_update_net(uses, net);
    return uses;
}
