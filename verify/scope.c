/* What a verdict says it is about. */
#include "model/formats/lan/writer.h"
#include "verify/verifier.h"

enum { LONGEST_VALUE = 40, MOST_TEXTS = 100 };

static const char *text_of(const Net *net, const Element *element, const Expression *expression, Arena *arena) {
    g_autoptr(GString) text = g_string_new(nullptr);
    Printer printer = printer_for_showing(net, text);
    printer.binds_parameters = true;
    printer_enter(&printer, element);
    if (element) write_element(&printer, element);
    else if (is_row(expression) && !expression->count) print_table(&printer, expression->table);
    else print_expression(&printer, expression);
    printer_end(&printer);

    g_string_replace(text, "\n  ", "\n", 0); /* as in a net, it is indented */
    return arena_join(arena, "", g_strstrip(text->str));
}

static const char *value_of_parameter(const Net *net, const Parameter *parameter, Arena *arena) {
    const char *value = text_of(net, nullptr, parameter->value, arena);
    if (g_utf8_strlen(value, -1) <= LONGEST_VALUE) return value;
    return arena_printf(arena, "%.*s...", (int)(g_utf8_offset_to_pointer(value, LONGEST_VALUE) - value), value);
}

void state_scope(Verifier *verifier) {
    Arena *arena = verifier->arena;
    VECTOR(LanSetting) settings = {};
    for (int side = 0; side < 2; side++) {
        const Net *net = verifier->pairing.nets[side];
        EACH (parameter, net->parameters) {
            LanSetting setting = {arena_join(arena, "", parameter->name), value_of_parameter(net, parameter, arena)},
                       *known = nullptr;
            EACH_AT (other, settings)
                if (g_str_equal(other->name, setting.name)) known = other;

            if (!known) PUSH(arena, settings, setting);
            else if (!g_str_equal(known->value, setting.value))
                known->value = arena_printf(arena, "%s against %s", known->value, setting.value);
        }
    }
    verifier->verdict->scope = (LanScope){settings.items, settings.count, verifier->options->engine.step};
}

typedef struct {
    Arena *arena;
    VECTOR(LanPair) pairs;
    unsigned texts;
} Listing;

static LanPair *add_pair(Listing *listing, const char *kind, const char *first, const char *second) {
    PUSH(listing->arena, listing->pairs,
         (LanPair){kind, {arena_join(listing->arena, "", first), arena_join(listing->arena, "", second)}});
    return &LAST(listing->pairs);
}

static void list_elements(Listing *listing, const Counterparts *counterparts, bool shows_texts) {
    EACH (element, counterparts->nets[0]->elements) {
        const Element *pair[] = {element, counterparts->partners[0][element->id]};
        if (!pair[1]) continue;

        bool is_changed = shows_texts && listing->texts < MOST_TEXTS &&
                          (!is_alike(counterparts, element) ||
                           (is_event(element) && event_priority(element) != event_priority(pair[1])));
        if (!is_changed && g_str_equal(element->name, pair[1]->name)) continue;

        LanPair *listed = add_pair(listing, element_keyword(element), element->name, pair[1]->name);
        for (int side = 0; is_changed && side < 2; side++)
            listed->texts[side] = text_of(counterparts->nets[side], pair[side], nullptr, listing->arena);
        listing->texts += is_changed;
    }
}

static void list_watches(Listing *listing, const Counterparts *counterparts) {
    EACH (channel, counterparts->nets[0]->channels) {
        const Channel *pair[] = {channel, counterparts->channels[0][channel->id]};
        if (!pair[1] || !channel->watched || !pair[1]->watched ||
            expressions_are_alike(counterparts, channel->watched, pair[1]->watched))
            continue;

        LanPair *listed = add_pair(listing, "watch", channel->name, pair[1]->name);
        for (int side = 0; side < 2; side++)
            listed->texts[side] = text_of(counterparts->nets[side], nullptr, pair[side]->watched, listing->arena);
    }
}

/* Where the skeletons differ, so many texts do that they would hide the verdict. */
void list_pairs(Verifier *verifier, Renamings renamings) {
    const Counterparts *counterparts = verifier->counterparts;
    Listing listing = {verifier->arena};
    bool shows_texts = !verifier->options->by_name_only && have_same_skeleton(counterparts);
    list_elements(&listing, counterparts, shows_texts);
    if (shows_texts) list_watches(&listing, counterparts);

    EACH (attribute, counterparts->nets[0]->attributes) {
        const Attribute *partner = counterparts->attributes[0][attribute->index];
        if (partner && !g_str_equal(attribute->name, partner->name))
            add_pair(&listing, "attribute", attribute->name, partner->name);
    }
    EACH (renaming, renamings)
        if (has_stream(counterparts->nets[0], renaming.name))
            add_pair(&listing, "stream", renaming.name, renaming.value);

    verifier->verdict->pairs = listing.pairs.items;
    verifier->verdict->pair_count = listing.pairs.count;
}
