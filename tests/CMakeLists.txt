find_package(GTest REQUIRED)
include(GoogleTest)

add_library(lapilli_test_support INTERFACE)
target_include_directories(lapilli_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(lapilli_test_support INTERFACE LAPILLI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(lapilli_test_support INTERFACE Lapilli::core GTest::gmock)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS suites)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
