/* Sharing code among routines. A net made by a loop then takes no more code than one turn of the loop, which keeps it
 * in the processor's caches and predictors, and quick to compile. */
#include "engine/lower/emit.h"

typedef struct {
    uint32_t hash, shape;
    RoutineKind kind;
    const Operation *steps;
    uint32_t count;
} Filed;

typedef struct Shaper {
    GHashTable *filed;
    VECTOR(Operation) steps;
    Numbers fields; /* by the first word of a block: its field, if that is in the record that is being made */
} Shaper;

static guint hash_filed(const void *filed) { return ((const Filed *)filed)->hash; }

static gboolean same_code(const void *first, const void *second) {
    const Filed *a = first, *b = second;
    return a->kind == b->kind && a->count == b->count && !memcmp(a->steps, b->steps, a->count * sizeof(Operation));
}

static uint32_t add_field(Program *program, uint32_t record, uint32_t value) {
    PUSH(program->arena, program->records, value);
    return program->records.count - 1 - record;
}

static Operand operand_for(Emitter *emitter, uint32_t record, Word word) {
    Word block = emitter->blocks.items[word];
    if (!block) return (Operand){RECORD_ZERO, word};
    if (block == UNSHARED_FIELD) return (Operand){add_field(emitter->program, record, word), 0};

    uint32_t *field = &emitter->shaper->fields.items[block];
    if (*field <= record) *field = record + add_field(emitter->program, record, block);
    return (Operand){*field - record, word - block};
}

static Filed make_steps(Emitter *emitter, uint32_t record) {
    Shaper *shaper = emitter->shaper;
    uint32_t hash = 0;
    shaper->steps.count = 0;
    while (shaper->fields.count < emitter->blocks.count) PUSH(emitter->scratch, shaper->fields, 0);
    EACH (instruction, emitter->code) {
        Operation step = {instruction.op, instruction.n, .site = instruction.site, .rescue = instruction.rescue};
        if (has_slot(step.op)) step.n = (int32_t)add_field(emitter->program, record, (uint32_t)step.n);
        step.d = operand_for(emitter, record, instruction.d);
        step.a = operand_for(emitter, record, instruction.a);
        step.b = operand_for(emitter, record, instruction.b);
        step.c = operand_for(emitter, record, instruction.c);
        hash = hash * 31 + step.op + 97 * (uint32_t)step.n + 8191 * (step.a.base + step.a.offset) +
               524287 * (step.b.base + step.b.offset);
        PUSH(emitter->scratch, shaper->steps, step);
    }
    return (Filed){hash, 0, emitter->routine.kind, shaper->steps.items, shaper->steps.count};
}

static const Filed *add_shape(Emitter *emitter, Filed filed, uint32_t record) {
    Program *program = emitter->program;
    uint32_t fields = program->records.count - record;
    filed.shape = program->shapes.count;
    Shape shape = {.kind = filed.kind,
                   .first = program->code.count,
                   .count = filed.count,
                   .outcomes = emitter->outcomes,
                   .exits = NEW_ARRAY(program->arena, Opcode, emitter->outcomes + 1),
                   .fields = fields,
                   .example = record,
                   .is_wide = emitter->is_wide,
                   .varies = NEW_ARRAY(program->arena, bool, fields)};
    for (const Operation *step = filed.steps; step < filed.steps + filed.count; step++) {
        PUSH(program->arena, program->code, *step);
        shape.wakes_by_number |= wakes_by_number(step->op);
        if (is_exit(step->op)) shape.exits[step->n] = step->op;
    }
    PUSH(program->arena, program->shapes, shape);

    filed.steps = program->code.items + LAST(program->shapes).first; /* an arena keeps what a vector grows out of */
    Filed *kept = arena_duplicate(emitter->scratch, &filed, sizeof filed);
    g_hash_table_add(emitter->shaper->filed, kept);
    return kept;
}

uint32_t file_routine(Emitter *emitter) {
    Program *program = emitter->program;
    if (!emitter->shaper) {
        emitter->shaper = NEW(emitter->scratch, Shaper);
        RESERVE(emitter->scratch, emitter->shaper->fields, emitter->blocks.capacity);
        emitter->shaper->filed =
            arena_own(emitter->scratch, g_hash_table_new(hash_filed, same_code), (GDestroyNotify)g_hash_table_unref);
    }
    uint32_t at = program->records.count;
    for (uint32_t field = 0; field < RECORD_BASES; field++) add_field(program, at, 0);
    Filed wanted = make_steps(emitter, at);
    const Filed *filed = g_hash_table_lookup(emitter->shaper->filed, &wanted);
    if (!filed) filed = add_shape(emitter, wanted, at);
    const Shape *shape = &program->shapes.items[filed->shape];
    uint32_t *record = program->records.items + at;
    record[RECORD_CODE] = shape->first;
    record[RECORD_SHAPE] = filed->shape;
    record[RECORD_NUMBER] = emitter->routine.index;
    record[RECORD_SITES] = emitter->first_site;
    record[RECORD_WAKES] = program->records.count - 1;
    for (uint32_t field = 0; field < shape->fields; field++)
        shape->varies[field] |= record[field] != program->records.items[shape->example + field];
    for (uint32_t outcome = 0; outcome < shape->outcomes; outcome++) add_field(program, at, 0);
    return at;
}
