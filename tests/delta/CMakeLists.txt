# What these tests share with those of ../history and ../operations.
add_library(keepsake_delta_support STATIC play.cpp)
keepsake_test_settings(keepsake_delta_support)
target_link_libraries(keepsake_delta_support PUBLIC keepsake_scene_support PRIVATE keepsake::xxhash)
target_precompile_headers(keepsake_delta_support REUSE_FROM keepsake_test_support)

keepsake_add_test(keepsake_delta_tests)
target_link_libraries(keepsake_delta_tests PRIVATE keepsake_delta_support keepsake_format_support)
