find_package(GDAL REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PROJ REQUIRED CONFIG)
find_package(TBB REQUIRED)

lapilli_library(geo)
target_link_libraries(lapilli_geo PUBLIC Lapilli::core
                      PRIVATE GDAL::GDAL hwy::hwy
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PROJ::proj TBB::tbb ${CMAKE_DL_LIBS})
target_compile_definitions(lapilli_geo PRIVATE LAPILLI_VERSION="${PROJECT_VERSION}")
# At -O2 GCC leaves plain loops over a whole grid scalar.
target_compile_options(lapilli_geo PRIVATE -ftree-vectorize -fno-trapping-math)
