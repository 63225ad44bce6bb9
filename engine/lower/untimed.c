/* The checks of untimed transitions, starts and finishes, in firing order, with the choices among those that have
 * weights. */
#include "engine/lower/lowering.h"

/* A choice among more than so many is made by ballot, unless activity scanning is to check that. */
enum { LARGEST_CONTEST = 12 };

/* The weighted events of one group and priority. If no other check stands between them, one routine serves them all.
 * Otherwise each has a check in its place, which hands over to a routine that goes before all others. */
typedef struct {
    Elements members;
    bool scattered;
    Word requested;
    Signal signal;
} Choice;

/* Whether the event is sure to be disabled once it has fired. */
static bool disables_itself(const Element *event) {
    if (event->capacity && element_capacity(event) <= 1) return true;
    EACH (arc, event->from)
        if (element_capacity(arc.position) == 1 && is_integer(arc.count, 1) && event->kind == ELEMENT_ACTIVITY)
            return true;
    return false;
}

static void lower_plain_check(Lowering *lowering, const Element *event) {
    Emitter *emitter = &lowering->emitter;
    begin_routine(emitter, ROUTINE_CHECK, TO_ENABLING);
    Label disabled = new_label(emitter);
    Firing firing = lower_test(lowering, event, disabled);
    lower_effect(lowering, &firing);
    if (!disables_itself(event)) raise_signal(emitter, emitter->own_signal);
    emit_exit(emitter);
    place_label(emitter, disabled);
    end_routine(emitter);
}

static void lower_contest(Lowering *lowering, const Choice *choice, Label nobody) {
    Emitter *emitter = &lowering->emitter;
    uint32_t count = choice->members.count;
    Firing *firings = NEW_ARRAY(emitter->scratch, Firing, count);
    Word *weights = NEW_ARRAY(emitter->scratch, Word, count), zero = integer_word(emitter, 0);
    Label *winners = NEW_ARRAY(emitter->scratch, Label, count);
    Word contenders = COMPUTE(emitter, DO_MOVE, .a = zero);
    for (uint32_t i = 0; i < count; i++) {
        Label disabled = new_label(emitter);
        winners[i] = new_label(emitter);
        weights[i] = COMPUTE(emitter, DO_MOVE, .a = zero);
        firings[i] = lower_test(lowering, choice->members.items[i], disabled);
        emit_move(emitter, weights[i], firings[i].weight);
        emit_add(emitter, contenders, 1);
        place_label(emitter, disabled);
    }
    emit_jump_if_zero(emitter, contenders, nobody);
    lower_choice(lowering, choice->members.items[0]->group, weights, winners, count, contenders);
    for (uint32_t i = 0; i < count; i++) {
        place_label(emitter, winners[i]);
        lower_effect(lowering, &firings[i]);
        if (!choice->scattered) raise_signal(emitter, emitter->own_signal);
        emit_exit(emitter);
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
    Choice **choices = NEW_ARRAY(arena, Choice *, lowering->net->elements.count), *previous = NULL;
    GHashTable *latest = arena_name_table(arena);
    EACH (event, events) {
        if (is_timed_transition(event)) continue;
        Choice *choice = event->weight ? g_hash_table_lookup(latest, event->group) : NULL;
        if (event->weight && (!choice || event_priority(choice->members.items[0]) != event_priority(event)))
            g_hash_table_insert(latest, (void *)event->group, choice = NEW(arena, Choice));
        if (choice) {
            choice->scattered |= choice->members.count && (choice != previous || has_finish_check(lowering, event));
            PUSH(arena, choice->members, event);
        }
        choices[event->id] = previous = choice;
    }
    return choices;
}

void lower_untimed_checks(Lowering *lowering, Elements events) {
    Choice **choices = plan_choices(lowering, events);
    EACH (event, events) {
        Choice *choice = choices[event->id];
        if (choice && choice->scattered && event == choice->members.items[0]) lower_choice_check(lowering, choice);
    }
    EACH (event, events) {
        Choice *choice = choices[event->id];
        if (has_finish_check(lowering, event)) lower_finish_check(lowering, event);
        if (is_timed_transition(event)) continue;
        if (!choice || choice->members.count == 1) lower_plain_check(lowering, event);
        else if (choice->scattered) lower_request(lowering, event, choice);
        else if (event != choice->members.items[0]) continue;
        else if (choice->members.count > LARGEST_CONTEST && !lowering->options.plain)
            lower_ballot(lowering, choice->members);
        else lower_choice_check(lowering, choice);
    }
}
