motu_test(scene motu_render)
