/* Replaces each int or bool that can have only one value by that value.
 *
 * Draws stay, since they move their streams on. Flows advance before each event that could change what they read, so
 * their reads stay, and in a net with flows so do those of the gates. */
#include "analyzer/ranges.h"
#include "model/walk.h"
#include "transforms/conditions.h"
#include "transforms/rules.h"

typedef struct {
    Builder *builder;
    const Ranges *ranges;
    bool changed;
} Deciding;

/* Only a count that something reads is worth a linear program. */
static const int64_t *most_tokens(Rewrite *rewrite) {
    int64_t *most = NEW_ARRAY(rewrite->scratch, int64_t, rewrite->net->elements.count);
    EACH (holder, rewrite->net->elements) {
        if (holder->removed || !is_read(rewrite->uses, holder) || !(is_position(holder) || is_event(holder))) continue;
        const LinearFacts *facts = rewrite_linear_facts(rewrite);
        int32_t place = facts->incidence->place_of[holder->id];
        most[holder->id] = place == NO_PLACE ? 0
                           : facts->bounds   ? place_bounds(facts->bounds)[place]
                                             : element_capacity(holder);
    }
    return most;
}

static const Expression *decide(void *context, const Expression *node) {
    Deciding *deciding = context;
    if (is_constant(node) || node->op == OP_GATE || node->traits & DRAWS) return node;
    Interval range = range_of(deciding->ranges, node);
    if (range.least != range.most) return node;
    deciding->changed = true;
    return make_constant(deciding->builder, node->type, (Value){.integer = range.least});
}

static void decide_slot(void *context, Role role, const Expression **slot) {
    Deciding trial = *(Deciding *)context;
    const Expression *decided = map_expression(trial.builder, *slot, decide, &trial);
    if (!can_stand_as(role, decided)) return;
    *slot = decided;
    *(Deciding *)context = trial;
}

static void decide_statement(void *context, Statement *statement) {
    decide_slot(context, ROLE_CONSTANT, &statement->value);
    decide_slot(context, ROLE_CONSTANT, &statement->last);
}

bool decide_by_ranges(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    Deciding deciding = {&rewrite->builder, ranges_new(rewrite->net, most_tokens(rewrite), rewrite->scratch), false};
    EACH (element, rewrite->net->elements) {
        if (element->removed || (rewrite->has_flows && !is_event(element) && !is_position(element))) continue;
        deciding.changed = false;
        visit_clauses(element, decide_slot, &deciding);
        visit_statements(element, decide_statement, &deciding);
        if (deciding.changed) rewrite_changed(rewrite, element);
    }
    deciding.changed = false;
    map_watches_and_stops(&rewrite->builder, decide, &deciding);
    uses_update_net(rewrite->uses, rewrite->net);
    return rewrite->touched.count || deciding.changed || decline(rewrite, "the ranges decide nothing");
}
