find_package(GTest REQUIRED)

# Tests spend their time in the product, so optimising them only lengthens the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

voxscope_precompiled(test GTest::gmock)

voxscope_layer(tests/support USES core_data GTest::gmock PRECOMPILED test)
target_compile_definitions(tests_support PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}"
                                                 PROGRAM_FOLDER="${PROJECT_BINARY_DIR}/bin")

# One program for each folder, made of every source in it.
function(voxscope_test folder)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "PRECOMPILED" "LINKS;LAUNCHER")
  if(NOT test_PRECOMPILED)
    set(test_PRECOMPILED test)
  endif()
  string(REPLACE "/" "_" target "test_${folder}")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE tests_support GTest::gmock_main ${test_LINKS})
  voxscope_precompile(${target} ${test_PRECOMPILED})
  add_test(NAME ${folder} COMMAND ${test_LAUNCHER} $<TARGET_FILE:${target}> --gtest_brief=1)
endfunction()

voxscope_test(core/data LINKS core_data)
voxscope_test(core/io LINKS core_io nlohmann_json::nlohmann_json)
add_subdirectory(core/io)
voxscope_test(core/pipeline LINKS core_pipeline)
voxscope_test(core/document LINKS core_document)
voxscope_test(ops/cpu LINKS ops_cpu)

voxscope_layer(tests/filter_support USES tests_support ops_filters ops_devices PRECOMPILED test)
add_subdirectory(reference)
voxscope_test(ops/filters LINKS tests_filter_support ops_recognise tests_reference)
voxscope_test(ops/compare LINKS tests_filter_support ops_compare ops_recognise)
voxscope_test(ops/recognise LINKS tests_filter_support ops_recognise)
voxscope_test(ops/lessons LINKS ops_lessons ops_filters)

voxscope_test(ops/ascend LINKS tests_filter_support cann_emulator)
target_compile_definitions(test_ops_ascend PRIVATE EMULATOR_FOLDER="${PROJECT_BINARY_DIR}/cann-emulator")
add_dependencies(test_ops_ascend cann_example)

voxscope_test(app/library LINKS tests_filter_support app_library)
voxscope_test(app/cli LINKS tests_filter_support tests_reference app_cli)
add_library(kill_at_limit MODULE app/kill_at_limit.c)
set_source_files_properties(app/cli/interrupted_test.cpp app/gui/interrupted_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS KILL_AT_LIMIT="$<TARGET_FILE:kill_at_limit>")
add_dependencies(test_app_cli voxscope kill_at_limit)

add_subdirectory(fuzz)

if(VOXSCOPE_PYTHON)
  # ./dev test names the Python of python/environment.yml.
  foreach(suite python manual)
    add_test(NAME ${suite} COMMAND sh -c "exec \"\${VOXSCOPE_TEST_PYTHON:-python}\" -B -m pytest -q -p no:cacheprovider"
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
    set_property(TEST ${suite} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
set_property(TEST install PROPERTY ENVIRONMENT CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} CXXFLAGS=${CMAKE_CXX_FLAGS}
                                               LD_LIBRARY_PATH=${CMAKE_BUILD_RPATH})

if(VOXSCOPE_WINDOW)
  # Without the rest of the widgets, so that it is quick to build under ThreadSanitizer.
  voxscope_test(widgets/session LINKS tests_filter_support Qt6::Core)
  target_sources(test_widgets_session PRIVATE ${PROJECT_SOURCE_DIR}/widgets/session/worker.cpp)
  target_include_directories(test_widgets_session PRIVATE ${PROJECT_BINARY_DIR}/include/widgets)

  voxscope_precompiled(window_test GTest::gmock Qt6::OpenGLWidgets Qt6::Test)
  voxscope_layer(tests/gui_support USES app_gui Qt6::OpenGLWidgets Qt6::Test LINKS GTest::gmock
                 PRECOMPILED window_test)
  voxscope_test(app/gui LINKS tests_filter_support tests_gui_support Qt6::Svg PRECOMPILED window_test
                LAUNCHER xvfb-run --auto-servernum "--server-args=-screen 0 1600x1000x24")
  add_dependencies(test_app_gui voxscope voxscope-gui kill_at_limit)
  set_property(TEST app/gui PROPERTY ENVIRONMENT VOXSCOPE_EMULATOR=${PROJECT_BINARY_DIR}/cann-emulator)
  set_property(TEST app/gui PROPERTY COST 1000) # The longest, so it starts first.
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    add_library(keep_loaded MODULE app/keep_loaded.c)
    set_property(TEST app/gui APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:keep_loaded>)
  else()
    set_property(TEST app/gui PROPERTY TIMEOUT 1500) # It takes ten minutes on two slow cores.
  endif()
endif()
