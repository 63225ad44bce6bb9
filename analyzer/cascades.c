#include "analyzer/cascades.h"

#include "analyzer/flows.h"
#include "model/walk.h"

enum { SEARCH_BUDGET = 400 };

struct Cascades {
    const Uses *uses;
    const bool *flow_inputs;
    Elements flows;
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
} Search;

Cascades *cascades_new(const Net *net, const Uses *uses, Arena *arena) {
    Cascades *cascades = NEW(arena, Cascades);
    *cascades = (Cascades){.uses = uses,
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
    EACH (element, net->elements)
        if (element->kind == ELEMENT_REGISTER && element->flow && !element->removed)
            PUSH(arena, cascades->flows, element);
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
    return takes_tokens(phase) && phase.event->weight ? cascades->mates[phase.event->id] : NULL;
}

/* A member of a group can be drawn in the turn of the group's first. */
static uint32_t earliest_rank(const Cascades *cascades, Phase phase) {
    const Elements *mates = mates_of(cascades, phase);
    return rank(cascades, mates ? taking_phase(mates->items[0]) : phase);
}

static void add_phase(Search *search, Phase phase) {
    if (--search->budget < 0 || phase.event->removed || fires_from_rest(phase) ||
        earliest_rank(search->cascades, phase) >= search->limit)
        return;
    EACH (known, search->found)
        if (same_phase(known, phase)) return;
    PUSH(search->arena, search->found, phase);
    const Elements *mates = mates_of(search->cascades, phase);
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

static void note_token(void *context, Role role, const Expression **slot) {
    *(bool *)context |= role != ROLE_DELAY && role != ROLE_UNTIL && (*slot)->traits & READS_TOKEN;
}

/* Taking a token shows the next one to those that look at it. */
static void add_choosy_takers(Search *search, const Element *position) {
    EACH_USE (use, search->cascades->uses, position, USE_TAKES) {
        bool choosy = use->user->match;
        if (--search->budget < 0) return;
        visit_clauses(use->user, note_token, &choosy);
        if (choosy) add_phase(search, taking_phase(use->user));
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
        EACH (flow, search->cascades->flows)
            PUSH(search->arena, footprint, (Touch){.access = ACCESS_WRITE, .element = flow});
    return footprint;
}

static bool can_wait_its_turn(const Element *event) { return !event->removed && !is_timed_transition(event); }

static uint32_t next_untimed(Cascades *cascades, uint32_t place) {
    uint32_t found = cascades->next[place];
    while (found < cascades->events.count && !can_wait_its_turn(cascades->events.items[found]))
        found = cascades->next[found];
    for (uint32_t at = place, following; at != found; at = following)
        following = cascades->next[at], cascades->next[at] = found;
    return found;
}

bool are_next_in_order(Cascades *cascades, const Element *a, const Element *b) {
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
                if (--search->budget < 0) return NULL;
                if (use->user && is_timed_transition(use->user) && use->user->delay &&
                    depends_on(uses, use->user, others))
                    return use->user;
            }
        }
    }
    return NULL;
}

const char *why_not_hoisted(Cascades *cascades, Arena *arena, Phase first, Phase second, const Element *link) {
    Search between = {cascades, arena, rank(cascades, second), SEARCH_BUDGET, {0}}, woken = between;
    Footprint moved = full_footprint(&between, second), others = full_footprint(&between, first);
    if (!fires_from_rest(first)) add_already_enabled(&between, first);
    add_enabled_by(&between, others);
    for (uint32_t i = 0; i < between.found.count && between.budget >= 0; i++) {
        Phase phase = between.found.items[i];
        Footprint footprint = full_footprint(&between, phase);
        const Touch *clash = footprints_clash(moved, footprint, link);
        if (clash)
            return arena_printf(arena, "`%s` can fire in between, and both use `%s`", phase.event->name,
                                touch_name(clash));
        add_enabled_by(&between, footprint);
        EACH (touch, footprint) PUSH(arena, others, touch);
    }
    if (between.found.count) add_enabled_by(&woken, moved);
    if (woken.found.count)
        return arena_printf(arena, "`%s` would get ahead of `%s`", woken.found.items[0].event->name,
                            between.found.items[0].event->name);
    const Element *timer = timer_that_sees(&woken, moved, others);
    if (timer) return arena_printf(arena, "the timer of `%s` can see the state in between", timer->name);
    return between.budget < 0 || woken.budget < 0 ? "too many events could fire in between to tell" : NULL;
}
