motu_library(materials motu_base)
