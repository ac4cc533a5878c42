# Not part of the main build: only the benchmarks need PCL.
cmake_minimum_required(VERSION 3.18)
project(rgbdseg_peers LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(PCL 1.12 REQUIRED COMPONENTS common octree segmentation)

add_library(lccp MODULE lccp.cpp)
set_target_properties(lccp PROPERTIES PREFIX "" SUFFIX ".so")
target_compile_features(lccp PRIVATE cxx_std_17)
target_link_libraries(lccp PRIVATE pcl_common pcl_octree pcl_segmentation)
