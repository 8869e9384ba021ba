lapilli_test(render lapilli_render_internals Lapilli::headless)
