#include "engine/lower/lowering.h"
#include "model/inspect.h"

Word declare_local(Lowering *lowering, const Local *local) {
    Word *word = NEW(lowering->emitter.scratch, Word);
    *word = new_temporary(&lowering->emitter);
    g_hash_table_insert(lowering->locals, (void *)local, word);
    return *word;
}

static Word lower_local(Lowering *lowering, const Local *local) {
    const Word *word = g_hash_table_lookup(lowering->locals, local);
    return *word;
}

/* Jumps if a sum that rises with the clock has reached `never`, as all that is made of it then stands still. */
static void jump_if_saturated(Lowering *lowering, const Expression *node, int slope, Label target) {
    if (node->op == OP_NOW) return;

    bool is_in_first = node->operands[0]->traits & READS_NOW;
    const Expression *addend = node->op == OP_ADD ? node->operands[is_in_first] : nullptr;
    bool may_saturate = addend && slope > 0 && !(is_constant(addend) && addend->value.integer < NEVER / 2);
    if (may_saturate)
        emit_jump_if(&lowering->emitter, DO_JUMP_IF_EQUAL, lower_value(lowering, node),
                     integer_word(&lowering->emitter, NEVER), target);

    bool is_negated = node->op == OP_NEGATE || (!is_in_first && node->op != OP_ADD);
    jump_if_saturated(lowering, node->operands[!is_in_first], is_negated ? -slope : slope, target);
}

/* With d = (left - right) * slope, which grows with time, the comparison can change only as d reaches 0 or 1. */
static void set_alarm_for(Lowering *lowering, const Expression *comparison, Word left, Word right) {
    Emitter *emitter = &lowering->emitter;
    int slope = comparison_slope(comparison);
    if (!slope || emitter->hearing == DEAF) return;
    Operator op = comparison->op;
    bool equality = op == OP_EQUAL || op == OP_UNEQUAL, at_zero = (op == OP_AT_LEAST || op == OP_LESS) == (slope > 0);
    Word wait = COMPUTE(emitter, DO_CLAMPED_MINUS, .a = slope > 0 ? right : left, .b = slope > 0 ? left : right);
    Word one = integer_word(emitter, 1);
    Label past = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, wait, integer_word(emitter, at_zero && !equality), past);
    Hearing hearing = emitter->hearing;
    emitter->hearing = DEAF;
    jump_if_saturated(lowering, comparison, slope, past);
    emitter->hearing = hearing;

    if (equality) EMIT(emitter, DO_MAX, .d = wait, .a = wait, .b = one);
    else if (!at_zero) EMIT(emitter, DO_CLAMPED_PLUS, .d = wait, .a = wait, .b = one);
    emit_alarm(emitter, COMPUTE(emitter, DO_CLAMPED_PLUS, .a = WORD_NOW, .b = wait));
    place_label(emitter, past);
}

typedef struct {
    Word left, right;
} Operands;

static Operands lower_operands(Lowering *lowering, const Expression *node) {
    Emitter *emitter = &lowering->emitter;
    Hearing hearing = emitter->hearing;
    bool is_acting = lowering->is_acting;
    lowering->is_acting &= !is_comparison(node->op);
    if (hearing != DEAF && is_comparison(node->op) && listen_to_comparison(lowering, node)) emitter->hearing = DEAF;

    Word left = lower_value(lowering, node->operands[0]);
    Word right = node->count > 1 ? lower_value(lowering, node->operands[1]) : left;
    emitter->hearing = hearing;
    lowering->is_acting = is_acting;
    set_alarm_for(lowering, node, left, right);
    return (Operands){left, right};
}

static void branch_on_comparison(Lowering *lowering, const Expression *comparison, bool when, Label target) {
    Operands operands = lower_operands(lowering, comparison);
    Word left = operands.left, right = operands.right;
    Operator op = comparison->op;
    bool swapped = op == OP_GREATER || op == OP_AT_MOST;
    Opcode test = (op == OP_LESS || op == OP_GREATER) == when ? DO_JUMP_IF_LESS : DO_JUMP_IF_AT_LEAST;
    if (op == OP_EQUAL || op == OP_UNEQUAL) test = (op == OP_EQUAL) == when ? DO_JUMP_IF_EQUAL : DO_JUMP_IF_UNEQUAL;
    emit_jump_if(&lowering->emitter, test, swapped ? right : left, swapped ? left : right, target);
}

void lower_branch(Lowering *lowering, const Expression *condition, bool when, Label target) {
    Emitter *emitter = &lowering->emitter;
    if (condition->op == OP_GATE) lower_branch(lowering, condition->element->condition, when, target);
    else if (condition->op == OP_NOT) lower_branch(lowering, condition->operands[0], !when, target);
    else if (condition->op == OP_AND || condition->op == OP_OR) {
        bool deciding = condition->op == OP_OR;
        Label decided = new_label(emitter);
        lower_branch(lowering, condition->operands[0], deciding, deciding == when ? target : decided);
        lower_branch(lowering, condition->operands[1], when, target);
        place_label(emitter, decided);
    } else if (is_comparison(condition->op) && condition->operands[0]->type != TYPE_REAL)
        branch_on_comparison(lowering, condition, when, target);
    else {
        Word value = lower_value(lowering, condition);
        emit_jump_if(emitter, when ? DO_JUMP_IF_UNEQUAL : DO_JUMP_IF_EQUAL, value, integer_word(emitter, 0), target);
    }
}

static bool is_at_hand(const Expression *node) { return node->op == OP_LOCAL || node->op == OP_ATTRIBUTE; }

/* Where nothing has to be worked out, a branch could only be mispredicted. */
static Word lower_without_branch(Lowering *lowering, const Expression *choice) {
    Word truth = lower_value(lowering, choice->operands[0]), then = lower_value(lowering, choice->operands[1]);
    Word otherwise = lower_value(lowering, choice->operands[2]);
    return COMPUTE(&lowering->emitter, DO_CHOOSE, .a = truth, .b = then, .c = otherwise);
}

static Word lower_conditional(Lowering *lowering, const Expression *node) {
    Emitter *emitter = &lowering->emitter;
    bool chooses = node->op == OP_IF, is_marked = has_marks(lowering, node);
    if (chooses && !is_marked && node->operands[0]->op == OP_LOCAL && is_at_hand(node->operands[1]) &&
        is_at_hand(node->operands[2]))
        return lower_without_branch(lowering, node);

    Word result = new_temporary(emitter);
    Label otherwise = new_label(emitter), done = new_label(emitter);
    lower_branch(lowering, chooses ? node->operands[0] : node, false, otherwise);
    if (is_marked) lower_outcome_mark(lowering, node, false, integer_word(emitter, true));
    emit_move(emitter, result, chooses ? lower_value(lowering, node->operands[1]) : integer_word(emitter, true));
    emit_jump(emitter, done);
    place_label(emitter, otherwise);
    if (is_marked) lower_outcome_mark(lowering, node, true, integer_word(emitter, true));
    emit_move(emitter, result, chooses ? lower_value(lowering, node->operands[2]) : integer_word(emitter, false));
    place_label(emitter, done);
    return result;
}

static Word lower_register(Lowering *lowering, const Expression *node) {
    Emitter *emitter = &lowering->emitter;
    const Element *variable = node->element;
    if (node->op == OP_REGISTER) return count_of(lowering, variable);
    Word index = lower_value(lowering, node->operands[0]);
    emitter->site = &node->location;
    return COMPUTE(emitter, DO_LOAD_CELL, (int32_t)variable->length, .a = count_of(lowering, variable), .b = index);
}

/* The arguments go through adjacent words. A time crosses to C, and back, as a real in model units. */
static Word lower_external(Lowering *lowering, const Expression *call) {
    Emitter *emitter = &lowering->emitter;
    Word arguments = new_state(emitter, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        Word value = lower_value(lowering, call->operands[i]);
        emit_move(emitter, arguments + i,
                  call->operands[i]->type == TYPE_TIME ? COMPUTE(emitter, DO_TIME_TO_REAL, .a = value) : value);
    }
    emitter->site = &call->location;
    Word result = COMPUTE(emitter, DO_CALL_EXTERNAL, (int32_t)call->external->index, .a = arguments);
    return call->type == TYPE_TIME ? COMPUTE(emitter, DO_REAL_TO_TIME, .a = result) : result;
}

/* 0 unless it is the wait of a timer at a constant rate, which is made in blocks. */
static Word lower_ready_wait(Lowering *lowering, const Expression *wait) {
    const Expression *draw = wait->operands[0], *rate = wait->operands[1];
    bool is_standard =
        draw->op == OP_EXPONENTIAL && is_constant(draw->operands[0]) && draw->operands[0]->value.real == 1;
    return is_standard && is_constant(rate) && rate->value.real > 0
               ? lower_drawn_wait(lowering, draw->stream, rate->value.real)
               : 0;
}

/* 0 unless a block or a table has the value, or it needs a check. */
static Word lower_ready(Lowering *lowering, const Expression *node) {
    if (lowering->options.asks || lowering->supplier) return 0;
    if (node->op == OP_WAIT_AT) return lower_ready_wait(lowering, node);
    return node->op == OP_TO_TIME ? lower_made_time(lowering, node) : lower_from_table(lowering, node);
}

/* A tie counts for neither operand, as it would hide the loss of either. */
static void mark_extreme(Lowering *lowering, const Expression *node, Operands operands) {
    Emitter *emitter = &lowering->emitter;
    Opcode beats = (Opcode)operator_primitive(node->op == OP_MIN ? OP_LESS : OP_GREATER, node->type);
    lower_outcome_mark(lowering, node, false, emit_arithmetic(emitter, beats, operands.left, operands.right));
    lower_outcome_mark(lowering, node, true, emit_arithmetic(emitter, beats, operands.right, operands.left));
}

static Word lower_operation(Lowering *lowering, const Expression *node) {
    Word ready = lower_ready(lowering, node);
    if (ready) return ready;

    Operands operands = lower_operands(lowering, node);
    if (has_marks(lowering, node)) mark_extreme(lowering, node, operands);

    Primitive primitive = operator_primitive(node->op, node->operands[0]->type);
    lowering->emitter.site = &node->location;
    if (primitive == PRIMITIVE_MOVE) return operands.left;
    return emit_arithmetic(&lowering->emitter, (Opcode)primitive, operands.left, operands.right);
}

static Word lower_let(Lowering *lowering, const Expression *let) {
    Word value = lower_value(lowering, let->operands[0]);
    emit_move(&lowering->emitter, declare_local(lowering, let->local), value);
    return lower_value(lowering, let->operands[1]);
}

Word lower_value(Lowering *lowering, const Expression *expression) {
    Emitter *emitter = &lowering->emitter;
    expression = settled_branch(expression);
    if (emitter->hearing != DEAF) listen_to_read(lowering, effect_of_node(expression));

    switch (expression->op) {
    case OP_CONSTANT:
        if (expression->type == TYPE_REAL || expression->type == TYPE_TIME)
            return value_word(emitter, expression->value);
        return (expression->type == TYPE_INT ? given_integer : integer_word)(emitter, expression->value.integer);
    case OP_NOW: return lowering->now;
    case OP_GRID_TIME: return lowering->grid_time;
    case OP_REGISTER:
    case OP_CELL: return lower_register(lowering, expression);
    case OP_GATE: return lower_value(lowering, expression->element->condition);
    case OP_ATTRIBUTE: return lowering->token.values[expression->attribute->index];
    case OP_LOCAL: return lower_local(lowering, expression->local);
    case OP_COUNT: return count_of(lowering, expression->element);
    case OP_BLOCKED: return plan_of(lowering, expression->element)->store.header;
    case OP_HEAD:
        return store_first_or_blank(lowering, &plan_of(lowering, expression->element)->store)
            .values[expression->attribute->index];
    case OP_TAKEN: return taken_token(lowering, expression->element).values[expression->attribute->index];
    case OP_LOOKUP: return lower_lookup(lowering, expression);
    case OP_SELECT: return lower_select(lowering, expression);
    case OP_ARGMIN:
    case OP_ARGMAX: return lower_extreme_index(lowering, expression);
    case OP_LET: return lower_let(lowering, expression);
    case OP_EXTERNAL: return lower_external(lowering, expression);
    case OP_IF:
    case OP_AND:
    case OP_OR: return lower_conditional(lowering, expression);
    default: return is_draw(expression->op) ? lower_draw(lowering, expression) : lower_operation(lowering, expression);
    }
}

Word lower_key(Lowering *lowering, const Expression *expression) {
    Word value = lower_value(lowering, expression);
    return expression->type == TYPE_REAL ? COMPUTE(&lowering->emitter, DO_ORDER_KEY, .a = value)
                                         : emit_snapshot(&lowering->emitter, value);
}
