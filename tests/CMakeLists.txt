pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka is not installed, so the tests are not built")
  return()
endif()

add_library(test_plugin MODULE EXCLUDE_FROM_ALL engine/plugin.c)
set_target_properties(test_plugin PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(test_plugin PRIVATE m)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT EXCLUDE_FROM_ALL ${support_sources})
target_link_libraries(test_support PUBLIC lanfold_core PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" LANFOLD_COMMAND="$<TARGET_FILE:lanfold_cli>"
  BUILD_DIR="${PROJECT_BINARY_DIR}" TEST_PLUGIN="$<TARGET_FILE:test_plugin>")
if(LANFOLD_MPI AND MPI_FOUND AND MPIEXEC_EXECUTABLE)
  target_compile_definitions(test_support PUBLIC MPI_LAUNCHER="${MPIEXEC_EXECUTABLE}")
endif()

target_compile_options(test_support PUBLIC -fPIC) # the programs share its precompiled header, so their options must match
lanfold_precompile(test_support tests/support/support.h)

# Sanitized code is slow to link, so it is linked only once.
if(LANFOLD_SANITIZE)
  add_library(test_library SHARED EXCLUDE_FROM_ALL)
else()
  add_library(test_library STATIC EXCLUDE_FROM_ALL)
endif()
target_link_libraries(test_library PUBLIC test_support lanfold_core)

# So that its copy of the loops that fill blocks is the same vector code as the library's.
set_source_files_properties(engine/draws_test.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# Gold links a test in a third of the time.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold LANFOLD_HAS_GOLD)
if(LANFOLD_HAS_GOLD AND NOT CMAKE_LINKER_TYPE)
  set(CMAKE_LINKER_TYPE GOLD)
endif()

# `cmake --build build --target tests` builds them, so that a plain build stays quick.
add_custom_target(tests DEPENDS lanfold lanfold_cli test_plugin)
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "_test.c$" "" name ${source})
  string(REPLACE "/" "_" program "test/${name}")
  add_executable(${program} EXCLUDE_FROM_ALL ${source})
  if(name MATCHES "/public_") # these see what any client sees
    target_link_libraries(${program} PRIVATE lanfold PkgConfig::CMOCKA m)
    target_compile_definitions(${program} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" LANFOLD_COMMAND="$<TARGET_FILE:lanfold_cli>")
  else()
    target_link_libraries(${program} PRIVATE test_library)
    lanfold_precompile(${program} tests/support/support.h REUSE_FROM test_support)
  endif()
  add_dependencies(tests ${program})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT 400 SKIP_RETURN_CODE 77
    ENVIRONMENT "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache;G_SLICE=always-malloc;G_DEBUG=fatal-criticals;LANFOLD_VALIDATE=1")
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(engine/reference engine/exported examples/manual transforms/optimizer PROPERTIES COST 60)
set_tests_properties(engine/backends engine/cases engine/crowds examples/studies verify/mutation transforms/operations
  cli/install cli/commands cli/faults PROPERTIES COST 20)

# These hold long runs against theory. Shorter tests reach the same code, so CI spares the sanitizers them.
set_tests_properties(engine/theory engine/distributions examples/library examples/parts examples/rewritten
  workflows/generated_chains PROPERTIES LABELS statistical)
# These are slow under the sanitizers, which see them only in a thorough run.
set_tests_properties(cli/report cli/faults cli/commands workflows/solve verify/mutation PROPERTIES LABELS slow)

# CTest builds the tests first, so that it works right after a plain build.
add_test(NAME build COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target tests --parallel 2)
get_property(all_tests DIRECTORY PROPERTY TESTS)
list(REMOVE_ITEM all_tests build)
set_tests_properties(build PROPERTIES FIXTURES_SETUP built)
set_tests_properties(${all_tests} PROPERTIES FIXTURES_REQUIRED built)

# The sanitizers would exit with 1, which is also one of the command's answers.
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT_MODIFICATION
  ASAN_OPTIONS=path_list_append:exitcode=99 UBSAN_OPTIONS=path_list_append:exitcode=99)

# The yardstick of the benchmark, built as a C programmer would build it.
add_executable(baseline EXCLUDE_FROM_ALL bench/baseline.c)
set_target_properties(baseline PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
target_link_libraries(baseline PRIVATE m)

# The same for the studies: one program for each that has a C version.
add_custom_target(studies)
file(GLOB study_sources CONFIGURE_DEPENDS bench/studies/*.c)
foreach(source IN LISTS study_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(study_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(study_${name} PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
  target_link_libraries(study_${name} PRIVATE m)
  add_dependencies(studies study_${name})
endforeach()

add_executable(bench_api EXCLUDE_FROM_ALL bench/api.c)
target_link_libraries(bench_api PRIVATE lanfold)

add_executable(bench_coverage EXCLUDE_FROM_ALL bench/coverage.c support/coverage.c)
target_include_directories(bench_coverage PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_coverage PRIVATE lanfold m)

# A test builds this against the installed package; it is named here for clang-tidy.
add_executable(shop_test EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/project/shop_test.c)
target_link_libraries(shop_test PRIVATE lanfold PkgConfig::CMOCKA)

# The libFuzzer targets, which scripts/fuzz builds with clang. Any other build names their sources for clang-tidy.
set(fuzz_targets expression lan optimize pipe pnml pnpro script)
foreach(name IN LISTS fuzz_targets ITEMS mutator support)
  add_library(fuzz_${name}_object OBJECT EXCLUDE_FROM_ALL fuzz/${name}.c)
  target_link_libraries(fuzz_${name}_object PRIVATE lanfold_core)
endforeach()
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  foreach(name IN LISTS fuzz_targets)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_object fuzz_mutator_object fuzz_support_object lanfold_core
      -fsanitize=fuzzer -Wl,--wrap=reading_budget)
  endforeach()
endif()
