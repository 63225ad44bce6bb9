/* The second pass: gives each declaration its meaning. */
#include "model/formats/lan/elaborate.h"
#include "model/formats/lan/sugar/sugar.h"
#include "support/budget.h"

#include <assert.h>

static void define_flow(Elaborator *elaborator, const Pending *pending) {
    const Node *flow = pending->node->kind == NODE_REGISTER ? node_find(pending->node, NODE_FLOW) : nullptr;
    if (!flow || *elaborator->error) return;

    require_grid(elaborator, flow->location, "a flow needs a grid\ndeclare one, as in `step 0.01`");
    pending->symbol->element->flow = elaborate_as(elaborator, pending->scope, flow->child, 0, TYPE_REAL);
}

static void define_symbol(Elaborator *elaborator, const Pending *pending) {
    Symbol *symbol = pending->symbol;
    if (symbol->kind == SYMBOL_VALUE) symbol_value(elaborator, symbol);
    else if (symbol->kind == SYMBOL_FUNCTION) define_function(elaborator, symbol);
    else if (symbol->kind == SYMBOL_BINDING) check_binding(elaborator, symbol, pending->scope);
    else {
        define_element(elaborator, symbol);
        define_flow(elaborator, pending);
    }
}

static void define_watch(Elaborator *elaborator, const Pending *pending) {
    Channel *channel = pending->channel;
    channel->watched =
        elaborate_expression(elaborator, pending->scope, pending->node->child->next, IS_CONDITION | MAY_READ_BLOCKED);
    channel->type = channel->watched->type;
}

/* The inputs of a part are no arrivals, so only what the outermost net assumes counts. */
static void define_assumption(Elaborator *elaborator, const Pending *pending) {
    const Expression *assumed =
        elaborate_as(elaborator, pending->scope, pending->node->child, MAY_READ_TOKEN, TYPE_BOOL);
    if (assumed->traits & ~(unsigned)READS_TOKEN)
        fail(elaborator->builder.error, pending->node->location,
             "`assume` reads only parameters and the attributes of arrivals");
    else if (!pending->scope->part) PUSH(elaborator->net->arena, elaborator->net->assumptions, assumed);
}

static void define(Elaborator *elaborator, const Pending *pending) {
    const Node *node = pending->node;
    if (pending->symbol) define_symbol(elaborator, pending);
    else if (pending->channel) define_watch(elaborator, pending);
    else if (node->kind == NODE_REQUIRES) stake_claims(elaborator, pending);
    else if (node->kind == NODE_ASSUME) define_assumption(elaborator, pending);
    else if (node->kind == NODE_STOP)
        PUSH(elaborator->net->arena, elaborator->net->stops,
             elaborate_as(elaborator, pending->scope, node->child, IS_CONDITION, TYPE_BOOL));
}

static void define_all(Elaborator *elaborator) {
    EACH_AT (pending, elaborator->pending) {
        if (elaborator->mistakes->halted) return;

        assert(pending->scope || pending->symbol);

        /* A binding is to blame where it is written, and not the declaration that it replaces. */
        const Node *piece = pending->symbol ? pending->symbol->node : pending->node;
        const Scope *scope = pending->scope ? pending->scope : pending->symbol->scope;
        elaborator->expansion = scope->expansion;
        if (begin_piece(elaborator, piece)) define(elaborator, pending);
        end_piece(elaborator, piece);
    }
}

static bool is_order(const Pending *pending) { return !pending->symbol && pending->node->kind == NODE_ORDER; }

static void list_events(Elaborator *elaborator, const Pending *order, GHashTable *listed, Elements *events) {
    EACH_CHILD (name, order->node) {
        Element *event = begin_piece(elaborator, name) ? resolve_element(elaborator, order->scope, name) : nullptr;
        if (event && is_event(event)) {
            bool is_own = event->id >= order->extent->first && event->id < order->extent->end;
            if (is_own && g_hash_table_add(listed, event)) PUSH(elaborator->scratch, *events, event);
            else
                fail(elaborator->error, name->location, "`%s` is listed twice, or belongs to another net", event->name);
            check_contact_from(elaborator, order->scope, (Contact){event, CONTACT_OTHER, name->location});
        }
        end_piece(elaborator, name);
    }
}

/* The `order` lines of one net: its listed events go first, and the rest follow as declared. Returns the next line. */
static const Pending *apply_order(Elaborator *elaborator, const Pending *first, const Pending *end) {
    g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);
    Elements events = {};
    const Pending *order = first;
    for (; order < end && is_order(order) && order->extent == first->extent; order++)
        list_events(elaborator, order, listed, &events);

    Element **elements = elaborator->net->elements.items;
    for (uint32_t id = first->extent->first; id < first->extent->end; id++)
        if (is_event(elements[id]) && !g_hash_table_contains(listed, elements[id]))
            PUSH(elaborator->scratch, events, elements[id]);

    uint32_t id = first->extent->first;
    EACH (event, events) {
        while (!is_event(elements[id])) id++;
        event->id = id;
        elements[id++] = event;
    }
    return order;
}

static void apply_orders(Elaborator *elaborator) {
    if (!elaborator->pending.count) return;

    const Pending *at = elaborator->pending.items, *end = at + elaborator->pending.count;
    while (at != end && !elaborator->mistakes->halted) at = is_order(at) ? apply_order(elaborator, at, end) : at + 1;
}

/* An inline part can bring in an element with a parameter's name. The two could not be written side by side. */
static void freeze_clashing_parameters(Elaborator *elaborator) {
    EACH (parameter, elaborator->net->parameters) {
        const Symbol *symbol = find_symbol_in(elaborator, nullptr, parameter->name);
        if (symbol && symbol->kind == SYMBOL_ELEMENT && !parameter->frozen)
            freeze_parameters(make_parameter(&elaborator->builder, parameter));
    }
}

static void free_text(void *text) { g_string_free(text, true); }

Elaborator elaborator_new(Net *net, Arena *scratch, Mistakes *mistakes) {
    return (Elaborator){
        .builder = {net, &mistakes->pending, NOWHERE},
        .net = net,
        .mistakes = mistakes,
        .error = &mistakes->pending,
        .failures = {arena_pointer_table(scratch), arena_pointer_table(scratch), arena_pointer_table(scratch)},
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
        .name = arena_own(scratch, g_string_new(nullptr), free_text)};
}

void elaborate(Net *net, Arena *scratch, GHashTable *nets, const Node *model, const LanReadOptions *options,
               Mistakes *mistakes) {
    Elaborator elaborator = elaborator_new(net, scratch, mistakes);
    elaborator.nets = nets;
    elaborator.options = options;
    net->name = arena_join(net->arena, "", model->text);
    net->location = model->location;

    expand_model(&elaborator, model);
    elaborator.declared_channels = net->channels.count;
    define_all(&elaborator);
    if (!mistakes->count) check_claims(&elaborator);
    end_piece(&elaborator, model);
    apply_orders(&elaborator);
    if (mistakes->count) return;

    complete_sugar(&elaborator);
    end_piece(&elaborator, model);
    if (mistakes->count) return;

    freeze_clashing_parameters(&elaborator);
    unify_channel_types(&elaborator);
}
