motu_test(base motu_base)
