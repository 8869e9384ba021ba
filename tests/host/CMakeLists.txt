lapilli_test(host lapilli_render_internals Lapilli::headless)
target_sources(test-host PRIVATE c_host.c)
set_target_properties(test-host PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
