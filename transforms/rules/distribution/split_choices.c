/* Gives each independent conflict set of a choice group a group of its own.
 *
 * races.h finds the sets, with confusion and priorities in mind. A draw among several sets only decides whose turn it
 * is: given that a set wins, its enabled members have the chances that they would have alone. Sets that could tell the
 * turns apart are one set. */
#include "analyzer/effects/races.h"
#include "transforms/rules/distribution/counts.h"
#include "transforms/rules/distribution/events.h"
#include "transforms/rules/rules.h"

typedef struct {
    uint32_t first_set;
    bool spans_sets;
} Group;

static uint32_t set_of(const Races *races, Element *event) { return racer_of(races, taking_phase(event)).set; }

/* By name. */
static GHashTable *survey_groups(Arena *arena, const Races *races, Elements members) {
    GHashTable *groups = arena_name_table(arena);
    EACH (member, members) {
        Group *group = g_hash_table_lookup(groups, member->group);
        if (group) group->spans_sets |= group->first_set != set_of(races, member);
        else
            g_hash_table_insert(groups, (void *)member->group,
                                arena_duplicate(arena, &(Group){set_of(races, member), false}, sizeof(Group)));
    }
    return groups;
}

static const char *unused_name(Rewrite *rewrite, GHashTable *groups, const Element *member) {
    const char *name = event_default_group(member);
    while (g_hash_table_contains(groups, name)) name = arena_join(rewrite->net->arena, name, "_");
    g_hash_table_insert(groups, (void *)name, nullptr);
    return name;
}

bool split_choices(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    Arena *scratch = rewrite->scratch;
    Elements members = weighted_events(rewrite);
    if (!members.count) return decline(rewrite, "no event has a weight");

    const Races *races = races_new(rewrite->net, rewrite->uses, anonymous_holders(rewrite), scratch);
    GHashTable *groups = survey_groups(scratch, races, members), *new_names = arena_name_table(scratch);
    EACH (member, members) {
        const Group *group = g_hash_table_lookup(groups, member->group);
        if (!group->spans_sets) continue;
        if (!spend_allowance(rewrite)) return false;

        char *key = arena_printf(scratch, "%u %s", set_of(races, member), member->group);
        if (!g_hash_table_contains(new_names, key))
            g_hash_table_insert(new_names, key, (void *)unused_name(rewrite, groups, member));
        member->group = g_hash_table_lookup(new_names, key);
        rewrite_changed(rewrite, member);
    }
    return rewrite->touched.count || decline(rewrite, "the members of each group can affect each other");
}
