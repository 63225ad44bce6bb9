#include "cli/commands.h"
#include "cli/flags.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

LanVerifyOptions verify_options(Call *call) {
    return (LanVerifyOptions){.engine = engine_options(call),
                              .has_until = has_option(call, OPTION_UNTIL),
                              .until = option_number(call, OPTION_UNTIL, 0),
                              .seed = option_count(call, OPTION_SEED, 1, 0, INT64_MAX / 2),
                              .seeds = (unsigned)option_count(call, OPTION_SEEDS, 0, 1, UINT32_MAX),
                              .ties = has_option(call, OPTION_TIES),
                              .effort = option_number(call, OPTION_EFFORT, 1),
                              .tolerance = option_share(call, OPTION_TOLERANCE),
                              .max_states = option_count(call, OPTION_MAX_STATES, 0, 1, INT32_MAX)};
}

static json_t *witness_json(const LanWitness *witness) {
    return json_pack("{s:s?, s:o, s:I, s:b, s:s?, s:s?, s:s?, s:[o, o]}", "channel", witness->channel, "time",
                     witness->time ? json_figure(g_ascii_strtod(witness->time, NULL)) : json_null(), "seed",
                     (json_int_t)witness->seed, "ties", witness->ties, "first", witness->first, "second",
                     witness->second, "input", witness->input, "firings", json_names(witness->firings[0]),
                     json_names(witness->firings[1]));
}

static json_t *coverage_json(const LanNetReport *net) {
    return json_pack("{s:I, s:I, s:o}", "points", (json_int_t)net->points, "covered",
                     (json_int_t)(net->points - net->uncovered.count), "never", json_names(net->uncovered));
}

json_t *verdict_json(const LanVerdict *verdict) {
    return json_pack("{s:s, s:b, s:I, s:i, s:s?, s:o, s:[o, o]}", "verdict", lan_verdict_name(verdict->verdict),
                     "proved", verdict->proved, "compared", (json_int_t)verdict->compared, "runs", (int)verdict->runs,
                     "reason", verdict->reason, "witness",
                     verdict->verdict == LAN_DIFFERENT ? witness_json(&verdict->witness) : json_null(), "coverage",
                     coverage_json(&verdict->nets[0]), coverage_json(&verdict->nets[1]));
}

void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file) {
    g_autofree char *plain = lan_verdict_text(verdict, first_name, second_name), *text = with_flags(plain);
    fputs(text, file);
    if (has_option(call, OPTION_VERBOSE) && verdict->runs)
        note(call, "engines: %s and %s", lan_engine_name(verdict->nets[0].engine),
             lan_engine_name(verdict->nets[1].engine));
}

/* A shell command that makes just the run of the witness; NULL if it has none. */
static char *reproduction(const Call *call, const LanWitness *witness) {
    if (!witness->time) return NULL;
    GString *line = g_string_new(NULL);
    if (witness->input) {
        g_auto(GStrv) rows = g_strsplit(witness->input, "\n", -1);
        g_string_append(line, "printf '%s\\n'");
        for (char **row = rows; *row && **row; row++) append_word(line, *row);
        g_string_append(line, " | ");
    }
    g_string_append(line, "lanfold verify");
    append_word(line, operand(call, 0));
    append_word(line, operand(call, 1));
    append_options(line, call,
                   (const Option[]){OPTION_SET, OPTION_NET, OPTION_KEEP, OPTION_MAP, OPTION_INPUT, OPTION_STEP,
                                    OPTION_PLUGIN, OPTION_MAX_FIRINGS, OPTION_MAX_MEMORY, OPTION_NONE});
    /* A horizon is read as a double, so one with more digits than that is rounded up. */
    double until = g_ascii_strtod(witness->time, NULL);
    g_string_append_printf(line, " --seed %" PRIu64 " --seeds 1 --until %.15g%s%s", witness->seed,
                           strlen(witness->time) > 15 ? until * (1 + 1e-14) : until, witness->ties ? " --ties" : "",
                           witness->input ? " --input -" : "");
    return g_string_free(line, false);
}

typedef enum { FALLS, STAYS, RISES } Change;

/* A change counts only beyond both a share and an amount. */
static Change change_of(double before, double after, double least_share, double least_amount) {
    if (fabs(after - before) <= fmax(least_share * before, least_amount)) return STAYS;
    return after < before ? FALLS : RISES;
}

/* Times are noisy, so a gain that S does not predict must be larger. A few words of state are no gain either. */
static bool is_improvement(const LanNetReport *nets, bool is_simpler) {
    const double share = 0.1, unpredicted_share = 0.3, least_seconds = 1e-3, least_bytes = 256;
    bool unpredicted = nets[1].seconds < nets[0].seconds && !is_simpler;
    Change time = change_of(nets[0].seconds, nets[1].seconds, unpredicted ? unpredicted_share : share, least_seconds);
    Change memory = change_of((double)nets[0].bytes, (double)nets[1].bytes, share, least_bytes);

    return (time == FALLS || memory == FALLS) && time != RISES && memory != RISES;
}

static void show_costs(Call *call, const LanNet *const *nets, const LanVerdict *verdict, json_t *report) {
    bool measured = verdict->nets[0].seconds > 0 && verdict->verdict == LAN_EQUIVALENT;
    Table table = table_new("lr");
    table_heading(&table, "", "S", measured ? "seconds" : NULL, "bytes", NULL);
    json_t *costs = json_array();
    LanComplexity sizes[2] = {0};
    for (unsigned side = 0; side < 2; side++) {
        const LanNetReport *net = &verdict->nets[side];
        lan_complexity(nets[side], NULL, &sizes[side], &call->error);
        json_array_append_new(costs, json_pack("{s:o, s:o, s:o}", "complexity", json_figure(sizes[side].complexity),
                                               "seconds", json_figure(measured ? net->seconds : NAN), "bytes",
                                               json_figure(measured ? (double)net->bytes : NAN)));
        table_heading(&table, operand(call, side), NULL);
        table_number(&table, sizes[side].complexity, 9);
        if (measured) table_number(&table, net->seconds, 3), table_cell(&table, "%zu", net->bytes);
    }

    bool improves = is_improvement(verdict->nets, sizes[1].complexity < sizes[0].complexity);
    table_print(&table, report ? NULL : stdout);
    if (measured && !report) printf("The second is %s improvement.\n", improves ? "an" : "no");
    if (report)
        json_object_update_new(report, json_pack("{s:O, s:o}", "nets", costs, "improvement",
                                                 measured ? json_boolean(improves) : json_null()));
    json_decref(costs);
}

static void write_junit(Call *call, const LanVerdict *verdict) {
    LanError *error = g_steal_pointer(&call->error);
    g_autofree char *details =
        verdict ? lan_verdict_text(verdict, operand(call, 0), operand(call, 1)) : g_strdup(error ? error->message : "");
    bool passed = verdict && verdict->verdict == LAN_EQUIVALENT;
    const char *kind = !verdict ? "error" : passed ? "system-out" : "failure";
    g_autofree char *text = g_markup_printf_escaped(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"lanfold\" tests=\"1\" failures=\"%d\" "
        "errors=\"%d\">\n"
        "  <testcase classname=\"lanfold.verify\" name=\"%s = %s\">\n    <%s>%s</%s>\n  </testcase>\n</testsuite>\n",
        verdict && !passed, !verdict, operand(call, 0), operand(call, 1), kind, details, kind);
    write_text(call, option_text(call, OPTION_JUNIT), text);
    if (error) lan_error_free(call->error), call->error = error;
}

static void report(Call *call, const LanNet *const *nets, const LanVerdict *verdict) {
    g_autofree char *command = reproduction(call, &verdict->witness);
    json_t *object = has_option(call, OPTION_JSON) ? verdict_json(verdict) : NULL;
    if (!object) print_verdict(call, verdict, operand(call, 0), operand(call, 1), stdout);
    if (command && object) json_object_set_new(json_object_get(object, "witness"), "command", json_string(command));
    else if (command) printf("To reproduce it:\n  %s\n", command);
    if (object || verdict->verdict != LAN_DIFFERENT) show_costs(call, nets, verdict, object);
    if (object) json_print(object);
}

static ExitCode verify(Call *call) {
    LanVerifyOptions options = verify_options(call);
    g_autoptr(GArray) renamed = option_pairs(call, OPTION_MAP);
    options.preserve = option_level(call);
    options.map = (const LanSetting *)renamed->data;
    options.map_count = renamed->len;
    g_autoptr(LanNet) first = NULL, second = NULL;
    g_autoptr(LanVerdict) verdict =
        read_two_models(call, &first, &second) ? lan_verify(first, second, &options, &call->error) : NULL;
    if (has_option(call, OPTION_JUNIT)) write_junit(call, verdict);
    if (!verdict) return EXIT_ERROR;
    report(call, (const LanNet *[]){first, second}, verdict);
    return verdict->verdict == LAN_EQUIVALENT  ? EXIT_DONE
           : verdict->verdict == LAN_DIFFERENT ? EXIT_DIFFERENT
                                               : EXIT_INCONCLUSIVE;
}

const Command verify_command = {"verify",
                                "A B",
                                "Runs two models side by side and compares their reactions",
                                "lanfold verify examples/styles/events.lan examples/styles/processes.lan",
                                2,
                                2,
                                verify,
                                {OPTION_PRESERVE, OPTION_UNTIL, OPTION_SEEDS, OPTION_SEED, OPTION_EFFORT, OPTION_TIES,
                                 OPTION_MAP, OPTION_TOLERANCE, OPTION_MAX_STATES, OPTION_JUNIT, READING_OPTIONS,
                                 ENGINE_OPTIONS}};
