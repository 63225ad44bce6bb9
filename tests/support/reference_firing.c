/* When an event is enabled, and what its firing does. */
#include "tests/support/reference_state.h"

static bool is_picked(const Move *move, const Element *holder, uint32_t index) {
    EACH (pick, move->picks)
        if (pick.holder == holder && pick.index == index) return true;
    return false;
}

static bool are_equal(Value a, Value b, Type type) {
    return type == TYPE_REAL ? a.real == b.real : a.integer == b.integer;
}

static int64_t arc_count(Reference *run, Arc arc, Token token) {
    int64_t count = arc.count ? reference_value(run, arc.count, token).integer : 1;
    require(run, count >= 0, FAULT_ARC);
    return count;
}

static bool is_less(Value a, Value b, Type type) {
    if (type != TYPE_REAL) return a.integer < b.integer;
    return a.real < b.real || (isnan(b.real) && !isnan(a.real));
}

static void add_pick(Reference *run, Move *move, const Element *holder, uint32_t index) {
    PUSH(run->arena, move->picks, (Pick){holder, index});
    if (!move->token) move->token = state_of(run, holder)->tokens.items[index].token;
}

/* Picks the first token with the least key among those that will do. */
static bool pick_by_key(Reference *run, Move *move, Arc arc) {
    const Expression *key = arc.where->operands[1];
    Line line = state_of(run, arc.position)->tokens;
    uint32_t best = line.count;
    Value least = {};
    for (uint32_t i = 0; i < line.count; i++) {
        if (!holds(run, arc.where, line.items[i].token)) continue;
        Value value = reference_value(run, key, line.items[i].token);
        if (best < line.count && !is_less(value, least, key->type)) continue;
        best = i;
        least = value;
    }

    if (best < line.count) add_pick(run, move, arc.position, best);
    return best < line.count;
}

/* Picks the first tokens of the arc's position that are still free and will do. */
static bool pick_along(Reference *run, Move *move, Arc arc, int64_t count) {
    if (arc.where && arc.where->op == OP_RANKED) return pick_by_key(run, move, arc);

    const Attribute *match = move->token ? move->event->match : nullptr;
    Line line = state_of(run, arc.position)->tokens;
    for (uint32_t i = 0; i < line.count && count > 0; i++) {
        Token candidate = line.items[i].token;
        if (is_picked(move, arc.position, i) || !holds(run, arc.where, candidate)) continue;
        if (match && !are_equal(candidate[match->index], move->token[match->index], match->type)) continue;

        add_pick(run, move, arc.position, i);
        count--;
    }
    return count == 0;
}

static bool pick_partners(Reference *run, Move *move) {
    Arcs from = move->event->from;
    Line leaders = state_of(run, from.items[0].position)->tokens;
    for (uint32_t i = 0; i < leaders.count; i++) {
        move->token = leaders.items[i].token;
        move->picks.count = 0;
        PUSH(run->arena, move->picks, (Pick){from.items[0].position, i});

        uint32_t partnered = 1;
        while (partnered < from.count && pick_along(run, move, from.items[partnered], 1)) partnered++;
        if (partnered == from.count) return true;
    }
    return false;
}

/* By the arcs whose count is a constant. */
static bool lacks_tokens(const Reference *run, Arcs from) {
    EACH (arc, from) {
        int64_t left = tokens_in(run, arc.position);
        EACH (other, from)
            if (other.position == arc.position && (!other.count || is_constant(other.count)))
                left -= other.count ? other.count->value.integer : 1;
        if (left < 0) return true;
    }
    return false;
}

static bool pick_inputs(Reference *run, Move *move) {
    if (lacks_tokens(run, move->event->from)) return false;
    if (move->event->match) return pick_partners(run, move);

    EACH (arc, move->event->from) {
        Line line = state_of(run, arc.position)->tokens;
        Token would_work = move->token;
        if (!would_work) would_work = line.count ? line.items[0].token : blank_token(run);
        if (!pick_along(run, move, arc, arc_count(run, arc, would_work))) return false;
    }
    if (!move->token) move->token = blank_token(run);
    return true;
}

static bool pick_leaver(Reference *run, Move *move) {
    Arc inside = {.position = (Element *)move->event, .where = move->event->until};
    Move search = {.event = move->event};
    if (!pick_along(run, &search, inside, 1)) return false;

    move->token = search.token;
    move->picks = search.picks;
    return true;
}

static bool finds_room(Reference *run, Move *move) {
    Arcs to = move->event->to;
    move->copies = NEW_ARRAY(run->arena, int64_t, to.count);
    for (uint32_t i = 0; i < to.count; i++)
        if (!is_late(&to.items[i])) move->copies[i] = arc_count(run, to.items[i], move->token);

    EACH (arc, to) {
        int64_t afterwards = tokens_in(run, arc.position);
        EACH (pick, move->picks) afterwards -= pick.holder == arc.position;
        for (uint32_t i = 0; i < to.count; i++)
            afterwards += to.items[i].position == arc.position ? move->copies[i] : 0;
        if (afterwards > element_capacity(arc.position)) return false;
    }
    return true;
}

bool reference_enabled(Reference *run, const Element *event, Phase phase, Move *move) {
    *move = (Move){.event = event, .phase = phase};
    run->move = move;
    if (phase == PHASE_FINISH) return pick_leaver(run, move) && finds_room(run, move);

    if (phase == PHASE_START && tokens_in(run, event) >= element_capacity(event)) return false;
    if (!pick_inputs(run, move) || !holds(run, event->condition, move->token)) return false;
    if (phase == PHASE_FIRE && !finds_room(run, move)) return false;

    if (event->weight) {
        move->weight = real_value(run, event->weight, move->token);
        require(run, move->weight >= 0 && move->weight < 1e300, FAULT_WEIGHT);
        return move->weight > 0;
    }
    if (event->rate) {
        move->rate = real_value(run, event->rate, move->token);
        require(run, move->rate >= 0, FAULT_RATE);
        return move->rate > 0;
    }
    return true;
}

static const char *cell_text(Reference *run, Value value, Type type) {
    if (type == TYPE_REAL && value.real == -INFINITY) return "-1e999";
    return arena_join(run->arena, "", value_numeral(value, type, run->net->resolution).text);
}

void reference_report(Reference *run, const Channel *channel, const Value *values) {
    if (channel->dropped) return;
    bool is_output = channel->kind == LAN_CHANNEL_OUTPUT;
    g_string_append_printf(run->entries, "%s,%s,%s", time_numeral(run->now, run->net->resolution).text, channel->name,
                           is_output ? "" : cell_text(run, *values, channel->type));
    EACH (attribute, run->net->attributes)
        if (!attribute->is_hidden)
            g_string_append_printf(run->entries, ",%s",
                                   is_output ? cell_text(run, values[attribute->index], attribute->type) : "");
    g_string_append_c(run->entries, '\n');
}

/* Firings and the turns of loops share one limit. */
static void count_work(Reference *run, Fault fault) {
    run->work_in_instant++;
    require(run, !run->options.max_firings || run->work_in_instant <= run->options.max_firings, fault);
}

static void execute(Reference *run, Block block, Token token) {
    EACH_AT (statement, block) {
        const Expression *target = statement->target;
        int64_t index =
            target && target->op == OP_CELL ? reference_kept_value(run, target->operands[0], token).integer : 0;
        bool stores = statement->kind == STATEMENT_ASSIGN || statement->kind == STATEMENT_LET;
        Value value = (stores ? reference_kept_value : reference_value)(run, statement->value, token);
        switch (statement->kind) {
        case STATEMENT_ASSIGN:
        case STATEMENT_LET: *reference_variable(run, target, index, token) = value; break;
        case STATEMENT_OBSERVE: reference_report(run, statement->channel, &value); break;
        case STATEMENT_IF: execute(run, value.integer ? statement->body : statement->otherwise, token); break;
        case STATEMENT_WHILE:
            for (; value.integer; value = reference_value(run, statement->value, token)) {
                count_work(run, FAULT_LOOP);
                execute(run, statement->body, token);
            }
            break;
        case STATEMENT_FOR:
            for (Value last = reference_value(run, statement->last, token); value.integer <= last.integer;
                 value.integer++) {
                count_work(run, FAULT_LOOP);
                *reference_variable(run, target, index, token) = value;
                execute(run, statement->body, token);
            }
        }
    }
}

static bool goes_before(const Element *position, Value key, Value other) {
    return position->key ? is_less(key, other, position->key->type) : position->lifo;
}

void reference_put(Reference *run, const Element *position, Token token) {
    if (position->port == PORT_OUTPUT) {
        if (position->channel) reference_report(run, position->channel, token);
        return;
    }

    Held held = {.token = token};
    if (position->key) held.key = reference_value(run, position->key, token);
    Line *line = &state_of(run, position)->tokens;
    PUSH(run->arena, *line, held);
    for (uint32_t i = line->count - 1; i > 0 && goes_before(position, held.key, line->items[i - 1].key); i--) {
        line->items[i] = line->items[i - 1];
        line->items[i - 1] = held;
    }
}

void reference_stay(Reference *run, const Element *activity, Token token) {
    Held held = {.token = token, .due = reference_due(run, activity->delay, token)};
    PUSH(run->arena, state_of(run, activity)->staying, held);
}

static void take_picks(Reference *run, const Move *move) {
    for (uint32_t i = 0; i < move->picks.count; i++) {
        Pick pick = move->picks.items[i];
        uint32_t gone_ahead = 0;
        for (uint32_t j = 0; j < i; j++)
            gone_ahead += move->picks.items[j].holder == pick.holder && move->picks.items[j].index < pick.index;
        take_out(&state_of(run, pick.holder)->tokens, pick.index - gone_ahead);
    }
}

void reference_fire(Reference *run, const Move *move) {
    const Element *event = move->event;
    run->move = move;
    run->result.firings++;
    count_work(run, FAULT_ENDLESS);
    if (reference_disturbs_flows(run, move)) reference_flow(run);

    Token token = arena_duplicate(run->arena, move->token, (run->net->attributes.count + 1) * sizeof(Value));
    execute(run, move->phase == PHASE_START ? event->start : event->finish, token);

    Arcs to = move->phase == PHASE_START ? (Arcs){} : event->to;
    for (uint32_t i = 0; i < to.count; i++)
        if (is_late(&to.items[i])) move->copies[i] = arc_count(run, to.items[i], token);
    if (move->phase == PHASE_START) reference_stay(run, event, token);

    take_picks(run, move);
    for (uint32_t i = 0; i < to.count; i++)
        for (int64_t copy = 0; copy < move->copies[i]; copy++) reference_put(run, to.items[i].position, token);
    state_of(run, event)->has_timer = false;
}
