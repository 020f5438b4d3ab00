motu_library(texture motu_base TBB::tbb)
