#include "cli/run/optimizing.h"

#include "cli/commands.h"

LanNet *optimized_for_run(Call *call, const LanNet *net) {
    g_autoptr(LanOptimized) optimized =
        lan_optimize(net, &(LanOptimizeOptions){.fixed_step = has_option(call, OPTION_STEP)}, &call->error);
    return optimized ? lan_net_copy(optimized->net) : NULL;
}
