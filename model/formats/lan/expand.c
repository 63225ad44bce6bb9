/* The first pass: expands parts, `for` and `if`, and declares every name. */
#include "model/formats/lan/elaborate.h"
#include "model/settings.h"

#include <string.h>

/* One net being instantiated. */
typedef struct {
    Elaborator *elaborator;
    Scope *scope;
    Symbols bindings;
    VECTOR(Pending) orders, requirements;
    Resolution resolution; /* the one that it has when it runs alone */
    const Node *clock_requirement;
} Instance;

typedef void Expander(Instance *instance, const Scope *scope, const Node *block);

static void expand_block(Instance *instance, const Scope *scope, const Node *block);

static void postpone(Elaborator *elaborator, Pending pending) {
    PUSH(elaborator->scratch, elaborator->pending, pending);
}

static void expand_for(Instance *instance, const Scope *scope, const Node *loop, Expander *expand) {
    Elaborator *elaborator = instance->elaborator;
    int64_t first = elaborate_structural(elaborator, scope, loop->child, "the range of a `for`", TYPE_INT).integer;
    int64_t last = elaborate_structural(elaborator, scope, loop->child->next, "the range of a `for`", TYPE_INT).integer;
    if (first > last) return;
    uint64_t span = MIN((uint64_t)last - (uint64_t)first, MOST_EXPANSION_STEPS);
    count_step(elaborator, 4 * (span + 1), loop->location);
    for (uint64_t turn = 0; turn <= span && !*elaborator->error; turn++) {
        const Scope *inside = scope_inside(elaborator, scope);
        declare_symbol(elaborator, inside, loop->text, SYMBOL_VALUE, loop->location)->value =
            make_int(&elaborator->builder, first + (int64_t)turn);
        expand(instance, inside, loop->child->next->next);
    }
}

static Symbol *declare_value(Elaborator *elaborator, const Scope *owner, const char *name, const Scope *scope,
                             const Node *value, Location location) {
    Symbol *symbol = declare_symbol(elaborator, owner, name, SYMBOL_VALUE, location);
    symbol->node = value;
    symbol->scope = scope;
    postpone(elaborator, (Pending){.node = value, .symbol = symbol});
    return symbol;
}

/* A plain constant inside a `for` belongs to that turn; one with an index belongs to the whole net. */
static void declare_constant(Instance *instance, const Scope *scope, const Node *node) {
    const Node *name = node->child;
    declare_value(instance->elaborator, name->child ? instance->scope : scope,
                  spell_name(instance->elaborator, scope, name, NULL), scope, name->next, name->location);
}

static void declare_attribute(Elaborator *elaborator, const Node *node) {
    Net *net = elaborator->net;
    const Attribute *known = g_hash_table_lookup(elaborator->attributes, node->text);
    if (known && known->type != node->child->type)
        fail(elaborator->error, node->location,
             "attribute `%s` is declared as %s elsewhere\nthe attributes of all parts unite by name, so types must "
             "agree",
             node->text, type_name(known->type));
    if (known) return;
    if (net->attributes.count == MOST_ATTRIBUTES)
        fail(elaborator->error, node->location, "tokens are over the limit of %d attributes", MOST_ATTRIBUTES);
    Attribute *attribute = NEW(net->arena, Attribute);
    *attribute =
        (Attribute){arena_join(net->arena, "", node->text), node->child->type, net->attributes.count, node->location};
    PUSH(net->arena, net->attributes, attribute);
    g_hash_table_insert(elaborator->attributes, (void *)attribute->name, attribute);
}

static void declare_external(Elaborator *elaborator, const Node *node) {
    Net *net = elaborator->net;
    External *external = NEW(net->arena, External);
    *external = (External){.name = arena_join(net->arena, "", node->text),
                           .location = node->location,
                           .result = node->child->next->type,
                           .index = net->externals.count};
    EACH_CHILD (type, node->child) PUSH(net->arena, external->parameters, type->type);
    const External *known = g_hash_table_lookup(elaborator->externals, node->text);
    if (operator_named(node->text) || g_str_equal(node->text, "count") || g_str_equal(node->text, "head"))
        fail(elaborator->error, node->location, "`%s` is built in\ngive the C function another name", node->text);
    if (external->parameters.count > MOST_ARGUMENTS)
        fail(elaborator->error, node->location, "`%s` is over the limit of %d parameters", node->text, MOST_ARGUMENTS);
    if (known && !same_signature(known, external))
        fail(elaborator->error, node->location, "`%s` has other types on line %u", node->text, known->location.line);
    if (known) return;
    PUSH(net->arena, net->externals, external);
    g_hash_table_insert(elaborator->externals, (void *)external->name, external);
}

static ElementKind element_kind(NodeKind kind) {
    switch (kind) {
    case NODE_PLACE: return ELEMENT_PLACE;
    case NODE_TRANSITION: return ELEMENT_TRANSITION;
    case NODE_ACTIVITY: return ELEMENT_ACTIVITY;
    case NODE_REGISTER: return ELEMENT_REGISTER;
    case NODE_GATE: return ELEMENT_GATE;
    default: return ELEMENT_QUEUE;
    }
}

/* The outer element takes the place of the inner one, and can be reached under the inner name too. */
static void bind(Instance *instance, const Scope *scope, const Node *node, Symbol *binding) {
    Elaborator *elaborator = instance->elaborator;
    if (node->kind == NODE_TRANSITION || node->kind == NODE_ACTIVITY || node->kind == NODE_GATE)
        fail(elaborator->error, binding->location, "`%s` cannot be bound\nonly ports, positions and registers can",
             binding->name);
    if (binding->inner) fail(elaborator->error, node->location, "`%s` is declared more than once", binding->name);
    binding->inner = node;
    postpone(elaborator, (Pending){.node = node, .scope = scope, .symbol = binding});
    if (scope->prefix == binding->scope->prefix) return;
    Symbol *alias =
        declare_symbol(elaborator, NULL, full_name(elaborator, scope, node->child), SYMBOL_BINDING, node->location);
    alias->node = binding->node;
    alias->scope = binding->scope;
}

static void declare_element(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    const char *name = full_name(elaborator, scope, node->child);
    Symbol *known = find_symbol_in(elaborator, instance->scope, name + strlen(scope->prefix));
    if (known && known->kind == SYMBOL_BINDING) {
        bind(instance, scope, node, known);
        return;
    }
    if (known) declare_symbol(elaborator, instance->scope, known->name, SYMBOL_ELEMENT, node->child->location);
    if (elaborator->net->elements.count == MOST_ELEMENTS)
        fail(elaborator->error, node->location, "the net is over the limit of %d elements", MOST_ELEMENTS);
    Symbol *symbol = declare_symbol(elaborator, NULL, name, SYMBOL_ELEMENT, node->child->location);
    Element *element = net_add_element(elaborator->net, element_kind(node->kind), name, node->child->location);
    element->part = scope->part;
    symbol->element = element;
    symbol->node = node;
    symbol->scope = scope;
    postpone(elaborator, (Pending){.node = node, .scope = scope, .symbol = symbol});
    if (scope->part || (node->kind != NODE_INPUT && node->kind != NODE_OUTPUT)) return;
    element->port = node->kind == NODE_INPUT ? PORT_INPUT : PORT_OUTPUT;
    if (element->port == PORT_OUTPUT)
        element->channel = declare_channel(elaborator, LAN_CHANNEL_OUTPUT, name, node->location);
}

/* The outermost net's resolution holds for all parts, and must be known before any time is computed. */
static void declare_resolution(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    Resolution resolution = DEFAULT_RESOLUTION;
    if (!resolution_from_real(elaborate_structural(elaborator, scope, node->child, "`resolution`", TYPE_REAL).real,
                              &resolution))
        fail(elaborator->error, node->location, "the resolution must lie between 1e-18 and 1e15");
    else if (!elaborator->expanding) elaborator->net->resolution = resolution, elaborator->resolution = node;
    else if (!resolution_equal(resolution, elaborator->net->resolution) && !(scope->part && elaborator->resolution))
        fail(
            elaborator->error, node->location,
            "a model has one resolution\ndeclare it once, directly in the outermost net, where it holds for all parts");
    instance->resolution = resolution;
}

/* Joined delays were rounded to ticks, so they need their resolution too. */
static void require_clock(const Instance *instance) {
    Net *net = instance->elaborator->net;
    Location location = instance->clock_requirement->location;
    net->requires_next_event_clock = true;
    net->clock_required_at = location;

    if (instance->scope->part && !resolution_equal(instance->resolution, net->resolution))
        fail(instance->elaborator->error, location,
             "the delays of this net were joined at another resolution than the model's\n"
             "build the whole model from the original nets, and optimize that");
}

/* The outermost net's step holds; failing that, the finest of the parts. */
static void declare_step(Elaborator *elaborator, const Scope *scope, const Node *node) {
    int64_t step = elaborate_structural(elaborator, scope, node->child, "`step`", TYPE_TIME).integer;
    if (step <= 0) fail(elaborator->error, node->location, "the step must be positive");
    if (!scope->part && elaborator->step) fail(elaborator->error, node->location, "the net has a `step` already");
    if (!scope->part) elaborator->step = node;
    if (!scope->part || !elaborator->net->step || (!elaborator->step && step < elaborator->net->step))
        elaborator->net->step = step;
}

static void expand_bindings(Instance *inner, const Scope *outer, const Node *block) {
    Elaborator *elaborator = inner->elaborator;
    EACH_CHILD (node, block) {
        if (node->kind == NODE_BLOCK) expand_bindings(inner, outer, node);
        if (node->kind == NODE_FOR) expand_for(inner, outer, node, expand_bindings);
        if (node->kind != NODE_BINDING) continue;
        Symbol *binding = declare_symbol(elaborator, inner->scope, spell_name(elaborator, outer, node->child, NULL),
                                         SYMBOL_BINDING, node->location);
        binding->node = node->child->next;
        binding->scope = outer;
        PUSH(elaborator->scratch, inner->bindings, binding);
    }
}

static void declare_arguments(Instance *inner, const Scope *outer, const Node *net, const Node *arguments) {
    Elaborator *elaborator = inner->elaborator;
    EACH_CHILD (argument, arguments) {
        Suggestion suggestion = {.wanted = argument->text};
        const Node *declared = NULL;
        EACH_CHILD (parameter, net->child)
            if (g_str_equal(parameter->text, argument->text)) declared = parameter;
        if (declared) {
            declare_value(elaborator, inner->scope, argument->text, outer, argument->child, argument->location)->inner =
                declared;
            continue;
        }
        EACH_CHILD (parameter, net->child) suggestion_offer(&suggestion, parameter->text);
        fail_unknown(elaborator->error, argument->location, "parameter", &suggestion, NULL);
    }
    EACH_CHILD (parameter, net->child) {
        const Symbol *given = find_symbol_in(elaborator, inner->scope, parameter->text);
        if (!given || given->inner != parameter)
            declare_value(elaborator, inner->scope, parameter->text, inner->scope, parameter->child,
                          parameter->location);
    }
}

static void refuse_binding(Instance *instance, const Symbol *binding, uint32_t first) {
    const Net *net = instance->elaborator->net;
    Suggestion suggestion = {.wanted = binding->name};
    for (uint32_t id = first; id < net->elements.count; id++)
        suggestion_offer(&suggestion, net->elements.items[id]->name + strlen(instance->scope->prefix));
    fail_unknown(instance->elaborator->error, binding->location, "port", &suggestion,
                 "the left side of a binding names a port, position or register of the inner net");
}

/* For a line that concerns the net as a whole, whose elements begin at `first`. */
static void postpone_line(const Instance *instance, Pending line, uint32_t first) {
    line.first = first;
    line.end = instance->elaborator->net->elements.count;
    line.bindings = instance->bindings;
    postpone(instance->elaborator, line);
}

static void expand_net(Instance *instance, const Node *net) {
    Elaborator *elaborator = instance->elaborator;
    uint32_t first = elaborator->net->elements.count;
    instance->resolution = DEFAULT_RESOLUTION;
    expand_block(instance, instance->scope, net->child->next);

    EACH (binding, instance->bindings)
        if (!binding->inner && !*elaborator->error) refuse_binding(instance, binding, first);
    if (instance->clock_requirement) require_clock(instance);
    EACH (line, instance->requirements) postpone_line(instance, line, first);
    EACH (line, instance->orders) postpone_line(instance, line, first);
}

static const Node *find_net(Elaborator *elaborator, const Node *name) {
    const Node *net = g_hash_table_lookup(elaborator->nets, name->text);
    if (net) return net;
    Suggestion suggestion = {.wanted = name->text};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, elaborator->nets);
    for (void *known; g_hash_table_iter_next(&iterator, &known, NULL);) suggestion_offer(&suggestion, known);
    fail_unknown(elaborator->error, name->location, "net", &suggestion, "declare it, or `import` the file that does");
    return NULL;
}

static void expand_part(Elaborator *elaborator, const Scope *scope, const Node *node) {
    const Node *name = node->child, *arguments = name->next->next, *net = find_net(elaborator, name->next);
    if (elaborator->part_depth == DEEPEST_PART)
        fail(elaborator->error, node->location,
             "parts are nested over the limit of %d levels\ndoes `%s` include itself?", DEEPEST_PART, name->next->text);
    if (!net || !count_step(elaborator, 8, node->location)) return;
    Arena *arena = elaborator->net->arena;
    Part *part = NEW(arena, Part);
    *part = (Part){full_name(elaborator, scope, name), arena_join(arena, "", net->text), scope->part,
                   node->kind == NODE_INLINE_PART};
    declare_symbol(elaborator, NULL, part->name, SYMBOL_PART, name->location);
    Instance inner = {.elaborator = elaborator, .scope = NEW(elaborator->scratch, Scope)};
    inner.scope->part = part;
    inner.scope->prefix = node->kind == NODE_PART ? arena_join(elaborator->scratch, part->name, ".") : scope->prefix;
    declare_arguments(&inner, scope, net, arguments);
    expand_bindings(&inner, scope, arguments->next);
    elaborator->part_depth++;
    expand_net(&inner, net);
    elaborator->part_depth--;
}

static void expand_if(Instance *instance, const Scope *scope, const Node *node) {
    bool holds = elaborate_structural(instance->elaborator, scope, node->child, "this condition", TYPE_BOOL).integer;
    expand_block(instance, scope, holds ? node->child->next : node->child->next->next);
}

static void expand_declaration(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    Pending pending = {.node = node, .scope = scope};
    switch (node->kind) {
    case NODE_CONST:
        if (node->child->child) declare_constant(instance, scope, node);
        break;
    case NODE_TOKEN:
        EACH_CHILD (attribute, node) declare_attribute(elaborator, attribute);
        break;
    case NODE_WATCH:
    case NODE_CHANNEL:
        pending.channel =
            declare_channel(elaborator, node->kind == NODE_WATCH ? LAN_CHANNEL_WATCH : LAN_CHANNEL_OBSERVE,
                            full_name(elaborator, scope, node->child), node->location);
        if (node->kind == NODE_WATCH) postpone(elaborator, pending);
        else pending.channel->type = node->child->next->type;
        break;
    case NODE_PART:
    case NODE_INLINE_PART: expand_part(elaborator, scope, node); break;
    case NODE_ORDER: PUSH(elaborator->scratch, instance->orders, pending); break;
    case NODE_STOP: postpone(elaborator, pending); break;
    case NODE_RESOLUTION: declare_resolution(instance, scope, node); break;
    case NODE_REQUIRES: PUSH(elaborator->scratch, instance->requirements, pending); break;
    case NODE_REQUIRES_CLOCK: instance->clock_requirement = node; break;
    case NODE_UNTIMED: elaborator->net->untimed = true; break;
    case NODE_STEP: declare_step(elaborator, scope, node); break;
    case NODE_EXTERN: declare_external(elaborator, node); break;
    case NODE_FOR: expand_for(instance, scope, node, expand_block); break;
    case NODE_IF: expand_if(instance, scope, node); break;
    default: declare_element(instance, scope, node);
    }
}

static void expand_block(Instance *instance, const Scope *scope, const Node *block) {
    Elaborator *elaborator = instance->elaborator;
    if (++elaborator->block_depth > DEEPEST_EXPANSION)
        fail(elaborator->error, block->location, "declarations are nested over the limit of %d levels",
             DEEPEST_EXPANSION);
    EACH_CHILD (node, block)
        if (node->kind == NODE_CONST && !node->child->child) declare_constant(instance, scope, node);
    if (!elaborator->expanding && node_find(block, NODE_RESOLUTION))
        declare_resolution(instance, scope, node_find(block, NODE_RESOLUTION));
    elaborator->expanding = true;
    EACH_CHILD (node, block)
        if (count_step(elaborator, 1, node->location)) expand_declaration(instance, scope, node);
    elaborator->block_depth--;
}

static void declare_parameter(Instance *model, const Node *node, const LanReadOptions *options) {
    Elaborator *elaborator = model->elaborator;
    Net *net = elaborator->net;
    Symbol *symbol = declare_value(elaborator, model->scope, node->text, model->scope, node->child, node->location);
    symbol->parameter = NEW(net->arena, Parameter);
    symbol->parameter->name = arena_join(net->arena, "", node->text);
    symbol->setting = setting_for(options, node->text);
    PUSH(net->arena, net->parameters, symbol->parameter);
}

void expand_model(Elaborator *elaborator, const Node *model, const LanReadOptions *options) {
    Instance instance = {.elaborator = elaborator, .scope = NEW(elaborator->scratch, Scope)};
    instance.scope->prefix = "";
    Names names = {0};
    EACH_CHILD (parameter, model->child) {
        declare_parameter(&instance, parameter, options);
        PUSH(elaborator->scratch, names, parameter->text);
    }
    if (settings_are_known(options, names, model->location, elaborator->error)) expand_net(&instance, model);
}
