/* Which firing waits for which, and the order in which they can be worked out.
 *
 * With c servers, the k-th token to leave is known only once c - 1 more have started, since those may overtake it. So
 * whatever waits for it lags that many rounds behind. */
#include "transforms/rules/exact/lines/schedule.h"

/* The lags of a net that has any settle in a few sweeps, unless many loops lie within each other. */
enum { MOST_SWEEPS = 64, MOST_WAITING_TOKENS = 1 << 20 };

typedef struct {
    const Survey *survey;
    const Line *line;
    Arena *arena;
    GHashTable *steps[2]; /* by event: its finish and its start */
    StepList all;
} Planner;

static Step *step_of(const Planner *planner, Phase phase) {
    return g_hash_table_lookup(planner->steps[phase.start], phase.event);
}

static Step *add_step(Planner *planner, Stage *stage, Phase phase) {
    Step *step = NEW(planner->arena, Step);
    *step = (Step){stage, phase, .place = planner->all.count,
                   .is_replayed = !(phase.start ? stage->start : stage->finish).is_silent};
    PUSH(planner->arena, planner->all, step);
    return step;
}

static void add_phase(Planner *planner, Stage *stage, Phase phase) {
    g_hash_table_insert(planner->steps[phase.start], phase.event, add_step(planner, stage, phase));
}

static void add_wait(const Planner *planner, Step *step, Wait wait) { PUSH(planner->arena, step->waits, wait); }

static void note_count(const Planner *planner, const Element *holder, Step *putter, Step *taker) {
    putter->counts += is_watched(planner->survey, holder);
    taker->counts += is_watched(planner->survey, holder);
}

static void join_inputs(const Planner *planner, Step *taker) {
    EACH_AT (arc, taker->phase.event->from) {
        const Element *link = arc->position;
        if (arc == taker->phase.event->from.items) taker->holder = link;
        if (!is_link_of(planner->line, arc)) continue;

        Step *putter = step_of(planner, putting_phase(only_user(planner->survey->rewrite->uses, link, USE_PUTS)));
        int64_t tokens = marking_size(&link->initial);
        add_wait(planner, taker, (Wait){putter, tokens});
        if (taker->holder == link) {
            taker->giver = putter;
            taker->given_ahead = tokens;
        }

        /* A transition makes its own room. */
        if (element_capacity(link) != UNLIMITED && putter != taker)
            add_wait(planner, putter, (Wait){taker, element_capacity(link) - tokens});
        note_count(planner, link, putter, taker);
    }
}

static void join_stage(Planner *planner, Stage *stage) {
    Step *start = step_of(planner, taking_phase(stage->event)), *finish = step_of(planner, putting_phase(stage->event));
    join_inputs(planner, start);
    EACH_AT (arc, stage->event->to) finish->is_replayed |= !is_link_of(planner->line, arc);
    if (stage->servers != UNLIMITED) add_wait(planner, start, (Wait){finish, stage->servers});
    if (stage->opening) add_wait(planner, start, (Wait){start, 1});
    if (start == finish) return;

    note_count(planner, stage->event, start, finish);
    finish->holder = stage->event;
    if (stage->is_unbounded) {
        finish = add_step(planner, stage, finish->phase);
        finish->holder = stage->event;
        finish->hands_over = finish->is_replayed = true;
    }

    finish->giver = start;
    finish->given_ahead = stage->overtakes ? 1 - stage->servers : 0;
    add_wait(planner, finish, (Wait){start, finish->given_ahead, .is_stay = true});
}

static bool is_in_same_round(const Step *step, Wait wait) { return wait.tokens + step->lag - wait.from->lag <= 0; }

/* Each after those that it waits for within a round, and as close behind them as can be. Leaves out those in a circle.
 */
static StepList in_order(const Planner *planner) {
    uint32_t *unmet = NEW_ARRAY(planner->arena, uint32_t, planner->all.count);
    StepList *followers = NEW_ARRAY(planner->arena, StepList, planner->all.count), ready = {}, order = {};
    for (uint32_t i = planner->all.count; i-- > 0;) {
        Step *step = planner->all.items[i];
        EACH (wait, step->waits) {
            if (!is_in_same_round(step, wait)) continue;
            PUSH(planner->arena, followers[wait.from->place], step);
            unmet[i]++;
        }
        if (!unmet[i]) PUSH(planner->arena, ready, step);
    }

    while (ready.count) {
        Step *step = ready.items[--ready.count];
        PUSH(planner->arena, order, step);
        EACH (follower, followers[step->place])
            if (!--unmet[follower->place]) PUSH(planner->arena, ready, follower);
    }
    return order;
}

/* Returns whether they settle, which they do not if a loop has too few tokens for its servers. */
static bool find_lags(StepList order) {
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool has_changed = false;
        EACH (step, order) {
            EACH (wait, step->waits) {
                has_changed |= wait.from->lag - wait.tokens > step->lag;
                step->lag = MAX(step->lag, wait.from->lag - wait.tokens);
            }
        }
        if (!has_changed) return true;
    }
    return false;
}

static uint32_t leader_of(uint32_t *leaders, uint32_t place) {
    while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
    return place;
}

/* Steps that wait for each other are in one piece. Returns whether each piece has at most one entry, which does not
 * lag. */
static bool part_into_pieces(const Planner *planner, StepList order, Rounds *rounds) {
    uint32_t *leaders = NEW_ARRAY(planner->arena, uint32_t, order.count),
             *pieces = NEW_ARRAY(planner->arena, uint32_t, order.count);
    EACH (step, order) leaders[step->place] = step->place;
    EACH (step, order)
        EACH (wait, step->waits) leaders[leader_of(leaders, step->place)] = leader_of(leaders, wait.from->place);

    bool is_sound = true;
    EACH (step, order) {
        uint32_t *piece = &pieces[leader_of(leaders, step->place)];
        if (!*piece) PUSH(planner->arena, *rounds, (Round){});
        if (!*piece) *piece = rounds->count;

        Round *round = &rounds->items[*piece - 1];
        step->place = round->steps.count;
        step->is_reported = step->is_replayed || step->counts;
        PUSH(planner->arena, round->steps, step);
        if (step->is_reported) PUSH(planner->arena, round->reported, step);
        is_sound &= !is_entry(step) || (!round->entry && !step->lag);
        if (is_entry(step)) round->entry = step;
    }
    return is_sound;
}

/* Puts the piece that hands nothing over last. Returns whether there is just one, and the others only hand over. */
static bool ends_in_one_piece(Rounds rounds) {
    uint32_t ends = 0, last = 0;
    EACH_AT (round, rounds) {
        uint32_t handovers = 0;
        EACH (step, round->reported) handovers += step->hands_over;
        if (handovers && round->reported.count > 1) return false;
        if (!handovers) last = (uint32_t)(round - rounds.items);
        ends += !handovers;
    }

    Round end = rounds.items[last];
    rounds.items[last] = LAST(rounds);
    LAST(rounds) = end;
    return ends == 1;
}

bool plan_rounds(const Survey *survey, const Line *line, Rounds *rounds) {
    Rewrite *rewrite = survey->rewrite;
    g_autoptr(GHashTable) finishes = g_hash_table_new(nullptr, nullptr), starts = g_hash_table_new(nullptr, nullptr);
    Planner planner = {survey, line, rewrite->scratch, {finishes, starts}};
    EACH (stage, line->stages) {
        if (stage->event->kind == ELEMENT_ACTIVITY) add_phase(&planner, stage, taking_phase(stage->event));
        add_phase(&planner, stage, putting_phase(stage->event));
    }
    EACH (stage, line->stages) join_stage(&planner, stage);

    const char *name = line->stages.items[0]->event->name;
    int64_t waiting = 0;
    EACH (step, planner.all)
        EACH (wait, step->waits) waiting += CLAMP(wait.tokens, 0, MOST_WAITING_TOKENS + 1);
    if (waiting > MOST_WAITING_TOKENS)
        return decline(rewrite, "the buffers around `%s` have over %d places", name, MOST_WAITING_TOKENS);

    StepList order = in_order(&planner);
    if (order.count < planner.all.count)
        return decline(rewrite, "the events around `%s` wait for each other for ever", name);
    order = find_lags(order) ? in_order(&planner) : (StepList){};
    if (order.count < planner.all.count)
        return decline(rewrite, "a loop around `%s` has too few tokens or places for its servers", name);

    if (!part_into_pieces(&planner, order, rounds) || !ends_in_one_piece(*rounds))
        return decline(rewrite,
                       "tokens overtake without limit in the line of `%s`, in a loop or a branch, or behind something "
                       "that is kept",
                       name);
    return LAST(*rounds).reported.count || decline(rewrite, "nothing sees the line of `%s`", name);
}
