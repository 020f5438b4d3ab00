motu_library(demo motu_base TBB::tbb)
# Fused multiply-adds would make the island differ from one processor to another.
target_compile_options(motu_demo PRIVATE -ffp-contract=off)
