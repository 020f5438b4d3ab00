motu_test(render motu_render)
