/* The constants are fitted to native code on AVX2. The benchmark's section `lanes` shows where they put the crossover.
 */
#include "engine/lanes/cost.h"

#include "engine/lanes/step.h"

/* In vector instructions for one lane: a timed firing on the ordinary engine with all that follows it, a look into a
 * ring, and making a value for one. */
enum { ORDINARY_FIRING = 850, FETCHING = 40, SUPPLYING = 250 };
enum { FEWEST_FOR_AN_EVENT = 7 };

static double share_of(double part, double whole) { return fmin(part / fmax(whole, 1), 1); }

static uint32_t event_count(const Net *net) {
    uint32_t count = 0;
    EACH (element, net->elements) count += is_event(element);
    return count;
}

bool has_too_many_events(const Net *net) { return event_count(net) * FEWEST_FOR_AN_EVENT > ORDINARY_FIRING; }

/* It costs more where it wakes watches, and where transitions that take no time follow it. */
static double ordinary_firing(const Net *net) {
    constexpr double IF_ALL_IS_WATCHED = 0.3;
    constexpr double IF_ALL_IS_UNTIMED = 0.7;
    double watches = 0, holders = 0, untimed = 0;
    EACH (channel, net->channels) watches += channel->watched && !channel->dropped;
    EACH (element, net->elements) {
        holders += is_position(element) || element->kind == ELEMENT_ACTIVITY;
        untimed += element->kind == ELEMENT_TRANSITION && !is_timed_transition(element);
    }

    return ORDINARY_FIRING * (1 + IF_ALL_IS_WATCHED * share_of(watches, holders)) *
           (1 + IF_ALL_IS_UNTIMED * share_of(untimed, event_count(net)));
}

double step_cost(const LaneStep *step, const Fragments *fragments) {
    double instructions = 0;
    EACH (instruction, step->code) {
        if (instruction.op == IN_LANES_FETCH) instructions += FETCHING;
        else if (!only_reads(instruction.op)) instructions += (double)part_count(instruction.kind);
    }

    double supplied_share = share_of(fragments->supplies.count, fragments->events.count);
    return (instructions + supplied_share * SUPPLYING) / ordinary_firing(fragments->program->net);
}

/* A pack that is not full has fewer vectors to overlap, which is as bad as half a group more. */
double cost_of_vacancies(uint64_t replications) {
    uint64_t lanes = (replications + GROUP_LANES - 1) / GROUP_LANES * GROUP_LANES;
    return (double)(lanes + (lanes % PACK_LANES ? GROUP_LANES / 2 : 0)) / (double)replications;
}

double cost_when_folded(const Net *net, const Net *folded) {
    constexpr double OF_A_FOLDED_FIRING = 0.3;
    double share_left = share_of(event_count(folded), event_count(net));
    return share_left + (1 - share_left) * OF_A_FOLDED_FIRING;
}
