/* Finding tokens in the middle of a queue without looking at each. A condition gets a view that leaves out the tokens
 * that can never pass, groups them by what must be equal to something, and summarises them by what must be below
 * something. Any other condition on one attribute needs to see only the first token with each value. A view only
 * proposes tokens; the whole condition still decides. */
#include "engine/lower/lowering.h"
#include "engine/lower/views.h"
#include "model/inspect.h"
#include "model/walk.h"

struct Search {
    const Store *store;
    const Expression *condition, *key; /* with a key it goes through all that pass, for the least */
    Expressions guards;                /* conjuncts that do not look at the token */
    const View *view; /* if it has a matching, the search goes through the first token with each value */
    const Expression *group;
    Sum bound;
    bool summarised; /* or else the bound is on 0 */
    bool strict, bound_grows;
};

static bool is_of_token(const Expression *expression) {
    return expression->traits == READS_TOKEN && !expression_can_fail(expression);
}

static bool is_of_state(const Expression *expression) {
    return !(expression->traits & READS_TOKEN) && !expression_can_fail(expression);
}

static bool plan_group(Search *search, View *view, const Expression *test) {
    if (view->group || test->op != OP_EQUAL || test->traits & READS_NOW) return false;
    bool left = is_of_token(test->operands[0]);
    if (!is_of_token(test->operands[!left]) || !is_of_state(test->operands[left])) return false;
    view->group = test->operands[!left];
    search->group = test->operands[left];
    return true;
}

/* Sorts the terms of "... >= 0" into "summary <= bound". */
static bool split_terms(Arena *arena, const Expression *node, bool negated, Sum *summary, Sum *bound) {
    if (is_of_token(node)) PUSH(arena, *summary, (Term){node, !negated});
    else if (is_of_state(node)) PUSH(arena, *bound, (Term){node, negated});
    else
        return node->type != TYPE_REAL && (node->op == OP_ADD || node->op == OP_SUBTRACT) &&
               split_terms(arena, node->operands[0], negated, summary, bound) &&
               split_terms(arena, node->operands[1], negated != (node->op == OP_SUBTRACT), summary, bound);
    return true;
}

/* A sum of times stops at `never`, so `born + never <= never` holds though its terms say otherwise. For that, the terms
 * on the greater side must reach `never` together, and so one of them its share of it. */
static void limit_terms(Arena *arena, Sum summary, Sum bound) {
    VECTOR(Term *) greater = {};
    EACH_AT (term, summary)
        if (term->negated) PUSH(arena, greater, term);
    EACH_AT (term, bound)
        if (!term->negated) PUSH(arena, greater, term);

    int64_t share = NEVER / MAX(greater.count, 1);
    EACH (term, greater) {
        const Expression *value = term->value;
        bool stays_below = is_constant(value) ? value->value.integer < share : value->op == OP_NOW && share == NEVER;
        if (!stays_below) term->limit = share;
    }
}

static void plan_range(Arena *arena, Search *search, View *view, const Expression *test) {
    int slope = comparison_slope(test);
    if (view->summary.count || !is_comparison(test->op) || test->op == OP_UNEQUAL || (test->op == OP_EQUAL && !slope))
        return;
    bool reversed = test->op == OP_EQUAL ? slope < 0 : test->op == OP_LESS || test->op == OP_AT_MOST;
    Sum summary = {}, bound = {};
    if (!split_terms(arena, test->operands[0], reversed, &summary, &bound) ||
        !split_terms(arena, test->operands[1], !reversed, &summary, &bound))
        return;

    if (test->operands[0]->type == TYPE_TIME && summary.count + bound.count > 2) limit_terms(arena, summary, bound);
    view->summary = summary;
    search->bound = bound;
    search->strict = test->op == OP_LESS || test->op == OP_GREATER;
    search->bound_grows = slope && (slope < 0) == reversed;
}

typedef struct {
    const Attribute *attribute;
    bool several;
} AttributesRead;

static void note_attribute(void *context, const Expression *node) {
    AttributesRead *read = context;
    if (node->op != OP_ATTRIBUTE) return;
    read->several |= read->attribute && read->attribute != node->attribute;
    read->attribute = node->attribute;
}

/* Null unless it reads just one, and equal values of that cannot be told apart. */
static const Attribute *deciding_attribute(const Expression *condition) {
    AttributesRead read = {};
    visit_nodes_and_gates(condition, note_attribute, &read);
    return read.attribute && !read.several && read.attribute->type != TYPE_REAL ? read.attribute : nullptr;
}

Search *plan_search(Lowering *lowering, Store *store, const Expression *condition) {
    Arena *arena = lowering->emitter.scratch;
    Search *search = NEW(arena, Search);
    bool is_ranked = condition->op == OP_RANKED;
    *search = (Search){.store = store, .key = is_ranked ? condition->operands[1] : nullptr};
    condition = search->condition = is_ranked ? condition->operands[0] : condition;
    if (store->kind != STORE_INDEX) return search;
    search->view = store->views.items[0];
    if (lowering->options.plain) return search;

    View view = {};
    Expressions tests = {};
    while (condition->op == OP_GATE) condition = condition->element->condition;
    collect_conjuncts(arena, condition, &tests);
    EACH (test, tests) {
        /* What comes after a test that can fail must not spare a token that test. */
        if (expression_can_fail(test)) break;

        if (is_of_state(test)) PUSH(arena, search->guards, test);
        else if (plan_group(search, &view, test)) continue;
        else if (is_of_token(test)) PUSH(arena, view.filters, test);
        else plan_range(arena, search, &view, test);
    }

    search->summarised = view.summary.count;
    const Attribute *deciding = search->key ? nullptr : deciding_attribute(condition);
    if (view.group || view.filters.count || view.summary.count) search->view = plan_view(lowering, store, view);
    else if (deciding) search->view = plan_leaders(lowering, store, deciding)->views.items[0];
    return search;
}

static bool bound_is_now(const Search *search) {
    return !search->strict && search->bound.count == 1 && search->bound.items->value->op == OP_NOW;
}

/* Looks again when the clock has lifted the bound to a summary that is above it, unless that is NEVER. */
static void await_summary(Emitter *emitter, const Search *search, Word summary, Word bound) {
    if (!search->bound_grows || emitter->hearing == DEAF) return;
    if (bound_is_now(search)) {
        emit_alarm(emitter, summary);
        return;
    }

    Label never = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, summary, integer_word(emitter, NEVER), never);
    Word wait = COMPUTE(emitter, DO_CLAMPED_MINUS, .a = summary, .b = bound);
    emit_alarm(emitter, COMPUTE(emitter, DO_CLAMPED_PLUS, .a = WORD_NOW, .b = wait));
    place_label(emitter, never);
}

/* A comparison without attributes is no guard if it can overflow, but its clamped terms still rule out all tokens. */
static void test_bare_bound(Emitter *emitter, const Search *search, Word bound, Label none) {
    Word zero = integer_word(emitter, 0);
    Label reached = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, bound, zero, reached);
    await_summary(emitter, search, zero, bound);
    emit_jump(emitter, none);
    place_label(emitter, reached);
}

/* Keeps the cursor if its token has the least key so far. */
static void keep_if_least(Lowering *lowering, const Search *search, Word cursor, Word best, Word least, Label next) {
    Emitter *emitter = &lowering->emitter;
    Word key = lower_key(lowering, search->key);
    Label better = new_label(emitter);
    emit_jump_if_zero(emitter, best, better);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, key, least, next);

    place_label(emitter, better);
    emit_move(emitter, least, key);
    emit_move(emitter, best, cursor);
    emit_jump(emitter, next);
}

static Token search_index(Lowering *lowering, const Search *search, Label none) {
    Emitter *emitter = &lowering->emitter;
    const View *view = search->view;
    EACH (guard, search->guards) lower_branch(lowering, guard, false, none);

    Word bound = lower_sum(lowering, search->bound, search->strict ? -1 : 0);
    if (search->bound.count && !search->summarised) test_bare_bound(emitter, search, bound, none);
    Word index = view->matching ? COMPUTE(emitter, DO_ADDRESS, .a = view->matching->table)
                                : find_index(lowering, view, search->group, none);
    Word cursor = start_cursor(emitter, index);

    Word zero = integer_word(emitter, 0), best = search->key ? COMPUTE(emitter, DO_MOVE, .a = zero) : 0;
    Word least = search->key ? COMPUTE(emitter, DO_MOVE, .a = zero) : 0;
    Label next = new_label(emitter), ended = search->key ? new_label(emitter) : none;
    place_label(emitter, next);
    EMIT(emitter, DO_COUNT_SEARCH);
    EMIT(emitter, search->summarised ? DO_INDEX_SEEK : DO_INDEX_NEXT, .d = cursor, .a = index, .b = cursor, .c = bound);
    if (search->summarised) await_summary(emitter, search, COMPUTE(emitter, DO_LOAD, INDEX_SKIPPED, .a = index), bound);
    emit_jump_if_zero(emitter, cursor, ended);

    Token token = view->matching ? token_of_offer(lowering, view, cursor) : token_of_entry(lowering, view, cursor);
    lowering->token = token;
    lower_branch(lowering, search->condition, false, next);
    if (!search->key) return token;

    keep_if_least(lowering, search, cursor, best, least, next);
    place_label(emitter, ended);
    emit_jump_if_zero(emitter, best, none);
    return token_of_entry(lowering, view, best);
}

/* Each jump to `next` brings the next token, in their order. */
static Token walk_store(Lowering *lowering, const Store *store, Label next, Label ended) {
    Emitter *emitter = &lowering->emitter;
    if (store->kind == STORE_LIST) {
        Word run = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
        place_label(emitter, next);
        emit_add(emitter, run, 1);
        return listed_token(lowering, store, run, ended);
    }

    const View *view = store->views.items[0];
    Word index = find_index(lowering, view, nullptr, ended), cursor = start_cursor(emitter, index);
    place_label(emitter, next);
    EMIT(emitter, DO_COUNT_SEARCH);
    EMIT(emitter, DO_INDEX_NEXT, .d = cursor, .a = index, .b = cursor);
    emit_jump_if_zero(emitter, cursor, ended);
    return token_of_entry(lowering, view, cursor);
}

static Token search_list(Lowering *lowering, const Search *search, Label none) {
    Emitter *emitter = &lowering->emitter;
    Word best = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0)), least = new_temporary(emitter);
    Label next = new_label(emitter), ended = search->key ? new_label(emitter) : none;
    Token token = lowering->token = walk_store(lowering, search->store, next, ended);
    lower_branch(lowering, search->condition, false, next);
    if (!search->key) return token;

    keep_if_least(lowering, search, token.row, best, least, next);
    place_label(emitter, ended);
    return listed_token(lowering, search->store, best, none);
}

Token lower_search(Lowering *lowering, const Search *search, Label none) {
    Token outer = lowering->token, found;
    if (search->store->kind == STORE_INDEX) found = search_index(lowering, search, none);
    else if (search->store->kind == STORE_LIST) found = search_list(lowering, search, none);
    else {
        found = lowering->token = store_first(lowering, search->store);
        lower_branch(lowering, search->condition, false, none);
        if (search->key) lower_value(lowering, search->key); /* for its errors */
    }
    lowering->token = outer;
    return found;
}

/* For a plain program: tries each token of the first position against each of the others. */
static void scan_for_partners(Lowering *lowering, const Element *event, Token *tokens, Label none) {
    Emitter *emitter = &lowering->emitter;
    Word wanted = 0;
    EACH (arc, event->from) {
        Label next = new_label(emitter);
        Token token = *tokens++ = walk_store(lowering, &plan_of(lowering, arc.position)->store, next, none);
        Word value = token.values[event->match->index];
        if (event->match->type == TYPE_REAL) value = COMPUTE(emitter, DO_ORDER_KEY, .a = value);

        if (wanted) emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, value, wanted, next);
        else {
            wanted = value;
            none = next;
        }
    }
}

void lower_matching(Lowering *lowering, const Element *event, Token *tokens, Label none) {
    Emitter *emitter = &lowering->emitter;
    const Matching *matching = plan_of(lowering, event)->matching;
    if (!matching) {
        scan_for_partners(lowering, event, tokens, none);
        return;
    }

    emit_jump_if_zero(emitter, matching->table, none);
    Word offer = COMPUTE(emitter, DO_INDEX_FIRST, .a = COMPUTE(emitter, DO_ADDRESS, .a = matching->table));
    EACH (view, matching->views) *tokens++ = token_of_offer(lowering, view, offer);
}
