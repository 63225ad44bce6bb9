/* The first pass: expands parts, `for` and `if`, and declares every name. */
#include "model/formats/lan/elaborate.h"
#include "model/settings.h"

#include <string.h>

/* One net being instantiated. */
typedef struct {
    Elaborator *elaborator;
    const Node *net;
    Scope *scope;
    uint32_t first;          /* of its elements */
    bool has_stray_argument; /* which may have been meant for any parameter that is left at its default */
    Symbols bindings;
    VECTOR(Pending) orders, requirements;
    Resolution resolution; /* the one that it has when it runs alone */
    const Node *clock_requirement;
} Instance;

typedef void Expander(Instance *instance, const Scope *scope, const Node *node);

static void expand_block(Instance *instance, const Scope *scope, const Node *block);

static void postpone(Elaborator *elaborator, Pending pending) {
    PUSH(elaborator->scratch, elaborator->pending, pending);
}

static Expansion *expansion_new(Elaborator *elaborator, const Scope *scope, const Node *node) {
    Expansion *expansion = NEW(elaborator->lasting, Expansion);
    *expansion = (Expansion){scope->expansion, node->location};
    return expansion;
}

static const Scope *scope_of_turn(Elaborator *elaborator, const Scope *outer, const Node *loop, int64_t turn) {
    Expansion *expansion = expansion_new(elaborator, outer, loop);
    expansion->turn = turn;

    Scope *scope = scope_inside(elaborator, outer);
    scope->expansion = expansion;
    declare_symbol(elaborator, scope, loop->text, SYMBOL_VALUE, loop->location)->value =
        make_int(&elaborator->builder, turn);
    return scope;
}

static void expand_for(Instance *instance, const Scope *scope, const Node *loop, Expander *expand) {
    Elaborator *elaborator = instance->elaborator;
    int64_t first = elaborate_structural(elaborator, scope, loop->child, "the range of a `for`", TYPE_INT).integer;
    int64_t last = elaborate_structural(elaborator, scope, loop->child->next, "the range of a `for`", TYPE_INT).integer;
    if (first > last || *elaborator->error) return;

    uint64_t span = MIN((uint64_t)last - (uint64_t)first, MOST_EXPANSION_STEPS);
    count_step(elaborator, 4 * (span + 1), loop->location);
    for (uint64_t turn = 0; turn <= span && !*elaborator->error; turn++)
        expand(instance, scope_of_turn(elaborator, scope, loop, first + (int64_t)turn), loop->child->next->next);
}

/* Reads each item of the block that is `chosen` (or all, for null) as a piece. Returns whether none failed. */
static bool expand_each(Instance *instance, const Scope *scope, const Node *block, bool (*chosen)(const Node *item),
                        Expander *expand) {
    Elaborator *elaborator = instance->elaborator;
    bool are_sound = true;
    EACH_CHILD (item, block) {
        if (elaborator->mistakes->halted) return false;
        if (chosen && !chosen(item)) continue;
        if (begin_piece(elaborator, item)) expand(instance, scope, item);
        else count_step(elaborator, 1, item->location);
        elaborator->expansion = scope->expansion;
        are_sound &= end_declaring_piece(elaborator, item);
    }
    return are_sound;
}

static Symbol *declare_value(Elaborator *elaborator, const Scope *owner, const char *name, const Scope *scope,
                             const Node *value, Location location) {
    Symbol *symbol = declare_symbol(elaborator, owner, name, SYMBOL_VALUE, location);
    symbol->node = value;
    symbol->scope = scope;
    if (!*elaborator->error) postpone(elaborator, (Pending){.node = value, .symbol = symbol});
    return symbol;
}

static void declare_function(Elaborator *elaborator, const Scope *scope, const Node *node) {
    Symbol *symbol = declare_symbol(elaborator, scope, function_symbol_name(elaborator, node->text), SYMBOL_FUNCTION,
                                    node->location);
    symbol->node = node;
    symbol->scope = scope;
    elaborator->has_functions = true;
    if (!*elaborator->error) postpone(elaborator, (Pending){.node = node, .symbol = symbol});
}

static Symbol *as_parameter(Symbol *symbol) {
    symbol->is_parameter = true;
    return symbol;
}

/* A plain constant inside a `for` belongs to that turn; one with an index belongs to the whole net. */
static void declare_constant(Instance *instance, const Scope *scope, const Node *node) {
    if (node->kind == NODE_FUNCTION) {
        declare_function(instance->elaborator, scope, node);
        return;
    }

    const Node *name = node->child;
    declare_value(instance->elaborator, name->child ? instance->scope : scope,
                  spell_name(instance->elaborator, scope, name), scope, name->next, name->location);
}

static void declare_attribute(Instance *instance, [[maybe_unused]] const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    Net *net = elaborator->net;
    const Attribute *known = g_hash_table_lookup(elaborator->attributes, node->text);
    note_use(elaborator, known);
    if (known && known->type != node->child->type)
        fail(elaborator->error, node->location,
             "attribute `%s` is declared as %s elsewhere\nthe attributes of all parts unite by name, so types must "
             "agree",
             node->text, type_name(known->type));
    if (known && known->is_hidden != node->hidden)
        fail(elaborator->error, node->location,
             "attribute `%s` is `hidden` in one place, and not in another\nthe attributes of all parts unite by name, "
             "so give one of them another",
             node->text);
    if (known) return;

    if (net->attributes.count == MOST_ATTRIBUTES)
        fail_over_limit(elaborator->mistakes, node->location, "tokens are over the limit of %d attributes",
                        MOST_ATTRIBUTES);
    Attribute *attribute = NEW(net->arena, Attribute);
    *attribute = (Attribute){arena_join(net->arena, "", node->text), node->child->type, net->attributes.count,
                             node->location, node->hidden};
    PUSH(net->arena, net->attributes, attribute);
    g_hash_table_insert(elaborator->attributes, (void *)attribute->name, attribute);
}

/* Nets from before these were built in may have C functions of their names. */
static bool yields_to_extern(Operator op) { return (op >= OP_DURATION && op < FIRST_DRAW) || op >= OP_BETA; }

static void declare_external(Elaborator *elaborator, const Node *node) {
    Net *net = elaborator->net;
    External *external = NEW(net->arena, External);
    *external = (External){.name = arena_join(net->arena, "", node->text),
                           .location = node->location,
                           .result = node->child->next->type,
                           .index = net->externals.count};
    EACH_CHILD (type, node->child) PUSH(net->arena, external->parameters, type->type);

    const External *known = g_hash_table_lookup(elaborator->externals, node->text);
    note_use(elaborator, known);
    Operator namesake = operator_named(node->text);
    if ((namesake && !yields_to_extern(namesake)) || g_str_equal(node->text, "count") ||
        g_str_equal(node->text, "head"))
        fail(elaborator->error, node->location, "`%s` is built in\ngive the C function another name", node->text);
    if (external->parameters.count > MOST_ARGUMENTS)
        fail_over_limit(elaborator->mistakes, node->location, "`%s` is over the limit of %d parameters", node->text,
                        MOST_ARGUMENTS);
    if (known && !same_signature(known, external))
        fail(elaborator->error, node->location, "`%s` has other types on line %u", node->text, known->location.line);
    if (known || *elaborator->error) return;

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
    binding->broken |= *elaborator->error != nullptr;
    postpone(elaborator, (Pending){.node = node, .scope = scope, .symbol = binding});
    if (scope->prefix == binding->scope->prefix) return;

    Symbol *alias =
        declare_symbol(elaborator, nullptr, full_name(elaborator, scope, node->child), SYMBOL_BINDING, node->location);
    alias->node = binding->node;
    alias->scope = binding->scope;
}

static void declare_port(Elaborator *elaborator, const Scope *scope, const Node *node, Element *element) {
    element->port = node->kind == NODE_INPUT ? PORT_INPUT : PORT_OUTPUT;
    if (element->port == PORT_OUTPUT)
        element->channel = declare_channel(elaborator, scope, LAN_CHANNEL_OUTPUT, element->name, node->location);
}

static void declare_element(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    const char *name = full_name(elaborator, scope, node->child);
    if (*elaborator->error) return;

    Symbol *known = find_symbol_in(elaborator, instance->scope, name + strlen(scope->prefix));
    if (known && known->kind == SYMBOL_BINDING) {
        bind(instance, scope, node, known);
        return;
    }

    Location location = node->child->location;
    if (known) declare_symbol(elaborator, instance->scope, known->name, SYMBOL_ELEMENT, location);
    if (elaborator->net->elements.count == MOST_ELEMENTS)
        fail_over_limit(elaborator->mistakes, node->location, "the net is over the limit of %d elements",
                        MOST_ELEMENTS);
    Symbol *symbol = declare_symbol(elaborator, nullptr, name, SYMBOL_ELEMENT, location);
    if (*elaborator->error) return;

    Element *element = net_add_element(elaborator->net, element_kind(node->kind), name, location);
    element->part = scope->part;
    source_record(elaborator->lasting, location.source, name, scope->expansion);
    if (!scope->part && (node->kind == NODE_INPUT || node->kind == NODE_OUTPUT))
        declare_port(elaborator, scope, node, element);

    symbol->element = element;
    symbol->node = node;
    symbol->scope = scope;
    /* A clause that cannot be parsed may mean that the keyword is wrong, and `count` tells the two kinds apart. */
    symbol->broken = elaborator->mistakes->count && node->kind == NODE_TRANSITION && node_find(node, NODE_ERROR);
    postpone(elaborator, (Pending){.node = node, .scope = scope, .symbol = symbol});
}

/* The outermost net's resolution holds for all parts, and must be known before any time is computed. */
static void declare_resolution(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    Resolution resolution = DEFAULT_RESOLUTION;
    double tick = elaborate_structural(elaborator, scope, node->child, "`resolution`", TYPE_REAL).real;
    if (!resolution_from_real(tick, &resolution))
        fail(elaborator->error, node->location, "the resolution must lie between 1e-18 and 1e15");
    if (*elaborator->error) return;

    instance->resolution = resolution;
    if (!elaborator->expanding) {
        elaborator->net->resolution = resolution;
        elaborator->resolution = node;
    }

    bool is_overruled = scope->part && elaborator->resolution;
    if (!resolution_equal(resolution, elaborator->net->resolution) && !is_overruled &&
        is_news(elaborator, "resolution", nullptr))
        fail(
            elaborator->error, node->location,
            "a model has one resolution\ndeclare it once, directly in the outermost net, where it holds for all parts");
}

/* Joined delays were rounded to ticks, so they need their resolution too. */
static void require_clock(const Instance *instance) {
    Net *net = instance->elaborator->net;
    Location location = instance->clock_requirement->location;
    net->requires_next_event_clock = true;
    net->clock_required_at = location;

    bool differs = instance->scope->part && !resolution_equal(instance->resolution, net->resolution);
    if (differs && is_news(instance->elaborator, "resolution", nullptr))
        fail(instance->elaborator->error, location,
             "the delays of this net were joined at another resolution than the model's\n"
             "build the whole model from the original nets, and optimize that");
}

/* The outermost net's step holds; failing that, the finest of the parts. */
static void declare_step(Elaborator *elaborator, const Scope *scope, const Node *node) {
    int64_t step = elaborate_structural(elaborator, scope, node->child, "`step`", TYPE_TIME).integer;
    if (step <= 0) fail(elaborator->error, node->location, "the step must be positive");
    if (!scope->part && elaborator->step) fail(elaborator->error, node->location, "the net has a `step` already");
    if (*elaborator->error) return;

    if (!scope->part) elaborator->step = node;
    if (!scope->part || !elaborator->net->step || (!elaborator->step && step < elaborator->net->step))
        elaborator->net->step = step;
}

static void expand_bindings(Instance *inner, const Scope *outer, const Node *block);

static void expand_binding(Instance *inner, const Scope *outer, const Node *node) {
    Elaborator *elaborator = inner->elaborator;
    if (node->kind == NODE_BLOCK) expand_bindings(inner, outer, node);
    if (node->kind == NODE_FOR) expand_for(inner, outer, node, expand_bindings);
    if (node->kind != NODE_BINDING) return;

    const char *name = spell_name(elaborator, outer, node->child);
    Symbol *binding = declare_symbol(elaborator, inner->scope, name, SYMBOL_BINDING, node->location);
    binding->node = node->child->next;
    binding->scope = outer;
    if (!*elaborator->error) PUSH(elaborator->scratch, inner->bindings, binding);
}

static void expand_bindings(Instance *inner, const Scope *outer, const Node *block) {
    expand_each(inner, outer, block, nullptr, expand_binding);
}

static void declare_argument(Instance *inner, const Scope *outer, const Node *argument) {
    Elaborator *elaborator = inner->elaborator;
    const Node *parameters = inner->net->child, *declared = nullptr;
    EACH_CHILD (parameter, parameters)
        if (g_str_equal(parameter->text, argument->text)) declared = parameter;
    if (declared) {
        as_parameter(
            declare_value(elaborator, inner->scope, argument->text, outer, argument->child, argument->location))
            ->inner = declared;
        return;
    }

    if (!is_news(elaborator, argument->text, nullptr)) return;
    Suggestion suggestion = {.wanted = argument->text};
    EACH_CHILD (parameter, parameters) suggestion_offer(&suggestion, parameter->text);
    refuse_unknown(elaborator, argument->location, "parameter", &suggestion, nullptr);
}

static void declare_default(Instance *inner, const Scope *scope, const Node *parameter) {
    const Symbol *given = find_symbol_in(inner->elaborator, scope, parameter->text);
    if (given && given->inner == parameter) return;

    as_parameter(declare_value(inner->elaborator, scope, parameter->text, scope, parameter->child, parameter->location))
        ->broken = inner->has_stray_argument;
}

static void refuse_binding(Instance *instance, const Symbol *binding) {
    Elaborator *elaborator = instance->elaborator;
    if (!is_news(elaborator, binding->name, "inline")) return;

    Suggestion suggestion = {.wanted = binding->name};
    for (uint32_t id = instance->first; id < elaborator->net->elements.count; id++)
        suggestion_offer(&suggestion, elaborator->net->elements.items[id]->name + strlen(instance->scope->prefix));
    refuse_unknown(elaborator, binding->location, "port", &suggestion,
                   "the left side of a binding names a port, position or register of the inner net");
}

/* The lines that concern the net as a whole. */
static void postpone_lines(const Instance *instance) {
    Elaborator *elaborator = instance->elaborator;
    if (!instance->requirements.count && !instance->orders.count) return;

    Extent *extent = NEW(elaborator->scratch, Extent);
    *extent = (Extent){instance->first, elaborator->net->elements.count, instance->bindings};
    EACH (line, instance->requirements) postpone(elaborator, (Pending){line.node, line.scope, .extent = extent});
    EACH (line, instance->orders) postpone(elaborator, (Pending){line.node, line.scope, .extent = extent});
}

static void expand_net(Instance *instance) {
    Elaborator *elaborator = instance->elaborator;
    instance->first = elaborator->net->elements.count;
    instance->resolution = DEFAULT_RESOLUTION;
    expand_block(instance, instance->scope, instance->net->child->next);

    EACH (binding, instance->bindings) {
        if (binding->inner) continue;
        if (begin_piece(elaborator, binding->node)) refuse_binding(instance, binding);
        end_piece(elaborator, binding->node);
    }
    if (instance->clock_requirement) {
        if (begin_piece(elaborator, instance->clock_requirement)) require_clock(instance);
        end_piece(elaborator, instance->clock_requirement);
    }
    postpone_lines(instance);
}

static void refuse_net(Elaborator *elaborator, const Node *name) {
    if (!is_news(elaborator, name->text, "import")) return;

    Suggestion suggestion = {.wanted = name->text};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, elaborator->nets);
    for (void *known; g_hash_table_iter_next(&iterator, &known, nullptr);) suggestion_offer(&suggestion, known);
    refuse_unknown(elaborator, name->location, "net", &suggestion, "declare it, or `import` the file that does");

    /* The `import` that is missing would bring other nets too. */
    if (!suggestion.nearest) doubt_word(elaborator->mistakes, "import");
}

static Scope *scope_of_part(Elaborator *elaborator, const Scope *outer, const Node *node, const Node *net) {
    Arena *arena = elaborator->net->arena;
    Part *part = NEW(arena, Part);
    *part = (Part){full_name(elaborator, outer, node->child), arena_join(arena, "", net->text), outer->part,
                   node->kind == NODE_INLINE_PART};
    declare_symbol(elaborator, nullptr, part->name, SYMBOL_PART, node->child->location);

    Expansion *expansion = expansion_new(elaborator, outer, node);
    expansion->part = part->name;

    Scope *scope = NEW(elaborator->scratch, Scope);
    const char *prefix = part->is_inline ? outer->prefix : arena_join(elaborator->scratch, part->name, ".");
    *scope = (Scope){nullptr, prefix, part, expansion};
    return scope;
}

static void expand_part(Elaborator *elaborator, const Scope *scope, const Node *node) {
    const Node *net_name = node->child->next, *arguments = net_name->next, *bindings = arguments->next;
    const Node *net = g_hash_table_lookup(elaborator->nets, net_name->text);
    if (!net) refuse_net(elaborator, net_name);
    else if (net->unsound) fail_silently(elaborator->mistakes);
    if (elaborator->part_depth == DEEPEST_PART)
        fail_over_limit(elaborator->mistakes, node->location,
                        "parts are nested over the limit of %d levels\ndoes `%s` include itself?", DEEPEST_PART,
                        net_name->text);
    if (!net || !count_step(elaborator, 8, node->location)) return;

    Instance inner = {.elaborator = elaborator, .net = net, .scope = scope_of_part(elaborator, scope, node, net)};
    if (*elaborator->error) return;

    inner.has_stray_argument = !expand_each(&inner, scope, arguments, nullptr, declare_argument);
    expand_each(&inner, inner.scope, net->child, nullptr, declare_default);
    expand_bindings(&inner, scope, bindings);

    elaborator->part_depth++;
    expand_net(&inner);
    elaborator->part_depth--;
}

static void expand_if(Instance *instance, const Scope *scope, const Node *node) {
    bool holds = elaborate_structural(instance->elaborator, scope, node->child, "this condition", TYPE_BOOL).integer;
    if (!*instance->elaborator->error)
        expand_block(instance, scope, holds ? node->child->next : node->child->next->next);
}

static void declare_named_channel(Elaborator *elaborator, const Scope *scope, const Node *node) {
    const char *name = full_name(elaborator, scope, node->child);
    if (*elaborator->error) return;

    LanChannelKind kind = node->kind == NODE_WATCH ? LAN_CHANNEL_WATCH : LAN_CHANNEL_OBSERVE;
    Channel *channel = declare_channel(elaborator, scope, kind, name, node->location);
    if (node->kind == NODE_WATCH) postpone(elaborator, (Pending){.node = node, .scope = scope, .channel = channel});
    else channel->type = node->child->next->type;
}

static bool is_plain_constant(const Node *node) {
    return node->kind == NODE_FUNCTION || (node->kind == NODE_CONST && !node->child->child);
}

static void expand_declaration(Instance *instance, const Scope *scope, const Node *node) {
    Elaborator *elaborator = instance->elaborator;
    if (!count_step(elaborator, 1, node->location)) return;

    Pending pending = {.node = node, .scope = scope};
    switch (node->kind) {
    case NODE_FUNCTION:
    case NODE_CONST:
        if (!is_plain_constant(node)) declare_constant(instance, scope, node);
        break;
    case NODE_TOKEN: expand_each(instance, scope, node, nullptr, declare_attribute); break;
    case NODE_WATCH:
    case NODE_CHANNEL: declare_named_channel(elaborator, scope, node); break;
    case NODE_PART:
    case NODE_INLINE_PART: expand_part(elaborator, scope, node); break;
    case NODE_ORDER: PUSH(elaborator->scratch, instance->orders, pending); break;
    case NODE_ASSUME:
    case NODE_STOP: postpone(elaborator, pending); break;
    case NODE_RESOLUTION: declare_resolution(instance, scope, node); break;
    case NODE_REQUIRES: PUSH(elaborator->scratch, instance->requirements, pending); break;
    case NODE_REQUIRES_CLOCK: instance->clock_requirement = node; break;
    case NODE_UNTIMED: elaborator->net->untimed = true; break;
    case NODE_RESAMPLED: elaborator->net->resamplings = 1; break;
    case NODE_STEP: declare_step(elaborator, scope, node); break;
    case NODE_EXTERN: declare_external(elaborator, node); break;
    case NODE_FOR: expand_for(instance, scope, node, expand_block); break;
    case NODE_IF: expand_if(instance, scope, node); break;
    default: declare_element(instance, scope, node);
    }
}

static void settle_resolution(Instance *model, const Scope *scope, const Node *block) {
    const Node *node = node_find(block, NODE_RESOLUTION);
    if (node) {
        declare_resolution(model, scope, node);
        end_declaring_piece(model->elaborator, node);
    }
    model->elaborator->expanding = true;
}

static void expand_block(Instance *instance, const Scope *scope, const Node *block) {
    Elaborator *elaborator = instance->elaborator;
    if (++elaborator->block_depth > DEEPEST_EXPANSION)
        fail_over_limit(elaborator->mistakes, block->location, "declarations are nested over the limit of %d levels",
                        DEEPEST_EXPANSION);

    expand_each(instance, scope, block, is_plain_constant, declare_constant);
    if (!elaborator->expanding) settle_resolution(instance, scope, block);
    expand_each(instance, scope, block, nullptr, expand_declaration);
    elaborator->block_depth--;
}

static void declare_parameter(Instance *model, const Scope *scope, const Node *node) {
    Net *net = model->elaborator->net;
    Symbol *symbol =
        as_parameter(declare_value(model->elaborator, scope, node->text, scope, node->child, node->location));
    symbol->parameter = NEW(net->arena, Parameter);
    symbol->parameter->name = arena_join(net->arena, "", node->text);
    PUSH(net->arena, net->parameters, symbol->parameter);
}

/* A setting that is misspelt may have been meant to shape the net, so reading ends with it. */
static void check_settings(Elaborator *elaborator, const Node *model) {
    Names names = {};
    EACH_CHILD (parameter, model->child) PUSH(elaborator->scratch, names, parameter->text);
    if (!settings_are_known(elaborator->options, names, model->location, elaborator->error))
        elaborator->mistakes->halted = true;
}

void expand_model(Elaborator *elaborator, const Node *model) {
    Instance instance = {.elaborator = elaborator, .net = model, .scope = NEW(elaborator->scratch, Scope)};
    instance.scope->prefix = "";

    bool are_sound = expand_each(&instance, instance.scope, model->child, nullptr, declare_parameter);
    if (are_sound && model->child->kind != NODE_ERROR) check_settings(elaborator, model);
    expand_net(&instance);
}
