/* What a test suite gets: the CMake function and the JUnit report. */
#include "tests/support/support.h"

TEST(the_cmake_function_keeps_no_channel_and_takes_a_name_with_a_slash) {
    skip_if_brief();
    scratch_file("one.lan", "net n { place p initial 1; transition t { from p; do { observe x = 1 } } }");
    scratch_file("two.lan", "net n { place p initial 1; transition t { from p; do { observe x = 2 } } }");
    scratch_file("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 4.4)\nproject(suite NONE)\nenable_testing()\n"
                 "add_executable(lanfold::command IMPORTED)\n"
                 "set_target_properties(lanfold::command PROPERTIES IMPORTED_LOCATION \"" LANFOLD_COMMAND "\")\n"
                 "include(\"" SOURCE_DIR "/cmake/LanfoldTesting.cmake\")\n"
                 "lanfold_add_equivalence_test(NAME nets/ends FIRST one.lan SECOND two.lan KEEP \"\" PRESERVE traces)\n"
                 "lanfold_add_equivalence_test(NAME nets/all FIRST one.lan SECOND two.lan PRESERVE traces)\n");
    assert_int_equal(shell("cmake -S . -B made").code, 0);

    assert_contains(shell("ctest --test-dir made").out, "1 tests failed out of 2");
    assert_contains(file_text(scratch_path("made/nets/ends.xml")), "failures=\"0\"");
    assert_contains(file_text(scratch_path("made/nets/all.xml")), "failures=\"1\"");
}

TEST(junit_has_the_time) {
    g_autofree char *report = lan_verdict_junit(&(LanVerdict){.seconds = 1.25}, nullptr, "a<", "b", nullptr);
    assert_contains(report, "errors=\"0\" time=\"1.250\">");
    assert_contains(report, "name=\"a&lt; = b\" time=\"1.250\">");
}

TEST(junit_has_the_place_of_each_error) {
    scratch_file("a&b.lan", "net wrong {\n  queue q initial )\n  queue r\n  place p initial )\n}\n");
    assert_int_equal(shell("lanfold verify 'a&b.lan' 'a&b.lan' --junit report.xml").code, 2);

    const char *report = file_text(scratch_path("report.xml"));
    assert_contains(report, " file=\"a&amp;b.lan\" line=\"2\">");
    assert_contains(report, "<error>a&amp;b.lan:2:19: ");
    assert_contains(report, "\na&amp;b.lan:4:19: ");
}

RUN_TESTS(T(the_cmake_function_keeps_no_channel_and_takes_a_name_with_a_slash), T(junit_has_the_time),
          T(junit_has_the_place_of_each_error))
