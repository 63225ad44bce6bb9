/* Drops the parts that neither the kept channels nor the deadlocks depend on. slice.c has the argument, also for
 * divergence. */
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/slice.h"

bool drop_irrelevant_parts(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    if (rewrite->never_deadlocks && traces_alone_need_less(rewrite)) keep_only_traces(rewrite);
    else remove_elements(rewrite, irrelevant_elements(rewrite, true));
    return rewrite->touched.count || decline(rewrite, "every part may matter");
}
