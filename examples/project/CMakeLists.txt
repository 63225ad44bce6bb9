# A project that keeps two models of one thing equivalent, with Lanfold installed:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 4.4)
project(shop LANGUAGES C)

find_package(lanfold REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
enable_testing()

lanfold_add_equivalence_test(NAME lean_model FIRST detailed.lan SECOND lean.lan KEEP visit)

add_executable(shop_test shop_test.c)
target_link_libraries(shop_test PRIVATE lanfold::lanfold PkgConfig::CMOCKA)
add_test(NAME shop_test COMMAND shop_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
