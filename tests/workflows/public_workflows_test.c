/* The workflows as any client sees them: through <lanfold.h> and the shared library, and without files. */
#include <assert.h>
#include <lanfold.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name([[maybe_unused]] void **state)
#define MM1 SOURCE_DIR "/examples/mm1.lan"
#define LINE SOURCE_DIR "/examples/line.lan"

static const char SHOP[] = "net shop(speed = 2.5, open = true) {\n"
                           "  token { size: int }\n"
                           "  input orders\n"
                           "  input rush\n"
                           "  output done\n"
                           "  queue shelf capacity 3 lifo initial [{size = 7}]\n"
                           "  register served: int[2] = [0, 1]\n"
                           "  activity work { from orders where size > 0; to done; when open; servers 2\n"
                           "    delay size / speed; finish { observe load = size } }\n"
                           "  transition pass { from 2 rush; to done }\n"
                           "  watch waiting = count(orders)\n"
                           "}\n";

static LanError *error;

static void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) fail_msg("`%s` lacks `%s`", text ? text : "NULL", part);
}

static void assert_succeeded(void) {
    if (error) fail_msg("%s", error->message);
}

static void assert_refused(bool succeeded, const char *part) {
    assert_false(succeeded);
    assert_contains(error ? error->message : nullptr, part);
    lan_error_free(error);
    error = nullptr;
}

/* These two free their texts. */
static void assert_has(char *text, const char *part) {
    assert_contains(text, part);
    lan_text_free(text);
}

static void assert_same(char *first, char *second) {
    assert_non_null(first);
    assert_non_null(second);
    assert_string_equal(first, second);
    lan_text_free(first);
    lan_text_free(second);
}

static void assert_command_prints(const char *arguments, char *json) {
    static char line[4096], printed[1 << 18];
    assert_succeeded();
    snprintf(line, sizeof line, "'%s' %s --json 2>/dev/null", LANFOLD_COMMAND, arguments);
    FILE *pipe = popen(line, "r"); /* NOLINT(bugprone-command-processor): the arguments are written for a shell */
    assert(pipe);
    size_t length = fread(printed, 1, sizeof printed, pipe);
    pclose(pipe);

    assert_in_range(length, 2, sizeof printed - 1);
    printed[length - 1] = '\0';
    assert_string_equal(json, printed);
    lan_text_free(json);
}

static LanNet *net_of(const char *text) {
    LanNet *net = lan_model_read(&(LanModel){.text = text}, &error);
    assert_succeeded();
    return net;
}

static char *events_with(const LanNet *net, LanArrivals arrivals) {
    char *text = nullptr;
    size_t length = 0;
    FILE *events = open_memstream(&text, &length);
    lan_results_free(
        lan_run(net, &(LanRunOptions){.engine.arrivals = &arrivals, .until = 99, .events = events}, &error));
    fclose(events);
    return text;
}

static const LanArrivals ONE_ORDER = {.csv = "time,input,size\n1,orders,5\n"};

TEST(arrivals_come_from_text_or_rows) {
    LanNet *net = net_of(SHOP);
    LanArrivals rows = {.columns = LAN_NAMES("size", "time"),
                        .values = (double[]){5, 1.234, NAN, 0.1, 1, 0.5},
                        .row_count = 3,
                        .inputs = (const char *[]){"orders", "rush", "rush"}};
    assert_has(events_with(net, rows), "3.234,load,5");
    assert_same(events_with(net, rows),
                events_with(net, (LanArrivals){.csv = "time,input,size\n1.234,orders,5\n0.1,rush,\n0.5,rush,1\n"}));

    rows.values = (double[]){5, 1, 2.5, 2, 1, 3};
    free(events_with(net, rows));
    assert_string_equal(error->file, "<arrivals>");
    assert_int_equal(error->line, 3);
    assert_refused(false, "`2.5` in column `size` is not an int");

    rows.values = (double[]){NAN, NAN, 1, 1, 1, 1};
    const struct {
        LanEngineOptions options;
        const char *message;
    } bad[] = {{{.arrivals = &rows}, "column `time`"},
               {{.arrivals = &(LanArrivals){}}, "need `csv` or `columns`"},
               {{.arrivals = &(LanArrivals){.columns.count = 1}}, "NULL"},
               {{.arrivals = &(LanArrivals){.columns = LAN_NAMES("time"), .row_count = 1}}, "NULL"},
               {{.arrivals = &ONE_ORDER, .input = "in.csv"}, "given twice"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_refused(lan_simulation_new(net, &bad[i].options, 1, &error), bad[i].message);
    lan_net_free(net);
}

TEST(every_kind_of_run_takes_arrivals_from_memory) {
    LanNet *net = net_of(SHOP);
    LanNet *faster = lan_model_read(
        &(LanModel){.text = SHOP, .options = {.settings = &(LanSetting){"speed", "5"}, .setting_count = 1}}, &error);
    LanVerifyOptions options = {.engine.arrivals = &ONE_ORDER};

    LanSimulation *simulation = lan_simulation_new(net, &options.engine, 1, &error);
    LanInstant instant = {};
    while (lan_simulation_step(simulation, &instant, &error)) continue;
    assert_true(instant.time == 3);
    lan_simulation_free(simulation);

    LanVerdict *verdict = lan_verify(net, faster, &options, &error);
    assert_string_equal(verdict->witness.time, "2");
    assert_null(verdict->witness.input);

    LanStepper *steppers[] = {
        lan_stepper_new(net, &options.engine, 1, &error),
        lan_stepper_of_witness((const LanNet *[]){net, faster}, 0, &options, &verdict->witness, &error)};
    for (size_t i = 0; i < 2; i++) {
        LanFiring firing;
        assert_true(lan_stepper_next(steppers[i], INFINITY, &firing, &error));
        assert_string_equal(firing.event, "arrive");
        lan_stepper_free(steppers[i]);
    }
    lan_verdict_free(verdict);
    lan_net_free(faster);
    lan_net_free(net);
}

static void assert_clauses(const LanElementFacts *element, const char *expected) {
    char found[512] = "";
    for (size_t i = 0; i < element->clause_count; i++)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s(%s)", element->clauses[i].keyword,
                 element->clauses[i].text);
    assert_string_equal(found, expected);
}

TEST(a_net_can_be_inspected) {
    LanNet *net = net_of(SHOP);
    lan_net_keep(net, (const char *[]){"load"}, 1, &error);
    LanInspection *facts = lan_inspect(net, &error);
    LanGraph *graph = lan_graph(net, &error);
    LanComplexity size;
    lan_complexity(net, nullptr, &size, &error);
    lan_net_free(net);

    assert_int_equal(facts->parameter_count, 2);
    assert_true(facts->parameters[0].value == 2.5);
    assert_string_equal(facts->parameters[1].text, "true");
    assert_string_equal(facts->attributes[0].type, "int");
    assert_int_equal(facts->channel_count, 3);
    for (size_t i = 0; i < facts->channel_count; i++) {
        const LanChannelFacts *channel = &facts->channels[i];
        assert_int_equal(channel->kept, !strcmp(channel->name, "load"));
        if (channel->kind == LAN_CHANNEL_WATCH) assert_string_equal(channel->watched, "count(orders)");
    }

    const LanElementFacts *work = &facts->elements[5];
    assert_int_equal(work->kind, LAN_ACTIVITY);
    assert_int_equal(work->origin.line, 8);
    assert_int_equal(work->origin.column, 12);
    assert_string_equal(facts->elements[work->to[0].position].keyword, "output");
    assert_string_equal(work->from[0].where, "size > 0");
    assert_string_equal(facts->elements[6].from[0].count, "2");
    assert_clauses(work, "when(true)servers(2)delay(size / 2.5)finish({ observe load = size })");
    assert_clauses(&facts->elements[3], "capacity(3)lifo()initial([{size = 7}])");
    assert_clauses(&facts->elements[4], "=([0, 1])");
    assert_int_equal(facts->elements[4].cells, 2);

    assert_int_equal(graph->vertex_count, lan_element_total(&size));
    for (size_t i = 0; i < graph->link_count; i++) size.links[graph->links[i].kind]--;
    for (size_t kind = 0; kind < LAN_LINK_KINDS; kind++) assert_int_equal(size.links[kind], 0);
    assert_string_equal(graph->vertices[5].name, "served[1]");
    assert_int_equal(graph->vertices[5].element, 4);
    assert_has(lan_inspection_json(facts, graph), "\"delay\": \"size / 2.5\"");
    lan_graph_free(graph);
    lan_inspection_free(facts);
}

TEST(an_element_knows_its_part) {
    LanNet *net =
        net_of("net inner { place p initial 1; transition t { from p; rate 2 } }\nnet outer { part one = inner() }");
    LanInspection *facts = lan_inspect(net, &error);
    assert_string_equal(facts->elements[1].part, "one");
    assert_clauses(&facts->elements[0], "initial(1)");
    assert_clauses(&facts->elements[1], "rate(2)");
    lan_inspection_free(facts);
    lan_net_free(net);
}

TEST(a_program_gets_the_json_of_the_command) {
    LanNet *net = lan_model_read(&(LanModel){.name = LINE, .keep = LAN_NAMES("lead_time")}, &error);
    LanChange *change = lan_optimize_checked(
        net, nullptr, &(LanVerifyOptions){.has_until = true, .until = 50, .seed = 1, .seeds = 2}, &error);
    assert_command_prints("optimize '" LINE "' --keep lead_time --until 50 --seeds 2 -o /dev/null",
                          lan_change_json(change, nullptr));
    assert_int_equal(change->verdict->verdict, LAN_EQUIVALENT);
    assert_true(change->after.complexity < change->before.complexity);

    LanStructure *structure = lan_structure(net, nullptr, &error);
    assert_command_prints("analyze '" LINE "' --keep lead_time --structure",
                          lan_analysis_json(&change->before, structure, nullptr, nullptr));
    assert_command_prints("rules", lan_rules_json());
    lan_structure_free(structure);
    lan_change_free(change);
    lan_net_free(net);

    LanExperimentOptions options = {.run = {.until = 1e5, .seed = 1},
                                    .sweep = LAN_NAMES("load=0.1:0.3:0.1"),
                                    .quantiles = (double[]){0.9},
                                    .quantile_count = 1};
    LanExperiment *experiment = lan_experiment_new(&(LanModel){.name = MM1}, &options, &error);
    assert_true(lan_experiment_run(experiment, &error));
    assert_command_prints("run '" MM1 "' --until 1e5 --sweep load=0.1:0.3:0.1 --quantiles 0.9",
                          lan_experiment_json(experiment, nullptr));
    assert_has(lan_experiment_csv(experiment), "max,p90\n0.1,");
    lan_experiment_free(experiment);
}

TEST(a_sweep_goes_on_past_a_point_that_fails) {
    LanModel model = {.text = "net n(k = 1, unused = 0) { register r = 0\n"
                              "transition t { after 1; do { r = r + 1; observe x = 9 % (k - r) } } }"};
    LanExperiment *experiment = lan_experiment_new(
        &model, &(LanExperimentOptions){.run.until = 5, .sweep = LAN_NAMES("k=2,9", "unused=0:1")}, &error);
    assert_null(lan_experiment_json(experiment, nullptr));
    assert_true(lan_experiment_run(experiment, &error));
    assert_int_equal(experiment->failed, 2);
    assert_contains(experiment->failures->next->message, "at k=2, unused=1: ");
    assert_int_equal(experiment->results[2]->channels[0].count, 5);

    assert_refused(lan_experiment_run(experiment, &error), "already");
    assert_refused(lan_sweep_net(experiment->sweep, 4, &model, &error), "no point 4");
    lan_experiment_free(experiment);
    assert_refused(lan_sweep_parse(LAN_NAMES("k=3:1"), &error), "the option `sweep` cannot go through `k=3:1`");
}

static void keep_note(void *kept, const char *text) { snprintf(kept, 256, "%s", text); }

/* The fold works out a departure past the clock's end, which the plain run never comes to. */
/* The original only counts its backlog, but the folded line keeps a time for each token. */
TEST(a_failed_optimized_run_is_made_again_from_the_start) {
    char note[256] = "", *events[2] = {};
    LanModel model = {.text = "net n { queue a; queue b; output done; watch w = 1; register n = 0\n"
                              "transition t { to a; when n < 100000; after 1; do { n = n + 1 } }\n"
                              "activity one { from a; to b; servers 1; delay 1000 }\n"
                              "activity two { from b; to done; servers 1; delay 1 } }",
                      .listener = {.note = keep_note, .context = note}};
    for (int optimize = 0; optimize < 2; optimize++) {
        size_t length = 0;
        FILE *stream = open_memstream(&events[optimize], &length);
        fputs("# before\n", stream);
        LanExperiment *experiment = lan_experiment_new(
            &model,
            &(LanExperimentOptions){.run = {.engine.max_memory = 200000, .until = 2e5, .events = stream},
                                    .optimize = optimize},
            &error);
        lan_experiment_run(experiment, &error);
        assert_succeeded();
        lan_experiment_free(experiment);
        fclose(stream);
    }
    assert_contains(note, "the original is run in its place");
    assert_same(events[0], events[1]);
}

TEST(a_script_needs_no_files) {
    LanModel model = {.name = LINE, .keep = LAN_NAMES("lead_time")};
    LanNet *net = lan_model_read(&model, &error);
    LanChange *optimized = lan_change_optimize(net, nullptr, &error);
    char *steps = lan_script_text(optimized->optimized, &model);
    LanChange *replayed = lan_script_apply(&(LanScript){.text = steps}, &(LanModel){.name = LINE}, &error);
    assert_succeeded();
    assert_same(lan_net_text(optimized->net, LAN_FORMAT_LAN, &error),
                lan_net_text(replayed->net, LAN_FORMAT_LAN, &error));
    lan_text_free(steps);
    lan_change_free(replayed);
    lan_change_free(optimized);
    lan_net_free(net);

    const char *stage = "net stage(d = 1) { input in; output out; activity a { from in; to out; delay d } }";
    LanScript script = {.text = "attach next --as b --set d=3", .files = &(LanSetting){"next", stage}, .file_count = 1};
    LanChange *longer = lan_script_apply(&script, &(LanModel){.text = stage}, &error);
    assert_true(lan_change_check(longer, nullptr, nullptr, &error));
    assert_true(lan_net_has_element(longer->net, "b.a"));
    assert_int_equal(longer->verdict->verdict, LAN_DIFFERENT);
    lan_change_free(longer);

    const char *const bad[][2] = {{"\nattach", "one second net"},         {"\nmerge a", "two elements"},
                                  {"\nflatten x", "no second net"},       {"\nexclude", "either"},
                                  {"\nflatten --as x", "unknown option"}, {"bind\nmodel", "first line"}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_null(lan_script_apply(&(LanScript){.text = bad[i][0]}, &(LanModel){.text = stage}, &error));
        assert_int_equal(error->line, 2);
        assert_refused(false, bad[i][1]);
    }
}

static const char *in_own_words(void *context, const char *message) {
    return strstr(message, "the option `max_firings`") || strstr(message, "the option `until") ? context : message;
}

TEST(a_report_is_in_the_clients_words) {
    LanNet *net = net_of("net n { transition t { after exponential(1); do { observe x = now } } }");
    LanReportOptions options = {.run.until = 200, .wording = {in_own_words, "pass until="}};
    LanReport *report = lan_report(net, nullptr, &options, &error);
    assert_succeeded();
    assert_has(lan_report_html(report), "\"pass until=\"");
    assert_has(lan_report_json(report), "\"title\": \"n\"");
    lan_report_free(report);

    options.sweep = LAN_NAMES("k=1");
    assert_refused(lan_report(net, nullptr, &options, &error), "model");
    assert_refused(lan_report(net, net, &options, &error), "one model");
    lan_net_free(net);
}

TEST(all_errors_of_a_chain_are_listed) {
    LanError *chain = lan_error_new("first");
    chain->next = lan_error_new("second\nmend it");
    assert_has(lan_error_json(chain, nullptr), "\"fix\": \"mend it\"");
    assert_has(lan_verdict_junit(nullptr, chain, nullptr, nullptr, nullptr), "<error>first\nsecond</error>");

    LanSurvey *survey = lan_survey_new();
    lan_survey_add(survey, "a\xFF.lan", nullptr, chain, nullptr);
    assert_has(lan_survey_json(survey), "\"error\": \"first\\nsecond\"");
    lan_survey_free(survey);
    lan_error_free(chain);
}

TEST(zeroed_options_are_as_none) {
    LanModel model = {.text = "net n { transition t { after 1; do { observe x = 1 } }; stop when now > 5 }"};
    char *json[2];
    for (int zeroed = 0; zeroed < 2; zeroed++) {
        LanExperiment *experiment = lan_experiment_new(&model, zeroed ? &(LanExperimentOptions){} : nullptr, &error);
        assert_true(lan_experiment_run(experiment, &error));
        assert_true(experiment->results[0]->stopped);
        json[zeroed] = lan_experiment_json(experiment, zeroed ? &(LanWording){} : nullptr);
        lan_experiment_free(experiment);
    }
    assert_same(json[0], json[1]);

    LanNet *net = net_of(model.text);
    LanReportOptions zeroed = {};
    LanReport *reports[] = {lan_report(net, nullptr, nullptr, &error), lan_report(net, nullptr, &zeroed, &error)};
    assert_same(lan_report_html(reports[0]), lan_report_html(reports[1]));
    lan_report_free(reports[0]);
    lan_report_free(reports[1]);
    lan_net_free(net);
}

TEST(null_is_an_error_or_an_empty_answer) {
    LanModel model = {.text = SHOP};
    LanNet *nets[2];
    assert_refused(lan_model_read(nullptr, &error), "NULL");
    assert_refused(lan_model_read(&(LanModel){}, &error), "NULL");
    assert_refused(lan_model_read(&(LanModel){.text = SHOP, .keep.count = 1}, &error), "NULL");
    assert_refused(lan_model_read_pair(nullptr, nullptr, 0, nets, &error), "NULL");
    assert_refused(lan_model_read_pair((LanModel[]){model, model}, nullptr, 1, nets, &error), "NULL");
    assert_refused(lan_inspect(nullptr, &error), "NULL");
    assert_refused(lan_graph(nullptr, &error), "NULL");
    assert_refused(lan_operate(nullptr, nullptr, nullptr, nullptr, &error), "NULL");
    assert_refused(lan_operate("atach", nullptr, nullptr, nullptr, &error), "unknown operation");
    assert_refused(lan_operate("attach", nullptr, nullptr, nullptr, &error), "two nets");
    assert_refused(lan_change_new(nullptr, nullptr, &error), "NULL");
    assert_refused(lan_change_check(nullptr, nullptr, nullptr, &error), "NULL");
    assert_refused(lan_optimize_checked(nullptr, nullptr, nullptr, &error), "NULL");
    assert_refused(lan_costs(nullptr, nullptr, nullptr, nullptr, &error), "NULL");
    assert_refused(lan_script_apply(nullptr, &model, &error), "NULL");
    assert_refused(lan_script_apply(&(LanScript){}, &model, &error), "NULL");
    assert_refused(lan_script_apply(&(LanScript){.text = "", .file_count = 1}, &model, &error), "NULL");
    assert_refused(lan_sweep_parse((LanNames){.count = 1}, &error), "NULL");
    assert_refused(lan_sweep_net(nullptr, 0, &model, &error), "NULL");
    assert_refused(lan_experiment_new(nullptr, nullptr, &error), "NULL");
    assert_refused(lan_experiment_new(&model, &(LanExperimentOptions){.quantile_count = 1}, &error), "NULL");
    assert_refused(lan_experiment_run(nullptr, &error), "NULL");
    assert_refused(lan_report(nullptr, nullptr, nullptr, &error), "NULL");
    assert_refused(lan_simulation_step(nullptr, nullptr, &error), "NULL");

    const void *const answers[] = {lan_analysis_json(nullptr, nullptr, nullptr, nullptr),
                                   lan_comparison_json(nullptr, nullptr),
                                   lan_findings_json(nullptr, nullptr),
                                   lan_error_json(nullptr, nullptr),
                                   lan_exploration_json(nullptr),
                                   lan_inspection_json(nullptr, nullptr),
                                   lan_drawing_json(nullptr, nullptr),
                                   lan_conversion_json(nullptr),
                                   lan_change_json(nullptr, nullptr),
                                   lan_results_json(nullptr, nullptr, 0, nullptr),
                                   lan_experiment_json(nullptr, nullptr),
                                   lan_experiment_csv(nullptr),
                                   lan_verdict_json(nullptr, nullptr, nullptr, nullptr),
                                   lan_verdict_worded(nullptr, nullptr, nullptr, nullptr),
                                   lan_verdict_junit(nullptr, nullptr, nullptr, nullptr, nullptr),
                                   lan_survey_json(nullptr),
                                   lan_report_html(nullptr),
                                   lan_report_json(nullptr),
                                   lan_script_text(nullptr, nullptr),
                                   lan_results_notes(nullptr)};
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) assert_null(answers[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arrivals_come_from_text_or_rows),
                                       cmocka_unit_test(every_kind_of_run_takes_arrivals_from_memory),
                                       cmocka_unit_test(a_net_can_be_inspected),
                                       cmocka_unit_test(an_element_knows_its_part),
                                       cmocka_unit_test(a_program_gets_the_json_of_the_command),
                                       cmocka_unit_test(a_sweep_goes_on_past_a_point_that_fails),
                                       cmocka_unit_test(a_failed_optimized_run_is_made_again_from_the_start),
                                       cmocka_unit_test(a_script_needs_no_files),
                                       cmocka_unit_test(a_report_is_in_the_clients_words),
                                       cmocka_unit_test(all_errors_of_a_chain_are_listed),
                                       cmocka_unit_test(zeroed_options_are_as_none),
                                       cmocka_unit_test(null_is_an_error_or_an_empty_answer)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
