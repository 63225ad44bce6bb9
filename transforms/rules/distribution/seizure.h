/* A service takes one token from each of its inputs as soon as it can, up to a limit, and keeps them in a holder. If
 * nothing else takes from the inputs, the tokens can as well stay there until the service ends. With the net at rest,
 * the holder then has the least of the inputs' counts and the limit, and each input that much less than its count. */
#pragma once

#include "transforms/rules/distribution/counts.h"

typedef struct {
    Element *taker, *holder; /* an activity is both */
    int64_t limit;           /* or UNLIMITED */
} Seizure;

/* Declines unless the tokens may stay, and that adds no more to S than `saving`. */
bool can_leave_in_inputs(Rewrite *rewrite, Seizure seizure, const bool *is_anonymous, double saving);
/* How many tokens the holder would have, in terms of the inputs as they will be. */
const Expression *count_in_service(Rewrite *rewrite, Seizure seizure);
/* Moves the holder's initial tokens to the inputs, and rewrites what counts either. */
void leave_in_inputs(Rewrite *rewrite, Seizure seizure);
