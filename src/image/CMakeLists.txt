find_package(OpenImageIO REQUIRED GLOBAL)
motu_library(image motu_base)
target_link_libraries(motu_image PRIVATE OpenImageIO::OpenImageIO)
