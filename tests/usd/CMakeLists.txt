motu_test(usd motu_edit motu_load motu_render motu_usd_stages)
set_target_properties(test_usd PROPERTIES UNITY_BUILD OFF) # Most of its files need none of USD's headers.
add_dependencies(test_usd motu_usd)
add_dependencies(test_usd motu)
target_compile_definitions(test_usd PRIVATE MOTU_PROGRAM="$<TARGET_FILE:motu>")
