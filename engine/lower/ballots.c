/* A choice among many, in time that depends only on how many are enabled. Each member has a check of its own. Those
 * that are enabled enter a ballot, in order, and the check after the last draws from it. The winner's check then runs
 * once more, fires, and wakes the others in the ballot. No other check can be waiting ahead of them meanwhile. */
#include "engine/lower/lowering.h"

enum { BALLOT_COUNT, BALLOT_TOTAL, BALLOT_DECIDED, BALLOT_LISTS };

typedef struct {
    int32_t size;
    Word count, total, decided;
    Word sums, checks; /* by entry: the total weight up to it, and its check */
    Signal entered;
} Ballot;

static void enter(Emitter *emitter, const Ballot *ballot, Word weight) {
    EMIT(emitter, DO_ADD_REAL, .d = ballot->total, .a = ballot->total, .b = weight);
    EMIT(emitter, DO_STORE_CELL, ballot->size, .a = ballot->sums, .b = ballot->count, .c = ballot->total);
    EMIT(emitter, DO_STORE_CELL, ballot->size, .a = ballot->checks, .b = ballot->count,
         .c = value_word(emitter, (Value){emitter->routine.index}));
    emit_add(emitter, ballot->count, 1);
    raise_signal(emitter, ballot->entered);
    emit_exit(emitter);
}

static void close_ballot(Emitter *emitter, const Ballot *ballot) {
    Repeat repeat = begin_repeat(emitter, ballot->count);
    emit_add(emitter, ballot->count, -1);
    EMIT(emitter, DO_WAKE, .a = COMPUTE(emitter, DO_LOAD_CELL, ballot->size, .a = ballot->checks, .b = ballot->count));
    end_repeat(emitter, repeat);
    emit_move(emitter, ballot->total, integer_word(emitter, 0));
    emit_move(emitter, ballot->decided, integer_word(emitter, false));
}

static void lower_member(Lowering *lowering, const Ballot *ballot, const Element *event) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label disabled = new_label(emitter), won = new_label(emitter);
    Firing firing = lower_test(lowering, event, disabled);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, ballot->decided, integer_word(emitter, false), won);
    enter(emitter, ballot, firing.weight);
    place_label(emitter, won);
    lower_effect(lowering, &firing);
    close_ballot(emitter, ballot);
    emit_exit(emitter);
    place_label(emitter, disabled);
    end_routine(emitter);
}

static void lower_drawing(Lowering *lowering, const Ballot *ballot, const char *stream) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label empty = new_label(emitter), next = new_label(emitter), found = new_label(emitter);
    listen_to(emitter, ballot->entered);
    emit_jump_if_zero(emitter, ballot->count, empty);
    Word point = lower_point(lowering, stream, ballot->total, ballot->count),
         entry = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
    place_label(emitter, next);
    emit_jump_if(emitter, DO_JUMP_IF_LESS_REAL, point,
                 COMPUTE(emitter, DO_LOAD_CELL, ballot->size, .a = ballot->sums, .b = entry), found);
    emit_add(emitter, entry, 1);
    emit_jump(emitter, next);
    place_label(emitter, found);
    EMIT(emitter, DO_WAKE, .a = COMPUTE(emitter, DO_LOAD_CELL, ballot->size, .a = ballot->checks, .b = entry));
    emit_move(emitter, ballot->decided, integer_word(emitter, true));
    emit_exit(emitter);
    place_label(emitter, empty);
    end_routine(emitter);
}

void lower_ballot(Lowering *lowering, Elements members) {
    Emitter *emitter = &lowering->emitter;
    begin_block(emitter);
    Word first = new_state(emitter, BALLOT_LISTS + 2 * (size_t)members.count);
    Ballot ballot = {(int32_t)members.count, first + BALLOT_COUNT, first + BALLOT_TOTAL,
                     first + BALLOT_DECIDED, first + BALLOT_LISTS, first + BALLOT_LISTS + members.count,
                     new_signal(emitter)};
    EACH (member, members) lower_member(lowering, &ballot, member);
    lower_drawing(lowering, &ballot, members.items[0]->group);
}
