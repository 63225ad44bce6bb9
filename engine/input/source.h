/* Where the arrivals of a run come from: a file, a text or rows of numbers. All become CSV, and so pass one reader. */
#pragma once

#include "support/diagnostic.h"

/* Null if the options, which may be null, give no arrivals, and after an error. */
GString *arrivals_text(const LanEngineOptions *options, LanError **error);
/* For messages; null if there are no arrivals. */
const char *arrivals_name(const LanEngineOptions *options);
