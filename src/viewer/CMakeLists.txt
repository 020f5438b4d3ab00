find_package(httplib REQUIRED)
motu_library(viewer motu_edit_file motu_progressive motu_load motu_image nlohmann_json::nlohmann_json)
target_link_libraries(motu_viewer PRIVATE PNG::PNG)
# Only its header: the target would add TLS and compression, which the viewer does not use.
target_include_directories(motu_viewer SYSTEM PRIVATE $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)

set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE web_names CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*)
list(FILTER web_names EXCLUDE REGEX "\\.(json|ts)$|(^|/)\\.") # For the linters, and editors' leavings.
list(TRANSFORM web_names PREPEND ${web}/ OUTPUT_VARIABLE web_paths)
list(JOIN web_names , web_names)
add_custom_command(
  OUTPUT web_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${web} -DNAMES=${web_names} -DOUTPUT=web_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${web_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
target_sources(motu_viewer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/web_files.cpp)
set_source_files_properties(http_server.cpp ${CMAKE_CURRENT_BINARY_DIR}/web_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Speed does not matter in cpp-httplib, which takes long to optimise.
set_source_files_properties(http_server.cpp PROPERTIES COMPILE_OPTIONS -O1)
