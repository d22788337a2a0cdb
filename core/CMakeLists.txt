find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
voxscope_layer(core/data LINKS Eigen3::Eigen TBB::tbb)

voxscope_layer(core/pipeline USES core_data nlohmann_json::nlohmann_json)

add_subdirectory(io)
voxscope_layer(core/document USES core_pipeline core_io)
