/* From a Net to a Petri net with the same behaviour, if it is one. */
#include "model/formats/petri/export.h"

#include "model/inspect.h"

#include <string.h>

static bool writes_pnml(const Exporter *exporter) { return exporter->petri.dialect == DIALECT_PNML; }

void export_refuse(Exporter *exporter, const char *what) {
    bool is_pnml = writes_pnml(exporter);
    const Element *owner = exporter->owner;
    fail(exporter->petri.error, owner->location, "%s cannot hold %s `%s`%s%s\nwrite the net as .lan%s",
         is_pnml ? "PNML" : "PNPRO", element_keyword(owner), owner->name, *what ? ": " : "", what,
         is_pnml && *what ? ", or try .PNPRO" : "");
}

/* Ids and GreatSPN's names are C-like identifiers. */
static const char *identifier(Exporter *exporter, const char *name) {
    Arena *arena = exporter->petri.arena;
    g_autofree char *ascii = g_str_to_ascii(name, "C");
    char *plain = arena_join(arena, g_ascii_isalpha(*ascii) || *ascii == '_' ? "" : "n", ascii), *id = plain;
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    while (g_hash_table_contains(exporter->petri.ids, id))
        id = arena_printf(arena, "%s_%u", id, exporter->petri.nodes.count);
    return id;
}

static PetriNode *add_node(Exporter *exporter, bool is_place, const char *name, int64_t tokens) {
    PetriNode *node = petri_add_node(&exporter->petri, is_place, identifier(exporter, name), 0);
    node->name = name;
    if (tokens) node->marking = whole_formula(exporter, make_int(&exporter->petri.builder, tokens));
    return node;
}

static void add_arc(Exporter *exporter, PetriNode *transition, ArcKind kind, PetriNode *place,
                    const Expression *count) {
    if (is_integer(count, 0)) return;
    if (!is_constant(count) && writes_pnml(exporter)) export_refuse(exporter, "an arc's count reads the marking");
    PetriArc arc = {kind, place, is_integer(count, 1) ? nullptr : whole_formula(exporter, count), 0};
    PUSH(exporter->petri.arena, transition->arcs, arc);
}

/* PNML has no guards, so there the transition waits for a place that stays empty. */
static void disable(Exporter *exporter, PetriNode *transition) {
    if (!g_strcmp0(transition->guard, "False")) return;
    transition->guard = "False";
    if (!writes_pnml(exporter)) return;
    if (!exporter->never) {
        exporter->never = add_node(exporter, true, "never", 0);
        exporter->never->stand_in.role = "never";
    }
    add_arc(exporter, transition, ARC_INPUT, exporter->never, make_int(&exporter->petri.builder, 1));
}

static Link *find_link(Exporter *exporter, ArcKind kind, const Element *place) {
    uint32_t slot = exporter->slots[place->id].of_kind[kind];
    Link *link = slot && slot <= exporter->links.count ? &exporter->links.items[slot - 1] : nullptr;
    return link && link->place == place && link->kind == kind ? link : nullptr;
}

/* GreatSPN refuses two arcs of one kind between the same nodes. */
static void add_link(Exporter *exporter, ArcKind kind, const Element *place, const Expression *count) {
    Link *known = find_link(exporter, kind, place);
    if (known) {
        Operator op = kind == ARC_INHIBITOR ? OP_MIN : OP_ADD;
        known->count = make_binary(&exporter->petri.builder, op, known->count, count);
        return;
    }
    PUSH(exporter->petri.arena, exporter->links, (Link){kind, place, count});
    exporter->slots[place->id].of_kind[kind] = exporter->links.count;
}

static void add_inhibitor(Exporter *exporter, const Element *place, int64_t tokens) {
    if (tokens <= 0) disable(exporter, exporter->nodes[exporter->owner->id]);
    else add_link(exporter, ARC_INHIBITOR, place, make_int(&exporter->petri.builder, tokens));
}

/* The tokens that the owner's arc of this kind moves to or from the place. */
static int64_t flow(Exporter *exporter, ArcKind kind, const Element *place) {
    const Link *link = find_link(exporter, kind, place);
    if (link && !is_constant(link->count)) export_refuse(exporter, "a count that varies meets a capacity");
    return link && is_constant(link->count) ? link->count->value.integer : 0;
}

static PetriNode *room_of(Exporter *exporter, const Element *place) {
    PetriNode **room = &exporter->rooms[place->id];
    if (*room) return *room;
    const char *name = arena_join(exporter->petri.arena, place->name, " room");
    *room = add_node(exporter, true, name, element_capacity(place) - marking_size(&place->initial));
    (*room)->stand_in.role = "room";
    (*room)->stand_in.bounded = exporter->nodes[place->id]->id;
    return *room;
}

/* For GreatSPN a capacity becomes an inhibitor arc on each transition that could exceed it. ProM and pm4py have no
 * weights on those, so in PNML a second place holds the room that is left. */
static void export_capacity(Exporter *exporter, PetriNode *node, const Element *place) {
    int64_t capacity = element_capacity(place);
    int64_t gain = flow(exporter, ARC_OUTPUT, place) - flow(exporter, ARC_INPUT, place);
    if (gain > capacity) disable(exporter, node);
    else if (!writes_pnml(exporter) && gain > 0) add_inhibitor(exporter, place, capacity - gain + 1);
    else if (writes_pnml(exporter) && gain && capacity)
        add_arc(exporter, node, gain > 0 ? ARC_INPUT : ARC_OUTPUT, room_of(exporter, place),
                make_int(&exporter->petri.builder, ABS(gain)));
}

static void gather_links(Exporter *exporter, const Element *transition, PetriNode *node) {
    exporter->links.count = 0;
    EACH (arc, transition->from) {
        if (arc.where || transition->match) export_refuse(exporter, "it picks among tokens");
        add_link(exporter, ARC_INPUT, arc.position, arc.count);
    }
    EACH (arc, transition->to) add_link(exporter, ARC_OUTPUT, arc.position, arc.count);

    for (uint32_t i = 0, count = exporter->links.count; i < count; i++) {
        Link link = exporter->links.items[i];
        bool only_frees = link.kind == ARC_INPUT && !find_link(exporter, ARC_OUTPUT, link.place);
        bool concerns_room = link.kind == ARC_OUTPUT || (only_frees && writes_pnml(exporter));
        if (concerns_room && element_capacity(link.place) != UNLIMITED) export_capacity(exporter, node, link.place);
    }
}

static void export_links(Exporter *exporter, PetriNode *node) {
    EACH (link, exporter->links) {
        if (link.kind == ARC_INHIBITOR && writes_pnml(exporter) && !is_integer(link.count, 1))
            export_refuse(exporter, "it needs an inhibitor arc with a weight, which ProM and pm4py would ignore");
        add_arc(exporter, node, link.kind, exporter->nodes[link.place->id], link.count);
    }
}

static bool export_as_inhibitor(Exporter *exporter, const Expression *test) {
    if (test->op == OP_GATE) return export_as_inhibitor(exporter, test->element->condition);
    if (!is_comparison(test->op) || test->operands[0]->op != OP_COUNT || !is_constant(test->operands[1])) return false;
    int64_t limit = test->operands[1]->value.integer;
    bool inhibits =
        test->op == OP_LESS || (test->op == OP_AT_MOST && limit < UNLIMITED) || (test->op == OP_EQUAL && !limit);
    if (inhibits) add_inhibitor(exporter, test->operands[0]->element, limit + (test->op != OP_LESS));
    return inhibits;
}

static void export_condition(Exporter *exporter, const Element *transition, PetriNode *node) {
    Expressions tests = {};
    collect_conjuncts(exporter->petri.arena, transition->condition, &tests);
    EACH (test, tests) {
        if (is_integer(test, false)) disable(exporter, node);
        if (is_constant(test) || export_as_inhibitor(exporter, test)) continue;
        if (writes_pnml(exporter)) export_refuse(exporter, "its condition is more than inhibitor arcs");
        const char *text = whole_formula(exporter, test);
        node->guard = node->guard ? arena_printf(exporter->petri.arena, "%s && %s", node->guard, text) : text;
        if (strlen(node->guard) > LONGEST_FORMULA) export_refuse(exporter, "a formula is too long");
        if (*exporter->petri.error) return;
    }
}

static void export_timing(Exporter *exporter, const Element *transition, PetriNode *node) {
    node->timing = transition->delay ? TIMING_GENERAL : TIMING_IMMEDIATE;
    if (transition->rate) node->timing = TIMING_EXPONENTIAL;

    if (transition->rate) node->delay = real_formula(exporter, transition->rate);
    if (transition->weight) node->weight = real_formula(exporter, transition->weight);
    if (transition->delay) node->delay = density_formula(exporter, transition->delay);

    /* A transition without a block has the rate 1, which is all that an untimed net needs. */
    bool needs_block = !exporter->net->untimed || !transition->rate || !g_str_equal(node->delay, "1.0");
    if (!writes_pnml(exporter) || !needs_block) return;
    node->law = stochastic_law(exporter->petri.arena, transition, exporter->net->resolution);
    if (node->law.type) return;
    export_refuse(exporter, transition->delay ? "ProM and pm4py have no such distribution"
                                              : "its rate or weight varies, and those of ProM and pm4py are constants");
}

static void export_dead(Exporter *exporter, PetriNode *node) {
    Element plain = {.kind = ELEMENT_TRANSITION, .rate = make_real(&exporter->petri.builder, 1)};
    disable(exporter, node);
    export_timing(exporter, &plain, node);
}

/* The tools disagree on what a rate or a weight of 0 means. */
static bool has_no_intensity(const Element *transition) {
    const Expression *intensity = transition->rate ? transition->rate : transition->weight;
    return intensity && is_constant(intensity) && expression_mean(intensity, DEFAULT_RESOLUTION) == 0;
}

static bool waits_for_ever(Exporter *exporter, const Element *transition) {
    return transition->delay && is_constant(transition->delay) && real_value(exporter, transition->delay) == INFINITY;
}

static void export_transition(Exporter *exporter, const Element *transition) {
    PetriNode *node = exporter->nodes[transition->id];
    EACH (arc, transition->to)
        if (is_late(&arc)) export_refuse(exporter, "where its tokens go depends on more than the numbers of tokens");
    EACH (statement, transition->finish)
        if (statement.kind != STATEMENT_OBSERVE || !g_str_equal(statement.channel->name, transition->name) ||
            !is_integer(statement.value, 1) || transition->finish.count > 1)
            export_refuse(exporter, "it has statements (the option `keep` can drop observations)");

    gather_links(exporter, transition, node);
    export_condition(exporter, transition, node);
    export_links(exporter, node);
    if (has_no_intensity(transition) || waits_for_ever(exporter, transition)) export_dead(exporter, node);
    else export_timing(exporter, transition, node);
}

/* There, all immediate transitions of a priority compete. So each group, and each transition outside one, gets a
 * priority of its own. */
static void export_priorities(Exporter *exporter) {
    Arena *arena = exporter->petri.arena;
    Elements events = net_events_in_order(exporter->net, arena);
    GHashTable *finished = arena_name_table(arena);
    const Element *later = nullptr;
    unsigned level = 0;
    for (uint32_t i = events.count; i-- > 0;) {
        const Element *event = exporter->owner = events.items[i];
        if (is_timed_transition(event)) continue;
        bool same_priority = later && event_priority(later) == event_priority(event);
        if (!same_priority) g_hash_table_remove_all(finished);
        if (!same_priority || !event->weight || g_strcmp0(later->group, event->group)) {
            level++;
            if (event->weight && !g_hash_table_add(finished, (void *)event->group))
                export_refuse(exporter, "other transitions stand between the members of its group");
        }
        PetriNode *node = exporter->nodes[event->id];
        if (node->timing == TIMING_IMMEDIATE) node->priority = arena_printf(arena, "%u", level);
        later = event;
    }
}

static void export_node(Exporter *exporter, const Element *element) {
    exporter->owner = element;
    if (element->kind == ELEMENT_GATE) return;
    if (is_position(element) ? element->port : element->kind != ELEMENT_TRANSITION) export_refuse(exporter, "");
    exporter->nodes[element->id] =
        add_node(exporter, is_position(element), element->name, marking_size(&element->initial));
    g_hash_table_insert(exporter->names, (void *)element->name, (void *)element);
}

/* Timed transitions have no priorities there. Their order in the file is what settles a tie when it is read again. */
static void export_nodes(Exporter *exporter) {
    Elements events = net_events_in_order(exporter->net, exporter->petri.arena);
    uint32_t next = 0;
    EACH (element, exporter->net->elements) {
        if (!is_timed_transition(element)) {
            export_node(exporter, element);
            continue;
        }
        while (!is_timed_transition(events.items[next])) next++;
        export_node(exporter, events.items[next++]);
    }
}

/* What the optimizer leaves of a place whose count never changes. */
static bool is_lone_place(const Expression *watched) {
    int64_t tokens = watched->value.integer;
    return is_constant(watched) && watched->type == TYPE_INT && tokens >= 0 && tokens <= INT32_MAX;
}

/* An import watches each place and observes each transition, so a channel needs a node of its name. */
static bool export_channel(Exporter *exporter, const Channel *channel) {
    const Element *namesake = g_hash_table_lookup(exporter->names, channel->name);
    const Expression *watched = channel->watched;
    if (namesake && watched) return watched->op == OP_COUNT && watched->element == namesake;
    if (namesake) return is_event(namesake) && namesake->finish.count;
    if (watched && !is_lone_place(watched)) return false;

    PetriNode *node = add_node(exporter, watched, channel->name, watched ? watched->value.integer : 0);
    if (!watched) export_dead(exporter, node);
    return true;
}

static void export_channels(Exporter *exporter) {
    EACH (channel, exporter->net->channels)
        if (!*exporter->petri.error && !export_channel(exporter, channel))
            fail(exporter->petri.error, channel->location,
                 "this format cannot hold %s `%s`\nleave it out with the option `keep`, or write the net as .lan",
                 channel->watched ? "watch" : "channel", channel->name);
    EACH (stop, exporter->net->stops)
        fail(exporter->petri.error, stop->location, "this format cannot hold `stop`\nwrite the net as .lan");
}

bool write_petri(const Net *net, Dialect dialect, GString *out, LanError **error) {
    Net *scratch = net_new();
    Arena *arena = scratch->arena;
    g_autoptr(GString) text = g_string_new(nullptr);
    Exporter exporter = {.petri = {.arena = arena,
                                   .error = error,
                                   .builder = {scratch, error, net->location},
                                   .dialect = dialect,
                                   .untimed = net->untimed,
                                   .name = net->name,
                                   .ids = arena_name_table(arena),
                                   .constant_names = arena_name_table(arena),
                                   .budget = SIZE_MAX},
                         .net = net,
                         .nodes = NEW_ARRAY(arena, PetriNode *, net->elements.count),
                         .rooms = NEW_ARRAY(arena, PetriNode *, net->elements.count),
                         .names = arena_name_table(arena),
                         .slots = NEW_ARRAY(arena, LinkSlots, net->elements.count),
                         .text = text};
    if (net->untimed && dialect != DIALECT_PNML)
        fail(error, net->location, "PNPRO cannot mark a net as `untimed`\nwrite it as .pnml or .lan");

    export_nodes(&exporter);
    export_channels(&exporter);
    EACH (element, net->elements)
        if (is_event(element) && !*error) export_transition(&exporter, exporter.owner = element);
    if (!*error) export_priorities(&exporter);
    if (!*error) (dialect == DIALECT_PNML ? write_pnml : write_pnpro)(&exporter.petri, out);
    lan_net_free(scratch);
    return !*error;
}
