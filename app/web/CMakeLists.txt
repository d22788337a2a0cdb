# The lessons and the kernels under them as WebAssembly, in one page. ./dev web sets LIBRARIES to the environment of
# the usual build, of which only headers are used, and PAGE to the file that is made.
cmake_minimum_required(VERSION 3.28)
set(CMAKE_CXX_COMPILER_LAUNCHER ${LIBRARIES}/bin/ccache)
project(VoxscopeWeb LANGUAGES CXX)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# The environment's other headers are for Linux, and would hide emscripten's.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(library hwy nlohmann)
  file(CREATE_LINK ${LIBRARIES}/include/${library} ${PROJECT_BINARY_DIR}/include/${library} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LIBRARIES}/include/eigen3)
include_directories(${root} ${root}/cmake/serial_tbb)
add_compile_options(-msimd128 -fwasm-exceptions -fexperimental-library -ffp-contract=off -DNDEBUG -DHWY_COMPILE_ONLY_STATIC
                    "SHELL:-Xclang -fno-pch-timestamp")

# sources(VARIABLE FOLDER NAME...)
function(sources variable folder)
  list(TRANSFORM ARGN REPLACE ".+" "${root}${folder}/\\0.cpp")
  set(${variable} ${${variable}} ${ARGN} PARENT_SCOPE)
endfunction()

# Only what a lesson reaches, since all of it is compiled a second time. The linker names anything that is missing.
sources(loops ops/cpu blend blend_rows cast cell_rows convert_rows flat key_rows keys kth pick pick_rows point_rows
        sample_points stretch_rows sum_rows tiles total_rows variance vote window_max)
sources(rest core/base options paths text)
sources(rest core/data axis_order context dtype field_of_view geometry image meaning region registration source tensor
        tensor_copy)
sources(rest core/pipeline json_place tiled)
sources(rest ops/contract axis_map checks kernel layout mapping overlap pool sampling statistics upsample warping)
sources(rest ops/sources channels distances label_boxes masks offload phantom piecewise pointwise results sources)
sources(rest ops/resample catalogue convention explain explain_text point_sampler regrid sampler shapes shared_tiles
        transform warp)
file(GLOB_RECURSE lessons CONFIGURE_DEPENDS ${root}ops/lessons/*.cpp *.cpp)
list(FILTER lessons EXCLUDE REGEX "/files/course.cpp$")

add_library(loops OBJECT ${loops})
target_compile_options(loops PRIVATE -O2)
target_precompile_headers(loops PRIVATE <app/web/port/prelude.h>)
add_executable(engine ${rest} ${lessons})
target_compile_options(engine PRIVATE -Os)
target_precompile_headers(engine PRIVATE <app/web/port/prelude.h>)
target_link_libraries(engine PRIVATE loops)
# Optimising the whole once more would take a minute, and save little.
target_link_options(engine PRIVATE -O1 -fwasm-exceptions --no-entry -sMODULARIZE -sEXPORT_NAME=createEngine
                    -sENVIRONMENT=web -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB
                    -sINCOMING_MODULE_JS_API=wasmBinary -sEXPORTED_RUNTIME_METHODS=HEAPU8
                    -sEXPORTED_FUNCTIONS=_page_room,_page_send LINKER:--strip-all)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT ${PAGE} COMMAND node ${PROJECT_SOURCE_DIR}/assemble.js ${PROJECT_BINARY_DIR} ${PAGE}
                   DEPENDS engine assemble.js ${page_files})
add_custom_target(page ALL DEPENDS ${PAGE})
