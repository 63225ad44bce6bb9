/* Folds the line behind a queue into the line's tail, which then has unlimited servers. lines.c and recurrence.c have
 * the argument for the line.
 *
 * The tail takes each token as it comes, in a turn of its own. Nothing can tell, as nothing else takes from the queue,
 * sees it or waits for room in it. */
#include "transforms/rules/conditions.h"
#include "transforms/rules/exact/lines.h"
#include "transforms/rules/rules.h"

/* They all start in one instant. */
enum { MOST_INITIAL_TOKENS = 100000 };

static bool can_be_the_head(Rewrite *rewrite, const Element *stage) {
    if (stage->kind != ELEMENT_ACTIVITY || stage->from.count != 1) return false;

    const Element *queue = stage->from.items[0].position;
    if (!moves_one(stage->from, queue)) return decline(rewrite, "`%s` does not simply take one token", stage->name);
    if (element_capacity(queue) != UNLIMITED) return decline(rewrite, "`%s` has a capacity", queue->name);
    if (marking_size(&queue->initial) > MOST_INITIAL_TOKENS)
        return decline(rewrite, "`%s` starts with too many tokens", queue->name);
    return is_private_queue(rewrite, queue);
}

/* Going back first keeps the rule linear, in whatever order the stages are declared. */
static Element *earliest_head(Rewrite *rewrite, Element *stage) {
    Element *head = stage;
    for (;;) {
        Element *before = stage_before(rewrite, head);
        if (!before || before == stage || !can_be_the_head(rewrite, before)) return head;
        head = before;
    }
}

bool fold_chain(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    bool *passed = NEW_ARRAY(rewrite->scratch, bool, rewrite->net->elements.count);
    decline(rewrite, "no activity takes from a queue");

    EACH (stage, events) {
        sight_fold(rewrite, stage, 0);
        if (passed[stage->id] || !is_present(rewrite->net, stage)) continue; /* only saves time */
        if (!can_be_the_head(rewrite, stage)) continue;

        Line line = find_line(rewrite, earliest_head(rewrite, stage));
        EACH (done, line.passed) passed[done->id] = true;
        if (line.stages.count > 1) fold_stages(rewrite, line.stages);
    }

    if (rewrite->touched.count) rewrite_refresh(rewrite);
    return rewrite->touched.count;
}
