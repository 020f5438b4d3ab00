find_package(meshoptimizer REQUIRED)
motu_library(scene motu_math motu_bvh motu_texture motu_materials motu_lights motu_media meshoptimizer::meshoptimizer)
