# The albedo tables are computed here, so that no render waits for them.
add_executable(generate_albedos generator/main.cpp generator/coated_metal.cpp)
target_link_libraries(generate_albedos PRIVATE motu_headers fmt::fmt TBB::tbb)
target_compile_options(generate_albedos PRIVATE -O2 -fno-sanitize=all) # Seconds in every kind of build.
set_target_properties(generate_albedos PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT albedo_tables.cpp COMMAND generate_albedos albedo_tables.cpp DEPENDS generate_albedos)

add_library(motu_materials STATIC material_store.cpp mix_parts.cpp ${CMAKE_CURRENT_BINARY_DIR}/albedo_tables.cpp)
target_link_libraries(motu_materials PUBLIC motu_base)
