#include "engine/markov/form.h"

#include "model/walk.h"

Statement observation_of(Builder *builder, Channel *channel) {
    return (Statement){
        STATEMENT_OBSERVE, builder->at,
        .value = make_constant(builder, channel->type, channel->type == TYPE_REAL ? (Value){.real = 1} : (Value){1}),
        .channel = channel};
}

Statement for_each_token(Builder *builder, const Arc *arc, Statement entry) {
    Arena *arena = builder->net->arena;
    if (is_integer(arc->count, 1)) return entry;

    const Local *turn = arena_duplicate(arena, &(Local){"turn", TYPE_INT}, sizeof(Local));
    Statement loop = {STATEMENT_FOR, builder->at, make_local(builder, turn), make_int(builder, 1), arc->count};
    PUSH(arena, loop.body, entry);
    return loop;
}

static Statement entries_for(Builder *builder, const Arc *arc) {
    return for_each_token(builder, arc, observation_of(builder, arc->position->channel));
}

static bool is_output(const Element *position) { return position->port == PORT_OUTPUT; }

static void observe_outputs(Builder *builder, Element *event) {
    Arena *arena = builder->net->arena;
    Block block = {};
    Arcs others = {};
    EACH_AT (arc, event->to)
        if (is_output(arc->position) && !is_late(arc)) PUSH(arena, block, entries_for(builder, arc));
    EACH (statement, event->finish) PUSH(arena, block, statement);
    EACH_AT (arc, event->to) {
        if (!is_output(arc->position)) PUSH(arena, others, *arc);
        else if (is_late(arc)) PUSH(arena, block, entries_for(builder, arc));
    }

    event->finish = block;
    event->to = others;
}

const Expression *as_discrete_draw(Builder *builder, const Expression *node) {
    if (node->op < OP_LESS || node->op > OP_AT_LEAST) return node;

    bool is_first = node->operands[0]->op == OP_UNIFORM;
    const Expression *draw = node->operands[!is_first], *bound = node->operands[is_first];
    if (draw->op != OP_UNIFORM || !is_constant(draw->operands[0]) || !is_constant(draw->operands[1])) return node;

    const Expression *low = draw->operands[0], *high = draw->operands[1];
    if (!(low->value.real < high->value.real)) return node;

    bool is_below = (node->op == OP_LESS || node->op == OP_AT_MOST) == is_first;
    const Expression *part = make_binary(builder, OP_SUBTRACT, is_below ? bound : high, is_below ? low : bound);
    const Expression *share = make_binary(builder, OP_DIVIDE, part, make_binary(builder, OP_SUBTRACT, high, low));
    const Expression *chance =
        make_binary(builder, OP_MIN, make_binary(builder, OP_MAX, share, make_real(builder, 0)), make_real(builder, 1));
    return make_operation(builder, OP_BERNOULLI, OPERANDS(chance), draw->stream);
}

static const Expression *map_to_discrete_draw(void *builder, const Expression *node) {
    return as_discrete_draw(builder, node);
}

void put_in_markov_form(Net *net, LanError **error) {
    Builder builder = {net, error, net->location};
    map_net(&builder, map_to_discrete_draw, &builder);
    EACH (channel, net->channels) {
        if (channel->kind != LAN_CHANNEL_OUTPUT) continue;
        channel->kind = LAN_CHANNEL_OBSERVE;
        channel->type = TYPE_INT;
    }

    EACH (event, net->elements)
        if (is_event(event)) observe_outputs(&builder, event);
    EACH (position, net->elements) {
        if (!is_position(position) || !is_output(position)) continue;
        position->port = PORT_NONE;
        position->channel = nullptr;
    }
}
