/* Folds a source with one server, and the line behind it, into the line's tail. lines.c and recurrence.c have the
 * argument. */
#include "transforms/lines.h"
#include "transforms/rules.h"

bool fold_line(Rewrite *rewrite, Element *subject G_GNUC_UNUSED) {
    decline(rewrite, "the net has no source with one server");
    for (uint32_t id = 0; id < rewrite->net->elements.count; id++) {
        Element *source = rewrite->net->elements.items[id];
        if (source->removed || source->kind != ELEMENT_ACTIVITY || source->from.count) continue;
        Line line = find_line(rewrite, source);
        if (line.stages.count > 1) fold_stages(rewrite, line.stages);
    }
    if (rewrite->touched.count) rewrite_refresh(rewrite);
    return rewrite->touched.count;
}
