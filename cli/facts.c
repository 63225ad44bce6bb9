/* The further parts of `analyze`: structure and invariants. */
#include "cli/commands.h"

#include <inttypes.h>

enum { NAMES_SHOWN = 8, GROUPS_SHOWN = 5 };

static json_t *groups_json(LanGroups groups, bool named) {
    json_t *all = named ? json_object() : json_array();
    for (size_t i = 0; i < groups.count; i++)
        if (named) json_object_set_new(all, groups.items[i].name, json_names(groups.items[i].members));
        else json_array_append_new(all, json_names(groups.items[i].members));
    return all;
}

static json_t *shares_json(LanShares shares) {
    json_t *object = json_object();
    for (size_t i = 0; i < shares.count; i++)
        json_object_set_new(object, shares.items[i].name, json_figure(shares.items[i].value));
    return object;
}

static void print_groups(const char *title, LanGroups groups, size_t most) {
    printf("\n%s (%zu)\n", title, groups.count);
    for (size_t i = 0; i < MIN(groups.count, most); i++) {
        const LanGroup *group = &groups.items[i];
        g_autofree char *label = g_strdup_printf("  %s%s%zu", group->name ? group->name : "", group->name ? " on " : "",
                                                 group->members.count);
        print_names(label, group->members, NAMES_SHOWN);
    }
}

static void print_shares(const char *title, LanShares shares, const char *remark_on_first) {
    if (!shares.count) return;
    printf("\n%s\n", title);
    Table table = table_new("llrl");
    for (size_t i = 0; i < shares.count; i++) {
        table_heading(&table, "", shares.items[i].name, NULL);
        table_number(&table, shares.items[i].value, 4);
        table_cell(&table, "%s", i ? "" : remark_on_first);
    }
    table_print(&table, stdout);
}

void show_structure(Call *call, const LanNet *net, const LanWeights *weights, json_t *report) {
    LanStructure *found = call->error ? NULL : lan_structure(net, weights, &call->error);
    if (found && report)
        json_object_update_new(
            report,
            json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:s?}", "components", groups_json(found->components, false),
                      "loops", groups_json(found->loops, false), "depends_on", groups_json(found->channels, true),
                      "largest_elements", shares_json(found->elements), "largest_parts", shares_json(found->parts),
                      "loads", shares_json(found->loads), "closed", found->closed, "bottleneck",
                      found->loads.count ? found->loads.items[0].name : NULL));
    else if (found) {
        print_groups("Components", found->components, GROUPS_SHOWN);
        print_groups("Feedback loops", found->loops, GROUPS_SHOWN);
        print_groups("What each channel depends on", found->channels, SIZE_MAX);
        print_shares("Elements with the largest shares of S", found->elements, "");
        print_shares("Parts with the largest shares of S", found->parts, "");
        print_shares(found->closed ? "Loads, relative to the largest" : "Offered loads", found->loads,
                     "the bottleneck");
    }
    lan_structure_free(found);
}

static json_t *flows_json(LanFlows flows) {
    json_t *list = flows.complete ? json_array() : json_null();
    for (size_t i = 0; i < flows.count; i++) {
        json_t *object = json_object();
        for (size_t j = 0; j < flows.items[i].count; j++)
            json_object_set_new(object, flows.items[i].terms[j].name, json_integer(flows.items[i].terms[j].value));
        json_array_append_new(list, object);
    }
    return list;
}

static void print_flows(const char *title, LanFlows flows, bool has_total) {
    if (flows.complete) printf("\n%s (%zu)\n", title, flows.count);
    else printf("\n%s: too many to find within the budget\n", title);
    for (size_t i = 0; i < flows.count; i++) {
        for (size_t j = 0; j < flows.items[i].count; j++) {
            LanTerm term = flows.items[i].terms[j];
            fputs(j ? (term.value < 0 ? " - " : " + ") : term.value < 0 ? "  -" : "  ", stdout);
            if (imaxabs(term.value) != 1) printf("%jd*", imaxabs(term.value));
            fputs(term.name, stdout);
        }
        if (has_total) printf(" = %" PRId64, flows.items[i].total);
        putchar('\n');
    }
}

static void print_invariants(const LanInvariants *found, bool semiflows) {
    print_flows("Place flows: sums of tokens that never change", found->place_flows, true);
    print_flows("Transition flows: firings that change nothing together", found->transition_flows, false);
    if (semiflows)
        print_flows("Minimal place semiflows", found->place_semiflows, true),
            print_flows("Minimal transition semiflows", found->transition_semiflows, false);
    puts("\nBounds");
    Table table = table_new("llr");
    for (size_t i = 0; i < found->bound_count; i++) {
        table_heading(&table, "", found->bounds[i].name, NULL);
        if (found->bounds[i].value < 0) table_cell(&table, "none found");
        else table_cell(&table, "%" PRId64, found->bounds[i].value);
    }
    table_print(&table, stdout);
    print_names("\nImplicit positions", found->implicit, SIZE_MAX);
    print_names("Never marked", found->never_marked, SIZE_MAX);
    print_names("Never enabled", found->never_enabled, SIZE_MAX);
}

static void add_invariants(const LanInvariants *found, bool semiflows, json_t *report) {
    json_t *bounds = json_object();
    for (size_t i = 0; i < found->bound_count; i++)
        json_object_set_new(bounds, found->bounds[i].name,
                            found->bounds[i].value < 0 ? json_null() : json_integer(found->bounds[i].value));
    json_object_update_new(
        report,
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "place_flows", flows_json(found->place_flows), "transition_flows",
                  flows_json(found->transition_flows), "bounds", bounds, "implicit", json_names(found->implicit),
                  "never_marked", json_names(found->never_marked), "never_enabled", json_names(found->never_enabled)));
    if (semiflows)
        json_object_update_new(report, json_pack("{s:o, s:o}", "place_semiflows", flows_json(found->place_semiflows),
                                                 "transition_semiflows", flows_json(found->transition_semiflows)));
}

void show_invariants(Call *call, const LanNet *net, json_t *report) {
    LanInvariantOptions options = {.semiflows = has_option(call, OPTION_SEMIFLOWS)};
    LanInvariants *found = call->error ? NULL : lan_invariants(net, &options, &call->error);
    if (found && report) add_invariants(found, options.semiflows, report);
    else if (found) print_invariants(found, options.semiflows);
    if (found && !found->complete)
        note(call, "the linear programs ran out of budget; what is listed holds, but more may");
    lan_invariants_free(found);
}
