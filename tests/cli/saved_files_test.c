/* Files as editors and spreadsheets save them, and the CSV that goes back to a spreadsheet. */
#include "tests/support/support.h"

#include <locale.h>

/* Filters from a clean file to the same file as some tool would save it. */
static const char *const savers[] = {
    "printf '\\xEF\\xBB\\xBF'; cat",
    "printf '\\xFF\\xFE'; sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16LE",
    "printf '\\xFE\\xFF'; iconv -f UTF-8 -t UTF-16BE",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "tr ' ' '\\t'",
    "head -c -1",
};
static const char non_breaking_spaces[] = "sed 's/ /\\xC2\\xA0/g'";

static const char shop[] =
    "# Магазин\nnet магазин(pace = 0.5) {\n token { k: int, вес: real }\n input вход\n queue очередь\n"
    " output выход\n transition войти { from вход; to очередь }\n"
    " activity касса { from очередь; to выход; servers 1; delay pace }\n}\n";
static const char clean_arrivals[] = "time,input,k,вес\n1,вход,5,0.5\n1,вход,0,0\n2.5,вход,7,1.125\n";
static const char run_shop[] = "lanfold run shop.lan --until 9 --events - --input";
static const char pnml[] = "<pnml><net id='n' type='http://www.pnml.org/version-2009/grammar/ptnet'>\n"
                           "<page id='g'><place id='мир'/></page></net></pnml>\n";

static const char *output_of(const char *command, const char *file) {
    Execution done = shell("%s %s", command, file);
    if (done.code || !*done.out) FAIL("%s %s gave %d: %s", command, file, done.code, done.err);
    return done.out;
}

static const char *saved(const char *saver, const char *file) {
    assert_int_equal(shell("{ %s; } < %s > SAVED", saver, file).code, 0);
    return "SAVED";
}

static void assert_read_however_saved(const char *command, const char *file, const char *extra_saver) {
    const char *expected = output_of(command, file);
    for (size_t i = 0; i < G_N_ELEMENTS(savers); i++)
        assert_string_equal(output_of(command, saved(savers[i], file)), expected);
    assert_string_equal(output_of(command, saved(extra_saver, file)), expected);
}

static void assert_file_refused(const char *command, const char *file, unsigned line, const char *cause) {
    Execution done = shell("%s %s", command, file);
    assert_contains(done.err, text("%s:%u:", file, line));
    assert_contains(done.err, cause);
    assert_int_equal(done.code, 2);
}

static const char *file_with(const char *content) {
    scratch_file("given", content);
    return "given";
}

TEST(models_and_their_imports) {
    scratch_file("shop.lan", shop);
    assert_read_however_saved("lanfold convert", "shop.lan", non_breaking_spaces);
    scratch_file("outer.lan", "import \"SAVED\"\nnet outer { part p = магазин }");
    saved(savers[1], "shop.lan");
    assert_contains(output_of("lanfold convert", "outer.lan"), "касса");
    assert_file_refused("lanfold convert", file_with("net a {\r\r queue \xEC\xE8\xF0 }"), 3, "not UTF-8");
    assert_file_refused("lanfold convert", saved("iconv -f UTF-8 -t UTF-16LE", "shop.lan"), 1, "not UTF-8");
    assert_file_refused("lanfold convert", saved("iconv -f UTF-8 -t UTF-16 | head -c 9", "shop.lan"), 1, "not UTF-8");
}

TEST(xml_follows_its_mark_or_else_its_declaration) {
    scratch_file("net.pnml", text("<?xml version='1.0' encoding='UTF-8'?>\n%s", pnml));
    assert_read_however_saved("lanfold convert", "net.pnml", "sed s/UTF-8/Windows-1251/ | iconv -f UTF-8 -t CP1251");
    scratch_file("stale.pnml", text("<?xml version='1.0' encoding='Windows-1251'?>\n%s", pnml));
    for (size_t i = 0; i < 3; i++)
        assert_contains(output_of("lanfold convert", saved(savers[i], "stale.pnml")), "queue мир");
    assert_file_refused("lanfold convert", saved("iconv -f UTF-8 -t CP1251", "net.pnml"), 3, "UTF-8");
}

TEST(extensions_may_be_in_upper_case) {
    scratch_file("A.LAN", shop);
    scratch_file("B.PNML", pnml);
    assert_contains(output_of("lanfold convert B.PNML -o C.PNML && cat", "C.PNML"), "<pnml");
    assert_contains(output_of("lanfold analyze A.LAN --graph G.GRAPHML && cat", "G.GRAPHML"), "<graphml");
    assert_string_equal(output_of("lanfold optimize A.LAN B.PNML --keep '' --no-verify -o all >&2 && ls", "all"),
                        "A.LAN\nB.PNML\n");
}

TEST(scripts) {
    scratch_file("shop.lan", shop);
    scratch_file("script", "# it's mine\nmodel --set pace=2\nbind\n");
    assert_contains(output_of("lanfold apply shop.lan", "script"), "delay 2");
    assert_read_however_saved("lanfold apply shop.lan", "script", non_breaking_spaces);
    assert_file_refused("lanfold apply shop.lan", file_with("bind\n# \xEC\xE8\xF0\n"), 2, "not UTF-8");
    scratch_file("spaced.lan", "net a { queue q; watch `a\u00A0b` = count(q) }");
    assert_contains(output_of("lanfold apply spaced.lan", file_with("model\u00A0--keep 'a\u00A0b'")), "a\u00A0b");
}

TEST(weights) {
    const char *analyze = "lanfold analyze $ROOT/examples/mm1.lan --weights";
    scratch_file("weights", "# мои\n queue = 10\nnet = 0.5\n");
    assert_contains(output_of(analyze, "weights"), "37.5");
    assert_read_however_saved(analyze, "weights", non_breaking_spaces);
    assert_contains(output_of(analyze, file_with("sep=;\n\"Queue\";10;;\n;;;\nnet;\"0,5\";\n")), "37.5");
    assert_read_however_saved(analyze, file_with("{\"queue\": 10,\n \"net\": 0.5}\n"), non_breaking_spaces);
    assert_file_refused(analyze, file_with("queue 1\nQueue 2\n"), 2, "given twice");
    assert_file_refused(analyze, file_with("queue 1\n# \xEC\n"), 2, "not UTF-8");
}

TEST(arrivals) {
    static const char *const forms[] = {
        "sep=;\ntime;input;k;вес\n1;вход;5;0,5\n1;вход\n2,5;вход;7;1,125\n",
        "\"sep=|\"\ntime|input|k|вес\n1|вход|5|0.5\n1|вход\n2.5|вход|7|1.125\n",
        "time;input;k;вес\n1;вход;5;0.5\n1;вход\n2.5;вход;7;1.125\n",
        "time\tinput\tk\tвес\n1\tвход\t5\t0,5\n1\tвход\t\t\n\t\t\t\n2,5\tвход\t7\t1,125\n",
        "\"time\",\"input\",\"k\",\"вес\"\n\"1\", \"вход\" ,\" 5 \",\"0,5\"\n1,вход,\"\",\n\"2,5\",вход,7,\"1,125\"\n",
        "\t\n,,,\n TIME\t, Input ,K,ВЕС\n2.5,ВХОД,7,1.125\n\u00A0,,\n1,вход,5,0.5\n\n1,вход,0,0\n",
        "Time,Channel,Value,k,вес\n1,вход,,5,0.5\n1,other,3,,\n1,вход,,0,0\n2.5,вход,,7,1.125\n"};
    scratch_file("shop.lan", shop);
    const char *expected = output_of(run_shop, file_with(clean_arrivals));
    assert_contains(expected, "3,выход,,7,1.125");
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_string_equal(output_of(run_shop, file_with(forms[i])), expected);
    shell("sed 's/,/ , /g' > padded < %s", file_with(clean_arrivals));
    assert_string_equal(output_of(run_shop, "padded"), expected);
    assert_read_however_saved(run_shop, "padded", non_breaking_spaces);
}

TEST(doubtful_arrivals_are_refused) {
    static const struct {
        const char *content;
        unsigned line;
        const char *cause;
    } cases[] = {{"time;k\n1;1.000\n", 2, "decimals or thousands"},
                 {"time\tk\n1\t2\n2\t\"1,000\"\n", 3, "decimals or thousands"},
                 {"time;вес\n0,5;1\n1;1.250\n", 3, "different decimal marks"},
                 {"time;вес\n1;1.250,5\n", 2, "not a real"},
                 {"time\n1,5\n", 2, "point for decimals"},
                 {"time,k,Time\n", 1, "two columns `Time`"},
                 {"time,k,K\n", 1, "two columns `K`"},
                 {"sep=;\ntime;imput\n", 2, "unknown column `imput`"},
                 {"time,channel,value\r1,other,\"2\r2,вход,\r", 2, "never closed"},
                 {"time,k\n,1\n", 2, "column `time`"},
                 {"time,input\r\n1,\xE2\xF5\xEE\xE4\r\n", 2, "not UTF-8"}};
    scratch_file("shop.lan", shop);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_file_refused(run_shop, file_with(cases[i].content), cases[i].line, cases[i].cause);
}

TEST(written_csv_holds_no_formula) {
    scratch_file("odd.lan",
                 "net a(`@p` = 1) { token { `+w`: real }; output `=out`; activity `-a;=1` { to `=out`; servers 1\n"
                 "delay 1; finish { `+w` = log(0); observe ` =x` = -0.1 * `@p`; observe y = log(0) } } }");
    assert_string_equal(output_of("lanfold run odd.lan --until 1 --events", "-"),
                        "time,channel,value,\"'+w\"\n1,\"' =x\",-0.1,\n1,y,-1e999,\n1,\"'=out\",,-1e999\n");
    assert_contains(output_of("lanfold run odd.lan --until 1 --trace", "-"), "1,\"'-a;'=1\",finish,-1e999\n");
    const char *table = output_of("lanfold run odd.lan --until 1 --sweep @p=-1,1 --csv", "-");
    assert_contains(table, "\"'@p\",channel,");
    assert_contains(table, "\n-1,\"' =x\",observe,1,");
    assert_contains(table, ",-0.1,-0.1\n");
    assert_lacks(table, "-inf");
}

TEST(guarded_names_are_read_back) {
    scratch_file("a.lan", "net a { token { `+k`: int }; output `=x`; output ` y`\n"
                          "activity t { to `=x`, ` y`; servers 1; delay 1; finish { `+k` = 4 } } }");
    scratch_file("b.lan", "net b { token { `+k`: int }; input `=x`; input ` y`\n"
                          "transition t { from `=x`; do { observe x = `+k` } }\n"
                          "transition u { from ` y`; do { observe y = `+k` } } }");
    assert_string_equal(
        output_of("lanfold run a.lan --until 1 --events - | lanfold run b.lan --until 1 --events - --input", "-"),
        "time,channel,value,\"'+k\"\n1,x,4,\n1,y,4,\n");
}

/* All that the library reads or writes with decimals in it. */
static const char *library_texts(void) {
    LanError *error = nullptr;
    LanWeights weights = lan_default_weights();
    lan_weights_read(scratch_file("weights", "{\"net\": 0.5}"), &weights, &error);
    assert_near(weights.links[0], 0.5, 0);
    Net *petri = keeping(parse("queue q initial 1; transition t { from q; to q; rate 1.5e-7 }"), "");
    g_autofree char *exported = lan_net_text(petri, LAN_FORMAT_PNPRO, &error);
    const Net *net = read_net(scratch_file("shop.lan", shop), "pace=0.25");
    g_autofree char *program = lan_net_c_program(read_net("examples/mm1.lan", ""), &error);
    LanFindings *findings = lan_check(read_net("examples/mm1.lan", "load=1.25"));
    const char *finding = text("%s", findings->items[0].what->message);
    lan_findings_free(findings);
    assert_no_error(error);
    LanRunOptions options = {.engine.input = scratch_file("in.csv", clean_arrivals), .until = 8.5};
    return text("%s%s%s%s%s%s", written(net), reaction_with(net, options), exported, written(parse(exported)), program,
                finding);
}

TEST(the_callers_locale_changes_nothing) {
    const char *expected = library_texts();
    assert_contains(expected, "load of 1.25");
    shell("localedef -i de_DE -f ISO-8859-1 ./commas");
    g_setenv("LOCPATH", scratch_path(""), true);
    bool has_locale = setlocale(LC_ALL, "commas");
    g_unsetenv("LOCPATH");
    if (!has_locale) skip(); /* its source is in Debian's package `locales` */
    assert_string_equal(text("%g", 0.5), "0,5");
    const char *found = library_texts();
    setlocale(LC_ALL, "C");
    assert_string_equal(found, expected);
}

RUN_TESTS(T(models_and_their_imports), T(xml_follows_its_mark_or_else_its_declaration),
          T(extensions_may_be_in_upper_case), T(scripts), T(weights), T(arrivals), T(doubtful_arrivals_are_refused),
          T(written_csv_holds_no_formula), T(guarded_names_are_read_back), T(the_callers_locale_changes_nothing))
