# Other programs' readers and writers, which make the fixtures and check the outputs.
find_package(ITK 5.4 REQUIRED COMPONENTS ITKGDCM ITKIOMeta ITKIONIFTI ITKIONRRD ITKNIFTI)
find_package(OpenCV 4 REQUIRED COMPONENTS core imgcodecs)
find_package(BZip2 REQUIRED)
find_package(charls 2.4 REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

target_include_directories(test_core_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(test_core_io PRIVATE ${ITK_LIBRARIES} opencv_core opencv_imgcodecs PNG::PNG TIFF::TIFF ZLIB::ZLIB
                                           BZip2::BZip2 charls libjpeg-turbo::turbojpeg)
