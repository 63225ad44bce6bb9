/* The induction. Elements whose text is the same, and which touch only what is equal, need no solver. */
#include "analyzer/effects/continuous.h"
#include "analyzer/effects/effects.h"
#include "verify/proof/prover.h"

typedef VECTOR(const Goal *) Failures;

/* What goals are made for: an element of the first net, one of its watches, or else the `stop` conditions. */
typedef struct {
    const Element *element;
    const Channel *watch;
} Piece;

typedef struct {
    Prover *prover;
    bool *is_alike; /* by element id */
    bool has_same_attributes, has_dropped;
    const Goal *failure, *left_to_runs;
} Induction;

static const Goal *remark(Prover *prover, const char *subject, const char *what) {
    return arena_duplicate(prover->arena, &(Goal){GOAL_OF_BEHAVIOUR, .subject = subject, .what = what}, sizeof(Goal));
}

/* ---- Asking the solver ---- */

static Encoding *encode(Prover *prover, Piece piece, bool has_exact_reals) {
    Encoding *encoding = encoding_new(prover);
    if (!encoding) return nullptr;

    encoding->has_exact_reals = has_exact_reals;
    if (piece.element) add_element_goals(encoding, piece.element);
    else if (piece.watch) add_watch_goals(encoding, piece.watch);
    else add_stop_goals(encoding);
    return encoding;
}

static bool can_fail(const Goal *goal) {
    Term failure = failure_of(goal);
    if (failure == goal->encoding->solver->no) return false;

    g_auto(Query) query = query_about(goal->encoding->solver, goal->encoding->facts, failure);
    return query_ask(&query, failure) != IMPOSSIBLE;
}

/* First as it stands, then with invariants, and last with the exact arithmetic of reals. The same code gives the same
 * goals each time. */
static Failures failures_of(Prover *prover, Piece piece) {
    Failures failures = {};
    Encoding *encoding = encode(prover, piece, false), *exact = nullptr;
    if (!encoding)
        PUSH(prover->arena, failures,
             remark(prover, "the nets", "ways that only the solver Z3 can rule out, which is not installed"));

    for (uint32_t i = 0; encoding && i < encoding->goals.count; i++) {
        if (!can_fail(&encoding->goals.items[i])) continue;
        if (find_invariants(prover, failure_of(&encoding->goals.items[i]))) {
            encoding = encode(prover, piece, false);
            exact = nullptr;
            if (!can_fail(&encoding->goals.items[i])) continue;
        }

        const Goal *goal = &encoding->goals.items[i];
        if (encoding->uses_reals && !unequal_slot_in(prover, goal->conclusion)) {
            if (!exact) exact = encode(prover, piece, true);
            if (failure_of(&exact->goals.items[i]) != failure_of(goal) && !can_fail(&exact->goals.items[i])) continue;
        }
        PUSH(prover->arena, failures, goal);
    }
    return failures;
}

static Term both_enabled(Encoding *encoding, int side, const Element *first, const Element *second) {
    encoding->is_solo = true;
    Trace traces[] = {trace_new(encoding, side), trace_new(encoding, side)};
    test_taking(&traces[0], first, &(Enabling){});
    test_taking(&traces[1], second, &(Enabling){});
    return conjunction(encoding->solver, traces[0].path, traces[1].path);
}

bool are_never_enabled_together(Prover *prover, int side, const Element *first, const Element *second) {
    for (int attempt = 0; attempt < 2; attempt++) {
        Encoding *encoding = encoding_new(prover);
        if (!encoding) return false;

        Goal goal = {.premise = both_enabled(encoding, side, first, second), encoding->solver->no, encoding};
        if (!can_fail(&goal)) return true;
        if (!find_own_invariants(prover, side, goal.premise)) return false;
    }
    return false;
}

/* ---- The beginning ---- */

static bool registers_begin_alike(const Element *first, const Element *second) {
    bool alike = first->length == second->length;
    for (uint32_t i = 0; alike && i < MAX(first->length, 1); i++)
        alike = first->values.items[i % first->values.count]->value.bits ==
                second->values.items[i % second->values.count]->value.bits;
    return alike;
}

static bool attributes_begin_alike(const Slot *slot) {
    const Element *const *holders = slot->elements;
    bool alike = !is_input(holders[0]) || g_str_equal(slot->attributes[0]->name, slot->attributes[1]->name);
    for (uint32_t i = 0; alike && i < MAX(holders[0]->initial.tokens.count, holders[1]->initial.tokens.count); i++)
        alike = initial_attribute(holders[0], i, slot->attributes[0]).bits ==
                initial_attribute(holders[1], i, slot->attributes[1]).bits;
    return alike;
}

static void compare_beginnings(Prover *prover, const Element *element) {
    Slot *slot = slot_of(prover, 0, element, nullptr);
    const Element *partner = slot->elements[1];
    if (element->kind == ELEMENT_REGISTER) {
        if (!registers_begin_alike(element, partner))
            let_differ(prover, slot, false, remark(prover, element->name, "its initial value"));
        return;
    }

    if (marking_size(&element->initial) != marking_size(&partner->initial))
        let_differ(prover, slot, false, remark(prover, element->name, "the number of its initial tokens"));
    EACH (attribute, prover->counterparts->nets[0]->attributes) {
        Slot *own = slot_of(prover, 0, element, attribute);
        if (is_equal(own) && !attributes_begin_alike(own))
            let_differ(prover, own, false,
                       remark(prover, element->name,
                              arena_printf(prover->arena, "`%s` of its first tokens", attribute->name)));
    }
}

static bool have_same_attributes(const Counterparts *counterparts) {
    bool same = counterparts->nets[0]->attributes.count == counterparts->nets[1]->attributes.count;
    EACH (attribute, counterparts->nets[0]->attributes) {
        const Attribute *partner = counterparts->attributes[0][attribute->index];
        same &= partner && g_str_equal(partner->name, attribute->name);
    }
    return same;
}

static void begin(Induction *induction) {
    Prover *prover = induction->prover;
    const Net *net = prover->counterparts->nets[0];
    induction->is_alike = NEW_ARRAY(prover->arena, bool, net->elements.count);
    induction->has_same_attributes = have_same_attributes(prover->counterparts);
    EACH (element, net->elements) {
        bool is_paired = prover->counterparts->partners[0][element->id];
        bool is_same = induction->is_alike[element->id] = is_alike(prover->counterparts, element);
        if (is_paired && element->kind != ELEMENT_TRANSITION && (!is_same || is_input(element)))
            compare_beginnings(prover, element);
    }
}

/* ---- A step ---- */

typedef struct {
    const Induction *induction;
    bool is_clean;
} Cleanness;

static void note_taint(void *context, const Effect *effect) {
    Cleanness *cleanness = context;
    const Induction *induction = cleanness->induction;
    const Element *element = effect->element;
    if (effect->subject == OF_STREAM) cleanness->is_clean &= is_equal(stream_slot(induction->prover, effect->stream));
    if (!element || effect->subject == OF_GATE) return;

    /* Its capacity is part of a test, and its key that of putting a token. */
    bool is_same = element->kind == ELEMENT_REGISTER || !is_move(effect) || induction->is_alike[element->id] ||
                   element->kind == ELEMENT_ACTIVITY;
    bool shows_attributes = is_position(element) && element->channel && !induction->has_same_attributes;
    cleanness->is_clean &= is_same && !shows_attributes && !g_hash_table_contains(induction->prover->tainted, element);
}

static bool stops_are_alike(const Counterparts *counterparts) {
    Expressions first = counterparts->nets[0]->stops, second = counterparts->nets[1]->stops;
    bool alike = first.count == second.count;
    for (uint32_t i = 0; alike && i < first.count; i++)
        alike = expressions_are_alike(counterparts, first.items[i], second.items[i]);
    return alike;
}

static bool is_settled_by_text(const Induction *induction, Piece piece) {
    const Counterparts *counterparts = induction->prover->counterparts;
    Cleanness cleanness = {induction};
    EffectVisitor visitor = {note_taint, &cleanness, .enters_gates = true};
    if (piece.element) {
        cleanness.is_clean =
            induction->is_alike[piece.element->id] && !g_hash_table_contains(induction->prover->tainted, piece.element);
        visit_effects(piece.element, visitor);
    } else if (piece.watch) {
        cleanness.is_clean = expressions_are_alike(counterparts, piece.watch->watched,
                                                   counterparts->channels[0][piece.watch->id]->watched);
        visit_expression_effects(piece.watch->watched, visitor);
    } else {
        cleanness.is_clean = stops_are_alike(counterparts);
        EACH (stop, counterparts->nets[0]->stops) visit_expression_effects(stop, visitor);
    }
    return cleanness.is_clean;
}

static const Goal *root_of(const Prover *prover, const Goal *goal) {
    const Slot *unequal = goal->needed;
    if (!unequal && goal->encoding) unequal = unequal_slot_in(prover, goal->conclusion);
    return unequal && cause_of(unequal) ? cause_of(unequal) : goal;
}

static void check_piece(Induction *induction, Piece piece) {
    Prover *prover = induction->prover;
    if (induction->failure || is_settled_by_text(induction, piece)) return;

    Failures failures = failures_of(prover, piece);
    EACH (goal, failures) {
        if (is_left_to_runs(goal)) induction->left_to_runs = goal;
        else if (goal->slot) {
            let_differ(prover, goal->slot, goal->kind == GOAL_OF_ORDER, root_of(prover, goal));
            induction->has_dropped = true;
        } else if (!induction->failure) induction->failure = root_of(prover, goal);
    }
}

/* ---- Events that only the first net has ---- */

typedef struct {
    Prover *prover;
    const Element *event;
    bool is_dropping, is_felt, is_seen;
} Influence;

static void note_influence(void *context, const Effect *effect) {
    Influence *influence = context;
    Prover *prover = influence->prover;
    if (effect->access == ACCESS_READ) return;

    const Channel *channel = effect->element && is_position(effect->element) ? effect->element->channel : nullptr;
    if (effect->subject == OF_CHANNEL) channel = effect->channel;
    influence->is_seen |= channel && !channel->dropped;
    if (!effect->element && effect->subject != OF_STREAM) return;

    Slot *slot = effect->element ? slot_of(prover, 0, effect->element, nullptr) : stream_slot(prover, effect->stream);
    influence->is_felt |=
        is_equal(slot) && (effect->element || has_stream(prover->counterparts->nets[1], effect->stream));
    if (influence->is_dropping) let_differ(prover, slot, false, nullptr);
}

/* It never fires, or all that it changes may differ. */
static void check_lone_event(Induction *induction, const Element *event) {
    Prover *prover = induction->prover;
    Influence influence = {prover, event};
    visit_effects(event, (EffectVisitor){note_influence, &influence});
    if (!influence.is_felt && !influence.is_seen) return;
    if (!marking_size(&event->initial) && are_never_enabled_together(prover, 0, event, event)) return;

    if (influence.is_seen) induction->failure = remark(prover, event->name, "what it reports");
    influence.is_dropping = true;
    visit_effects(event, (EffectVisitor){note_influence, &influence});
}

/* ---- The whole ---- */

static void induce(Induction *induction) {
    Prover *prover = induction->prover;
    const Counterparts *counterparts = prover->counterparts;
    const Net *net = counterparts->nets[0];
    EACH (element, net->elements)
        if (is_event(element) && !counterparts->partners[0][element->id] && !is_passage_taker(prover, 0, element) &&
            !induction->failure)
            check_lone_event(induction, element);

    do {
        induction->has_dropped = false;
        EACH (element, net->elements)
            if (counterparts->partners[0][element->id]) check_piece(induction, (Piece){element});
        EACH (channel, net->channels)
            if (channel->watched && !channel->dropped) check_piece(induction, (Piece){.watch = channel});
        check_piece(induction, (Piece){});
    } while (induction->has_dropped && !induction->failure);

    EACH (element, net->elements) {
        const Slot *slot =
            element->kind == ELEMENT_REGISTER && element->flow ? slot_of(prover, 0, element, nullptr) : nullptr;
        if (slot && !is_equal(slot) && !induction->failure)
            induction->failure = cause_of(slot) ? cause_of(slot) : remark(prover, element->name, "its flow");
    }
}

static bool feeds_flows(const Prover *prover, int side, const Element *element) {
    return element && prover->flow_inputs[side] && prover->flow_inputs[side][element->id];
}

/* Flows advance with whatever touches what they read. */
static bool have_same_flow_inputs(const Prover *prover) {
    for (int side = 0; side < 2; side++)
        EACH (element, prover->counterparts->nets[side]->elements)
            if (element->kind != ELEMENT_GATE && feeds_flows(prover, side, element) &&
                !feeds_flows(prover, !side, prover->counterparts->partners[side][element->id]))
                return false;
    return true;
}

/* What only the second net has could fail. */
static bool is_within_reach(const Prover *prover, bool is_same_skeleton) {
    bool is_within = have_same_flow_inputs(prover) && (is_same_skeleton || !prover->flow_inputs[0]);
    EACH (element, prover->counterparts->nets[1]->elements) {
        if (prover->counterparts->partners[1][element->id]) continue;
        if (is_event(element)) is_within &= is_passage_taker(prover, 1, element);
        else if (is_position(element)) is_within &= !element->key;
    }
    return is_within;
}

static bool arcs_lead_alike(const Counterparts *counterparts, Arcs first, Arcs second) {
    bool alike = first.count == second.count;
    for (uint32_t i = 0; alike && i < first.count; i++)
        alike = counterparts->partners[0][first.items[i].position->id] == second.items[i].position;
    return alike;
}

static const Goal *rare_failure_of(const Induction *induction, Piece piece) {
    if (is_settled_by_text(induction, piece) ||
        (induction->prover->solver && !has_time_left(induction->prover->solver)))
        return nullptr;

    Failures failures = failures_of(induction->prover, piece);
    EACH (goal, failures)
        if (goal->encoding && goal->kind != GOAL_OF_SAFETY && fails_only_rarely(goal)) return goal;
    return nullptr;
}

/* Where the skeletons differ, partners may well do different things, which the rest makes up for. Runs show whether it
 * does. They cannot where partners differ only in states that are out of the ordinary. */
static const Goal *find_rare_failure(const Induction *induction) {
    const Counterparts *counterparts = induction->prover->counterparts;
    const Goal *failure = nullptr;
    EACH (element, counterparts->nets[0]->elements) {
        const Element *partner = counterparts->partners[0][element->id];
        bool is_comparable =
            partner && (!is_event(element) || (arcs_lead_alike(counterparts, element->from, partner->from) &&
                                               arcs_lead_alike(counterparts, element->to, partner->to)));
        if (is_comparable && !failure) failure = rare_failure_of(induction, (Piece){element});
    }
    EACH (channel, counterparts->nets[0]->channels)
        if (channel->watched && !channel->dropped && !failure)
            failure = rare_failure_of(induction, (Piece){.watch = channel});
    return failure ? failure : rare_failure_of(induction, (Piece){});
}

static void forget_slots(Prover *prover) {
    prover->slots = arena_integer_table(prover->arena);
    prover->stream_slots = arena_name_table(prover->arena);
    prover->variables = arena_pointer_table(prover->arena);
    prover->tainted = arena_pointer_table(prover->arena);
}

// What is left open between two nets of one skeleton. `order` says why their order of declaration matters, if it does.
static Proof judge_same_skeleton(const Induction *induction, const char *order, Arena *arena) {
    const Goal *left = induction->left_to_runs;
    if (induction->failure) return (Proof){PROOF_FAILS, .doubt = describe_doubt(induction->failure, arena)};
    if (order && left) return (Proof){PROOF_FAILS, .doubt = describe_doubt(left, arena)};
    if (order) return (Proof){PROOF_OF_ORDER, .doubt.text = arena_join(arena, "", order)};

    return (Proof){PROOF_LEFT_TO_RUNS,
                   .doubt.text = arena_printf(arena, "`%s` may differ in %s", left->subject, left->what)};
}

// Runs judge nets of different skeletons, but for a difference in their paired parts that is too rare for runs.
static Doubt seek_rare_doubt(Induction *induction, double seconds, Arena *arena) {
    Prover *prover = induction->prover;
    forget_slots(prover);
    prover->passage = nullptr;
    begin(induction);

    if (prover->solver) allow_time(prover->solver, seconds);
    const Goal *rare = find_rare_failure(induction);
    return rare ? describe_doubt(rare, arena) : (Doubt){};
}

static Proof conclude(Prover *prover, ProofOptions options, Arena *arena) {
    bool is_same_skeleton = have_same_skeleton(prover->counterparts);
    if (!is_same_skeleton) choose_passage(prover, options.passage);

    Induction induction = {prover};
    begin(&induction);
    if (is_within_reach(prover, is_same_skeleton)) induce(&induction);
    else induction.failure = remark(prover, "the nets", "their flows");

    const char *order = induction.failure ? nullptr : why_order_matters(prover);
    if (!induction.failure && !order && !induction.left_to_runs) return (Proof){PROOF_HOLDS};
    if (is_same_skeleton) return judge_same_skeleton(&induction, order, arena);
    if (!options.seeks_doubts) return (Proof){PROOF_UNRELATED};

    return (Proof){PROOF_UNRELATED, .doubt = seek_rare_doubt(&induction, options.seconds / 2, arena)};
}

Proof prove(const Counterparts *counterparts, ProofOptions options, Arena *arena) {
    const Net *const *nets = counterparts->nets;
    if (!resolution_equal(nets[0]->resolution, nets[1]->resolution) || nets[0]->step != nets[1]->step)
        return (Proof){PROOF_UNRELATED};

    Prover prover = {counterparts, arena_new(), .seconds = options.seconds};
    forget_slots(&prover);
    for (int side = 0; side < 2; side++) {
        prover.uses[side] = uses_new(nets[side], prover.arena);
        prover.flow_inputs[side] = flow_inputs(nets[side], prover.arena);
    }

    Proof proof = conclude(&prover, options, arena);
    proof.needed_solver = prover.solver;
    arena_release(prover.arena);
    return proof;
}
