#include "transforms/rules/takeover.h"

#include <stdlib.h>

static int compare_order(const void *a, const void *b) {
    return event_compare_order(*(Element *const *)a, *(Element *const *)b);
}

Elements users_in_order(Rewrite *rewrite, const Element *position, UseKind kind) {
    Elements users = {};
    EACH_USE (use, rewrite->uses, position, kind) PUSH(rewrite->scratch, users, use->user);
    if (users.count) qsort((void *)users.items, users.count, sizeof(Element *), compare_order);
    return users;
}

bool puts_one_if(const Element *feeder, const Element *position, const Expression **condition) {
    unsigned arcs = 0;
    *condition = nullptr;
    EACH (arc, feeder->to) {
        if (arc.position != position) continue;

        const Expression *count = arc.count;
        bool is_conditional = is_late(&arc) && count->op == OP_IF && is_integer(count->operands[1], 1) &&
                              is_integer(count->operands[2], 0);
        if (is_conditional) *condition = count->operands[0];
        arcs += is_conditional || is_integer(count, 1) ? 1 : 2;
    }
    return arcs == 1;
}

static void note_attribute_write(void *context, Statement *statement) {
    *(bool *)context |= statement->target && statement->target->op == OP_ATTRIBUTE;
}

bool writes_attributes(const Element *event) {
    bool writes = false;
    visit_statements(event, note_attribute_write, &writes);
    return writes;
}

static void note_element(void *context, const Expression *node) { *(bool *)context |= reads_element(node); }

bool names_elements(const Element *event) {
    bool names = false;
    visit_element_nodes(event, note_element, &names);
    return names;
}

bool puts_freely(Rewrite *rewrite, const Element *transition, const Element *link) {
    EACH (arc, transition->to) {
        if (element_capacity(arc.position) != UNLIMITED)
            return decline(rewrite, "`%s` can be full", arc.position->name);
        if (!is_constant(arc.count) && !is_late(&arc))
            return decline(rewrite, "the number of tokens that `%s` puts varies", transition->name);
        if (arc.position == link) return decline(rewrite, "`%s` feeds itself", transition->name);
    }
    return !phase_advances_flows(rewrite->cascades, putting_phase((Element *)transition)) ||
           decline(rewrite, "`%s` advances the flows", transition->name);
}

static bool keys_read_state(Arcs arcs) {
    EACH (arc, arcs)
        if (arc.position->key && arc.position->key->traits & READS_STATE) return true;
    return false;
}

bool can_run_statements_of(Rewrite *rewrite, Element *feeder, Element *transition) {
    if (writes_attributes(transition) && feeder->to.count > 1)
        return decline(rewrite, "`%s` puts the unchanged token elsewhere too", feeder->name);
    if (transition->finish.count && keys_read_state(feeder->to))
        return decline(rewrite, "a key that `%s` computes reads the state", feeder->name);

    Footprint fed = footprint_of(rewrite->scratch, putting_phase(feeder));
    const Element *stale = read_after_move(fed, footprint_of(rewrite->scratch, putting_phase(transition)));
    return !stale ||
           decline(rewrite, "`%s` reads `%s`, which `%s` changes", transition->name, stale->name, feeder->name);
}

double position_weight(const Rewrite *rewrite, const Element *position) {
    return lan_default_weights().elements[final_kind(rewrite, position)];
}

bool saves_by_arcs(Rewrite *rewrite, const Element *position, Elements takers) {
    LanWeights weights = lan_default_weights();
    double link = weights.links[LAN_LINK_NET], feeders = use_count(rewrite->uses, position, USE_PUTS);
    double saving = position_weight(rewrite, position) + feeders * link;

    g_autoptr(GHashTable) last_taker = g_hash_table_new(nullptr, nullptr); /* by target */
    EACH (taker, takers) {
        saving += weights.elements[ELEMENT_TRANSITION] + link;
        EACH (arc, taker->to) {
            const Element *last = g_hash_table_lookup(last_taker, arc.position);
            if (last != taker) saving += link;
            if (!last)
                saving -= feeders * link + weights.elements[ELEMENT_QUEUE] - position_weight(rewrite, arc.position);
            g_hash_table_insert(last_taker, arc.position, taker);
        }
    }
    return saving >= 0 || decline(rewrite, "S would rise");
}

typedef struct {
    Arena *arena;
    GHashTable *twins; /* of variables */
} Renaming;

static const Expression *with_twin_variable(void *context, const Expression *node) {
    const Renaming *renaming = context;
    if (!names_variable(node)) return node;

    if (!g_hash_table_contains(renaming->twins, node->local))
        g_hash_table_insert(renaming->twins, (void *)node->local,
                            arena_duplicate(renaming->arena, node->local, sizeof(Local)));
    Expression *renamed = expression_clone(renaming->arena, node);
    renamed->local = g_hash_table_lookup(renaming->twins, node->local);
    return renamed;
}

Element copy_of_transition(Rewrite *rewrite, const Element *transition) {
    Arena *arena = rewrite->net->arena;
    Element copy = *transition;
    UNSHARE(arena, copy.from);
    UNSHARE(arena, copy.to);
    copy.finish = copy_block(arena, copy.finish);

    g_autoptr(GHashTable) twins = g_hash_table_new(nullptr, nullptr);
    map_element(&rewrite->builder, &copy, with_twin_variable, &(Renaming){arena, twins});
    return copy;
}

const Expression *both_of(Builder *builder, const Expression *first, const Expression *second) {
    if (!first || !second) return first ? first : second;
    return make_binary(builder, OP_AND, first, second);
}

const Expression *add_let(Builder *builder, Block *block, const char *name, const Expression *value) {
    Arena *arena = builder->net->arena;
    const Expression *variable =
        make_local(builder, arena_duplicate(arena, &(Local){name, value->type}, sizeof(Local)));
    PUSH(arena, *block, (Statement){STATEMENT_LET, builder->at, variable, value});
    return variable;
}

void append_if(Builder *builder, Block *block, const Expression *condition, Block statements, Arcs arcs) {
    Arena *arena = builder->net->arena;
    bool has_late_arcs = false;
    EACH_AT (arc, arcs) has_late_arcs |= is_late(arc);

    Statement branch = {STATEMENT_IF, builder->at, .value = condition};
    EACH (statement, statements) {
        if (condition && has_late_arcs && statement.kind == STATEMENT_LET) {
            const Expression *zero = make_constant(builder, statement.target->type, (Value){});
            PUSH(arena, *block, (Statement){STATEMENT_LET, statement.location, statement.target, zero});
            statement.kind = STATEMENT_ASSIGN;
        }
        PUSH(arena, *(condition ? &branch.body : block), statement);
    }
    if (branch.body.count) PUSH(arena, *block, branch);
}

/* In the form that is read back, and lowered, as one route. */
static const Expression *count_if(Builder *builder, const Expression *condition, const Expression *count) {
    if (!condition) return count;

    bool is_conditional = count->op == OP_IF && is_integer(count->operands[2], 0);
    if (!is_conditional) return make_if(builder, condition, count, make_int(builder, 0));
    return make_if(builder, both_of(builder, condition, count->operands[0]), count->operands[1], count->operands[2]);
}

void append_arcs_if(Rewrite *rewrite, Element *feeder, const Expression *condition, Arcs arcs) {
    EACH (arc, arcs) {
        PUSH(rewrite->net->arena, feeder->to, (Arc){arc.position, count_if(&rewrite->builder, condition, arc.count)});
        if (condition) set_roomy(rewrite, arc.position, false);
    }
}
