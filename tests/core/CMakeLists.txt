lapilli_test(core)
