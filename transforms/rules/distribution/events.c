#include "transforms/rules/distribution/events.h"

#include "transforms/rules/distribution/counts.h"

Elements weighted_events(Rewrite *rewrite) {
    Elements events = net_events_in_order(rewrite->net, rewrite->scratch), weighted = {};
    EACH (event, events)
        if (event->weight) PUSH(rewrite->scratch, weighted, event);
    return weighted;
}

/* ---- Behaviour as text ---- */

typedef struct {
    GString *text;
    GHashTable *variables; /* their numbers, in the order of their coming */
} Describer;

static void append_number(const Describer *describer, uint64_t number) {
    g_string_append_printf(describer->text, "%" G_GINT64_MODIFIER "x ", number);
}

static uint64_t variable_number(const Describer *describer, const Local *local) {
    GHashTable *variables = describer->variables;
    if (!g_hash_table_contains(variables, local))
        g_hash_table_insert(variables, (void *)local, GUINT_TO_POINTER(g_hash_table_size(variables)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(variables, local));
}

static void describe_node(void *context, const Expression *node) {
    const Describer *describer = context;
    append_number(describer, ((uint64_t)node->count * OPERATOR_COUNT + node->op) * TYPE_COUNT + node->type);
    if (names_variable(node)) append_number(describer, variable_number(describer, node->local));
    else if (is_constant(node) || reads_element(node) || has_table(node) || node->op == OP_EXTERNAL)
        append_number(describer, node->value.bits);
    if (reads_attribute(node)) append_number(describer, node->attribute->index);
}

static void describe_expression(Describer *describer, const Expression *expression) {
    visit_nodes(expression, describe_node, describer);
    g_string_append_c(describer->text, ',');
}

static void describe_block(Describer *describer, Block block) {
    EACH_AT (statement, block) {
        append_number(describer, statement->kind);
        append_number(describer, statement->channel ? statement->channel->id : 0);
        describe_expression(describer, statement->target);
        describe_expression(describer, statement->value);
        describe_expression(describer, statement->last);
        describe_block(describer, statement->body);
        describe_block(describer, statement->otherwise);
    }
    g_string_append_c(describer->text, ';');
}

static void describe_arcs(Describer *describer, Arcs arcs, const uint32_t *roles) {
    EACH (arc, arcs) {
        uint32_t role = roles ? roles[arc.position->id] : 0;
        append_number(describer, role);
        append_number(describer, role ? 0 : arc.position->id);
        describe_expression(describer, arc.count);
        describe_expression(describer, arc.where);
    }
    g_string_append_c(describer->text, ';');
}

void append_behaviour(GString *text, const Element *event, const uint32_t *roles) {
    g_autoptr(GHashTable) variables = g_hash_table_new(nullptr, nullptr);
    Describer describer = {text, variables};
    append_number(&describer, event->kind);
    append_number(&describer, event->rate ? 0 : (uint64_t)event_priority(event));
    append_number(&describer, event->match ? 1 + event->match->index : 0);

    const Expression *clauses[] = {event->capacity, event->condition, event->weight,
                                   event->until,    event->pause,     event->delay};
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) describe_expression(&describer, clauses[i]);
    describe_block(&describer, event->start);
    describe_block(&describer, event->finish);
    describe_arcs(&describer, event->from, roles);
    describe_arcs(&describer, event->to, roles);
}

void append_formula(GString *text, const Expression *expression) {
    g_autoptr(GHashTable) variables = g_hash_table_new(nullptr, nullptr);
    describe_expression(&(Describer){text, variables}, expression);
}

/* ---- Idleness ---- */

static bool does_nothing(Block block) {
    EACH_AT (statement, block) {
        if (statement->kind == STATEMENT_LET) continue;
        if (statement->kind != STATEMENT_IF || !is_constant(statement->value)) return false;
        if (!does_nothing(statement->value->value.integer ? statement->body : statement->otherwise)) return false;
    }
    return true;
}

static bool keeps_tokens_of(const Element *transition, Arcs arcs, const bool *is_anonymous) {
    EACH (arc, arcs) {
        int64_t taken = tokens_moved(transition->from, arc.position);
        if (taken == NOT_FIXED || taken != tokens_moved(transition->to, arc.position)) return false;
        if (taken && !is_anonymous[arc.position->id]) return false;
    }
    return true;
}

bool is_idle(const Element *transition, const bool *is_anonymous) {
    return does_nothing(transition->finish) && keeps_tokens_of(transition, transition->from, is_anonymous) &&
           keeps_tokens_of(transition, transition->to, is_anonymous);
}
