/* PNML place/transition nets, with their timing in the blocks that ProM and pm4py read. */
#include "model/formats/petri/pnml.h"

/* Parted by `;`. Null unless all are finite. */
static const char *join_numbers(Arena *arena, const double *numbers, size_t count) {
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i])) return nullptr;
        g_string_append_printf(text, "%s%s", i ? ";" : "", real_numeral(numbers[i]).text);
    }
    return arena_text(arena, text->str, text->len);
}

#define NUMBERS(arena, ...) join_numbers(arena, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static StochasticLaw fixed_law(Arena *arena, double delay) {
    const char *text = NUMBERS(arena, delay);
    return (StochasticLaw){"DETERMINISTIC", text, text};
}

static StochasticLaw gamma_law(Arena *arena, double shape, double scale) {
    return (StochasticLaw){"GAMMA", NUMBERS(arena, shape, scale), NUMBERS(arena, shape, 0, scale)};
}

/* The table in stochastic_block.c has the meanings. */
static StochasticLaw law_of_draw(Arena *arena, const Expression *draw, Resolution resolution) {
    double given[2] = {};
    for (uint32_t i = 0; i < draw->count; i++) {
        const Expression *operand = draw->operands[i];
        if (i == G_N_ELEMENTS(given) || !is_constant(operand)) return (StochasticLaw){};
        given[i] = value_as_real(operand->value, operand->type, resolution);
    }

    double a = given[0], b = given[1];
    switch (draw->op) {
    case OP_EXPONENTIAL:
        return a == 0 ? fixed_law(arena, 0) : (StochasticLaw){"EXPONENTIAL", NUMBERS(arena, a), NUMBERS(arena, 1 / a)};
    case OP_UNIFORM:
        if (a < 0 || b < a) return (StochasticLaw){};
        return a == b ? fixed_law(arena, a)
                      : (StochasticLaw){"UNIFORM", NUMBERS(arena, a, b), NUMBERS(arena, a, b - a)};
    case OP_LOGNORMAL: return (StochasticLaw){"LOGNORMAL", NUMBERS(arena, a, b), NUMBERS(arena, b, 0, exp(a))};
    case OP_GAMMA: return gamma_law(arena, a, b);
    case OP_ERLANG: return gamma_law(arena, a, b / a);
    default: return (StochasticLaw){};
    }
}

StochasticLaw stochastic_law(Arena *arena, const Element *transition, Resolution resolution) {
    const Expression *rate = transition->rate, *delay = transition->delay, *weight = transition->weight;
    StochasticLaw law = {};
    if (rate && is_constant(rate)) {
        double value = value_as_real(rate->value, rate->type, resolution);
        law = (StochasticLaw){"EXPONENTIAL", NUMBERS(arena, 1 / value), NUMBERS(arena, value)};
    } else if (delay && is_constant(delay))
        law = fixed_law(arena, value_as_real(delay->value, delay->type, resolution));
    else if (delay) law = law_of_draw(arena, delay, resolution);
    else if (!rate && (!weight || is_constant(weight))) law = (StochasticLaw){"IMMEDIATE", "", ""};
    return law.for_prom && law.for_pm4py ? law : (StochasticLaw){};
}

static void write_property(GString *out, const char *key, const char *value) {
    if (value && *value) xml_append(out, "<property key=\"%s\">%s</property>", key, value);
}

/* ProM drops a block without a priority, and fails on one without a weight. */
static void open_block(const PetriNode *node, const char *tool, const char *type, const char *parameters,
                       GString *out) {
    xml_append(out, "\n        <toolspecific tool=\"%s\" version=\"0.2\">", tool);
    write_property(out, "distributionType", type);
    write_property(out, "distributionParameters", parameters);
    write_property(out, "priority", node->priority ? node->priority : "0");
    write_property(out, "weight", node->weight ? node->weight : "1.0");
    write_property(out, "invisible", "false");
}

static void write_timing(const PetriNode *node, GString *out) {
    const StochasticLaw *law = &node->law;
    /* pm4py would fail on ProM's two parameters of these. It passes over a type in small letters, which ProM reads. */
    bool is_skewed = IS_ONE_OF(law->type, "GAMMA", "LOGNORMAL");
    g_autofree char *small = g_ascii_strdown(law->type, -1);
    open_block(node, STOCHASTIC_TOOL, is_skewed ? small : law->type, law->for_prom, out);
    g_string_append(out, "</toolspecific>");
    if (g_str_equal(law->for_prom, law->for_pm4py)) return;

    open_block(node, TWIN_TOOL, law->type, law->for_pm4py, out);
    write_property(out, node->timing == TIMING_GENERAL ? "density" : "rate", node->delay);
    g_string_append(out, "</toolspecific>");
}

static void write_stand_in(const PetriNode *node, GString *out) {
    g_string_append(out, "<toolspecific tool=\"" OWN_TOOL "\" version=\"1\">");
    write_property(out, "role", node->stand_in.role);
    write_property(out, "place", node->stand_in.bounded);
    g_string_append(out, "</toolspecific>");
}

static void write_node(const PetriNode *node, GString *out) {
    const char *kind = node->is_place ? "place" : "transition";
    xml_append(out, "      <%s id=\"%s\"><name><text>%s</text></name>", kind, node->id, node->name);
    if (node->marking) xml_append(out, "<initialMarking><text>%s</text></initialMarking>", node->marking);
    if (node->law.type) write_timing(node, out);
    if (node->stand_in.role) write_stand_in(node, out);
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
        g_string_append(out, "    <toolspecific tool=\"" OWN_TOOL "\" version=\"1\"><untimed/></toolspecific>\n");
    else
        g_string_append(out, "    <toolspecific tool=\"" STOCHASTIC_TOOL "\" version=\"0.2\">"
                             "<property key=\"executionPolicy\">race (enabling memory)</property></toolspecific>\n");
    g_string_append(out, "    <page id=\"page-1\">\n");
    EACH (node, petri->nodes) write_node(node, out);
    unsigned arcs = 0;
    EACH (node, petri->nodes) {
        EACH (arc, node->arcs) {
            bool leaves = arc.kind == ARC_OUTPUT;
            g_string_append_printf(out, "      <arc id=\"arc-%u\" source=\"%s\" target=\"%s\">", ++arcs,
                                   leaves ? node->id : arc.place->id, leaves ? arc.place->id : node->id);
            if (arc.count) xml_append(out, "<inscription><text>%s</text></inscription>", arc.count);
            /* The first is for ProM and pm4py, and the second for GreatSPN. */
            if (arc.kind == ARC_INHIBITOR)
                g_string_append(out, "<arctype><text>inhibitor</text></arctype><type value=\"inhibitor\"/>");
            g_string_append(out, "</arc>\n");
        }
    }
    g_string_append(out, "    </page>\n  </net>\n</pnml>\n");
}
