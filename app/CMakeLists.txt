find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

voxscope_layer(app/common USES core_document ops_analysis)

voxscope_layer(app/cli USES app_common LINKS CLI11::CLI11 indicators::indicators)
target_compile_definitions(app_cli PRIVATE VOXSCOPE_VERSION="${PROJECT_VERSION}")
add_executable(voxscope cli/main.cpp)
target_link_libraries(voxscope PRIVATE app_cli)
add_dependencies(voxscope cann_emulator)

voxscope_layer(app/gui USES app_common widgets PRECOMPILE ${qt_headers})
target_compile_definitions(app_gui PUBLIC VOXSCOPE_VERSION="${PROJECT_VERSION}")
add_executable(voxscope-gui gui/main.cpp)
target_link_libraries(voxscope-gui PRIVATE app_gui)
add_dependencies(voxscope-gui cann_emulator)
