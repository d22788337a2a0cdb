cmake_minimum_required(VERSION 3.28)
project(UpsampleExample LANGUAGES CXX)

find_package(Voxscope 0.4 REQUIRED)
add_executable(upsample main.cpp)
target_link_libraries(upsample PRIVATE Voxscope::operators)
