/* TAPAAL's own files, which keep in attributes what PNML keeps in labels. Its tokens have ages, which matter only where
 * an interval, an invariant or urgency reads them. */
#include "model/formats/petri/pnml.h"

#include <string.h>

#define TIMED "a TAPAAL net with time intervals"

bool shows_tapaal(const Tag *tag) {
    return tag_is(tag, "place") && tag_attribute(tag, "initialMarking") && tag_attribute(tag, "invariant");
}

void read_tapaal_file(Reader *reader, const Tag *root) {
    PetriNet *petri = reader->petri;
    const Tag *feature = tag_child(root, "feature");
    if (is_true(tag_attribute(feature, "isColored")))
        refuse_kind(reader, "a coloured net", feature, feature->line, "the attribute `isColored`");
    if (is_true(tag_attribute(feature, "isStochastic")))
        refuse_timing(reader, "a stochastic TAPAAL net", feature, feature->line, "the attribute `isStochastic`");

    unsigned components = 0;
    EACH_TAG (tag, root) {
        components += tag_is(tag, "net");
        if (tag_is(tag, "constant"))
            petri_add_constant(petri, (PetriConstant){.name = tag_attribute(tag, "name"),
                                                      .formula = tag_attribute(tag, "value"),
                                                      .type = TYPE_INT,
                                                      .line = tag->line});
    }
    bool shares = tag_child(root, "shared-place") || tag_child(root, "shared-transition");
    if (components > 1 && shares)
        fail(petri->error, petri_line(petri, root->line),
             "this is a TAPAAL net of components that share nodes, which Lanfold cannot represent\n"
             "export it from TAPAAL as PNML, which joins them");
}

/* Whether the text, without its blanks, is missing or starts with `unbounded`. */
static bool is_unbounded(const char *text, const char *unbounded) {
    for (; text && *unbounded; text++)
        if (*text != ' ' && *text != *unbounded++) return false;
    return true;
}

/* Newer versions give the one colour `dot` to every place of a plain net. */
static void check_colours(Reader *reader, const Tag *tag) {
    const char *sort = label_text(tag_child(tag, "type"));
    if (sort && !g_str_equal(sort, "dot")) refuse_kind(reader, "a coloured net", tag, tag->line, "<type>");
}

void read_tapaal_node(Reader *reader, const Tag *tag, PetriNode *node) {
    const char *name = tag_attribute(tag, "name");
    if (name && *name) node->name = name;
    if (node->is_place) {
        node->marking = tag_attribute(tag, "initialMarking");
        check_colours(reader, tag);
    }

    if (!is_unbounded(tag_attribute(tag, "invariant"), "<inf"))
        refuse_timing(reader, TIMED, tag, tag->line, "an invariant");
    if (is_true(tag_attribute(tag, "urgent"))) refuse_timing(reader, TIMED, tag, tag->line, "urgency");
}

PetriArc read_tapaal_arc(Reader *reader, const Tag *tag) {
    const char *type = tag_attribute(tag, "type"), *inscription = tag_attribute(tag, "inscription");
    PetriArc arc = {.kind = ARC_INPUT, .count = tag_attribute(tag, "weight"), .line = tag->line};
    if (type && IS_ONE_OF(type, "tapnInhibitor", "inhibitor")) arc.kind = ARC_INHIBITOR;
    else if (type && !IS_ONE_OF(type, "normal", "timed", "transport"))
        refuse_part(reader, tag, tag->line, arena_printf(reader->petri->arena, "the type `%s`", type));

    bool is_interval = inscription && strchr(inscription, ',');
    if (is_interval && !is_unbounded(inscription, "[0,inf)"))
        refuse_timing(reader, TIMED, tag, tag->line, arena_join(reader->petri->arena, "the interval ", inscription));
    if (!arc.count && !is_interval) arc.count = inscription;
    return arc;
}
