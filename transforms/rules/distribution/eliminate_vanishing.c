/* Eliminates a position that tokens leave at once, with its takers. Its feeders draw which taker it would have been,
 * run that one's statements and put their token where it would. split_rates.c can then make rates of the chances.
 *
 * The takers are a plain choice, so each token meets the same chances whenever its turn comes. What changes is that the
 * turn comes right after the feeder's. Nothing can tell that in either of two cases:
 *
 * - The choice is free, in the sense of races.h.
 * - Its turn does come then. That is so if each feeder fires from rest, or as such a choice itself, and enables nothing
 *   else but events of a lower priority.
 *
 * The state between the two firings is gone too, which only an `after` timer could have seen. */
#include "analyzer/effects/races.h"
#include "model/inspect.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/takeover.h"

enum { MOST_STATEMENTS = 100, MOST_FEEDERS = 32, LONGEST_CHAIN = 6, NOT_FIRST = -1 };

typedef struct {
    Rewrite *rewrite;
    const bool *is_anonymous;
    const Races *races;
    Element *position;
    Elements feeders, takers; /* in order */
} Elimination;

/* ---- When the choice has its turn ---- */

/* Whether such a user could fire before an event of that priority, or be drawn against it. */
static bool has_rival_user(const Uses *uses, const Element *target, UseKind kind, int64_t priority) {
    EACH_USE (use, uses, target, kind) {
        const Element *user = use->user;
        if (is_event(user) && !is_timed_transition(user) && event_priority(user) >= priority) return true;
    }
    return false;
}

static bool may_enable_rival(const Elimination *elimination, const Element *feeder, Touch touch, int64_t priority) {
    const Uses *uses = elimination->rewrite->uses;
    const Element *changed = touch.element;
    if (!is_position(changed)) {
        bool frees_server = changed->capacity && event_priority(changed) >= priority;
        return frees_server || has_rival_user(uses, changed, USE_TESTS, priority);
    }

    bool is_anonymous = elimination->is_anonymous[changed->id];
    int64_t taken = feeder->kind == ELEMENT_TRANSITION ? tokens_moved(feeder->from, changed) : 0;
    if (is_anonymous && taken != NOT_FIXED && taken == tokens_moved(feeder->to, changed)) return false;
    if (has_rival_user(uses, changed, USE_TESTS, priority)) return true;

    bool may_change_head = touch.access == ACCESS_PUT || (!is_anonymous && is_timed_transition(feeder));
    bool makes_room = touch.access == ACCESS_TAKE && element_capacity(changed) != UNLIMITED;
    return (may_change_head && has_rival_user(uses, changed, USE_TAKES, priority)) ||
           (makes_room && has_rival_user(uses, changed, USE_PUTS, priority));
}

static bool enables_no_rival(const Elimination *elimination, Element *feeder, const Element *position,
                             int64_t priority) {
    Footprint footprint = footprint_of(elimination->rewrite->scratch, putting_phase(feeder));
    EACH (touch, footprint) {
        bool is_other_change = touch.element && touch.element != position && touch.access != ACCESS_READ;
        if (is_other_change && may_enable_rival(elimination, feeder, touch, priority)) return false;
    }
    return true;
}

/* If the takers fire as soon as the position has a token, and all else that is enabled then is below `priority` too:
 * how many such choices can come before them, which is at most `longest`. Else NOT_FIRST. */
static int choices_before(const Elimination *elimination, const Element *position, int64_t priority, int longest) {
    const Uses *uses = elimination->rewrite->uses;
    if (longest < 0 || position->port || marking_size(&position->initial) || is_read(uses, position) ||
        use_count(uses, position, USE_PUTS) > MOST_FEEDERS || !has_plain_choice(uses, position))
        return NOT_FIRST;

    int most = 0;
    priority = MIN(priority, event_priority(uses_of(uses, position)->first[USE_TAKES]->user));
    EACH_USE (use, uses, position, USE_PUTS) {
        Element *feeder = use->user;
        const Expression *condition = nullptr;
        if (!puts_one_if(feeder, position, &condition) || !enables_no_rival(elimination, feeder, position, priority))
            return NOT_FIRST;
        if (fires_from_rest(putting_phase(feeder))) continue;

        const Element *source = feeder->from.count ? feeder->from.items[0].position : nullptr;
        if (feeder->kind != ELEMENT_TRANSITION || !source) return NOT_FIRST;
        int before = choices_before(elimination, source, priority, longest - 1);
        if (before == NOT_FIRST) return NOT_FIRST;
        most = MAX(most, before + 1);
    }
    return most;
}

static bool may_go_first(const Elimination *elimination) {
    return racer_of(elimination->races, taking_phase(elimination->takers.items[0])).is_free ||
           choices_before(elimination, elimination->position, INT64_MAX, LONGEST_CHAIN) != NOT_FIRST ||
           decline(elimination->rewrite, "the takers of `%s` are in a race with other events",
                   elimination->position->name);
}

/* ---- What moves into the feeders ---- */

/* Such a draw may be made whether or not its taker wins. */
static bool is_lone_draw(const Statement *statement) {
    return statement->kind == STATEMENT_LET && is_draw(statement->value->op) && is_sure_draw(statement->value);
}

static bool can_move(Rewrite *rewrite, const Element *taker, const Element *position) {
    if (taker->kind != ELEMENT_TRANSITION) return decline(rewrite, "`%s` is an activity", taker->name);

    bool has_late_arcs = false, has_other_variables = false;
    EACH (arc, taker->to) {
        if (arc.position == position || arc.position->key)
            return decline(rewrite, "`%s` feeds `%s` again, or a queue with a key", taker->name, position->name);
        if (!is_constant(arc.count) && !is_late(&arc))
            return decline(rewrite, "the number of tokens that `%s` puts depends on the state", taker->name);
        has_late_arcs |= is_late(&arc);
    }

    EACH_AT (statement, taker->finish)
        has_other_variables |= statement->kind == STATEMENT_LET && !is_lone_draw(statement);
    return !has_late_arcs || !has_other_variables ||
           decline(rewrite, "`%s` works out where its tokens go", taker->name);
}

static bool timer_sees_both(Rewrite *rewrite, const Element *feeder, Footprint fed, Footprint own) {
    Elements changed = {};
    EACH (touch, own)
        if (touch.element && touch.access != ACCESS_READ) PUSH(rewrite->scratch, changed, touch.element);

    Elements users = users_of(rewrite, changed, USE_TAKES, USE_TESTS);
    EACH (user, users) {
        if (user == feeder || user->kind != ELEMENT_TRANSITION || !user->delay) continue;
        if (footprints_clash(fed, footprint_of(rewrite->scratch, taking_phase(user)), nullptr)) return true;
    }
    return false;
}

/* The statements run before the feeder has moved its tokens, and on the token that all its arcs copy. */
static bool can_take_over(const Elimination *elimination, Element *feeder, Element *taker) {
    Rewrite *rewrite = elimination->rewrite;
    bool uses_elements = names_elements(taker), has_keys = false;
    EACH (arc, feeder->to) has_keys |= arc.position->key != nullptr;

    if (writes_attributes(taker) && feeder->to.count > 1)
        return decline(rewrite, "`%s` puts the unchanged token elsewhere too", feeder->name);
    if (uses_elements && has_keys) return decline(rewrite, "`%s` feeds a queue with a key", feeder->name);
    if (uses_elements && elimination->feeders.count > 1)
        return decline(rewrite, "the statements of `%s` would stand in several events", taker->name);

    Footprint fed = footprint_of(rewrite->scratch, putting_phase(feeder));
    Footprint own = footprint_of(rewrite->scratch, putting_phase(taker));
    const Element *stale = read_after_move(fed, own);
    if (stale) return decline(rewrite, "`%s` reads `%s`, which `%s` changes", taker->name, stale->name, feeder->name);
    return !timer_sees_both(rewrite, feeder, fed, own) ||
           decline(rewrite, "an `after` timer sees the state between `%s` and `%s`", feeder->name, taker->name);
}

static bool can_feed_directly(const Elimination *elimination, Element *feeder) {
    Rewrite *rewrite = elimination->rewrite;
    const Expression *condition = nullptr;
    if (!puts_one_if(feeder, elimination->position, &condition))
        return decline(rewrite, "`%s` does not put just one token", feeder->name);

    uint32_t size = feeder->finish.count + feeder->to.count + (condition ? condition->size : 0);
    EACH (taker, elimination->takers) {
        if (!can_take_over(elimination, feeder, taker)) return false;
        size += taker->finish.count + taker->to.count;
    }
    return size <= MOST_STATEMENTS || decline(rewrite, "`%s` would grow too large", feeder->name);
}

static bool can_eliminate(const Elimination *elimination) {
    Rewrite *rewrite = elimination->rewrite;
    const Element *position = elimination->position;
    if (position->port || position->key || position->lifo || element_capacity(position) != UNLIMITED)
        return decline(rewrite, "`%s` is a port, or has a capacity or an order of its own", position->name);
    if (!starts_empty(rewrite, position) || !is_unread(rewrite, position)) return false;
    if (elimination->takers.count > MOST_ARGUMENTS || elimination->feeders.count > MOST_FEEDERS)
        return decline(rewrite, "`%s` has too many takers or feeders", position->name);

    EACH (taker, elimination->takers)
        if (!can_move(rewrite, taker, position)) return false;
    EACH (feeder, elimination->feeders)
        if (!can_feed_directly(elimination, feeder)) return false;
    return may_go_first(elimination) && saves_by_arcs(rewrite, position, elimination->takers);
}

/* ---- The change ---- */

/* Returns the variable with the number of the winner, or null if there is one taker. */
static const Expression *draw_winner(const Elimination *elimination, Element *feeder) {
    if (elimination->takers.count == 1) return nullptr;

    Builder *builder = &elimination->rewrite->builder;
    Arena *arena = builder->net->arena;
    Expressions weights = {};
    EACH (taker, elimination->takers) PUSH(arena, weights, taker->weight);

    const char *stream = arena_printf(arena, "%s#%s", feeder->name, elimination->position->name);
    builder->at = feeder->location;
    return add_let(builder, &feeder->finish, "way", make_operation(builder, OP_DISCRETE, weights, stream));
}

static void take_over(Rewrite *rewrite, Element *feeder, const Element *taker, const Expression *condition) {
    Element copy = copy_of_transition(rewrite, taker);
    Block rest = {};
    EACH (statement, copy.finish)
        PUSH(rewrite->net->arena, *(condition && is_lone_draw(&statement) ? &feeder->finish : &rest), statement);

    rewrite->builder.at = taker->location;
    append_if(&rewrite->builder, &feeder->finish, condition, rest, copy.to);
    append_arcs_if(rewrite, feeder, condition, copy.to);
}

static void feed_directly(const Elimination *elimination, Element *feeder) {
    Rewrite *rewrite = elimination->rewrite;
    Builder *builder = &rewrite->builder;
    const Expression *puts = nullptr, *winner = draw_winner(elimination, feeder);
    puts_one_if(feeder, elimination->position, &puts);
    feeder->to = arcs_without(rewrite->net->arena, feeder->to, elimination->position);

    for (uint32_t i = 0; i < elimination->takers.count; i++) {
        const Expression *wins = winner ? make_binary(builder, OP_EQUAL, winner, make_int(builder, i)) : nullptr;
        take_over(rewrite, feeder, elimination->takers.items[i], both_of(builder, puts, wins));
    }
    rewrite_changed(rewrite, feeder);
}

static void eliminate(Elimination elimination, Element *position) {
    Rewrite *rewrite = elimination.rewrite;
    elimination.position = position;
    elimination.feeders = users_in_order(rewrite, position, USE_PUTS);
    elimination.takers = users_in_order(rewrite, position, USE_TAKES);
    if (!can_eliminate(&elimination)) return;

    EACH (feeder, elimination.feeders) feed_directly(&elimination, feeder);
    EACH (taker, elimination.takers) rewrite_remove(rewrite, taker);
    rewrite_remove(rewrite, position);
}

bool eliminate_vanishing(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Arena *scratch = rewrite->scratch;
    Elimination elimination = {rewrite, anonymous_holders(rewrite)};
    elimination.races = races_new(rewrite->net, rewrite->uses, elimination.is_anonymous, scratch);
    decline(rewrite, "no position has takers that need nothing else and are drawn by constant weights");

    Elements by_depth[LONGEST_CHAIN + 1] = {};
    EACH_PRESENT (position, rewrite->net) {
        if (!has_plain_choice(rewrite->uses, position)) continue;

        int depth = choices_before(&elimination, position, INT64_MAX, LONGEST_CHAIN);
        PUSH(scratch, by_depth[MAX(depth, 0)], position);
    }

    /* The last of a chain goes first: once a feeder has several conditional arcs, it seems to enable all their takers.
     */
    for (int depth = LONGEST_CHAIN; depth >= 0; depth--)
        EACH (position, by_depth[depth]) eliminate(elimination, position);
    return rewrite->touched.count;
}
