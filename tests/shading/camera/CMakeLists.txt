motu_test(camera motu_camera)
