/* The C functions behind a net's `extern` declarations. Only the caller names libraries; a model never does. */
#pragma once

#include "model/net.h"

typedef struct Plugins Plugins;
typedef void (*AnyFunction)(void);

/* Lives as long as the arena. Returns null after an error. */
const Plugins *plugins_load(Arena *arena, const Net *net, const LanEngineOptions *options, LanError **error);
/* By the index of the External. */
const AnyFunction *plugins_functions(const Plugins *plugins);
/* Times cross as reals. */
Value plugins_call(const Plugins *plugins, uint32_t external, const Value *arguments);
