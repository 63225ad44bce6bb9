#include "transforms/rules.h"

RuleFunction drop_unobserved, fold_constants, fuse_transition, pool_to_servers, join_delays, fold_line;

/* The optimizer tries them in this order. */
const Rule rules[] = {
    {{"drop-unobserved", LAN_EXACT, "Drops the elements, arcs and statements that no kept channel depends on",
      "They change nothing that a kept channel or a `stop` depends on, and share no stream with what does"},
     drop_unobserved,
     AT_NET},
    {{"fold-constants", LAN_EXACT, "Replaces what never changes by its value, and drops the branches that this decides",
      "A register is never assigned, or a gate or a condition is constant"},
     fold_constants,
     AT_NET | AT_ELEMENTS},
    {{"fuse-transition", LAN_EXACT, "Fuses a pass-through transition into the events that feed it",
      "It alone takes from a plain queue, can always fire, and commutes with all that could fire before its turn"},
     fuse_transition,
     AT_TRANSITIONS},
    {{"pool-to-servers", LAN_EXACT,
      "Turns seize / work / release around a pool of tokens into an activity with servers",
      "Nothing else uses the pool, the work cannot block, and no event can tell the seize from the start"},
     pool_to_servers,
     AT_TRANSITIONS},
    {{"join-delays", LAN_EXACT, "Joins a delay and the constant delay behind it into one activity",
      "Both have unlimited servers, and nothing sees a token pass from one to the other"},
     join_delays,
     AT_ACTIVITIES},
    {{"fold-line", LAN_EXACT, "Folds a source and a line of single servers and constant delays into one activity",
      "Nothing else sees, joins or holds up the line, and its code can run ahead of time"},
     fold_line,
     AT_NET,
     .waits = true},
    {{NULL}},
};

const LanRule *lan_rule(size_t index) { return index < G_N_ELEMENTS(rules) - 1 ? &rules[index].facts : NULL; }

const char *lan_level_name(LanLevel level) {
    static const char *const names[] = {"exact", "distribution", "traces"};
    return names[level];
}
