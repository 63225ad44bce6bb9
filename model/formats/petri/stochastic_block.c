/* The StochasticPetriNet block, which ProM and pm4py both save, with different meanings:
 *
 *                 ProM             pm4py
 *   EXPONENTIAL   mean             rate
 *   UNIFORM       least;greatest   least;width
 *   LOGNORMAL     mu;sigma         sigma;shift;exp(mu)
 *   GAMMA         shape;scale      shape;shift;scale
 *
 * Both draw a negative delay again. */
#include "model/formats/petri/pnml.h"

#include <string.h>

enum { MOST_PARAMETERS = 3 };

typedef struct {
    const char *type;
    double values[MOST_PARAMETERS];
    unsigned count; /* 0 if they are not a few numbers */
} Law;

static Law read_law(const Tag *block) {
    Law law = {.type = block_property(block, "distributionType")};
    const char *parameters = block_property(block, "distributionParameters");
    g_auto(GStrv) parts = g_strsplit(parameters ? parameters : "", ";", MOST_PARAMETERS + 1);
    for (char **part = parts; *part && (*g_strstrip(*part) || part[1]); part++) {
        char *end = nullptr;
        double value = g_ascii_strtod(*part, &end);
        if (*end || end == *part || !isfinite(value) || law.count == MOST_PARAMETERS) return (Law){.type = law.type};
        law.values[law.count++] = value;
    }
    return law;
}

static bool is_type(const Law *law, const char *type) { return law->type && !g_ascii_strcasecmp(law->type, type); }

static bool is_law(const Law *law, const char *type, unsigned count) {
    return law->count == count && is_type(law, type);
}

/* The only one of the two that can have saved this block. */
static Miner miner_of_block(const Tag *block) {
    Law law = read_law(block);
    bool skewed = is_type(&law, "LOGNORMAL") || is_type(&law, "GAMMA");
    if (block_property(block, "trainingData") || (skewed && law.count == 2)) return MINER_PROM;
    bool has_width = is_law(&law, "UNIFORM", 2) && law.values[1] < law.values[0];
    return has_width || (skewed && law.count == 3) ? MINER_PM4PY : MINER_UNKNOWN;
}

static Miner proven_miner(const Reader *reader, const Tag *root, const Tag *net) {
    if (tool_block(net, STOCHASTIC_TOOL)) return MINER_PROM;
    bool shown[] = {[MINER_PROM] = tag_child(root, "module"), [MINER_PM4PY] = false};
    EACH (node, reader->nodes) {
        const Tag *block = tool_block(node, STOCHASTIC_TOOL);
        if (block) shown[miner_of_block(block)] = true;
    }
    if (shown[MINER_PROM] == shown[MINER_PM4PY]) return MINER_UNKNOWN;
    return shown[MINER_PROM] ? MINER_PROM : MINER_PM4PY;
}

/* pm4py always saves the core model's type. Lanfold's older exports, known by their ids, hold rates as it does. */
static bool has_frame_of_pm4py(const Tag *net) {
    const char *type = tag_attribute(net, "type");
    bool is_older_export = !g_strcmp0(tag_attribute(net, "id"), "net-1") &&
                           !g_strcmp0(tag_attribute(tag_child(net, "page"), "id"), "page-1");
    return is_older_export || (type && g_str_has_suffix(type, "/pnmlcoremodel"));
}

static void read_policy(Reader *reader, const Tag *net) {
    static const char *const names[] = {[POLICY_ENABLING] = "race (enabling memory)",
                                        [POLICY_AGE] = "race (age memory)",
                                        [POLICY_RESAMPLING] = "race (resampling)",
                                        [POLICY_PRESELECTION] = "global preselection"};
    const Tag *block = tool_block(net, STOCHASTIC_TOOL);
    const char *name = block_property(block, "executionPolicy");
    if (!name) return;
    for (Policy policy = POLICY_ENABLING; policy <= POLICY_PRESELECTION; policy++) {
        if (g_ascii_strcasecmp(name, names[policy])) continue;
        reader->petri->policy = policy;
        return;
    }
    petri_lose_timing(reader->petri, block->line, "unknown execution policy `%s`", name);
}

void identify_miner(Reader *reader, const Tag *root, const Tag *net) {
    const char *dialect = reader->petri->options->dialect;
    Miner named = MINER_UNKNOWN;
    if (dialect) named = g_str_equal(dialect, "prom") ? MINER_PROM : MINER_PM4PY;

    EACH (node, reader->nodes)
        if (block_property(tool_block(node, STOCHASTIC_TOOL), "distributionType")) reader->has_laws = true;

    reader->miner = proven_miner(reader, root, net);
    if (reader->miner && named && named != reader->miner)
        petri_note(reader->petri, "the file shows that %s saved it, so the option `dialect` has no effect",
                   reader->miner == MINER_PROM ? "ProM" : "pm4py");
    if (!reader->miner) reader->miner = named;
    reader->miner_in_doubt = !reader->miner && has_frame_of_pm4py(net);
    if (reader->miner_in_doubt) reader->miner = MINER_PM4PY;
    read_policy(reader, net);
}

/* For a block that the two read differently. */
static bool is_of_prom(Reader *reader, const Tag *block, const PetriNode *node, const char *readings) {
    if (!reader->miner)
        petri_lose_timing(reader->petri, block->line,
                          "the file does not show whether ProM or pm4py saved it, and the delay of `%s` is %s\n"
                          "say which with the option `dialect = prom` or the option `dialect = pm4py`",
                          node->id, readings);

    /* pm4py does not save this key, but ProM would have saved a block for the net as well. */
    EACH_TAG (child, block)
        if (reader->miner_in_doubt && !g_strcmp0(tag_attribute(child, "key"), "trainingData"))
            petri_note(reader->petri,
                       "read as pm4py's, since it lacks ProM's block for the net; the option `dialect = prom` reads "
                       "it as ProM's");
    return reader->miner == MINER_PROM;
}

static const char *read_rate(Reader *reader, const Tag *block, const PetriNode *node, double value) {
    bool is_mean = value != 1 && is_of_prom(reader, block, node, "given by its mean to ProM and by its rate to pm4py");
    double rate = is_mean ? 1 / value : value;
    return rate >= 0 && isfinite(rate) ? arena_join(reader->petri->arena, "", real_numeral(rate).text) : nullptr;
}

static const char *density(Reader *reader, const char *shape, const double *values, unsigned count) {
    g_autoptr(GString) text = g_string_new(shape);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "%c%s", i ? ',' : '[', real_numeral(values[i]).text);
    return arena_join(reader->petri->arena, text->str, "]");
}

static const char *read_uniform(Reader *reader, const Tag *block, const PetriNode *node, const Law *law) {
    double least = law->values[0], greatest = law->values[1];
    if (least != 0 && !is_of_prom(reader, block, node, "given by its bounds to ProM and by its width to pm4py"))
        greatest += least;
    least = fmax(least, 0);
    return least <= greatest ? density(reader, "Uniform", (double[]){least, greatest}, 2) : nullptr;
}

/* In the notation of density.c; null if that has none. */
static const char *read_general(Reader *reader, const Tag *block, const PetriNode *node, const Law *law) {
    const double *values = law->values;
    if (is_law(law, "DETERMINISTIC", 1)) return density(reader, "I", values, 1);
    if (is_law(law, "UNIFORM", 2)) return read_uniform(reader, block, node, law);
    if (is_law(law, "NORMAL", 2)) return density(reader, "Normal", values, 2);
    if (is_law(law, "WEIBULL", 2)) return density(reader, "Weibull", values, 2);
    if (is_law(law, "LOGNORMAL", 2)) return density(reader, "LogNormal", values, 2);
    if (is_law(law, "GAMMA", 2)) return density(reader, "Gamma", values, 2);
    if (is_law(law, "LOGNORMAL", 3) && values[2] > 0)
        return density(reader, "LogNormal", (double[]){log(values[2]), values[0], values[1]}, 3);
    if (is_law(law, "GAMMA", 3)) return density(reader, "Gamma", (double[]){values[0], values[2], values[1]}, 3);
    return nullptr;
}

void read_stochastic_block(Reader *reader, const Tag *block, PetriNode *node) {
    PetriNet *petri = reader->petri;
    Law law = read_law(block);
    if (!law.type || is_type(&law, "UNDEFINED")) return;
    node->weight = block_property(block, "weight");
    if (is_type(&law, "IMMEDIATE")) {
        node->timing = TIMING_IMMEDIATE;
        node->priority = block_property(block, "priority");
        return;
    }

    bool exponential = is_law(&law, "EXPONENTIAL", 1);
    node->delay = exponential ? read_rate(reader, block, node, law.values[0]) : read_general(reader, block, node, &law);
    node->timing = exponential || !node->delay ? TIMING_EXPONENTIAL : TIMING_GENERAL;
    if (!node->delay)
        petri_lose_timing(petri, block->line, "Lanfold cannot represent the %s delay of transition `%s`", law.type,
                          node->id);

    bool weighted = node->weight && g_ascii_strtod(node->weight, nullptr) != 1;
    if (weighted && petri->policy != POLICY_PRESELECTION && !petri->options->ignores_timing)
        petri_note(petri, "timed transitions race, so their weights have no effect");
}
