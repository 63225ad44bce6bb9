#include "verify/distribution/chain_form.h"

#include "analyzer/effects/relevance.h"
#include "engine/markov/form.h"
#include "model/walk.h"
#include "support/cleanup.h"

#include <assert.h>

static Net *owned_copy(const Net *net, Arena *arena) {
    return arena_own(arena, lan_net_copy(net), (GDestroyNotify)lan_net_free);
}

/* ---- Tracks ---- */

const char *attribute_name(const Pairing *pairing, uint32_t index) {
    const Attribute *first = pairing->attributes[0].items[index];
    return (first ? first : pairing->attributes[1].items[index])->name;
}

static uint32_t attribute_track(const Pairing *pairing, uint32_t pair, uint32_t attribute) {
    return (1 + attribute) * pairing->pairs.count + pair;
}

const char *track_name(const Pairing *pairing, uint32_t track, Arena *arena) {
    uint32_t pairs = pairing->pairs.count;
    const char *channel = pairing->pairs.items[track % pairs].channels[0]->name;
    return track < pairs ? channel : arena_printf(arena, "%s.%s", channel, attribute_name(pairing, track / pairs - 1));
}

/* ---- Outputs ---- */

/* Returns false if a count of tokens can no longer be worked out once the statements have run. */
static bool observe_at_output(Builder *builder, const Uses *uses, const Element *output, Statement entry) {
    Arena *arena = builder->net->arena;
    EACH_USE (use, uses, output, USE_PUTS) {
        EACH_AT (arc, use->user->to) {
            if (arc->position != output) continue;
            if (!is_constant(arc->count) && !is_late(arc)) return false;

            PUSH(arena, use->user->finish, for_each_token(builder, arc, entry));
        }
    }
    return true;
}

/* An attribute that the net lacks counts as zero. */
static bool observe_attributes(ChainForm *form, const Pairing *pairing, int side, Builder *builder, Arena *arena) {
    Net *net = form->net;
    const Uses *uses = uses_new(net, arena);
    EACH (output, net->elements) {
        if (!is_position(output) || output->port != PORT_OUTPUT) continue;

        assert(output->channel->id < form->tracks.count);
        uint32_t pair = form->tracks.items[output->channel->id];
        for (uint32_t i = 0; i < pairing->attributes[side].count; i++) {
            uint32_t track = attribute_track(pairing, pair, i);
            const Attribute *attribute = net_find_attribute(net, attribute_name(pairing, i));
            Statement entry = {STATEMENT_OBSERVE, builder->at,
                               .value = attribute ? make_attribute(builder, attribute) : make_int(builder, 0)};
            entry.channel = net_add_channel(net, LAN_CHANNEL_OBSERVE, track_name(pairing, track, arena), builder->at);
            entry.channel->type = entry.value->type;
            PUSH(arena, form->tracks, track);
            if (!observe_at_output(builder, uses, output, entry)) return false;
        }
    }
    return true;
}

/* ---- What nothing looks at ---- */

static void drop_arcs_into(Net *net, const Uses *uses, const Element *position) {
    EACH_USE (use, uses, position, USE_PUTS) use->user->to = arcs_without(net->arena, use->user->to, position);
}

/* Tokens that pile up there would make the states endless. */
static void drop_arcs_into_sinks(Net *net, Arena *arena) {
    const Uses *uses = uses_new(net, arena);
    EACH (sink, net->elements)
        if (is_position(sink) && element_capacity(sink) == UNLIMITED && !use_count(uses, sink, USE_TAKES) &&
            !is_read(uses, sink))
            drop_arcs_into(net, uses, sink);
}

typedef struct {
    const Relevance *relevance;
    Builder builder;
    bool has_cut;
} Slicing;

static bool keep_statement(void *context, Statement *statement) {
    Slicing *slicing = context;
    if (statement_matters(slicing->relevance, statement)) return true;

    slicing->has_cut = true;
    if (!draws_matter(slicing->relevance, statement)) return false;
    if (statement->kind != STATEMENT_LET) keep_only_draws(&slicing->builder, statement);
    return true;
}

bool slice_form(ChainForm *form, Arena *arena) {
    Net *net = form->net;
    g_autoptr(LanError) error = nullptr;
    const Uses *uses = uses_new(net, arena);
    Slicing slicing = {relevance_new(net, uses, arena), {net, &error, net->location}};
    EACH (element, net->elements) {
        if (element_matters(slicing.relevance, element)) {
            if (!is_event(element)) continue;
            filter_block(&element->start, keep_statement, &slicing);
            filter_block(&element->finish, keep_statement, &slicing);
        } else {
            if (is_position(element)) drop_arcs_into(net, uses, element);
            slicing.has_cut |= !is_position(element) || is_input(element);
            net_remove_element(net, element);
        }
    }

    form->net = owned_copy(net, arena);
    return slicing.has_cut && !error;
}

/* ---- The whole ---- */

ChainForm chain_form(const Pairing *pairing, int side, Arena *arena) {
    Net *stripped = owned_copy(pairing->nets[side], arena);
    net_strip_dropped_channels(stripped);

    ChainForm form = {owned_copy(stripped, arena)};
    EACH (channel, pairing->nets[side]->channels)
        if (!channel->dropped) PUSH(arena, form.tracks, pairing->pair_of[side][channel->id]);

    g_autoptr(LanError) error = nullptr;
    if (!observe_attributes(&form, pairing, side, &(Builder){form.net, &error, form.net->location}, arena))
        return (ChainForm){};

    put_in_markov_form(form.net, &error);
    drop_arcs_into_sinks(form.net, arena);
    return error ? (ChainForm){} : form;
}
