# The components are `command` with its modules, `window`, `page`, `emulator`, `python`, `manual`, `development` for C++, and
# `desktop`, which is what a shell or a desktop looks for in its own folders.
include(CMakePackageConfigHelpers)

set(programs voxscope)
voxscope_install(voxscope bin ../lib)
# ./dev web makes it.
install(FILES ${PROJECT_BINARY_DIR}/lib/voxscope_page.html DESTINATION lib COMPONENT page OPTIONAL)
if(VOXSCOPE_WINDOW)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME window)
  list(APPEND programs voxscope-gui)
  voxscope_install(voxscope-gui bin ../lib)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME manual)
install(FILES LICENSE THIRD_PARTY.md CHANGELOG.md README.md DESTINATION share/doc/voxscope)
install(DIRECTORY docs DESTINATION share/doc/voxscope)
foreach(example app/example ops/example ops/devices/emulator/example)
  install(DIRECTORY ${example}/ DESTINATION share/doc/voxscope/${example})
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
foreach(library operators library)
  voxscope_install(${library} lib . EXPORT Voxscope)
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:include/voxscope>)
endforeach()
# Its version is part of the library's symbols, so a program must use the same headers.
find_path(JSON_HEADERS nlohmann/json.hpp REQUIRED)
install(DIRECTORY ${JSON_HEADERS}/nlohmann DESTINATION include/voxscope)
# The public headers are those whose namespace is visible.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS app/library/*.h core/*.h ops/*.h)
foreach(header ${headers})
  file(STRINGS ${header} is_public REGEX "^namespace .*visibility")
  if(is_public)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION include/voxscope/${folder})
  endif()
endforeach()
install(EXPORT Voxscope NAMESPACE Voxscope:: FILE VoxscopeConfig.cmake DESTINATION lib/cmake/Voxscope)
write_basic_package_version_file(VoxscopeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/VoxscopeConfigVersion.cmake DESTINATION lib/cmake/Voxscope)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME desktop)
add_custom_command(OUTPUT voxscope.bash COMMAND voxscope completion > voxscope.bash DEPENDS voxscope)
install(FILES ${PROJECT_BINARY_DIR}/voxscope.bash DESTINATION share/bash-completion/completions RENAME voxscope)
if(VOXSCOPE_WINDOW)
  install(FILES resources/desktop/voxscope-gui.bash DESTINATION share/bash-completion/completions RENAME voxscope-gui)
  install(FILES resources/icons/voxscope.svg DESTINATION share/icons/hicolor/scalable/apps)
  install(FILES resources/desktop/voxscope.xml DESTINATION share/mime/packages)
  # The entry names the program in full, since a desktop's PATH is seldom the shell's.
  install(CODE "configure_file(\"${PROJECT_SOURCE_DIR}/resources/desktop/voxscope-gui.desktop.in\"
                               \"${PROJECT_BINARY_DIR}/voxscope-gui.desktop\" @ONLY)")
  install(FILES ${PROJECT_BINARY_DIR}/voxscope-gui.desktop DESTINATION share/applications)
endif()

add_custom_target(installed ALL DEPENDS ${programs} operators library voxscope.bash)
if(VOXSCOPE_PYTHON)
  add_dependencies(installed python)
endif()
