find_package(Python3 REQUIRED GLOBAL COMPONENTS Interpreter Development) # First, or pxr demands one exact Python.
find_package(OpenGL REQUIRED GLOBAL)
find_package(pxr REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)

# motu_usd_library(NAME FOLDER...): a static library in which each folder is compiled as one file.
function(motu_usd_library name)
  add_library(${name} STATIC)
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${name} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# USD's meanings in motu's terms, which the importer and the Hydra delegate share.
motu_usd_library(motu_usd_translations geometry looks lights camera)
target_compile_options(motu_usd_translations PUBLIC -Wno-deprecated)
target_link_libraries(motu_usd_translations PUBLIC motu_headers motu_camera motu_image motu_math motu_refine motu_texture TBB::tbb
                                                   cameraUtil geomUtil hd pxOsd usdGeom usdLux usdRender usdShade usdSkel)

motu_usd_library(motu_usd_stages stage shot writer)
# USD's libraries leave it to their host to bring Python.
target_link_libraries(motu_usd_stages PUBLIC motu_usd_translations Python3::Python motu_demo motu_import)

motu_usd_library(motu_usd_materialx materialx)
target_link_libraries(motu_usd_materialx PRIVATE motu_usd_translations pugixml::pugixml ${CMAKE_DL_LIBS})
configure_file(materialx/plugInfo.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/motu_materialx/plugInfo.json COPYONLY)

# USD and the Python that it needs are slow to load, so they are in a module that only USD files open.
add_library(motu_usd MODULE module.cpp)
target_link_libraries(motu_usd PRIVATE motu_usd_stages motu_usd_materialx)
target_link_options(motu_usd PRIVATE LINKER:--build-id LINKER:--exclude-libs,ALL)

add_library(motu_usd_loader STATIC loader.cpp)
target_link_libraries(motu_usd_loader PUBLIC motu_base ${CMAKE_DL_LIBS})
