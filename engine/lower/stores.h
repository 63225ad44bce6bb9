/* Keeping tokens and finding them. */
#pragma once

#include "analyzer/effects/liveness.h"
#include "engine/lower/emit.h"

typedef struct Lowering Lowering;

/* A token in temporaries. An attribute that nothing will read may be left as zero. */
typedef struct {
    Word *values; /* by attribute index */
    Word row;     /* where it is, if it comes from a STORE_INDEX or a STORE_LIST */
} Token;

typedef enum {
    STORE_SINK,    /* an output */
    STORE_COUNTER, /* tokens that nothing tells apart */
    STORE_CELL,    /* at most one token */
    STORE_PASSAGE, /* a cell for the first token, and a ring for the rare others */
    STORE_RING,
    STORE_INDEX,
    STORE_LIST, /* in a program that asks questions */
} StoreKind;

typedef struct View View;

/* The tokens of a position, or the ripe ones of an activity. */
typedef struct {
    StoreKind kind;
    const Element *owner;
    Attributes stored;
    Word header; /* the count comes first */
    Word pool, serial, list;
    VECTOR(View *) views;
} Store;

static inline const Expression *store_key(const Store *store) {
    return is_position(store->owner) ? store->owner->key : nullptr;
}

static inline bool store_is_lifo(const Store *store) { return is_position(store->owner) && store->owner->lifo; }

/* How a `where` or an `until` finds its token. */
typedef struct Search Search;
/* How a `match` finds its tokens. */
typedef struct Matching Matching;

static inline Attributes all_attributes(const Net *net) {
    return (Attributes){net->attributes.items, net->attributes.count, 0};
}

/* stores.c */
Token blank_token(Lowering *lowering);
void plan_store(Lowering *lowering, const Element *owner, const AttributeSet *live, bool searched);
/* `row` points at a row; or, if the offset is IN_WORDS, is the first of some adjacent words. */
enum { IN_WORDS = -1 };
Token load_token(Lowering *lowering, Attributes attributes, Word row, int32_t offset);
void save_token(Lowering *lowering, Attributes attributes, Token token, Word row, int32_t offset);
/* The store is not empty. */
Token store_first(Lowering *lowering, const Store *store);
Token store_first_or_blank(Lowering *lowering, const Store *store);
void store_put(Lowering *lowering, const Store *store, Token token, Word copies);
void store_take(Lowering *lowering, const Store *store, Word count);
/* Takes a token that store_first or a search gave. */
void store_remove(Lowering *lowering, const Store *store, Token token);

/* views.c */
Matching *plan_matching(Lowering *lowering, const Element *event);

/* searches.c */
Search *plan_search(Lowering *lowering, Store *store, const Expression *condition);
/* Both jump to `none` if there is nothing to take. The store of a search is not empty. */
Token lower_search(Lowering *lowering, const Search *search, Label none);
void lower_matching(Lowering *lowering, const Element *event, Token *tokens, Label none);
