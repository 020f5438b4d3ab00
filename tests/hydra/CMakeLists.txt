motu_test(hydra motu_load motu_render motu_image usdImagingGL)
set_target_properties(test_hydra PROPERTIES UNITY_BUILD_MODE GROUP) # Each file is compiled alone.
find_program(USDRECORD usdrecord REQUIRED)
target_compile_options(test_hydra PRIVATE -Wno-deprecated)
target_compile_definitions(test_hydra PRIVATE MOTU_PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/hydra" MOTU_USDRECORD="${USDRECORD}"
                                              MOTU_PROGRAM="$<TARGET_FILE:motu>" MOTU_STAGE="${CMAKE_CURRENT_SOURCE_DIR}/yard.usda")
add_dependencies(test_hydra motu motu_usd motu_hydra)

# The same, with the stage read by scene indices in place of UsdImagingDelegate. In OpenUSD 25.05 those do not pass on
# every edit of subsets, render settings and material outputs.
string(JOIN ":" left_out Usdrecord.* Memory.* *EditsOfEdits* */Subset */Bounces */MaterialGlows */MeshLight
                         */StandardSurface */OpenPbr */DisneyBsdf)
add_test(NAME hydra/WithSceneIndices COMMAND test_hydra --gtest_filter=-${left_out})
set_tests_properties(hydra/WithSceneIndices PROPERTIES ENVIRONMENT USDIMAGINGGL_ENGINE_ENABLE_SCENE_INDEX=1)
