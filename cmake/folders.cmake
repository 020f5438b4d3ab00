# motu_library(NAME [LIBRARY...]): the static library motu_NAME, from every .cpp file in and below this folder.
function(motu_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(motu_${name} STATIC ${sources})
  target_link_libraries(motu_${name} PUBLIC motu_headers ${ARGN})
endfunction()

# motu_test(NAME [LIBRARY...]): the program test_NAME, from every .cpp file in and below this folder.
function(motu_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  motu_test_program(${name} "${sources}" ${ARGN})
endfunction()

function(motu_test_program name sources)
  add_executable(test_${name} ${sources})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE motu_headers GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(test_${name} TEST_PREFIX ${name}/ DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

add_library(motu_headers INTERFACE)
target_include_directories(motu_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
