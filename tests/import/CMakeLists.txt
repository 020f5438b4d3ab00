find_package(ZLIB REQUIRED)
motu_test(import motu_import ZLIB::ZLIB)
