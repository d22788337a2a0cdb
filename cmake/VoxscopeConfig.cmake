# Voxscope::library has it in its headers. Voxscope::operators does without.
find_package(nlohmann_json QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/VoxscopeTargets.cmake)
