/* What the analyzer knows of the counts: their bounds, and the weighted sums that never change. It has checked both in
 * exact integers. */
#include "analyzer/linear/bounds.h"
#include "analyzer/linear/kernel.h"
#include "support/cleanup.h"
#include "verify/proof/prover.h"

enum { LARGEST_NET = 10000, LONGEST_SUM = 64 };
static constexpr double BOUNDS_BUDGET = 4e7;

struct LinearTruths {
    const Incidence *incidence;
    const int64_t *bounds; /* by place; null for a net that is too large */
    Basis flows;
};

const LinearTruths *linear_truths(const Net *net, Arena *arena) {
    LinearTruths *truths = NEW(arena, LinearTruths);
    const Incidence *incidence = truths->incidence = incidence_new(net, arena);
    if (incidence->places.count + incidence->moves.count > LARGEST_NET) return truths;

    /* Tokens do not stay in an output. */
    bool *is_output = NEW_ARRAY(arena, bool, incidence->places.count);
    EACH_AT (place, incidence->places)
        is_output[place - incidence->places.items] = is_position(*place) && (*place)->port == PORT_OUTPUT;

    g_autoptr(LanError) overflow = nullptr;
    if (!kernel_basis(incidence->rows, incidence->places.count, incidence->moves.count, is_output, arena,
                      &truths->flows, &overflow))
        truths->flows = (Basis){};
    truths->bounds = place_bounds(bounds_new(incidence, BOUNDS_BUDGET, arena));
    return truths;
}

int64_t token_bound(const LinearTruths *truths, const Element *holder) {
    int32_t place = truths->incidence->place_of[holder->id];
    return truths->bounds && place != NO_PLACE ? truths->bounds[place] : element_capacity(holder);
}

static int64_t most_of(const Expression *count) {
    if (count->op == OP_IF) return MAX(most_of(count->operands[1]), most_of(count->operands[2]));
    return is_constant(count) ? count->value.integer : UNLIMITED;
}

static bool grows_moderately(const Trace *trace, const Element *holder) {
    bool is_moderate = marking_size(&holder->initial) <= FIRST_MODERATION;
    EACH_USE (use, trace->encoding->prover->uses[trace->side], holder, USE_PUTS) {
        int64_t put = 0;
        EACH (arc, use->user->to)
            if (arc.position == holder) put = clamped_sum(put, most_of(arc.count));
        is_moderate &= put <= MODERATE_GROWTH;
    }
    return is_moderate;
}

static void state_flow(Trace *trace, const Incidence *incidence, Sparse weights) {
    Solver *solver = trace->solver;
    Term sum = integer(solver, 0);
    EACH (entry, weights) {
        Term gain = minus(solver, count_term(trace, incidence->places.items[entry.index], ""),
                          integer(solver, incidence->initial[entry.index]));
        sum = plus(solver, sum, Z3(solver, mk_mul, 2, (Term[]){integer(solver, entry.value), gain}));
    }
    state_fact(trace->encoding, identical(solver, sum, integer(solver, 0)));
}

void state_linear_truths(Trace *trace, const LinearTruths *truths, const Element *holder) {
    Solver *solver = trace->solver;
    Term count = count_term(trace, holder, "");
    state_fact(trace->encoding, at_most(solver, count, integer(solver, token_bound(truths, holder))));
    if (grows_moderately(trace, holder)) state_fact(trace->encoding, at_most(solver, count, moderation_term(trace)));

    int32_t place = truths->incidence->place_of[holder->id];
    EACH (flow, truths->flows.vectors)
        if (place != NO_PLACE && flow.count <= LONGEST_SUM && sparse_at(flow, (uint32_t)place))
            state_flow(trace, truths->incidence, flow);
}
