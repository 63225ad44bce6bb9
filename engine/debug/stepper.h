/* A run that is looked into between its firings. */
#pragma once

#include "engine/debug/holdings.h"
#include "engine/simulator.h"

struct LanStepper {
    Arena *arena, *passing; /* the second lasts for one step */
    Net *net;               /* a copy, to which conditions can be added */
    Simulator *simulator;
    const Program *program;
    Machine *machine;
    RunState state;
    const Holding **holdings; /* by element id: its store; an activity's stays follow */
    Expressions conditions;
};

/* stepper.c. Without its machine; null after an error. */
LanStepper *stepper_new(const Net *net, const LanEngineOptions *options, LanError **error);
/* Starts the run, and returns the stepper; or frees it and returns null if there has been an error. */
LanStepper *stepper_start(LanStepper *stepper, RunSetup setup, LanError **error);

/* state.c */
/* False if it fails or calls a C function. A token of null has zero attributes. */
bool evaluate_now(const LanStepper *stepper, const Expression *expression, const Value *token, Value *value);
void append_value(GString *text, const Net *net, Value value, Type type);
void append_token(GString *text, const Net *net, const Value *values);
/* NEVER if its timer does not run. */
int64_t timer_due(const LanStepper *stepper, const Element *event);
