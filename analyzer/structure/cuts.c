#include "analyzer/structure/cuts.h"

#include "analyzer/structure/igraph_bridge.h"

static bool can_join(const Element *target) {
    return target->kind == ELEMENT_ACTIVITY || (is_position(target) && target->port != PORT_OUTPUT);
}

static Pieces number_pieces(const Net *net, const uint32_t *labels, const bool *counted, Arena *arena) {
    Pieces pieces = {0, NEW_ARRAY(arena, int32_t, net->elements.count)};
    uint32_t *numbers = NEW_ARRAY(arena, uint32_t, net->elements.count + 1);
    EACH (element, net->elements) {
        pieces.of[element->id] = NO_PIECE;
        if (!labels || !is_event(element) || (counted && !counted[element->id])) continue;
        if (!numbers[labels[element->id]]) numbers[labels[element->id]] = ++pieces.count;
        pieces.of[element->id] = (int32_t)numbers[labels[element->id]] - 1;
    }
    return pieces;
}

Pieces pieces_at(const Net *net, const Uses *uses, const bool *cut, Arena *arena, LanError **error) {
    Links links = {};
    EACH (user, net->elements)
        EACH_OWN_USE (use, uses, user)
            if (is_event(user) && can_join(use->target) && !cut[use->target->id])
                PUSH(arena, links, (Link){user->id, use->target->id, LAN_LINK_NET});
    return number_pieces(net, connected_components(net->elements.count, links, IGRAPH_WEAK, arena, error), nullptr,
                         arena);
}

Pieces pieces_among(const Net *net, const Uses *uses, const bool *elements, Arena *arena, LanError **error) {
    Links links = {};
    EACH (user, net->elements)
        EACH_OWN_USE (use, uses, user)
            if (elements[user->id]) PUSH(arena, links, (Link){user->id, use->target->id, LAN_LINK_NET});
    return number_pieces(net, connected_components(net->elements.count, links, IGRAPH_WEAK, arena, error), elements,
                         arena);
}

/* Blocks, which are the pieces left by cutting everywhere, come first; then a vertex for each element. */
typedef struct {
    const Net *net;
    Arena *arena;
    Pieces blocks;
    Links links;      /* from a block to a position that it uses */
    uint32_t *places; /* by vertex: how many blocks come before it, from one far end of the net to the other */
} Layering;

static bool find_places(Layering *layering, LanError **error) {
    uint32_t vertices = layering->blocks.count + layering->net->elements.count, passed = 0;
    const uint32_t *order = far_end_order(vertices, layering->links, layering->arena, error);
    layering->places = NEW_ARRAY(layering->arena, uint32_t, vertices);
    for (uint32_t i = 0; order && i < vertices; i++) {
        layering->places[order[i]] = passed;
        passed += order[i] < layering->blocks.count;
    }
    return order;
}

enum { SOURCE, SINK, FIRST_INNER };

/* The first third of the blocks is the source and the last third the sink. */
static uint32_t flow_vertex(const Layering *layering, uint32_t block) {
    uint32_t count = layering->blocks.count, third = (count + 2) / 3, place = layering->places[block];
    if (place < third) return SOURCE;
    return place >= count - third ? SINK : FIRST_INNER + block;
}

/* Each position is an edge between two vertices of its own, and costs a little more the further it is from the middle.
 */
static const bool *cheapest_cut(const Layering *layering, LanError **error) {
    typedef VECTOR(double) Capacities;
    Arena *arena = layering->arena;
    uint32_t blocks = layering->blocks.count, vertices = FIRST_INNER + blocks;
    uint32_t *entries = NEW_ARRAY(arena, uint32_t, blocks + layering->net->elements.count);
    Links edges = {};
    Capacities capacities = {};
    EACH (link, layering->links) {
        if (!entries[link.to]) {
            entries[link.to] = vertices;
            PUSH(arena, edges, (Link){vertices, vertices + 1, LAN_LINK_NET});
            PUSH(arena, capacities, 4.0 * blocks + fabs(2.0 * layering->places[link.to] - blocks));
            vertices += 2;
        }
        PUSH(arena, edges, (Link){flow_vertex(layering, link.from), entries[link.to], LAN_LINK_NET});
        PUSH(arena, edges, (Link){entries[link.to] + 1, flow_vertex(layering, link.from), LAN_LINK_NET});
        for (int i = 0; i < 2; i++) PUSH(arena, capacities, 8.0 * blocks * layering->links.count);
    }
    return minimum_cut(vertices, edges, capacities.items, SOURCE, SINK, arena, error);
}

Pieces balanced_pieces(const Net *net, const Uses *uses, Arena *arena, LanError **error) {
    bool *everywhere = NEW_ARRAY(arena, bool, net->elements.count);
    EACH (element, net->elements) everywhere[element->id] = is_position(element);
    Layering layering = {.net = net, .arena = arena, .blocks = pieces_at(net, uses, everywhere, arena, error)};
    if (layering.blocks.count < 2) return layering.blocks;
    EACH (user, net->elements)
        EACH_OWN_USE (use, uses, user)
            if (is_event(user) && is_position(use->target) && can_join(use->target))
                PUSH(arena, layering.links,
                     (Link){(uint32_t)layering.blocks.of[user->id], layering.blocks.count + use->target->id,
                            LAN_LINK_NET});
    const bool *near_source = find_places(&layering, error) ? cheapest_cut(&layering, error) : nullptr;
    uint32_t *sides = NEW_ARRAY(arena, uint32_t, net->elements.count);
    EACH (event, net->elements)
        if (near_source && is_event(event))
            sides[event->id] = near_source[flow_vertex(&layering, (uint32_t)layering.blocks.of[event->id])];
    return number_pieces(net, sides, nullptr, arena);
}
