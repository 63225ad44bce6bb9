/* Finding calendars. All that a value depends on is gathered and then run, with its delays left as they are. If that
 * never has two timers at once, and draws only for them, it passes through the same states in every run. */
#include "model/inspect.h"
#include "transforms/rules/exact/lines/lines.h"

#include <string.h>

enum {
    MOST_EVENTS = 16,
    MOST_STATE = 32,
    MOST_PHASES = 1 << 14,
    MOST_COMBINATIONS = 1 << 16,
    MOST_FIRINGS_AT_ONCE = 100
};

typedef struct {
    Survey *survey;
    Calendar *calendar;
    Elements events;
    bool is_sound;
    Value *values;          /* of the calendar's state */
    Element *running;       /* the activity that holds a token */
    const Expression *stay; /* and for how long */
} Trial;

static int32_t place_in(Elements elements, const Element *element) {
    for (uint32_t i = 0; i < elements.count; i++)
        if (elements.items[i] == element) return (int32_t)i;
    return -1;
}

static bool is_state(const Trial *trial, const Element *element) {
    return place_in(trial->calendar->state, element) >= 0;
}

/* ---- What belongs to it ---- */

static void gather_state(Trial *trial, Element *element);

static void gather_read(void *context, const Effect *effect) {
    Trial *trial = context;
    if (effect->subject == OF_REGISTER || effect->subject == OF_TOKENS) gather_state(trial, effect->element);
}

static void gather_reads(Trial *trial, const Expression *expression) {
    visit_expression_effects(expression, (EffectVisitor){gather_read, trial, .enters_gates = true});
}

static void gather_event(Trial *trial, Element *event) {
    if (place_in(trial->events, event) >= 0) return;
    trial->is_sound &=
        trial->events.count < MOST_EVENTS && !event->weight && !event->match && !event->until && !event->pause;
    if (!trial->is_sound) return; /* only saves time */

    PUSH(trial->survey->rewrite->scratch, trial->events, event);
    if (event->kind == ELEMENT_ACTIVITY) gather_state(trial, event);
    EACH (arc, event->from) {
        trial->is_sound &= !arc.where;
        gather_state(trial, arc.position);
    }
    EACH (arc, event->to)
        if (element_capacity(arc.position) != UNLIMITED) gather_state(trial, arc.position);

    gather_reads(trial, event->condition);
    gather_reads(trial, event->rate);
    gather_reads(trial, event->delay);
}

static void gather_state(Trial *trial, Element *element) {
    const Uses *uses = trial->survey->rewrite->uses;
    if (is_state(trial, element) || is_fixed_register(trial->survey, element)) return;
    bool is_plain = element->kind == ELEMENT_REGISTER ? !element->length && !element->flow : !is_port(element);
    trial->is_sound &= is_plain && trial->calendar->state.count < MOST_STATE;
    if (!trial->is_sound) return; /* only saves time */

    PUSH(trial->survey->rewrite->scratch, trial->calendar->state, element);
    if (element->kind == ELEMENT_ACTIVITY) gather_event(trial, element);
    EACH_USE (use, uses, element, USE_WRITES) gather_event(trial, use->user);
    EACH_USE (use, uses, element, USE_TAKES) gather_event(trial, use->user);
    EACH_USE (use, uses, element, USE_PUTS) gather_event(trial, use->user);
}

static bool changes_state(const Trial *trial, const Statement *statement) {
    bool changes = statement->target && is_state(trial, effect_of_node(statement->target).element);
    EACH_AT (inner, statement->body) changes |= changes_state(trial, inner);
    EACH_AT (inner, statement->otherwise) changes |= changes_state(trial, inner);
    return changes;
}

static void gather_statement(void *context, Statement *statement) {
    if (changes_state(context, statement)) gather_reads(context, statement->value);
}

static void gather_all(Trial *trial, Element *seed) {
    gather_state(trial, seed);
    for (uint32_t known = 0; known < trial->calendar->state.count;) {
        known = trial->calendar->state.count;
        for (uint32_t i = 0; i < trial->events.count; i++)
            visit_statements(trial->events.items[i], gather_statement, trial);
    }

    for (uint32_t i = 1; i < trial->events.count; i++)
        for (Element **event = &trial->events.items[i];
             event > trial->events.items && event_compare_order(event[-1], *event) > 0; event--) {
            Element *later = event[-1];
            event[-1] = *event;
            *event = later;
        }
}

/* ---- Its state ---- */

typedef struct {
    Resolution resolution;
    Elements state;
    const Value *values;
    bool *is_sound;
} Reading;

static Value evaluate(const Reading *reading, const Expression *expression);

static Value read_leaf(const void *context, const Expression *leaf) {
    const Reading *reading = context;
    bool is_readable = leaf->op == OP_REGISTER || leaf->op == OP_CELL || leaf->op == OP_COUNT;
    *reading->is_sound &= is_readable;
    if (!is_readable) return (Value){};

    int32_t place = place_in(reading->state, leaf->element);
    if (place >= 0) return reading->values[place];

    uint64_t cell = leaf->op == OP_CELL ? evaluate(reading, leaf->operands[0]).bits : 0;
    *reading->is_sound &= cell < MAX(leaf->element->length, 1);
    return leaf->element->values.items[cell % leaf->element->values.count]->value;
}

static Value evaluate(const Reading *reading, const Expression *expression) {
    Value value = {};
    *reading->is_sound &=
        !(expression->traits & DRAWS) &&
        !expression_evaluate(expression, &(Evaluation){reading->resolution, read_leaf, reading}, &value);
    return value;
}

static Value value_now(Trial *trial, const Expression *expression) {
    return evaluate(
        &(Reading){trial->survey->rewrite->net->resolution, trial->calendar->state, trial->values, &trial->is_sound},
        expression);
}

static Value *slot_of(const Trial *trial, const Element *element) {
    int32_t place = place_in(trial->calendar->state, element);
    return place < 0 ? nullptr : &trial->values[place];
}

static const Expression *bind_state(void *context, const Expression *node) {
    Trial *trial = context;
    bool is_known = node->op == OP_GATE || node->op == OP_REGISTER || node->op == OP_COUNT;
    return is_known ? make_constant(&trial->survey->rewrite->builder, node->type, value_now(trial, node))
                    : settled_branch(node);
}

static const Expression *length_now(Trial *trial, Element *event) {
    Rewrite *rewrite = trial->survey->rewrite;
    const Expression *delay = event->delay ? map_expression(&rewrite->builder, event->delay, bind_state, trial)
                                           : make_int(&rewrite->builder, 0);
    const Expression *length = make_converted(&rewrite->builder, delay, TYPE_TIME);
    trial->is_sound &= can_stand_as(rewrite, ROLE_DELAY, delay) && is_foreseeable_length(trial->survey, event, length);
    return length;
}

/* ---- Its firings ---- */

static void execute(Trial *trial, Block block) {
    EACH_AT (statement, block) {
        if (!changes_state(trial, statement)) continue;

        Value value = value_now(trial, statement->value);
        if (statement->kind == STATEMENT_IF) execute(trial, value.integer ? statement->body : statement->otherwise);
        else if (statement->kind == STATEMENT_ASSIGN) *slot_of(trial, statement->target->element) = value;
        else trial->is_sound = false;
    }
}

static void move_tokens(Trial *trial, Arcs arcs, int64_t sign) {
    EACH (arc, arcs) {
        Value *count = slot_of(trial, arc.position);
        if (!count) continue;
        if (is_constant(arc.count) && arc.count->value.integer < MOST_PHASES)
            count->integer += sign * arc.count->value.integer;
        else trial->is_sound = false;
    }
}

static bool is_marking_possible(const Trial *trial) {
    bool is_possible = true;
    EACH (holder, trial->calendar->state) {
        int64_t count = slot_of(trial, holder)->integer;
        is_possible &= holder->kind == ELEMENT_REGISTER || (count >= 0 && count <= element_capacity(holder));
    }
    return is_possible;
}

static bool is_enabled(Trial *trial, const Element *event) {
    Arcs to = event->kind == ELEMENT_TRANSITION ? event->to : (Arcs){};
    move_tokens(trial, event->from, -1);
    bool has_tokens = is_marking_possible(trial);
    move_tokens(trial, to, 1);
    bool has_room = is_marking_possible(trial) &&
                    (event->kind == ELEMENT_TRANSITION || slot_of(trial, event)->integer < element_capacity(event));
    move_tokens(trial, to, -1);
    move_tokens(trial, event->from, 1);
    return has_tokens && has_room && (!event->condition || value_now(trial, event->condition).integer);
}

static void start(Trial *trial, Element *activity) {
    trial->is_sound &= !trial->running;
    execute(trial, activity->start);
    trial->running = activity;
    trial->stay = length_now(trial, activity);
    move_tokens(trial, activity->from, -1);
    slot_of(trial, activity)->integer++;
}

static void finish(Trial *trial, Element *event) {
    execute(trial, event->finish);
    if (event->kind == ELEMENT_TRANSITION) move_tokens(trial, event->from, -1);
    else slot_of(trial, event)->integer--;
    if (event == trial->running) trial->running = nullptr;

    move_tokens(trial, event->to, 1);
    trial->is_sound &= is_marking_possible(trial);
}

static void come_to_rest(Trial *trial) {
    unsigned firings = 0;
    for (uint32_t i = 0; i < trial->events.count && trial->is_sound;) {
        Element *event = trial->events.items[i++];
        if (is_timed_transition(event) || !is_enabled(trial, event)) continue;

        if (event->kind == ELEMENT_ACTIVITY) start(trial, event);
        else finish(trial, event);
        trial->is_sound &= ++firings < MOST_FIRINGS_AT_ONCE;
        i = 0;
    }
}

bool is_usable_rate(double rate, Resolution resolution) {
    return rate > 0 && rate < exact_ticks(1.0 / FINEST_DELAY, resolution);
}

const Expression *wait_of(Builder *builder, const char *stream, const Expression *rate) {
    return make_binary(builder, OP_WAIT_AT,
                       make_operation(builder, OP_EXPONENTIAL, OPERANDS(make_real(builder, 1)), stream), rate);
}

/* The event that has the one timer, or null if none has. */
static Element *timed_event(Trial *trial, const Expression **length) {
    Rewrite *rewrite = trial->survey->rewrite;
    come_to_rest(trial);
    Element *timed = trial->running;
    *length = timed ? trial->stay : make_constant(&rewrite->builder, TYPE_TIME, (Value){NEVER});

    EACH (event, trial->events) {
        if (!is_enabled(trial, event)) continue; /* at rest, only timed transitions are */
        double rate = event->rate ? value_now(trial, event->rate).real : 1;
        if (rate == 0) continue;

        trial->is_sound &=
            !timed && (!event->rate || (is_usable_rate(rate, rewrite->net->resolution) &&
                                        !g_hash_table_contains(rewrite->sharing.streams, event->rate_stream)));
        *length = event->rate ? wait_of(&rewrite->builder, event->rate_stream, make_real(&rewrite->builder, rate))
                              : length_now(trial, event);
        timed = event;
    }
    return timed;
}

typedef struct {
    const Element *element;
    unsigned count;
} Mentions;

static void count_mention(void *context, const Expression *node) {
    Mentions *mentions = context;
    mentions->count += effect_of_node(node).element == mentions->element;
}

/* For `transition { when now >= due; do { ...; due += LENGTH } }`, with no other use of `due`: that register. */
static Element *due_register(const Trial *trial) {
    const Element *event = trial->events.count == 1 ? trial->events.items[0] : nullptr;
    const Expression *test = event ? event->condition : nullptr;
    if (!test || event->kind != ELEMENT_TRANSITION || is_timed_transition(event) || event->from.count) return nullptr;
    if (test->op != OP_AT_LEAST || test->operands[0]->op != OP_NOW || !scalar_of(test->operands[1])) return nullptr;

    Element *due = test->operands[1]->element;
    bool is_put_off = false;
    EACH (statement, event->finish)
        is_put_off |= scalar_of(statement.target) == due && statement.value->op == OP_ADD &&
                      scalar_of(statement.value->operands[0]) == due;

    Mentions mentions = {due};
    visit_element_nodes(event, count_mention, &mentions);
    const Uses *uses = trial->survey->rewrite->uses;
    bool is_own = use_count(uses, due, USE_TESTS) == 1 && use_count(uses, due, USE_READS) == 1;
    return is_put_off && is_own && mentions.count == 3 ? due : nullptr;
}

/* A schedule's `due` is kept as the time from the start of the phase. */
static Element *next_event(Trial *trial, const Element *due, const Expression **length) {
    if (!due) return timed_event(trial, length);

    Value *ticks = slot_of(trial, due);
    *length = make_constant(&trial->survey->rewrite->builder, TYPE_TIME, *ticks);
    trial->is_sound &= ticks->integer > 0;
    return ticks->integer == NEVER ? nullptr : trial->events.items[0];
}

static void set_initial_state(Trial *trial) {
    Elements state = trial->calendar->state;
    trial->values = NEW_ARRAY(trial->survey->rewrite->scratch, Value, state.count);
    EACH (element, state) {
        if (element->kind == ELEMENT_REGISTER) *slot_of(trial, element) = element->values.items[0]->value;
        else slot_of(trial, element)->integer = marking_size(&element->initial);
    }

    EACH (activity, trial->events) {
        if (!marking_size(&activity->initial)) continue;
        trial->is_sound &= !trial->running && marking_size(&activity->initial) == 1 && activity->delay &&
                           !(activity->delay->traits & READS_STATE);
        trial->running = activity;
        trial->stay = length_now(trial, activity);
    }
}

static void add_phase(Trial *trial, Element *ender, const Expression *length) {
    Arena *arena = trial->survey->rewrite->scratch;
    Calendar *calendar = trial->calendar;
    PUSH(arena, calendar->states, arena_duplicate(arena, trial->values, calendar->state.count * sizeof(Value)));
    PUSH(arena, calendar->lengths, length);
    PUSH(arena, calendar->enders, calendar->is_schedule ? nullptr : ender);
    trial->is_sound &= calendar->lengths.count <= MOST_PHASES;
}

static void run_until_it_repeats(Trial *trial) {
    Calendar *calendar = trial->calendar;
    const Element *due = due_register(trial);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    calendar->is_schedule = due;
    set_initial_state(trial);

    while (trial->is_sound) {
        const Expression *length = nullptr;
        Element *ender = next_event(trial, due, &length);
        if (!calendar->lengths.count) add_phase(trial, nullptr, length);

        g_autoptr(GBytes) state = g_bytes_new(trial->values, calendar->state.count * sizeof(Value));
        calendar->first_repeated = GPOINTER_TO_UINT(g_hash_table_lookup(seen, state));
        if (calendar->first_repeated) {
            trial->is_sound &= expression_equal(length, calendar->lengths.items[calendar->first_repeated]);
            return;
        }

        g_hash_table_insert(seen, g_steal_pointer(&state), GUINT_TO_POINTER(calendar->lengths.count));
        add_phase(trial, ender, length);
        if (ender && due) slot_of(trial, due)->integer = 0;
        if (ender) finish(trial, ender);
    }
}

static double mean_length(const Expression *length, Resolution resolution) {
    return length->op == OP_WAIT_AT ? 1 / length->operands[1]->value.real : expression_mean(length, resolution);
}

/* Null if the element is no part of one. */
static const Calendar *calendar_of(Survey *survey, Element *element) {
    void *known = nullptr;
    bool is_known = g_hash_table_lookup_extended(survey->calendars, element, nullptr, &known);
    if (is_known) return known; /* only saves time */

    Calendar *calendar = NEW(survey->rewrite->scratch, Calendar);
    Trial trial = {survey, calendar, .is_sound = true};
    gather_all(&trial, element);
    trial.is_sound = trial.is_sound && trial.events.count;
    if (trial.is_sound) run_until_it_repeats(&trial);
    g_hash_table_insert(survey->calendars, element, trial.is_sound ? calendar : nullptr);
    if (!trial.is_sound) return nullptr;

    calendar->first_event = trial.events.items[0];
    double cycle = 0;
    for (uint32_t phase = calendar->first_repeated; phase < calendar->lengths.count; phase++) {
        cycle += mean_length(calendar->lengths.items[phase], survey->rewrite->net->resolution);
        calendar->is_random |= calendar->lengths.items[phase]->traits & DRAWS;
    }
    calendar->mean_phase = cycle / (calendar->lengths.count - calendar->first_repeated);
    return calendar;
}

/* ---- Values that follow calendars ---- */

typedef struct {
    Survey *survey;
    Timetable *timetable;
    Elements state; /* of all its calendars */
    bool is_sound;
} Following;

static void follow(void *context, const Effect *effect) {
    Following *following = context;
    if (effect->subject == OF_GATE || !following->is_sound) return;

    following->is_sound = effect->subject == OF_REGISTER || effect->subject == OF_TOKENS;
    if (!following->is_sound || is_fixed_register(following->survey, effect->element) ||
        place_in(following->state, effect->element) >= 0)
        return;

    const Calendar *calendar = calendar_of(following->survey, effect->element);
    following->is_sound =
        calendar && following->timetable->calendars.count < G_N_ELEMENTS(((Stage *)nullptr)->is_held_at_tie);
    if (!calendar) return;

    Arena *arena = following->survey->rewrite->scratch;
    PUSH(arena, following->timetable->calendars, calendar);
    EACH (element, calendar->state) {
        following->is_sound &= place_in(following->state, element) < 0;
        PUSH(arena, following->state, element);
    }
}

static void fill_timetable(Following *following, const Expression *value, uint32_t combinations) {
    Rewrite *rewrite = following->survey->rewrite;
    Timetable *timetable = following->timetable;
    Value *values = NEW_ARRAY(rewrite->net->arena, Value, combinations),
          *state = NEW_ARRAY(rewrite->scratch, Value, following->state.count);
    for (uint32_t combination = 0; combination < combinations; combination++) {
        uint32_t rest = combination, end = following->state.count;
        bool recurs = true;
        for (uint32_t i = timetable->calendars.count; i-- > 0;) {
            const Calendar *calendar = timetable->calendars.items[i];
            uint32_t phase = rest % calendar->lengths.count;
            rest /= calendar->lengths.count;
            end -= calendar->state.count;
            memcpy(state + end, calendar->states.items[phase], calendar->state.count * sizeof(Value));
            recurs &= phase >= calendar->first_repeated;
        }

        values[combination] =
            evaluate(&(Reading){rewrite->net->resolution, following->state, state, &following->is_sound}, value);
        bool is_zero = value->type == TYPE_REAL ? values[combination].real == 0 : !values[combination].integer;
        timetable->recurs_zero |= recurs && is_zero;
        timetable->recurs_other |= recurs && !is_zero;
    }
    timetable->values = table_of_values(rewrite->net->arena, nullptr, value->type, values, combinations);
}

const Timetable *timetable_of(Survey *survey, const Expression *value, const Element *reader) {
    Timetable *timetable = NEW(survey->rewrite->scratch, Timetable);
    Following following = {survey, timetable, .is_sound = true};
    visit_expression_effects(value, (EffectVisitor){follow, &following, .enters_gates = true});

    /* Two calendars without chance may never be in the phases that would let the stage go on. */
    uint64_t combinations = 1, regular = 0;
    EACH (calendar, timetable->calendars) {
        combinations *= calendar->lengths.count;
        regular += !calendar->is_random;
    }
    following.is_sound &= timetable->calendars.count && regular <= 1 && combinations <= MOST_COMBINATIONS;
    if (following.is_sound) fill_timetable(&following, value, (uint32_t)combinations);

    if (!following.is_sound)
        decline(survey->rewrite, "`%s` depends on more than shifts or breakdowns of its own pace", reader->name);
    return following.is_sound ? timetable : nullptr;
}
