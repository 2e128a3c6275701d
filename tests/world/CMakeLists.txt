if(NOT TARGET keepsake::sqlite)
    return()
endif()

add_library(keepsake_world_game STATIC game.cpp)
# What a world must do on every database. Link it, and instantiate the suite as sqlite_test.cpp does.
add_library(keepsake_world_conformance OBJECT conformance.cpp conformance_of_servers.cpp trading.cpp)
foreach(target IN ITEMS keepsake_world_game keepsake_world_conformance)
    keepsake_test_settings(${target})
endforeach()
target_link_libraries(keepsake_world_game PUBLIC keepsake::sqlite Threads::Threads)
target_include_directories(keepsake_world_game PUBLIC ..)
target_link_libraries(keepsake_world_conformance PUBLIC keepsake_world_game keepsake_test_support)
target_precompile_headers(keepsake_world_conformance REUSE_FROM keepsake_test_support)

# The process that the tests kill.
add_executable(keepsake_trader trader.cpp)
keepsake_test_settings(keepsake_trader)
target_link_libraries(keepsake_trader PRIVATE keepsake_world_game $<TARGET_NAME_IF_EXISTS:keepsake::postgres>)
target_compile_definitions(keepsake_trader PRIVATE "HAS_POSTGRES=$<TARGET_EXISTS:keepsake::postgres>")
target_compile_definitions(keepsake_world_conformance PRIVATE "KEEPSAKE_TRADER=\"$<TARGET_FILE:keepsake_trader>\"")
add_dependencies(keepsake_world_conformance keepsake_trader)

keepsake_add_test(keepsake_world_tests)
target_link_libraries(keepsake_world_tests PRIVATE keepsake_world_conformance SQLite::SQLite3)
set_property(SOURCE samples_test.cpp PROPERTY COMPILE_DEFINITIONS
    "KEEPSAKE_WORLD_SAMPLE=\"${PROJECT_SOURCE_DIR}/tests/data/world-1/world.db\"")
