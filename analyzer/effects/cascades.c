#include "analyzer/effects/cascades.h"

#include "analyzer/effects/continuous.h"

enum { SEARCH_BUDGET = 400 };

struct Cascades {
    const Net *net;
    const Uses *uses;
    const bool *flow_inputs;
    Elements continuous;
    Elements events;  /* in order */
    uint32_t *places; /* by element id: where it stands in `events` */
    uint32_t *next;   /* by place: a later place, with no untimed event that still exists in between */
    Elements **mates; /* by element id: the members of its group and priority, in order */
};

/* One question. */
typedef struct {
    Cascades *cascades;
    Arena *arena;
    uint32_t limit; /* only phases that can fire before this rank count */
    int budget;
    Phases found;
    bool without_mates;        /* asks what is enabled, not what could be drawn */
    const Element *spoken_for; /* a queue with one token, whose other takers will not get it */
} Search;

Cascades *cascades_new(const Net *net, const Uses *uses, Arena *arena) {
    Cascades *cascades = NEW(arena, Cascades);
    *cascades = (Cascades){.net = net,
                           .uses = uses,
                           .flow_inputs = flow_inputs(net, arena),
                           .events = net_events_in_order(net, arena),
                           .places = NEW_ARRAY(arena, uint32_t, net->elements.count),
                           .mates = NEW_ARRAY(arena, Elements *, net->elements.count)};
    cascades->next = NEW_ARRAY(arena, uint32_t, cascades->events.count);
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t place = 0; place < cascades->events.count; place++) {
        Element *event = cascades->events.items[place];
        cascades->places[event->id] = place;
        cascades->next[place] = place + 1;
        if (!event->weight) continue;
        Elements *mates = g_hash_table_lookup(groups, event->group);
        if (!mates || event_priority(mates->items[0]) != event_priority(event))
            g_hash_table_insert(groups, (void *)event->group, mates = NEW(arena, Elements));
        PUSH(arena, *mates, event);
        cascades->mates[event->id] = mates;
    }
    EACH_PRESENT (element, net)
        if (element->kind == ELEMENT_REGISTER && element->flow) PUSH(arena, cascades->continuous, element);
    return cascades;
}

bool fires_from_rest(Phase phase) {
    return phase.event->kind == ELEMENT_TRANSITION ? is_timed_transition(phase.event)
                                                   : !phase.start && !activity_can_block(phase.event);
}

bool phase_advances_flows(const Cascades *cascades, Phase phase) {
    return advances_flows(cascades->flow_inputs, phase.event, phase.start);
}

static uint32_t rank(const Cascades *cascades, Phase phase) {
    return 2 * cascades->places[phase.event->id] + takes_tokens(phase);
}

static const Elements *mates_of(const Cascades *cascades, Phase phase) {
    return takes_tokens(phase) && phase.event->weight ? cascades->mates[phase.event->id] : nullptr;
}

/* A member of a group can be drawn in the turn of the group's first. */
static uint32_t earliest_rank(const Cascades *cascades, Phase phase) {
    const Elements *mates = mates_of(cascades, phase);
    return rank(cascades, mates ? taking_phase(mates->items[0]) : phase);
}

static bool takes_from(const Element *event, const Element *position) {
    EACH (arc, event->from)
        if (arc.position == position) return true;
    return false;
}

static void add_phase(Search *search, Phase phase) {
    if (--search->budget < 0 || !is_present(search->cascades->net, phase.event) || fires_from_rest(phase) ||
        earliest_rank(search->cascades, phase) >= search->limit)
        return;
    if (search->spoken_for && takes_from(phase.event, search->spoken_for)) return;
    EACH (known, search->found)
        if (same_phase(known, phase)) return;
    PUSH(search->arena, search->found, phase);
    const Elements *mates = search->without_mates ? nullptr : mates_of(search->cascades, phase);
    for (uint32_t i = 0; mates && i < mates->count && search->budget >= 0; i++)
        add_phase(search, taking_phase(mates->items[i]));
}

static void add_users(Search *search, const Element *target, UseKind kind) {
    EACH_USE (use, search->cascades->uses, target, kind) {
        if (search->budget < 0) return;
        if (!use->user || !is_event(use->user)) continue;
        if (kind != USE_PUTS) add_phase(search, taking_phase(use->user));
        if (kind != USE_TAKES) add_phase(search, putting_phase(use->user));
    }
}

/* Taking a token shows the next one to those that look at it. */
static void add_choosy_takers(Search *search, const Element *position) {
    EACH_USE (use, search->cascades->uses, position, USE_TAKES) {
        if (--search->budget < 0) return;
        if (test_reads_token(taking_phase(use->user))) add_phase(search, taking_phase(use->user));
    }
}

static void add_enabled_by(Search *search, Footprint footprint) {
    EACH (touch, footprint) {
        if (!touch.element || touch.access == ACCESS_READ) continue;
        add_users(search, touch.element, USE_TESTS);
        if (touch.access == ACCESS_PUT) add_users(search, touch.element, USE_TAKES);
        if (touch.access != ACCESS_TAKE) continue;
        add_choosy_takers(search, touch.element);
        if (element_capacity(touch.element) == UNLIMITED) continue;
        if (is_position(touch.element)) add_users(search, touch.element, USE_PUTS);
        else add_phase(search, taking_phase(touch.element));
    }
}

static Footprint full_footprint(const Search *search, Phase phase) {
    Footprint footprint = footprint_of(search->arena, phase);
    if (phase_advances_flows(search->cascades, phase))
        EACH (flow, search->cascades->continuous)
            PUSH(search->arena, footprint, (Touch){.access = ACCESS_WRITE, .element = flow});
    return footprint;
}

static bool can_wait_its_turn(const Cascades *cascades, const Element *event) {
    return is_present(cascades->net, event) && !is_timed_transition(event);
}

static uint32_t next_untimed(Cascades *cascades, uint32_t place) {
    uint32_t found = cascades->next[place];
    while (found < cascades->events.count && !can_wait_its_turn(cascades, cascades->events.items[found]))
        found = cascades->next[found];
    for (uint32_t at = place, following; at != found; at = following)
        following = cascades->next[at], cascades->next[at] = found;
    return found;
}

static bool are_next_in_order(Cascades *cascades, const Element *a, const Element *b) {
    uint32_t first = cascades->places[a->id], second = cascades->places[b->id];
    return next_untimed(cascades, MIN(first, second)) == MAX(first, second);
}

/* When an event fires in its turn, whatever else is enabled comes after it in order. */
static void add_already_enabled(Search *search, Phase first) {
    Cascades *cascades = search->cascades;
    uint32_t from = earliest_rank(cascades, first);
    for (uint32_t place = from / 2; 2 * place < search->limit && search->budget >= 0;
         place = next_untimed(cascades, place)) {
        Element *event = cascades->events.items[place];
        if (rank(cascades, putting_phase(event)) >= from) add_phase(search, putting_phase(event));
        add_phase(search, taking_phase(event));
    }
}

static bool depends_on(const Uses *uses, const Element *transition, Footprint footprint) {
    EACH_OWN_USE (use, uses, transition) {
        if (use->kind > USE_TESTS || (use->kind == USE_PUTS && element_capacity(use->target) == UNLIMITED)) continue;
        EACH (touch, footprint)
            if (touch.element == use->target && touch.access != ACCESS_READ) return true;
    }
    return false;
}

/* An `after` timer is dropped at any break in its enabling, so it can see the order of two changes that end alike. */
static const Element *timer_that_sees(Search *search, Footprint moved, Footprint others) {
    const Uses *uses = search->cascades->uses;
    EACH (touch, moved) {
        for (UseKind kind = USE_TAKES; kind <= USE_TESTS && touch.element && touch.access != ACCESS_READ; kind++) {
            if (kind == USE_PUTS && element_capacity(touch.element) == UNLIMITED) continue;
            EACH_USE (use, uses, touch.element, kind) {
                if (--search->budget < 0) return nullptr;
                if (use->user && is_timed_transition(use->user) && use->user->delay &&
                    depends_on(uses, use->user, others))
                    return use->user;
            }
        }
    }
    return nullptr;
}

/* Adds all that the phases found so far can enable in turn, and appends what they touch. */
static void close_search(Search *search, Footprint *touched) {
    for (uint32_t i = 0; i < search->found.count && search->budget >= 0; i++) {
        Footprint footprint = full_footprint(search, search->found.items[i]);
        add_enabled_by(search, footprint);
        EACH (touch, footprint) PUSH(search->arena, *touched, touch);
    }
}

/* The first of the phases found, other than `except`, whose order with the footprint matters. */
static const Phase *first_clash(const Search *search, Footprint footprint, const Phase *except, const Element *ignored,
                                const Touch **clash) {
    EACH_AT (phase, search->found) {
        if (phase == except) continue;
        *clash = footprints_clash(footprint, full_footprint(search, *phase), ignored);
        if (*clash) return phase;
    }
    return nullptr;
}

static const char *const too_many = "too many events could fire in between to tell";

static const char *why_timers_tell(Search *search, Footprint moved, Footprint others) {
    const Element *timer = timer_that_sees(search, moved, others);
    if (timer) return arena_printf(search->arena, "the timer of `%s` can see the state in between", timer->name);
    return search->budget < 0 ? too_many : nullptr;
}

/* A member of a group needs no draw if nothing else is enabled. */
static const char *why_not_alone(Cascades *cascades, Arena *arena, Phase first, Phase second) {
    Search enabled = {cascades, arena, UINT32_MAX, SEARCH_BUDGET, {0}, true};
    Footprint others = full_footprint(&enabled, first);
    add_enabled_by(&enabled, others);
    if (!fires_from_rest(first) || enabled.found.count > 1) return "it may have to be drawn among others";
    return why_timers_tell(&enabled, full_footprint(&enabled, second), others);
}

/* What `second` enables also gets ahead of the events in between. So it must commute with them, and they must not
 * enable `second` again. */
static const char *why_not_followed(const Search *between, Search *woken, Footprint *moved, Element *link) {
    add_enabled_by(woken, *moved);
    close_search(woken, moved);
    EACH (phase, woken->found) {
        Footprint footprint = full_footprint(woken, phase);
        PUSH(woken->arena, footprint, (Touch){.access = ACCESS_TAKE, .element = link});
        const Phase *passed = first_clash(between, footprint, nullptr, nullptr, &(const Touch *){nullptr});
        if (passed)
            return arena_printf(woken->arena, "`%s` would get ahead of `%s`", phase.event->name, passed->event->name);
    }
    return nullptr;
}

/* `between` has found nothing yet. `moved` is what is to be done right after `first`, and not at the search's limit. */
static const char *why_not_moved(Search between, Phase first, Footprint moved, Element *link) {
    Search woken = {between.cascades, between.arena, between.limit, SEARCH_BUDGET};
    Footprint others = full_footprint(&between, first);
    if (!fires_from_rest(first)) add_already_enabled(&between, first);
    add_enabled_by(&between, others);
    close_search(&between, &others);

    const Touch *clash = nullptr;
    const Phase *rival = first_clash(&between, moved, nullptr, between.spoken_for ? nullptr : link, &clash);
    if (rival)
        return arena_printf(between.arena, "`%s` can fire in between, and both use `%s`", rival->event->name,
                            touch_name(clash));

    const char *obstacle = between.found.count ? why_not_followed(&between, &woken, &moved, link) : nullptr;
    if (obstacle) return obstacle;
    return between.budget < 0 ? too_many : why_timers_tell(&woken, moved, others);
}

const char *why_not_hoisted(Cascades *cascades, Arena *arena, Phase first, Phase second, Element *link) {
    if (mates_of(cascades, second)) return why_not_alone(cascades, arena, first, second);

    Search between = {cascades, arena, rank(cascades, second), SEARCH_BUDGET};
    return why_not_moved(between, first, full_footprint(&between, second), link);
}

typedef struct {
    Arena *arena;
    Footprint touches;
} Reads;

static void note_read(void *context, const Effect *effect) {
    Reads *reads = context;
    if (effect->element && effect->subject != OF_GATE)
        PUSH(reads->arena, reads->touches, (Touch){ACCESS_READ, effect->element});
}

/* The queue is empty again once its token is taken, so the taking enables nothing. It is in the footprint as a read,
 * which an event that brings another token in between clashes with. */
const char *why_not_routed(Cascades *cascades, Arena *arena, Phase first, Elements takers, Element *link) {
    if (takers.count == 1) return why_not_hoisted(cascades, arena, first, taking_phase(takers.items[0]), link);

    const Elements *mates = mates_of(cascades, taking_phase(takers.items[0]));
    EACH (taker, takers)
        if (mates && (mates->count != takers.count || mates_of(cascades, taking_phase(taker)) != mates))
            return arena_printf(arena, "the takers of `%s` are not one whole choice", link->name);

    Reads tests = {arena};
    PUSH(arena, tests.touches, (Touch){ACCESS_READ, link});
    EACH (taker, takers) {
        visit_expression_effects(taker->condition, (EffectVisitor){note_read, &tests, .enters_gates = true});

        Phase second = taking_phase(taker);
        Search between = {cascades, arena, earliest_rank(cascades, second), SEARCH_BUDGET, .spoken_for = link};
        Footprint moved = tests.touches, own = full_footprint(&between, second);
        UNSHARE(arena, moved);
        EACH (touch, own)
            if (touch.element != link) PUSH(arena, moved, touch);

        const char *obstacle = why_not_moved(between, first, moved, link);
        if (obstacle) return obstacle;
    }
    return nullptr;
}

static void note_timely_test(void *context, const Effect *effect) {
    bool is_continuous = effect->subject == OF_REGISTER && effect->element->flow;
    bool is_timely = effect->subject == OF_CLOCK || effect->subject == OF_GRID || is_continuous;
    *(bool *)context |= is_timely && !effect->origin.statement && effect->origin.role != ROLE_DELAY;
}

/* Whether the beginning of a run, or the mere passing of time, can enable it. */
static bool needs_no_cause(Phase phase) {
    bool timely = false, marked = takes_tokens(phase);
    visit_effects(phase.event, (EffectVisitor){note_timely_test, &timely, .enters_gates = true});
    EACH (arc, phase.event->from)
        marked &= !is_constant(arc.count) || arc.count->value.integer <= marking_size(&arc.position->initial);
    return timely || marked;
}

/* The phases that can fire before one in its cascade and lead to it, and what the items that start it do. */
typedef struct {
    Search search;
    Footprint items;
} Causes;

static void add_cause(Causes *causes, Phase phase) {
    add_phase(&causes->search, phase);
    if (!fires_from_rest(phase) || causes->search.budget < 0) return;
    Footprint footprint = full_footprint(&causes->search, phase);
    EACH (touch, footprint) PUSH(causes->search.arena, causes->items, touch);
}

static void add_changers(Causes *causes, Element *target, UseKind kind) {
    if (kind == USE_PUTS && is_input(target))
        PUSH(causes->search.arena, causes->items, (Touch){.access = ACCESS_PUT, .element = target});
    if (target->kind == ELEMENT_ACTIVITY) add_cause(causes, (Phase){target, kind == USE_PUTS});
    EACH_USE (use, causes->search.cascades->uses, target, kind) {
        if (!is_event(use->user) || causes->search.budget < 0) continue;
        if (kind != USE_PUTS) add_cause(causes, taking_phase(use->user));
        if (kind != USE_TAKES) add_cause(causes, putting_phase(use->user));
    }
}

static void add_causes(Causes *causes, Phase phase) {
    if (phase.start && element_capacity(phase.event) != UNLIMITED) add_cause(causes, putting_phase(phase.event));
    EACH_OWN_USE (use, causes->search.cascades->uses, phase.event) {
        bool tests = use->kind == USE_TESTS, takes = use->kind == USE_TAKES && takes_tokens(phase);
        bool needs_room = use->kind == USE_PUTS && !phase.start && element_capacity(use->target) != UNLIMITED;
        if (tests || takes) add_changers(causes, use->target, USE_PUTS);
        if (tests || needs_room || (takes && test_reads_token(phase))) add_changers(causes, use->target, USE_TAKES);
        if (tests) add_changers(causes, use->target, USE_WRITES);
    }
}

/* All that can fire in a cascade in which the phase does. Returns false if that cannot be told. */
static bool find_company(Search *company, Phase phase) {
    Causes causes = {*company, {0}};
    add_phase(&causes.search, phase);
    for (uint32_t i = 0; i < causes.search.found.count && causes.search.budget >= 0; i++) {
        if (needs_no_cause(causes.search.found.items[i])) return false;
        add_causes(&causes, causes.search.found.items[i]);
    }
    *company = causes.search;
    add_enabled_by(company, causes.items);
    close_search(company, &causes.items);
    return company->budget >= 0;
}

/* Then it makes no difference when it fires. */
static bool keeps_to_itself(Search *company, const Phase *phase) {
    Footprint own = full_footprint(company, *phase), others = {};
    EACH_AT (other, company->found) {
        Footprint footprint = other == phase ? (Footprint){} : full_footprint(company, *other);
        EACH (touch, footprint) PUSH(company->arena, others, touch);
    }
    return !footprints_clash(own, others, nullptr) && !why_timers_tell(company, own, others);
}

bool can_take_turn_of(Cascades *cascades, Arena *arena, Phase phase, Element *activity) {
    if (are_next_in_order(cascades, phase.event, activity)) return true;
    Search company = {cascades, arena, UINT32_MAX, SEARCH_BUDGET, {0}};
    if (!find_company(&company, phase)) return false;
    uint32_t old = rank(cascades, phase), new = rank(cascades, taking_phase(activity));
    EACH_AT (other, company.found)
        if (rank(cascades, *other) > MIN(old, new) && earliest_rank(cascades, *other) < MAX(old, new) &&
            !keeps_to_itself(&company, other))
            return false;
    return true;
}
