find_package(hwy REQUIRED)
lapilli_test(particles lapilli_render_internals Lapilli::headless hwy::hwy)
