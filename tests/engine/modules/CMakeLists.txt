# An engine in a shared library, and a game, that show each other nothing but what they export. Each has a whole copy of
# Keepsake, as they would on Windows.
add_library(keepsake_test_module SHARED module.cpp)
keepsake_test_settings(keepsake_test_module)
target_link_libraries(keepsake_test_module PRIVATE keepsake::keepsake)
target_link_options(keepsake_test_module PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
set_target_properties(keepsake_test_module PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

keepsake_add_test(keepsake_module_tests)
target_link_libraries(keepsake_module_tests PRIVATE keepsake_test_module)
