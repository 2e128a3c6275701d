add_library(keepsake_net_support STATIC match.cpp world.cpp)
keepsake_compile_together(keepsake_net_support support match.cpp world.cpp)
keepsake_test_settings(keepsake_net_support)
target_link_libraries(keepsake_net_support PUBLIC keepsake_test_support)
target_precompile_headers(keepsake_net_support REUSE_FROM keepsake_test_support)

keepsake_add_test(keepsake_net_tests)
target_link_libraries(keepsake_net_tests PRIVATE keepsake_net_support)

# For scripts/test-released-peers.
add_executable(keepsake_peer EXCLUDE_FROM_ALL ../release/peer.cpp)
keepsake_own_target(keepsake_peer)
target_link_libraries(keepsake_peer PRIVATE keepsake::keepsake)
