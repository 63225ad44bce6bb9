/* Scripts: an operation or a rule on each line. `apply` runs them, and `optimize --script` writes them. */
#include "cli/commands.h"

#include <string.h>

static const Command model_line = {"model", "", "",   "model --keep response",
                                   1,       1,  NULL, {OPTION_SET, OPTION_NET, OPTION_KEEP}};

/* The net so far is in one of the two; a run of rules shares one rewriter. */
typedef struct {
    Call *call;
    const char *path;
    LanNet *original, *net;
    LanRewriter *rewriter;
} Script;

static const LanNet *current_net(Script *script) {
    if (!script->original) script->original = read_model(script->call, operand(script->call, 0));
    if (script->rewriter) script->net = lan_rewriter_finish(g_steal_pointer(&script->rewriter));
    return script->net ? script->net : script->original;
}

static void apply_rule(Script *script, const char *rule, const char *subject) {
    if (!script->rewriter && current_net(script)) script->rewriter = lan_rewriter_new(current_net(script));
    g_clear_pointer(&script->net, lan_net_free);
    if (script->rewriter && rule) lan_rewriter_apply(script->rewriter, rule, subject, &script->call->error);
}

/* Its options count as if they stood before those of the command line. */
static void take_model_line(Script *script, Call *line) {
    if (script->original) refuse(line, "`model` must be the first line");
    for (const Option *option = model_line.options; *option; option++)
        for (guint i = *option == OPTION_KEEP && has_option(script->call, *option) ? 0 : line->values[*option]->len;
             i-- > 0;)
            g_ptr_array_insert(script->call->values[*option], 0, strdup(line->values[*option]->pdata[i]));
}

/* A second net is looked for as an import would be: beside the script, then in the component library. */
static LanNet *read_second_net(const Script *script, Call *line) {
    g_autofree char *folder = g_path_get_dirname(script->path);
    g_autofree char *beside = g_path_is_absolute(operand(line, 1)) ? g_strdup(operand(line, 1))
                                                                   : g_build_filename(folder, operand(line, 1), NULL);
    const char *component = g_file_test(beside, G_FILE_TEST_EXISTS) ? NULL : lan_library_text(operand(line, 1));
    if (!component) return read_model(line, beside);
    return parse_model(
        line, &(ModelText){.name = operand(line, 1), .text = (char *)component, .length = strlen(component)}, NULL, 0);
}

static void apply_operation(Script *script, Call *line) {
    static const Option own[] = {OPTION_OUTPUT, OPTION_JSON, OPTION_VERIFY, OPTION_PIECES};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (has_option(line, own[i]))
            refuse(line, "-o, --json, --verify and --pieces have no place in a script\ngive them to `lanfold apply`");
    const LanNet *net = current_net(script);
    g_autoptr(LanNet) second = takes_second_net(line->command, line) ? read_second_net(script, line) : NULL;
    LanNet *result = net && !line->error ? line->command->operate(line, net, second) : NULL;
    if (!result) return;
    show_notes(line, result);
    lan_net_free(script->net);
    script->net = result;
}

/* An operation is written as on the command line, without its first operand. */
static void apply_words(Script *script, const Command *command, char **words) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char **word = words; *word; word++) g_ptr_array_add(arguments, *word);
    g_ptr_array_insert(arguments, 1, "-");
    g_ptr_array_add(arguments, NULL);
    Call line = {0};
    if (parse_call(&line, command, (int)arguments->len - 1, (const char **)arguments->pdata))
        (command->operate ? apply_operation : take_model_line)(script, &line);
    if (!script->call->error) script->call->error = g_steal_pointer(&line.error);
    call_clear(&line);
}

static void apply_line(Script *script, char *text) {
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) problem = NULL;
    if (!*g_strstrip(text) || *text == '#') return;
    if (!g_shell_parse_argv(text, NULL, &words, &problem)) {
        refuse(script->call, "%s", problem->message);
        return;
    }
    const Command *command = g_str_equal(words[0], model_line.name) ? &model_line : find_command(words[0]);
    if (command && (command->operate || command == &model_line)) apply_words(script, command, words);
    else if (words[1] && words[2])
        refuse(script->call,
               "`%s` is no operation, and a rule takes at most one element\n`lanfold --help` and `lanfold rules` list "
               "them",
               words[0]);
    else apply_rule(script, g_str_equal(words[0], "bind") ? NULL : words[0], words[1]);
}

static void apply_file(Script *script) {
    g_autofree char *text = lan_lines_read(script->path, &script->call->error);
    char *rest = text;
    for (unsigned number = 1; rest && !script->call->error; number++) {
        apply_line(script, strsep(&rest, "\n"));
        LanError *error = script->call->error;
        if (!error) continue;
        if (error->file) note(script->call, "while applying %s:%u", script->path, number);
        else error->file = g_strdup(script->path), error->line = number;
    }
}

static ExitCode apply(Call *call) {
    Script script = {.call = call, .path = call->operands->len > 1 ? operand(call, 1) : NULL};
    if (!script.path == !has_option(call, OPTION_RULE)) refuse(call, "apply takes either a script or --rule");
    if (!check_output(call)) return EXIT_ERROR;
    if (script.path) apply_file(&script);
    else apply_rule(&script, option_text(call, OPTION_RULE), option_text(call, OPTION_AT));
    const LanNet *result = call->error && !script.rewriter ? NULL : current_net(&script);
    ExitCode code =
        call->error ? EXIT_ERROR : deliver(call, script.original, result, has_option(call, OPTION_VERIFY), NULL);
    lan_net_free(script.net);
    lan_net_free(script.original);
    return code;
}

const Command apply_command = {"apply",
                               "MODEL [SCRIPT]",
                               "Applies a script of operations and rules, or one --rule",
                               "lanfold apply examples/line.lan --rule fuse-transition --at ship",
                               1,
                               2,
                               apply,
                               {OPTION_RULE, OPTION_AT, OPTION_OUTPUT, DELIVERY_OPTIONS}};

char *script_text(const Call *call, const LanOptimized *optimized) {
    GString *text = g_string_new(model_line.name);
    append_options(text, call, model_line.options);
    g_string_append(text, "\nbind\n");
    for (size_t i = 0; i < optimized->step_count; i++) {
        g_string_append(text, optimized->steps[i].rule);
        if (optimized->steps[i].subject) append_word(text, optimized->steps[i].subject);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
