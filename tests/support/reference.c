/* The four steps of the section "Running". */
#include "tests/support/reference_state.h"

#include <assert.h>
#include <stdlib.h>

static int64_t ticks_in(const Reference *run, double units) {
    int64_t ticks = 0;
    if (!real_to_ticks(units, run->net->resolution, &ticks)) g_assert_not_reached();
    return ticks;
}

static int64_t priority_of(const Element *event) { return event->priority ? event->priority->value.integer : 0; }

static int compare_order(const void *first, const void *second) {
    const Element *a = *(Element *const *)first, *b = *(Element *const *)second;
    if (priority_of(a) != priority_of(b)) return priority_of(a) > priority_of(b) ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static Value parsed(const Reference *run, const char *text, Type type) {
    Value value = {};
    if (!value_parse(text, type, run->net->resolution, &value)) g_assert_not_reached();
    return value;
}

static void read_arrivals(Reference *run) {
    g_auto(GStrv) lines = g_strsplit(run->options.input, "\n", -1), columns = g_strsplit(g_strchomp(lines[0]), ",", -1);
    for (char **line = lines + 1; *line && *g_strchomp(*line); line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        Arrival arrival = {parsed(run, fields[0], TYPE_TIME).integer, net_find_element(run->net, fields[1]),
                           blank_token(run)};
        for (size_t i = 2; fields[i]; i++) {
            const Attribute *attribute = net_find_attribute(run->net, columns[i]);
            arrival.token[attribute->index] = parsed(run, fields[i], attribute->type);
        }

        assert(!run->arrivals.count || LAST(run->arrivals).time <= arrival.time);
        PUSH(run->arena, run->arrivals, arrival);
    }
}

static void set_registers(Reference *run) {
    EACH (element, run->net->elements) {
        if (element->kind != ELEMENT_REGISTER) continue;
        uint32_t length = MAX(element->length, 1);
        Value *cells = state_of(run, element)->cells = NEW_ARRAY(run->arena, Value, length);
        for (uint32_t i = 0; i < length; i++) cells[i] = element->values.items[i % element->values.count]->value;
    }
}

static void put_initial_tokens(Reference *run, const Element *holder) {
    for (int64_t i = 0; i < marking_size(&holder->initial); i++) {
        Token token = blank_token(run);
        if (holder->initial.tokens.count)
            EACH (field, holder->initial.tokens.items[i]) token[field.attribute->index] = field.value->value;
        (is_position(holder) ? reference_put : reference_stay)(run, holder, token);
    }
}

static bool has_moving_key(const Element *position) { return position->key && position->key->traits & READS_STATE; }

static int compare_filling(const void *first, const void *second) {
    const Element *a = *(Element *const *)first, *b = *(Element *const *)second;
    return has_moving_key(a) != has_moving_key(b) ? has_moving_key(a) - has_moving_key(b) : strcmp(a->name, b->name);
}

static void set_marking(Reference *run) {
    Elements positions = {};
    EACH (element, run->net->elements)
        if (is_position(element)) PUSH(run->arena, positions, element);
    if (positions.count) qsort(positions.items, positions.count, sizeof(Element *), compare_filling);

    EACH (position, positions) put_initial_tokens(run, position);
    EACH (event, run->events) put_initial_tokens(run, event);
}

static Phase taking_phase(const Element *event) { return event->kind == ELEMENT_ACTIVITY ? PHASE_START : PHASE_FIRE; }

static Move drawn_from_group(Reference *run, const Element *first) {
    VECTOR(Move) moves = {};
    VECTOR(Value) weights = {};
    EACH (event, run->events) {
        bool is_rival =
            event->weight && g_str_equal(event->group, first->group) && priority_of(event) == priority_of(first);
        Move move;
        if (!is_rival || !reference_enabled(run, event, taking_phase(event), &move)) continue;
        PUSH(run->arena, moves, move);
        PUSH(run->arena, weights, (Value){.real = move.weight});
    }

    assert(moves.count > 0);
    return moves.items[moves.count == 1 ? 0 : reference_choice(run, first->group, weights.items, weights.count)];
}

static void drop_broken_timers(Reference *run) {
    EACH (event, run->events) {
        ElementState *state = state_of(run, event);
        if (state->has_timer && event->delay) state->has_timer = reference_enabled(run, event, PHASE_FIRE, &(Move){});
    }
}

/* Step 1, for one firing. Returns false if the net is at rest. */
static bool fire_first(Reference *run) {
    drop_broken_timers(run);
    EACH (event, run->events) {
        Move move;
        bool finishes = event->kind == ELEMENT_ACTIVITY && reference_enabled(run, event, PHASE_FINISH, &move);
        if (!finishes && (is_timed_transition(event) || !reference_enabled(run, event, taking_phase(event), &move)))
            continue;

        if (!finishes && event->weight) move = drawn_from_group(run, event);
        reference_fire(run, &move);
        return true;
    }
    return false;
}

static void report_watches(Reference *run) {
    EACH (channel, run->net->channels) {
        if (channel->kind != LAN_CHANNEL_WATCH) continue;
        Value value = reference_value(run, channel->watched, nullptr);
        LastEntry *last = &run->watches[channel->id];
        bool is_same_real = channel->type == TYPE_REAL &&
                            (value.real == last->value.real || (isnan(value.real) && isnan(last->value.real)));
        if (last->reported && (value.bits == last->value.bits || is_same_real)) continue;

        *last = (LastEntry){true, value};
        reference_report(run, channel, &value);
    }
}

static void tend_timer(Reference *run, const Element *transition) {
    ElementState *state = state_of(run, transition);
    Move move;
    bool enabled = reference_enabled(run, transition, PHASE_FIRE, &move);
    bool stands = state->has_timer && move.rate == state->rate;
    state->has_timer = enabled;
    state->rate = move.rate;
    if (!enabled || stands) return;

    if (transition->rate) {
        require(run, exact_ticks(1, run->net->resolution) / move.rate >= FINEST_DELAY, FAULT_FINE_DELAY);
        state->due = reference_due_at_rate(run, transition->rate_stream, move.rate);
    } else {
        state->due = reference_due(run, transition->delay, move.token);
    }
}

/* Step 2. */
static void come_to_rest(Reference *run) {
    EACH (stop, run->net->stops) {
        bool stops = holds(run, stop, nullptr);
        if (stops) report_watches(run);
        require(run, !stops, FAULT_STOP);
    }

    EACH (event, run->events)
        if (is_timed_transition(event) && !event->rate) tend_timer(run, event);
    EACH (event, run->events)
        if (event->rate) tend_timer(run, event);
    EACH (event, run->events)
        if (event->pause) state_of(run, event)->paused = holds(run, event->pause, nullptr);
}

typedef struct {
    int64_t due;
    const Element *event; /* Null for an arrival */
    uint32_t stay;
} Item;

static Item first_item(const Reference *run) {
    Item first = {.due = run->arrived < run->arrivals.count ? run->arrivals.items[run->arrived].time : NEVER};
    EACH (event, run->events) {
        const ElementState *state = state_of(run, event);
        if (state->has_timer && state->due < first.due) first = (Item){state->due, event, 0};
        for (uint32_t i = 0; i < state->staying.count && !state->paused; i++)
            if (state->staying.items[i].due < first.due) first = (Item){state->staying.items[i].due, event, i};
    }
    return first;
}

/* Step 3. */
static void handle(Reference *run, Item item) {
    if (!item.event) {
        Arrival arrival = run->arrivals.items[run->arrived++];
        if (reference_flows_read(run, arrival.input)) reference_flow(run);
        reference_put(run, arrival.input, arrival.token);
    } else if (item.event->kind == ELEMENT_ACTIVITY) {
        ElementState *state = state_of(run, item.event);
        PUSH(run->arena, state->tokens, take_out(&state->staying, item.stay));
    } else {
        Move move;
        if (!reference_enabled(run, item.event, PHASE_FIRE, &move)) g_assert_not_reached();
        reference_fire(run, &move);
    }
}

static void run_instant(Reference *run) {
    run->work_in_instant = 0;
    for (;;) {
        do run->next_change = NEVER;
        while (fire_first(run));
        come_to_rest(run);

        Item item = first_item(run);
        if (item.due > run->now) break;
        handle(run, item);
    }
    report_watches(run);
}

static int64_t next_multiple(int64_t after, int64_t step) { return after - after % step + step; }

/* To visit a time at which nothing happens does no harm. */
static int64_t next_instant(const Reference *run) {
    if (run->options.step > 0) return next_multiple(run->now, ticks_in(run, run->options.step));
    int64_t next = MIN(first_item(run).due, run->next_change);
    return run->net->step ? MIN(next, next_multiple(run->now, run->net->step)) : next;
}

/* Step 4. */
static void advance_clock(Reference *run, int64_t to) {
    EACH (event, run->events)
        if (state_of(run, event)->paused)
            EACH_AT (held, state_of(run, event)->staying) held->due = clamped_sum(held->due, to - run->now);

    run->now = to;
    if (!run->net->step || to - run->grid_time < run->net->step) return;
    reference_flow(run);
    run->grid_time = to - to % run->net->step;
}

/* An engine is told where to end by a double, which cannot name every tick of a fine clock. */
static bool can_be_horizon(const Reference *run) {
    double units = g_ascii_strtod(time_numeral(run->now, run->net->resolution).text, nullptr);
    return parsed(run, real_numeral(units).text, TYPE_TIME).integer == run->now;
}

/* Returns the last tick that is covered. */
static int64_t run_to_end(Reference *run) {
    set_registers(run);
    set_marking(run);

    int64_t horizon = ticks_in(run, run->options.until);
    for (;;) {
        run_instant(run);
        bool has_had_enough = run->options.patience && run->result.firings > run->options.patience;
        if (has_had_enough && can_be_horizon(run)) return run->now;

        int64_t next = next_instant(run);
        if (next > horizon) return horizon;
        advance_clock(run, next);
    }
}

static int64_t run_until_fault(Reference *run) {
    if (setjmp(run->ending)) return run->now;
    return run_to_end(run);
}

ReferenceRun reference_run(Arena *arena, const Net *net, ReferenceOptions options) {
    Arena *scratch = arena_new();
    Reference run = {.arena = scratch,
                     .net = net,
                     .options = options,
                     .states = NEW_ARRAY(scratch, ElementState, net->elements.count),
                     .watches = NEW_ARRAY(scratch, LastEntry, net->channels.count),
                     .streams = arena_name_table(scratch),
                     .locals = arena_pointer_table(scratch),
                     .means = arena_pointer_table(scratch),
                     .entries = g_string_new("time,channel,value"),
                     .result.too_fine_since = NEVER};
    EACH (attribute, net->attributes)
        if (!attribute->is_hidden) g_string_append_printf(run.entries, ",%s", attribute->name);
    g_string_append_c(run.entries, '\n');

    EACH (element, net->elements)
        if (is_event(element)) PUSH(scratch, run.events, element);
    if (run.events.count) qsort(run.events.items, run.events.count, sizeof(Element *), compare_order);
    if (options.input) read_arrivals(&run);

    run.result.end = run_until_fault(&run);
    run.result.events = arena_own(arena, g_string_free(run.entries, false), g_free);
    arena_release(scratch);
    return run.result;
}
