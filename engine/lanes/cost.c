/* The constants are fitted to native code on AVX2. The benchmark's section `lanes` shows where they put the crossover.
 */
#include "engine/lanes/cost.h"

#include "engine/lanes/step.h"

/* In vector instructions for one lane: a timed firing on the ordinary engine with all that follows it, a look into a
 * ring, and making a value for one. */
enum { ORDINARY_FIRING = 850, FETCHING = 40, SUPPLYING = 250 };
enum { FEWEST_FOR_AN_EVENT = 7 };

static uint32_t event_count(const Net *net) {
    uint32_t count = 0;
    EACH (element, net->elements) count += is_event(element);
    return count;
}

bool has_too_many_events(const Net *net) { return event_count(net) * FEWEST_FOR_AN_EVENT > ORDINARY_FIRING; }

double step_cost(const LaneStep *step, const Fragments *fragments) {
    double instructions = 0;
    EACH (instruction, step->code) {
        if (instruction.op == IN_LANES_FETCH) instructions += FETCHING;
        else if (!only_reads(instruction.op)) instructions += (double)part_count(instruction.kind);
    }

    double supplied_share = fmin((double)fragments->supplies.count / MAX(fragments->events.count, 1), 1);
    return (instructions + supplied_share * SUPPLYING) / ORDINARY_FIRING;
}

/* A pack that is not full has fewer vectors to overlap, which is as bad as half a group more. */
double cost_of_vacancies(uint64_t replications) {
    uint64_t lanes = (replications + GROUP_LANES - 1) / GROUP_LANES * GROUP_LANES;
    return (double)(lanes + (lanes % PACK_LANES ? GROUP_LANES / 2 : 0)) / (double)replications;
}

double cost_when_folded(const Net *net, const Net *folded) {
    constexpr double OF_A_FOLDED_FIRING = 0.3;
    double share_left = fmin((double)event_count(folded) / MAX(event_count(net), 1), 1);
    return share_left + (1 - share_left) * OF_A_FOLDED_FIRING;
}
