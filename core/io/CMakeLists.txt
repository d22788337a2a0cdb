find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKNIFTI)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgcodecs)
find_package(TIFF 4.5 REQUIRED)
find_package(charls 2.4 REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(OpenJPEG 2.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

voxscope_layer(core/io USES core_data
               LINKS ${ITK_LIBRARIES} opencv_core opencv_imgcodecs TIFF::TIFF pugixml::pugixml
                     nlohmann_json::nlohmann_json ${ISAL_LIBRARY} charls libjpeg-turbo::turbojpeg openjp2)
# ITK has an older openjpeg.h of its own.
target_include_directories(core_io SYSTEM PRIVATE ${OPENJPEG_INCLUDE_DIRS} ${ITK_INCLUDE_DIRS})
