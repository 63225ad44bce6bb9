#include "cli/commands.h"

static ExitCode check(Call *call) {
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    if (!net) return EXIT_ERROR;
    LanFindings *findings = lan_check(net);
    json_t *list = json_array();
    size_t faults = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const LanError *what = findings->items[i].what;
        const char *severity = lan_severity_name(findings->items[i].severity);
        g_autofree char *label = g_strconcat(severity, ": ", NULL);
        faults += findings->items[i].severity == LAN_FAULT;
        json_array_append_new(list, json_pack("{s:s, s:s, s:s?, s:s?, s:i, s:i}", "severity", severity, "message",
                                              what->message, "fix", what->hint, "file", what->file, "line",
                                              (int)what->line, "column", (int)what->column));
        if (!has_option(call, OPTION_JSON)) print_diagnostic(what, label, stdout);
    }
    if (has_option(call, OPTION_JSON)) json_print(json_pack("{s:O}", "findings", list));
    else if (findings->count)
        printf("%zu error%s, %zu warning%s\n", faults, faults == 1 ? "" : "s", findings->count - faults,
               findings->count - faults == 1 ? "" : "s");
    else puts("nothing found");
    json_decref(list);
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
