/* Putting the working token along the `to` arcs. A computed arc comes as a run of arcs, its cases, of which a variable
 * picks one. An event's first few cases get a branch and an outcome each, which native code follows without the agenda.
 * For more, each position has a routine, its delivery, which is called by number; so neither the code of the event nor
 * the time that it takes grows with their number. */
#include "engine/lower/lowering.h"
#include "model/inspect.h"

#include <assert.h>

enum { MOST_BRANCHED_CASES = 8 };

/* Arcs whose counts are `if variable == value then copies else 0`, with values that rise by one; or one other arc. */
typedef struct {
    const Arc *arcs;
    uint32_t count;
    const Expression *variable, *first_value, *copies;
    bool is_delivered;
} Cases;

typedef VECTOR(Cases) Routes;

void put_token(Lowering *lowering, const Element *position, Word copies) {
    store_put(lowering, &plan_of(lowering, position)->store, lowering->token, copies);
    announce_token(lowering, position);
}

static Cases lone_case(const Arc *arc) {
    const Expression *count = arc->count;
    if (count->op != OP_IF || !is_late(arc) || !is_integer(count->operands[2], 0)) return (Cases){arc, 1};

    const Expression *test = count->operands[0];
    bool is_case = test->op == OP_EQUAL && test->operands[0]->op == OP_LOCAL && test->operands[0]->type == TYPE_INT &&
                   is_constant(test->operands[1]);
    return is_case ? (Cases){arc, 1, test->operands[0], test->operands[1], count->operands[1]} : (Cases){arc, 1};
}

static bool continues(const Cases *cases, const Cases *next) {
    return cases->variable && expression_equal(cases->variable, next->variable) &&
           next->first_value->value.bits - cases->first_value->value.bits == cases->count &&
           expression_equal(cases->copies, next->copies);
}

static Routes routes_of(const Lowering *lowering, const Element *event) {
    Routes routes = {0};
    EACH_AT (arc, event->to) {
        Cases next = lone_case(arc);
        if (routes.count && !lowering->options.plain && continues(&LAST(routes), &next)) LAST(routes).count++;
        else PUSH(lowering->emitter.scratch, routes, next);
    }

    bool has_branched = false;
    EACH_AT (cases, routes) {
        if (cases->count == 1) continue;
        cases->is_delivered = has_branched || cases->count > MOST_BRANCHED_CASES;
        has_branched |= !cases->is_delivered;
    }
    return routes;
}

/* ---- Deliveries ---- */

typedef struct Deliveries {
    Word token, copies; /* where the caller leaves them */
    GHashTable *firsts; /* by Cases: the number of the first position's delivery, which the others follow */
} Deliveries;

static bool carries_one(const Cases *cases) { return is_integer(cases->copies, 1); }

static guint hash_cases(const void *pointer) {
    const Cases *cases = pointer;
    return cases->arcs->position->id + 31 * cases->count;
}

static gboolean share_deliveries(const void *first, const void *second) {
    const Cases *a = first, *b = second;
    bool are_alike = a->count == b->count && carries_one(a) == carries_one(b);
    for (uint32_t i = 0; are_alike && i < a->count; i++) are_alike = a->arcs[i].position == b->arcs[i].position;
    return are_alike;
}

static Deliveries *new_deliveries(Lowering *lowering) {
    Emitter *emitter = &lowering->emitter;
    Deliveries *deliveries = NEW(emitter->scratch, Deliveries);
    deliveries->firsts =
        arena_own(emitter->scratch, g_hash_table_new(hash_cases, share_deliveries), (GDestroyNotify)g_hash_table_unref);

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
        Routes routes = routes_of(lowering, event);
        EACH_AT (cases, routes) {
            if (!cases->is_delivered) continue;
            if (!lowering->deliveries) lowering->deliveries = new_deliveries(lowering);
            if (g_hash_table_contains(lowering->deliveries->firsts, cases)) continue;

            g_hash_table_insert(lowering->deliveries->firsts, cases,
                                GUINT_TO_POINTER(emitter->program->routine_counts[ROUTINE_DELIVERY]));
            for (uint32_t i = 0; i < cases->count; i++)
                lower_delivery(lowering, cases->arcs[i].position, carries_one(cases));
        }
    }
    if (lowering->deliveries) retire_temporaries(emitter);
}

static void deliver(Lowering *lowering, const Cases *cases, Word index, Word copies) {
    Emitter *emitter = &lowering->emitter;
    const Deliveries *deliveries = lowering->deliveries;
    save_token(lowering, all_attributes(lowering->net), lowering->token, deliveries->token, IN_WORDS);
    if (!carries_one(cases)) EMIT(emitter, DO_MOVE, .d = deliveries->copies, .a = copies);

    Word first = given_integer(emitter, GPOINTER_TO_UINT(g_hash_table_lookup(deliveries->firsts, cases)));
    EMIT(emitter, DO_DELIVER, .a = COMPUTE(emitter, DO_PLUS, .a = first, .b = index));
}

/* ---- Firing ---- */

/* Only the chosen position's listeners are woken. */
static void put_in_branches(Lowering *lowering, const Cases *cases, Word index, Word copies, Label done) {
    Emitter *emitter = &lowering->emitter;
    Label *targets = NEW_ARRAY(emitter->scratch, Label, cases->count);
    for (uint32_t i = 0; i < cases->count; i++) targets[i] = new_label(emitter);
    emit_switch(emitter, index, targets, cases->count);

    Signal *signals = NEW_ARRAY(emitter->scratch, Signal, cases->count);
    for (uint32_t i = 0; i < cases->count; i++) {
        const Element *position = cases->arcs[i].position;
        signals[i] = element_signal(position, GAIN);
        uint32_t raised = emitter->raised.count;

        place_label(emitter, targets[i]);
        put_token(lowering, position, copies);
        emit_jump(emitter, done);

        assert(emitter->raised.count == raised ||
               (emitter->raised.count == raised + 1 && LAST(emitter->raised) == signals[i]));
        emitter->raised.count = raised;
    }
    raise_one_of(emitter, index, signals, cases->count);
}

static void put_by_case(Lowering *lowering, const Cases *cases) {
    Emitter *emitter = &lowering->emitter;
    Word value = lower_value(lowering, cases->variable);
    Word index = COMPUTE(emitter, DO_MINUS, .a = value, .b = lower_value(lowering, cases->first_value));
    Label done = new_label(emitter);
    emit_jump_if(emitter, DO_JUMP_IF_LESS, index, integer_word(emitter, 0), done);
    emit_jump_if(emitter, DO_JUMP_IF_AT_LEAST, index, integer_word(emitter, cases->count), done);

    Word copies = lower_arc_count(lowering, cases->copies);
    if (cases->is_delivered) deliver(lowering, cases, index, copies);
    else put_in_branches(lowering, cases, index, copies, done);
    place_label(emitter, done);
}

void put_tokens(Lowering *lowering, const Firing *firing) {
    Routes routes = routes_of(lowering, firing->event);
    EACH_AT (cases, routes) {
        const Arc *arc = cases->arcs;
        if (cases->count > 1) put_by_case(lowering, cases);
        else if (is_late(arc)) put_token(lowering, arc->position, lower_arc_count(lowering, arc->count));
        else put_token(lowering, arc->position, firing->put[arc - firing->event->to.items]);
    }
}
