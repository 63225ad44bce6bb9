/* What keeps an event from firing, in words. It goes through the clauses as the firing rule does, but decides nothing.
 */
#include "engine/debug/stepper.h"
#include "model/formats/lan/printer.h"
#include "model/inspect.h"
#include "model/walk.h"

#include <inttypes.h>

typedef struct {
    const LanStepper *stepper;
    const Element *event;
    const Value *token; /* the working one */
    Printer printer;
    const Expression *sought; /* what a search looks for */
    Value partner;
    bool found;
} Inquiry;

static void say(Inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(Inquiry *inquiry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(inquiry->printer.out, format, arguments);
    va_end(arguments);
}

static int64_t count_in(const Inquiry *inquiry, const Element *holder) {
    return lan_stepper_count(inquiry->stepper, holder->id);
}

static void say_value(void *context, const Expression *node) {
    Inquiry *inquiry = context;
    Value value;
    if (node->op >= OP_IF || node->op == OP_GATE || is_constant(node) ||
        !evaluate_now(inquiry->stepper, node, inquiry->token, &value))
        return;
    say(inquiry, "; ");
    print_expression(&inquiry->printer, node);
    say(inquiry, " is %s",
        node->type == TYPE_BOOL ? value.integer ? "true" : "false"
                                : value_numeral(value, node->type, inquiry->stepper->net->resolution).text);
}

/* Says so if the clause is zero or false, with the values that it reads. */
static void check_clause(Inquiry *inquiry, const char *keyword, const Expression *clause) {
    Expressions parts = {0};
    collect_conjuncts(inquiry->printer.arena, clause, &parts);
    EACH (part, parts) {
        Value value;
        bool known = evaluate_now(inquiry->stepper, part, inquiry->token, &value);
        if (known && value_as_real(value, part->type, DEFAULT_RESOLUTION) != 0) continue;
        say(inquiry, "`%s ", keyword);
        print_expression(&inquiry->printer, part);
        say(inquiry, "` %s",
            !known                    ? "cannot be worked out here"
            : part->type == TYPE_BOOL ? "does not hold"
                                      : "is zero");
        visit_nodes_and_gates(part, say_value, inquiry);
        say(inquiry, "\n");
        return;
    }
}

static int64_t tokens_moved(const Inquiry *inquiry, Arcs arcs, const Element *position) {
    int64_t tokens = 0;
    Value count;
    EACH (arc, arcs)
        if (arc.position == position && evaluate_now(inquiry->stepper, arc.count, inquiry->token, &count))
            tokens = clamped_sum(tokens, count.integer);
    return tokens;
}

static bool try_token(void *context, const Holding *holding G_GNUC_UNUSED, const Value *values,
                      const Value *order G_GNUC_UNUSED) {
    Inquiry *inquiry = context;
    Value passes;
    inquiry->found = !evaluate_now(inquiry->stepper, inquiry->sought, values, &passes) || passes.integer;
    if (inquiry->found) inquiry->token = values;
    return !inquiry->found;
}

/* Makes the first token that passes the working one. */
static bool search(Inquiry *inquiry, const Element *holder, const char *keyword, const Expression *condition) {
    inquiry->sought = condition;
    inquiry->found = false;
    if (first_token(inquiry->stepper, holder))
        visit_tokens(inquiry->stepper->machine, inquiry->stepper->holdings[holder->id], try_token, inquiry);
    else try_token(inquiry, NULL, NULL, NULL);
    if (inquiry->found) return true;
    say(inquiry, "no token of `%s` passes `%s ", holder->name, keyword);
    print_expression(&inquiry->printer, condition);
    say(inquiry, "`\n");
    return false;
}

static bool is_partner(void *context, const Holding *holding G_GNUC_UNUSED, const Value *values,
                       const Value *order G_GNUC_UNUSED) {
    Inquiry *inquiry = context;
    const Attribute *match = inquiry->event->match;
    inquiry->found = match->type == TYPE_REAL ? same_real(values[match->index].real, inquiry->partner.real)
                                              : values[match->index].bits == inquiry->partner.bits;
    return !inquiry->found;
}

static bool try_partners(void *context, const Holding *holding G_GNUC_UNUSED, const Value *values,
                         const Value *order G_GNUC_UNUSED) {
    Inquiry *inquiry = context;
    inquiry->partner = values[inquiry->event->match->index];
    inquiry->token = values;
    inquiry->found = true;
    EACH (arc, inquiry->event->from)
        if (inquiry->found)
            visit_tokens(inquiry->stepper->machine, inquiry->stepper->holdings[arc.position->id], is_partner, inquiry);
    return !inquiry->found;
}

/* Returns whether there is a working token. */
static bool check_tokens(Inquiry *inquiry) {
    const Element *event = inquiry->event;
    size_t said = inquiry->printer.out->len;
    inquiry->token = event->from.count ? first_token(inquiry->stepper, event->from.items[0].position) : NULL;
    EACH (arc, event->from) {
        int64_t needed = tokens_moved(inquiry, event->from, arc.position), held = count_in(inquiry, arc.position);
        if (!held && needed == 1) say(inquiry, "`%s` is empty\n", arc.position->name);
        else if (held < needed)
            say(inquiry, "`%s` has %" PRId64 " of the %" PRId64 " tokens that it needs\n", arc.position->name, held,
                needed);
    }
    for (uint32_t i = event->from.count; i-- > 0 && inquiry->printer.out->len == said;) {
        inquiry->token = first_token(inquiry->stepper, event->from.items[i].position);
        if (event->from.items[i].where)
            search(inquiry, event->from.items[i].position, "where", event->from.items[i].where);
    }
    if (inquiry->printer.out->len == said && event->match &&
        visit_tokens(inquiry->stepper->machine, inquiry->stepper->holdings[event->from.items[0].position->id],
                     try_partners, inquiry))
        say(inquiry, "no tokens of its positions have the same `%s`\n", event->match->name);
    return inquiry->printer.out->len == said;
}

static void check_room(Inquiry *inquiry) {
    const Element *event = inquiry->event;
    EACH (arc, event->to) {
        int64_t gain = tokens_moved(inquiry, event->to, arc.position) -
                       (event->kind == ELEMENT_TRANSITION ? tokens_moved(inquiry, event->from, arc.position) : 0);
        if (gain > element_capacity(arc.position) - count_in(inquiry, arc.position))
            say(inquiry, "`%s` has no room: it holds %" PRId64 " of %" PRId64 "\n", arc.position->name,
                count_in(inquiry, arc.position), element_capacity(arc.position));
    }
}

static void say_due(Inquiry *inquiry, const char *words) {
    say(inquiry, "%s %s\n", words,
        time_numeral(timer_due(inquiry->stepper, inquiry->event), inquiry->stepper->net->resolution).text);
}

static void explain_taking(Inquiry *inquiry) {
    const Element *event = inquiry->event;
    size_t said = inquiry->printer.out->len;
    if (event->capacity && count_in(inquiry, event) >= element_capacity(event))
        say(inquiry, "no server is free, of %" PRId64 "\n", element_capacity(event));
    if (check_tokens(inquiry)) {
        check_clause(inquiry, "when", event->condition);
        check_clause(inquiry, "weight", event->weight);
        check_clause(inquiry, "rate", event->rate);
    }
    if (event->kind == ELEMENT_TRANSITION) check_room(inquiry);
    if (inquiry->printer.out->len > said) return;
    if (is_timed_transition(event) && timer_due(inquiry->stepper, event) != NEVER)
        say_due(inquiry, "it is enabled, and its timer runs until");
    else
        say(inquiry, "it is enabled, and waits for %s\n",
            is_timed_transition(event) ? "its timer to start" : "its turn in this instant");
}

static void explain_finish(Inquiry *inquiry) {
    const Element *activity = inquiry->event;
    size_t said = inquiry->printer.out->len;
    inquiry->token = first_token(inquiry->stepper, activity);
    if (!count_in(inquiry, activity)) say(inquiry, "no token is inside\n");
    else if (!inquiry->stepper->machine->words[inquiry->stepper->holdings[activity->id]->count].integer) {
        if (timer_due(inquiry->stepper, activity) == NEVER) say(inquiry, "it is paused\n");
        else say_due(inquiry, "no token is ripe before");
    } else if (!activity->until || search(inquiry, activity, "until", activity->until)) check_room(inquiry);
    if (inquiry->printer.out->len == said) say(inquiry, "it is enabled, and waits for its turn in this instant\n");
}

char *lan_stepper_why(const LanStepper *stepper, size_t element) {
    if (!stepper || element >= stepper->net->elements.count) return NULL;

    GString *text = g_string_new(NULL);
    Inquiry inquiry = {stepper, stepper->net->elements.items[element],
                       .printer = printer_for_showing(stepper->net, text)};
    bool activity = inquiry.event->kind == ELEMENT_ACTIVITY;
    printer_enter(&inquiry.printer, inquiry.event);
    say(&inquiry, "%s", activity ? "start: " : is_event(inquiry.event) ? "" : "it is no event");
    if (is_event(inquiry.event)) explain_taking(&inquiry);
    if (activity) say(&inquiry, "finish: "), explain_finish(&inquiry);
    printer_end(&inquiry.printer);
    return g_strchomp(g_string_free(text, false));
}
