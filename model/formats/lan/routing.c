/* The arcs of `to`. Their conditions and computed indices are read after the statements. Where the position can be
 * full, that must be known before the firing, so they are worked out from the state before it. */
#include "model/formats/lan/elaborate.h"
#include "model/inspect.h"
#include "model/walk.h"

static const Expression *before_block(Elaborator *elaborator, Block block, const Expression *expression);

typedef struct {
    Builder *builder;
    const Expression *target, *value;
    bool is_read;
} Assignment;

static bool is_same_storage(const Expression *a, const Expression *b) {
    if (a->op != b->op) return false;
    return a->op == OP_ATTRIBUTE ? a->attribute == b->attribute : a->value.bits == b->value.bits;
}

static const Expression *as_assigned(void *context, const Expression *node) {
    const Assignment *assignment = context;
    if (!is_same_storage(assignment->target, node)) return node;
    if (node->op != OP_CELL) return assignment->value;

    Builder *builder = assignment->builder;
    return make_if(builder, make_binary(builder, OP_EQUAL, assignment->target->operands[0], node->operands[0]),
                   assignment->value, node);
}

static void note_read(void *context, const Expression *node) {
    Assignment *assignment = context;
    assignment->is_read |= is_same_storage(assignment->target, node);
}

static bool changes(const Statement *statement, const Expression *expression) {
    Assignment assignment = {.target = statement->target};
    if (statement->target) visit_nodes_and_gates(expression, note_read, &assignment);
    EACH_AT (inner, statement->body) assignment.is_read |= changes(inner, expression);
    EACH_AT (inner, statement->otherwise) assignment.is_read |= changes(inner, expression);
    return assignment.is_read;
}

/* What has, before the statement, the value that the expression has after it; null if a loop is in the way. */
static const Expression *before_statement(Elaborator *elaborator, const Statement *statement,
                                          const Expression *expression) {
    if (!count_step(elaborator, expression->size, expression->location) || !changes(statement, expression))
        return expression;
    if (is_loop(statement)) return nullptr;

    Builder *builder = &elaborator->builder;
    if (statement->kind != STATEMENT_IF)
        return map_expression(builder, without_gates(builder, expression), as_assigned,
                              &(Assignment){builder, statement->target, statement->value});

    const Expression *then = before_block(elaborator, statement->body, expression);
    const Expression *otherwise = before_block(elaborator, statement->otherwise, expression);
    return then && otherwise ? make_if(builder, statement->value, then, otherwise) : nullptr;
}

static const Expression *before_block(Elaborator *elaborator, Block block, const Expression *expression) {
    for (uint32_t i = block.count; i-- > 0 && expression;)
        expression = before_statement(elaborator, &block.items[i], expression);
    return expression;
}

static const Expression *foreseen(Definition it, const Expression *expression, const Element *bounded) {
    if (!expression) return nullptr;

    const Expression *early = before_block(it.elaborator, it.element->finish, expression);
    if (early && !(early->traits & DRAWS)) return settle_clock(it.elaborator, early);

    fail(it.elaborator->error, expression->location,
         "`%s` can be full, so this must be known before `%s` fires, and cannot depend on a draw or a loop "
         "there\ndecide it earlier, in `start` or in the event before, and keep it in an attribute",
         bounded->name, it.element->name);
    return expression;
}

static const Element *bounded_position(Elaborator *elaborator, const Branching *branching) {
    if (branching->only) return may_be_full(elaborator, branching->only) ? branching->only : nullptr;
    EACH (position, branching->positions)
        if (may_be_full(elaborator, position)) return position;
    return nullptr;
}

static void note_more_than_counts(void *context, const Expression *node) {
    if (own_traits(node->op) && node->op != OP_COUNT) *(bool *)context = true;
}

/* Statements cannot change a count, and a net that reads nothing else stays one that `explore` can take. */
static bool reads_only_counts(const Expression *expression) {
    bool reads_more = false;
    visit_nodes_and_gates(expression, note_more_than_counts, &reads_more);
    return !reads_more;
}

static bool reads_only_variables(const Expression *expression) { return !(expression->traits & ~READS_LOCAL); }

static void decide_after_statements(Definition it, Branching *branching) {
    Elaborator *elaborator = it.elaborator;
    Builder *builder = &elaborator->builder;
    Block *block = &it.element->finish;
    const Expression *count = branching->count, *condition = branching->condition;
    if (!(count->traits & READS_LOCAL)) branching->count = hoist_to_front(elaborator, block, "copies", count);
    else if (!reads_only_variables(count)) branching->count = hoist(elaborator, block, "copies", count);

    if (branching->index) {
        const Expression *way =
            condition ? make_if(builder, condition, branching->index, make_int(builder, -1)) : branching->index;
        branching->index = hoist(elaborator, block, "way", way);
        branching->condition = nullptr;
    } else if (condition && !reads_only_variables(condition))
        branching->condition = hoist(elaborator, block, "goes", condition);
}

/* Each arc of a family works the index out anew, unless it is in a variable. */
enum { MOST_EARLY_TERMS = 200 };

static bool can_be_early(const Branching *branching) {
    uint64_t terms = branching->index ? (uint64_t)branching->index->size * branching->positions.count : 0;
    return terms <= MOST_EARLY_TERMS && !(branching->count->traits & READS_LOCAL) &&
           reads_only_counts(branching->condition) && reads_only_counts(branching->index);
}

void define_putting(Definition it, const Node *arc) {
    Elaborator *elaborator = it.elaborator;
    Branching branching = read_branching(it, arc, ARC_PUTS);
    if (*elaborator->error) return;

    bool is_early = can_be_early(&branching);
    const Element *bounded = is_early ? nullptr : bounded_position(elaborator, &branching);
    if (bounded) {
        if (branching.count->traits & READS_LOCAL) branching.count = foreseen(it, branching.count, bounded);
        branching.condition = foreseen(it, branching.condition, bounded);
        branching.index = foreseen(it, branching.index, bounded);
    } else if (!is_early) decide_after_statements(it, &branching);

    builder_at(elaborator, arc);
    add_branches(elaborator, &it.element->to, branching);
}
