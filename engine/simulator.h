/* A net made ready to run, and its runs. Threads may share a simulator, but not a run. */
#pragma once

#include "engine/program/program.h"

typedef struct Simulator Simulator;

/* Returns null after an error. */
Simulator *simulator_new(const Net *net, const LanEngineOptions *options, LoweringOptions lowering, LanError **error);
/* One that only interprets, for a program that needs no plugins. Takes the program. */
Simulator *simulator_around(Program *program);
void simulator_free(Simulator *simulator);
const Program *simulator_program(const Simulator *simulator);
LanEngine simulator_engine(const Simulator *simulator);
/* Announces that runs will cover this many more ticks, which tells the automatic engine whether compiling pays. */
void simulator_expect(Simulator *simulator, double ticks);
/* The same in firings, for runs whose horizon is not known. */
void simulator_expect_firings(Simulator *simulator, double firings);

/* Converts a time given by the user, or fails with a message about the option. */
bool ticks_from_option(const Net *net, double units, const char *option, int64_t *ticks, LanError **error);

typedef struct {
    uint64_t seed, replication;
    const Value *arrivals; /* or null; must outlive the run */
    bool recording;
    const double *grains; /* by stream, or null: how to coarsen its draws */
} RunSetup;

Machine *run_start(const Simulator *simulator, RunSetup setup);
/* Runs towards the horizon for a short while. Empties the log first. */
RunState run_advance(Simulator *simulator, Machine *machine, int64_t horizon);
/* The same on the interpreter, but no further than the next firing or arrival. */
RunState run_one_change(Machine *machine, int64_t horizon);
/* Reports why the run failed. Returns false. */
bool run_fail(const Simulator *simulator, const Machine *machine, LanError **error);

static inline int64_t run_now(const Machine *machine) { return machine->words[WORD_NOW].integer; }

/* The words of the tally of a channel that is kept. */
static inline Value *run_tally(const Simulator *simulator, Machine *machine, const Channel *channel) {
    return machine->words + simulator_program(simulator)->tallies[channel->id];
}

/* The number of values in a log entry. */
static inline size_t entry_width(const Net *net, const Value *entry) {
    int64_t tag = entry[ENTRY_TAG].integer;
    return tag < 0 || net->channels.items[tag]->kind == LAN_CHANNEL_OUTPUT ? net->attributes.count : 1;
}

#define EACH_ENTRY(entry, net, machine) \
    for (const Value *entry = (machine)->log; entry && entry < (machine)->log + (machine)->log_length; \
         entry += ENTRY_VALUES + entry_width(net, entry))
