/* The three rules that fold lines. lines/ has the argument. They differ in the shapes that they look for, and in
 * whether a fold must lower S or the run time. */
#include "transforms/rules/exact/lines/lines.h"
#include "transforms/rules/rules.h"

bool fold_line(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    static const Shape shapes[] = {{0}, {.is_straight = true}};
    return fold_lines(rewrite, false, shapes, G_N_ELEMENTS(shapes));
}

bool fold_chain(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    static const Shape shapes[] = {{.has_inlet = true}, {.has_inlet = true, .is_straight = true}};
    return fold_lines(rewrite, false, shapes, G_N_ELEMENTS(shapes));
}

bool work_ahead(Rewrite *rewrite, [[maybe_unused]] Element *subject) {
    static const Shape shapes[] = {{.reports_midway = true, .passes_unbounded = true},
                                   {.reports_midway = true},
                                   {0},
                                   {.is_straight = true},
                                   {.has_inlet = true, .reports_midway = true},
                                   {.has_inlet = true},
                                   {.has_inlet = true, .is_straight = true}};
    return fold_lines(rewrite, true, shapes, G_N_ELEMENTS(shapes));
}
