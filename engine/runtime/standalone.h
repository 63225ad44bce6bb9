/* The `main` of an exported program. */
#pragma once

#include "engine/runtime/driver.h"
#include "engine/runtime/fills.h"
#include "engine/runtime/tally.h"

#include <stdio.h>

typedef struct {
    const char *name;
    uint32_t tally;
    bool has_values, is_watch, in_ticks;
} StandaloneChannel;

typedef struct {
    const Value *words;
    size_t word_count;
    const uint32_t *records, *chains;
    const uint32_t *streams;           /* ends with 0 */
    const StandaloneChannel *channels; /* ends with a NULL name */
    Resolution resolution;
    RunState (*run)(Machine *machine);
} Standalone;

static inline void standalone_report(const Standalone *model, const Machine *machine, int64_t end) {
    printf("channel\tcount\tmean\n");
    for (const StandaloneChannel *channel = model->channels; channel->name; channel++) {
        const Value *tally = machine->words + channel->tally;
        double mean = channel->is_watch ? tally_area(tally, end) / (double)end
                                        : tally[TALLY_SUM].real / (double)tally[TALLY_COUNT].integer;
        printf("%s\t%lld", channel->name, (long long)tally[TALLY_COUNT].integer);
        if (!channel->has_values || isnan(mean)) printf("\t\n");
        else printf("\t%.17g\n", channel->in_ticks ? units_of(mean, model->resolution) : mean);
    }
}

static inline int standalone_main(const Standalone *model, int count, char **arguments) {
    static Value no_arrivals[] = {{NEVER}};
    char *rest = NULL;
    int64_t until = -1;
    if (count == 2 || count == 3) real_to_ticks(strtod(arguments[1], &rest), model->resolution, &until);
    Machine *machine = until < 0 || *rest ? NULL : machine_new(model->words, model->word_count, &FILLS);
    if (!machine) {
        fprintf(stderr, "usage: %s UNTIL [SEED]\n", arguments[0]);
        return 2;
    }

    for (const uint32_t *stream = model->streams; *stream; stream++)
        stream_seed(machine->words + *stream, count == 3 ? strtoull(arguments[2], NULL, 10) : 1, 0);
    machine->words[WORD_ARRIVAL].row = no_arrivals;
    machine->records = model->records;
    machine->chains = model->chains;
    machine->horizon = until;
    machine->instants_left = NEVER;

    RunState state = model->run(machine);
    int64_t now = machine->words[WORD_NOW].integer;
    if (state != RUN_FAILED) standalone_report(model, machine, state == RUN_STOPPED ? now : until);
    else fprintf(stderr, "at time %.17g: %s\n", units_of((double)now, model->resolution), fault_text(machine->fault));
    machine_free(machine);

    bool lost = fflush(stdout) || ferror(stdout);
    if (lost) fputs("cannot write to standard output\n", stderr);
    return state == RUN_FAILED || lost ? 2 : 0;
}
