/* A net that is too large is cut down step by step: its parts are folded, the turns of its loops are laid on top of
 * each other, and at last only what lies around one element is kept. */
#include "workflows/picture/view.h"

#include "analyzer/effects/graph.h"

#include <assert.h>
#include <stdckdint.h>

enum { EDGES_PER_NODE = 3, FOCUSED_NODES = 40, NO_FOLDING = 1000 };

typedef struct {
    unsigned depth; /* parts this deep are folded, counting from 1 */
    bool overlays;
    const char *remark;
} Detail;

typedef struct {
    const Net *net;
    const Graph *graph;
    const LanDrawOptions *options;
    Detail detail;
    Arena *arena;
    View *view;
    GHashTable *nodes, *boxes, *edges;
    const Part **parts; /* by element */
} Viewer;

static const char *shown_name(const Viewer *viewer, const char *name) {
    if (!viewer->detail.overlays) return name;
    char *shown = arena_join(viewer->arena, "", name), *end = shown;
    for (const char *at = name; *at; at++) {
        size_t digits = *at == '[' ? strspn(at + 1, "-0123456789") : 0;
        *end++ = *at;
        if (digits) *end++ = '*', at += digits;
    }
    *end = '\0';
    return shown;
}

/* A flat net, such as an optimized one, still has its parts in its names: `computer.cpu.run`. */
static const Part *part_of(const Element *element, Arena *arena) {
    const Part *part = element->part;
    const char *name = element->name;
    for (const char *dot = name; !element->part && *dot && (dot = strchr(dot + 1, '.')) && !g_ascii_isdigit(dot[1]);)
        part = arena_duplicate(arena, &(Part){arena_printf(arena, "%.*s", (int)(dot - name), name), .parent = part},
                               sizeof(Part));
    return part;
}

static unsigned depth_of(const Part *part) { return part ? 1 + depth_of(part->parent) : 0; }

static const Part *folded_part(const Viewer *viewer, const Part *part) {
    const Part *outermost = nullptr;
    for (unsigned depth = depth_of(part); part; part = part->parent, depth--) {
        if (depth >= viewer->detail.depth) outermost = part;
        for (size_t i = 0; i < viewer->options->folded.count; i++)
            if (g_str_equal(part->name, viewer->options->folded.items[i])) outermost = part;
    }
    return outermost;
}

static Box *box_of(Viewer *viewer, const Part *part) {
    const char *name = part ? shown_name(viewer, part->name) : nullptr;
    Box *box = part ? g_hash_table_lookup(viewer->boxes, name) : nullptr;
    if (box || !part) return box;
    box = arena_duplicate(viewer->arena, &(Box){name, box_of(viewer, part->parent)}, sizeof(Box));
    g_hash_table_insert(viewer->boxes, (void *)name, box);
    PUSH(viewer->arena, viewer->view->boxes, box);
    return box;
}

/* In a drawing of the net, the cells of an array and the conditions in an event are no nodes of their own. */
static uint32_t node_for(Viewer *viewer, const Vertex *vertex) {
    const Element *element = vertex->element;
    const Part *part = folded_part(viewer, viewer->parts[element->id]);
    bool own = viewer->options->dependencies, first = !vertex->clause && !vertex->cell;
    const char *name = shown_name(viewer, part ? part->name : own ? vertex_name(viewer->arena, vertex) : element->name);
    const char *kind = part ? "part" : own && vertex->clause ? "gate" : element_keyword(element);
    const char *key = arena_join(viewer->arena, part ? "P" : "E", name);
    uint32_t *number = g_hash_table_lookup(viewer->nodes, key);
    if (!number) {
        g_hash_table_insert(viewer->nodes, (void *)key,
                            number = arena_duplicate(viewer->arena, &viewer->view->nodes.count, sizeof *number));
        PUSH(viewer->arena, viewer->view->nodes,
             (ViewNode){name, kind, box_of(viewer, part ? part->parent : viewer->parts[element->id])});
    }

    assert(viewer->view->nodes.items);
    ViewNode *node = &viewer->view->nodes.items[*number];
    node->members += first;
    if (first && ckd_add(&node->tokens, node->tokens, marking_size(&element->initial))) node->tokens = INT64_MAX;
    return *number;
}

static void add_edge(Viewer *viewer, ViewEdge edge) {
    bool inside = edge.from == edge.to &&
                  (!viewer->options->dependencies || g_str_equal(viewer->view->nodes.items[edge.from].kind, "part"));
    gint64 pair = (gint64)edge.from << 32 | edge.to;
    if (inside || g_hash_table_contains(viewer->edges, &pair)) return;
    g_hash_table_add(viewer->edges, arena_duplicate(viewer->arena, &pair, sizeof pair));
    PUSH(viewer->arena, viewer->view->edges, edge);
}

static const char *arc_label(Viewer *viewer, Arc arc) {
    if (arc.where) return arc.where->op == OP_RANKED ? "by" : "where";
    bool is_one_or_none =
        arc.count->op == OP_IF && is_integer(arc.count->operands[1], 1) && is_integer(arc.count->operands[2], 0);
    if (!is_constant(arc.count)) return is_one_or_none ? "if" : "n";
    return is_integer(arc.count, 1) ? nullptr
                                    : arena_printf(viewer->arena, "%" G_GINT64_FORMAT, arc.count->value.integer);
}

static void add_edges(Viewer *viewer, const uint32_t *vertex_nodes) {
    const uint32_t *node_of = viewer->view->node_of;
    bool dependencies = viewer->options->dependencies;
    EACH (event, viewer->net->elements) {
        if (!is_event(event) || dependencies) continue;
        EACH (arc, event->from)
            add_edge(viewer, (ViewEdge){node_of[arc.position->id], node_of[event->id], "arc", arc_label(viewer, arc)});
        EACH (arc, event->to)
            add_edge(viewer, (ViewEdge){node_of[event->id], node_of[arc.position->id], "arc", arc_label(viewer, arc)});
    }
    EACH (link, viewer->graph->links)
        add_edge(viewer, (ViewEdge){vertex_nodes[link.from], vertex_nodes[link.to],
                                    lan_link_kind_name(link.kind == LAN_LINK_NET && !dependencies ? LAN_LINK_READ
                                                                                                  : link.kind)});
}

static guint pair_hash(const void *pair) {
    return (guint)(*(const uint64_t *)pair * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void build(Viewer *viewer) {
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal),
                          boxes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) edges = g_hash_table_new(pair_hash, g_int64_equal);
    viewer->nodes = nodes, viewer->boxes = boxes, viewer->edges = edges;
    *viewer->view = (View){.node_of = NEW_ARRAY(viewer->arena, uint32_t, viewer->net->elements.count),
                           .remark = viewer->detail.remark};
    uint32_t *vertex_nodes = NEW_ARRAY(viewer->arena, uint32_t, viewer->graph->vertices.count);
    for (uint32_t i = 0; i < viewer->graph->vertices.count; i++)
        vertex_nodes[i] = node_for(viewer, &viewer->graph->vertices.items[i]);
    EACH (element, viewer->net->elements)
        viewer->view->node_of[element->id] = vertex_nodes[viewer->graph->first_vertex[element->id]];
    add_edges(viewer, vertex_nodes);
}

/* Breadth first, whichever way the edges point. Each round is a pass over the edges, and the rounds are few. */
static void keep_around(View *view, uint32_t centre, uint32_t most, Arena *arena) {
    uint32_t *rounds = NEW_ARRAY(arena, uint32_t, view->nodes.count), shown = 1, edges = 0;
    rounds[centre] = 1;
    for (uint32_t round = 1, before = 0; shown > before; round++) {
        before = shown;
        EACH (edge, view->edges) {
            uint32_t other = rounds[edge.from] == round ? edge.to : rounds[edge.to] == round ? edge.from : centre;
            if (!rounds[other] && shown < most) rounds[other] = round + 1, shown++;
        }
    }
    EACH (box, view->boxes) box->hidden = true;
    EACH_AT (node, view->nodes) {
        node->hidden = !rounds[node - view->nodes.items];
        for (Box *box = node->hidden ? nullptr : node->box; box; box = box->parent) box->hidden = false;
    }
    EACH (edge, view->edges) {
        if (rounds[edge.from] && rounds[edge.to] && edges < EDGES_PER_NODE * most) view->edges.items[edges++] = edge;
        else view->nodes.items[edge.from].cut = view->nodes.items[edge.to].cut = true;
    }
    if (shown < view->nodes.count || edges < view->edges.count)
        view->remark =
            arena_printf(arena, "this is what lies around `%s`, %u of %u nodes; dashed ones have more neighbours",
                         view->nodes.items[centre].name, shown, view->nodes.count);
    view->edges.count = edges;
}

static bool find_named(const Viewer *viewer, const char *name, bool as_part, uint32_t *id, LanError **error) {
    const Net *net = viewer->net;
    Suggestion suggestion = {.wanted = name};
    EACH (element, net->elements) {
        *id = element->id;
        if (!as_part && g_str_equal(element->name, name)) return true;
        if (!as_part) suggestion_offer(&suggestion, element->name);
        for (const Part *part = viewer->parts[element->id]; part; part = part->parent) {
            if (g_str_equal(part->name, name)) return true;
            suggestion_offer(&suggestion, part->name);
        }
    }
    return fail_unknown(error, (Location){.source = net->location.source}, as_part ? "part" : "element", &suggestion,
                        nullptr);
}

bool view_of(const Net *net, const LanDrawOptions *options, uint32_t most_nodes, Arena *arena, View *view,
             LanError **error) {
    static const Detail details[] = {
        {NO_FOLDING, false, nullptr},
        {2, false, "the net is large, so the parts inside parts are folded"},
        {1, false, "the net is large, so its parts are folded"},
        {NO_FOLDING, true, "the net is large, so `[*]` stands for all the turns of a loop"},
        {1, true, "the net is large, so its parts are folded, and `[*]` stands for all the turns of a loop"}};
    uint32_t focus = 0;
    Viewer viewer = {net,          graph_new(net, arena, error),
                     options,      .arena = arena,
                     .view = view, .parts = NEW_ARRAY(arena, const Part *, net->elements.count)};
    EACH (element, net->elements) viewer.parts[element->id] = part_of(element, arena);
    for (size_t i = 0; i < options->folded.count; i++)
        find_named(&viewer, options->folded.items[i], true, &(uint32_t){}, error);
    if (options->focus) find_named(&viewer, options->focus, false, &focus, error);
    if (*error) return false;
    for (size_t i = 0; i < G_N_ELEMENTS(details) && !options->focus; i++) {
        viewer.detail = details[i];
        if (options->fold_parts) viewer.detail.depth = 1;
        build(&viewer);
        if (view->nodes.count <= most_nodes && view->edges.count <= EDGES_PER_NODE * most_nodes) return true;
    }
    viewer.detail = (Detail){options->fold_parts ? 1 : NO_FOLDING, false, nullptr};
    build(&viewer);
    keep_around(view, view->node_of[focus], MIN(FOCUSED_NODES, most_nodes), arena);
    return true;
}
