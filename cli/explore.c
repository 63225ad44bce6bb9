#include "cli/commands.h"

#include <inttypes.h>

static void print_exploration(const LanExploration *found) {
    const char *bound = found->complete ? "" : "at least ";
    printf("states: %s%" PRIu64 "\nedges: %s%" PRIu64 "\nmost tokens in a place: %s%" PRId64 "\n", bound, found->states,
           bound, found->edges, bound, found->max_in_place);
    if (found->complete) print_names("transitions that never fire", found->dead_transitions, SIZE_MAX);
    printf("deadlock: %s\n", found->deadlock ? "yes" : found->complete ? "no" : "none so far");
    if (found->deadlock) print_names("a shortest path to it", found->path, SIZE_MAX);
}

static ExitCode explore(Call *call) {
    uint64_t budget = option_count(call, OPTION_MAX_STATES, 0, 1, INT32_MAX);
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    LanExploration *found = net ? lan_explore(net, budget, &call->error) : nullptr;
    if (!found) return EXIT_ERROR;
    bool complete = found->complete;
    if (has_option(call, OPTION_JSON)) print_json(lan_exploration_json(found));
    else print_exploration(found);
    if (!complete)
        note(call,
             "the search ran out of its budget of states or memory, so it is incomplete; --max-states sets the budget");
    lan_exploration_free(found);
    return complete ? EXIT_DONE : EXIT_INCONCLUSIVE;
}

const Command explore_command = {"explore",
                                 "MODEL",
                                 "Finds the reachable markings of a place/transition net, time ignored",
                                 "lanfold explore examples/philosophers.lan",
                                 1,
                                 1,
                                 explore,
                                 {OPTION_MAX_STATES, READING_OPTIONS}};
