#include "analyzer/effects/relevance.h"

#include "analyzer/effects/continuous.h"
#include "analyzer/effects/effects.h"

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
    Node *elements, root, integration;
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

/* The node of what is read or changed, or null. */
static Node *storage_node(Relevance *relevance, const Effect *effect) {
    if (effect->element) return element_node(relevance, effect->element);
    if (effect->subject == OF_LOCAL) return node_in(relevance, relevance->nodes, effect->local);
    return effect->subject == OF_ATTRIBUTE ? node_in(relevance, relevance->nodes, effect->attribute) : nullptr;
}

/* Each draw moves its stream on for all the others. */
static void share_stream(Relevance *relevance, Node *drawer, const char *name) {
    Node *stream = node_in(relevance, relevance->streams, name);
    add_need(relevance, drawer, stream);
    add_need(relevance, stream, drawer);
}

static void need_input(void *context, const Effect *effect) {
    Relevance *relevance = context;
    if (effect->subject == OF_STREAM) share_stream(relevance, relevance->reader, effect->stream);

    bool needs_room = effect->access == ACCESS_PUT && element_capacity(effect->element) != UNLIMITED;
    if (effect->access != ACCESS_READ && effect->access != ACCESS_TAKE && !needs_room) return;
    Node *storage = storage_node(relevance, effect);
    if (storage) add_need(relevance, relevance->reader, storage);
    if (effect->subject == OF_TOKENS && effect->attribute)
        add_need(relevance, relevance->reader, node_in(relevance, relevance->nodes, effect->attribute));
}

static void need_outside_statements(void *context, const Effect *effect) {
    if (!effect->origin.statement) need_input(context, effect);
}

static void join_assignment(Relevance *relevance, const Effect *effect, Node *statement) {
    Node *target = storage_node(relevance, effect), *cause = statement;
    if (effect->subject == OF_ATTRIBUTE) {
        cause = NEW(relevance->arena, Node);
        cause->awaited = 1;
        add_need(relevance, cause, statement);
        add_need(relevance, element_node(relevance, relevance->event), cause);
    }
    add_need(relevance, target, cause);

    /* An index that draws is computed only by assigning. */
    if (effect->node->traits & DRAWS) add_need(relevance, relevance->reader, target);
}

static void join_statement(void *context, const Effect *effect) {
    Relevance *relevance = context;
    if (effect->access == ACCESS_READ || effect->subject == OF_STREAM) {
        need_input(relevance, effect);
        return;
    }

    Node *statement = node_in(relevance, relevance->nodes, effect->origin.statement);
    if (effect->subject != OF_CHANNEL) join_assignment(relevance, effect, statement);
    else if (!effect->channel->dropped) add_need(relevance, &relevance->root, statement);
}

/* A plain statement has two nodes: one for its effect, and one for computing its value, with the draws in that. */
static void join_block(Relevance *relevance, Block block, Node *enclosing) {
    EACH_AT (statement, block) {
        bool is_compound = statement->kind == STATEMENT_IF || is_loop(statement);
        Node *whole = node_in(relevance, relevance->nodes, statement);
        Node *computing = is_compound ? whole : node_in(relevance, relevance->draws, statement);
        add_need(relevance, whole, computing);
        add_need(relevance, computing, enclosing);

        relevance->reader = computing;
        visit_statement_effects(statement, (EffectVisitor){join_statement, relevance});
        join_block(relevance, statement->body, whole);
        join_block(relevance, statement->otherwise, whole);
    }
}

static void join_event(Relevance *relevance, const Element *event, const bool *flow_inputs) {
    Node *node = element_node(relevance, event);
    if (advances_flows(flow_inputs, event, true) || advances_flows(flow_inputs, event, false))
        add_need(relevance, &relevance->integration, node);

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
    VECTOR(Node *) waiting = {};
    PUSH(relevance->arena, waiting, &relevance->root);
    while (waiting.count) {
        for (const Need *need = waiting.items[--waiting.count]->needs; need; need = need->next) {
            if (need->node->matters) continue;
            if (need->node->awaited) {
                need->node->awaited--;
                continue;
            }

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
    visit_net_effects(net, (EffectVisitor){need_input, relevance});
    EACH_PRESENT (element, net) {
        Node *node = relevance->reader = element_node(relevance, element);
        visit_effects(element, (EffectVisitor){need_outside_statements, relevance});
        if (is_event(element)) join_event(relevance, element, inputs);
        if (is_position(element)) join_position(relevance, element, net, uses);
        /* The flows advance together, so each depends on whatever any of them reads. */
        if (element->kind == ELEMENT_REGISTER && element->flow)
            add_need(relevance, node, &relevance->integration), add_need(relevance, &relevance->integration, node);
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
