/* Where stays are kept. A single server has its token in plain words. Stays of random length have seats, each with a
 * timer, and all others a schedule, with one timer for the first of them. Every choice here is only one of speed. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"
#include "model/walk.h"

enum {
    FEW_ITEMS = 4,
    FEW_SEATS = 4,
    MOST_STEPS_TO_A_POOL = 3,
    USUAL_SEATS = 31,             /* where nothing tells how many tokens there will be */
    MOST_SEATS = 128,             /* past this a schedule is faster */
    MOST_SEATS_GONE_THROUGH = 15, /* at each pause, or at each tie where those are common */
    MOST_ELEMENTS_WITH_MANY_SEATS = 2000,
};

uint32_t stay_width(const Plan *plan) {
    return (plan->seats ? STAY_VALUES : SCHEDULE_VALUES) + plan->store.stored.count;
}

/* A position that starts with tokens is taken for a pool or a closed population. It may be seized a few steps before.
 */
static int64_t size_of_pool(const Uses *uses, const Element *event, int steps) {
    int64_t size = UNLIMITED;
    EACH (arc, event->from) {
        const ElementUses *position = uses_of(uses, arc.position);
        const Element *feeder = position->count[USE_PUTS] == 1 ? position->first[USE_PUTS]->user : nullptr;
        if (marking_size(&arc.position->initial)) size = MIN(size, marking_size(&arc.position->initial));
        else if (steps && feeder && feeder->kind == ELEMENT_TRANSITION && event->from.count == 1)
            size = size_of_pool(uses, feeder, steps - 1);
    }
    return size;
}

/* 0 if nothing tells. */
static int64_t likely_population(const Uses *uses, const Element *activity) {
    int64_t inside = marking_size(&activity->initial);
    int64_t pooled = clamped_sum(size_of_pool(uses, activity, MOST_STEPS_TO_A_POOL), inside);
    int64_t population = MIN(element_capacity(activity), pooled);
    return population == UNLIMITED ? inside : population;
}

/* Whether its values may be spread so finely that ties are rare. `attributes` says that of each, or is null. */
static bool may_be_spread(const Expression *node, const bool *attributes) {
    node = settled_branch(node);
    if (node->type == TYPE_INT || node->type == TYPE_BOOL || is_constant(node)) return false;
    if (node->op == OP_ATTRIBUTE) return !attributes || attributes[node->attribute->index];
    if (node->op < OP_IF || is_draw(node->op)) return true;

    for (uint32_t i = 0; i < node->count; i++)
        if (may_be_spread(node->operands[i], attributes)) return true;
    return false;
}

static void note_assignment(void *context, Statement *statement) {
    bool *attributes = context;
    if (statement->target && statement->target->op == OP_ATTRIBUTE)
        attributes[statement->target->attribute->index] |= may_be_spread(statement->value, nullptr);
}

static const bool *spread_attributes(const Lowering *lowering, Elements events) {
    if (lowering->emitter.program->arrival_slot >= 0) return nullptr;

    bool *attributes = NEW_ARRAY(lowering->emitter.scratch, bool, lowering->net->attributes.count);
    EACH (event, events) visit_statements(event, note_assignment, attributes);
    return attributes;
}

/* The tokens that all sources make in a unit of time; NaN if that is not known. */
static double inflow_of(const Net *net, Elements events) {
    double inflow = net_has_inputs(net) ? NAN : 0;
    EACH (source, events) {
        if (source->from.count || !source->to.count) continue;
        bool is_simple = source->delay && (source->kind == ELEMENT_TRANSITION || element_capacity(source) == 1);
        inflow += is_simple ? 1 / expression_mean(source->delay, net->resolution) : NAN;
    }
    return inflow > 0 ? inflow : NAN;
}

typedef struct {
    const bool *spread; /* by attribute */
    double inflow;
} Guesses;

/* A schedule is better where it seldom has two stays, and where delays are all alike or, for want of draws, follow a
 * pattern. The debugger lists it. */
static uint32_t seats_for(const Lowering *lowering, const Element *activity, Guesses guesses) {
    const Expression *delay = activity->delay ? settled_branch(activity->delay) : nullptr;
    if (!lowering->draws || !delay || is_constant(delay) || lowering->options.plain || lowering->is_listed) return 0;

    int64_t population = likely_population(lowering->uses, activity), most = MOST_SEATS;
    if (activity->pause || !may_be_spread(delay, guesses.spread)) most = MOST_SEATS_GONE_THROUGH;
    if (lowering->net->elements.count > MOST_ELEMENTS_WITH_MANY_SEATS) most = FEW_SEATS;
    bool is_lonely = guesses.inflow * expression_mean(delay, lowering->net->resolution) < 1;
    if (population == 1 && element_capacity(activity) > 1) return 0;
    if (population > most || (!population && (is_lonely || !may_be_spread(delay, guesses.spread)))) return 0;
    return (uint32_t)(population ? population : MIN(USUAL_SEATS, most));
}

/* Many seats have a crowd to fall back on, should ties turn out to be common. */
static bool may_have_crowd(const Element *activity, const Plan *plan) {
    return element_capacity(activity) > plan->seats || plan->seats > MOST_SEATS_GONE_THROUGH;
}

static void plan_seats(Emitter *emitter, const Element *activity, Plan *plan) {
    bool has_crowd = may_have_crowd(activity, plan);
    uint32_t width = stay_width(plan);
    plan->seats += has_crowd;
    plan->format = stays_format(width, has_crowd, activity->pause);
    if (has_crowd) new_state(emitter, SCHEDULE_WORDS);
    if (has_crowd) begin_block(emitter);
    plan->stays = new_state(emitter, SEATING_WORDS + (size_t)plan->seats * width);

    Stays stays = stays_at(emitter->program->words.items + plan->stays, nullptr, (Calendar){}, plan->format);
    stays.seating[SEATING_FREE].bits = has_crowd;
    stays.seating[SEATING_FIRST_SLOT].integer = plan->slot;
    stays.seating[SEATING_SEATS].bits = plan->seats;
    for (uint32_t seat = 0; seat < plan->seats; seat++) {
        seat_row(stays, seat)[STAY_DUE].integer = NEVER;
        seat_row(stays, seat)[STAY_SERIAL].bits = (seat + 1) % plan->seats;
    }
}

static uint32_t plan_timers(Lowering *lowering, const Element *activity, Guesses guesses,
                            bool has_siblings_with_seats) {
    Plan *plan = plan_of(lowering, activity);
    bool has_one_server = element_capacity(activity) <= 1 && !lowering->options.plain;
    plan->seats = !has_one_server || has_siblings_with_seats ? seats_for(lowering, activity, guesses) : 0;
    plan->single = has_one_server && !plan->seats;
    return plan->seats + (!plan->seats || may_have_crowd(activity, plan));
}

static gpointer declaration_key(const Element *element) {
    return GUINT_TO_POINTER(g_direct_hash(element->location.source) ^ element->location.offset);
}

/* A single server takes a seat if others from the same text have some, so that all can share their code. */
void plan_slots(Lowering *lowering, Elements events) {
    Guesses guesses = {spread_attributes(lowering, events), inflow_of(lowering->net, events)};
    g_autoptr(GHashTable) seated = g_hash_table_new(nullptr, nullptr);
    EACH (event, events)
        if (event->kind == ELEMENT_ACTIVITY && element_capacity(event) > 1 && seats_for(lowering, event, guesses))
            g_hash_table_add(seated, declaration_key(event));

    Program *program = lowering->emitter.program;
    int32_t slot = program->arrival_slot + 1, items = slot;
    EACH (event, events) {
        if (plan_of(lowering, event)->trail) continue;

        items += event->kind == ELEMENT_ACTIVITY || is_timed_transition(event);
        plan_of(lowering, event)->slot = program->slots[event->id] = slot;
        if (event->kind != ELEMENT_ACTIVITY) slot += is_timed_transition(event);
        else
            slot +=
                (int32_t)plan_timers(lowering, event, guesses, g_hash_table_contains(seated, declaration_key(event)));
    }
    program->layout.items_clear = items <= FEW_ITEMS;
}

void plan_stays(Lowering *lowering, const Element *activity) {
    Emitter *emitter = &lowering->emitter;
    Plan *plan = plan_of(lowering, activity);
    if (activity->pause) {
        plan->pause = new_state(emitter, PAUSE_WORDS + 1);
        emitter->program->words.items[plan->pause + SINGLE_DUE].integer = NEVER;
    }

    if (plan->trail) plan->stays = new_state(emitter, DATED_RING_WORDS + 1);
    else if (plan->single) plan->stays = new_state(emitter, plan->store.stored.count);
    else if (plan->seats) plan_seats(emitter, activity, plan);
    else plan->stays = new_state(emitter, SCHEDULE_WORDS);
}
