#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

static void lower_block(Lowering *lowering, Block block);

static void lower_assignment(Lowering *lowering, const Statement *statement) {
    Emitter *emitter = &lowering->emitter;
    const Expression *target = statement->target;
    Word index = target->op == OP_CELL ? lower_value(lowering, target->operands[0]) : 0;
    Word value = lower_value(lowering, statement->value);
    emitter->site = &target->location;
    if (target->op == OP_CELL)
        EMIT(emitter, DO_STORE_CELL, (int32_t)target->element->length, .a = count_of(lowering, target->element),
             .b = index, .c = value);
    else
        emit_move(emitter,
                  statement->kind == STATEMENT_LET ? declare_local(lowering, target->local)
                                                   : lower_value(lowering, target),
                  value);
    raise_write(lowering, effect_of_node(target), index);
}

static void lower_if(Lowering *lowering, const Statement *statement) {
    Emitter *emitter = &lowering->emitter;
    Label otherwise = new_label(emitter), done = new_label(emitter);
    bool is_marked = lowering->options.checking && (!statement->is_hidden || lowering->net->is_rewritten);
    lower_branch(lowering, statement->value, false, otherwise);
    if (is_marked) lower_mark(lowering, ": `if` true", statement->location.line);
    lower_block(lowering, statement->body);
    if (statement->otherwise.count || is_marked) emit_jump(emitter, done);
    place_label(emitter, otherwise);
    if (is_marked) lower_mark(lowering, ": `if` false", statement->location.line);
    lower_block(lowering, statement->otherwise);
    place_label(emitter, done);
}

enum { MOST_UNROLLED_TURNS = 16, MOST_UNROLLED_TERMS = 2000 };

/* Whether its bounds are constants, and its body is so small and plain that it can stand once for each turn. */
static bool can_be_unrolled(const Statement *loop) {
    if (!is_constant(loop->value) || !is_constant(loop->last)) return false;

    uint64_t later_turns = loop->last->value.bits - loop->value->value.bits, terms = 0;
    bool is_plain = loop->value->value.integer <= loop->last->value.integer && later_turns < MOST_UNROLLED_TURNS;
    EACH (statement, loop->body) {
        is_plain &= statement.kind == STATEMENT_LET || statement.kind == STATEMENT_ASSIGN;
        is_plain = is_plain && !((statement.value->traits | statement.target->traits) & DRAWS) &&
                   !expression_equal(statement.target, loop->target);
        terms += statement.value->size;
    }
    return is_plain && terms * (later_turns + 1) <= MOST_UNROLLED_TERMS;
}

/* Its variable is then a constant, and so are the cells that it picks. */
static void lower_unrolled(Lowering *lowering, const Statement *loop) {
    Emitter *emitter = &lowering->emitter;
    int64_t first = loop->value->value.integer, turns = loop->last->value.integer - first + 1;
    emitter->site = &loop->location;
    EMIT(emitter, DO_COUNT_TURN, .a = integer_word(emitter, turns));

    for (int64_t turn = 0; turn < turns; turn++) {
        Word value = integer_word(emitter, first + turn);
        g_hash_table_insert(lowering->locals, (void *)loop->target->local,
                            arena_duplicate(emitter->scratch, &value, sizeof value));
        lower_block(lowering, loop->body);
    }
}

/* The range is fixed on entry, and the body cannot change the count of turns. */
static void lower_for(Lowering *lowering, const Statement *statement) {
    if (!lowering->options.plain && can_be_unrolled(statement)) {
        lower_unrolled(lowering, statement);
        return;
    }

    Emitter *emitter = &lowering->emitter;
    Word turn = COMPUTE(emitter, DO_MOVE, .a = lower_value(lowering, statement->value));
    Word last = COMPUTE(emitter, DO_MOVE, .a = lower_value(lowering, statement->last));
    Label again = new_label(emitter), done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, last, turn, done);
    place_label(emitter, again);
    emitter->site = &statement->location;
    EMIT(emitter, DO_COUNT_TURN, .a = integer_word(emitter, 1));
    emit_move(emitter, declare_local(lowering, statement->target->local), turn);
    lower_block(lowering, statement->body);
    emit_jump_if(emitter, DO_JUMP_IF_EQUAL, turn, last, done);
    emit_add(emitter, turn, 1);
    emit_jump(emitter, again);
    place_label(emitter, done);
}

static void lower_while(Lowering *lowering, const Statement *statement) {
    Emitter *emitter = &lowering->emitter;
    Label again = new_label(emitter), done = new_label(emitter);
    place_label(emitter, again);
    lower_branch(lowering, statement->value, false, done);

    emitter->site = &statement->location;
    EMIT(emitter, DO_COUNT_TURN, .a = integer_word(emitter, 1));
    if (lowering->options.checking) EMIT(emitter, DO_SPEND_TURN);
    lower_block(lowering, statement->body);
    emit_jump(emitter, again);
    place_label(emitter, done);
}

/* One that is dropped still draws, as its stream may be shared. */
static void lower_observe(Lowering *lowering, const Statement *statement) {
    lowering->is_acting = false;
    if (lowering->options.asks)
        ASK(lowering, ASK_OBSERVE, integer_word(&lowering->emitter, statement->channel->id),
            lower_real(lowering, statement->value));
    else if (!statement->channel->dropped)
        lower_observation(lowering, statement->channel, lower_value(lowering, statement->value));
    else if (statement->value->traits & DRAWS) lower_value(lowering, statement->value);
    lowering->is_acting = true;
}

static void lower_block(Lowering *lowering, Block block) {
    EACH_AT (statement, block) {
        if (statement->kind == STATEMENT_IF) lower_if(lowering, statement);
        else if (statement->kind == STATEMENT_FOR) lower_for(lowering, statement);
        else if (statement->kind == STATEMENT_WHILE) lower_while(lowering, statement);
        else if (statement->kind != STATEMENT_OBSERVE) lower_assignment(lowering, statement);
        else lower_observe(lowering, statement);
    }
}

typedef struct {
    Lowering *lowering;
    const Word *original;
} Detaching;

/* The token as it was found is still needed to take it, so an attribute that will be assigned gets its own word. */
static void detach_attribute(void *context, Statement *statement) {
    Detaching *detaching = context;
    if (!statement->target || statement->target->op != OP_ATTRIBUTE) return;
    uint32_t index = statement->target->attribute->index;
    Word *value = &detaching->lowering->token.values[index];
    if (*value == detaching->original[index]) *value = COMPUTE(&detaching->lowering->emitter, DO_MOVE, .a = *value);
}

void lower_statements(Lowering *lowering, Block block) {
    if (!block.count) return;
    Detaching detaching = {lowering, lowering->token.values};
    lowering->token.values =
        arena_duplicate(lowering->emitter.scratch, detaching.original, lowering->net->attributes.count * sizeof(Word));
    visit_block(block, detach_attribute, &detaching);

    lowering->is_acting = true;
    lower_block(lowering, block);
    lowering->is_acting = false;
}
