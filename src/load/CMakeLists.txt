find_library(LIBXXHASH xxhash REQUIRED)
motu_library(load motu_scene motu_edit motu_demo motu_image motu_refine motu_import motu_usd_loader)
target_link_libraries(motu_load PRIVATE ${LIBXXHASH})
target_link_options(motu_load INTERFACE LINKER:--build-id) # It keeps one build from reading another's cache entries.
