motu_library(base fmt::fmt)
