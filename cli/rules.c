#include "cli/commands.h"

static ExitCode list_rules(Call *call) {
    if (has_option(call, OPTION_JSON)) {
        print_json(lan_rules_json());
        return EXIT_DONE;
    }

    for (size_t i = 0; lan_rule(i); i++) {
        const LanRule *rule = lan_rule(i);
        printf("%s (%s", rule->name, lan_level_name(rule->level));
        for (LanLevel level = LAN_EXACT; level < LAN_LEVELS; level++)
            if (level != rule->level && lan_rule_keeps(i, level)) printf(", %s", lan_level_name(level));
        printf(")\n  %s.\n  When: %s.\n", rule->summary, rule->condition);
    }
    return EXIT_DONE;
}

const Command rules_command = {
    "rules",    "",           "Lists the optimizer's rules, with their levels and conditions", "lanfold rules", 0, 0,
    list_rules, {OPTION_JSON}};
