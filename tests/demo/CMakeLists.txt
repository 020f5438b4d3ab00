motu_test(demo motu_demo motu_import motu_scene motu_render)
