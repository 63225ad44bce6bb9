/* Invariants of one net, found as Houdini finds them: a few claims are made of each slot, and those that some firing
 * can break are struck out until none is. The analyzer's ranges only suggest claims. */
#include "analyzer/effects/effects.h"
#include "verify/proof/prover.h"

#include <float.h>

typedef struct {
    Prover *prover;
    int side;
    Phases phases; /* that change a slot with claims. An arrival has its input in the place of an event */
    GHashTable *listed[2];
    bool has_grown;
} Hunt;

typedef struct {
    Claim *claim;
    Term failure;
} Hazard;

typedef VECTOR(Hazard) Hazards;

static Type type_of(const Slot *slot, int side) {
    return slot->attributes[side] ? slot->attributes[side]->type : slot->elements[side]->type;
}

static bool is_count(const Slot *slot, int side) {
    return !slot->holder && slot->elements[side]->kind != ELEMENT_REGISTER;
}

/* ---- Claims as terms ---- */

static Term assumption_on(const Trace *trace, const Expression *assumed, SymbolicToken token) {
    Trace trial = *trace;
    trial.token = token;
    return evaluate_condition(&trial, assumed);
}

static Term claim_on(Trace *trace, const Claim *claim, Type type, Term value, int64_t growth) {
    Solver *solver = trace->solver;
    if (claim->kind == CLAIM_AT_LEAST) return at_most(solver, constant(solver, type, claim->bound), value);
    if (claim->kind == CLAIM_AT_MOST) return at_most(solver, value, constant(solver, type, claim->bound));
    if (claim->kind == CLAIM_PAST) return at_most(solver, value, clock_term(trace, OP_NOW));

    Term bound = plus(solver, moderation_term(trace), integer(solver, growth));
    return between(solver, Z3(solver, mk_unary_minus, bound), value, bound);
}

static void state_own_invariants(Trace *trace, const Slot *slot, Term value, SymbolicToken token, Term exists) {
    int side = trace->side;
    if (!slot->is_wanted[side]) return;
    if (value && is_count(slot, side)) {
        state_linear_truths(trace, trace->encoding->prover->linear[side], slot->elements[side]);
        return;
    }

    EACH_AT (claim, slot->claims[side]) {
        if (claim->is_refuted) continue;
        Term holds =
            token ? assumption_on(trace, claim->assumed, token) : claim_on(trace, claim, type_of(slot, side), value, 0);
        state_fact(trace->encoding, implication(trace->solver, exists, holds));
    }
}

void state_invariants(Trace *trace, const Slot *slot, Term value, SymbolicToken token, Term exists) {
    state_own_invariants(trace, slot, value, token, exists);
    if (token || trace->encoding->is_solo || !is_equal(slot)) return;

    Trace other = trace_new(trace->encoding, !trace->side);
    state_own_invariants(&other, slot, value, nullptr, exists);
}

/* ---- Making claims ---- */

static bool holds_at_first(Claim claim, Type type, Value value) {
    switch (claim.kind) {
    case CLAIM_AT_LEAST:
        return type == TYPE_REAL ? value.real >= claim.bound.real : value.integer >= claim.bound.integer;
    case CLAIM_AT_MOST:
        return type == TYPE_REAL ? value.real <= claim.bound.real : value.integer <= claim.bound.integer;
    case CLAIM_PAST: return value.integer <= 0;
    default: return value.integer >= -FIRST_MODERATION && value.integer <= FIRST_MODERATION;
    }
}

Value initial_attribute(const Element *holder, uint32_t token, const Attribute *attribute) {
    Value value = {};
    if (token >= holder->initial.tokens.count) return value;
    EACH (field, holder->initial.tokens.items[token])
        if (field.attribute == attribute) value = field.value->value;
    return value;
}

static void make_claim(const Hunt *hunt, Slot *slot, Claim claim) {
    const Element *element = slot->elements[hunt->side];
    Type type = type_of(slot, hunt->side);
    bool holds = true;
    if (!slot->holder)
        EACH (value, element->values) holds &= holds_at_first(claim, type, value->value);
    for (uint32_t i = 0;
         slot->holder && i < MIN(marking_size(&element->initial), MAX(element->initial.tokens.count, 1)); i++)
        holds &= holds_at_first(claim, type, initial_attribute(element, i, slot->attributes[hunt->side]));
    if (holds) PUSH(hunt->prover->arena, slot->claims[hunt->side], claim);
}

static Interval tokens_in(void *context, const Element *holder) { return (Interval){0, token_bound(context, holder)}; }

static void claim_range(const Hunt *hunt, Slot *slot) {
    Prover *prover = hunt->prover;
    int side = hunt->side;
    if (!prover->ranges[side])
        prover->ranges[side] =
            ranges_new(prover->counterparts->nets[side], tokens_in, (void *)prover->linear[side], prover->arena);

    Expression read = {slot->holder ? OP_ATTRIBUTE : OP_REGISTER, type_of(slot, side),
                       .element = (Element *)slot->elements[side], .attribute = slot->attributes[side]};
    Interval range = range_of(prover->ranges[side], &read);
    if (range.least > INT64_MIN && range.least) make_claim(hunt, slot, (Claim){CLAIM_AT_LEAST, {range.least}});
    if (range.most < INT64_MAX) make_claim(hunt, slot, (Claim){CLAIM_AT_MOST, {range.most}});
    if (range.least < -FIRST_MODERATION || range.most > FIRST_MODERATION)
        make_claim(hunt, slot, (Claim){CLAIM_MODERATE});
}

static void make_claims(const Hunt *hunt, Slot *slot) {
    static const Claim of_reals[] = {{CLAIM_AT_LEAST, {.real = -INFINITY}},
                                     {CLAIM_AT_LEAST, {.real = DBL_TRUE_MIN}},
                                     {CLAIM_AT_MOST, {.real = DBL_MAX}}};
    const Element *element = slot->elements[hunt->side];
    if (is_count(slot, hunt->side)) {
        EACH (assumed, hunt->prover->counterparts->nets[hunt->side]->assumptions)
            if (!marking_size(&element->initial))
                PUSH(hunt->prover->arena, slot->claims[hunt->side], (Claim){CLAIM_ASSUMED, .assumed = assumed});
        return;
    }
    if (!slot->holder && element->flow) return;

    Type type = type_of(slot, hunt->side);
    make_claim(hunt, slot, (Claim){CLAIM_AT_LEAST});
    if (type == TYPE_TIME) make_claim(hunt, slot, (Claim){CLAIM_PAST});
    if (type == TYPE_INT) make_claim(hunt, slot, (Claim){CLAIM_AT_LEAST, {1}});
    if (type == TYPE_INT || type == TYPE_BOOL) claim_range(hunt, slot);
    for (size_t i = 0; type == TYPE_REAL && i < G_N_ELEMENTS(of_reals); i++) make_claim(hunt, slot, of_reals[i]);
}

static void list_phase(Hunt *hunt, Phase phase) {
    if (g_hash_table_add(hunt->listed[phase.start], phase.event)) PUSH(hunt->prover->arena, hunt->phases, phase);
}

static void want(Hunt *hunt, Slot *slot) {
    Prover *prover = hunt->prover;
    Element *element = slot ? (Element *)slot->elements[hunt->side] : nullptr;
    if (!element || (slot->holder && !slot->attributes[hunt->side]) || slot->is_wanted[hunt->side]) return;

    if (!prover->linear[hunt->side])
        prover->linear[hunt->side] = linear_truths(prover->counterparts->nets[hunt->side], prover->arena);
    slot->is_wanted[hunt->side] = hunt->has_grown = true;
    want(hunt, slot->holder);
    make_claims(hunt, slot);
    if (!slot->claims[hunt->side].count) return;

    if (element->kind == ELEMENT_ACTIVITY) list_phase(hunt, taking_phase(element));
    if (is_input(element)) list_phase(hunt, (Phase){element});
    EACH_USE (use, prover->uses[hunt->side], element, USE_PUTS) list_phase(hunt, putting_phase(use->user));
    EACH_USE (use, prover->uses[hunt->side], element, USE_WRITES) {
        list_phase(hunt, putting_phase(use->user));
        list_phase(hunt, taking_phase(use->user));
    }
}

static bool want_variable(void *context, Term part) {
    Hunt *hunt = context;
    const Variable *variable = g_hash_table_lookup(hunt->prover->variables, part);
    if (variable) want(hunt, variable->slot);
    return true;
}

/* ---- Striking them out ---- */

/* `value` is null if it is not known, and for a token as a whole. */
static void add_hazards(Trace *trace, Hazards *hazards, Slot *slot, Term path, Term value, SymbolicToken token) {
    Solver *solver = trace->solver;
    EACH_AT (claim, slot->claims[trace->side]) {
        if (claim->is_refuted) continue;

        Term holds = token ? assumption_on(trace, claim->assumed, token) : solver->no;
        if (value) holds = claim_on(trace, claim, type_of(slot, trace->side), value, MODERATE_GROWTH);
        Term happens = conjunction(solver, path, denial(solver, trace->fails));
        PUSH(solver->arena, *hazards, (Hazard){claim, conjunction(solver, happens, denial(solver, holds))});
    }
}

static void arrive(Trace *trace, const Element *input) {
    Solver *solver = trace->solver;
    EACH (attribute, trace->net->attributes) {
        Term value = unknown(solver, attribute->name, sort_of(solver, attribute->type), (Term[]){solver->yes}, 1);
        trace->token[attribute->index] = name_variable(trace->encoding, value, (Variable){.type = attribute->type});
    }
    EACH (assumed, trace->net->assumptions)
        trace->path = conjunction(solver, trace->path, assumption_on(trace, assumed, trace->token));
    PUSH(solver->arena, trace->put, (Transfer){input, integer(solver, 1), trace->token});
}

static Hazards hazards_of(const Hunt *hunt, Encoding *encoding, Phase phase) {
    Solver *solver = encoding->solver;
    encoding->is_solo = true;
    Trace *trace = (Trace[]){trace_new(encoding, hunt->side)};
    if (!is_event(phase.event)) arrive(trace, phase.event);
    else {
        (takes_tokens(phase) ? test_taking : test_finish)(trace, phase.event, &(Enabling){});
        fire(trace, phase.event, phase.start);
    }

    Hazards hazards = {};
    EACH (change, trace->changes)
        if (change.variable && !change.variable->length)
            add_hazards(trace, &hazards, slot_of(hunt->prover, hunt->side, change.variable, nullptr), trace->path,
                        change.term, nullptr);
    EACH (cell, trace->assignments)
        add_hazards(trace, &hazards, slot_of(hunt->prover, hunt->side, cell.variable, nullptr), cell.path, cell.value,
                    nullptr);

    EACH (put, trace->put) {
        Term path = conjunction(solver, trace->path, less(solver, integer(solver, 0), put.count));
        add_hazards(trace, &hazards, slot_of(hunt->prover, hunt->side, put.position, nullptr), path, nullptr,
                    put.token);
        EACH (attribute, trace->net->attributes)
            add_hazards(trace, &hazards, slot_of(hunt->prover, hunt->side, put.position, attribute), path,
                        put.token[attribute->index], nullptr);
    }
    return hazards;
}

/* Returns whether it struck any out. What cannot be decided is struck out too. */
static bool strike_out(const Hunt *hunt, Phase phase) {
    Encoding *encoding = encoding_new(hunt->prover);
    Solver *solver = encoding->solver;
    Hazards hazards = hazards_of(hunt, encoding, phase);
    Term any = solver->no;
    EACH (hazard, hazards) any = disjunction(solver, any, hazard.failure);
    if (any == solver->no) return false;

    g_auto(Query) query = query_about(solver, encoding->facts, any);
    bool has_struck = false;
    for (Answer answer; (answer = query_ask(&query, any)) != IMPOSSIBLE; has_struck = true) {
        any = solver->no;
        EACH (hazard, hazards) {
            hazard.claim->is_refuted |= answer == UNDECIDED || query_may_hold(&query, hazard.failure);
            if (!hazard.claim->is_refuted) any = disjunction(solver, any, hazard.failure);
        }
    }
    return has_struck;
}

bool find_own_invariants(Prover *prover, int side, Term term) {
    Solver *solver = prover->solver;
    Hunt hunt = {prover, side, .listed = {arena_pointer_table(prover->arena), arena_pointer_table(prover->arena)}};
    visit_terms(solver, term, want_variable, &hunt);
    bool is_anything_new = hunt.has_grown;

    while (hunt.has_grown && has_time_left(solver)) {
        hunt.has_grown = false;
        for (uint32_t i = 0; i < hunt.phases.count; i++) {
            Hazards hazards = hazards_of(&hunt, encoding_new(prover), hunt.phases.items[i]);
            EACH (hazard, hazards) visit_terms(solver, hazard.failure, want_variable, &hunt);
        }
    }

    for (bool has_struck = true; has_struck;) {
        has_struck = false;
        for (uint32_t i = hunt.phases.count; i-- > 0;) has_struck |= strike_out(&hunt, hunt.phases.items[i]);
    }
    return is_anything_new;
}

/* What is equal needs to be looked at in only one net, unless the other assumes something. */
bool find_invariants(Prover *prover, Term term) {
    bool needs_both = prover->counterparts->nets[1]->assumptions.count || unequal_slot_in(prover, term);
    bool is_anything_new = find_own_invariants(prover, 0, term);
    return (needs_both && find_own_invariants(prover, 1, term)) || is_anything_new;
}
