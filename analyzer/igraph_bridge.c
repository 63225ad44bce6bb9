#include "analyzer/igraph_bridge.h"

G_LOCK_DEFINE_STATIC(igraph);

bool igraph_begin(IgraphSession *session, const Graph *graph) {
    G_LOCK(igraph);
    session->outer_errors = igraph_set_error_handler(igraph_error_handler_ignore);
    session->outer_warnings = igraph_set_warning_handler(igraph_warning_handler_ignore);
    session->outer_attributes = igraph_set_attribute_table(&igraph_cattribute_table);
    session->created = false;
    igraph_vector_int_t ends;
    if (igraph_vector_int_init(&ends, 2 * (igraph_integer_t)graph->links.count)) return false;
    for (size_t i = 0; i < graph->links.count; i++) {
        ends.stor_begin[2 * i] = graph->links.items[i].from;
        ends.stor_begin[2 * i + 1] = graph->links.items[i].to;
    }
    session->created = !igraph_create(&session->graph, &ends, graph->vertices.count, IGRAPH_DIRECTED);
    igraph_vector_int_destroy(&ends);
    return session->created;
}

bool igraph_end(IgraphSession *session, bool succeeded, LanError **error) {
    if (session->created) igraph_destroy(&session->graph);
    igraph_set_attribute_table(session->outer_attributes);
    igraph_set_warning_handler(session->outer_warnings);
    igraph_set_error_handler(session->outer_errors);
    G_UNLOCK(igraph);
    return succeeded || fail(error, NOWHERE, "the graph library failed, most likely for lack of memory or disk space");
}
