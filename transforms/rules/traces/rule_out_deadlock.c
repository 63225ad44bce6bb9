/* If the state equation and the traps show that the net never deadlocks, keeps only what its channels need. A
 * transition that is always enabled then stands for the rest.
 *
 * That transition can fire silently without end. So divergence stays only if no channel needs an event, when every
 * run is silent. */
#include "analyzer/linear/deadlock.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/slice.h"

enum { PROOF_BUDGET = 20000000 };

bool rule_out_deadlock(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    if (!traces_alone_need_less(rewrite)) return false;
    if (!equation_rules_out_deadlock(incidence_new(rewrite->net, rewrite->scratch), PROOF_BUDGET, rewrite->scratch))
        return decline(rewrite, "the state equation leaves room for a deadlock");

    keep_only_traces(rewrite);
    return true;
}
