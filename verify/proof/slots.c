/* A slot that is equal in both nets has one variable for both, so code that does the same gives the very same terms. */
#include "verify/proof/prover.h"

#define LAST_MODERATION (INT64_C(1) << 62)

static Slot *new_slot(Prover *prover) {
    Slot *slot = NEW(prover->arena, Slot);
    slot->number = g_hash_table_size(prover->slots) + g_hash_table_size(prover->stream_slots);
    return slot;
}

Slot *slot_of(Prover *prover, int side, const Element *element, const Attribute *attribute) {
    const Counterparts *counterparts = prover->counterparts;
    const Legend *legend = &counterparts->legends[side];
    uint64_t key = legend->elements[element->id] << 16 | (attribute ? legend->attributes[attribute->index] : 0);
    Slot *slot = g_hash_table_lookup(prover->slots, &key);
    if (slot) return slot;

    Slot *holder = attribute ? slot_of(prover, side, element, nullptr) : nullptr;
    slot = new_slot(prover);
    slot->holder = holder;
    slot->elements[side] = element;
    slot->elements[!side] = counterparts->partners[side][element->id];
    slot->attributes[side] = attribute;
    slot->attributes[!side] = attribute ? counterparts->attributes[side][attribute->index] : nullptr;
    slot->differs = !slot->elements[!side] || (attribute && !slot->attributes[!side]);
    g_hash_table_insert(prover->slots, arena_duplicate(prover->arena, &key, sizeof key), slot);
    return slot;
}

Slot *stream_slot(Prover *prover, const char *stream) {
    Slot *slot = g_hash_table_lookup(prover->stream_slots, stream);
    if (slot) return slot;

    slot = new_slot(prover);
    slot->stream = stream;
    g_hash_table_insert(prover->stream_slots, (void *)stream, slot);
    return slot;
}

bool is_equal(const Slot *slot) {
    return !slot->differs && !(slot->holder && (slot->holder->differs || slot->holder->is_shuffled));
}

void let_differ(Prover *prover, Slot *slot, bool is_shuffled, const Goal *cause) {
    *(is_shuffled ? &slot->is_shuffled : &slot->differs) = true;
    slot->cause = cause;
    if (slot->elements[0]) g_hash_table_add(prover->tainted, (void *)slot->elements[0]);
}

const Goal *cause_of(const Slot *slot) { return slot->cause || !slot->holder ? slot->cause : slot->holder->cause; }

typedef struct {
    const Prover *prover;
    const Slot *unequal;
} Blame;

static bool find_unequal(void *context, Term part) {
    Blame *blame = context;
    const Variable *variable = g_hash_table_lookup(blame->prover->variables, part);
    if (variable && variable->slot && !is_equal(variable->slot) && !(blame->unequal && cause_of(blame->unequal)))
        blame->unequal = variable->slot;
    return true;
}

const Slot *unequal_slot_in(const Prover *prover, Term term) {
    Blame blame = {prover};
    visit_terms(prover->solver, term, find_unequal, &blame);
    return blame.unequal;
}

bool is_unchanging(const Prover *prover, int side, const Element *variable) {
    return !variable->flow && !use_count(prover->uses[side], variable, USE_WRITES);
}

/* ---- Encodings ---- */

Encoding *encoding_new(Prover *prover) {
    if (!prover->solver) prover->solver = solver_new(prover->arena, prover->seconds);
    if (!prover->solver) return nullptr;

    Encoding *encoding = NEW(prover->arena, Encoding);
    *encoding = (Encoding){prover, prover->solver, .stated = arena_pointer_table(prover->arena)};
    return encoding;
}

void state_fact(Encoding *encoding, Term fact) {
    if (fact != encoding->solver->yes && g_hash_table_add(encoding->stated, fact))
        PUSH(encoding->prover->arena, encoding->facts, fact);
}

Trace trace_new(Encoding *encoding, int side) {
    Solver *solver = encoding->solver;
    Trace trace = {encoding,    solver,     side,       encoding->prover->counterparts->nets[side],
                   solver->yes, solver->no, solver->no, .locals = arena_pointer_table(solver->arena)};
    trace.token = zero_token(&trace);
    return trace;
}

/* ---- Variables ---- */

Term name_variable(Encoding *encoding, Term term, Variable variable) {
    Solver *solver = encoding->solver;
    if (variable.label && !g_hash_table_contains(encoding->prover->variables, term))
        g_hash_table_insert(encoding->prover->variables, term,
                            arena_duplicate(solver->arena, &variable, sizeof variable));

    bool is_bool = variable.type == TYPE_BOOL;
    if (variable.type != TYPE_REAL)
        state_fact(encoding, between(solver, integer(solver, is_bool ? 0 : INT64_MIN), term,
                                     integer(solver, is_bool ? 1 : INT64_MAX)));
    return term;
}

static Term variable_of(const Trace *trace, const Slot *slot, const char *role, Z3_sort sort) {
    bool is_shared = is_equal(slot) && !trace->encoding->is_solo;
    g_autofree char *name = g_strdup_printf("%u %d %s", slot->number, is_shared ? 2 : trace->side, role);
    return unknown(trace->solver, name, sort, nullptr, 0);
}

/* Facts are stated once for each variable. Those of both nets count, where the variable is that of both. */
static bool is_new(const Trace *trace, Term variable) { return g_hash_table_add(trace->encoding->stated, variable); }

Term clock_term(Trace *trace, Operator op) {
    Solver *solver = trace->solver;
    const char *name = op == OP_NOW ? "now" : "grid_time()";
    Term latest = op == OP_NOW ? integer(solver, NEVER - 1) : clock_term(trace, OP_NOW);
    Term time = name_variable(trace->encoding, unknown(solver, name, solver->integers, nullptr, 0),
                              (Variable){name, TYPE_TIME});
    state_fact(trace->encoding, between(solver, integer(solver, 0), time, latest));
    return time;
}

/* It starts at 2^40 and grows by MODERATE_GROWTH with each firing, so it stays under 2^62 for nearly 2^56 firings. */
Term moderation_term(Trace *trace) {
    Solver *solver = trace->solver;
    Term bound = unknown(solver, "moderation", solver->integers, nullptr, 0);
    state_fact(trace->encoding,
               between(solver, integer(solver, FIRST_MODERATION), bound, integer(solver, LAST_MODERATION)));
    return bound;
}

Term register_term(Trace *trace, const Element *variable) {
    Solver *solver = trace->solver;
    Slot *slot = slot_of(trace->encoding->prover, trace->side, variable, nullptr);
    Z3_sort sort = sort_of(solver, variable->type);
    if (variable->length) return variable_of(trace, slot, "", Z3(solver, mk_array_sort, solver->integers, sort));

    Term value = variable_of(trace, slot, variable->flow && trace->is_acting ? "advanced" : "", sort);
    if (is_new(trace, value)) state_invariants(trace, slot, value, nullptr, solver->yes);
    return name_variable(trace->encoding, value, (Variable){variable->name, variable->type, slot});
}

/* `cells` may have been assigned to, but what is known is known of the cell as it was. */
Term cell_term(Trace *trace, const Element *array, Term cells, Term index) {
    Solver *solver = trace->solver;
    Slot *slot = slot_of(trace->encoding->prover, trace->side, array, nullptr);
    Term before = Z3(solver, mk_select, register_term(trace, array), index);
    const Value *known = value_of(solver, index);
    const char *label = known ? arena_printf(solver->arena, "%s[%" G_GINT64_FORMAT "]", array->name, known->integer)
                              : arena_join(solver->arena, "a cell of ", array->name);

    name_variable(trace->encoding, before, (Variable){label, array->type, slot});
    if (is_new(trace, before)) state_invariants(trace, slot, before, nullptr, solver->yes);
    return Z3(solver, mk_select, cells, index);
}

/* With a role it is some other number that goes with the holder's tokens. */
Term count_term(Trace *trace, const Element *holder, const char *role) {
    Solver *solver = trace->solver;
    Slot *slot = slot_of(trace->encoding->prover, trace->side, holder, nullptr);
    Term count = variable_of(trace, slot, trace->is_midway ? "midway" : role, solver->integers);
    state_fact(trace->encoding, between(solver, integer(solver, 0), count, integer(solver, element_capacity(holder))));
    if (!is_new(trace, count)) return count;

    const char *label = arena_printf(solver->arena, "%s(%s)", *role ? role : "count", holder->name);
    name_variable(trace->encoding, count, (Variable){label, TYPE_INT, slot});
    if (!*role && !trace->is_midway) state_invariants(trace, slot, count, nullptr, solver->yes);
    return count;
}

Term stream_term(Trace *trace, const char *stream) {
    return variable_of(trace, stream_slot(trace->encoding->prover, stream), "", trace->solver->integers);
}

SymbolicToken token_term(Trace *trace, const Element *holder, const char *role, Term exists) {
    Prover *prover = trace->encoding->prover;
    SymbolicToken token = zero_token(trace);
    EACH (attribute, trace->net->attributes) {
        Slot *slot = slot_of(prover, trace->side, holder, attribute);
        Term value = token[attribute->index] = variable_of(trace, slot, role, sort_of(trace->solver, attribute->type));
        name_variable(trace->encoding, value, (Variable){attribute->name, attribute->type, slot, slot->attributes[0]});
        state_invariants(trace, slot, value, nullptr, exists);
    }

    state_invariants(trace, slot_of(prover, trace->side, holder, nullptr), nullptr, token, exists);
    return token;
}

SymbolicToken zero_token(Trace *trace) {
    SymbolicToken token = NEW_ARRAY(trace->solver->arena, Term, trace->net->attributes.count);
    EACH (attribute, trace->net->attributes)
        token[attribute->index] = constant(trace->solver, attribute->type, (Value){});
    return token;
}
