/* The second pass: gives each declaration its meaning. */
#include "model/formats/lan/elaborate.h"
#include "support/budget.h"

static void define_flow(Elaborator *elaborator, const Pending *pending) {
    const Node *flow = pending->node->kind == NODE_REGISTER ? node_find(pending->node, NODE_FLOW) : NULL;
    if (!flow) return;
    if (!elaborator->net->step)
        fail(elaborator->error, flow->location, "a flow needs a grid\ndeclare one, as in `step 0.01`");
    pending->symbol->element->flow = elaborate_as(elaborator, pending->scope, flow->child, 0, TYPE_REAL);
}

static void define(Elaborator *elaborator, const Pending *pending) {
    const Node *node = pending->node;
    Symbol *symbol = pending->symbol;
    if (symbol && symbol->kind == SYMBOL_VALUE) symbol_value(elaborator, symbol);
    else if (symbol && symbol->kind == SYMBOL_BINDING) check_binding(elaborator, symbol, pending->scope);
    else if (symbol) {
        define_element(elaborator, symbol);
        define_flow(elaborator, pending);
    } else if (pending->channel) {
        pending->channel->watched =
            elaborate_expression(elaborator, pending->scope, node->child->next, IS_CONDITION | MAY_READ_BLOCKED);
        pending->channel->type = pending->channel->watched->type;
    } else if (node->kind == NODE_STOP)
        PUSH(elaborator->net->arena, elaborator->net->stops,
             elaborate_as(elaborator, pending->scope, node->child, IS_CONDITION, TYPE_BOOL));
    else if (node->kind == NODE_REQUIRES) stake_claims(elaborator, pending);
}

static bool is_order(const Pending *pending) { return !pending->symbol && pending->node->kind == NODE_ORDER; }

static void list_events(Elaborator *elaborator, const Pending *order, GHashTable *listed, Elements *events) {
    EACH_CHILD (name, order->node) {
        Element *event = resolve_element(elaborator, order->scope, name);
        if (!event || !is_event(event)) continue;
        if (event->id < order->first || event->id >= order->end || !g_hash_table_add(listed, event))
            fail(elaborator->error, name->location, "`%s` is listed twice, or belongs to another net", event->name);
        check_contact_from(elaborator, order->scope, (Contact){event, CONTACT_OTHER, name->location});
        PUSH(elaborator->scratch, *events, event);
    }
}

/* The `order` lines of one net: its listed events go first, and the rest follow as declared. Returns what comes next.
 */
static const Pending *apply_order(Elaborator *elaborator, const Pending *first, const Pending *end) {
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Elements events = {0};
    Element **elements = elaborator->net->elements.items;
    const Pending *order = first;
    for (; order < end && is_order(order) && order->scope->part == first->scope->part; order++)
        list_events(elaborator, order, listed, &events);
    for (uint32_t id = first->first; id < first->end; id++)
        if (is_event(elements[id]) && !g_hash_table_contains(listed, elements[id]))
            PUSH(elaborator->scratch, events, elements[id]);
    if (*elaborator->error) return end;
    uint32_t id = first->first;
    EACH (event, events) {
        while (!is_event(elements[id])) id++;
        event->id = id;
        elements[id++] = event;
    }
    return order;
}

/* An inline part can bring in an element with a parameter's name. The two could not be written side by side. */
static void freeze_clashing_parameters(Elaborator *elaborator) {
    EACH (parameter, elaborator->net->parameters) {
        const Symbol *symbol = find_symbol_in(elaborator, NULL, parameter->name);
        if (symbol && symbol->kind == SYMBOL_ELEMENT)
            freeze_parameters(make_parameter(&elaborator->builder, parameter));
    }
}

static void free_text(void *text) { g_string_free(text, true); }

Elaborator elaborator_new(Net *net, Arena *scratch, LanError **error) {
    return (Elaborator){.builder = {net, error, NOWHERE},
                        .net = net,
                        .error = error,
                        .scratch = scratch,
                        .budget = reading_budget(),
                        .lasting = net->arena,
                        .passing = arena_own(scratch, arena_new(), (GDestroyNotify)arena_release),
                        .literals = arena_pointer_table(scratch),
                        .symbols = symbol_table_new(scratch),
                        .attributes = arena_name_table(scratch),
                        .channels = arena_name_table(scratch),
                        .externals = arena_name_table(scratch),
                        .claims = arena_pointer_table(scratch),
                        .name = arena_own(scratch, g_string_new(NULL), free_text)};
}

bool elaborate(Net *net, Arena *scratch, GHashTable *nets, const Node *model, const LanReadOptions *options,
               LanError **error) {
    Elaborator elaborator = elaborator_new(net, scratch, error);
    elaborator.nets = nets;
    net->name = arena_join(net->arena, "", model->text);
    net->location = model->location;
    expand_model(&elaborator, model, options);
    EACH_AT (pending, elaborator.pending)
        if (!*error) define(&elaborator, pending);
    if (!*error) check_claims(&elaborator);
    for (const Pending *at = elaborator.pending.items, *end = at ? at + elaborator.pending.count : NULL;
         at != end && !*error;)
        at = is_order(at) ? apply_order(&elaborator, at, end) : at + 1;
    if (!*error) freeze_clashing_parameters(&elaborator);
    if (!*error) unify_channel_types(&elaborator);
    return !*error;
}
