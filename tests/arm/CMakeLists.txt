# The operators, the Ascend back end, the emulator and their tests, built for AArch64 and run under QEMU. It is a project
# of its own because the whole program needs libraries, such as ITK, that a cross build lacks. ./dev test-arm sets
# TOOLS and LIBRARIES to the environments of tools.yml and libraries.yml, and GOOGLETEST to that project's source.
cmake_minimum_required(VERSION 3.28)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER ${TOOLS}/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_CXX_COMPILER_LAUNCHER ${TOOLS}/bin/ccache)
set(CMAKE_PREFIX_PATH ${LIBRARIES} ${TOOLS})
set(CMAKE_BUILD_RPATH ${LIBRARIES}/lib)
project(VoxscopeArm VERSION 0.0 LANGUAGES CXX)
cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi -ffp-contract=off -fPIC)

# A cross linker does not look for a library's own libraries where the loader will.
add_link_options(LINKER:-rpath-link,${LIBRARIES}/lib)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Layers.cmake)
voxscope_precompiled(standard)

voxscope_layer(core/base USES nlohmann_json::nlohmann_json LINKS ${CMAKE_DL_LIBS})
voxscope_layer(core/data USES core_base LINKS Eigen3::Eigen)
target_include_directories(core_data PRIVATE ${PROJECT_SOURCE_DIR}/cmake/serial_tbb)
voxscope_layer(core/pipeline USES core_data)
add_subdirectory(${PROJECT_SOURCE_DIR}/ops ops EXCLUDE_FROM_ALL)
# Only the kernels are optimised: without it, they would take too long under emulation.
set_target_properties(ops_cpu PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(ops_cpu PRIVATE -O1)

add_library(gmock ${GOOGLETEST}/googletest/src/gtest-all.cc ${GOOGLETEST}/googlemock/src/gmock-all.cc
                  ${GOOGLETEST}/googlemock/src/gmock_main.cc)
target_include_directories(gmock PRIVATE ${GOOGLETEST}/googletest ${GOOGLETEST}/googlemock)
target_include_directories(gmock SYSTEM PUBLIC ${GOOGLETEST}/googletest/include ${GOOGLETEST}/googlemock/include)
voxscope_precompiled(test gmock)
voxscope_layer(tests/support USES core_data gmock PRECOMPILED test)
target_compile_definitions(tests_support PRIVATE PROJECT_FOLDER="${PROJECT_SOURCE_DIR}"
                                                 PROGRAM_FOLDER="${PROJECT_BINARY_DIR}")
voxscope_layer(tests/filter_support USES tests_support ops_filters ops_devices PRECOMPILED test)

enable_testing()
# A plain Armv8.0 core, which has every instruction set that the kernels are built for.
set(qemu ${TOOLS}/bin/qemu-execve-aarch64 -cpu cortex-a72 -L ${TOOLS}/aarch64-conda-linux-gnu/sysroot)

function(arm_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/ops/${name}/*.cpp)
  add_executable(test_ops_${name} ${sources})
  target_link_libraries(test_ops_${name} PRIVATE tests_support ${ARGN})
  voxscope_precompile(test_ops_${name} test)
  add_test(NAME ops/${name} COMMAND ${qemu} $<TARGET_FILE:test_ops_${name}> --gtest_brief=1)
endfunction()

arm_test(cpu ops_cpu)
arm_test(ascend tests_filter_support cann_emulator)
list(JOIN qemu " " launcher)
target_compile_definitions(test_ops_ascend PRIVATE EMULATOR_FOLDER="${PROJECT_BINARY_DIR}/cann-emulator"
                                                   LAUNCHER="${launcher}")
add_dependencies(test_ops_ascend cann_example)
