find_package(BZip2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

voxscope_layer(core/io USES core_data
               LINKS BZip2::BZip2 Eigen3::Eigen pugixml::pugixml nlohmann_json::nlohmann_json ${ISAL_LIBRARY})

# Only for the constants and layouts in nifti1.h and tiff.h.
find_package(ITK 5.4 REQUIRED COMPONENTS ITKNIFTI)
find_package(TIFF 4.5 REQUIRED)
target_include_directories(core_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS} ${TIFF_INCLUDE_DIRS})
