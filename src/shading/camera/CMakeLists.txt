motu_library(camera motu_base)
