/* Coverage marks, for a program that checks: a word for each phase, and for each outcome of an `if`, a `min` and a
 * `max`. An expression gets its marks when it is first lowered, so one that is only looked up in a table has none. */
#include "engine/lower/lowering.h"

/* An expression with two outcomes. Its marks serve every routine that evaluates it. */
typedef struct {
    const Element *owner;
    Word words[2];
} Choice;

typedef struct {
    Lowering *lowering;
    const Element *owner;
} Survey;

static void note_choice(void *context, const Expression *node) {
    const Survey *survey = context;
    Lowering *lowering = survey->lowering;
    /* What rules have made counts as it would once the net is written and read again. */
    bool counts = node->is_written || (lowering->net->is_rewritten && has_two_outcomes(node));
    if (!counts || has_marks(lowering, node)) return;

    Choice *choice = NEW(lowering->emitter.scratch, Choice);
    choice->owner = survey->owner;
    g_hash_table_insert(lowering->choices, (void *)node, choice);
}

static void note_outside_elements(Lowering *lowering, const char *name, const Expression *expression) {
    Element *owner = NEW(lowering->emitter.program->arena, Element);
    *owner = (Element){ELEMENT_GATE, .name = name, .location = expression->location, .condition = expression};
    visit_nodes(expression, note_choice, &(Survey){lowering, owner});
}

void plan_marks(Lowering *lowering) {
    if (!lowering->options.checking) return;

    const Net *net = lowering->net;
    lowering->choices = arena_pointer_table(lowering->emitter.scratch);
    EACH (element, net->elements) visit_element_nodes(element, note_choice, &(Survey){lowering, element});
    EACH (channel, net->channels)
        if (channel->watched && !channel->dropped) note_outside_elements(lowering, channel->name, channel->watched);
    EACH (stop, net->stops) note_outside_elements(lowering, "stop", stop);
}

static Word new_mark(Lowering *lowering, const Element *owner, const char *suffix, uint32_t line) {
    Program *program = lowering->emitter.program;
    PUSH(program->arena, program->marks, (CoverageMark){new_state(&lowering->emitter, 1), owner, suffix, line});
    return LAST(program->marks).word;
}

void lower_mark(Lowering *lowering, const char *suffix, uint32_t line) {
    if (!lowering->options.checking) return;

    Word word = new_mark(lowering, lowering->event, suffix, line);
    emit_move(&lowering->emitter, word, integer_word(&lowering->emitter, true));
}

bool has_marks(const Lowering *lowering, const Expression *node) {
    return lowering->choices && g_hash_table_contains(lowering->choices, node);
}

static const char *outcome_name(Operator op, bool is_second) {
    if (op == OP_IF) return is_second ? ": `if` false" : ": `if` true";
    if (op == OP_MIN) return is_second ? ": `min` right" : ": `min` left";
    return is_second ? ": `max` right" : ": `max` left";
}

void lower_outcome_mark(Lowering *lowering, const Expression *node, bool is_second, Word happens) {
    Choice *choice = g_hash_table_lookup(lowering->choices, node);
    Word *word = &choice->words[is_second];
    if (!*word) *word = new_mark(lowering, choice->owner, outcome_name(node->op, is_second), node->location.line);
    EMIT(&lowering->emitter, DO_MAX, .d = *word, .a = *word, .b = happens);
}
