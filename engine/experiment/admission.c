#include "engine/experiment/admission.h"

#include "engine/lanes/cost.h"
#include "engine/lanes/lanes.h"

static const char *option_against_lanes(const LanRunOptions *options) {
    if (options->replications < GROUP_LANES && options->precision <= 0)
        return "they need 8 replications or more, or a precision";
    if (options->events || options->trace) return "they write no events or trace";
    if (options->distributions) return "they keep no quantiles or histograms";
    if (options->engine.step != 0) return "they have no fixed-step clock";
    return options->engine.max_firings ? "they do not count the firings of an instant" : nullptr;
}

bool allows_lanes(const LanRunOptions *options) { return options->lanes && !option_against_lanes(options); }

static double cost_of_run(const Lanes *lanes, const LanRunOptions *options) {
    return lanes_cost(lanes) * (options->precision > 0 ? 1 : cost_of_vacancies(options->replications));
}

Lanes *admit_to_lanes(const Net *net, const LanRunOptions *options, Admission admission, Arena *arena,
                      const char **obstacle) {
    *obstacle = option_against_lanes(options);
    Lanes *lanes =
        *obstacle ? nullptr : lanes_new(net, &options->engine, widest_vectors(), admission.numbers, arena, obstacle);
    if (!lanes || cost_of_run(lanes, options) < admission.most_cost) return lanes;

    *obstacle = lanes_cost(lanes) < admission.most_cost
                    ? "for a net of this size, they need a multiple of 32 replications"
                    : TOO_COSTLY_FOR_LANES;
    return nullptr;
}

double cost_in_lanes(const Net *net, const LanRunOptions *options) {
    Arena *arena = arena_new();
    const char *obstacle;
    const Lanes *lanes = admit_to_lanes(net, options, USUAL_ADMISSION, arena, &obstacle);
    double cost = lanes ? cost_of_run(lanes, options) : INFINITY;
    arena_release(arena);
    return cost;
}
