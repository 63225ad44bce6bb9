#include "cli/commands.h"

enum { KINDS = (unsigned)LAN_ELEMENT_KINDS + LAN_LINK_KINDS };

/* Elements and links as one list of kinds. */
static size_t count_of(const LanComplexity *complexity, unsigned kind) {
    return kind < LAN_ELEMENT_KINDS ? complexity->elements[kind] : complexity->links[kind - LAN_ELEMENT_KINDS];
}

static void start_kind(Table *table, unsigned kind) {
    table_row(table);
    if (kind < LAN_ELEMENT_KINDS) table_cell(table, "%s", lan_element_kind_name(kind));
    else table_cell(table, "%s link", lan_link_kind_name(kind - LAN_ELEMENT_KINDS));
}

void print_comparison(const LanComplexity *first, const LanComplexity *second, const char *first_name,
                      const char *second_name, FILE *file) {
    Table table = table_new("lr");
    table_heading(&table, "", first_name, second_name, nullptr);
    for (unsigned kind = 0; kind < KINDS; kind++) {
        if (!count_of(first, kind) && !count_of(second, kind)) continue;
        start_kind(&table, kind);
        table_cell(&table, "%zu", count_of(first, kind));
        table_cell(&table, "%zu", count_of(second, kind));
    }
    table_heading(&table, "S", nullptr);
    table_number(&table, first->complexity, 9);
    table_number(&table, second->complexity, 9);
    if (first->complexity > 0 && first->complexity != second->complexity)
        table_cell(&table, "%+.1f%%", 100 * (second->complexity / first->complexity - 1));
    table_print(&table, file);
}

static void print_breakdown(const LanNet *net, const LanComplexity *complexity, const LanWeights *weights) {
    Table table = table_new("lr");
    table_heading(&table, lan_net_name(net), "count", "weight", "total", nullptr);
    for (unsigned kind = 0; kind < KINDS; kind++) {
        double weight = kind < LAN_ELEMENT_KINDS ? weights->elements[kind] : weights->links[kind - LAN_ELEMENT_KINDS];
        start_kind(&table, kind);
        table_cell(&table, "%zu", count_of(complexity, kind));
        table_number(&table, weight, 9);
        table_number(&table, weight * (double)count_of(complexity, kind), 9);
    }
    table_heading(&table, "S", "", "", nullptr);
    table_number(&table, complexity->complexity, 9);
    table_print(&table, stdout);
}

static ExitCode analyze_two(Call *call, const LanWeights *weights) {
    static const Option single[] = {OPTION_GRAPH, OPTION_STRUCTURE, OPTION_INVARIANTS, OPTION_SEMIFLOWS};
    for (size_t i = 0; i < G_N_ELEMENTS(single); i++)
        if (has_option(call, single[i]))
            return refuse(call,
                          "with two nets, `analyze` compares only their complexities\nanalyse each alone for the rest");
    g_autoptr(LanNet) first = nullptr, second = nullptr;
    LanComplexity a, b;
    if (!read_two_models(call, &first, &second) || !lan_complexity(first, weights, &a, &call->error) ||
        !lan_complexity(second, weights, &b, &call->error))
        return EXIT_ERROR;
    if (has_option(call, OPTION_JSON)) print_json(lan_comparison_json(&a, &b));
    else print_comparison(&a, &b, operand(call, 0), operand(call, 1), stdout);
    return EXIT_DONE;
}

/* Tables are printed as they are found, since the invariants may take long. */
static void show_analysis(Call *call, const LanNet *net, const LanComplexity *complexity, const LanWeights *weights) {
    bool as_json = has_option(call, OPTION_JSON);
    if (!as_json) print_breakdown(net, complexity, weights);

    LanStructure *structure = has_option(call, OPTION_STRUCTURE) ? lan_structure(net, weights, &call->error) : nullptr;
    if (structure && !as_json) print_structure(structure);

    LanInvariantOptions asked = {.semiflows = has_option(call, OPTION_SEMIFLOWS)};
    bool wants_invariants = has_option(call, OPTION_INVARIANTS) || asked.semiflows;
    LanInvariants *invariants = wants_invariants && !call->error ? lan_invariants(net, &asked, &call->error) : nullptr;
    if (invariants && !as_json) print_invariants(invariants, asked.semiflows);
    if (invariants && !invariants->complete)
        note(call, "the linear programs ran out of budget; what is listed holds, but more may");

    if (as_json && !call->error) print_json(lan_analysis_json(complexity, structure, invariants, &asked));
    lan_structure_free(structure);
    lan_invariants_free(invariants);
}

static ExitCode analyze(Call *call) {
    LanWeights weights = lan_default_weights();
    if (has_option(call, OPTION_WEIGHTS)) lan_weights_read(option_text(call, OPTION_WEIGHTS), &weights, &call->error);
    if (call->operands->len == 2) return analyze_two(call, &weights);
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    LanComplexity complexity;
    const char *graph = option_text(call, OPTION_GRAPH);
    if (!net || !lan_complexity(net, &weights, &complexity, &call->error) ||
        (graph && !lan_graph_write(net, graph, &call->error)))
        return EXIT_ERROR;

    if (g_strcmp0(graph, "-") != 0) show_analysis(call, net, &complexity, &weights);
    return EXIT_DONE;
}

const Command analyze_command = {
    "analyze",
    "MODEL [OTHER]",
    "Measures the complexity S, and finds structure and invariants",
    "lanfold analyze examples/line.lan --structure --invariants",
    1,
    2,
    analyze,
    {OPTION_STRUCTURE, OPTION_INVARIANTS, OPTION_SEMIFLOWS, OPTION_WEIGHTS, OPTION_GRAPH, READING_OPTIONS}};
