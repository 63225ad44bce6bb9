#include "verify/exact/lockstep.h"
#include "verify/structure/counterparts.h"

#include <assert.h>
#include <stdckdint.h>

static bool find_common_scale(Pairing *pairing, LanError **error) {
    int64_t finest = MAX(pairing->nets[0]->resolution.denominator, pairing->nets[1]->resolution.denominator);
    for (int side = 0; side < 2; side++) {
        Resolution resolution = pairing->nets[side]->resolution;
        if (ckd_mul(&pairing->scales[side], resolution.numerator, finest / resolution.denominator))
            return fail(error, NOWHERE, "the nets' resolutions are too far apart to compare\ndeclare the same in both");
    }
    return true;
}

/* One that either net hides is not compared. */
static void pair_attributes(Pairing *pairing, Arena *arena) {
    for (int side = 0; side < 2; side++) {
        EACH (attribute, pairing->nets[side]->attributes) {
            const Attribute *partner = net_find_attribute(pairing->nets[!side], attribute->name);
            if (attribute->is_hidden || (partner && (side || partner->is_hidden))) continue;
            PUSH(arena, pairing->attributes[side], attribute);
            PUSH(arena, pairing->attributes[!side], partner);
        }
    }
}

static bool refuse_pair(const Channel *const *channels, Arena *arena, LanWitness *witness) {
    assert(channels[0] || channels[1]);
    const char *texts[2];
    for (int side = 0; side < 2; side++)
        texts[side] = channels[side] ? arena_join(arena, "has it as ", lan_channel_kind_name(channels[side]->kind))
                                     : "has no such channel";
    *witness = (LanWitness){
        .channel = arena_join(arena, "", channels[!channels[0]]->name), .first = texts[0], .second = texts[1]};
    return false;
}

static bool knows(const Net *net, const char *name) {
    return net_find_channel(net, name) || net_find_element(net, name) || net_find_attribute(net, name) ||
           has_stream(net, name);
}

bool is_usable_map(const Net *const *nets, const LanVerifyOptions *options, LanError **error) {
    for (const LanSetting *pair = options->map; pair < options->map + options->map_count; pair++)
        if (!knows(nets[0], pair->name) || !knows(nets[1], pair->value))
            return fail(error, NOWHERE,
                        "cannot map `%s` to `%s`\nname a channel, element, attribute or stream of the first net and "
                        "one of the second",
                        pair->name, pair->value);
    return true;
}

bool pair_nets(Pairing *pairing, const LanVerifyOptions *options, Arena *arena, LanWitness *witness, LanError **error) {
    if (!find_common_scale(pairing, error)) return false;
    pair_attributes(pairing, arena);
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < 2; side++)
        pairing->pair_of[side] = NEW_ARRAY(arena, uint32_t, pairing->nets[side]->channels.count);
    EACH (channel, pairing->nets[1]->channels)
        if (!channel->dropped) g_hash_table_insert(unpaired, (void *)channel->name, channel);
    EACH (channel, pairing->nets[0]->channels) {
        if (channel->dropped) continue;
        ChannelPair pair = {{channel, g_hash_table_lookup(unpaired, mapped_name(options, channel->name))}};
        if (!pair.channels[1] || pair.channels[1]->kind != channel->kind)
            return refuse_pair(pair.channels, arena, witness);
        g_hash_table_remove(unpaired, pair.channels[1]->name);
        pairing->pair_of[0][channel->id] = pairing->pair_of[1][pair.channels[1]->id] = pairing->pairs.count;
        PUSH(arena, pairing->pairs, pair);
    }
    EACH (channel, pairing->nets[1]->channels)
        if (g_hash_table_lookup(unpaired, channel->name) == channel)
            return refuse_pair((const Channel *[]){nullptr, channel}, arena, witness);
    return true;
}
