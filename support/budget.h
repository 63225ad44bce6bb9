/* A bound on the memory that reading a model takes, whichever way a small text asks for much of it. */
#pragma once

#include "support/diagnostic.h"

/* In bytes. It is less where the process has a limit of its own, since an allocation that fails ends the process. */
size_t reading_budget(void);
/* Returns false. */
bool fail_over_budget(LanError **error, Location location);
