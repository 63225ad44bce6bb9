/* Parts of a net that share no position, register or choice run independently, so each has a chain of its own. A
 * `stop` joins them all. */
#include "workflows/solve/solve.h"

/* The members are the elements, and then the channels. */
typedef struct {
    const Net *net;
    uint32_t *leaders;
    uint32_t user;
} Joining;

static uint32_t leader_of(const Joining *joining, uint32_t member) {
    uint32_t *leaders = joining->leaders;
    while (leaders[member] != member) member = leaders[member] = leaders[leaders[member]];
    return member;
}

static void join(const Joining *joining, uint32_t member) {
    joining->leaders[leader_of(joining, member)] = leader_of(joining, joining->user);
}

static void join_subject(void *context, const Effect *effect) {
    const Joining *joining = context;
    if (effect->subject == OF_CHANNEL) join(joining, joining->net->elements.count + effect->channel->id);
    else if (effect->element) join(joining, effect->element->id);
}

const uint32_t *pieces_of_channels(const Net *net, uint32_t *count, Arena *arena) {
    uint32_t elements = net->elements.count, members = elements + net->channels.count;
    Joining joining = {net, NEW_ARRAY(arena, uint32_t, members)};
    for (uint32_t member = 0; member < members && !net->stops.count; member++) joining.leaders[member] = member;

    GHashTable *groups = arena_name_table(arena);
    EACH (element, net->elements) {
        joining.user = element->id;
        visit_effects(element, (EffectVisitor){join_subject, &joining});
        if (!is_event(element) || !element->weight) continue;

        const Element *rival = g_hash_table_lookup(groups, element->group);
        if (rival) join(&joining, rival->id);
        else g_hash_table_insert(groups, (void *)element->group, element);
    }
    EACH (channel, net->channels) {
        joining.user = elements + channel->id;
        visit_expression_effects(channel->watched, (EffectVisitor){join_subject, &joining});
    }

    uint32_t *numbers = NEW_ARRAY(arena, uint32_t, members + 1),
             *pieces = NEW_ARRAY(arena, uint32_t, net->channels.count);
    *count = numbers[0] = net->stops.count > 0;
    EACH (channel, net->channels) {
        uint32_t *number = &numbers[leader_of(&joining, elements + channel->id)];
        if (!*number) *number = ++*count;
        pieces[channel->id] = *number - 1;
    }
    return pieces;
}
