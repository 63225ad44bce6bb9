#include "engine/states/space.h"

#include "engine/states/packing.h"
#include "engine/states/store.h"
#include "model/inspect.h"
#include "model/walk.h"

#include <string.h>

/* A move fires only if each of its places holds between `least` and `least + span` tokens. */
typedef struct {
    uint32_t place;
    uint64_t least, span;
} Range;

typedef struct {
    uint32_t word;
    uint64_t amount;
} Addend;

typedef struct {
    const Move *move;
    int64_t priority;
    VECTOR(Range) ranges;
    Expressions tests; /* conditions that are not ranges; weights and rates, which must be above 0 */
    VECTOR(Addend) addends;
    bool may_overflow;
} Step;

struct Space {
    const Net *net;
    Arena *arena;
    const Incidence *incidence;
    uint64_t most_states;
    Packing packing;
    Step *steps;       /* by move */
    Numbers *triggers; /* by place: the moves to try if it holds a token; the last entry is for those to try always */
    bool has_priorities;
    /* The marking in hand, and its successors. */
    int64_t *marking, *scratch;
    Numbers marked, enabled;
    GArray *successors;
    int64_t max_in_place;
    bool widened;
    LanError **error;
};

static void note_more_than_counts(void *context, const Expression *node) {
    *(bool *)context |=
        node->op < OP_IF ? node->op != OP_COUNT && node->op != OP_GATE && !is_constant(node) : is_draw(node->op);
}

bool reads_only_counts(const Expression *expression) {
    bool more = false;
    visit_nodes_and_gates(expression, note_more_than_counts, &more);
    return !more;
}

typedef struct {
    const Incidence *incidence;
    const int64_t *marking;
} Counts;

static Value read_count(const void *context, const Expression *node) {
    const Counts *counts = context;
    int32_t place = counts->incidence->place_of[node->element->id];
    return (Value){.integer = place == NO_PLACE ? 0 : counts->marking[place]};
}

Fault evaluate_on(const Space *space, const int64_t *marking, const Expression *expression, Value *value) {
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

static void add_range(Space *space, Step *step, uint32_t place, int64_t least, int64_t most) {
    PUSH(space->arena, step->ranges,
         (Range){place, most < least ? UINT64_MAX : (uint64_t)least,
                 most < least ? 0 : (uint64_t)most - (uint64_t)least});
}

static void add_test(Space *space, Step *step, const Expression *test) {
    if (!test) return;
    bool inhibits = test->op == OP_LESS && test->operands[0]->op == OP_COUNT && is_constant(test->operands[1]) &&
                    test->operands[1]->value.integer > 0;
    int32_t place = inhibits ? space->incidence->place_of[test->operands[0]->element->id] : NO_PLACE;
    if (place != NO_PLACE) add_range(space, step, (uint32_t)place, 0, test->operands[1]->value.integer - 1);
    else if (!is_constant(test) || !(expression_mean(test, DEFAULT_RESOLUTION) > 0))
        PUSH(space->arena, step->tests, test);
}

static void plan_step(Space *space, uint32_t index) {
    const Incidence *incidence = space->incidence;
    const Move *move = &incidence->moves.items[index];
    const Element *event = move->phase.event;
    Step *step = &space->steps[index];
    *step = (Step){.move = move, .priority = event_priority(event)};
    space->has_priorities |= step->priority != 0;
    uint32_t trigger = incidence->places.count;
    EACH (need, move->needs) {
        add_range(space, step, need.index, need.value, UNLIMITED);
        if (trigger == incidence->places.count ||
            space->packing.places[need.index].sharers > space->packing.places[trigger].sharers)
            trigger = need.index;
    }
    PUSH(space->arena, space->triggers[trigger], index);
    EACH (change, move->effect)
        if (change.value > 0 && incidence->capacities[change.index] != UNLIMITED && !move->varies)
            add_range(space, step, change.index, 0, incidence->capacities[change.index] - change.value);
    Expressions tests = {0};
    collect_conjuncts(space->arena, takes_tokens(move->phase) ? event->condition : event->until, &tests);
    EACH (test, tests) add_test(space, step, test);
    if (!takes_tokens(move->phase)) return;
    EACH (arc, event->from) add_test(space, step, arc.where);
    add_test(space, step, event->weight);
    add_test(space, step, event->rate);
}

Space *space_new(const Net *net, uint64_t most_states, Arena *arena, LanError **error) {
    if (!is_place_transition_net(net, error)) return NULL;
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
                     .marking = NEW_ARRAY(arena, int64_t, places),
                     .scratch = NEW_ARRAY(arena, int64_t, places),
                     .marked = {NEW_ARRAY(arena, uint32_t, places + 1), 0, 0},
                     .enabled = {NEW_ARRAY(arena, uint32_t, moves), 0, 0},
                     .successors =
                         arena_own(arena, g_array_new(false, false, sizeof(uint64_t)), (GDestroyNotify)g_array_unref)};
    for (uint32_t index = 0; index < moves; index++)
        if (incidence->moves.items[index].phase.event) plan_step(space, index);
    return space;
}

const Incidence *space_incidence(const Space *space) { return space->incidence; }

static void plan_addends(Space *space) {
    for (Step *step = space->steps; step < space->steps + space->incidence->moves.count; step++) {
        step->addends.count = 0;
        if (!step->move) continue;
        step->may_overflow = false;
        EACH (change, step->move->effect) {
            const PackedPlace *place = &space->packing.places[change.index];
            if (!step->addends.count || LAST(step->addends).word != place->word)
                PUSH(space->arena, step->addends, (Addend){place->word, 0});
            LAST(step->addends).amount += (uint64_t)change.value * place->unit;
            step->may_overflow |= change.value > 0 && place->room != UNLIMITED;
        }
    }
}

static void unpack(Space *space, const uint64_t *row) {
    int64_t *marking = space->marking, most = space->max_in_place;
    uint32_t *marked = space->marked.items, count = 0;
    for (uint32_t i = 0; i < space->marked.count; i++) marking[marked[i]] = 0;
    EACH_AT (field, space->packing.fields) {
        int64_t code = (int64_t)(row[field->word] >> field->shift & field->mask);
        bool shared = field->places.count > 1;
        marked[count] = field->places.items[shared && code ? code - 1 : 0];
        int64_t tokens = marking[marked[count]] = shared ? code != 0 : code;
        most = MAX(most, tokens);
        count += code != 0;
    }
    space->marked.count = count;
    space->max_in_place = most;
}

static void mark_places(Space *space) {
    space->marked.count = 0;
    for (uint32_t place = 0; place < space->incidence->places.count; place++) {
        space->marked.items[space->marked.count] = place;
        space->marked.count += space->marking[place] != 0;
    }
}

static void pack(const Space *space, const int64_t *marking, uint64_t *row) {
    memset(row, 0, space->packing.words * sizeof *row);
    for (uint32_t place = 0; place < space->incidence->places.count; place++)
        row[space->packing.places[place].word] += (uint64_t)marking[place] * space->packing.places[place].unit;
}

static Value value_of(Space *space, const Expression *expression) {
    Value value = {0};
    Fault fault = evaluate_on(space, space->marking, expression, &value);
    if (fault) fail(space->error, expression->location, "%s", fault_text(fault));
    return value;
}

static bool move_tokens(Space *space, Arcs arcs, int64_t sign) {
    bool possible = true;
    EACH (arc, arcs) {
        int32_t place = space->incidence->place_of[arc.position->id];
        int64_t count = value_of(space, arc.count).integer;
        if (count < 0) return fail(space->error, arc.count->location, "%s", fault_text(FAULT_ARC));
        if (place == NO_PLACE) continue;
        int64_t *tokens = &space->scratch[place];
        if (__builtin_add_overflow(*tokens, sign * count, tokens))
            return fail(space->error, arc.count->location, "%s", fault_text(FAULT_OVERFLOW));
        possible &= *tokens >= 0 && *tokens <= space->incidence->capacities[place];
    }
    return possible;
}

/* The slow way, for arcs whose counts vary: the successor goes into the scratch marking. */
static bool fire_in_scratch(Space *space, Phase phase) {
    memcpy(space->scratch, space->marking, space->incidence->places.count * sizeof *space->scratch);
    int32_t inside = space->incidence->place_of[phase.event->id];
    if (inside != NO_PLACE && (space->scratch[inside] += phase.start ? 1 : -1) > space->incidence->capacities[inside])
        return false;
    return (!takes_tokens(phase) || move_tokens(space, phase.event->from, -1)) &&
           (phase.start || move_tokens(space, phase.event->to, 1));
}

static inline bool is_enabled(Space *space, const Step *step) {
    for (const Range *range = step->ranges.items, *end = range ? range + step->ranges.count : NULL; range != end;
         range++)
        if ((uint64_t)space->marking[range->place] - range->least > range->span) return false;
    EACH (test, step->tests)
        if (!(value_as_real(value_of(space, test), test->type, DEFAULT_RESOLUTION) > 0)) return false;
    return !step->move->varies || fire_in_scratch(space, step->move->phase);
}

static void find_enabled(Space *space) {
    Numbers *enabled = &space->enabled;
    enabled->count = 0;
    space->marked.items[space->marked.count] = space->incidence->places.count;
    for (uint32_t i = 0; i <= space->marked.count; i++)
        EACH (move, space->triggers[space->marked.items[i]])
            if (is_enabled(space, &space->steps[move])) enabled->items[enabled->count++] = move;
    if (!space->has_priorities) return;
    int64_t highest = INT64_MIN;
    uint32_t kept = 0;
    EACH (move, *enabled) highest = MAX(highest, space->steps[move].priority);
    EACH (move, *enabled)
        if (space->steps[move].priority == highest) enabled->items[kept++] = move;
    enabled->count = kept;
}

static void check_room(Space *space, uint32_t place, int64_t tokens) {
    if (tokens <= space->packing.places[place].room || space->widened) return;
    packing_widen(&space->packing, place, tokens);
    space->widened = true;
}

static void make_successor(Space *space, const Step *step, const uint64_t *row, uint64_t *successor) {
    for (size_t i = 0; i < space->packing.words; i++) successor[i] = row[i];
    EACH (addend, step->addends) successor[addend.word] += addend.amount;
    if (!step->may_overflow && !step->move->varies) return;
    if (step->move->varies) {
        fire_in_scratch(space, step->move->phase);
        pack(space, space->scratch, successor);
        for (uint32_t place = 0; place < space->incidence->places.count; place++)
            check_room(space, place, space->scratch[place]);
        return;
    }
    EACH (change, step->move->effect) {
        int64_t tokens = 0;
        if (__builtin_add_overflow(space->marking[change.index], change.value, &tokens))
            fail(space->error, step->move->phase.event->location, "%s", fault_text(FAULT_OVERFLOW));
        check_room(space, change.index, tokens);
    }
}

/* Returns the successors, one for each enabled move. They mean nothing if the packing had to be widened. */
static const uint64_t *expand(Space *space, const uint64_t *row) {
    size_t words = space->packing.words;
    unpack(space, row);
    find_enabled(space);
    if (space->successors->len < space->enabled.count * words)
        g_array_set_size(space->successors, (guint)(space->enabled.count * words));
    uint64_t *successors = (uint64_t *)space->successors->data;
    for (uint32_t i = 0; i < space->enabled.count && !space->widened; i++)
        make_successor(space, &space->steps[space->enabled.items[i]], row, successors + i * words);
    return successors;
}

/* No state keeps its parent. Instead each level, from the last to the first, is searched for one. */
static Numbers path_to(Space *space, const RowSet *set, Numbers levels, uint32_t target) {
    uint32_t depth = 0;
    while (depth + 1 < levels.count && levels.items[depth + 1] <= target) depth++;
    Numbers path = {NEW_ARRAY(space->arena, uint32_t, depth), depth, depth};
    for (uint32_t state = depth ? levels.items[depth - 1] : 0; depth;) {
        const uint64_t *successors = expand(space, row_set_row(set, state));
        uint32_t i = 0;
        while (i < space->enabled.count &&
               !rows_equal(successors + i * set->words, row_set_row(set, target), set->words))
            i++;
        if (i == space->enabled.count) {
            state++;
            continue;
        }
        path.items[--depth] = space->enabled.items[i];
        target = state;
        state = depth ? levels.items[depth - 1] : 0;
    }
    return path;
}

typedef struct {
    RowSet set;
    Numbers levels; /* the first state at each distance */
    uint32_t deadlock;
    uint64_t *hashes; /* by successor */
    bool *fired;
} Frontier;

/* All slots are asked for before the first is read, so that the memory works on them at once. */
static void add_successors(Space *space, Frontier *frontier, const uint64_t *successors, const SpaceVisitor *visitor) {
    RowSet *set = &frontier->set;
    for (uint32_t i = 0; i < space->enabled.count; i++)
        __builtin_prefetch(
            &set->slots[(frontier->hashes[i] = row_set_hash(set, successors + i * set->words)) >> set->shift]);
    for (uint32_t i = 0; i < space->enabled.count; i++) {
        uint32_t target = row_set_add(set, successors + i * set->words, frontier->hashes[i]);
        frontier->fired[space->enabled.items[i]] = true;
        if (visitor) visitor->edge(visitor->context, space->enabled.items[i], target);
    }
}

static void search(Space *space, Frontier *frontier, const SpaceVisitor *visitor, Exploration *result) {
    RowSet *set = &frontier->set;
    uint32_t state = 0;
    for (uint32_t level_end = 0; state < set->count && set->count <= space->most_states; state++) {
        if (state == level_end) {
            PUSH(space->arena, frontier->levels, state);
            level_end = set->count;
        }
        const uint64_t *successors = expand(space, row_set_row(set, state));
        if (space->widened || *space->error || !row_set_reserve(set, space->enabled.count)) break;
        if (visitor) visitor->state(visitor->context, state, space->marking);
        if (!space->enabled.count && !result->deadlock) result->deadlock = true, frontier->deadlock = state;
        result->edges += space->enabled.count;
        add_successors(space, frontier, successors, visitor);
    }
    result->states = set->count;
    result->complete = state == set->count;
    result->max_in_place = space->max_in_place;
}

bool space_explore(Space *space, const SpaceVisitor *visitor, Exploration *result, LanError **error) {
    uint32_t moves = space->incidence->moves.count;
    space->error = error;
    mark_places(space);
    do {
        Frontier frontier = {.set = row_set_new(space->packing.words),
                             .hashes = NEW_ARRAY(space->arena, uint64_t, moves),
                             .fired = NEW_ARRAY(space->arena, bool, moves)};
        uint64_t *first = NEW_ARRAY(space->arena, uint64_t, space->packing.words);
        *result = (Exploration){.fired = frontier.fired};
        space->widened = false;
        plan_addends(space);
        pack(space, space->incidence->initial, first);
        if (row_set_reserve(&frontier.set, 1)) row_set_add(&frontier.set, first, row_set_hash(&frontier.set, first));
        search(space, &frontier, visitor, result);
        if (result->deadlock && !space->widened && !*error)
            result->path = path_to(space, &frontier.set, frontier.levels, frontier.deadlock);
        row_set_free(&frontier.set);
    } while (space->widened && !*error);
    return !*error;
}

static bool fire_in_place(Space *space, const Move *move) {
    if (move->varies && fire_in_scratch(space, move->phase))
        memcpy(space->marking, space->scratch, space->incidence->places.count * sizeof *space->marking);
    else
        EACH (change, move->effect)
            if (__builtin_add_overflow(space->marking[change.index], change.value, &space->marking[change.index]))
                return false;
    return true;
}

/* Deadlocks often need some moves to be preferred for long, so each walk ranks the moves afresh and leans on that. */
static uint32_t pick_move(const Space *space, GRand *random, const guint32 *ranks, unsigned tries) {
    uint32_t best = space->enabled.items[g_rand_int(random) % space->enabled.count];
    while (tries--) {
        uint32_t other = space->enabled.items[g_rand_int(random) % space->enabled.count];
        if (ranks[other] > ranks[best]) best = other;
    }
    return best;
}

bool space_walks_into_deadlock(Space *space, int64_t budget, LanError **error) {
    const Incidence *incidence = space->incidence;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint32 *ranks = NEW_ARRAY(space->arena, guint32, incidence->moves.count);
    space->error = error;
    for (unsigned walk = 0; budget > 0; walk++) {
        memcpy(space->marking, incidence->initial, incidence->places.count * sizeof *space->marking);
        for (uint32_t move = 0; move < incidence->moves.count; move++) ranks[move] = g_rand_int(random);
        for (uint64_t steps = (incidence->moves.count + UINT64_C(16)) << walk % 5; steps-- && budget > 0;) {
            mark_places(space);
            find_enabled(space);
            if (!space->enabled.count || *error) return !*error;
            budget -= 20 + incidence->places.count + 4 * (int64_t)space->enabled.count;
            if (!fire_in_place(space, &incidence->moves.items[pick_move(space, random, ranks, walk % 4 * 2)])) break;
        }
    }
    return false;
}
