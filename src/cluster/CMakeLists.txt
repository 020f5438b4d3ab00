# Each folder is compiled apart from the others.
add_library(motu_cluster STATIC)
set_target_properties(motu_cluster PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(folder . scenes frame)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(motu_cluster PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_link_libraries(motu_cluster PUBLIC motu_headers motu_load motu_edit motu_render motu_image ${CMAKE_DL_LIBS})

# A module, so that a run without a launcher loads no MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_library(LIBPMIX pmix REQUIRED)
add_library(motu_mpi MODULE mpi/launcher.cpp mpi/mpi_fabric.cpp)
target_include_directories(motu_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(motu_mpi PRIVATE MPI::MPI_CXX ${LIBPMIX})
add_dependencies(motu_cluster motu_mpi)
