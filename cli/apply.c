#include "cli/commands.h"

static const Command model_line = {"model", "", "",      "model --keep response",
                                   1,       1,  nullptr, {OPTION_SET, OPTION_NET, OPTION_KEEP}};

/* An operation is written as on the command line, without its first operand. */
static LanError *usage_error(const Command *command, char **words) {
    static const Option own[] = {OPTION_OUTPUT, OPTION_JSON, OPTION_VERIFY, OPTION_PIECES};
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char **word = words; *word; word++) g_ptr_array_add(arguments, *word);
    g_ptr_array_insert(arguments, 1, "-");
    g_ptr_array_add(arguments, nullptr);

    Call line = {};
    parse_call(&line, command, (int)arguments->len - 1, (const char **)arguments->pdata);
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (has_option(&line, own[i]))
            refuse(&line, "-o, --json, --verify and --pieces have no place in a script\ngive them to `lanfold apply`");
    check_elements(&line);

    LanError *error = g_steal_pointer(&line.error);
    call_clear(&line);
    return error;
}

/* Of a line that is written wrongly, the command can say more than the library, which knows nothing of its help. */
static void explain_usage(LanError **error, const char *script) {
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    g_auto(GStrv) words = nullptr;
    unsigned number = (*error)->line;
    if (!number || number > g_strv_length(lines) || !g_shell_parse_argv(lines[number - 1], nullptr, &words, nullptr))
        return;

    const Command *command = g_str_equal(words[0], model_line.name) ? &model_line : find_command(words[0]);
    if (!command || (!command->is_operation && command != &model_line)) {
        if (words[1] && words[2] && !(*error)->hint)
            (*error)->hint = g_strdup("`lanfold --help` and `lanfold rules` list them");
        return;
    }

    LanError *usage = usage_error(command, words);
    if (!usage) return;
    usage->file = g_steal_pointer(&(*error)->file);
    usage->line = number;
    lan_error_free(*error);
    *error = usage;
}

static ExitCode apply_script(Call *call, const char *path) {
    LanModel model = model_of(call, operand(call, 0));
    g_autofree char *text = call->error ? nullptr : lan_lines_read(path, &call->error);
    if (!text) return EXIT_ERROR;

    g_autoptr(LanChange) change = lan_script_apply(&(LanScript){.name = path, .text = text}, &model, &call->error);
    if (!change && !g_strcmp0(call->error->file, path)) explain_usage(&call->error, text);
    return deliver(call, change, has_option(call, OPTION_VERIFY));
}

static ExitCode apply_rule(Call *call) {
    g_autoptr(LanNet) net = read_model(call, operand(call, 0));
    if (!net) return EXIT_ERROR;

    LanRewriter *rewriter = lan_rewriter_new(net);
    lan_rewriter_apply(rewriter, option_text(call, OPTION_RULE), option_text(call, OPTION_AT), &call->error);
    g_autoptr(LanNet) result = lan_rewriter_finish(rewriter);
    g_autoptr(LanChange) change = call->error ? nullptr : lan_change_new(net, result, &call->error);
    return deliver(call, change, has_option(call, OPTION_VERIFY));
}

static ExitCode apply(Call *call) {
    bool has_script = call->operands->len > 1;
    if (has_script == has_option(call, OPTION_RULE)) refuse(call, "apply takes either a script or --rule");
    if (!check_output(call)) return EXIT_ERROR;
    return has_script ? apply_script(call, operand(call, 1)) : apply_rule(call);
}

const Command apply_command = {"apply",
                               "MODEL [SCRIPT]",
                               "Applies a script of operations and rules, or one --rule",
                               "lanfold apply examples/line.lan --rule fuse-transition --at ship",
                               1,
                               2,
                               apply,
                               {OPTION_RULE, OPTION_AT, OPTION_OUTPUT, DELIVERY_OPTIONS}};
