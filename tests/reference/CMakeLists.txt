find_package(ITK 5.4 REQUIRED COMPONENTS ITKImageGrid ITKDisplacementField)

# It resamples whole scans, so it is optimised whatever the precompiled header is.
add_compile_options(-O2)
voxscope_layer(tests/reference USES core_data LINKS ${ITK_LIBRARIES})
target_include_directories(tests_reference SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
set_target_properties(tests_reference PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
