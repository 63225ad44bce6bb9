/* The dependency graph as an igraph. Debian's igraph is not thread-safe and aborts on errors by default, so every use
 * of it stands between these two calls. */
#pragma once

#include "analyzer/graph.h"

#include <igraph.h>

typedef struct {
    igraph_t graph;
    bool created;
    igraph_error_handler_t *outer_errors;
    igraph_warning_handler_t *outer_warnings;
    igraph_attribute_table_t *outer_attributes;
} IgraphSession;

/* Edge i is link i. Call igraph_end whatever this returns. */
bool igraph_begin(IgraphSession *session, const Graph *graph);
/* Reports a failure unless `succeeded`, and returns that. */
bool igraph_end(IgraphSession *session, bool succeeded, LanError **error);
