/* A net made ready to run in vector lanes. Threads may share it. */
#pragma once

#include "engine/lanes/kernel.h"
#include "engine/simulator.h"

typedef struct Lanes Lanes;

/* The arena owns the result. Returns null, and says why, if the net does not suit lanes. */
Lanes *lanes_new(const Net *net, const LanEngineOptions *options, Vectors vectors, LaneNumbers numbers, Arena *arena,
                 const char **obstacle);
/* See step_cost. */
double lanes_cost(const Lanes *lanes);
/* Its machines hold the state of a run whenever that is not in a lane, and cannot run by themselves. */
Simulator *lanes_simulator(const Lanes *lanes);
LanEngine lanes_engine(const Lanes *lanes);
LaneNumbers lanes_numbers(const Lanes *lanes);
/* As simulator_expect. */
void lanes_expect(Lanes *lanes, double ticks);

/* The runs that one thread has in its lanes. */
typedef struct Convoy Convoy;

/* With at least that many lanes, up to PACK_LANES. */
Convoy *convoy_new(Lanes *lanes, size_t wanted, Arena *arena);
size_t convoy_lanes(const Convoy *convoy);
void convoy_start(Convoy *convoy, size_t lane, Machine *machine, RunSetup setup);
/* Takes up the machine as it is now, and heads for the horizon. */
void convoy_resume(Convoy *convoy, size_t lane, int64_t horizon);
void convoy_take_turn(Convoy *convoy);
/* After each turn, for each run that was under way. Unless it is RUN_PAUSED, the machine is up to date, and the lane
 * waits. A run fails where the net is at fault, but also where it does what lanes cannot be trusted with. */
RunState convoy_state(Convoy *convoy, size_t lane);
/* Says that so many of the ticks that were expected need not be run. */
void convoy_skip(Convoy *convoy, int64_t ticks);
/* Brings the machine of a run that is under way up to date, and gives it up. */
void convoy_interrupt(Convoy *convoy, size_t lane);
