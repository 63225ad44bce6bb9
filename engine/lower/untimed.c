/* The checks of untimed transitions, starts and finishes, in firing order, with the choices among those that have
 * weights. */
#include "engine/lower/lowering.h"

/* A choice among more than so many is made by ballot, unless activity scanning is to check that. A ballot gains less
 * where each token gives the members new weights. */
enum { LARGEST_CONTEST = 32, LARGEST_CONTEST_FOR_A_TOKEN = 64, MOST_RETESTED_ARCS = 3 };

/* The weighted events of one group and priority. If no other check stands between them, one routine serves them all.
 * Otherwise each has a check in its place, which hands over to a routine that goes before all others. */
typedef struct {
    Elements members;
    bool scattered, reads_token;
    Word requested;
    Signal signal;
    BallotPlan *ballot;
} Choice;

void lower_exits(Lowering *lowering, CountTests *counts, Opcode when_short, Opcode again) {
    Emitter *emitter = &lowering->emitter;
    Label is_short = counts->short_of, is_enough = new_label(emitter);
    end_count_tests(emitter, counts);
    emit_jump(emitter, is_enough);

    place_label(emitter, is_short);
    emit_side_exit(emitter, when_short);
    place_label(emitter, is_enough);
    raise_signal(emitter, emitter->own_signal);
    emit_last_exit(emitter, again);
}

static void exit_to_look_again(Emitter *emitter) {
    raise_signal(emitter, emitter->own_signal);
    emit_exit(emitter);
}

static bool has_arc(Arcs arcs, const Element *position) {
    EACH (arc, arcs)
        if (arc.position == position && always_takes(&arc)) return true;
    return false;
}

/* A passage that all the events need a token from, or null. */
static const Element *common_passage(const Lowering *lowering, Elements events) {
    EACH (arc, events.items[0]->from) {
        if (!plan_of(lowering, arc.position)->is_passage) continue;
        bool is_common = true;
        EACH (event, events) is_common &= has_arc(event->from, arc.position) && !has_arc(event->to, arc.position);
        return is_common ? arc.position : nullptr;
    }
    return nullptr;
}

static void exit_by_passage(Lowering *lowering, const Element *passage) {
    Emitter *emitter = &lowering->emitter;
    CountTests left = {new_label(emitter)};
    test_count(emitter, &left, count_of(lowering, passage), integer_word(emitter, 1));
    lower_exits(lowering, &left, DO_EXIT_DRAINED, DO_EXIT_RARELY);
}

/* Whether the event is sure to be disabled once it has fired. */
static bool disables_itself(const Lowering *lowering, const Element *event) {
    if (plan_of(lowering, event)->single) return true;
    EACH (arc, event->from)
        if (element_capacity(arc.position) == 1 && is_integer(arc.count, 1) && event->kind == ELEMENT_ACTIVITY)
            return true;
    return false;
}

static bool depends_on_counts_alone(const Element *event) {
    bool alone = !event->condition && !event->weight && !event->match && event->from.count <= MOST_RETESTED_ARCS;
    EACH (arc, event->from) alone &= always_takes(&arc) && !arc.where;
    if (event->kind == ELEMENT_TRANSITION)
        EACH (arc, event->to) alone &= element_capacity(arc.position) == UNLIMITED;
    return alone && (event->from.count || event->capacity);
}

/* What enabled the event was mostly one token or one server, which is now used. A test of all counts in one branch is
 * then easy to predict, and spares a second run of the check. */
static void exit_by_counts(Lowering *lowering, const Element *event) {
    Emitter *emitter = &lowering->emitter;
    CountTests counts = {new_label(emitter)};
    if (event->capacity) test_server(lowering, event, &counts);
    EACH (arc, event->from)
        test_count(emitter, &counts, count_of(lowering, arc.position), integer_word(emitter, arc.count->value.integer));
    lower_exits(lowering, &counts, DO_EXIT, DO_EXIT_RARELY);
}

void end_guarded_check(Lowering *lowering, Guard *guard, Label asleep, Label disabled) {
    Emitter *emitter = &lowering->emitter;
    place_label(emitter, asleep);
    if (guard) lower_sleep(lowering, guard);

    place_label(emitter, disabled);
    pass_turn(lowering, guard);
    if (guard) emit_exit(emitter);
    end_routine(emitter);
}

static void lower_lone_check(Lowering *lowering, Element *event, Parting parting) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label disabled = new_label(emitter), asleep = new_label(emitter);
    if (parting.guard) {
        lower_early_test(lowering, &parting.own, disabled, 0);
        emitter->hearing = DEAF;
    }
    Firing firing = lower_test(lowering, event, asleep);
    lower_effect(lowering, &firing);
    pass_turn(lowering, parting.guard);

    /* A member of a guard must look again to go to sleep. */
    bool may_rest = !parting.guard && !lowering->options.plain;
    const Element *passage = may_rest ? common_passage(lowering, (Elements){&event, 1, 0}) : nullptr;
    if (passage) need_tokens(emitter, passage);

    if (passage) exit_by_passage(lowering, passage);
    else if (may_rest ? disables_itself(lowering, event) : plan_of(lowering, event)->single) emit_exit(emitter);
    else if (may_rest && depends_on_counts_alone(event)) exit_by_counts(lowering, event);
    else exit_to_look_again(emitter);
    end_guarded_check(lowering, parting.guard, asleep, disabled);
}

static void choose_among_enabled(Lowering *lowering, Elements members, Firing *firings, const Label *winners,
                                 Label nobody) {
    Emitter *emitter = &lowering->emitter;
    Word *weights = NEW_ARRAY(emitter->scratch, Word, members.count), zero = integer_word(emitter, 0);
    Word contenders = COMPUTE(emitter, DO_MOVE, .a = zero);
    for (uint32_t i = 0; i < members.count; i++) {
        Label disabled = new_label(emitter);
        weights[i] = COMPUTE(emitter, DO_MOVE, .a = zero);
        firings[i] = lower_test(lowering, members.items[i], disabled);
        emit_move(emitter, weights[i], firings[i].weight);
        emit_add(emitter, contenders, 1);
        place_label(emitter, disabled);
    }

    emit_jump_if_zero(emitter, contenders, nobody);
    lower_choice(lowering, members.items[0]->group, weights, winners, members.count, contenders);
}

/* Whether each takes one token from the same position, with a constant chance. */
static bool is_plain_branch(Elements members) {
    EACH (member, members) {
        if (!never_waits(member) || member->condition || !is_fixed_weight(member->weight)) return false;
        if (member->from.items->position != members.items[0]->from.items->position) return false;
        EACH (arc, member->to)
            if (!always_takes(&arc)) return false;
    }
    return true;
}

/* One test serves all, and the winners are drawn ahead. */
static void choose_by_chance(Lowering *lowering, Elements members, Firing *firings, const Label *winners,
                             Label nobody) {
    Emitter *emitter = &lowering->emitter;
    Word *weights = NEW_ARRAY(emitter->scratch, Word, members.count);
    Firing first = lower_test(lowering, members.items[0], nobody);
    for (uint32_t i = 0; i < members.count; i++) {
        firings[i] = first;
        firings[i].event = members.items[i];
        if (members.items[i]->kind == ELEMENT_TRANSITION)
            lower_room(lowering, &firings[i], members.items[i]->to, nobody);
        weights[i] = lower_value(lowering, members.items[i]->weight);
    }

    Word winner = lower_fixed_choice(lowering, members.items[0]->group, weights, members.count);
    for (uint32_t i = 1; i < members.count; i++)
        emit_jump_if(emitter, DO_JUMP_IF_EQUAL, winner, integer_word(emitter, i), winners[i]);
}

static void lower_contest(Lowering *lowering, const Choice *choice, Label nobody) {
    Emitter *emitter = &lowering->emitter;
    uint32_t count = choice->members.count;
    Firing *firings = NEW_ARRAY(emitter->scratch, Firing, count);
    Label *winners = NEW_ARRAY(emitter->scratch, Label, count);
    for (uint32_t i = 0; i < count; i++) winners[i] = new_label(emitter);

    if (!lowering->options.plain && is_plain_branch(choice->members))
        choose_by_chance(lowering, choice->members, firings, winners, nobody);
    else choose_among_enabled(lowering, choice->members, firings, winners, nobody);

    const Element *passage = choice->scattered ? nullptr : common_passage(lowering, choice->members);
    if (passage) need_tokens(emitter, passage);
    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, winners[i]);
        lower_effect(lowering, &firings[i]);
        if (passage) exit_by_passage(lowering, passage);
        else if (choice->scattered) emit_exit(emitter);
        else exit_to_look_again(emitter);
    }
}

static void lower_choice_check(Lowering *lowering, Choice *choice) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, choice->scattered ? DEAF : TO_ENABLING);
    Label nobody = new_label(emitter);
    if (choice->scattered) {
        choice->signal = emitter->own_signal;
        choice->requested = new_state(emitter, 1);
        emit_jump_if_zero(emitter, choice->requested, nobody);
        emit_move(emitter, choice->requested, integer_word(emitter, false));
    }
    lower_contest(lowering, choice, nobody);
    place_label(emitter, nobody);
    end_routine(emitter);
}

static void lower_request(Lowering *lowering, const Element *event, const Choice *choice) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label disabled = new_label(emitter);
    lower_test(lowering, event, disabled);
    emit_move(emitter, choice->requested, integer_word(emitter, true));
    raise_signal(emitter, choice->signal);
    raise_signal(emitter, emitter->own_signal);
    emit_exit(emitter);
    place_label(emitter, disabled);
    end_routine(emitter);
}

static bool has_finish_check(const Lowering *lowering, const Element *event) {
    return event->kind == ELEMENT_ACTIVITY && !finishes_on_ripening(lowering, event);
}

/* By element id. */
static Choice **plan_choices(Lowering *lowering, Elements events) {
    Arena *arena = lowering->emitter.scratch;
    Choice **choices = NEW_ARRAY(arena, Choice *, lowering->net->elements.count), *previous = nullptr;
    GHashTable *latest = arena_name_table(arena);
    EACH (event, events) {
        if (is_timed_transition(event)) continue;
        Choice *choice = event->weight ? g_hash_table_lookup(latest, event->group) : nullptr;
        if (event->weight && (!choice || event_priority(choice->members.items[0]) != event_priority(event)))
            g_hash_table_insert(latest, (void *)event->group, choice = NEW(arena, Choice));
        if (choice) {
            choice->scattered |= choice->members.count && (choice != previous || has_finish_check(lowering, event));
            choice->reads_token |= event->weight->traits & READS_TOKEN;
            PUSH(arena, choice->members, event);
        }
        choices[event->id] = previous = choice;
    }
    return choices;
}

static bool is_by_ballot(const Lowering *lowering, const Choice *choice) {
    uint32_t largest_contest =
        choice->reads_token && !choice->scattered ? LARGEST_CONTEST_FOR_A_TOKEN : LARGEST_CONTEST;
    return choice->members.count > largest_contest && !lowering->options.plain;
}

static bool is_lone(const Choice *choice) { return !choice || choice->members.count == 1; }

static void lower_choice_checks(Lowering *lowering, Choice *choice) {
    if (is_by_ballot(lowering, choice)) choice->ballot = lower_ballot(lowering, choice->members, choice->scattered);
    else lower_choice_check(lowering, choice);
}

static Test finish_test(const Element *activity) { return (Test){.event = activity, .to = activity->to}; }

/* For the finishes and the events that stand in no choice, in order. Null if nothing is crowded. */
static const Parting *lower_sentries(Lowering *lowering, Elements events, Choice *const *choices) {
    if (!memchr(lowering->emitter.is_crowded, true, lowering->net->elements.count)) return nullptr;
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(Test));
    EACH (event, events) {
        if (has_finish_check(lowering, event)) g_array_append_vals(tests, (Test[]){finish_test(event)}, 1);
        if (!is_timed_transition(event) && is_lone(choices[event->id]))
            g_array_append_vals(tests, (Test[]){whole_test(lowering, event)}, 1);
    }

    const Parting *partings = part_tests(lowering, (const Test *)tests->data, tests->len, CROWD);
    for (uint32_t i = 0; i < tests->len; i++)
        if (partings[i].guard) lower_sentry(lowering, partings[i].guard);
    return partings;
}

void lower_untimed_checks(Lowering *lowering, Elements events) {
    Choice **choices = plan_choices(lowering, events);
    const Parting *next = lower_sentries(lowering, events, choices);
    EACH (event, events) {
        Choice *choice = choices[event->id];
        if (choice && choice->scattered && event == choice->members.items[0]) lower_choice_checks(lowering, choice);
    }

    EACH (event, events) {
        Choice *choice = choices[event->id];
        if (has_finish_check(lowering, event))
            lower_finish_check(lowering, next ? next++ : &(Parting){nullptr, finish_test(event)});
        if (is_timed_transition(event)) continue;

        if (is_lone(choice)) lower_lone_check(lowering, event, next ? *next++ : (Parting){});
        else if (choice->scattered && choice->ballot) lower_ballot_request(lowering, choice->ballot);
        else if (choice->scattered) lower_request(lowering, event, choice);
        else if (event == choice->members.items[0]) lower_choice_checks(lowering, choice);
    }
}
