/* The firing rule, written once: how each part of a net becomes instructions. */
#pragma once

#include "analyzer/effects/effects.h"
#include "engine/lower/crowds.h"
#include "engine/lower/draws.h"
#include "engine/lower/moves.h"
#include "engine/lower/routing.h"
#include "engine/lower/stores.h"
#include "engine/lower/trailers.h"
#include "engine/program/questions.h"

/* What the program keeps for one element. */
typedef struct {
    Store store;
    Search **searches; /* by `from` arc */
    Search *until;
    Matching *matching;
    int32_t slot;      /* its timer */
    Word timing;       /* whether an `after` timer runs, or the rate at which a timer was drawn */
    Signal drop_check; /* wakes the check that drops an `after` timer, if that listens only once it has run */
    bool single;       /* an activity that holds its one token in plain words, not in a schedule */
    Word stays;        /* the tokens whose delays run; 0 where they are only counted */
    uint32_t seats;    /* if those have any, each with a timer from `slot` on */
    int32_t format;
    const Trail *trail; /* if it has one, its stays are in a dated ring */
    Word pause;
    Word delay_record;
    bool is_passage;         /* a position that tokens are expected to leave in the instant in which they come */
    const Expression *count; /* of a crowded position */
    VECTOR(Selector *) announcers;
    Keys *cells;     /* of an array */
    Word amounts[2]; /* while one event is lowered: the tokens that it takes from here and puts here */
    int32_t arcs;    /* while its routes are found: how many arcs lead here */
} Plan;

struct Lowering {
    Emitter emitter;
    const Net *net;
    LoweringOptions options;
    bool is_listed; /* its tokens can be listed, for the debugger or for a proof that a state recurs */
    bool draws;     /* whether anything in the net is random */
    const Uses *uses;
    const bool *flow_inputs;
    Plan *plans; /* by element id */
    GHashTable *streams, *locals, *tables, *mean_times;
    GHashTable *choices;         /* of marks.c; null unless the program is for checking */
    const struct Firing *firing; /* whose tokens `taken` reads */
    Token token;                 /* what attributes refer to */
    Arcs token_sources;          /* while a test reads that token: where another could come from */
    Selectors *selectors;
    Trails trails;
    struct Deliveries *deliveries; /* Null if there are none */
    Word now;                      /* what `now` refers to */
    const Element *event;          /* whose statements are being lowered */
    bool is_acting;                /* in statements or a delay, but not in a comparison or an `observe` */
    Word grid_time, begun;
    Signal flow_signal;
    struct Inquiring *inquiring; /* while an inquiry is lowered */
    bool omits_statements;
    struct Supplier *supplier; /* while fragments are lowered */
    const Expression *unfit;   /* the first draw that a program which asks questions cannot make */
};

static inline Plan *plan_of(const Lowering *lowering, const Element *element) { return &lowering->plans[element->id]; }
static inline Word count_of(const Lowering *lowering, const Element *element) {
    return lowering->emitter.program->counts[element->id];
}

/* lower.c */
/* With a program of its own, and no state yet for any element. */
Lowering lowering_start(const Net *net, LoweringOptions options, Arena *scratch);
void plan_register(Lowering *lowering, const Element *variable);
void plan_event(Lowering *lowering, const Element *event);
/* The checks that put the initial tokens in place. */
void lower_beginning(Lowering *lowering, Elements events);

/* expressions.c */
Word lower_value(Lowering *lowering, const Expression *expression);
/* Jumps if the condition's value is `when`, and else goes on. */
void lower_branch(Lowering *lowering, const Expression *condition, bool when, Label target);
/* An int that sorts and compares as the value does. */
Word lower_key(Lowering *lowering, const Expression *expression);
Word declare_local(Lowering *lowering, const Local *local);

/* indexing.c */
/* The first of the words that hold a table whose depth is 1. */
Word table_values(Lowering *lowering, const Table *table);
Word lower_lookup(Lowering *lowering, const Expression *lookup);
Word lower_select(Lowering *lowering, const Expression *select);
Word lower_extreme_index(Lowering *lowering, const Expression *extreme);
/* Jumps to the target with that index, which is in range. */
void emit_switch(Emitter *emitter, Word index, const Label *targets, uint32_t count);

/* tables.c: the formula's value, if it can be looked up; else 0. */
Word lower_from_table(Lowering *lowering, const Expression *formula);

/* statements.c: these change the working token. */
void lower_statements(Lowering *lowering, Block block);

/* listeners.c */
/* Whether nothing but its `when` can keep the event from taking each token that comes to its one position. */
bool never_waits(const Element *event);
/* Finds the crowded elements and the passages. */
void plan_listening(Lowering *lowering);
/* The two ends of every wake that is not of an arc. `index` is that of the cell, if an array is written. */
void listen_to_read(Lowering *lowering, Effect read);
void raise_write(Lowering *lowering, Effect write, Word index);

/* enabling.c */
typedef struct Firing {
    const Element *event;
    Token working;
    Arcs sources;  /* where that may come from */
    Token *picked; /* by `from` arc, where it searches */
    Routes from, to;
    Load *taken, *put; /* by route */
    Word weight;
} Firing;

static inline bool is_fixed_weight(const Expression *weight) {
    return is_constant(weight) && weight->value.real > 0 && weight->value.real < 1e300;
}

/* With gates written out, except for an inquiry, which names them. */
Expressions conjuncts_of(const Lowering *lowering, const Expression *condition);
/* That of a transition or a start. */
Test whole_test(const Lowering *lowering, const Element *event);
void test_server(Lowering *lowering, const Element *activity, CountTests *counts);
Word lower_arc_count(Lowering *lowering, const Expression *count);
Token taken_token(Lowering *lowering, const Element *position);
/* These jump to `disabled` if the test fails. */
Firing lower_test(Lowering *lowering, const Element *event, Label disabled);
/* For a test that the firing rule might not make yet, so that a fault is none: it jumps to `failed`, or if that is 0,
 * goes on as if the test had passed. */
Firing lower_early_test(Lowering *lowering, const Test *test, Label disabled, Label failed);
/* The test of room for the working token. */
void lower_room(Lowering *lowering, Firing *firing, Arcs to, Label full);

/* That of a finish, with room in `to`. */
Firing lower_finish_test(Lowering *lowering, const Element *activity, Arcs to, Label blocked);
/* After the test of a transition with a rate: its value, unless that is 0. */
Word lower_rate(Lowering *lowering, const Firing *firing, Label disabled);

/* inquiries.c: while no inquiry is lowered, the first three add nothing to a test. */
/* Where to jump for that reason, in order to go on at `then`. */
Label hindered(Lowering *lowering, Hindrance hindrance, Label then);
/* Jumps if any hindrance has been found. */
void leave_if_hindered(Lowering *lowering, Label target);
void note_tokens(Lowering *lowering, const Firing *firing);
/* For an inquiry, which goes on past a count that is short. */
void note_shortage(Lowering *lowering, Hindrance hindrance, Word have, Word need);
void lower_inquiries(Lowering *lowering, Elements events);

/* firing.c */
void lower_effect(Lowering *lowering, const Firing *firing);
/* The rest of a finish once its token is out of the activity's stores. */
void lower_finish(Lowering *lowering, const Firing *firing);

/* seating.c */
/* After the words of a pause: when the token of a single server is due, on its own clock. */
enum { SINGLE_DUE = PAUSE_WORDS };

/* Gives every timed event its timers, in order. */
void plan_slots(Lowering *lowering, Elements events);
void plan_stays(Lowering *lowering, const Element *activity);
uint32_t stay_width(const Plan *plan);

/* activities.c */
/* The first thing that an item does. */
void end_timer(Lowering *lowering, const Plan *plan);
Word lower_stay_due(Lowering *lowering, const Element *activity);
/* Starts the stay of the working token. */
void lower_stay(Lowering *lowering, const Element *activity, Word due);
bool finishes_on_ripening(const Lowering *lowering, const Element *activity);
void lower_ripening(Lowering *lowering, const Element *activity);
void lower_finish_check(Lowering *lowering, const Parting *parting);
void lower_pause_check(Lowering *lowering, const Element *activity);

/* sweeps.c */
void plan_trails(Lowering *lowering);
bool is_swept(const Lowering *lowering, const Channel *watch);
void lower_trailing_stay(Lowering *lowering, const Plan *plan, Word due);
void lower_sweeps(Lowering *lowering);

/* untimed.c */
/* After a firing: an exit for when one of the counts is short, and one that has the check look again. */
void lower_exits(Lowering *lowering, CountTests *counts, Opcode when_short, Opcode again);
void end_guarded_check(Lowering *lowering, Guard *guard, Label asleep, Label disabled);
void lower_untimed_checks(Lowering *lowering, Elements events);

/* timed.c */
void lower_timer_drop(Lowering *lowering, const Element *transition);
void lower_timer_start(Lowering *lowering, const Element *transition);
void lower_timed_firing(Lowering *lowering, const Element *transition);

/* continuous.c */
void lower_integration(Lowering *lowering);
void lower_grid_check(Lowering *lowering);
void advance_flows(Lowering *lowering);

/* channels.c */
void plan_channels(Lowering *lowering);
void lower_observation(Lowering *lowering, const Channel *channel, Word value);
void lower_output(Lowering *lowering, const Channel *channel, Token token);
/* Makes an entry if the value has changed. */
void lower_watch_entry(Lowering *lowering, const Channel *channel);
void lower_watch(Lowering *lowering, const Channel *channel);
void lower_trace(Lowering *lowering, const Element *event, bool start);

/* marks.c */
void plan_marks(Lowering *lowering);
/* For the event in hand. */
void lower_mark(Lowering *lowering, const char *suffix, uint32_t line);
/* Whether the outcomes of this `if`, `min` or `max` are marked. */
bool has_marks(const Lowering *lowering, const Expression *node);
/* Marks its first or second outcome, if the word `happens` is 1. */
void lower_outcome_mark(Lowering *lowering, const Expression *node, bool is_second, Word happens);

/* moves.c */
typedef struct {
    Lowering lowering;
    MoveWords words;
    uint32_t places;
    Arena *arena; /* owns the program and the tables */
} Mover;

/* With no marking yet. */
Mover mover_start(const Net *net, LoweringOptions options, Arena *arena, Arena *scratch);
void lower_move(Mover *mover, LoweredMove *move, Phase phase);

/* jumps.c */
/* That of a delay which is exponential with a constant mean; else 0. */
double lone_rate(const Element *event);
bool draws_from_copy(const Element *element);

/* fragments.c */
Word lower_supplied_draw(Lowering *lowering, const Expression *draw);

/* questions.c */
Word lower_question(Lowering *lowering, Question question, const Word *arguments, uint32_t count);
#define ASK(lowering, question, ...) \
    lower_question(lowering, question, (const Word[]){__VA_ARGS__}, G_N_ELEMENTS(((const Word[]){__VA_ARGS__})))

/* How tokens join a list. */
typedef struct {
    Word list;
    Attributes stored;
    ListOrder order;
    Word key;
} Listing;

void put_in_list(Lowering *lowering, Listing listing, Token token);
/* A token of the run with that number. Jumps to `none` if there is no such run, which may be 0 if there is. */
Token listed_token(Lowering *lowering, const Store *store, Word run, Label none);
Word lower_asked_draw(Lowering *lowering, const Expression *draw, const Word *parameters);
/* A time in model units. */
Word lower_real(Lowering *lowering, const Expression *number);
/* The plan of the event's delay. */
Word lower_plan(Lowering *lowering, const Element *event);
