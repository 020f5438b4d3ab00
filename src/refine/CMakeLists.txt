find_package(OpenSubdiv REQUIRED)
motu_library(refine motu_base OpenSubdiv::osdCPU)
