find_package(embree REQUIRED)
motu_test(bvh motu_render embree)
