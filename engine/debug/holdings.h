/* Reading the tokens of a run whose program is being checked. */
#pragma once

#include "engine/program/program.h"

/* `values` are the holding's stored attributes; `order` is a token's key or due time, or null. Returns whether to go
 * on. */
typedef bool TokenVisitor(void *context, const Holding *holding, const Value *values, const Value *order);

/* In their order. Returns false if it was stopped, or if some of a large schedule's tokens are not in order yet. */
bool visit_tokens(const Machine *machine, const Holding *holding, TokenVisitor *visit, void *context);
