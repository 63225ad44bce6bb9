cmake_minimum_required(VERSION 4.4)
project(lanfold VERSION 0.1.0 DESCRIPTION "An optimizing compiler for simulation models, with its own checker" LANGUAGES C)

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16
   OR CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Lanfold needs GCC 16 or Clang 22, but ${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}")
endif()

option(LANFOLD_TESTS "Build the tests, if cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
option(LANFOLD_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(LANFOLD_MPI "Let `lanfold run` work under mpirun, if MPI is installed" ON)
option(LANFOLD_STRICT "Make warnings errors" OFF)
option(LANFOLD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # A parent's settings reach this folder. Models must still run at full speed, and give the same bits.
  set(CMAKE_UNITY_BUILD OFF)
  add_compile_options($<$<CONFIG:>:-O2> -ffp-contract=off -fno-fast-math) # in the other order, Clang warns
  add_link_options(-fno-fast-math)
endif()

# Fusing a multiplication with an addition would change the bits of a result. Generated code gets the same flags.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE)
if(LANFOLD_STRICT)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()
if(LANFOLD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(LANFOLD_CHECKING) # validates the net after every rule and operation
  set(CMAKE_C_VISIBILITY_PRESET default) # the tests reach the insides through a shared library
  add_compile_options(-fno-semantic-interposition)
endif()

# Cached results and functions are global, so their names must not meet a parent's.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LANFOLD_COMMON REQUIRED IMPORTED_TARGET glib-2.0>=2.70 popt)
pkg_check_modules(LANFOLD_CORE REQUIRED IMPORTED_TARGET jansson libxml-2.0 igraph gsl libffi)
find_library(LANFOLD_CSV_LIBRARY csv REQUIRED)
find_library(LANFOLD_KLU_LIBRARY klu REQUIRED)
find_library(LANFOLD_GLPK_LIBRARY glpk REQUIRED)

# Z3 is loaded only by a run that proves something, by the name of the file that is there now.
find_library(LANFOLD_Z3_LIBRARY z3 REQUIRED)
find_path(LANFOLD_Z3_INCLUDE z3.h REQUIRED)
file(REAL_PATH ${LANFOLD_Z3_LIBRARY} z3_file)
cmake_path(GET z3_file FILENAME z3_file)

include(cmake/embed.cmake)
include(cmake/precompile.cmake)

# Generated programs start with these.
file(GLOB runtime CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} engine/runtime/*.h)
lanfold_embed(runtime_sources model/arithmetic.h support/huge_pages.h ${runtime})
file(GLOB components CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} examples/library/*.lan)
lanfold_embed(component_library ${components})
file(GLOB page CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} workflows/report/page/*)
lanfold_embed(report_page ${page})

# The library's insides, which the tests reach too.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS support/*.c model/*.c analyzer/*.c engine/*.c transforms/*.c verify/*.c workflows/*.c)
add_library(lanfold_core OBJECT ${core_sources} runtime_sources.c component_library.c report_page.c)
target_include_directories(lanfold_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(lanfold_core PRIVATE LANFOLD_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}" LANFOLD_Z3_LIBRARY="${z3_file}")
target_include_directories(lanfold_core SYSTEM PRIVATE ${LANFOLD_Z3_INCLUDE})
target_link_libraries(lanfold_core PUBLIC PkgConfig::LANFOLD_COMMON PkgConfig::LANFOLD_CORE
  ${LANFOLD_CSV_LIBRARY} ${LANFOLD_GLPK_LIBRARY} ${LANFOLD_KLU_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

# The loops that fill blocks of draws become vector code only if both sides of a selection may be worked out.
set_source_files_properties(engine/simulator.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
lanfold_precompile(lanfold_core model/net.h)

add_library(lanfold SHARED)
add_library(lanfold::lanfold ALIAS lanfold)
set_target_properties(lanfold PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(lanfold PRIVATE $<BUILD_INTERFACE:lanfold_core>)
# Its calls to its own public functions need no look-up.
target_link_options(lanfold PRIVATE LINKER:-Bsymbolic-functions)
target_include_directories(lanfold PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The command is a client like any other: it sees only what the shared library exports.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(lanfold_cli ${cli_sources})
set_target_properties(lanfold_cli PROPERTIES OUTPUT_NAME lanfold)
target_include_directories(lanfold_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lanfold_cli PRIVATE lanfold PkgConfig::LANFOLD_COMMON m)
lanfold_precompile(lanfold_cli cli/commands.h)
if(LANFOLD_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(LANFOLD_MPI AND MPI_FOUND)
  target_link_libraries(lanfold_cli PRIVATE MPI::MPI_C)
  target_compile_definitions(lanfold_cli PRIVATE LANFOLD_WITH_MPI)
endif()

add_executable(lanfold::command ALIAS lanfold_cli)
include(cmake/LanfoldTesting.cmake)
if(LANFOLD_INSTALL)
  include(cmake/install.cmake)
endif()
if(LANFOLD_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(packaging/debian.cmake)
endif()

if(LANFOLD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
