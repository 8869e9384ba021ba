# libFuzzer comes with Clang, so the fuzzers are a project of their own, which their first test builds.
find_program(LAPILLI_CLANG clang++)
if(NOT LAPILLI_CLANG)
  message(STATUS "There is no clang++, so the parsers are not fuzzed.")
  return()
endif()
set(built ${CMAKE_CURRENT_BINARY_DIR}/clang)
add_test(NAME fuzz.build
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/parsers ${built}
                 --build-generator ${CMAKE_GENERATOR} --build-noclean
                 --build-options -DCMAKE_CXX_COMPILER=${LAPILLI_CLANG}
                 -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER})
set_tests_properties(fuzz.build PROPERTIES FIXTURES_SETUP fuzzers)

foreach(parser scene edit message target model)
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${parser}/*)
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz.${parser} COMMAND ${built}/fuzz-${parser} -seed=1 -runs=10000 -timeout=60
                                       -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict -seed_inputs=${seeds})
  set_tests_properties(fuzz.${parser} PROPERTIES FIXTURES_REQUIRED fuzzers)
endforeach()

# Never built: it only tells clang-tidy how to read these files.
if(TARGET lapilli_service)
  add_library(lapilli_fuzz_sources OBJECT EXCLUDE_FROM_ALL)
  lapilli_sources(lapilli_fuzz_sources parsers)
  target_link_libraries(lapilli_fuzz_sources PRIVATE lapilli_service_internals)
  target_include_directories(lapilli_fuzz_sources PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
  set_target_properties(lapilli_fuzz_sources PROPERTIES UNITY_BUILD OFF)
endif()
