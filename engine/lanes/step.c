/* A step gives each untimed event one chance, in order. A lane that is then at rest moves on to its next timed event,
 * which for all that have a rate is one race. Any other lane goes on with its instant in the next step. */
#include "engine/lanes/races.h"

enum { MOST_SEATS = 16 };

/* A start, a finish, or an untimed transition. */
typedef struct {
    const Element *event;
    const Fragment *fragment;
    bool has_weight;
    Term passes; /* its test, when that was last looked at */
} Action;

/* The ticks that are left to an `after`, or to the token on one seat of an activity. */
typedef struct {
    const EventFragments *owner;
    uint32_t column;
    Term passes;
    Term left; /* infinite while it does not run */
} Timer;

typedef struct {
    Masker masker;
    Terms *terms;
    VECTOR(Action) actions;
    VECTOR(Timer) timers;
    Term one, infinity;
    Term busy;             /* an event is enabled whose chance has passed */
    const Element *latest; /* whose fragment was masked last, or was unfit. Null for a watch or a `stop` */
} Planner;

static Term *column_value(Planner *planner, uint32_t column) { return &planner->masker.values.items[column]; }

static Tested test_of(Planner *planner, const Element *event, const Fragment *fragment, Term lanes) {
    if (!planner->masker.is_unfit) planner->latest = event;
    return masked_test(&planner->masker, fragment, lanes);
}

static void fire(Planner *planner, const Element *event, const Fragment *fragment, Term lanes) {
    if (!planner->masker.is_unfit) planner->latest = event;
    masked_firing(&planner->masker, fragment, lanes);
}

static void count_firings(Planner *planner, Term lanes) {
    add_to(&planner->masker, column_value(planner, COLUMN_FIRINGS), lanes, planner->one);
}

/* ---- Events that take no time ---- */

/* After each firing, since even a break within an instant loses the timer. */
static void drop_timers(Planner *planner) {
    EACH_AT (timer, planner->timers) {
        const EventFragments *owner = timer->owner;
        if (owner->ripe) continue;

        Term passes = test_of(planner, owner->event, &owner->taking, ALL_LANES).passes;
        if (passes == timer->passes) continue;

        Term *left = column_value(planner, timer->column);
        *left = selection(planner->terms, passes, *left, planner->infinity);
        timer->passes = passes;
    }
}

static bool are_rivals(const Action *a, const Action *b) {
    return a->has_weight && b->has_weight && event_priority(a->event) == event_priority(b->event) &&
           !g_strcmp0(a->event->group, b->event->group);
}

static void fire_action(Planner *planner, const Action *action, Term lanes) {
    fire(planner, action->event, action->fragment, lanes);
}

/* The actions from `first` to `end` are rivals of one another. If one is enabled, later rivals take part too. */
static void give_chance(Planner *planner, uint32_t first, uint32_t end) {
    Terms *terms = planner->terms;
    Term ready = negation(terms, planner->busy), any = NO_LANES;
    Race race = {};
    for (uint32_t i = first; i < planner->actions.count; i++) {
        Action *action = &planner->actions.items[i];
        if (i != first && !are_rivals(&planner->actions.items[first], action)) continue;

        Tested tested = test_of(planner, action->event, action->fragment, i < end ? ready : both(terms, ready, any));
        if (action->has_weight) enter_race(terms, &race, (Racer){action, both(terms, tested.passes, tested.result)});
        if (i < end) any = any_of(terms, any, tested.passes);
        action->passes = tested.passes;
    }

    Term firing = both(terms, ready, any);
    line_up(&planner->masker, &race, firing, INFINITY);
    draw_winners(&planner->masker, &race, firing);
    EACH (racer, race) fire_action(planner, racer.entrant, racer.wins);
    if (!planner->actions.items[first].has_weight) fire_action(planner, &planner->actions.items[first], firing);
    count_firings(planner, firing);
    drop_timers(planner);

    for (uint32_t i = 0; i < end; i++) {
        Action *action = &planner->actions.items[i];
        Term passes = test_of(planner, action->event, action->fragment, firing).passes;
        if (i >= first || passes != action->passes) planner->busy = any_of(terms, planner->busy, passes);
        action->passes = passes;
    }
}

static void plan_untimed(Planner *planner) {
    const Action *actions = planner->actions.items;
    drop_timers(planner);
    for (uint32_t first = 0, end; first < planner->actions.count; first = end) {
        for (end = first + 1; end < planner->actions.count && are_rivals(&actions[first], &actions[end]);) end++;
        give_chance(planner, first, end);
    }
}

/* ---- Time ---- */

static Term unripe_tokens(Planner *planner, const EventFragments *activity) {
    Masker *masker = &planner->masker;
    return term_of(planner->terms, IN_LANES_SUBTRACT, *word_value(masker, activity->count),
                   *word_value(masker, activity->ripe));
}

static Term is_paused(Planner *planner, const EventFragments *owner, Term lanes) {
    return owner->ripe ? test_of(planner, owner->event, &owner->pause, lanes).passes : NO_LANES;
}

static Term timer_is_free(Planner *planner, const Timer *timer) {
    return term_of(planner->terms, IN_LANES_EQUAL, *column_value(planner, timer->column), planner->infinity);
}

/* A token gets its seat only when the net is at rest, which nobody can tell, as its delay reads nothing. */
static Term timer_is_wanted(Planner *planner, const Timer *timer) {
    if (!timer->owner->ripe) return timer->passes;

    Terms *terms = planner->terms;
    Term seated = NO_LANES;
    EACH_AT (seat, planner->timers)
        if (seat->owner == timer->owner)
            add_to(&planner->masker, &seated, negation(terms, timer_is_free(planner, seat)), planner->one);
    return term_of(terms, IN_LANES_LESS, seated, unripe_tokens(planner, timer->owner));
}

/* Returns the ticks to the first that is due. */
static Term start_timers(Planner *planner, Term going) {
    Terms *terms = planner->terms;
    Term soonest = planner->infinity;
    EACH_AT (timer, planner->timers) {
        const EventFragments *owner = timer->owner;
        Term wanted = widened(terms, timer_is_wanted(planner, timer));
        Term starts = both(terms, going, both(terms, wanted, timer_is_free(planner, timer)));
        Term ticks = test_of(planner, owner->event, &owner->delay, starts).result;

        Term *left = column_value(planner, timer->column), started = *left = selection(terms, starts, ticks, *left);
        timer->left = selection(terms, is_paused(planner, owner, going), planner->infinity, started);
        soonest = soonest == planner->infinity ? timer->left : least_of(terms, soonest, timer->left);
    }
    return soonest;
}

static Term rate_of(Planner *planner, const EventFragments *timed, Term going) {
    Terms *terms = planner->terms;
    Term rate = constant_term(terms, timed->rate);
    if (timed->ripe) {
        Term runs = negation(terms, is_paused(planner, timed, going));
        return both(terms, runs, term_of(terms, IN_LANES_MULTIPLY, rate, unripe_tokens(planner, timed)));
    }

    Tested tested = test_of(planner, timed->event, &timed->taking, going);
    if (timed->rate > 0) return both(terms, tested.passes, rate);

    rate = both(terms, without_idle_tests(terms, tested.passes, tested.result), tested.result);
    if (!facts_of(terms, rate)->never_negative)
        require(&planner->masker, going, term_of(terms, IN_LANES_AT_MOST, NO_LANES, rate));
    return rate;
}

/* The ticks until the race is won. */
static Term race_wait(Planner *planner, Race *race, Term going) {
    Terms *terms = planner->terms;
    if (!race->count) return planner->infinity;

    Resolution resolution = planner->masker.fragments->program->net->resolution;
    Term total = line_up(&planner->masker, race, going, highest_rate(resolution));
    Term exponential = new_term(terms, (LaneInstruction){IN_LANES_DRAW, KIND_SINGLE});
    Term at_unit_rate =
        term_of(terms, IN_LANES_MULTIPLY, exponential, constant_term(terms, exact_ticks(1, resolution)));
    Term ticks = term_of(terms, IN_LANES_DIVIDE, at_unit_rate, total);
    return planner->timers.count ? whole_ticks(terms, ticks) : ticks; /* timers must not lose their ties by rounding */
}

static void end_delay(Planner *planner, const EventFragments *timed, Term lanes, Term *transitions) {
    if (timed->ripe) add_to(&planner->masker, word_value(&planner->masker, timed->ripe), lanes, planner->one);
    else fire(planner, timed->event, &timed->taking, lanes);
    if (!timed->ripe) *transitions = any_of(planner->terms, *transitions, lanes);
}

/* Of those that are due together, the first rings in this step. Returns the lanes that move on, but not to a timer. */
static Term ring_timers(Planner *planner, Term moves, Term passed, Term *transitions) {
    Terms *terms = planner->terms;
    EACH (timer, planner->timers) {
        Term rings = both(terms, moves, term_of(terms, IN_LANES_EQUAL, timer.left, passed));
        Term *left = column_value(planner, timer.column);
        Term runs = timer.left == *left ? ALL_LANES : term_of(terms, IN_LANES_EQUAL, timer.left, *left);
        Term rest = term_of(terms, IN_LANES_SUBTRACT, *left, both(terms, runs, passed));
        *left = selection(terms, rings, planner->infinity, rest);

        end_delay(planner, timer.owner, rings, transitions);
        moves = only_one_of(terms, moves, rings);
    }
    return moves;
}

/* A column for the values of a watch. */
static uint32_t watch_column(Planner *planner, Column column) {
    uint32_t number = new_column(&planner->masker, column);
    if (column.kind == KIND_INTEGER)
        *facts_of(planner->terms, *column_value(planner, number)) = (Facts){1, INT32_MAX, true};
    return number;
}

/* `ending` is where the instant is over, and the watch then holds its value for the ticks that pass. */
static void plan_watch(Planner *planner, const Channel *channel, Term ending, Term passed) {
    Masker *masker = &planner->masker;
    Terms *terms = planner->terms;
    Tested watched = test_of(planner, nullptr, &masker->fragments->watches[channel->id], ending);
    Term value = watched.result;
    Facts facts = *facts_of(terms, value);
    masker->is_unfit |= watched.is_real && channel->type != TYPE_REAL;
    if (channel->type == TYPE_REAL && !isfinite(facts.most))
        require(masker, ending, term_of(terms, IN_LANES_EQUAL, value, value));

    Word tally = masker->fragments->program->tallies[channel->id];
    LaneKind kind = kind_of(terms, value) == KIND_INTEGER && facts.never_negative ? KIND_INTEGER : KIND_DOUBLE;
    uint32_t level = watch_column(planner, (Column){COLUMN_LEVEL, kind, tally});
    uint32_t least = watch_column(planner, (Column){COLUMN_REAL, kind, tally + TALLY_LEAST});
    uint32_t most = watch_column(planner, (Column){COLUMN_REAL, kind, tally + TALLY_MOST});
    uint32_t count = new_column(masker, (Column){COLUMN_INCREASE, integer_kind(masker), tally + TALLY_COUNT});
    uint32_t area = new_column(masker, (Column){COLUMN_REAL, KIND_DOUBLE, tally + TALLY_SUM});

    Term *values = masker->values.items;
    add_to(masker, &values[count], both(terms, ending, term_of(terms, IN_LANES_UNEQUAL, value, values[level])),
           planner->one);
    values[level] = selection(terms, ending, value, values[level]);
    values[least] = least_of(terms, values[least], values[level]);
    values[most] = most_of(terms, values[most], values[level]);

    /* In the other lanes no ticks pass. */
    add_to(masker, &values[area], isfinite(facts.most) ? ALL_LANES : ending,
           term_of(terms, IN_LANES_MULTIPLY, value, passed));
}

static void plan_time(Planner *planner) {
    Masker *masker = &planner->masker;
    Terms *terms = planner->terms;
    const Fragments *fragments = masker->fragments;
    Term at_rest = negation(terms, planner->busy);
    Term stopped = both(terms, at_rest, test_of(planner, nullptr, &fragments->stop, at_rest).passes);
    Term going = both(terms, at_rest, negation(terms, stopped));

    Race race = {};
    EACH_AT (timed, fragments->events)
        if (timed->rate > 0 || timed->event->rate)
            enter_race(terms, &race, (Racer){timed, rate_of(planner, timed, going)});
    Term wait = race_wait(planner, &race, going);

    /* A race has no memory, so one that the horizon or a timer cuts short is simply run anew. */
    if (planner->timers.count) going = widened(terms, going);
    Term soonest = start_timers(planner, going);
    Term next = planner->timers.count ? least_of(terms, wait, soonest) : wait;
    Term lives = both(terms, going, term_of(terms, IN_LANES_LESS, next, constant_term(terms, ENDLESS_TICKS)));
    Term ticks = both(terms, lives, next);
    Term left = *column_value(planner, COLUMN_TICKS_LEFT), passed = least_of(terms, left, ticks);
    Term moves = both(terms, lives, term_of(terms, IN_LANES_AT_MOST, ticks, left));

    Term ending = both(terms, at_rest, any_of(terms, stopped, term_of(terms, IN_LANES_LESS, NO_LANES, soonest)));
    EACH (channel, fragments->program->net->channels)
        if (channel->watched && !channel->dropped) plan_watch(planner, channel, ending, passed);

    Term transitions = NO_LANES;
    bool has_activities = false;
    draw_winners(masker, &race, ring_timers(planner, moves, passed, &transitions));
    EACH (racer, race) end_delay(planner, racer.entrant, racer.wins, &transitions);
    EACH (event, fragments->events) has_activities |= event.ripe;
    count_firings(planner, has_activities ? transitions : moves);

    *column_value(planner, COLUMN_TICKS_LEFT) = term_of(terms, IN_LANES_SUBTRACT, left, passed);
    *column_value(planner, COLUMN_IS_IDLE) = only_one_of(terms, at_rest, moves);
    *column_value(planner, COLUMN_IS_DEAD) = only_one_of(terms, going, lives);
    if (stopped != NO_LANES) *column_value(planner, COLUMN_HAS_STOPPED) = stopped;
}

/* ---- The whole ---- */

static const char *list_event(Planner *planner, const EventFragments *fragments) {
    Arena *arena = planner->terms->arena;
    const Element *event = fragments->event;
    if (fragments->ripe) PUSH(arena, planner->actions, (Action){event, &fragments->finishing});
    if (!is_timed_transition(event)) PUSH(arena, planner->actions, (Action){event, &fragments->taking, event->weight});
    if (fragments->rate > 0 || !(event->delay || fragments->ripe)) return nullptr;

    int64_t seats = fragments->ripe ? MAX(element_capacity(event), marking_size(&event->initial)) : 1;
    if (seats > MOST_SEATS)
        return arena_printf(arena, "activity `%s` needs a timer for each of more than %d servers", event->name,
                            MOST_SEATS);

    for (int64_t i = 0; i < seats; i++) {
        uint32_t column = new_column(&planner->masker, (Column){COLUMN_OWN, KIND_DOUBLE, .value = INFINITY});
        PUSH(arena, planner->timers, (Timer){fragments, column, ALL_LANES});
    }
    return nullptr;
}

static void store_columns(Planner *planner) {
    Terms *terms = planner->terms;
    Term *faults = column_value(planner, COLUMN_HAS_FAULT);
    *faults = any_of(terms, *faults, planner->masker.faults);
    for (uint32_t number = 0; number < planner->masker.values.count; number++) {
        Column *column = &planner->masker.step->columns.items[number];
        Term value = *column_value(planner, number);
        if (value == new_term(terms, (LaneInstruction){IN_LANES_LOAD, column->kind, number})) continue;

        bool is_only_stored = is_mask(column->kind) && number != COLUMN_HAS_FAULT;
        if (is_only_stored && is_wide(kind_of(terms, value))) column->kind = KIND_WIDE_MASK;
        new_term(terms, (LaneInstruction){IN_LANES_STORE, column->kind, number, as_kind(terms, value, column->kind)});
    }
}

static void assign_rows(LaneStep *step) {
    EACH_AT (column, step->columns) {
        column->row = step->rows;
        step->rows += (uint32_t)part_count(column->kind);
    }
    EACH_AT (instruction, step->code)
        if (instruction->op == IN_LANES_LOAD || instruction->op == IN_LANES_STORE)
            instruction->n = step->columns.items[instruction->n].row;
}

const char *plan_step(const Fragments *fragments, LaneNumbers numbers, Arena *arena, LaneStep *step) {
    *step = (LaneStep){.draws = 1};
    Planner planner = {masker_start(fragments, numbers, step, arena), &planner.masker.terms};
    planner.one = constant_term(planner.terms, 1);
    planner.infinity = constant_term(planner.terms, INFINITY);
    if (planner.masker.is_unfit) return "a count or a register starts too large";
    EACH_AT (event, fragments->events) {
        const char *obstacle = list_event(&planner, event);
        if (obstacle) return obstacle;
    }

    plan_untimed(&planner);
    plan_time(&planner);
    if (planner.masker.is_unfit) {
        const Element *event = planner.latest;
        return arena_printf(arena, "%s needs more than plain arithmetic on counts and registers",
                            event ? arena_printf(arena, "%s `%s`", element_keyword(event), event->name)
                                  : "a watch or a `stop`");
    }

    store_columns(&planner);
    terms_finish(planner.terms, step);
    assign_rows(step);
    return nullptr;
}
