/* Laying out the views of a store, and keeping them up to date. */
#include "engine/lower/views.h"

#include "engine/lower/lowering.h"
#include "model/inspect.h"

/* A group has room for the indexes of a match of up to so many positions. In a wider one all but the first have tables
 * of their own, so that a value takes no memory for the positions that lack it. */
enum { WIDEST_SHARED_GROUP = 8 };

static View *first_view(const Store *store) { return store->views.items[0]; }

static bool leads_matching(const View *view) { return view->matching && view->matching->views.items[0] == view; }

static IndexMode mode_of(const View *view) {
    IndexMode order = store_is_lifo(view->store) ? INDEX_LIFO : 0;
    if (store_key(view->store)) order = INDEX_KEYED;
    return view->summary.count ? order | INDEX_SUMMARISED : order;
}

static int32_t entry_width(const View *view) {
    if (mode_of(view) & INDEX_WALKED) return INDEX_ENTRY_WORDS;
    return leads_matching(view) ? ENTRY_LEFT : ENTRY_KEY;
}

static int32_t index_width(const View *view) {
    return mode_of(view) & INDEX_WALKED ? INDEX_WORDS : INDEX_ENDS + ENTRY_INDEX;
}

static int32_t entry_offset(const View *view) {
    const View *first = first_view(view->store);
    return (int32_t)view->store->stored.count + (view == first ? 0 : entry_width(first) + view->entry_at);
}

static int32_t row_width(const Store *store) {
    const View *last = LAST(store->views);
    return entry_offset(last) + entry_width(last);
}

static View *add_view(Lowering *lowering, Store *store, View wanted) {
    View *view = arena_duplicate(lowering->emitter.scratch, &wanted, sizeof wanted);
    view->store = store;
    if (store->views.count > 1) view->entry_at = LAST(store->views)->entry_at + entry_width(LAST(store->views));
    PUSH(lowering->emitter.scratch, store->views, view);
    return view;
}

static void give_own_table(Lowering *lowering, View *view) {
    begin_block(&lowering->emitter); /* or the branches of a wide match could not share their code */
    view->header = new_state(&lowering->emitter, GROUPS_WORDS);
    view->index_at = GROUP_FILLED;
}

void plan_first_view(Lowering *lowering, Store *store) {
    store->header = new_state(&lowering->emitter, INDEX_WORDS);
    store->pool = new_state(&lowering->emitter, POOL_WORDS);
    store->serial = new_state(&lowering->emitter, 1);
    add_view(lowering, store, (View){.header = store->header});
}

static bool sums_equal(Sum a, Sum b) {
    bool equal = a.count == b.count;
    for (uint32_t i = 0; equal && i < a.count; i++)
        equal = a.items[i].negated == b.items[i].negated && a.items[i].limit == b.items[i].limit &&
                expression_equal(a.items[i].value, b.items[i].value);
    return equal;
}

static bool lists_alike(const View *a, const View *b) {
    bool alike = a->matching == b->matching && expression_equal(a->group, b->group);
    alike &= a->filters.count == b->filters.count;
    for (uint32_t i = 0; alike && i < a->filters.count; i++)
        alike = expression_equal(a->filters.items[i], b->filters.items[i]);
    return alike;
}

const View *plan_view(Lowering *lowering, Store *store, View wanted) {
    View *first = first_view(store);
    if (lists_alike(first, &wanted) && !first->summary.count) first->summary = wanted.summary;
    EACH (view, store->views)
        if (lists_alike(view, &wanted) && (!wanted.summary.count || sums_equal(view->summary, wanted.summary)))
            return view;

    View *view = add_view(lowering, store, wanted);
    if (view->group) give_own_table(lowering, view);
    else view->header = new_state(&lowering->emitter, INDEX_WORDS);
    return view;
}

static Matching *new_matching(Lowering *lowering, const Attribute *attribute) {
    Expression *group = NEW(lowering->emitter.scratch, Expression);
    *group = (Expression){.op = OP_ATTRIBUTE, .type = attribute->type, .attribute = attribute};

    Matching *matching = NEW(lowering->emitter.scratch, Matching);
    *matching = (Matching){.group = group, .group_width = MATCH_FIRST_INDEX};
    matching->table = new_state(&lowering->emitter, MATCHES_WORDS);
    return matching;
}

static void match_in(Lowering *lowering, Matching *matching, Store *store, bool shares_groups) {
    View *view = add_view(lowering, store, (View){.group = matching->group, .matching = matching});
    PUSH(lowering->emitter.scratch, matching->views, view);
    if (shares_groups) {
        view->index_at = matching->group_width;
        matching->group_width += index_width(view);
    } else give_own_table(lowering, view);
}

Matching *plan_matching(Lowering *lowering, const Element *event) {
    Matching *matching = new_matching(lowering, event->match);
    EACH (arc, event->from)
        match_in(lowering, matching, &plan_of(lowering, arc.position)->store,
                 !matching->views.count || event->from.count <= WIDEST_SHARED_GROUP);
    return matching;
}

const Matching *plan_leaders(Lowering *lowering, Store *store, const Attribute *attribute) {
    EACH (view, store->views)
        if (view->matching && view->matching->views.count == 1 && view->group->attribute == attribute)
            return view->matching;

    Matching *leaders = new_matching(lowering, attribute);
    match_in(lowering, leaders, store, true);
    return leaders;
}

Word lower_sum(Lowering *lowering, Sum sum, int64_t start) {
    Emitter *emitter = &lowering->emitter;
    Word total = integer_word(emitter, start), is_past_limit = 0, extreme = 0;
    EACH (term, sum) {
        Word value = lower_key(lowering, term.value);
        total = COMPUTE(emitter, term.negated ? DO_CLAMPED_MINUS : DO_CLAMPED_PLUS, .a = total, .b = value);
        if (!term.limit) continue;

        Word is_past = COMPUTE(emitter, DO_AT_LEAST, .a = value, .b = integer_word(emitter, term.limit));
        is_past_limit = is_past_limit ? COMPUTE(emitter, DO_MAX, .a = is_past_limit, .b = is_past) : is_past;
        extreme = integer_word(emitter, term.negated ? INT64_MIN : NEVER);
    }

    if (is_past_limit) EMIT(emitter, DO_MOVE_IF, .d = total, .a = extreme, .b = is_past_limit);
    return total;
}

static Word offset_by(Emitter *emitter, Word pointer, int32_t words) {
    return COMPUTE(emitter, DO_NEXT_ROW, words, .a = pointer);
}

static Word groups_of(const Matching *matching) { return matching->table + MATCHES_GROUPS; }

Word find_index(Lowering *lowering, const View *view, const Expression *group, Label none) {
    Emitter *emitter = &lowering->emitter;
    if (!view->group) return COMPUTE(emitter, DO_ADDRESS, .a = view->header);

    Word found = COMPUTE(emitter, DO_GROUP_FIND, .a = view->header, .b = lower_key(lowering, group));
    emit_jump_if_zero(emitter, found, none);
    return offset_by(emitter, found, view->index_at);
}

Word start_cursor(Emitter *emitter, Word index) { return offset_by(emitter, index, INDEX_ENDS); }

Token token_of_entry(Lowering *lowering, const View *view, Word entry) {
    Word row = offset_by(&lowering->emitter, entry, -entry_offset(view));
    Token token = load_token(lowering, view->store->stored, row, 0);
    token.row = row;
    return token;
}

static Token first_of_index(Lowering *lowering, const View *view, Word index) {
    return token_of_entry(lowering, view, COMPUTE(&lowering->emitter, DO_INDEX_FIRST, .a = index));
}

/* The group with the same value in another table, which has one. */
static Word same_group_in(Emitter *emitter, Word table, Word group) {
    Word value = COMPUTE(emitter, DO_LOAD, GROUP_VALUE, .a = group);
    return COMPUTE(emitter, DO_GROUP_FIND, .a = table, .b = value);
}

Token token_of_offer(Lowering *lowering, const View *view, Word offer) {
    Emitter *emitter = &lowering->emitter;
    Word group = offset_by(emitter, offer, -MATCH_OFFER);
    if (view->header) group = same_group_in(emitter, view->header, group);
    return first_of_index(lowering, view, offset_by(emitter, group, view->index_at));
}

Token first_of_views(Lowering *lowering, const Store *store) {
    return first_of_index(lowering, first_view(store), COMPUTE(&lowering->emitter, DO_ADDRESS, .a = store->header));
}

static void set_entry(Lowering *lowering, const View *view, Word entry, Word key) {
    Emitter *emitter = &lowering->emitter;
    const Store *store = view->store;
    if (key) EMIT(emitter, DO_STORE, ENTRY_KEY, .a = entry, .b = key);
    if (view->summary.count)
        EMIT(emitter, DO_STORE, ENTRY_SUMMARY, .a = entry, .b = lower_sum(lowering, view->summary, 0));
    if (leads_matching(view)) {
        emit_add(emitter, store->serial, store_is_lifo(store) ? -1 : 1);
        EMIT(emitter, DO_STORE, ENTRY_SERIAL, .a = entry, .b = store->serial);
    }
}

static void put_in_view(Lowering *lowering, const View *view, Word row, Word key) {
    Emitter *emitter = &lowering->emitter;
    const Matching *matching = view->matching;
    Label done = new_label(emitter);
    EACH (filter, view->filters) lower_branch(lowering, filter, false, done);

    Word entry = offset_by(emitter, row, entry_offset(view));
    Word value = view->group ? lower_key(lowering, view->group) : 0;
    set_entry(lowering, view, entry, key);

    emitter->site = &view->store->owner->location;
    Word match = 0;
    if (matching) match = COMPUTE(emitter, DO_GROUP_OPEN, matching->group_width, .a = groups_of(matching), .b = value);
    Word group = match;
    if (view->group && view->header)
        group = COMPUTE(emitter, DO_GROUP_OPEN, view->index_at + index_width(view), .a = view->header, .b = value);
    Word index = group ? offset_by(emitter, group, view->index_at) : COMPUTE(emitter, DO_ADDRESS, .a = view->header);

    EMIT(emitter, DO_INDEX_INSERT, (int32_t)mode_of(view), .a = index, .b = entry);
    if (matching)
        EMIT(emitter, DO_MATCH_GAIN, (int32_t)matching->views.count, .a = matching->table, .b = match, .c = index);
    place_label(emitter, done);
}

void put_in_views(Lowering *lowering, const Store *store, Token token) {
    Emitter *emitter = &lowering->emitter;
    Token outer = lowering->token;
    lowering->token = token;

    Word key = 0;
    if (store_key(store)) {
        Word signed_key = lower_key(lowering, store_key(store));
        key = COMPUTE(emitter, DO_PLUS, .a = signed_key, .b = integer_word(emitter, INT64_MIN));
    }

    emitter->site = &store->owner->location;
    Word row = COMPUTE(emitter, DO_POOL_TAKE, row_width(store), .a = store->pool);
    save_token(lowering, store->stored, token, row, 0);
    EACH (view, store->views) put_in_view(lowering, view, row, key);
    lowering->token = outer;
}

static void remove_from_view(Emitter *emitter, const View *view, Word row) {
    const Matching *matching = view->matching;
    Label done = new_label(emitter);
    Word entry = offset_by(emitter, row, entry_offset(view)), index = 0;
    if (view->group || view->filters.count) index = COMPUTE(emitter, DO_LOAD, ENTRY_INDEX, .a = entry);
    if (view->filters.count) emit_jump_if_zero(emitter, index, done);
    if (!view->group) index = COMPUTE(emitter, DO_ADDRESS, .a = view->header);

    EMIT(emitter, DO_INDEX_REMOVE, (int32_t)mode_of(view), .a = index, .b = entry);
    if (matching) {
        Word match = offset_by(emitter, index, -view->index_at);
        if (view->header) match = same_group_in(emitter, groups_of(matching), match);
        EMIT(emitter, DO_MATCH_LOSE, .a = matching->table, .b = match, .c = index);
    }
    place_label(emitter, done);
}

void remove_from_views(Lowering *lowering, const Store *store, Token token) {
    EACH (view, store->views) remove_from_view(&lowering->emitter, view, token.row);
    EMIT(&lowering->emitter, DO_POOL_GIVE, .a = store->pool, .b = token.row);
}
