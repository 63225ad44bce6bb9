/* An imported net in which no time can pass. PIPE saves such nets unless told otherwise. */
#pragma once

#include "lanfold.h"

/* Whether the net was read from another tool's file, and has transitions, all of them immediate. */
bool is_timeless_import(const LanNet *net);
