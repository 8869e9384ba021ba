if(NOT EMSCRIPTEN)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(fmt REQUIRED)
  find_package(glm REQUIRED)
  find_package(hwy REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(TBB REQUIRED)
endif()

lapilli_library(core)
target_include_directories(lapilli_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lapilli_core PUBLIC fmt::fmt glm::glm
                      PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> hwy::hwy
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> TBB::tbb)
if(NOT EMSCRIPTEN)
  find_path(LAPILLI_STB_INCLUDE_DIR stb/stb_image.h REQUIRED)
  target_include_directories(lapilli_core SYSTEM PRIVATE ${LAPILLI_STB_INCLUDE_DIR})
endif()
# Wider and scalable vectors gain nothing on groups of eight, and SSSE3 lacks rounding and blends.
target_compile_definitions(lapilli_core PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
# The kernel's structs of vectors are large, and GCC would copy them through memory at half the speed.
target_compile_options(lapilli_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>)
lapilli_embed(lapilli_core scene_data ${PROJECT_SOURCE_DIR}/data/*.schema.json ${PROJECT_SOURCE_DIR}/data/presets/*.json)

# What the back ends share, for `render`, tests and benchmarks.
add_library(lapilli_engine INTERFACE)
target_include_directories(lapilli_engine INTERFACE src ${PROJECT_SOURCE_DIR})
target_link_libraries(lapilli_engine INTERFACE Lapilli::core)

# These checks pin each of the kernel's temporaries in memory, and one file then takes many minutes to compile.
# Its reads and writes of arrays are still checked.
set_source_files_properties(src/cpu/layer_kernels.cpp src/cpu/lineage_step.cpp src/cpu/paint.cpp
  src/cpu/project.cpp src/cpu/step.cpp src/cpu/sweep.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Debug>:-fno-sanitize-address-use-after-scope;-fno-sanitize=undefined>")
