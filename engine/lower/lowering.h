/* The firing rule, written once: how each part of a net becomes instructions. */
#pragma once

#include "engine/lower/draws.h"
#include "engine/lower/stores.h"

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
    int32_t seating;   /* the format of those, if they have seats and not just a schedule */
    Word pause;
    Word delay_record;
    Word amounts[2]; /* while one event is lowered: the tokens that it takes from here and puts here */
} Plan;

struct Lowering {
    Emitter emitter;
    const Net *net;
    LoweringOptions options;
    bool draws; /* whether anything in the net is random */
    const Uses *uses;
    const bool *flow_inputs;
    Plan *plans; /* by element id */
    GHashTable *streams, *locals;
    Token token;          /* what attributes refer to */
    Word now;             /* what `now` refers to */
    const Element *event; /* whose statements are being lowered */
    Word grid_time, begun;
    Signal flow_signal;
};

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

/* tables.c: the formula's value, if it can be looked up; else 0. */
Word lower_from_table(Lowering *lowering, const Expression *formula);

/* statements.c: these change the working token. */
void lower_statements(Lowering *lowering, Block block);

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
