motu_test(cluster motu_cluster)
