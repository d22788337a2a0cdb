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

foreach(library operators library)
  voxscope_install(${library} lib . EXPORT Voxscope)
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:include/voxscope>)
endforeach()
target_link_libraries(library INTERFACE $<TARGET_NAME_IF_EXISTS:nlohmann_json::nlohmann_json>)
install(DIRECTORY core ops DESTINATION include/voxscope FILES_MATCHING PATTERN *.h PATTERN emulator EXCLUDE
                                                        PATTERN example EXCLUDE)
install(DIRECTORY app/library DESTINATION include/voxscope/app FILES_MATCHING PATTERN *.h)
install(EXPORT Voxscope NAMESPACE Voxscope:: FILE VoxscopeTargets.cmake DESTINATION lib/cmake/Voxscope)
install(FILES cmake/VoxscopeConfig.cmake DESTINATION lib/cmake/Voxscope)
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
