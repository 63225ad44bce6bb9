/* Classes of states are split by their signatures until none splits. A state's signature is the set of pairs of a label
 * and a class that it can take after silent steps within its own class. */
#include "engine/states/bisimulation.h"

#include "analyzer/linear/sparse.h"

typedef struct {
    LabelledGraph graph;
    Arena *arena;
    uint32_t *first_edge, *classes, *visited, visit;
    bool *diverges;
    Numbers stack;
} Refiner;

static bool is_inert(const Refiner *refiner, Edge edge) {
    return edge.label == SILENT_LABEL && refiner->classes[edge.from] == refiner->classes[edge.to];
}

/* The largest set of states that each have an inert step into the set. */
static void find_divergence(Refiner *refiner) {
    for (uint32_t state = 0; state < refiner->graph.states; state++) refiner->diverges[state] = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t state = refiner->graph.states; state-- > 0;) {
            bool goes_on = false;
            for (uint32_t i = refiner->first_edge[state]; i < refiner->first_edge[state + 1]; i++)
                goes_on |= is_inert(refiner, refiner->graph.edges.items[i]) &&
                           refiner->diverges[refiner->graph.edges.items[i].to];
            changed |= refiner->diverges[state] != goes_on;
            refiner->diverges[state] = goes_on;
        }
    }
}

static Sparse signature_of(Refiner *refiner, uint32_t start) {
    Sparse pairs = {};
    if (refiner->diverges[start]) PUSH(refiner->arena, pairs, (Entry){refiner->classes[start], 1});
    refiner->visited[start] = ++refiner->visit;
    PUSH(refiner->arena, refiner->stack, start);
    while (refiner->stack.count) {
        uint32_t state = refiner->stack.items[--refiner->stack.count];
        for (uint32_t i = refiner->first_edge[state]; i < refiner->first_edge[state + 1]; i++) {
            Edge edge = refiner->graph.edges.items[i];
            if (!is_inert(refiner, edge))
                PUSH(refiner->arena, pairs, (Entry){edge.label * refiner->graph.states + refiner->classes[edge.to], 1});
            else if (refiner->visited[edge.to] != refiner->visit) {
                refiner->visited[edge.to] = refiner->visit;
                PUSH(refiner->arena, refiner->stack, edge.to);
            }
        }
    }
    sparse_tidy(&pairs);
    EACH_AT (pair, pairs) pair->value = 1;
    return pairs;
}

typedef struct {
    uint32_t before;
    Sparse signature;
} Class;

typedef VECTOR(Class) Classes;

static Classes split(Refiner *refiner) {
    Classes classes = {};
    uint32_t *next = NEW_ARRAY(refiner->arena, uint32_t, refiner->graph.states);
    find_divergence(refiner);
    for (uint32_t state = 0; state < refiner->graph.states; state++) {
        Class own = {refiner->classes[state], signature_of(refiner, state)};
        while (next[state] < classes.count && (classes.items[next[state]].before != own.before ||
                                               !sparse_equal(classes.items[next[state]].signature, own.signature)))
            next[state]++;
        if (next[state] == classes.count) PUSH(refiner->arena, classes, own);
    }
    refiner->classes = next;
    return classes;
}

LabelledGraph minimal_graph(LabelledGraph graph, Arena *arena) {
    Refiner refiner = {graph,
                       arena,
                       NEW_ARRAY(arena, uint32_t, graph.states + 1),
                       NEW_ARRAY(arena, uint32_t, graph.states),
                       NEW_ARRAY(arena, uint32_t, graph.states),
                       0,
                       NEW_ARRAY(arena, bool, graph.states)};
    EACH (edge, graph.edges) refiner.first_edge[edge.from + 1]++;
    for (uint32_t state = 0; state < graph.states; state++) refiner.first_edge[state + 1] += refiner.first_edge[state];
    Classes classes = {};
    LabelledGraph minimal = {1};
    /* Classes are numbered by their first states, so the last split, which changes nothing, keeps the numbers. */
    while ((classes = split(&refiner)).count > minimal.states) minimal.states = classes.count;
    for (uint32_t from = 0; from < classes.count; from++)
        EACH (pair, classes.items[from].signature)
            PUSH(arena, minimal.edges, (Edge){from, pair.index / graph.states, pair.index % graph.states});
    return minimal;
}
