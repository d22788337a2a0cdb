find_package(hwy REQUIRED)

voxscope_layer(ops/contract USES core_data)

voxscope_layer(ops/cpu USES ops_contract LINKS hwy::hwy)
# Every instruction set is another copy of each kernel. These remain: AVX-512, AVX2, SSE2 and NEON.
target_compile_definitions(ops_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_NEON_BF16|HWY_ALL_SVE)")

voxscope_shared_library(operators voxscope_operators core_base core_data ops_contract ops_cpu)
# The example is a project of its own. It is named here for the linter.
add_executable(operators_example EXCLUDE_FROM_ALL example/main.cpp)
target_link_libraries(operators_example PRIVATE ops_cpu)

voxscope_layer(ops/sources USES core_pipeline ops_cpu)
voxscope_layer(ops/resample USES ops_sources)
voxscope_layer(ops/operators USES ops_resample)

voxscope_layer(ops/devices/ascend USES ops_cpu ops_operators)
add_subdirectory(devices/emulator)
voxscope_layer(ops/devices USES ops_sources ops_devices_ascend WITHOUT ascend emulator)

voxscope_layer(ops/measure USES ops_devices)
voxscope_layer(ops/filters USES ops_resample ops_measure)
voxscope_layer(ops/recognise USES ops_measure)
voxscope_layer(ops/compare USES ops_filters)
voxscope_layer(ops/lessons USES ops_resample)

# The lessons are part of the library, so that no program has to find them.
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/lessons/*.json ${PROJECT_SOURCE_DIR}/resources/courses/*.json)
set(code "#include \"ops/lessons/files/course.h\"\nstd::map<std::string, std::string_view> voxscope::built_in_files() {\n  return {")
foreach(lesson ${lessons})
  cmake_path(GET lesson STEM name)
  file(READ ${lesson} words)
  string(APPEND code "{\"${name}\", R\"json(${words})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_files.cpp CONTENT "@code@};\n}\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lessons})
target_sources(ops_lessons PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cpp)
