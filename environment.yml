name: voxscope
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - ccache
  - clang=22 # clang-tidy finds no stddef.h unless clang has its major version
  - clang-tools=22
  - ruff
  - qt6-main=6.11
  - vtk=9.6 # vtk-base alone has no usable CMake package; 9.7 conflicts with OpenCV
  - libopencv=4.13
  - libitk-devel=5.4
  - eigen
  - libgl-devel
  - libopengl-devel
  - libhwy=1.4
  - tbb-devel
  - isa-l
  - libpng
  - libtiff>=4.5 # the first with error handlers for each file
  - pugixml
  - zlib
  - cli11
  - nlohmann_json
  - indicators
  - gtest
  - benchmark
