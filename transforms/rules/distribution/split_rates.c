/* Splits a `rate` transition that draws into one for each outcome, or thins it to the only outcome that does anything.
 *
 * A draw with constant chances is independent of the state and of the timer. Marking the firings by it therefore gives
 * independent exponential races, each at the rate times its chance. For a Poisson source these are its split and its
 * thinning. An outcome that changes nothing is left out, as in add_rates.c. */
#include "engine/markov/form.h"
#include "model/inspect.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/distribution/events.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/takeover.h"

/* Of all the draws of one transition together. */
enum { MOST_OUTCOMES = 32 };

typedef struct {
    const Expression *value;
    double chance;
} Outcome;

typedef VECTOR(Outcome) Outcomes;

/* Empty unless the node is a draw with constant chances and a few values. */
static Outcomes outcomes_of(Rewrite *rewrite, const Expression *node) {
    Builder *builder = &rewrite->builder;
    const Expression *draw = as_discrete_draw(builder, node);
    Outcomes outcomes = {};
    if ((draw->op != OP_BERNOULLI && draw->op != OP_DISCRETE) || !is_sure_draw(draw)) return outcomes;

    if (draw->op == OP_BERNOULLI) {
        double chance = draw->operands[0]->value.real;
        PUSH(rewrite->scratch, outcomes, (Outcome){make_bool(builder, true), chance});
        PUSH(rewrite->scratch, outcomes, (Outcome){make_bool(builder, false), 1 - chance});
        return outcomes;
    }

    double total = 0;
    for (uint32_t i = 0; i < draw->count; i++) total += draw->operands[i]->value.real;
    for (uint32_t i = 0; i < draw->count; i++)
        PUSH(rewrite->scratch, outcomes, (Outcome){make_int(builder, i), draw->operands[i]->value.real / total});
    return outcomes;
}

typedef struct {
    Rewrite *rewrite;
    double ways;
    const Expression *first;
    unsigned evaluations; /* of the first: a node may stand in several places */
} DrawSearch;

static void note_draw(void *context, const Expression *node) {
    DrawSearch *search = context;
    uint32_t outcomes = node->traits & DRAWS ? outcomes_of(search->rewrite, node).count : 0;
    if (!outcomes) return;

    search->ways *= outcomes;
    if (!search->first) search->first = node;
    search->evaluations += node == search->first;
}

/* The first in the value of an outermost variable or the condition of an outermost `if`; or null. */
static const Expression *deciding_draw(Rewrite *rewrite, const Element *transition) {
    DrawSearch search = {rewrite};
    EACH_AT (statement, transition->finish)
        if (statement->kind == STATEMENT_LET || statement->kind == STATEMENT_IF)
            visit_nodes(statement->value, note_draw, &search);
    if (!search.first) return nullptr;

    search = (DrawSearch){rewrite, 1, search.first};
    visit_element_nodes(transition, note_draw, &search);
    if (search.ways <= MOST_OUTCOMES && search.evaluations == 1) return search.first;

    decline(rewrite, "the draws of `%s` can go too many ways", transition->name);
    return nullptr;
}

typedef struct {
    const Expression *node, *value;
} Substitution;

/* An equal draw takes a value of its own. */
static const Expression *replace_draw(void *context, const Expression *node) {
    const Substitution *substitution = context;
    return node == substitution->node ? substitution->value : node;
}

static const Expression *replace_variable(void *context, const Expression *node) {
    const Substitution *substitution = context;
    return expression_equal(node, substitution->node) ? substitution->value : node;
}

static bool assigns(Block block, const Expression *variable) {
    EACH_AT (statement, block) {
        if (statement->kind == STATEMENT_ASSIGN && expression_equal(statement->target, variable)) return true;
        if (assigns(statement->body, variable) || assigns(statement->otherwise, variable)) return true;
    }
    return false;
}

static void write_out_constant_variables(Rewrite *rewrite, Element *transition) {
    Block *block = &transition->finish;
    for (uint32_t i = 0; i < block->count;) {
        Statement let = block->items[i];
        if (let.kind != STATEMENT_LET || !is_constant(let.value) || assigns(*block, let.target)) {
            i++;
            continue;
        }

        block->count--;
        memmove(&block->items[i], &block->items[i + 1], (block->count - i) * sizeof let);
        map_element(&rewrite->builder, transition, replace_variable, &(Substitution){let.target, let.value});
    }
}

static Element with_outcome(Rewrite *rewrite, const Element *transition, const Expression *draw, Outcome outcome) {
    Builder *builder = &rewrite->builder;
    Element decided = *transition;
    decided.finish = copy_block(rewrite->scratch, decided.finish);
    EACH_AT (statement, decided.finish)
        statement->value =
            map_expression(builder, statement->value, replace_draw, &(Substitution){draw, outcome.value});

    decided = copy_of_transition(rewrite, &decided);
    write_out_constant_variables(rewrite, &decided);
    decided.rate = make_binary(builder, OP_MULTIPLY, make_real(builder, outcome.chance), decided.rate);
    return decided;
}

static bool can_be_written(Rewrite *rewrite, const Element *transition) {
    if (!is_within_limits(rewrite, transition->finish, transition->rate)) return false;

    EACH (arc, transition->to)
        if (!can_stand_as(rewrite, ROLE_PUT_COUNT, arc.count))
            return decline(rewrite, "an outcome gives an arc of `%s` a count that fails", transition->name);
    return true;
}

static void add_branch(Rewrite *rewrite, Element branch, unsigned number) {
    Arena *arena = rewrite->net->arena;
    branch.name = rewrite_fresh_name(rewrite, branch.name, arena_printf(arena, ".way%u", number));
    Element *added = net_add_element(rewrite->net, ELEMENT_TRANSITION, branch.name, branch.location);

    branch.id = added->id;
    *added = branch;
    added->rate_stream = default_stream(arena, added, 1);
    rewrite_changed(rewrite, added);
}

static void split_rate(Rewrite *rewrite, Element *transition, const bool *is_anonymous, uint32_t most_branches) {
    const Expression *draw = deciding_draw(rewrite, transition);
    if (!draw) return;

    VECTOR(Element) branches = {};
    Outcomes outcomes = outcomes_of(rewrite, draw);
    EACH (outcome, outcomes) {
        Element branch = with_outcome(rewrite, transition, draw, outcome);
        if (!can_be_written(rewrite, &branch)) return;
        if (outcome.chance > 0 && !is_idle(&branch, is_anonymous)) PUSH(rewrite->scratch, branches, branch);
    }
    if (branches.count > most_branches) {
        decline(rewrite, "several outcomes of the draw in `%s` have an effect", transition->name);
        return;
    }
    if (!spend_allowance(rewrite)) return;

    if (!branches.count) return rewrite_remove(rewrite, transition);
    *transition = branches.items[0];
    rewrite_changed(rewrite, transition);
    for (uint32_t i = 1; i < branches.count; i++) add_branch(rewrite, branches.items[i], i + 1);
}

static bool split_all(Rewrite *rewrite, uint32_t most_branches) {
    const bool *is_anonymous = anonymous_holders(rewrite);
    decline(rewrite, "no `rate` transition decides anything by a draw with constant chances");

    for (uint32_t id = 0, count = rewrite->net->elements.count; id < count; id++) {
        Element *transition = rewrite->net->elements.items[id];
        if (is_present(rewrite->net, transition) && has_rate(transition))
            split_rate(rewrite, transition, is_anonymous, most_branches);
    }
    return rewrite->touched.count;
}

bool thin_rates(Rewrite *rewrite, [[maybe_unused]] Element *subject) { return split_all(rewrite, 1); }

bool split_rates(Rewrite *rewrite, [[maybe_unused]] Element *subject) { return split_all(rewrite, MOST_OUTCOMES); }
