/* Which nets have a space of markings, and setting one up. */
#include "engine/states/successors.h"

static void note_more_than_counts(void *context, const Effect *effect) {
    bool is_count = effect->subject == OF_TOKENS && !effect->attribute;
    *(bool *)context |= !is_count && effect->subject != OF_GATE;
}

bool reads_only_counts(const Expression *expression) {
    bool more = expression && expression->traits & CALLS;
    visit_expression_effects(expression, (EffectVisitor){note_more_than_counts, &more, .enters_gates = true});
    return !more;
}

typedef struct {
    const Incidence *incidence;
    const Value *marking;
} Counts;

static Value read_count(const void *context, const Expression *node) {
    const Counts *counts = context;
    int32_t place = counts->incidence->place_of[node->element->id];
    return place == NO_PLACE ? (Value){} : counts->marking[place];
}

Fault evaluate_on(const Space *space, const Value *marking, const Expression *expression, Value *value) {
    return expression_evaluate(
        expression, &(Evaluation){space->net->resolution, read_count, &(Counts){space->incidence, marking}}, value);
}

static void check_clause(void *context, Role role, const Expression **slot) {
    if (role != ROLE_DELAY && role != ROLE_PAUSE && !reads_only_counts(*slot)) *(bool *)context = false;
}

bool is_place_transition_net(const Net *net, LanError **error) {
    EACH_PRESENT (element, net) {
        bool plain = !is_input(element) && !(is_event(element) && element->match);
        if (is_event(element)) visit_clauses(element, check_clause, &plain);
        if (!plain)
            return fail(error, element->location,
                        "this is not a place/transition net, because of %s `%s`\nonly counts of tokens may decide what "
                        "fires, and nothing may come from outside",
                        element_keyword(element), element->name);
    }
    return !net->stops.count ||
           fail(error, net->stops.items[0]->location, "this is not a place/transition net, because it has a `stop`");
}

/* Of the places that the move needs a token in, the one that is marked least often, as far as the packing shows. */
static uint32_t trigger_of(const Space *space, const LoweredMove *move) {
    const PackedPlace *places = space->packing.places;
    uint32_t none = space->incidence->places.count, trigger = none;
    EACH (range, move->ranges) {
        if (!range.least) continue;
        bool is_better = trigger == none || places[range.place].sharers > places[trigger].sharers;
        bool ties_earlier =
            !is_better && places[range.place].sharers == places[trigger].sharers && range.place < trigger;
        if (is_better || ties_earlier) trigger = range.place;
    }
    return trigger;
}

static void plan_steps(Space *space) {
    const Incidence *incidence = space->incidence;
    int64_t lowest = INT64_MAX;
    EACH (move, incidence->moves)
        if (move.phase.event) lowest = MIN(lowest, event_priority(move.phase.event));

    for (uint32_t index = 0; index < incidence->moves.count; index++) {
        Phase phase = incidence->moves.items[index].phase;
        if (!phase.event) continue;

        Step *step = &space->steps[index];
        *step = (Step){space->lowered.moves[index], priority_without_time(phase.event, lowest)};
        step->holds_back = takes_tokens(phase) && step->priority > lowest;
        space->has_priorities |= step->holds_back;
        PUSH(space->arena, space->triggers[trigger_of(space, &step->move)], index);
    }
}

Space *space_new(const Net *net, uint64_t most_states, Arena *arena, LanError **error) {
    if (!is_place_transition_net(net, error)) return nullptr;

    const Incidence *incidence = incidence_new(net, arena);
    uint32_t places = incidence->places.count, moves = incidence->moves.count;
    Space *space = NEW(arena, Space);
    *space = (Space){.net = net,
                     .arena = arena,
                     .incidence = incidence,
                     .packing = packing_new(incidence, most_states, arena),
                     .most_states = most_states,
                     .steps = NEW_ARRAY(arena, Step, moves),
                     .triggers = NEW_ARRAY(arena, Numbers, places + 1),
                     .lowered = lower_moves(net, incidence, arena),
                     .saved = NEW_ARRAY(arena, Value, places),
                     .marked = {NEW_ARRAY(arena, uint32_t, places + 1), 0, 0},
                     .enabled = {NEW_ARRAY(arena, uint32_t, moves), 0, 0},
                     .successors =
                         arena_own(arena, g_array_new(false, false, sizeof(uint64_t)), (GDestroyNotify)g_array_unref)};

    runner_start(&space->runner, space->lowered.words, nullptr, arena);
    space->marking = space->runner.marking;
    plan_steps(space);
    return space;
}

const Incidence *space_incidence(const Space *space) { return space->incidence; }
