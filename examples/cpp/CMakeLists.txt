cmake_minimum_required(VERSION 3.18...3.31)
project(segment_files LANGUAGES CXX)

find_package(rgbdseg REQUIRED)
add_executable(segment_files segment_files.cpp)
target_link_libraries(segment_files PRIVATE rgbdseg::rgbdseg)
