motu_test(render motu_render motu_edit)
