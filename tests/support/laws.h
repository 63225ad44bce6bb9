/* Applying the rules of the level `distribution`, and comparing Markov chains. */
#pragma once

#include "tests/support/support.h"

/* Without the sampling that `verify` falls back on. It is inconclusive where a net has no small chain. */
LanVerdictKind chain_verdict(const Net *first, const Net *second);
/* Checks that the rule fires and keeps the lumped chain. Returns the text of the result. */
const char *assert_keeps_chain(const char *rule, const char *source);
/* The text of the result, unchecked. In all of these, `rule` may be several names with spaces between. */
const char *applied(const char *rule, const char *source);
void assert_refrains(const char *rule, const char *source, const char *reason);
