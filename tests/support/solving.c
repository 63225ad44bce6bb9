#include "tests/support/solving.h"

#include <math.h>

const LanSolution *solution_with(const Net *net, LanSolveOptions options) {
    LanError *error = nullptr;
    LanSolution *solution = lan_solve(net, &options, &error);
    assert_no_error(error);
    return arena_own(test_arena(), solution, (GDestroyNotify)lan_solution_free);
}

const LanSolution *solved(const char *source) {
    const LanSolution *solution = solution_with(parse(source), (LanSolveOptions){});
    assert_int_equal(solution->status, LAN_SOLVED);
    return solution;
}

const LanSolvedChannel *solved_channel(const LanSolution *solution, const char *name) {
    for (size_t i = 0; i < solution->channel_count; i++)
        if (g_str_equal(solution->channels[i].name, name)) return &solution->channels[i];
    FAIL("there is no channel `%s`", name);
}

void assert_figure(LanFigure figure, double truth) {
    double rounding = 1e-14 * fabs(truth); /* of the truth */
    if (!(fabs(figure.value - truth) <= figure.error + rounding && figure.error <= 1e-6 * fabs(truth) + 1e-300))
        FAIL("%.17g +- %.2g is given for %.17g", figure.value, figure.error, truth);
}

bool has_note(const LanSolution *solution, const char *fragment) {
    for (size_t i = 0; i < solution->notes.count; i++)
        if (strstr(solution->notes.items[i], fragment)) return true;
    return false;
}
