/* The firing rule as terms, in the order that docs/language.md gives to the tests. */
#include "verify/proof/prover.h"

static void require(Trace *trace, Term condition) { trace->path = conjunction(trace->solver, trace->path, condition); }

static Term is_positive(Trace *trace, Term count) { return less(trace->solver, integer(trace->solver, 0), count); }

static SymbolicToken either_token(Trace *trace, Term condition, SymbolicToken then, SymbolicToken otherwise) {
    SymbolicToken token = zero_token(trace);
    for (uint32_t i = 0; i < trace->net->attributes.count; i++)
        token[i] = choice(trace->solver, condition, then[i], otherwise[i]);
    return token;
}

Term total_moved(Trace *trace, Transfers transfers, const Element *position) {
    Term total = integer(trace->solver, 0);
    EACH (transfer, transfers)
        if (transfer.position == position && transfer.count) total = plus(trace->solver, total, transfer.count);
    return total;
}

Term attribute_put(Trace *trace, const Element *position, const Attribute *attribute) {
    Term value = nullptr;
    for (uint32_t i = trace->put.count; i-- > 0;) {
        const Transfer *put = &trace->put.items[i];
        if (put->position != position) continue;

        Term own = put->token[attribute->index];
        value = value ? choice(trace->solver, is_positive(trace, put->count), own, value) : own;
    }
    return value ? value : constant(trace->solver, attribute->type, (Value){});
}

static Term arc_count(Trace *trace, const Arc *arc) {
    Term count = evaluate(trace, arc->count);
    fail_if(trace, less(trace->solver, count, integer(trace->solver, 0)));
    return count;
}

/* ---- Tests ---- */

/* The test itself may not get as far as that token, so an error here is kept apart. */
static Trying try_token(const Trace *trace, const Element *holder, const Expression *condition, SymbolicToken token) {
    Trace trial = *trace;
    trial.fails = trace->solver->no;
    trial.token = token;
    Trying trying = {holder, trace->path, evaluate_condition(&trial, condition)};

    require(&trial, trying.passes);
    if (condition && condition->op == OP_RANKED) trying.key = evaluate(&trial, condition->operands[1]);
    trying.fails = trial.fails;
    return trying;
}

static bool searches(const Element *event, const Element *position) {
    bool has_where = false;
    EACH (arc, event->from) has_where |= arc.position == position && arc.where;
    return event->match || has_where;
}

/* Whether the search finds a token, and which, is left open. It is the same in both nets if they judge each token
 * alike. */
static SymbolicToken pick_token(Trace *trace, const Element *event, const Arc *arc, Term count, Enabling *enabling) {
    Solver *solver = trace->solver;
    const Element *position = arc->position;
    uint64_t number = legend_of(trace)->elements[event->id];
    const char *role = arena_printf(solver->arena, "picked by %" G_GUINT64_FORMAT, number);

    Term has_tokens = is_positive(trace, count_term(trace, position, "")), path = trace->path;
    require(trace, conjunction(solver, has_tokens, is_positive(trace, count)));
    PUSH(solver->arena, enabling->tryings,
         try_token(trace, position, arc->where, token_term(trace, position, "tried", has_tokens)));
    trace->path = path;

    SymbolicToken picked = token_term(trace, position, role, has_tokens);
    Term is_found = conjunction(solver, has_tokens, is_positive(trace, count_term(trace, position, role)));
    require(trace, implication(solver, is_positive(trace, count),
                               conjunction(solver, is_found, try_token(trace, position, arc->where, picked).passes)));
    return picked;
}

static void require_constant_counts(Trace *trace, const Element *event) {
    Transfers needs = {};
    EACH (arc, event->from) {
        if (!is_constant(arc.count)) continue;
        PUSH(trace->solver->arena, needs, (Transfer){arc.position, evaluate(trace, arc.count)});
        require(trace,
                at_most(trace->solver, total_moved(trace, needs, arc.position), count_term(trace, arc.position, "")));
    }
}

static void take_tokens(Trace *trace, const Element *event, Enabling *enabling) {
    Solver *solver = trace->solver;
    Element *const *partners = trace->encoding->prover->counterparts->partners[trace->side];
    SymbolicToken working = zero_token(trace);
    Term has_token = solver->no;
    EACH_AT (arc, event->from) {
        const Element *position = arc->position;
        Transfer taken = {position, .token = head_of(trace, position)};
        trace->token = either_token(trace, has_token, working, taken.token);
        taken.count = arc_count(trace, arc);
        if (searches(event, position) || (enabling->partner && searches(enabling->partner, partners[position->id])))
            taken.token = pick_token(trace, event, arc, taken.count, enabling);

        PUSH(solver->arena, trace->taken, taken);
        require(trace, at_most(solver, total_moved(trace, trace->taken, position), count_term(trace, position, "")));
        Term gives = conjunction(solver, denial(solver, has_token), is_positive(trace, taken.count));
        working = either_token(trace, gives, taken.token, working);
        has_token = disjunction(solver, has_token, is_positive(trace, taken.count));
    }
    trace->token = working;
}

/* An arc that is late gets its count in the firing. */
static void require_room(Trace *trace, const Element *event) {
    Solver *solver = trace->solver;
    EACH_AT (arc, event->to) {
        const Element *position = arc->position;
        PUSH(solver->arena, trace->put, (Transfer){position, is_late(arc) ? nullptr : arc_count(trace, arc)});
        if (element_capacity(position) == UNLIMITED) continue;

        Term left = minus(solver, count_term(trace, position, ""), total_moved(trace, trace->taken, position));
        require(trace, at_most(solver, plus(solver, left, total_moved(trace, trace->put, position)),
                               integer(solver, element_capacity(position))));
    }
}

void test_taking(Trace *trace, const Element *event, Enabling *enabling) {
    Solver *solver = trace->solver;
    if (event->kind == ELEMENT_ACTIVITY && element_capacity(event) != UNLIMITED)
        require(trace, less(solver, count_term(trace, event, ""), integer(solver, element_capacity(event))));
    require_constant_counts(trace, event);
    take_tokens(trace, event, enabling);
    require(trace, evaluate_condition(trace, event->condition));
    if (event->kind == ELEMENT_TRANSITION) require_room(trace, event);
    if (!event->weight && !event->rate) return;

    Term share = enabling->share = evaluate(trace, event->weight ? event->weight : event->rate), zero = real(solver, 0);
    fail_if(trace, denial(solver, at_most(solver, zero, share)));
    if (event->weight) fail_if(trace, at_most(solver, real(solver, 1e300), share));
    require(trace, less(solver, zero, share));
}

void test_finish(Trace *trace, const Element *activity, Enabling *enabling) {
    Solver *solver = trace->solver;
    Term has_tokens = is_positive(trace, count_term(trace, activity, ""));
    require(trace, has_tokens);
    trace->token = token_term(trace, activity, "leaving", has_tokens);

    PUSH(solver->arena, enabling->tryings, try_token(trace, activity, activity->until, trace->token));
    PUSH(solver->arena, trace->taken, (Transfer){activity, integer(solver, 1), trace->token});
    require(trace, LAST(enabling->tryings).passes);
    require_room(trace, activity);
}

/* ---- Firings ---- */

void fire(Trace *trace, const Element *event, bool start) {
    trace->is_acting = true;
    execute(trace, start ? event->start : event->finish);
    if (start) {
        PUSH(trace->solver->arena, trace->put, (Transfer){event, integer(trace->solver, 1), trace->token});
        return;
    }

    for (uint32_t i = 0; i < event->to.count; i++) {
        if (is_late(&event->to.items[i])) trace->put.items[i].count = arc_count(trace, &event->to.items[i]);
        trace->put.items[i].token = trace->token;
    }
    empty_passage(trace);
}

Term delay_term(Trace *trace, const Element *event) {
    Solver *solver = trace->solver;
    const Expression *delay = event->delay;
    if (!delay) return integer(solver, 0);

    Term value = evaluate(trace, delay);
    fail_if(trace, denial(solver, at_most(solver, constant(solver, delay->type, (Value){}), value)));
    if (delay->type == TYPE_TIME) return value;
    return apply_primitive(trace, operator_primitive(OP_TO_TIME, delay->type), TYPE_TIME, value, nullptr);
}
