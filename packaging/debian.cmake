set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Lanfold project")
set(CPACK_PACKAGE_DESCRIPTION "\
Lanfold reads a timed net of queues, conditions, events, activities and
registers, measures it, shrinks it, checks that its output stays the same, and
runs it as native code. This package holds the command, the C library with its
headers, and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_staging.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
string(REGEX REPLACE "[][+.*?()^$]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git|build)")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Pictures cannot be drawn without `dot`, but a model runs without a compiler, only more slowly.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, libz3-4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev | libc-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libcmocka-dev")
include(CPack)
