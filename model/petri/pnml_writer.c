/* PNML place/transition nets. Timing goes into tool-specific blocks, which other tools may pass over. */
#include "model/petri/petri.h"

static bool is_number(const char *formula) {
    Value value;
    return !formula || value_parse(formula, TYPE_REAL, DEFAULT_RESOLUTION, &value);
}

static void write_property(GString *out, const char *key, const char *value) {
    if (value) xml_append(out, "<property key=\"%s\">%s</property>", key, value);
}

static void write_timing(const PetriNode *node, GString *out) {
    if (node->timing == TIMING_EXPONENTIAL && g_str_equal(node->delay, "1.0")) return;
    if (node->timing != TIMING_GENERAL && is_number(node->delay) && is_number(node->weight)) {
        g_string_append(out, "<toolspecific tool=\"StochasticPetriNet\" version=\"0.2\">");
        write_property(out, "distributionType", node->timing == TIMING_IMMEDIATE ? "IMMEDIATE" : "EXPONENTIAL");
        write_property(out, "distributionParameters", node->delay);
    } else {
        g_string_append(out, "<toolspecific tool=\"Lanfold\" version=\"1\">");
        write_property(out, node->timing == TIMING_GENERAL ? "density" : "rate", node->delay);
    }
    write_property(out, "priority", node->priority);
    write_property(out, "weight", node->weight);
    g_string_append(out, "</toolspecific>");
}

static void write_node(const PetriNode *node, GString *out) {
    const char *kind = node->is_place ? "place" : "transition";
    xml_append(out, "      <%s id=\"%s\"><name><text>%s</text></name>", kind, node->id, node->name);
    if (node->marking) xml_append(out, "<initialMarking><text>%s</text></initialMarking>", node->marking);
    if (!node->is_place) write_timing(node, out);
    xml_append(out, "</%s>\n", kind);
}

/* The ids of nodes hold no `-`, so the other ids cannot clash with them. */
void write_pnml(const PetriNet *petri, GString *out) {
    xml_append(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<pnml xmlns=\"http://www.pnml.org/version-2009/grammar/pnml\">\n"
               "  <net id=\"net-1\" type=\"http://www.pnml.org/version-2009/grammar/ptnet\">\n"
               "    <name><text>%s</text></name>\n",
               petri->name);
    if (petri->untimed)
        g_string_append(out, "    <toolspecific tool=\"Lanfold\" version=\"1\"><untimed/></toolspecific>\n");
    g_string_append(out, "    <page id=\"page-1\">\n");
    EACH (node, petri->nodes) write_node(node, out);
    unsigned arcs = 0;
    EACH (node, petri->nodes) {
        EACH (arc, node->arcs) {
            bool leaves = arc.kind == ARC_OUTPUT;
            g_string_append_printf(out, "      <arc id=\"arc-%u\" source=\"%s\" target=\"%s\">", ++arcs,
                                   leaves ? node->id : arc.place->id, leaves ? arc.place->id : node->id);
            if (arc.count) xml_append(out, "<inscription><text>%s</text></inscription>", arc.count);
            g_string_append(out, arc.kind == ARC_INHIBITOR ? "<type value=\"inhibitor\"/></arc>\n" : "</arc>\n");
        }
    }
    g_string_append(out, "    </page>\n  </net>\n</pnml>\n");
}
