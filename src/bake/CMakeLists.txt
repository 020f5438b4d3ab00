motu_library(bake motu_checkpoint)
