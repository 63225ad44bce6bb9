/* A choice among many, in time that does not depend on how many stand in it.
 *
 * Each member has a check that keeps its weight in the ballot up to date, going by its own clauses alone. The teller
 * tests the clauses that all have in common, draws, and wakes the winner's check to fire. No other check can be waiting
 * ahead of that meanwhile. A choice is made when its first enabled member has its turn; so if the members are scattered
 * among other events, the teller first wakes a check that stands in that place, and draws on its request. */
#include "engine/lower/lowering.h"

enum { DECIDED, REQUESTED, FIRST_CONTENDER, BALLOT_FLAGS };

struct BallotPlan {
    int32_t size;
    Word tree, flags;
    uint32_t first_check; /* those of the other members follow it */
    Word requests;        /* by member: the check that stands in its place */
    Signal changed;
    uint32_t placed;
};

static void set_weight(Emitter *emitter, const BallotPlan *ballot, Word member, Word weight) {
    EMIT(emitter, DO_BALLOT_SET, ballot->size, .a = ballot->tree, .b = member, .c = weight);
    raise_signal(emitter, ballot->changed);
    emit_exit(emitter);
}

static void lower_member(Lowering *lowering, const BallotPlan *ballot, uint32_t index, const Test *own) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ALL);
    Label won = new_label(emitter), disabled = new_label(emitter), failed = new_label(emitter),
          weighed = new_label(emitter);
    Word weight = new_temporary(emitter), no = integer_word(emitter, false);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, ballot->flags + DECIDED, no, won);
    emitter->has_branched = false; /* the winner stays subscribed */

    emit_move(emitter, weight, lower_early_test(lowering, own, disabled, failed).weight);
    emit_jump(emitter, weighed);
    place_label(emitter, failed);
    emit_move(emitter, weight, integer_word(emitter, (Value){.real = NAN}.integer));
    emit_jump(emitter, weighed);
    place_label(emitter, disabled);
    emit_move(emitter, weight, no);
    place_label(emitter, weighed);
    set_weight(emitter, ballot, own_integer(emitter, index), weight);

    Label done = new_label(emitter);
    place_label(emitter, won);
    emit_move(emitter, ballot->flags + DECIDED, no);
    emitter->hearing = DEAF;
    Firing firing = lower_test(lowering, own->event, done);
    lower_effect(lowering, &firing);
    raise_signal(emitter, ballot->changed);
    emit_exit(emitter);
    place_label(emitter, done);
    end_routine(emitter);
}

static void await_request(Emitter *emitter, const BallotPlan *ballot) {
    Label requested = new_label(emitter);
    Word no = integer_word(emitter, false);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, ballot->flags + REQUESTED, no, requested);
    EMIT(emitter, DO_BALLOT_FIRST, ballot->size, .d = ballot->flags + FIRST_CONTENDER, .a = ballot->tree);
    Word check =
        COMPUTE(emitter, DO_LOAD_CELL, ballot->size, .a = ballot->requests, .b = ballot->flags + FIRST_CONTENDER);
    EMIT(emitter, DO_WAKE, .a = check);
    emit_exit(emitter);

    place_label(emitter, requested);
    emit_move(emitter, ballot->flags + REQUESTED, no);
}

static void lower_teller(Lowering *lowering, const BallotPlan *ballot, const Guard *guard, const char *stream) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, ballot->requests ? TO_ALL : TO_ENABLING);
    Label nobody = new_label(emitter);
    listen_to(emitter, ballot->changed);
    if (ballot->requests) emit_move(emitter, ballot->flags + FIRST_CONTENDER, integer_word(emitter, -1));
    if (guard) lower_early_test(lowering, guard_test(guard), nobody, 0);
    emit_jump_if_zero(emitter, ballot->tree + BALLOT_CONTENDERS, nobody);
    if (ballot->requests) await_request(emitter, ballot);

    Word unit = lower_point(lowering, stream, real_word(emitter, 1), ballot->tree + BALLOT_CONTENDERS);
    emit_move(emitter, ballot->flags + DECIDED, integer_word(emitter, true));
    Word winner = COMPUTE(emitter, DO_BALLOT_WINNER, ballot->size, .a = ballot->tree, .b = unit);
    EMIT(emitter, DO_WAKE, .a = COMPUTE(emitter, DO_PLUS, .a = winner, .b = own_integer(emitter, ballot->first_check)));
    emit_exit(emitter);
    place_label(emitter, nobody);
    end_routine(emitter);
}

BallotPlan *lower_ballot(Lowering *lowering, Elements members, bool scattered) {
    Emitter *emitter = &lowering->emitter;
    BallotPlan *ballot = NEW(emitter->scratch, BallotPlan);
    uint32_t size = calendar_size(members.count);
    begin_block(emitter);
    ballot->size = (int32_t)size;
    ballot->flags = new_state(emitter, BALLOT_FLAGS);
    ballot->tree = new_state(emitter, (size_t)BALLOT_WORDS_PER_MEMBER * size);
    ballot->first_check = emitter->program->routine_counts[ROUTINE_CHECK];
    ballot->requests = scattered ? new_state(emitter, size) : 0;
    ballot->changed = new_signal(emitter);

    Test *tests = NEW_ARRAY(emitter->scratch, Test, members.count);
    for (uint32_t i = 0; i < members.count; i++) tests[i] = whole_test(lowering, members.items[i]);
    const Parting *partings = part_tests(lowering, tests, members.count, members.count);
    const Guard *guard = partings->guard;
    for (uint32_t i = 0; i < members.count; i++)
        if (partings[i].guard != guard) guard = nullptr;

    for (uint32_t i = 0; i < members.count; i++)
        lower_member(lowering, ballot, i, guard ? &partings[i].own : &tests[i]);
    lower_teller(lowering, ballot, guard, members.items[0]->group);
    return ballot;
}

void lower_ballot_request(Lowering *lowering, BallotPlan *ballot) {
    Emitter *emitter = &lowering->emitter;
    uint32_t member = ballot->placed++;
    begin_routine(emitter, ROUTINE_CHECK, DEAF);
    emitter->program->words.items[ballot->requests + member].bits = emitter->routine.index;

    Label stale = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_UNEQUAL, ballot->flags + FIRST_CONTENDER, own_integer(emitter, member), stale);
    emit_move(emitter, ballot->flags + REQUESTED, integer_word(emitter, true));
    raise_signal(emitter, ballot->changed);
    emit_exit(emitter);
    place_label(emitter, stale);
    end_routine(emitter);
}
