/* What must hold of an element and its partner. The first net may fail where the second does not, so every goal is
 * for the states in which the first goes on. */
#include "analyzer/effects/continuous.h"
#include "verify/proof/prover.h"

/* The same piece of both nets. */
typedef struct {
    Encoding *encoding;
    Solver *solver;
    const char *subject;
    Trace traces[2];
    Term context; /* in which it is run */
} Comparison;

#define TEXT(...) arena_printf(comparison->solver->arena, __VA_ARGS__)

Term failure_of(const Goal *goal) {
    Solver *solver = goal->encoding->solver;
    return conjunction(solver, goal->premise, denial(solver, goal->conclusion));
}

static Comparison comparison_new(Encoding *encoding, const char *subject) {
    return (Comparison){
        encoding, encoding->solver, subject, {trace_new(encoding, 0), trace_new(encoding, 1)}, encoding->solver->yes};
}

static void add_goal(Comparison *comparison, GoalKind kind, Slot *slot, const char *what, Term conclusion) {
    Solver *solver = comparison->solver;
    Term premise = conjunction(solver, comparison->context, denial(solver, comparison->traces[0].fails));
    PUSH(solver->arena, comparison->encoding->goals,
         (Goal){kind, slot, comparison->subject, what, premise, conclusion, comparison->encoding});
}

static void expect(Comparison *comparison, const char *what, Term conclusion) {
    add_goal(comparison, GOAL_OF_BEHAVIOUR, nullptr, what, conclusion);
}

static void expect_form(Comparison *comparison, const char *what, bool holds) {
    expect(comparison, what, holds ? comparison->solver->yes : comparison->solver->no);
}

static void expect_equal(Comparison *comparison, const char *what, const Slot *slot) {
    expect_form(comparison, what, is_equal(slot));
    LAST(comparison->encoding->goals).needed = slot;
}

/* Either may be null, or of another type. */
static Term same_terms(Solver *solver, Term first, Term second) {
    if (!first || !second) return first == second ? solver->yes : solver->no;
    return Z3(solver, get_sort, first) == Z3(solver, get_sort, second) ? identical(solver, first, second) : solver->no;
}

static void expect_safety(Comparison *comparison, Term first_fails, Term second_fails) {
    add_goal(comparison, GOAL_OF_SAFETY, nullptr, "an error of the second net alone",
             implication(comparison->solver, second_fails, first_fails));
}

static void expect_no_new_error(Comparison *comparison) {
    expect_safety(comparison, comparison->traces[0].fails, comparison->traces[1].fails);
}

/* ---- Tests ---- */

static const Trying *trying_at(const Enabling *enabling, const Element *holder) {
    EACH_AT (trying, enabling->tryings)
        if (trying->holder == holder) return trying;
    return nullptr;
}

static void compare_tryings(Comparison *comparison, const Enabling *enablings) {
    Solver *solver = comparison->solver;
    Element *const *partners = comparison->encoding->prover->counterparts->partners[1];
    EACH_AT (second, enablings[1].tryings) {
        const Trying *first = trying_at(&enablings[0], partners[second->holder->id]);
        expect_safety(comparison, first ? first->fails : solver->no, second->fails);
        if (!first) continue;

        Term is_tried =
            conjunction(solver, conjunction(solver, first->path, second->path), denial(solver, first->fails));
        Term ranks_alike = implication(solver, first->passes, same_terms(solver, first->key, second->key));
        expect(comparison, TEXT("which token it takes from `%s`", first->holder->name),
               implication(solver, is_tried,
                           conjunction(solver, identical(solver, first->passes, second->passes), ranks_alike)));
    }
}

/* From here on both are enabled. */
static void compare_tests(Comparison *comparison, const Enabling *enablings, const char *what) {
    Solver *solver = comparison->solver;
    Trace *traces = comparison->traces;
    expect(comparison, what, identical(solver, traces[0].path, traces[1].path));
    compare_tryings(comparison, enablings);
    expect_no_new_error(comparison);

    comparison->context =
        conjunction(solver, conjunction(solver, traces[0].path, traces[1].path), denial(solver, traces[0].fails));
    for (int side = 0; side < 2; side++) {
        traces[side].path = solver->yes;
        traces[side].fails = solver->no;
    }
}

/* ---- Effects ---- */

static void compare_change(Comparison *comparison, int side, Change change) {
    Prover *prover = comparison->encoding->prover;
    Change subjects[2] = {change, change};
    Slot *slot = nullptr;
    const char *what = nullptr;
    if (change.channel) {
        subjects[!side].channel = prover->counterparts->channels[side][change.channel->id];
        what = TEXT("what it observes as `%s`", subjects[0].channel->name);
    } else if (change.stream) {
        slot = stream_slot(prover, change.stream);
        what = TEXT("how often it draws from \"%s\"", stream_original(prover->arena, change.stream));
    } else {
        slot = slot_of(prover, side, change.variable, nullptr);
        subjects[!side].variable = slot->elements[!side];
        what = TEXT("the new value of `%s`", change.variable->name);
    }
    if (slot && !is_equal(slot)) return;

    Term first = present_value(&comparison->traces[0], subjects[0]),
         second = present_value(&comparison->traces[1], subjects[1]);
    add_goal(comparison, slot ? GOAL_OF_STATE : GOAL_OF_BEHAVIOUR, slot, what,
             identical(comparison->solver, first, second));
}

/* A passage may bring tokens that are not copies of one. Where that is so, there is no proof. */
static Term are_all_put_as(Trace *trace, const Element *position, const Attribute *attribute, Term value) {
    Solver *solver = trace->solver;
    Term all = solver->yes;
    EACH (put, trace->put) {
        if (put.position != position) continue;
        Term own = attribute ? put.token[attribute->index] : value;
        all = conjunction(
            solver, all,
            implication(solver, less(solver, integer(solver, 0), put.count), same_terms(solver, own, value)));
    }
    return all;
}

/* An attribute that a net lacks counts as zero. */
static Term same_attribute_put(Comparison *comparison, const Slot *holder, const Attribute *const *attributes) {
    Solver *solver = comparison->solver;
    Trace *traces = comparison->traces;
    Term value = attributes[0] && attributes[1] ? attribute_put(&traces[0], holder->elements[0], attributes[0])
                                                : constant(solver, attributes[!attributes[0]]->type, (Value){});
    Term is_put = less(solver, integer(solver, 0), total_moved(&traces[0], traces[0].put, holder->elements[0]));
    return implication(solver, is_put,
                       conjunction(solver, are_all_put_as(&traces[0], holder->elements[0], attributes[0], value),
                                   are_all_put_as(&traces[1], holder->elements[1], attributes[1], value)));
}

/* At an output, attributes go by their names. */
static void compare_output_tokens(Comparison *comparison, const Slot *output) {
    for (int side = 0; side < 2; side++) {
        EACH (attribute, comparison->traces[side].net->attributes) {
            const Attribute *attributes[2] = {attribute, attribute};
            const Attribute *namesake = attributes[!side] =
                net_find_attribute(comparison->traces[!side].net, attribute->name);
            if (attribute->is_hidden || (namesake && (side || namesake->is_hidden))) continue;

            bool has_one_type = !namesake || namesake->type == attribute->type;
            expect(comparison, TEXT("`%s` of what it puts into `%s`", attribute->name, output->elements[0]->name),
                   has_one_type ? same_attribute_put(comparison, output, attributes) : comparison->solver->no);
        }
    }
}

static void compare_tokens_put(Comparison *comparison, const Slot *holder) {
    EACH (attribute, comparison->traces[0].net->attributes) {
        Slot *slot = slot_of(comparison->encoding->prover, 0, holder->elements[0], attribute);
        if (is_equal(slot))
            add_goal(comparison, GOAL_OF_STATE, slot,
                     TEXT("`%s` of what it puts into `%s`", attribute->name, holder->elements[0]->name),
                     same_attribute_put(comparison, holder, slot->attributes));
    }
}

static bool is_kept_output(const Element *holder) {
    return holder && is_position(holder) && holder->channel && !holder->channel->dropped;
}

static void compare_moves_at(Comparison *comparison, Slot *holder) {
    Solver *solver = comparison->solver;
    Trace *traces = comparison->traces;
    bool is_output = is_kept_output(holder->elements[0]) || is_kept_output(holder->elements[1]);
    if (!is_equal(holder)) {
        expect_form(comparison, "what it puts into an output", !is_output);
        return;
    }

    Term taken[2], put[2];
    for (int side = 0; side < 2; side++) {
        taken[side] = total_moved(&traces[side], traces[side].taken, holder->elements[side]);
        put[side] = total_moved(&traces[side], traces[side].put, holder->elements[side]);
    }
    add_goal(comparison, is_output ? GOAL_OF_BEHAVIOUR : GOAL_OF_STATE, is_output ? nullptr : holder,
             TEXT("how many tokens it moves at `%s`", holder->elements[0]->name),
             conjunction(solver, identical(solver, taken[0], taken[1]), identical(solver, put[0], put[1])));
    if (is_output) compare_output_tokens(comparison, holder);
    else compare_tokens_put(comparison, holder);
}

/* A key that reads the state can tell the order in which the tokens are put. */
static Term are_put_in_same_order(Comparison *comparison) {
    Solver *solver = comparison->solver;
    const Transfers puts[] = {comparison->traces[0].put, comparison->traces[1].put};
    bool can_tell = false;
    for (int side = 0; side < 2; side++)
        EACH (put, puts[side])
            can_tell |= is_position(put.position) && put.position->key && put.position->key->traits & READS_STATE;
    if (!can_tell || puts[0].count != puts[1].count) return can_tell ? solver->no : solver->yes;

    Term same = solver->yes;
    for (uint32_t i = 0; i < puts[0].count; i++) {
        bool are_partners = comparison->encoding->prover->counterparts->partners[0][puts[0].items[i].position->id] ==
                            puts[1].items[i].position;
        same =
            conjunction(solver, same,
                        are_partners ? identical(solver, puts[0].items[i].count, puts[1].items[i].count) : solver->no);
    }
    return same;
}

static void compare_changes(Comparison *comparison) {
    for (int side = 0; side < 2; side++)
        EACH (change, comparison->traces[side].changes) compare_change(comparison, side, change);
    expect_no_new_error(comparison);
}

static void compare_moves(Comparison *comparison) {
    Solver *solver = comparison->solver;
    g_autoptr(GHashTable) compared = g_hash_table_new(nullptr, nullptr);
    for (int side = 0; side < 2; side++) {
        const Trace *trace = &comparison->traces[side];
        const Transfers lists[] = {trace->taken, trace->put};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
            EACH (transfer, lists[i]) {
                Slot *holder = slot_of(comparison->encoding->prover, side, transfer.position, nullptr);
                if (g_hash_table_add(compared, holder)) compare_moves_at(comparison, holder);
            }
        }
        expect(comparison, "whether its token goes on at once", denial(solver, trace->is_stranded));
    }
    expect(comparison, "the order of its arcs, which a key can tell", are_put_in_same_order(comparison));
}

static void compare_delays(Comparison *comparison, const Element *const *events) {
    Term first = delay_term(&comparison->traces[0], events[0]), second = delay_term(&comparison->traces[1], events[1]);
    add_goal(comparison, GOAL_OF_DELAY, nullptr, "its delay", identical(comparison->solver, first, second));
}

/* ---- Events ---- */

/* The tokens that match are found among all, so the positions must be the same, in the same order and with equal
 * attributes. */
static void compare_matches(Comparison *comparison, const Element *const *events) {
    Prover *prover = comparison->encoding->prover;
    const Counterparts *counterparts = prover->counterparts;
    const Attribute *match = events[0]->match;
    const char *what = "the tokens that it matches";
    bool alike = match ? events[1]->match && counterparts->attributes[0][match->index] == events[1]->match &&
                             events[0]->from.count == events[1]->from.count
                       : !events[1]->match;

    for (uint32_t i = 0; match && alike && i < events[0]->from.count; i++) {
        const Element *position = events[0]->from.items[i].position;
        alike = counterparts->partners[0][position->id] == events[1]->from.items[i].position;
        expect_equal(comparison, what, slot_of(prover, 0, position, match));
    }
    expect_form(comparison, what, alike);
}

static const char *own_stream(const Element *event) {
    if (event->weight) return event->group;
    return event->rate ? event->rate_stream : nullptr;
}

static bool advance_flows_alike(const Prover *prover, const Element *const *events, bool start) {
    return advances_flows(prover->flow_inputs[0], events[0], start) ==
           advances_flows(prover->flow_inputs[1], events[1], start);
}

static void compare_forms(Comparison *comparison, const Element *const *events) {
    Prover *prover = comparison->encoding->prover;
    bool is_activity = events[0]->kind == ELEMENT_ACTIVITY;
    const char *stream = own_stream(events[0]);
    expect_form(comparison, "how it is timed or chosen",
                !events[0]->rate == !events[1]->rate && !events[0]->weight == !events[1]->weight &&
                    (is_activity || !events[0]->delay == !events[1]->delay));
    expect_form(comparison, "the stream of its rate or its choice", !g_strcmp0(stream, own_stream(events[1])));
    if (stream) expect_equal(comparison, "the draws of its rate or its choice", stream_slot(prover, stream));
    compare_matches(comparison, events);
    expect_form(comparison, "whether it advances the flows",
                advance_flows_alike(prover, events, false) && advance_flows_alike(prover, events, is_activity));
    if (is_activity) expect_equal(comparison, "the tokens that it starts with", slot_of(prover, 0, events[0], nullptr));
}

static void compare_taking(Encoding *encoding, const Element *const *events) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, events[0]->name)};
    bool is_activity = events[0]->kind == ELEMENT_ACTIVITY;
    compare_forms(comparison, events);

    Enabling enablings[2] = {{events[1]}, {events[0]}};
    for (int side = 0; side < 2; side++) test_taking(&comparison->traces[side], events[side], &enablings[side]);
    compare_tests(comparison, enablings, is_activity ? "when it can start" : "when it is enabled");
    expect(comparison, events[0]->rate ? "its rate" : "its weight",
           same_terms(encoding->solver, enablings[0].share, enablings[1].share));

    if (!is_activity) {
        Comparison timer = *comparison;
        compare_delays(&timer, events);
        compare_changes(&timer);
    }
    for (int side = 0; side < 2; side++) fire(&comparison->traces[side], events[side], is_activity);
    if (is_activity) compare_delays(comparison, events);
    compare_changes(comparison);
    compare_moves(comparison);
}

static void compare_finishing(Encoding *encoding, const Element *const *activities) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, activities[0]->name)};
    Enabling enablings[2] = {};
    for (int side = 0; side < 2; side++) test_finish(&comparison->traces[side], activities[side], &enablings[side]);
    compare_tests(comparison, enablings, "when it can finish");

    for (int side = 0; side < 2; side++) fire(&comparison->traces[side], activities[side], false);
    compare_changes(comparison);
    compare_moves(comparison);
}

static void compare_first_stays(Encoding *encoding, const Element *const *activities) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, activities[0]->name)};
    for (int side = 0; side < 2; side++) {
        Trace *trace = &comparison->traces[side];
        trace->is_midway = true;
        trace->token = token_term(trace, activities[side], "first", encoding->solver->yes);
    }
    compare_delays(comparison, activities);
    compare_changes(comparison);
}

/* A clause without a token. `absent` stands for one that is not given. */
static void compare_clauses(Encoding *encoding, const char *subject, const char *what, const Expression *const *clauses,
                            Term absent) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, subject)};
    Term values[2];
    for (int side = 0; side < 2; side++)
        values[side] = clauses[side] ? evaluate(&comparison->traces[side], clauses[side]) : absent;
    expect(comparison, what, same_terms(encoding->solver, values[0], values[1]));
    expect_no_new_error(comparison);
}

/* ---- Other elements ---- */

/* Keys that read the state are first worked out in the order of their queues' names. */
static void compare_disciplines(Encoding *encoding, const Element *const *queues) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, queues[0]->name)};
    Solver *solver = encoding->solver;
    Term keys[2] = {};
    bool is_comparable = queues[0]->lifo == queues[1]->lifo;
    for (int side = 0; side < 2; side++) {
        const Expression *key = queues[side]->key;
        Trace *trace = &comparison->traces[side];
        if (!key) continue;

        trace->is_midway = true;
        trace->token = token_term(trace, queues[side], "coming", solver->yes);
        keys[side] = evaluate(trace, key);
        is_comparable &= !(key->traits & READS_STATE && marking_size(&queues[side]->initial)) ||
                         g_str_equal(queues[0]->name, queues[1]->name);
    }

    Slot *slot = slot_of(encoding->prover, 0, queues[0], nullptr);
    if (is_equal(slot) && !slot->is_shuffled)
        add_goal(comparison, GOAL_OF_ORDER, slot, "the order of its tokens",
                 is_comparable ? same_terms(solver, keys[0], keys[1]) : solver->no);
    expect_no_new_error(comparison);
}

static void compare_flows(Encoding *encoding, const Element *const *registers) {
    compare_clauses(encoding, registers[0]->name, "its flow",
                    (const Expression *[]){registers[0]->flow, registers[1]->flow}, nullptr);
}

void add_element_goals(Encoding *encoding, const Element *element) {
    const Element *pair[] = {element, encoding->prover->counterparts->partners[0][element->id]};
    if (is_position(element)) compare_disciplines(encoding, pair);
    else if (element->kind == ELEMENT_REGISTER) compare_flows(encoding, pair);
    else compare_taking(encoding, pair);
    if (element->kind != ELEMENT_ACTIVITY) return;

    compare_finishing(encoding, pair);
    compare_clauses(encoding, element->name, "when it pauses", (const Expression *[]){pair[0]->pause, pair[1]->pause},
                    integer(encoding->solver, false));
    if (marking_size(&element->initial)) compare_first_stays(encoding, pair);
}

void add_watch_goals(Encoding *encoding, const Channel *watch) {
    const Channel *pair[] = {watch, encoding->prover->counterparts->channels[0][watch->id]};
    Comparison *comparison = (Comparison[]){comparison_new(encoding, watch->name)};
    Term values[2];
    for (int side = 0; side < 2; side++) {
        Trace *trace = &comparison->traces[side];
        values[side] = as_reported(trace, pair[side], evaluate(trace, pair[side]->watched));
    }

    /* Two times may be one real, and then only one of the watches has an entry. */
    bool has_one_time = (pair[0]->type == TYPE_TIME) != (pair[1]->type == TYPE_TIME);
    expect(comparison, "its value",
           has_one_time ? encoding->solver->no : same_terms(encoding->solver, values[0], values[1]));
    expect_no_new_error(comparison);
}

void add_stop_goals(Encoding *encoding) {
    Comparison *comparison = (Comparison[]){comparison_new(encoding, "stop")};
    Solver *solver = encoding->solver;
    Trace *traces = comparison->traces;
    for (int side = 0; side < 2; side++) {
        EACH (stop, traces[side].net->stops) {
            Term goes_on = denial(solver, evaluate_condition(&traces[side], stop));
            traces[side].path = conjunction(solver, traces[side].path, goes_on);
        }
    }
    compare_tests(comparison, (Enabling[2]){}, "when it holds");
}
