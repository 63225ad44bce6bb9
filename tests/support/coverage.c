#include "tests/support/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Poisson arrivals at one server, whose mean service time is 1. */
#define QUEUE(load, service, statement, watch) \
    "net queue { token { born: time }; queue line\n" \
    "activity arrive { to line; servers 1; delay exponential(1 / " #load "); finish { born = now } }\n" \
    "activity serve { from line; servers 1; delay " service "; finish { " statement " } }\n" watch "}"

/* The Pollaczek-Khinchine formula, from the second moment of the service time. */
#define SOJOURN(name, load, service, moment) \
    {name, QUEUE(load, service, "observe sojourn = now - born", ""), 1 + (load) * (moment) / (2 * (1 - (load)))}

static const KnownModel models[] = {
    SOJOURN("M/M/1, load 0.5", 0.5, "exponential(1)", 2),
    SOJOURN("M/M/1, load 0.8", 0.8, "exponential(1)", 2),
    SOJOURN("M/M/1, load 0.9", 0.9, "exponential(1)", 2),
    SOJOURN("M/M/1, load 0.95", 0.95, "exponential(1)", 2),
    SOJOURN("Lognormal service, sigma 1.2, load 0.7", 0.7, "lognormal(-0.72, 1.2)", 4.220695817),
    /* With equal rates, every way to spread the tokens is as likely as any other. */
    {"Closed ring, 30 in 3 queues",
     "net ring { queue a initial 30; queue b; queue c; transition ab { from a; to b; rate 1 }\n"
     "transition bc { from b; to c; rate 1 }; transition ca { from c; to a; rate 1 }; watch first = count(a) }",
     10},
    SOJOURN("Pareto 3.5 service, load 0.7", 0.7, "pareto(3.5, 2.5 / 3.5)", 2.5 * 2.5 / 3.5 / 1.5),
    SOJOURN("Pareto 2.5 service, load 0.7", 0.7, "pareto(2.5, 0.6)", 1.8),
    SOJOURN("Lognormal service, sigma 2, load 0.5", 0.5, "lognormal(-2, 2)", 54.59815003),
    {"M/D/1 queue length, load 0.85", QUEUE(0.85, "1", "", "watch length = count(line)"), 0.85 * 0.85 / 0.3},
    {"Losses of M/M/1/26, load 0.8",
     "net loss { queue line capacity 25; queue door; activity arrive { to door; servers 1; delay exponential(1.25) }\n"
     "transition enter { from door; to line; do { observe lost = 0 } }\n"
     "transition lose { from door; do { observe lost = 1 } }\n"
     "activity serve { from line; servers 1; delay exponential(1) } }",
     6.0592795e-4},
    {"Availability, 500 up and 20 down",
     "net machine { place up initial 1; place down; transition fail { from up; to down; rate 0.002 }\n"
     "transition mend { from down; to up; rate 0.05 }; watch available = count(up) }",
     500.0 / 520},
    {"M/M/inf, 100 inside",
     "net pool { queue inside; transition come { to inside; rate 1 }\n"
     "transition go { from inside; rate 0.01 * count(inside) }; watch number = count(inside) }",
     100},
};

const KnownModel *known_model(size_t index) {
    return index < sizeof models / sizeof *models ? &models[index] : nullptr;
}

static void end_at(const LanError *error) {
    fprintf(stderr, "%s\n", error ? error->message : "no results");
    exit(2);
}

IntervalCounts count_intervals(const KnownModel *model, LanRunOptions options, unsigned seeds) {
    LanError *error = nullptr;
    LanNet *net = lan_net_parse(model->source, strlen(model->source), model->name, nullptr, &error);
    if (!net) end_at(error);

    IntervalCounts counts = {};
    for (options.seed = 1; options.seed <= seeds; options.seed++) {
        LanResults *results = lan_run(net, &options, &error);
        if (!results) end_at(error);
        const LanChannelResult *channel = &results->channels[0];
        if (!isnan(channel->half_width)) counts.given++;
        counts.missed += fabs(channel->mean - model->mean) > channel->half_width;
        lan_results_free(results);
    }

    lan_net_free(net);
    return counts;
}
