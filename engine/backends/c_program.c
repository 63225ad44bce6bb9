/* A program that builds on its own: the generated code, its tables and a `main`. */
#include "engine/backends/c_source.h"

#include <inttypes.h>

static void print_table(const char *name, Numbers table, GString *out) {
    g_string_append_printf(out, "static const uint32_t %s[] = {", name);
    for (uint32_t i = 0; i < table.count; i++)
        g_string_append_printf(out, "%s%u,", i % 24 ? "" : "\n    ", table.items[i]);
    g_string_append(out, "0};\n");
}

static void print_channel(const Program *program, const Channel *channel, GString *out) {
    g_string_append(out, "    {\"");
    for (const char *byte = channel->name; *byte; byte++) g_string_append_printf(out, "\\%03o", (unsigned char)*byte);
    g_string_append_printf(out, "\", %u, %d, %d, %d},\n", program->tallies[channel->id],
                           channel->kind != LAN_CHANNEL_OUTPUT, channel->kind == LAN_CHANNEL_WATCH,
                           channel->type == TYPE_TIME);
}

static void print_main(const Program *program, GString *out) {
    g_string_append_printf(out, "static const Value first_words[%u] = {{0},\n", program->words.count);
    for (uint32_t i = 0; i < program->words.count; i++)
        if (program->words.items[i].bits)
            g_string_append_printf(out, "    [%u].bits = 0x%" PRIx64 ",\n", i, program->words.items[i].bits);
    g_string_append(out, "};\nstatic const uint32_t streams[] = {");
    EACH (stream, program->streams) g_string_append_printf(out, "%u, ", stream.header);
    g_string_append(out, "0};\nstatic const StandaloneChannel channels[] = {\n");
    EACH (channel, program->net->channels)
        if (!channel->dropped) print_channel(program, channel, out);
    g_string_append_printf(
        out,
        "    {0}};\nint main(int count, char **arguments) {\n"
        "    Standalone model = {first_words, %u, records, chains, streams, channels, RESOLUTION, lanfold_run};\n"
        "    return standalone_main(&model, count, arguments);\n}\n",
        program->words.count);
}

char *lan_net_c_program(const LanNet *net, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;
    EACH (external, net->externals)
        fail(error, external->location,
             "a program that builds on its own cannot hold extern `%s`\nrun it with the option `plugins`",
             external->name);
    if (*error || !has_timing(net, error)) return nullptr;
    Program *program = program_lower(net, (LoweringOptions){});
    GString *out =
        g_string_new("/* Build: cc -O2 -fno-math-errno FILE.c -lm -o model      Run: ./model UNTIL [SEED] */\n");
    print_table("chains", print_program(program, true, out, program->arena).chains, out);
    print_table("records", program->records, out);
    print_main(program, out);
    program_free(program);
    return g_string_free(out, false);
}
