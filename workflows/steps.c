/* Proving an optimization step by step. The optimizer runs again and shows the net after each step. All that a step
 * says is that what keeps its name stays equal, and perhaps that one queue is gone because tokens pass it at once. The
 * checker takes neither on trust. */
#include "support/stopwatch.h"
#include "verify/proof/proof.h"
#include "workflows/workflow.h"

enum { LARGEST_NET = 1000, MOST_STEPS = 200 };
static constexpr double SECONDS = 1;

typedef struct {
    const Net *original;
    Net *latest; /* null before the first step */
    size_t proved;
    bool has_gap;
    double deadline; /* of thread_seconds */
} Chain;

static bool proves_link(Chain *chain, const Net *net, const char *emptied) {
    double seconds = chain->deadline - thread_seconds();
    Arena *arena = arena_new();
    const Net *nets[] = {chain->latest ? chain->latest : chain->original, net};
    const Counterparts *counterparts = find_counterparts(nets, &(LanVerifyOptions){.by_name_only = true}, arena);
    bool holds = seconds > 0 && have_same_channels(counterparts) &&
                 prove(counterparts, (ProofOptions){seconds, emptied}, arena).end == PROOF_HOLDS;
    arena_release(arena);

    chain->has_gap |= !holds;
    return holds;
}

static void prove_step(void *context, const LanNet *net, const LanStep *step) {
    Chain *chain = context;
    Net *copy = lan_net_copy(net);
    chain->proved += proves_link(chain, copy, step ? step->emptied : nullptr) && step;
    lan_net_free(chain->latest);
    chain->latest = copy;
}

bool prove_steps(LanChange *change, const Net *result, double effort) {
    LanOptimizeOptions options = change->optimized->options;
    if (change->original->elements.count > LARGEST_NET || change->optimized->step_count > MOST_STEPS) return false;

    Chain chain = {change->original, .deadline = thread_seconds() + SECONDS * fmax(effort, 1)};
    options.explain = false;
    options.show_step = prove_step;
    options.context = &chain;
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanOptimized) again = lan_optimize(change->original, &options, &error);
    bool is_whole = again && !chain.has_gap && proves_link(&chain, result, nullptr);

    change->steps_proved = chain.proved;
    lan_net_free(chain.latest);
    return is_whole;
}
