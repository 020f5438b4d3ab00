file(GLOB sources CONFIGURE_DEPENDS *.cpp frame/*.cpp)
motu_test_program(cluster "${sources}" motu_cluster motu_progressive)

# What jobs/mpi_job.h needs.
add_library(motu_mpi_jobs INTERFACE)
target_link_libraries(motu_mpi_jobs INTERFACE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(motu_mpi_jobs INTERFACE MOTU_PROGRAM="$<TARGET_FILE:motu>" MOTU_MPIEXEC="${MPIEXEC_EXECUTABLE}")

file(GLOB sources CONFIGURE_DEPENDS jobs/*.cpp)
motu_test_program(cluster_jobs "${sources}" motu_mpi_jobs)
add_dependencies(test_cluster_jobs motu motu_usd)
