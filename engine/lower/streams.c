/* A block takes a recipe's steps up to the first whose parameters vary. If that one is costly, it gets variants. The
 * rest become instructions, as all do when scanning, which so checks the blocks. */
#include "engine/lower/streams.h"

#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

enum {
    /* The more streams there are, the shorter their blocks, or these would crowd the cache more than they save. */
    MOST_WITH_LONGEST_BLOCKS = 48,
    MOST_WITH_MIDDLING_BLOCKS = 512,
    MOST_WITH_BLOCKS = 4096,
    MIDDLING_BLOCK = 64, /* the shortest that has variants */
    SHORTEST_BLOCK = 16,

    /* Each block makes a value for every position of its stream. So where many different draws share one, their blocks
     * take only the steps that have no parameters. */
    MOST_FINISHED_DRAWS = 2,
    MOST_FINISHED_BLOCKS = 4,
};

typedef struct {
    Word header, grain;
    const Expression *draws[MOST_FINISHED_DRAWS]; /* the first few that differ */
    bool crowded;                                 /* there are more */
    uint32_t users;                               /* draws, rates and choices */
    const Element *chooser;                       /* the last member of a choice */
    Numbers blocks, variants;
} StreamPlan;

static StreamPlan *note_stream(Lowering *lowering, const char *name) {
    StreamPlan *plan = g_hash_table_lookup(lowering->streams, name);
    if (!plan) g_hash_table_insert(lowering->streams, (void *)name, plan = NEW(lowering->emitter.scratch, StreamPlan));
    return plan;
}

static void note_draw(void *context, const Expression *node) {
    if (!is_draw(node->op)) return;

    StreamPlan *plan = note_stream(context, node->stream);
    plan->users++;
    for (size_t i = 0; i < MOST_FINISHED_DRAWS; i++) {
        if (!plan->draws[i]) plan->draws[i] = node;
        if (expression_equal(plan->draws[i], node)) return;
    }
    plan->crowded = true;
}

/* A group makes one choice for each priority. */
static void note_chooser(Lowering *lowering, const Element *member) {
    StreamPlan *plan = note_stream(lowering, member->group);
    plan->users += !plan->chooser || event_priority(plan->chooser) != event_priority(member);
    plan->chooser = member;
}

void plan_streams(Lowering *lowering) {
    EACH (event, lowering->net->elements) {
        if (!is_event(event)) continue;
        visit_element_nodes(event, note_draw, lowering);
        if (event->rate) note_stream(lowering, event->rate_stream)->users++;
        if (event->weight) note_chooser(lowering, event);
    }
}

/* Its words are made at its first use, so that they lie near those of that routine. */
static StreamPlan *stream_named(Lowering *lowering, const char *name) {
    StreamPlan *plan = g_hash_table_lookup(lowering->streams, name);
    if (plan->header) return plan;

    Program *program = lowering->emitter.program;
    plan->grain = lowering->options.checking ? new_state(&lowering->emitter, 1) : 0;
    plan->header = new_state(&lowering->emitter, STREAM_WORDS);
    stream_name(&program->words.items[plan->header], name);
    PUSH(program->arena, program->streams, (StreamWords){name, plan->header, plan->grain});
    return plan;
}

Recipe recipe_of_bits(Lowering *lowering, const char *stream) {
    Recipe recipe = {stream};
    Word grain = stream_named(lowering, stream)->grain;
    if (grain) add_step(&recipe, (DrawStep){STEP_DISTORT, grain}, false);
    return recipe;
}

Recipe recipe_of_exponential(Lowering *lowering, const char *stream) {
    Recipe recipe = {stream};
    Word grain = stream_named(lowering, stream)->grain;
    add_step(&recipe, (DrawStep){STEP_STANDARD_EXPONENTIAL}, false);
    if (grain) add_step(&recipe, (DrawStep){STEP_COARSEN, grain}, false);
    return recipe;
}

/* 0 if there are no blocks. */
static uint16_t block_capacity(const Lowering *lowering) {
    uint32_t streams = g_hash_table_size(lowering->streams);
    if (lowering->options.plain || streams > MOST_WITH_BLOCKS) return 0;
    if (streams > MOST_WITH_MIDDLING_BLOCKS) return SHORTEST_BLOCK;
    return streams > MOST_WITH_LONGEST_BLOCKS ? MIDDLING_BLOCK : LONGEST_BLOCK;
}

bool finishes_in_blocks(const Lowering *lowering, const char *stream) {
    const StreamPlan *plan = g_hash_table_lookup(lowering->streams, stream);
    return block_capacity(lowering) && !plan->crowded && plan->blocks.count < MOST_FINISHED_BLOCKS;
}

static uint32_t steps_for_block(const Lowering *lowering, const StreamPlan *plan, const Recipe *recipe) {
    bool finishes = finishes_in_blocks(lowering, recipe->stream);
    for (uint32_t i = 0; i < recipe->count; i++) {
        Word parameter = recipe->steps[i].step.a;
        if (recipe->steps[i].varies || (!finishes && parameter && parameter != plan->grain)) return i;
    }
    return recipe->count;
}

/* For steps whose parameters are constant. */
static bool same_step(const Value *words, DrawStep first, DrawStep second) {
    if (first.kind != second.kind || words[first.b].bits != words[second.b].bits) return false;

    size_t words_from_a = first.kind == STEP_RANK || first.kind == STEP_INTERPOLATE ? words[first.b].bits : 1;
    return !memcmp(words + first.a, words + second.a, words_from_a * sizeof *words) &&
           words[first.c].bits == words[second.c].bits;
}

static bool takes_steps(const Value *words, const Value *block, const Recipe *recipe, uint32_t count) {
    if (read_block_plan(block).step_count != count) return false;

    for (size_t i = 0; i < count; i++)
        if (!same_step(words, read_step(block + BLOCK_STEPS + i * DRAW_STEP_WORDS), recipe->steps[i].step))
            return false;
    return true;
}

/* The block that takes the first `count` steps. */
static Word block_for(Lowering *lowering, StreamPlan *plan, const Recipe *recipe, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    const Value *words = emitter->program->words.items;
    EACH (known, plan->blocks)
        if (takes_steps(words, words + known, recipe, count)) return known;

    Word made = new_state(emitter, BLOCK_STEPS + (size_t)count * DRAW_STEP_WORDS);
    Value *block = &emitter->program->words.items[made];
    write_block_plan(block, (BlockPlan){plan->header, block_capacity(lowering), (uint16_t)count});
    for (size_t i = 0; i < count; i++) write_step(block + BLOCK_STEPS + i * DRAW_STEP_WORDS, recipe->steps[i].step);
    PUSH(emitter->scratch, plan->blocks, made);
    return made;
}

static Word variants_for(Emitter *emitter, StreamPlan *plan, Word block, StepKind kind) {
    EACH (known, plan->variants) {
        const Value *variants = &emitter->program->words.items[known];
        if (variants[VARIANTS_BLOCK].bits == block && variants[VARIANTS_KIND].bits == kind) return known;
    }

    Word made = new_state(emitter, VARIANTS_WORDS);
    emitter->program->words.items[made + VARIANTS_BLOCK].bits = block;
    emitter->program->words.items[made + VARIANTS_KIND].bits = kind;
    PUSH(emitter->scratch, plan->variants, made);
    return made;
}

static bool is_costly(StepKind kind) {
    return kind == STEP_STANDARD_GAMMA || kind == STEP_POISSON || kind == STEP_LOGNORMAL ||
           kind == STEP_EXP_OF_QUOTIENT;
}

#define STEP_OPCODE(name, ...) DO_##name,

/* The instructions for the steps from `first` on. */
static Word lower_steps(Emitter *emitter, const Recipe *recipe, uint32_t first, Word drawn) {
    static const Opcode opcodes[] = {DRAW_STEPS(STEP_OPCODE)};
    for (uint32_t i = first; i < recipe->count; i++) {
        DrawStep step = recipe->steps[i].step;
        EMIT(emitter, opcodes[step.kind], .d = drawn, .a = step.a, .b = step.b, .c = step.c);
    }
    return drawn;
}

Word lower_recipe(Lowering *lowering, const Recipe *recipe) {
    Emitter *emitter = &lowering->emitter;
    StreamPlan *plan = stream_named(lowering, recipe->stream);
    uint16_t capacity = block_capacity(lowering);
    if (!capacity) return lower_steps(emitter, recipe, 0, COMPUTE(emitter, DO_DRAW, .a = plan->header));

    uint32_t taken = steps_for_block(lowering, plan, recipe);
    Word block = block_for(lowering, plan, recipe, taken);
    if (taken == recipe->count || !is_costly(recipe->steps[taken].step.kind) || capacity < MIDDLING_BLOCK) {
        g_assert(plan->users > 1 || plan->blocks.count == 1);
        Opcode draw = plan->users == 1 ? DO_DRAW_NEXT_OF_BLOCK : DO_DRAW_FROM_BLOCK;
        return lower_steps(emitter, recipe, taken, COMPUTE(emitter, draw, .a = plan->header, .b = block));
    }

    DrawStep costly = recipe->steps[taken].step;
    Word variants = variants_for(emitter, plan, block, costly.kind);
    Word second = costly.b ? costly.b : integer_word(emitter, 0);
    Word drawn = COMPUTE(emitter, DO_DRAW_POSITION, .a = plan->header);
    EMIT(emitter, DO_DRAW_VARIANT, .d = drawn, .a = variants, .b = costly.a, .c = second);
    return lower_steps(emitter, recipe, taken + 1, drawn);
}
