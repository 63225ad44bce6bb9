#include "cli/commands.h"

static void print_findings(const LanFindings *findings, size_t faults) {
    for (size_t i = 0; i < findings->count; i++) {
        g_autofree char *label = g_strconcat(lan_severity_name(findings->items[i].severity), ": ", nullptr);
        print_diagnostic(findings->items[i].what, label, stdout);
    }
    size_t warnings = findings->count - faults;
    if (findings->count)
        printf("%zu error%s, %zu warning%s\n", faults, faults == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s");
    else puts("nothing found");
}

static ExitCode check(Call *call) {
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    if (!net && call->error->file && has_option(call, OPTION_JSON)) print_json(lan_error_json(call->error, &as_flags));
    if (!net) return EXIT_ERROR;

    LanFindings *findings = lan_check(net);
    size_t faults = 0;
    for (size_t i = 0; i < findings->count; i++) faults += findings->items[i].severity == LAN_FAULT;
    if (has_option(call, OPTION_JSON)) print_json(lan_findings_json(findings, &as_flags));
    else print_findings(findings, faults);
    lan_findings_free(findings);
    return faults ? EXIT_DIFFERENT : EXIT_DONE;
}

const Command check_command = {"check",
                               "MODEL",
                               "Reports faults and suspects in a model",
                               "lanfold check examples/mm1.lan --set load=1.2",
                               1,
                               1,
                               check,
                               {READING_OPTIONS}};
