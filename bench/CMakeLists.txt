find_package(benchmark REQUIRED)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgproc)
find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKIOGDCM ITKIONIFTI)
find_package(VTK 9.6 REQUIRED COMPONENTS CommonCore CommonDataModel ImagingCore)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(voxscope-bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(voxscope-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(voxscope-bench PRIVATE tests_gui_support tests_reference benchmark::benchmark VTK::ImagingCore
                                             opencv_imgproc ${ITK_LIBRARIES})
target_include_directories(voxscope-bench SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
