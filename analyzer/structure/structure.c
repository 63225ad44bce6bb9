/* What the dependency graph shows: components, feedback loops, and where S comes from. */
#include "analyzer/structure/structure.h"
#include "analyzer/effects/relevance.h"
#include "analyzer/structure/igraph_bridge.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RANKED = 10, MOST_CHANNELS = 32 };

typedef struct {
    LanStructure structure; /* first, so that the two share an address */
    Arena *arena;
} Owned;

typedef VECTOR(LanShare) Shares;

void lan_structure_free(LanStructure *structure) {
    if (structure) arena_release(((Owned *)structure)->arena);
}

/* The vertices of each component, in order of their first. */
static LanGroups group_vertices(const Graph *graph, igraph_connectedness_t mode, Arena *arena, LanError **error) {
    const uint32_t *labels = connected_components(graph->vertices.count, graph->links, mode, arena, error);
    Names *members = NEW_ARRAY(arena, Names, graph->vertices.count);
    Numbers order = {};
    for (uint32_t vertex = 0; labels && vertex < graph->vertices.count; vertex++) {
        if (!members[labels[vertex]].count) PUSH(arena, order, labels[vertex]);
        PUSH(arena, members[labels[vertex]], vertex_name(arena, &graph->vertices.items[vertex]));
    }
    VECTOR(LanGroup) groups = {};
    EACH (label, order)
        if (mode == IGRAPH_WEAK || members[label].count > 1)
            PUSH(arena, groups, (LanGroup){nullptr, {members[label].items, members[label].count}});
    return (LanGroups){groups.items, groups.count};
}

static int largest_first(const void *a, const void *b) {
    const LanShare *first = a, *second = b;
    if (first->value == second->value) return strcmp(first->name, second->name);
    return first->value < second->value ? 1 : -1;
}

static LanShares ranked(Shares shares, uint32_t most) {
    if (shares.count) qsort(shares.items, shares.count, sizeof(LanShare), largest_first);
    return (LanShares){shares.items, MIN(shares.count, most)};
}

/* An element's share of S is its weight, that of its conditions, and half that of each of their links. */
static void rank_contributions(const Net *net, const Graph *graph, const LanWeights *weights, LanStructure *structure,
                               Arena *arena) {
    double *shares = NEW_ARRAY(arena, double, net->elements.count);
    EACH (vertex, graph->vertices) shares[vertex.element->id] += weights->elements[vertex.kind];
    EACH (link, graph->links) {
        shares[graph->vertices.items[link.from].element->id] += weights->links[link.kind] / 2;
        shares[graph->vertices.items[link.to].element->id] += weights->links[link.kind] / 2;
    }
    Shares elements = {}, parts = {};
    GHashTable *totals = arena_pointer_table(arena);
    VECTOR(LanShare *) listed = {};
    EACH (element, net->elements) {
        PUSH(arena, elements, (LanShare){element->name, shares[element->id]});
        for (const Part *part = element->part; part; part = part->parent) {
            LanShare *total = g_hash_table_lookup(totals, part);
            if (!total) {
                g_hash_table_insert(totals, (void *)part, total = NEW(arena, LanShare));
                PUSH(arena, listed, total);
            }
            *total = (LanShare){part->name, total->value + shares[element->id]};
        }
    }
    EACH (total, listed) PUSH(arena, parts, *total);
    structure->elements = ranked(elements, MOST_RANKED);
    structure->parts = ranked(parts, MOST_RANKED);
}

static LanGroups channel_dependencies(const Net *original, Arena *arena) {
    Net *net = arena_own(arena, lan_net_copy(original), (GDestroyNotify)lan_net_free);
    const Uses *uses = uses_new(net, arena);
    VECTOR(LanGroup) groups = {};
    EACH (channel, net->channels) channel->dropped = true;
    EACH (channel, net->channels) {
        if (original->channels.items[channel->id]->dropped || groups.count == MOST_CHANNELS) continue;
        Arena *scratch = arena_new();
        channel->dropped = false;
        const Relevance *relevance = relevance_new(net, uses, scratch);
        channel->dropped = true;
        Names names = {};
        EACH (element, net->elements)
            if (element_matters(relevance, element)) PUSH(arena, names, element->name);
        PUSH(arena, groups, (LanGroup){channel->name, {names.items, names.count}});
        arena_release(scratch);
    }
    return (LanGroups){groups.items, groups.count};
}

LanStructure *structure_of(const Net *net, const LanWeights *weights, Loads loads, Arena *arena, LanError **error) {
    LanWeights given = weights ? *weights : lan_default_weights();
    Owned *owned = NEW(arena, Owned);
    owned->arena = arena;
    LanStructure *structure = &owned->structure;
    const Graph *graph = graph_new(net, arena, error);
    if (graph) {
        structure->components = group_vertices(graph, IGRAPH_WEAK, arena, error);
        structure->loops = group_vertices(graph, IGRAPH_STRONG, arena, error);
        structure->channels = channel_dependencies(net, arena);
        rank_contributions(net, graph, &given, structure, arena);
        Shares stations = {};
        EACH (station, loads.stations) PUSH(arena, stations, (LanShare){station.event->name, station.load});
        structure->loads = ranked(stations, UINT32_MAX);
        structure->closed = loads.closed && stations.count;
    }
    if (!*error) return structure;
    arena_release(arena);
    return nullptr;
}
