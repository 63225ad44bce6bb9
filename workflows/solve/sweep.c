/* Solving a model at each point of a sweep. */
#include "workflows/experiment/experiment.h"
#include "workflows/solve/solve.h"

static bool solve_points(LanSolvedSweep *solved, const LanModel *model, bool watch_all, Effort *effort,
                         LanError **error) {
    Arena *arena = result_arena(solved);
    const LanSweep *sweep = solved->sweep;
    const LanSolution **solutions = NEW_ARRAY(arena, const LanSolution *, sweep->point_count);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func((GDestroyNotify)known_states_free);
    SweepMemory memory = {known};
    solved->solutions = solutions;
    effort->share = 1 / (double)sweep->point_count;

    for (size_t point = 0; point < sweep->point_count; point++) {
        bool is_interrupted = point && solutions[point - 1]->status == LAN_INTERRUPTED;
        solutions[point] = is_interrupted ? solutions[point - 1] : nullptr;
        if (is_interrupted) continue;

        g_autoptr(LanNet) net = lan_sweep_net(sweep, point, model, error);
        if (net && watch_all) lan_net_watch_all(net);
        effort->done = (double)point * effort->share;
        LanSolution *solution =
            net ? solve_net(net, effort, sweep->point_count > 1 ? &memory : nullptr, error) : nullptr;
        if (!solution && point) label_errors(*error, sweep->points[point].label);
        if (!solution) return false;

        solutions[point] = arena_own(arena, solution, result_free);
    }
    return true;
}

LanSolvedSweep *lan_solve_sweep(const LanModel *model, LanNames ranges, bool watch_all, const LanSolveOptions *options,
                                LanError **error) {
    Effort effort;
    if (!is_given(model, "model", error) || !start_effort(options, &effort, error)) return nullptr;

    LanSolvedSweep *solved = NEW_RESULT(LanSolvedSweep);
    Arena *arena = result_arena(solved);
    LanModel loaded = *model;
    solved->sweep = arena_own(arena, lan_sweep_parse(ranges, error), (GDestroyNotify)lan_sweep_free);
    if (solved->sweep && load_model(&loaded, arena, error) && solve_points(solved, &loaded, watch_all, &effort, error))
        return solved;

    result_free(solved);
    return nullptr;
}

void lan_solved_sweep_free(LanSolvedSweep *solved) { result_free(solved); }
