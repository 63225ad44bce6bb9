/* GreatSPN's project files. */
#include "model/formats/petri/petri.h"

static const char *given(const Tag *tag, const char *name) {
    const char *value = tag_attribute(tag, name);
    return value && *value ? value : nullptr;
}

static const char *given_or(const Tag *tag, const char *name, const char *absent) {
    return given(tag, name) ? given(tag, name) : absent;
}

static const char *page_name(const Tag *page) { return given_or(page, "name", "net"); }

static void refuse(PetriNet *petri, const Tag *tag, const char *what, const char *advice) {
    fail(petri->error, petri_line(petri, tag->line), "<%s> `%s` is %s, which Lanfold cannot represent%s", tag->name,
         given_or(tag, "name", ""), what, advice);
}

static void read_place(PetriNet *petri, const Tag *tag) {
    if (given(tag, "domain"))
        fail(petri->error, petri_line(petri, tag->line),
             "this is a coloured net, which Lanfold cannot represent: place `%s` has a colour domain\n"
             "unfold the net in GreatSPN first",
             given_or(tag, "name", ""));
    if (!g_str_equal(given_or(tag, "type", "DISCRETE"), "DISCRETE")) refuse(petri, tag, "a fluid place", "");
    petri_add_node(petri, true, given(tag, "name"), tag->line)->marking = given(tag, "marking");
}

static void read_transition(PetriNet *petri, const Tag *tag) {
    PetriNode *node = petri_add_node(petri, false, given(tag, "name"), tag->line);
    const char *type = given_or(tag, "type", "missing");
    node->guard = given(tag, "guard");
    if (g_str_equal(type, "IMM")) {
        node->timing = TIMING_IMMEDIATE;
        node->priority = given_or(tag, "priority", "1");
        node->weight = given(tag, "weight");
        return;
    }
    node->delay = given_or(tag, "delay", "1.0");
    if (g_str_equal(type, "EXP")) node->servers = given_or(tag, "nservers", "Infinite");
    else if (g_str_equal(type, "GEN")) node->timing = TIMING_GENERAL;
    else
        refuse(petri, tag, arena_join(petri->arena, "of type ", type),
               "\nthe types that are read are EXP, IMM and GEN");
}

/* The single value that a page of measures gives to a template. */
static const char *measured_binding(const Tag *root, const Tag *page, const char *name) {
    EACH_TAG (measures, root) {
        const Tag *assignments = tag_child(measures, "assignments");
        if (!assignments || g_strcmp0(given(measures, "gspn-name"), page_name(page))) continue;
        EACH_TAG (assignment, assignments)
            if (!g_strcmp0(given(assignment, "varname"), name) && given(assignment, "single-val"))
                return given(assignment, "single-val");
    }
    return nullptr;
}

static void read_constant(PetriNet *petri, const Tag *tag, const Tag *root, const Tag *page) {
    bool template = tag_is(tag, "template");
    const char *name = given(tag, "name"), *type = given_or(tag, template ? "type" : "consttype", "");
    const char *formula =
        template ? given_or(tag, "last-binding", measured_binding(root, page, name)) : given(tag, "value");
    if (given(tag, "domain")) return; /* only a coloured place can use it */
    petri_add_constant(petri, (PetriConstant){.name = name,
                                              .formula = formula,
                                              .type = g_str_equal(type, "INTEGER") ? TYPE_INT : TYPE_REAL,
                                              .line = tag->line});
}

static const char *const arc_kinds[] = {[ARC_INPUT] = "INPUT", [ARC_OUTPUT] = "OUTPUT", [ARC_INHIBITOR] = "INHIBITOR"};

/* Older versions spell `kind` as `type` and `mult` as `multiplicity`. */
static void read_arc(PetriNet *petri, const Tag *tag) {
    const char *kind = given_or(tag, "kind", given_or(tag, "type", "missing"));
    PetriArc arc = {.count = given_or(tag, "mult", given(tag, "multiplicity")), .line = tag->line};
    while (arc.kind < G_N_ELEMENTS(arc_kinds) && !g_str_equal(kind, arc_kinds[arc.kind])) arc.kind++;
    if (arc.kind == G_N_ELEMENTS(arc_kinds)) refuse(petri, tag, arena_join(petri->arena, "of kind ", kind), "");
    else petri_add_arc(petri, given(tag, "tail"), given(tag, "head"), arc);
}

void read_pnpro(PetriNet *petri, const Tag *root) {
    const Tag *page = petri_pick_net(petri, root, "gspn", page_name), *nodes = tag_child(page, "nodes");
    if (!page) return;
    petri->dialect = DIALECT_GREATSPN;
    petri->name = page_name(page);
    petri->line = page->line;
    for (const Tag *tag = nodes ? nodes->child : nullptr; tag && petri_may_go_on(petri, tag->line); tag = tag->next) {
        if (tag_is(tag, "place")) read_place(petri, tag);
        else if (tag_is(tag, "transition")) read_transition(petri, tag);
        else if (tag_is(tag, "constant") || tag_is(tag, "template")) read_constant(petri, tag, root, page);
        else if (!tag_is(tag, "text-box") && !g_str_has_prefix(tag->name, "color"))
            petri_note(petri, "<%s> is passed over", tag->name);
    }
    const Tag *edges = tag_child(page, "edges");
    for (const Tag *tag = edges ? edges->child : nullptr; tag && petri_may_go_on(petri, tag->line); tag = tag->next)
        if (tag_is(tag, "arc") || given(tag, "tail")) read_arc(petri, tag);
}

static void write_optional(GString *out, const char *name, const char *value) {
    if (value) xml_append(out, " %s=\"%s\"", name, value);
}

static void write_node(const PetriNode *node, unsigned column, unsigned row, GString *out) {
    static const char *const types[] = {"EXP", "IMM", "GEN"};
    xml_append(out, "      <%s name=\"%s\" x=\"%u.0\" y=\"%u.0\"", node->is_place ? "place" : "transition", node->id,
               3 + 6 * column, 3 + 6 * row);
    write_optional(out, "marking", node->marking);
    write_optional(out, "type", node->is_place ? nullptr : types[node->timing]);
    write_optional(out, "delay", node->delay);
    write_optional(out, "nservers", !node->is_place && node->timing == TIMING_EXPONENTIAL ? "1" : nullptr);
    write_optional(out, "priority", node->priority);
    write_optional(out, "weight", node->weight);
    write_optional(out, "guard", node->guard);
    g_string_append(out, "/>\n");
}

void write_pnpro(const PetriNet *petri, GString *out) {
    xml_append(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<project name=\"%s\" version=\"121\">\n"
               "  <gspn name=\"%s\">\n    <nodes>\n",
               petri->name, petri->name);
    unsigned columns = (unsigned)sqrt(petri->nodes.count) + 1;
    for (unsigned i = 0; i < petri->nodes.count; i++) write_node(petri->nodes.items[i], i % columns, i / columns, out);
    g_string_append(out, "    </nodes>\n    <edges>\n");
    EACH (node, petri->nodes) {
        EACH (arc, node->arcs) {
            bool leaves = arc.kind == ARC_OUTPUT;
            xml_append(out, "      <arc tail=\"%s\" head=\"%s\" kind=\"%s\"", leaves ? node->id : arc.place->id,
                       leaves ? arc.place->id : node->id, arc_kinds[arc.kind]);
            write_optional(out, "mult", arc.count);
            g_string_append(out, "/>\n");
        }
    }
    g_string_append(out, "    </edges>\n  </gspn>\n</project>\n");
}
