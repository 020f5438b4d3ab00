cmake_minimum_required(VERSION 3.25)
project(motu VERSION 0.1.0 LANGUAGES CXX)

option(MOTU_TESTS "Build the tests" ON)
option(MOTU_BENCH "Build the benchmark programs" ON)
option(MOTU_HYDRA "Build the Hydra render delegate" ON)
option(MOTU_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
option(MOTU_CUDA "Compile the integrator's stages with nvcc, where it is installed" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Most of a file's time goes on library headers, so a folder's files are compiled a dozen at a time.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files as one")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib") # Where programs find the kernel modules.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-psabi;-Wno-subobject-linkage;-fno-math-errno>")

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
set(MOTU_TBB_HEADERS "" CACHE PATH "The TBB headers that USD was built with; see cmake/tbb-headers.yml")
include_directories(BEFORE SYSTEM ${MOTU_TBB_HEADERS})

include(cmake/folders.cmake)
include(cmake/targets.cmake)

# Each folder includes only those before it; tests/layers_test.cpp reads the order from this list.
set(MOTU_FOLDERS base lanes math packed bvh texture shading kernels scene edit render demo image checkpoint bake progressive
                 refine import usd load edit_file cluster viewer cli)
foreach(folder IN LISTS MOTU_FOLDERS)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt) # Some have only headers.
    add_subdirectory(src/${folder})
  endif()
endforeach()

if(MOTU_HYDRA)
  add_subdirectory(hydra)
endif()

if(MOTU_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MOTU_BENCH)
  add_subdirectory(bench EXCLUDE_FROM_ALL) # bench/run builds it.
endif()
