# An engine with the shapes that real ones have.
find_path(KEEPSAKE_cereal_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
find_path(KEEPSAKE_glm_INCLUDE_DIR glm/glm.hpp REQUIRED)

add_library(keepsake_test_engine STATIC engine.cpp)
keepsake_test_settings(keepsake_test_engine)
target_link_libraries(keepsake_test_engine PUBLIC keepsake_test_support)
target_include_directories(keepsake_test_engine SYSTEM PUBLIC "${KEEPSAKE_cereal_INCLUDE_DIR}" "${KEEPSAKE_glm_INCLUDE_DIR}")
target_precompile_headers(keepsake_test_engine REUSE_FROM keepsake_test_support)

keepsake_add_test(keepsake_engine_tests)
target_link_libraries(keepsake_engine_tests PRIVATE keepsake_test_engine)

add_subdirectory(modules)
