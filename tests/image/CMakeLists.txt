motu_test(image motu_image OpenImageIO::OpenImageIO)
