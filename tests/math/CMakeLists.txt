motu_test(math)
