/* The further parts of `analyze`: structure and invariants. */
#include "cli/commands.h"

#include <inttypes.h>

enum { NAMES_SHOWN = 8, GROUPS_SHOWN = 5 };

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
        table_heading(&table, "", shares.items[i].name, nullptr);
        table_number(&table, shares.items[i].value, 4);
        table_cell(&table, "%s", i ? "" : remark_on_first);
    }
    table_print(&table, stdout);
}

void print_structure(const LanStructure *found) {
    print_groups("Components", found->components, GROUPS_SHOWN);
    print_groups("Feedback loops", found->loops, GROUPS_SHOWN);
    print_groups("What each channel depends on", found->channels, SIZE_MAX);
    print_shares("Elements with the largest shares of S", found->elements, "");
    print_shares("Parts with the largest shares of S", found->parts, "");
    print_shares(found->closed ? "Loads, relative to the largest" : "Offered loads", found->loads, "the bottleneck");
}

static void print_flows(const char *title, LanFlows flows, bool has_total) {
    if (flows.complete) printf("\n%s (%zu)\n", title, flows.count);
    else printf("\n%s: too many to find within the budget\n", title);
    for (size_t i = 0; i < flows.count; i++) {
        for (size_t j = 0; j < flows.items[i].count; j++) {
            LanTerm term = flows.items[i].terms[j];
            if (j) fputs(term.value < 0 ? " - " : " + ", stdout);
            else fputs(term.value < 0 ? "  -" : "  ", stdout);
            if (imaxabs(term.value) != 1) printf("%jd*", imaxabs(term.value));
            fputs(term.name, stdout);
        }
        if (has_total) printf(" = %" PRId64, flows.items[i].total);
        putchar('\n');
    }
}

void print_invariants(const LanInvariants *found, bool semiflows) {
    print_flows("Place flows: sums of tokens that never change", found->place_flows, true);
    print_flows("Transition flows: firings that change nothing together", found->transition_flows, false);
    if (semiflows) {
        print_flows("Minimal place semiflows", found->place_semiflows, true);
        print_flows("Minimal transition semiflows", found->transition_semiflows, false);
    }

    puts("\nBounds");
    Table table = table_new("llr");
    for (size_t i = 0; i < found->bound_count; i++) {
        table_heading(&table, "", found->bounds[i].name, nullptr);
        if (found->bounds[i].value < 0) table_cell(&table, "none found");
        else table_cell(&table, "%" PRId64, found->bounds[i].value);
    }
    table_print(&table, stdout);
    print_names("\nImplicit positions", found->implicit, SIZE_MAX);
    print_names("Never marked", found->never_marked, SIZE_MAX);
    print_names("Never enabled", found->never_enabled, SIZE_MAX);
}
