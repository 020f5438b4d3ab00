find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
motu_library(import motu_base motu_camera motu_image motu_refine FastFloat::fast_float ZLIB::ZLIB)
