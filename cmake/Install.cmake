# The component `main` is all that runs. `desktop` is what a shell or a desktop looks for in its own folders.
include(CMakePackageConfigHelpers)

set(programs voxscope)
if(VOXSCOPE_WINDOW)
  list(APPEND programs voxscope-gui)
endif()
foreach(program ${programs})
  voxscope_install(${program} bin ../lib)
endforeach()
install(FILES LICENSE THIRD_PARTY.md CHANGELOG.md README.md DESTINATION share/doc/voxscope)
install(DIRECTORY docs DESTINATION share/doc/voxscope)

voxscope_install(operators lib . EXPORT Voxscope)
target_include_directories(operators INTERFACE $<INSTALL_INTERFACE:include/voxscope>)
install(DIRECTORY core/data DESTINATION include/voxscope/core FILES_MATCHING PATTERN *.h)
install(DIRECTORY ops/contract DESTINATION include/voxscope/ops FILES_MATCHING PATTERN *.h)
install(FILES ops/cpu/cpu_backend.h DESTINATION include/voxscope/ops/cpu)
install(EXPORT Voxscope NAMESPACE Voxscope:: FILE VoxscopeConfig.cmake DESTINATION lib/cmake/Voxscope)
write_basic_package_version_file(VoxscopeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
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

add_custom_target(installed ALL DEPENDS ${programs} operators voxscope.bash)
