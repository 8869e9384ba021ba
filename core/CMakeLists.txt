find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)

lapilli_library(core)
target_include_directories(lapilli_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(lapilli_core PUBLIC fmt::fmt glm::glm
                      PRIVATE Eigen3::Eigen hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
lapilli_embed(lapilli_core scene_data ${PROJECT_SOURCE_DIR}/data/*.schema.json ${PROJECT_SOURCE_DIR}/data/presets/*.json)
