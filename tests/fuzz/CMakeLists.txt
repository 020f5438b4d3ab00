find_package(libdeflate REQUIRED)

add_library(fuzz_support STATIC files.cpp mutator.cpp)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_support PRIVATE MOTU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_support PUBLIC motu_base libdeflate::libdeflate_shared TBB::tbb)

# Apart from their own libraries, which would bring all of the USD importer and the command line.
set(parsers usd/lights/ies.cpp usd/materialx/document.cpp cli/frame_range.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(fuzz_small_parsers STATIC ${parsers})
target_link_libraries(fuzz_small_parsers PUBLIC motu_base sdf Python3::Python pugixml::pugixml)
# Clang's own configuration puts the newer TBB headers first, with which USD's need the version spelt out.
target_compile_options(fuzz_small_parsers PUBLIC -Wno-deprecated "$<$<CXX_COMPILER_ID:Clang>:SHELL:-include tbb/version.h>")

# motu_fuzz_target(NAME [LIBRARY...]): targets/NAME.cpp joins the tests, and with MOTU_FUZZ is also the program fuzz_NAME.
function(motu_fuzz_target name)
  target_sources(test_fuzz PRIVATE targets/${name}.cpp)
  target_link_libraries(test_fuzz PRIVATE ${ARGN})
  if(MOTU_FUZZ)
    add_executable(fuzz_${name} libfuzzer.cpp targets/${name}.cpp)
    target_compile_definitions(fuzz_${name} PRIVATE MOTU_FUZZ_TARGET=${name}_target)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endif()
endfunction()

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
motu_test_program(fuzz "${tests}" fuzz_support)
if(MOTU_FUZZ)
  add_custom_target(fuzzers)
  target_compile_options(fuzz_support PRIVATE -fno-sanitize=fuzzer-no-link) # Its paths are no discoveries.
endif()

motu_fuzz_target(edits motu_edit_file GTest::gmock)
motu_fuzz_target(image motu_image)
motu_fuzz_target(island motu_import)
motu_fuzz_target(pbrt motu_import)
motu_fuzz_target(ply motu_import)
motu_fuzz_target(ptex motu_texture)
motu_fuzz_target(small fuzz_small_parsers motu_image motu_refine)
