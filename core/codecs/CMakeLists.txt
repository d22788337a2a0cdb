find_package(OpenCV 4 REQUIRED COMPONENTS core imgcodecs)
find_package(PNG 1.6 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

voxscope_module(core/codecs/bmp FOR core_io LINKS opencv_core opencv_imgcodecs)
voxscope_module(core/codecs/png FOR core_io LINKS PNG::PNG)
voxscope_module(core/codecs/tiff FOR core_io LINKS TIFF::TIFF)
voxscope_module(core/codecs/zip FOR core_io LINKS ${ZIP_LIBRARY})

find_package(ITK 5.4 REQUIRED COMPONENTS ITKIOTransformHDF5 ITKIOTransformInsightLegacy ITKIOTransformMatlab)
voxscope_module(core/codecs/itk_transforms FOR core_io LINKS ${ITK_LIBRARIES})
target_include_directories(module_itk_transforms SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
