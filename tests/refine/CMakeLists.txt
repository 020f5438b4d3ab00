motu_test(refine motu_refine)
