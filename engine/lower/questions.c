/* The lists, draws and delays of a program that asks questions. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

Word lower_question(Lowering *lowering, Question question, const Word *arguments, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    Word first = new_state(emitter, MAX(count, 1));
    for (uint32_t i = 0; i < count; i++) EMIT(emitter, DO_MOVE, .d = first + i, .a = arguments[i]);
    return COMPUTE(emitter, DO_ASK, (int32_t)question, .a = first);
}

/* ---- Lists ---- */

Token listed_token(Lowering *lowering, const Store *store, Word run, Label none) {
    Word row = ASK(lowering, ASK_RUN, store->list, run);
    if (none) emit_jump_if_zero(&lowering->emitter, row, none);

    Token token = load_token(lowering, store->stored, row, RUN_VALUES);
    token.row = run;
    return token;
}

void put_in_list(Lowering *lowering, Listing listing, Token token) {
    Emitter *emitter = &lowering->emitter;
    Numbers arguments = {};
    const Word head[] = {listing.list, integer_word(emitter, listing.order),
                         integer_word(emitter, RUN_VALUES + listing.stored.count), integer_word(emitter, 1),
                         listing.key};
    for (size_t i = 0; i < G_N_ELEMENTS(head); i++) PUSH(emitter->scratch, arguments, head[i]);
    EACH (attribute, listing.stored) PUSH(emitter->scratch, arguments, token.values[attribute->index]);
    emit_move(emitter, listing.list, lower_question(lowering, ASK_PUT, arguments.items, arguments.count));
}

/* ---- Draws and delays ---- */

static bool is_continuous_draw(const Expression *node) { return is_draw(node->op) && node->type == TYPE_REAL; }

Word lower_asked_draw(Lowering *lowering, const Expression *draw, const Word *parameters) {
    Emitter *emitter = &lowering->emitter;
    if (is_continuous_draw(draw) && !lowering->unfit) lowering->unfit = draw;

    Numbers arguments = {};
    PUSH(emitter->scratch, arguments, integer_word(emitter, draw->op));
    PUSH(emitter->scratch, arguments, integer_word(emitter, draw->count));
    for (uint32_t i = 0; i < draw->count; i++) PUSH(emitter->scratch, arguments, parameters[i]);
    return lower_question(lowering, ASK_DRAW, arguments.items, arguments.count);
}

static void note_continuous_draw(void *context, const Expression *node) {
    *(bool *)context |= is_continuous_draw(node);
}

static bool is_continuous(const Expression *expression) {
    bool is_so = false;
    visit_nodes(expression, note_continuous_draw, &is_so);
    return is_so;
}

Word lower_real(Lowering *lowering, const Expression *number) {
    Word value = lower_value(lowering, number);
    if (number->type == TYPE_REAL) return value;
    return COMPUTE(&lowering->emitter, number->type == TYPE_TIME ? DO_TIME_TO_REAL : DO_INT_TO_REAL, .a = value);
}

static Word scaled(Lowering *lowering, Word scale, Opcode by, const Expression *factor) {
    Word value = lower_real(lowering, factor);
    return COMPUTE(&lowering->emitter, by, .a = scale, .b = value);
}

static void add_to_plan(Lowering *lowering, const Expression *delay, Word scale);

static void add_one_of(Lowering *lowering, const Expression *choice, Word scale) {
    Emitter *emitter = &lowering->emitter;
    uint32_t count = choice->count - 1;
    Label *targets = NEW_ARRAY(emitter->scratch, Label, count), done = new_label(emitter);
    for (uint32_t i = 0; i < count; i++) targets[i] = new_label(emitter);

    if (choice->op == OP_IF) lower_branch(lowering, choice->operands[0], false, targets[1]);
    else {
        Word index = lower_value(lowering, choice->operands[0]);
        emitter->site = &choice->location;
        EMIT(emitter, DO_CHECK_INDEX, .a = index, .b = integer_word(emitter, count));
        emit_switch(emitter, index, targets, count);
    }

    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, targets[i]);
        add_to_plan(lowering, choice->operands[1 + i], scale);
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
}

static void add_phases(Lowering *lowering, const Expression *draw, Word scale) {
    Emitter *emitter = &lowering->emitter;
    const Word *parameters = lower_parameters(lowering, draw);
    Word count = draw->count == 1 ? real_word(emitter, 1) : parameters[0];
    Word mean = COMPUTE(emitter, DO_MULTIPLY_REAL, .a = scale, .b = parameters[draw->count - 1]);
    if (draw->op == OP_ERLANG) mean = COMPUTE(emitter, DO_DIVIDE_REAL, .a = mean, .b = count);
    ASK(lowering, ASK_PHASES, count, mean);
}

static bool has_phases(const Expression *draw) {
    if (draw->op == OP_WEIBULL) return is_constant(draw->operands[0]) && draw->operands[0]->value.real == 1;
    return draw->op == OP_EXPONENTIAL || draw->op == OP_ERLANG || draw->op == OP_GAMMA;
}

/* What has no phases is lowered as a value, so that a continuous draw in it is found unfit. */
static void add_to_plan(Lowering *lowering, const Expression *delay, Word scale) {
    delay = settled_branch(delay);
    const Expression *const *operands = delay->operands;
    Operator op = is_continuous(delay) ? delay->op : OP_CONSTANT;
    if (op != OP_CONSTANT && has_phases(delay)) add_phases(lowering, delay, scale);
    else if (op == OP_IF || op == OP_SELECT) add_one_of(lowering, delay, scale);
    else if (is_conversion(op) || op == OP_DURATION) add_to_plan(lowering, operands[0], scale);
    else if (op == OP_ADD) {
        add_to_plan(lowering, operands[0], scale);
        add_to_plan(lowering, operands[1], scale);
    } else if (op == OP_LET) {
        Word value = lower_value(lowering, operands[0]);
        emit_move(&lowering->emitter, declare_local(lowering, delay->local), value);
        add_to_plan(lowering, operands[1], scale);
    } else if (op == OP_MULTIPLY) {
        bool is_first = is_continuous(operands[0]);
        add_to_plan(lowering, operands[!is_first], scaled(lowering, scale, DO_MULTIPLY_REAL, operands[is_first]));
    } else if (op == OP_DIVIDE)
        add_to_plan(lowering, operands[0], scaled(lowering, scale, DO_DIVIDE_REAL, operands[1]));
    else {
        Word length = scaled(lowering, scale, DO_MULTIPLY_REAL, delay);
        lowering->emitter.site = &delay->location;
        ASK(lowering, ASK_FIXED, length);
    }
}

Word lower_plan(Lowering *lowering, const Element *event) {
    if (event->delay) add_to_plan(lowering, event->delay, real_word(&lowering->emitter, 1));
    return lower_question(lowering, ASK_PLAN, nullptr, 0);
}
