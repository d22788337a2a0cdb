find_package(VTK 9.6 REQUIRED COMPONENTS FiltersCore FiltersSources GUISupportQt RenderingOpenGL2 RenderingVolumeOpenGL2)
find_package(OpenCV 4 REQUIRED COMPONENTS core)

voxscope_layer(widgets USES app_library Qt6::Widgets LINKS Qt6::Svg opencv_core ${VTK_LIBRARIES}
               PRECOMPILED window)
vtk_module_autoinit(TARGETS widgets MODULES ${VTK_LIBRARIES})

qt_wrap_cpp(signal_sources session/session.h TARGET widgets)
target_sources(widgets PRIVATE ${signal_sources})

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(widgets resources BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources} ${PROJECT_SOURCE_DIR}/resources/style.qss)
