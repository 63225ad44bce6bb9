#include "cli/commands.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static const Command *const commands[] = {
    &check_command,   &analyze_command, &optimize_command, &verify_command,  &run_command,     &solve_command,
    &explore_command, &draw_command,    &report_command,   &debug_command,   &convert_command, &merge_command,
    &overlay_command, &attach_command,  &iterate_command,  &exclude_command, &section_command, &convolve_command,
    &flatten_command, &apply_command,   &rules_command};

const Command *find_command(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i]->name)) return commands[i];
    return nullptr;
}

/* The man page and the completion in packaging/ read this layout. */
static void print_overview(FILE *file) {
    fputs("Usage: lanfold COMMAND MODEL [OPTION...]\n\n"
          "Analyses, transforms and runs Logic Activity Networks. A model is a .lan, PNML,\n"
          "GreatSPN .PNPRO or PIPE .xml file, or - for standard input.\n\nCommands:\n",
          file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(file, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fprintf(file, "\n`lanfold COMMAND --help` lists a command's options.\n\nExample:\n  %s\n", run_command.example);
}

static ExitCode dispatch(Call *call, int count, const char **words) {
    if (g_str_equal(words[0], "--version")) return puts("lanfold " LANFOLD_VERSION), EXIT_DONE;
    if (g_str_equal(words[0], "help") && count > 1)
        return dispatch(call, 2, (const char *[]){words[1], "--help", nullptr});
    if (g_strv_contains((const char *[]){"help", "--help", "-h", nullptr}, words[0]))
        return print_overview(stdout), EXIT_DONE;
    const Command *command = find_command(words[0]);
    if (command) return parse_call(call, command, count, words) ? command->run(call) : EXIT_DONE;
    return refuse(call, "unknown command `%s`\n`lanfold --help` lists the commands", words[0]);
}

/* GLib ends the process when it gets no memory; a script should see that as an error, not as a crash. */
static void end_without_memory(const char *domain, GLogLevelFlags level, const char *message, void *data) {
    if (!strstr(message, "failed to allocate")) return g_log_default_handler(domain, level, message, data);
    fputs("lanfold: out of memory\n  fix: make the model smaller, or raise the process's `ulimit`\n", stderr);
    _exit(EXIT_ERROR);
}

int main(int count, const char **words) {
    if (count < 2) {
        print_overview(stderr);
        return EXIT_ERROR;
    }
    signal(SIGXFSZ, SIG_IGN); /* a write past the file size limit then fails like any other */
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_without_memory, nullptr);
    protect_words(words + 1);
    Call call = {};
    ExitCode code = dispatch(&call, count - 1, words + 1);
    if (fflush(stdout) || ferror(stdout)) refuse(&call, "cannot write to standard output: %s", g_strerror(errno));
    if (call.error && !call.quiet) print_error(call.error, "");
    if (call.error) code = EXIT_ERROR;
    call_clear(&call);
    return (int)code;
}
