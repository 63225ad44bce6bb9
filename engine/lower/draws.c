/* Each distribution as the checks of its parameters and a recipe of steps, and choices by weight. */
#include "engine/lower/lowering.h"
#include "engine/lower/streams.h"

/* Further steps that a recipe takes on, for the arithmetic around its draw. */
enum { MOST_OUTER_STEPS = 4 };

typedef struct {
    Word word;
    bool varies;
} Argument;

static const Argument NO_ARGUMENT;

static Value constant_of(const Emitter *emitter, Argument argument) {
    return emitter->program->words.items[argument.word];
}

static void check_both(Emitter *emitter, Primitive check, Argument a, Argument b) {
    if (check == PRIMITIVE_MOVE) return;
    if (a.varies || b.varies || !is_in_domain(check, constant_of(emitter, a), constant_of(emitter, b)))
        EMIT(emitter, (Opcode)check, .a = a.word, .b = b.word);
}

static void check_one(Emitter *emitter, Primitive check, Argument argument) {
    check_both(emitter, check, argument, NO_ARGUMENT);
}

static void then(Recipe *recipe, StepKind kind) { add_step(recipe, (DrawStep){kind}, false); }

static void then_by(Recipe *recipe, StepKind kind, Argument a) { add_step(recipe, (DrawStep){kind, a.word}, a.varies); }

static void then_by_both(Recipe *recipe, StepKind kind, Argument a, Argument b) {
    add_step(recipe, (DrawStep){kind, a.word, b.word}, a.varies || b.varies);
}

static Argument *lower_arguments(Lowering *lowering, const Expression *draw) {
    Argument *given = NEW_ARRAY(lowering->emitter.scratch, Argument, MAX(draw->count, MOST_LAW_PARAMETERS));
    for (uint32_t i = 0; i < draw->count; i++)
        given[i] = (Argument){lower_value(lowering, draw->operands[i]), !is_constant(draw->operands[i])};
    lowering->emitter.site = &draw->location;
    return given;
}

static void check_arguments(Emitter *emitter, const Expression *draw, const Argument *given) {
    for (uint32_t i = 0; i < draw->count; i++) {
        check_one(emitter, parameter_domain(draw->op, i), given[i]);
        if (i) check_both(emitter, operator_facts(draw->op)->law.order, given[i - 1], given[i]);
    }
}

/* The mean of one of an Erlang's stages. Dividing by a power of two is multiplying by its inverse, to the bit. */
static Argument stage_mean(Emitter *emitter, Argument stages, Argument mean) {
    double count = constant_of(emitter, stages).real;
    int exponent;
    if (!stages.varies && !mean.varies) return (Argument){real_word(emitter, constant_of(emitter, mean).real / count)};
    if (!stages.varies && frexp(count, &exponent) == 0.5)
        return (Argument){COMPUTE(emitter, DO_MULTIPLY_REAL, .a = mean.word, .b = real_word(emitter, 1 / count)), true};
    return (Argument){COMPUTE(emitter, DO_DIVIDE_REAL, .a = mean.word, .b = stages.word), true};
}

static Recipe exponential_recipe(Lowering *lowering, const char *stream, Argument mean) {
    Recipe recipe = recipe_of_exponential(lowering, stream);
    bool cannot_underflow = !mean.varies && constant_of(&lowering->emitter, mean).real > 1e-100;
    then_by(&recipe, cannot_underflow ? STEP_SCALE : STEP_EXPONENTIAL, mean);
    return recipe;
}

static Recipe point_recipe(Lowering *lowering, const char *stream, Argument total) {
    check_one(&lowering->emitter, PRIMITIVE_CHECK_POSITIVE, total);
    Recipe recipe = recipe_of_bits(lowering, stream);
    then(&recipe, STEP_UNIT);
    then_by(&recipe, STEP_POINT_BELOW, total);
    return recipe;
}

/* For constant weights. */
static Recipe discrete_recipe(Lowering *lowering, const char *stream, const Argument *weights, uint32_t count) {
    Emitter *emitter = &lowering->emitter;
    Word first = new_state(emitter, count);
    Value *sums = &emitter->program->words.items[first];
    for (uint32_t i = 0; i < count; i++)
        sums[i].real = (i ? sums[i - 1].real : 0) + constant_of(emitter, weights[i]).real;

    uint32_t last = count - 1;
    Recipe recipe = point_recipe(lowering, stream, (Argument){first + last});
    then_by_both(&recipe, STEP_RANK, (Argument){first}, (Argument){integer_word(emitter, last)});
    return recipe;
}

static void then_interpolate(Lowering *lowering, Recipe *recipe, const Table *sorted) {
    Emitter *emitter = &lowering->emitter;
    then(recipe, STEP_UNIT);
    if (sorted->count == 1) {
        Argument only = {value_word(emitter, sorted->least)};
        then_by_both(recipe, STEP_UNIFORM, only, only);
        return;
    }

    then_by(recipe, STEP_SCALE, (Argument){real_word(emitter, sorted->count - 1)});
    then_by_both(recipe, STEP_INTERPOLATE, (Argument){table_values(lowering, sorted)},
                 (Argument){integer_word(emitter, sorted->count)});
}

static Recipe recipe_of(Lowering *lowering, const Expression *draw, const Argument *given) {
    check_arguments(&lowering->emitter, draw, given);
    Argument a = given[0], b = given[1], c = given[2];
    if (draw->op == OP_EXPONENTIAL) return exponential_recipe(lowering, draw->stream, a);
    if (draw->op == OP_DISCRETE) return discrete_recipe(lowering, draw->stream, given, draw->count);

    Recipe recipe = recipe_of_bits(lowering, draw->stream);
    switch (draw->op) {
    case OP_UNIFORM:
        then(&recipe, STEP_UNIT);
        then_by_both(&recipe, STEP_UNIFORM, a, b);
        break;
    case OP_BERNOULLI:
        then(&recipe, STEP_UNIT);
        then_by(&recipe, STEP_BERNOULLI, a);
        break;
    case OP_TRIANGULAR:
        then(&recipe, STEP_UNIT);
        add_step(&recipe, (DrawStep){STEP_TRIANGULAR, a.word, b.word, c.word}, a.varies || b.varies || c.varies);
        break;
    case OP_NORMAL:
    case OP_LOGNORMAL:
        then(&recipe, STEP_STANDARD_NORMAL);
        then_by_both(&recipe, draw->op == OP_NORMAL ? STEP_NORMAL : STEP_LOGNORMAL, a, b);
        break;
    case OP_ERLANG:
    case OP_GAMMA:
        then_by(&recipe, STEP_STANDARD_GAMMA, a);
        then_by(&recipe, STEP_SCALE_POSITIVE, draw->op == OP_ERLANG ? stage_mean(&lowering->emitter, a, b) : b);
        break;
    case OP_WEIBULL:
        then(&recipe, STEP_STANDARD_EXPONENTIAL);
        then(&recipe, STEP_LOGARITHM);
        then_by(&recipe, STEP_EXP_OF_QUOTIENT, a);
        then_by(&recipe, STEP_SCALE_POSITIVE, b);
        break;
    case OP_PARETO:
        then(&recipe, STEP_STANDARD_EXPONENTIAL);
        then_by(&recipe, STEP_EXP_OF_QUOTIENT, a);
        then_by(&recipe, STEP_SCALE, b);
        break;
    case OP_UNIFORM_INT: then_by_both(&recipe, STEP_UNIFORM_INT, a, b); break;
    case OP_POISSON: then_by(&recipe, STEP_POISSON, a); break;
    case OP_BETA: then_by_both(&recipe, STEP_BETA, a, b); break;
    case OP_EMPIRICAL: then_interpolate(lowering, &recipe, draw->table); break;
    default: g_assert_not_reached();
    }
    return recipe;
}

Word lower_standard_exponential(Lowering *lowering, const char *stream) {
    Recipe recipe = recipe_of_exponential(lowering, stream);
    return lower_recipe(lowering, &recipe);
}

Word lower_drawn_wait(Lowering *lowering, const char *stream, double rate) {
    if (!finishes_in_blocks(lowering, stream)) return 0;

    Emitter *emitter = &lowering->emitter;
    Resolution resolution = lowering->net->resolution;
    Argument denominator = {real_word(emitter, (double)resolution.denominator)};
    Argument numerator = {resolution.numerator == 1 ? 0 : real_word(emitter, (double)resolution.numerator)};
    Argument divisor = {real_word(emitter, rate)};

    Recipe recipe = recipe_of_exponential(lowering, stream);
    then_by(&recipe, STEP_SCALE, denominator);
    if (numerator.word) then_by(&recipe, STEP_SHRINK, numerator);
    then_by(&recipe, STEP_SHRINK, divisor);
    then(&recipe, STEP_AS_WAIT);
    return lower_recipe(lowering, &recipe);
}

Word lower_point(Lowering *lowering, const char *stream, Word total, Word contenders) {
    Emitter *emitter = &lowering->emitter;
    Word point = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
    Label drawn = new_label(emitter);
    if (contenders) emit_jump_if(emitter, DO_JUMP_IF_EQUAL, contenders, integer_word(emitter, 1), drawn);

    Recipe recipe = point_recipe(lowering, stream, (Argument){total, true});
    emit_move(emitter, point, lower_recipe(lowering, &recipe));
    place_label(emitter, drawn);
    return point;
}

static const Word *lower_running_sums(Emitter *emitter, const Word *weights, uint32_t count) {
    Word *sums = NEW_ARRAY(emitter->scratch, Word, count);
    for (uint32_t i = 0; i < count; i++)
        sums[i] = i ? COMPUTE(emitter, DO_ADD_REAL, .a = sums[i - 1], .b = weights[i]) : weights[0];
    return sums;
}

void lower_choice(Lowering *lowering, const char *stream, const Word *weights, const Label *targets, uint32_t count,
                  Word contenders) {
    Emitter *emitter = &lowering->emitter;
    const Word *sums = lower_running_sums(emitter, weights, count);
    Word point = lower_point(lowering, stream, sums[count - 1], contenders);
    for (uint32_t i = 0; i + 1 < count; i++) emit_jump_if(emitter, DO_JUMP_IF_LESS_REAL, point, sums[i], targets[i]);
    emit_jump(emitter, targets[count - 1]);
}

Word lower_fixed_choice(Lowering *lowering, const char *stream, const Word *weights, uint32_t count) {
    Argument *given = NEW_ARRAY(lowering->emitter.scratch, Argument, count);
    for (uint32_t i = 0; i < count; i++) given[i] = (Argument){weights[i]};

    Recipe recipe = discrete_recipe(lowering, stream, given, count);
    return lower_recipe(lowering, &recipe);
}

/* Counts the sums that the point reaches, as a branch on it would be mispredicted. */
static Word lower_varying_discrete(Lowering *lowering, const Expression *draw) {
    Emitter *emitter = &lowering->emitter;
    const Word *weights = lower_parameters(lowering, draw);
    const Word *sums = lower_running_sums(emitter, weights, draw->count);

    Recipe recipe = point_recipe(lowering, draw->stream, (Argument){sums[draw->count - 1], true});
    Word point = lower_recipe(lowering, &recipe), chosen = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, 0));
    for (uint32_t i = 0; i + 1 < draw->count; i++) {
        Word reached = COMPUTE(emitter, DO_AT_MOST_REAL, .a = sums[i], .b = point);
        EMIT(emitter, DO_PLUS, .d = chosen, .a = chosen, .b = reached);
    }
    return chosen;
}

static bool has_constant_arguments(const Expression *draw) {
    for (uint32_t i = 0; i < draw->count; i++)
        if (!is_constant(draw->operands[i])) return false;
    return true;
}

const Word *lower_parameters(Lowering *lowering, const Expression *draw) {
    const Argument *given = lower_arguments(lowering, draw);
    check_arguments(&lowering->emitter, draw, given);

    Word *words = NEW_ARRAY(lowering->emitter.scratch, Word, draw->count);
    for (uint32_t i = 0; i < draw->count; i++) words[i] = given[i].word;
    return words;
}

Word lower_draw(Lowering *lowering, const Expression *draw) {
    if (lowering->options.asks) return lower_asked_draw(lowering, draw, lower_parameters(lowering, draw));
    bool can_be_made_ahead = has_constant_arguments(draw) || draw->op == OP_EXPONENTIAL;
    if (lowering->supplier && can_be_made_ahead) return lower_supplied_draw(lowering, draw);

    if (draw->op == OP_DISCRETE && !has_constant_arguments(draw)) return lower_varying_discrete(lowering, draw);

    Recipe recipe = recipe_of(lowering, draw, lower_arguments(lowering, draw));
    return lower_recipe(lowering, &recipe);
}

/* An operation on a real that scales or shifts it by a constant, and cannot fail. */
typedef struct {
    const Expression *inner; /* Null if it is no such operation */
    StepKind kind;
    double constant;
} OuterStep;

static OuterStep outer_step_of(const Expression *node) {
    Operator op = node->op;
    bool commutes = op == OP_ADD || op == OP_MULTIPLY;
    if (!commutes && op != OP_DIVIDE) return (OuterStep){};

    bool constant_first = commutes && is_constant(node->operands[0]);
    const Expression *inner = node->operands[constant_first], *other = node->operands[!constant_first];
    if (inner->type != TYPE_REAL || other->type != TYPE_REAL || !is_constant(other)) return (OuterStep){};

    double constant = other->value.real;
    if (op == OP_DIVIDE) return (OuterStep){constant != 0 ? inner : nullptr, STEP_SHRINK, constant};
    return (OuterStep){inner, op == OP_ADD ? STEP_SHIFT : STEP_SCALE, constant};
}

Word lower_drawn_ticks(Lowering *lowering, const Expression *real, StepKind conversion) {
    Emitter *emitter = &lowering->emitter;
    Resolution resolution = lowering->net->resolution;
    OuterStep outer[MOST_OUTER_STEPS];
    uint32_t depth = 0;
    const Expression *draw = real;
    for (; depth < MOST_OUTER_STEPS; depth++) {
        outer[depth] = outer_step_of(draw);
        if (!outer[depth].inner) break;
        draw = outer[depth].inner;
    }
    if (!is_draw(draw->op) || draw->type != TYPE_REAL || !has_constant_arguments(draw)) return 0;
    if (resolution.numerator != 1 || !finishes_in_blocks(lowering, draw->stream)) return 0;

    Recipe recipe = recipe_of(lowering, draw, lower_arguments(lowering, draw));
    while (depth--) then_by(&recipe, outer[depth].kind, (Argument){real_word(emitter, outer[depth].constant)});
    then_by(&recipe, conversion, (Argument){value_word(emitter, (Value){resolution.denominator})});
    return lower_recipe(lowering, &recipe);
}
