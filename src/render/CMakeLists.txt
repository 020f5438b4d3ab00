motu_library(render motu_edit motu_scene motu_camera motu_math ${CMAKE_DL_LIBS})
add_dependencies(motu_render motu_kernels)
