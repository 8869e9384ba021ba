find_package(hwy REQUIRED)
lapilli_test(core hwy::hwy)
