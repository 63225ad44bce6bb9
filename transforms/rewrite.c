#include "transforms/rewrite.h"

#include "model/walk.h"

/* The users of a busier element wait for the next round, which keeps the optimizer near linear. */
enum { MOST_NEIGHBOURS = 16 };

static const Expression *bind_parameters(void *context, const Expression *node) {
    return is_constant(node) && node->formula ? make_constant(context, node->type, node->value) : node;
}

Rewrite *rewrite_begin(const Net *net) {
    Arena *arena = arena_new();
    Rewrite *rewrite = NEW(arena, Rewrite);
    rewrite->arena = arena;
    rewrite->scratch = arena_own(arena, arena_new(), (GDestroyNotify)arena_release);
    rewrite->net = lan_net_copy(net);
    rewrite->builder = (Builder){rewrite->net, &rewrite->error, NOWHERE};
    rewrite->net->parameters.count = rewrite->net->notes.count = 0;
    map_net(&rewrite->builder, bind_parameters, &rewrite->builder);
    net_strip_dropped_channels(rewrite->net);
    rewrite->uses = uses_new(rewrite->net, arena);
    rewrite_refresh(rewrite);
    return rewrite;
}

Net *rewrite_end(Rewrite *rewrite) {
    /* Rules move statements and arcs across the borders of parts, so the parts are not written apart any more. */
    EACH (element, rewrite->net->elements)
        if (may_change(rewrite, element)) element->part = NULL;
    Net *net = lan_net_copy(rewrite->net);
    lan_net_free(rewrite->net);
    lan_error_free(rewrite->error);
    arena_release(rewrite->arena);
    return net;
}

void rewrite_confine(Rewrite *rewrite, const bool *region) {
    rewrite->region = region;
    rewrite->region_size = rewrite->net->elements.count;
}

bool may_change(const Rewrite *rewrite, const Element *element) {
    return !rewrite->region || (element && (element->id >= rewrite->region_size || rewrite->region[element->id]));
}

static void enqueue(Rewrite *rewrite, Element *element) {
    if (!element || element->removed) return;
    while (rewrite->queued.count <= element->id) PUSH(rewrite->arena, rewrite->queued, false);
    if (!rewrite->queued.items[element->id]) PUSH(rewrite->arena, rewrite->worklist, element);
    rewrite->queued.items[element->id] = true;
}

void rewrite_refresh(Rewrite *rewrite) {
    rewrite->has_flows = net_has_flows(rewrite->net);
    rewrite->cascades = cascades_new(rewrite->net, rewrite->uses, rewrite->arena);
    for (uint32_t id = rewrite->net->elements.count; id-- > 0;) enqueue(rewrite, rewrite->net->elements.items[id]);
}

Element *rewrite_next(Rewrite *rewrite) {
    while (rewrite->worklist.count) {
        Element *element = rewrite->worklist.items[--rewrite->worklist.count];
        rewrite->queued.items[element->id] = false;
        if (!element->removed) return element;
    }
    return NULL;
}

bool rewrite_apply(Rewrite *rewrite, RuleFunction *rule, Element *subject) {
    rewrite->touched = (Names){0};
    rewrite->builder.at = subject ? subject->location : rewrite->net->location;
    bool applied = rule(rewrite, subject);
    arena_clear(rewrite->scratch);
    return applied;
}

static void enqueue_users(Rewrite *rewrite, const Element *target) {
    for (UseKind kind = 0; kind < USE_KINDS; kind++)
        if (use_count(rewrite->uses, target, kind) <= MOST_NEIGHBOURS)
            EACH_USE (use, rewrite->uses, target, kind) enqueue(rewrite, use->user);
}

static void enqueue_neighbours(Rewrite *rewrite, const Element *element) {
    enqueue_users(rewrite, element);
    EACH_OWN_USE (use, rewrite->uses, element) {
        enqueue(rewrite, use->target);
        enqueue_users(rewrite, use->target);
    }
}

void rewrite_changed(Rewrite *rewrite, Element *element) {
    if (element->id < rewrite->uses->elements.count) enqueue_neighbours(rewrite, element);
    uses_update(rewrite->uses, element);
    enqueue_neighbours(rewrite, element);
    enqueue(rewrite, element);
    PUSH(rewrite->net->arena, rewrite->touched, element->name);
}

void rewrite_remove(Rewrite *rewrite, Element *element) {
    element->removed = true;
    rewrite_changed(rewrite, element);
}

bool decline(Rewrite *rewrite, const char *format, ...) {
    if (!rewrite->explains) return false;
    va_list arguments;
    va_start(arguments, format);
    rewrite->reason = arena_own(rewrite->arena, g_strdup_vprintf(format, arguments), g_free);
    va_end(arguments);
    return false;
}
