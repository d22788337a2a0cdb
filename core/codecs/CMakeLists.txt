find_package(OpenCV 4 REQUIRED COMPONENTS core imgcodecs)
find_package(PNG 1.6 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

voxscope_module(core/codecs/bmp FOR core_io LINKS opencv_core opencv_imgcodecs)
voxscope_module(core/codecs/png FOR core_io LINKS PNG::PNG)
voxscope_module(core/codecs/tiff FOR core_io LINKS TIFF::TIFF)
voxscope_module(core/codecs/zip FOR core_io LINKS ${ZIP_LIBRARY})
