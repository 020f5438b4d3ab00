file(GLOB sources CONFIGURE_DEPENDS *.cpp frame/*.cpp)
motu_test_program(cluster "${sources}" motu_cluster motu_progressive)

file(GLOB sources CONFIGURE_DEPENDS jobs/*.cpp)
motu_test_program(cluster_jobs "${sources}" fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(test_cluster_jobs motu)
target_compile_definitions(test_cluster_jobs PRIVATE MOTU_PROGRAM="$<TARGET_FILE:motu>" MOTU_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                                     MOTU_JOBS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/jobs")
