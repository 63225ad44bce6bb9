/* From delays, and from draws that stand for times, to ticks. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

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

static double judged_mean(const Expression *delay, Resolution resolution) {
    if (delay->op == OP_DURATION) return judged_mean(delay->operands[0], resolution);
    return delay->op == OP_NORMAL ? NAN : expression_mean(delay, resolution);
}

static bool is_coarse_enough(const Expression *delay, Resolution resolution) {
    return exact_ticks(judged_mean(delay, resolution), resolution) >= FINEST_DELAY;
}

/* A delay that takes any of a continuum of values is judged by its mean, and any other by its value. */
static void check_fineness(Lowering *lowering, const Element *event, Word delay) {
    Emitter *emitter = &lowering->emitter;
    Variation variation = {lowering->uses, false};
    if (isnan(judged_mean(event->delay, lowering->net->resolution)))
        visit_nodes(event->delay, note_variation, &variation);

    Plan *plan = plan_of(lowering, event);
    if (variation.varies && !plan->delay_record) plan->delay_record = new_state(emitter, DELAYS_WORDS);
    if (variation.varies) EMIT(emitter, DO_CHECK_MEAN_DELAY, .a = plan->delay_record, .b = delay);
    else EMIT(emitter, DO_CHECK_DELAY, .a = delay);
}

/* Of a product of draws and of cells of tables; NAN for anything else. */
static double least_mean(const Expression *real, Resolution resolution) {
    if (!is_never_negative(real)) return NAN;
    if (real->op == OP_LOOKUP) return value_as_real(real->table->least, real->type, resolution);
    if (real->op == OP_TO_REAL) return least_mean(real->operands[0], resolution);
    if (real->op != OP_MULTIPLY) return judged_mean(real, resolution);
    return least_mean(real->operands[0], resolution) * least_mean(real->operands[1], resolution);
}

/* Then the mean so far will never be too fine either. */
static bool is_surely_coarse(const Expression *real, Resolution resolution) {
    return exact_ticks(least_mean(real, resolution), resolution) >= FINEST_DELAY * FINEST_DELAY;
}

/* A time that a statement or a delay makes of varying reals is judged by its mean, as a delay is. One in a comparison
 * is not, as how often a test runs depends on the engine, and rules move tests into statements. */
static bool may_be_too_fine(const Lowering *lowering, const Expression *real) {
    return lowering->is_acting && real->type == TYPE_REAL && !is_constant(real) &&
           !is_coarse_enough(real, lowering->net->resolution) && !is_surely_coarse(real, lowering->net->resolution);
}

/* A statement may be lowered more than once, but has one mean. */
static Word record_of_times(Lowering *lowering, const Expression *conversion) {
    Word record = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->mean_times, conversion));
    if (record) return record;

    record = new_state(&lowering->emitter, DELAYS_WORDS);
    g_hash_table_insert(lowering->mean_times, (void *)conversion, GUINT_TO_POINTER(record));
    return record;
}

Word lower_made_time(Lowering *lowering, const Expression *conversion) {
    Emitter *emitter = &lowering->emitter;
    const Expression *real = settled_branch(conversion->operands[0]);
    if (may_be_too_fine(lowering, real)) {
        Word value = lower_value(lowering, real);
        emitter->site = &conversion->location;
        EMIT(emitter, DO_CHECK_MEAN_TIME, .a = record_of_times(lowering, conversion), .b = value);
        return COMPUTE(emitter, DO_REAL_TO_TIME, .a = value);
    }

    bool is_duration = real->op == OP_DURATION;
    Word ticks = is_duration ? lower_drawn_ticks(lowering, settled_branch(real->operands[0]), STEP_AS_DELAY)
                             : lower_drawn_ticks(lowering, real, STEP_AS_TIME);
    bool is_sure = is_draw(real->op) && is_sure_draw(real) && is_never_negative(real);
    if (!ticks || is_sure) return ticks;

    emitter->site = is_duration ? &real->location : &conversion->location;
    if (is_duration) return COMPUTE(emitter, DO_DURATION, .a = ticks);
    EMIT(emitter, DO_CHECK_TIME, .a = ticks);
    return ticks;
}

/* The delay in ticks, if those are ready beforehand; else 0. */
static Word lower_ready_ticks(Lowering *lowering, const Expression *delay) {
    Resolution resolution = lowering->net->resolution;
    if (!is_constant(delay))
        return is_coarse_enough(delay, resolution) ? lower_drawn_ticks(lowering, delay, STEP_AS_DELAY) : 0;

    double units = expression_mean(delay, resolution);
    if (!(units >= 0) || is_too_fine(units, resolution)) return 0;

    Value ticks = delay->value;
    bool converts = delay->type == TYPE_TIME ||
                    !primitive_apply(operator_primitive(OP_TO_TIME, delay->type), ticks, ticks, resolution, &ticks);
    return converts ? value_word(&lowering->emitter, ticks) : 0;
}

Word lower_due(Lowering *lowering, const Element *event, Word start) {
    Emitter *emitter = &lowering->emitter;
    if (!event->delay) return start;

    const Expression *delay = settled_branch(event->delay);
    Resolution resolution = lowering->net->resolution;
    lowering->is_acting = true;
    Word ticks = lower_ready_ticks(lowering, delay), value = ticks ? ticks : lower_value(lowering, delay);
    lowering->is_acting = false;
    emitter->site = &delay->location;
    if (ticks) return COMPUTE(emitter, DO_DUE_AFTER_SPAN, .a = start, .b = ticks);
    if (delay->type == TYPE_TIME) return COMPUTE(emitter, DO_DUE_AFTER_TICKS, .a = start, .b = value);

    bool whole_ticks = delay->type == TYPE_INT && resolution.numerator == 1;
    if (delay->type == TYPE_INT) value = COMPUTE(emitter, whole_ticks ? DO_INT_TO_TIME : DO_INT_TO_REAL, .a = value);
    if (whole_ticks) return COMPUTE(emitter, DO_DUE_AFTER_TICKS, .a = start, .b = value);

    if (!is_coarse_enough(delay, resolution)) check_fineness(lowering, event, value);
    return COMPUTE(emitter, DO_DUE_AFTER_REAL, .a = start, .b = value);
}

Word lower_due_at_rate(Lowering *lowering, const Element *transition, Word rate) {
    Emitter *emitter = &lowering->emitter;
    double constant = is_constant(transition->rate) ? transition->rate->value.real : NAN;
    bool in_range = constant > 0 && constant <= highest_rate(lowering->net->resolution);
    Word ticks = in_range ? lower_drawn_wait(lowering, transition->rate_stream, constant) : 0;
    if (ticks) return COMPUTE(emitter, DO_CLAMPED_PLUS, .a = WORD_NOW, .b = ticks);

    Word drawn = lower_standard_exponential(lowering, transition->rate_stream);
    return COMPUTE(emitter, DO_DUE_AT_RATE, .a = WORD_NOW, .b = drawn, .c = rate);
}
