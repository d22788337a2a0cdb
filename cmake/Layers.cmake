# voxscope_precompiled(NAME [library...])
#
# Most of a small file's compile time goes on other people's headers, so cmake/precompiled/NAME.h is read once for all
# the targets that name it. They must have the flags of the folder that calls this.
function(voxscope_precompiled name)
  file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
  add_library(precompiled_${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp)
  target_link_libraries(precompiled_${name} PRIVATE ${ARGN})
  # By name and not by path, or two checkouts could share nothing in ccache.
  target_precompile_headers(precompiled_${name} PRIVATE <precompiled/${name}.h>)
  target_include_directories(precompiled_${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake)
endfunction()

function(voxscope_precompile target name)
  target_precompile_headers(${target} REUSE_FROM precompiled_${name})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake)
endfunction()

# voxscope_install(TARGET FOLDER PATH_TO_LIB [argument of install...])
#
# Once installed, TARGET looks for libraries in the installation alone. CMake's own way to that leaves an empty entry in
# the search path of the built file, which would load libraries from the current folder.
function(voxscope_install target folder path_to_lib)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH ${CMAKE_BUILD_RPATH} $ORIGIN/${path_to_lib})
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH $ORIGIN/${path_to_lib})")
endfunction()

# voxscope_layer(FOLDER [USES layer...] [LINKS library...] [PRECOMPILED name] [WITHOUT subfolder...])
#
# Makes the sources under FOLDER a library named after it (core/data is core_data). Its headers are reached
# through a link in a folder of its own, so including a layer that is not in USES fails to compile.
function(voxscope_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "PRECOMPILED" "USES;LINKS;WITHOUT")
  if(NOT layer_PRECOMPILED)
    set(layer_PRECOMPILED standard)
  endif()
  string(REPLACE "/" "_" target ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(subfolder ${layer_WITHOUT})
    list(FILTER sources EXCLUDE REGEX "/${folder}/${subfolder}/")
  endforeach()
  add_library(${target} STATIC ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS})
  voxscope_precompile(${target} ${layer_PRECOMPILED})
endfunction()

# voxscope_shared_library(TARGET FILE_NAME layer...)
#
# The layers as one library for other projects. It exports what the public headers declare.
function(voxscope_shared_library target file_name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)
  target_compile_features(${target} INTERFACE cxx_std_23)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE CXX
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

# voxscope_module(FOLDER FOR layer [LINKS library...])
#
# Makes the sources under FOLDER a module (see core/data/module.h) named after its last part: core/codecs/png is the
# target module_png and the file lib/libvoxscope_png.so. It is built with the layer that loads it, and installed. It may
# include that layer's headers, but can call only core/data and what LINKS names.
function(voxscope_module folder)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "FOR" "LINKS")
  cmake_path(GET folder FILENAME name)
  set(target module_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  add_library(${target} MODULE ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME voxscope_${name} DEFINE_SYMBOL ""
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE core_data ${module_LINKS})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map)
  # A sanitizer's own functions come from the program.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  voxscope_precompile(${target} standard)
  voxscope_install(${target} lib .)
  add_dependencies(${module_FOR} ${target})
endfunction()
