/* Every span starts out as anything, and each pass over the events narrows it, so it is sound after any number. */
#include "analyzer/values/spans.h"

#include "model/inspect.h"

#include <float.h>
#include <string.h>

enum { MOST_PASSES = 8, MOST_PUTTERS = 16, MOST_SPANS = 1 << 22, LARGEST_COUNTING_STEP = 1000 };

/* Ints up to here are exact as reals, and far from overflow. */
static constexpr double LARGEST_INT = 0x1p53;
static const Span ANYTHING = {-INFINITY, INFINITY}, TRUTH = {0, 1}, CLOCK = {0, 0x1p63},
                  NOTHING = {INFINITY, -INFINITY};

typedef struct LocalSpan {
    const Local *local;
    Span span;
} LocalSpan;

struct Spans {
    const Net *net;
    const Uses *uses;
    Arena *arena;
    uint32_t count;   /* of the attributes, which a rule may add to */
    Span *everywhere; /* by attribute */
    Span **after[2];  /* by event id, for its finish and its start; null until a pass has been there */
};

static Span hull(Span a, Span b) { return (Span){fmin(a.low, b.low), fmax(a.high, b.high)}; }

static bool is_known(Span span) { return span.low > -INFINITY; }

static Span between(double a, double b) { return isnan(a) || isnan(b) ? ANYTHING : (Span){fmin(a, b), fmax(a, b)}; }

static Span of_value(Value value, Type type) {
    double number = type == TYPE_REAL ? value.real : (double)value.integer;
    return between(number, number);
}

static void demand(SpanWalk *walk, bool holds) { walk->can_fail |= !holds; }

static void demand_index(SpanWalk *walk, Span index, uint32_t count) {
    demand(walk, index.low >= 0 && index.high < count);
}

/* ---- Expressions ---- */

static Span of_register(const SpanWalk *walk, const Element *variable) {
    if (variable->flow || use_count(walk->spans->uses, variable, USE_WRITES)) return ANYTHING;

    Span all = NOTHING;
    EACH (value, variable->values) all = hull(all, of_value(value->value, value->type));
    return all;
}

static Span of_cells(SpanWalk *walk, const Table *table, const Span *indices) {
    demand_index(walk, *indices, table->count);
    if (walk->can_fail) return ANYTHING;

    Span all = NOTHING;
    for (uint32_t i = (uint32_t)indices->low; i <= (uint32_t)indices->high; i++)
        all = hull(all,
                   table->rows ? of_cells(walk, table->rows[i], indices + 1) : of_value(table->values[i], table->type));
    return all;
}

static Span *span_of_local(SpanWalk *walk, const Local *local) {
    for (uint32_t i = walk->locals.count; i-- > 0;)
        if (walk->locals.items[i].local == local) return &walk->locals.items[i].span;

    PUSH(walk->spans->arena, walk->locals, (LocalSpan){local, ANYTHING});
    return &LAST(walk->locals).span;
}

static Span product(Span a, Span b) {
    return hull(between(a.low * b.low, a.high * b.high), between(a.low * b.high, a.high * b.low));
}

static void demand_domain(SpanWalk *walk, const Expression *draw, const Span *given) {
    Primitive order = operator_facts(draw->op)->law.order;
    bool has_weight = draw->op != OP_DISCRETE;
    for (uint32_t i = 0; i < draw->count; i++) {
        Primitive domain = parameter_domain(draw->op, i);
        Value low = {.real = given[i].low}, high = {.real = given[i].high};
        demand(walk, is_known(given[i]) && isfinite(high.real) && is_in_domain(domain, low, low) &&
                         is_in_domain(domain, high, high));
        demand(walk, domain != PRIMITIVE_CHECK_STAGES || is_constant(draw->operands[i]) ||
                         draw->operands[i]->operands[0]->type == TYPE_INT);
        demand(walk, !i || !order || given[i - 1].high <= given[i].low);
        has_weight |= low.real > 0;
    }
    demand(walk, has_weight);
}

/* A stream's value is never closer to 0 or 1 than 1e-17, so its standard exponential and normal lie well inside these.
 */
static const Span EXPONENTIAL = {1e-30, 1e3}, NORMAL = {-50, 50};

static Span of_draw(const Expression *draw, const Span *given) {
    Span first = given[0], last = given[draw->count - 1], spread = product(last, NORMAL);
    switch (draw->op) {
    case OP_EXPONENTIAL: return product(first, EXPONENTIAL);
    case OP_NORMAL: return between(first.low + spread.low, first.high + spread.high);
    case OP_LOGNORMAL: return (Span){exp(first.low + spread.low) / 2, exp(first.high + spread.high) * 2};
    case OP_WEIBULL:
        return product(last, (Span){pow(EXPONENTIAL.low, 1 / first.low), pow(EXPONENTIAL.high, 1 / first.low)});
    case OP_ERLANG: return product(last, (Span){1e-100 / first.high, 1e6});
    case OP_GAMMA: return product(last, (Span){first.low >= 0.1 ? 1e-280 : 0, 1e6 * (first.high + 1)});
    case OP_PARETO: return (Span){last.low / 2, last.high * exp(EXPONENTIAL.high / 20 / first.low)};
    case OP_POISSON: return (Span){0, 1e3 * (first.high + 1)};
    case OP_DISCRETE: return (Span){0, draw->count - 1};
    case OP_BERNOULLI:
    case OP_BETA: return TRUTH;
    default: return between(first.low, last.high + (draw->type == TYPE_REAL ? fabs(last.high) * DBL_EPSILON : 0));
    }
}

/* A positive law gives no zero, however small its value is. */
static Span of_positive_draw(const Expression *draw, const Span *given) {
    Span span = of_draw(draw, given);
    bool is_positive =
        operator_facts(draw->op)->support == LIES_ABOVE_ZERO && (draw->op != OP_EXPONENTIAL || given[0].low > 0);
    return is_positive && is_known(span) ? (Span){fmax(span.low, DBL_TRUE_MIN), span.high} : span;
}

static double nearest_tick(double units, Resolution resolution) {
    return fmin(fmax(round(exact_ticks(units, resolution)), units > 0 ? 1 : -INFINITY), CLOCK.high);
}

static Span of_conversion(SpanWalk *walk, const Expression *node, Span span) {
    Resolution resolution = walk->spans->net->resolution;
    const Expression *number = node->operands[0];
    if (node->op == OP_TO_REAL && number->type == TYPE_INT) return span;
    if (node->op == OP_TO_REAL)
        return (Span){units_of(span.low, resolution),
                      span.high < CLOCK.high ? units_of(span.high, resolution) : INFINITY};

    double mean = number->type == TYPE_REAL ? exact_ticks(expression_mean(number, resolution), resolution) : INFINITY;
    walk->may_be_too_fine |= isnan(mean);
    demand(walk, !(fabs(mean) < FINEST_DELAY) && nearest_tick(span.low, resolution) > -CLOCK.high / 2);
    return (Span){nearest_tick(span.low, resolution), nearest_tick(span.high, resolution)};
}

static Span of_quotient(SpanWalk *walk, Operator op, Span a, Span b) {
    demand(walk, b.low > 0 || (is_known(b) && b.high < 0));
    if (op == OP_REMAINDER) return between(fmin(b.low, 0), fmax(b.high, 0));

    Span exact = hull(between(a.low / b.low, a.high / b.high), between(a.low / b.high, a.high / b.low));
    return op == OP_DIVIDE ? exact : (Span){floor(exact.low) - (exact.low < 0), floor(exact.high)};
}

static Span of_power(SpanWalk *walk, Span a, Span b) {
    demand(walk, a.low > 0 || b.low >= 0);
    if (!(a.low >= 0)) return ANYTHING;
    return hull(between(pow(a.low, b.low), pow(a.high, b.high)), between(pow(a.low, b.high), pow(a.high, b.low)));
}

/* Of operands that are known. */
static Span of_arithmetic(SpanWalk *walk, Operator op, Span a, Span b) {
    switch (op) {
    case OP_ADD: return between(a.low + b.low, a.high + b.high);
    case OP_SUBTRACT: return between(a.low - b.high, a.high - b.low);
    case OP_MULTIPLY: return product(a, b);
    case OP_DIVIDE:
    case OP_QUOTIENT:
    case OP_REMAINDER: return of_quotient(walk, op, a, b);
    case OP_POWER: return of_power(walk, a, b);
    case OP_NEGATE: return between(-a.high, -a.low);
    case OP_MIN: return (Span){fmin(a.low, b.low), fmin(a.high, b.high)};
    case OP_MAX: return (Span){fmax(a.low, b.low), fmax(a.high, b.high)};
    case OP_ABS: return (Span){fmax(fmax(a.low, -a.high), 0), fmax(a.high, -a.low)};
    case OP_FLOOR: return (Span){floor(a.low), floor(a.high)};
    case OP_CEIL: return (Span){ceil(a.low), ceil(a.high)};
    case OP_ROUND: return (Span){round(a.low), round(a.high)};
    case OP_SQRT: return between(sqrt(a.low), sqrt(a.high));
    case OP_EXP: return between(exp(a.low), exp(a.high));
    case OP_LOG: return between(log(a.low), log(a.high));
    case OP_DURATION: demand(walk, a.low >= 0); return a;
    case OP_SIN:
    case OP_COS: return isfinite(a.high) ? (Span){-1, 1} : ANYTHING;
    default: return ANYTHING;
    }
}

/* It would take a lifetime to overflow. */
static bool is_counting(const Expression *node) {
    if (node->op != OP_ADD || node->operands[0]->op != OP_REGISTER || !is_constant(node->operands[1])) return false;

    int64_t step = node->operands[1]->value.integer, first = node->operands[0]->element->values.items[0]->value.integer;
    return step >= 0 && step <= LARGEST_COUNTING_STEP && (double)first < LARGEST_INT;
}

static Span of_operation(SpanWalk *walk, const Expression *node, Span a, Span b) {
    Operator op = node->op;
    bool is_int = node->type == TYPE_INT, only_picks = op == OP_MIN || op == OP_MAX;
    if (is_int && op == OP_REMAINDER && b.low > 0) return (Span){0, b.high - 1};
    if (is_int && !is_known(a) && is_counting(node)) return ANYTHING;
    if (node->type != TYPE_REAL && only_picks) return of_arithmetic(walk, op, a, b);

    bool are_known = is_known(a) && is_known(b);
    demand(walk, are_known || !operator_facts(op)->failure);
    Span span = are_known ? of_arithmetic(walk, op, a, b) : ANYTHING;
    if (is_int) demand(walk, span.low > -LARGEST_INT && span.high < LARGEST_INT);
    if (node->type == TYPE_TIME) demand(walk, span.low >= -CLOCK.high && (op != OP_NEGATE || a.low > -CLOCK.high));
    if (node->type == TYPE_TIME) span = (Span){fmin(span.low, CLOCK.high), fmin(span.high, CLOCK.high)};
    return span;
}

static Span of_leaf(SpanWalk *walk, const Expression *node) {
    switch (node->op) {
    case OP_CONSTANT: return of_value(node->value, node->type);
    case OP_NOW:
    case OP_GRID_TIME: return CLOCK;
    case OP_REGISTER: return of_register(walk, node->element);
    case OP_GATE: return walk_value(walk, node->element->condition);
    case OP_ATTRIBUTE: return walk->attributes[node->attribute->index];
    case OP_LOCAL: return *span_of_local(walk, node->local);
    case OP_COUNT: return (Span){0, fmin((double)element_capacity(node->element), LARGEST_INT / 1024)};
    default: return ANYTHING;
    }
}

static Span of_operands(SpanWalk *walk, const Expression *node, const Span *given) {
    Span options = NOTHING;
    switch (node->op) {
    case OP_CELL: demand_index(walk, given[0], node->element->length); return of_register(walk, node->element);
    case OP_LOOKUP: return of_cells(walk, node->table, given);
    case OP_SELECT: demand_index(walk, given[0], node->count - 1); [[fallthrough]];
    case OP_IF:
        for (uint32_t i = 1; i < node->count; i++) options = hull(options, given[i]);
        return options;
    case OP_LET: return given[1];
    case OP_EXTERNAL: return ANYTHING;
    case OP_ARGMIN:
    case OP_ARGMAX: return (Span){0, node->count - 1};
    default: break;
    }

    if (is_draw(node->op)) {
        demand_domain(walk, node, given);
        return walk->can_fail ? ANYTHING : of_positive_draw(node, given);
    }
    if (node->type == TYPE_BOOL) return TRUTH;
    return is_conversion(node->op) ? of_conversion(walk, node, given[0])
                                   : of_operation(walk, node, given[0], given[node->count - 1]);
}

Span walk_value(SpanWalk *walk, const Expression *expression) {
    const Expression *node = settled_branch(expression);
    if (!node->count) return of_leaf(walk, node);

    Span few[MOST_LAW_PARAMETERS],
        *given = node->count <= MOST_LAW_PARAMETERS ? few : NEW_ARRAY(walk->spans->arena, Span, node->count);
    for (uint32_t i = 0; i < node->count; i++) {
        given[i] = walk_value(walk, node->operands[i]);
        if (node->op == OP_LET && !i) *span_of_local(walk, node->local) = given[0];
    }

    /* What one part may do wrong says nothing of the values of another. */
    bool could_fail = walk->can_fail;
    walk->can_fail = false;
    Span span = of_operands(walk, node, given);
    if (walk->can_fail || !is_known(span)) span = ANYTHING;
    walk->can_fail |= could_fail;
    return span;
}

/* ---- Statements ---- */

static Span *copy_of(const Spans *spans, const Span *attributes) {
    return arena_duplicate(spans->arena, attributes, spans->count * sizeof(Span));
}

static void assign(SpanWalk *walk, const Expression *target, Span span) {
    if (target->op == OP_ATTRIBUTE) walk->attributes[target->attribute->index] = span;
    if (target->op == OP_LOCAL) *span_of_local(walk, target->local) = span;
    if (target->op == OP_CELL) walk_value(walk, target);
}

static void forget_target(void *context, Statement *statement) {
    if (statement->target && statement->target->op != OP_CELL) assign(context, statement->target, ANYTHING);
}

static void walk_branches(SpanWalk *walk, const Statement *choice) {
    SpanWalk other = *walk;
    other.attributes = copy_of(walk->spans, walk->attributes);
    UNSHARE(walk->spans->arena, other.locals);
    uint32_t outer_locals = walk->locals.count;
    walk_statements(walk, choice->body);
    walk_statements(&other, choice->otherwise);

    for (uint32_t i = 0; i < walk->spans->count; i++)
        walk->attributes[i] = hull(walk->attributes[i], other.attributes[i]);
    for (uint32_t i = 0; i < outer_locals; i++)
        walk->locals.items[i].span = hull(walk->locals.items[i].span, other.locals.items[i].span);
    walk->can_fail |= other.can_fail;
    walk->may_be_too_fine |= other.may_be_too_fine;
}

enum { MOST_SAFE_TURNS = 1000 };

static void walk_loop(SpanWalk *walk, const Statement *loop, Span first) {
    Span last = loop->last ? walk_value(walk, loop->last) : ANYTHING;
    demand(walk, last.high - first.low <= MOST_SAFE_TURNS);
    visit_block(loop->body, forget_target, walk);
    if (loop->target) assign(walk, loop->target, hull(first, last));

    walk_statements(walk, loop->body);
    visit_block(loop->body, forget_target, walk);
}

void walk_statements(SpanWalk *walk, Block block) {
    EACH_AT (statement, block) {
        Span value = walk_value(walk, statement->value);
        if (statement->kind == STATEMENT_IF) walk_branches(walk, statement);
        else if (is_loop(statement)) walk_loop(walk, statement, value);
        else if (statement->target) assign(walk, statement->target, value);
    }
}

/* ---- The ways of the tokens ---- */

static void add_initial_tokens(const Spans *spans, const Element *holder, Span *attributes) {
    if (!marking_size(&holder->initial)) return;

    for (uint32_t i = 0; i < spans->count; i++) {
        bool is_always_set = holder->initial.tokens.count;
        EACH (token, holder->initial.tokens) {
            bool is_set = false;
            EACH (field, token) {
                if (field.attribute->index != i) continue;
                attributes[i] = hull(attributes[i], of_value(field.value->value, field.value->type));
                is_set = true;
            }
            is_always_set &= is_set;
        }
        if (!is_always_set) attributes[i] = hull(attributes[i], (Span){0, 0});
    }
}

static void add_tokens_after(const Spans *spans, const Element *event, bool start, Span *attributes) {
    const Span *after = spans->after[start] ? spans->after[start][event->id] : nullptr;
    for (uint32_t i = 0; i < spans->count; i++)
        attributes[i] = hull(attributes[i], (after ? after : spans->everywhere)[i]);
}

SpanWalk walk_from(const Spans *spans, Phase phase) {
    SpanWalk walk = {spans, copy_of(spans, spans->everywhere)};
    const Element *event = phase.event, *holder = event;
    if (takes_tokens(phase)) holder = event->from.count ? event->from.items[0].position : nullptr;
    bool is_unsure = holder && holder != event &&
                     (!always_takes(event->from.items) || is_input(holder) ||
                      use_count(spans->uses, holder, USE_PUTS) > MOST_PUTTERS);
    if (is_unsure) return walk;

    for (uint32_t i = 0; i < spans->count; i++) walk.attributes[i] = holder ? NOTHING : (Span){0, 0};
    if (!holder) return walk;

    add_initial_tokens(spans, holder, walk.attributes);
    if (holder == event) add_tokens_after(spans, event, true, walk.attributes);
    else
        EACH_USE (use, spans->uses, holder, USE_PUTS) add_tokens_after(spans, use->user, false, walk.attributes);

    /* A position that never gets a token. */
    for (uint32_t i = 0; i < spans->count; i++)
        if (walk.attributes[i].low > walk.attributes[i].high) walk.attributes[i] = (Span){0, 0};
    return walk;
}

/* Returns whether that changed anything. */
static bool narrow(Spans *spans, Phase phase) {
    SpanWalk walk = walk_from(spans, phase);
    walk_statements(&walk, *phase_block(phase));

    Span **after = &spans->after[phase.start][phase.event->id];
    bool changes = false;
    for (uint32_t i = 0; i < spans->count; i++) {
        Span before = (*after ? *after : spans->everywhere)[i];
        changes |= before.low != walk.attributes[i].low || before.high != walk.attributes[i].high;
    }
    *after = walk.attributes;
    return changes;
}

static void forget_assigned(void *context, Statement *statement) {
    if (statement->target && statement->target->op == OP_ATTRIBUTE)
        ((Span *)context)[statement->target->attribute->index] = ANYTHING;
}

const Spans *spans_new(const Net *net, const Uses *uses, Arena *arena) {
    Spans *spans = NEW(arena, Spans);
    *spans = (Spans){net, uses, arena, net->attributes.count, NEW_ARRAY(arena, Span, net->attributes.count)};
    EACH_PRESENT (element, net) {
        add_initial_tokens(spans, element, spans->everywhere);
        visit_statements(element, forget_assigned, spans->everywhere);
        for (uint32_t i = 0; is_input(element) && i < net->attributes.count; i++) spans->everywhere[i] = ANYTHING;
    }
    if (!net->attributes.count || (uint64_t)net->attributes.count * net->elements.count > MOST_SPANS) return spans;

    for (int start = 0; start < 2; start++) spans->after[start] = NEW_ARRAY(arena, Span *, net->elements.count);
    bool changed = true;
    for (int pass = 0; pass < MOST_PASSES && changed; pass++) {
        changed = false;
        EACH_PRESENT (event, net) {
            if (event->kind == ELEMENT_ACTIVITY) changed |= narrow(spans, taking_phase(event));
            if (is_event(event)) changed |= narrow(spans, putting_phase(event));
        }
    }
    return spans;
}
