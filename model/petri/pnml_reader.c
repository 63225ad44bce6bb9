/* PNML in the dialects that tools save, PIPE's among them. */
#include "model/petri/petri.h"

#include <string.h>

enum { LONGEST_REFERENCE_CHAIN = 250 };

typedef VECTOR(const Tag *) Tags;

typedef struct {
    PetriNet *petri;
    Tags nodes, arcs, references;
    GHashTable *reference_ids;
    GHashTable *expanded; /* ids of the transitions that a WoPeD page stands in for */
    const char *colour;   /* the one kind of token that a PIPE net may use */
} Reader;

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && !g_str_equal(name, *names)) names++;
    return *names;
}

#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, NULL})

static void refuse(Reader *reader, const Tag *owner, uint32_t line, const char *what) {
    const char *id = tag_attribute(owner, "id");
    fail(reader->petri->error, petri_line(reader->petri, line),
         "%s `%s` has %s, which Lanfold cannot represent\nit reads place/transition nets and their stochastic kin",
         owner->name, id ? id : "", what);
}

static void refuse_tag(Reader *reader, const Tag *owner, const Tag *tag) {
    refuse(reader, owner, tag->line, arena_printf(reader->petri->arena, "<%s>", tag->name));
}

static const char *label_text(const Tag *label) {
    const Tag *text = tag_child(label, "text");
    if (!text) text = tag_child(label, "value");
    const char *found = text ? text->text : tag_attribute(label, "value");
    if (!found && label) found = label->text;
    return found && *found ? found : NULL;
}

static const char *label(Reader *reader, const Tag *owner, const char *name) {
    const Tag *tag = tag_child(owner, name);
    for (const Tag *part = tag ? tag->child : NULL; part; part = part->next)
        if (!IS_ONE_OF(part->name, "text", "value", "toolspecific")) refuse_tag(reader, owner, part);
    return label_text(tag);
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
            refuse(reader, owner, owner->line, "tokens of a second colour");
        count = g_strdelimit(arena_join(reader->petri->arena, "", pair[1]), "@", ',');
    }
    return count;
}

static bool is_true(const char *text) { return text && (!g_ascii_strcasecmp(text, "true") || g_str_equal(text, "1")); }

/* Whatever might carry meaning and is not read must stop the reading. */
static void check_parts(Reader *reader, const Tag *tag, const char *const *known) {
    EACH_TAG (child, tag)
        if (tag_is(child, "tagged")
                ? is_true(label_text(child))
                : !is_one_of(child->name, known) && !IS_ONE_OF(child->name, "name", "toolspecific", "description"))
            refuse_tag(reader, tag, child);
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const char *name = tag->attributes[2 * i], *value = tag->attributes[2 * i + 1];
        if (IS_ONE_OF(name, "id", "source", "target")) continue;
        if (IS_ONE_OF(name, "initialMarking", "inscription", "weight", "invariant", "capacity", "rate", "priority") ||
            (g_str_equal(name, "guard") && *value && !is_true(value)))
            refuse(reader, tag, tag->line, arena_printf(reader->petri->arena, "the attribute `%s`", name));
    }
}

#define CHECK_PARTS(reader, tag, ...) check_parts(reader, tag, (const char *const[]){__VA_ARGS__, NULL})

static const char *property(const Tag *block, const char *key) {
    EACH_TAG (child, block)
        if (!g_strcmp0(tag_attribute(child, "key"), key) && *child->text) return child->text;
    return NULL;
}

/* The StochasticPetriNet block of ProM and pm4py, as a density in GreatSPN's notation. */
static void read_stochastic_block(Reader *reader, const Tag *owner, const Tag *block, PetriNode *node) {
    static const char *const densities[][2] = {{"DETERMINISTIC", "I"}, {"UNIFORM", "Uniform"},
                                               {"NORMAL", "Normal"},   {"LOGNORMAL", "LogNormal"},
                                               {"GAMMA", "Gamma"},     {"WEIBULL", "Weibull"}};
    Arena *arena = reader->petri->arena;
    const char *type = property(block, "distributionType"), *parameters = property(block, "distributionParameters");
    if (!type || g_str_equal(type, "UNDEFINED")) return;
    node->timing = g_str_equal(type, "IMMEDIATE") ? TIMING_IMMEDIATE : TIMING_GENERAL;
    if (node->timing == TIMING_IMMEDIATE) {
        node->priority = property(block, "priority");
        node->weight = property(block, "weight");
        return;
    }
    if (g_str_equal(type, "EXPONENTIAL")) {
        node->timing = TIMING_EXPONENTIAL;
        node->delay = parameters;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(densities) && parameters; i++)
        if (g_str_equal(type, densities[i][0]))
            node->delay = g_strdelimit(arena_printf(arena, "%s[%s]", densities[i][1], parameters), ";", ',');
    if (!node->delay)
        refuse(reader, owner, block->line, arena_printf(arena, "a delay of type %s with these parameters", type));
    else if (g_str_equal(type, "UNIFORM") && g_ascii_strtod(parameters, NULL) != 0)
        petri_note(reader->petri, "UNIFORM parameters are read as lower and upper bound; pm4py saves start and width");
    if (property(block, "weight") && g_ascii_strtod(property(block, "weight"), NULL) != 1)
        petri_note(reader->petri, "timed transitions race, so their weights have no effect");
}

/* Our own block holds the timing that the one above cannot. */
static void read_own_block(const Tag *block, PetriNode *node) {
    const char *rate = property(block, "rate"), *density = property(block, "density");
    node->timing = rate ? TIMING_EXPONENTIAL : density ? TIMING_GENERAL : TIMING_IMMEDIATE;
    node->delay = rate ? rate : density;
    node->priority = property(block, "priority");
    node->weight = property(block, "weight");
}

static void read_woped_block(Reader *reader, const Tag *owner, const Tag *block) {
    const Tag *time = tag_child(block, "time"), *probability = tag_child(block, "probability");
    if (time && g_ascii_strtod(time->text, NULL) != 0) refuse(reader, owner, time->line, "a WoPeD service time");
    double chance = probability ? g_ascii_strtod(probability->text, NULL) : 0;
    if (probability && chance != 0 && chance != 1)
        refuse(reader, owner, probability->line, "a WoPeD branching probability");
    if (tag_child(block, "trigger"))
        petri_note(reader->petri, "WoPeD's triggers and resources do not hold back a transition here");
}

static void read_tool_blocks(Reader *reader, const Tag *owner, PetriNode *node) {
    EACH_TAG (block, owner) {
        if (!tag_is(block, "toolspecific")) continue;
        const char *tool = tag_attribute(block, "tool"), *definition = tag_attribute(block, "rateDefinition");
        if (!g_strcmp0(tool, "WoPeD")) read_woped_block(reader, owner, block);
        if (!node) continue;
        if (!g_strcmp0(tool, "StochasticPetriNet")) read_stochastic_block(reader, owner, block, node);
        if (!g_strcmp0(tool, "Lanfold")) read_own_block(block, node);
        if (definition)
            *(node->timing == TIMING_IMMEDIATE ? &node->weight : &node->delay) =
                arena_printf(reader->petri->arena, "`%s`", definition);
    }
}

static void read_transition(Reader *reader, const Tag *tag, PetriNode *node) {
    CHECK_PARTS(reader, tag, "rate", "timed", "infiniteServer", "priority", "orientation", "readVariable",
                "writeVariable");
    const char *rate = label(reader, tag, "rate"), *timed = label(reader, tag, "timed");
    if (timed ? !is_true(timed) : reader->petri->dialect == DIALECT_PIPE) {
        node->timing = TIMING_IMMEDIATE;
        node->weight = rate;
        node->priority = label(reader, tag, "priority");
    } else {
        node->delay = rate;
        node->servers = is_true(label(reader, tag, "infiniteServer")) ? "Infinite" : NULL;
    }
    read_tool_blocks(reader, tag, node);
}

static void read_node(Reader *reader, const Tag *tag) {
    const char *id = tag_attribute(tag, "id");
    bool is_place = tag_is(tag, "place"), subprocesses = g_hash_table_size(reader->expanded);
    /* A WoPeD page repeats the places around the transition that it stands in for. */
    if (subprocesses && id && g_hash_table_contains(is_place ? reader->petri->ids : reader->expanded, id)) return;
    PetriNode *node = petri_add_node(reader->petri, is_place, id, tag->line);
    node->name = label_text(tag_child(tag, "name"));
    if (!is_place) {
        read_transition(reader, tag, node);
        return;
    }
    CHECK_PARTS(reader, tag, "initialMarking", "capacity", "finalMarking");
    node->marking = count_label(reader, tag, "initialMarking");
    node->capacity = count_label(reader, tag, "capacity");
}

static void read_arc(Reader *reader, const Tag *tag) {
    CHECK_PARTS(reader, tag, "inscription", "type", "arctype", "arcpath");
    const char *source = tag_attribute(tag, "source"), *target = tag_attribute(tag, "target");
    if (source && target && g_hash_table_size(reader->expanded) &&
        (g_hash_table_contains(reader->expanded, source) || g_hash_table_contains(reader->expanded, target)))
        return;
    const char *type = tag_attribute(tag, "type");
    if (!type) type = label_text(tag_child(tag, tag_child(tag, "type") ? "type" : "arctype"));
    PetriArc arc = {.count = count_label(reader, tag, "inscription"), .line = tag->line};
    if (!type || !g_ascii_strcasecmp(type, "normal")) arc.kind = ARC_INPUT;
    else if (!g_ascii_strncasecmp(type, "inhibit", strlen("inhibit"))) arc.kind = ARC_INHIBITOR;
    else if (IS_ONE_OF(type, "read", "test")) arc.kind = ARC_READ;
    else if (g_str_equal(type, "reset")) arc.kind = ARC_RESET;
    else refuse(reader, tag, tag->line, arena_printf(reader->petri->arena, "the type `%s`", type));
    /* Storm, whose files look like PIPE's, writes "inhibition" and does mean the weight. */
    if (reader->petri->dialect == DIALECT_PIPE && !g_strcmp0(type, "inhibitor")) {
        if (arc.count && !IS_ONE_OF(arc.count, "0", "1"))
            petri_note(reader->petri, "as in PIPE 5, an inhibitor arc needs an empty place whatever its inscription");
        arc.count = NULL;
    }
    read_tool_blocks(reader, tag, NULL);
    petri_add_arc(reader->petri, source, target, arc);
}

static bool has_value_label(const Tag *node) {
    EACH_TAG (child, node)
        if (!tag_is(child, "toolspecific") && tag_child(child, "value")) return true;
    return false;
}

static void gather(Reader *reader, const Tag *holder) {
    PetriNet *petri = reader->petri;
    EACH_TAG (tag, holder) {
        const char *id = tag_attribute(tag, "id");
        if (tag_is(tag, "arc")) PUSH(petri->arena, reader->arcs, tag);
        else if (tag_is(tag, "place") || tag_is(tag, "transition")) {
            PUSH(petri->arena, reader->nodes, tag);
            if (has_value_label(tag)) petri->dialect = DIALECT_PIPE;
        } else if (IS_ONE_OF(tag->name, "page", "net")) {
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
        else if (!IS_ONE_OF(tag->name, "name", "toolspecific", "description", "labels", "token", "tokenclass",
                            "stategroup", "finalmarkings", "variables"))
            refuse_tag(reader, holder, tag);
    }
}

/* A reference becomes another id of the node that its chain ends at. */
static void resolve_reference(Reader *reader, const Tag *reference) {
    PetriNet *petri = reader->petri;
    PetriNode *node = NULL;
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
    Reader reader = {
        .petri = petri, .reference_ids = arena_name_table(petri->arena), .expanded = arena_name_table(petri->arena)};
    petri->name = net_name(net);
    petri->line = net->line;
    EACH_TAG (tag, net)
        petri->untimed |= !g_strcmp0(tag_attribute(tag, "tool"), "Lanfold") && tag_child(tag, "untimed");
    gather(&reader, net);
    if (g_hash_table_size(reader.expanded)) petri_note(petri, "each subprocess is replaced by its page");
    EACH (node, reader.nodes)
        if (petri_may_go_on(petri, node->line)) read_node(&reader, node);
    EACH (reference, reader.references)
        if (!*petri->error) resolve_reference(&reader, reference);
    EACH (arc, reader.arcs)
        if (petri_may_go_on(petri, arc->line)) read_arc(&reader, arc);
}
