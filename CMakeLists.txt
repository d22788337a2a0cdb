cmake_minimum_required(VERSION 3.28)
# ITK's and VTK's CMake files need the C language.
project(Voxscope VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds are written out where they are wanted: left to the compiler, they could differ between a
# loop's body and its tail, and a result would depend on the tiling.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
add_link_options(LINKER:--as-needed)

find_package(Qt6 REQUIRED COMPONENTS Widgets OpenGLWidgets Svg Test)
find_package(nlohmann_json REQUIRED)
set(qt_headers <QComboBox> <QFormLayout> <QLabel> <QLineEdit> <QMouseEvent> <QPainter> <QThread> <QTimer> <QToolButton>)

include(cmake/Layers.cmake)
enable_testing()

add_subdirectory(core)
add_subdirectory(ops)
add_subdirectory(widgets)
add_subdirectory(app)
add_subdirectory(bench)
add_subdirectory(tests)
