/* The smallest labelled graph that behaves like a given one. */
#pragma once

#include "support/arena.h"

enum { SILENT_LABEL };

typedef struct {
    uint32_t from, label, to;
} Edge;

typedef struct {
    uint32_t states;    /* the first is the initial one */
    VECTOR(Edge) edges; /* in the order of `from` */
} LabelledGraph;

/* The quotient by branching bisimulation that keeps divergence: silent steps that change nothing are left out, and a
 * state that can take them without end gets a silent loop. Cubic at worst, and so for small graphs. */
LabelledGraph minimal_graph(LabelledGraph graph, Arena *arena);
