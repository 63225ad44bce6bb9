/* Errors as values that point into a source text. */
#pragma once

#include "lanfold.h"
#include "support/arena.h"

typedef struct Ledger Ledger;

typedef struct {
    const char *name;
    const char *text; /* Null where lines are not worth showing, as in XML */
    Ledger *ledger;   /* of a `.lan` text: what it declared */
} Source;

typedef struct {
    const Source *source;
    uint32_t line, offset;
} Location;

#define NOWHERE ((Location){})

/* In characters, from 1; 0 if it is unknown. */
unsigned location_column(Location location);

/* Records an error unless one is recorded already, so that callers may carry on and check once. Whatever follows the
 * first line of the message is the likely fix. Returns false. */
bool fail(LanError **error, Location location, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For an argument of the API: fails if it is null. */
static inline bool is_given(const void *argument, const char *what, LanError **error) {
    if (!argument) fail(error, NOWHERE, "the %s is NULL", what);
    return argument;
}

/* Finds the known name that a misspelt one most likely meant. */
typedef struct {
    const char *wanted, *nearest;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
/* Fails with "unknown WHAT `name`", and the nearest name or else `advice` (which may be null) as the fix. */
bool fail_unknown(LanError **error, Location location, const char *what, const Suggestion *suggestion,
                  const char *advice);
