motu_library(demo motu_base)
