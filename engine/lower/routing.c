/* The first few cases of an event get a branch and an outcome each, which native code follows without the agenda. For
 * more, each position has a routine, its delivery, which is called by number; so neither the code of the event nor the
 * time that it takes grows with their number. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

#include <assert.h>

enum { MOST_BRANCHED_CASES = 8, MOST_COMPILED_BRANCHES = 1024 };

static Route route_of_arc(const Arc *arc) {
    const Expression *count = arc->count;
    if (count->op != OP_IF || !is_integer(count->operands[2], 0)) return (Route){arc, 1};

    const Expression *test = count->operands[0], *condition = test->op == OP_AND ? test->operands[0] : nullptr;
    if (condition) test = test->operands[1];
    bool is_case = test->op == OP_EQUAL && test->operands[0]->type == TYPE_INT && is_constant(test->operands[1]);
    if (!is_case) return (Route){arc, 1};
    return (Route){arc, 1, condition, test->operands[0], test->operands[1], count->operands[1]};
}

static bool continues(const Route *route, const Route *next) {
    if (!route->subject || !next->subject) return false;
    return next->first_value->value.bits - route->first_value->value.bits == route->count &&
           expression_equal(route->subject, next->subject) && expression_equal(route->condition, next->condition) &&
           expression_equal(route->copies, next->copies);
}

static bool is_bounded(const Arc *arc) { return element_capacity(arc->position) != UNLIMITED; }

/* Counts, up or down in each position's plan, the arcs whose tokens must be added up for a test. */
static void count_arcs(const Lowering *lowering, Arcs from, Arcs to, int32_t step) {
    EACH (arc, from) plan_of(lowering, arc.position)->arcs += step;
    EACH (arc, to) plan_of(lowering, arc.position)->arcs += is_bounded(&arc) ? step : 0;
}

/* An arc whose count has one of those traits stays alone. */
static Routes join_cases(const Lowering *lowering, Arcs arcs, unsigned lone_traits) {
    Routes routes = {};
    EACH_AT (arc, arcs) {
        bool is_alone =
            lowering->options.plain || plan_of(lowering, arc->position)->arcs > 1 || arc->count->traits & lone_traits;
        Route next = is_alone ? (Route){arc, 1} : route_of_arc(arc);
        if (routes.count && continues(&LAST(routes), &next)) LAST(routes).count++;
        else PUSH(lowering->emitter.scratch, routes, next);
    }
    return routes;
}

/* Until there is a working token, each count reads the first token of its own position. */
Routes routes_from(const Lowering *lowering, Arcs from, Arcs to) {
    count_arcs(lowering, from, to, 1);
    Routes routes = join_cases(lowering, from, from.count && always_takes(from.items) ? 0 : READS_TOKEN);
    count_arcs(lowering, from, to, -1);
    return routes;
}

Routes routes_to(const Lowering *lowering, Arcs to) {
    count_arcs(lowering, (Arcs){}, to, 1);
    Routes routes = join_cases(lowering, to, 0);
    count_arcs(lowering, (Arcs){}, to, -1);

    bool has_branched = false;
    EACH_AT (route, routes) {
        if (route->count == 1) continue;
        route->is_delivered = has_branched || route->count > MOST_BRANCHED_CASES;
        has_branched |= !route->is_delivered;
    }
    return routes;
}

bool is_wide(Routes from, Routes to) {
    uint32_t branches = 0;
    EACH (route, from) branches += route.count;
    EACH (route, to)
        for (uint32_t i = 0; i < route.count; i++) branches += is_bounded(&route.arcs[i]);
    return has_many(from) || has_many(to) || branches > MOST_COMPILED_BRANCHES;
}

Load lower_load(Lowering *lowering, const Route *route) {
    if (route->count == 1) return (Load){lower_arc_count(lowering, route->arcs->count)};

    Emitter *emitter = &lowering->emitter;
    Load load = {.index = COMPUTE(emitter, DO_MOVE, .a = integer_word(emitter, -1))};
    Label none = new_label(emitter);
    if (route->condition) lower_branch(lowering, route->condition, false, none);

    Word value = lower_value(lowering, route->subject);
    Word index = COMPUTE(emitter, DO_MINUS, .a = value, .b = lower_value(lowering, route->first_value));
    emit_jump_if(emitter, DO_JUMP_IF_LESS, index, integer_word(emitter, 0), none);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, index, integer_word(emitter, route->count), none);

    emit_move(emitter, load.index, index);
    load.copies = lower_arc_count(lowering, route->copies);
    place_label(emitter, none);
    return load;
}

Label *branch_by_case(Emitter *emitter, const Route *route, Load load, Label none) {
    Label *targets = NEW_ARRAY(emitter->scratch, Label, route->count);
    for (uint32_t i = 0; i < route->count; i++) targets[i] = new_label(emitter);

    emit_jump_if(emitter, DO_JUMP_IF_LESS, load.index, integer_word(emitter, 0), none);
    emit_switch(emitter, load.index, targets, route->count);
    return targets;
}

void put_token(Lowering *lowering, const Element *position, Word copies) {
    store_put(lowering, &plan_of(lowering, position)->store, lowering->token, copies);
    announce_token(lowering, position);
}

/* ---- Deliveries ---- */

typedef struct Deliveries {
    Word token, copies; /* where the caller leaves them */
    GHashTable *firsts; /* by Route: the number of the first position's delivery, which the others follow */
} Deliveries;

static bool carries_one(const Route *route) { return is_integer(route->copies, 1); }

static guint hash_route(const void *pointer) {
    const Route *route = pointer;
    return route->arcs->position->id + 31 * route->count;
}

static gboolean share_deliveries(const void *first, const void *second) {
    const Route *a = first, *b = second;
    bool are_alike = a->count == b->count && carries_one(a) == carries_one(b);
    for (uint32_t i = 0; are_alike && i < a->count; i++) are_alike = a->arcs[i].position == b->arcs[i].position;
    return are_alike;
}

static Deliveries *new_deliveries(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    Deliveries *deliveries = NEW(emitter->scratch, Deliveries);
    deliveries->firsts =
        arena_own(emitter->scratch, g_hash_table_new(hash_route, share_deliveries), (GDestroyNotify)g_hash_table_unref);

    begin_block(emitter);
    deliveries->token = new_state(emitter, lowering->net->attributes.count);
    deliveries->copies = new_state(emitter, 1);
    return deliveries;
}

static void lower_delivery(Lowering *lowering, const Element *position, bool is_of_one) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_DELIVERY, DEAF);
    emitter->site = &position->location;
    lowering->token = blank_token(lowering);
    EACH (attribute, lowering->net->attributes)
        lowering->token.values[attribute->index] = lowering->deliveries->token + attribute->index;

    put_token(lowering, position, is_of_one ? integer_word(emitter, 1) : lowering->deliveries->copies);
    emit_exit(emitter);
    end_routine(emitter);
}

void lower_deliveries(Lowering *lowering, Elements events) {
    Emitter *emitter = &lowering->emitter;
    EACH (event, events) {
        if (event->to.count < 2) continue;

        Routes routes = routes_to(lowering, event->to);
        EACH_AT (route, routes) {
            if (!route->is_delivered) continue;
            if (!lowering->deliveries) lowering->deliveries = new_deliveries(lowering);
            if (g_hash_table_contains(lowering->deliveries->firsts, route)) continue;

            g_hash_table_insert(lowering->deliveries->firsts, route,
                                GUINT_TO_POINTER(emitter->program->routine_counts[ROUTINE_DELIVERY]));
            for (uint32_t i = 0; i < route->count; i++)
                lower_delivery(lowering, route->arcs[i].position, carries_one(route));
        }
    }
    if (lowering->deliveries) retire_temporaries(emitter);
}

static void deliver(Lowering *lowering, const Route *route, Load load, Label done) {
    Emitter *emitter = &lowering->emitter;
    const Deliveries *deliveries = lowering->deliveries;
    emit_jump_if(emitter, DO_JUMP_IF_LESS, load.index, integer_word(emitter, 0), done);

    save_token(lowering, all_attributes(lowering->net), lowering->token, deliveries->token, IN_WORDS);
    if (!carries_one(route)) EMIT(emitter, DO_MOVE, .d = deliveries->copies, .a = load.copies);

    Word first = given_integer(emitter, GPOINTER_TO_UINT(g_hash_table_lookup(deliveries->firsts, route)));
    EMIT(emitter, DO_DELIVER, .a = COMPUTE(emitter, DO_PLUS, .a = first, .b = load.index));
}

/* ---- Firing ---- */

/* Only the chosen position's listeners are woken. */
static void put_in_branches(Lowering *lowering, const Route *route, Load load, Label done) {
    Emitter *emitter = &lowering->emitter;
    const Label *targets = branch_by_case(emitter, route, load, done);
    Signal *signals = NEW_ARRAY(emitter->scratch, Signal, route->count);
    for (uint32_t i = 0; i < route->count; i++) {
        const Element *position = route->arcs[i].position;
        signals[i] = element_signal(position, GAIN);
        uint32_t raised = emitter->raised.count;

        place_label(emitter, targets[i]);
        put_token(lowering, position, load.copies);
        emit_jump(emitter, done);

        assert(emitter->raised.count == raised ||
               (emitter->raised.count == raised + 1 && LAST(emitter->raised) == signals[i]));
        emitter->raised.count = raised;
    }
    raise_one_of(emitter, load.index, signals, route->count);
}

static void put_along(Lowering *lowering, const Route *route, Load load) {
    if (route->count == 1) {
        put_token(lowering, route->arcs->position, load.copies);
        return;
    }

    Label done = new_label(&lowering->emitter);
    (route->is_delivered ? deliver : put_in_branches)(lowering, route, load, done);
    place_label(&lowering->emitter, done);
}

void put_tokens(Lowering *lowering, Routes routes, const Load *loads) {
    for (uint32_t i = 0; i < routes.count; i++) {
        const Route *route = &routes.items[i];
        put_along(lowering, route, is_late(route->arcs) ? lower_load(lowering, route) : loads[i]);
    }
}
