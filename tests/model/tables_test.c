/* Tables, functions, parameters that are tables or formulas, and families. */
#include "tests/support/support.h"

static void assert_value(const char *declarations, const char *expression, const char *expected) {
    assert_reaction(text("%s\nwatch w = %s", declarations, expression), 0, text("w: 0=%s", expected));
}

static const char *first_instant(const char *source, const char *settings) {
    return reaction(parse_with(source, settings), LAN_ENGINE_INTERPRET, 0);
}

TEST(tables_have_any_depth_and_rows_of_any_length) {
    const char *tables =
        "const t = [[[1], [2, 3]], [[4, 5, 6]]]; const mixed = [1, 2.5]; register i = 1; register o = 0";
    assert_value(tables, "t[0][1][1]", "3");
    assert_value(tables, "t[i][o][i + 1]", "6");
    assert_value(tables, "len(t[o][i]) * 10 + len(t[i][o])", "23");
    assert_value(tables, "mixed[o] / 2", "0.5");
    assert_value(tables, "[i, 1 / o, 7][2 * i]", "7");
    assert_value("const squares = [k * k for k in 1..5 if k != 2]; register i = 1", "squares[i]", "9");
    assert_value("const t = [4, 5]; register a: real[2] = t", "a[1]", "5");
    assert_run_fails(text("%s\nwatch w = t[o][o][i]", tables), 2, "index out of range");
    assert_run_fails(text("%s\nwatch w = t[o - 1][o][o]", tables), 2, "index out of range");
}

TEST(tables_add_nothing_to_the_complexity) {
    assert_true(complexity_of(parse("const t = [1, 2, 3]; register i = 0; watch w = t[i]")) ==
                complexity_of(parse("register i = 0; watch w = i")));
}

TEST(a_written_table_keeps_clear_of_other_names) {
    assert_reaction("net A(line = [5, 6]) { register i = 1; watch w = line[i] }\n"
                    "net b { queue a_line[1]; token { a_line_2: int }; part a = A; part c = A(line = [7, 8]) }",
                    0, "a.w: 0=6; c.w: 0=8");
    assert_reaction("net A { transition t { after 1; do { observe x = now < never and 2.0 * now < inf } } }\n"
                    "net b { register never = 1; register inf = 2; part a = A; watch w = a_long > 5; register a_long: "
                    "time = 1e30 }",
                    1, "a.x: 1=1; w: 0=1");
}

TEST(functions_of_many_values) {
    const char *names = "register a: int[4] = [5, 2, 9, 2]; const t = [[3, 1], [4, 8, 6]]; register i = 1\n"
                        "for k in 3..5 { queue q[k] initial (k - 4) ^ 2 }";
    assert_value(names, "sum(a)", "18");
    assert_value(names, "argmin(a) * 10 + argmax(a)", "12");
    assert_value(names, "max(t[i]) + sum(t[0])", "12");
    assert_value(names, "argmin(count(q[k]) for k in 3..5)", "4");
    assert_value(names, "argmax(count(q[k]) for k in 3..5 if k > 3)", "5");
    assert_value(names, "min(a[k] for k in 0..3 if a[k] > 2)", "5");
    assert_value(names, "sum(a[k] == 2 for k in 0..3)", "2");
    assert_value(names, "any(a[k] > 8 for k in 0..3) and not all(a[k] > 2 for k in 0..3)", "1");
    assert_value(names, "sum(k for k in 1..0)", "0");
    assert_value(names, "sum(i for k in 1..5000)", "5000");
}

TEST(a_function_is_pure_and_an_argument_draws_once) {
    assert_value("function cost(n: int): real = 32 + twice(n); function twice(n: int) = 2 * n; register r = 3",
                 "cost(r) / 4", "9.5");
    assert_value("function size(n: int): int = n + 1; for i in 1..size(2) { queue q[i] initial i }", "count(q[3])",
                 "3");
    assert_reaction("function gap(x: real) = x - x\ntransition t { after 1; do { observe d = gap(uniform(0, 1)) + (let "
                    "u = normal(0, 1) in u - u) } }",
                    2, "d: 1=0 2=0");
    assert_refused("register r = 0\nfunction f(n: int) = n + r", 2, "only its arguments");
    assert_refused("\nfunction f(n: int) = n + uniform(0, 1)", 2, "may not draw");
    assert_refused("\nfunction f(n: int): int = if n < 1 then 1 else f(n - 1)", 2, "in terms of itself");
    assert_refused("function f(n: int) = n\nwatch w = f(1, 2)", 2, "takes 1 argument");
    assert_refused("function f(n: int) = n\nwatch w = f(0.5)", 2, "expected an int");
}

TEST(functions_that_double_are_refused_quickly) {
    g_autoptr(GString) source = g_string_new("register r = 1; function f0(n: int) = n + n");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(source, "; function f%d(n: int) = f%d(f%d(n))", i, i - 1, i - 1);
    assert_refused(source->str, 1, "over the limit");
}

TEST(a_table_can_be_set_whole_or_in_part) {
    const char *net = "net n(m = [[1, 2], [3]]) { watch w = sum(sum(m[i]) for i in 0..len(m) - 1) }";
    assert_string_equal(first_instant(net, ""), "w: 0=6");
    assert_string_equal(first_instant(net, "m=[[5],[6],[7]]"), "w: 0=18");
    assert_string_equal(first_instant(net, "m[0][1]=10 m[1]=4,4"), "w: 0=19");
    assert_string_equal(first_instant(net, "m[*][0]=0"), "w: 0=2");
    assert_string_equal(first_instant(net, "m=0.5"), "w: 0=1.5");

    const char *path = scratch_file("set.lan", net);
    assert_contains(shell("lanfold run %s --until 1 --set 'm[2]=1'", path).err, "there is no `m[2]`");
    assert_contains(shell("lanfold run %s --until 1 --set 'm=[1,2]'", path).err, "2 levels");
    assert_contains(shell("lanfold run %s --until 1 --sweep 'm[1][0]=1:3:1'", path).out, "at 3 points");
    assert_contains(shell("lanfold run %s --until 1 --sweep 'm=[[1]],[[2,3],[4]]'", path).out, "at 2 points");
}

TEST(a_formula_draws_as_if_it_stood_at_each_use) {
    const char *given = "net n(d = exponential(2)) { activity a { servers 1; delay d + d; finish { observe x = d } } }";
    const char *written_out = "activity a { servers 1; delay %s + %s; finish { observe x = %s } }";
    const char *laws[] = {"exponential(2)", "gamma(2,1.5)", "3"};
    for (size_t i = 0; i < G_N_ELEMENTS(laws); i++)
        assert_string_equal(reaction(parse_with(given, i ? text("d=%s", laws[i]) : ""), LAN_ENGINE_INTERPRET, 50),
                            reaction(parse(text(written_out, laws[i], laws[i], laws[i])), LAN_ENGINE_INTERPRET, 50));

    assert_reaction(
        "net S(time_ = 1) { input in; activity a { from in; delay time_; finish { observe x = 1 } } }\n"
        "net b { token { size: int }; queue q initial [{size = 2}]; part s = S(time_ = size * 3) { in = q } }",
        9, "s.x: 6=1");
    assert_refused("net n(d = exponential(2)) {\nqueue q capacity floor(d) }", 2, "must be a constant");
}

TEST(a_net_can_ask_whether_a_parameter_is_given) {
    const char *source =
        "net A(d = 1) { watch w = given(d) }\nnet b(n = 1) { part x = A; part y = A(d = n); watch w = given(n) }";
    assert_string_equal(first_instant(source, ""), "w: 0=0; x.w: 0=0; y.w: 0=1");
    assert_string_equal(first_instant(source, "n=1"), "w: 0=1; x.w: 0=0; y.w: 0=1");
    assert_refused("const c = 1\nwatch w = given(c)", 2, "name of a parameter");
}

static const char *column_sum(const char *csv) {
    scratch_file("data.csv", csv);
    scratch_file("column.lan", "net n { const c = column(\"data.csv\", \"seconds\"); watch w = sum(c) }");
    Execution done = shell("lanfold run column.lan --until 1 --events - | grep ',w,'");
    return done.code ? done.err : done.out;
}

TEST(a_column_is_read_as_people_save_it) {
    const char *same[] = {"id,seconds\n1,1.5\n2,2\n", "\xEF\xBB\xBFid;Seconds\r\n1;1,5\r\n\r\n2;2\r\n",
                          "seconds\n1.5\n2", "seconds\tlonger\n1.5\t1\n2\t1\n\t1\n",
                          "\"id\",\"seconds\"\n\"a, b\", 1.5\nc,2e0\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++) assert_contains(column_sum(same[i]), "3.5");

    assert_contains(column_sum("id,secs\n1,2\n"), "unknown column `seconds`");
    assert_contains(column_sum("id,seconds\n1,2\n2,NA\n"), "data.csv:3");
    assert_contains(column_sum("id,seconds\n1,\n2,3\n"), "has no value here");
    assert_contains(column_sum("id,seconds\n"), "no numbers");
    assert_refused("\nconst c = column(\"missing.csv\", \"x\")", 2, "there is no file");
}

TEST(a_written_net_carries_its_columns) {
    scratch_file("data.csv", "seconds\n4\n1\n2\n");
    scratch_file("drawn.lan", "net n { const c = column(\"data.csv\", \"seconds\")\nactivity a { servers 1; delay "
                              "empirical(c); finish { observe x = c[0] } } }");
    assert_int_equal(shell("lanfold convert drawn.lan -o flat.lan && lanfold verify drawn.lan flat.lan --until 100 && "
                           "rm data.csv && lanfold check flat.lan")
                         .code,
                     0);
}

TEST(an_index_into_a_family_may_be_computed) {
    const char *family = "token { k: int }; register i = 2\nfor j in 1..3 { queue q[j] initial [{k = 10 * j} for n in "
                         "1..j]; register r[j] = j; channel c[j]: int }";
    assert_value(family, "count(q[i]) + head(q[i + 1]).k + r[i - 1]", "33");
    assert_reaction(text("%s\ntransition t { after 1; do { r[i] += 5; observe c[i] = r[2]; i += 1 } }", family), 2,
                    "c[2]: 1=7; c[3]: 2=7");
    assert_run_fails(text("%s\ntransition t { after 1; do { observe c[i] = 1; i += 1 } }", family), 3,
                     "index out of range");
    assert_value("register i = 1; for a in 0..1 { for b in 1..2 { queue g[a][b] initial 10 * a + b } }",
                 "count(g[i][i + 1])", "12");
    assert_run_fails("register i = 0; for a in 0..1 { for b in 0..1 { queue g[a][b] } }\nwatch w = count(g[i][i + 2])",
                     2, "index out of range");
}

TEST(bad_tables_and_families_are_refused) {
    assert_refused("\nconst t = [[1], 2]", 2, "not as deep");
    assert_refused("\nconst t = []", 2, "at least one value");
    assert_refused("register r = 0\nconst t = [r, 1]", 2, "must be a constant");
    assert_refused("const t = [[1]]\nwatch w = t[0]", 2, "one more index");
    assert_refused("const t = [1]\nwatch w = t[0][0]", 2, "takes 1 index");
    assert_refused("register i = 0\nwatch w = count(q[i])", 2, "no array, table or family `q`");
    assert_refused("register i = 0; queue q[0]; queue q[2]\nwatch w = count(q[i])", 2, "`q[1]`");
    assert_refused("register i = 0\ntransition t { after 1; do { observe c[i] = 1 } }", 2, "must be declared");
    assert_refused("register r = 0\nwatch w = sum(r)", 2, "takes several values");
    assert_refused("\ntransition t { after empirical([1, inf]) }", 2, "finite numbers");
}

TEST(keep_takes_the_name_of_a_family) {
    const char *source =
        "net A { watch w = 1; watch v = 2 }\nnet b { for i in 0..1 { watch x[i] = i; part p[i] = A }; watch xx = 5 }";
    assert_string_equal(reaction(keeping(parse(source), "x"), LAN_ENGINE_INTERPRET, 0), "x[0]: 0=0; x[1]: 0=1");
    assert_string_equal(reaction(keeping(parse(source), "p[*].v"), LAN_ENGINE_INTERPRET, 0),
                        "p[0].v: 0=2; p[1].v: 0=2");
}

RUN_TESTS(T(tables_have_any_depth_and_rows_of_any_length), T(tables_add_nothing_to_the_complexity),
          T(a_written_table_keeps_clear_of_other_names), T(functions_of_many_values),
          T(a_function_is_pure_and_an_argument_draws_once), T(functions_that_double_are_refused_quickly),
          T(a_table_can_be_set_whole_or_in_part), T(a_formula_draws_as_if_it_stood_at_each_use),
          T(a_net_can_ask_whether_a_parameter_is_given), T(a_column_is_read_as_people_save_it),
          T(a_written_net_carries_its_columns), T(an_index_into_a_family_may_be_computed),
          T(bad_tables_and_families_are_refused), T(keep_takes_the_name_of_a_family))
