/* Takes out of a place/transition net all that the level `traces` ignores, and marks it as untimed.
 *
 * Delays, attributes, registers and the order of tokens go. A weight or a rate matters only in whether it is above
 * zero, which becomes part of the condition. Priorities keep their order. So that other formats can hold the result,
 * the transitions of the lowest priority get the rate 1, and the others the weight 1.
 *
 * The firing sequences stay, and so does divergence. */
#include "engine/states/space.h"
#include "model/walk.h"
#include "transforms/rules/rules.h"
#include "transforms/rules/traces/token_vectors.h"

static int64_t least_tokens(const Element *event, const Expression *node) {
    int64_t least = 0;
    EACH (arc, event->from)
        if (node->op == OP_COUNT && arc.position == node->element && is_constant(arc.count))
            least = arc.count->value.integer;
    return least;
}

/* While the event has its tokens. */
static bool is_positive(const Element *event, const Expression *node) {
    const Expression *const *operands = node->operands;
    switch (node->op) {
    case OP_CONSTANT: return value_as_real(node->value, node->type, DEFAULT_RESOLUTION) > 1e-30;
    case OP_COUNT: return least_tokens(event, node) > 0;
    case OP_TO_REAL: return is_positive(event, operands[0]);
    case OP_QUOTIENT:
        return is_constant(operands[1]) && is_positive(event, operands[1]) &&
               least_tokens(event, operands[0]) >= operands[1]->value.integer;
    case OP_MAX: return is_positive(event, operands[0]) || is_positive(event, operands[1]);
    case OP_ADD:
    case OP_MULTIPLY:
    case OP_MIN: return is_positive(event, operands[0]) && is_positive(event, operands[1]);
    default: return false;
    }
}

static void require(Builder *builder, Element *event, const Expression *test) {
    if (!test) return;
    event->condition = event->condition ? make_binary(builder, OP_AND, event->condition, test) : test;
}

static void check_channel_value(Rewrite *rewrite, const Expression *value) {
    if (value && !reads_only_counts(value))
        fail(&rewrite->error, value->location,
             "at the level `traces`, a channel may read only counts of tokens\nleave it out with the option `keep`");
}

/* The filter leaves in a branch or a loop only what observes. */
static bool check_observation(void *context, Statement *statement) {
    Rewrite *rewrite = context;
    if (statement->body.count + statement->otherwise.count)
        fail(&rewrite->error, statement->location,
             "at the level `traces`, observations cannot stand in a branch or a loop");
    if (statement->channel) check_channel_value(rewrite, statement->value);
    return statement->channel;
}

static void check_observations(Rewrite *rewrite, Block block) {
    if (!block.count) return;

    Block copy = copy_block(rewrite->scratch, block);
    filter_block(&copy, check_observation, rewrite);
}

/* Asked before anything changes, so that a refusal leaves a valid net. */
static bool has_plain_channels(Rewrite *rewrite) {
    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    for (uint32_t i = events.count; i-- > 0;) {
        check_observations(rewrite, events.items[i]->start);
        check_observations(rewrite, events.items[i]->finish);
    }

    EACH (channel, rewrite->net->channels) check_channel_value(rewrite, channel->watched);
    return !rewrite->error;
}

static bool is_observation([[maybe_unused]] void *context, Statement *statement) { return statement->channel; }

static void untime_event(Rewrite *rewrite, Element *event, int64_t level, const Expression *one) {
    Builder *builder = &rewrite->builder;
    const Expression *intensity = event->rate ? event->rate : event->weight;
    if (intensity && intensity->op == OP_TO_REAL) intensity = intensity->operands[0];
    EACH_AT (arc, event->from) require(builder, event, g_steal_pointer(&arc->where));
    if (intensity && !is_positive(event, intensity))
        require(builder, event, make_binary(builder, OP_GREATER, intensity, make_int(builder, 0)));

    filter_block(&event->start, is_observation, nullptr);
    filter_block(&event->finish, is_observation, nullptr);

    bool transition = event->kind == ELEMENT_TRANSITION;
    event->delay = event->pause = nullptr;
    event->priority = level ? make_int(builder, level) : nullptr;
    event->rate = transition && !level ? one : nullptr;
    event->weight = transition && level ? one : nullptr;
    event->rate_stream = default_stream(rewrite->net->arena, event, 1);
    event->group = "immediate";
}

static void untime_events(Rewrite *rewrite) {
    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    const Expression *one = make_real(&rewrite->builder, 1);
    int64_t lowest = events.count ? event_priority(LAST(events)) : 0, level = 0, reached = lowest;
    for (uint32_t i = events.count; i-- > 0;) {
        int64_t priority = priority_without_time(events.items[i], lowest);
        level += priority > reached;
        reached = MAX(reached, priority);
        untime_event(rewrite, events.items[i], priority == lowest ? 0 : level, one);
    }
}

static void untime_position(Element *position) {
    position->lifo = false;
    position->key = nullptr;
}

bool forget_timing(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Net *net = rewrite->net;
    if (rewrite->untimed) return decline(rewrite, "the net has no timing left");
    if (!is_place_transition_net(net, &rewrite->error) || !has_plain_channels(rewrite)) return false;

    bool was_timed = !net->untimed;
    net->untimed = rewrite->untimed = true;
    net->attributes.count = net->externals.count = net->assumptions.count = 0;
    net->step = 0;
    net->resolution = DEFAULT_RESOLUTION;

    untime_events(rewrite);
    rewrite->roomy_places.count = 0; /* they stay queues: merged with another, one may hold more */
    EACH_PRESENT (element, net) {
        bool needs_values = element->kind == ELEMENT_GATE && !reads_only_counts(element->condition);
        if (element->kind == ELEMENT_REGISTER || needs_values) net_remove_element(net, element);
        if (is_position(element)) untime_position(element);
        if (element->initial.tokens.count)
            element->initial = (Marking){make_int(&rewrite->builder, element->initial.tokens.count)};
        uses_update(rewrite->uses, element);
    }

    rewrite_refresh(rewrite);
    return was_timed || decline(rewrite, "the net has no timing left");
}
