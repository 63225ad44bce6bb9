/* What keeps an event from firing, in words. The event's own test decides that, as an inquiry of the program. */
#include "analyzer/effects/effects.h"
#include "engine/backends/interpreter.h"
#include "engine/debug/stepper.h"
#include "model/formats/lan/printer.h"

#include <inttypes.h>

typedef struct {
    const LanStepper *stepper;
    Element *event;
    const Inquiry *inquiry;
    Printer printer;
} Answer;

static void say(Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(Answer *answer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(answer->printer.out, format, arguments);
    va_end(arguments);
}

static bool is_set(const Answer *answer, Word word) { return word && answer->stepper->machine->words[word].bits; }

static bool read_value(const Answer *answer, const Expression *node, Value *value) {
    const Value *words = answer->stepper->machine->words;
    if (node->op != OP_TAKEN) return evaluate_now(answer->stepper, node, words + answer->inquiry->token, value);

    *value = words[answer->inquiry->taken[arc_from(answer->event, node->element)] + node->attribute->index];
    return true;
}

static void say_value(void *context, const Effect *read) {
    Answer *answer = context;
    Value value;
    if (read->subject == OF_GATE || !read_value(answer, read->node, &value)) return;

    say(answer, "; ");
    print_expression(&answer->printer, read->node);
    say(answer, " is ");
    append_value(answer->printer.out, answer->stepper->net, value, read->node->type);
}

static void say_clause(Answer *answer, const Hindrance *hindrance) {
    say(answer, "`%s ", hindrance->keyword);
    print_expression(&answer->printer, hindrance->clause);
    say(answer, "`");
}

static void say_due(Answer *answer, const char *words) {
    say(answer, "%s %s", words,
        time_numeral(timer_due(answer->stepper, answer->event), answer->stepper->net->resolution).text);
}

static void say_why_none_is_ripe(Answer *answer) {
    if (!lan_stepper_count(answer->stepper, answer->event->id)) say(answer, "no token is inside");
    else if (is_set(answer, answer->inquiry->is_paused)) say(answer, "it is paused");
    else if (timer_due(answer->stepper, answer->event) == NEVER) say(answer, "what is inside never ripens");
    else say_due(answer, "no token is ripe before");
}

static void say_hindrance(Answer *answer, const Hindrance *hindrance) {
    const Element *holder = hindrance->holder;
    int64_t held = holder ? lan_stepper_count(answer->stepper, holder->id) : 0;
    int64_t needed = answer->stepper->machine->words[hindrance->needed].integer;
    const char *name = holder ? holder->name : "";

    switch (hindrance->kind) {
    case NO_SERVER: say(answer, "no server is free, of %" PRId64, held); break;
    case TOO_FEW_TOKENS:
        if (!held && needed == 1) say(answer, "`%s` is empty", name);
        else say(answer, "`%s` has %" PRId64 " of the %" PRId64 " tokens that it needs", name, held, needed);
        break;
    case NO_TOKEN_PASSES:
        say(answer, "no token of `%s` passes ", name);
        say_clause(answer, hindrance);
        break;
    case NO_PARTNERS: say(answer, "no tokens of its positions have the same `%s`", answer->event->match->name); break;
    case CLAUSE_IS_ZERO:
        say_clause(answer, hindrance);
        say(answer, hindrance->clause->type == TYPE_BOOL ? " does not hold" : " is zero");
        visit_expression_effects(hindrance->clause, (EffectVisitor){say_value, answer, .enters_gates = true});
        break;
    case NO_ROOM:
        say(answer, "`%s` has no room: it holds %" PRId64 " of %" PRId64, name, held, element_capacity(holder));
        break;
    case NO_RIPE_TOKEN: say_why_none_is_ripe(answer); break;
    }
    say(answer, "\n");
}

static void say_enabled(Answer *answer) {
    if (!is_timed_transition(answer->event)) say(answer, "it is enabled, and waits for its turn in this instant");
    else if (!is_set(answer, answer->inquiry->has_timer))
        say(answer, "it is enabled, and waits for its timer to start");
    else if (timer_due(answer->stepper, answer->event) == NEVER) say(answer, "it is enabled, but its timer never ends");
    else say_due(answer, "it is enabled, and its timer runs until");
    say(answer, "\n");
}

static void explain(Answer *answer, Phase phase) {
    Machine *machine = answer->stepper->machine;
    const Inquiry *inquiry = &answer->stepper->program->inquiries[2 * phase.event->id + phase.start];
    Value *words = machine->words;
    words[inquiry->faulted].integer = false;
    EACH (hindrance, inquiry->hindrances) words[hindrance.found].integer = false;
    interpret_routine(machine, ROUTINE_SHARED, inquiry->routine);

    size_t said = answer->printer.out->len;
    answer->inquiry = inquiry;
    EACH_AT (hindrance, inquiry->hindrances)
        if (words[hindrance->found].integer) say_hindrance(answer, hindrance);
    if (words[inquiry->faulted].integer) say(answer, "one of its clauses cannot be worked out here\n");
    if (answer->printer.out->len == said) say_enabled(answer);
}

char *lan_stepper_why(const LanStepper *stepper, size_t element) {
    if (!stepper || element >= stepper->net->elements.count) return nullptr;
    Element *event = stepper->net->elements.items[element];
    if (!is_event(event)) return g_strdup("it is no event");

    GString *text = g_string_new(nullptr);
    Answer answer = {stepper, event, .printer = printer_for_showing(stepper->net, text)};
    printer_enter(&answer.printer, event);
    if (event->kind == ELEMENT_ACTIVITY) {
        say(&answer, "start: ");
        explain(&answer, taking_phase(event));
        say(&answer, "finish: ");
    }
    explain(&answer, putting_phase(event));

    printer_end(&answer.printer);
    return g_strchomp(g_string_free(text, false));
}
