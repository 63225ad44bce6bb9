/* What has no finite set of values. A channel that only shows such a value still has a rate. */
#include "workflows/solve/solve.h"

typedef struct {
    const Continuous *continuous;
    bool is_so;
} Reading;

static const void *variable_of(const Expression *node) {
    if (reads_attribute(node)) return node->attribute;
    if (node->op == OP_LOCAL) return node->local;
    return node->op == OP_REGISTER || node->op == OP_CELL ? node->element : nullptr;
}

static void note_node(void *context, const Expression *node) {
    Reading *reading = context;
    bool is_source = node->op == OP_NOW || node->op == OP_GRID_TIME || (is_draw(node->op) && node->type == TYPE_REAL);
    reading->is_so |= is_source || g_hash_table_contains(reading->continuous->variables, variable_of(node));
}

bool is_continuous_value(const Continuous *continuous, const Expression *value) {
    Reading reading = {continuous};
    visit_nodes_and_gates(value, note_node, &reading);
    return reading.is_so;
}

/* `is_steered` if such a value decides whether the statements run. */
static void spread(Continuous *continuous, Block block, bool is_steered) {
    EACH_AT (statement, block) {
        bool is_so = is_steered || is_continuous_value(continuous, statement->value) ||
                     is_continuous_value(continuous, statement->last);
        const Expression *target = statement->target;
        if (target && (is_so || is_continuous_value(continuous, target)))
            g_hash_table_add(continuous->variables, (void *)variable_of(target));
        if (statement->kind == STATEMENT_OBSERVE && is_steered)
            g_hash_table_add(continuous->channels, statement->channel);

        spread(continuous, statement->body, is_so);
        spread(continuous, statement->otherwise, is_so);
    }
}

Continuous find_continuous(const Net *net, Arena *arena) {
    Continuous continuous = {arena_pointer_table(arena), arena_pointer_table(arena)};
    EACH (variable, net->elements)
        if (variable->kind == ELEMENT_REGISTER && variable->flow) g_hash_table_add(continuous.variables, variable);

    for (guint known = G_MAXUINT; known != g_hash_table_size(continuous.variables);) {
        known = g_hash_table_size(continuous.variables);
        EACH (event, net->elements) {
            if (!is_event(event)) continue;
            spread(&continuous, event->start, false);
            spread(&continuous, event->finish, false);
        }
    }

    EACH (channel, net->channels)
        if (is_continuous_value(&continuous, channel->watched)) g_hash_table_add(continuous.channels, channel);
    return continuous;
}
