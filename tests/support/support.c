#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

Arena *test_arena(void) {
    static Arena *arena;
    return arena ? arena : (arena = arena_new());
}

static const char *own_text(char *owned) { return arena_own(test_arena(), owned, g_free); }

#define FORMATTED(format) \
    ({ \
        va_list arguments; \
        va_start(arguments, format); \
        const char *formatted = own_text(g_strdup_vprintf(format, arguments)); \
        va_end(arguments); \
        formatted; \
    })

const char *text(const char *format, ...) { return FORMATTED(format); }

uint64_t first_sample(void) {
    return g_getenv("LANFOLD_FIRST") ? g_ascii_strtoull(g_getenv("LANFOLD_FIRST"), nullptr, 10) : 0;
}

bool is_brief(void) { return g_getenv("LANFOLD_BRIEF"); }

void skip_if_brief(void) {
    if (is_brief()) skip();
}

unsigned sample_count(unsigned base) {
    if (g_getenv("LANFOLD_SAMPLES")) return (unsigned)strtoul(g_getenv("LANFOLD_SAMPLES"), nullptr, 10);
    return is_brief() ? MAX(base / 20, MIN(base, 6)) : base;
}

static void remove_scratch(void) { shell("cd / && rm -rf '%s'", scratch_path("")); }

const char *scratch_path(const char *name) {
    static const char *folder;
    if (!folder) {
        folder = own_text(g_dir_make_tmp("lanfold-test-XXXXXX", nullptr));
        atexit(remove_scratch);
    }
    return text("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *content) {
    g_unlink(scratch_path(name));
    assert_true(g_file_set_contents_full(scratch_path(name), content, -1, G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
    return scratch_path(name);
}

const char *file_text(const char *path) {
    char *content = nullptr;
    if (!g_file_get_contents(path, &content, nullptr, nullptr)) FAIL("cannot read %s", path);
    return own_text(content);
}

void assert_no_error(const LanError *error) {
    if (error) FAIL("%s:%u: %s\n%s", error->file, error->line, error->message, error->excerpt ? error->excerpt : "");
}

void assert_contains(const char *haystack, const char *needle) {
    if (!strstr(haystack, needle)) FAIL("`%s` is not in:\n%s", needle, haystack);
}

void assert_lacks(const char *haystack, const char *needle) {
    if (strstr(haystack, needle)) FAIL("`%s` is in:\n%s", needle, haystack);
}

void assert_near(double found, double expected, double tolerance) {
    if (!(fabs(found - expected) <= tolerance)) FAIL("%.17g is not within %g of %.17g", found, tolerance, expected);
}

static Net *own_net(Net *net) { return net ? arena_own(test_arena(), net, (GDestroyNotify)lan_net_free) : nullptr; }

Net *try_parse(const char *source, const LanReadOptions *options, LanError **error) {
    if (!g_str_has_prefix(source, "net ") && !g_str_has_prefix(source, "import ") && *source != '<')
        source = text("net test { %s\n}", source);
    Net *net = own_net(lan_net_parse(source, strlen(source), scratch_path("test.lan"), options, error));
    if (*error) arena_own(test_arena(), *error, (GDestroyNotify)lan_error_free);
    return net;
}

static GStrv words_of(const char *list, const char *separator) {
    return arena_own(test_arena(), g_strsplit(list, separator, -1), (GDestroyNotify)g_strfreev);
}

static LanReadOptions read_options(const char *settings) {
    GStrv pairs = words_of(settings, " ");
    LanSetting *list = NEW_ARRAY(test_arena(), LanSetting, g_strv_length(pairs));
    for (size_t i = 0; pairs[i]; i++) list[i] = (LanSetting){words_of(pairs[i], "=")[0], words_of(pairs[i], "=")[1]};
    return (LanReadOptions){.settings = list, .setting_count = g_strv_length(pairs)};
}

Net *parse_with(const char *source, const char *settings) {
    LanError *error = nullptr;
    LanReadOptions options = read_options(settings);
    Net *net = try_parse(source, &options, &error);
    assert_no_error(error);
    return net;
}

Net *parse(const char *source) { return parse_with(source, ""); }

Net *read_net(const char *path, const char *settings) {
    LanError *error = nullptr;
    LanReadOptions options = read_options(settings);
    Net *net = own_net(lan_net_read(*path == '/' ? path : text(SOURCE_DIR "/%s", path), &options, &error));
    assert_no_error(error);
    return net;
}

Net *keeping(Net *net, const char *channels) {
    LanError *error = nullptr;
    GStrv names = words_of(channels, ",");
    lan_net_keep(net, (const char *const *)names, g_strv_length(names), &error);
    assert_no_error(error);
    return net;
}

const char *written(const Net *net) { return own_text(lan_net_text(net, LAN_FORMAT_LAN, &(LanError *){nullptr})); }

const LanOptimized *optimized(const Net *net) {
    LanError *error = nullptr;
    LanOptimized *result = lan_optimize(net, nullptr, &error);
    assert_no_error(error);
    return arena_own(test_arena(), result, (GDestroyNotify)lan_optimized_free);
}

double complexity_of(const Net *net) {
    LanComplexity complexity;
    assert_true(lan_complexity(net, nullptr, &complexity, &(LanError *){nullptr}));
    return complexity.complexity;
}

static void assert_error(const LanError *error, const char *source, unsigned line, const char *fragment) {
    if (!error) FAIL("no error for: %s", source);
    assert_contains(text("%s\n%s", error->message, error->hint ? error->hint : ""), fragment);
    if (error->line != line) FAIL("`%s` is on line %u, not %u", error->message, error->line, line);
}

void assert_refused(const char *source, unsigned line, const char *fragment) {
    LanError *error = nullptr;
    try_parse(source, nullptr, &error);
    assert_error(error, source, line, fragment);
}

static gboolean append_channel(void *name, void *entries, void *out) {
    g_string_append_printf(out, "%s%s:%s", ((GString *)out)->len ? "; " : "", (char *)name, ((GString *)entries)->str);
    g_string_free(entries, true);
    return false;
}

const char *reaction_from_csv(const char *csv) {
    g_autoptr(GTree) channels = g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, nullptr, g_free, nullptr);
    g_autofree char *copy = g_strdup(csv);
    char *rest = copy;
    strsep(&rest, "\n");
    for (char *line; (line = strsep(&rest, "\n")) && *g_strchomp(line);) {
        const char *time = strsep(&line, ","), *name = strsep(&line, ","), *value = strsep(&line, ",");
        GString *entries = g_tree_lookup(channels, name);
        if (!entries) g_tree_insert(channels, g_strdup(name), entries = g_string_new(nullptr));
        if (*value) g_string_append_printf(entries, " %s=%s", time, value);
        else g_string_append_printf(entries, " %s(%s)", time, line ? line : "");
    }
    GString *out = g_string_new(nullptr);
    g_tree_foreach(channels, append_channel, out);
    return own_text(g_string_free(out, false));
}

const char *reaction_with(const Net *net, LanRunOptions options) {
    char *csv = nullptr;
    size_t length = 0;
    LanError *error = nullptr;
    options.events = open_memstream(&csv, &length);
    lan_results_free(lan_run(net, &options, &error));
    fclose(options.events);
    const char *result = error ? text("error: %s", error->message) : reaction_from_csv(csv);
    lan_error_free(error);
    free(csv);
    return result;
}

const char *reaction(const Net *net, LanEngine engine, double until) {
    return reaction_with(net, (LanRunOptions){.engine.engine = engine, .until = until, .seed = 1});
}

void assert_reaction(const char *source, double until, const char *expected) {
    const Net *net = parse(source);
    assert_string_equal(reaction(net, LAN_ENGINE_INTERPRET, until), expected);
    assert_string_equal(reaction(net, LAN_ENGINE_SCAN, until), expected);
    assert_string_equal(reaction(parse(written(net)), LAN_ENGINE_INTERPRET, until), expected);
}

void assert_run_fails(const char *source, unsigned line, const char *fragment) {
    LanError *error = nullptr;
    LanRunOptions options = {.engine = {.engine = LAN_ENGINE_INTERPRET, .max_firings = 1000000, .max_memory = 1 << 20},
                             .until = 1e6,
                             .seed = 1};
    lan_results_free(lan_run(parse(source), &options, &error));
    assert_error(error, source, line, fragment);
    lan_error_free(error);
}

void compile_quickly(bool quickly) {
    static const char *usual;
    if (!usual) usual = text("%s", g_getenv("LANFOLD_CC") ? g_getenv("LANFOLD_CC") : "");

    /* The last -O counts. Unoptimized, clang takes half as long as GCC, which needs a flag to drop unused functions. */
    g_autofree char *clang = g_find_program_in_path("clang");
    const char *compiler = clang ? "clang" : "cc -ftoplevel-reorder";
    g_setenv("LANFOLD_CC", quickly ? text("sh -c 'exec %s \"$@\" -O0 -Dalways_inline=unused' sh", compiler) : usual,
             true);
}

const LanResults *results_with(const Net *net, LanRunOptions options) {
    LanError *error = nullptr;
    LanResults *results = lan_run(net, &options, &error);
    assert_no_error(error);
    return arena_own(test_arena(), results, (GDestroyNotify)lan_results_free);
}

const LanChannelResult *channel_result(const LanResults *results, const char *name) {
    for (size_t i = 0; i < results->channel_count; i++)
        if (g_str_equal(results->channels[i].name, name)) return &results->channels[i];
    FAIL("there is no channel %s", name);
}

void assert_mean(const LanResults *results, const char *channel, double expected, double share) {
    const LanChannelResult *result = channel_result(results, channel);
    double half_width = result->min == result->max ? 0 : result->half_width;
    if (!(fabs(result->mean - expected) <= 2 * half_width + 1e-9 && half_width <= share * fabs(expected)))
        FAIL("%s is %g +- %g, not %g", channel, result->mean, result->half_width, expected);
}

const LanVerdict *verdict_with(const Net *first, const Net *second, LanVerifyOptions options) {
    LanError *error = nullptr;
    LanVerdict *verdict = lan_verify(first, second, &options, &error);
    assert_no_error(error);
    return arena_own(test_arena(), verdict, (GDestroyNotify)lan_verdict_free);
}

Execution shell(const char *format, ...) {
    const char *line = text("export ROOT='%s' PATH='%s':\"$PATH\"\n%s", SOURCE_DIR,
                            own_text(g_path_get_dirname(LANFOLD_COMMAND)), FORMATTED(format));
    char *out = nullptr, *err = nullptr;
    int status = 0;
    if (!g_spawn_sync(scratch_path(""), (char *[]){"bash", "-c", (char *)line, nullptr}, nullptr, G_SPAWN_SEARCH_PATH,
                      nullptr, nullptr, &out, &err, &status, nullptr))
        FAIL("cannot run %s", line);
    return (Execution){WIFEXITED(status) ? WEXITSTATUS(status) : -1, own_text(out), own_text(err)};
}

static void free_json(void *value) { json_decref(value); }

json_t *shell_json(const char *format, ...) {
    const char *line = FORMATTED(format);
    Execution done = shell("%s", line);
    json_t *value = json_loads(done.out, 0, nullptr);
    if (done.code || !value) FAIL("%s gave %d:\n%s%s", line, done.code, done.out, done.err);
    return arena_own(test_arena(), value, free_json);
}

json_t *json_at(json_t *value, const char *path) {
    for (GStrv step = words_of(path, "/"); *step && value; step++)
        value =
            json_is_array(value) ? json_array_get(value, strtoul(*step, nullptr, 10)) : json_object_get(value, *step);
    if (!value) FAIL("there is no %s in the JSON", path);
    return value;
}
