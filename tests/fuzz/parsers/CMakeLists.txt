cmake_minimum_required(VERSION 3.25)
project(LapilliFuzzers LANGUAGES CXX)
set(root ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/Targets.cmake)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)

set(checks -fsanitize=address,undefined -fno-sanitize-recover=undefined)
file(GLOB scene_sources CONFIGURE_DEPENDS ${root}/core/src/scene/*.cpp ${root}/core/src/looks/*.cpp)
list(APPEND scene_sources ${root}/core/src/error.cpp ${root}/core/src/range.cpp
     ${root}/core/src/scene_path.cpp)
set(engine_sources birth_pattern.cpp cost.cpp history.cpp schedule.cpp)
list(TRANSFORM engine_sources PREPEND ${root}/core/src/engine/)
set(service_sources edits.cpp http.cpp messages.cpp target.cpp)
list(TRANSFORM service_sources PREPEND ${root}/apps/service/src/)

add_library(parsers STATIC ${scene_sources} ${engine_sources} ${service_sources})
lapilli_embed(parsers scene_data ${root}/data/*.schema.json ${root}/data/presets/*.json)
target_include_directories(parsers PUBLIC ${root}/core/include ${root}/core/src ${root}/apps/service/include
                           ${root}/apps/service/src)
target_compile_features(parsers PUBLIC cxx_std_20)
# Optimising would make the build take several times as long as the short runs.
target_compile_options(parsers PUBLIC -O0 -gline-tables-only ${checks} -fsanitize=fuzzer-no-link)
target_link_options(parsers PUBLIC ${checks} -fsanitize=fuzzer)
target_link_libraries(parsers PUBLIC fmt::fmt glm::glm nlohmann_json::nlohmann_json)

foreach(parser scene edit message target model)
  add_executable(fuzz-${parser} ${parser}.cpp)
  target_link_libraries(fuzz-${parser} PRIVATE parsers)
endforeach()
