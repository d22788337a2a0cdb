find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKIOMeta ITKIONIFTI ITKIONRRD)
find_package(ZLIB REQUIRED)

# Other builds know of these programs only so that the linter does.
add_executable(fuzz_images EXCLUDE_FROM_ALL images.cpp ../core/io/dicom_fixture.cpp ../core/io/peers.cpp)
target_link_libraries(fuzz_images PRIVATE core_io ${ITK_LIBRARIES} ZLIB::ZLIB)
target_include_directories(fuzz_images SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})

add_executable(fuzz_documents EXCLUDE_FROM_ALL documents.cpp)
target_link_libraries(fuzz_documents PRIVATE core_document ops_filters ops_lessons)

add_executable(fuzz_tensors EXCLUDE_FROM_ALL tensors.cpp)
target_link_libraries(fuzz_tensors PRIVATE core_io ZLIB::ZLIB)

add_library(fuzz_harness OBJECT EXCLUDE_FROM_ALL harness.cpp)
target_link_libraries(fuzz_harness PUBLIC tests_support)
target_link_options(fuzz_harness INTERFACE -fsanitize=fuzzer)
voxscope_precompile(fuzz_harness test)
foreach(program fuzz_images fuzz_documents fuzz_tensors)
  target_link_libraries(${program} PRIVATE fuzz_harness)
  voxscope_precompile(${program} test)
endforeach()

# What -fsanitize=fuzzer-no-link adds, which itself would need another precompiled header.
if(VOXSCOPE_FUZZ)
  foreach(layer core_io core_pipeline core_document ops_lessons)
    target_compile_options(${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  endforeach()
endif()
