if(NOT LAPILLI_GEO)
  return()
endif()
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

lapilli_library(service)
target_link_libraries(lapilli_service PUBLIC Lapilli::headless
                      PRIVATE Lapilli::geo lapilli_engine Boost::headers nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
target_compile_definitions(lapilli_service PRIVATE LAPILLI_VERSION="${PROJECT_VERSION}")
lapilli_embed(lapilli_service service_files pages/* ${PROJECT_SOURCE_DIR}/data/openapi.json
              ${PROJECT_SOURCE_DIR}/data/*.schema.json)

# For its tests.
add_library(lapilli_service_internals INTERFACE)
target_include_directories(lapilli_service_internals INTERFACE src)
target_link_libraries(lapilli_service_internals INTERFACE Lapilli::service)
