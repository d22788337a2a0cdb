find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
voxscope_layer(core/base USES nlohmann_json::nlohmann_json LINKS ${CMAKE_DL_LIBS})
voxscope_layer(core/data USES core_base LINKS Eigen3::Eigen TBB::tbb)
# This file holds half of oneTBB's scheduler, whose other half is not instrumented. The tasks that it runs still are.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  set_source_files_properties(data/context.cpp PROPERTIES COMPILE_FLAGS
    "-mllvm -tsan-instrument-atomics=0 -mllvm -tsan-instrument-memory-accesses=0 -mllvm -tsan-instrument-memintrinsics=0")
endif()

voxscope_layer(core/pipeline USES core_data)

add_subdirectory(io)
add_subdirectory(codecs)
voxscope_layer(core/document USES core_pipeline core_io)
