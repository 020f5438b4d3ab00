find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-O1) # The tests take far longer to compile than to run.

foreach(folder IN LISTS MOTU_FOLDERS)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
add_subdirectory(fuzz)
if(MOTU_HYDRA)
  add_subdirectory(hydra)
endif()

motu_test_program(layers layers_test.cpp)
list(JOIN MOTU_FOLDERS " " folders)
target_compile_definitions(test_layers PRIVATE MOTU_FOLDERS="${folders}" MOTU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
