motu_test(viewer motu_viewer motu_mpi_jobs)
add_dependencies(test_viewer motu)
