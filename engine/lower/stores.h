/* Keeping tokens and finding them. */
#pragma once

#include "analyzer/liveness.h"
#include "engine/lower/emit.h"

typedef struct Lowering Lowering;

/* A token in temporaries. An attribute that nothing will read may be left as zero. */
typedef struct {
    Word *values;     /* by attribute index */
    Word key, serial; /* its place in an index */
} Token;

typedef enum {
    STORE_SINK,    /* an output */
    STORE_COUNTER, /* tokens that nothing tells apart */
    STORE_CELL,    /* at most one token */
    STORE_RING,
    STORE_INDEX,
} StoreKind;

typedef struct View View;

/* The tokens of a position, or the ripe ones of an activity. */
typedef struct {
    StoreKind kind;
    const Element *owner;
    Attributes stored;
    Word header; /* the count comes first */
    Word serial;
    VECTOR(View *) views;
} Store;

/* How a `where` or an `until` finds its token. */
typedef struct Search Search;
/* How a `match` finds its tokens. */
typedef struct Matching Matching;

/* stores.c */
Token blank_token(Lowering *lowering);
void plan_store(Lowering *lowering, const Element *owner, const AttributeSet *live, bool searched);
/* `row` points at a row; or, if the offset is IN_WORDS, is the first of some adjacent words. */
enum { IN_WORDS = -1 };
Token load_token(Lowering *lowering, Attributes attributes, Word row, int32_t offset);
void save_token(Lowering *lowering, Attributes attributes, Token token, Word row, int32_t offset);
Token load_indexed_token(Lowering *lowering, const Store *store, Word row);
/* The store is not empty. */
Token store_first(Lowering *lowering, const Store *store);
Token store_first_or_blank(Lowering *lowering, const Store *store);
void store_put(Lowering *lowering, const Store *store, Token token, Word copies);
void store_take(Lowering *lowering, const Store *store, Word count);
/* Takes a token that store_first or a search gave. */
void store_remove(Lowering *lowering, const Store *store, Token token);
void set_probe(Lowering *lowering, Word index, Word group, Word key, Word serial);

/* searches.c */
Search *plan_search(Lowering *lowering, Store *store, const Expression *condition);
Matching *plan_matching(Lowering *lowering, const Element *event);
/* Both jump to `none` if there is nothing to take. The stores are not empty. */
Token lower_search(Lowering *lowering, const Search *search, Label none);
void lower_matching(Lowering *lowering, const Matching *matching, Token *tokens, Label none);
void view_put(Lowering *lowering, const View *view, Token token);
void view_remove(Lowering *lowering, const View *view, Token token);
