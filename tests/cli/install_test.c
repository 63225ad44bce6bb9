/* The installed files, after they were moved to another place, and the Debian package. */
#include "tests/support/support.h"

static const char *output_of(const char *script) {
    Execution done = shell("set -eo pipefail; PATH=$PWD/prefix/bin:$PATH\n%s", script);
    if (done.code) FAIL("%s gave %d:\n%s%s", script, done.code, done.out, done.err);
    return done.out;
}

static void install(void) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* other programs cannot load a sanitized library */
#endif
    output_of("test -d prefix || { cmake --install '" BUILD_DIR "' --prefix first && mv first prefix; }");
}

TEST(the_example_project_passes_against_the_installed_package) {
    install();
    const char *log = output_of("cmake -S prefix/share/doc/lanfold/examples/project -B shop "
                                "-DCMAKE_PREFIX_PATH=$PWD/prefix\n"
                                "cmake --build shop; ctest --test-dir shop --output-on-failure; cat shop/*.xml");
    assert_contains(log, "100% tests passed out of 2");
    assert_contains(log, "failures=\"0\"");
}

TEST(pkg_config_finds_the_moved_library) {
    install();
    assert_contains(output_of("export PKG_CONFIG_PATH=$(dirname \"$(find \"$PWD/prefix\" -name lanfold.pc)\")\n"
                              "pkg-config --exact-version=" LANFOLD_VERSION " lanfold\n"
                              "folder=$(pkg-config --variable=libdir lanfold) program=$PWD/shop_test\n"
                              "cd \"$ROOT/examples/project\"\n"
                              "cc shop_test.c $(pkg-config --cflags --libs lanfold cmocka) -o \"$program\"\n"
                              "LD_LIBRARY_PATH=$folder \"$program\" 2>&1"),
                    "[  PASSED  ] 3 test(s)");
}

TEST(the_moved_command_uses_the_library_beside_it) {
    install();
    assert_contains(output_of("ldd prefix/bin/lanfold | grep liblanfold"), "/prefix/bin/../");
}

static const char *without_spacing(const char *original) {
    g_auto(GStrv) words = g_strsplit_set(original, " \n`", -1);
    g_autofree char *joined = g_strjoinv("", words);
    return text("%s", joined);
}

TEST(the_man_page_holds_the_help_of_every_command) {
    install();
    Execution page = shell("LC_ALL=C MANWIDTH=80 man --warnings -l prefix/share/man/man1/lanfold.1");
    assert_string_equal(page.err, "");
    assert_contains(page.out, "Lanfold " LANFOLD_VERSION);
    assert_contains(page.out, "--engine ENGINE\n");
    const char *help = output_of("for name in $(lanfold --help | sed -n '/^Commands:/,/^$/s/^  //p' | cut -d' ' -f1)\n"
                                 "do echo $name; lanfold $name --help | sed 's/^Usage://; /^Options:/d'; done");
    assert_contains(without_spacing(page.out), text("COMMANDS%sEXITSTATUS", without_spacing(help)));
}

/* `words` are split as bash splits them. What the completion leaves to bash shows as the arguments of compopt. */
static void assert_completes(const char *words, const char *expected) {
    Execution done = shell("source prefix/share/bash-completion/completions/lanfold\n"
                           "compopt() { printf '%%s' \"$*\"; }\n"
                           "COMP_WORDS=(prefix/bin/lanfold %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                           "read -r _ _ function _ < <(complete -p lanfold)\n"
                           "$function \"${COMP_WORDS[0]}\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
                           "printf '%%s' \"${COMPREPLY[*]}\"",
                           words);
    assert_string_equal(done.err, "");
    assert_string_equal(done.out, expected);
}

TEST(bash_completes_commands_options_and_values) {
    install();
    assert_completes("conv", "convert convolve");
    assert_completes("help ver", "verify");
    assert_completes("--v", "--version");
    assert_completes("run a.lan --unt", "--until");
    assert_completes("check a.lan --unt", "");
    assert_completes("run a.lan --engine ''", "auto native interpret scan");
    assert_completes("verify --preserve = tr", "traces");
    assert_completes("run --until ''", "");
    assert_completes("run --set load = 0", "");
    assert_completes("run --json ''", "-o default");
    assert_completes("optimize a.lan -o ''", "-o default");
    assert_completes("section --pieces ''", "-o dirnames");
    assert_completes("unknown --", "");
}

TEST(the_debian_package_is_complete_and_does_the_main_job) {
    install();
    output_of("umask 077; cpack --config '" BUILD_DIR "/CPackConfig.cmake' -B . && dpkg -x lanfold_*.deb unpacked");
    const char *files = output_of("dpkg -c lanfold_" LANFOLD_VERSION "_*.deb");
    const char *const expected[] = {"./usr/bin/lanfold",
                                    "/liblanfold.so.0",
                                    "./usr/include/lanfold.h",
                                    "./usr/include/lanfold/run.h",
                                    "/cmake/lanfold/lanfoldConfig.cmake",
                                    "/pkgconfig/lanfold.pc",
                                    "./usr/share/lanfold/library/station.lan",
                                    "./usr/share/man/man1/lanfold.1.gz",
                                    "./usr/share/bash-completion/completions/lanfold",
                                    "./usr/share/doc/lanfold/LICENSE",
                                    "./usr/share/doc/lanfold/docs/language.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) assert_contains(files, expected[i]);
    assert_lacks(files, "drwx------");
    const char *depends = output_of("dpkg -f lanfold_*.deb Depends");
    assert_contains(depends, "graphviz");
    assert_contains(depends, "libglib2.0");
    assert_lacks(depends, "lanfold");
    assert_contains(output_of("dpkg -f lanfold_*.deb Recommends"), "c-compiler");
    assert_contains(output_of("PATH=$PWD/unpacked/usr/bin:$PATH model=unpacked/usr/share/doc/lanfold/examples/mm1.lan\n"
                              "lanfold optimize $model -o small.lan; lanfold verify $model small.lan\n"
                              "lanfold run small.lan --until 1000 --engine native --json"),
                    "\"sojourn\"");
}

RUN_TESTS(T(the_example_project_passes_against_the_installed_package), T(pkg_config_finds_the_moved_library),
          T(the_moved_command_uses_the_library_beside_it), T(the_man_page_holds_the_help_of_every_command),
          T(bash_completes_commands_options_and_values), T(the_debian_package_is_complete_and_does_the_main_job))
