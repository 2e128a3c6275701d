if(NOT TARGET keepsake::postgres)
    return()
endif()

# Debian keeps the server's programs off the PATH.
file(GLOB debian_folders /usr/lib/postgresql/*/bin)
find_program(KEEPSAKE_INITDB initdb HINTS ${debian_folders} REQUIRED)
get_filename_component(server_folder "${KEEPSAKE_INITDB}" DIRECTORY)

# One CTest test, unlike those of keepsake_add_test, so that all cases share one server.
add_executable(keepsake_postgres_tests postgres_test.cpp server.cpp)
keepsake_test_settings(keepsake_postgres_tests)
target_link_libraries(keepsake_postgres_tests
    PRIVATE keepsake_storage_conformance keepsake::postgres PostgreSQL::PostgreSQL GTest::gmock_main)
target_precompile_headers(keepsake_postgres_tests REUSE_FROM keepsake_test_support)
target_compile_definitions(keepsake_postgres_tests
    PRIVATE "KEEPSAKE_POSTGRES_BIN=\"${server_folder}\"" "KEEPSAKE_POSTGRES_EXAMPLE=\"$<TARGET_FILE:docs_postgres>\"")
add_dependencies(keepsake_postgres_tests docs_postgres)
add_test(NAME Postgres COMMAND keepsake_postgres_tests)

if(TARGET keepsake_world_conformance)
    add_executable(keepsake_postgres_world_tests world_test.cpp server.cpp)
    keepsake_test_settings(keepsake_postgres_world_tests)
    target_link_libraries(keepsake_postgres_world_tests
        PRIVATE keepsake_world_conformance keepsake::postgres PostgreSQL::PostgreSQL GTest::gmock_main)
    target_precompile_headers(keepsake_postgres_world_tests REUSE_FROM keepsake_test_support)
    target_compile_definitions(keepsake_postgres_world_tests PRIVATE "KEEPSAKE_POSTGRES_BIN=\"${server_folder}\"")
    add_test(NAME PostgresWorld COMMAND keepsake_postgres_world_tests)
endif()
