/* Events that can never fire. */
#include "analyzer/findings/findings.h"
#include "analyzer/linear/bounds.h"
#include "model/inspect.h"
#include "model/walk.h"

static constexpr double CHECK_BUDGET = 2e8;

static const Expression *fixed_value(void *context, const Expression *node) {
    const Checker *checker = context;
    if (node->op == OP_REGISTER && !use_count(checker->uses, node->element, USE_WRITES))
        return node->element->values.items[0];
    if (node->op == OP_AND && (is_integer(node->operands[0], false) || is_integer(node->operands[1], false)))
        return node->operands[!is_integer(node->operands[0], false)];
    return node;
}

static bool is_always_zero(Checker *checker, Builder *builder, const Expression *expression) {
    while (expression && expression->op == OP_GATE) expression = expression->element->condition;
    expression = map_expression(builder, expression, fixed_value, checker);
    return expression && is_constant(expression) && expression_mean(expression, checker->net->resolution) == 0;
}

/* The reason, and on a second line the fix; or null. */
static const char *why_switched_off(Checker *checker, Builder *builder, const Element *event) {
    if (is_always_zero(checker, builder, event->condition))
        return "its condition is always false\ncorrect the condition, or assign the register that it reads";
    if (is_always_zero(checker, builder, event->weight) || is_always_zero(checker, builder, event->rate))
        return "its weight or rate is always 0\ngive it a positive one";
    return element_capacity(event) ? nullptr : "it has no servers\ngive it at least one";
}

static const char *why_starved(Checker *checker, const Incidence *incidence, Bounds *bounds, const Move *move) {
    const int64_t *limits = place_bounds(bounds);
    EACH (need, move->needs) {
        const char *name = incidence->places.items[need.index]->name;
        if (!limits[need.index])
            return arena_printf(checker->arena,
                                "`%s` never holds a token\ngive it `initial` tokens, or an event that puts some there",
                                name);
        if (limits[need.index] < need.value)
            return arena_printf(checker->arena,
                                "it takes %" G_GINT64_FORMAT " from `%s`, which never holds more than %" G_GINT64_FORMAT
                                "\ntake fewer, or provide more",
                                need.value, name, limits[need.index]);
    }
    EACH (change, move->effect)
        if (change.value > incidence->capacities[change.index])
            return arena_printf(checker->arena, "it puts more into `%s` than that can hold\nraise the capacity",
                                incidence->places.items[change.index]->name);
    return "the positions that it takes from never have enough tokens at the same time\nthe analysis of invariants "
           "shows what ties them together";
}

void find_dead_events(Checker *checker) {
    Arena *scratch = arena_new();
    LanError *error = nullptr;
    Builder builder = {arena_own(scratch, net_new(), (GDestroyNotify)lan_net_free), &error, NOWHERE};
    builder.net->resolution = checker->net->resolution;
    const Incidence *incidence = incidence_new(checker->net, scratch);
    Bounds *bounds = bounds_new(incidence, CHECK_BUDGET, scratch);
    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        const Move *move = &incidence->moves.items[index];
        const Element *event = move->phase.event;
        /* An activity that only holds its initial tokens is meant never to start. */
        if (!event || checker->dead[event->id] || (move->phase.start && marking_size(&event->initial))) continue;
        const char *reason = takes_tokens(move->phase) ? why_switched_off(checker, &builder, event) : nullptr;
        if (!reason && move_is_dead(bounds, index)) reason = why_starved(checker, incidence, bounds, move);
        if (!reason) continue;

        checker->dead[event->id] = true;
        const char *verb = event->kind == ELEMENT_TRANSITION ? "fire" : phase_suffix(move->phase) + 1;
        report_finding(checker, LAN_FAULT, event->location, "%s `%s` can never %s: %s", element_keyword(event),
                       event->name, verb, reason);
    }
    lan_error_free(error);
    arena_release(scratch);
}
