find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(motu ${sources})
target_compile_definitions(motu PRIVATE MOTU_VERSION="${PROJECT_VERSION}")
target_link_libraries(motu PRIVATE motu_viewer motu_cluster motu_load motu_bake motu_checkpoint motu_render motu_scene motu_import motu_demo motu_image motu_refine motu_usd_loader CLI11::CLI11
                                   indicators::indicators nlohmann_json::nlohmann_json)
add_dependencies(motu motu_usd) # It is loaded by the first stage.
# Speed does not matter in CLI11, which takes long to optimise.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
