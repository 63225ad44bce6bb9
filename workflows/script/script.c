/* Scripts: an operation or a rule on each line. */
#include "support/files.h"
#include "workflows/script/line.h"

#include <string.h>

/* The net so far is in `net` or in the rewriter, which a run of rules shares; at first it is the original. */
typedef struct {
    const LanScript *script;
    const char *name;
    LanModel model;
    Arena *arena;
    LanError **error;
    Net *original, *net;
    LanRewriter *rewriter;
    bool keeps_divergence;
} Replay;

static const Net *current_net(Replay *replay) {
    if (!replay->original) replay->original = lan_model_read(&replay->model, replay->error);
    if (replay->rewriter) replay->net = lan_rewriter_finish(g_steal_pointer(&replay->rewriter));
    return replay->net ? replay->net : replay->original;
}

/* Without a rule, it only binds the parameters. */
static void apply_rule(Replay *replay, const char *rule, const char *subject) {
    if (!replay->rewriter) replay->rewriter = lan_rewriter_new(current_net(replay));
    g_clear_pointer(&replay->net, lan_net_free);
    if (replay->keeps_divergence) lan_rewriter_keep_divergence(replay->rewriter);
    if (replay->rewriter && rule) lan_rewriter_apply(replay->rewriter, rule, subject, replay->error);
}

/* The model's own options override the line's. */
static void take_model_line(Replay *replay, ScriptLine *line) {
    LanModel *model = &replay->model;
    if (replay->original) fail(replay->error, NOWHERE, "`model` must be the first line");

    for (size_t i = 0; i < model->options.setting_count; i++)
        PUSH(replay->arena, line->settings, model->options.settings ? model->options.settings[i] : (LanSetting){});
    model->options.settings = line->settings.items;
    model->options.setting_count = line->settings.count;
    if (!model->options.net) model->options.net = line->net;
    if (!model->keeps && !model->keep.count) model->keep = public_names(line->keep);
}

/* A second net is looked for as an import would be: beside the script, then in the component library. */
static void find_second_net(const Replay *replay, LanModel *model) {
    const LanScript *script = replay->script;
    for (size_t i = 0; i < script->file_count; i++)
        if (g_str_equal(script->files[i].name, model->name)) model->text = script->files[i].value;
    if (model->text) return;

    g_autofree char *folder = g_path_get_dirname(replay->name);
    g_autofree char *beside =
        g_path_is_absolute(model->name) ? g_strdup(model->name) : g_build_filename(folder, model->name, nullptr);
    if (!g_file_test(beside, G_FILE_TEST_EXISTS)) model->text = lan_library_text(model->name);
    if (!model->text) model->name = arena_join(replay->arena, "", beside);
}

static Net *read_second_net(const Replay *replay, const ScriptLine *line) {
    LanModel model = {.name = line->operands.items[0],
                      .options = {.net = line->net,
                                  .settings = line->settings.items,
                                  .setting_count = line->settings.count,
                                  .dialect = line->dialect},
                      .keep = public_names(line->keep),
                      .listener = replay->model.listener};
    find_second_net(replay, &model);
    return lan_model_read(&model, replay->error);
}

static void apply_operation(Replay *replay, const NetOperation *operation, const ScriptLine *line) {
    const Net *net = current_net(replay);
    bool has_second = operation->on_two && line->operands.count;
    g_autoptr(LanNet) second = net && has_second ? read_second_net(replay, line) : nullptr;
    if (*replay->error) return;

    g_autoptr(LanNames) listed = lan_names_split(public_names(line->elements), net, lan_net_has_element);
    LanNames elements = operation->lists_elements ? public_names(line->operands) : *listed;
    LanOperands operands = {elements.items,    elements.count,    line->name,
                            line->pairs.items, line->pairs.count, line->condition};
    Net *result = lan_operate(operation->name, net, second, &operands, replay->error);
    if (!result) return;

    tell_notes(&replay->model.listener, result);
    lan_net_free(replay->net);
    replay->net = result;
}

static void apply_words(Replay *replay, const char **words) {
    const NetOperation *operation = find_operation(words[0]);
    ScriptLine line;
    if (operation || g_str_equal(words[0], "model")) {
        if (!parse_line(operation, words, replay->arena, &line, replay->error)) return;
        if (operation) apply_operation(replay, operation, &line);
        else take_model_line(replay, &line);
    } else if (g_str_equal(words[0], "preserve")) {
        replay->keeps_divergence = words[1] && !words[2] && g_str_equal(words[1], lan_level_name(LAN_DIVERGENCE));
        if (!replay->keeps_divergence)
            fail(replay->error, NOWHERE,
                 "a script can only say `preserve divergence`\nthe other levels follow from its rules");
    } else if (words[1] && words[2]) {
        fail(replay->error, NOWHERE, "`%s` is no operation, and a rule takes at most one element", words[0]);
    } else {
        apply_rule(replay, g_str_equal(words[0], "bind") ? nullptr : words[0], words[1]);
    }
}

static void apply_line(Replay *replay, char *text) {
    if (!*g_strstrip(text) || *text == '#') return;

    g_auto(GStrv) words = nullptr;
    g_autoptr(GError) problem = nullptr;
    if (g_shell_parse_argv(text, nullptr, &words, &problem)) apply_words(replay, (const char **)words);
    else fail(replay->error, NOWHERE, "%s", problem->message);
}

static void apply_lines(Replay *replay) {
    const char *given = replay->script->text;
    g_autofree char *text = given ? lines_decode(replay->name, given, strlen(given), replay->error)
                                  : lan_lines_read(replay->script->name, replay->error);
    if (!text) return;

    unsigned number = 0;
    for (char *rest = text; rest && !*replay->error; number++) apply_line(replay, strsep(&rest, "\n"));

    LanError *error = *replay->error;
    if (error && error->file) {
        tell(&replay->model.listener, arena_printf(replay->arena, "while applying %s:%u", replay->name, number));
    } else if (error) {
        error->file = g_strdup(replay->name);
        error->line = number;
    }
}

LanChange *lan_script_apply(const LanScript *script, const LanModel *model, LanError **error) {
    if (!is_given(script, "script", error) || !is_given(model, "model", error)) return nullptr;
    for (size_t i = 0; i < script->file_count; i++) {
        LanSetting file = script->files ? script->files[i] : (LanSetting){};
        if (!is_given(file.name ? file.value : nullptr, "name or the text of a script's file", error)) return nullptr;
    }

    Replay replay = {script, script->name ? script->name : "<script>", *model, arena_new(), error};
    apply_lines(&replay);
    const Net *result = *error && !replay.rewriter ? nullptr : current_net(&replay);
    arena_release(replay.arena);

    LanChange *change = *error ? nullptr : lan_change_new(replay.original, result, error);
    Net *made[] = {replay.original, replay.net};
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++)
        if (change) arena_own(result_arena(change), made[i], (GDestroyNotify)lan_net_free);
        else lan_net_free(made[i]);
    return change;
}

static void append_word(GString *text, const char *word) {
    bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,=/:")];
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", is_plain ? word : quoted);
}

static void append_option(GString *text, const char *option, const char *value) {
    if (!value) return;
    g_string_append_printf(text, " --%s", option);
    append_word(text, value);
}

static void append_reading(GString *text, const LanModel *model) {
    const LanReadOptions *options = &model->options;
    for (size_t i = 0; options->settings && i < options->setting_count; i++) {
        g_autofree char *setting = g_strjoin("=", options->settings[i].name, options->settings[i].value, nullptr);
        append_option(text, "set", setting);
    }
    append_option(text, "net", options->net);
    for (size_t i = 0; model->keep.items && i < model->keep.count; i++)
        append_option(text, "keep", model->keep.items[i]);
    if (model->keeps && !model->keep.count) append_option(text, "keep", "");
}

char *lan_script_text(const LanOptimized *optimized, const LanModel *model) {
    if (!optimized) return nullptr;

    GString *text = g_string_new("model");
    if (model) append_reading(text, model);
    g_string_append(text, "\nbind\n");
    if (optimized->net->keeps_divergence) g_string_append(text, "preserve divergence\n");
    for (size_t i = 0; i < optimized->step_count; i++) {
        g_string_append(text, optimized->steps[i].rule);
        if (optimized->steps[i].subject) append_word(text, optimized->steps[i].subject);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
