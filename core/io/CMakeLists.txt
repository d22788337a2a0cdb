find_package(ITK 5.4 REQUIRED COMPONENTS ITKNIFTI)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgcodecs)
find_library(ISAL_LIBRARY isal REQUIRED)

voxscope_layer(core/io USES core_data LINKS ${ITK_LIBRARIES} opencv_core opencv_imgcodecs ${ISAL_LIBRARY})
target_include_directories(core_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
