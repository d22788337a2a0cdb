cmake_minimum_required(VERSION 3.28)
project(ResampleExample LANGUAGES CXX)

find_package(Voxscope 0.4 REQUIRED)
add_executable(resample main.cpp)
target_link_libraries(resample PRIVATE Voxscope::library)
