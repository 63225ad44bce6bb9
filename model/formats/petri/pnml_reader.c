/* PNML in the dialects that tools save, PIPE's among them. */
#include "model/formats/petri/pnml.h"

#include <string.h>

enum { LONGEST_REFERENCE_CHAIN = 250 };

static const char *label(Reader *reader, const Tag *owner, const char *name) {
    const Tag *tag = tag_child(owner, name);
    const char *text = label_text(tag);
    for (const Tag *part = tag ? tag->child : nullptr; part; part = part->next) {
        if (IS_ONE_OF(part->name, "text", "value") || is_decoration(part->name)) continue;
        judge_tag(reader, owner, part);
        /* Then the value may be in this part. */
        if (!text) refuse_part(reader, owner, part->line, arena_printf(reader->petri->arena, "<%s>", part->name));
    }
    return text;
}

/* PIPE writes a count as pairs of colour and count, with `@` for a comma inside a formula. */
static const char *count_label(Reader *reader, const Tag *owner, const char *name) {
    const char *text = label(reader, owner, name), *count = "0";
    if (!text || reader->petri->dialect != DIALECT_PIPE || !strchr(text, ',')) return text;
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    if (g_strv_length(parts) % 2) return text;
    for (char **pair = parts; *pair; pair += 2) {
        if (g_str_equal(g_strstrip(pair[1]), "0")) continue;
        if (!reader->colour) reader->colour = arena_join(reader->petri->arena, "", g_strstrip(pair[0]));
        if (!g_str_equal(reader->colour, g_strstrip(pair[0])))
            refuse_kind(reader, "a coloured net", owner, owner->line, "tokens of a second colour");
        count = g_strdelimit(arena_join(reader->petri->arena, "", pair[1]), "@", ',');
    }
    return count;
}

#define JUDGE_PARTS(reader, tag, ...) judge_parts(reader, tag, (const char *const[]){__VA_ARGS__, nullptr})

/* Our own block holds the timing exactly, where that of ProM has it rounded or in other terms. */
static void read_own_block(const Tag *block, PetriNode *node) {
    const char *rate = block_property(block, "rate"), *density = block_property(block, "density");
    node->timing = density ? TIMING_GENERAL : TIMING_IMMEDIATE;
    if (rate) node->timing = TIMING_EXPONENTIAL;
    node->delay = rate ? rate : density;
    node->priority = block_property(block, "priority");
    node->weight = block_property(block, "weight");
}

static void read_woped_block(Reader *reader, const Tag *owner, const Tag *block) {
    const Tag *time = tag_child(block, "time"), *probability = tag_child(block, "probability");
    if (time && g_ascii_strtod(time->text, nullptr) != 0)
        refuse_timing(reader, "a WoPeD net with service times", owner, time->line, "<time>");
    double chance = probability ? g_ascii_strtod(probability->text, nullptr) : 0;
    if (probability && chance != 0 && chance != 1)
        refuse_timing(reader, "a WoPeD net with branching probabilities", owner, probability->line, "<probability>");
    if (tag_child(block, "trigger"))
        petri_note(reader->petri, "WoPeD's triggers and resources do not hold back a transition here");
}

static void read_tool_blocks(Reader *reader, const Tag *owner, PetriNode *node) {
    EACH_TAG (block, owner) {
        if (!tag_is(block, "toolspecific")) continue;
        const char *tool = tag_attribute(block, "tool"), *definition = tag_attribute(block, "rateDefinition");
        if (!g_strcmp0(tool, "WoPeD")) read_woped_block(reader, owner, block);
        if (!node) continue;
        if (!g_strcmp0(tool, STOCHASTIC_TOOL)) read_stochastic_block(reader, block, node);
        if (!g_strcmp0(tool, OWN_TOOL) || !g_strcmp0(tool, TWIN_TOOL)) read_own_block(block, node);
        if (definition)
            *(node->timing == TIMING_IMMEDIATE ? &node->weight : &node->delay) =
                arena_printf(reader->petri->arena, "`%s`", definition);
    }
}

static bool is_known_tool(const char *tool) {
    return tool && IS_ONE_OF(tool, "WoPeD", STOCHASTIC_TOOL, OWN_TOOL, TWIN_TOOL);
}

static void read_transition(Reader *reader, const Tag *tag, PetriNode *node) {
    JUDGE_PARTS(reader, tag, "rate", "timed", "infiniteServer", "priority", "orientation", "readVariable",
                "writeVariable");
    const char *rate = label(reader, tag, "rate"), *timed = label(reader, tag, "timed");
    if (timed ? !is_true(timed) : reader->petri->dialect == DIALECT_PIPE) {
        node->timing = TIMING_IMMEDIATE;
        node->weight = rate;
        node->priority = label(reader, tag, "priority");
    } else {
        node->delay = rate;
        node->servers = is_true(label(reader, tag, "infiniteServer")) ? "Infinite" : nullptr;
    }
    read_tool_blocks(reader, tag, node);
    if (node->delay || node->timing != TIMING_EXPONENTIAL) return;

    EACH_TAG (block, tag)
        if (tag_is(block, "toolspecific") && !is_known_tool(tag_attribute(block, "tool")))
            judge_block(reader, tag, block);
    if (reader->has_laws && !reader->petri->untimed && !reader->petri->options->ignores_timing)
        petri_note(reader->petri, "some transitions have no timing, and get the rate 1");
}

/* Our own export writes places for what PNML lacks, which are read as what they stand for. */
static void read_stand_in(Reader *reader, const Tag *tag, const char *role) {
    PetriNet *petri = reader->petri;
    const char *id = tag_attribute(tag, "id"), *tokens = label(reader, tag, "initialMarking");
    const char *bounded = block_property(tool_block(tag, OWN_TOOL), "place");
    PetriNode *place = bounded ? g_hash_table_lookup(petri->ids, bounded) : nullptr;
    bool is_room = g_str_equal(role, "room");
    if (!id || (is_room ? !place : tokens != nullptr)) {
        fail(petri->error, petri_line(petri, tag->line),
             "this place no longer fits its block for Lanfold\nremove that");
        return;
    }

    if (is_room)
        place->capacity =
            arena_printf(petri->arena, "%s + %s", place->marking ? place->marking : "0", tokens ? tokens : "0");
    g_hash_table_insert(reader->stand_ins, (void *)id, (void *)role);
}

/* Returns whether the arc touches such a place. */
static bool read_stand_in_arc(Reader *reader, const char *source, const char *target) {
    if (!source || !target) return false;
    const char *role = g_hash_table_lookup(reader->stand_ins, source);
    PetriNode *waiting = g_strcmp0(role, "never") ? nullptr : g_hash_table_lookup(reader->petri->ids, target);
    if (waiting) waiting->guard = "False";
    return role || g_hash_table_contains(reader->stand_ins, target);
}

static void read_node(Reader *reader, const Tag *tag) {
    const char *id = tag_attribute(tag, "id");
    bool is_place = tag_is(tag, "place"), subprocesses = g_hash_table_size(reader->expanded);
    /* A WoPeD page repeats the places around the transition that it stands in for. */
    if (subprocesses && id && g_hash_table_contains(is_place ? reader->petri->ids : reader->expanded, id)) return;
    const char *role = is_place ? block_property(tool_block(tag, OWN_TOOL), "role") : nullptr;
    if (role) {
        read_stand_in(reader, tag, role);
        return;
    }

    PetriNode *node = petri_add_node(reader->petri, is_place, id, tag->line);
    node->name = label_text(tag_child(tag, "name"));
    if (reader->is_tapaal) {
        read_tapaal_node(reader, tag, node);
        return;
    }
    if (!is_place) {
        read_transition(reader, tag, node);
        return;
    }
    JUDGE_PARTS(reader, tag, "initialMarking", "capacity", "finalMarking");
    node->marking = count_label(reader, tag, "initialMarking");
    node->capacity = count_label(reader, tag, "capacity");
}

static ArcKind arc_kind(Reader *reader, const Tag *tag, const char *type) {
    if (!type || !g_ascii_strcasecmp(type, "normal")) return ARC_INPUT;
    if (!g_ascii_strncasecmp(type, "inhibit", strlen("inhibit"))) return ARC_INHIBITOR;
    if (IS_ONE_OF(type, "read", "test")) return ARC_READ;
    if (g_str_equal(type, "reset")) return ARC_RESET;
    refuse_part(reader, tag, tag->line, arena_printf(reader->petri->arena, "the type `%s`", type));
    return ARC_INPUT;
}

static PetriArc read_labelled_arc(Reader *reader, const Tag *tag) {
    JUDGE_PARTS(reader, tag, "inscription", "type", "arctype", "arcpath");
    const char *type = tag_attribute(tag, "type");
    if (!type) type = label_text(tag_child(tag, "type"));
    bool of_process_mining = !type;
    if (!type) type = label_text(tag_child(tag, "arctype"));
    PetriArc arc = {arc_kind(reader, tag, type), .count = count_label(reader, tag, "inscription"), .line = tag->line};

    /* Storm, whose files look like PIPE's, writes "inhibition" and does mean the weight. */
    bool of_pipe = reader->petri->dialect == DIALECT_PIPE && !g_strcmp0(type, "inhibitor");
    if (arc.kind == ARC_INHIBITOR && (of_pipe || of_process_mining)) {
        if (arc.count && !IS_ONE_OF(arc.count, "0", "1"))
            petri_note(reader->petri, "as in %s, an inhibitor arc needs an empty place whatever its inscription",
                       of_pipe ? "PIPE 5" : "ProM and pm4py");
        arc.count = nullptr;
    }
    read_tool_blocks(reader, tag, nullptr);
    return arc;
}

static void read_arc(Reader *reader, const Tag *tag) {
    const char *source = tag_attribute(tag, "source"), *target = tag_attribute(tag, "target");
    if (read_stand_in_arc(reader, source, target)) return;
    if (source && target && g_hash_table_size(reader->expanded) &&
        (g_hash_table_contains(reader->expanded, source) || g_hash_table_contains(reader->expanded, target)))
        return;
    PetriArc arc = reader->is_tapaal ? read_tapaal_arc(reader, tag) : read_labelled_arc(reader, tag);
    petri_add_arc(reader->petri, source, target, arc);
}

/* Other tools label with <value> too, so it takes a label that only PIPE has, or a count with its colour. */
static bool shows_pipe(const Tag *tag) {
    EACH_TAG (child, tag) {
        const Tag *value = tag_child(child, "value");
        if (tag_is(child, "arcpath")) return true;
        if (!value) continue;
        if (IS_ONE_OF(child->name, "timed", "rate", "infiniteServer")) return true;
        if (IS_ONE_OF(child->name, "initialMarking", "inscription") && strpbrk(value->text, ",#")) return true;
    }
    return false;
}

static bool is_net_part(const Tag *tag) {
    return tag_is(tag, "arc") || (IS_ONE_OF(tag->name, "place", "transition", "page") && tag_attribute(tag, "id"));
}

static bool wraps_net_parts(const Tag *tag) {
    if (is_decoration(tag->name)) return false;
    EACH_TAG (child, tag)
        if (is_net_part(child) || wraps_net_parts(child)) return true;
    return false;
}

static void gather(Reader *reader, const Tag *holder) {
    PetriNet *petri = reader->petri;
    EACH_TAG (tag, holder) {
        const char *id = tag_attribute(tag, "id");
        if (IS_ONE_OF(tag->name, "arc", "place", "transition")) {
            Tags *list = tag_is(tag, "arc") ? &reader->arcs : &reader->nodes;
            PUSH(petri->arena, *list, tag);
            if (shows_pipe(tag)) petri->dialect = DIALECT_PIPE;
            reader->is_tapaal |= shows_tapaal(tag);
        } else if (IS_ONE_OF(tag->name, "page", "net") || wraps_net_parts(tag)) {
            if (id && tag_child(tag, "net")) g_hash_table_add(reader->expanded, (void *)id);
            gather(reader, tag);
        } else if (IS_ONE_OF(tag->name, "referencePlace", "referenceTransition") && id) {
            PUSH(petri->arena, reader->references, tag);
            g_hash_table_insert(reader->reference_ids, (void *)id, (void *)tag);
        } else if (tag_is(tag, "definition"))
            petri_add_constant(petri, (PetriConstant){.name = id,
                                                      .formula = tag_attribute(tag, "expression"),
                                                      .type = TYPE_REAL,
                                                      .line = tag->line});
        else if (IS_ONE_OF(tag->name, "token", "tokenclass")) petri->dialect = DIALECT_PIPE;
        else if (!*petri->error) judge_tag(reader, holder, tag);
    }
}

/* A reference becomes another id of the node that its chain ends at. */
static void resolve_reference(Reader *reader, const Tag *reference) {
    PetriNet *petri = reader->petri;
    PetriNode *node = nullptr;
    const Tag *link = reference;
    Location location = petri_line(petri, reference->line);
    for (uint32_t steps = 0; link && !node && tag_attribute(link, "ref") && steps < LONGEST_REFERENCE_CHAIN; steps++) {
        node = g_hash_table_lookup(petri->ids, tag_attribute(link, "ref"));
        link = g_hash_table_lookup(reader->reference_ids, tag_attribute(link, "ref"));
    }
    if (!node || !g_hash_table_insert(petri->ids, (void *)tag_attribute(reference, "id"), node))
        fail(petri->error, location, "reference `%s` leads to no node within the limit of %d steps, or repeats an id",
             tag_attribute(reference, "id"), LONGEST_REFERENCE_CHAIN);
}

static const char *net_name(const Tag *net) {
    const char *name = label_text(tag_child(net, "name"));
    if (!name) name = tag_attribute(net, "id");
    return name && *name ? name : "net";
}

void read_pnml(PetriNet *petri, const Tag *root) {
    const Tag *net = petri_pick_net(petri, root, "net", net_name);
    if (!net) return;
    Reader reader = {.petri = petri,
                     .reference_ids = arena_name_table(petri->arena),
                     .expanded = arena_name_table(petri->arena),
                     .stand_ins = arena_name_table(petri->arena)};
    petri->name = net_name(net);
    petri->line = net->line;
    petri->untimed = tag_child(tool_block(net, OWN_TOOL), "untimed");

    gather(&reader, net);
    if (reader.is_tapaal) read_tapaal_file(&reader, root);
    identify_miner(&reader, root, net);
    if (g_hash_table_size(reader.expanded)) petri_note(petri, "each subprocess is replaced by its page");
    EACH (node, reader.nodes)
        if (petri_may_go_on(petri, node->line)) read_node(&reader, node);
    EACH (reference, reader.references)
        if (!*petri->error) resolve_reference(&reader, reference);
    EACH (arc, reader.arcs)
        if (petri_may_go_on(petri, arc->line)) read_arc(&reader, arc);
}
