find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
voxscope_layer(core/data LINKS Eigen3::Eigen TBB::tbb)

add_subdirectory(io)
