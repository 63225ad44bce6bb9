#include "engine/markov/dynamics.h"

#include <assert.h>

/* A cascade that is this long is broken up into states, so that an endless one shows as a loop. */
enum { LONGEST_CASCADE = 1000 };
/* Code that draws in a loop may have no last way. */
enum { MOST_WAYS = 1000000, MOST_FORKS = 1000 };

/* ---- Setting up ---- */

static Action action_of(Dynamics *dynamics, LoweredEvent *lowered, Phase phase) {
    Action action = {lowered, takes_tokens(phase) ? &lowered->taking : &lowered->finishing,
                     .may_fork = lowered->may_fork[phase.start]};
    if (!lowered->omits_statements[phase.start]) return action;

    EACH (statement, *phase_block(phase)) {
        double value = value_as_real(statement.value->value, statement.value->type, dynamics->net->resolution);
        PUSH(dynamics->arena, action.yields, yield_of(dynamics, statement.channel->id, value));
    }
    return action;
}

static uint32_t choice_of(GHashTable *choices, Arena *arena, const Element *event) {
    if (!event->weight) return 0;

    char *name = arena_printf(arena, "%" G_GINT64_FORMAT " %s", event_priority(event), event->group);
    if (!g_hash_table_contains(choices, name))
        g_hash_table_insert(choices, name, GUINT_TO_POINTER(g_hash_table_size(choices) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(choices, name));
}

static void list_actions(Dynamics *dynamics) {
    Arena *arena = dynamics->arena;
    GHashTable *choices = arena_name_table(arena);
    EACH_AT (lowered, dynamics->lowered.events) {
        Element *event = (Element *)lowered->event;
        Action action = action_of(dynamics, lowered, taking_phase(event));
        action.choice = choice_of(choices, arena, event);

        if (event->kind == ELEMENT_ACTIVITY)
            PUSH(arena, dynamics->untimed, action_of(dynamics, lowered, putting_phase(event)));
        if (!is_timed_transition(event)) PUSH(arena, dynamics->untimed, action);
        if (is_timed_transition(event) || event->kind == ELEMENT_ACTIVITY) PUSH(arena, dynamics->timed, action);
        if (lowered->plan) PUSH(arena, dynamics->timers, action);
    }
}

Dynamics *dynamics_new(const Net *net, const LanSolveOptions *options, Arena *arena, LanError **error) {
    Dynamics *dynamics = NEW(arena, Dynamics);
    *dynamics = (Dynamics){.arena = arena,
                           .net = net,
                           .lists = lists_new(arena),
                           .plans = dictionary_new(arena, PHASE_WORDS),
                           .kinds = dictionary_new(arena, YIELD_WORDS),
                           .forks = {arena}};
    if (!lower_jumps(net, arena, &dynamics->lowered, error)) return nullptr;

    LanEngineOptions engine = {.plugins = options->plugins, .plugin_count = options->plugin_count};
    const Plugins *plugins = plugins_load(arena, net, &engine, error);
    if (!plugins) return nullptr;

    MoveRunner *runner = &dynamics->runner;
    runner_start(runner, dynamics->lowered.words, plugins, arena);
    runner->machine->answer = answer_question;
    runner->error = error;
    dynamics->start = arena_duplicate(arena, runner->marking, dynamics->lowered.cells * sizeof(Value));

    yield_of(dynamics, UINT32_MAX, 0); /* YIELD_CUT */
    list_actions(dynamics);
    dynamics->is_quiet = !dynamics->untimed.count && !dynamics->timers.count && !net->stops.count;
    return dynamics;
}

/* ---- Steps that take no time ---- */

static Value *word_at(const Dynamics *dynamics, Word word) { return dynamics->runner.machine->words + word; }

static bool holds(Dynamics *dynamics, uint32_t routine) {
    return run_lowered(&dynamics->runner, ROUTINE_ITEM, routine) && word_at(dynamics, dynamics->lowered.truth)->integer;
}

static bool is_paused(Dynamics *dynamics, const LoweredEvent *activity) {
    return activity->event->pause && holds(dynamics, activity->pause_routine);
}

static const List *stays_of(const Dynamics *dynamics, const LoweredEvent *lowered) {
    return list_at(&dynamics->lists, lowered->stays ? word_at(dynamics, lowered->stays)->bits : 0);
}

static void fire(Dynamics *dynamics, const Action *action) {
    const LoweredEvent *lowered = action->lowered;
    dynamics->acting = lowered->event;
    if (lowered->plan) word_at(dynamics, lowered->plan)->bits = PLAN_NONE;
    if (!fire_move(&dynamics->runner, action->move))
        fail(dynamics->runner.error, lowered->event->location, "%s", fault_text(FAULT_OVERFLOW));
    EACH (yield, action->yields) PUSH(dynamics->arena, dynamics->yields, yield);

    EACH_AT (timer, dynamics->timers) {
        Value *plan = word_at(dynamics, timer->lowered->plan);
        if (plan->bits != PLAN_NONE && !is_move_enabled(&dynamics->runner, timer->move)) plan->bits = PLAN_NONE;
    }
}

/* `run` is null where the activity only counts its stays. */
static void ripen(Dynamics *dynamics, const LoweredEvent *activity, const Value *run) {
    for (uint32_t i = RUN_VALUES; run && i < activity->width; i++)
        *word_at(dynamics, dynamics->lowered.ripening + i - RUN_VALUES) = run[i];
    run_lowered(&dynamics->runner, ROUTINE_ITEM, activity->routine);
}

typedef struct {
    enum { STEP_NONE, STEP_STOP, STEP_CHOOSE, STEP_FIRE, STEP_START_TIMER, STEP_RIPEN } kind;
    const Action *action;
} NextStep;

/* Lists the enabled members of the choice that this one is the first of. */
static NextStep choice_from(Dynamics *dynamics, const Action *first) {
    const Action *end = dynamics->untimed.items + dynamics->untimed.count;
    dynamics->rivals.count = dynamics->weights.count = 0;
    for (const Action *action = first; action < end; action++) {
        if (action->choice != first->choice) continue;
        if (action != first && !is_move_enabled(&dynamics->runner, action->move)) continue;

        PUSH(dynamics->arena, dynamics->rivals, (uint32_t)(action - dynamics->untimed.items));
        PUSH(dynamics->arena, dynamics->weights, (Value){.real = action->move->intensity});
    }
    return (NextStep){dynamics->rivals.count > 1 ? STEP_CHOOSE : STEP_FIRE, first};
}

/* A delay of zero ends when the net is at rest. Those stays come first in their list. */
static NextStep due_item(Dynamics *dynamics) {
    EACH_AT (action, dynamics->timed) {
        const LoweredEvent *lowered = action->lowered;
        if (lowered->plan && word_at(dynamics, lowered->plan)->bits == PLAN_DUE) return (NextStep){STEP_FIRE, action};

        const List *stays = stays_of(dynamics, lowered);
        if (stays->runs && run_at(stays, 0)[RUN_KEY].bits == PLAN_DUE && !is_paused(dynamics, lowered))
            return (NextStep){STEP_RIPEN, action};
    }
    return (NextStep){STEP_NONE};
}

static NextStep next_step(Dynamics *dynamics) {
    if (dynamics->is_quiet) return (NextStep){STEP_NONE};

    EACH_AT (action, dynamics->untimed)
        if (is_move_enabled(&dynamics->runner, action->move))
            return action->choice ? choice_from(dynamics, action) : (NextStep){STEP_FIRE, action};
    if (dynamics->net->stops.count && holds(dynamics, dynamics->lowered.stop_routine)) return (NextStep){STEP_STOP};

    EACH_AT (timer, dynamics->timers)
        if (word_at(dynamics, timer->lowered->plan)->bits == PLAN_NONE &&
            is_move_enabled(&dynamics->runner, timer->move))
            return (NextStep){STEP_START_TIMER, timer};
    return due_item(dynamics);
}

static bool is_certain(NextStep step) {
    if (step.kind == STEP_START_TIMER) return !step.action->lowered->may_fork[true];
    return step.kind == STEP_RIPEN || (step.kind == STEP_FIRE && !step.action->may_fork);
}

static void take_step(Dynamics *dynamics, NextStep step) {
    assert(step.action);
    const LoweredEvent *lowered = step.action->lowered;
    dynamics->acting = lowered->event;
    if (step.kind == STEP_FIRE) fire(dynamics, step.action);
    else if (step.kind == STEP_START_TIMER) run_lowered(&dynamics->runner, ROUTINE_ITEM, lowered->routine);
    else if (step.kind == STEP_CHOOSE) {
        uint32_t winner = fork_by_weight(&dynamics->forks, dynamics->weights.items, dynamics->weights.count);
        fire(dynamics, &dynamics->untimed.items[dynamics->rivals.items[winner]]);
    } else {
        const List *stays = stays_of(dynamics, lowered);
        word_at(dynamics, lowered->stays)->bits = list_without(&dynamics->lists, stays, 0);
        ripen(dynamics, lowered, run_at(stays, 0));
    }
}

static void settle(Dynamics *dynamics) {
    for (int steps = 0; steps < LONGEST_CASCADE && !*dynamics->runner.error; steps++) {
        NextStep step = next_step(dynamics);
        if (!is_certain(step)) return;
        take_step(dynamics, step);
    }
}

/* ---- Outcomes ---- */

/* What happens first, on each way out of a state. */
typedef struct {
    enum { AT_START, AT_ONCE, IN_TIME } kind;
    const Action *action;
    uint32_t run; /* of an activity's stays */
    double weight;
} Departure;

static const uint64_t *phase_of(const Dynamics *dynamics, uint64_t plan) {
    return row_set_row(dynamics->plans, (uint32_t)plan - FIRST_PLAN);
}

static double rate_of_plan(const Dynamics *dynamics, uint64_t plan) {
    return plan < FIRST_PLAN ? 0 : (Value){.bits = phase_of(dynamics, plan)[PHASE_RATE]}.real;
}

static void end_phase_of_stay(Dynamics *dynamics, const LoweredEvent *activity, uint32_t index) {
    Lists *lists = &dynamics->lists;
    const List *stays = stays_of(dynamics, activity);
    const Value *run = run_at(stays, index);
    Value *number = word_at(dynamics, activity->stays),
          next = {.bits = phase_of(dynamics, run[RUN_KEY].bits)[PHASE_NEXT]};
    number->bits = list_without(lists, stays, index);
    if (next.bits == PLAN_DUE) return ripen(dynamics, activity, run);

    dynamics->run.count = 0;
    PUSH(dynamics->arena, dynamics->run, (Value){1});
    PUSH(dynamics->arena, dynamics->run, next);
    for (uint32_t i = RUN_VALUES; i < activity->width; i++) PUSH(dynamics->arena, dynamics->run, run[i]);
    number->bits = list_with(lists, list_at(lists, number->bits), LIST_OF_STAYS, activity->width, dynamics->run.items);
}

static void end_phase(Dynamics *dynamics, Departure departure) {
    const LoweredEvent *lowered = departure.action->lowered;
    Value *plan = word_at(dynamics, lowered->plan);
    if (lowered->plan) plan->bits = phase_of(dynamics, plan->bits)[PHASE_NEXT];
    else if (lowered->stays) end_phase_of_stay(dynamics, lowered, departure.run);
    else if (lowered->count) ripen(dynamics, lowered, nullptr);
    else fire(dynamics, departure.action);
}

static void depart(Dynamics *dynamics, Departure departure) {
    if (departure.kind == IN_TIME) end_phase(dynamics, departure);
    else if (departure.kind == AT_ONCE) take_step(dynamics, next_step(dynamics));
    else
        for (uint32_t check = 0; check < dynamics->lowered.words.program->last_setup; check++)
            run_lowered(&dynamics->runner, ROUTINE_CHECK, check);
}

static void take_in_hand(Dynamics *dynamics, const Value *cells) {
    memcpy(dynamics->runner.marking, cells, dynamics->lowered.cells * sizeof(Value));
}

/* The state is in hand before and after. */
static void follow_ways(Dynamics *dynamics, const Value *cells, Departure departure, const Traveller *traveller) {
    LanError **error = dynamics->runner.error;
    const Element *event = departure.action ? departure.action->lowered->event : nullptr;
    uint32_t ways = 0;
    begin_ways(&dynamics->forks);
    do {
        dynamics->yields.count = 0;
        dynamics->acting = nullptr;
        depart(dynamics, departure);
        settle(dynamics);
        if (++ways > MOST_WAYS || dynamics->forks.way.count > MOST_FORKS)
            fail(error, event ? event->location : dynamics->net->location,
                 "the draws here can go too many ways\ndraw less often in one firing, or simulate the net with `run`");
        if (*error) return;

        traveller->arrive(traveller->context,
                          &(Outcome){event, departure.kind == IN_TIME, departure.weight * dynamics->forks.chance,
                                     .yields = dynamics->yields});
        take_in_hand(dynamics, cells);
    } while (next_way(&dynamics->forks));
}

static double transition_rate(Dynamics *dynamics, const Action *action) {
    const LoweredEvent *lowered = action->lowered;
    if (lowered->plan) return rate_of_plan(dynamics, word_at(dynamics, lowered->plan)->bits);
    if (!is_move_enabled(&dynamics->runner, action->move)) return 0;

    double rate = lowered->rate > 0 ? lowered->rate : action->move->intensity;
    if (!(rate > 0 && rate < INFINITY))
        return fail(dynamics->runner.error, lowered->event->location, "%s", fault_text(FAULT_RATE));
    return rate;
}

/* These return whether anything can happen. */
static bool follow_transition(Dynamics *dynamics, const Value *cells, const Action *action,
                              const Traveller *traveller) {
    double rate = transition_rate(dynamics, action);
    if (rate == 0) return false;

    if (traveller->takes_shortcuts && dynamics->is_quiet && !action->move->varies)
        traveller->arrive(traveller->context,
                          &(Outcome){action->lowered->event, true, rate, action->move, action->yields});
    else follow_ways(dynamics, cells, (Departure){IN_TIME, action, 0, rate}, traveller);
    return true;
}

static bool follow_activity(Dynamics *dynamics, const Value *cells, const Action *action, const Traveller *traveller) {
    const LoweredEvent *activity = action->lowered;
    int64_t running = word_at(dynamics, activity->count)->integer - word_at(dynamics, activity->ripe)->integer;
    if (!running || is_paused(dynamics, activity)) return false;

    const List *stays = stays_of(dynamics, activity);
    bool can_happen = false;
    for (uint32_t run = 0; run < MAX(stays->runs, 1); run++) {
        double rate = stays->runs ? rate_of_plan(dynamics, run_at(stays, run)[RUN_KEY].bits) : activity->rate;
        int64_t copies = stays->runs ? run_at(stays, run)[RUN_COPIES].integer : running;
        if (rate > 0) follow_ways(dynamics, cells, (Departure){IN_TIME, action, run, rate * (double)copies}, traveller);
        can_happen |= rate > 0;
    }
    return can_happen;
}

unsigned follow_outcomes(Dynamics *dynamics, const Value *cells, const Traveller *traveller) {
    take_in_hand(dynamics, cells ? cells : dynamics->start);
    if (!cells) {
        follow_ways(dynamics, dynamics->start, (Departure){AT_START, .weight = 1}, traveller);
        return 0;
    }

    NextStep step = next_step(dynamics);
    if (step.kind == STEP_STOP) return STATE_IS_STOPPED;
    if (step.kind != STEP_NONE) {
        follow_ways(dynamics, cells, (Departure){AT_ONCE, step.action, .weight = 1}, traveller);
        return STATE_VANISHES;
    }

    bool can_happen = false;
    EACH_AT (action, dynamics->timed)
        can_happen |= action->lowered->count ? follow_activity(dynamics, cells, action, traveller)
                                             : follow_transition(dynamics, cells, action, traveller);
    return can_happen ? 0 : STATE_IS_DEAD;
}

const Value *watched_values(Dynamics *dynamics) {
    run_lowered(&dynamics->runner, ROUTINE_ITEM, dynamics->lowered.watch_routine);
    return word_at(dynamics, dynamics->lowered.watched);
}
