/* Full disks, killed processes, bad compilers and damaged caches. */
#include "tests/support/support.h"

#define RUN "lanfold run $ROOT/examples/mm1.lan "
#define NATIVE RUN "--until 100 --json --engine native "

/* Runs the commands in a new folder, which has its own cache, its own TMPDIR, and an older file out/old. */
static Execution afresh(const char *commands) {
    return shell("cd $(mktemp -d -p $PWD) && mkdir out tmp && echo old > out/old || exit\n"
                 "export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp LANFOLD_CC=\n%s",
                 commands);
}

static void assert_nothing_lost(const char *commands, int code, const char *cause) {
    Execution done = afresh(text("(%s) > /dev/null; echo $?; ls -A out; cat out/old", commands));
    assert_contains(done.err, cause);
    assert_string_equal(done.out, text("%d\nold\nold\n", code));
}

TEST(a_full_disk_loses_nothing) {
    assert_nothing_lost("ulimit -f 1; " RUN "--until 1e9 --events out/old", 2, "old: File too large");
    assert_nothing_lost("ulimit -f 1; lanfold convert $ROOT/examples/mm1.lan -o out/new.c", 2, "File too large");
    assert_nothing_lost(RUN "--until 2 --events out/old --trace /dev/full", 2, "/dev/full: No space");
    assert_nothing_lost(RUN "--until 2 --events out/old --csv /dev/full", 2, "/dev/full: No space");
    assert_nothing_lost(RUN "--until 2 --csv out/old > /dev/full", 2, "standard output: No space");
    assert_nothing_lost(RUN "--until 1e4 --replications 2 --csv out/old --events - > /dev/full", 2,
                        "standard output: No space");
    assert_nothing_lost("lanfold convert $ROOT/examples/mm1.lan -o p.c && cc p.c -lm && ./a.out 9 > /dev/full", 2,
                        "cannot write");
}

TEST(the_library_gives_no_figures_of_a_run_cut_short) {
    LanError *error = nullptr;
    LanRunOptions options = {.engine.engine = LAN_ENGINE_INTERPRET, .until = 1e5, .events = fopen("/dev/full", "w")};
    assert_null(lan_run(read_net("examples/mm1.lan", ""), &options, &error));
    fclose(options.events);
    assert_contains(error->message, "cannot write");
    lan_error_free(error);
}

TEST(outputs_do_not_overwrite_each_other) {
    assert_nothing_lost(RUN "--until 2 --events out/old --trace ./out/old", 2, "named twice");
    const char *log = afresh(RUN "--until 2 --events /dev/stdout >> out/old; cat out/old").out;
    assert_contains(log, "old\ntime,channel,value");
    assert_contains(log, "firings");
}

TEST(a_replaced_file_keeps_its_permissions_and_links) {
    assert_string_equal(afresh("chmod 640 out/old; ln -s out/old link; " RUN "--until 2 --csv link > /dev/null\n"
                               "stat -c %a out/old; head -c 7 out/old; ls -A out")
                            .out,
                        "640\nchannelold\n");
}

/* The first line of the trace shows that the run is under way. */
static const char *signalled(const char *signal) {
    return text("mkfifo pipe; " RUN "--until 1e9 --engine interpret --events out/old --trace pipe &\n"
                "{ read; kill -%s $!; cat; } < pipe; wait $!",
                signal);
}

TEST(a_killed_run_leaves_the_old_file_and_nothing_else) {
    assert_nothing_lost(signalled("KILL"), 137, "");
    assert_nothing_lost(signalled("TERM"), 143, "");
    assert_nothing_lost(signalled("INT"), 130, "out/old was left as it was");
}

TEST(a_file_system_without_nameless_files_is_as_safe) {
    scratch_file("mock.c",
                 "#define _GNU_SOURCE\n#include <fcntl.h>\n"
                 "int mock(const char *path, int flags, int mode) __asm__(\"open\");\n"
                 "int mock(const char *path, int flags, int mode) {\n"
                 "    return (flags & O_TMPFILE) == O_TMPFILE ? -1 : openat(AT_FDCWD, path, flags, mode);\n}\n");
    assert_int_equal(shell("cc -shared -fPIC mock.c -o mock.so").code, 0);
    const char *mocked =
        "lanfold() { LD_PRELOAD=../mock.so ASAN_OPTIONS=verify_asan_link_order=0 exec lanfold \"$@\"; }";
    assert_nothing_lost(text("%s; %s", mocked, signalled("KILL")), 137, "");
    assert_string_equal(afresh(text("%s; chmod 640 out/old; (" RUN "--until 1e3 --events out/old) > /dev/null\n" RUN
                                    "--until 1e3 --events - | cmp - out/old 2>&1; stat -c %%a out/old; ls -A out",
                                    mocked))
                            .out,
                        "640\nold\n");
}

TEST(a_killed_drawing_leaves_nothing) {
    assert_nothing_lost("printf '#!/bin/sh\\nkill -KILL $PPID\\n' > dot; chmod +x dot\n"
                        "PATH=$PWD:$PATH TMPDIR=$PWD/out lanfold draw $ROOT/examples/mm1.lan -o out/new.svg; exit $?",
                        137, "");
}

/* A compiler that counts its calls in the file `calls`, does `before`, and compiles quickly. */
static const char *with_compiler(const char *before, const char *commands) {
    return text("cat > cc.sh <<'END'\necho >> calls; %s\nexec cc \"$@\" -O0\nEND\nexport CC='sh cc.sh'\n%s", before,
                commands);
}

/* Each native run among the commands must print what the interpreter prints. */
static void assert_native(const char *before, const char *commands, const char *expected) {
    Execution done = afresh(with_compiler(before, text(RUN "--until 100 --json --engine interpret > right\n"
                                                           "native() { " NATIVE "| cmp - right 2>&1; }\n%s",
                                                       commands)));
    if (!g_str_equal(done.out, expected)) FAIL("%s\ngave\n%s%s", commands, done.out, done.err);
}

TEST(a_bad_compiler_loses_nothing) {
    assert_nothing_lost("CC=no-such-compiler " NATIVE "--csv out/old", 2, "needs a C compiler");
    assert_nothing_lost("CC=false " NATIVE "--csv out/old", 2, "compiler failed");
    assert_nothing_lost("CC=true " NATIVE "--csv out/old", 2, "cannot load");
    assert_nothing_lost("ulimit -f 1; " NATIVE "--csv out/old", 2, "File too large");
    assert_string_equal(afresh("CC=false " NATIVE "; find cache/lanfold tmp -mindepth 1").out, "");
    assert_native("cc \"$@\" -E -dM && grep -q __FAST_MATH__ $TMPDIR/net.so && exit 1", "CC=\"$CC -ffast-math\" native",
                  "");
}

TEST(a_damaged_entry_is_built_again) {
    assert_native("",
                  "native; entry=$(echo cache/lanfold/*.so); native; wc -l < calls\n"
                  "truncate -s -1 $entry; native\n"
                  ": > $entry; native\n"
                  "printf damage | dd of=$entry bs=1 seek=5000 conv=notrunc; native\n"
                  "rm $entry; " NATIVE "--keep done > other; mv cache/lanfold/*.so $entry; native\n"
                  "native; wc -l < calls",
                  "1\n6\n");
}

/* Neither compiler goes on until both have started. */
TEST(two_runs_share_the_cache) {
    assert_native("for i in $(seq 3000); do [ $(wc -l < calls) -ge 2 ] && break; sleep 0.01; done",
                  "native & native; wait; native; wc -l < calls; ls -A cache/lanfold | wc -l", "2\n1\n");
}

TEST(the_cache_is_private) {
    assert_native("",
                  "mkdir -p cache/lanfold; chmod 755 cache/lanfold; native; stat -c %a cache/lanfold cache/lanfold/*\n"
                  "chmod 777 cache/lanfold; native; chmod 700 cache/lanfold\n"
                  "chmod 777 cache; native; chmod 700 cache\n"
                  "chmod 666 cache/lanfold/*; native; native; wc -l < calls; ls -A tmp",
                  "700\n600\n4\n");
}

TEST(the_cache_is_bounded) {
    assert_native("",
                  "mkdir -p -m 700 cache/lanfold; cd cache/lanfold; truncate -s 100M older.so newer.so\n"
                  "touch -d '2 days ago' older.so; touch -d '1 day ago' newer.so; cd ../..\n"
                  "native; ls cache/lanfold | grep er.so",
                  "newer.so\n");
}

TEST(a_cache_without_room_does_not_stop_a_run) {
    assert_native("case $TMPDIR in */cache/*) exit 1; esac", "native; find cache/lanfold tmp -mindepth 1", "");
}

TEST(what_a_killed_build_leaves_is_cleared_by_the_next) {
    assert_native("[ -e deadly ] && { touch $TMPDIR/leftover; kill -KILL $PPID; exit; }",
                  "touch deadly; for i in 1 2 3; do " NATIVE "; XDG_CACHE_HOME=/dev/null " NATIVE "; done\n"
                  "ls cache/lanfold | wc -l; ls tmp | wc -l\n"
                  "rm deadly; native; XDG_CACHE_HOME=/dev/null native; ls cache/lanfold tmp | grep -c build",
                  "1\n1\n0\n");
}

RUN_TESTS(T(a_full_disk_loses_nothing), T(the_library_gives_no_figures_of_a_run_cut_short),
          T(outputs_do_not_overwrite_each_other), T(a_replaced_file_keeps_its_permissions_and_links),
          T(a_killed_run_leaves_the_old_file_and_nothing_else), T(a_file_system_without_nameless_files_is_as_safe),
          T(a_killed_drawing_leaves_nothing), T(a_bad_compiler_loses_nothing), T(a_damaged_entry_is_built_again),
          T(two_runs_share_the_cache), T(the_cache_is_private), T(the_cache_is_bounded),
          T(a_cache_without_room_does_not_stop_a_run), T(what_a_killed_build_leaves_is_cleared_by_the_next))
