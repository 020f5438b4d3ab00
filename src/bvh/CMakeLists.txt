motu_library(bvh motu_base TBB::tbb)
