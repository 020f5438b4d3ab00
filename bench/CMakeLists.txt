# The OSPRay peer is a project of its own, in ospray/.
find_package(CLI11 REQUIRED)
find_package(embree 4.4 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(bench_scenes STATIC scenes/flat_curves.cpp scenes/flattener.cpp scenes/landscape.cpp scenes/modelling.cpp
                                scenes/sets.cpp scenes/sky.cpp)
target_include_directories(bench_scenes PUBLIC .)
target_link_libraries(bench_scenes PUBLIC motu_demo motu_import motu_refine nlohmann_json::nlohmann_json)

add_executable(bench_export export.cpp)
target_link_libraries(bench_export PRIVATE bench_scenes)

add_library(bench_rays STATIC traversal/embree_tracer.cpp traversal/recording.cpp)
target_link_libraries(bench_rays PUBLIC bench_scenes embree)

add_executable(bench_traversal traversal/main.cpp)
target_compile_definitions(bench_traversal PRIVATE MOTU_BENCH_DATA="${PROJECT_BINARY_DIR}/bench-data")
target_link_libraries(bench_traversal PRIVATE bench_rays motu_render CLI11::CLI11)

add_executable(bench_cluster_model cluster/model.cpp cluster/simulation.cpp)
target_include_directories(bench_cluster_model PRIVATE .)
target_link_libraries(bench_cluster_model PRIVATE motu_cluster CLI11::CLI11 nlohmann_json::nlohmann_json)

add_custom_target(bench)
add_dependencies(bench bench_cluster_model bench_export bench_traversal)
if(MOTU_HYDRA)
  add_dependencies(bench motu_hydra)
endif()

# Each measures one feature beside its baseline, and prints its table and goals as JSON.
file(GLOB features CONFIGURE_DEPENDS features/*.cpp)
foreach(source IN LISTS features)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE bench_rays motu_render motu_image CLI11::CLI11)
  target_compile_options(bench_${name} PRIVATE -O1) # What it times is in the libraries.
  add_dependencies(bench bench_${name})
endforeach()
