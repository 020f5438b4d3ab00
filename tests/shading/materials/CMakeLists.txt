motu_test(materials motu_materials)
