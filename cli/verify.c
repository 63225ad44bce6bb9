#include "cli/commands.h"

#include <inttypes.h>
#include <string.h>

LanVerifyOptions verify_options(Call *call) {
    return (LanVerifyOptions){.engine = engine_options(call),
                              .has_until = has_option(call, OPTION_UNTIL),
                              .until = option_number(call, OPTION_UNTIL, 0),
                              .seed = option_count(call, OPTION_SEED, 1, 0, INT64_MAX / 2),
                              .seeds = (unsigned)option_count(call, OPTION_SEEDS, 0, 1, UINT32_MAX),
                              .ties = has_option(call, OPTION_TIES),
                              .sampled = has_option(call, OPTION_SAMPLED),
                              .effort = option_number(call, OPTION_EFFORT, 1),
                              .tolerance = option_share(call, OPTION_TOLERANCE),
                              .max_states = option_count(call, OPTION_MAX_STATES, 0, 1, INT32_MAX)};
}

void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file) {
    g_autofree char *text = lan_verdict_worded(verdict, first_name, second_name, &as_flags);
    fputs(text, file);
    if (has_option(call, OPTION_VERBOSE) && verdict->runs)
        note(call, "engines: %s and %s", lan_engine_name(verdict->nets[0].engine),
             lan_engine_name(verdict->nets[1].engine));
}

/* A shell command that makes just the run of the witness; null if it has none. */
static char *reproduction(const Call *call, const LanVerdict *verdict) {
    const LanWitness *witness = &verdict->witness;
    if (!witness->time) return nullptr;
    GString *line = g_string_new(nullptr);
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
    for (size_t i = 0; i < verdict->scope.settings.count; i++) {
        g_string_append(line, " --set");
        append_word(line, verdict->scope.settings.items[i]);
    }

    /* A horizon is read as a double, so one with more digits than that is rounded up. */
    double until = g_ascii_strtod(witness->time, nullptr);
    g_string_append_printf(line, " --seed %" PRIu64 " --seeds 1 --until %.15g%s%s", witness->seed,
                           strlen(witness->time) > 15 ? until * (1 + 1e-14) : until, witness->ties ? " --ties" : "",
                           witness->input ? " --input -" : "");
    return g_string_free(line, false);
}

static void print_costs(const Call *call, const LanVerdict *verdict, const LanCosts *costs) {
    Table table = table_new("lr");
    table_heading(&table, "", "S", costs->measured ? "seconds" : nullptr, "bytes", nullptr);
    for (unsigned side = 0; side < 2; side++) {
        table_heading(&table, operand(call, side), nullptr);
        table_number(&table, costs->complexity[side], 9);
        if (!costs->measured) continue;
        table_number(&table, verdict->nets[side].seconds, 3);
        table_cell(&table, "%zu", verdict->nets[side].bytes);
    }

    table_print(&table, stdout);
    if (costs->measured) printf("The second is %s improvement.\n", costs->improves ? "an" : "no");
}

/* The check's own error comes before that of the file. */
static void write_junit(Call *call, const LanVerdict *verdict) {
    LanError *error = g_steal_pointer(&call->error);
    g_autofree char *text = lan_verdict_junit(verdict, error, operand(call, 0), operand(call, 1), &as_flags);
    write_text(call, option_text(call, OPTION_JUNIT), text);
    if (!error) return;

    lan_error_free(call->error);
    call->error = error;
}

static void report(Call *call, const LanNet *first, const LanNet *second, const LanVerdict *verdict) {
    g_autofree char *command = reproduction(call, verdict);
    bool as_json = has_option(call, OPTION_JSON);
    if (!as_json) print_verdict(call, verdict, operand(call, 0), operand(call, 1), stdout);
    if (!as_json && command) printf("To reproduce it:\n  %s\n", command);
    if (!as_json && verdict->verdict == LAN_DIFFERENT) return;

    LanCosts costs = {};
    lan_costs(first, second, verdict, &costs, &call->error);
    if (as_json) print_json(lan_verdict_json(verdict, &costs, command, &as_flags));
    else print_costs(call, verdict, &costs);
}

static ExitCode verify(Call *call) {
    static const ExitCode codes[] = {
        [LAN_EQUIVALENT] = EXIT_DONE, [LAN_DIFFERENT] = EXIT_DIFFERENT, [LAN_INCONCLUSIVE] = EXIT_INCONCLUSIVE};
    LanVerifyOptions options = verify_options(call);
    options.map = option_pairs(call, OPTION_MAP, &options.map_count);
    options.preserve = option_level(call);
    const LanModel models[2] = {model_of(call, operand(call, 0)), model_of(call, operand(call, 1))};
    LanParameterOptions parameters = {has_option(call, OPTION_ANY_PARAMETERS), option_values(call, OPTION_SWEEP)};

    LanNet *nets[2] = {};
    g_autoptr(LanVerdict) verdict =
        call->error ? nullptr : lan_verify_models(models, &options, &parameters, nets, &call->error);
    g_autoptr(LanNet) first = nets[0], second = nets[1];
    if (has_option(call, OPTION_JUNIT)) write_junit(call, verdict);
    if (!verdict) return EXIT_ERROR;

    report(call, first, second, verdict);
    return codes[verdict->verdict];
}

const Command verify_command = {"verify",
                                "A B",
                                "Proves that two models react alike, or runs them side by side to tell them apart",
                                "lanfold verify examples/styles/events.lan examples/styles/processes.lan",
                                2,
                                2,
                                verify,
                                {OPTION_PRESERVE, OPTION_UNTIL, OPTION_SEEDS, OPTION_SEED, OPTION_EFFORT, OPTION_TIES,
                                 OPTION_MAP, OPTION_SAMPLED, OPTION_ANY_PARAMETERS, OPTION_SWEEP, OPTION_TOLERANCE,
                                 OPTION_MAX_STATES, OPTION_JUNIT, READING_OPTIONS, ENGINE_OPTIONS}};
