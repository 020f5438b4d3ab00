find_library(LIBXXHASH xxhash REQUIRED)
motu_library(checkpoint motu_render motu_image)
target_link_libraries(motu_checkpoint PRIVATE ${LIBXXHASH})
