find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

voxscope_layer(app/library USES core_document ops_compare ops_lessons ops_recognise LINKS ${ISAL_LIBRARY})
target_compile_definitions(app_library PRIVATE VOXSCOPE_VERSION="${PROJECT_VERSION}")

voxscope_shared_library(library voxscope core_base core_data core_io core_pipeline core_document ops_contract ops_cpu
                        ops_operators ops_sources ops_devices_ascend ops_devices ops_resample ops_measure ops_filters
                        ops_recognise ops_compare ops_lessons app_library)
# The example is a project of its own. It is named here for the linter.
add_executable(library_example EXCLUDE_FROM_ALL example/main.cpp)
target_link_libraries(library_example PRIVATE app_library)

voxscope_layer(app/cli USES app_library LINKS CLI11::CLI11 indicators::indicators)
add_executable(voxscope cli/main.cpp)
target_link_libraries(voxscope PRIVATE app_cli)
voxscope_precompile(voxscope standard)
add_dependencies(voxscope cann_emulator)

# The page is a project of its own. Its bridge is named here for the linter.
add_library(page_bridge OBJECT EXCLUDE_FROM_ALL web/bridge.cpp web/replies.cpp)
target_include_directories(page_bridge PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(page_bridge PRIVATE ops_lessons)

if(VOXSCOPE_PYTHON)
  add_subdirectory(python)
endif()

if(VOXSCOPE_WINDOW)
  add_subdirectory(../widgets ${PROJECT_BINARY_DIR}/widgets)
  voxscope_layer(app/gui USES widgets PRECOMPILED window)
  add_executable(voxscope-gui gui/main.cpp)
  target_link_libraries(voxscope-gui PRIVATE app_gui)
  voxscope_precompile(voxscope-gui window)
  add_dependencies(voxscope-gui cann_emulator)
endif()
