find_package(ITK 5.4 REQUIRED COMPONENTS ITKNIFTI)
find_package(JPEG REQUIRED)
find_package(OpenJPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(pugixml REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

# Of GDCM, only the JPEG-LS decoder: the whole library builds its dictionaries as it loads, which adds 20 ms to
# every start.
voxscope_layer(core/io USES core_data
               LINKS ${ITK_LIBRARIES} gdcmcharls JPEG::JPEG openjp2 PNG::PNG TIFF::TIFF pugixml::pugixml
                     ${ISAL_LIBRARY})
# ITK has an openjpeg.h of its own, which must come second.
target_include_directories(core_io SYSTEM PRIVATE ${OPENJPEG_INCLUDE_DIRS} ${ITK_INCLUDE_DIRS})
