# voxscope_precompile(TARGET [header...])
#
# Most of a small file's compile time goes on these headers, so a target with several files reads them once.
function(voxscope_precompile target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(LENGTH sources count)
  if(count GREATER 3)
    # By name and not by path, or two checkouts could share nothing in ccache.
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake)
    target_precompile_headers(${target} PRIVATE <standard_headers.h> ${ARGN})
  endif()
endfunction()

# voxscope_layer(FOLDER [USES layer...] [LINKS library...] [PRECOMPILE header...])
#
# Makes the sources under FOLDER a library named after it (core/data is core_data). Its headers are reached
# through a link in a folder of its own, so including a layer that is not in USES fails to compile.
function(voxscope_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS;PRECOMPILE")
  string(REPLACE "/" "_" target ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${include_root})
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS})
  voxscope_precompile(${target} ${layer_PRECOMPILE})
endfunction()
