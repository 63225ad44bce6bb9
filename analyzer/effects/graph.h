/* The dependency graph: a link a -> b where a's state affects b's. */
#pragma once

#include "model/net.h"

enum { MOST_LINKS = 30000000 };

/* A vertex is an element, a cell of an array, or a condition that stands in a clause. */
typedef struct {
    const Element *element;
    LanElementKind kind;
    uint32_t cell;
    const char *clause; /* of a condition */
} Vertex;

typedef struct {
    uint32_t from, to;
    LanLinkKind kind;
} Link;

typedef VECTOR(Link) Links;

typedef struct {
    VECTOR(Vertex) vertices;
    Links links;            /* each pair once */
    uint32_t *first_vertex; /* by element id */
} Graph;

/* Returns null past the limit of links. */
const Graph *graph_new(const Net *net, Arena *arena, LanError **error);
const char *vertex_name(Arena *arena, const Vertex *vertex);
