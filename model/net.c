#include "model/net.h"

#include "model/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

Net *net_new(void) {
    Arena *arena = arena_new();
    Net *net = NEW(arena, Net);
    net->arena = arena;
    net->name = "net";
    net->resolution = DEFAULT_RESOLUTION;
    return net;
}

void lan_net_free(LanNet *net) {
    if (net) arena_release(net->arena);
}

const char *lan_net_name(const LanNet *net) { return net ? net->name : nullptr; }

const char *lan_net_note(const LanNet *net, size_t index) {
    return net && index < net->notes.count ? net->notes.items[index] : nullptr;
}

bool lan_net_has_parameter(const LanNet *net, const char *name) {
    if (!net || !name) return false;
    EACH (parameter, net->parameters)
        if (is_setting_of(name, parameter->name)) return true;
    return false;
}

const char *lan_element_name(const LanNet *net, size_t element) {
    return net && element < net->elements.count ? net->elements.items[element]->name : nullptr;
}

const char *lan_element_keyword(const LanNet *net, size_t element) {
    return net && element < net->elements.count ? element_keyword(net->elements.items[element]) : nullptr;
}

bool lan_net_has_element(const LanNet *net, const char *name) { return net && name && net_find_element(net, name); }

bool is_usable_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (g_ascii_iscntrl(*at)) return false;
    return *name && g_utf8_validate(name, -1, nullptr);
}

const char *word_from_name(Arena *arena, const char *name) {
    char *word = arena_join(arena, "", name), *end = word;
    for (; *name; name++)
        if (*name != ']') *end++ = (char)(*name == '.' || *name == '[' ? '_' : *name);
    *end = 0;
    return word;
}

Element *net_add_element(Net *net, ElementKind kind, const char *name, Location location) {
    Element *element = NEW(net->arena, Element);
    element->kind = kind;
    element->id = net->elements.count;
    element->name = name;
    element->location = location;
    PUSH(net->arena, net->elements, element);
    return element;
}

void net_remove_element(Net *net, Element *element) {
    assert(element == net->elements.items[element->id]);

    while (net->vacated.count <= element->id) PUSH(net->arena, net->vacated, false);
    net->vacated.items[element->id] = true;
}

void net_restore_element(Net *net, Element *element) {
    assert(element == net->elements.items[element->id]);

    if (!is_present(net, element)) net->vacated.items[element->id] = false;
}

Channel *net_add_channel(Net *net, LanChannelKind kind, const char *name, Location location) {
    Channel *channel = NEW(net->arena, Channel);
    *channel = (Channel){.name = name, .location = location, .kind = kind, .id = net->channels.count};
    PUSH(net->arena, net->channels, channel);
    return channel;
}

Element *net_find_element(const Net *net, const char *name) {
    EACH_PRESENT (element, net)
        if (g_str_equal(element->name, name)) return element;
    return nullptr;
}

Channel *net_find_channel(const Net *net, const char *name) {
    EACH (channel, net->channels)
        if (g_str_equal(channel->name, name)) return channel;
    return nullptr;
}

const Attribute *net_find_attribute(const Net *net, const char *name) {
    EACH (attribute, net->attributes)
        if (g_str_equal(attribute->name, name)) return attribute;
    return nullptr;
}

bool lan_net_is_untimed(const LanNet *net) { return net && net->untimed; }

bool lan_net_is_resampled(const LanNet *net) { return net && net->resamplings; }

bool lan_level_ignores_time(LanLevel level) { return level == LAN_TRACES || level == LAN_DIVERGENCE; }

bool is_level(LanLevel level, LanError **error) {
    return (unsigned)level < LAN_LEVELS || fail(error, NOWHERE, "there is no level %d to preserve", (int)level);
}

bool has_timing(const Net *net, LanError **error) {
    return !net->untimed ||
           fail(error, net->location,
                "this net is `untimed`: it was reduced with the option `preserve = traces` or read without its "
                "timing, so a run would say "
                "nothing about the original\n"
                "run the original; this one is for `explore` and for the option `preserve = traces`");
}

bool net_has_flows(const Net *net) {
    EACH_PRESENT (element, net)
        if (element->kind == ELEMENT_REGISTER && element->flow) return true;
    return false;
}

bool net_has_inputs(const Net *net) {
    EACH_PRESENT (element, net)
        if (is_input(element)) return true;
    return false;
}

int event_compare_order(const Element *a, const Element *b) {
    if (event_priority(a) != event_priority(b)) return event_priority(a) > event_priority(b) ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_order(const void *a, const void *b) {
    return event_compare_order(*(Element *const *)a, *(Element *const *)b);
}

Elements net_events_in_order(const Net *net, Arena *arena) {
    Elements events = {};
    EACH_PRESENT (element, net)
        if (is_event(element)) PUSH(arena, events, element);
    if (events.count) qsort(events.items, events.count, sizeof(Element *), compare_order);
    return events;
}

const char *element_keyword(const Element *element) {
    if (is_position(element) && element->port) return element->port == PORT_INPUT ? "input" : "output";
    return lan_element_kind_name((LanElementKind)element->kind);
}

const char *lan_element_kind_name(LanElementKind kind) {
    static const char *const names[] = {"place", "queue", "gate", "transition", "activity", "register"};
    return (size_t)kind < G_N_ELEMENTS(names) ? names[kind] : nullptr;
}

int64_t element_capacity(const Element *element) {
    if (element->kind == ELEMENT_PLACE) return 1;
    return element->capacity ? element->capacity->value.integer : UNLIMITED;
}

int64_t marking_size(const Marking *marking) {
    return marking->count ? marking->count->value.integer : marking->tokens.count;
}

const char *event_default_group(const Element *event) {
    return event->from.count ? event->from.items[0].position->name : event->name;
}

const char *default_stream(Arena *arena, const Element *element, unsigned place) {
    Numeral number = value_numeral((Value){.integer = place}, TYPE_INT, DEFAULT_RESOLUTION);
    char suffix[sizeof number.text + 1] = "#";
    g_stpcpy(suffix + 1, number.text);
    return arena_join(arena, element->name, suffix);
}

const char *stream_original(Arena *arena, const char *stream) {
    return arena_text(arena, stream, strcspn(stream, "\n"));
}

const char *stream_copy(Arena *arena, const char *stream, unsigned number) {
    return arena_printf(arena, "%.*s\n%u", (int)strcspn(stream, "\n"), stream, number);
}

unsigned stream_copy_number(const char *stream) {
    const char *end = strchr(stream, '\n');
    return end ? (unsigned)strtoul(end + 1, nullptr, 10) : 0;
}

Arcs arcs_without(Arena *arena, Arcs arcs, const Element *position) {
    Arcs rest = {};
    EACH (arc, arcs)
        if (arc.position != position) PUSH(arena, rest, arc);
    return rest;
}

bool activity_can_block(const Element *activity) {
    EACH (arc, activity->to)
        if (element_capacity(arc.position) != UNLIMITED) return true;
    return activity->until;
}

bool same_signature(const External *a, const External *b) {
    if (a->result != b->result || a->parameters.count != b->parameters.count) return false;
    for (uint32_t i = 0; i < a->parameters.count; i++)
        if (a->parameters.items[i] != b->parameters.items[i]) return false;
    return true;
}

void check_picking(const Element *event, LanError **error) {
    EACH_AT (arc, event->from) {
        if (!arc->where && !event->match) continue;
        if (arc->where && event->match)
            fail(error, arc->where->location,
                 "`where` and `match` do not go together\nfilter in an earlier transition");
        if (!is_integer(arc->count, 1))
            fail(error, arc->count->location,
                 "`where` and `match` take one token from each position\nleave out the count");
        freeze_parameters(arc->count);
        EACH_AT (other, event->from)
            if (other != arc && other->position == arc->position)
                fail(error, event->location, "`%s` picks from `%s` and takes from it again\nsplit it into two events",
                     event->name, arc->position->name);
    }
    if (event->match && event->from.count < 2)
        fail(error, event->location, "`match` needs at least two `from` positions\nto pick from one, use `where`");
}

/* The traits of all that decides whether the event is enabled once that arc has its token. */
static unsigned traits_after_pick(const Element *event, const Arc *pick) {
    unsigned traits = 0;
    const Expression *clauses[] = {event->condition, event->weight, event->rate};
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) traits |= clauses[i] ? clauses[i]->traits : 0;
    EACH_AT (arc, event->from)
        traits |= arc->count->traits | (arc > pick && arc->where ? arc->where->traits & READS_TAKEN : 0);
    EACH (arc, event->to)
        if (event->kind == ELEMENT_TRANSITION && element_capacity(arc.position) != UNLIMITED)
            traits |= arc.count->traits;
    return traits;
}

void check_changing_keys(const Element *event, LanError **error) {
    EACH_AT (arc, event->from) {
        bool ages = arc->where && arc->where->op == OP_RANKED && arc->where->operands[1]->traits & READS_NOW;
        unsigned of_pick =
            READS_TAKEN | (arc == event->from.items || !always_takes(event->from.items) ? READS_TOKEN : 0);
        if (ages && traits_after_pick(event, arc) & of_pick)
            fail(error, arc->where->location,
                 "this key changes all the time, so whether `%s` is enabled must not depend on the token that it "
                 "picks\nmove that test into `where`, or use `grid_time()` in the key",
                 event->name);
    }
}
