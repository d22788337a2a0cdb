# The emulator is laid out like a CANN installation. It is one library, which also goes by the others' names.
set(root ${PROJECT_BINARY_DIR}/cann-emulator)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME emulator)
# Programs look for it where it is once installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ../cann-emulator ${PROJECT_BINARY_DIR}/lib/cann-emulator SYMBOLIC)

voxscope_layer(ops/devices/emulator USES ops_devices_ascend)
# Its version script decides what leaves it.
set_target_properties(ops_devices_emulator PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(cann_emulator SHARED exports.map)
target_link_libraries(cann_emulator PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ops_devices_emulator>)
target_include_directories(cann_emulator INTERFACE ${root}/include)
# Only CANN's names leave it, and its own calls of them stay inside, so it can share a process with CANN.
target_link_options(cann_emulator PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic)
# A sanitizer's runtime is in the program.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(cann_emulator PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(cann_emulator PROPERTIES OUTPUT_NAME cann_emulator LINKER_LANGUAGE CXX
                                               LIBRARY_OUTPUT_DIRECTORY ${root}/lib64)
file(MAKE_DIRECTORY ${root}/lib64)
foreach(name ascendcl acl_rt nnopbase opapi opapi_math opapi_nn opapi_cv)
  file(CREATE_LINK libcann_emulator.so ${root}/lib64/lib${name}.so SYMBOLIC)
  install(FILES ${root}/lib64/lib${name}.so DESTINATION lib/cann-emulator/lib64)
endforeach()

# A program may be built by an older compiler, whose own runtime lacks what the emulator needs.
foreach(name libstdc++.so libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE file
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE "${file}")
    file(REAL_PATH ${file} file)
    file(CREATE_LINK ${file} ${root}/lib64/${name} SYMBOLIC)
  endif()
  # Once installed, that of the folder around it.
  string(REGEX REPLACE "so$" "so.6" soname ${name})
  file(CREATE_LINK ../../${soname} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION lib/cann-emulator/lib64)
endforeach()

foreach(header runtime operators)
  configure_file(../ascend/cann/${header}.h ${root}/include/cann/${header}.h COPYONLY)
endforeach()
foreach(header acl/acl acl/acl_base acl/acl_rt aclnn/acl_meta aclnn/aclnn_base)
  file(CONFIGURE OUTPUT ${root}/include/${header}.h CONTENT "#include \"../cann/runtime.h\"\n")
endforeach()
foreach(name upsample_nearest_2d upsample_nearest_3d upsample_nearest_exact2d upsample_nearest_exact3d
             upsample_bilinear_2d upsample_trilinear_3d upsample_nearest_2d_backward upsample_nearest_3d_backward
             upsample_trilinear_3d_backward adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool2d
             adaptive_max_pool3d var kthvalue isin isin_tensor_scalar kl_div kl_div_backward linspace
             grid_sampler3d cast upsample_nearest_2d_v2 index_select add mul ge_tensor s_where reduce_sum)
  file(CONFIGURE OUTPUT ${root}/include/aclnnop/aclnn_${name}.h CONTENT "#include \"../cann/operators.h\"\n")
endforeach()

voxscope_install(cann_emulator lib/cann-emulator/lib64 ../..)
install(DIRECTORY ${root}/include DESTINATION lib/cann-emulator)

add_executable(cann_example EXCLUDE_FROM_ALL example/main.cpp)
target_link_libraries(cann_example PRIVATE cann_emulator)
set_target_properties(cann_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${root}/bin)
