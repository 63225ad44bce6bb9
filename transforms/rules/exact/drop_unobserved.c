/* Drops what no kept channel and no `stop` depends on.
 *
 * What is dropped changes no state that the rest reads, makes no room that the rest waits for and draws from none of
 * its streams. The rest is therefore enabled at the same moments as before, and of those enabled the first in order
 * fires as before. Inputs stay, so that the net takes the same arrivals. */
#include "analyzer/effects/relevance.h"
#include "model/walk.h"
#include "transforms/rules/rules.h"

typedef struct {
    Rewrite *rewrite;
    const Relevance *relevance;
    bool changed;
} Trimming;

static bool keep_statement(void *context, Statement *statement) {
    Trimming *trimming = context;
    if (statement_matters(trimming->relevance, statement)) return true;

    bool draws = draws_matter(trimming->relevance, statement);
    if (draws && statement->kind == STATEMENT_LET) return true;

    if (draws) keep_only_draws(&trimming->rewrite->builder, statement);
    trimming->changed = true;
    return draws;
}

static bool trim_event(Rewrite *rewrite, const Relevance *relevance, Element *event) {
    Trimming trimming = {rewrite, relevance, false};
    filter_block(&event->start, keep_statement, &trimming);
    filter_block(&event->finish, keep_statement, &trimming);
    return trimming.changed;
}

/* Tokens now stay in the inputs that it took from, which whoever feeds them must not see. */
static void drop_event(Rewrite *rewrite, Element *event) {
    EACH (arc, event->from) arc.position->required[REQUIRE_PRIVATE] |= is_input(arc.position);
    rewrite_remove(rewrite, event);
}

bool drop_unobserved(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    const Relevance *relevance = relevance_new(rewrite->net, rewrite->uses, rewrite->scratch);

    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    EACH (event, events) {
        if (!element_matters(relevance, event)) drop_event(rewrite, event);
        else if (trim_event(rewrite, relevance, event)) rewrite_changed(rewrite, event);
    }

    EACH_PRESENT (element, rewrite->net) {
        if (is_input(element) || element_matters(relevance, element)) continue;
        if (is_position(element)) rewrite_remove_with_arcs(rewrite, element);
        else rewrite_remove(rewrite, element);
    }
    return rewrite->touched.count || decline(rewrite, "the kept channels depend on everything");
}
