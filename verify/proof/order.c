/* Whether it matters that two nets, which are otherwise the same, have their events in another order.
 *
 * One order becomes the other by swaps of neighbours, one for each pair that is the other way round. A swap matters
 * only when both could go next. Each then sets off a *train* of firings before the other has its turn, and it makes no
 * difference which goes first if all firings of one train commute with those of the other. */
#include "analyzer/effects/cascades.h"
#include "analyzer/effects/liveness.h"
#include "analyzer/effects/sharing.h"
#include "analyzer/values/spans.h"
#include "verify/proof/prover.h"

enum { BUDGET = 4000000 };

typedef struct {
    Prover *prover;
    Arena *arena;
    int side; /* of the net that is looked at */
    const Net *net;
    const Uses *uses;
    const AttributeSet *live;
    const Spans *spans;
    Sharing sharing;
    uint32_t *ranks[2];            /* by element id: its place in this net's order, and its partner's in the other's */
    Elements **mates;              /* by element id: the members of its choice */
    Footprint *footprints;         /* by the number of a phase; empty until it is needed */
    VECTOR(GHashTable *) cascades; /* for each way in which one can begin: the numbers of its phases */
    int64_t budget;
} Orders;

typedef struct {
    Orders *orders;
    const Element *swapped[2]; /* null for a whole cascade */
    bool is_of_items;
    Phases phases;
    GHashTable *numbers, *changed;
} Train;

static uint32_t number_of(Phase phase) { return 2 * phase.event->id + phase.start; }

static bool is_untimed(Phase phase) { return !fires_from_rest(phase); }

static bool is_item(Phase phase) {
    return phase.event->kind == ELEMENT_ACTIVITY ? !phase.start : is_timed_transition(phase.event);
}

static Footprint footprint(Orders *orders, Phase phase) {
    Footprint *known = &orders->footprints[number_of(phase)];
    if (known->count) return *known;

    *known = footprint_of(orders->arena, phase);
    if (phase.event->rate) PUSH(orders->arena, *known, (Touch){ACCESS_WRITE, .stream = phase.event->rate_stream});
    return *known;
}

/* ---- Trains ---- */

static bool may_come_first(const Train *train, const Element *event) {
    const Orders *orders = train->orders;
    const Elements *mates = orders->mates[event->id];
    const Element *first = mates ? mates->items[0] : event;
    for (int order = 0; order < 2; order++) {
        const uint32_t *ranks = orders->ranks[order];
        if (ranks[first->id] <= MAX(ranks[train->swapped[0]->id], ranks[train->swapped[1]->id])) return true;
    }
    return false;
}

static bool may_take_no_time(const Orders *orders, Element *event) {
    if (!event->delay || event->pause) return !event->rate;

    SpanWalk walk = walk_from(orders->spans, taking_phase(event));
    walk_statements(&walk, event->start);
    return !(walk_value(&walk, event->delay).low > 0);
}

static void board(Train *train, Phase phase) {
    Orders *orders = train->orders;
    if (!g_hash_table_add(train->numbers, GUINT_TO_POINTER(number_of(phase)))) return;

    PUSH(orders->arena, train->phases, phase);
    const Elements *mates = takes_tokens(phase) ? orders->mates[phase.event->id] : nullptr;
    for (uint32_t i = 0; mates && i < mates->count; i++) board(train, taking_phase(mates->items[i]));
}

/* After an item, all fires that takes no time. An item that falls due at once may go before the next one too. */
static void wake(Train *train, Phase phase) {
    bool is_early = train->swapped[0] && may_come_first(train, phase.event);
    train->orders->budget--;
    bool fires_at_once = is_untimed(phase) && (is_early || train->is_of_items);
    bool may_fall_due =
        is_item(phase) && is_early && train->is_of_items && may_take_no_time(train->orders, phase.event);
    if (fires_at_once || may_fall_due) board(train, phase);
}

static void wake_users(Train *train, const Element *target, UseKind kind) {
    EACH_USE (use, train->orders->uses, target, kind) {
        if (!use->user || !is_event(use->user)) continue;
        if (kind != USE_PUTS) wake(train, taking_phase(use->user));
        if (kind != USE_TAKES &&
            (use->user->kind == ELEMENT_TRANSITION || activity_can_block(use->user) || use->user->pause))
            wake(train, putting_phase(use->user));
    }
}

static void follow(Train *train, Touch touch) {
    Element *changed = touch.element;
    g_hash_table_add(train->changed, changed);
    wake_users(train, changed, USE_TESTS);
    if (changed->kind == ELEMENT_ACTIVITY) {
        bool frees_server = touch.access == ACCESS_TAKE && element_capacity(changed) != UNLIMITED;
        if (frees_server) wake(train, taking_phase(changed));
        if (touch.access == ACCESS_PUT && train->is_of_items) wake(train, putting_phase(changed));
    }
    if (!is_position(changed)) return;

    if (touch.access == ACCESS_TAKE && element_capacity(changed) != UNLIMITED) wake_users(train, changed, USE_PUTS);
    EACH_USE (use, train->orders->uses, changed, USE_TAKES)
        if (touch.access == ACCESS_PUT || test_reads_token(taking_phase(use->user)))
            wake(train, taking_phase(use->user));
}

static Train train_new(Orders *orders, const Element *first, const Element *second, bool is_of_items) {
    return (Train){orders,
                   {first, second},
                   is_of_items,
                   .numbers = arena_pointer_table(orders->arena),
                   .changed = arena_pointer_table(orders->arena)};
}

static void complete(Train *train) {
    for (uint32_t i = 0; i < train->phases.count && train->orders->budget > 0; i++) {
        Footprint touches = footprint(train->orders, train->phases.items[i]);
        EACH (touch, touches)
            if (touch.element && touch.access != ACCESS_READ) follow(train, touch);
    }
}

/* ---- Commuting ---- */

static bool is_anonymous(const Orders *orders, const Element *position) {
    bool is_told_apart = position->channel && orders->net->attributes.count;
    EACH (attribute, orders->net->attributes) is_told_apart |= has_attribute(&orders->live[position->id], attribute);
    return !is_told_apart;
}

/* Whether a token more, or a place more, cannot change which members of its choice are enabled. */
static bool is_steady_choice(const Orders *orders, const Element *event) {
    const Elements *mates = orders->mates[event->id];
    bool is_steady = true;
    for (uint32_t i = 0; mates && mates->count > 1 && i < mates->count; i++) {
        const Element *mate = mates->items[i];
        is_steady &= mate->from.count == 1 && event->from.count == 1 &&
                     mate->from.items[0].position == event->from.items[0].position &&
                     is_integer(mate->from.items[0].count, 1) && !mate->from.items[0].where;
        EACH (arc, mate->to) is_steady &= mate->kind == ELEMENT_ACTIVITY || element_capacity(arc.position) == UNLIMITED;
    }
    return is_steady;
}

/* A token that joins the end of a queue does not change what an event that is enabled takes from it. */
static bool moves_commute(const Orders *orders, const Element *holder, Phase putter, Phase taker) {
    if (!is_steady_choice(orders, taker.event) || !is_steady_choice(orders, putter.event)) return false;
    if (holder->kind == ELEMENT_ACTIVITY || is_anonymous(orders, holder)) return true;

    bool takes_first = !holder->lifo && !holder->key && !taker.event->match;
    EACH (arc, taker.event->from)
        takes_first &= arc.position != holder || (always_takes(&arc) && !(arc.where && arc.where->op == OP_RANKED));
    return takes_first;
}

static bool touches_commute(const Orders *orders, const Phase *phases, const Touch *const *touches) {
    const Touch *first = touches[0], *second = touches[1];
    bool is_same = first->element == second->element && first->channel == second->channel &&
                   !g_strcmp0(first->stream, second->stream);
    if (!is_same || (first->access == ACCESS_READ && second->access == ACCESS_READ)) return true;
    if (first->access == ACCESS_PUT && second->access == ACCESS_PUT)
        return element_capacity(first->element) == UNLIMITED && is_anonymous(orders, first->element);

    int putter = second->access == ACCESS_PUT;
    return touches[putter]->access == ACCESS_PUT && touches[!putter]->access == ACCESS_TAKE &&
           moves_commute(orders, first->element, phases[putter], phases[!putter]);
}

/* The members of a choice fire as one event. */
static bool phases_commute(Orders *orders, Phase first, Phase second) {
    const Elements *mates = takes_tokens(first) && takes_tokens(second) ? orders->mates[first.event->id] : nullptr;
    if (same_phase(first, second) || (mates && mates == orders->mates[second.event->id])) return true;

    Footprint own = footprint(orders, first), other = footprint(orders, second);
    orders->budget -= (int64_t)own.count * other.count;
    EACH_AT (a, own)
        EACH_AT (b, other)
            if (!touches_commute(orders, (Phase[]){first, second}, (const Touch *[]){a, b})) return false;
    return true;
}

typedef struct {
    const Train *trains;
    bool is_changed[2];
} Onlooker;

static void note_change(void *context, const Effect *effect) {
    Onlooker *onlooker = context;
    bool is_seen = effect->element && !effect->origin.statement &&
                   (effect->access != ACCESS_PUT || element_capacity(effect->element) != UNLIMITED);
    for (int i = 0; is_seen && i < 2; i++)
        onlooker->is_changed[i] |= g_hash_table_contains(onlooker->trains[i].changed, effect->element);
}

/* Its timer starts in the instant in which its tokens come, and nothing but its firing ends that. */
static bool has_steady_timer(const Orders *orders, const Element *transition) {
    const Expression *timing = transition->rate ? transition->rate : transition->delay;
    bool is_steady = !transition->condition && !transition->match && !(timing->traits & (READS_STATE | READS_TOKEN));
    EACH (arc, transition->from)
        is_steady &= is_constant(arc.count) && !arc.where && use_count(orders->uses, arc.position, USE_TAKES) == 1;
    EACH (arc, transition->to)
        is_steady &= element_capacity(arc.position) == UNLIMITED && (is_constant(arc.count) || is_late(&arc));
    return is_steady;
}

static bool shares_stream(Orders *orders, Element *transition) {
    Footprint touches = footprint(orders, putting_phase(transition));
    EACH (touch, touches)
        if (touch.stream && g_hash_table_contains(orders->sharing.streams, touch.stream)) return true;
    return false;
}

static bool is_aboard(const Train *train, Phase phase) {
    return g_hash_table_contains(train->numbers, GUINT_TO_POINTER(number_of(phase)));
}

/* Timers, pauses and `stop` look at the states in between. */
static bool is_seen_midway(Orders *orders, const Train *trains) {
    orders->budget -= orders->net->elements.count;
    EACH (event, orders->net->elements) {
        Onlooker onlooker = {trains};
        EffectVisitor visitor = {note_change, &onlooker, .enters_gates = true};
        if (is_timed_transition(event)) visit_effects(event, visitor);
        else if (is_event(event)) visit_expression_effects(event->pause, visitor);
        if (!onlooker.is_changed[0] && !onlooker.is_changed[1]) continue;

        const Phase timed = putting_phase(event);
        bool is_steady = is_timed_transition(event) && has_steady_timer(orders, event);
        if (is_timed_transition(event) && shares_stream(orders, event)) return true;
        for (int i = 0; !is_steady && i < 2; i++)
            if (onlooker.is_changed[i] && (onlooker.is_changed[!i] || is_aboard(&trains[!i], timed))) return true;
    }

    Onlooker stops = {trains};
    EACH (stop, orders->net->stops)
        visit_expression_effects(stop, (EffectVisitor){note_change, &stops, .enters_gates = true});
    return trains[0].is_of_items && (stops.is_changed[0] || stops.is_changed[1]);
}

static bool trains_commute(Orders *orders, Phase first, Phase second, bool are_items) {
    Train trains[2];
    for (int i = 0; i < 2; i++) {
        trains[i] = train_new(orders, first.event, second.event, are_items);
        board(&trains[i], i ? second : first);
        complete(&trains[i]);
    }

    EACH (own, trains[0].phases)
        EACH (other, trains[1].phases)
            if (orders->budget < 0 || !phases_commute(orders, own, other)) return false;
    return !is_seen_midway(orders, trains) && orders->budget > 0;
}

/* ---- Meeting ---- */

static void note_clock(void *context, const Effect *effect) {
    bool is_timely = effect->subject == OF_CLOCK || effect->subject == OF_GRID;
    *(bool *)context |= is_timely && !effect->origin.statement && effect->origin.role != ROLE_DELAY;
}

/* A cascade begins with an item or an arrival; or else with the run, or with the passing of time. */
static void list_cascades(Orders *orders) {
    Train unprompted = train_new(orders, nullptr, nullptr, true);
    EACH (element, orders->net->elements) {
        Train train = train_new(orders, nullptr, nullptr, true);
        if (is_input(element)) follow(&train, (Touch){ACCESS_PUT, element});
        if (is_event(element) && is_item(putting_phase(element))) board(&train, putting_phase(element));
        complete(&train);
        if (train.phases.count) PUSH(orders->arena, orders->cascades, train.numbers);
        if (!is_event(element)) continue;

        bool is_timely = false, is_marked = true;
        visit_effects(element, (EffectVisitor){note_clock, &is_timely, .enters_gates = true});
        EACH (arc, element->from) is_marked &= !always_takes(&arc) || marking_size(&arc.position->initial);
        if (is_timely) wake(&unprompted, putting_phase(element));
        if (is_timely || is_marked || marking_size(&element->initial)) wake(&unprompted, taking_phase(element));
    }
    complete(&unprompted);
    PUSH(orders->arena, orders->cascades, unprompted.numbers);
}

static bool can_meet(Orders *orders, Phase first, Phase second) {
    if (!orders->cascades.count) list_cascades(orders);

    bool share_cascade = orders->budget <= 0;
    EACH (numbers, orders->cascades)
        share_cascade |= g_hash_table_contains(numbers, GUINT_TO_POINTER(number_of(first))) &&
                         g_hash_table_contains(numbers, GUINT_TO_POINTER(number_of(second)));

    bool are_tested = takes_tokens(first) && takes_tokens(second) && !marking_size(&first.event->initial);
    return share_cascade &&
           !(are_tested && are_never_enabled_together(orders->prover, orders->side, first.event, second.event));
}

static bool can_swap(Orders *orders, Element *first, Element *second) {
    for (int pair = 0; pair < 4; pair++) {
        Phase own = {first, pair & 1}, other = {second, pair >> 1};
        if ((own.start && first->kind != ELEMENT_ACTIVITY) || (other.start && second->kind != ELEMENT_ACTIVITY))
            continue;

        if (is_item(own) && is_item(other) && !trains_commute(orders, own, other, true)) return false;
        if (is_untimed(own) && is_untimed(other) && !trains_commute(orders, own, other, false) &&
            can_meet(orders, own, other))
            return false;
    }
    return true;
}

/* ---- The two orders ---- */

/* By element id. `previous` gets, for each member, the one before it. */
static Elements **choices_of(Elements events, uint32_t size, const Element **previous, Arena *arena) {
    Elements **mates = NEW_ARRAY(arena, Elements *, size);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (event, events) {
        if (!event->weight) continue;

        Elements *members = g_hash_table_lookup(groups, event->group);
        if (members && event_priority(members->items[0]) == event_priority(event)) previous[event->id] = LAST(*members);
        else g_hash_table_insert(groups, (void *)event->group, members = NEW(arena, Elements));
        PUSH(arena, *members, event);
        mates[event->id] = members;
    }
    return mates;
}

static const char *why_choices_differ(Orders *orders, const Elements *events) {
    const Counterparts *counterparts = orders->prover->counterparts;
    const Element **previous[2];
    for (int side = 0; side < 2; side++) {
        uint32_t size = counterparts->nets[side]->elements.count;
        previous[side] = NEW_ARRAY(orders->arena, const Element *, size);
        Elements **mates = choices_of(events[side], size, previous[side], orders->arena);
        if (side == orders->side) orders->mates = mates;
    }

    EACH (event, events[0]) {
        const Element *partner = counterparts->partners[0][event->id], *before = previous[0][event->id];
        if (!partner || !event->weight) continue;

        const Element *expected = before ? counterparts->partners[0][before->id] : nullptr;
        if ((before && !expected) || previous[1][partner->id] != expected)
            return arena_printf(orders->arena, "the order within the choice `%s`", event->group);
    }
    return nullptr;
}

/* Sorts the events of this net into the other's order by insertion, which swaps each such pair once. */
static const char *why_swaps_matter(Orders *orders, Elements events) {
    const uint32_t *ranks = orders->ranks[1];
    for (uint32_t i = 1; i < events.count; i++) {
        for (uint32_t j = i; j && ranks[events.items[j - 1]->id] > ranks[events.items[j]->id]; j--) {
            Element *first = events.items[j - 1], *second = events.items[j];
            if (!orders->live) {
                orders->live = live_attributes(orders->net, orders->uses, orders->arena);
                orders->spans = spans_new(orders->net, orders->uses, orders->arena);
                orders->sharing = sharing_of(orders->net, orders->arena);
            }
            if (orders->prover->flow_inputs[orders->side] || --orders->budget < 0 || !can_swap(orders, first, second))
                return arena_printf(orders->arena, "a tie between `%s` and `%s`, which stand in another order",
                                    first->name, second->name);

            events.items[j - 1] = second;
            events.items[j] = first;
        }
    }
    return nullptr;
}

const char *why_order_matters(Prover *prover) {
    const Counterparts *counterparts = prover->counterparts;
    int side = !(prover->passage && prover->passage_side == 1);
    const Net *net = counterparts->nets[side];
    Arena *arena = prover->arena;
    Orders orders = {prover,
                     arena,
                     side,
                     net,
                     prover->uses[side],
                     .footprints = NEW_ARRAY(arena, Footprint, 2 * (size_t)net->elements.count),
                     .budget = BUDGET};
    Elements events[] = {net_events_in_order(counterparts->nets[0], arena),
                         net_events_in_order(counterparts->nets[1], arena)};
    const char *reason = why_choices_differ(&orders, events);
    if (reason) return reason;

    Elements paired = {};
    for (int order = 0; order < 2; order++) {
        int own = order ? !side : side;
        orders.ranks[order] = NEW_ARRAY(arena, uint32_t, net->elements.count);
        EACH_AT (event, events[own]) {
            Element *here = order ? counterparts->partners[own][(*event)->id] : *event;
            if (here) orders.ranks[order][here->id] = (uint32_t)(event - events[own].items);
            if (!order && counterparts->partners[side][here->id]) PUSH(arena, paired, here);
        }
    }
    return why_swaps_matter(&orders, paired);
}
