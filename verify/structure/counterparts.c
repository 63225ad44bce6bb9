/* What has no partner by name gets a signature of its outline and its neighbours, in which all that is paired has its
 * number. Signatures that each net has once make pairs, which sharpens the others. */
#include "verify/structure/counterparts.h"

#include "analyzer/effects/effects.h"
#include "engine/runtime/random.h"

enum { MOST_SHARPENINGS = 6 };

typedef enum { BY_OUTLINE, BY_NEIGHBOURS, BY_KIND, LIKENESSES } Likeness;

typedef struct {
    Counterparts *counterparts;
    Arena *arena;
    Elements unpaired[2];
    uint64_t *signatures[2]; /* by element id */
} Matchmaker;

const char *mapped_name(const LanVerifyOptions *options, const char *name) {
    for (size_t i = 0; i < options->map_count; i++)
        if (g_str_equal(options->map[i].name, name)) return options->map[i].value;
    return name;
}

/* What has no partner has a number of its own. */
static uint64_t number_for(int side, uint32_t id, bool is_paired) {
    return 4 * (uint64_t)id + (is_paired ? 1 : 2 + (uint64_t)side);
}

/* ---- Channels and attributes ---- */

static void pair_channels(Counterparts *counterparts, const LanVerifyOptions *options, Arena *arena) {
    GHashTable *seconds = arena_name_table(arena);
    EACH (channel, counterparts->nets[1]->channels) {
        if (channel->dropped) continue;
        g_hash_table_insert(seconds, (void *)channel->name, channel);
        counterparts->legends[1].channels[channel->id] = number_for(1, channel->id, false);
    }

    EACH (channel, counterparts->nets[0]->channels) {
        if (channel->dropped) continue;

        const Channel *partner = g_hash_table_lookup(seconds, mapped_name(options, channel->name));
        counterparts->legends[0].channels[channel->id] = number_for(0, channel->id, partner);
        if (!partner) continue;
        counterparts->legends[1].channels[partner->id] = number_for(0, channel->id, true);
        counterparts->channels[0][channel->id] = partner;
        counterparts->channels[1][partner->id] = channel;
    }
}

static void join_attributes(Counterparts *counterparts, const Attribute *first, const Attribute *second) {
    if (!second || first->type != second->type) return;
    if (counterparts->attributes[0][first->index] || counterparts->attributes[1][second->index]) return;

    counterparts->attributes[0][first->index] = second;
    counterparts->attributes[1][second->index] = first;
}

static void pair_attributes(Counterparts *counterparts, const LanVerifyOptions *options) {
    const Net *const *nets = counterparts->nets;
    EACH (attribute, nets[0]->attributes)
        if (mapped_name(options, attribute->name) != attribute->name)
            join_attributes(counterparts, attribute,
                            net_find_attribute(nets[1], mapped_name(options, attribute->name)));
    EACH (attribute, nets[0]->attributes)
        join_attributes(counterparts, attribute, net_find_attribute(nets[1], attribute->name));
    EACH (attribute, nets[0]->attributes)
        EACH (other, nets[1]->attributes)
            if (!options->by_name_only) join_attributes(counterparts, attribute, other);

    for (int side = 0; side < 2; side++) {
        EACH (attribute, nets[side]->attributes) {
            const Attribute *partner = counterparts->attributes[side][attribute->index];
            counterparts->legends[side].attributes[attribute->index] =
                number_for(side, side && partner ? partner->index : attribute->index, partner);
        }
    }
}

/* ---- Elements ---- */

/* Only those of one kind can be partners. A place and a queue are of the same. */
static uint64_t kind_of(const Element *element) {
    if (is_position(element)) return element->port;
    return 8 * (1 + (uint64_t)element->kind) + (element->kind == ELEMENT_REGISTER ? element->type : 0);
}

static void join(Counterparts *counterparts, Element *first, Element *second) {
    if (!second || first->kind == ELEMENT_GATE || kind_of(first) != kind_of(second)) return;
    if (counterparts->partners[0][first->id] || counterparts->partners[1][second->id]) return;

    counterparts->partners[0][first->id] = second;
    counterparts->partners[1][second->id] = first;
    counterparts->legends[0].elements[first->id] = counterparts->legends[1].elements[second->id] =
        number_for(0, first->id, true);
}

static void pair_by_name(Counterparts *counterparts, const LanVerifyOptions *options, Arena *arena) {
    GHashTable *seconds = arena_name_table(arena);
    EACH (element, counterparts->nets[1]->elements) g_hash_table_insert(seconds, (void *)element->name, element);

    EACH (element, counterparts->nets[0]->elements)
        if (!is_input(element) && mapped_name(options, element->name) != element->name)
            join(counterparts, element, g_hash_table_lookup(seconds, mapped_name(options, element->name)));
    EACH (element, counterparts->nets[0]->elements)
        join(counterparts, element, g_hash_table_lookup(seconds, element->name));
}

typedef struct {
    const Legend *legend;
    uint64_t *signatures;
    const Element *user;
} Signer;

/* A sum, so that the order of the uses does not count. */
static void sign_use(void *context, const Effect *effect) {
    const Signer *signer = context;
    if (!effect->element || effect->subject == OF_GATE) return;

    const uint64_t *numbers = signer->legend->elements;
    signer->signatures[effect->element->id] += scramble(numbers[signer->user->id], 2 * (uint64_t)effect->access);
    signer->signatures[signer->user->id] += scramble(numbers[effect->element->id], 2 * (uint64_t)effect->access + 1);
}

static void sign(Matchmaker *matchmaker, int side, Likeness likeness) {
    const Net *net = matchmaker->counterparts->nets[side];
    const Legend *legend = &matchmaker->counterparts->legends[side];
    uint64_t *signatures = matchmaker->signatures[side];
    EACH (element, net->elements) signatures[element->id] = scramble(kind_of(element) + 1, 0);
    EACH (element, net->elements)
        if (likeness != BY_KIND && element->kind != ELEMENT_GATE)
            visit_effects(element,
                          (EffectVisitor){sign_use, &(Signer){legend, signatures, element}, .enters_gates = true});
    if (likeness != BY_OUTLINE) return;

    g_autoptr(GString) text = g_string_new(nullptr);
    EACH (element, matchmaker->unpaired[side]) {
        outline_element(g_string_truncate(text, 0), legend, element);
        signatures[element->id] += scramble(g_string_hash(text), 1);
    }
}

/* Returns whether both nets have some left. */
static bool list_unpaired(Matchmaker *matchmaker) {
    const Counterparts *counterparts = matchmaker->counterparts;
    for (int side = 0; side < 2; side++) {
        matchmaker->unpaired[side].count = 0;
        EACH (element, counterparts->nets[side]->elements) {
            if (counterparts->partners[side][element->id]) continue;

            counterparts->legends[side].elements[element->id] = 4 * kind_of(element);
            bool goes_by_name = is_input(element) || (is_port(element) && !element->channel->dropped);
            if (element->kind != ELEMENT_GATE && !goes_by_name)
                PUSH(matchmaker->arena, matchmaker->unpaired[side], element);
        }
    }
    return matchmaker->unpaired[0].count && matchmaker->unpaired[1].count;
}

typedef struct {
    Elements members[2];
} Kin;

/* Pairs those that share a signature, in order, if each net has equally many and at most `most`. Returns whether any
 * did. */
static bool pair_kin(Matchmaker *matchmaker, Likeness likeness, uint32_t most) {
    if (!list_unpaired(matchmaker)) return false;

    g_autoptr(GHashTable) families = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int side = 0; side < 2; side++) {
        sign(matchmaker, side, likeness);
        EACH (element, matchmaker->unpaired[side]) {
            uint64_t *signature = &matchmaker->signatures[side][element->id];
            Kin *kin = g_hash_table_lookup(families, signature);
            if (!kin) g_hash_table_insert(families, signature, kin = NEW(matchmaker->arena, Kin));
            PUSH(matchmaker->arena, kin->members[side], element);
        }
    }

    bool has_paired = false;
    EACH (element, matchmaker->unpaired[0]) {
        const Elements *members =
            ((Kin *)g_hash_table_lookup(families, &matchmaker->signatures[0][element->id]))->members;
        if (element != members[0].items[0] || members[0].count != members[1].count || members[0].count > most) continue;

        for (uint32_t i = 0; i < members[0].count; i++)
            join(matchmaker->counterparts, members[0].items[i], members[1].items[i]);
        has_paired = true;
    }
    return has_paired;
}

static void pair_by_structure(Counterparts *counterparts, Arena *arena) {
    Matchmaker matchmaker = {counterparts, arena};
    for (int side = 0; side < 2; side++)
        matchmaker.signatures[side] = NEW_ARRAY(arena, uint64_t, counterparts->nets[side]->elements.count);

    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        for (int round = 0; round < MOST_SHARPENINGS && pair_kin(&matchmaker, likeness, 1); round++) continue;
        pair_kin(&matchmaker, likeness, UINT32_MAX);
    }
}

const Counterparts *find_counterparts(const Net *const *nets, const LanVerifyOptions *options, Arena *arena) {
    Counterparts *counterparts = NEW(arena, Counterparts);
    for (int side = 0; side < 2; side++) {
        const Net *net = counterparts->nets[side] = nets[side];
        counterparts->partners[side] = NEW_ARRAY(arena, Element *, net->elements.count);
        counterparts->attributes[side] = NEW_ARRAY(arena, const Attribute *, net->attributes.count);
        counterparts->channels[side] = NEW_ARRAY(arena, const Channel *, net->channels.count);
        counterparts->legends[side] = (Legend){
            NEW_ARRAY(arena, uint64_t, net->elements.count), NEW_ARRAY(arena, uint64_t, net->attributes.count),
            NEW_ARRAY(arena, uint64_t, net->channels.count), .arena = arena, .digests = arena_pointer_table(arena)};
    }

    pair_channels(counterparts, options, arena);
    pair_attributes(counterparts, options);
    pair_by_name(counterparts, options, arena);
    if (!options->by_name_only) pair_by_structure(counterparts, arena);

    for (int side = 0; side < 2; side++) {
        counterparts->legends[side].has_streams = true;
        EACH (element, nets[side]->elements)
            if (!counterparts->partners[side][element->id])
                counterparts->legends[side].elements[element->id] = number_for(side, element->id, false);
    }
    return counterparts;
}

bool have_same_channels(const Counterparts *counterparts) {
    bool same = true;
    for (int side = 0; side < 2; side++) {
        EACH (channel, counterparts->nets[side]->channels) {
            const Channel *partner = counterparts->channels[side][channel->id];
            same &= channel->dropped || (partner && partner->kind == channel->kind);
        }
        EACH (element, counterparts->nets[side]->elements)
            same &= !is_input(element) || counterparts->partners[side][element->id];
    }
    return same;
}

bool have_same_skeleton(const Counterparts *counterparts) {
    for (int side = 0; side < 2; side++)
        EACH (element, counterparts->nets[side]->elements)
            if ((is_event(element) || is_position(element)) && !counterparts->partners[side][element->id]) return false;
    return true;
}

bool is_alike(const Counterparts *counterparts, const Element *element) {
    const Element *partner = counterparts->partners[0][element->id];
    if (!partner) return false;

    g_autoptr(GString) first = g_string_new(nullptr), second = g_string_new(nullptr);
    outline_element(first, &counterparts->legends[0], element);
    outline_element(second, &counterparts->legends[1], partner);
    return g_string_equal(first, second);
}

bool expressions_are_alike(const Counterparts *counterparts, const Expression *first, const Expression *second) {
    g_autoptr(GString) own = g_string_new(nullptr), other = g_string_new(nullptr);
    outline_expression(own, &counterparts->legends[0], first);
    outline_expression(other, &counterparts->legends[1], second);
    return g_string_equal(own, other);
}
