/* The indexes over a store's tokens. A row holds a token's attributes, and then an entry for each view of its store. */
#pragma once

#include "engine/lower/stores.h"

typedef struct {
    const Expression *value;
    bool negated;
    int64_t limit; /* if not 0: from this value on, the sum rules no token out */
} Term;

typedef VECTOR(Term) Sum;

/* The store's tokens in their order, less those that fail a filter, in one index or in one for each value of `group`.
 * A store's first view has them all in one. */
struct View {
    const Store *store;
    Expressions filters;
    const Expression *group;
    Sum summary;
    const Matching *matching;
    Word header;      /* of its index or its table of groups; 0 if its indexes are in the groups of `matching` */
    int32_t index_at; /* in a group */
    int32_t entry_at; /* from the end of the first view's entry */
};

/* Views of several stores, grouped alike. Its table has the values that all of them hold, by the first view's order. */
struct Matching {
    VECTOR(View *) views;
    const Expression *group;
    Word table;
    int32_t group_width;
};

/* Where a field is, in words. */
void plan_first_view(Lowering *lowering, Store *store);
/* A view with these filters, group and summary. One that asks for no summary may get one. */
const View *plan_view(Lowering *lowering, Store *store, View wanted);
/* A matching of one store, which has the first token with each value. */
const Matching *plan_leaders(Lowering *lowering, Store *store, const Attribute *attribute);

Word lower_sum(Lowering *lowering, Sum sum, int64_t start);
/* Points at the index for the value of `group`, if the view has groups; jumps to `none` if it finds none. */
Word find_index(Lowering *lowering, const View *view, const Expression *group, Label none);
/* Points at the index's `ends`, which come before its first entry. */
Word start_cursor(Emitter *emitter, Word index);
Token token_of_entry(Lowering *lowering, const View *view, Word entry);
/* The first token of the view that has the value of this entry of its matching's `ready`. */
Token token_of_offer(Lowering *lowering, const View *view, Word offer);

Token first_of_views(Lowering *lowering, const Store *store);
void put_in_views(Lowering *lowering, const Store *store, Token token);
void remove_from_views(Lowering *lowering, const Store *store, Token token);
