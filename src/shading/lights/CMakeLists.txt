motu_library(lights motu_base TBB::tbb)
