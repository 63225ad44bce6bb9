/* Formulas over fixed arrays are looked up, with the values and the faults that working them out has. */
#include "engine/program/program.h"
#include "tests/support/support.h"

static const char *net_observing(const char *formula) {
    return text("register fixed: real[3] = [1, 4, 16]; register other: real[3] = [3, 0, 9]; register k = 0\n"
                "register changing: real[3] = 1; register longer: real[4] = 4\n"
                "transition t { after 1; do { changing[k %% 3] += 3; observe x = %s; k += 1 } }",
                formula);
}

static bool takes_a_root(const char *formula) {
    Program *program = program_lower(parse(net_observing(formula)), (LoweringOptions){});
    bool found = false;
    EACH (operation, program->code) found |= operation.op == DO_SQRT;
    program_free(program);
    return found;
}

TEST(a_formula_of_one_index_is_looked_up) {
    assert_reaction(net_observing("sqrt(fixed[k] + other[k])"), 3, "x: 1=2 2=2 3=5");
    assert_false(takes_a_root("sqrt(fixed[k] + other[k])"));
}

TEST(other_formulas_are_worked_out) {
    assert_reaction(net_observing("sqrt(changing[k])"), 3, "x: 1=2 2=2 3=2");
    assert_reaction(net_observing("sqrt(fixed[k] * fixed[2 - k])"), 3, "x: 1=4 2=4 3=4");
    assert_reaction(net_observing("sqrt(longer[k] * fixed[k])"), 3, "x: 1=2 2=4 3=8");
    assert_true(takes_a_root("sqrt(fixed[uniform_int(0, 2)])"));
}

TEST(faults_come_when_they_are_reached) {
    assert_reaction(net_observing("6 / other[k]"), 1, "x: 1=2");
    assert_run_fails(net_observing("6 / other[k]"), 3, "at time 2: division by zero");
    assert_run_fails(net_observing("sqrt(fixed[k])"), 3, "at time 4: index out of range");
    assert_run_fails(net_observing("sqrt(longer[k] * fixed[k])"), 3, "at time 4: index out of range");
}

RUN_TESTS(T(a_formula_of_one_index_is_looked_up), T(other_formulas_are_worked_out),
          T(faults_come_when_they_are_reached))
