/* Replaces an exponential `after`, or an exponential activity, by a `rate`.
 *
 * An exponential time has no memory, so it does not matter when its timer was started, dropped or paused. Of n stays
 * the first ends at n times the rate, and an activity that starts its tokens as soon as it can has as many as seizure.h
 * says. The transition takes the first tokens of its inputs, where the activity lets any of its stays end. That is the
 * same if there is one server, or if nobody tells the tokens apart. */
#include "transforms/rules/distribution/seizure.h"
#include "transforms/rules/rules.h"

typedef struct {
    double mean; /* NAN unless the delay is exponential with a constant mean */
    const char *stream;
} Exponential;

static double real_constant(const Expression *node) {
    return is_constant(node) && node->value.real > 0 ? node->value.real : NAN;
}

static Exponential as_exponential(const Expression *delay) {
    const Expression *const *operands = delay->operands;
    if (delay->op == OP_EXPONENTIAL) return (Exponential){real_constant(operands[0]), delay->stream};
    if (is_conversion(delay->op) || delay->op == OP_DURATION) return as_exponential(operands[0]);
    if (delay->op != OP_MULTIPLY && delay->op != OP_DIVIDE) return (Exponential){NAN};

    bool is_factor_first = delay->op == OP_MULTIPLY && is_constant(operands[0]);
    double factor = real_constant(operands[!is_factor_first]);
    Exponential scaled = as_exponential(operands[is_factor_first]);
    scaled.mean = delay->op == OP_MULTIPLY ? scaled.mean * factor : scaled.mean / factor;
    return scaled;
}

static bool can_be_transition(Rewrite *rewrite, Seizure seizure, const bool *is_anonymous) {
    const Element *activity = seizure.taker;
    if (activity_can_block(activity)) return decline(rewrite, "`%s` can block", activity->name);
    if (activity->start.count) return decline(rewrite, "`%s` has statements at its start", activity->name);
    if (!is_anonymous[activity->id] && activity->from.count && seizure.limit != 1)
        return decline(rewrite, "tokens that differ can overtake each other in `%s`", activity->name);

    LanWeights weights = lan_default_weights();
    return can_leave_in_inputs(rewrite, seizure, is_anonymous,
                               weights.elements[ELEMENT_ACTIVITY] - weights.elements[ELEMENT_TRANSITION]);
}

static void give_rate(Rewrite *rewrite, Element *event, const Expression *rate, const char *stream) {
    Builder *builder = &rewrite->builder;
    event->kind = ELEMENT_TRANSITION;
    event->rate = event->pause ? make_if(builder, event->pause, make_real(builder, 0), rate) : rate;
    event->rate_stream = stream;

    event->delay = event->pause = event->capacity = nullptr;
    event->initial = (Marking){};
    rewrite_changed(rewrite, event);
}

static void replace_delay(Rewrite *rewrite, Element *event, Exponential delay, const bool *is_anonymous) {
    Builder *builder = &rewrite->builder;
    bool is_activity = event->kind == ELEMENT_ACTIVITY;
    Seizure seizure = {event, event, element_capacity(event)};
    if (is_activity && !can_be_transition(rewrite, seizure, is_anonymous)) return;

    const Expression *rate = make_real(builder, 1 / delay.mean);
    if (is_activity) rate = make_binary(builder, OP_MULTIPLY, rate, count_in_service(rewrite, seizure));
    if (!suits_clock(rewrite, rate, 1) || !spend_allowance(rewrite)) return;

    if (is_activity) leave_in_inputs(rewrite, seizure);
    give_rate(rewrite, event, rate, delay.stream);
}

bool exponential_to_rate(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    const bool *is_anonymous = anonymous_holders(rewrite);
    decline(rewrite, "no delay is exponential with a constant mean");

    Elements events = net_events_in_order(rewrite->net, rewrite->scratch);
    EACH (event, events) {
        if (!event->delay) continue;

        Exponential delay = as_exponential(event->delay);
        if (isnormal(delay.mean)) replace_delay(rewrite, event, delay, is_anonymous);
    }
    return rewrite->touched.count;
}
