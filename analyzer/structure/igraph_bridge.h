/* The dependency graph as an igraph. Debian's igraph is not thread-safe and aborts on errors by default, so every use
 * of it stands between these two calls. */
#pragma once

#include "analyzer/effects/graph.h"

#include <igraph.h>

typedef struct {
    igraph_t graph;
    bool created;
    igraph_error_handler_t *outer_errors;
    igraph_warning_handler_t *outer_warnings;
    igraph_attribute_table_t *outer_attributes;
} IgraphSession;

/* Edge i is link i. Call igraph_end whatever this returns. */
bool igraph_begin(IgraphSession *session, uint32_t vertices, Links links);
/* Reports a failure unless `succeeded`, and returns that. */
bool igraph_end(IgraphSession *session, bool succeeded, LanError **error);

/* These return an array by vertex, or null after an error. */
const uint32_t *connected_components(uint32_t vertices, Links links, igraph_connectedness_t mode, Arena *arena,
                                     LanError **error);
/* Whether each vertex is on the source's side. */
const bool *minimum_cut(uint32_t vertices, Links links, const double *capacities, uint32_t source, uint32_t sink,
                        Arena *arena, LanError **error);
/* All vertices, breadth first from one that is far from vertex 0, whichever way the links point. */
const uint32_t *far_end_order(uint32_t vertices, Links links, Arena *arena, LanError **error);
