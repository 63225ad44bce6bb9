/* Applying one rule at one place. `subject` is null for the whole net. */
#pragma once

#include "tests/support/support.h"

/* Checks that the rule fires and keeps the reaction. Returns the text of the result. */
const char *assert_fires(const char *rule, const char *subject, const Net *net);
void assert_declines(const char *rule, const char *subject, const char *source, const char *reason);
/* The rule declines when it may change everything but the outsider. */
void assert_keeps_out(const char *rule, const char *subject, const char *source, const char *outsider);
/* The rule fires, but not once the allowance of steps is spent. */
void assert_spends_allowance(const char *rule, const char *source);

static inline const char *either(const char *given, const char *plain) { return given ? given : plain; }
