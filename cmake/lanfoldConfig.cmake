include(${CMAKE_CURRENT_LIST_DIR}/lanfoldTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LanfoldTesting.cmake)
