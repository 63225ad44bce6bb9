#include "cli/report/report.h"

#include "cli/run/run.h"
#include "support/embedded.h"

#include <float.h>
#include <math.h>

extern const EmbeddedFile report_page[];

/* Past this many elements, a report leaves out what would not fit on a page. */
enum { LARGEST_DETAILED_NET = 20000, LARGEST_NET_WITH_INVARIANTS = 3000 };

typedef struct {
    Call *call;
    const LanNet *nets[2];
    int side;
    LanVerifyOptions options;
    const LanVerdict *verdict;
    double until;
} Subject;

json_t *or_error(Call *call, json_t *value) {
    g_autoptr(LanError) error = g_steal_pointer(&call->error);
    if (!error) return value;
    json_decref(value);
    print_error(error, "warning: ");
    return json_pack("{s:s}", "error", error->message);
}

static const LanWitness *witness_of(const Subject *subject) {
    return subject->verdict && subject->verdict->verdict == LAN_DIFFERENT && subject->verdict->witness.time
               ? &subject->verdict->witness
               : NULL;
}

static LanStepper *start_run(void *context, LanError **error) {
    const Subject *subject = context;
    if (witness_of(subject))
        return lan_stepper_of_witness(subject->nets, subject->side, &subject->options, witness_of(subject), error);
    return lan_stepper_new(subject->nets[subject->side], &subject->options.engine, subject->options.seed, error);
}

static json_t *drawing_json(const LanDrawing *drawing, size_t elements) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < elements; i++)
        json_array_append_new(nodes,
                              json_integer(drawing->nodes[i] == LAN_NOT_DRAWN ? -1 : (json_int_t)drawing->nodes[i]));
    return json_pack("{s:s, s:s?, s:I, s:o}", "svg", drawing->text, "remark", drawing->remark, "size",
                     (json_int_t)drawing->node_count, "nodes", nodes);
}

/* The page switches among these; the second is left out if it would be the same as the first. */
static json_t *drawings_json(Subject *subject, size_t elements) {
    static const char *const views[] = {"Net", "Parts folded", "Dependencies"};
    Call *call = subject->call;
    const LanNet *net = subject->nets[subject->side];
    g_autoptr(GPtrArray) folded = NULL;
    LanDrawOptions options = draw_options(call, net, &folded);
    if (subject->side)
        options =
            (LanDrawOptions){.focus = options.focus && lan_net_has_element(net, options.focus) ? options.focus : NULL};
    json_t *drawings = json_object();
    for (size_t view = 0, whole = 0; view < G_N_ELEMENTS(views) && !call->error; view++) {
        LanDrawOptions own = options;
        own.fold_parts |= view == 1;
        own.dependencies = view == 2;
        g_autoptr(LanDrawing) drawing = lan_draw(net, &own, &call->error);
        if (drawing && (view != 1 || drawing->node_count != whole))
            json_object_set_new(drawings, views[view], drawing_json(drawing, elements));
        if (drawing) whole = drawing->node_count;
    }
    return drawings;
}

static json_t *elements_json(const LanNet *net) {
    json_t *elements = json_array();
    for (size_t i = 0; lan_element_name(net, i); i++) {
        g_autofree char *text = lan_element_text(net, i);
        json_array_append_new(elements, json_pack("{s:s, s:s, s:s}", "name", lan_element_name(net, i), "kind",
                                                  lan_element_keyword(net, i), "text", text));
    }
    return elements;
}

static json_t *net_json(Subject *subject, const char *title) {
    Call *call = subject->call;
    const LanNet *net = subject->nets[subject->side];
    LanComplexity size;
    if (!lan_complexity(net, NULL, &size, &call->error)) return NULL;
    json_t *elements = lan_element_name(net, LARGEST_DETAILED_NET) ? json_array() : elements_json(net);
    LanFindings *findings = lan_check(net);
    json_t *report = json_pack("{s:s, s:s, s:o, s:o, s:o, s:o}", "title", title, "name", lan_net_name(net), "size",
                               complexity_json(&size), "elements", elements, "findings", findings_json(findings),
                               "drawings", drawings_json(subject, json_array_size(elements)));
    lan_findings_free(findings);
    show_structure(call, net, NULL, report);
    if (!lan_element_name(net, LARGEST_NET_WITH_INVARIANTS)) show_invariants(call, net, report);
    if (call->error || lan_net_is_untimed(net)) return report;
    json_object_set_new(report, "results", measure_net(call, net, &subject->until));
    double until =
        witness_of(subject) ? g_ascii_strtod(witness_of(subject)->time, NULL) * (1 + 4 * DBL_EPSILON) : INFINITY;
    if (json_array_size(elements))
        json_object_set_new(report, "recording", record_run(call, net, until, start_run, subject));
    return report;
}

static json_t *weights_json(void) {
    LanWeights weights = lan_default_weights();
    json_t *object = json_object();
    for (unsigned i = 0; i < LAN_ELEMENT_KINDS; i++)
        json_object_set_new(object, lan_element_kind_name(i), json_figure(weights.elements[i]));
    for (unsigned i = 0; i < LAN_LINK_KINDS; i++)
        json_object_set_new(object, lan_link_kind_name(i), json_figure(weights.links[i]));
    return object;
}

/* No `<` is left in the data, so that no name can end the script that holds it. */
static bool write_page(Call *call, const json_t *data) {
    g_autoptr(GString) page = g_string_new(embedded_file(report_page, "page.html")), scripts = g_string_new(NULL);
    char *dumped = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_auto(GStrv) pieces = g_strsplit(dumped, "<", -1);
    g_autofree char *text = g_strjoinv("\\u003c", pieces);
    free(dumped);
    for (const char *const *name =
             (const char *[]){"parts.js", "charts.js", "picture.js", "player.js", "page.js", NULL};
         *name; name++)
        g_string_append(scripts, embedded_file(report_page, *name));
    g_string_replace(page, "@STYLE@", embedded_file(report_page, "page.css"), 1);
    g_string_replace(page, "@SCRIPTS@", scripts->str, 1);
    g_string_replace(page, "@DATA@", text, 1);
    return write_text(call, output_path(call), page->str);
}

static char *title_of(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return g_utf8_make_valid(name, -1);
}

static json_t *gather(Subject *subject, const LanOptimized *optimized, ModelText *model) {
    Call *call = subject->call;
    json_t *nets = json_array(),
           *data = json_pack("{s:s, s:o, s:o}", "version", LANFOLD_VERSION, "weights", weights_json(), "nets", nets);
    for (subject->side = 0; subject->side < 2 && subject->nets[subject->side] && !call->error; subject->side++) {
        g_autofree char *title =
            optimized && subject->side ? g_strdup("optimized") : title_of(operand(call, (unsigned)subject->side));
        json_array_append_new(nets, net_json(subject, title));
    }
    if (model->text && !call->error) json_object_set_new(data, "sweep", measure_sweep(call, model, subject->until));
    if (subject->verdict) json_object_set_new(data, "verdict", verdict_json(subject->verdict));
    if (optimized)
        json_object_update_new(
            data, json_pack("{s:o, s:s?}", "steps", steps_json(optimized), "obstacle", optimized->obstacle));
    return data;
}

static void check_usage(Call *call) {
    if (writes_to_file(call) && !output_ends_in(call, ".html") && !output_ends_in(call, ".htm"))
        refuse(call, "a report is a web page\nend the name of %s in .html", output_path(call));
    if (call->operands->len > 1 && (has_option(call, OPTION_OPTIMIZE) || has_option(call, OPTION_SWEEP)))
        refuse(call, "--optimize and --sweep are for a report on one model");
    if (has_option(call, OPTION_JSON) && !writes_to_file(call))
        refuse(call, "--json and the report cannot share standard output\nadd -o FILE");
    if (!g_strcmp0(option_text(call, OPTION_INPUT), "-"))
        refuse(call, "a report makes several runs\ngive --input a file");
    /* What fails later only leaves a part of the report out, so the options are tried now. */
    LanEngineOptions engine = run_options(call).engine;
    if (engine.input && !call->error) lan_text_free(lan_text_read(engine.input, &(size_t){0}, &call->error));
}

static ExitCode report(Call *call) {
    check_usage(call);
    ModelText model = {0};
    g_autoptr(LanNet) first = NULL, second = NULL;
    if (call->operands->len > 1) read_two_models(call, &first, &second);
    else if (read_model_text(call, operand(call, 0), &model)) first = parse_model(call, &model, NULL, 0);
    LanOptimizeOptions optimizing = optimize_options(call);
    optimizing.explain = true;
    g_autoptr(LanOptimized) optimized =
        has_option(call, OPTION_OPTIMIZE) && !call->error ? lan_optimize(first, &optimizing, &call->error) : NULL;
    Subject subject = {call,
                       {first, optimized ? optimized->net : second},
                       .options = verify_options(call),
                       .until = run_options(call).until};
    subject.options.preserve = optimizing.preserve;
    subject.options.has_until = false;
    g_autoptr(LanVerdict) verdict =
        subject.nets[1] && !call->error ? lan_verify(first, subject.nets[1], &subject.options, &call->error) : NULL;
    subject.verdict = verdict;
    json_t *data = call->error ? NULL : gather(&subject, optimized, &model);
    lan_text_free(model.text);
    if (!call->error && write_page(call, data) && has_option(call, OPTION_JSON)) json_print(json_incref(data));
    json_decref(data);
    return EXIT_DONE;
}

const Command report_command = {"report",
                                "MODEL [OTHER]",
                                "Writes one web page that shows a model, its results and a run to replay",
                                "lanfold report examples/centre.lan --keep response --optimize -o centre.html",
                                1,
                                2,
                                report,
                                {OPTION_OUTPUT, OPTION_OPTIMIZE, OPTION_PRESERVE, OPTION_EFFORT, OPTION_UNTIL,
                                 OPTION_WARMUP, OPTION_SEED, OPTION_REPLICATIONS, OPTION_JOBS, OPTION_SWEEP,
                                 OPTION_FOLD, OPTION_FOCUS, READING_OPTIONS, ENGINE_OPTIONS}};
