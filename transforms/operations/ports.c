/* Pairing the ports of two nets. */
#include "transforms/operations/editing.h"

#include <string.h>

Elements ports_between(Editing *editing, Port port, uint32_t first, uint32_t end) {
    Elements ports = {};
    for (uint32_t id = first; id < end; id++) {
        Element *element = editing->net->elements.items[id];
        if (is_position(element) && element->port == port && is_present(editing->net, element))
            PUSH(editing->arena, ports, element);
    }
    return ports;
}

/* The ports of a net that was given a prefix go by their own names. */
static GHashTable *by_name(Editing *editing, Elements ports, const char *prefix) {
    GHashTable *table = arena_name_table(editing->arena);
    EACH (port, ports) g_hash_table_insert(table, (void *)(port->name + (prefix ? strlen(prefix) + 1 : 0)), port);
    return table;
}

PortPairs pair_ports(Editing *editing, Elements firsts, Elements seconds, const LanOperands *operands, bool lenient) {
    GHashTable *free_firsts = by_name(editing, firsts, nullptr),
               *free_seconds = by_name(editing, seconds, operands->name);
    const char *choices = arena_printf(editing->arena, "the ports are %s on one side and %s on the other",
                                       list_names(editing->arena, firsts), list_names(editing->arena, seconds));

    PortPairs pairs = {};
    for (size_t i = 0; i < operands->pair_count; i++) {
        LanSetting given = operands->pairs ? operands->pairs[i] : (LanSetting){};
        if (!is_given(given.name ? given.value : nullptr, "a name in a pair of ports", editing->error)) break;
        PortPair pair = {g_hash_table_lookup(free_firsts, given.name), g_hash_table_lookup(free_seconds, given.value)};
        if (!pair.first && !pair.second && lenient) continue;
        if (!pair.first || !pair.second)
            fail(editing->error, NOWHERE, "cannot pair `%s` with `%s`\n%s, and each pairs once", given.name,
                 given.value, choices);
        else PUSH(editing->arena, pairs, pair);
        g_hash_table_remove(free_firsts, given.name);
        g_hash_table_remove(free_seconds, given.value);
    }

    EACH (port, firsts)
        if (g_hash_table_contains(free_firsts, port->name) && g_hash_table_contains(free_seconds, port->name))
            PUSH(editing->arena, pairs, (PortPair){port, g_hash_table_lookup(free_seconds, port->name)});
    if (pairs.count || (lenient && !firsts.count && !seconds.count)) return pairs;

    if (firsts.count != seconds.count || !firsts.count)
        fail(editing->error, NOWHERE, "cannot tell which ports pair: %s\nsay which with the option `pairs = X=Y`",
             choices);
    for (uint32_t i = 0; i < firsts.count && !*editing->error; i++)
        PUSH(editing->arena, pairs, (PortPair){firsts.items[i], seconds.items[i]});
    return pairs;
}
