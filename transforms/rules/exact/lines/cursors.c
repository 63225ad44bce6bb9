/* Following calendars ahead of time. Each stage is at a time of its own, so each has its own cursor, which draws the
 * lengths of the phases from its own copies of the streams. The calendar itself stays for whatever else reads it. */
#include "transforms/rules/exact/lines/draft.h"

#include <assert.h>

typedef struct {
    const Stage *stage;
    const Timetable *timetable;
    const Table *values;
    unsigned copy;
    Expressions phases, ends; /* by calendar */
    const Expression *value;
    const Expression *since; /* of a pause: its latest change */
} Cursor;

static Cursor *cursor_new(Draft *draft, const Stage *stage, const Timetable *timetable) {
    Arena *arena = draft->survey->rewrite->scratch;
    Builder *builder = draft->builder;
    const Element *owner = stage->event;
    bool is_pause = timetable == stage->pause;
    const char *word = is_pause ? ".is_paused" : (timetable == stage->rate ? ".rate" : ".on_duty");

    Table *values = arena_duplicate(builder->net->arena, timetable->values, sizeof *values);
    values->name = arena_join(builder->net->arena, word + 1, "_in_phase");
    Cursor *cursor = NEW(arena, Cursor);
    *cursor = (Cursor){stage, timetable, values, ++draft->survey->copies};
    for (uint32_t i = 0; i < timetable->calendars.count; i++) {
        PUSH(arena, cursor->phases, new_scalar(draft, owner, ".phase", make_int(builder, 0)));
        PUSH(arena, cursor->ends, new_scalar(draft, owner, ".phase_end", ticks(draft, 0)));
    }

    cursor->value = new_scalar(draft, owner, word, make_constant(builder, values->type, values->values[0]));
    if (is_pause) cursor->since = new_scalar(draft, owner, ".since", ticks(draft, 0));
    return cursor;
}

static const Expression *next_change(Draft *draft, const Cursor *cursor) {
    const Expression *soonest = nullptr;
    EACH (end, cursor->ends) soonest = combine(draft, OP_MIN, soonest, end);
    return soonest;
}

static const Expression *length_of_phase(Draft *draft, const Cursor *cursor, const Calendar *calendar,
                                         const Expression *phase) {
    Builder *builder = draft->builder;
    Arena *arena = builder->net->arena;
    Expressions lengths = {};
    Value *constants = NEW_ARRAY(arena, Value, calendar->lengths.count);
    bool are_constant = true;
    for (uint32_t i = 1; i < calendar->lengths.count; i++) {
        PUSH(draft->survey->rewrite->scratch, lengths,
             drawing_from_copies(builder, calendar->lengths.items[i], cursor->copy));
        constants[i - 1] = LAST(lengths)->value;
        are_constant &= is_constant(LAST(lengths));
    }

    const Expression *index = make_binary(builder, OP_SUBTRACT, phase, make_int(builder, 1));
    if (!are_constant) return make_select(builder, index, lengths);
    return make_lookup(builder, table_of_values(arena, "phase_length", TYPE_TIME, constants, lengths.count),
                       OPERANDS(index));
}

static void advance_calendar(Draft *draft, const Cursor *cursor, uint32_t number) {
    Builder *builder = draft->builder;
    const Calendar *calendar = cursor->timetable->calendars.items[number];
    const Expression *phase = cursor->phases.items[number], *end = cursor->ends.items[number];
    const Expression *is_last = make_binary(builder, OP_EQUAL, phase, make_int(builder, calendar->lengths.count - 1));
    add_assignment(draft, phase,
                   make_if(builder, is_last, make_int(builder, calendar->first_repeated),
                           make_binary(builder, OP_ADD, phase, make_int(builder, 1))));
    add_assignment(draft, end, make_binary(builder, OP_ADD, end, length_of_phase(draft, cursor, calendar, phase)));
}

/* Of two calendars that change at once, one that holds a token that is due then goes first. */
static void advance_soonest(Draft *draft, const Cursor *cursor) {
    if (cursor->ends.count == 1) {
        advance_calendar(draft, cursor, 0);
        return;
    }

    assert(cursor->ends.count == 2 && cursor->ends.items);
    Operator comes_first = cursor->stage->is_held_at_tie[1] ? OP_LESS : OP_AT_MOST;
    Block *outer = open_statement(
        draft, (Statement){STATEMENT_IF, .value = make_binary(draft->builder, comes_first, cursor->ends.items[0],
                                                              cursor->ends.items[1])});
    advance_calendar(draft, cursor, 0);
    draft->block = &LAST(*outer).otherwise;
    advance_calendar(draft, cursor, 1);
    draft->block = outer;
}

static void advance(Draft *draft, const Cursor *cursor) {
    Builder *builder = draft->builder;
    if (cursor->since) add_assignment(draft, cursor->since, next_change(draft, cursor));
    advance_soonest(draft, cursor);

    const Expression *combination = nullptr;
    for (uint32_t i = 0; i < cursor->phases.count; i++) {
        if (i)
            combination = make_binary(builder, OP_MULTIPLY, combination,
                                      make_int(builder, cursor->timetable->calendars.items[i]->lengths.count));
        combination = combine(draft, OP_ADD, combination, cursor->phases.items[i]);
    }
    add_assignment(draft, cursor->value, make_lookup(builder, cursor->values, OPERANDS(combination)));
}

/* Opens a loop that runs while the condition holds, unless the time that it is heading for never comes. */
static Block *open_loop(Draft *draft, const Expression *condition, const Expression *time) {
    const Expression *comes = make_binary(draft->builder, OP_LESS, time, ticks(draft, NEVER));
    return open_statement(draft,
                          (Statement){STATEMENT_WHILE, .value = make_binary(draft->builder, OP_AND, condition, comes)});
}

/* Adds the part of the phase that lies after `from`, if it is a pause, and goes on to the next. Closes the loop. */
static void pass_phase(Draft *draft, const Cursor *cursor, const Expression *total, const Expression *from,
                       Block *outer) {
    const Expression *end = next_change(draft, cursor), *counts = cursor->value;
    if (from) counts = combine(draft, OP_AND, counts, combine(draft, OP_GREATER, end, from));

    Block *loop = open_statement(draft, (Statement){STATEMENT_IF, .value = counts});
    add_assignment(
        draft, total,
        combine(draft, OP_ADD, total, combine(draft, OP_SUBTRACT, end, combine(draft, OP_MAX, cursor->since, from))));
    draft->block = loop;
    advance(draft, cursor);
    draft->block = outer;
}

static Block *open_loop_until_done(Draft *draft, const Cursor *cursor, const Expression *due) {
    const Expression *is_not_done = cursor->value;
    for (uint32_t i = 0; i < cursor->ends.count; i++)
        is_not_done = combine(
            draft, OP_OR, is_not_done,
            combine(draft, cursor->stage->is_held_at_tie[i] ? OP_AT_LEAST : OP_GREATER, due, cursor->ends.items[i]));
    return open_loop(draft, is_not_done, due);
}

const Expression *end_of_work(Draft *draft, const Stage *stage, const Expression *start, const Expression *span) {
    const Cursor *cursor = cursor_new(draft, stage, stage->pause);
    if (start->count) start = add_variable(draft, "start", start);
    const Expression *due = add_variable(draft, "due", combine(draft, OP_ADD, start, span));
    pass_phase(draft, cursor, due, start, open_loop_until_done(draft, cursor, due));
    return due;
}

const Expression *working_time(Draft *draft, const Stage *stage, const Expression *time) {
    const Cursor *cursor = cursor_new(draft, stage, stage->pause);
    const Expression *lag = new_scalar(draft, stage->event, ".lag", ticks(draft, 0));
    if (time->count) time = add_variable(draft, "start", time);
    pass_phase(draft, cursor, lag, nullptr,
               open_loop(draft, combine(draft, OP_AT_LEAST, time, next_change(draft, cursor)), time));

    const Expression *stands_still =
        combine(draft, OP_AND, cursor->value, combine(draft, OP_LESS, time, ticks(draft, NEVER)));
    return combine(draft, OP_SUBTRACT, make_if(draft->builder, stands_still, cursor->since, time), lag);
}

const Expression *clock_time(Draft *draft, const Stage *stage, const Expression *working) {
    const Cursor *cursor = cursor_new(draft, stage, stage->pause);
    const Expression *lag = new_scalar(draft, stage->event, ".lag", ticks(draft, 0));
    const Expression *due = combine(draft, OP_ADD, working->count ? add_variable(draft, "due", working) : working, lag);
    pass_phase(draft, cursor, lag, nullptr, open_loop_until_done(draft, cursor, due));
    return due;
}

/* With s servers on duty, one is free once the s-th latest token is done. */
static const Expression *first_free(Draft *draft, const Cursor *cursor, const Expression *time, Element *inside) {
    Builder *builder = draft->builder;
    const Expression *staff = cursor->value, *one = make_int(builder, 1), *free = time;
    if (inside) {
        const Expression *done = inside->length
                                     ? make_cell(builder, inside, make_binary(builder, OP_SUBTRACT, staff, one))
                                     : make_read(builder, inside);
        const Expression *is_full_staff =
            make_binary(builder, OP_AT_LEAST, staff, make_int(builder, cursor->stage->servers));
        free = make_if(builder, is_full_staff, time, make_binary(builder, OP_MAX, time, done));
    }
    return make_if(builder, make_binary(builder, OP_LESS, staff, one), ticks(draft, NEVER), free);
}

const Expression *opening_time(Draft *draft, const Stage *stage, const Expression *time, Element *dues) {
    const Cursor *cursor = cursor_new(draft, stage, stage->opening);
    Builder *builder = draft->builder;
    const Expression *start = add_variable(draft, "start", time), *change = next_change(draft, cursor);
    const Expression *free = first_free(draft, cursor, start, dues);

    Block *outer = open_loop(draft, make_binary(builder, OP_AT_LEAST, free, change), start);
    add_assignment(draft, start, make_binary(builder, OP_MAX, start, change));
    advance(draft, cursor);
    draft->block = outer;

    add_assignment(draft, start, free);
    return start;
}

/* A rate of 0 draws nothing. */
static const Expression *due_at_rate(Draft *draft, const Cursor *cursor, const Expression *time) {
    Builder *builder = draft->builder;
    const Expression *due =
        make_binary(builder, OP_ADD, time, wait_of(builder, cursor->stage->event->rate_stream, cursor->value));
    return make_if(builder, make_binary(builder, OP_GREATER, cursor->value, make_real(builder, 0)), due,
                   ticks(draft, NEVER));
}

const Expression *next_at_rate(Draft *draft, const Stage *stage, const Expression *time) {
    const Cursor *cursor = cursor_new(draft, stage, stage->rate);
    Builder *builder = draft->builder;
    const Expression *due = add_variable(draft, "due", due_at_rate(draft, cursor, time)),
                     *end = next_change(draft, cursor);
    Block *outer = open_loop(draft, make_binary(builder, OP_AT_LEAST, due, end), end);
    const Expression *change = add_variable(draft, "change", end),
                     *before = add_variable(draft, "before", cursor->value);
    advance(draft, cursor);

    open_statement(draft, (Statement){STATEMENT_IF, .value = make_binary(builder, OP_UNEQUAL, cursor->value, before)});
    add_assignment(draft, due, due_at_rate(draft, cursor, change));
    draft->block = outer;
    return due;
}
