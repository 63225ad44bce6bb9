/* The code blocks of the README and the manual, page by page and in order.
 *   lan   is read, and saved under the name of its last net
 *   sh    is run line by line; a line must succeed, unless it ends in "# exits with N"
 *   text  holds lines that the commands before it printed
 *   c     is compiled against the library, and run */
#include "tests/support/support.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZERS "-fsanitize=address,undefined"
#else
#define SANITIZERS ""
#endif

static const char *run_line(const char *line) {
    const char *mark = strstr(line, "# exits with ");
    Execution done = shell("%s", line);
    if (done.code != (mark ? line[strlen(line) - 1] - '0' : 0))
        FAIL("`%s` gave %d:\n%s%s", line, done.code, done.out, done.err);
    return text("%s%s", done.out, done.err);
}

/* Returns what it printed. */
static const char *try_block(const char *language, const char *body, const char *printed) {
    g_auto(GStrv) lines = g_strsplit(body, "\n", -1);
    const char *output = "";
    if (g_str_equal(language, "lan"))
        scratch_file(text("%s.lan", lan_net_name(read_net(scratch_file("block.lan", body), ""))), body);
    for (char **line = lines; *line; line++) {
        if (g_str_equal(language, "sh")) output = text("%s%s", output, run_line(*line));
        if (g_str_equal(language, "text") && !g_str_equal(*line, "...")) assert_contains(printed, *line);
    }
    if (!g_str_equal(language, "c")) return output;
    return run_line(text("cc -Wall -Werror " SANITIZERS " %s -I$ROOT/include -L" BUILD_DIR " -Wl,-rpath," BUILD_DIR
                         " -llanfold -o block && ./block",
                         scratch_file("block.c", body)));
}

static unsigned try_page(const char *path) {
    g_autoptr(GRegex) fence = g_regex_new("^```(\\w*)\n(.*?)^```", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    const char *printed = "";
    unsigned blocks = 0;
    for (g_regex_match(fence, file_text(path), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr), blocks++) {
        g_autofree char *language = g_match_info_fetch(match, 1), *body = g_match_info_fetch(match, 2);
        printed = try_block(language, body, printed);
    }
    return blocks;
}

static GStrv pages(void) {
    return g_strsplit(shell("printf '%%s\\n' $ROOT/README.md $ROOT/docs/*.md | head -c -1").out, "\n", -1);
}

TEST(every_command_and_model_works) {
    skip_if_brief();
    g_auto(GStrv) paths = pages();
    unsigned blocks = 0;
    compile_quickly(true);
    shell("ln -s $ROOT/examples .");
    for (char **path = paths; *path; path++) blocks += try_page(*path);
    assert_true(blocks > 40);
}

TEST(every_link_leads_to_a_file) {
    g_auto(GStrv) paths = pages();
    for (char **path = paths; *path; path++)
        assert_string_equal(
            shell("cd $(dirname %s); grep -oP '\\]\\(\\K[\\w./-]+(?=[#)])' %s | xargs -r ls", *path, *path).err, "");
}

RUN_TESTS(T(every_command_and_model_works), T(every_link_leads_to_a_file))
