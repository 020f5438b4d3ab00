motu_test(lights motu_lights)
