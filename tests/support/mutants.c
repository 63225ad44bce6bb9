#include "tests/support/mutants.h"

#include "analyzer/effects/effects.h"
#include "engine/runtime/random.h"
#include "model/inspect.h"

enum { MOST_ATTEMPTS = 200 };

typedef struct {
    Builder builder;
    uint64_t random;
    bool comparisons;
    int countdown; /* the node to change is the one at which this reaches 0 */
    int64_t depth;
    const char *old_name, *new_name;
} Mutator;

static uint32_t below(Mutator *mutator, uint32_t limit) {
    return (uint32_t)(spawn_bits(&mutator->random) % MAX(limit, 1));
}

static const Expression *plus_one(Builder *builder, const Expression *value) {
    return value ? make_binary(builder, OP_ADD, value, make_int(builder, 1)) : make_int(builder, 1);
}

static const Expression *mutate_node(void *context, const Expression *node) {
    static const Operator neighbours[] = {OP_AT_LEAST, OP_LESS, OP_AT_MOST, OP_LESS, OP_AT_LEAST, OP_GREATER};
    Mutator *mutator = context;
    if (!(mutator->comparisons ? is_comparison(node->op) && node->operands[0]->type != TYPE_BOOL
                               : is_constant(node) && node->type != TYPE_BOOL) ||
        mutator->countdown--)
        return node;
    return mutator->comparisons
               ? make_binary(&mutator->builder, neighbours[node->op - OP_EQUAL], node->operands[0], node->operands[1])
               : plus_one(&mutator->builder, node);
}

static Element *any(Mutator *mutator, bool is_wanted(const Element *)) {
    Elements elements = mutator->builder.net->elements;
    for (;;) {
        Element *element = elements.items[below(mutator, elements.count)];
        if (is_wanted(element)) return element;
    }
}

static void swap_order(Net *net, Element *a, Element *b) {
    uint32_t id = a->id;
    net->elements.items[a->id = b->id] = a;
    net->elements.items[b->id = id] = b;
}

static void mutate(Mutator *mutator) {
    Builder *builder = &mutator->builder;
    Element *event = any(mutator, is_event), *position = any(mutator, is_position);
    const Attribute *attribute = builder->net->attributes.count ? builder->net->attributes.items[0] : nullptr;
    switch (below(mutator, 8)) {
    case 0: event->priority = plus_one(builder, event->priority); break;
    case 1: swap_order(builder->net, event, any(mutator, is_event)); break;
    case 2:
        if (position->kind == ELEMENT_QUEUE && !position->port)
            position->capacity = make_int(builder, position->capacity ? element_capacity(position) + 1
                                                                      : marking_size(&position->initial) + 3);
        break;
    case 3:
        if (event->kind == ELEMENT_ACTIVITY)
            event->capacity = event->capacity ? plus_one(builder, event->capacity)
                                              : make_int(builder, marking_size(&event->initial) + 3);
        break;
    case 4:
        if (event->to.count) event->to.items[below(mutator, event->to.count)].position = position;
        break;
    case 5:
        if (event->delay && attribute && attribute->type == TYPE_INT)
            event->delay = make_if(builder,
                                   make_binary(builder, OP_EQUAL, make_attribute(builder, attribute),
                                               make_int(builder, below(mutator, 12))),
                                   plus_one(builder, event->delay), event->delay);
        break;
    default:
        mutator->comparisons = below(mutator, 2);
        mutator->countdown = (int)below(mutator, mutator->comparisons ? 2 : 5);
        map_element(builder, event, mutate_node, mutator);
    }
}

/* Tries until the text is another. */
static const Net *changed(const Net *net, Mutator mutator, void change(Mutator *)) {
    g_autoptr(LanError) error = nullptr;
    Net *copy = arena_own(test_arena(), lan_net_copy(net), (GDestroyNotify)lan_net_free);
    const char *before = written(net);
    mutator.builder = (Builder){copy, &error, NOWHERE};
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        change(&mutator);
        if (error) return nullptr;
        if (!g_str_equal(written(copy), before)) return try_parse(written(copy), nullptr, &error);
    }
    return nullptr;
}

const Net *mutant_of(const Net *net, uint64_t seed) {
    return changed(net, (Mutator){.random = scramble(seed, 3)}, mutate);
}

/* ---- Deep mutants ---- */

static const Expression *new_counter(Builder *builder, Block *block) {
    Element *counter = net_add_element(builder->net, ELEMENT_REGISTER, "deep_count", NOWHERE);
    counter->type = TYPE_INT;
    PUSH(builder->net->arena, counter->values, make_int(builder, 0));

    const Expression *count = make_read(builder, counter);
    PUSH(builder->net->arena, *block, (Statement){STATEMENT_ASSIGN, NOWHERE, count, plus_one(builder, count)});
    return count;
}

static const Expression *deep_condition(Mutator *mutator, Element *event) {
    Builder *builder = &mutator->builder;
    const Expression *depth = make_int(builder, mutator->depth);
    switch (below(mutator, 4)) {
    case 0: return make_binary(builder, OP_GREATER, make_clock(builder, OP_NOW), depth);
    case 1: return make_binary(builder, OP_AT_LEAST, new_counter(builder, &event->finish), depth);
    case 2:
        return make_binary(builder, OP_EQUAL,
                           make_operation(builder, OP_UNIFORM_INT, OPERANDS(make_int(builder, 1), depth), "deep"),
                           depth);
    default:
        return make_operation(builder, OP_BERNOULLI, OPERANDS(make_real(builder, 1 / (double)mutator->depth)), "deep");
    }
}

static void mutate_deeply(Mutator *mutator) {
    Builder *builder = &mutator->builder;
    Element *event = any(mutator, is_event);
    uint32_t place = below(mutator, event->finish.count + 1);
    bool is_delay = place == event->finish.count;
    const Expression *old = is_delay ? event->delay : event->finish.items[place].value;
    if (!old || old->type == TYPE_BOOL || old->traits & DRAWS ||
        (!is_delay && event->finish.items[place].kind > STATEMENT_OBSERVE))
        return;

    const Expression *new = make_if(builder, deep_condition(mutator, event), plus_one(builder, old), old);
    *(is_delay ? &event->delay : &event->finish.items[place].value) = new;
}

const Net *deep_mutant_of(const Net *net, uint64_t seed, int64_t depth) {
    return changed(net, (Mutator){.random = scramble(seed, 4), .depth = depth}, mutate_deeply);
}

/* ---- Harmless rewrites ---- */

static const char *renamed(const Mutator *mutator, const char *stream) {
    size_t length = strlen(mutator->old_name);
    bool is_own = g_str_has_prefix(stream, mutator->old_name) && (!stream[length] || stream[length] == '#');
    return is_own ? text("%s%s", mutator->new_name, stream + length) : stream;
}

static const Expression *rename_draw(void *context, const Expression *node) {
    if (!is_draw(node->op)) return node;

    Expression *draw = expression_clone(test_arena(), node);
    draw->stream = renamed(context, node->stream);
    return draw;
}

static void rename_element(Mutator *mutator, Element *element) {
    if (is_port(element)) return;

    mutator->old_name = element->name;
    mutator->new_name = element->name = text("renamed_%u_%u", element->id, below(mutator, 1000));
    EACH (event, mutator->builder.net->elements) {
        if (!is_event(event)) continue;

        map_element(&mutator->builder, event, rename_draw, mutator);
        if (event->weight) event->group = renamed(mutator, event->group);
        if (event->rate) event->rate_stream = renamed(mutator, event->rate_stream);
    }
}

static const Expression *restated_comparison(Mutator *mutator, const Expression *node) {
    static const Operator mirrored[] = {OP_EQUAL, OP_UNEQUAL, OP_GREATER, OP_AT_LEAST, OP_LESS, OP_AT_MOST};
    static const Operator opposed[] = {OP_UNEQUAL, OP_EQUAL, OP_AT_LEAST, OP_GREATER, OP_AT_MOST, OP_LESS};
    Builder *builder = &mutator->builder;
    const Expression *left = node->operands[0], *right = node->operands[1];
    bool is_strict = node->op == OP_GREATER && left->type == TYPE_INT && is_constant(right);
    if (is_strict && below(mutator, 2)) return make_binary(builder, OP_AT_LEAST, left, plus_one(builder, right));
    if (left->type == TYPE_REAL || below(mutator, 2))
        return make_binary(builder, mirrored[node->op - OP_EQUAL], right, left);
    return make_unary(builder, OP_NOT, make_binary(builder, opposed[node->op - OP_EQUAL], left, right));
}

static const Expression *restate_node(void *context, const Expression *node) {
    Mutator *mutator = context;
    Builder *builder = &mutator->builder;
    const Expression *const *operands = node->operands;
    bool commutes = node->op == OP_ADD || node->op == OP_MULTIPLY ||
                    ((node->op == OP_MIN || node->op == OP_MAX) && node->type != TYPE_REAL);
    bool is_logic = node->op == OP_AND || node->op == OP_OR,
         can_be_restated = commutes || is_logic || is_comparison(node->op) || node->op == OP_IF;
    if (!can_be_restated || node->traits & DRAWS || mutator->countdown--) return node;

    if (is_comparison(node->op)) return restated_comparison(mutator, node);
    if (node->op == OP_IF) return make_if(builder, make_unary(builder, OP_NOT, operands[0]), operands[2], operands[1]);
    if (commutes) return make_binary(builder, node->op, operands[1], operands[0]);
    return make_unary(builder, OP_NOT,
                      make_binary(builder, node->op == OP_AND ? OP_OR : OP_AND,
                                  make_unary(builder, OP_NOT, operands[0]), make_unary(builder, OP_NOT, operands[1])));
}

typedef struct {
    const Statement *writer;
    bool is_entangled;
} Entanglement;

static void note_shared(void *context, const Effect *effect) {
    Entanglement *entanglement = context;
    Effect written = effect_of_node(entanglement->writer->target);
    entanglement->is_entangled |=
        effect->subject == OF_STREAM || (effect->subject == written.subject && effect->element == written.element &&
                                         effect->attribute == written.attribute);
}

static void swap_statements(Mutator *mutator, Block block) {
    if (block.count < 2) return;

    Statement *pair = &block.items[below(mutator, block.count - 1)];
    bool is_entangled = pair[0].kind != STATEMENT_ASSIGN || pair[1].kind != STATEMENT_ASSIGN;
    for (int i = 0; i < 2 && !is_entangled; i++) {
        Entanglement entanglement = {&pair[i]};
        visit_statement_effects(&pair[!i], (EffectVisitor){note_shared, &entanglement, .enters_gates = true});
        is_entangled = entanglement.is_entangled;
    }
    if (is_entangled) return;

    Statement first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* Of neighbours. */
static bool cannot_tie(const Element *first, const Element *second) {
    if (!is_event(first) || !is_event(second) || event_priority(first) != event_priority(second)) return true;
    return first->kind == ELEMENT_TRANSITION && second->kind == ELEMENT_TRANSITION &&
           is_timed_transition(first) != is_timed_transition(second);
}

static void rewrite_harmlessly(Mutator *mutator) {
    Net *net = mutator->builder.net;
    Element *element = net->elements.items[below(mutator, net->elements.count)], *event = any(mutator, is_event);
    Element *next = net->elements.items[MIN(element->id + 1, net->elements.count - 1)];
    switch (below(mutator, 16)) {
    case 0: rename_element(mutator, element); break;
    case 1:
        EACH (each, net->elements) rename_element(mutator, each);
        break;
    case 2:
        if (cannot_tie(element, next)) swap_order(net, element, next);
        break;
    case 3:
    case 4:
    case 5:
    case 6: swap_statements(mutator, event->finish); break;
    default: mutator->countdown = (int)below(mutator, 3); map_element(&mutator->builder, event, restate_node, mutator);
    }
}

const Net *harmless_rewrite_of(const Net *net, uint64_t seed) {
    for (uint64_t turn = 0; net && turn <= seed % 3; turn++)
        net = changed(net, (Mutator){.random = scramble(seed, 5 + turn)}, rewrite_harmlessly);
    return net;
}
