/* Going through a run firing by firing. Part of <lanfold.h>. */
#ifndef LANFOLD_DEBUG_H
#define LANFOLD_DEBUG_H

#include "verify.h"

LAN_BEGIN_DECLARATIONS

/* A run that stops after each firing, and shows all of its state. It is interpreted. */
typedef struct LanStepper LanStepper;

/* Valid until the next step. */
typedef struct {
    const char *time; /* exact */
    double at;
    size_t element;
    const char *event; /* "fire", "start", "finish" or "arrive" */
    LanNames entries;  /* what it observed or put out, in words */
} LanFiring;

LanStepper *lan_stepper_new(const LanNet *net, const LanEngineOptions *options, uint64_t seed, LanError **error);
/* The run of one of the two nets in which lan_verify, with these options, found the witness. */
LanStepper *lan_stepper_of_witness(const LanNet *const nets[2], int side, const LanVerifyOptions *options,
                                   const LanWitness *witness, LanError **error);
/* Returns false if nothing more happens up to `until`, which may be infinite, or at an error. */
bool lan_stepper_next(LanStepper *stepper, double until, LanFiring *firing, LanError **error);
/* The tokens in a position or an activity; -1 for any other element. */
int64_t lan_stepper_count(const LanStepper *stepper, size_t element);
/* A line for each of the first tokens or cells, or the value of a register or a gate; for lan_text_free. */
char *lan_stepper_contents(const LanStepper *stepper, size_t index, size_t most);
/* A line for each thing that keeps the event from firing; for lan_text_free. */
char *lan_stepper_why(const LanStepper *stepper, size_t element);
/* Reads a condition on the state, and returns its number for lan_stepper_holds; or -1. */
int lan_stepper_add_condition(LanStepper *stepper, const char *text, LanError **error);
bool lan_stepper_holds(const LanStepper *stepper, int condition);
void lan_stepper_free(LanStepper *stepper);

LAN_END_DECLARATIONS

#endif
