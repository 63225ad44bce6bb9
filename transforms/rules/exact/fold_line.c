/* Folds a source with one server, and the line behind it, into the line's tail. lines.c and recurrence.c have the
 * argument. */
#include "transforms/rules/exact/lines.h"
#include "transforms/rules/rules.h"

bool fold_line(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    decline(rewrite, "the net has no source with one server");

    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    EACH (source, events) {
        if (source->kind != ELEMENT_ACTIVITY || source->from.count) continue;
        Line line = find_line(rewrite, source);
        if (line.stages.count > 1) fold_stages(rewrite, line.stages);
    }

    if (rewrite->touched.count) rewrite_refresh(rewrite);
    return rewrite->touched.count;
}
