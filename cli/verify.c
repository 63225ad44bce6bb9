#include "cli/commands.h"

#include <inttypes.h>

LanVerifyOptions verify_options(Call *call) {
    return (LanVerifyOptions){.engine = engine_options(call),
                              .has_until = has_option(call, OPTION_UNTIL),
                              .until = option_number(call, OPTION_UNTIL, 0),
                              .seed = option_count(call, OPTION_SEED, 1, 0, INT64_MAX / 2),
                              .seeds = (unsigned)option_count(call, OPTION_SEEDS, 0, 1, UINT32_MAX)};
}

static json_t *witness_json(const LanWitness *witness) {
    return json_pack("{s:s?, s:o, s:I, s:s?, s:s?, s:s?}", "channel", witness->channel, "time",
                     witness->time ? json_figure(g_ascii_strtod(witness->time, NULL)) : json_null(), "seed",
                     (json_int_t)witness->seed, "first", witness->first, "second", witness->second, "input",
                     witness->input);
}

json_t *verdict_json(const LanVerdict *verdict) {
    return json_pack("{s:s, s:b, s:I, s:i, s:s?, s:o}", "verdict", lan_verdict_name(verdict->verdict), "proved",
                     verdict->proved, "compared", (json_int_t)verdict->compared, "runs", (int)verdict->runs, "reason",
                     verdict->reason, "witness",
                     verdict->verdict == LAN_DIFFERENT ? witness_json(&verdict->witness) : json_null());
}

static void print_witness(const LanWitness *witness, const char *first_name, const char *second_name, FILE *file) {
    fputs("different:", file);
    if (witness->channel) fprintf(file, " channel `%s`", witness->channel);
    else fputs(witness->time ? " the runs do not end alike" : " the inputs", file);
    if (witness->time)
        fprintf(file, " at time %s with seed %" PRIu64 "%s", witness->time, witness->seed,
                witness->input ? " and generated arrivals" : "");
    fputc('\n', file);
    Table table = table_new("l");
    table_heading(&table, "", first_name, witness->first, NULL);
    table_heading(&table, "", second_name, witness->second, NULL);
    table_print(&table, file);
    if (witness->channel && !witness->time) fputs("To compare only some channels, name them with --keep.\n", file);
}

void print_verdict(const Call *call, const LanVerdict *verdict, const char *first_name, const char *second_name,
                   FILE *file) {
    if (verdict->verdict == LAN_DIFFERENT) print_witness(&verdict->witness, first_name, second_name, file);
    else if (verdict->verdict == LAN_INCONCLUSIVE) fprintf(file, "inconclusive: %s\n", verdict->reason);
    else
        fprintf(file, "equivalent%s: %" PRId64 " entries are identical in %u run%s\n",
                verdict->proved ? " (proved)" : "", verdict->compared, verdict->runs, verdict->runs == 1 ? "" : "s");
    if (has_option(call, OPTION_VERBOSE) && verdict->runs)
        note(call, "engines: %s and %s", lan_engine_name(verdict->engines[0]), lan_engine_name(verdict->engines[1]));
}

static ExitCode verify(Call *call) {
    LanVerifyOptions options = verify_options(call);
    if (option_level(call) != LAN_EXACT) refuse(call, "only the level `exact` can be verified");
    g_autoptr(LanNet) first = NULL, second = NULL;
    g_autoptr(LanVerdict) verdict =
        read_two_models(call, &first, &second) ? lan_verify(first, second, &options, &call->error) : NULL;
    if (!verdict) return EXIT_ERROR;
    if (has_option(call, OPTION_JSON)) json_print(verdict_json(verdict));
    else print_verdict(call, verdict, operand(call, 0), operand(call, 1), stdout);
    return verdict->verdict == LAN_EQUIVALENT  ? EXIT_DONE
           : verdict->verdict == LAN_DIFFERENT ? EXIT_DIFFERENT
                                               : EXIT_INCONCLUSIVE;
}

const Command verify_command = {
    "verify",
    "A B",
    "Runs two models side by side and compares their reactions",
    "lanfold verify examples/centre.lan small.lan --keep response",
    2,
    2,
    verify,
    {OPTION_PRESERVE, OPTION_UNTIL, OPTION_SEEDS, OPTION_SEED, READING_OPTIONS, ENGINE_OPTIONS}};
