/* Takes the turns of a step: by the interpreter, and in native code once that pays. Threads may share it. */
#pragma once

#include "engine/lanes/kernel.h"

typedef struct Turner Turner;

/* The arena owns the result. `may_stop` says that runs may end long before the ticks that are expected. */
Turner *turner_new(const LaneStep *step, LanEngine engine, Vectors vectors, bool may_stop, Arena *arena);
LanEngine turner_engine(const Turner *turner);
/* One thread at a time. */
void turner_expect(Turner *turner, double ticks);
/* The ticks are those that the pack's lanes have covered since its last turn began. */
void take_turn(Turner *turner, const Pack *pack, double ticks);
