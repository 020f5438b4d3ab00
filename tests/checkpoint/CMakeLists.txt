motu_test(checkpoint motu_checkpoint)
add_dependencies(test_checkpoint motu)
target_compile_definitions(test_checkpoint PRIVATE MOTU_PROGRAM="$<TARGET_FILE:motu>" MOTU_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
