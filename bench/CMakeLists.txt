find_package(benchmark REQUIRED)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc)
find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKIOGDCM ITKIONIFTI)
find_package(VTK 9.6 REQUIRED COMPONENTS CommonCore CommonDataModel ImagingCore)

add_library(bench_support OBJECT EXCLUDE_FROM_ALL cases.cpp main.cpp)
target_include_directories(bench_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_support PUBLIC app_library benchmark::benchmark)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
list(FILTER sources EXCLUDE REGEX "/window_bench\\.cpp$")
add_executable(voxscope-bench EXCLUDE_FROM_ALL ${sources} peers.cpp)
target_link_libraries(voxscope-bench PRIVATE bench_support VTK::ImagingCore opencv_imgproc ${ITK_LIBRARIES})
target_include_directories(voxscope-bench SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})

# Apart, so that work on a kernel does not wait for the widgets to compile.
add_executable(voxscope-bench-window EXCLUDE_FROM_ALL window_bench.cpp)
target_link_libraries(voxscope-bench-window PRIVATE bench_support tests_gui_support)

add_executable(voxscope-bench-device EXCLUDE_FROM_ALL host_work.cpp cases.cpp)
target_include_directories(voxscope-bench-device PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(voxscope-bench-device PRIVATE app_library benchmark::benchmark)
add_dependencies(voxscope-bench-device cann_emulator)
