/* A *passage* is a queue that only one net has, with transitions that take each token from it at once. The other net
 * does their work in the events that feed it, so here they are run right after those. The analyzer shows that nothing
 * can tell; that every token is taken, and that the code does the same, is left to the solver. */
#include "analyzer/effects/cascades.h"
#include "verify/proof/prover.h"

#include <stdlib.h>

static bool is_lone(const Prover *prover, int side, const Element *element) {
    return !prover->counterparts->partners[side][element->id];
}

static bool has_shape_of_passage(const Prover *prover, int side, const Element *queue) {
    const Uses *uses = prover->uses[side];
    if (!is_position(queue) || !is_lone(prover, side, queue) || !use_count(uses, queue, USE_TAKES)) return false;

    bool has_shape = !queue->port && !queue->key && !queue->lifo && element_capacity(queue) == UNLIMITED &&
                     !marking_size(&queue->initial) && !is_read(uses, queue);
    EACH_USE (use, uses, queue, USE_PUTS) has_shape &= !is_lone(prover, side, use->user);
    EACH_USE (use, uses, queue, USE_TAKES) {
        const Element *taker = use->user;
        has_shape &= is_lone(prover, side, taker) && taker->kind == ELEMENT_TRANSITION && !is_timed_transition(taker) &&
                     taker->from.count == 1 && is_integer(taker->from.items[0].count, 1) && !taker->from.items[0].where;
        EACH (arc, taker->to)
            has_shape &= element_capacity(arc.position) == UNLIMITED && (is_constant(arc.count) || is_late(&arc));
    }
    return has_shape;
}

static int compare_order(const void *a, const void *b) {
    return event_compare_order(*(Element *const *)a, *(Element *const *)b);
}

/* Each has a constant weight and no condition, or none has a weight. */
static bool is_plain_choice(Elements takers) {
    bool is_plain = true;
    EACH (taker, takers) {
        const Expression *weight = taker->weight;
        is_plain &= takers.items[0]->weight
                        ? weight && is_constant(weight) && weight->value.real > 0 && !taker->condition
                        : !weight;
    }
    return is_plain;
}

static bool can_go_first(Prover *prover, int side, Element *queue, Elements takers) {
    Cascades *cascades = cascades_new(prover->counterparts->nets[side], prover->uses[side], prover->arena);
    EACH_USE (use, prover->uses[side], queue, USE_PUTS) {
        Phase feeder = putting_phase(use->user);
        if (why_not_routed(cascades, prover->arena, feeder, takers, queue)) return false;

        Footprint fed = footprint_of(prover->arena, feeder);
        EACH (taker, takers)
            if (read_after_move(fed, footprint_of(prover->arena, putting_phase(taker)))) return false;
    }
    return true;
}

void choose_passage(Prover *prover, const char *claimed) {
    Element *queue = nullptr;
    uint32_t candidates = 0;
    int side = 0;
    for (int own = 0; own < (claimed ? 1 : 2); own++) {
        EACH (element, prover->counterparts->nets[own]->elements) {
            if ((claimed && !g_str_equal(element->name, claimed)) || !has_shape_of_passage(prover, own, element))
                continue;
            queue = element;
            side = own;
            candidates++;
        }
    }
    if (candidates != 1) return;

    Elements takers = {};
    EACH_USE (use, prover->uses[side], queue, USE_TAKES) PUSH(prover->arena, takers, use->user);
    if (takers.count > 1) qsort((void *)takers.items, takers.count, sizeof(Element *), compare_order);
    if (!takers.count || !is_plain_choice(takers) || !can_go_first(prover, side, queue, takers)) return;

    prover->passage = queue;
    prover->passage_side = side;
    prover->passage_takers = takers;
}

bool is_passage_taker(const Prover *prover, int side, const Element *event) {
    return prover->passage && side == prover->passage_side && event->from.count &&
           event->from.items[0].position == prover->passage;
}

static Term draw_taker(Trace *trace, Elements takers) {
    const Expression **weights = NEW_ARRAY(trace->solver->arena, const Expression *, takers.count);
    for (uint32_t i = 0; i < takers.count; i++) weights[i] = takers.items[i]->weight;
    return evaluate_draw(trace, OP_DISCRETE, nullptr, takers.items[0]->group, weights, takers.count);
}

static void run_taker(Trace *trace, const Element *taker) {
    Solver *solver = trace->solver;
    execute(trace, taker->finish);
    EACH (arc, taker->to) {
        Term count = evaluate(trace, arc.count), zero = integer(solver, 0);
        fail_if(trace, less(solver, count, zero));
        PUSH(solver->arena, trace->put,
             (Transfer){arc.position, choice(solver, trace->path, count, zero), trace->token});
    }
}

void empty_passage(Trace *trace) {
    const Prover *prover = trace->encoding->prover;
    Solver *solver = trace->solver;
    if (!prover->passage || trace->side != prover->passage_side || trace->encoding->is_solo) return;

    Term count = total_moved(trace, trace->put, prover->passage), path = trace->path;
    if (count == integer(solver, 0)) return;

    Elements takers = prover->passage_takers;
    SymbolicToken token = trace->token;
    Term waits = trace->path = conjunction(solver, path, less(solver, integer(solver, 0), count));
    Term drawn = takers.count > 1 && takers.items[0]->weight ? draw_taker(trace, takers) : nullptr;
    for (uint32_t i = 0; i < takers.count; i++) {
        trace->path = waits;
        trace->token = token;
        Term takes = drawn ? identical(solver, drawn, integer(solver, i))
                           : evaluate_condition(trace, takers.items[i]->condition);
        trace->path = conjunction(solver, waits, takes);
        run_taker(trace, takers.items[i]);
        waits = conjunction(solver, waits, denial(solver, takes));
    }

    trace->path = path;
    trace->is_stranded = disjunction(solver, waits, less(solver, integer(solver, 1), count));
}
