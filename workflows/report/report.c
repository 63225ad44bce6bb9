#include "workflows/report/report.h"

#include "engine/experiment/options.h"
#include "engine/input/source.h"
#include "support/embedded.h"
#include "workflows/experiment/experiment.h"

#include <float.h>
#include <math.h>

extern const EmbeddedFile report_page[];

/* Past this many elements, a report leaves out what would not fit on a page. */
enum { LARGEST_DETAILED_NET = 20000, LARGEST_NET_WITH_INVARIANTS = 3000 };

struct LanReport {
    json_t *data;
};

/* The one or two nets, of which that at `side` is at hand. */
typedef struct {
    Reporter *reporter;
    const LanNet *nets[2];
    int side;
    LanVerifyOptions options;
    const LanVerdict *verdict;
} Subject;

json_t *or_error(Reporter *reporter, json_t *value) {
    g_autoptr(LanError) error = g_steal_pointer(reporter->error);
    if (!error) return value;

    json_decref(value);
    const LanListener *listener = &reporter->options.listener;
    if (listener->warn) listener->warn(listener->context, error);
    return json_pack("{s:o}", "error", error_json(error, &reporter->options.wording));
}

static const LanWitness *witness_of(const Subject *subject) {
    const LanVerdict *verdict = subject->verdict;
    return verdict && verdict->verdict == LAN_DIFFERENT && verdict->witness.time ? &verdict->witness : nullptr;
}

static LanStepper *start_run(void *context, LanError **error) {
    const Subject *subject = context;
    if (witness_of(subject))
        return lan_stepper_of_witness(subject->nets, subject->side, &subject->options, witness_of(subject), error);
    return lan_stepper_new(subject->nets[subject->side], &subject->options.engine, subject->options.seed, error);
}

static json_t *drawing_json(const LanDrawing *drawing, size_t elements, const LanWording *wording) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < elements; i++)
        json_array_append_new(nodes,
                              json_integer(drawing->nodes[i] == LAN_NOT_DRAWN ? -1 : (json_int_t)drawing->nodes[i]));
    return json_pack("{s:s, s:o, s:I, s:o}", "svg", drawing->text, "remark", json_message(drawing->remark, wording),
                     "size", (json_int_t)drawing->node_count, "nodes", nodes);
}

/* The page switches among these; the second is left out if it would be the same as the first. */
static json_t *drawings_json(Subject *subject, size_t elements) {
    static const char *const views[] = {"Net", "Parts folded", "Dependencies"};
    Reporter *reporter = subject->reporter;
    const LanNet *net = subject->nets[subject->side];
    LanDrawOptions options = reporter->options.draw;
    if (subject->side)
        options = (LanDrawOptions){.focus = lan_net_has_element(net, options.focus) ? options.focus : nullptr};

    json_t *drawings = json_object();
    for (size_t view = 0, whole = 0; view < G_N_ELEMENTS(views) && !*reporter->error; view++) {
        LanDrawOptions own = options;
        own.fold_parts |= view == 1;
        own.dependencies = view == 2;
        g_autoptr(LanDrawing) drawing = lan_draw(net, &own, reporter->error);
        if (drawing && (view != 1 || drawing->node_count != whole))
            json_object_set_new(drawings, views[view], drawing_json(drawing, elements, &reporter->options.wording));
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

static void add_facts(Reporter *reporter, const LanNet *net, json_t *report) {
    LanStructure *structure = *reporter->error ? nullptr : lan_structure(net, nullptr, reporter->error);
    if (structure) json_object_update_new(report, structure_json(structure));
    lan_structure_free(structure);
    if (*reporter->error || net->elements.count > LARGEST_NET_WITH_INVARIANTS) return;

    LanInvariants *invariants = lan_invariants(net, nullptr, reporter->error);
    if (invariants) json_object_update_new(report, invariants_json(invariants, false));
    if (invariants && !invariants->complete)
        tell(&reporter->options.listener, "the linear programs ran out of budget; what is listed holds, but more may");
    lan_invariants_free(invariants);
}

static json_t *net_json(Subject *subject, const char *title) {
    Reporter *reporter = subject->reporter;
    const LanNet *net = subject->nets[subject->side];
    LanComplexity size;
    if (!lan_complexity(net, nullptr, &size, reporter->error)) return nullptr;

    json_t *elements = net->elements.count > LARGEST_DETAILED_NET ? json_array() : elements_json(net);
    LanFindings *findings = lan_check(net);
    json_t *report = json_pack("{s:o, s:s, s:o, s:o, s:o}", "title", json_any_text(title), "name", net->name, "size",
                               complexity_json(&size), "elements", elements, "findings",
                               findings_json(findings, &reporter->options.wording));
    lan_findings_free(findings);
    json_object_set_new(report, "drawings", drawings_json(subject, json_array_size(elements)));
    add_facts(reporter, net, report);
    if (*reporter->error || net->untimed) return report;

    json_object_set_new(report, "results", measure_net(reporter, net));
    const LanWitness *witness = witness_of(subject);
    double until = witness ? g_ascii_strtod(witness->time, nullptr) * (1 + 4 * DBL_EPSILON) : INFINITY;
    if (json_array_size(elements))
        json_object_set_new(report, "recording", record_run(reporter, net, until, start_run, subject));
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

static const char *title_of(const Subject *subject) {
    const LanReportOptions *options = &subject->reporter->options;
    if (options->titles[subject->side]) return options->titles[subject->side];
    return options->optimize && subject->side ? "optimized" : subject->nets[subject->side]->name;
}

static json_t *gather(Subject *subject, const LanOptimized *optimized) {
    Reporter *reporter = subject->reporter;
    const LanWording *wording = &reporter->options.wording;
    json_t *nets = json_array();
    json_t *data = json_pack("{s:s, s:o, s:o}", "version", LANFOLD_VERSION, "weights", weights_json(), "nets", nets);
    for (subject->side = 0; subject->side < 2 && subject->nets[subject->side] && !*reporter->error; subject->side++)
        json_array_append_new(nets, net_json(subject, title_of(subject)));

    bool is_one_model = optimized || !subject->nets[1];
    if (is_one_model && !*reporter->error) json_object_set_new(data, "sweep", measure_sweep(reporter));
    if (subject->verdict) json_object_set_new(data, "verdict", verdict_json(subject->verdict, wording));
    if (!optimized) return data;

    json_object_set_new(data, "steps", steps_json(optimized));
    json_object_set_new(data, "obstacle", json_message(optimized->obstacle, wording));
    return data;
}

static json_t *compare_and_gather(Reporter *reporter, const LanNet *first, const LanNet *second) {
    const LanReportOptions *options = &reporter->options;
    LanOptimizeOptions optimizing = {
        .preserve = options->preserve, .fixed_step = options->run.engine.step != 0, .explain = true};
    g_autoptr(LanOptimized) optimized = options->optimize ? lan_optimize(first, &optimizing, reporter->error) : nullptr;
    if (optimized) second = optimized->net;

    LanVerifyOptions checking = {.engine = options->run.engine,
                                 .seed = options->run.seed,
                                 .preserve = options->preserve,
                                 .effort = options->effort,
                                 .sampled = options->optimize,
                                 .by_name_only = options->optimize};
    g_autoptr(LanVerdict) verdict = second ? lan_verify(first, second, &checking, reporter->error) : nullptr;
    return *reporter->error ? nullptr : gather(&(Subject){reporter, {first, second}, 0, checking, verdict}, optimized);
}

static bool are_usable(const LanReportOptions *options, const LanNet *second, LanError **error) {
    if (second && (options->optimize || options->sweep.count))
        return fail(error, NOWHERE, "the option `optimize` and the option `sweep` are for a report on one model");
    if (options->run.events || options->run.trace || options->run.cluster)
        return fail(error, NOWHERE, "a report makes several runs, so it takes no events, trace or cluster");
    return !options->sweep.count || is_given(options->model, "model of the sweep", error);
}

LanReport *lan_report(const LanNet *first, const LanNet *second, const LanReportOptions *options, LanError **error) {
    Reporter reporter = {.error = error};
    if (options) reporter.options = *options;
    if (!is_given(first, "net", error) || !are_usable(&reporter.options, second, error)) return nullptr;

    LanRunOptions *run = &reporter.options.run;
    *run = run_options_or_defaults(run);
    reporter.until = run->until;
    reporter.repeatable = reporter.options.model && can_run_again(reporter.options.model, run);

    /* What fails later only leaves a part of the report out, so the arrivals are fetched now, and once. */
    g_autoptr(GString) input = arrivals_text(&run->engine, error);
    LanArrivals arrivals = {.name = arrivals_name(&run->engine)};
    if (input) {
        arrivals.csv = input->str;
        arrivals.length = input->len;
        run->engine.arrivals = &arrivals;
        run->engine.input = nullptr;
    }

    json_t *data = *error ? nullptr : compare_and_gather(&reporter, first, second);
    if (!*error) return g_memdup2(&(LanReport){data}, sizeof(LanReport));
    json_decref(data);
    return nullptr;
}

char *lan_report_html(const LanReport *report) {
    static const char *const script_names[] = {"parts.js", "charts.js", "picture.js", "player.js", "page.js"};
    if (!report) return nullptr;

    /* No `<` is left in the data, so that no name can end the script that holds it. */
    g_autofree char *dumped = json_dumped(report->data, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_auto(GStrv) pieces = g_strsplit(dumped, "<", -1);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);
    g_autoptr(GString) scripts = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(script_names); i++)
        g_string_append(scripts, embedded_file(report_page, script_names[i]));

    GString *page = g_string_new(embedded_file(report_page, "page.html"));
    g_string_replace(page, "@STYLE@", embedded_file(report_page, "page.css"), 1);
    g_string_replace(page, "@SCRIPTS@", scripts->str, 1);
    g_string_replace(page, "@DATA@", data, 1);
    return g_string_free(page, false);
}

char *lan_report_json(const LanReport *report) { return report ? json_text(json_incref(report->data)) : nullptr; }

void lan_report_free(LanReport *report) {
    if (report) json_decref(report->data);
    g_free(report);
}
