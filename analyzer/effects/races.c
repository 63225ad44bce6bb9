#include "analyzer/effects/races.h"

#include "analyzer/effects/cascades.h"

/* The phases that use an element or a channel, by number. Whoever assigns or observes is among the takers. */
typedef struct {
    const Element *element;
    Numbers takers, putters, readers;
    bool is_raced_for;
} Resource;

typedef struct {
    Phase phase;
    uint32_t parent, choice; /* the second is the same for the members of a plain choice */
    VECTOR(Resource *) taken;
    Racer racer;
} Entrant;

struct Races {
    Arena *arena;
    Entrant *entrants; /* by the number of the phase */
    Numbers in_order;
    VECTOR(Resource *) resources;
    GHashTable *resource_of;
    Numbers newly_racing;
};

/* ---- Plain choices ---- */

bool has_plain_weight(const Element *event) {
    const Expression *weight = event->weight;
    return is_constant(weight) && weight->value.real > 0 && isfinite(weight->value.real);
}

const char *choice_name(Arena *arena, const Element *weighted) {
    return arena_printf(arena, "%" G_GINT64_FORMAT " %s", event_priority(weighted), weighted->group);
}

static bool needs_just_one_token(const Element *event) {
    if (is_timed_transition(event) || event->condition || event->capacity) return false;
    if (event->from.count != 1 || !is_integer(event->from.items[0].count, 1) || event->from.items[0].where)
        return false;
    return event->kind == ELEMENT_ACTIVITY || !activity_can_block(event);
}

bool has_plain_choice(const Uses *uses, const Element *position) {
    const Element *first = nullptr;
    EACH_USE (use, uses, position, USE_TAKES) {
        const Element *taker = use->user;
        if (!needs_just_one_token(taker) || (taker->weight && !has_plain_weight(taker))) return false;

        bool is_rival = !first || (first->weight && taker->weight && g_str_equal(first->group, taker->group) &&
                                   event_priority(first) == event_priority(taker));
        if (!is_rival) return false;
        first = taker;
    }
    return first;
}

/* ---- Sets ---- */

static uint32_t number_of(Phase phase) { return 2 * phase.event->id + phase.start; }

static uint32_t set_of(Races *races, uint32_t number) {
    Entrant *entrants = races->entrants;
    while (entrants[number].parent != number) {
        entrants[number].parent = entrants[entrants[number].parent].parent;
        number = entrants[number].parent;
    }
    return number;
}

static void join(Races *races, uint32_t a, uint32_t b) { races->entrants[set_of(races, b)].parent = set_of(races, a); }

static void make_race(Races *races, Numbers numbers) {
    EACH (number, numbers) {
        Racer *racer = &races->entrants[number].racer;
        join(races, numbers.items[0], number);
        if (racer->is_free) PUSH(races->arena, races->newly_racing, number);
        racer->is_free = false;
    }
}

/* The firings of one phase, or of one plain choice, come one after the other in any case. */
static void race_if_several(Races *races, Numbers numbers) {
    bool are_several = false;
    EACH (number, numbers) are_several |= races->entrants[number].choice != races->entrants[numbers.items[0]].choice;
    if (are_several) make_race(races, numbers);
}

static void append(Arena *arena, Numbers *numbers, Numbers more) {
    EACH (number, more) PUSH(arena, *numbers, number);
}

static Numbers changers_of(Arena *arena, const Resource *resource) {
    Numbers changers = {};
    append(arena, &changers, resource->takers);
    append(arena, &changers, resource->putters);
    return changers;
}

/* ---- Who uses what ---- */

static Resource *resource_for(Races *races, const Touch *touch) {
    const void *key = touch->element ? (const void *)touch->element : touch->channel;
    Resource *resource = g_hash_table_lookup(races->resource_of, key);
    if (resource) return resource;

    resource = NEW(races->arena, Resource);
    resource->element = touch->element;
    g_hash_table_insert(races->resource_of, (void *)key, resource);
    PUSH(races->arena, races->resources, resource);
    return resource;
}

static void enter(Races *races, Phase phase) {
    Arena *arena = races->arena;
    uint32_t number = number_of(phase);
    Entrant *entrant = &races->entrants[number];
    *entrant = (Entrant){phase, number, number, .racer.is_free = true};
    PUSH(arena, races->in_order, number);

    Footprint footprint = footprint_of(arena, phase);
    EACH_AT (touch, footprint) {
        if (touch->stream) continue;

        Resource *resource = resource_for(races, touch);
        if (touch->access == ACCESS_READ) PUSH(arena, resource->readers, number);
        else if (touch->access == ACCESS_PUT) PUSH(arena, resource->putters, number);
        else PUSH(arena, resource->takers, number);
        if (touch->access == ACCESS_TAKE) PUSH(arena, entrant->taken, resource);
    }
    if (!takes_tokens(phase)) return;

    /* One more token may change what such an arc takes. */
    EACH (arc, phase.event->from) {
        Resource *resource = resource_for(races, &(Touch){.element = arc.position});
        if (arc.where || phase.event->match || !is_constant(arc.count)) PUSH(arena, resource->readers, number);
    }
}

static void join_plain_choice(Races *races, const Resource *position) {
    EACH (taker, position->takers) {
        races->entrants[taker].choice = position->takers.items[0];
        join(races, position->takers.items[0], taker);
    }
}

/* ---- Races ---- */

static void find_race_for(Races *races, const Resource *resource, const bool *is_anonymous) {
    const Element *element = resource->element;
    race_if_several(races, resource->takers);
    if (!element) return;

    Numbers users = changers_of(races->arena, resource);
    bool is_limited = element_capacity(element) != UNLIMITED;
    bool reorders = is_position(element) && (element->lifo || element->key);
    if (users.count && (resource->readers.count || is_limited || reorders)) {
        append(races->arena, &users, resource->readers);
        race_if_several(races, users);
    }
    if (!is_anonymous[element->id]) race_if_several(races, resource->putters);
}

/* An `after` timer is dropped if its transition is disabled for even one firing. */
static void find_race_against_timer(Races *races, Element *timed) {
    Numbers changers = {};
    Footprint footprint = footprint_of(races->arena, taking_phase(timed));
    EACH_AT (touch, footprint) {
        bool needs_room = touch->access == ACCESS_PUT && element_capacity(touch->element) != UNLIMITED;
        if (touch->access == ACCESS_READ || touch->access == ACCESS_TAKE || needs_room)
            append(races->arena, &changers, changers_of(races->arena, resource_for(races, touch)));
    }
    race_if_several(races, changers);
}

static void draw_in_feeders(Races *races) {
    while (races->newly_racing.count) {
        const Entrant *entrant = &races->entrants[races->newly_racing.items[--races->newly_racing.count]];
        EACH (resource, entrant->taken) {
            if (!resource->is_raced_for) make_race(races, changers_of(races->arena, resource));
            resource->is_raced_for = true;
        }
    }
}

static const char *group_of(const Entrant *entrant) {
    return takes_tokens(entrant->phase) ? entrant->phase.event->group : nullptr;
}

static void describe_sets(Races *races) {
    typedef struct {
        const char *group;
        bool is_mixed;
    } Tier; /* the phases of one set that have one priority */

    Arena *arena = races->arena;
    GHashTable *tiers = arena_name_table(arena);
    VECTOR(const Tier *) tier_of = {};
    EACH (number, races->in_order) {
        Entrant *entrant = &races->entrants[number];
        entrant->racer.set = set_of(races, number);

        char *key =
            arena_printf(arena, "%u %" G_GINT64_FORMAT, entrant->racer.set, event_priority(entrant->phase.event));
        Tier *tier = g_hash_table_lookup(tiers, key);
        if (!tier) {
            tier = arena_duplicate(arena, &(Tier){group_of(entrant), false}, sizeof *tier);
            g_hash_table_insert(tiers, key, tier);
        }
        tier->is_mixed |= g_strcmp0(tier->group, group_of(entrant)) != 0;
        PUSH(arena, tier_of, tier);
    }

    for (uint32_t i = 0; i < tier_of.count; i++)
        races->entrants[races->in_order.items[i]].racer.is_among_its_group = !tier_of.items[i]->is_mixed;
}

typedef VECTOR(Numbers *) Choices;

static Choices list_choices(Races *races) {
    Choices choices = {};
    GHashTable *by_name = arena_name_table(races->arena);
    EACH (number, races->in_order) {
        if (!group_of(&races->entrants[number])) continue;

        const char *name = choice_name(races->arena, races->entrants[number].phase.event);
        Numbers *members = g_hash_table_lookup(by_name, name);
        if (!members) {
            members = NEW(races->arena, Numbers);
            g_hash_table_insert(by_name, (void *)name, members);
            PUSH(races->arena, choices, members);
        }
        PUSH(races->arena, *members, number);
    }
    return choices;
}

/* An enabled member of one set starts a draw that a member of another can win, ahead of a rival of its priority that is
 * outside the group. Returns whether that joined any sets. */
static bool join_entangled_sets(Races *races, Choices choices) {
    bool has_joined = false;
    EACH (members, choices) {
        bool spans_sets = false, can_overtake = false;
        EACH (member, *members) {
            Racer racer = races->entrants[member].racer;
            spans_sets |= racer.set != races->entrants[members->items[0]].racer.set;
            can_overtake |= !racer.is_among_its_group;
        }
        if (!spans_sets || !can_overtake) continue;

        make_race(races, *members);
        has_joined = true;
    }
    return has_joined;
}

const Races *races_new(const Net *net, const Uses *uses, const bool *is_anonymous, Arena *arena) {
    size_t phases = 2 * (size_t)net->elements.count;
    Races *races = NEW(arena, Races);
    *races = (Races){arena, NEW_ARRAY(arena, Entrant, phases), .resource_of = arena_pointer_table(arena)};

    Elements events = net_events_in_order(net, arena);
    EACH (event, events) {
        if (!fires_from_rest(putting_phase(event))) enter(races, putting_phase(event));
        if (event->kind == ELEMENT_ACTIVITY) enter(races, taking_phase(event));
    }

    EACH (resource, races->resources)
        if (resource->element && has_plain_choice(uses, resource->element)) join_plain_choice(races, resource);
    EACH (resource, races->resources) find_race_for(races, resource, is_anonymous);
    EACH (event, events)
        if (event->kind == ELEMENT_TRANSITION && event->delay) find_race_against_timer(races, event);

    Choices choices = list_choices(races);
    do {
        draw_in_feeders(races);
        describe_sets(races);
    } while (join_entangled_sets(races, choices));

    uint32_t *turns = NEW_ARRAY(arena, uint32_t, phases);
    EACH (number, races->in_order) {
        Racer *racer = &races->entrants[number].racer;
        racer->turn = turns[racer->set]++;
    }
    return races;
}

Racer racer_of(const Races *races, Phase phase) { return races->entrants[number_of(phase)].racer; }
