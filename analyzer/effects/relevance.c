#include "analyzer/effects/relevance.h"

#include "analyzer/effects/flows.h"
#include "model/walk.h"

/* Elements, attributes, variables, streams and statements are nodes, each with the nodes that it needs. */
typedef struct Need {
    struct Node *node;
    struct Need *next;
} Need;

typedef struct Node {
    Need *needs;
    bool matters;
    uint8_t awaited; /* how many more nodes must need it; an assignment to an attribute waits for its event too */
} Node;

struct Relevance {
    Arena *arena;
    Node *elements, root, flows;
    GHashTable *nodes, *draws, *streams;
    const Element *event; /* while the nodes are being joined */
    Node *reader;
};

static Node *node_in(Relevance *relevance, GHashTable *table, const void *key) {
    Node *node = g_hash_table_lookup(table, key);
    if (!node) g_hash_table_insert(table, (void *)key, node = NEW(relevance->arena, Node));
    return node;
}

static void add_need(Relevance *relevance, Node *node, Node *needed) {
    Need *need = NEW(relevance->arena, Need);
    *need = (Need){needed, node->needs};
    node->needs = need;
}

static Node *element_node(Relevance *relevance, const Element *element) { return &relevance->elements[element->id]; }

/* The node of what is read or assigned, or NULL. */
static Node *storage_node(Relevance *relevance, const Expression *access) {
    if (reads_element(access)) return element_node(relevance, access->element);
    if (access->op == OP_LOCAL) return node_in(relevance, relevance->nodes, access->local);
    return access->op == OP_ATTRIBUTE ? node_in(relevance, relevance->nodes, access->attribute) : NULL;
}

/* Each draw moves its stream on for all the others. */
static void share_stream(Relevance *relevance, Node *drawer, const char *name) {
    Node *stream = node_in(relevance, relevance->streams, name);
    add_need(relevance, drawer, stream);
    add_need(relevance, stream, drawer);
}

static void need_read(void *context, const Expression *node) {
    Relevance *relevance = context;
    Node *storage = storage_node(relevance, node);
    if (storage) add_need(relevance, relevance->reader, storage);
    if (node->op == OP_HEAD)
        add_need(relevance, relevance->reader, node_in(relevance, relevance->nodes, node->attribute));
    if (is_draw(node->op)) share_stream(relevance, relevance->reader, node->stream);
}

static void need_clause(void *context, Role role G_GNUC_UNUSED, const Expression **slot) {
    visit_nodes(*slot, need_read, context);
}

static void join_block(Relevance *relevance, Block block, Node *enclosing) {
    EACH_AT (statement, block) {
        Node *effect = node_in(relevance, relevance->nodes, statement);
        Node *computing = statement->kind == STATEMENT_IF || statement->kind == STATEMENT_FOR
                              ? effect
                              : node_in(relevance, relevance->draws, statement);
        add_need(relevance, effect, computing);
        add_need(relevance, computing, enclosing);
        relevance->reader = computing;
        visit_reads(statement, need_read, relevance);
        if (statement->channel && !statement->channel->dropped) add_need(relevance, &relevance->root, effect);
        Node *target = statement->target ? storage_node(relevance, statement->target) : NULL, *cause = effect;
        if (target && statement->target->op == OP_ATTRIBUTE) {
            cause = NEW(relevance->arena, Node);
            cause->awaited = 1;
            add_need(relevance, cause, effect);
            add_need(relevance, element_node(relevance, relevance->event), cause);
        }
        if (target) add_need(relevance, target, cause);
        /* An index that draws is computed only by assigning. */
        if (target && statement->target->traits & DRAWS) add_need(relevance, computing, target);
        join_block(relevance, statement->body, effect);
        join_block(relevance, statement->otherwise, effect);
    }
}

static void join_event(Relevance *relevance, const Element *event, const bool *flow_inputs) {
    Node *node = element_node(relevance, event);
    EACH (arc, event->from) add_need(relevance, node, element_node(relevance, arc.position));
    EACH (arc, event->to)
        if (element_capacity(arc.position) != UNLIMITED)
            add_need(relevance, node, element_node(relevance, arc.position));
    if (event->match) add_need(relevance, node, node_in(relevance, relevance->nodes, event->match));
    if (event->rate) share_stream(relevance, node, event->rate_stream);
    if (event->weight) share_stream(relevance, node, event->group);
    if (advances_flows(flow_inputs, event, true) || advances_flows(flow_inputs, event, false))
        add_need(relevance, &relevance->flows, node);
    relevance->event = event;
    join_block(relevance, event->start, node);
    join_block(relevance, event->finish, node);
}

static void join_position(Relevance *relevance, const Element *position, const Net *net, const Uses *uses) {
    Node *node = element_node(relevance, position);
    for (UseKind kind = USE_TAKES; kind <= USE_PUTS; kind++)
        EACH_USE (use, uses, position, kind) add_need(relevance, node, element_node(relevance, use->user));
    if (!position->channel || position->channel->dropped) return;
    add_need(relevance, &relevance->root, node);
    EACH (attribute, net->attributes) add_need(relevance, node, node_in(relevance, relevance->nodes, attribute));
}

static void spread(Relevance *relevance) {
    VECTOR(Node *) waiting = {0};
    PUSH(relevance->arena, waiting, &relevance->root);
    while (waiting.count) {
        for (const Need *need = waiting.items[--waiting.count]->needs; need; need = need->next) {
            if (need->node->matters || (need->node->awaited && need->node->awaited--)) continue;
            need->node->matters = true;
            PUSH(relevance->arena, waiting, need->node);
        }
    }
}

const Relevance *relevance_new(const Net *net, const Uses *uses, Arena *arena) {
    Relevance *relevance = NEW(arena, Relevance);
    *relevance = (Relevance){.arena = arena,
                             .elements = NEW_ARRAY(arena, Node, net->elements.count),
                             .nodes = arena_pointer_table(arena),
                             .draws = arena_pointer_table(arena),
                             .streams = arena_name_table(arena),
                             .reader = &relevance->root};
    const bool *inputs = flow_inputs(net, arena);
    EACH (channel, net->channels)
        if (!channel->dropped) visit_nodes(channel->watched, need_read, relevance);
    EACH (stop, net->stops) visit_nodes(stop, need_read, relevance);
    EACH (element, net->elements) {
        if (element->removed) continue;
        Node *node = relevance->reader = element_node(relevance, element);
        visit_clauses(element, need_clause, relevance);
        if (is_event(element)) join_event(relevance, element, inputs);
        if (is_position(element)) join_position(relevance, element, net, uses);
        /* The flows advance together, so each depends on whatever any of them reads. */
        if (element->kind == ELEMENT_REGISTER && element->flow)
            add_need(relevance, node, &relevance->flows), add_need(relevance, &relevance->flows, node);
    }
    spread(relevance);
    return relevance;
}

bool element_matters(const Relevance *relevance, const Element *element) {
    return relevance->elements[element->id].matters;
}

static bool matters_in(GHashTable *table, const Statement *statement) {
    const Node *node = g_hash_table_lookup(table, statement);
    return node && node->matters;
}

bool statement_matters(const Relevance *relevance, const Statement *statement) {
    return matters_in(relevance->nodes, statement);
}

bool draws_matter(const Relevance *relevance, const Statement *statement) {
    return matters_in(relevance->draws, statement);
}
