# Only EGL's headers are needed: the library is opened at run time, so programs start without it.
find_path(LAPILLI_EGL_INCLUDE_DIR EGL/egl.h REQUIRED)

lapilli_library(headless)
target_include_directories(lapilli_headless SYSTEM PRIVATE ${LAPILLI_EGL_INCLUDE_DIR})
target_link_libraries(lapilli_headless PUBLIC Lapilli::render PRIVATE ${CMAKE_DL_LIBS})
