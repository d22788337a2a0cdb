find_package(hwy REQUIRED)

voxscope_layer(ops/contract USES core_data)

voxscope_layer(ops/cpu USES ops_contract LINKS hwy::hwy)
# Every instruction set is another copy of each kernel. These remain: AVX-512, AVX2, SSE2 and NEON.
target_compile_definitions(ops_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_NEON_BF16|HWY_ALL_SVE)")

# The operators as one library for other projects, which then need no headers but ours.
add_library(operators SHARED $<TARGET_OBJECTS:core_base> $<TARGET_OBJECTS:core_data>
                             $<TARGET_OBJECTS:ops_contract> $<TARGET_OBJECTS:ops_cpu>)
target_link_libraries(operators PRIVATE ops_cpu)
target_compile_features(operators INTERFACE cxx_std_23)
set_target_properties(operators PROPERTIES OUTPUT_NAME voxscope_operators LINKER_LANGUAGE CXX
                                           SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The example is a project of its own. It is named here for the linter.
add_executable(operators_example EXCLUDE_FROM_ALL example/main.cpp)
target_link_libraries(operators_example PRIVATE ops_cpu)

voxscope_layer(ops/operators USES ops_contract)
voxscope_layer(ops/ascend USES ops_cpu ops_operators)
add_subdirectory(emulator)

voxscope_layer(ops/sources USES core_pipeline ops_cpu)
voxscope_layer(ops/devices USES ops_sources ops_ascend)
voxscope_layer(ops/filters USES ops_sources)
voxscope_layer(ops/analysis USES ops_filters ops_devices)
voxscope_layer(ops/lessons USES ops_analysis)
