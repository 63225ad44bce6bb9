/* Turns a busy flag, or a counter of units in use, into the servers of an activity.
 *
 * The seize is the activity's start, or a transition that can be fused into it. One part of its condition tests the
 * register, one of its statements steps the register on, and one statement of the finish steps it back. These three
 * read nothing else, and nothing else uses the register. Stepping on from the initial value until the test fails, and
 * checking that each step is undone, shows that the register only counts the tokens inside, up to a limit. */
#include "model/inspect.h"
#include "model/walk.h"
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/starts.h"
#include "transforms/rules/rules.h"

enum { MOST_SERVERS = 100000 };

typedef struct {
    Element *seize, *work, *flag;
    const Expression *test;
    Statement *on, *back;
} Guard;

typedef struct {
    const Element *flag;
    unsigned mentions;
    bool others; /* of anything that is not constant */
} Tally;

static void tally_node(void *context, const Expression *node) {
    Tally *tally = context;
    if (scalar_of(node) == tally->flag) tally->mentions++;
    else if (node->op < OP_IF) tally->others |= !is_constant(node) && node->op != OP_GATE;
    else tally->others |= is_draw(node->op);
}

static Tally tally_of(const Element *flag, const Expression *expression) {
    Tally tally = {flag};
    visit_nodes_and_gates(expression, tally_node, &tally);
    return tally;
}

static void tally_with_gate(void *context, const Expression *node) {
    tally_node(context, node);
    if (node->op == OP_GATE) visit_nodes_and_gates(node->element->condition, tally_node, context);
}

static Statement *assignment_in(Block block, const Element *flag) {
    EACH_AT (statement, block)
        if (scalar_of(statement->target) == flag) return statement;
    return nullptr;
}

static Block *seizing_block(Guard guard) { return phase_block(taking_phase(guard.seize)); }

static bool find_guard(Rewrite *rewrite, Guard *guard) {
    Expressions tests = {};
    collect_conjuncts(rewrite->scratch, guard->seize->condition, &tests);

    EACH_AT (statement, *seizing_block(*guard)) {
        guard->on = statement;
        guard->flag = scalar_of(statement->target);
        if (!guard->flag) continue;

        guard->back = assignment_in(guard->work->finish, guard->flag);
        EACH (test, tests) {
            guard->test = test;
            if (guard->back && tally_of(guard->flag, test).mentions) return true;
        }
    }

    decline(rewrite, "it tests and sets no register that `%s` sets back", guard->work->name);
    return false;
}

static bool is_private(Rewrite *rewrite, Guard guard) {
    Tally own = {guard.flag}, all = {guard.flag};
    visit_nodes_and_gates(guard.test, tally_node, &own);
    visit_nodes_and_gates(guard.on->value, tally_node, &own);
    visit_nodes_and_gates(guard.back->value, tally_node, &own);
    if (own.others) return decline(rewrite, "`%s` is tested or set with more than itself", guard.flag->name);

    visit_element_nodes(guard.work, tally_with_gate, &all);
    if (guard.seize != guard.work) visit_element_nodes(guard.seize, tally_with_gate, &all);
    bool shared = all.mentions > own.mentions + 2; /* the two targets */
    for (UseKind kind = USE_TESTS; kind < USE_KINDS; kind++)
        EACH_USE (use, rewrite->uses, guard.flag, kind)
            shared |=
                use->user != guard.seize && use->user != guard.work && (!use->user || use->user->kind != ELEMENT_GATE);
    return !shared || decline(rewrite, "something else uses `%s`", guard.flag->name);
}

static Value read_flag(const void *context, [[maybe_unused]] const Expression *leaf) { return *(const Value *)context; }

/* Zero if the register does more than count. */
static int64_t count_servers(Guard guard, Resolution resolution) {
    Value value = guard.flag->values.items[0]->value, passes;
    const Evaluation evaluation = {resolution, read_flag, &value};

    for (int64_t servers = 0; servers <= MOST_SERVERS; servers++) {
        Value before = value, next = value, undone = value;
        if (expression_evaluate(guard.test, &evaluation, &passes)) break;
        if (!passes.integer) return servers;

        Fault fault = expression_evaluate(guard.on->value, &evaluation, &next);
        value = next;
        fault |= expression_evaluate(guard.back->value, &evaluation, &undone);
        if (fault || undone.bits != before.bits) break;
    }
    return 0;
}

static bool is_other_than(void *context, Statement *statement) { return scalar_of(statement->target) != context; }

static void drop_guard(Rewrite *rewrite, Guard guard) {
    guard.work->condition = without_conjunct(rewrite, guard.work->condition, guard.test);
    filter_block(&guard.work->start, is_other_than, guard.flag);
    filter_block(&guard.work->finish, is_other_than, guard.flag);
}

bool flag_to_servers(Rewrite *rewrite, Element *subject) {
    Guard guard = {subject, subject->kind == ELEMENT_ACTIVITY ? subject : sole_successor(rewrite, subject)};
    if (!guard.work || !find_guard(rewrite, &guard)) return false;

    sight_fold(rewrite, subject, subject == guard.work ? 2 : 4);
    if (!is_private(rewrite, guard) || !starts_empty(rewrite, guard.work)) return false;

    int64_t servers = count_servers(guard, rewrite->net->resolution);
    if (!servers) return decline(rewrite, "`%s` does more than count the tokens inside", guard.flag->name);
    if (subject != guard.work && !can_be_its_start(rewrite, subject, guard.work, servers)) return false;

    if (subject != guard.work) make_it_the_start(rewrite, subject, guard.work);
    drop_guard(rewrite, guard);
    limit_servers(rewrite, guard.work, servers);
    return true;
}
