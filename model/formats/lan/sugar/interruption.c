/* An activity that a transition takes from becomes a queue, in the order in which its tokens are due, between a
 * transition that starts them and one that finishes them. */
#include "model/formats/lan/sugar/sugar.h"
#include "model/walk.h"

#include <string.h>

/* The time by which an activity's tokens are due. It stands still during a pause. */
typedef struct {
    const Expression *is_paused, *lag, *stopped_at; /* Null without a `pause` */
    const Expression *running, *reading;
    bool is_interrupted;
} Clock;

static Clock *clock_of(Elaborator *elaborator, const Element *activity) {
    GHashTable *clocks = sugar_of(elaborator)->clocks;
    Clock *clock = g_hash_table_lookup(clocks, activity);
    if (clock) return clock;

    Arena *outer = use_arena(elaborator, elaborator->lasting);
    Builder *builder = &elaborator->builder;
    clock = NEW(elaborator->scratch, Clock);
    clock->running = clock->reading = make_clock(builder, OP_NOW);
    if (node_find(declaration_of(elaborator, activity), NODE_PAUSE)) {
        clock->is_paused = add_helper_register(elaborator, activity, ".is_paused", TYPE_BOOL);
        clock->lag = add_helper_register(elaborator, activity, ".lag", TYPE_TIME);
        clock->stopped_at = add_helper_register(elaborator, activity, ".stopped_at", TYPE_TIME);
        clock->running = make_binary(builder, OP_SUBTRACT, clock->running, clock->lag);
        clock->reading = make_if(builder, clock->is_paused, clock->stopped_at, clock->running);
        g_hash_table_insert(clocks, (void *)clock->reading, clock);
    }

    use_arena(elaborator, outer);
    g_hash_table_insert(clocks, (void *)activity, clock);
    return clock;
}

static const Attribute *due_attribute(Elaborator *elaborator) {
    return helper_attribute(elaborator, "stay", "due", TYPE_TIME);
}

void note_interruption(Elaborator *elaborator, Element *taker, Element *activity) {
    Sugar *sugar = sugar_of(elaborator);
    if (!sugar->interrupters.count || LAST(sugar->interrupters) != taker)
        PUSH(elaborator->scratch, sugar->interrupters, taker);

    Clock *clock = clock_of(elaborator, activity);
    if (!clock->is_interrupted) PUSH(elaborator->scratch, sugar->interrupted, activity);
    clock->is_interrupted = true;
}

const Expression *remaining_stay(Elaborator *elaborator, Element *activity) {
    Builder *builder = &elaborator->builder;
    if (!(elaborator->rights & MAY_READ_TAKEN)) {
        fail(elaborator->error, builder->at,
             "no token is taken from `%s` here\n`remaining` is for a transition that has it in its `from`",
             activity->name);
        return placeholder(elaborator);
    }

    const Expression *due = make_taken(builder, activity, due_attribute(elaborator));
    const Expression *rest = make_binary(builder, OP_SUBTRACT, due, clock_of(elaborator, activity)->reading);

    /* A condition must stay linear in the clock. */
    if (elaborator->rights & IS_CONDITION) return rest;

    const Expression *ends = make_binary(builder, OP_LESS, due, make_constant(builder, TYPE_TIME, (Value){NEVER}));
    return make_if(builder, ends, make_binary(builder, OP_MAX, rest, zero_of(elaborator, TYPE_TIME)), due);
}

typedef struct {
    GHashTable *clocks;
    const Clock *found;
    const Expression *replacement;
} Splitting;

static void find_clock(void *context, const Expression *node) {
    Splitting *splitting = context;
    if (!splitting->found && node->op == OP_IF) splitting->found = g_hash_table_lookup(splitting->clocks, node);
}

static const Expression *replace_clock(void *context, const Expression *node) {
    const Splitting *splitting = context;
    return node == splitting->found->reading ? splitting->replacement : node;
}

const Expression *split_on_pauses(Elaborator *elaborator, const Expression *condition) {
    if (!elaborator->sugar || !(condition->traits & READS_TAKEN)) return condition;

    Splitting splitting = {elaborator->sugar->clocks};
    visit_nodes(condition, find_clock, &splitting);
    const Clock *clock = splitting.found;
    if (!clock || !count_step(elaborator, condition->size, condition->location)) return condition;

    Builder *builder = &elaborator->builder;
    const Expression *paused = map_expression(builder, condition, replace_clock,
                                              &(Splitting){.found = clock, .replacement = clock->stopped_at});
    const Expression *running =
        map_expression(builder, condition, replace_clock, &(Splitting){.found = clock, .replacement = clock->running});
    return make_if(builder, clock->is_paused, split_on_pauses(elaborator, paused),
                   split_on_pauses(elaborator, running));
}

static void add_pausing(Elaborator *elaborator, const Element *activity, const Clock *clock) {
    Builder *builder = &elaborator->builder;
    const Expression *runs = make_unary(builder, OP_NOT, clock->is_paused),
                     *may_run = make_unary(builder, OP_NOT, activity->pause);

    Element *pause =
        add_urgent_helper(elaborator, activity, ".pause", make_binary(builder, OP_AND, runs, activity->pause));
    append_assignment(elaborator, &pause->finish, clock->stopped_at, clock->running);
    append_assignment(elaborator, &pause->finish, clock->is_paused, make_bool(builder, true));

    Element *resume =
        add_urgent_helper(elaborator, activity, ".resume", make_binary(builder, OP_AND, clock->is_paused, may_run));
    append_assignment(elaborator, &resume->finish, clock->lag,
                      make_binary(builder, OP_SUBTRACT, make_clock(builder, OP_NOW), clock->stopped_at));
    append_assignment(elaborator, &resume->finish, clock->is_paused, make_bool(builder, false));
}

static void admit(Elaborator *elaborator, Element *transition, Element *activity, const Clock *clock) {
    Builder *builder = &elaborator->builder;
    const Expression *due = clock->reading;
    if (activity->delay) {
        builder->at = activity->delay->location;
        due = make_binary(builder, OP_ADD, due, make_unary(builder, OP_DURATION, activity->delay));
    }
    append_assignment(elaborator, &transition->finish, make_attribute(builder, due_attribute(elaborator)), due);
    append_arc(elaborator, &transition->to, activity, nullptr);
}

static void add_start(Elaborator *elaborator, Element *activity, const Clock *clock) {
    Element *start = add_helper(elaborator, ELEMENT_TRANSITION, activity, ".start");
    start->from = activity->from;
    start->match = activity->match;
    start->condition = activity->condition;
    start->priority = activity->priority;
    start->weight = activity->weight;
    start->group = activity->group;
    start->finish = activity->start;
    admit(elaborator, start, activity, clock);
    if (!marking_size(&activity->initial)) return;

    Element *first = add_helper(elaborator, ELEMENT_QUEUE, activity, ".initial"),
            *fill = add_urgent_helper(elaborator, activity, ".fill", nullptr);
    first->initial = activity->initial;
    append_arc(elaborator, &fill->from, first, nullptr);
    admit(elaborator, fill, activity, clock);
}

static void add_finish(Elaborator *elaborator, Element *activity, const Clock *clock) {
    Builder *builder = &elaborator->builder;
    const Expression *due = make_attribute(builder, due_attribute(elaborator));
    const Expression *is_ripe = make_binary(builder, OP_AT_LEAST, clock->running, due);
    if (clock->is_paused)
        is_ripe = make_if(builder, clock->is_paused, make_binary(builder, OP_GREATER, clock->stopped_at, due), is_ripe);

    Element *finish = add_helper(elaborator, ELEMENT_TRANSITION, activity, ".finish");
    append_arc(elaborator, &finish->from, activity,
               activity->until ? make_binary(builder, OP_AND, is_ripe, activity->until) : nullptr);
    finish->condition = activity->until ? nullptr : is_ripe;
    finish->priority = activity->priority;
    finish->to = activity->to;
    finish->finish = activity->finish;
    append_assignment(elaborator, &finish->finish, due, zero_of(elaborator, TYPE_TIME));
}

static void open_up(Elaborator *elaborator, Element *activity) {
    const Clock *clock = clock_of(elaborator, activity);
    elaborator->builder.at = activity->location;
    if (activity->initial.count) freeze_parameters(activity->initial.count);
    if (activity->pause) add_pausing(elaborator, activity, clock);
    add_finish(elaborator, activity, clock);
    add_start(elaborator, activity, clock);

    Element queue = {ELEMENT_QUEUE,      activity->id,   activity->name,
                     activity->location, activity->part, .capacity = activity->capacity};
    memcpy(queue.required, activity->required, sizeof queue.required);
    queue.key = make_attribute(&elaborator->builder, due_attribute(elaborator));
    *activity = queue;
}

static void refuse_blocked(void *context, const Expression *node) {
    if (node->op == OP_BLOCKED && is_position(node->element))
        fail(context, node->location,
             "`blocked` cannot read `%s`, since a transition takes from it\ntest the position that has no room instead",
             node->element->name);
}

void complete_interruptions(Elaborator *elaborator) {
    EACH (activity, elaborator->sugar->interrupted) open_up(elaborator, activity);
    EACH (channel, elaborator->net->channels) visit_nodes(channel->watched, refuse_blocked, elaborator->error);
}
