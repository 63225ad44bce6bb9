/* The instruction set of lowered programs. Each instruction is one C statement over the words D, A, B and C and the
 * number N. The interpreter compiles these statements and the native back end prints them, so the two cannot differ.
 * Both define `machine`, SLOT, LAYOUT, RESOLUTION, REQUIRE, JUMP, EXIT, CALL, CALL_EXTERNAL and RUN_DELIVERY. A
 * statement uses at most one of N, SLOT, JUMP, EXIT, CALL and CALL_EXTERNAL, as these all stand for its number. */
#pragma once

#include "engine/program/draw_instructions.h"
#include "engine/program/index_instructions.h"
#include "engine/runtime/ballot.h"
#include "engine/runtime/clock.h"
#include "engine/runtime/counts.h"
#include "engine/runtime/driver.h"
#include "engine/runtime/stays.h"
#include "engine/runtime/tally.h"

/* N is the target, the outcome, the shared routine, the external function or the question. An exit may say that it is
 * seldom taken, or that the position which the routine needs a token from is now empty. */
#define CONTROL_INSTRUCTIONS(X) \
    X(JUMP, JUMP) \
    X(JUMP_IF_EQUAL, if (A.integer == B.integer) JUMP) \
    X(JUMP_IF_UNEQUAL, if (A.integer != B.integer) JUMP) \
    X(JUMP_IF_LESS, if (A.integer < B.integer) JUMP) \
    X(JUMP_IF_AT_LEAST, if (A.integer >= B.integer) JUMP) \
    X(JUMP_IF_LESS_REAL, if (A.real < B.real) JUMP) \
    X(JUMP_IF_SAME_REAL, if (same_real(A.real, B.real)) JUMP) \
    X(JUMP_IF_EITHER_SHORT, if (((A.integer - B.integer) | (C.integer - D.integer)) < 0) JUMP) \
    X(JUMP_IF_ANY_SHORT, if (any_is_short(machine, &A)) JUMP) \
    X(EXIT, EXIT) \
    X(EXIT_RARELY, EXIT) \
    X(EXIT_DRAINED, EXIT) \
    X(CALL, CALL) \
    X(CALL_EXTERNAL, CALL_EXTERNAL) \
    X(ASK, D = machine->answer(machine, (uint32_t)N, &A); REQUIRE(!machine->fault, machine->fault)) \
    X(FAIL, REQUIRE(false, (Fault)N)) \
    X(COUNT_FIRING, REQUIRE(--machine->firings_left >= 0, FAULT_ENDLESS)) \
    X(COUNT_PAST_FIRING, machine->allowance++) \
    X(COUNT_SEARCH, machine->searched++; machine->instants_left--) \
    X(SPEND_TURN, REQUIRE(++machine->turns <= machine->most_turns, FAULT_LOOP)) \
    X(COUNT_TURN, machine->allowance -= A.integer; machine->firings_left -= A.integer; \
      REQUIRE(machine->firings_left >= 0, FAULT_LOOP))

/* The first four wake routines that no outcome lists. N is the number of members of a guard or a ballot. */
#define WAKING_INSTRUCTIONS(X) \
    X(WAKE, wake_check(machine, &LAYOUT, (uint32_t)A.bits)) \
    X(DELIVER, if (!RUN_DELIVERY((uint32_t)A.bits)) return -1) \
    X(WAKE_KEYS, D.bits = wake_keys(machine, &LAYOUT, machine->words + A.bits, B.integer, C.integer)) \
    X(WAKE_SLEEPER, wake_first_sleeper(machine, &LAYOUT, &A, N)) \
    X(SLEEP, agenda_enter(machine, agenda_at(machine, &A, N), (uint32_t)B.bits)) \
    X(SUBSCRIBE, subscribe(&A, &B, C.bits)) \
    X(BALLOT_SET, ballot_set((Ballot){&A, (uint32_t)N}, B.bits, C)) \
    X(BALLOT_FIRST, D.bits = ballot_first_contender((Ballot){&A, (uint32_t)N})) \
    X(BALLOT_WINNER, D.bits = ballot_winner((Ballot){&A, (uint32_t)N}, B.real))

/* N is an offset, a length or the width of a row. A is the first word of an array or a header. */
#define STORAGE_INSTRUCTIONS(X) \
    X(PLUS, D.bits = A.bits + B.bits) \
    X(MINUS, D.bits = A.bits - B.bits) \
    X(SURPLUS, D.integer = (A.integer - B.integer) | C.integer) \
    X(CLAMPED_PLUS, D.integer = clamped_sum(A.integer, B.integer)) \
    X(CLAMPED_MINUS, D.integer = clamped_difference(A.integer, B.integer)) \
    X(ORDER_KEY, D.integer = order_key(A.real)) \
    X(CHECK_COUNT, REQUIRE(A.integer >= 0, FAULT_ARC)) \
    X(CHECK_INDEX, REQUIRE(A.bits < B.bits, FAULT_INDEX)) \
    X(MOVE_IF, D.bits = B.bits ? A.bits : D.bits) \
    X(CHOOSE, D.bits = chosen_bits(A.bits, B.bits, C.bits)) \
    X(LOAD, D = A.row[N]) \
    X(STORE, A.row[N] = B) \
    X(NEXT_ROW, D.row = A.row + N) \
    X(LOAD_CELL, REQUIRE(B.bits < (uint64_t)N, FAULT_INDEX); D = (&A)[B.bits]) \
    X(STORE_CELL, REQUIRE(B.bits < (uint64_t)N, FAULT_INDEX); (&A)[B.bits] = C) \
    X(RING_PUSH, D.row = ring_push(machine, &A, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(RING_FRONT, D.row = ring_row(&A, 0, (size_t)N)) \
    X(RING_BACK, D.row = ring_row(&A, A.bits - 1, (size_t)N)) \
    X(RING_DROP_FRONT, ring_drop_front(&A, B.bits)) \
    X(RING_PUSH_RARELY, D.row = ring_push_rarely(machine, &A, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(RING_MOVE_FRONT, if (UNLIKELY(C.bits)) ring_move_front(&A, &B, (size_t)N)) \
    X(RING_INSERT, D.row = ring_insert(machine, &A, B.integer, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(RING_FIRST_DUE, D.integer = ring_first_due(&A, (size_t)N)) \
    X(SCHEDULE_PUSH, D.row = schedule_push(machine, &A, B.integer, (size_t)N); REQUIRE(D.row, FAULT_MEMORY)) \
    X(SCHEDULE_FIRST_DUE, D.integer = schedule_first_due(machine, &A, B.integer, (size_t)N); \
      REQUIRE(D.integer >= 0, FAULT_MEMORY)) \
    X(SCHEDULE_POP, D.row = schedule_pop(&A, (size_t)N)) \
    X(STAYS_PUSH, D.row = stays_push(machine, stays_at(&A, &C, calendar_in(machine, LAYOUT.timers), N), B.integer); \
      REQUIRE(D.row, FAULT_MEMORY)) \
    X(STAYS_POP, StayEnd end = stays_pop(machine, stays_at(&A, &C, calendar_in(machine, LAYOUT.timers), N), &D); \
      REQUIRE(end != STAY_OUT_OF_MEMORY, FAULT_MEMORY)) \
    X(STAYS_RETIME, \
      REQUIRE(stays_retime(machine, stays_at(&A, &C, calendar_in(machine, LAYOUT.timers), N)), FAULT_MEMORY)) \
    X(TALLY_OBSERVE, tally_observe(&A, B.real)) \
    X(TALLY_WATCH, tally_watch(&A, B.real, C, machine->words[WORD_NOW].integer)) \
    X(DIGEST, tally_digest(&A, B)) \
    X(RECORD, D.row = log_entry(machine, A.integer, (size_t)N); REQUIRE(D.row, FAULT_LOG))

/* The first five are given the slot of a timer or an alarm as N, and read it as SLOT. */
#define CLOCK_INSTRUCTIONS(X) \
    X(SET_TIMER, calendar_set(calendar_in(machine, LAYOUT.timers), SLOT, A.integer)) \
    X(START_TIMER, calendar_start(calendar_in(machine, LAYOUT.timers), SLOT, A.integer)) \
    X(HASTEN_TIMER, calendar_hasten(calendar_in(machine, LAYOUT.timers), SLOT, A.integer)) \
    X(CLEAR_TIMER, calendar_clear(calendar_in(machine, LAYOUT.timers), SLOT)) \
    X(SET_ALARM, set_alarm(machine, &LAYOUT, SLOT, A.integer)) \
    X(CLEAR_RUNG, Calendar timers = calendar_in(machine, LAYOUT.timers); \
      calendar_clear(timers, key_slot(timers, machine->rung))) \
    X(SET_CLOCK, machine->words[WORD_NOW] = A) \
    X(DUE_AFTER_TICKS, int64_t due; Fault fault = due_after_ticks(A.integer, B.integer, &due); REQUIRE(!fault, fault); \
      D.integer = due) \
    X(DUE_AFTER_SPAN, int64_t due; Fault fault = due_after_span(A.integer, B.integer, &due); REQUIRE(!fault, fault); \
      D.integer = due) \
    X(DUE_AFTER_REAL, int64_t due; Fault fault = due_after_real(A.integer, B.real, RESOLUTION, &due); \
      REQUIRE(!fault, fault); D.integer = due) \
    X(DUE_AT_RATE, REQUIRE(C.real > 0, FAULT_RATE); REQUIRE(C.real <= highest_rate(RESOLUTION), FAULT_FINE_DELAY); \
      D.integer = due_at_rate(A.integer, B.real, C.real, RESOLUTION)) \
    X(CHECK_DELAY, REQUIRE(!is_too_fine(A.real, RESOLUTION), FAULT_FINE_DELAY)) \
    X(CHECK_MEAN_TIME, REQUIRE(!mean_is_too_fine(&A, fabs(B.real), RESOLUTION), FAULT_FINE_TIME)) \
    X(CHECK_MEAN_DELAY, REQUIRE(!mean_is_too_fine(&A, B.real, RESOLUTION), FAULT_FINE_DELAY))

#define INSTRUCTIONS(X) \
    ARITHMETIC_PRIMITIVES(X) \
    CONTROL_INSTRUCTIONS(X) \
    WAKING_INSTRUCTIONS(X) STORAGE_INSTRUCTIONS(X) INDEX_INSTRUCTIONS(X) CLOCK_INSTRUCTIONS(X) DRAW_INSTRUCTIONS(X)

/* The arithmetic ones come first, so that a Primitive is its own opcode. */
#define OPCODE_ENUMERATOR(name, ...) DO_##name,
typedef enum { INSTRUCTIONS(OPCODE_ENUMERATOR) } Opcode;

static inline bool is_jump(Opcode op) { return op >= DO_JUMP && op < DO_EXIT; }

static inline bool is_exit(Opcode op) { return op >= DO_EXIT && op <= DO_EXIT_DRAINED; }

static inline bool wakes_by_number(Opcode op) { return op >= DO_WAKE && op <= DO_WAKE_SLEEPER; }

static inline bool has_slot(Opcode op) { return op >= DO_SET_TIMER && op <= DO_SET_ALARM; }
