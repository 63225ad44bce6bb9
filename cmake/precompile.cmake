# Parsing GLib's and the C library's headers takes as long as compiling all of Lanfold, so it is done once for a target.
set(CMAKE_PCH_PROLOGUE "") # CMake would make system headers of them, and so silence their warnings

# Sets `found` to whether the file includes the header, directly or through other headers of Lanfold's.
function(lanfold_includes file header)
  get_property(found GLOBAL PROPERTY "${file} includes ${header}")
  if(DEFINED found OR NOT EXISTS "${file}")
    return(PROPAGATE found)
  endif()

  set_property(GLOBAL PROPERTY "${file} includes ${header}" OFF)
  file(STRINGS "${file}" names REGEX "^#include \"")
  list(TRANSFORM names REPLACE "^#include \"([^\"]*)\".*" "\\1")
  foreach(name IN LISTS names)
    if(name STREQUAL header)
      set(found ON)
    else()
      lanfold_includes("${PROJECT_SOURCE_DIR}/${name}" ${header})
    endif()
    if(found)
      set_property(GLOBAL PROPERTY "${file} includes ${header}" ON)
      break()
    endif()
  endforeach()
  return(PROPAGATE found)
endfunction()

# Only the sources that include the header anyway get it, so that a missing #include is still an error. Options of a
# source's own would not match those of the header.
function(lanfold_precompile target header)
  # A compiler cache would miss every time.
  if(NOT PROJECT_IS_TOP_LEVEL OR CMAKE_C_COMPILER_LAUNCHER OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()

  cmake_parse_arguments(PARSE_ARGV 2 given "" REUSE_FROM "")
  if(given_REUSE_FROM)
    target_precompile_headers(${target} REUSE_FROM ${given_REUSE_FROM})
  else()
    target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${header}")
  endif()

  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE file)
    lanfold_includes("${file}" ${header})
    get_source_file_property(own_options "${source}" COMPILE_OPTIONS)
    if(own_options OR NOT found)
      set_source_files_properties("${source}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()
