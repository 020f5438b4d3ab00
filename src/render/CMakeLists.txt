motu_library(render motu_scene motu_camera ${CMAKE_DL_LIBS})
add_dependencies(motu_render motu_kernels)
