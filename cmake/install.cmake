include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanfold)

set_target_properties(lanfold_cli PROPERTIES EXPORT_NAME command)
install(TARGETS lanfold lanfold_cli EXPORT lanfoldTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY examples/library/ DESTINATION ${CMAKE_INSTALL_DATADIR}/lanfold/library)
install(EXPORT lanfoldTargets NAMESPACE lanfold:: DESTINATION ${package_folder})
write_basic_package_version_file(lanfoldConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lanfoldConfig.cmake cmake/LanfoldTesting.cmake ${PROJECT_BINARY_DIR}/lanfoldConfigVersion.cmake
  DESTINATION ${package_folder})
