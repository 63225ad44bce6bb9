#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

/* Past this many, blocks would crowd the cache more than they save. */
enum { MOST_STREAMS_WITH_BLOCKS = 512 };

typedef struct {
    Word header, grain;
    BlockKind block;
    uint32_t draws;
} StreamPlan;

static void note_stream(Lowering *lowering, const char *name, BlockKind block) {
    StreamPlan *plan = g_hash_table_lookup(lowering->streams, name);
    if (!plan) g_hash_table_insert(lowering->streams, (void *)name, plan = NEW(lowering->emitter.scratch, StreamPlan));
    bool distorted = block == BLOCK_UNITS && lowering->options.checking;
    plan->block =
        (!plan->draws++ || plan->block == block) && !lowering->options.plain && !distorted ? block : BLOCK_NONE;
}

static void note_draw(void *context, const Expression *node) {
    if (is_draw(node->op))
        note_stream(context, node->stream,
                    node->op == OP_EXPONENTIAL ? BLOCK_EXPONENTIALS
                    : node->op == OP_DISCRETE  ? BLOCK_UNITS
                                               : BLOCK_NONE);
}

void plan_streams(Lowering *lowering) {
    EACH (event, lowering->net->elements) {
        if (!is_event(event)) continue;
        visit_element_nodes(event, note_draw, lowering);
        if (event->rate) note_stream(lowering, event->rate_stream, BLOCK_EXPONENTIALS);
        if (event->weight) note_stream(lowering, event->group, BLOCK_UNITS);
    }
}

static const StreamPlan *stream_named(Lowering *lowering, const char *name) {
    StreamPlan *plan = g_hash_table_lookup(lowering->streams, name);
    if (plan->header) return plan;
    Program *program = lowering->emitter.program;
    if (g_hash_table_size(lowering->streams) > MOST_STREAMS_WITH_BLOCKS) plan->block = BLOCK_NONE;
    plan->header = new_state(&lowering->emitter, (plan->block ? sizeof(BlockStream) : sizeof(Stream)) / sizeof(Value));
    stream_name((Stream *)&program->words.items[plan->header], name);
    if (plan->block) ((BlockStream *)&program->words.items[plan->header])->kind.integer = plan->block;
    plan->grain = lowering->options.checking ? new_state(&lowering->emitter, 1) : 0;
    PUSH(program->arena, program->streams, (StreamWords){name, plan->header, plan->grain});
    return plan;
}

Word lower_standard_exponential(Lowering *lowering, const char *stream) {
    const StreamPlan *plan = stream_named(lowering, stream);
    Word drawn = COMPUTE(&lowering->emitter, plan->block ? DO_DRAW_FROM_BLOCK : DO_DRAW_EXPONENTIAL, .a = plan->header);
    if (plan->grain) EMIT(&lowering->emitter, DO_COARSEN_EXPONENTIAL, .d = drawn, .a = plan->grain);
    return drawn;
}

/* The mean keeps each draw within the clock, and far from too fine for it. */
Word lower_drawn_time(Lowering *lowering, const Expression *draw) {
    Resolution resolution = lowering->net->resolution;
    double mean = draw->op == OP_EXPONENTIAL ? expression_mean(draw, resolution) : NAN,
           ticks = exact_ticks(mean, resolution);
    const StreamPlan *plan = ticks >= FINEST_DELAY && ticks < 0x1p55 ? stream_named(lowering, draw->stream) : NULL;
    if (!plan || !plan->block || plan->grain || plan->draws > 1) return 0;
    BlockStream *source = (BlockStream *)&lowering->emitter.program->words.items[plan->header];
    source->kind.integer = BLOCK_TICKS;
    source->mean.real = mean;
    source->resolution[0].integer = resolution.numerator;
    source->resolution[1].integer = resolution.denominator;
    return COMPUTE(&lowering->emitter, DO_DRAW_FROM_BLOCK, .a = plan->header);
}

static Word lower_bits(Lowering *lowering, const char *stream) {
    const StreamPlan *plan = stream_named(lowering, stream);
    Word drawn = COMPUTE(&lowering->emitter, DO_DRAW, .a = plan->header);
    if (plan->grain) EMIT(&lowering->emitter, DO_COARSEN_BITS, .d = drawn, .a = plan->grain);
    return drawn;
}

Word lower_point(Lowering *lowering, const char *stream, Word total, Word contenders) {
    Emitter *emitter = &lowering->emitter;
    Word point = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
    Label drawn = new_label(emitter);
    if (contenders) emit_jump_if(emitter, DO_JUMP_IF_EQUAL, contenders, integer_word(emitter, 1), drawn);
    const StreamPlan *plan = stream_named(lowering, stream);
    if (plan->block) EMIT(emitter, DO_DRAW_FROM_BLOCK, .d = point, .a = plan->header);
    else emit_move(emitter, point, lower_bits(lowering, stream)), EMIT(emitter, DO_UNIT, .d = point);
    EMIT(emitter, DO_POINT_BELOW, .d = point, .a = total);
    place_label(emitter, drawn);
    return point;
}

void lower_choice(Lowering *lowering, const char *stream, const Word *weights, const Label *targets, uint32_t count,
                  Word contenders) {
    Emitter *emitter = &lowering->emitter;
    Word *sums = NEW_ARRAY(emitter->scratch, Word, count);
    for (uint32_t i = 0; i < count; i++)
        sums[i] = i ? COMPUTE(emitter, DO_ADD_REAL, .a = sums[i - 1], .b = weights[i]) : weights[0];
    Word point = lower_point(lowering, stream, sums[count - 1], contenders);
    for (uint32_t i = 0; i + 1 < count; i++) emit_jump_if(emitter, DO_JUMP_IF_LESS_REAL, point, sums[i], targets[i]);
    emit_jump(emitter, targets[count - 1]);
}

static Word lower_discrete(Lowering *lowering, const Expression *draw, const Word *weights) {
    Emitter *emitter = &lowering->emitter;
    Label *targets = NEW_ARRAY(emitter->scratch, Label, draw->count), done = new_label(emitter);
    for (uint32_t i = 0; i < draw->count; i++) {
        EMIT(emitter, DO_CHECK_WEIGHT, .a = weights[i]);
        targets[i] = new_label(emitter);
    }
    lower_choice(lowering, draw->stream, weights, targets, draw->count, 0);
    Word chosen = new_temporary(emitter);
    for (uint32_t i = 0; i < draw->count; i++) {
        place_label(emitter, targets[i]);
        emit_move(emitter, chosen, integer_word(emitter, i));
        emit_jump(emitter, done);
    }
    place_label(emitter, done);
    return chosen;
}

Word lower_draw(Lowering *lowering, const Expression *draw) {
    static const Opcode shapes[OPERATOR_COUNT] = {[OP_UNIFORM] = DO_UNIFORM,     [OP_UNIFORM_INT] = DO_UNIFORM_INT,
                                                  [OP_BERNOULLI] = DO_BERNOULLI, [OP_EXPONENTIAL] = DO_EXPONENTIAL,
                                                  [OP_ERLANG] = DO_ERLANG,       [OP_NORMAL] = DO_NORMAL,
                                                  [OP_LOGNORMAL] = DO_LOGNORMAL, [OP_GAMMA] = DO_GAMMA,
                                                  [OP_WEIBULL] = DO_WEIBULL,     [OP_TRIANGULAR] = DO_TRIANGULAR,
                                                  [OP_PARETO] = DO_PARETO,       [OP_POISSON] = DO_POISSON};
    Emitter *emitter = &lowering->emitter;
    Word *given = NEW_ARRAY(emitter->scratch, Word, MAX(draw->count, 3));
    for (uint32_t i = 0; i < draw->count; i++) given[i] = lower_value(lowering, draw->operands[i]);
    emitter->site = &draw->location;
    if (draw->op == OP_DISCRETE) return lower_discrete(lowering, draw, given);
    Word drawn = draw->op == OP_EXPONENTIAL ? lower_standard_exponential(lowering, draw->stream)
                                            : lower_bits(lowering, draw->stream);
    /* An ordinary constant mean needs no check, and cannot underflow. */
    if (draw->op == OP_EXPONENTIAL && expression_mean(draw, lowering->net->resolution) > 1e-100)
        return COMPUTE(emitter, DO_MULTIPLY_REAL, .a = drawn, .b = given[0]);
    EMIT(emitter, shapes[draw->op], .d = drawn, .a = given[0], .b = given[1], .c = given[2]);
    return drawn;
}

typedef struct {
    const Uses *uses;
    bool varies;
} Variation;

static void note_variation(void *context, const Expression *node) {
    Variation *variation = context;
    if (is_draw(node->op) || node->op == OP_EXTERNAL) variation->varies = true;
    if (node->op >= OP_IF || is_constant(node) || node->type == TYPE_INT || node->type == TYPE_BOOL) return;
    variation->varies |=
        (node->op != OP_REGISTER && node->op != OP_CELL) || use_count(variation->uses, node->element, USE_WRITES);
}

/* A delay that takes any of a continuum of values is judged by its mean, and any other by its value. */
static void check_fineness(Lowering *lowering, const Element *event, Word delay) {
    Emitter *emitter = &lowering->emitter;
    Resolution resolution = lowering->net->resolution;
    double mean = event->delay->op == OP_NORMAL ? NAN : expression_mean(event->delay, resolution);
    if (exact_ticks(mean, resolution) >= FINEST_DELAY) return;
    Variation variation = {lowering->uses, false};
    if (isnan(mean)) visit_nodes(event->delay, note_variation, &variation);
    Plan *plan = plan_of(lowering, event);
    if (variation.varies && !plan->delay_record) plan->delay_record = NEW_STATE(emitter, DelayRecord);
    if (variation.varies) EMIT(emitter, DO_CHECK_MEAN_DELAY, .a = plan->delay_record, .b = delay);
    else EMIT(emitter, DO_CHECK_DELAY, .a = delay);
}

Word lower_due(Lowering *lowering, const Element *event, Word start) {
    Emitter *emitter = &lowering->emitter;
    const Expression *delay = event->delay;
    if (!delay) return start;
    Resolution resolution = lowering->net->resolution;
    double mean = expression_mean(delay, resolution);
    Value ticks = delay->value;
    emitter->site = &delay->location;
    if (is_constant(delay) && mean >= 0 && !is_too_fine(mean, resolution) &&
        (delay->type == TYPE_TIME ||
         !primitive_apply(operator_primitive(OP_TO_TIME, delay->type), ticks, ticks, resolution, &ticks)))
        return COMPUTE(emitter, DO_DUE_AFTER_TICKS, .a = start, .b = value_word(emitter, ticks));
    Word value = lower_drawn_time(lowering, delay);
    if (value) return COMPUTE(emitter, DO_DUE_AFTER_TICKS, .a = start, .b = value);
    value = lower_value(lowering, delay);
    emitter->site = &delay->location;
    bool whole_ticks = delay->type == TYPE_INT && resolution.numerator == 1;
    if (delay->type == TYPE_INT) value = COMPUTE(emitter, whole_ticks ? DO_INT_TO_TIME : DO_INT_TO_REAL, .a = value);
    if (whole_ticks || delay->type == TYPE_TIME) return COMPUTE(emitter, DO_DUE_AFTER_TICKS, .a = start, .b = value);
    check_fineness(lowering, event, value);
    return COMPUTE(emitter, DO_DUE_AFTER_REAL, .a = start, .b = value);
}
