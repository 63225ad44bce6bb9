#include "transforms/rules/traces/agglomeration.h"

#include <assert.h>

/* The arcs of the joined transitions may outnumber those before by so many. */
enum { MOST_ADDED_ARCS = 64 };

static int64_t weight_at(Transfer transfer, const Element *place) {
    return llabs(sparse_at(transfer.effect, place->id));
}

static bool weights_fit(Rewrite *rewrite, const Element *place, Transfers leaders, Transfers helpers) {
    assert(helpers.count);

    int64_t unit = weight_at(helpers.items[0], place);
    EACH (helper, helpers)
        if (!unit || weight_at(helper, place) != unit) return decline(rewrite, "its arcs have different weights");
    EACH (leader, leaders)
        if (weight_at(leader, place) % unit || (helpers.count > 1 && weight_at(leader, place) != unit))
            return decline(rewrite, "the weight of `%s` does not fit", leader.transition->name);
    return true;
}

static uint64_t other_arcs(Transfers transfers) {
    uint64_t arcs = 0;
    EACH (transfer, transfers) arcs += transfer.takes.count + transfer.puts.count - 1;
    return arcs;
}

/* An observed transition stays one, so that it can keep the name of its channel. */
static bool gets_smaller(Rewrite *rewrite, Transfers leaders, Transfers helpers) {
    EACH (leader, leaders)
        if (leader.transition->finish.count && helpers.count > 1)
            return decline(rewrite, "`%s` is observed", leader.transition->name);

    uint64_t own = other_arcs(leaders), added = other_arcs(helpers), joined = (uint64_t)leaders.count * helpers.count;
    uint64_t arcs = own * helpers.count + added * leaders.count;
    uint64_t most_arcs = 2 * (own + added) + leaders.count + MOST_ADDED_ARCS;
    return (joined <= leaders.count + helpers.count && arcs <= most_arcs) || decline(rewrite, "the net would grow");
}

static Sparse joined(Rewrite *rewrite, const Element *place, Sparse own, int64_t times, Sparse helping) {
    Sparse sum = sparse_sum(rewrite->scratch, own, times, helping);
    return sparse_sum(rewrite->scratch, sum, -1, (Sparse){&(Entry){place->id, sparse_at(sum, place->id)}, 1, 0});
}

bool agglomerate(Rewrite *rewrite, Element *place, Transfers leaders, Transfers helpers) {
    if (!weights_fit(rewrite, place, leaders, helpers) || !gets_smaller(rewrite, leaders, helpers)) return false;

    EACH (leader, leaders) {
        EACH_AT (helper, helpers) {
            int64_t times = weight_at(leader, place) / weight_at(*helper, place);
            Element *transition =
                helper == helpers.items ? leader.transition : clone_transition(rewrite, leader.transition, "_");
            set_arcs(rewrite, transition, joined(rewrite, place, leader.takes, times, helper->takes),
                     joined(rewrite, place, leader.puts, times, helper->puts));
        }
    }

    EACH (helper, helpers) rewrite_remove(rewrite, helper.transition);
    rewrite_remove(rewrite, place);
    return true;
}
