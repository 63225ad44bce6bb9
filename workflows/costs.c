/* Whether the second of two equivalent nets is the cheaper. */
#include "workflows/workflow.h"

#include <math.h>

typedef enum { FALLS, STAYS, RISES } Trend;

/* A change counts only beyond both a share and an amount. */
static Trend trend_of(double before, double after, double least_share, double least_amount) {
    if (fabs(after - before) <= fmax(least_share * before, least_amount)) return STAYS;
    return after < before ? FALLS : RISES;
}

/* Times are noisy, so a gain that S does not predict must be larger. A few words of state are no gain either. */
static bool is_improvement(const LanNetReport *nets, bool is_simpler) {
    const double share = 0.1, unpredicted_share = 0.3, least_seconds = 1e-3, least_bytes = 256;
    bool unpredicted = nets[1].seconds < nets[0].seconds && !is_simpler;
    Trend time = trend_of(nets[0].seconds, nets[1].seconds, unpredicted ? unpredicted_share : share, least_seconds);
    Trend memory = trend_of((double)nets[0].bytes, (double)nets[1].bytes, share, least_bytes);

    return (time == FALLS || memory == FALLS) && time != RISES && memory != RISES;
}

bool lan_costs(const LanNet *first, const LanNet *second, const LanVerdict *verdict, LanCosts *costs,
               LanError **error) {
    if (!is_given(verdict, "verdict", error) || !is_given(costs, "room for the costs", error)) return false;
    g_autoptr(LanChange) change = lan_change_new(first, second, error);
    if (!change) return false;

    *costs = (LanCosts){.complexity = {change->before.complexity, change->after.complexity},
                        .measured = verdict->nets[0].seconds > 0 && verdict->verdict == LAN_EQUIVALENT};
    bool is_same = !g_strcmp0(verdict->proof, "text");
    costs->improves =
        costs->measured && !is_same && is_improvement(verdict->nets, costs->complexity[1] < costs->complexity[0]);
    return true;
}
