/* The firing rule, written once: how each part of a net becomes instructions. */
#pragma once

#include "analyzer/liveness.h"
#include "engine/lower/emit.h"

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

/* What the program keeps for one element. */
typedef struct {
    Store store;
    Search **searches; /* by `from` arc */
    Search *until;
    Matching *matching;
    int32_t slot;      /* its timer */
    Word timing;       /* whether an `after` timer runs, or the rate at which a timer was drawn */
    Signal drop_alarm; /* wakes the check that drops an `after` timer, if that depends on the clock */
    bool single;       /* an activity that holds its one token in plain words, not in a schedule */
    Word stays;        /* the tokens whose delays run */
    Word pause;
    Word delay_record;
    Word amounts[2]; /* while one event is lowered: the tokens that it takes from here and puts here */
} Plan;

typedef struct {
    Word header, grain;
    BlockKind block;
    uint32_t draws;
} StreamPlan;

typedef struct {
    Emitter emitter;
    const Net *net;
    LoweringOptions options;
    const Uses *uses;
    const bool *flow_inputs;
    Plan *plans; /* by element id */
    GHashTable *streams, *locals;
    Token token;          /* what attributes refer to */
    Word now;             /* what `now` refers to */
    const Element *event; /* whose statements are being lowered */
    Word grid_time, begun;
    Signal flow_signal;
} Lowering;

static inline Plan *plan_of(const Lowering *lowering, const Element *element) { return &lowering->plans[element->id]; }
static inline Word count_of(const Lowering *lowering, const Element *element) {
    return lowering->emitter.program->counts[element->id];
}

/* expressions.c */
Word lower_value(Lowering *lowering, const Expression *expression);
/* Jumps if the condition's value is `when`, and else goes on. */
void lower_branch(Lowering *lowering, const Expression *condition, bool when, Label target);
/* An int that sorts and compares as the value does. */
Word lower_key(Lowering *lowering, const Expression *expression);
Word lower_local(Lowering *lowering, const Local *local);

/* draws.c */
void plan_streams(Lowering *lowering);
Word lower_draw(Lowering *lowering, const Expression *draw);
/* An exponential draw of a constant mean as a time, if its stream can make it so; else 0. */
Word lower_drawn_time(Lowering *lowering, const Expression *draw);
Word lower_standard_exponential(Lowering *lowering, const char *stream);
/* Jumps to one of the targets, by weight. Where `contenders` is a word that holds 1, nothing is drawn. */
void lower_choice(Lowering *lowering, const char *stream, const Word *weights, const Label *targets, uint32_t count,
                  Word contenders);
/* A point below the total weight, drawn unless there is just one contender. */
Word lower_point(Lowering *lowering, const char *stream, Word total, Word contenders);
/* The time at which the element's delay ends, counted from `start`. */
Word lower_due(Lowering *lowering, const Element *event, Word start);

/* statements.c: these change the working token. */
void lower_statements(Lowering *lowering, Block block);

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

/* firing.c */
typedef struct {
    const Element *event;
    Token working;
    Token *picked;     /* by `from` arc, where it searches */
    Word *taken, *put; /* by arc */
    Word weight;
} Firing;

/* The test of a transition or a start; jumps to `disabled` if it fails. */
Firing lower_test(Lowering *lowering, const Element *event, Label disabled);
/* Its effect. */
void lower_effect(Lowering *lowering, const Firing *firing);
/* The test of room in the `to` positions, and the rest of a finish once its token is out of the activity's stores. */
void lower_room(Lowering *lowering, Firing *firing, Label full);
void lower_finish(Lowering *lowering, const Firing *firing);

/* activities.c */
void plan_stays(Lowering *lowering, const Element *activity);
Word lower_stay_due(Lowering *lowering, const Element *activity);
/* Starts the stay of the working token. */
void lower_stay(Lowering *lowering, const Element *activity, Word due);
bool finishes_on_ripening(const Lowering *lowering, const Element *activity);
void lower_ripening(Lowering *lowering, const Element *activity);
void lower_finish_check(Lowering *lowering, const Element *activity);
void lower_pause_check(Lowering *lowering, const Element *activity);

/* untimed.c */
void lower_untimed_checks(Lowering *lowering, Elements events);

/* ballots.c: the checks of a large group whose members follow each other in order. */
void lower_ballot(Lowering *lowering, Elements members);

/* timed.c */
void lower_timer_drop(Lowering *lowering, const Element *transition);
void lower_timer_start(Lowering *lowering, const Element *transition);
void lower_timed_firing(Lowering *lowering, const Element *transition);

/* flows.c */
void lower_integration(Lowering *lowering);
void lower_grid_check(Lowering *lowering);
void advance_flows(Lowering *lowering);

/* channels.c */
void plan_channels(Lowering *lowering);
void lower_observation(Lowering *lowering, const Channel *channel, Word value);
void lower_output(Lowering *lowering, const Channel *channel, Token token);
void lower_watch(Lowering *lowering, const Channel *channel);
void lower_trace(Lowering *lowering, const Element *event, bool start);
void lower_mark(Lowering *lowering, const char *suffix, uint32_t line);
