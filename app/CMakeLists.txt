find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)
find_package(OpenCV 4 REQUIRED COMPONENTS imgproc)

voxscope_layer(app/library USES core_document ops_lessons LINKS ${ISAL_LIBRARY})
voxscope_module(app/drawing FOR app_library LINKS opencv_imgproc)

# The same as one library for other projects.
set(layers core_base core_data core_io core_pipeline core_document ops_contract ops_cpu ops_operators ops_ascend
           ops_sources ops_devices ops_filters ops_analysis ops_lessons app_library)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(library SHARED ${layers})
target_link_libraries(library PRIVATE app_library)
target_compile_features(library INTERFACE cxx_std_23)
set_target_properties(library PROPERTIES OUTPUT_NAME voxscope LINKER_LANGUAGE CXX
                                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The example is a project of its own. It is named here for the linter.
add_executable(library_example EXCLUDE_FROM_ALL example/main.cpp)
target_link_libraries(library_example PRIVATE app_library)

voxscope_layer(app/cli USES app_library LINKS CLI11::CLI11 indicators::indicators)
target_compile_definitions(app_cli PRIVATE VOXSCOPE_VERSION="${PROJECT_VERSION}")
add_executable(voxscope cli/main.cpp)
target_link_libraries(voxscope PRIVATE app_cli)
voxscope_precompile(voxscope standard)
add_dependencies(voxscope cann_emulator)

if(VOXSCOPE_PYTHON)
  add_subdirectory(python)
endif()

if(VOXSCOPE_WINDOW)
  voxscope_layer(app/gui USES app_library widgets PRECOMPILED window)
  target_compile_definitions(app_gui PUBLIC VOXSCOPE_VERSION="${PROJECT_VERSION}")
  add_executable(voxscope-gui gui/main.cpp)
  target_link_libraries(voxscope-gui PRIVATE app_gui)
  voxscope_precompile(voxscope-gui window)
  add_dependencies(voxscope-gui cann_emulator)
endif()
