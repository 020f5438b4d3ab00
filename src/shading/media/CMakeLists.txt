motu_library(media motu_base motu_math)
