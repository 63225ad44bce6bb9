#include "cli/commands.h"

static ExitCode list_rules(Call *call) {
    json_t *rules = json_array();
    for (size_t i = 0; lan_rule(i); i++) {
        const LanRule *rule = lan_rule(i);
        json_array_append_new(rules, json_pack("{s:s, s:s, s:s, s:s}", "name", rule->name, "level",
                                               lan_level_name(rule->level), "summary", rule->summary, "condition",
                                               rule->condition));
        if (!has_option(call, OPTION_JSON))
            printf("%s (%s)\n  %s.\n  When: %s.\n", rule->name, lan_level_name(rule->level), rule->summary,
                   rule->condition);
    }
    if (has_option(call, OPTION_JSON)) json_print(json_pack("{s:O}", "rules", rules));
    json_decref(rules);
    return EXIT_DONE;
}

const Command rules_command = {
    "rules",    "",           "Lists the optimizer's rules, with their levels and conditions", "lanfold rules", 0, 0,
    list_rules, {OPTION_JSON}};
