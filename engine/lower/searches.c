/* Finding tokens in the middle of a queue without looking at each. A view is a second index over a store's tokens, made
 * for one kind of condition: it leaves out those that can never pass, groups them by what must be equal to something,
 * and summarises them by what must be below something. Any other condition on one attribute needs to see only the
 * first token with each value. A view only proposes tokens; the whole condition still decides. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

typedef struct {
    const Expression *value;
    bool negated;
} Term;

typedef VECTOR(Term) Sum;

struct View {
    const Store *store;
    Word header;
    Expressions filters;
    const Expression *group;
    Sum summary;
    const Matching *matching;
};

struct Search {
    const Store *store;
    const Expression *condition;
    Expressions guards;      /* conjuncts that do not look at the token */
    const View *view;        /* NULL to go through the store itself */
    const Matching *leaders; /* if not NULL, to go through the first token with each value instead */
    const Expression *group;
    Sum bound;
    bool strict, bound_grows;
};

/* `ready` holds, for each value that every position has, the first position's first token with it. */
struct Matching {
    VECTOR(View *) views;
    Word ready;
};

enum { READY_WIDTH = ROW_VALUES + 1 };

static int32_t view_width(const View *view) { return ROW_VALUES + (int32_t)view->store->stored.count; }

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

static void plan_range(Arena *arena, Search *search, View *view, const Expression *test) {
    int slope = comparison_slope(test);
    if (view->summary.count || !is_comparison(test->op) || test->op == OP_UNEQUAL || (test->op == OP_EQUAL && !slope))
        return;
    bool reversed = test->op == OP_EQUAL ? slope < 0 : test->op == OP_LESS || test->op == OP_AT_MOST;
    Sum summary = {0}, bound = {0};
    if (!split_terms(arena, test->operands[0], reversed, &summary, &bound) ||
        !split_terms(arena, test->operands[1], !reversed, &summary, &bound))
        return;
    view->summary = summary;
    search->bound = bound;
    search->strict = test->op == OP_LESS || test->op == OP_GREATER;
    search->bound_grows = slope && (slope < 0) == reversed;
}

static bool views_equal(const View *a, const View *b) {
    bool equal = a->matching == b->matching && expression_equal(a->group, b->group) &&
                 a->filters.count == b->filters.count && a->summary.count == b->summary.count;
    for (uint32_t i = 0; equal && i < a->filters.count; i++)
        equal = expression_equal(a->filters.items[i], b->filters.items[i]);
    for (uint32_t i = 0; equal && i < a->summary.count; i++)
        equal = a->summary.items[i].negated == b->summary.items[i].negated &&
                expression_equal(a->summary.items[i].value, b->summary.items[i].value);
    return equal;
}

static View *share_view(Lowering *lowering, Store *store, View wanted) {
    EACH (view, store->views)
        if (views_equal(view, &wanted)) return view;
    View *view = arena_duplicate(lowering->emitter.scratch, &wanted, sizeof wanted);
    view->store = store;
    view->header = NEW_STATE(&lowering->emitter, Index);
    PUSH(lowering->emitter.scratch, store->views, view);
    return view;
}

static Matching *new_matching(Lowering *lowering) {
    Matching *matching = NEW(lowering->emitter.scratch, Matching);
    matching->ready = NEW_STATE(&lowering->emitter, Index);
    return matching;
}

static void match_in(Lowering *lowering, Matching *matching, Store *store, const Attribute *attribute) {
    Expression *group = NEW(lowering->emitter.scratch, Expression);
    *group = (Expression){.op = OP_ATTRIBUTE, .type = attribute->type, .attribute = attribute};
    PUSH(lowering->emitter.scratch, matching->views,
         share_view(lowering, store, (View){.group = group, .matching = matching}));
}

Matching *plan_matching(Lowering *lowering, const Element *event) {
    Matching *matching = new_matching(lowering);
    EACH (arc, event->from) match_in(lowering, matching, &plan_of(lowering, arc.position)->store, event->match);
    return matching;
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

static const Matching *plan_leaders(Lowering *lowering, Store *store, const Expression *condition) {
    AttributesRead read = {0};
    visit_nodes_and_gates(condition, note_attribute, &read);
    if (!read.attribute || read.several || read.attribute->type == TYPE_REAL) return NULL;
    EACH (view, store->views)
        if (view->matching && view->matching->views.count == 1 && view->group->attribute == read.attribute)
            return view->matching;
    Matching *leaders = new_matching(lowering);
    match_in(lowering, leaders, store, read.attribute);
    return leaders;
}

Search *plan_search(Lowering *lowering, Store *store, const Expression *condition) {
    Arena *arena = lowering->emitter.scratch;
    Search *search = NEW(arena, Search);
    *search = (Search){.store = store, .condition = condition};
    if (store->kind != STORE_INDEX || lowering->options.plain) return search;
    View view = {0};
    Expressions tests = {0};
    while (condition->op == OP_GATE) condition = condition->element->condition;
    collect_conjuncts(arena, condition, &tests);
    EACH (test, tests) {
        if (is_of_state(test)) PUSH(arena, search->guards, test);
        else if (plan_group(search, &view, test)) continue;
        else if (is_of_token(test)) PUSH(arena, view.filters, test);
        else plan_range(arena, search, &view, test);
    }
    if (view.group || view.filters.count || view.summary.count) search->view = share_view(lowering, store, view);
    else search->leaders = plan_leaders(lowering, store, condition);
    return search;
}

static Word lower_sum(Lowering *lowering, Sum sum, int64_t start) {
    Word total = integer_word(&lowering->emitter, start);
    EACH (term, sum) {
        Word value = lower_key(lowering, term.value);
        total = COMPUTE(&lowering->emitter, term.negated ? DO_CLAMPED_MINUS : DO_CLAMPED_PLUS, .a = total, .b = value);
    }
    return total;
}

static Word first_of_group(Lowering *lowering, const View *view, Word group) {
    return COMPUTE(&lowering->emitter, DO_INDEX_FIRST_OF_GROUP, view_width(view), .a = view->header, .b = group);
}

/* Takes the value out of `ready` before a change to its tokens, or puts it back after one if it is complete. */
static void update_ready(Lowering *lowering, const Matching *matching, Word group, bool offer) {
    if (!matching) return;
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    Word row = 0, zero = integer_word(emitter, 0);
    for (uint32_t i = offer ? matching->views.count : 1; i-- > 0;) {
        row = first_of_group(lowering, matching->views.items[i], group);
        emit_jump_if_zero(emitter, row, done);
    }
    Word key = COMPUTE(emitter, DO_LOAD, ROW_KEY, .a = row), serial = COMPUTE(emitter, DO_LOAD, ROW_SERIAL, .a = row);
    set_probe(lowering, matching->ready, zero, key, serial);
    if (offer) {
        row = COMPUTE(emitter, DO_INDEX_INSERT, READY_WIDTH, .a = matching->ready, .b = zero);
        EMIT(emitter, DO_STORE, ROW_VALUES, .a = row, .b = group);
    } else EMIT(emitter, DO_INDEX_REMOVE, READY_WIDTH, .a = matching->ready);
    place_label(emitter, done);
}

static void change_view(Lowering *lowering, const View *view, Token token, bool put) {
    Emitter *emitter = &lowering->emitter;
    Label done = new_label(emitter);
    EACH (filter, view->filters) lower_branch(lowering, filter, false, done);
    Word group = view->group ? lower_key(lowering, view->group) : integer_word(emitter, 0);
    Word summary = put ? lower_sum(lowering, view->summary, 0) : 0;
    emitter->site = &view->store->owner->location;
    update_ready(lowering, view->matching, group, false);
    set_probe(lowering, view->header, group, token.key, token.serial);
    Word row =
        COMPUTE(emitter, put ? DO_INDEX_INSERT : DO_INDEX_REMOVE, view_width(view), .a = view->header, .b = summary);
    if (put) save_token(lowering, view->store->stored, token, row, ROW_VALUES);
    update_ready(lowering, view->matching, group, true);
    place_label(emitter, done);
}

void view_put(Lowering *lowering, const View *view, Token token) { change_view(lowering, view, token, true); }

void view_remove(Lowering *lowering, const View *view, Token token) { change_view(lowering, view, token, false); }

/* The clock will lift the bound to the least summary that the search passed over. */
static void await_skipped(Emitter *emitter, Word header, Word bound) {
    Label none = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, header + INDEX_SKIPPED, integer_word(emitter, NEVER), none);
    Word wait = COMPUTE(emitter, DO_CLAMPED_MINUS, .a = header + INDEX_SKIPPED, .b = bound);
    emit_alarm(emitter, COMPUTE(emitter, DO_CLAMPED_PLUS, .a = WORD_NOW, .b = wait));
    place_label(emitter, none);
}

static Token search_index(Lowering *lowering, const Search *search, Label none) {
    Emitter *emitter = &lowering->emitter;
    EACH (guard, search->guards) lower_branch(lowering, guard, false, none);
    Word header = search->leaders ? search->leaders->ready
                  : search->view  ? search->view->header
                                  : search->store->header;
    int32_t width = search->leaders ? READY_WIDTH : ROW_VALUES + (int32_t)search->store->stored.count;
    Word group = search->group ? lower_key(lowering, search->group) : integer_word(emitter, 0);
    Word bound = lower_sum(lowering, search->bound, search->strict ? -1 : 0);
    Word key = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, INT64_MIN)),
         serial = COMPUTE(emitter, DO_MOVE, .a = key);
    Label next = new_label(emitter);
    place_label(emitter, next);
    set_probe(lowering, header, group, key, serial);
    EMIT(emitter, DO_COUNT_SEARCH);
    Word row = COMPUTE(emitter, DO_INDEX_SEEK, width, .a = header, .b = bound);
    if (search->bound_grows && emitter->hearing != DEAF) await_skipped(emitter, header, bound);
    emit_jump_if_zero(emitter, row, none);
    if (search->leaders)
        row =
            first_of_group(lowering, search->leaders->views.items[0], COMPUTE(emitter, DO_LOAD, ROW_VALUES, .a = row));
    Token token = lowering->token = load_indexed_token(lowering, search->store, row);
    emit_move(emitter, key, token.key);
    EMIT(emitter, DO_PLUS, .d = serial, .a = token.serial, .b = integer_word(emitter, 1));
    lower_branch(lowering, search->condition, false, next);
    return token;
}

Token lower_search(Lowering *lowering, const Search *search, Label none) {
    Token outer = lowering->token, found;
    if (search->store->kind == STORE_INDEX) found = search_index(lowering, search, none);
    else {
        found = lowering->token = store_first(lowering, search->store);
        lower_branch(lowering, search->condition, false, none);
    }
    lowering->token = outer;
    return found;
}

void lower_matching(Lowering *lowering, const Matching *matching, Token *tokens, Label none) {
    Emitter *emitter = &lowering->emitter;
    emit_jump_if_zero(emitter, matching->ready, none);
    Word first = COMPUTE(emitter, DO_INDEX_FIRST, READY_WIDTH, .a = matching->ready);
    Word group = COMPUTE(emitter, DO_LOAD, ROW_VALUES, .a = first);
    EACH (view, matching->views)
        *tokens++ = load_indexed_token(lowering, view->store, first_of_group(lowering, view, group));
}
