# lanfold_add_equivalence_test(NAME name FIRST a.lan SECOND b.lan [KEEP channel...] [PRESERVE level] [OPTIONS option...])
#
# Adds a test that passes if `lanfold verify` finds the two nets equivalent. It writes NAME.xml as JUnit, in a folder
# if the name has a slash. KEEP "" keeps no channel.
function(lanfold_add_equivalence_test)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "NAME;FIRST;SECOND;PRESERVE" "KEEP;OPTIONS")
  if(NOT given_NAME OR NOT given_FIRST OR NOT given_SECOND OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lanfold_add_equivalence_test needs NAME, FIRST and SECOND")
  endif()

  # A list of one empty name is an empty list.
  if(DEFINED given_KEEP AND given_KEEP STREQUAL "")
    set(given_KEEP "--keep=")
  else()
    list(TRANSFORM given_KEEP PREPEND "--keep=")
  endif()
  list(TRANSFORM given_PRESERVE PREPEND "--preserve=")

  set(report "${CMAKE_CURRENT_BINARY_DIR}/${given_NAME}.xml")
  cmake_path(GET report PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_test(NAME ${given_NAME} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND lanfold::command verify ${given_FIRST} ${given_SECOND} ${given_KEEP} ${given_PRESERVE} ${given_OPTIONS}
      --junit ${report})
endfunction()
