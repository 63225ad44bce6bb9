/* The answers to the questions of a lowered program. */
#include "engine/markov/dynamics.h"

enum { MOST_PHASES = 10000 };

uint32_t yield_of(Dynamics *dynamics, uint32_t channel, double value) {
    return row_set_intern(dynamics->kinds, (const uint64_t[YIELD_WORDS]){channel, (Value){.real = value + 0.0}.bits});
}

static void refuse(Dynamics *dynamics, const char *fault, const char *fix) {
    const Element *event = dynamics->acting;
    const char *subject =
        event ? arena_printf(dynamics->arena, "%s `%s`", element_keyword(event), event->name) : "an activity";
    dynamics->runner.refusal =
        arena_printf(dynamics->arena, "this is no Markovian net, because %s %s\n%s", subject, fault, fix);
    dynamics->runner.machine->fault = FAULT_DELAY;
}

static void add_fixed_part(Dynamics *dynamics, double length) {
    bool is_endless = length >= units_of((double)NEVER, dynamics->net->resolution);
    dynamics->is_endless |= is_endless;
    if (!(length >= 0)) dynamics->runner.machine->fault = FAULT_DELAY;
    else if (length > 0 && !is_endless)
        refuse(dynamics, arena_printf(dynamics->arena, "has a delay with a fixed part of %g", length),
               "`erlang(20, mean)` comes near a fixed delay; or simulate the net with `run`");
}

static void add_phases(Dynamics *dynamics, double count, double mean) {
    if (!(mean > 0 && isfinite(mean))) add_fixed_part(dynamics, mean);
    else if (fabs(count - round(count)) > 1e-12 * count || count > MOST_PHASES)
        refuse(dynamics, arena_printf(dynamics->arena, "has a delay of %g phases", count),
               "the shape of a `gamma`, which is 1 / scv, must be a whole number of at most 10000");
    else
        for (int64_t left = llround(count); left > 0; left--)
            PUSH(dynamics->arena, dynamics->phases, (Value){.real = 1 / mean});
}

static uint32_t take_plan(Dynamics *dynamics) {
    uint32_t plan = PLAN_DUE;
    while (dynamics->phases.count) {
        uint64_t rate = dynamics->phases.items[--dynamics->phases.count].bits;
        plan = FIRST_PLAN + row_set_intern(dynamics->plans, (const uint64_t[PHASE_WORDS]){rate, plan});
    }

    if (dynamics->is_endless) plan = PLAN_NEVER;
    dynamics->is_endless = false;
    return plan;
}

static Value drawn(Dynamics *dynamics, const Value *arguments) {
    Operator draw = (Operator)arguments[0].integer;
    Value value = {};
    if (fork_by_draw(&dynamics->forks, draw, arguments + 2, (uint32_t)arguments[1].integer, &value)) return value;

    if (draw == OP_DISCRETE) dynamics->runner.machine->fault = FAULT_DRAW;
    else refuse(dynamics, "draws from over 100000 values", "draw from fewer, or simulate the net with `run`");
    return value;
}

static Value about_list(Lists *lists, Question question, const Value *arguments) {
    const List *list = list_at(lists, arguments[0].bits);
    uint64_t number = arguments[1].bits;
    switch (question) {
    case ASK_RUN: return (Value){.row = number - 1 < list->runs ? run_at(list, number - 1) : nullptr};
    case ASK_PUT: return (Value){list_with(lists, list, (ListOrder)number, (uint32_t)arguments[2].bits, arguments + 3)};
    case ASK_REMOVE: return (Value){list_without(lists, list, (uint32_t)number - 1)};
    default: return (Value){list_without_first(lists, list, (int64_t)number)};
    }
}

Value answer_question(Machine *machine, uint32_t question, const Value *arguments) {
    Dynamics *dynamics = (Dynamics *)machine->interpreter;
    switch (question) {
    case ASK_DRAW: return drawn(dynamics, arguments);
    case ASK_PLAN: return (Value){take_plan(dynamics)};
    case ASK_PHASES: add_phases(dynamics, arguments[0].real, arguments[1].real); break;
    case ASK_FIXED: add_fixed_part(dynamics, arguments[0].real); break;
    case ASK_OBSERVE:
        PUSH(dynamics->arena, dynamics->yields, yield_of(dynamics, (uint32_t)arguments[0].bits, arguments[1].real));
        break;
    default: return about_list(&dynamics->lists, (Question)question, arguments);
    }
    return (Value){};
}
