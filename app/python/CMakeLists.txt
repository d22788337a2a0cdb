find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(voxscope_engine STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(nanobind-static-abi3 PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
target_include_directories(voxscope_engine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(voxscope_engine PRIVATE app_library)
# It shares a process with other people's libraries, so none of its own names leave it.
target_link_options(voxscope_engine PRIVATE LINKER:--exclude-libs,ALL)
# It lies beside the modules and the emulator, which the package reaches as its folder `lib`.
set_target_properties(voxscope_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(voxscope_engine cann_emulator)

set(package ${PROJECT_BINARY_DIR}/python/voxscope)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)
file(GLOB scripts CONFIGURE_DEPENDS voxscope/*.py voxscope/py.typed)
file(GLOB nnunet CONFIGURE_DEPENDS voxscope/nnunet/*.py)
file(MAKE_DIRECTORY ${package}/nnunet)
foreach(script ${scripts} ${nnunet})
  cmake_path(RELATIVE_PATH script BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/voxscope OUTPUT_VARIABLE name)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC)
endforeach()
set(generated ${package}/filters.py ${package}/filters.pyi ${package}/commands.py ${package}/commands.pyi
              ${package}/ops.py ${package}/ops.pyi)
add_custom_command(OUTPUT ${generated} DEPENDS voxscope_engine generate.py
                   COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${package})
add_custom_target(python ALL DEPENDS ${generated})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
voxscope_install(voxscope_engine lib .)
set(site_package lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages/voxscope)
install(CODE "file(MAKE_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${site_package}\")
              file(CREATE_LINK ../../.. \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${site_package}/lib\" SYMBOLIC)")
install(FILES ${scripts} ${generated} DESTINATION ${site_package})
install(FILES ${nnunet} DESTINATION ${site_package}/nnunet)
