# A project of its own, configured by bench/run: OSPRay brings its own TBB and Embree, and links nothing of motu's.
cmake_minimum_required(VERSION 3.25)
project(ospray_peer LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Not OSPRay's CMake package, which would link TBB directly and let motu's copy be the one that loads.
find_library(OSPRAY_LIBRARY ospray REQUIRED)
find_path(OSPRAY_INCLUDE ospray/ospray.h REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ospray_peer peer.cpp)
target_compile_features(ospray_peer PRIVATE cxx_std_20)
target_compile_options(ospray_peer PRIVATE -Wall -Wextra -Werror)
target_include_directories(ospray_peer PRIVATE .. ../../include ${OSPRAY_INCLUDE})
target_link_libraries(ospray_peer PRIVATE ${OSPRAY_LIBRARY} nlohmann_json::nlohmann_json)
