/* Values that are picked by an index, and indices that are picked by a value. */
#include "engine/lower/lowering.h"

/* So few options that are plain words cost less to gather than a mispredicted jump does. */
enum { MOST_GATHERED = 12 };

/* One level of a table: its values, or where the cells of each of its rows start in the next level, and how many. */
typedef struct {
    Word first, lengths;
    uint32_t count;
} Level;

static Word copy_to_state(Emitter *emitter, const GArray *values) {
    Word first = new_state(emitter, values->len);
    memcpy(&emitter->program->words.items[first], values->data, values->len * sizeof(Value));
    return first;
}

/* The level that holds the cells of these tables. Replaces them by their rows. */
static Level lay_out_level(Emitter *emitter, GPtrArray *tables) {
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(Value)),
                      lengths = g_array_new(false, false, sizeof(Value));
    guint outer = tables->len;
    int64_t start = 0;
    for (guint i = 0; i < outer; i++) {
        const Table *table = tables->pdata[i];
        if (table->values) g_array_append_vals(firsts, table->values, table->count);
        for (uint32_t row = 0; table->rows && row < table->count; row++) {
            g_array_append_vals(firsts, &(Value){start}, 1);
            g_array_append_vals(lengths, &(Value){table->rows[row]->count}, 1);
            g_ptr_array_add(tables, (void *)table->rows[row]);
            start += table->rows[row]->count;
        }
    }

    g_ptr_array_remove_range(tables, 0, outer);
    Level level = {copy_to_state(emitter, firsts), .count = firsts->len};
    if (lengths->len) level.lengths = copy_to_state(emitter, lengths);
    return level;
}

static const Level *levels_of(Lowering *lowering, const Table *table) {
    Emitter *emitter = &lowering->emitter;
    Level *levels = g_hash_table_lookup(lowering->tables, table);
    if (levels) return levels;

    levels = NEW_ARRAY(emitter->scratch, Level, table->depth);
    g_hash_table_insert(lowering->tables, (void *)table, levels);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_ptr_array_add(tables, (void *)table);

    begin_block(emitter);
    for (uint32_t depth = 0; depth < table->depth; depth++) levels[depth] = lay_out_level(emitter, tables);
    begin_block(emitter);
    return levels;
}

Word table_values(Lowering *lowering, const Table *table) { return levels_of(lowering, table)->first; }

Word lower_lookup(Lowering *lowering, const Expression *lookup) {
    Emitter *emitter = &lowering->emitter;
    const Level *levels = levels_of(lowering, lookup->table);
    Word found = 0, length = 0;
    for (uint32_t depth = 0; depth < lookup->count; depth++) {
        Word index = lower_value(lowering, lookup->operands[depth]);
        emitter->site = &lookup->location;
        if (depth) {
            EMIT(emitter, DO_CHECK_INDEX, .a = index, .b = length);
            index = COMPUTE(emitter, DO_PLUS, .a = found, .b = index);
        }

        Level level = levels[depth];
        found = COMPUTE(emitter, DO_LOAD_CELL, (int32_t)level.count, .a = level.first, .b = index);
        if (level.lengths)
            length = COMPUTE(emitter, DO_LOAD_CELL, (int32_t)level.count, .a = level.lengths, .b = index);
    }
    return found;
}

static void emit_switch_from(Emitter *emitter, Word index, const Label *targets, uint32_t first, uint32_t end) {
    if (end - first == 1) {
        emit_jump(emitter, targets[first]);
        return;
    }

    uint32_t middle = first + (end - first) / 2;
    Label upper = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, index, integer_word(emitter, middle), upper);
    emit_switch_from(emitter, index, targets, first, middle);
    place_label(emitter, upper);
    emit_switch_from(emitter, index, targets, middle, end);
}

void emit_switch(Emitter *emitter, Word index, const Label *targets, uint32_t count) {
    emit_switch_from(emitter, index, targets, 0, count);
}

static bool can_be_gathered(const Expression *const *options, uint32_t count) {
    uint32_t varying = 0;
    for (uint32_t i = 0; i < count; i++) {
        Operator op = options[i]->op;
        if (op != OP_CONSTANT && op != OP_COUNT && op != OP_REGISTER && op != OP_ATTRIBUTE) return false;
        varying += op != OP_CONSTANT;
    }
    return varying <= MOST_GATHERED;
}

static Word gather(Lowering *lowering, const Expression *const *options, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    Word first = new_state(emitter, count);
    for (uint32_t i = 0; i < count; i++) {
        if (is_constant(options[i])) emitter->program->words.items[first + i] = options[i]->value;
        else EMIT(emitter, DO_MOVE, .d = first + i, .a = lower_value(lowering, options[i]));
    }
    return first;
}

Word lower_select(Lowering *lowering, const Expression *select) {
    Emitter *emitter = &lowering->emitter;
    const Expression *const *options = select->operands + 1;
    uint32_t count = select->count - 1;
    Word index = lower_value(lowering, select->operands[0]);
    if (can_be_gathered(options, count)) {
        Word first = gather(lowering, options, count);
        emitter->site = &select->location;
        return COMPUTE(emitter, DO_LOAD_CELL, (int32_t)count, .a = first, .b = index);
    }

    emitter->site = &select->location;
    EMIT(emitter, DO_CHECK_INDEX, .a = index, .b = integer_word(emitter, count));
    Label *targets = NEW_ARRAY(emitter->scratch, Label, count), done = new_label(emitter);
    for (uint32_t i = 0; i < count; i++) targets[i] = new_label(emitter);
    emit_switch(emitter, index, targets, count);

    Word result = new_temporary(emitter);
    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, targets[i]);
        emit_move(emitter, result, lower_value(lowering, options[i]));
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
    return result;
}

Word lower_extreme_index(Lowering *lowering, const Expression *extreme) {
    Emitter *emitter = &lowering->emitter;
    Opcode beats = (Opcode)operator_primitive(extreme->op, extreme->operands[0]->type);
    Word best = COMPUTE(emitter, DO_MOVE, .a = lower_value(lowering, extreme->operands[0]));
    Word index = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
    for (uint32_t i = 1; i < extreme->count; i++) {
        Word value = lower_value(lowering, extreme->operands[i]);
        Word is_better = COMPUTE(emitter, beats, .a = value, .b = best);
        EMIT(emitter, DO_MOVE_IF, .d = best, .a = value, .b = is_better);
        EMIT(emitter, DO_MOVE_IF, .d = index, .a = integer_word(emitter, i), .b = is_better);
    }
    return index;
}
