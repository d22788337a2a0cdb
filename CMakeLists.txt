cmake_minimum_required(VERSION 3.28)
# ITK's and VTK's CMake files need the C language.
project(Voxscope VERSION 0.4.0 LANGUAGES C CXX)

option(VOXSCOPE_WINDOW "Build voxscope-gui, which needs Qt and VTK" ON)
option(VOXSCOPE_PYTHON "Build the Python module, which needs nanobind" ON)
option(VOXSCOPE_TESTS "Build the tests" ON)
option(VOXSCOPE_FUZZ "Instrument the parsers for libFuzzer, which needs clang" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Only the namespaces of the public headers are marked as visible. Clang would not carry that mark to the definitions.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds are written out where they are wanted: left to the compiler, they could differ between a
# loop's body and its tail, and a result would depend on the tiling.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# For programs too, which could not otherwise share a precompiled header with libraries.
add_compile_options(-fPIC)
add_link_options(LINKER:--as-needed)
# Where the modules are, until they are installed.
add_link_options(LINKER:-rpath,${PROJECT_BINARY_DIR}/lib)

# Before glibc 2.34, threads are a library of their own.
add_compile_options(-pthread)
add_link_options(-pthread)

find_package(nlohmann_json REQUIRED)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME command)

include(cmake/Layers.cmake)
voxscope_precompiled(standard)

add_subdirectory(core)
add_subdirectory(ops)
if(VOXSCOPE_WINDOW)
  find_package(Qt6 REQUIRED COMPONENTS Widgets OpenGLWidgets Svg Test)
  # Qt's keywords would clash with other libraries' names.
  target_compile_definitions(Qt6::Core INTERFACE QT_NO_KEYWORDS)
  voxscope_precompiled(window Qt6::Widgets)
endif()
add_subdirectory(app)
include(cmake/Install.cmake)

if(VOXSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(VOXSCOPE_WINDOW)
    add_subdirectory(bench)
  endif()
endif()
