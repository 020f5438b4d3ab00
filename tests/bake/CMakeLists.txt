motu_test(bake motu_bake motu_edit)
