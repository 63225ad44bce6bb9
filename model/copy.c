/* Copying a net. Names, sources, attributes and expressions that mention no element are shared with the original. */
#include "model/walk.h"

typedef struct {
    Net *net;
    Element **elements; /* the copies, by the ids of the originals */
    Channel **channels;
} Copy;

static const Expression *point_at_copy(void *context, const Expression *node) {
    Copy *copy = context;
    if (!reads_element(node)) return node;
    Expression *moved = expression_clone(copy->net->arena, node);
    moved->element = copy->elements[node->element->id];
    return moved;
}

static void point_at_channel(void *context, Statement *statement) {
    Copy *copy = context;
    if (statement->channel) statement->channel = copy->channels[statement->channel->id];
}

static void copy_arcs(Copy *copy, Arcs *arcs) {
    UNSHARE(copy->net->arena, *arcs);
    EACH_AT (arc, *arcs) arc->position = copy->elements[arc->position->id];
}

static void unshare_element(Copy *copy, Element *element) {
    Arena *arena = copy->net->arena;
    UNSHARE(arena, element->initial.tokens);
    EACH_AT (token, element->initial.tokens) UNSHARE(arena, *token);
    if (element->kind == ELEMENT_REGISTER) UNSHARE(arena, element->values);
    if (is_position(element) && element->channel) element->channel = copy->channels[element->channel->id];

    if (!is_event(element)) return;
    copy_arcs(copy, &element->from);
    copy_arcs(copy, &element->to);
    element->start = copy_block(arena, element->start);
    element->finish = copy_block(arena, element->finish);
    visit_statements(element, point_at_channel, copy);
}

LanNet *lan_net_copy(const LanNet *original) {
    if (!original) return nullptr;

    Net *net = net_new();
    Arena *arena = net->arena;
    arena_retain(arena, original->arena);
    *net = *original;
    net->arena = arena;

    net->elements.count = net->elements.capacity = net->channels.count = net->channels.capacity = 0;
    net->vacated.count = net->vacated.capacity = 0;
    UNSHARE(arena, net->parameters);
    UNSHARE(arena, net->attributes);
    UNSHARE(arena, net->externals);
    UNSHARE(arena, net->stops);
    UNSHARE(arena, net->assumptions);
    UNSHARE(arena, net->notes);

    Copy copy = {net, NEW_ARRAY(arena, Element *, original->elements.count),
                 NEW_ARRAY(arena, Channel *, original->channels.count)};
    EACH (channel, original->channels) {
        copy.channels[channel->id] = arena_duplicate(arena, channel, sizeof *channel);
        PUSH(arena, net->channels, copy.channels[channel->id]);
    }
    EACH_PRESENT (element, original) {
        Element *twin = copy.elements[element->id] = arena_duplicate(arena, element, sizeof *element);
        twin->id = net->elements.count;
        PUSH(arena, net->elements, twin);
    }

    EACH (element, net->elements) unshare_element(&copy, element);
    LanError *error = nullptr;
    map_net(&(Builder){net, &error, NOWHERE}, point_at_copy, &copy);
    g_assert(!error);
    return net;
}
