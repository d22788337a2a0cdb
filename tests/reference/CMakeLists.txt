find_package(ITK 5.4 REQUIRED COMPONENTS ITKImageGrid)

# The benchmark times this code too.
add_compile_options(-O2)
voxscope_layer(tests/reference USES core_data LINKS ${ITK_LIBRARIES})
target_include_directories(tests_reference SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
