/* What comes in at a net's inputs, read from CSV. */
#pragma once

#include "engine/input/source.h"
#include "model/net.h"

/* Rows in the engine's layout, by time and then as given. A column that only `sibling` (which may be null) has an
 * attribute for is passed over. `options` may be null too. Returns null after an error. */
const Value *arrivals_parse(Arena *arena, const Net *net, const Net *sibling, const char *name, const GString *text,
                            const LanEngineOptions *options, LanError **error);
