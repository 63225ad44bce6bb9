include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanfold)

# The command finds the library from its own folder, so that the installed tree can be moved.
file(RELATIVE_PATH command_to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET lanfold_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${command_to_library}")
set_target_properties(lanfold_cli PROPERTIES EXPORT_NAME command)
install(TARGETS lanfold lanfold_cli EXPORT lanfoldTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY examples/library/ DESTINATION ${CMAKE_INSTALL_DATADIR}/lanfold/library)
install(EXPORT lanfoldTargets NAMESPACE lanfold:: DESTINATION ${package_folder})
write_basic_package_version_file(lanfoldConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lanfoldConfig.cmake cmake/LanfoldTesting.cmake ${PROJECT_BINARY_DIR}/lanfoldConfigVersion.cmake
  DESTINATION ${package_folder})

# The paths start at the file's own folder, so that the installed tree can be moved.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_headers ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/lanfold.pc.in lanfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Laid out as in the source, so that the links between the pages hold.
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/lanfold)
install(FILES README.md CHANGELOG.md LICENSE packaging/copyright DESTINATION ${manual_folder})
install(DIRECTORY docs examples DESTINATION ${manual_folder} PATTERN build EXCLUDE)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME lanfold)

# The man page is made from what the command prints, so the command must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(man_script ${PROJECT_SOURCE_DIR}/packaging/man.cmake)
  set(man_template ${PROJECT_SOURCE_DIR}/packaging/lanfold.1.in)
  set_property(TARGET lanfold_cli APPEND PROPERTY LINK_DEPENDS ${man_script} ${man_template})
  add_custom_command(TARGET lanfold_cli POST_BUILD BYPRODUCTS lanfold.1 VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLANFOLD=$<TARGET_FILE:lanfold_cli> -DVERSION=${PROJECT_VERSION} -DTEMPLATE=${man_template}
      -DOUTPUT=${PROJECT_BINARY_DIR}/lanfold.1 -P ${man_script})
  install(FILES ${PROJECT_BINARY_DIR}/lanfold.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
